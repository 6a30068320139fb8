//! Which folders are shared namespaces.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::conventions::name_spells;
use super::{Distribution, Form, ModuleId};
use crate::packaging::normalize;
use crate::policy::Policy;
use crate::{dotted, known};

/// The shared namespaces of a run, beside those of the built-in table.
#[derive(Default)]
pub struct Namespaces(FxHashSet<String>);

impl Namespaces {
    pub fn of(distributions: &[Distribution], policy: &Policy) -> Self {
        let listed = policy.namespaces.iter().map(|name| &**name);
        let declared = distributions
            .iter()
            .filter_map(Distribution::metadata)
            .flat_map(|metadata| &metadata.import_namespaces);
        let named = listed.chain(declared.map(|namespace| namespace.name.as_str()));
        let shaped = distributions
            .iter()
            .flat_map(|dist| family_folders(dist).filter(|folder| requires_sibling(dist, folder)));
        Self(named.chain(shaped).chain(co_installed(distributions)).map(str::to_owned).collect())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name) || known::is_namespace(name)
    }

    /// Those that a distribution ships, in order.
    pub fn shipped_by(&self, dist: &Distribution) -> Vec<ModuleId> {
        let is_shared = |id: &ModuleId| {
            let module = &dist.modules[*id];
            // The table cannot know every project that is itself named like a namespace.
            let is_namesake = || {
                module.has_initializer()
                    && !module.declares_namespace()
                    && is_host(dist, &module.name)
            };
            module.is_package
                && (self.0.contains(module.name.as_str())
                    || (known::is_namespace(&module.name) && !is_namesake()))
        };
        dist.modules.ids().filter(is_shared).collect()
    }
}

/// `a`, where `a-b` ships only `a/b/`: an initializer, and private or same-prefix siblings, aside.
pub fn family_folders(dist: &Distribution) -> impl Iterator<Item = &str> {
    let spelled = dist.modules.ids().filter(|&id| name_spells(dist.name(), &dist.modules[id].name));
    let steps = spelled
        .flat_map(|id| dist.modules.lineage(id))
        .filter_map(|id| Some((dist.modules[id].parent?, id)));
    let is_alone = move |&(folder, child): &(ModuleId, ModuleId)| {
        dist.modules[folder]
            .children
            .iter()
            .all(|&other| is_companion(&dist.modules[other].name, &dist.modules[child].name))
    };
    steps.filter(is_alone).map(|(folder, _)| dist.modules[folder].name.as_str())
}

/// Whether a module may stand beside a claimed one: itself, `storage_v1` beside `storage`, or
/// anything private.
pub fn is_companion(module: &str, claimed: &str) -> bool {
    let (name, claimed_name) = (dotted::last(module), dotted::last(claimed));
    dotted::top_level(module) == dotted::top_level(claimed)
        && (name.starts_with('_') || name.starts_with(claimed_name))
}

pub fn requires_sibling(dist: &Distribution, folder: &str) -> bool {
    let family = normalize(folder);
    let others = || {
        dist.required()
            .map(|requirement| requirement.name.as_str())
            .filter(|name| *name != dist.name())
    };
    // One that requires `a` itself is an add-on to it.
    others().all(|name| name != family)
        && others().any(|name| name.strip_prefix(&family).is_some_and(|rest| rest.starts_with('-')))
}

/// Whether a folder is, or lies in, the package that a project is named for.
fn is_host(dist: &Distribution, folder: &str) -> bool {
    let top_level = dotted::top_level(folder);
    let is_listed = || {
        !known::is_namespace(top_level)
            && known::modules_of(dist.name()).is_some_and(|modules| modules.contains(&top_level))
    };
    dotted::prefixes(folder).any(|prefix| name_spells(dist.name(), prefix)) || is_listed()
}

/// Folders to which two projects each add something of their own.
fn co_installed(distributions: &[Distribution]) -> Vec<&str> {
    let mut shared = Vec::new();
    let mut candidates: Vec<(&Distribution, ModuleId)> = distributions
        .iter()
        .flat_map(|dist| dist.modules.top_level().map(move |id| (dist, id)))
        .collect();
    candidates.retain(|&(dist, id)| {
        !known::Position::TOP_FOLDER.is_for_development(&dist.modules[id].name)
    });
    while !candidates.is_empty() {
        let mut folders: FxHashMap<&str, Vec<(&Distribution, ModuleId)>> = FxHashMap::default();
        for (dist, id) in candidates.drain(..).filter(|&(dist, id)| dist.modules[id].is_package) {
            folders.entry(&dist.modules[id].name).or_default().push((dist, id));
        }
        for (folder, portions) in folders {
            if portions.iter().all(|(dist, _)| dist.name() == portions[0].0.name()) {
                continue;
            }
            if !is_hosted(folder, &portions) && portions_differ(&portions) {
                shared.push(folder);
            }
            candidates.extend(portions.iter().flat_map(|&(dist, id)| {
                dist.modules[id].children.iter().map(move |&child| (dist, child))
            }));
        }
    }
    shared
}

/// A regular package that its namesake ships, with add-ons that require it installing below.
fn is_hosted(folder: &str, portions: &[(&Distribution, ModuleId)]) -> bool {
    let host = portions
        .iter()
        .find(|&&(dist, id)| dist.modules[id].form != Form::Folder && is_host(dist, folder));
    host.is_some_and(|(host, _)| {
        // Below the top, a package that one project is named for is that project's, whoever intrudes.
        let is_subtree = folder.contains('.') && name_spells(host.name(), folder);
        let is_add_on = |dist: &Distribution| {
            dist.name() == host.name()
                || dist.requires.iter().any(|other| other.name == host.name())
        };
        is_subtree || portions.iter().all(|(dist, _)| is_add_on(dist))
    })
}

/// Two copies of one package are a collision, not a namespace.
fn portions_differ(portions: &[(&Distribution, ModuleId)]) -> bool {
    let mut children: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for &(dist, id) in portions {
        children.entry(dist.name()).or_default().extend(
            dist.modules[id].children.iter().map(|&child| dist.modules[child].name.as_str()),
        );
    }
    let sets: BTreeSet<&BTreeSet<&str>> = children.values().filter(|set| !set.is_empty()).collect();
    sets.len() > 1
}
