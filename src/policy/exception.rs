//! `[[allow]]`.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::{ModulePattern, PathPatterns, Project};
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
    /// Only about this module (and all below it), path or requirement. `*` is a wildcard.
    #[schemars(with = "Option<String>")]
    pub subject: Option<Subject>,
    /// Only for the boundary with this `name`, or for "works-without".
    #[schemars(with = "Option<String>")]
    pub boundary: Option<Spanned<String>>,
    /// Only imports by this very module, and by none below it.
    pub importer: Option<ModulePattern>,
    /// Only imports of this very module, and of none below it.
    pub imported: Option<ModulePattern>,
    /// It is not stale when it matches nothing: for a finding that only some runs have, such as
    /// one in the wheels of one platform.
    #[serde(default)]
    pub optional: bool,
}

/// One occurrence of a finding, in the terms of an allow entry.
#[derive(Clone, Copy)]
pub struct Occurrence<'a> {
    pub rule: &'a str,
    /// The project's normalized name.
    pub artifact: Option<(&'a str, Kind)>,
    pub subject: &'a str,
    /// The file's path in the artifact, and once it is installed.
    pub paths: [Option<&'a str>; 2],
    pub boundary: Option<&'a str>,
    pub importer: Option<&'a str>,
}

impl Exception {
    pub(super) fn covers(&self, found: &Occurrence<'_>) -> bool {
        let in_artifact = match found.artifact {
            Some((project, kind)) => {
                self.distribution.as_deref().is_none_or(|name| name == project)
                    && self.kind.is_none_or(|only| only == kind)
            }
            None => self.distribution.is_none(),
        };
        let names = |pattern: &Option<ModulePattern>, module: Option<&str>| {
            pattern.as_ref().is_none_or(|pattern| module.is_some_and(|it| pattern.names(it)))
        };
        let in_paths =
            |patterns: &PathPatterns| found.paths.iter().flatten().any(|it| patterns.matches(it));
        in_artifact
            && self.boundary.as_ref().is_none_or(|name| found.boundary == Some(name.get_ref()))
            && names(&self.importer, found.importer)
            && names(&self.imported, Some(found.subject))
            && self.subject.as_ref().is_none_or(|subject| subject.covers(found))
            && self.path.as_ref().is_none_or(in_paths)
    }
}

#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub struct Subject {
    text: String,
    wildcard: Option<Wildcard>,
}

#[derive(Debug)]
enum Wildcard {
    Modules(ModulePattern),
    /// For paths and for projects' names.
    Glob(PathPatterns),
}

impl From<String> for Subject {
    fn from(written: String) -> Self {
        let wildcard = || {
            (written.clone().try_into().map(Wildcard::Modules))
                .or_else(|_| PathPatterns::of(&written).map(Wildcard::Glob))
                .ok()
        };
        let wildcard = written.contains('*').then(wildcard).flatten();
        Self { text: written.trim_matches('/').to_owned(), wildcard }
    }
}

impl Subject {
    /// The name, if it has no wildcard.
    pub(super) fn literal(&self) -> Option<&str> {
        let name = self.text.strip_suffix(".__init__").unwrap_or(&self.text);
        self.wildcard.is_none().then_some(name)
    }

    fn covers(&self, found: &Occurrence<'_>) -> bool {
        let (subject, named) = (found.subject.trim_matches('/'), self.text.as_str());
        let is_named = match named.strip_suffix(".__init__") {
            Some(package) => subject == package,
            None => dotted::is_within(subject, named) || normalize(subject) == normalize(named),
        };
        // The subjects of these rules are patterns from the policy, to be named as they are written.
        let takes_wildcards = !matches!(found.rule, "missing-content" | "stale-exception");
        is_named
            || self.wildcard.as_ref().filter(|_| takes_wildcards).is_some_and(|it| match it {
                // `*.pem` has the form of both.
                Wildcard::Modules(pattern) => pattern.matches(crate::member::file_name(subject)),
                Wildcard::Glob(pattern) => pattern.matches(subject),
            })
    }
}
