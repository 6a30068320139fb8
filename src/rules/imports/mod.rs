//! Rules that read the trace of a distribution's imports.

pub(super) mod blame;
pub(super) mod broken_entry_point;
pub(super) mod import_failure;
pub(super) mod integrations;
mod invalid_escapes;
pub(super) mod missing_module;
pub(super) mod missing_name;
pub(super) mod python_incompatible;
mod requires_python;
mod undeclared;
pub(super) mod undeclared_guarded_import;
pub(super) mod undeclared_import;
pub(super) mod undeclared_optional_import;
pub(super) mod unused_requirement;

use super::Report;
use crate::known::Role;
use crate::member::Kind;
use crate::model::{Distribution, ModuleId};
use crate::words::listed;

/// Says what a rule cannot see of a distribution's code, and whether there is any such.
pub(super) fn skip_unread(dist: &Distribution, report: &mut Report) -> bool {
    let is_unparsed = |&id: &ModuleId| {
        dist.modules[id].source.as_ref().is_some_and(|source| source.unparsed.is_some())
    };
    let is_importable = |&id: &ModuleId| {
        crate::dotted::is_valid(&dist.modules[id].name)
            && dist.is_runtime(id)
            && dist.role(id) != Role::Template
    };
    let mut unparsed = dist
        .modules
        .ids()
        .filter(is_unparsed)
        .filter(is_importable)
        .filter_map(|id| dist.file_of(id))
        .peekable();
    if unparsed.peek().is_some() {
        report.skip(format!(
            "the imports of {} are unknown: the source does not parse",
            listed(unparsed)
        ));
    } else if dist.kind() == Kind::Sdist && dist.modules.is_empty() && !dist.layout.known {
        report.skip("no package was found in the sdist; check it together with its wheel");
    } else {
        return false;
    }
    true
}
