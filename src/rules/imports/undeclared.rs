//! What the three `undeclared-*` rules share.

use rustc_hash::FxHashSet;

use super::OnPath;
use crate::findings::Problem;
use crate::imports::{Link, Need, Target};
use crate::member::Kind;
use crate::model::Distribution;
use crate::python::{Guard, stdlib};
use crate::rules::Report;
use crate::targets::Targets;
use crate::words::listed;
use crate::{dotted, known};

/// Each import from outside that some target may lack, whichever extras are on.
pub fn suspects(dist: &Distribution) -> impl Iterator<Item = (&Link, &Need)> {
    let supply = &dist.imports.supply;
    let is_suspect = |need: &Need| {
        !stdlib::is_host_module(dotted::top_level(&need.name))
            && !supply.covered(dist, need, &[]).contains(dist.targets)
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

/// Where an import certainly runs and no active requirement provides it.
pub fn on_path<'d>(dist: &'d Distribution, link: &Link, need: &Need) -> Option<OnPath<'d>> {
    let certain = Some(link.import(dist).when.certain()).filter(|certain| !certain.is_empty())?;
    OnPath::find(dist, link.importer, |path| {
        certain - dist.imports.supply.covered(dist, need, &path.extras)
    })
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

/// Where no requirement provides a need, even with every extra.
pub fn never_covered(dist: &Distribution, need: &Need) -> Targets {
    let supply = &dist.imports.supply;
    let extras = supply
        .extras_for(dist, need)
        .into_iter()
        .map(|extra| vec![extra.to_owned()])
        .chain([Vec::new()]);
    !extras.map(|extras| supply.covered(dist, need, &extras)).collect::<Targets>()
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
