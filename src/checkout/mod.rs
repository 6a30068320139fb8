//! The user's checkout: what marks a repository or a project, and where a finding lies in it.

mod declarations;
mod working_tree;

use std::path::{Path, PathBuf};

pub use self::working_tree::places;

/// The files that configure a build, the most usual first.
pub const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];

pub fn is_root(folder: &Path) -> bool {
    [".git", ".hg", ".jj"].iter().any(|marker| folder.join(marker).exists())
}

pub fn is_project(folder: &Path) -> bool {
    PROJECT_FILES.iter().any(|name| folder.join(name).is_file())
}

/// The project or workspace that the working folder is in, as a path from that folder.
pub fn enclosing() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    // A home folder may be a repository of settings, and is too much to search.
    let home = std::env::home_dir();
    let folders: Vec<&Path> =
        here.ancestors().take_while(|it| Some(*it) != home.as_deref()).collect();
    let root = folders.iter().position(|folder| is_root(folder));
    let mut inside = folders.iter().take(root.unwrap_or(0) + 1);
    let levels = inside.position(|folder| is_project(folder)).or(root.filter(|&it| it == 0))?;
    Some(if levels == 0 { ".".into() } else { std::iter::repeat_n("..", levels).collect() })
}
