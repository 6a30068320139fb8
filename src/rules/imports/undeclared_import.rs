use super::blame::Blame;
use super::skip_unread;
use super::undeclared::{add, brought_by, confirm_help, indirect, on_import, project_for};
use crate::dotted;
use crate::findings::Problem;
use crate::imports::{Chains, Need};
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::rules::layout::namespace_initializer::removal_help;
use crate::rules::{Check, Report, Rule};
use crate::targets::{Platform, Targets};
use crate::words::listed;

pub const RULE: Rule = Rule {
    name: "undeclared-import",
    default: Level::Error,
    summary: "An import that runs on `import acme` or in a script, and that no active requirement provides",
    explanation: "\
Importing one of the distribution's public packages, or starting one of its scripts, certainly runs \
this import, and a plain install does not bring the module. It works on the author's machine, and \
fails with `ModuleNotFoundError` in a clean environment. If another requirement happens to bring the \
module, it works only until that one drops it.

Markers count: `tomli; python_version < \"3.11\"` covers an import under the matching `if`, and not \
an unguarded one. An extra does not count, unless the entry point or the policy's `public` names \
it.

It is a warning when a requirement whose modules are unknown may be the provider, when code that \
changes `sys.path` or `sys.modules` runs first, or when a handler turns the failure into an \
error of the package's own.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    skip_unread(dist, report);
    let mut chains = Chains::default();
    for (blame, need) in on_import(dist) {
        let extras = dist.imports.trace.extras_of(blame.reached.start);
        let is_active = |&index: &usize| {
            dist.requires[index].active(extras).possible.intersects(blame.reached.targets)
        };
        let candidates = dist.imports.supply.possible_providers(need);
        let candidates =
            candidates.filter(|provision| provision.requirements.iter().any(is_active));
        let candidates: Vec<&str> =
            candidates.map(|provision| provision.project.as_str()).collect();

        let (shortfall, help) = shortfall(&blame, need);
        let doubt = match blame.hook_doubt() {
            "" if need.may_be_provided && candidates.is_empty() && dist.layout.open => {
                ", unless the sdist's build compiles it"
            }
            doubt => doubt,
        };
        let message = format!(
            "{} needs `{}`{}, {shortfall}{doubt}",
            blame.action(),
            need.subject,
            blame.wherever()
        );
        let problem = Problem::new(&need.subject, message)
            .help(confirm_help(need, &candidates).unwrap_or(help));
        let is_doubtful = !doubt.is_empty() || !candidates.is_empty() || blame.failure.is_reworded;
        add(dist, report, blame.locate(problem, &mut chains).doubtful_if(is_doubtful));
    }
}

/// What the requirements fall short by, and the fix.
fn shortfall(blame: &Blame<'_>, need: &Need) -> (String, String) {
    let dist = blame.dist;
    let importer =
        dist.imports.trace.place(blame.failure.stack).map_or(blame.start().module, |(it, _)| it);
    let supply = &dist.imports.supply;
    if let Some(path) =
        dist.file_of(importer).filter(|_| dist.modules[importer].declares_namespace())
    {
        return ("which no requirement provides".to_owned(), removal_help(path));
    }
    let bringer = brought_by(dist, need, dist.imports.trace.extras_of(blame.reached.start));
    let Some(provision) = need.providers.first().map(|&provider| &supply.provisions[provider])
    else {
        let package = dist.modules[importer].package().unwrap_or_default();
        let help = match dist
            .modules
            .find(&dotted::join(package, &need.subject))
            .filter(|&sibling| sibling != importer)
        {
            Some(_) => format!(
                "Python 3 does not look beside the importer: write `from . import {}`",
                need.subject
            ),
            None => format!(
                "add {} to [project] dependencies{}",
                project_for(need, &marker(blame.reached.targets, dist.targets)),
                match bringer.is_none() && dist.required().next().is_some() {
                    true => ", even if another requirement brings it today",
                    false => "",
                }
            ),
        };
        return (
            bringer.map_or_else(|| "which no requirement provides".to_owned(), indirect),
            help,
        );
    };
    let project = &provision.project;
    if let Some(bringer) = bringer {
        return (indirect(bringer), format!("add `{project}` to [project] dependencies"));
    }
    match &supply.extras_for(dist, need)[..] {
        [] => {
            let written = &dist.requires[provision.requirements[0]].text;
            (
                format!("where `{written}` does not apply"),
                format!(
                    "widen the marker on `{project}`, or put the import under the same condition"
                ),
            )
        }
        extras => {
            let noun = if extras.len() == 1 { "extra" } else { "extras" };
            (
                format!("which comes only with the {noun} {}", listed(extras)),
                format!(
                    "add `{project}` to [project] dependencies, or import it only where it is used"
                ),
            )
        }
    }
}

/// A marker for the common shapes of a subset: the older Pythons, or one platform.
fn marker(needed: Targets, admitted: Targets) -> String {
    let first_without = (admitted - needed)
        .pythons()
        .next()
        .filter(|&python| needed == admitted & Targets::before(python));
    let only_on = Platform::ALL
        .into_iter()
        .find(|&platform| needed != admitted && needed == admitted & Targets::platform(platform));
    match (first_without, only_on.and_then(Platform::names)) {
        (Some(python), _) => format!("; python_version < '{python}'"),
        (_, Some(names)) => format!("; sys_platform == '{}'", names.sys_platform),
        _ => String::new(),
    }
}
