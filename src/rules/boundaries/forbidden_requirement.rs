use std::collections::BTreeSet;

use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::model::{Absent, Distribution, Run};
use crate::packaging::Requirement;
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "forbidden-requirement",
    default: Level::Error,
    summary: "A required dependency that `may-require` or `works-without` rules out",
    explanation: "\
A distribution requires, outside its extras, a project that its `may-require` does not list; or one \
that its `works-without` names, directly or through another distribution of the run.

Move the requirement to an extra, or change the policy if the dependency is meant.",
    needs: ReadPlan::LISTING,
    check: Check::Each(check),
};

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    let (name, permitted) = (dist.name(), &run.policy.of(dist.name()).may_require);
    let absent = run.without(dist);
    if permitted.is_none() && absent.is_empty() {
        return;
    }
    if !dist.requires_known {
        report.skip(
            "its requirements are not known before it is built; check it together with its wheel",
        );
    }
    for requirement in dist.required() {
        let project = requirement.name.as_str();
        let mut refuse = |subject: &str, message: String| {
            report.add(
                dist.at_requirement(Problem::new(subject, message), requirement)
                    .help(format!("move `{project}` to an extra, or remove it")),
            );
        };
        let brought = brings(run, dist, requirement, &absent);
        for found in &brought {
            let route =
                if found == project { String::new() } else { format!(" through `{project}`") };
            refuse(found, format!("`{name}` must work without `{found}`, and requires it{route}"));
        }
        let is_unlisted = project != name
            && permitted
                .as_ref()
                .is_some_and(|permitted| permitted.iter().all(|listed| **listed != *project));
        if is_unlisted && !brought.contains(project) {
            refuse(
                project,
                format!("`{name}` requires `{project}`, which its `may-require` does not list"),
            );
        }
    }
}

/// The projects of `works-without` that installing a requirement brings, as far as the run shows.
fn brings(
    run: &Run,
    dist: &Distribution,
    requirement: &Requirement,
    absent: &[Absent],
) -> BTreeSet<String> {
    let is_absent = |project: &str| {
        let modules =
            run.catalog.provider(project).map(|provider| provider.modules).unwrap_or_default();
        absent.iter().any(|absent| {
            absent.project == project
                || modules.iter().any(|module| absent.provides(module).is_some())
        })
    };
    let mut seen = BTreeSet::new();
    let mut waiting: Vec<&Requirement> =
        Some(requirement).filter(|_| !absent.is_empty()).into_iter().collect();
    while let Some(wanted) = waiting.pop() {
        if seen.insert((&wanted.name, &wanted.extras)) {
            let siblings = run
                .of_project(&wanted.name)
                .filter(|sibling| sibling.name() != dist.name() || !wanted.extras.is_empty());
            let requires = siblings.flat_map(|sibling| &sibling.requires);
            waiting.extend(
                requires
                    .filter(|next| next.active(&wanted.extras).possible.intersects(dist.targets)),
            );
        }
    }
    seen.into_iter()
        .map(|(project, _)| project)
        .filter(|project| is_absent(project))
        .map(ToString::to_string)
        .collect()
}
