//! The words for each fault that leaves an archive readable.

use crate::archive::Fault;

const STAY_INSIDE: &str = "include only files inside the project, by relative paths";
/// The help for a fault that no build backend produces.
const REPACK: &str =
    "build it again, and do not edit or repack it with a general-purpose archiver afterwards";
const INCLUDE_ONCE: &str = "make the build configuration include the file once";
const RENAME: &str = "rename the file";
const DAMAGED: &str = "build the archive again, or fetch it again if this is a copy";
const SHIP_TARGET: &str = "ship the file itself instead of the link, or leave the link out";

/// What is wrong, and the advice. For a member, the first continues a sentence that its path begins.
pub fn words(fault: Fault) -> (&'static str, &'static str) {
    use Fault::*;
    match fault {
        Absolute => {
            ("is an absolute path, so it would unpack outside the destination", STAY_INSIDE)
        }
        Climbs => ("has a `..` component, so it could unpack outside the destination", STAY_INSIDE),
        HoldsNul => (
            "has a NUL byte in its name, where some readers cut the name and others do not",
            REPACK,
        ),
        Nameless => ("is a file with no name", REPACK),
        FileAndFolder => (
            "is both a folder and a file or link, so it cannot be unpacked safely",
            "rename or remove one of the two",
        ),
        Duplicate => {
            ("is stored more than once, and readers disagree on which copy counts", INCLUDE_ONCE)
        }
        SameTwice => ("is stored more than once, with the same contents", INCLUDE_ONCE),
        FolderWithData => {
            ("is a folder or link that holds data, which readers treat differently", REPACK)
        }
        SpecialFile => (
            "is a device, pipe or other special file, which is unsafe to unpack",
            "ship regular files only",
        ),
        ZipTrailingBytes => ("bytes follow the zip's end record, which PyPI refuses", REPACK),
        ShortComment => {
            ("the zip's comment is shorter than its end record says, which PyPI refuses", REPACK)
        }
        CountsDiffer => {
            ("the zip's end record gives two different member counts, which PyPI refuses", REPACK)
        }
        ExtensibleData => ("the zip64 end record has extensible data, which PyPI refuses", REPACK),
        EndsDisagree => (
            "the zip's end record and its zip64 end record disagree, so readers list different members",
            REPACK,
        ),
        WrongCount => (
            "the zip's end record has the wrong member count, so readers list different members",
            REPACK,
        ),
        Backslash => (
            "has a backslash in its name, which separates folders only on Windows",
            "write paths in the archive with `/`",
        ),
        SymbolicLink => (
            "is a symbolic link, which installers unpack as a file that holds the target's path",
            "ship a copy of the target instead",
        ),
        DottedMetadata => {
            ("is stored with a leading `./`, where pip does not find a wheel's metadata", REPACK)
        }
        Encrypted => ("is encrypted, so installers cannot read it", REPACK),
        TooNew => ("needs a zip feature that Python does not have", REPACK),
        OtherMethod => (
            "was not checked, as PyPI and some installers refuse its compression method",
            "compress members with deflate, or store them",
        ),
        Comment => ("has a comment in the zip, which PyPI refuses", REPACK),
        RepeatedExtra => {
            ("has two zip64 or Unicode path fields, and readers disagree on which counts", REPACK)
        }
        ZipNotUtf8 => (
            "has a name that is marked as UTF-8 and is not, so Python cannot open the archive",
            RENAME,
        ),
        UnmarkedUtf8 => {
            ("has a name that is not marked as UTF-8, so Python unpacks it as another", REPACK)
        }
        LegacyEncoding => ("has a name that is not stored as UTF-8, which PyPI refuses", REPACK),
        ControlCharacter => ("has a control character in its name, which PyPI refuses", RENAME),
        SecondName => {
            ("has a second name in a Unicode path field, which only some readers use", REPACK)
        }
        NoHeader => ("is corrupt: it is not where the central directory says", REPACK),
        Overlaps => ("overlaps the next record in the zip, as in a zip bomb", REPACK),
        OtherName => ("has another name in its local header than in the central directory", REPACK),
        OtherEncoding => (
            "has another method or flags in its local header than in the central directory",
            REPACK,
        ),
        OtherContents => (
            "has another size or checksum in its local header than in the central directory",
            REPACK,
        ),
        OtherDescriptor => (
            "has a data descriptor that is missing or disagrees with the central directory",
            REPACK,
        ),
        Descriptor => (
            "is written with a data descriptor, which PyPI refuses",
            "write the zip to a seekable file and not to a stream, or repack it with `wheel pack`",
        ),
        OddExtra => ("has a malformed or repeated extra field, which PyPI refuses", REPACK),
        HiddenAfter => (
            "is followed by a member that the central directory does not list, and that streaming readers unpack",
            REPACK,
        ),
        StrayAfter => ("is followed by bytes that belong to no member, which PyPI refuses", REPACK),
        HiddenBefore => (
            "the zip starts with a member that its central directory does not list, and that streaming readers unpack",
            REPACK,
        ),
        StrayBefore => ("bytes precede the zip's first member, which PyPI refuses", REPACK),
        BadStream => ("is corrupt: its compressed data cannot be inflated", DAMAGED),
        BadSize => ("is corrupt: it does not unpack to the size that the zip declares", DAMAGED),
        BadChecksum => ("is corrupt: its contents do not match its CRC-32 checksum", DAMAGED),
        UnusedInput => (
            "has bytes after its compressed data, which streaming readers take for a record",
            REPACK,
        ),
        Disagrees => {
            ("the zip is ambiguous: Python and other readers find different members in it", REPACK)
        }
        ExpandsTooFar => (
            "PyPI takes a zip that unpacks to over 64 MiB and 50 times its size for a bomb",
            "leave out the highly repetitive files, or generate them at run time",
        ),
        FolderTwice => ("is a folder that is stored twice, which PyPI refuses", REPACK),
        SeveralMembers => (
            "the tar continues in a second gzip member, which Python reads and some other readers do not",
            REPACK,
        ),
        TarTrailingBytes => (
            "bytes follow the end of the gzip data; Python ignores them, but `gzip` complains",
            REPACK,
        ),
        AlsoZip => ("the file is both a tar and a zip archive, which PyPI refuses", REPACK),
        NoEndMarker => ("the tar has no end marker, so it may have been cut short", REPACK),
        DataAfterEnd => {
            ("data follows the tar's end marker, where only some readers look for members", REPACK)
        }
        GlobalOverride => (
            "a global pax header sets a path or size for all members, which only some readers apply",
            REPACK,
        ),
        Conflict => (
            "has two different paths, targets or sizes, and readers disagree on which counts",
            REPACK,
        ),
        TarNotUtf8 => ("has a name that is not UTF-8", "rename the file"),
        Sparse => (
            "is stored as a sparse file, which PyPI refuses, and was not checked",
            "create the archive without `--sparse`",
        ),
        Escapes => {
            ("is a link that leads out of the archive, which is unsafe to unpack", SHIP_TARGET)
        }
        Loops => ("is a link that leads in a circle", SHIP_TARGET),
        Dangles => ("is a link to something that is not in the archive", SHIP_TARGET),
        NoOriginal => ("is a hard link to no earlier file, so it cannot be unpacked", SHIP_TARGET),
        TooLarge => (
            "the file is larger than PyPI accepts by default",
            "make it smaller, or allow this finding if the project has been granted a higher limit",
        ),
    }
}
