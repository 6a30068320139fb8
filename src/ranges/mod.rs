//! Holds what the code uses of each requirement against the versions that it allows.
//!
//! Which version is read next depends on the last one's answer, so this stage reads as it goes. It
//! leaves facts for `requirement-range`.

mod implied;
mod probe;
mod range;
mod search;
mod uses;

use std::collections::BTreeSet;

use self::probe::Prober;
use self::range::Range;
pub use self::uses::Use;
use crate::load::LoadError;
use crate::load::versions::{Origin, Versions};
use crate::model::Run;
use crate::packaging::{ProjectName, Version};
use crate::targets::Targets;

#[derive(Default)]
pub struct Survey {
    /// The index was asked, so there are no versions beyond those that were searched.
    pub is_complete: bool,
    pub mismatches: Vec<Mismatch>,
}

pub struct Mismatch {
    /// Its place in the run.
    pub dist: usize,
    /// The lines that apply together, by their places in the distribution's `requires`. The first
    /// is the one to change.
    pub lines: Vec<usize>,
    pub defect: Defect,
}

pub enum Defect {
    /// No version matches. `newest` is absent if the servers have no such project.
    Unsatisfied { servers: String, newest: Option<Version>, is_yanked: bool },
    /// Every version that matches needs a later Python than these.
    NoneForPython(Targets),
    /// The newest version lacks an extra that is asked of it.
    UnknownExtra { extra: String, newest: Version, is_in_older: bool },
    /// A version lacks what a later one has. On the `stranded` Pythons none of the later installs.
    TooOld { lack: Lack, first_with: Version, stranded: Targets },
    /// The newest version lacks what `last_with` has, and so does the one in `lack`, which follows that.
    Removed { lack: Lack, last_with: Version },
    /// The newest version lacks it, and so did each other that was read.
    NeverFound(Lack),
    /// A version could not be read, for this reason.
    Unchecked(String),
}

/// A version, and what the code uses that it does not have.
pub struct Lack {
    pub version: Version,
    pub origin: Origin,
    /// At least one. All run on import, or none does.
    pub uses: Vec<Missing>,
    /// What else may keep that version from being installed where the code runs.
    pub excluded_by: Option<Excluder>,
}

pub struct Missing {
    pub used: Use,
    /// A dotted module, or a name within its module.
    pub name: String,
    pub is_module: bool,
    /// It is there on some of the platforms.
    pub depends_on_platform: bool,
}

pub enum Excluder {
    /// Another requirement, or one that it brings.
    Project(ProjectName),
    /// An extra of the distribution's own, for which alone the module may be meant.
    Extra(String),
}

impl Survey {
    pub fn of(
        run: &Run,
        versions: &Versions,
        on_project: &(dyn Fn() + Sync),
    ) -> Result<Self, LoadError> {
        let required = run.readable().flat_map(|(_, dist)| &dist.requires).map(|line| &line.name);
        let projects: BTreeSet<&ProjectName> =
            required.filter(|name| versions.of(name).is_some()).collect();
        // One task has a project to itself, so that all artifacts share what it has read.
        let by_project = versions.for_each(&Vec::from_iter(projects), |project| {
            let mut prober = Prober::new(versions);
            let mut mismatches = Vec::new();
            for (place, dist) in run.readable() {
                let ranges = Range::all(dist, project);
                for range in &ranges {
                    let defects = search::defects(run, dist, range, &ranges, &mut prober)?;
                    mismatches.extend(defects.into_iter().map(|defect| Mismatch {
                        dist: place,
                        lines: range.places.clone(),

                        defect,
                    }));
                }
            }
            on_project();
            Ok(mismatches)
        })?;
        let mismatches = by_project.into_iter().flatten().collect();
        Ok(Self { is_complete: versions.index().is_some(), mismatches })
    }
}
