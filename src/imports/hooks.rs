//! Whether code that changes how imports are found could explain an import that does not resolve.

use super::{Dependencies, Link, Resolutions, Target};
use crate::dotted;
use crate::known::Role;
use crate::model::{Distribution, ModuleId};
use crate::python::{Hook, HookKind, Timing};

/// Whether the importer, or a package above it or above what it imports, has such a hook.
pub fn is_explained_nearby(dist: &Distribution, link: &Link) -> bool {
    let parent = if let Target::Missing { parent, .. } = link.target { parent } else { None };
    let near = [link.importer].into_iter().chain(parent).flat_map(|id| dist.modules.lineage(id));
    // A namespace's `__init__.py` finds other portions, which must still be required.
    let mut hooks = near.filter(|&id| !dist.is_namespace(id)).flat_map(|id| {
        dist.modules[id]
            .source
            .iter()
            .flat_map(|it| it.hooks.iter().take(64))
            .map(move |hook| (id, hook))
    });
    let (supply, resolutions) = (&dist.imports.supply, &dist.imports.resolutions);
    hooks.any(|hook| {
        hook.1.timing <= Timing::Deferred
            && could_explain(dist, supply, resolutions, hook, &link.target)
    })
}

pub(super) fn could_explain(
    dist: &Distribution,
    supply: &Dependencies,
    resolutions: &Resolutions,
    (owner, hook): (ModuleId, &Hook),
    target: &Target,
) -> bool {
    let (name, may_be_invented, is_outside) = match target {
        Target::Own(_) | Target::Stdlib(None) => return false,
        Target::Missing { name, parent } => (name.as_str(), true, parent.is_none()),
        Target::External(need) | Target::Stdlib(Some(need)) => {
            let need = &supply.needs[*need];
            // A finder, such as that of `six`, does not conjure up a well-known project.
            let is_unknown = need.known_owner.is_none()
                && need.providers.is_empty()
                && matches!(target, Target::External(_));
            let has_copy = resolutions.ships_a_module_called(dist, dotted::top_level(&need.name));
            (need.name.as_str(), is_unknown || has_copy, true)
        }
    };
    let is_copy = dist.role(owner) == Role::Vendored;
    let owner = &dist.modules[owner];
    // Another project's code invents none of this one's modules, but below where it was copied to.
    let home = match dotted::last(&owner.name) {
        "six" => Some(owner.name.as_str()),
        _ => owner.package().filter(|_| is_copy),
    };
    if !is_outside && home.is_some_and(|home| !dotted::is_within(name, home)) {
        return false;
    }
    let is_below_owner = || dotted::is_within(name, owner.package().unwrap_or(&owner.name));
    match &hook.kind {
        HookKind::SysPath => {
            is_outside && (may_be_invented || !matches!(target, Target::Stdlib(_)))
        }
        HookKind::PackagePath => is_below_owner(),
        HookKind::Finder => may_be_invented,
        HookKind::Alias(key) if key.from_own_name => is_below_owner(),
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
