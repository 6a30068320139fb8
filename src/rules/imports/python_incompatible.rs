use rustc_hash::{FxHashMap, FxHashSet};

use super::{OnPath, platform_modules, requires_python};
use crate::dotted;
use crate::findings::Problem;
use crate::imports::{Chains, Hooks, Link, Target};
use crate::known::Role;
use crate::load::ReadPlan;
use crate::model::{Distribution, ModuleId, Run};
use crate::policy::Level;
use crate::python::{Guard, HazardKind, Site, Timing, Unparsed, stdlib};
use crate::rules::{Check, Report, Rule};
use crate::targets::{Python, Targets};

pub const RULE: Rule = Rule {
    name: "python-incompatible",
    default: Level::Error,
    summary: "Code that some admitted Python cannot run",
    explanation: "\
`Requires-Python` and the wheel's tags tell installers to use this release on a Python that lacks \
something it needs: syntax (`:=`, `match`), an annotation or expression that is evaluated \
(`list[int]`, `X | Y`), or a module or name of the standard library that was added (`tomllib`, \
`typing.Self`) or removed (`cgi`, `distutils`). Source that no Python parses is reported here too, \
as is a module such as `fcntl` in a wheel that is tagged for a system without it. \
An open range is held to the policy's `max-python`, or else to the newest known Python.

It is an error on the import path. It is a warning off it, and when no floor is declared. Version \
tests, handlers, `from __future__ import annotations` and required backports all count. An absent \
`Requires-Python`, or one at odds with the tags or classifiers, is a warning.

Syntax is known in full from Python 3.7 on; before that, only annotations, `async def` and \
f-strings. Of the errors that only the compiler finds, it knows `return`, \
`yield` and `await` outside a function and a late `from __future__`.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

/// Something that a module uses and some Python lacks.
struct Use<'d> {
    module: ModuleId,
    site: Site,
    subject: String,
    what: String,
    supported: Targets,
    fails_on: Targets,
    timing: Timing,
    is_syntax: bool,
    fix: Option<String>,
    link: Option<&'d Link>,
}

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    requires_python::check(dist, report);
    let mut chains = Chains::default();
    unparsed_files(dist, &mut chains, report);
    platform_modules::check(dist, &mut chains, report);

    let mut hooks = Hooks::of(dist);
    let patched: FxHashSet<&str> =
        dist.runtime_sources().flat_map(|it| &it.patched).map(|it| &**it).collect();
    let compiled = compiled_despite_guards(dist);
    let mut found = Vec::new();
    for used in hazards(dist)
        .chain(stdlib_imports(dist))
        .filter(|used| used.fails_on.intersects(dist.targets) && !patched.contains(&*used.subject))
    {
        let on_path = OnPath::find(dist, used.module, |_| {
            if used.timing == Timing::ImportTime { used.fails_on } else { Targets::NONE }
        });
        let exposed = match used.is_syntax {
            true => compiled[used.module],
            false => dist.imports.exposed[used.module],
        };
        let failing = on_path.as_ref().map_or(used.fails_on & exposed, |found| found.targets);
        // Code for Python 2 alone is chosen by a flag, wherever it is left in a working package.
        let is_dormant = dist.role(used.module) == Role::Vendored
            || used.supported == Targets::python(Python::TWO);
        if on_path.is_some() || !(failing.is_empty() || is_dormant) {
            found.push((used, on_path, failing));
        }
    }
    let newest_need = found.iter().filter_map(|(used, _, failing)| {
        used.supported.pythons().next().filter(|&first| failing.intersects(Targets::before(first)))
    });
    let floor = newest_need.max();

    for (used, on_path, failing) in found {
        let pythons = failing.describe_pythons();
        let is_too_new = used
            .supported
            .pythons()
            .next()
            .filter(|&first| failing.intersects(Targets::before(first)));
        let change = match (is_too_new, used.supported.pythons().next_back()) {
            (Some(first), _) => format!("needs Python {first}"),
            (None, last) => format!("was last in Python {}", last.unwrap_or(Python::TWO)),
        };
        let bound = match floor.filter(|_| is_too_new.is_some()) {
            Some(floor) => format!("set `requires-python = \">={floor}\"`"),
            None => "stop using it".to_owned(),
        };
        let help = [bound].into_iter().chain(used.fix).collect::<Vec<_>>().join(", or ");
        let problem = match on_path {
            Some(found) => {
                let is_explained = used.link.is_some_and(|link| {
                    !hooks.unexplained(found.path, link).intersects(found.targets)
                });
                let doubt = if is_explained { Hooks::DOUBT } else { "" };
                let message = format!(
                    "{} fails on Python {pythons}: {} {change}{doubt}",
                    found.action(dist),
                    used.what
                );
                let chain =
                    chains.to(dist, &found.path.reach, used.module, Some(used.site), found.targets);
                Problem::new(used.subject, message).chain(chain).doubtful_if(
                    is_explained
                        || found.is_guessed(dist)
                        || (is_too_new.is_some() && !dist.has_floor),
                )
            }
            None => Problem::new(
                used.subject,
                format!(
                    "`{}` can fail on Python {pythons}: {} {change}",
                    dist.modules[used.module].name, used.what
                ),
            )
            .doubtful(),
        };
        report.add(dist.at(problem, used.module, used.site).cause(used.what).help(help));
    }
}

