//! Problems to findings: levels, allow entries and merging.

mod collector;
mod column;
mod outcome;
mod problem;
mod selection;

pub use self::collector::FindingCollector;
pub use self::outcome::{ArtifactSummary, Finding, Item, Outcome, Place, Skipped, Status};
pub use self::problem::{Problem, Step};
pub use self::selection::Selection;
