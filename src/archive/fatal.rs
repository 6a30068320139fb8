//! Why an archive cannot be read at all.

use std::fmt::Display;
use std::io;

use super::Format;
use crate::findings::Problem;

pub type Fatal = Box<Problem>;

/// The subject of a problem that concerns no one member.
pub const WHOLE_ARCHIVE: &str = "archive";

const COPY_AGAIN: &str = "build it again, or fetch it again if this is a copy";

fn fatal(message: impl Into<String>, help: &str) -> Fatal {
    Box::new(Problem::new(WHOLE_ARCHIVE, message).help(help))
}

pub fn unreadable(cause: impl Display) -> Fatal {
    fatal(format!("the file cannot be read: {cause}"), "check its permissions and its storage")
}

pub fn changed() -> Fatal {
    fatal(
        "the file changed while it was being read",
        "wait for the build or the download to finish, then check again",
    )
}

pub fn truncated(evidence: impl Display) -> Fatal {
    fatal(format!("the archive is truncated: {evidence}"), COPY_AGAIN)
}

pub fn corrupt(evidence: impl Display) -> Fatal {
    fatal(format!("the archive is corrupt: {evidence}"), COPY_AGAIN)
}

pub fn past_limit(limit: impl Display) -> Fatal {
    fatal(
        format!("the archive is past the limit of {limit}, so it was not checked"),
        "leave out what was included by mistake, or split the distribution",
    )
}

/// Says what a file is that is not the archive that its name promises, from its first bytes.
pub fn wrong_format(expected: Format, head: &[u8]) -> Fatal {
    const REBUILD: &str = "build it with a Python build backend; renaming does not convert a file";
    let text = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start();
    let (actual, help) = match head {
        [] => return fatal("the file is empty", COPY_AGAIN),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => ("a zip archive", REBUILD),
        [0x1f, 0x8b, ..] => ("a gzip file, such as a `.tar.gz`", REBUILD),
        [b'B', b'Z', b'h', ..] => ("a bzip2 file", REBUILD),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => ("an xz file", REBUILD),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => ("a Zstandard file", REBUILD),
        _ if head.get(257..262) == Some(b"ustar") => ("an uncompressed tar archive", REBUILD),
        _ if text.starts_with(b"version https://git-lfs") => {
            ("a Git LFS pointer", "fetch the real file with `git lfs pull`")
        }
        _ if text.starts_with(b"<") => (
            "an HTML or XML page",
            "a download saved the server's error or login page; check the address and credentials",
        ),
        _ if head.iter().all(|byte| *byte >= b' ' || byte.is_ascii_whitespace()) => {
            ("text", COPY_AGAIN)
        }
        _ => ("data in an unknown format", COPY_AGAIN),
    };
    let expected = match expected {
        Format::Zip => "a zip archive",
        Format::TarGz => "a gzipped tar archive",
    };
    fatal(format!("the file is not {expected}: it is {actual}"), help)
}

/// A read of the file itself failed. Offsets are checked first, so an early end means it shrank.
impl From<io::Error> for Fatal {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { changed() } else { unreadable(error) }
    }
}
