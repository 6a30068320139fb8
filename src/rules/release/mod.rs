//! Rules about the release as a whole.

mod changelog;
pub mod checklist;
pub mod regression;
pub mod release_set;
pub(super) mod smoke_failure;
mod stated_version;
mod tag;
pub mod version_mismatch;
pub(super) mod wheel_mismatch;

pub use self::changelog::Changelog;
pub use self::smoke_failure::RULE as SMOKE_FAILURE;
pub use self::tag::Tag;

use crate::model::{Distribution, Run};
use crate::packaging::Version;
use crate::rules::Rule;

/// Whether a rule has items of its own in the checklist.
pub fn is_itemized(rule: &Rule) -> bool {
    [&release_set::RULE, &version_mismatch::RULE, &regression::RULE, &SMOKE_FAILURE].contains(&rule)
}

/// One project of a run, and the version of it that is being released.
pub struct Project<'r> {
    /// Normalized.
    pub name: &'r str,
    /// `None` if it is invalid, which is `invalid-metadata`'s.
    pub version: Option<Version>,
    /// The files of that version, unreadable ones included, with their places in the run.
    pub files: Vec<(usize, &'r Distribution)>,
    pub leftovers: Vec<(usize, &'r Distribution)>,
}

impl<'r> Project<'r> {
    /// The version being released is a tag's, if the run has it, or else the newest.
    pub fn all<'t>(run: &'r Run, tags: impl IntoIterator<Item = &'t Tag>) -> Vec<Self> {
        let tags = Vec::from_iter(tags);
        let version = |dist: &Distribution| dist.version().parsed().cloned();
        let mut files: Vec<_> = run.distributions.iter().enumerate().collect();
        files.retain(|(_, dist)| !dist.name().is_empty());
        files.sort_by_key(|(_, dist)| dist.name());
        let project = |all: &[(usize, &'r Distribution)]| {
            let name = all[0].1.name();
            let own = Tag::of(name, &tags);
            let is_tagged = |it: &Version| own.iter().any(|tag| tag.version.as_ref() == Some(it));
            let versions = all.iter().filter_map(|(_, dist)| version(dist));
            let released = versions.max_by_key(|it| (is_tagged(it), it.clone()));
            let (files, leftovers) = all
                .iter()
                .partition(|(_, dist)| version(dist).is_none_or(|it| Some(it) == released));
            Self { name, version: released, files, leftovers }
        };
        files.chunk_by(|a, b| a.1.name() == b.1.name()).map(project).collect()
    }

    fn is_among(name: &str, projects: &[Self]) -> bool {
        projects.iter().any(|project| project.name == name)
    }

    /// The artifact that a problem with the whole project is put to.
    fn place(&self) -> usize {
        self.files[0].0
    }
}
