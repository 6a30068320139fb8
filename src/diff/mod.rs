//! What changed between two sets of artifacts. The fields are those of the JSON output.

mod declarations;
mod files;
mod outline;
mod pairs;
pub mod render;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;

use self::declarations::{Change, changes};
use self::files::Files;
use self::pairs::Pairing;
use crate::api::Api;
use crate::imports::with_implied;
use crate::inspect::imports::{Import, Stage};
use crate::inspect::sizes;
use crate::known::Role;
use crate::member::Kind;
use crate::model::{Distribution, ModuleId, Run};
use crate::targets::Targets;

/// A sort of change that `--fail-on` refuses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Gate {
    /// A public module or name is gone
    RemovedApi,
    /// A third-party module is new on the import path
    NewImport,
    /// A plain install brings a project that it did not
    NewRequirement,
}

#[derive(Serialize)]
pub struct Diff<'d> {
    pub comparisons: Vec<Comparison<'d>>,
    /// Artifacts with no counterpart.
    pub added: Vec<Side<'d>>,
    pub removed: Vec<Side<'d>>,
    /// The projects of which nothing is left.
    pub removed_projects: Vec<&'d str>,
    pub fail_on: Vec<Gate>,
    pub failed: Vec<Gate>,
}

#[derive(Serialize)]
pub struct Side<'d> {
    pub path: String,
    pub kind: Kind,
    pub name: &'d str,
    pub version: &'d str,
    pub file_size: u64,
    pub unpacked_size: u64,
    pub blind_spots: Vec<String>,
}

#[derive(Serialize)]
pub struct Comparison<'d> {
    pub old: Side<'d>,
    pub new: Side<'d>,
    pub requires_python: Vec<Change>,
    pub tags: Vec<Change>,
    pub requirements: Vec<Change>,
    /// The projects that a plain install brings now, and did not.
    pub new_projects: Vec<&'d str>,
    pub extras: Vec<Change>,
    pub extra_requirements: Vec<Change>,
    pub entry_points: Vec<Change>,
    pub startup: Vec<Change>,
    pub native: Vec<Change>,
    pub import_path: ImportPath<'d>,
    pub api: Names,
    pub files: Files<'d>,
    /// New or changed modules that do not parse, so that their imports and names are unknown.
    pub unparsed: Vec<&'d str>,
}

/// Third-party modules, each by its first import.
#[derive(Serialize)]
pub struct ImportPath<'d> {
    pub added: Vec<Import<'d>>,
    pub removed: Vec<Import<'d>>,
}

#[derive(Serialize)]
pub struct Names {
    pub removed: Vec<String>,
    /// No longer listed, and yet perhaps still there to import.
    pub unlisted: Vec<String>,
    pub added: Vec<String>,
}

impl<'d> Diff<'d> {
    /// Every artifact of both runs is readable.
    pub fn between(old: &'d Run, new: &'d Run, fail_on: &[Gate]) -> Self {
        let Pairing { pairs, removed, added } = Pairing::of(old, new);
        let gone = removed.iter().map(|dist| dist.name());
        let mut removed_projects: Vec<&str> =
            gone.filter(|project| new.of_project(project).next().is_none()).collect();
        removed_projects.dedup();
        let mut diff = Self {
            comparisons: pairs.into_par_iter().map(|(old, new)| Comparison::of(old, new)).collect(),
            added: added.into_iter().map(Side::of).collect(),
            removed: removed.into_iter().map(Side::of).collect(),
            removed_projects,
            fail_on: fail_on.to_vec(),
            failed: Vec::new(),
        };
        diff.fail_on.sort();
        diff.fail_on.dedup();
        let failed = diff
            .fail_on
            .iter()
            .filter(|&&gate| !(diff.offenders(gate).is_empty() && diff.unparsed(gate).is_empty()));
        diff.failed = failed.copied().collect();
        diff
    }

    /// The files that keep a gate from being checked, sorted.
    fn unparsed(&self, gate: Gate) -> BTreeSet<&str> {
        let comparisons = self.comparisons.iter().filter(|_| gate != Gate::NewRequirement);
        comparisons.flat_map(|comparison| comparison.unparsed.iter().copied()).collect()
    }

    /// The names that a gate refuses, sorted.
    fn offenders(&self, gate: Gate) -> Vec<&str> {
        let mut names = Vec::new();
        for comparison in &self.comparisons {
            match gate {
                Gate::RemovedApi => names.extend(comparison.api.removed.iter().map(String::as_str)),
                Gate::NewImport => {
                    names.extend(comparison.import_path.added.iter().map(Import::subject))
                }
                Gate::NewRequirement => names.extend(&comparison.new_projects),
            }
        }
        if gate == Gate::RemovedApi {
            names.extend(&self.removed_projects);
        }
        names.sort_unstable();
        names.dedup();
        names
    }
}

