use rustc_hash::FxHashMap;

use super::missing_module::is_built_later;
use super::skip_unread;
use super::undeclared::confirm_help;
use crate::dotted;
use crate::findings::Problem;
use crate::imports::log::EntryFault;
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::packaging::{EntryPoint, Target};
use crate::policy::{Level, nearest};
use crate::python::stdlib;
use crate::rules::layout::missing_content;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "broken-entry-point",
    default: Level::Error,
    summary: "A script or plugin whose target is malformed, not shipped or not bound",
    explanation: "\
Installers write a script without looking at its target, so a wrong one fails only when a user runs \
it, or when a host loads its plugins. The target must have the form `module:name`; the module must \
be shipped, or come from a requirement; and the name must be bound there, directly or by a \
re-export. A script's target must be something to call with no arguments, and not `async`.

Names from native modules, and others that cannot be decided, are taken on trust.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

/// What is wrong with a target, how to fix it, and whether that is a guess.
type Fault = (String, String, bool);

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    let faults: FxHashMap<usize, &EntryFault> =
        dist.imports.trace.entry_faults().iter().map(|(entry, fault)| (*entry, fault)).collect();
    for (index, entry) in dist.entry_points.iter().enumerate() {
        let Some((fault, help, is_doubtful)) =
            fault(dist, entry, faults.get(&index).copied(), report)
        else {
            continue;
        };
        let (name, value) = (&entry.name, &entry.value);
        let what = if entry.is_script() {
            format!("the script `{name}`")
        } else {
            format!("the `{}` entry point `{name}`", entry.group)
        };
        let problem = Problem::new(value, format!("{what} points at `{value}`, {fault}"))
            .cause(fault)
            .member(&entry.member);
        let problem = if entry.line == 0 {
            problem
        } else {
            problem.line(entry.line, format!("{name} = {value}"))
        };
        report.add(
            problem
                .help(help)
                .doubtful_if(is_doubtful)
                .follows_from(dist.modules.is_empty().then_some(&missing_content::RULE)),
        );
    }
}

fn fault(
    dist: &Distribution,
    entry: &EntryPoint,
    found: Option<&EntryFault>,
    report: &mut Report,
) -> Option<Fault> {
    let Some(target) = &entry.target else {
        return Some((
            "which is not a valid target".into(),
            "write it as `package.module:function`".into(),
            false,
        ));
    };
    if entry.is_script() && target.attribute.is_none() {
        return Some((
            "which names a module and nothing to call".into(),
            format!("name the function, as in `{}:main`", target.module),
            false,
        ));
    }
    match dist.modules.started_by(target) {
        Some(_) => Some(describe(dist, target.attribute.as_deref()?, found?)),
        None => unshipped(dist, target, report),
    }
}

fn unshipped(dist: &Distribution, target: &Target, report: &mut Report) -> Option<Fault> {
    let (supply, name) = (&dist.imports.supply, &target.module);
    let need = supply.find(name)?;
    let parent = dist.modules.deepest(name).map(|(_, id)| id);
    let makes_submodules = parent.is_some_and(|id| dist.modules[id].makes_submodules());
    if !need.providers.is_empty()
        || stdlib::module(dotted::top_level(name))
            .is_some_and(|present| present.intersects(dist.targets) && parent.is_none())
        || makes_submodules
    {
        return None;
    }
    if (dist.modules.is_empty() && skip_unread(dist, report))
        || is_built_later(dist, name, parent, report)
    {
        return None;
    }
    let is_own = parent.is_some_and(|id| !dist.is_namespace(id));
    let candidates: Vec<&str> = supply
        .possible_providers(need)
        .filter(|_| !is_own)
        .map(|provision| provision.project.as_str())
        .collect();
    let help = confirm_help(need, &candidates).unwrap_or_else(|| {
        format!("include `{}` in the build, or correct the target", name.replace('.', "/"))
    });
    let is_hooked = parent.is_some_and(|id| {
        dist.modules[id].source.as_ref().is_some_and(|source| !source.hooks.is_empty())
    });
    let is_guess = !candidates.is_empty()
        || is_hooked
        || !(is_own || (dist.layout.known && dist.requires_known));
    Some((format!("and `{name}` is not shipped"), help, is_guess))
}

fn describe(dist: &Distribution, attribute: &str, fault: &EntryFault) -> Fault {
    let (fault, help) = match fault {
        EntryFault::Absent { owner, name, functions } => {
            let functions: Vec<&str> = functions.iter().map(|name| name.as_str()).collect();
            let help = nearest(name, &functions).map(|meant| format!("did you mean `{meant}`?"));
            (
                format!("and `{owner}` does not define `{name}`"),
                help.unwrap_or(format!("define `{name}`, or correct the target")),
            )
        }
        EntryFault::Module(id) => {
            let module = &dist.modules[*id].name;
            (
                format!("and `{module}` is a module, which cannot be called"),
                format!("name a function in it, as in `{module}:main`"),
            )
        }
        EntryFault::Constant => (
            format!("and `{attribute}` is a constant, which cannot be called"),
            "name a function".into(),
        ),
        EntryFault::RequiresArgument(name) => (
            format!(
                "and `{attribute}` requires the argument `{name}`, which a script is not given"
            ),
            format!("give `{name}` a default, or name a function that takes no arguments"),
        ),
        EntryFault::Async => (
            format!("and `{attribute}` is `async`, so the script would never run it"),
            format!("name a plain function that calls `asyncio.run({attribute}())`"),
        ),
    };
    (fault, help, false)
}
