//! What the three `undeclared-*` rules share.

use rustc_hash::FxHashSet;

use super::blame::Blame;
use crate::findings::Problem;
use crate::imports::failure::Cause;
use crate::imports::{Link, Need, Target};
use crate::member::Kind;
use crate::model::conventions::is_host;
use crate::model::{Distribution, ModuleId};
use crate::python::{Guard, guesses, stdlib};
use crate::rules::Report;
use crate::words::listed;
use crate::{dotted, known};

/// Each import from outside that some target may lack, whichever extras are on.
pub fn suspects(dist: &Distribution) -> impl Iterator<Item = (&Link, &Need)> {
    let supply = &dist.imports.supply;
    let is_suspect = |need: &Need| {
        !stdlib::is_host_module(dotted::top_level(&need.name)) && !need.lacking.is_empty()
    };
    let suspect: Vec<bool> = supply.needs.iter().map(is_suspect).collect();
    // setuptools does not install an initializer that declares a namespace through `pkg_resources`.
    let is_installed = |link: &Link| {
        dist.kind() == Kind::Wheel || !dist.modules[link.importer].declares_namespace()
    };
    dist.imports.links.iter().filter_map(move |link| match link.target {
        Target::External(need) if suspect[need] && is_installed(link) => {
            Some((link, &supply.needs[need]))
        }
        _ => None,
    })
}

/// Each import that a root certainly runs, and that no active requirement provides.
pub fn on_import(dist: &Distribution) -> impl Iterator<Item = (Blame<'_>, &Need)> {
    Blame::all(dist).filter_map(|blame| {
        let Cause::ThirdParty(need) = blame.failure.cause else { return None };
        let (importer, _) = dist.imports.trace.place(blame.failure.stack)?;
        let is_installed =
            dist.kind() == Kind::Wheel || !dist.modules[importer].declares_namespace();
        is_installed.then(|| (blame, &dist.imports.supply.needs[need]))
    })
}

/// The subjects of those.
pub fn needed_on_import(dist: &Distribution) -> FxHashSet<&str> {
    on_import(dist).map(|(_, need)| need.subject.as_str()).collect()
}

/// Whether a module is optional by design: it is named for the project that it imports, lies among
/// integrations, or is a plugin of that project.
pub fn is_integration(dist: &Distribution, module: ModuleId, need: &Need) -> bool {
    let name = &dist.modules[module].name;
    let own_part = name.split_once('.').map_or("", |(_, rest)| rest);
    let mut plugins = dist.entry_points.iter().filter(|entry| !entry.is_script());
    need.subject.split('.').any(|part| guesses::is_named_after(name, part))
        || guesses::holds_integrations(own_part)
        || plugins.any(|entry| is_host(&entry.group, &need.name))
}

/// The subjects whose absence the distribution is ready for: somewhere it imports them under a
/// guard, or asks whether they are there.
pub fn probed(dist: &Distribution) -> FxHashSet<&str> {
    let guarded = suspects(dist)
        .filter(|(link, _)| {
            link.import(dist).when.guard != Guard::None && dist.is_runtime(link.importer)
        })
        .map(|(_, need)| need.subject.as_str());
    let asked = dist
        .runtime_sources()
        .flat_map(|source| &source.probes)
        .flat_map(|name| dotted::prefixes(name));
    guarded.chain(asked).collect()
}

pub fn project_for(need: &Need) -> String {
    let project = need.known_owner.clone().unwrap_or_else(|| known::guess_project(&need.subject));
    match known::dropped_in(&project, &need.subject) {
        Some(version) => format!("{project}<{version}"),
        None => project,
    }
}

/// How to say that one of these requirements provides a module, if there are any.
pub fn settle_help(need: &Need, candidates: &[&str]) -> Option<String> {
    let first = candidates.first()?;
    let subject = &need.subject;
    Some(format!(
        "this is a guess, since the modules of {} are unknown: settle it with --find-links, --env, or `\"{first}\" = [\"{subject}\"]` under [provides]; \
         if none has it, require `{}`",
        listed(candidates),
        project_for(need)
    ))
}

/// Adds a problem, unless the sdist may have requirements that it does not state.
pub fn add(dist: &Distribution, report: &mut Report, problem: Problem) {
    match dist.requires_known {
        true => report.add(problem.cause("undeclared")),
        false => report.skip(
            "its requirements are not known before it is built; check it together with its wheel",
        ),
    }
}

/// The finding for an import that is off the import path.
pub fn off_path(dist: &Distribution, link: &Link, need: &Need, message: String) -> Problem {
    let candidates: Vec<&str> = dist
        .imports
        .supply
        .possible_providers(need)
        .map(|provision| provision.project.as_str())
        .collect();
    let help = settle_help(need, &candidates).unwrap_or_else(|| {
        format!("add `{}` to an extra under [project.optional-dependencies]", project_for(need))
    });
    dist.at(Problem::new(&need.subject, message), link.importer, link.import(dist).site)
        .help(help)
        .doubtful_if(!candidates.is_empty())
}
