use super::blame::{Blame, at_stack};
use super::skip_unread;
use crate::dotted;
use crate::findings::Problem;
use crate::imports::failure::Cause;
use crate::imports::log::Doubt;
use crate::imports::{Chains, Target, has_build_input, is_explained_nearby};
use crate::load::ReadPlan;
use crate::model::conventions::named_platforms;
use crate::model::{Distribution, Form, ModuleId, Run};
use crate::policy::Level;
use crate::python::{Guard, Timing};
use crate::rules::layout::missing_initializer;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "missing-module",
    default: Level::Error,
    summary: "An import of the distribution's own module, which is not shipped",
    explanation: "\
The code imports a module of its own package that the artifact does not hold: a subpackage that the \
build's package list missed, an extension that was not compiled, or a generated file. It works in \
the checkout and fails once installed. `from package import name` counts when the name is neither \
a submodule nor bound in `__init__.py`. A submodule that another distribution of the run lacks \
counts too.

It is an error when importing a public module, or starting a script or plugin, runs the import. It \
is a warning in a function that no import calls, under a condition that cannot be evaluated, and \
after code that changes how imports are found. Guarded and typing-only imports pass, as does a \
module that is named for another platform than the wheel's. Any shipped folder is importable. An \
sdist may lack what its build generates.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    skip_unread(dist, report);
    let mut chains = Chains::default();
    for blame in Blame::all(dist) {
        let needs = |name: &str, lack: &str| {
            format!(
                "{} needs `{name}`{}, {lack}{}",
                blame.action(),
                blame.wherever(),
                blame.hook_doubt()
            )
        };
        let problem = match &blame.failure.cause {
            Cause::OwnModule { name, parent, is_taken } => {
                let is_for_here = blame.reached.targets.intersects(named_platforms(name));
                let is_excused = blame.failure.doubt == Some(Doubt::Hook) || !is_for_here;
                if (is_excused && !blame.is_from_root())
                    || is_built_later(dist, name, *parent, report)
                {
                    continue;
                }
                own(dist, name, *parent, needs(name, lack(name, *is_taken)))
            }
            Cause::Sibling { release, name, is_module: true } => {
                of_sibling(name, needs(name, &format!("which {release} does not ship")))
            }
            _ => continue,
        };
        report.add(blame.locate(problem, &mut chains));
    }
    other_imports(dist, report);
}

/// Imports that may run, whether or not a start runs them for certain.
fn other_imports(dist: &Distribution, report: &mut Report) {
    for link in dist.imports.links.iter() {
        let Target::Missing { name, parent } = &link.target else { continue };
        let import = link.import(dist);
        let when = import.when;
        let may_run = when.guard == Guard::None
            && when.timing != Timing::Typing
            && dist.imports.exposed[link.importer].intersects(
                when.holds.possible
                    & named_platforms(name)
                    & named_platforms(&dist.modules[link.importer].name),
            );
        if may_run
            && !is_explained_nearby(dist, link)
            && !is_built_later(dist, name, *parent, report)
        {
            let is_taken =
                parent.is_some() && import.names.iter().any(|it| it == dotted::last(name));
            let message = format!(
                "`{}` imports `{name}`, {}",
                dist.modules[link.importer].name,
                lack(name, is_taken)
            );
            report.add(
                dist.at(own(dist, name, *parent, message), link.importer, import.site).doubtful(),
            );
        }
    }
    for (failure, _) in dist.imports.trace.failures.iter().filter(|(_, reached)| reached.is_none())
    {
        if let Cause::Sibling { release, name, is_module: true } = &failure.cause {
            let problem =
                of_sibling(name, format!("`{name}` is imported, and {release} does not ship it"));
            report.add(at_stack(dist, problem, failure.stack).doubtful());
        }
    }
}

fn lack(name: &str, is_taken: bool) -> &'static str {
    match is_taken {
        _ if name.starts_with('.') => "which lies above the top-level package",
        true => "which is neither a shipped module nor a name in its package",
        false => "which is not shipped",
    }
}

fn own(dist: &Distribution, name: &str, parent: Option<ModuleId>, message: String) -> Problem {
    let lacks_init =
        parent.is_some_and(|it| dist.modules[it].form == Form::Folder && dist.claims.contains(&it));
    let problem = Problem::new(name, message).help(help(dist, name)).cause("missing");
    problem.follows_from(lacks_init.then_some(&missing_initializer::RULE))
}

fn of_sibling(name: &str, message: String) -> Problem {
    let help = format!(
        "include `{}` in that project's build, or correct the import",
        name.replace('.', "/")
    );
    Problem::new(name, message).help(help).cause("missing")
}

fn help(dist: &Distribution, name: &str) -> String {
    let path = name.trim_start_matches('.').replace('.', "/");
    match dist.layout.find(&format!("{path}.pyi")) {
        Some(_) => {
            format!("only the stub `{path}.pyi` is there: check that the extension was built")
        }
        None => format!("include `{path}` in the build, or correct the import"),
    }
}

/// Whether an sdist's build may make a module, as it does from `name.pyx` or `name.py.in`.
pub(super) fn is_built_later(
    dist: &Distribution,
    name: &str,
    package: Option<ModuleId>,
    report: &mut Report,
) -> bool {
    let has_input = has_build_input(dist, name, package);
    if !has_input && dist.layout.open {
        report.skip(
            "its build may generate the modules that it lacks; check it together with its wheel",
        );
    }
    has_input || dist.layout.open
}