/// Where each module may be compiled with nothing to catch a `SyntaxError`.
fn compiled_despite_guards(dist: &Distribution) -> Vec<Targets> {
    let mut compiled = dist.imports.exposed.clone();
    for link in dist.imports.links.iter() {
        let import = link.import(dist);
        if let Target::Own(module) = link.target
            && import.narrowly_guarded
            && import.when.timing == Timing::ImportTime
        {
            compiled[module] |= dist.imports.exposed[link.importer] & import.when.holds.certain;
        }
    }
    compiled
}

fn backport_fix(name: &str) -> Option<String> {
    stdlib::backport(name)
        .map(|project| format!("require and use `{project}` on the Pythons that lack it"))
}

fn hazards(dist: &Distribution) -> impl Iterator<Item = Use<'_>> {
    let sources = dist
        .modules
        .iter()
        .enumerate()
        .filter_map(|(id, module)| Some((id, module.source.as_ref()?)));
    let all =
        sources.flat_map(|(id, source)| source.hazards.iter().map(move |hazard| (id, hazard)));
    all.filter(|(_, hazard)| hazard.fails_on.intersects(dist.targets)).map(|(module, hazard)| {
        let (own_name, written) = (dist.modules[module].name.to_string(), &hazard.what);
        let (subject, what, fix) = match hazard.kind {
            HazardKind::Syntax => (own_name, written.to_string(), None),
            HazardKind::Annotation => (
                own_name,
                format!("`{written}` in an annotation"),
                Some("add `from __future__ import annotations`".to_owned()),
            ),
            HazardKind::Expression => (own_name, format!("`{written}` as a type"), None),
            HazardKind::Name => {
                (written.to_string(), format!("`{written}`"), backport_fix(written))
            }
        };
        Use {
            module,
            site: hazard.site,
            subject,
            what,
            supported: hazard.supported,
            fails_on: hazard.fails_on,
            timing: hazard.timing,
            is_syntax: hazard.kind == HazardKind::Syntax,
            fix,
            link: None,
        }
    })
}

fn stdlib_imports(dist: &Distribution) -> impl Iterator<Item = Use<'_>> {
    dist.imports.links.iter().filter(|link| matches!(link.target, Target::Stdlib(_))).flat_map(
        |link| {
            let import = link.import(dist);
            let mut lacked: Vec<(String, Targets, Targets)> = Vec::new();
            if import.when.guard == Guard::None && import.when.timing != Timing::Typing {
                let top_level = dotted::top_level(&import.module);
                let present = stdlib::module(top_level).unwrap_or(Targets::ALL);
                if let Target::Stdlib(Some(need)) = link.target {
                    lacked.push((
                        top_level.to_owned(),
                        present,
                        !present - backported(dist, link, need),
                    ));
                }
                let names = import.names.iter().map(|name| dotted::join(&import.module, name));
                for name in names.chain(import.names.is_empty().then(|| import.module.to_string()))
                {
                    let whole_module = stdlib::restricted_name(&import.module)
                        .filter(|(_, has)| !has.contains(dist.targets & import.when.holds.certain));
                    lacked.extend(
                        whole_module
                            .or(stdlib::restricted_name(&name))
                            .map(|(name, has)| (name.to_owned(), has, present - has)),
                    );
                }
            }
            lacked.into_iter().map(move |(name, supported, fails_on)| Use {
                module: link.importer,
                site: import.site,
                what: format!("`{name}`"),
                fix: backport_fix(&name),
                subject: name,
                supported,
                fails_on: fails_on & import.when.holds.certain,
                timing: import.when.timing,
                is_syntax: false,
                link: Some(link),
            })
        },
    )
}

/// Where a requirement stands in for a module of the standard library. Off the import path an extra will do.
fn backported(dist: &Distribution, link: &Link, need: usize) -> Targets {
    let supply = &dist.imports.supply;
    let need = &supply.needs[need];
    match OnPath::find(dist, link.importer, |_| link.import(dist).when.certain()) {
        Some(found) => supply.covered(dist, need, &found.path.extras),
        None => !super::undeclared::never_covered(dist, need),
    }
}

fn unparsed_files(dist: &Distribution, chains: &mut Chains, report: &mut Report) {
    let files = dist.layout.library.iter().chain(&dist.layout.elsewhere);
    let unparsed = files.filter_map(|file| {
        Some((file, dist.artifact.contents[file.member].source.as_ref()?.unparsed.as_deref()?))
    });
    let modules: FxHashMap<usize, ModuleId> =
        dist.modules.ids().filter_map(|id| Some((dist.modules[id].member?, id))).collect();
    let python_3 = dist.targets - Targets::python(Python::TWO);
    for (file, Unparsed { reason, place, .. }) in unparsed {
        if python_3.is_empty() {
            return report.skip("it is for Python 2 alone, whose grammar is not known");
        }
        let module = modules.get(&file.member).copied();
        let problem = match module
            .and_then(|module| Some((module, OnPath::find(dist, module, |_| python_3)?)))
        {
            Some((module, found)) => {
                let message = format!(
                    "{} fails: no Python 3 parses `{}`: {reason}",
                    found.action(dist),
                    file.path
                );
                let chain = chains.to(dist, &found.path.reach, module, None, found.targets);
                Problem::new(dist.modules[module].name.as_str(), message)
                    .chain(chain)
                    .doubtful_if(found.is_guessed(dist))
                    .help("correct the file")
            }
            None => {
                let problem =
                    Problem::new("syntax", format!("no Python 3 parses `{}`: {reason}", file.path))
                        .cause("unparsed")
                        .doubtful();
                problem.help(
                    "correct the file; if it is a template or test data, give it another extension",
                )
            }
        };
        let problem = problem.member(dist.member_path(file.member));
        report.add(place.iter().fold(problem, |problem, (line, text)| problem.line(*line, text)));
    }
}
