use rustc_hash::FxHashSet;

use super::skip_unread;
use super::undeclared::{brought_by, suspects};
use crate::findings::Problem;
use crate::imports::{Evidence, Need, Provision};
use crate::load::ReadPlan;
use crate::model::{Distribution, Form, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};
use crate::{dotted, known};

pub const RULE: Rule = Rule {
    name: "unused-requirement",
    default: Level::Warning,
    summary: "A required dependency that nothing imports",
    explanation: "\
Every user installs this requirement, and no module of the distribution imports it, in any way. It \
may be left over, or belong among the development dependencies.

These pass: extras; stub packages and metapackages, as the requirer or the required; well-known \
tools, drivers and plugins that are used without an import; one that another requirement is known to use; a module that a string names in a file \
with a computed import; and the host of a plugin. A distribution with extension modules and no \
more Python than it takes to load them is not judged, since native code can import too.

Only imports are seen, so try the package without it. Then remove it, or say why it stays in an `[[allow]]` with its name as `subject`.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    let supply = &dist.imports.supply;
    let sources = || dist.modules.iter().filter_map(|module| module.source.as_ref());
    let imports_others = supply.provisions.iter().any(|provision| provision.imported);
    let is_native =
        dist.layout.open || dist.modules.iter().any(|module| module.form == Form::Extension);
    let is_metapackage = sources().all(|source| {
        let program = &source.program;
        source.imports.is_empty()
            && program
                .stores(0..program.module_end)
                .all(|(name, ..)| program.string(name).starts_with("__"))
            && source.unparsed.is_none()
    });
    if is_metapackage || (is_native && !imports_others) {
        return report.inapplicable();
    }

    let named: FxHashSet<usize> = sources()
        .flat_map(|source| &source.possible_imports)
        .flat_map(|name| supply.providers_of(name))
        .copied()
        .collect();
    let unknown = suspects(dist).map(|(_, need)| need).filter(|need| need.providers.is_empty());
    let mut subjects = FxHashSet::default();
    let perhaps_used: FxHashSet<&str> = unknown
        .filter(|need| subjects.insert(&need.subject))
        .flat_map(|need| supply.possible_providers(need))
        .map(|provision| provision.project.as_str())
        .collect();
    for (index, provision) in supply.provisions.iter().enumerate() {
        let Some(requirement) = provision
            .requirements
            .iter()
            .map(|&index| &dist.requires[index])
            .find(|requirement| dist.is_required(requirement))
        else {
            continue;
        };
        if provision.imported
            || named.contains(&index)
            || perhaps_used.contains(provision.project.as_str())
            || is_used_without_import(dist, provision)
            || dist.required().any(|other| known::makes_use_of(&other.name, &provision.project))
        {
            continue;
        }
        if skip_unread(dist, report) {
            return;
        }
        let project = &provision.project;
        let problem =
            Problem::new(project, format!("`{project}` is required, and nothing imports it"));
        let is_brought = |need: &&Need| {
            need.providers.is_empty() && brought_by(dist, need, &[]) == Some(project.as_str())
        };
        let help = match supply.needs.iter().find(is_brought) {
            Some(need) => format!(
                "it brings `{}`, which is imported: require that before you remove `{project}`",
                need.subject
            ),
            None => format!(
                "remove it if it is left over; if another requirement, a plugin or a command needs it, keep it with an [[allow]] for `{project}`"
            ),
        };
        report.add(dist.at_requirement(problem, requirement).help(help));
    }
}

fn is_used_without_import(dist: &Distribution, provision: &Provision) -> bool {
    let project = provision.project.as_str();
    let has_no_modules = provision.evidence != Evidence::Convention && provision.modules.is_empty();
    let plugs_into =
        |group: &str| crate::packaging::normalize(dotted::top_level(group)).starts_with(project);
    // An import of a package that both install into resolves to the distribution's own part.
    let shares_package = provision.modules.iter().any(|module| dist.modules.find(module).is_some());
    has_no_modules
        || shares_package
        || provision.bundles
        || known::needs_no_import(project)
        || known::stubs_target(project).is_some()
        || known::stubs_target(dist.name()).is_some()
        || dist.entry_points.iter().any(|entry| plugs_into(&entry.group))
}
