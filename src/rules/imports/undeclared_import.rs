use super::undeclared::{add, on_path, project_for, settle_help, suspects};
use super::{OnPath, skip_unread};
use crate::dotted;
use crate::findings::Problem;
use crate::imports::{Chains, Hooks, Link, Need, Origin};
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::python::{Guard, Timing};
use crate::rules::{Check, Report, Rule};
use crate::targets::{Platform, Targets};
use crate::words::listed;

pub const RULE: Rule = Rule {
    name: "undeclared-import",
    default: Level::Error,
    summary: "An import on the import path that no active requirement provides",
    explanation: "\
Importing one of the distribution's public packages, or starting one of its scripts, certainly runs \
this import, and a plain install does not bring the module. It works on the author's machine, and \
fails with `ModuleNotFoundError` in a clean environment.

Markers count: `tomli; python_version < \"3.11\"` covers an import under the matching `if`, and not \
an unguarded one. An extra does not count, unless the entry point or the policy's `public` names \
it. Nor do a requirement's own requirements, which it may drop in any release.

It is a warning when a requirement whose modules are unknown may be the provider, when code that \
changes `sys.path` or `sys.modules` runs first, or when a handler turns the failure into an \
error of the package's own.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    skip_unread(dist, report);
    let mut hooks = Hooks::of(dist);
    let mut chains = Chains::default();
    for (link, need) in suspects(dist) {
        let Some(mut found) =
            on_path(dist, link, need).or_else(|| fatally_guarded(dist, link, need))
        else {
            continue;
        };
        let import = link.import(dist);
        let unexplained = found.targets & hooks.unexplained(found.path, link);
        if !unexplained.is_empty() {
            found.targets = unexplained;
        }
        let is_active = |&index: &usize| {
            dist.requires[index].active(&found.path.extras).possible.intersects(found.targets)
        };
        let candidates = dist
            .imports
            .supply
            .possible_providers(need)
            .filter(|provision| provision.requirements.iter().any(is_active));
        let candidates: Vec<&str> =
            candidates.map(|provision| provision.project.as_str()).collect();

        let (shortfall, help) = shortfall(dist, link, need, &found);
        let may_be_compiled = dist.layout.open
            && dist.artifact.recipe.compiles_unnamed
            && need.known_owner.is_none()
            && need.providers.is_empty();
        let doubt = match () {
            () if unexplained.is_empty() => Hooks::DOUBT,
            () if may_be_compiled => ", unless the sdist's build compiles it",
            () => "",
        };
        let message = format!(
            "{} needs `{}`{}, {shortfall}{doubt}",
            found.action(dist),
            need.subject,
            found.wherever(dist)
        );
        let problem = dist.at(Problem::new(&need.subject, message), link.importer, import.site);
        let problem = problem.chain(chains.to(
            dist,
            &found.path.reach,
            link.importer,
            Some(import.site),
            found.targets,
        ));
        let is_doubtful = !doubt.is_empty()
            || !candidates.is_empty()
            || import.when.guard != Guard::None
            || found.is_guessed(dist);
        add(
            dist,
            report,
            problem.help(settle_help(need, &candidates).unwrap_or(help)).doubtful_if(is_doubtful),
        );
    }
}

/// An import that a package's own `raise` makes fatal, with not even an extra to point users at.
fn fatally_guarded<'d>(dist: &'d Distribution, link: &Link, need: &Need) -> Option<OnPath<'d>> {
    let when = link.import(dist).when;
    let is_fatal = when.guard == Guard::Reraised
        && when.timing == Timing::ImportTime
        && need.providers.is_empty();
    OnPath::find(dist, link.importer, |_| if is_fatal { when.holds.certain } else { Targets::NONE })
        .filter(|found| *found.origin == Origin::Package)
}

/// What the requirements fall short by, and the fix.
fn shortfall(
    dist: &Distribution,
    link: &Link,
    need: &Need,
    found: &OnPath<'_>,
) -> (String, String) {
    let supply = &dist.imports.supply;
    let Some(provision) = need.providers.first().map(|&provider| &supply.provisions[provider])
    else {
        let package = dist.modules[link.importer].package().unwrap_or_default();
        let help = match dist
            .modules
            .find(&dotted::join(package, &need.subject))
            .filter(|&sibling| sibling != link.importer)
        {
            Some(_) => format!(
                "Python 3 does not look beside the importer: write `from . import {}`",
                need.subject
            ),
            None => format!(
                "add `{}{}` to [project] dependencies",
                project_for(need),
                marker(found.targets, dist.targets)
            ),
        };
        return ("which no requirement provides".to_owned(), help);
    };
    let project = &provision.project;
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
