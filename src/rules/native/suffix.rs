//! What the suffix of an extension module's file name says. Python looks for its own suffixes only.

use super::demands::{Implementation, Interpreter, Machine, architecture_in};
use crate::native::{BinaryFormat, Libc};
use crate::targets::Python;

/// The release that brought `abi3t`, and whose free-threaded build stopped loading `abi3`.
const FIRST_ABI3T: Python = Python::three(15);
/// Before it, CPython on musl called itself `linux-gnu`.
const FIRST_MUSL_TRIPLET: Python = Python::three(11);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Abi {
    /// A bare `.so` or `.pyd`, which every interpreter tries.
    Unstated,
    Stable,
    StableFreeThreaded,
    Specific(Interpreter),
    /// Of an interpreter whose suffixes do not give Python's version.
    SomeVersionOf(Implementation),
}

#[derive(Clone, Copy, Debug)]
pub struct Suffix<'a> {
    /// With its leading dot.
    pub text: &'a str,
    abi: Abi,
    machine: Machine,
}

impl<'a> Suffix<'a> {
    /// Splits a file name that Python could take for an extension module's.
    pub fn split(name: &'a str) -> Option<(&'a str, Self)> {
        let (stem, text) = name.split_at(name.find('.')?);
        let (tag, is_pyd) = match text.strip_suffix(".so") {
            Some(tag) => (tag, false),
            None => (text.strip_suffix(".pyd")?, true),
        };
        let abi = abi_of(tag.trim_start_matches('.'))?;
        let format = if is_pyd {
            Some(BinaryFormat::Pe)
        } else if tag.contains("-darwin") {
            Some(BinaryFormat::MachO)
        } else {
            tag.contains("-linux").then_some(BinaryFormat::Elf)
        };
        let names_libc = matches!(abi, Abi::Specific(interpreter)
            if interpreter.implementation == Implementation::CPython && interpreter.python >= FIRST_MUSL_TRIPLET);
        let libc = if tag.contains("-linux-musl") {
            Some(Libc::Musl)
        } else {
            (names_libc && tag.contains("-linux-gnu")).then_some(Libc::Glibc)
        };
        Some((
            stem,
            Self {
                text,
                abi,
                machine: Machine { format, architecture: architecture_in(tag), libc },
            },
        ))
    }

    pub fn is_bare_so(self) -> bool {
        self.text == ".so"
    }

    /// Whether it is for one release of Python alone, whatever the wheel's tags say.
    pub fn is_specific(self) -> bool {
        matches!(self.abi, Abi::Specific(_) | Abi::SomeVersionOf(_))
    }

    pub fn is_found_on(self, machine: Machine) -> bool {
        let is_so_on_windows =
            self.text.ends_with(".so") && machine.format == Some(BinaryFormat::Pe);
        !is_so_on_windows && !self.machine.conflicts_with(machine)
    }

    pub fn is_found_by(self, interpreter: Interpreter) -> bool {
        let is_cpython = interpreter.implementation == Implementation::CPython;
        let has_abi3t = interpreter.python >= FIRST_ABI3T;
        match self.abi {
            Abi::Unstated => true,
            Abi::Stable => is_cpython && !(has_abi3t && interpreter.free_threaded == Some(true)),
            Abi::StableFreeThreaded => is_cpython && has_abi3t,
            Abi::SomeVersionOf(implementation) => implementation == interpreter.implementation,
            Abi::Specific(own) => {
                own == Interpreter {
                    free_threaded: interpreter.free_threaded.or(own.free_threaded),
                    ..interpreter
                }
            }
        }
    }
}

fn abi_of(tag: &str) -> Option<Abi> {
    let cpython = tag.strip_prefix("cpython-").or_else(|| tag.strip_prefix("cp"));
    let (implementation, rest) = match (tag.split('-').next()?, cpython) {
        ("", _) => return Some(Abi::Unstated),
        ("abi3", _) => return Some(Abi::Stable),
        ("abi3t", _) => return Some(Abi::StableFreeThreaded),
        (_, Some(rest)) => (Implementation::CPython, rest),
        _ if tag.starts_with("graalpy") => {
            return Some(Abi::SomeVersionOf(Implementation::GraalPy));
        }
        _ => (Implementation::PyPy, tag.strip_prefix("pypy")?),
    };
    let version = rest.split('-').next()?;
    let digits = version.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let python = digits.strip_prefix('3').and_then(|minor| Python::new(3, minor.parse().ok()?));
    match (python, implementation) {
        (Some(python), _) => {
            let free_threaded = Some(version.contains('t'));
            Some(Abi::Specific(Interpreter { implementation, python, free_threaded }))
        }
        (None, Implementation::PyPy) => Some(Abi::SomeVersionOf(implementation)),
        (None, _) => None,
    }
}
