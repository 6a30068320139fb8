use super::integrations::OptionalImports;
use super::undeclared::{add, elsewhere, probed, suspects};
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::python::{Guard, Timing};
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "undeclared-guarded-import",
    default: Level::Off,
    summary: "A guarded, typing-only or plainly optional import that neither a requirement nor an extra provides",
    explanation: "\
The import is under an `ImportError` handler, a test for the module's presence or `TYPE_CHECKING`, \
or is in a module that is imported only there, or in an integration such as `acme.contrib.flask`. The rest of the package works without the module. Turn the rule on \
to keep every optional dependency in an extra, where users and their tools can find it.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    let probed = probed(dist);
    let mut optional = OptionalImports::of(dist);
    for (link, need) in suspects(dist)
        .filter(|(link, need)| need.providers.is_empty() && dist.is_runtime(link.importer))
    {
        let when = link.import(dist).when;
        let is_guarded = when.guard != Guard::None
            || dist.imports.exposed[link.importer].is_empty()
            || (probed.contains(need.subject.as_str())
                && dist.imports.trace.runs_on_import(link).is_empty());
        let manner = if is_guarded {
            "under a guard"
        } else if when.timing == Timing::Typing {
            "for type checking"
        } else if dist.imports.trace.runs_on_import(link).is_empty()
            && optional.contains(link, need)
        {
            "for an optional feature"
        } else {
            continue;
        };
        if when.holds.possible.intersects(dist.targets) {
            let message = format!(
                "`{}` imports `{}` {manner}, and no requirement or extra provides it",
                dist.modules[link.importer].name, need.subject
            );
            add(dist, report, elsewhere(dist, link, need, message));
        }
    }
}
