use crate::load::ReadPlan;
use crate::policy::Level;
use crate::rules::{Check, Rule};

pub const RULE: Rule = Rule {
    name: "smoke-failure",
    default: Level::Error,
    summary: "An install, build or import that fails in a fresh environment",
    explanation: "\
`wheelgate smoke` or `wheelgate release` gave the artifact an environment of its own, and it did \
not install; or a public module or an entry point did not import; or an sdist did not build, or \
built something other than the shipped wheel; or a project under `works-without` was there, or was \
needed; or the command after `--` failed. In `release`, also: an import failed at the lower bounds \
of the requirements, an extra cannot be installed, or the description does not render. The finding \
has the end of the traceback or of the installer's message.

A plugin that lacks only its host is a warning. So is a module that the policy does not list in \
`public`, where its framework is not set up or it lacks an undeclared project, and a failure inside \
an old requirement. An integration that lacks its extra passes.

No selection or level turns this rule off: use `release --no-smoke`, or an `[[allow]]` with a \
reason. `check` never runs it. `docs/smoke.md` has the details.",
    needs: ReadPlan::LISTING,
    check: Check::Elsewhere,
};
