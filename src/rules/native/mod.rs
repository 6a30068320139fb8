//! Rules on native code: whether it loads on every system that the wheel's tags admit.

mod binaries;
mod demands;
mod linkage;
mod suffix;
pub(super) mod tag_mismatch;

use crate::load::ReadPlan;

const READS: ReadPlan = ReadPlan::NATIVE;
