//! Rules on the files that an artifact ships, whatever they mean to Python.

pub(super) mod debug_symbols;
pub(super) mod duplicate_file;
pub(super) mod junk_file;
pub(super) mod oversized;
pub(super) mod secret_file;
pub(super) mod tag_mismatch;
pub(super) mod unportable_path;
pub(super) mod untidy_path;

use rustc_hash::FxHashMap;

use crate::findings::Problem;
use crate::member::parent;
use crate::model::{Distribution, conventions};

/// Whether a file lies in a folder that `is_kind` picks, other than the project's own package.
fn lies_in(dist: &Distribution, path: &str, is_kind: impl Fn(&str) -> bool) -> bool {
    let folders = parent(path).to_ascii_lowercase();
    let mut names = folders.split('/').map(|folder| folder.trim_matches('_'));
    names.any(|name| is_kind(name) && !conventions::name_mentions(dist.name(), name))
}

/// Folders whose files are made up, as input to tests or examples.
fn is_fixture_folder(name: &str) -> bool {
    matches!(name, "fixtures" | "testdata" | "test_data" | "test-data" | "testing")
}

/// Whether a file lies among tests, documentation or examples, where odd files are put on purpose.
fn is_aside(dist: &Distribution, path: &str) -> bool {
    lies_in(dist, path, |name| conventions::is_aside(name) || is_fixture_folder(name))
}

/// A problem with one file. `complaint` continues the sentence that its path begins.
fn about_file(path: &str, complaint: &str) -> Problem {
    Problem::new(path, format!("`{path}` {complaint}")).member(path).cause(complaint)
}

/// Gives the problems of each cause the subject of the first, so that they make one finding.
fn by_cause(problems: impl IntoIterator<Item = Problem>) -> impl Iterator<Item = Problem> {
    let mut subjects = FxHashMap::default();
    problems.into_iter().map(move |problem| {
        let key = (problem.cause.clone(), problem.doubtful);
        let subject: &String = subjects.entry(key).or_insert_with(|| problem.subject.clone());
        Problem { subject: subject.clone(), ..problem }
    })
}
