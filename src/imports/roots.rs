//! What a plain install promises can be imported.

use super::{Dependencies, ResolvedImports, Target};
use crate::dotted;

use crate::model::conventions::is_host;
use crate::model::{Distribution, Form, ModuleId};
use crate::policy::Policy;
use crate::python::{Guard, Timing, When, guesses};
use crate::targets::Targets;

#[derive(Clone, Debug)]
pub struct Root {
    pub module: ModuleId,
    /// The extras that a user needs for it.
    pub extras: Vec<String>,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A top-level module or an outermost regular package.
    Package,
    /// The policy's `public`.
    Policy,
    /// A child of a claimed package whose `__init__.py` imports none of its own modules but the
    /// version.
    Child,
    /// The script of this name starts there.
    Script(String),
}

pub(super) fn find(
    dist: &Distribution,
    policy: &Policy,
    links: &ResolvedImports,
    supply: &Dependencies,
) -> Vec<Root> {
    let root = |module, extras: &[String], origin| Root { module, extras: extras.to_vec(), origin };
    let listed = policy.of(dist.name()).public.iter().flatten();
    let listed = listed.filter_map(|public| {
        Some(root(dist.modules.find(&public.module)?, &public.extras, Origin::Policy))
    });
    let scripts = dist.entry_points.iter().filter(|entry| entry.is_script()).filter_map(|entry| {
        let target = entry.target.as_ref()?;
        let module = dist.modules.started_by(target)?;
        Some(root(module, &target.extras, Origin::Script(entry.name.clone())))
    });
    let files = dist.modules.ids().filter(|&id| dist.modules[id].form == Form::Script);
    let files = files.map(|id| root(id, &[], Origin::Script(dist.modules[id].name.to_string())));
    let stated: Vec<Root> = listed.chain(scripts).chain(files).collect();

    let mut roots: Vec<Root> = packages(dist).map(|id| root(id, &[], Origin::Package)).collect();
    roots.extend(children(dist, links, supply).map(|id| root(id, &[], Origin::Child)));
    // What is stated to need an extra is no root without it.
    let mut needs_extra: Vec<ModuleId> =
        stated.iter().filter(|root| !root.extras.is_empty()).map(|root| root.module).collect();
    needs_extra.sort_unstable();
    roots.retain(|root| needs_extra.binary_search(&root.module).is_err());
    roots.extend(stated);
    roots
}

pub fn is_public(dist: &Distribution, id: ModuleId) -> bool {
    let module = &dist.modules[id];

    let path =
        module.name.replace('.', "/") + if module.is_package { "/__init__.py" } else { ".py" };
    module.form != Form::Folder
        && dotted::is_valid(&module.name)
        && !dotted::is_private(&module.name)
        && dist.is_runtime(id)
        && !dist.layout.left_out.contains(&path)
}

fn packages(dist: &Distribution) -> impl Iterator<Item = ModuleId> {
    let is_namespace = |name: &str| dist.modules.find(name).is_some_and(|id| dist.is_namespace(id));
    let is_claimed = |name: &str| dist.claims.iter().any(|&claim| dist.modules[claim].name == name);
    let outermost = dist.modules.outermost(|package| {
        package.form == Form::Folder
            || is_namespace(&package.name)
            || (package.declares_namespace() && !is_claimed(&package.name))
    });
    let is_loose = |id: ModuleId| {
        let module = &dist.modules[id];
        !module.is_package
            && (module.parent.is_some() || module.in_search_folder)
            && !dist.claims.contains(&id)
    };
    // `a/b/` is what `a-b` is for, even where `a/` has an initializer.
    let nested_claims = dist
        .claims
        .iter()
        .copied()
        .filter(|id| outermost.binary_search(id).is_err() && !dist.is_namespace(*id));
    let nested_claims: Vec<ModuleId> = nested_claims.collect();
    outermost
        .into_iter()
        .chain(nested_claims)
        .filter(move |&id| !is_loose(id) && is_public(dist, id))
}

