//! Rules that hold imports and requirements to the policy's boundaries.

mod cycles;
pub(super) mod forbidden_import;
pub(super) mod forbidden_requirement;
pub(crate) mod import_cycle;
pub(super) mod layer_violation;
pub(super) mod private_import;
mod search;
pub(super) mod sys_modules_write;

use super::Report;
use crate::load::ReadPlan;
use crate::model::Run;

pub(crate) const GRAPH: ReadPlan = ReadPlan::SOURCE.union(ReadPlan::ATTRIBUTES);

/// Code that cannot be read may cross any boundary.
fn skip_unread(run: &Run, report: &mut Report) {
    for (index, dist) in run.readable() {
        super::imports::skip_unread(dist, report.about(index));
    }
}

/// `: the boundary's name`, to end a message with.
fn named(name: Option<&String>) -> String {
    name.map(|name| format!(": {name}")).unwrap_or_default()
}
