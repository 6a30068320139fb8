use super::undeclared::{add, needed_on_import, off_path, probed, suspects};
use super::undeclared_import;
use crate::dotted;
use crate::imports::{Link, Need, is_explained_nearby};
use crate::known::Role;
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::python::{Guard, Timing};
use crate::rules::{Check, Report, Rule};
use crate::targets::Targets;

pub const RULE: Rule = Rule {
    name: "undeclared-optional-import",
    default: Level::Warning,
    summary: "An import off the import path that neither a requirement nor an extra provides",
    explanation: "\
The import is in a function, under a condition that cannot be evaluated, or in a module that users \
opt into. Importing the package works, and that feature fails, with no extra to tell users what to \
install.

Tests, examples and vendored code inside the package pass. So does an import in a module that is \
itself imported only under a guard, and one of a module whose absence the distribution is ready \
for: it imports it under a guard somewhere, or asks for it with `find_spec` or a helper.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    let on_import_path = needed_on_import(dist);
    let probed = probed(dist);
    for (link, need) in suspects(dist) {
        let lacking = lacking(dist, link, need);
        if lacking.is_empty()
            || dist.imports.trace.runs_on_import(link).intersects(lacking)
            || probed.contains(need.subject.as_str())
            || is_incidental(dist, link, need)
            || is_explained_nearby(dist, link)
        {
            continue;
        }
        let (importer, subject) = (&dist.modules[link.importer].name, &need.subject);
        let wherever = if need.providers.is_empty() {
            String::new()
        } else {
            format!(" on {}", lacking.describe_within(dist.targets))
        };
        let message = format!(
            "`{importer}` imports `{subject}`, which no requirement or extra provides{wherever}"
        );
        let cause = on_import_path.contains(subject.as_str()).then_some(&undeclared_import::RULE);
        add(dist, report, off_path(dist, link, need, message).follows_from(cause));
    }
}

/// Where the import may run unguarded, and fail.
fn lacking(dist: &Distribution, link: &Link, need: &Need) -> Targets {
    let when = link.import(dist).when;
    if when.guard != Guard::None || when.timing == Timing::Typing {
        return Targets::NONE;
    }
    let exposed = dist.imports.exposed[link.importer];
    if need.providers.is_empty() {
        return exposed & when.holds.possible;
    }
    // Code for one platform is often chosen in ways that cannot be seen; code for one Python seldom is.
    // A fallback for a newer module of the standard library is never certain, yet its Pythons are known.
    let is_for_some = !when.holds.possible.contains(dist.targets);
    let runs = if is_for_some { when.holds.possible } else { when.holds.certain };
    let gap = exposed & runs & need.lacking_with_extras;
    gap.pythons()
        .map(Targets::python)
        .map(|python| python & dist.targets)
        .filter(|&python| gap.contains(python))
        .collect()
}

/// Someone else's code, a template, or a script that is run from its own folder.
fn is_incidental(dist: &Distribution, link: &Link, need: &Need) -> bool {
    let importer = &dist.modules[link.importer];
    let sibling =
        dist.modules.find(&dotted::join(importer.package().unwrap_or_default(), &need.subject));
    dist.role(link.importer) == Role::Vendored
        || !importer.package().is_none_or(dotted::is_valid)
        || (need.known_owner.is_none() && sibling.is_some_and(|sibling| sibling != link.importer))
}