fn children(
    dist: &Distribution,
    links: &ResolvedImports,
    supply: &Dependencies,
) -> impl Iterator<Item = ModuleId> {
    let is_bare = |&claim: &ModuleId| {
        let package = &dist.modules[claim];
        let imports_own = links.from(claim).iter().any(|link| match &link.target {
            Target::Own(id) => {
                *id != claim && !guesses::holds_the_version(dotted::last(&dist.modules[*id].name))
            }
            Target::Missing { name, .. } => !guesses::holds_the_version(dotted::last(name)),
            _ => false,
        });
        // An initializer that loads its modules by computed names does import them.
        let is_static =
            package.source.as_ref().is_some_and(|source| source.possible_imports.is_empty());
        package.has_initializer()
            && is_public(dist, claim)
            && !dist.is_namespace(claim)
            && is_static
            && !imports_own
    };
    // A project that is not named for a package has its one package for its own.
    let only = packages(dist).collect::<Vec<_>>();
    let own = if dist.claims.is_empty() && only.len() == 1 { &only } else { &dist.claims };
    let bare: Vec<ModuleId> = own.iter().copied().filter(is_bare).collect();
    let opt_in =
        if bare.is_empty() { Vec::new() } else { opt_in_modules(dist, links, supply, &bare) };
    let children = bare.into_iter().flat_map(|claim| dist.modules[claim].children.iter().copied());
    children.filter(move |&child| {
        is_public(dist, child)
            && dotted::last(&dist.modules[child].name) != "testing"
            && !opt_in[child]
    })
}

/// For each module, whether it shows that it is not for every install: it imports what only an
/// extra, one platform or a plugin's host brings, or the distribution itself imports it with care.
fn opt_in_modules(
    dist: &Distribution,
    links: &ResolvedImports,
    supply: &Dependencies,
    bare: &[ModuleId],
) -> Vec<bool> {
    let is_optional = |need: usize| {
        let need = &supply.needs[need];
        let guesses_extra = || {
            supply.possible_providers(need).any(|provision| {
                provision.requirements.iter().all(|&index| !dist.is_required(&dist.requires[index]))
            })
        };
        let mut plugins = dist.entry_points.iter().filter(|entry| !entry.is_script());
        match dist.targets - need.lacking {
            covered if covered.is_empty() => {
                need.has_extra
                    || guesses_extra()
                    || plugins.any(|entry| is_host(&entry.group, &need.name))
            }
            covered => {
                dist.targets.platforms().any(|os| !covered.intersects(Targets::platform(os)))
            }
        }
    };
    let optional: Vec<bool> = (0..supply.needs.len()).map(is_optional).collect();
    let mut importers: Vec<Vec<ModuleId>> =
        dist.modules.iter().map(|module| module.children.clone()).collect();
    let mut waiting = Vec::new();
    for link in links.iter().filter(|link| !link.import(dist).when.certain().is_empty()) {
        match link.target {
            Target::Own(module) => importers[module].push(link.importer),
            // The package's own import of an extra is a defect, and excuses none of its children.
            Target::External(need) if optional[need] && !bare.contains(&link.importer) => {
                waiting.push(link.importer)
            }
            _ => {}
        }
    }
    let mut marked = vec![false; dist.modules.len()];
    while let Some(module) = waiting.pop() {
        if !std::mem::replace(&mut marked[module], true) {
            waiting.extend(&importers[module]);
        }
    }
    // One that is also imported without care is on the import path by that chain.
    for link in links.iter().filter(|link| dist.is_runtime(link.importer)) {
        let When { timing, guard, holds } = link.import(dist).when;
        if let Target::Own(module) = link.target
            && timing <= Timing::Deferred
            && (guard != Guard::None || !holds.possible.contains(dist.targets))
        {
            let importer = &dist.modules[link.importer].name;
            let is_entered = |&id: &ModuleId| !dotted::is_within(importer, &dist.modules[id].name);
            dist.modules.lineage(module).take_while(is_entered).for_each(|id| marked[id] = true);
        }
    }
    marked
}

/// Adds the extras that these bring, through requirements on the distribution itself.
pub fn with_implied(dist: &Distribution, extras: &[String]) -> Vec<String> {
    let mut all = extras.to_vec();
    loop {
        let own = dist
            .requires
            .iter()
            .filter(|other| other.name == dist.name() && !other.active(&all).possible.is_empty());
        let Some(implied) = own
            .flat_map(|own| &own.extras)
            .map(|extra| crate::packaging::normalize(extra))
            .find(|extra| !all.contains(extra))
        else {
            return all;
        };
        all.push(implied);
    }
}
