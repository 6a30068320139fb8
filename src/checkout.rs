//! What marks a folder on disk as a repository or a Python project.

use std::path::Path;

/// The files that configure a build, the most usual first.
pub const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];

pub fn is_root(folder: &Path) -> bool {
    [".git", ".hg", ".jj"].iter().any(|marker| folder.join(marker).exists())
}

pub fn is_project(folder: &Path) -> bool {
    PROJECT_FILES.iter().any(|name| folder.join(name).is_file())
}