impl<'d> Side<'d> {
    fn of(dist: &'d Distribution) -> Self {
        let artifact = &dist.artifact;
        Self {
            path: artifact.path.to_string_lossy().into_owned(),
            kind: artifact.kind,
            name: &artifact.spec.display_name,
            version: &artifact.spec.version,
            file_size: artifact.file_size,
            unpacked_size: sizes::total(&artifact.members),
            blind_spots: crate::inspect::blind_spots(dist),
        }
    }
}

impl<'d> Comparison<'d> {
    fn of(old: &'d Distribution, new: &'d Distribution) -> Self {
        let changes = |list| changes(old, new, list);
        let (before, after) = (installed_with(old), installed_with(new));
        let is_new = |(project, targets): &(&&str, &Targets)| {
            before.get(*project).is_none_or(|was| !was.contains(**targets & old.targets))
        };
        Self {
            old: Side::of(old),
            new: Side::of(new),
            requires_python: changes(declarations::requires_python),
            tags: if old.kind() == new.kind() { changes(declarations::tags) } else { Vec::new() },
            requirements: changes(declarations::requirements),
            new_projects: after.iter().filter(is_new).map(|(project, _)| *project).collect(),
            extras: changes(declarations::extras),
            extra_requirements: changes(declarations::extra_requirements),
            entry_points: changes(declarations::entry_points),
            startup: changes(declarations::startup_lines),
            native: if old.kind() == new.kind() {
                changes(declarations::binaries)
            } else {
                Vec::new()
            },
            import_path: ImportPath::between(old, new),
            api: Names::between(old, new),
            files: Files::between(old, new),
            unparsed: newly_unparsed(old, new),
        }
    }
}

/// A file that is as it was has changed nothing, and a test or template offers nothing.
fn newly_unparsed<'d>(old: &Distribution, new: &'d Distribution) -> Vec<&'d str> {
    let digest = |dist: &Distribution, id| dist.artifact.text_digest(dist.file_of(id)?);
    let is_unknown = |&id: &ModuleId| {
        let module = &new.modules[id];
        module.source.as_ref().is_some_and(|source| source.unparsed.is_some())
            && matches!(new.role(id), Role::Runtime | Role::Vendored)
            && old.modules.find(&module.name).is_none_or(|was| digest(old, was) != digest(new, id))
    };
    new.modules.ids().filter(is_unknown).filter_map(|id| new.file_of(id)).collect()
}

/// The projects that a plain install brings, and where.
fn installed_with(dist: &Distribution) -> BTreeMap<&str, Targets> {
    let extras = with_implied(dist, &[]);
    let mut projects = BTreeMap::new();
    for requirement in dist.requires.iter().filter(|other| other.name != dist.name()) {
        let active = requirement.active(&extras).possible & dist.targets;
        if !active.is_empty() {
            *projects.entry(requirement.name.as_str()).or_default() |= active;
        }
    }
    projects
}

impl<'d> ImportPath<'d> {
    fn between(old: &'d Distribution, new: &'d Distribution) -> Self {
        let on_path = |dist| {
            let mut first = BTreeMap::new();
            for import in Import::all(dist).filter(|import| import.when == Stage::ImportPath) {
                if let Some(need) = import.need {
                    first.entry(need.subject.as_str()).or_insert(import);
                }
            }
            first
        };
        let (before, after) = (on_path(old), on_path(new));
        // Declaring a requirement may lengthen the subject of an import that was there all along.
        let only_in = |one: &BTreeMap<&str, Import<'d>>, other: &BTreeMap<&str, Import<'d>>| {
            let is_shared = |import: &Import| {
                other.contains_key(import.subject())
                    || other.values().any(|theirs| theirs.module == import.module)
            };
            one.values().filter(|import| !is_shared(import)).cloned().collect()
        };
        Self { added: only_in(&after, &before), removed: only_in(&before, &after) }
    }
}

impl Names {
    fn between(old: &Distribution, new: &Distribution) -> Self {
        let (old, new) = rayon::join(|| Api::of(old), || Api::of(new));
        let removed = new.removed_since(&old);
        let mut unlisted = old.added_since(&new);
        unlisted.retain(|name| removed.binary_search(name).is_err());
        Self { removed, unlisted, added: new.added_since(&old) }
    }
}
