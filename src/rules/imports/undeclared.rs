//! What the three `undeclared-*` rules share.

use rustc_hash::FxHashSet;

use super::blame::Blame;
use crate::findings::Problem;
use crate::imports::failure::Cause;
use crate::imports::{Link, Need, Target};
use crate::member::Kind;
use crate::model::Distribution;
use crate::packaging::normalize;
use crate::python::{Guard, stdlib};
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

/// The requirement to add, if the project is known. A name is never made up from the module's:
/// anybody could register it.
fn requirement_for(need: &Need) -> Option<String> {
    let project = need.known_owner.as_ref()?;
    let bound = known::dropped_in(project, &need.subject).map(|version| format!("<{version}"));
    Some(format!("{project}{}", bound.unwrap_or_default()))
}

/// `` `PyYAML` `` with the marker, or words for a project that is not known.
pub fn project_for(need: &Need, marker: &str) -> String {
    match requirement_for(need) {
        Some(requirement) => format!("`{requirement}{marker}`"),
        None if marker.is_empty() => format!("the project that provides `{}`", need.subject),
        None => format!("the project that provides `{}`, with `{marker}`,", need.subject),
    }
}

/// The requirement, in force with these extras, that is known to install the need's project.
pub fn brought_by<'d>(dist: &'d Distribution, need: &Need, extras: &[String]) -> Option<&'d str> {
    let project = normalize(need.known_owner.as_ref()?);
    let active =
        dist.requires.iter().filter(|it| it.active(extras).possible.intersects(dist.targets));
    let mut bringers = active.filter(|it| known::brings(&it.name, &it.extras, &project));
    bringers.next().map(|requirement| requirement.name.as_str())
}

/// To follow the name of a module that arrives through another requirement.
pub fn indirect(requirement: &str) -> String {
    format!("which is not a direct dependency: it works only while `{requirement}` brings it")
}

/// How to say that one of these requirements provides a module, if there are any.
pub fn confirm_help(need: &Need, candidates: &[&str]) -> Option<String> {
    let first = candidates.first()?;
    let subject = &need.subject;
    Some(format!(
        "this is a guess, since the modules of {} are unknown: confirm it with --find-links, --env, or `\"{first}\" = [\"{subject}\"]` under [provides]; \
         if none has it, require {}",
        listed(candidates),
        project_for(need, "")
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

/// The finding for an import that neither a top-level package nor a script certainly runs.
pub fn elsewhere(dist: &Distribution, link: &Link, need: &Need, message: String) -> Problem {
    let candidates: Vec<&str> = dist
        .imports
        .supply
        .possible_providers(need)
        .map(|provision| provision.project.as_str())
        .collect();
    let help = confirm_help(need, &candidates).unwrap_or_else(|| {
        let project = project_for(need, "");
        match brought_by(dist, need, &[]) {
            Some(_) => format!("add {project} to [project] dependencies"),
            None => format!(
                "add {project} to [project] dependencies, or to an extra if the feature is optional"
            ),
        }
    });
    dist.at(Problem::new(&need.subject, message), link.importer, link.import(dist).site)
        .help(help)
        .doubtful_if(!candidates.is_empty())
}
