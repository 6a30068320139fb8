//! What changed between two sets of artifacts. The fields are those of the JSON output.

mod declarations;
mod effects;
mod files;
mod gates;
pub mod losses;
mod outline;
mod pairs;
mod patch;
pub mod render;
pub mod wheels;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;

use self::declarations::{Change, changes};
use self::effects::Effect;
use self::files::Files;
pub use self::gates::Gate;
use self::losses::{Loss, Releases};
use self::pairs::Pairing;
use self::patch::Patch;
use crate::api::{Api, Changes};
use crate::imports::with_implied;
use crate::inspect::imports::{Import, Stage};
use crate::inspect::profile::startup;
use crate::inspect::sizes;
use crate::known::Role;
use crate::member::Kind;
use crate::model::{Distribution, ModuleId, Run};
use crate::targets::Targets;

#[derive(Serialize)]
pub struct Diff<'d> {
    pub comparisons: Vec<Comparison<'d>>,
    /// Artifacts with no counterpart.
    pub added: Vec<Side<'d>>,
    pub removed: Vec<Side<'d>>,
    /// The projects of which nothing is left.
    pub removed_projects: Vec<&'d str>,
    pub losses: Vec<Loss<'d>>,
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
    /// The licence, the authors and the URLs.
    pub origin: Vec<Change>,
    pub requires_python: Vec<Change>,
    pub tags: Vec<Change>,
    pub requirements: Vec<Change>,
    /// The projects that a plain install brings now, and did not.
    pub new_projects: Vec<&'d str>,
    pub extras: Vec<Change>,
    pub extra_requirements: Vec<Change>,
    pub entry_points: Vec<Change>,
    pub startup: Vec<Change>,
    /// The members with a line that newly runs when Python starts.
    pub new_startup_code: Vec<&'d str>,
    pub side_effects: Vec<Effect<'d>>,
    pub native: Vec<Change>,
    pub import_path: ImportPath<'d>,
    pub api: Changes,
    pub files: Files<'d>,
    /// New or changed modules that do not parse, so that their imports and names are unknown.
    pub unparsed: Vec<&'d str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patches: Option<Vec<Patch>>,
}

/// Third-party modules, each by its first import.
#[derive(Serialize)]
pub struct ImportPath<'d> {
    pub added: Vec<Import<'d>>,
    pub removed: Vec<Import<'d>>,
}

impl<'d> Diff<'d> {
    /// Every artifact of both runs is readable.
    pub fn between(old: &'d Run, new: &'d Run, fail_on: &[Gate], with_patches: bool) -> Self {
        let Pairing { pairs, removed, added } = Pairing::of(old, new);
        let gone = removed.iter().map(|dist| dist.name());
        let mut removed_projects: Vec<&str> =
            gone.filter(|project| new.of_project(project).next().is_none()).collect();
        removed_projects.dedup();
        let mut projects: Vec<_> =
            pairs.iter().map(|(old, new)| (old.name(), new.name())).collect();
        projects.dedup();
        let losses = projects.into_iter().flat_map(|(was, now)| {
            let (old, new) =
                (Vec::from_iter(old.of_project(was)), Vec::from_iter(new.of_project(now)));
            Releases { old: &old, new: &new, old_tags: &[], new_tags: &[] }.losses()
        });
        let mut diff = Self {
            losses: losses.collect(),
            comparisons: pairs
                .into_par_iter()
                .map(|(old, new)| Comparison::of(old, new, with_patches))
                .collect(),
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
    fn of(old: &'d Distribution, new: &'d Distribution, with_patches: bool) -> Self {
        let (mut old_api, mut new_api) = (Api::of(old), Api::of(new));
        let files = Files::between(old, new);
        let changes = |list| changes(old, new, list);
        let (before, after) = (installed_with(old), installed_with(new));
        let is_new = |(project, targets): &(&&str, &Targets)| {
            before.get(*project).is_none_or(|was| !was.contains(**targets & old.targets))
        };
        Self {
            old: Side::of(old),
            new: Side::of(new),
            origin: changes(declarations::origin),
            requires_python: changes(declarations::requires_python),
            tags: if old.kind() == new.kind() { changes(declarations::tags) } else { Vec::new() },
            requirements: changes(declarations::requirements),
            new_projects: after.iter().filter(is_new).map(|(project, _)| *project).collect(),
            extras: changes(declarations::extras),
            extra_requirements: changes(declarations::extra_requirements),
            entry_points: changes(declarations::entry_points),
            startup: changes(declarations::startup_lines),
            new_startup_code: new_startup_code(old, new),
            side_effects: effects::added(&mut old_api, &mut new_api),
            native: if old.kind() == new.kind() {
                changes(declarations::binaries)
            } else {
                Vec::new()
            },
            import_path: ImportPath::between(old, new),
            api: Changes::between(&mut old_api, &mut new_api),
            patches: with_patches.then(|| patch::of(&files, old, new)),
            files,
            unparsed: newly_unparsed(old, new),
        }
    }
}

fn new_startup_code<'d>(old: &Distribution, new: &'d Distribution) -> Vec<&'d str> {
    let before: BTreeSet<&str> = startup(old).iter().map(|it| it.text).collect();
    let added = startup(new).into_iter().filter(|it| it.runs && !before.contains(it.text));
    let mut members: Vec<&str> = added.map(|it| it.member).collect();
    members.dedup();
    members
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
