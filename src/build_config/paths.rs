//! Paths and patterns as configuration files write them.

use globset::{GlobBuilder, GlobMatcher};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

pub use crate::python::paths::clean;

/// No package is nested this deeply, and the bound keeps an absurd path cheap.
const DEEPEST: usize = 64;
const LONGEST_PATTERN: usize = 500;

pub fn join(folder: &str, path: &str) -> String {
    match (folder, path) {
        ("", only) | (only, "") => only.to_owned(),
        _ => format!("{folder}/{path}"),
    }
}

/// What follows `folder` in a path; `""` for the folder itself.
pub fn within<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// The folders above a path, outermost first, without the top folder.
pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    crate::member::folders(path).take(DEEPEST)
}

pub fn first_component(path: &str) -> &str {
    path.split_once('/').map_or(path, |(first, _)| first)
}

pub fn is_glob(path: &str) -> bool {
    path.contains(['*', '?', '[', '{'])
}

/// A set of patterns. One that matches a folder matches all that is in it.
pub struct Patterns(Gitignore);

impl Patterns {
    pub fn gitignore<S: AsRef<str>>(patterns: impl IntoIterator<Item = S>) -> Self {
        const MOST: usize = 1000;
        let mut builder = GitignoreBuilder::new(".");
        for pattern in patterns.into_iter().take(MOST) {
            if pattern.as_ref().len() <= LONGEST_PATTERN {
                // A malformed pattern matches nothing, as in the backends.
                builder.add_line(None, pattern.as_ref()).ok();
            }
        }
        Self(builder.build().unwrap_or_else(|_| Gitignore::empty()))
    }

    /// Globs from the top folder.
    pub fn anchored<S: AsRef<str>>(globs: impl IntoIterator<Item = S>) -> Self {
        let globs = globs.into_iter().filter_map(|glob| clean(glob.as_ref()));
        Self::gitignore(globs.map(|glob| format!("/{}", if glob.is_empty() { "*" } else { &glob })))
    }

    pub fn matches(&self, path: &str) -> bool {
        let candidates = folders(path).map(|folder| (folder, true)).chain([(path, false)]);
        let verdicts = candidates.map(|(path, is_folder)| self.0.matched(path, is_folder));
        !self.0.is_empty()
            && verdicts.filter(|v| !v.is_none()).last().is_some_and(|v| v.is_ignore())
    }
}

/// One pattern that must match a whole path.
pub struct Glob(Option<GlobMatcher>);

impl Glob {
    /// As Python's `glob` reads it.
    pub fn new(pattern: &str) -> Self {
        Self::build(pattern, true)
    }

    /// As Python's `fnmatch` reads it, where `*` crosses `/`.
    pub fn crossing_folders(pattern: &str) -> Self {
        Self::build(pattern, false)
    }

    /// A malformed pattern matches nothing.
    fn build(pattern: &str, stops_at_folders: bool) -> Self {
        let glob = GlobBuilder::new(pattern).literal_separator(stops_at_folders).build().ok();
        Self(glob.filter(|_| pattern.len() <= LONGEST_PATTERN).map(|glob| glob.compile_matcher()))
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.as_ref().is_some_and(|glob| glob.is_match(path))
    }
}
