//! What a wheel's tags promise that its native code can run on.

use std::fmt;

use super::suffix::Suffix;
use crate::model::Distribution;
use crate::native::{Architecture, BinaryFormat, Libc, Native, Slice};
use crate::packaging::Tag;
use crate::targets::Python;

/// A system, as far as a tag or a file name tells. What is `None` is not known, and never conflicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Machine {
    pub format: Option<BinaryFormat>,
    pub architecture: Option<Architecture>,
    pub libc: Option<Libc>,
}

impl Machine {
    pub fn conflicts_with(self, other: Self) -> bool {
        fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
            a.is_some() && b.is_some() && a != b
        }
        differ(self.format, other.format)
            || differ(self.architecture, other.architecture)
            || differ(self.libc, other.libc)
    }

    pub fn slice_of(self, native: &Native) -> Option<&Slice> {
        let (format, libc) = (Some(native.format), native.libc());
        let fits = |slice: &&Slice| {
            !self.conflicts_with(Self { format, architecture: Some(slice.architecture), libc })
        };
        native.slices.iter().find(fits)
    }

    pub fn loads(self, native: &Native) -> bool {
        self.slice_of(native).is_some()
    }

    /// A program, unlike a library, may also run in a compatibility mode or under emulation.
    pub fn runs(self, native: &Native) -> bool {
        let also: &[Architecture] = match (self.format, self.architecture) {
            (_, Some(Architecture::X86_64)) => &[Architecture::X86],
            (Some(BinaryFormat::Pe), Some(Architecture::Arm64)) => {
                &[Architecture::X86, Architecture::X86_64]
            }
            _ => &[],
        };
        self.loads(native)
            || also.iter().any(|other| Self { architecture: Some(*other), ..self }.loads(native))
    }

    /// The machines that a platform tag stands for: two for `universal2`.
    pub fn of_platform(platform: &str) -> Vec<Self> {
        let (format, libc) = match platform.split('_').next().unwrap_or(platform) {
            "win" | "win32" | "mingw" => (Some(BinaryFormat::Pe), None),
            "macosx" | "ios" => (Some(BinaryFormat::MachO), None),
            "musllinux" => (Some(BinaryFormat::Elf), Some(Libc::Musl)),
            "linux" | "android" => (Some(BinaryFormat::Elf), None),
            family if family.starts_with("manylinux") => {
                (Some(BinaryFormat::Elf), Some(Libc::Glibc))
            }
            _ => return vec![Self::default()],
        };
        let architectures = match platform.ends_with("_universal2") {
            true => vec![Some(Architecture::X86_64), Some(Architecture::Arm64)],
            false => vec![architecture_in(platform)],
        };
        architectures.into_iter().map(|architecture| Self { format, architecture, libc }).collect()
    }
}

/// The architecture that a platform tag, a compiler's triplet or a path names.
pub fn architecture_in(text: &str) -> Option<Architecture> {
    if text.contains("x86_64") || text.contains("x86-64") {
        return Some(Architecture::X86_64);
    }
    text.split(|c: char| !c.is_ascii_alphanumeric()).find_map(|word| {
        Some(match word {
            "amd64" | "x64" | "intel" => Architecture::X86_64,
            "x86" | "i386" | "i686" | "win32" => Architecture::X86,
            "aarch64" | "arm64" => Architecture::Arm64,
            "arm" | "armv6l" | "armv7l" | "armeabi" => Architecture::Arm,
            "ppc" | "powerpc" => Architecture::PowerPc,
            "ppc64" | "powerpc64" => Architecture::PowerPc64,
            "ppc64le" | "powerpc64le" => Architecture::PowerPc64Le,
            "s390x" => Architecture::S390x,
            "riscv64" => Architecture::RiscV64,
            "loongarch64" => Architecture::LoongArch64,
            _ => return None,
        })
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Implementation {
    CPython,
    PyPy,
    GraalPy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interpreter {
    pub implementation: Implementation,
    pub python: Python,
    /// `None` where a tag has no ABI.
    pub free_threaded: Option<bool>,
}

impl fmt::Display for Interpreter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let build = if self.free_threaded == Some(true) { "free-threaded " } else { "" };
        write!(formatter, "{build}{:?} {}", self.implementation, self.python)
    }
}

/// The two are judged apart, as a wheel's tags pair every interpreter with every platform.
pub struct Demands<'a> {
    /// With the platform tag that stands for each. Empty for a wheel that is for `any` platform.
    pub machines: Vec<(Machine, &'a str)>,
    pub interpreters: Vec<Interpreter>,
}

impl<'a> Demands<'a> {
    pub fn of(dist: &'a Distribution) -> Self {
        let mut demands = Self { machines: Vec::new(), interpreters: Vec::new() };
        for tag in dist.artifact.spec.tags.iter().filter(|tag| tag.platform != "any") {
            for machine in Machine::of_platform(&tag.platform) {
                if demands.machines.iter().all(|(known, _)| *known != machine) {
                    demands.machines.push((machine, &tag.platform));
                }
            }
            for interpreter in interpreters(tag, dist) {
                if !demands.interpreters.contains(&interpreter) {
                    demands.interpreters.push(interpreter);
                }
            }
        }
        demands
    }

    /// Whether one of the interpreters looks for files with this suffix.
    pub fn has_interpreter_for(&self, suffix: Suffix<'_>) -> bool {
        self.interpreters.is_empty()
            || self.interpreters.iter().any(|each| suffix.is_found_by(*each))
    }
}

/// Those that a tag admits, within `Requires-Python`. A generic `py3` is held to CPython alone.
fn interpreters(tag: &Tag, dist: &Distribution) -> Vec<Interpreter> {
    let implementation = match tag.python.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "cp" | "py" => Implementation::CPython,
        "pp" => Implementation::PyPy,
        "graalpy" => Implementation::GraalPy,
        _ => return Vec::new(),
    };
    let has_flags = tag.abi.starts_with("cp") || tag.abi.starts_with("abi3");
    let free_threaded = has_flags.then(|| tag.abi.contains('t'));
    let pythons = (tag.targets() & dist.targets).pythons();
    pythons.map(|python| Interpreter { implementation, python, free_threaded }).collect()
}
