//! The `[release]` table.

use std::collections::BTreeSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::Project;
use super::origin::Mistake;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Release {
    /// These distributions and no others.
    pub distributions: Option<Vec<Project>>,
    /// `true` if all are at one version, or groups of names that each are.
    #[schemars(with = "Option<Lockstep>")]
    lockstep: Option<Spanned<Lockstep>>,
    /// What a version promises. With "semver", a break in a minor release is an error too.
    pub versioning: Option<Versioning>,
    /// Each requirement on a sibling has a lower and an upper bound.
    pub bounded_siblings: bool,
    /// The form of a tag, such as "v{version}" or "{name}-{version}", or a list of forms.
    pub tag: TagPatterns,
    /// The changelog's path from this file's folder, or `false` to look for none.
    pub changelog: Changelog,
    /// The Pythons that `release` tries, unless `--python` is given.
    pub pythons: Vec<String>,
    /// The extras that `release` installs, unless `--extra` or `--all-extras` is given.
    pub extras: Vec<String>,
    /// `release` installs every extra, unless `--extra` is given.
    pub all_extras: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Versioning {
    Semver,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected `true`, or groups such as [[\"a\", \"b\"], [\"c\"]]")]
enum Lockstep {
    All(bool),
    Groups(Vec<Vec<Project>>),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a path in quotes, or `false`")]
pub enum Changelog {
    /// Whether one is looked for.
    Found(bool),
    Path(PathBuf),
}

impl Default for Changelog {
    fn default() -> Self {
        Self::Found(true)
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "OneOrMore")]
#[schemars(with = "OneOrMore", !try_from)]
pub struct TagPatterns(pub Vec<TagPattern>);

#[derive(Debug)]
pub struct TagPattern {
    /// What stands before `{version}`, which may have a `{name}` in it.
    pub before: String,
    pub after: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a form such as \"v{version}\", or a list of them")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl TryFrom<OneOrMore> for TagPatterns {
    type Error = String;

    fn try_from(written: OneOrMore) -> Result<Self, String> {
        let texts = match written {
            OneOrMore::One(text) => vec![text],
            OneOrMore::More(texts) => texts,
        };
        let pattern = |text: &String| match text.split_once("{version}") {
            Some((before, after))
                if !(before.replacen("{name}", "", 1) + after).contains(['{', '}']) =>
            {
                Ok(TagPattern { before: before.to_owned(), after: after.to_owned() })
            }
            _ => Err(format!(
                "`{text}` needs one `{{version}}`, with at most a `{{name}}` before it"
            )),
        };
        texts.iter().map(pattern).collect::<Result<_, _>>().map(Self)
    }
}

impl std::fmt::Display for TagPattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}{{version}}{}", self.before, self.after)
    }
}

impl Release {
    pub fn is_all_in_lockstep(&self) -> bool {
        matches!(self.lockstep.as_ref().map(Spanned::get_ref), Some(Lockstep::All(true)))
    }

    pub fn lockstep_groups(&self) -> &[Vec<Project>] {
        match self.lockstep.as_ref().map(Spanned::get_ref) {
            Some(Lockstep::Groups(groups)) => groups,
            _ => &[],
        }
    }

    pub(super) fn validate(&self) -> Result<(), Mistake> {
        let span = self.lockstep.as_ref().map(Spanned::span).unwrap_or_default();
        let mut seen = BTreeSet::new();
        for project in self.lockstep_groups().iter().flatten() {
            let name = &**project;
            if !seen.insert(name) {
                return Err((span, format!("`{name}` is in `lockstep` twice")));
            }
            if self.distributions.as_ref().is_some_and(|listed| !listed.contains(project)) {
                return Err((
                    span,
                    format!("`{name}` is in `lockstep`, and not in `distributions`"),
                ));
            }
        }
        Ok(())
    }
}
