//! What `--python` asks for, where there is no uv to ask.

use super::interpreter::Interpreter;
use crate::packaging::Specifiers;

/// uv's forms that name no file: `3.12`, `3.13t`, `>=3.10,<3.13`, `pypy`, `cpython@3.12`.
pub struct Request {
    implementation: Option<&'static str>,
    versions: Specifiers,
    free_threaded: bool,
}

impl Request {
    pub fn parse(text: &str) -> Option<Self> {
        let named = ["cpython", "pypy", "graalpy"].into_iter().find(|name| text.starts_with(name));
        let rest = text[named.map_or(0, str::len)..].trim_start_matches(['@', '-']);
        let version = rest.strip_suffix('t').unwrap_or(rest);
        let versions = match version.starts_with(|c: char| c.is_ascii_digit()) {
            true => format!("=={version}.*").parse(),
            false => version.parse(),
        };
        Some(Self {
            implementation: named,
            versions: versions.ok()?,
            free_threaded: version != rest,
        })
    }

    pub fn file_names(&self) -> impl Iterator<Item = String> {
        let stem = self.implementation.filter(|&name| name != "cpython").unwrap_or("python");
        let suffix = if self.free_threaded { "t" } else { "" };
        let admitted = self.versions.pythons().pythons().rev();
        let versioned = admitted
            .filter(|python| *python >= Interpreter::OLDEST)
            .map(move |python| format!("{stem}{python}{suffix}"));
        [format!("{stem}3"), stem.to_owned()].into_iter().chain(versioned)
    }

    pub fn admits(&self, found: &Interpreter) -> bool {
        found.satisfies(&self.versions)
            && self.implementation.is_none_or(|name| name == found.implementation)
            && (found.free_threaded || !self.free_threaded)
    }
}
