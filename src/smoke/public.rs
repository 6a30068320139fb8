//! The modules that nothing promises will import, and what it means when one does not.

use std::collections::BTreeMap;

use super::imports::Target;
use super::installed::Installed;
use super::observer::Raised;
use crate::dotted;
use crate::imports::{Need, StartKind, is_public};
use crate::known::Role;
use crate::model::conventions::named_platforms;
use crate::model::{Distribution, ModuleId};
use crate::python::{guesses, stdlib};
use crate::rules::is_integration;
use crate::targets::Targets;

/// What the executor starts `here`, beside the roots and the plugins. Parents come first.
pub fn targets(wheel: &Distribution, here: Targets) -> Vec<Target> {
    let starts = wheel.imports.trace.starts.iter().filter(|start| start.entry.is_none());
    let starts: BTreeMap<ModuleId, _> = starts.map(|start| (start.module, start)).collect();
    let target = |id: ModuleId| {
        let module = &wheel.modules[id];
        let (is_optional, targets) = match starts.get(&id) {
            Some(start) if matches!(start.kind, StartKind::Root(_)) => return None,
            Some(start) => (start.kind == StartKind::Optional, start.targets),
            // The executor cannot start a compiled module, so that one stands as its package does.
            None if module.source.is_none() && is_public(wheel, id) => {
                let package = wheel.modules.lineage(id).find_map(|it| starts.get(&it));
                let targets = package.map_or(Targets::ALL, |it| it.targets);
                let is_optional = package.is_some_and(|it| it.kind == StartKind::Optional);
                (is_optional, targets & named_platforms(&module.name))
            }
            None => return None,
        };
        (targets.intersects(here) && wheel.role(id) == Role::Runtime)
            .then(|| Target::unpromised(&module.name, is_optional))
    };
    let mut targets = Vec::from_iter(wheel.modules.ids().filter_map(target));
    targets.sort_unstable_by(|a, b| a.module.cmp(&b.module));
    targets
}

pub enum Gravity {
    Error,
    /// With the reason why it may not meet the module's real users.
    Warning(String),
    /// The module is optional by design.
    Nothing,
}

pub fn gravity(module: &str, raised: &Raised, installed: &Installed<'_>) -> Gravity {
    let is_in_own_code = !raised.is_inside_requirement(installed);
    let lacking = raised.missing.as_ref().or(raised.lacking.as_ref());
    let is_broken = lacking.is_some_and(|module| installed.owns(module))
        || raised.missing_file.as_ref().is_some_and(|file| installed.owns(&module_of_folder(file)))
        || (is_in_own_code && raised.is_defect);
    let warning = |why: &str| Gravity::Warning(why.to_owned());
    let is_circular = raised.error.contains("partially initialized module");
    let below_the_top = module.split_once('.').map_or("", |(_, rest)| rest);
    match (raised.missing.as_deref(), is_broken) {
        // A module that was removed may leave one behind that only says so.
        (missing, _) if raised.is_deliberate(installed) => {
            match missing.is_some_and(|name| installed.owns(name) && !installed.has_module(name)) {
                true => warning("the module expects that this may fail"),
                false => Gravity::Nothing,
            }
        }
        (_, true) if is_circular && guesses::holds_integrations(below_the_top) => {
            warning("its package may be loaded by name, through another of its modules")
        }
        (_, true) => Gravity::Error,
        (Some(missing), _) if is_optional(installed.wheel(), module, missing) => Gravity::Nothing,
        (Some(_), _) => warning("no requirement or extra provides it"),
        _ if is_in_own_code => warning("the module may need to be set up first"),
        _ => warning("a requirement raised this, and may need to be set up first"),
    }
}

fn module_of_folder(file: &str) -> String {
    crate::member::parent(file).replace('/', ".")
}

/// Whether `missing` is for another platform, comes with an extra, or is what `module` integrates.
fn is_optional(wheel: &Distribution, module: &str, missing: &str) -> bool {
    // A requirement's own import, or a computed one, is not among the wheel's needs.
    let unseen = Need { name: missing.into(), subject: missing.to_owned(), ..Need::default() };
    let integrates =
        |id| needs_within(wheel, missing).chain([&unseen]).any(|it| is_integration(wheel, id, it));
    stdlib::platforms(dotted::top_level(missing)) != Targets::ALL
        || is_provided_elsewhere(wheel, missing)
        || wheel.modules.find(module).is_some_and(integrates)
}

/// Python names only the first part that it misses: `google`, for `google.cloud.storage`.
fn needs_within<'w>(wheel: &'w Distribution, missing: &'w str) -> impl Iterator<Item = &'w Need> {
    wheel.imports.supply.needs.iter().filter(move |need| dotted::is_within(&need.name, missing))
}

/// By a requirement that this install left out, for its extra or its marker.
pub fn is_provided_elsewhere(wheel: &Distribution, missing: &str) -> bool {
    let supply = &wheel.imports.supply;
    let providers = needs_within(wheel, missing).flat_map(|need| &need.providers);
    (providers.chain(supply.providers_of(missing)))
        .flat_map(|&provider| &supply.provisions[provider].requirements)
        .any(|&index| !wheel.requires[index].active(&[]).certain.contains(wheel.targets))
}
