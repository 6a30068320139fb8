//! Each artifact's share of the import graph. The page joins those of the artifacts in view.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::inspect::imports::{Import, Supplier};
use crate::inspect::packages::{Grouping, Packages};
use crate::model::{Distribution, Run};

const DEEPEST: usize = 3;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Share<'d> {
    /// From depth 1, for as long as another level shows more.
    depths: Vec<Packages<'d>>,
    /// For the search: every module, however deep.
    modules: Vec<&'d str>,
    /// For the search: what is imported of each requirement, and of each unmatched name.
    imported: BTreeMap<String, BTreeSet<Cow<'d, str>>>,
}

/// The distinct shares, and each artifact's place among them. A release's wheels mostly have one.
pub fn shares(run: &Run) -> (Vec<Share<'_>>, Vec<usize>) {
    let releases = crate::inspect::releases(run);
    let groupings = Vec::from_iter((1..=DEEPEST).map(|depth| Grouping::new(&releases, depth)));
    let all: Vec<Share> =
        run.distributions.par_iter().map(|it| Share::of(it, &groupings)).collect();
    let (mut distinct, mut places) = (Vec::new(), FxHashMap::default());
    let place = |share| {
        *places.entry(share).or_insert_with_key(|share: &Share<'_>| {
            distinct.push(share.clone());
            distinct.len() - 1
        })
    };
    let places = all.into_iter().map(place).collect();
    (distinct, places)
}

impl<'d> Share<'d> {
    fn of(dist: &'d Distribution, groupings: &[Grouping<'d>]) -> Self {
        let mut depths: Vec<Packages> = groupings.par_iter().map(|it| it.graph(&[dist])).collect();
        while matches!(&depths[..], [.., above, deepest] if above == deepest) {
            depths.pop();
        }
        let mut imported: BTreeMap<String, BTreeSet<_>> = BTreeMap::new();
        for import in Import::all(dist) {
            let is_unmatched = matches!(import.supplier, Supplier::Unmatched | Supplier::Missing);
            let unmatched = is_unmatched.then(|| import.subject());
            for name in import.requirements.iter().copied().chain(unmatched) {
                imported.entry(name.to_owned()).or_default().insert(import.module.clone());
            }
        }
        let modules = dist.modules.iter().map(|module| module.name.as_str()).collect();
        Self { depths, modules, imported }
    }
}
