//! Which file stands for each other project of the run.

use std::collections::{BTreeMap, BTreeSet};

use super::installer::is_plain_name;
use super::interpreter::Interpreter;
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::packaging::normalize;

/// One file of each project, by its place in the run. A file that cannot be installed is still
/// chosen where there is no other, so that no index is asked for its project.
pub fn choose(run: &Run, dist: &Distribution, interpreter: &Interpreter) -> Vec<usize> {
    let mut projects: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, other) in run.distributions.iter().enumerate() {
        if other.name() != dist.name() && is_plain_name(other.name()) {
            projects.entry(other.name()).or_default().push(index);
        }
    }
    let merit = |index: &usize| {
        let other = &run.distributions[*index];
        let version = other.version().parsed().cloned();
        let mut wanted = dist.required().filter(|requirement| requirement.name == other.name());
        (
            other.artifact.readable && interpreter.objection(other).is_none(),
            wanted.all(|requirement| version.as_ref().is_some_and(|it| requirement.admits(it))),
            other.artifact.spec.version == dist.artifact.spec.version,
            version,
            other.kind() == Kind::Wheel,
        )
    };
    projects.into_values().filter_map(|files| files.into_iter().max_by_key(merit)).collect()
}

/// The siblings that an install certainly needs with one of their extras.
pub fn asked_for_extras<'d>(
    wheel: &'d Distribution,
    extras: &'d [String],
    siblings: &[&'d Distribution],
    interpreter: &Interpreter,
) -> Vec<&'d Distribution> {
    let (mut waiting, mut seen) = (vec![(wheel, extras)], BTreeSet::new());
    while let Some((dist, extras)) = waiting.pop() {
        for requirement in interpreter.requirements(dist, extras) {
            let mut own = siblings.iter().copied().chain([wheel]);
            if let Some(needed) = own.find(|other| requirement.name == other.name())
                && seen.insert((needed.name(), &requirement.extras[..]))
            {
                waiting.push((needed, &requirement.extras));
            }
        }
    }
    let is_asked = |sibling: &&Distribution| {
        seen.iter().any(|(name, extras)| *name == sibling.name() && !extras.is_empty())
    };
    siblings.iter().copied().filter(is_asked).collect()
}

/// Whether an installer's output speaks of `project[extra]`.
pub fn has_extra_in(output: &str, project: &str) -> bool {
    let mut names = output.split_whitespace().filter_map(|word| word.split_once('['));
    names.any(|(name, _)| normalize(name) == project)
}
