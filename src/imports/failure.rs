//! Why an import fails.

use crate::model::ModuleId;
use crate::python::Name;
use crate::targets::Targets;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// One of the distribution's own modules, below `parent`, is not shipped.
    OwnModule {
        name: Name,
        parent: Option<ModuleId>,
        /// It is asked for as a name in its package.
        is_taken: bool,
    },
    /// With its place in [`super::Dependencies::needs`].
    ThirdParty(usize),
    /// A module or a name of the standard library that only these Pythons have.
    Stdlib {
        name: Name,
        supported: Targets,
        /// For a top-level module, the need that a backport would meet.
        need: Option<usize>,
    },
    /// A module of the standard library that some platform lacks.
    Platform(Name),
    /// With its place in the module's [`crate::python::Source::version_specific`].
    VersionSpecific(ModuleId, usize),
    Unparsed(ModuleId),
    Name(MissingName),
    /// Another distribution of the run lacks this module, or else this name in one.
    Sibling {
        /// Its name and version.
        release: Name,
        name: Name,
        is_module: bool,
    },
    /// `importlib.metadata` is asked about a project that is not installed.
    Project(Name),
    /// With its path from `site-packages`.
    File(Name),
    /// The author's own `raise` or exit, with the name of the class.
    Raise(Name),
    /// Code that cannot work, with the dotted name of what it misuses.
    Misuse(Name, Misuse),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MissingName {
    /// The dotted name of the module or class that lacks it.
    pub owner: Name,
    pub name: Name,
    pub why: Absence,
    /// It is wanted because `__all__` lists it.
    pub is_exported: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Absence {
    NeverDefined,
    TypingOnly,
    /// It is defined, or set to `None`, after an import of this need has failed.
    FailedImport(Option<usize>),
    /// The definition on this line has not run yet.
    Later(u32),
    /// The definition on this line does not run here, or is deleted again.
    Skipped(u32),
    /// Its module is still running further up the chain.
    Circular,
    /// It is a submodule that nothing has imported.
    NotImported,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Misuse {
    MissingArgument(Name),
    UnknownKeyword(Name),
    TooManyArguments,
    /// A class is instantiated that lacks this method.
    Abstract(Name),
    /// `super().__init__` is given arguments, and is `object`'s.
    NoInitializer,
    NotGeneric,
    /// `Class | "Other"`.
    QuotedUnion,
}

bitflags::bitflags! {
    /// The classes of exception that the executor tells apart.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Exceptions: u16 {
        const MODULE_NOT_FOUND = 1;
        const IMPORT = 1 << 1;
        const PACKAGE_NOT_FOUND = 1 << 2;
        const NAME = 1 << 3;
        const ATTRIBUTE = 1 << 4;
        const TYPE = 1 << 5;
        const SYNTAX = 1 << 6;
        const FILE_NOT_FOUND = 1 << 7;
        const KEY = 1 << 8;
        const EXIT = 1 << 9;
        const OTHER = 1 << 10;
    }
}

impl Exceptions {
    /// Those that `except` with a class of the standard library catches; `None` for any other.
    pub fn caught_by(class: &str) -> Option<Self> {
        let not_found = Self::MODULE_NOT_FOUND | Self::PACKAGE_NOT_FOUND;
        Some(match crate::dotted::last(class) {
            "BaseException" => Self::all(),
            "Exception" => !Self::EXIT,
            "ImportError" => not_found | Self::IMPORT,
            "ModuleNotFoundError" => not_found,
            "PackageNotFoundError" | "DistributionNotFound" => Self::PACKAGE_NOT_FOUND,
            "NameError" => Self::NAME,
            "AttributeError" => Self::ATTRIBUTE,
            "TypeError" => Self::TYPE,
            "SyntaxError" => Self::SYNTAX,
            "FileNotFoundError" | "OSError" | "IOError" | "EnvironmentError" | "WindowsError"
            | "error" => Self::FILE_NOT_FOUND,
            "KeyError" | "LookupError" => Self::KEY,
            "SystemExit" => Self::EXIT,
            _ => return None,
        })
    }

    /// The one that `raise` with a class of the standard library raises.
    pub fn raised_by(class: &str) -> Self {
        match crate::dotted::last(class) {
            "ImportError" => Self::IMPORT,
            "ModuleNotFoundError" => Self::MODULE_NOT_FOUND,
            "Exception" | "BaseException" | "error" => Self::OTHER,
            _ => Self::caught_by(class).unwrap_or(Self::OTHER),
        }
    }
}
