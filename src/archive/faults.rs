//! The faults that leave an archive readable, and their collection.

use super::defect::{Defect, DefectKind};
use super::limits::MIB;

/// The public index's default bound on an upload.
const INDEX_FILE_SIZE: u64 = 100 * MIB;

/// How many members with one fault are named before the rest are only counted.
const NAMED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    // Paths in either format.
    Absolute,
    Climbs,
    HoldsNul,
    Nameless,
    FileAndFolder,
    Duplicate,
    SameTwice,
    FolderWithData,
    SpecialFile,

    // A zip's end records.
    ZipTrailingBytes,
    ShortComment,
    CountsDiffer,
    ExtensibleData,
    EndsDisagree,

    // A zip's central directory.
    WrongCount,
    Backslash,
    SymbolicLink,
    DottedMetadata,
    Encrypted,
    TooNew,
    OtherMethod,
    Comment,
    RepeatedExtra,

    // Names in a zip.
    ZipNotUtf8,
    UnmarkedUtf8,
    LegacyEncoding,
    ControlCharacter,
    SecondName,

    // A zip's local headers.
    NoHeader,
    Overlaps,
    OtherName,
    OtherEncoding,
    OtherContents,
    OtherDescriptor,
    Descriptor,
    OddExtra,
    HiddenAfter,
    StrayAfter,
    HiddenBefore,
    StrayBefore,

    // A zip's data.
    BadStream,
    BadSize,
    BadChecksum,
    UnusedInput,

    // A zip as a whole.
    Disagrees,
    ExpandsTooFar,
    FolderTwice,

    // Gzip.
    SeveralMembers,
    TarTrailingBytes,
    AlsoZip,

    // A tar's headers.
    NoEndMarker,
    DataAfterEnd,
    GlobalOverride,
    Conflict,
    TarNotUtf8,
    Sparse,

    // A tar's links.
    Escapes,
    Loops,
    Dangles,
    NoOriginal,

    // The file.
    TooLarge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    Error,
    Warning,
    /// Legal, but refused by the public index.
    Refusal,
}

impl Fault {
    pub fn grade(self) -> Grade {
        use Fault::*;
        match self {
            SameTwice | TarTrailingBytes | NoEndMarker | Dangles => Grade::Warning,
            ZipTrailingBytes | ShortComment | CountsDiffer | ExtensibleData | Comment
            | LegacyEncoding | ControlCharacter | Descriptor | OddExtra | StrayAfter
            | StrayBefore | ExpandsTooFar | FolderTwice | AlsoZip | TooLarge => Grade::Refusal,
            _ => Grade::Error,
        }
    }

    /// The tool that wrote the archive does this to every member, so it is one defect.
    pub fn is_habit(self) -> bool {
        use Fault::*;
        matches!(
            self,
            SameTwice
                | Backslash
                | DottedMetadata
                | Encrypted
                | TooNew
                | OtherMethod
                | Comment
                | UnmarkedUtf8
                | LegacyEncoding
                | Descriptor
                | OddExtra
                | StrayAfter
                | GlobalOverride
        )
    }
}

/// What else is known of one occurrence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Detail {
    None,
    /// A link's target, or a member's other name.
    Path(String),
    Size(u64),
    Count {
        declared: u64,
        found: usize,
    },
    /// The number of a compression method.
    Method(u16),
    Expansion {
        unpacked: u64,
        packed: u64,
    },
    Excess {
        size: u64,
        limit: u64,
    },
}

/// The faults found so far, in the order of their first occurrence.
#[derive(Default)]
pub struct Report(Vec<Occurrences>);

struct Occurrences {
    fault: Fault,
    named: Vec<(Option<String>, Detail)>,
    unnamed: usize,
}

impl Report {
    pub fn member(&mut self, fault: Fault, path: &str) {
        self.add(fault, Some(path), Detail::None);
    }

    pub fn member_with(&mut self, fault: Fault, path: &str, detail: Detail) {
        self.add(fault, Some(path), detail);
    }

    pub fn archive(&mut self, fault: Fault, detail: Detail) {
        self.add(fault, None, detail);
    }

    fn add(&mut self, fault: Fault, path: Option<&str>, detail: Detail) {
        let named = || (path.map(str::to_owned), detail);
        match self.0.iter_mut().find(|seen| seen.fault == fault) {
            None => self.0.push(Occurrences { fault, named: vec![named()], unnamed: 0 }),
            Some(seen) if fault.is_habit() || seen.named.len() == NAMED => seen.unnamed += 1,
            Some(seen) => seen.named.push(named()),
        }
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(|seen| seen.fault.grade() == Grade::Error)
    }

    /// What is wrong, and what is only refused.
    pub fn finish(mut self, size: u64) -> (Vec<Defect>, Vec<Defect>) {
        if size > INDEX_FILE_SIZE {
            self.archive(Fault::TooLarge, Detail::Excess { size, limit: INDEX_FILE_SIZE });
        }
        let (mut defects, mut refusals) = (Vec::new(), Vec::new());
        for Occurrences { fault, named, unnamed } in self.0 {
            let list = if fault.grade() == Grade::Refusal { &mut refusals } else { &mut defects };
            let alike = if fault.is_habit() { unnamed } else { 0 };
            list.extend(named.into_iter().map(|(path, detail)| Defect {
                member: path.clone(),
                kind: DefectKind::Named { fault, path, detail, alike },
            }));
            if unnamed > alike {
                list.push(Defect {
                    member: None,
                    kind: DefectKind::Counted { fault, count: unnamed },
                });
            }
        }
        (defects, refusals)
    }
}
