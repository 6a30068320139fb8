//! Which old artifact each new one is held against.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::wheels;
use crate::member::Kind;
use crate::model::{Distribution, Run};

#[derive(Default)]
pub struct Pairing<'d> {
    /// Old and new, by project, wheels first.
    pub pairs: Vec<(&'d Distribution, &'d Distribution)>,
    pub removed: Vec<&'d Distribution>,
    pub added: Vec<&'d Distribution>,
}

impl<'d> Pairing<'d> {
    pub fn of(old: &'d Run, new: &'d Run) -> Self {
        let mut pairing = Self::default();
        // Two files are compared whatever they are called: a fork has another name.
        if let ([old], [new]) = (&old.distributions[..], &new.distributions[..]) {
            pairing.pairs.push((old, new));
            return pairing;
        }
        let mut projects: BTreeMap<&str, [Vec<&Distribution>; 2]> = BTreeMap::new();
        for (side, run) in [old, new].into_iter().enumerate() {
            for dist in &run.distributions {
                projects.entry(dist.name()).or_default()[side].push(dist);
            }
        }
        projects.into_values().for_each(|[old, new]| pairing.add_project(old, new));
        pairing
    }

    fn add_project(&mut self, old: Vec<&'d Distribution>, new: Vec<&'d Distribution>) {
        let mut candidates: Vec<_> = (0..old.len())
            .flat_map(|a| (0..new.len()).map(move |b| (a, b)))
            .map(|(a, b)| (likeness(old[a], new[b]), a, b))
            .collect();
        candidates.sort_by_key(|&(likeness, ..)| Reverse(likeness));
        let mut old: Vec<_> = old.into_iter().map(Some).collect();
        let mut new: Vec<_> = new.into_iter().map(Some).collect();
        let mut pairs = Vec::new();
        for (likeness, a, b) in candidates {
            // Unlike artifacts are compared only where the project would otherwise go uncompared.
            if (likeness >= Likeness::SamePlatform || pairs.is_empty())
                && let (Some(from), Some(to)) = (old[a], new[b])
            {
                pairs.push((from, to));
                (old[a], new[b]) = (None, None);
            }
        }
        pairs.sort_by_key(|(_, new)| (new.kind(), &new.artifact.path));
        self.pairs.extend(pairs);
        self.removed.extend(old.into_iter().flatten());
        self.added.extend(new.into_iter().flatten());
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    None,
    BothWheels,
    /// For other Pythons.
    SamePlatform,
    /// `manylinux_2_17_x86_64` and `manylinux_2_28_x86_64`, for one Python.
    SameTarget,
    SameTags,
}

fn likeness(old: &Distribution, new: &Distribution) -> Likeness {
    let (old_tags, new_tags) = (&old.artifact.spec.tags, &new.artifact.spec.tags);
    let shared = wheels::shared(old_tags, new_tags);
    match (old.kind(), new.kind()) {
        (Kind::Sdist, Kind::Sdist) => Likeness::SameTags,
        (Kind::Sdist, _) | (_, Kind::Sdist) => Likeness::None,
        _ if old_tags == new_tags => Likeness::SameTags,
        _ if !shared.platform => Likeness::BothWheels,
        _ if shared.python => Likeness::SameTarget,
        _ => Likeness::SamePlatform,
    }
}
