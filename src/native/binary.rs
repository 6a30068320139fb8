//! What the headers and tables of a native binary say about it.

use std::fmt;

/// What the name of a module's initialisation function starts with. The last is cffi's for PyPy.
pub(super) const MODULE_HOOKS: [&str; 5] =
    ["PyInit_", "PyInitU_", "PyModExport_", "PyModExportU_", "_cffi_pypyinit_"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Native {
    pub format: BinaryFormat,
    /// One, or several in a universal Mach-O file.
    pub slices: Vec<Slice>,
}

/// The code for one architecture.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Slice {
    pub architecture: Architecture,
    pub role: Role,
    pub condition: Condition,
    /// The name under which a loader knows it once loaded: its `SONAME` or install name.
    pub own_name: Option<String>,
    pub needed: Vec<Needed>,
    /// As written, with `$ORIGIN` or `@loader_path`.
    pub search_paths: Vec<String>,
    /// They come from `DT_RUNPATH`, which glibc does not apply to the needs of what is needed.
    pub has_runpath: bool,
    pub symbol_versions: Vec<SymbolVersion>,
    /// The names in the style of Python's C API that it cannot load without. Sorted.
    pub python_imports: Vec<String>,
    /// Those that it defines for others, such as a module's `PyInit_*`. Sorted.
    pub python_exports: Vec<String>,
    pub minimum_macos: Option<SystemVersion>,
    pub has_executable_stack: bool,
    /// Bytes of embedded debug information.
    pub debug_size: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Condition {
    #[default]
    Sound,
    /// The file ends before what the loader maps of it does.
    Truncated,
    /// Its tables are malformed or past a limit, so the lists of names may lack some.
    Unread,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Needed {
    pub name: String,
    /// A weak link or a delayed import: the binary loads without it.
    pub is_optional: bool,
}

/// Such as `GLIBC_2.34` of `libc.so.6`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolVersion {
    pub library: String,
    pub name: String,
}

/// A release of glibc or macOS: major and minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SystemVersion(pub u32, pub u32);

impl Native {
    pub fn role(&self) -> Role {
        self.slices.first().map_or(Role::Other, |slice| slice.role)
    }

    pub fn architectures(&self) -> impl Iterator<Item = Architecture> {
        self.slices.iter().map(|slice| slice.architecture)
    }

    /// The C library that an ELF file is linked against, where it names one.
    pub fn libc(&self) -> Option<Libc> {
        let mut needed = self.slices.iter().flat_map(|slice| &slice.needed);
        needed.find_map(|needed| match needed.name.as_str() {
            "libc.so.6" => Some(Libc::Glibc),
            name => name.starts_with("libc.musl-").then_some(Libc::Musl),
        })
    }

    pub fn debug_size(&self) -> u64 {
        self.slices.iter().map(|slice| slice.debug_size).sum()
    }

    /// Whether it exports an initialisation function, for a module of any name.
    pub fn has_module_hook(&self) -> bool {
        self.slices.iter().any(|slice| slice.module_hooks().next().is_some())
    }
}

impl Slice {
    /// Each initialisation function, with the name of the module that it is for.
    pub fn module_hooks(&self) -> impl Iterator<Item = (&str, &str)> {
        self.python_exports.iter().filter_map(|export| {
            let module = MODULE_HOOKS.iter().find_map(|prefix| export.strip_prefix(prefix))?;
            Some((export.as_str(), module))
        })
    }

    /// The libraries without which it does not load.
    pub fn required(&self) -> impl Iterator<Item = &str> {
        self.needed.iter().filter(|needed| !needed.is_optional).map(|needed| needed.name.as_str())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryFormat {
    Elf,
    MachO,
    Pe,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Architecture {
    X86,
    X86_64,
    Arm,
    Arm64,
    PowerPc,
    PowerPc64,
    PowerPc64Le,
    S390x,
    RiscV64,
    LoongArch64,
    /// A GPU, a microcontroller, a virtual machine or a processor that no wheel tag names.
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    Library,
    Executable,
    /// An object file, a core dump or separate debug information.
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Libc {
    Glibc,
    Musl,
}

impl BinaryFormat {
    pub fn name(self) -> &'static str {
        match self {
            Self::Elf => "ELF",
            Self::MachO => "Mach-O",
            Self::Pe => "PE",
        }
    }
}

impl Architecture {
    pub fn name(self) -> &'static str {
        match self {
            Self::X86 => "x86",
            Self::X86_64 => "x86-64",
            Self::Arm => "ARM",
            Self::Arm64 => "ARM64",
            Self::PowerPc => "PowerPC",
            Self::PowerPc64 => "ppc64",
            Self::PowerPc64Le => "ppc64le",
            Self::S390x => "s390x",
            Self::RiscV64 => "riscv64",
            Self::LoongArch64 => "loongarch64",
            Self::Other => "other-architecture",
        }
    }
}

impl Libc {
    pub fn name(self) -> &'static str {
        match self {
            Self::Glibc => "glibc",
            Self::Musl => "musl",
        }
    }
}

impl fmt::Display for Native {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let architectures: Vec<_> = self.architectures().map(Architecture::name).collect();
        let role = match self.role() {
            Role::Library => "shared library",
            Role::Executable => "executable",
            Role::Other => "object file",
        };
        write!(formatter, "{} {} {role}", self.format.name(), architectures.join("+"))
    }
}

impl fmt::Display for SystemVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.0, self.1)
    }
}
