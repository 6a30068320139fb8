use super::integrations::OptionalImports;
use super::undeclared::{add, brought_by, elsewhere, indirect, needed_on_import, probed, suspects};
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
    summary: "An import in a function or a submodule that neither a requirement nor an extra provides",
    explanation: "\
The import is in a function, under a condition that cannot be evaluated, or in a module that users \
opt into. Importing the package works, and that feature fails, with no extra to tell users what to \
install.

Tests, examples and vendored code inside the package pass. So does an import in a module that is \
itself imported only under a guard, and one of a module whose absence the distribution is ready \
for: it imports it under a guard somewhere, or asks for it with `find_spec` or a helper.

What is optional by design passes too, and belongs to `undeclared-guarded-import`:

- a module that is named for what it imports (`acme.dask`), lies under `contrib`, `backends` or \
their like, or is a plugin of that project;
- an import in a function or under a condition, in a file that names the project in a function, a \
class or a string (`to_networkx`), or says how to install it;
- an older name in an `except ImportError`, after one that is declared;
- a private module that nothing imports, a template, an `if __name__ == \"__main__\"` block, and \
`pytest` in a helper for tests.

Libraries such as `typing_extensions` and `packaging`, and those known to arrive through another \
requirement, are reported in an integration too.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    let needed = needed_on_import(dist);
    let probed = probed(dist);
    let mut optional = OptionalImports::of(dist);
    for (link, need) in suspects(dist) {
        let lacking = lacking(dist, link, need);
        if lacking.is_empty()
            || dist.imports.trace.runs_on_import(link).intersects(lacking)
            || probed.contains(need.subject.as_str())
            || is_incidental(dist, link, need)
            || is_explained_nearby(dist, link)
            || (need.providers.is_empty() && optional.contains(link, need))
        {
            continue;
        }
        let (importer, subject) = (&dist.modules[link.importer].name, &need.subject);
        let wherever = if need.providers.is_empty() {
            String::new()
        } else {
            format!(" on {}", lacking.describe_within(dist.targets))
        };
        let shortfall = brought_by(dist, need, &[])
            .map_or_else(|| format!("which no requirement or extra provides{wherever}"), indirect);
        let message = format!("`{importer}` imports `{subject}`, {shortfall}");
        let cause = needed.contains(subject.as_str()).then_some(&undeclared_import::RULE);
        add(dist, report, elsewhere(dist, link, need, message).follows_from(cause));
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
