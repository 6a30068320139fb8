use super::blame::Blame;
use super::missing_name::is_optional_by_design;
use crate::findings::Problem;
use crate::imports::Chains;
use crate::imports::failure::{Cause, Misuse};
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "import-failure",
    default: Level::Error,
    summary: "Code that runs on import and raises, though no module or name is missing",
    explanation: "\
Importing a public module or starting a script raises `TypeError`: it calls one of the \
distribution's own functions or classes with arguments that it does not take, makes an instance of \
an abstract class, subscripts a class that is not generic, or joins a class and a string with `|`.

A `raise` or an exit that you wrote is reported only when a plain `import` of the top-level package \
reaches it on every platform. In any other module it is taken to be on purpose.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    let mut chains = Chains::default();
    for blame in Blame::all(dist).filter(|blame| !is_optional_by_design(blame)) {
        let module = blame.start().module;
        let (subject, fault, help, is_doubtful) = match &blame.failure.cause {
            Cause::Misuse(name, misuse) => {
                let (fault, help) = describe(name, misuse);
                (name.as_str(), fault, help, false)
            }
            Cause::Raise(class) if blame.reached.is_certain => {
                // An old name may be kept beside the project's own package, to say where it went.
                let is_own = dist.claims.is_empty() || dist.claims.contains(&module);
                let help =
                    "if that is meant for some Pythons alone, leave those out of `requires-python`";
                (dist.modules[module].name.as_str(), format!("it raises `{class}`"), help, !is_own)
            }
            _ => continue,
        };
        let problem =
            Problem::new(subject, format!("{} fails{}: {fault}", blame.action(), blame.wherever()));
        report.add(
            blame.locate(problem.cause(fault).help(help).doubtful_if(is_doubtful), &mut chains),
        );
    }
}

fn describe(name: &str, misuse: &Misuse) -> (String, &'static str) {
    const CALL: &str = "make the call and the definition agree";
    const POSTPONE: &str =
        "quote the whole annotation, or add `from __future__ import annotations`";
    match misuse {
        Misuse::MissingArgument(it) => {
            (format!("`{name}` is called without its argument `{it}`"), CALL)
        }
        Misuse::UnknownKeyword(it) => (format!("`{name}` takes no argument `{it}`"), CALL),
        Misuse::TooManyArguments => (format!("`{name}` is called with too many arguments"), CALL),
        Misuse::Abstract(it) => (
            format!("`{name}` is instantiated, and its `{it}` is abstract"),
            "implement that method",
        ),
        Misuse::NoInitializer => (format!("`{name}` passes arguments to `object.__init__`"), CALL),
        Misuse::NotGeneric => (format!("`{name}` is subscripted, and is not generic"), POSTPONE),
        Misuse::QuotedUnion => (format!("`|` joins `{name}` and a string"), POSTPONE),
    }
}
