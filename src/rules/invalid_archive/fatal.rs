//! The words for why an archive cannot be read at all.

use super::{WHOLE_ARCHIVE, clip};
use crate::archive::Format;
use crate::archive::fatal::{Corruption, Fatal, HeldWhole, Limit, Resemblance, Truncation};
use crate::archive::limits::{EXPANSION_RATIO, show_size};
use crate::findings::Problem;

const COPY_AGAIN: &str = "build it again, or fetch it again if this is a copy";

pub fn problem(fatal: &Fatal) -> Problem {
    const CHECK_STORAGE: &str = "check its permissions and its storage";
    let unchecked =
        |path: &str, why: &str| Problem::new(path, format!("`{path}` cannot be checked: {why}"));
    let (message, help) = match fatal {
        Fatal::Unreadable(cause) => (format!("the file cannot be read: {cause}"), CHECK_STORAGE),
        Fatal::NotAFile => {
            ("the file cannot be read: it is not a regular file".into(), CHECK_STORAGE)
        }
        Fatal::Changed => (
            "the file changed while it was being read".into(),
            "wait for the build or the download to finish, then check again",
        ),
        Fatal::Empty => ("the file is empty".into(), COPY_AGAIN),
        Fatal::WrongFormat { expected, actual } => wrong_format(*expected, *actual),
        Fatal::Truncated(how) => {
            (format!("the archive is truncated: {}", truncation(how)), COPY_AGAIN)
        }
        Fatal::Corrupt(how) => (format!("the archive is corrupt: {}", corruption(how)), COPY_AGAIN),
        Fatal::PastLimit(which, value) => (
            format!(
                "the archive is past the limit of {}, so it was not checked",
                limit(*which, *value)
            ),
            "leave out what was included by mistake, or split the distribution",
        ),
        Fatal::LargeMember { path, limit, kind } => {
            let kind = match kind {
                HeldWhole::Source => "Python file",
                HeldWhole::FileList => "list of files",
                HeldWhole::Metadata => "metadata file",
            };
            return unchecked(
                path,
                &format!("it is past the limit of {} for one {kind}", show_size(*limit)),
            );
        }
        Fatal::ComplexSource { path, reason } => return unchecked(path, reason),
        Fatal::Panic { file_name } => {
            return Problem::new(file_name, "wheelgate failed while reading it")
                .help("this is a bug in wheelgate; please report it");
        }
    };
    Problem::new(WHOLE_ARCHIVE, message).help(help)
}

fn wrong_format(expected: Format, actual: Resemblance) -> (String, &'static str) {
    const REBUILD: &str = "build it with a Python build backend; renaming does not convert a file";
    let (actual, help) = match actual {
        Resemblance::Zip => ("a zip archive", REBUILD),
        Resemblance::Gzip => ("a gzip file, such as a `.tar.gz`", REBUILD),
        Resemblance::Bzip2 => ("a bzip2 file", REBUILD),
        Resemblance::Xz => ("an xz file", REBUILD),
        Resemblance::Zstandard => ("a Zstandard file", REBUILD),
        Resemblance::Tar => ("an uncompressed tar archive", REBUILD),
        Resemblance::LfsPointer => ("a Git LFS pointer", "fetch the real file with `git lfs pull`"),
        Resemblance::Markup => (
            "an HTML or XML page",
            "a download saved the server's error or login page; check the address and credentials",
        ),
        Resemblance::Text => ("text", COPY_AGAIN),
        Resemblance::Unknown => ("data in an unknown format", COPY_AGAIN),
    };
    let expected = match expected {
        Format::Zip => "a zip archive",
        Format::TarGz => "a gzipped tar archive",
    };
    (format!("the file is not {expected}: it is {actual}"), help)
}

fn truncation(how: &Truncation) -> String {
    match how {
        Truncation::NoZipEnd => "it starts as a zip, and has no end record".into(),
        Truncation::Gzip => "its gzip data ends early".into(),
        Truncation::AfterTarHeader => {
            "the tar ends with the header of a member that is absent".into()
        }
        Truncation::InTarHeader(last) => format!("the tar ends {}", after(last.as_deref())),
        Truncation::InTarMember(path) => format!("the tar ends inside `{}`", clip(path)),
    }
}

fn corruption(how: &Corruption) -> String {
    match how {
        Corruption::DirectoryMisplaced => {
            "its central directory is not where its end record says".into()
        }
        Corruption::Directory => "its central directory is damaged".into(),
        Corruption::SpansFiles => "it is one part of a zip that spans several files".into(),
        Corruption::NoZip64End => "its zip64 end record is missing".into(),
        Corruption::Gzip => "its gzip data is damaged or fails its checksum".into(),
        Corruption::EmptyGzip => "its gzip data is empty".into(),
        Corruption::NoTarInGzip => "its gzip data does not hold a tar archive".into(),
        Corruption::Tar(last) => {
            format!("the tar is damaged or cut short {}", after(last.as_deref()))
        }
        Corruption::PaxHeader => "a pax header is malformed".into(),
        Corruption::PaxSize(path) => {
            format!("the pax and tar headers of `{}` give different sizes", clip(path))
        }
    }
}

fn after(last: Option<&str>) -> String {
    last.map_or("before its first member".to_owned(), |path| format!("after `{}`", clip(path)))
}

fn limit(which: Limit, value: u64) -> String {
    let (size, ratio) = (show_size(value), format!("at an expansion ratio over {EXPANSION_RATIO}"));
    match which {
        Limit::Members => format!("{value} members"),
        Limit::Folders => format!("{value} folders"),
        Limit::PathLength => format!("{value} bytes in one path"),
        Limit::PathDepth => format!("{value} levels in one path"),
        Limit::AllPaths => format!("{size} of paths"),
        Limit::AllFolders => format!("{size} of folders' paths"),
        Limit::Unpacked => format!("{size} unpacked"),
        Limit::Expansion => format!("{size} unpacked {ratio}"),
        Limit::ParsedExpansion => format!("{size} of source and metadata {ratio}"),
        Limit::TarHeader => format!("{size} in one tar header"),
        Limit::TarHeaders => format!("{value} extension headers for one member"),
        Limit::TarMember => format!("{size} in one tar member"),
        Limit::LinkLookups => format!("{size} of paths to resolve links"),
    }
}
