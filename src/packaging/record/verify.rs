//! RECORD against the real members.

use std::collections::BTreeMap;

use super::{Digest, REBUILD, Record, Row};
use crate::findings::Problem;
use crate::member::{Member, Members};
use crate::packaging::clip;

/// Up to this many files with one mismatch are findings of their own. More have one cause.
const MOST_SINGLED_OUT: usize = 5;
/// The count in such a finding stops here, to bound the memory that it takes.
const MOST_COUNTED: usize = 100_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mismatch {
    Unlisted,
    Absent,
    Hash,
    Size,
    NoHash,
    Conflicting,
    Repeated,
    ListedSignature,
    OwnRow,
}

impl Mismatch {
    /// What goes between "RECORD" and the file.
    fn describe(self) -> &'static str {
        match self {
            Self::Unlisted => "does not list",
            Self::Absent => "lists, but the wheel lacks,",
            Self::Hash => "has the wrong hash for",
            Self::Size => "has the wrong size for",
            Self::NoHash => "has no hash for",
            Self::Conflicting => "has rows that disagree for",
            Self::Repeated => "repeats its row for",
            Self::ListedSignature => "must not list the signature",
            Self::OwnRow => "needs a row with no hash for",
        }
    }

    /// Installers take no notice of these.
    fn is_harmless(self) -> bool {
        matches!(self, Self::Repeated | Self::ListedSignature | Self::OwnRow)
    }
}

impl Record {
    /// All that is wrong with RECORD, its syntax included. `other_digests` holds the digests that
    /// [`Self::other_algorithms`] asks for. A member whose digest is not known is not judged by it.
    pub fn verify(
        &self,
        members: &Members,
        other_digests: &BTreeMap<String, Vec<u8>>,
    ) -> Vec<Problem> {
        if self.is_unread {
            return self.faults.clone();
        }
        let mut found: BTreeMap<Mismatch, Vec<(&str, Option<u32>)>> = BTreeMap::new();
        let mut first_rows: Vec<Option<&Row>> = vec![None; members.len()];
        for row in &self.rows {
            let path = self.path(row);
            let mismatch = match members.position(path) {
                // Some tools list the bytecode that an install will write.
                None if path.ends_with(".pyc") && row.digest == Digest::Absent => None,
                None => Some(Mismatch::Absent),
                Some(index) => match first_rows[index] {
                    Some(first) if (&first.digest, first.size) == (&row.digest, row.size) => {
                        Some(Mismatch::Repeated)
                    }
                    Some(_) => Some(Mismatch::Conflicting),
                    None => {
                        first_rows[index] = Some(row);
                        self.compare(row, &members[index], other_digests)
                    }
                },
            };
            if let Some(mismatch) = mismatch {
                found.entry(mismatch).or_default().push((path, Some(row.line)));
            }
        }
        let unlisted = members.iter().zip(&first_rows).filter(|(_, row)| row.is_none());
        let unlisted = unlisted.map(|(member, _)| member.path.as_str());
        let (own, others): (Vec<_>, Vec<_>) =
            unlisted.filter(|path| !self.is_signature(path)).partition(|&path| path == self.member);
        let (mismatch, paths) =
            if others.is_empty() { (Mismatch::OwnRow, own) } else { (Mismatch::Unlisted, others) };
        found.entry(mismatch).or_default().extend(paths.into_iter().map(|path| (path, None)));

        let mut problems = self.faults.clone();
        for (mismatch, files) in found {
            let together = files.len() > MOST_SINGLED_OUT;
            problems.extend(
                files
                    .into_iter()
                    .take(MOST_COUNTED)
                    .map(|(path, line)| self.problem(mismatch, path, line, together)),
            );
        }
        problems
    }

    fn compare(
        &self,
        row: &Row,
        member: &Member,
        other_digests: &BTreeMap<String, Vec<u8>>,
    ) -> Option<Mismatch> {
        if member.path == self.member {
            return matches!(row.digest, Digest::Sha256(_) | Digest::Other(..))
                .then_some(Mismatch::OwnRow);
        }
        if self.is_signature(&member.path) {
            return Some(Mismatch::ListedSignature);
        }
        let differs = match &row.digest {
            Digest::Absent => return Some(Mismatch::NoHash),
            Digest::Unusable => false,
            Digest::Sha256(stated) => member.sha256.is_some_and(|real| real != *stated),
            Digest::Other(_, stated) => {
                other_digests.get(&member.path).is_some_and(|real| **real != **stated)
            }
        };
        if differs {
            return Some(Mismatch::Hash);
        }
        row.size.is_some_and(|size| size != member.size).then_some(Mismatch::Size)
    }

    fn is_signature(&self, path: &str) -> bool {
        matches!(path.strip_prefix(&self.member), Some(".jws" | ".p7s"))
    }

    fn problem(
        &self,
        mismatch: Mismatch,
        path: &str,
        line: Option<u32>,
        together: bool,
    ) -> Problem {
        let what = mismatch.describe();
        let problem = match together {
            true => Problem::new(
                "RECORD",
                format!("`RECORD` {what} many files, such as `{}`", clip(path)),
            )
            .cause(what),
            false => Problem::new(path, format!("`RECORD` {what} `{}`", clip(path))),
        };
        let problem = match line {
            Some(line) if mismatch == Mismatch::Absent => {
                problem.member(&self.member).line(line, "")
            }
            _ => problem.member(path),
        };
        problem.help(REBUILD).doubtful_if(mismatch.is_harmless())
    }
}
