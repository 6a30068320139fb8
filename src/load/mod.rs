//! All reading: artifacts, environments and source trees.

mod plan;

pub use self::plan::ReadPlan;
