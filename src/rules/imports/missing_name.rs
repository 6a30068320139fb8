use super::blame::{Blame, at_stack};
use super::integrations::is_integration;
use crate::dotted;
use crate::findings::Problem;
use crate::imports::failure::{Absence, Cause, MissingName};
use crate::imports::{Chains, Install, Origin, StartKind};
use crate::known::Role;
use crate::load::ReadPlan;
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};
use crate::targets::{Python, Targets};
use crate::words::listed;

pub const RULE: Rule = Rule {
    name: "missing-name",
    default: Level::Error,
    summary: "A name that is not there when the code needs it",
    explanation: "\
Importing a public module, or starting a script or plugin, raises `ImportError`, `NameError` or \
`AttributeError`. The name is never defined, is defined only for type checkers or after an import \
that a plain install lacks, or is not defined yet because of a circular import. It may be taken \
with `from`, from the distribution or from another in the run, or used by a base class, a \
decorator, a default, an evaluated annotation, a class body or a function that is called. A name in \
`__all__` counts, and so does a project name that `importlib.metadata` does not know.

Each public module is tried as if it were the first import, so a cycle that works from one side \
alone is an error. It is a warning in a function that no import calls, in a module that the \
distribution chooses by name, and where only some platforms lack the name. A stale `__all__` is a \
warning too in a module that the package does not import, or that has a `__getattr__`. Names from native \
modules, from another project's `import *` and from a `__getattr__` that cannot be decided are \
taken on trust.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    let (trace, mut chains) = (&dist.imports.trace, Chains::default());
    if trace.is_partial {
        report.skip("its imports take more steps than the limit, so some calls and orders of import were not followed");
    }
    if dist.kind() == Kind::Wheel && !trace.unread.is_empty() {
        let files = listed(trace.unread.iter().filter_map(|&id| dist.file_of(id)));
        report.skip(format!("the package imports {files}, and tests are not read"));
    }
    stale_exports(dist, &mut chains, report);
    for blame in Blame::all(dist).filter(|it| !is_optional_by_design(it) && export(it).is_none()) {
        let described = describe(dist, &blame.failure.cause, blame.reached.targets);
        let Some((subject, fault, help)) = described else { continue };
        let problem =
            Problem::new(subject, format!("{} fails{}: {fault}", blame.action(), blame.wherever()));
        report.add(blame.locate(problem.help(help).cause("missing"), &mut chains));
    }
    // These are in imports that no start runs for certain.
    for (failure, _) in trace.failures.iter().filter(|(it, _)| it.unit >= u32::MAX as usize) {
        let Some((importer, _)) = trace.place(failure.stack) else { continue };
        let on = failure.on.certain.full & dist.imports.exposed[importer];
        let is_own = dist.role(importer) == Role::Runtime;
        if let Some((subject, fault, help)) =
            describe(dist, &failure.cause, on).filter(|_| is_own && !on.is_empty())
        {
            let message = format!(
                "an import in `{}` fails when it runs: {fault}",
                dist.modules[importer].name
            );
            report.add(
                at_stack(dist, Problem::new(subject, message), failure.stack)
                    .help(help)
                    .cause("missing")
                    .doubtful(),
            );
        }
    }
}

/// A name that a module's `__all__` lists and that it lacks, where no import of the distribution's
/// own is what wants it.
fn export<'d>(blame: &Blame<'d>) -> Option<&'d MissingName> {
    let Cause::Name(missing) = &blame.failure.cause else { return None };
    (missing.is_exported && blame.failure.unit >= blame.dist.modules.len()).then_some(missing)
}

