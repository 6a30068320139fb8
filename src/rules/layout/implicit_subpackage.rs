use std::collections::BTreeSet;

use super::missing_initializer::initializer_path;
use crate::findings::Problem;
use crate::imports::Target;
use crate::known::Role;
use crate::load::ReadPlan;
use crate::model::{Distribution, Form, ModuleId, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "implicit-subpackage",
    default: Level::Off,
    summary: "A folder of imported modules inside a regular package, with no `__init__.py`",
    explanation: "\
Python imports such a folder as a namespace package, so it works today. But `find_packages`, \
`pkgutil`, bundlers, coverage and type checkers pass over it, and an `__init__.py` that the build \
left out looks just the same. Folders of data, tests or scripts that nothing imports pass.

Many projects leave the file out on purpose, and other rules report a module or a name that is lost \
with it. Turn this one on to require an `__init__.py` in every package.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    let modules = &dist.modules;
    let imported = dist.imports.links.iter().filter_map(|link| match link.target {
        Target::Own(module) if !modules[module].is_package => modules[module]
            .parent
            .filter(|&folder| modules[folder].form == Form::Folder)
            .map(|folder| (folder, link.importer)),
        _ => None,
    });
    let folders: BTreeSet<_> = imported
        .filter(|&(_, importer)| dist.is_runtime(importer))
        .map(|(folder, _)| folder)
        .collect();
    let is_own = |&folder: &ModuleId| {
        dist.is_runtime(folder)
            && !dist.claims.contains(&folder)
            && dist.role(folder) != Role::Vendored
    };
    for folder in folders.iter().copied().filter(is_own) {
        let mut above = modules.lineage(folder).take_while(|&id| !dist.is_namespace(id));
        let Some(package) = above.find(|&id| modules[id].has_initializer()) else { continue };
        let Some(path) = initializer_path(dist, folder) else { continue };
        let inside = modules.lineage(folder).take_while(|&id| id != package);
        let outermost = inside.filter(|id| folders.contains(id)).last().unwrap_or(folder);
        let (name, package) = (modules[outermost].name.as_str(), &modules[package].name);
        let message = format!(
            "`{name}` holds imported modules inside the regular package `{package}`, and has no `__init__.py`"
        );
        report.add(Problem::new(name, message).help(format!("add `{path}`")).member(path));
    }
}
