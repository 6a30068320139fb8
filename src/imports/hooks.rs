//! Whether code that changes how imports are found could explain an import that does not resolve.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{ImportPath, Link, Reach, Target};
use crate::dotted;
use crate::model::{Distribution, ModuleId};
use crate::python::{Hook, HookKind, Timing, Value};
use crate::targets::Targets;

/// A line from which on, in one module, a hook may be in force.
type Start = (ModuleId, u32);

pub struct Hooks<'d> {
    dist: &'d Distribution,
    all: Vec<(ModuleId, &'d Hook)>,
    /// The last component of each shipped module's name, less leading underscores.
    shipped_names: FxHashSet<&'d str>,
    /// By the hooks concerned and the path's extras.
    analyses: BTreeMap<(Vec<usize>, &'d [String]), Analysis>,
}

struct Analysis {
    /// For each module, the first line after which one of the hooks may have run.
    hooked_from: Vec<u32>,
    /// What runs before any of them.
    unhooked: Reach,
}

impl<'d> Hooks<'d> {
    /// To end the message about an import that a hook could explain.
    pub const DOUBT: &'static str =
        ", unless the code that changes how imports are found supplies it";
    pub fn of(dist: &'d Distribution) -> Self {
        let sources = dist
            .modules
            .iter()
            .enumerate()
            .filter_map(|(id, module)| Some((id, module.source.as_ref()?)));
        let all = sources.flat_map(|(id, source)| source.hooks.iter().map(move |hook| (id, hook)));
        // A namespace's initializer finds other portions, which must still be required.
        let all: Vec<_> = all
            .filter(|(id, hook)| hook.timing <= Timing::Deferred && !dist.is_namespace(*id))
            .collect();
        let shipped_names = dist
            .modules
            .iter()
            .filter(|_| !all.is_empty())
            .map(|module| dotted::last(&module.name).trim_start_matches('_'))
            .collect();
        Self { dist, all, shipped_names, analyses: BTreeMap::new() }
    }

    /// The targets on which a path reaches an import before any hook that could explain it.
    pub fn unexplained(&mut self, path: &'d ImportPath, link: &Link) -> Targets {
        let relevant: Vec<usize> = (0..self.all.len())
            .filter(|&index| self.could_explain(self.all[index], link))
            .collect();
        if relevant.is_empty() {
            return Targets::ALL;
        }
        let (dist, all) = (self.dist, &self.all);
        let analysis =
            self.analyses.entry((relevant, &path.extras)).or_insert_with_key(|(relevant, _)| {
                Analysis::new(
                    dist,
                    path,
                    &relevant.iter().map(|&index| all[index]).collect::<Vec<_>>(),
                )
            });
        let is_hooked = analysis.hooked_from[link.importer] <= link.import(dist).site.line;
        if is_hooked { Targets::NONE } else { analysis.unhooked.targets(link.importer) }
    }

    /// Whether the importer, or a package above it or above what it imports, has a hook that could
    /// explain an import.
    pub fn explained_nearby(&self, link: &Link) -> bool {
        let parent = if let Target::Missing { parent, .. } = link.target { parent } else { None };
        let is_near = |owner: ModuleId| {
            let mut near = [link.importer]
                .into_iter()
                .chain(parent)
                .flat_map(|id| self.dist.modules.lineage(id));
            near.any(|module| module == owner)
        };
        self.all
            .iter()
            .any(|&(owner, hook)| is_near(owner) && self.could_explain((owner, hook), link))
    }

    fn could_explain(&self, (owner, hook): (ModuleId, &Hook), link: &Link) -> bool {
        let (name, may_be_invented, is_outside) = match &link.target {
            Target::Own(_) | Target::Stdlib(None) => return false,
            Target::Missing { name, parent } => (name.as_str(), true, parent.is_none()),
            Target::External(need) | Target::Stdlib(Some(need)) => {
                let need = &self.dist.imports.supply.needs[*need];
                // A finder, such as that of `six`, does not conjure up a well-known project.
                let is_unknown = need.known_owner.is_none()
                    && need.providers.is_empty()
                    && matches!(link.target, Target::External(_));
                (
                    need.name.as_str(),
                    is_unknown
                        || self
                            .shipped_names
                            .contains(dotted::top_level(&need.name).trim_start_matches('_')),
                    true,
                )
            }
        };
        let owner = &self.dist.modules[owner];
        match &hook.kind {
            HookKind::SysPath => {
                is_outside && (may_be_invented || !matches!(link.target, Target::Stdlib(_)))
            }
            HookKind::PackagePath => {
                dotted::is_within(name, owner.package().unwrap_or(&owner.name))
            }
            HookKind::Finder => may_be_invented,
            HookKind::Alias(key) if key.from_own_name => {
                dotted::is_within(name, owner.package().unwrap_or(&owner.name))
            }
            HookKind::Alias(key) if key.complete => {
                dotted::is_within(name, &key.prefix) || dotted::is_within(&key.prefix, name)
            }
            HookKind::Alias(key) if key.prefix.is_empty() => {
                may_be_invented || hook.timing == Timing::ImportTime
            }
            HookKind::Alias(key) => {
                name.starts_with(key.prefix.as_str()) || key.prefix.starts_with(name)
            }
        }
    }
}

impl Analysis {
    fn new(dist: &Distribution, path: &ImportPath, hooks: &[(ModuleId, &Hook)]) -> Self {
        let links = &dist.imports.links;
        let mut importers: Vec<Vec<Start>> = vec![Vec::new(); dist.modules.len()];
        for link in links.iter().filter(|link| link.import(dist).when.timing == Timing::ImportTime)
        {
            let Target::Own(module) = link.target else { continue };
            // A package has begun to run before anything inside it does.
            let is_entered = |package: &ModuleId| {
                !dotted::is_within(&dist.modules[link.importer].name, &dist.modules[*package].name)
            };
            let start = (link.importer, link.import(dist).site.line);
            dist.modules
                .lineage(module)
                .take_while(is_entered)
                .for_each(|module| importers[module].push(start));
        }
        let mut waiting = starts(dist, hooks);
        let mut hooked_from = vec![u32::MAX; dist.modules.len()];
        while let Some((module, line)) = waiting.pop() {
            if hooked_from[module] == u32::MAX {
                waiting.extend(&importers[module]);
            }
            hooked_from[module] = hooked_from[module].min(line);
        }
        // An import runs the parents of its module first, to their end unless it is made from inside them.
        let has_hooked_parent = |module: ModuleId, importer: Option<ModuleId>| {
            let is_finished = |parent: &ModuleId| {
                importer
                    .is_none_or(|importer| dist.modules.lineage(importer).all(|own| own != *parent))
            };
            dist.modules
                .lineage(module)
                .skip(1)
                .take_while(is_finished)
                .any(|parent| hooked_from[parent] != u32::MAX)
        };
        let roots = path
            .roots
            .iter()
            .map(|root| root.module)
            .filter(|&root| !has_hooked_parent(root, None));
        let unhooked = Reach::spread(dist, links, roots, |link, import| match link.target {
            Target::Own(module)
                if import.site.line <= hooked_from[link.importer]
                    && !has_hooked_parent(module, Some(link.importer)) =>
            {
                import.when.certain()
            }
            _ => Targets::NONE,
        });
        Self { hooked_from, unhooked }
    }
}

/// A hook in a function starts wherever something that its module defines is called at import time.
fn starts(dist: &Distribution, hooks: &[(ModuleId, &Hook)]) -> Vec<Start> {
    let (immediate, deferred): (Vec<_>, Vec<_>) =
        hooks.iter().partition(|(_, hook)| hook.timing == Timing::ImportTime);
    let owners: FxHashSet<ModuleId> =
        deferred.iter().map(|(owner, _): &(ModuleId, &Hook)| *owner).collect();
    let defined = owners
        .iter()
        .filter_map(|&owner| dist.modules[owner].source.as_ref())
        .flat_map(|source| &source.bindings);
    let callables: FxHashSet<&str> = defined
        .filter(|binding| matches!(binding.value, Value::Function | Value::Class))
        .map(|binding| binding.name.as_str())
        .collect();
    let sources = dist
        .modules
        .iter()
        .enumerate()
        .filter_map(|(id, module)| Some((id, module.source.as_ref()?)));
    let calls = sources
        .flat_map(|(id, source)| source.calls.iter().map(move |(name, line)| (name, (id, *line))));
    let called =
        calls.filter(|(name, _)| callables.contains(name.as_str())).map(|(_, start)| start);
    immediate
        .iter()
        .map(|(owner, hook): &(ModuleId, &Hook)| (*owner, hook.site.line))
        .chain(called)
        .collect()
}
