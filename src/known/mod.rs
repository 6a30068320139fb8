//! The built-in table of well-known projects, and the conventions that the others follow.
//!
//! Every `project` argument is a normalized name.

mod brought;
mod conventions;
pub mod platforms;
mod role;
mod stdlib_bases;
mod table;
#[cfg(test)]
mod tests;
mod unimported;

pub use brought::{brings, makes_use_of};
pub use conventions::guess_modules;
pub use role::{
    Position, Role, is_fixture, is_named_as_made_up, is_named_for, is_template_folder,
    role_of_installed, role_of_member, role_of_module,
};
pub use stdlib_bases::StdlibBase;
pub use unimported::{bundled_by, needs_no_import, stubs_target};

use crate::packaging::Version;

/// Folders that several projects install into, and whose initializer is nobody's to ship.
const NAMESPACES: &str = include_str!("namespaces.txt");

/// The dotted prefixes that a project installs; empty if it installs nothing to import.
pub fn modules_of(project: &str) -> Option<Vec<&'static str>> {
    table::row_of(project).map(|row| row.modules().collect())
}

/// The first version of a project that no longer installs a module which the table lists for it.
pub fn dropped_in(project: &str, module: &str) -> Option<Version> {
    const DROPPED: [(&str, &str, &str); 1] = [("setuptools", "pkg_resources", "82")];
    DROPPED.iter().find(|row| (row.0, row.1) == (project, module))?.2.parse().ok()
}

/// The longest prefix of a module that the table lists, and its providers, best first.
pub fn projects_for(module: &str) -> Option<(&'static str, Vec<&'static str>)> {
    // No listed prefix is this deep, and the bound keeps an absurd name cheap.
    const DEEPEST: usize = 6;
    let dots = module.match_indices('.').map(|(at, _)| at);
    let ends: Vec<usize> = dots.chain([module.len()]).take(DEEPEST).collect();
    for prefix in ends.into_iter().rev().map(|end| &module[..end]) {
        // Anybody may install below a shared namespace, so its host is not known to be the provider.
        if prefix.is_empty() || (prefix != module && is_namespace(prefix)) {
            break;
        }
        let mut rows: Vec<_> = table::rows_with(prefix).collect();
        rows.sort_by_key(|row| {
            (row.alternative, !table::folded(row.project).eq(table::folded(prefix)))
        });
        if let Some(listed) = rows.first().and_then(|row| row.modules().find(|m| *m == prefix)) {
            return Some((listed, rows.iter().map(|row| row.project).collect()));
        }
    }
    None
}

pub fn is_namespace(dotted: &str) -> bool {
    table::lists(NAMESPACES, dotted)
}
