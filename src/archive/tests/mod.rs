//! Archives are built here byte by byte, since well-behaved writers cannot make most of them.

mod limits;
mod tar_builder;
mod tar_faults;
mod unreadable;
mod visiting;
mod zip_builder;
mod zip_faults;

use tempfile::NamedTempFile;

use super::Defect;
use super::{Contents, Entry, Format, Listing, Visitor, Want, read};
use crate::findings::Problem;
use crate::rules::invalid_archive;

/// Keeps each member's bytes.
struct Keep(Want);

impl Visitor for Keep {
    type Facts = Vec<u8>;

    fn want(&self, _: &Entry) -> Want {
        self.0
    }

    fn visit(&self, _: &Entry, contents: Contents<'_>) -> Vec<u8> {
        match contents {
            Contents::Whole(bytes) => bytes.to_vec(),
            Contents::Stream(stream, _) => {
                let mut bytes = Vec::new();
                stream.read_to_end(&mut bytes).ok();
                bytes
            }
        }
    }
}

fn on_disk(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn read_with<V: Visitor>(
    format: Format,
    bytes: &[u8],
    visitor: &V,
) -> Result<Listing<V::Facts>, Box<Problem>> {
    read(on_disk(bytes).path(), format, visitor).map_err(|fatal| Box::new(worded(fatal)))
}

fn worded(defect: impl Into<Defect>) -> Problem {
    invalid_archive::problem(&defect.into())
}

#[track_caller]
fn list(format: Format, bytes: &[u8]) -> Listing<Vec<u8>> {
    read_with(format, bytes, &Keep(Want::Any)).unwrap()
}

#[track_caller]
fn assert_fatal(format: Format, bytes: &[u8], expected: &str) {
    let message = read_with(format, bytes, &Keep(Want::Any)).unwrap_err().message;
    assert!(message.contains(expected), "`{expected}` is not in `{message}`");
}

impl<F> Listing<F> {
    /// Each expectation is a grade, a colon and a part of the message.
    #[track_caller]
    fn assert_faults(&self, expected: &[&str]) {
        let problems =
            self.defects.iter().map(|p| (if p.is_harmless() { "warning" } else { "error" }, p));
        let found: Vec<_> = problems
            .chain(self.refusals.iter().map(|refusal| ("refusal", refusal)))
            .map(|(grade, problem)| (grade, problem.to_string()))
            .collect();
        let matches = found.len() == expected.len()
            && found.iter().zip(expected).all(|((grade, message), expected)| {
                let (expected_grade, part) = expected.split_once(": ").unwrap();
                *grade == expected_grade && message.contains(part)
            });
        assert!(matches, "expected {expected:#?}, found {found:#?}");
    }

    fn paths(&self) -> Vec<&str> {
        self.files.iter().map(|(entry, _)| entry.path.as_str()).collect()
    }

    fn facts(&self, path: &str) -> Option<&F> {
        self.files.iter().rfind(|(entry, _)| entry.path == path).unwrap().1.as_ref()
    }
}

/// Bytes that do not compress.
fn noise(size: usize) -> Vec<u8> {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(1), next).map(|state| (state >> 56) as u8).take(size).collect()
}
