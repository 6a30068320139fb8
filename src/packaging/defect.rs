//! What the readers find wrong. Text is as the artifact has it; the rules have the words.

use std::collections::BTreeSet;

use super::{Impossibility, Tag};
use crate::member::Kind;

/// A defect, with as much of its place as is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located<T> {
    pub defect: T,
    pub member: Option<String>,
    /// With its text, which is empty where it is not to be shown.
    pub line: Option<(u32, String)>,
}

impl<T> Located<T> {
    pub fn anywhere(defect: T) -> Self {
        Self { defect, member: None, line: None }
    }

    pub fn in_file(defect: T, member: &str) -> Self {
        Self { defect, member: Some(member.to_owned()), line: None }
    }

    pub fn at(defect: T, member: &str, line: u32, text: impl Into<String>) -> Self {
        Self { line: Some((line, text.into())), ..Self::in_file(defect, member) }
    }
}

/// What any text file can have wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextFault {
    ByteOrderMark,
    NotUtf8,
    /// It has more lines and items than this.
    TooLong(usize),
}

/// A breach of the specifications.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Violation {
    Text(TextFault),
    Layout(LayoutFault),
    WheelFile(WheelFileFault),
    EntryPoint(EntryPointFault),
    Metadata(MetadataFault),
    /// `text` is the whole requirement, and `name` what could be read of its project.
    Requirement {
        text: String,
        name: Option<String>,
        fault: RequirementFault,
    },
}

/// In an artifact's name, folders and files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LayoutFault {
    FileName {
        kind: Kind,
        name: String,
        fault: FileNameFault,
    },
    /// The metadata's `Name` or `Version` is not the file name's.
    Renamed {
        field: &'static str,
        stated: String,
        named: String,
    },
    MisnamedFolder {
        folder: String,
        expected: String,
    },
    ImpossibleTag(Tag, Impossibility),
    NoDistInfo,
    SecondFolder {
        suffix: &'static str,
        folder: String,
    },
    DistInfoLacks(&'static str),
    ReservedFolder(String),
    Signature(String),
    InstallerFile(String),
    FolderInScripts,
    /// An entry of `.data` that is no install scheme.
    NoScheme(String),
    NoTopFolder,
    NoPkgInfo,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileNameFault {
    Parts,
    Name(String),
    Version(String),
    NoVersion,
    Build(String),
    Tags(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WheelFileFault {
    Lacks(Vec<&'static str>),
    /// With the major version, if it is a version at all.
    Version(String, Option<u32>),
    Purelib(String),
    Tags {
        stated: BTreeSet<Tag>,
        named: BTreeSet<Tag>,
    },
    Build {
        stated: Option<String>,
        named: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EntryPointFault {
    BeforeAnyGroup,
    MalformedLine,
    MisspeltScriptGroup { group: String, meant: String },
    UndottedGroup(String),
    ScriptWithPath(String),
    TwoTargets(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MetadataFault {
    Lacks(Vec<&'static str>),
    Repeated(&'static str),
    Value {
        field: &'static str,
        value: String,
        fault: ValueFault,
    },
    /// The headers end at a stray line, or else at a blank one, before the field `hidden`.
    EndsEarly {
        at_stray_line: bool,
        hidden: Option<&'static str>,
    },
    TooOldForWheel,
    /// With the limit in bytes.
    LongRequiresPython(usize),
    ClashingExtras(String, String),
    UndeclaredExtra(String),
    NameAndNamespace(String),
    ProvidesOnlyOthers,
    TwoLicenseFields,
    MissingLicenseFile(Kind, String),
    LicenseFileNotUtf8(String),
}

/// In the value of one field. A `String` is the reason that its parser gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueFault {
    UnknownFormat,
    RefusedFormat,
    Name,
    Version,
    SeveralLines,
    NoSuchField,
    NeverDynamic,
    ContentType,
    Charset,
    MarkdownVariant,
    Extra,
    UnnormalizedExtra,
    Spdx(String),
    AbsolutePath,
    Backslash,
    LeavesProject,
    ImportName,
    Specifiers(String),
    NoPython,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RequirementFault {
    /// With the reason that the parser gives.
    Syntax(String),
    BoundsCross,
    /// With the comparison, for which pip raises an exception.
    UndefinedMarker(String),
    /// With the comparison, on which installers disagree.
    AmbiguousMarker(String),
}

/// What is legal, and yet refused by the public index or by twine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    Platform(String),
    WheelName {
        stem: String,
        fault: WheelNameFault,
    },
    /// With the only stem that it may have.
    SdistName(String),
    RepeatedGroup(String),
    RepeatedEntryPoint(String),
    ScriptName(String),
    UnknownField(String),
    NewerField {
        field: &'static str,
        since: (u32, u32),
        declared: (u32, u32),
    },
    Value {
        field: &'static str,
        value: String,
        fault: RefusedValue,
    },
    /// With the limit in characters.
    LongSummary(usize),
    TwoDescriptions,
    /// With the project.
    DirectUrl(String),
    ProjectUrl(String, ProjectUrlFault),
    Classifier(String, ClassifierFault),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WheelNameFault {
    Spelling {
        written: String,
        normal: String,
    },
    Extension,
    UnlikeFolder(String),
    ControlCharacter,
    /// With the limit in bytes.
    TooLong(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RefusedValue {
    UnofficialFormat,
    NewFormat,
    StandardModule,
    LocalVersion,
    Email,
    Url,
    Requirement,
    Extra,
    /// With the canonical spelling.
    LicenseSpelling(String),
    LicenseFileName,
    Keyword,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProjectUrlFault {
    Malformed,
    Repeated,
    /// With the limit in characters.
    LongLabel(usize),
    NotWeb,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassifierFault {
    Deprecated,
    Private,
    Unknown,
    /// An unknown version of something known, which the list may have gained since.
    UnknownVersion,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RecordDefect {
    Text(TextFault),
    /// At the first row that has it.
    Row(RowFault),
    /// `is_one_of_many` where so many files have this mismatch that they share a cause.
    File {
        mismatch: Mismatch,
        path: String,
        is_one_of_many: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RowFault {
    Columns,
    Size,
    Backslash,
    HashSyntax,
    WeakAlgorithm(String),
    UnknownAlgorithm(String),
    /// With the algorithm.
    MalformedDigest(String),
    Hexadecimal,
    PaddedBase64,
    StandardBase64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch {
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
