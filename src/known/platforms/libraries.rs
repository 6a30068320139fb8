//! Who provides a shared library, by its file's name.

use std::sync::LazyLock;

use glob::Pattern;
use rustc_hash::FxHashSet;

use super::rows;

/// `libraries.txt` says what each means.
#[derive(Clone, Copy)]
pub enum Group {
    Glibc,
    Musl,
    Windows,
    PythonOnWindows,
    Driver,
    Separate,
    CommonOnLinux,
    CommonOnWindows,
    MacOs,
}

impl Group {
    fn key(self) -> &'static str {
        match self {
            Self::Glibc => ":glibc",
            Self::Musl => ":musl",
            Self::Windows => ":windows",
            Self::PythonOnWindows => ":python-windows",
            Self::Driver => ":driver",
            Self::Separate => ":separate",
            Self::CommonOnLinux => ":common-linux",
            Self::CommonOnWindows => ":common-windows",
            Self::MacOs => ":macos",
        }
    }
}

struct Row {
    /// A group, or a pattern for the names of projects.
    provider: Pattern,
    libraries: Vec<Pattern>,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let patterns = rows(include_str!("libraries.txt")).map(|row| row.flat_map(Pattern::new));
    patterns
        .filter_map(|mut row| Some(Row { provider: row.next()?, libraries: row.collect() }))
        .collect()
});

impl Row {
    fn lists(&self, stem: &str) -> bool {
        self.libraries.iter().any(|pattern| pattern.matches(stem))
    }
}

/// `foo` for `libfoo.so.1` and for `FOO.dll`.
pub fn stem(library: &str) -> String {
    let name = library.split('.').next().unwrap_or(library).to_ascii_lowercase();
    name.strip_prefix("lib").unwrap_or(&name).to_owned()
}

pub fn is_in(group: Group, library: &str) -> bool {
    let stem = stem(library);
    ROWS.iter().any(|row| row.provider.as_str() == group.key() && row.lists(&stem))
}

/// Patterns for the names of the projects that install it.
pub fn projects_shipping(library: &str) -> impl Iterator<Item = &'static Pattern> {
    let stem = stem(library);
    let projects = ROWS.iter().filter(|row| !row.provider.as_str().starts_with(':'));
    projects.filter(move |row| row.lists(&stem)).map(|row| &row.provider)
}

pub fn musllinux_allows(library: &str) -> bool {
    rows(include_str!("musllinux.txt")).flatten().any(|allowed| allowed == library)
        || is_in(Group::Musl, library)
}

pub fn comes_with_windows(library: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| rows(include_str!("windows.txt")).flatten().collect());
    let name = library.to_ascii_lowercase();
    NAMES.contains(name.strip_suffix(".dll").unwrap_or(&name)) || is_in(Group::Windows, library)
}
