//! What the headers of a native binary say about it.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Native {
    pub format: BinaryFormat,
    /// Several in a universal Mach-O file.
    pub architectures: Vec<Architecture>,
    pub role: Role,
    /// The C library that an ELF file is linked against, where it names one.
    pub libc: Option<Libc>,
    /// It names a `PyInit_*` or `PyModExport_*` function, as an extension module must.
    pub names_module_hook: bool,
    /// Bytes of embedded debug information.
    pub debug_size: u64,
}

impl Native {
    pub fn new(format: BinaryFormat, architectures: Vec<Architecture>, role: Role) -> Self {
        Self { format, architectures, role, libc: None, names_module_hook: false, debug_size: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryFormat {
    Elf,
    MachO,
    Pe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Library,
    Executable,
    /// An object file, a core dump or separate debug information.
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
        let architectures: Vec<_> = self.architectures.iter().map(|each| each.name()).collect();
        let role = match self.role {
            Role::Library => "shared library",
            Role::Executable => "executable",
            Role::Other => "object file",
        };
        write!(formatter, "{} {} {role}", self.format.name(), architectures.join("+"))
    }
}
