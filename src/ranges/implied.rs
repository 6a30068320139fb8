//! The bounds that a distribution's other requirements put on a project.

use std::collections::BTreeSet;

use super::range::Range;
use crate::load::versions::{Versions, allowed};
use crate::load::{LoadError, Unread};
use crate::model::Distribution;
use crate::packaging::{ProjectName, Requirement, Version};
use crate::targets::Targets;

/// The direct requirements, and theirs. Each level costs a page and a wheel for each project in it.
const LEVELS: usize = 2;

#[derive(Clone, Copy)]
pub enum End {
    Lowest,
    Highest,
}

/// A project that is installed with the range's and, at this end of its own range, does not allow
/// the version on any of the targets.
pub fn excluder(
    dist: &Distribution,
    range: &Range<'_>,
    (version, targets): (&Version, Targets),
    end: End,
    versions: &Versions,
) -> Result<Option<ProjectName>, LoadError> {
    let applies = |line: &Requirement, extras: &[String]| {
        line.url.is_none() && line.active(extras).possible.contains(targets)
    };
    let mut seen = BTreeSet::from([range.project.clone(), ProjectName::new(dist.name())]);
    let direct = dist.requires.iter().filter(|line| applies(line, range.extra.as_slice()));
    let mut level: Vec<Requirement> = direct.cloned().collect();
    for _ in 0..LEVELS {
        level.retain(|line| seen.insert(line.name.clone()));
        let brought = versions.for_each(&level, |line| {
            let mut requires = requires_at(line, targets, end, versions)?;
            requires.retain(|theirs| applies(theirs, &line.extras));
            Ok(requires)
        })?;
        let excludes = |line: &Requirement| line.name == *range.project && !line.admits(version);
        if let Some(place) = brought.iter().position(|requires| requires.iter().any(excludes)) {
            return Ok(Some(level[place].name.clone()));
        }
        level = brought.concat();
    }
    Ok(None)
}

fn requires_at(
    line: &Requirement,
    targets: Targets,
    end: End,
    versions: &Versions,
) -> Result<Vec<Requirement>, LoadError> {
    let candidates = versions.look_up(&line.name, [line].into_iter())?;
    let allowed = allowed(&candidates, &[line], targets);
    let chosen = match end {
        End::Lowest => allowed.first(),
        End::Highest => allowed.last(),
    };
    match chosen.and_then(|candidate| candidate.file_for(targets)).map(|file| versions.open(file)) {
        Some(Ok(partial)) => {
            Ok(partial.artifact.spec.metadata.iter().flat_map(|it| it.requires.clone()).collect())
        }
        Some(Err(Unread::Unreachable(message))) => Err(LoadError(message)),
        Some(Err(Unread::Unusable(_))) | None => Ok(Vec::new()),
    }
}
