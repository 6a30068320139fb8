//! The public modules that nothing promises will import, and what it means when one does not.

use super::installed::Installed;
use super::observer::Raised;
use crate::dotted;
use crate::known::{self, Role};
use crate::model::conventions::{is_host, named_platforms};
use crate::model::{Distribution, Form, ModuleId};
use crate::python::stdlib;
use crate::targets::Targets;

/// Those that are meant for `here`, parents first.
pub fn modules(wheel: &Distribution, here: Targets) -> Vec<&str> {
    let is_public = |&id: &ModuleId| {
        let module = &wheel.modules[id];
        !matches!(module.form, Form::Folder | Form::Script)
            && dotted::is_valid(&module.name)
            && !dotted::is_private(&module.name)
            && wheel.role(id) == Role::Runtime
            && dotted::prefixes(&module.name).all(|it| named_platforms(it).intersects(here))
    };
    let mut names =
        Vec::from_iter(wheel.modules.ids().filter(is_public).map(|id| &*wheel.modules[id].name));
    names.sort_unstable();
    names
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
    match (raised.missing.as_deref(), is_broken) {
        // A module that was removed may leave one behind that only says so.
        (missing, _) if raised.is_deliberate(installed) => {
            match missing.is_some_and(|name| installed.owns(name) && !installed.has_module(name)) {
                true => warning("the module expects that this may fail"),
                false => Gravity::Nothing,
            }
        }
        (_, true) if is_circular && is_in_collection(module) => {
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

/// Whether it lies below a package of optional parts.
fn is_in_collection(module: &str) -> bool {
    const NAMES: &str =
        "adapters backends contrib drivers ext extensions integrations plugins providers";
    module.split('.').skip(1).any(|part| NAMES.split(' ').any(|name| name == part))
}

/// Whether `missing` is for another platform, comes with an extra, or is what `module` integrates.
fn is_optional(wheel: &Distribution, module: &str, missing: &str) -> bool {
    let top = dotted::top_level(missing);
    let stem = |name: &str| name.to_ascii_lowercase().trim_start_matches("py").to_owned();
    let wanted = stem(top);
    let is_named_for = |word: String| {
        word == wanted
            || (word.len() > 1
                && wanted
                    .strip_prefix(&word)
                    .is_some_and(|rest| !rest.starts_with(char::is_alphabetic)))
    };
    stdlib::platforms(top) != Targets::ALL
        || is_provided_elsewhere(wheel, missing)
        || wheel.entry_points.iter().any(|entry| !entry.is_script() && is_host(&entry.group, top))
        || is_in_collection(module)
        || module.split(['.', '_']).skip(1).map(stem).any(is_named_for)
}

/// By a requirement that this install left out, for its extra or its marker.
pub fn is_provided_elsewhere(wheel: &Distribution, missing: &str) -> bool {
    wheel.requires.iter().any(|requirement| {
        let listed = known::modules_of(&requirement.name).into_iter().flatten().map(str::to_owned);
        let mut modules = listed.chain(known::guess_modules(&requirement.name));
        !requirement.active(&[]).certain.contains(wheel.targets)
            && modules.any(|it| dotted::is_within(&it.to_lowercase(), &missing.to_lowercase()))
    })
}
