//! Which project of the source tree an artifact was built from.

use std::collections::BTreeSet;

use super::{Distribution, Run};
use crate::load::source_tree::SourceProject;
use crate::member::Kind;
use crate::packaging::Version;

pub enum SourceMatch<'r> {
    /// There is no tree, or the checkout that the command runs in is another project's.
    None,
    /// The tree that `--source` names does not hold the project.
    Missing,
    /// The checkout has moved on to this version.
    Stale(Version),
    Found(&'r SourceProject),
}

impl Run {
    pub fn source_of(&self, dist: &Distribution) -> SourceMatch<'_> {
        let Some(tree) = &self.source_tree else { return SourceMatch::None };
        let shares_a_file = |project: &&SourceProject| {
            let shipped = dist.shipped_of(project);
            project.recipe.installs.iter().any(|(_, path)| shipped.contains(path.as_str()))
        };
        // A project that states its name and its packages is the one, even if none of them is shipped.
        let is_stated =
            |project: &&SourceProject| project.recipe.name.is_some() && project.recipe.layout_known;
        let candidates = tree.candidates(dist.name()).iter();
        let candidates = candidates.filter(|project| !tree.is_implied || project.is_configured);
        let found = candidates.clone().find(shares_a_file);
        let Some(project) = found.or_else(|| candidates.clone().find(is_stated)) else {
            let is_metapackage = dist.layout.library.is_empty()
                && candidates.clone().any(|project| project.recipe.name.is_some());
            let is_expected = !tree.is_implied && !is_metapackage;
            return if is_expected { SourceMatch::Missing } else { SourceMatch::None };
        };
        // Where the source does not tell its version, the newest build stands for it.
        let version = |dist: &Distribution| dist.version().parsed().cloned();
        let newest = || self.of_project(dist.name()).filter_map(version).max();
        match project.version.clone().or_else(newest).zip(version(dist)) {
            Some((current, built)) if tree.is_implied && current != built => {
                SourceMatch::Stale(current)
            }
            _ => SourceMatch::Found(project),
        }
    }

    /// The tree's folder as the user would name it, if an artifact is compared with it.
    pub fn compared_source(&self) -> Option<String> {
        let is_compared = |dist| matches!(self.source_of(dist), SourceMatch::Found(_));
        let tree = self.source_tree.as_ref()?;
        self.readable().any(|(_, dist)| is_compared(dist)).then(|| tree.root.display().to_string())
    }
}

impl Distribution {
    /// The installed paths of its package files.
    pub fn shipped_of<'a>(&'a self, project: &'a SourceProject) -> BTreeSet<&'a str> {
        let library = self.layout.library.iter().map(|file| file.path.as_str());
        // An sdist ships a file by holding it, whatever its build would then install.
        let is_held = |member: &str| {
            self.kind() == Kind::Sdist && self.artifact.members.find(member).is_some()
        };
        let held = project.recipe.files().filter(|(member, _)| is_held(member));
        let files = held.chain(&self.artifact.recipe.overlooked).map(|(_, path)| path.as_str());
        library.chain(files).collect()
    }
}
