//! Files that a release's sdist, source tree or predecessor has, that it lacks, and that it needs.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::RULE;
use crate::findings::Problem;
use crate::known;
use crate::member::{Kind, file_name, folders, parent};
use crate::model::{Distribution, Run, SourceMatch};
use crate::packaging::clip;
use crate::rules::sdist::comparison::Comparison;

const HELP: &str = "declare it as package data in the build configuration";

/// A file that an artifact needs, by its installed path.
struct Lost<'a> {
    path: &'a str,
    problem: Problem,
}

/// Against the sdist and the source tree.
pub fn in_release(run: &Run, dist: &Distribution) -> Vec<Problem> {
    let mut origins = Vec::new();
    origins.extend(Comparison::with_sdist(run, dist).map(|(_, it)| (it, "the sdist")));
    if let SourceMatch::Found(project) = run.source_of(dist) {
        origins.push((Comparison::with_source(dist, project), "the source tree"));
    }
    let mut seen = FxHashSet::default();
    let lost = origins.iter().flat_map(|(it, origin)| in_comparison(dist, it, origin));
    lost.filter(|it| seen.insert(it.path)).map(|it| it.problem).collect()
}

/// Against a wheel of the previous release.
pub fn since(wheel: &Distribution, previous: &Distribution) -> Vec<Problem> {
    let shipped: BTreeSet<&str> = wheel.layout.library.iter().map(|it| it.path.as_str()).collect();
    let earlier = previous.layout.library.iter().map(|file| file.path.as_str());
    let absent: Vec<&str> = earlier.filter(|path| !shipped.contains(path)).collect();
    let lost = needed(wheel, &shipped, &absent, "the previous release");
    lost.into_iter().map(|it| it.problem).collect()
}

/// Lets this rule speak for the files that it finds, where another rule sees the same gap.
pub fn deferring<'a>(
    dist: &Distribution,
    comparison: &Comparison<'a>,
) -> impl Fn(&str, Problem) -> Problem + use<'a> {
    let lost = in_comparison(dist, comparison, "");
    let paths: FxHashSet<&str> = lost.iter().map(|it| it.path).collect();
    move |path, problem| if paths.contains(path) { problem.follows_from(&RULE) } else { problem }
}

fn in_comparison<'a>(
    dist: &Distribution,
    comparison: &Comparison<'a>,
    origin: &str,
) -> Vec<Lost<'a>> {
    let mut lost = needed(dist, comparison.shipped_set(), &comparison.absent(), origin);
    // Meson lists what it installs, and a package's folder holds its generators' inputs too.
    let recipe = comparison.recipe();
    for Lost { problem, .. } in &mut lost {
        problem.doubtful |= recipe.external_build && recipe.selects_at_run_time;
    }
    lost
}

fn needed<'a>(
    dist: &Distribution,
    shipped: &BTreeSet<&str>,
    absent: &[&'a str],
    origin: &str,
) -> Vec<Lost<'a>> {
    let kind = if dist.kind() == Kind::Wheel { "wheel" } else { "sdist" };
    let is_marked = |folder: &str| shipped.contains(format!("{folder}/py.typed").as_str());
    let is_needed_marker = |path: &str| {
        let package = format!("{}/", parent(path));
        file_name(path) == "py.typed"
            && known::role_of_member(dist.name(), path) == known::Role::Runtime
            && shipped.range(package.as_str()..).next().is_some_and(|it| it.starts_with(&package))
            && !folders(path).any(is_marked)
    };
    let markers = absent.iter().copied().filter(|path| is_needed_marker(path));
    let lost = markers.map(|path| {
        let message = format!(
            "`{}` is in {origin} and not in the {kind}, so type checkers ignore the package",
            clip(path)
        );
        Lost { path, problem: Problem::new(path, message).cause("lost").member(path).help(HELP) }
    });
    lost.collect()
}
