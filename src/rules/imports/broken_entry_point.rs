use super::missing_module::is_built_later;
use super::skip_unread;
use super::undeclared::settle_help;
use crate::dotted;
use crate::findings::Problem;
use crate::imports::{Definition, define};
use crate::load::ReadPlan;
use crate::model::{Distribution, ModuleId, Run};
use crate::packaging::{EntryPoint, Target};
use crate::policy::{Level, nearest};
use crate::python::{Value, stdlib};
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
re-export. A script's target must be something to call, and a module is not.

Names from native modules, `import *` and `__getattr__` are taken on trust.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

/// What is wrong with a target, how to fix it, and whether that is a guess.
type Fault = (String, String, bool);

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    for entry in &dist.entry_points {
        let Some((fault, help, is_doubtful)) = fault(dist, entry, report) else { continue };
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

fn fault(dist: &Distribution, entry: &EntryPoint, report: &mut Report) -> Option<Fault> {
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
        Some(module) => unbound(dist, module, target.attribute.as_deref()?, entry.is_script()),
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
    let help = settle_help(need, &candidates).unwrap_or_else(|| {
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

fn unbound(
    dist: &Distribution,
    mut module: ModuleId,
    attribute: &str,
    is_script: bool,
) -> Option<Fault> {
    let mut parts = attribute.split('.').peekable();
    while let Some(name) = parts.next() {
        let is_last = parts.peek().is_none();
        match define(&dist.modules, module, name) {
            Definition::Module(inner) if is_last && is_script => {
                let inner = &dist.modules[inner].name;
                return Some((
                    format!("and `{inner}` is a module, which cannot be called"),
                    format!("name a function in it, as in `{inner}:main`"),
                    false,
                ));
            }
            Definition::Module(inner) => module = inner,
            Definition::Defined(_, Value::Literal) if is_last && is_script => {
                return Some((
                    format!("and `{name}` is a constant, which cannot be called"),
                    "name a function".into(),
                    true,
                ));
            }
            Definition::Absent(last) => {
                let bindings =
                    dist.modules[module].source.iter().flat_map(|source| &source.bindings);
                let functions: Vec<&str> = bindings
                    .filter(|binding| binding.value == Value::Function)
                    .map(|binding| binding.name.as_str())
                    .collect();
                let help = nearest(name, &functions)
                    .map_or(format!("define `{name}`, or correct the target"), |meant| {
                        format!("did you mean `{meant}`?")
                    });
                return Some((
                    format!("and `{}` does not define `{name}`", dist.modules[last].name),
                    help,
                    false,
                ));
            }
            Definition::Defined(..) | Definition::Unknown => break,
        }
    }
    None
}
