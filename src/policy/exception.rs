//! `[[allow]]`.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::{PathPatterns, Project};
use crate::dotted;
use crate::member::Kind;
use crate::packaging::normalize;

/// Accepts the findings of one rule that match all of the keys given.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    /// The rule whose findings it accepts.
    #[schemars(with = "String")]
    pub rule: Spanned<String>,
    /// Why this is acceptable.
    pub reason: String,
    /// Only in this distribution.
    pub distribution: Option<Project>,
    /// Only in wheels, or only in sdists.
    pub kind: Option<Kind>,
    /// Only in these files.
    pub path: Option<PathPatterns>,
    /// Only about this module (and all below it), path or requirement.
    pub subject: Option<String>,
    /// It is not stale when it matches nothing: for a finding that only some runs have, such as
    /// one in the wheels of one platform.
    #[serde(default)]
    pub optional: bool,
}

impl Exception {
    pub fn covers_artifact(&self, project: &str, kind: Kind) -> bool {
        self.distribution.as_deref().is_none_or(|name| name == project)
            && self.kind.is_none_or(|only| only == kind)
    }

    pub fn covers_subject(&self, subject: &str) -> bool {
        self.subject.as_deref().is_none_or(|named| {
            let (subject, named) = (subject.trim_matches('/'), named.trim_matches('/'));
            match named.strip_suffix(".__init__") {
                Some(package) => subject == package,
                None => dotted::is_within(subject, named) || normalize(subject) == normalize(named),
            }
        })
    }
}
