//! Files that the code reads from its own package.

use rustc_hash::FxHashSet;

use crate::dotted;
use crate::findings::Problem;
use crate::imports::Chains;
use crate::imports::failure::Cause;
use crate::known::Role;
use crate::member::{Kind, components};
use crate::model::Distribution;
use crate::rules::imports::blame::{Blame, at_stack};

pub fn problems(dist: &Distribution) -> Vec<Problem> {
    let (trace, mut chains, mut problems) = (&dist.imports.trace, Chains::default(), Vec::new());
    for blame in Blame::all(dist) {
        let Cause::File(path) = &blame.failure.cause else { continue };
        let message =
            format!("{} reads `{path}`{}, which is not shipped", blame.action(), blame.wherever());
        problems.push(blame.locate(problem(dist, path, message), &mut chains));
    }
    let mut seen = FxHashSet::default();
    for (function, failure) in &trace.reads_in_functions {
        let (Cause::File(path), Some((module, line))) =
            (&failure.cause, trace.place(failure.stack))
        else {
            continue;
        };
        let owner = dist.modules.deepest(function).map_or(module, |(_, id)| id);
        let on = failure.on.incurable() & dist.imports.exposed[owner];
        // A function that looks outside the package is meant for a checkout.
        if on.is_empty()
            || !is_in_a_package(dist, path)
            || dist.role(owner) != Role::Runtime
            || !seen.insert((path, module, line))
        {
            continue;
        }
        let message = format!("`{function}` reads `{path}`, which is not shipped");
        let name = dotted::last(function);
        let is_called = || dist.runtime_sources().any(|source| source.program.uses_name(name));
        let is_reachable = !dotted::is_private(function) || name.ends_with("__") || is_called();
        let chain = trace.chain(dist, (failure.unit, failure.stack), None, &mut chains);
        let problem = at_stack(dist, problem(dist, path, message), failure.stack).chain(chain);
        problems.push(problem.doubtful_if(!is_reachable || on != dist.targets));
    }
    // What an sdist's wheel gets is only known from its configuration.
    if dist.kind() == Kind::Sdist {
        let is_there = |path: &str| {
            dist.artifact.members.iter().any(|it| it.path.contains(path.trim_start_matches("../")))
        };
        problems.truncate(100);
        problems.retain(|problem| !is_there(&problem.subject));
        problems.iter_mut().for_each(|problem| problem.doubtful = true);
    }
    problems
}

fn is_in_a_package(dist: &Distribution, path: &str) -> bool {
    components(path).next().is_some_and(|top| dist.modules.find(top).is_some())
}

fn problem(dist: &Distribution, path: &str, message: String) -> Problem {
    let help = match is_in_a_package(dist, path) {
        true => "declare it as package data, so that the build includes it",
        false => "move it into the package: nothing outside of that is installed beside it",
    };
    Problem::new(path, message).help(help).cause("missing")
}
