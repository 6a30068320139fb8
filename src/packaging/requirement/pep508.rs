//! The only module that calls `pep508_rs`.
//!
//! The crate parses a requirement's name, extras and versions, once they are screened for what it
//! panics on. It is not given URLs, in which it expands `${VARIABLES}`, or whole markers: those
//! recurse without limit, take exponential time under a global lock that a panic poisons, and lose
//! clauses. A marker's words and comparisons reach it one at a time, which never takes that lock.

use pep508_rs::{
    MarkerExpression, MarkerValue, MarkerValueString as Text, MarkerValueVersion, PackageName,
    VersionOrUrl,
};

use crate::packaging::Specifiers;

/// A requirement up to its marker.
pub struct Head {
    pub name: String,
    /// Normalized and sorted.
    pub extras: Vec<String>,
    pub specifiers: Specifiers,
}

/// `None` for text that is screened out or that the crate refuses, which may yet be valid.
pub fn parse_head(text: &str) -> Option<Head> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let is_plain = text.chars().all(|c| is_in_word(c) || " [](),<>=!~*+".contains(c));
    // It panics on a name or an extra that does not end in a letter or digit.
    let named = text.split(['<', '>', '=', '!', '~']).next()?;
    let has_valid_names =
        named.split(|c| !is_in_word(c)).all(|it| it.is_empty() || is_valid_name(it));
    if !is_plain || !has_valid_names || text.contains("===") {
        return None;
    }
    let parsed: pep508_rs::Requirement<url::Url> = text.parse().ok()?;
    let specifiers = match parsed.version_or_url {
        Some(VersionOrUrl::VersionSpecifier(parsed)) => Specifiers::from_parsed(&parsed)?,
        Some(VersionOrUrl::Url(_)) => return None,
        None => Specifiers::default(),
    };
    let mut extras: Vec<String> = parsed.extras.iter().map(ToString::to_string).collect();
    extras.sort();
    extras.dedup();
    Some(Head { name: parsed.name.to_string(), extras, specifiers })
}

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

#[cfg(test)]
mod tests {
    use pep508_rs::MarkerTree;

    use super::*;

    #[test]
    fn the_crate_reads_the_usual_requirement() {
        let head = parse_head("Acme.Kernel[b, A_a] (>=1.2, !=1.3.*, <2) ").unwrap();
        assert_eq!((&*head.name, head.extras.join(",")), ("acme-kernel", "a-a,b".into()));
        let admitted =
            ["1.1", "1.2", "1.3.1", "2"].map(|it| head.specifiers.admits(&it.parse().unwrap()));
        assert_eq!(admitted, [false, true, false, false]);
    }

    /// Why markers and unusual requirements have a parser here. One that stops failing can go.
    #[test]
    fn the_crate_is_wrong_about_these() {
        for valid in ["a>=1,", "a()", "a===foo", "foo.zip", "a; (os_name=='a')or(os_name=='b')"] {
            assert!(valid.parse::<pep508_rs::Requirement<url::Url>>().is_err(), "{valid}");
            assert!(crate::packaging::Requirement::parse(valid).is_ok(), "{valid}");
        }
        let marker = |text: &str| text.parse::<MarkerTree>().unwrap();
        assert!(marker("python_version in '2.6, 2.7'").is_true());
        assert!(marker("platform_release >= '20.0' and platform_release < '100'").is_false());
    }
}
