//! Feeds arbitrary bytes to one reader, and what it reads to every rule. `tests/integration/mutations.rs` and
//! `ci/fuzz` both drive this.

use wheelgate::findings::{FindingCollector, Selection};
use wheelgate::load::{Input, Loaded, Surroundings};
use wheelgate::model::Run;
use wheelgate::policy::Policy;
use wheelgate::rules::{self};

use super::builder;

const WHEEL: &str = "acme-1.0-py3-none-any.whl";
const NATIVE_WHEEL: &str =
    "acme-1.0-cp39-abi3-manylinux2014_x86_64.macosx_11_0_universal2.win_amd64.whl";
const SDIST: &str = "acme-1.0.tar.gz";
const REQUIREMENT: &str = "tomli[x] >=1.1,!=2.*; python_version < '3.11' and extra == 'toml'";

const POLICY: &str = r#"namespaces = ["shared"]
max-python = "3.13"
private-modules = ["acme"]
sys-modules = { protect = ["acme"], writers = ["/tests/*.py"] }
forbid = [{ from = ["acme.*"], to = ["yaml"], through = ["acme.api"] }]
layers = [{ containers = ["acme"], order = ["cli | api", "(core)"] }]
acyclic = [{ packages = ["acme"] }]
allow = [{ rule = "import-cycle", path = "/acme/cli.py", reason = "old" }]
wheel = { forbid = ["tests/"], require = ["py.typed"] }
distribution.acme = { owns = ["acme"], public = ["acme.cli[toml]"], works-without = ["rich"] }
"#;

const PROJECT: &str = r#"Provides-Extra: toml
Requires-Dist: PyYAML>=6; sys_platform != "win32"
License-Expression: MIT OR Apache-2.0
Classifier: Programming Language :: Python :: 3.9
--- acme/__init__.py
import importlib, sys
from typing import TYPE_CHECKING, Self
from . import cli
__all__ = ["cli"] + [f"x{cli!r:>{3}}"]
try:
    import yaml
except ImportError:
    sys.modules[f"acme.{__name__}"] = importlib.import_module("..x", __package__)
if sys.version_info[:2] >= (3, 11) and not TYPE_CHECKING:
    class Config(dict[str, int | None]): import tomllib
--- acme/cli.py
def main(): import acme.api
"#;

const ENTRY_POINTS: &str =
    "--- ~/entry_points.txt\n[console_scripts]\nacme = acme.cli:main [toml]\n";

const BUILD: &str = r#"--- pyproject.toml
[build-system]
build-backend = "setuptools.build_meta"
[project]
name = "acme"
readme = "README.md"
dynamic = ["version"]
scripts = { acme = "acme.cli:main" }
[tool.setuptools.packages.find]
include = ["acme*"]
--- setup.cfg
[metadata]
version = attr: acme.VERSION
[options]
packages = find:
--- setup.py
import os, setuptools
here = os.path.dirname(__file__)
with open(os.path.join(here, "%s.txt" % "requirements")) as file:
    setuptools.setup(packages=setuptools.find_packages(exclude=["t*"]), install_requires=file.read().split())
"#;

const BINARIES: &str = "--- acme/__init__.py
from . import _elf, _mach_o, _pe
--- acme/_elf.abi3.so (binary)
elf x86-64 library
needs libcore.so.1 libc.so.6
runpath $ORIGIN/../acme.libs
version libc.so.6 GLIBC_2.14 libm.so.6 GLIBC_2.2.5
imports PyList_New malloc
exports PyInit__elf
--- acme.libs/libcore.so.1 (binary)
elf x86-64 library
--- acme/_mach_o.abi3.so (binary)
mach-o x86-64 library
macos 10.9
exports PyInit__mach_o
mach-o arm64 library
macos 11.0
needs @rpath/libcore.dylib /usr/lib/libSystem.B.dylib
rpath @loader_path
imports PyList_New
exports PyInit__mach_o
--- acme/_pe.pyd (binary)
pe x86-64 library
needs python3.dll KERNEL32.dll
optional core.dll
imports PyList_New
exports PyInit__pe
";

/// `zip`, `tar`, `requirement` and `policy`, or the end of a member's path.
pub const READERS: [&str; 15] = [
    "zip",
    "tar",
    "requirement",
    "policy",
    "METADATA",
    "WHEEL",
    "RECORD",
    "entry_points.txt",
    "__init__.py",
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "_elf.abi3.so",
    "_mach_o.abi3.so",
    "_pe.pyd",
];

fn files(reader: &str) -> (&'static str, builder::Files) {
    match reader {
        "tar" | "pyproject.toml" | "setup.cfg" | "setup.py" => {
            (SDIST, builder::sdist("acme-1.0", &format!("{PROJECT}{BUILD}")))
        }
        "_elf.abi3.so" | "_mach_o.abi3.so" | "_pe.pyd" => {
            (NATIVE_WHEEL, builder::wheel(NATIVE_WHEEL.trim_end_matches(".whl"), BINARIES))
        }
        _ => (WHEEL, builder::wheel("acme-1.0-py3-none-any", &format!("{PROJECT}{ENTRY_POINTS}"))),
    }
}

/// Input that the reader accepts.
pub fn seed(reader: &str) -> Vec<u8> {
    let (_, files) = files(reader);
    match reader {
        "zip" => builder::zip(&files),
        "tar" => builder::tar(&files),
        "requirement" => REQUIREMENT.into(),
        "policy" => POLICY.into(),
        _ => files.into_iter().find(|(path, _)| path.ends_with(reader)).unwrap().1,
    }
}

/// Whether the artifact could be read; `None` if the policy was refused.
pub fn feed(reader: &str, bytes: &[u8]) -> Option<bool> {
    let (name, mut files) = files(reader);
    for (path, content) in &mut files {
        if path.ends_with(reader) {
            *content = bytes.to_vec();
        } else if reader == "requirement" && path.ends_with("METADATA") {
            content.extend([b"Requires-Dist: ", bytes].concat());
        }
    }
    let archive = match reader {
        "zip" => bytes.to_vec(),
        "tar" => builder::gzip(bytes),
        _ if name == SDIST => builder::tar_gz(&files),
        _ => builder::zip(&files),
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, archive).unwrap();

    let text = if reader == "policy" { String::from_utf8_lossy(bytes) } else { POLICY.into() };
    let policy = Policy::parse("wheelgate.toml", text.into_owned(), &rules::names()).ok()??;
    let selection = Selection::new(&policy, &rules::all().collect::<Vec<_>>(), &[]);
    let (inputs, needs) = ([Input::recognize(&path).unwrap()], selection.needs(&policy));
    let loaded = Loaded::read(&inputs, needs, &Surroundings::default(), &|_| {}).unwrap();
    let run = Run::new(loaded, policy);
    let outcome = FindingCollector::new(&run, &selection).check().finish(false);

    let is_readable = run.distributions[0].artifact.readable;
    assert!(is_readable || !outcome.passed(), "an unreadable artifact passed");
    let mut messages = outcome.findings.iter().map(|finding| &finding.problem.message);
    assert!(!messages.any(|message| message.starts_with("wheelgate failed")), "a reader panicked");
    Some(is_readable)
}
