//! What is kept of a source file. None of it depends on where the file is installed.

use compact_str::CompactString;

use super::Unparsed;
use super::program::Program;
use crate::targets::{Targets, Truth};

pub type Name = CompactString;

#[derive(Clone, Debug, Default)]
pub struct Source {
    pub program: Program,
    /// Those outside functions come first, in the order they stand in.
    pub imports: Vec<Import>,
    /// Dotted names reached as attributes of an imported name; only with [`Detail::attributes`].
    pub attributes: Vec<Import>,
    pub hooks: Vec<Hook>,
    /// Where it imports a computed name: the strings that could be that name.
    pub possible_imports: Vec<Name>,
    /// Modules that it asks for by name, as with `find_spec("x")` or `import_optional("x")`.
    pub probes: Vec<Name>,
    /// Projects that its prose tells the reader of, if it has an import in a function.
    pub recommended: Vec<Name>,
    pub version_specific: Vec<VersionSpecificUse>,
    /// The first invalid escape sequence, and how many there are.
    pub invalid_escapes: Option<(char, Site, usize)>,
    /// Names of the standard library that it assigns, as a polyfill does.
    pub patched: Vec<Name>,
    pub body: Body,
    /// With this, all else is empty.
    pub unparsed: Option<Box<Unparsed>>,
    /// The lines that sites point at, each ended by `\n`.
    pub(super) excerpts: String,
}

impl Source {
    pub fn unparsed(reason: Unparsed) -> Self {
        Self { unparsed: Some(Box::new(reason)), body: Body::Code, ..Self::default() }
    }

    pub fn excerpt(&self, site: Site) -> &str {
        self.excerpts[site.excerpt as usize..].lines().next().unwrap_or_default()
    }
}

/// Facts that cost time or memory, and that few runs need.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    pub attributes: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Body {
    /// Comments and a docstring at most.
    #[default]
    Empty,
    /// Declares a namespace package in the manner of `pkgutil` or `pkg_resources`.
    NamespaceDeclaration,
    Code,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub line: u32,
    pub(super) excerpt: u32,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub anchor: Anchor,
    /// Empty in `from . import x`.
    pub module: Name,
    /// What `from` takes; `*` for a star.
    pub names: Box<[Name]>,
    pub when: When,
    pub site: Site,
}

impl Import {
    pub fn is_star(&self) -> bool {
        self.names.first().is_some_and(|name| name == "*")
    }
}

/// What a module name is relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    Absolute,
    /// So many dots, from the importer's package.
    Package(u8),
    /// So many dots, from the importer's `__name__`.
    OwnName(u8),
}

/// Where something stands in its file. Whether it really runs is for the executor to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct When {
    pub timing: Timing,
    pub guard: Guard,
    /// The conditions around it.
    pub holds: Truth,
}

impl When {
    pub const ALWAYS: Self =
        Self { timing: Timing::ImportTime, guard: Guard::None, holds: Truth::TRUE };

    /// Where importing the module certainly runs this, with nothing to catch its failure.
    pub fn certain(self) -> Targets {
        match (self.timing, self.guard) {
            (Timing::ImportTime, Guard::None) => self.holds.certain,
            _ => Targets::NONE,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Timing {
    ImportTime,
    /// In a function, or a `lazy import`.
    Deferred,
    /// Under `if __name__ == "__main__"`.
    Main,
    /// Under `if TYPE_CHECKING`.
    Typing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Guard {
    None,
    /// A handler catches `ImportError`, only to raise or exit.
    Reraised,
    /// A handler catches `ImportError`, or a test for the module's presence comes first.
    Handled,
}

/// Code that changes how imports are found.
#[derive(Clone, Debug)]
pub struct Hook {
    pub kind: HookKind,
    pub timing: Timing,
    pub site: Site,
}

impl Hook {
    /// `sys.modules[__name__] = ...`.
    pub fn replaces_its_module(&self) -> bool {
        matches!(&self.kind, HookKind::Alias(key) if key.from_own_name && key.prefix.is_empty())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HookKind {
    SysPath,
    PackagePath,
    Finder,
    /// A write to `sys.modules`.
    Alias(Key),
}

/// What is known of a string.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Key {
    pub prefix: Name,
    /// The prefix is all of it.
    pub complete: bool,
    /// It starts with `__name__` or `__package__`.
    pub from_own_name: bool,
}

/// Code that some Pythons cannot run.
#[derive(Clone, Debug)]
pub struct VersionSpecificUse {
    pub kind: UseKind,
    /// The syntax, expression or name, as a message shows it.
    pub what: Name,
    /// The Pythons that have it.
    pub supported: Targets,
    /// Where it fails, if it is reached.
    pub fails_on: Targets,
    /// Where running its function or module reaches it for certain, under no handler.
    pub unguarded: Targets,
    pub timing: Timing,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UseKind {
    Syntax,
    /// A type that is evaluated in an annotation.
    Annotation,
    /// A type that is evaluated elsewhere.
    Expression,
    /// A name of the standard library.
    Name,
    /// A keyword argument of the standard library.
    Keyword,
}
