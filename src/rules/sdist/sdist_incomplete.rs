use super::build_imports;
use crate::load::ReadPlan;
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "sdist-incomplete",
    default: Level::Error,
    summary: "A file or module that the sdist's build needs and does not find",
    explanation: "\
The build works in your checkout, where the file is, and fails for everyone who installs from the \
sdist. The rule follows `pyproject.toml`, `setup.cfg` and `setup.py` to the readme, licence files, \
version source, packages, scripts, extension sources, build hooks and in-tree backend. It also \
finds a `pyproject.toml` that is not TOML, and an sdist with no build configuration.

`setup.py` is never run. It is followed as a default build would run it: isolated, on CPython, with \
no variable set, on Linux, Windows and macOS. A file counts when the script certainly opens it for \
reading, directly, through a small helper or in every branch, and not when a `try`, an existence \
test or an unknown condition stands in the way. An import counts when neither the sdist nor a \
build requirement provides it, as does one that the script runs by importing the project's own \
package. setuptools' refusal to choose among several top-level packages is \
an error too.

An extension's sources are followed through `depends`, quoted `#include`s, and Cython's `include`, \
`cimport` and `cdef extern from`, outside any `#if`. Headers of Python, NumPy, the system or a \
linked library pass, and so do files that the build may generate. A Rust crate is followed through \
its workspace and its path dependencies. What CMake and Meson read is left to `wheelgate release`, \
which builds the sdist.

It is a warning where the backend goes on without the file, or where the project's own build code \
or another build requirement may provide it.

Add the file to the sdist, with `MANIFEST.in` or the backend's includes. `python -m build` with no \
flag builds the wheel from the sdist, and so fails early.",
    needs: ReadPlan::INCLUDES.union(ReadPlan::SOURCE),
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    match dist.kind() {
        Kind::Sdist => {
            report.extend(dist.artifact.recipe.missing.iter().cloned());
            report.extend(build_imports::problems(dist));
        }
        Kind::Wheel => report.inapplicable(),
    }
}
