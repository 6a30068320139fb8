//! What the tests of the binary share.

pub mod binaries;
pub mod builder;
pub mod index;
pub mod readers;
pub mod smoke;

use std::path::{Path, PathBuf};
use std::process::Command;

/// A temporary folder of artifacts, in which the binary runs.
pub struct Workspace(tempfile::TempDir);

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    /// `text` is as `tests/cases/README.md` describes.
    pub fn new(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        // The search for a policy stops at a repository's root.
        std::fs::create_dir(folder.path().join(".git")).unwrap();
        builder::build(text, folder.path());
        Self(folder)
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        std::fs::write(self.path(relative), bytes).unwrap();
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wheelgate"));
        command.current_dir(self.0.path());
        for variable in ["CLICOLOR_FORCE", "NO_COLOR", "GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE"] {
            command.env_remove(variable);
        }
        command
    }

    /// Runs the binary with arguments that are separated by spaces.
    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(self.command().args(arguments.split_whitespace()))
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }

    /// Each finding of a JSON report as `LEVEL RULE SUBJECT MEMBER:LINE`, then each `skipped RULE`.
    pub fn findings(&self) -> Vec<String> {
        let report = self.json();
        let finding = |finding: &serde_json::Value| {
            let words = ["level", "rule", "subject", "member"]
                .map(|key| finding[key].as_str().unwrap_or_default());
            let line = finding["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
            format!("{}{line}", words.join(" ").trim_end())
        };
        let skipped = report["skipped"]
            .as_array()
            .unwrap()
            .iter()
            .map(|skip| format!("skipped {}", skip["rule"].as_str().unwrap()));
        report["findings"].as_array().unwrap().iter().map(finding).chain(skipped).collect()
    }
}
