//! RECORD against the real members.

use std::collections::BTreeMap;

use super::{Digest, Record, Row};
use crate::member::{Member, Members};
use crate::packaging::defect::{Located, Mismatch, RecordDefect};

/// Up to this many files with one mismatch are findings of their own. More have one cause.
const MOST_SINGLED_OUT: usize = 5;
/// The count in such a finding stops here, to bound the memory that it takes.
const MOST_COUNTED: usize = 100_000;

impl Record {
    /// All that is wrong with RECORD, its syntax included. `other_digests` holds the digests that
    /// [`Self::other_algorithms`] asks for. A member whose digest is not known is not judged by it.
    pub fn verify(
        &self,
        members: &Members,
        other_digests: &BTreeMap<String, Vec<u8>>,
    ) -> Vec<Located<RecordDefect>> {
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

        let mut defects = self.faults.clone();
        for (mismatch, files) in found {
            let is_one_of_many = files.len() > MOST_SINGLED_OUT;
            defects.extend(files.into_iter().take(MOST_COUNTED).map(|(path, line)| {
                let defect = RecordDefect::File { mismatch, path: path.into(), is_one_of_many };
                match line.filter(|_| mismatch == Mismatch::Absent) {
                    Some(line) => Located::at(defect, &self.member, line, ""),
                    None => Located::in_file(defect, path),
                }
            }));
        }
        defects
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
}
