//! Why an archive cannot be read at all.

use std::io;

use super::Format;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fatal {
    /// With the system's message.
    Unreadable(String),
    NotAFile,
    Changed,
    Empty,
    WrongFormat {
        expected: Format,
        actual: Resemblance,
    },
    Truncated(Truncation),
    Corrupt(Corruption),
    /// With the limit's value.
    PastLimit(Limit, u64),
    /// A member is too large for the visitor, which takes `limit` bytes of its kind.
    LargeMember {
        path: String,
        limit: u64,
        kind: HeldWhole,
    },
    /// A member is past a limit of the parser, which gives the reason.
    ComplexSource {
        path: String,
        reason: String,
    },
    Panic {
        file_name: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Truncation {
    NoZipEnd,
    Gzip,
    AfterTarHeader,
    /// With the last whole member.
    InTarHeader(Option<String>),
    InTarMember(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Corruption {
    DirectoryMisplaced,
    Directory,
    SpansFiles,
    NoZip64End,
    Gzip,
    EmptyGzip,
    NoTarInGzip,
    /// With the last whole member.
    Tar(Option<String>),
    PaxHeader,
    PaxSize(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Members,
    Folders,
    PathLength,
    PathDepth,
    AllPaths,
    AllFolders,
    Unpacked,
    Expansion,
    ParsedExpansion,
    TarHeader,
    TarHeaders,
    TarMember,
    LinkLookups,
}

/// The kinds of member that are read in one piece, each of which has a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeldWhole {
    Source,
    FileList,
    Metadata,
}

/// What a file's first bytes look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resemblance {
    Zip,
    Gzip,
    Bzip2,
    Xz,
    Zstandard,
    Tar,
    LfsPointer,
    Markup,
    Text,
    Unknown,
}

impl Fatal {
    /// For a file that is not the archive that its name promises.
    pub(super) fn wrong_format(expected: Format, head: &[u8]) -> Self {
        let text = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start();
        let actual = match head {
            [] => return Self::Empty,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Resemblance::Zip,
            [0x1f, 0x8b, ..] => Resemblance::Gzip,
            [b'B', b'Z', b'h', ..] => Resemblance::Bzip2,
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Resemblance::Xz,
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Resemblance::Zstandard,
            _ if head.get(257..262) == Some(b"ustar") => Resemblance::Tar,
            _ if text.starts_with(b"version https://git-lfs") => Resemblance::LfsPointer,
            _ if text.starts_with(b"<") => Resemblance::Markup,
            _ if head.iter().all(|byte| *byte >= b' ' || byte.is_ascii_whitespace()) => {
                Resemblance::Text
            }
            _ => Resemblance::Unknown,
        };
        Self::WrongFormat { expected, actual }
    }
}

/// A read of the file itself failed. Offsets are checked first, so an early end means it shrank.
impl From<io::Error> for Fatal {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Changed,
            _ => Self::Unreadable(error.to_string()),
        }
    }
}
