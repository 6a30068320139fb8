//! Searches the table's text where it lies, so that a run parses only the lines it asks about.

use std::cmp::Ordering;

use memchr::memmem;

/// One project a line, in the order of the normalized names:
///
/// - `requests`: installs the module of that name.
/// - `PyYAML yaml _yaml`: installs exactly these dotted prefixes.
/// - `psycopg2-binary~ psycopg2`: an alternative provider, which is suggested last.
/// - `bs4 -`: installs nothing to import.
///
/// The checker takes a line as certain, so a project whose modules are in doubt is left out.
pub(super) const PROJECTS: &str = include_str!("projects.txt");

#[derive(Clone, Copy)]
pub(super) struct Row {
    /// As users spell it.
    pub project: &'static str,
    pub alternative: bool,
    modules: &'static str,
}

impl Row {
    pub fn parse(line: &'static str) -> Self {
        let (name, modules) = line.split_once(' ').unwrap_or((line, line));
        Self { project: name.trim_end_matches('~'), alternative: name.ends_with('~'), modules }
    }

    pub fn modules(self) -> impl Iterator<Item = &'static str> {
        let modules = self.modules.split(' ').filter(|module| *module != "-");
        modules.map(|module| module.trim_end_matches('~'))
    }
}

/// A name's bytes as PEP 503 orders them. No name in the table has a run of separators.
pub(super) fn folded(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().map(|byte| match byte {
        b'_' | b'.' => b'-',
        _ => byte.to_ascii_lowercase(),
    })
}

pub(super) fn row_of(project: &str) -> Option<Row> {
    bisect(PROJECTS, |line| folded(Row::parse(line).project).cmp(folded(project))).map(Row::parse)
}

/// The projects that list exactly this prefix.
pub(super) fn rows_with(module: &str) -> impl Iterator<Item = Row> {
    let bytes = PROJECTS.as_bytes();
    let is_boundary = |at: usize| bytes.get(at).is_none_or(|byte| b" ~\r\n".contains(byte));
    let mut lines: Vec<usize> = memmem::find_iter(bytes, module.as_bytes())
        .filter(|&at| (at == 0 || is_boundary(at - 1)) && is_boundary(at + module.len()))
        .map(|at| line_start(PROJECTS, at))
        .collect();
    lines.dedup();
    let rows = lines.into_iter().filter_map(|at| PROJECTS[at..].lines().next()).map(Row::parse);
    rows.filter(move |row| row.modules().any(|listed| listed == module))
}

/// Whether a sorted list of one word a line has this word.
pub(super) fn lists(sorted: &'static str, word: &str) -> bool {
    bisect(sorted, |line| line.cmp(word)).is_some()
}

/// The line that starts with this word, among lines that are sorted by their first.
pub(super) fn line_of(sorted: &'static str, word: &str) -> Option<&'static str> {
    bisect(sorted, |line| line.split(' ').next().cmp(&Some(word)))
}

fn bisect(
    mut text: &'static str,
    compare: impl Fn(&'static str) -> Ordering,
) -> Option<&'static str> {
    while !text.is_empty() {
        let (before, rest) = text.split_at(line_start(text, text.len() / 2));
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        // A checkout may have turned the line ends into CRLF.
        let line = line.trim_end_matches('\r');
        match compare(line) {
            Ordering::Equal => return Some(line),
            Ordering::Less => text = after,
            Ordering::Greater => text = before,
        }
    }
    None
}

fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |newline| newline + 1)
}