/// One finding for each `__all__`. Importing the module works, so it is an error only where users
/// are likely to meet it and nothing suggests that it is meant.
fn stale_exports(dist: &Distribution, chains: &mut Chains, report: &mut Report) {
    let all: Vec<_> = Blame::all(dist).filter_map(|blame| Some((blame, export(&blame)?))).collect();
    for names in all.chunk_by(|(a, _), (b, _)| a.failure.unit == b.failure.unit) {
        let module = names[0].0.start().module;
        let Some(program) = dist.modules[module].source.as_ref().map(|it| &it.program) else {
            continue;
        };
        let is_joined = |name: &str| {
            let mut halves = (1..name.len()).filter_map(|at| name.split_at_checked(at));
            halves.any(|(first, second)| program.mentions(first) && program.mentions(second))
        };
        let is_prominent =
            dist.imports.trace.runs_from_a_root(module) && !program.mentions("__getattr__");
        let is_slip = |it: &MissingName| {
            it.why == Absence::NeverDefined && (is_prominent || is_joined(&it.name))
        };
        let slip = names.iter().take(32).find(|(_, missing)| is_slip(missing));
        let (blame, MissingName { owner, name, why, .. }) = slip.unwrap_or(&names[0]);
        let lack = if *why == Absence::TypingOnly {
            "defines only under `TYPE_CHECKING`"
        } else {
            "does not define"
        };
        let listed = listed(
            [name].into_iter().chain(names.iter().map(|(_, it)| &it.name).filter(|it| *it != name)),
        );
        let message = format!(
            "`from {owner} import *` fails{}: `__all__` lists {listed}, which the module {lack}",
            blame.wherever()
        );
        let help = match is_joined(name) {
            true => "a lost comma has joined two names into one",
            false => "define each name at run time, or take it out of `__all__`",
        };
        let problem = Problem::new(dotted::join(owner, name), message).help(help).cause("missing");
        report.add(blame.locate(problem, chains).doubtful_if(slip.is_none()));
    }
}

/// A module that users opt into may fail without the project that it is there for.
pub(super) fn is_optional_by_design(blame: &Blame<'_>) -> bool {
    let (dist, start) = (blame.dist, blame.start());
    if blame.reached.install != Install::Plain
        || matches!(&start.kind, StartKind::Root(origin) if *origin != Origin::Child)
    {
        return false;
    }
    match blame.failure.cause {
        Cause::Name(MissingName { why: Absence::FailedImport(Some(need)), .. }) => {
            let need = &dist.imports.supply.needs[need];
            need.has_extra || is_integration(dist, start.module, need)
        }
        _ => true,
    }
}

/// The subject, what is wrong, and the fix.
fn describe(dist: &Distribution, cause: &Cause, on: Targets) -> Option<(String, String, String)> {
    Some(match cause {
        Cause::Name(missing) => {
            let (fault, help) = describe_name(dist, missing, on);
            (dotted::join(&missing.owner, &missing.name), fault, help)
        }
        Cause::Sibling { release, name, is_module: false } => (
            name.to_string(),
            format!("`{name}` is not in {release}"),
            "correct the name, or require a version that has it".to_owned(),
        ),
        Cause::Project(name) => (
            name.to_string(),
            format!(
                "`importlib.metadata` is asked about `{name}`, which is neither this project nor one that it requires"
            ),
            format!("this project's name is `{}`", dist.name()),
        ),
        _ => return None,
    })
}

fn describe_name(dist: &Distribution, missing: &MissingName, on: Targets) -> (String, String) {
    let MissingName { owner, name, why, is_exported } = missing;
    let is_annotation =
        on == dist.targets & Targets::before(Python::three(14)) && on != dist.targets;
    let or_postpone =
        if is_annotation { ", or add `from __future__ import annotations`" } else { "" };
    match why {
        Absence::NeverDefined if *is_exported => (
            format!("`__all__` in `{owner}` lists `{name}`, which is not defined"),
            format!(
                "define `{name}`, or take it out of `__all__`; a lost comma joins two names into one"
            ),
        ),
        Absence::NeverDefined => (
            format!("`{owner}` does not define `{name}`"),
            format!("define or import `{name}` in `{owner}`, or correct the name"),
        ),
        Absence::TypingOnly => (
            format!("`{owner}` defines `{name}` only under `TYPE_CHECKING`"),
            format!("import it at run time too{or_postpone}"),
        ),
        Absence::FailedImport(need) => {
            let module = need.map_or("an optional module".to_owned(), |it| {
                format!("`{}`", dist.imports.supply.needs[it].subject)
            });
            (
                format!(
                    "`{name}` in `{owner}` is usable only if {module} can be imported, and a plain install lacks that"
                ),
                format!("use `{name}` only where the import has succeeded{or_postpone}"),
            )
        }
        Absence::Later(line) => (
            format!("`{owner}` uses `{name}` before line {line} defines it"),
            format!("move the definition up{or_postpone}"),
        ),
        Absence::Skipped(line) => (
            format!(
                "`{owner}` has no `{name}`: line {line} does not bind it here, or it is deleted again"
            ),
            format!("define `{name}` on every path through `{owner}`"),
        ),
        Absence::Circular => (
            format!("`{owner}.{name}` is used before it is defined, because of a circular import"),
            "move one of the imports into the function that needs it, or below the definition"
                .to_owned(),
        ),
        Absence::NotImported => (
            format!("the submodule `{owner}.{name}` is used, and nothing has imported it"),
            format!("add `import {owner}.{name}`"),
        ),
    }
}
