//! Rules on the files that an artifact ships, whatever they mean to Python.

pub(super) mod debug_symbols;
pub(super) mod duplicate_file;
pub(super) mod junk_file;
pub(super) mod oversized;
pub(super) mod secret_file;
pub(super) mod unportable_path;
pub(super) mod untidy_path;

use rustc_hash::FxHashMap;

use crate::findings::Problem;
use crate::known;
use crate::model::Distribution;

/// Whether a file lies among tests, documentation or examples, where odd files are put on purpose.
pub(super) fn is_aside(dist: &Distribution, path: &str) -> bool {
    known::role_of_member(dist.name(), path).is_for_development()
}

/// A problem with one file. `complaint` continues the sentence that its path begins.
pub(super) fn about_file(path: &str, complaint: &str) -> Problem {
    Problem::new(path, format!("`{path}` {complaint}")).member(path).cause(complaint)
}

/// Gives the problems of each cause the subject of the first, so that they make one finding.
pub(super) fn by_cause(
    problems: impl IntoIterator<Item = Problem>,
) -> impl Iterator<Item = Problem> {
    let mut subjects = FxHashMap::default();
    problems.into_iter().map(move |problem| {
        let key = (problem.cause.clone(), problem.doubtful);
        let subject: &String = subjects.entry(key).or_insert_with(|| problem.subject.clone());
        Problem { subject: subject.clone(), ..problem }
    })
}
