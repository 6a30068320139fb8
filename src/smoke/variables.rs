//! Which of the user's environment variables a child process sees.

use crate::credentials::{has_url_login, is_credential_variable};

/// They would put other code on `sys.path`.
const FOR_NOBODY: [&str; 6] = [
    "CONDA_PREFIX",
    "PYTHONHOME",
    "PYTHONINSPECT",
    "PYTHONPATH",
    "PYTHONPLATLIBDIR",
    "__PYVENV_LAUNCHER__",
];

/// How the names start of the installers' settings, which are handed over by a list of their own,
/// and of those that give a job its right to publish.
const FOR_THE_USER: [&str; 6] =
    ["PIP_", "UV_", "ACTIONS_ID_TOKEN_", "HATCH_INDEX_", "PDM_PUBLISH_", "TWINE_"];

/// How the names start of what the `keyring` backends of hosted indexes sign in with.
const FOR_KEYRING: [&str; 6] = ["ARTIFACTS_", "AWS_", "AZURE_", "GOOGLE_", "KEYRING_", "VSS_"];

/// What a child process runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Child {
    /// Only what the user asked for by name.
    UsersCommand,
    /// It starts build backends, which see what it sees.
    Installer { uses_keyring: bool },
    /// The code of an artifact and of its requirements.
    Import,
}

impl Child {
    pub fn inherits(self, name: &str, value: &str) -> bool {
        let name = name.to_ascii_uppercase();
        let starts_with = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        match self {
            _ if FOR_NOBODY.contains(&name.as_str()) => false,
            Self::UsersCommand => true,
            _ if starts_with(&FOR_THE_USER) => false,
            Self::Installer { uses_keyring: true } if starts_with(&FOR_KEYRING) => true,
            Self::Installer { .. } if name.ends_with("_PROXY") => true,
            // Together they tell git how to fetch a requirement, and it refuses a part of them.
            _ if starts_with(&["GIT_CONFIG_"]) => self != Self::Import,
            _ => !is_credential_variable(&name) && !has_url_login(value, true),
        }
    }
}
