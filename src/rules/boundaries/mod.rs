//! Rules that hold imports and requirements to the policy's boundaries.

mod cycles;
pub(super) mod forbidden_import;
mod forbidden_requirement;
pub(super) mod idle;
mod import_cycle;
mod layer_violation;
mod private_import;
mod search;
pub(super) mod sys_modules_write;

use super::{Report, Rule};
use crate::model::{Needs, Run};

pub const RULES: &[&Rule] = &[
    &forbidden_requirement::RULE,
    &forbidden_import::RULE,
    &private_import::RULE,
    &layer_violation::RULE,
    &import_cycle::RULE,
    &sys_modules_write::RULE,
];

const GRAPH: Needs = Needs::SOURCE.and(Needs::ATTRIBUTES);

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
