//! The only module that calls `pep508_rs`.
//!
//! The crate's parsers for whole requirements and markers recurse without limit, take exponential
//! time under a global lock that a panic poisons, expand `${VARIABLES}` in URLs and refuse valid
//! input. So it gets one name, one word or one comparison at a time, which never takes that lock.

use pep508_rs::{
    MarkerExpression, MarkerValue, MarkerValueString as Text, MarkerValueVersion, PackageName,
};

/// Whether this can name a project or an extra.
pub fn is_valid_name(name: &str) -> bool {
    !name.is_empty() && name.parse::<PackageName>().is_ok()
}

/// What a marker can ask about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    PythonVersion,
    PythonFullVersion,
    ImplementationVersion,
    ImplementationName,
    PlatformPythonImplementation,
    OsName,
    SysPlatform,
    PlatformSystem,
    PlatformMachine,
    PlatformRelease,
    PlatformVersion,
    Extra,
    /// `extras` and `dependency_groups`, which only lock files define.
    LockFile,
}

impl Variable {
    /// The old spellings, such as `sys.platform`, are the same variables as the new.
    pub fn from_word(word: &str) -> Option<Self> {
        if matches!(word, "extras" | "dependency_groups") {
            return Some(Self::LockFile);
        }
        Some(match word.parse().ok()? {
            MarkerValue::Extra => Self::Extra,
            MarkerValue::QuotedString(_) => return None,
            MarkerValue::MarkerEnvVersion(key) => match key {
                MarkerValueVersion::PythonVersion => Self::PythonVersion,
                MarkerValueVersion::PythonFullVersion => Self::PythonFullVersion,
                MarkerValueVersion::ImplementationVersion => Self::ImplementationVersion,
            },
            MarkerValue::MarkerEnvString(key) => match key {
                Text::ImplementationName => Self::ImplementationName,
                Text::OsName | Text::OsNameDeprecated => Self::OsName,
                Text::SysPlatform | Text::SysPlatformDeprecated => Self::SysPlatform,
                Text::PlatformSystem => Self::PlatformSystem,
                Text::PlatformMachine | Text::PlatformMachineDeprecated => Self::PlatformMachine,
                Text::PlatformRelease => Self::PlatformRelease,
                Text::PlatformVersion | Text::PlatformVersionDeprecated => Self::PlatformVersion,
                Text::PlatformPythonImplementation
                | Text::PlatformPythonImplementationDeprecated
                | Text::PythonImplementationDeprecated => Self::PlatformPythonImplementation,
            },
        })
    }

    pub fn holds_version(self) -> bool {
        matches!(self, Self::PythonVersion | Self::PythonFullVersion | Self::ImplementationVersion)
    }
}

/// Whether the crate would drop this comparison as meaningless. uv's parser descends from it and
/// does the same, while pip evaluates such a comparison as text.
pub fn is_dropped(comparison: &str) -> bool {
    // The crate's cursor panics inside a character of several bytes.
    comparison.is_ascii()
        && matches!(MarkerExpression::parse_reporter(comparison, &mut |_, _| {}), Ok(None))
}
