//! The lines of a distribution that bound one project together.

use std::collections::BTreeSet;

use crate::model::Distribution;
use crate::packaging::{ProjectName, Requirement};
use crate::targets::{Python, Targets};

pub struct Range<'d> {
    pub project: &'d ProjectName,
    pub extra: Option<String>,
    /// Where exactly these lines apply.
    pub targets: Targets,
    pub lines: Vec<&'d Requirement>,
    /// Of `lines`, in the distribution's `requires`.
    pub places: Vec<usize>,
}

impl<'d> Range<'d> {
    /// Those of a plain install, then those that each extra makes.
    pub fn all(dist: &'d Distribution, project: &'d ProjectName) -> Vec<Self> {
        let lines = || dist.requires.iter().enumerate().filter(|(_, line)| line.name == *project);
        if *project == dist.name() || lines().any(|(_, line)| line.url.is_some()) {
            return Vec::new();
        }
        let extras: BTreeSet<&String> = lines().flat_map(|(_, line)| line.for_extras()).collect();
        let mut ranges: Vec<Self> = Vec::new();
        for extra in [None].into_iter().chain(extras.into_iter().cloned().map(Some)) {
            let active = |place: usize| dist.requires[place].active(extra.as_slice());
            let supported = dist.targets & Targets::since(Python::OLDEST_KNOWN);
            let mut regions = vec![(supported, Vec::new())];
            for (place, _) in lines() {
                regions = split(regions, place, active(place).certain);
            }
            // Two markers that cannot be decided may exclude each other, so such lines never meet.
            let undecided = lines().flat_map(|(place, _)| {
                let maybe = active(place).possible - active(place).certain;
                regions.iter().map(move |(targets, places)| {
                    (*targets & maybe, [&places[..], &[place]].concat())
                })
            });
            for (targets, mut places) in regions.iter().cloned().chain(undecided) {
                // The narrowest line is the one to change.
                places.reverse();
                places.sort_by_key(|&place| {
                    let line = &dist.requires[place];
                    (line.for_extras().is_empty(), !line.specifiers().has_lower_bound())
                });
                let is_known =
                    ranges.iter().any(|it| it.places == places && it.targets.contains(targets));
                if !places.is_empty() && !targets.is_empty() && !is_known {
                    let lines = places.iter().map(|&place| &dist.requires[place]).collect();
                    ranges.push(Self { project, extra: extra.clone(), targets, lines, places });
                }
            }
        }
        ranges
    }
}

type Region = (Targets, Vec<usize>);

/// There are never more regions than targets.
fn split(regions: Vec<Region>, line: usize, active: Targets) -> Vec<Region> {
    let halves = regions.into_iter().flat_map(|(targets, lines)| {
        [(targets & active, [&lines[..], &[line]].concat()), (targets - active, lines)]
    });
    halves.filter(|(targets, _)| !targets.is_empty()).collect()
}
