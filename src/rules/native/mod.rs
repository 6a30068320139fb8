//! Rules on native code: whether it loads on every system that the wheel's tags admit.

mod binaries;
pub(super) mod broken_extension;
mod demands;
mod linkage;
pub(super) mod missing_library;
mod python_side;
mod suffix;
pub(super) mod tag_mismatch;

use crate::load::ReadPlan;

const READS: ReadPlan = ReadPlan::NATIVE.union(ReadPlan::SOURCE);
