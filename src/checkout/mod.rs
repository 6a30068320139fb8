//! The user's checkout: what marks a repository or a project, and where a finding lies in it.

mod declarations;
mod working_tree;

use std::path::Path;

pub use self::working_tree::places;

/// The files that configure a build, the most usual first.
pub const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];

pub fn is_root(folder: &Path) -> bool {
    [".git", ".hg", ".jj"].iter().any(|marker| folder.join(marker).exists())
}

pub fn is_project(folder: &Path) -> bool {
    PROJECT_FILES.iter().any(|name| folder.join(name).is_file())
}
