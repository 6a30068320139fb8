use super::{missing, read};

const PLAIN: &str = "Extension('a', ['src/a.c'])";

/// What is missing from an sdist with these build requirements and one extension.
fn missed(requires: &str, extension: &str, sources: &[(&str, &str)], files: &str) -> String {
    let setup = format!("import numpy\nfrom setuptools import *\nsetup(ext_modules=[{extension}])");
    let pyproject = format!("build-system.requires = ['numpy', {requires}]");
    let documents = [&[("setup.py", &*setup), ("pyproject.toml", &*pyproject)], sources].concat();
    missing(&read(&documents, &format!("PKG-INFO {files}")))
}

#[test]
fn an_include_counts_where_every_compilation_meets_it() {
    for (source, expected) in [
        ("#include \"gone.h\"", "src/gone.h"),
        ("  #  include \"../gone.h\" // why", "gone.h"),
        ("#ifndef A_H\n#define A_H\n#include \"gone.h\"\n#endif", "src/gone.h"),
        ("#if OLD\n#error too old\n#else\n#include \"gone.h\"\n#endif", "src/gone.h"),
        ("char *s = \"/*\";\n#if A\n#endif\n#include \"gone.h\"", "src/gone.h"),
        ("#ifdef HAVE_CONFIG_H\n#include \"gone.h\"\n#endif", ""),
        ("#if A\n#else\n#include \"gone.h\"\n#endif", ""),
        ("/*\n#include \"gone.h\"\n*/\n// #include \"gone.h\"", ""),
        ("#include <gone.h>\n#include \"vector\"\n#include \"boost/any.hpp\"", ""),
        ("#include \"structmember.h\"\n#include \"stdio.h\"\n#include \"numpy/npy_os.h\"", ""),
        ("#endif\n#else\n#error\n#include\n#include \"", ""),
    ] {
        assert_eq!(missed("", PLAIN, &[("src/a.c", source)], ""), expected, "{source}");
    }
}

#[test]
fn headers_are_followed_through_each_other() {
    let sources = [
        ("src/a.c", "#include \"b.h\""),
        ("include/b.h", "#include \"b.h\"\n#include \"detail/c.h\""),
    ];
    assert_eq!(missed("", PLAIN, &sources, "include/detail/d.h"), "include/detail/c.h");
    assert_eq!(missed("", PLAIN, &sources, "lib/detail/c.h"), "");
}

#[test]
fn a_header_that_something_else_may_provide_is_no_error() {
    let source = [("src/a.c", "#include \"z.h\"")];
    for (arguments, files, expected) in [
        ("include_dirs=[numpy.get_include()], libraries=['m']", "", "src/z.h"),
        ("include_dirs=[somewhere()]", "", "src/z.h?"),
        ("include_dirs=[somewhere()]", "src/z.c", "src/z.h"),
        ("extra_objects=[], extra_link_args=['-lm']", "", "src/z.h"),
        ("extra_link_args=['-lz']", "", ""),
        ("libraries=['z']", "", ""),
        ("libraries=['z']", "src/z.c", "src/z.h?"),
        ("libraries=['z'], depends=['src/z.h']", "", "src/z.h"),
        ("**pkgconfig('z')", "", ""),
        ("optional=True", "", "src/z.h?"),
        ("", "src/z.h.in", ""),
        ("", "src/z.y", ""),
    ] {
        let extension = format!("Extension('a', ['src/a.c'], {arguments})");
        assert_eq!(missed("", &extension, &source, files), expected, "{arguments} {files}");
    }
}

#[test]
fn a_dependency_fails_the_build_only_if_it_is_included() {
    let extension = "Extension('a', ['a.c'], depends=['b.h'])";
    assert_eq!(missed("", extension, &[("a.c", "#if B\n#include \"b.h\"\n#endif")], ""), "b.h");
    assert_eq!(missed("", extension, &[("a.c", "")], ""), "b.h?");
}

#[test]
fn cython_reads_includes_and_declarations() {
    for (source, files, expected) in [
        ("include 'b.pxi'", "", "acme/b.pxi"),
        ("include 'b.pxi'", "acme/b.pxi.in", ""),
        ("cimport b, c as d", "acme/b.pxd", "acme/c.pxd"),
        ("from acme.b cimport f", "", "acme/b.pxd"),
        ("from .b cimport f", "", "acme/b.pxd"),
        ("from . cimport b", "", "acme/b.pxd"),
        ("from acme cimport b", "acme/b.pxd", ""),
        ("cdef extern from \"b.h\" nogil:", "", "acme/b.h"),
        ("# distutils: libraries = b\ncdef extern from \"b.h\":", "", ""),
        ("from libc.math cimport sin\ncimport numpy\ncdef extern from \"<b.h>\":", "", ""),
        ("'''\ncimport b\n'''\nIF A:\n    include 'b.pxi'", "", ""),
    ] {
        let found =
            missed("'Cython'", "Extension('a', ['acme/a.pyx'])", &[("acme/a.pyx", source)], files);
        assert_eq!(found, expected, "{source}");
    }
    let sources = [("a.pyx", "from scipy.linalg cimport blas"), ("a.pxd", "include 'b.pxi'")];
    assert_eq!(missed("'Cython', 'scipy'", "Extension('a', ['a.pyx'])", &sources, ""), "b.pxi");
}

#[test]
fn the_build_requirements_choose_between_cython_and_its_output() {
    let setup = "try:\n  from Cython.Build import cythonize\n  ending = '.pyx'\n\
        except ImportError:\n  ending = '.c'\nsetup(ext_modules=[Extension('a', ['a' + ending])])";
    for (requires, files, expected) in [
        ("", "a.c", ""),
        ("", "a.pyx", "a.c"),
        ("'Cython'", "a.pyx", ""),
        ("'Cython'", "a.c", "a.pyx"),
    ] {
        let pyproject = format!("build-system.requires = [{requires}]");
        let documents = [("setup.py", setup), ("pyproject.toml", &pyproject)];
        assert_eq!(
            missing(&read(&documents, &format!("PKG-INFO {files}"))),
            expected,
            "{requires}"
        );
    }
}

#[test]
fn a_source_is_chosen_as_a_default_build_chooses_it() {
    for (condition, expected) in [
        ("sys.platform.startswith('win')", "gone.c"),
        ("platform.system().lower() in ('darwin', 'linux')", "gone.c"),
        ("os.name == 'java'", ""),
        ("not os.environ.get('FAST')", "gone.c"),
        ("'FAST' in os.environ or '--fast' in sys.argv", ""),
        ("os.path.exists('here.c')", "gone.c"),
        ("os.path.exists('.git')", ""),
        ("sys.version_info >= (3, 5) and sys.version_info[0] == 3", "gone.c"),
        ("sys.version_info < (3, 12)", ""),
        ("hasattr(sys, 'pypy_version_info')", ""),
        ("not any(it in ['clean', 'sdist'] for it in sys.argv)", "gone.c"),
        ("not shlex.split(os.getenv('LIBS', ''))", "gone.c"),
        ("'{}.{}'.format('a', 'b') == 'a.b'", "gone.c"),
        ("unknown()", ""),
    ] {
        let setup = format!(
            "import os, platform, shlex, sys\nif {condition}:\n  source = 'gone.c'\nelse:\n  source = 'here.c'\n\
             setup(ext_modules=[Extension('a', [source])])"
        );
        assert_eq!(
            missing(&read(&[("setup.py", &setup)], "PKG-INFO here.c")),
            expected,
            "{condition}"
        );
    }
    let either = "Extension('a', ['a' + ('.cc' if unknown() else '.c')])";
    assert_eq!(missed("", either, &[], ""), "a.cc");
    assert_eq!(missed("", either, &[], "a.c"), "");
}

#[test]
fn code_of_the_builds_own_lowers_an_error_to_a_warning() {
    for (script, expected) in [
        (
            "class C:\n  def run(self): self.flags = []\nsetup(ext_modules=[e], cmdclass={'build_ext': C})",
            "a.c",
        ),
        (
            "class C:\n  def run(self): self.spawn(['make'])\nsetup(ext_modules=[e], cmdclass={'build_ext': C})",
            "a.c?",
        ),
        ("setup(ext_modules=[e] if unknown() else [])", "a.c?"),
        ("if unknown():\n  found = [e]\n  other = e\nsetup(ext_modules=found)", "a.c?"),
        ("e.sources.pop()\nsetup(ext_modules=[e])", ""),
    ] {
        let setup = format!("e = Extension('a', ['a.c'])\n{script}");
        assert_eq!(missing(&read(&[("setup.py", &setup)], "PKG-INFO")), expected, "{script}");
    }
}

#[test]
fn cargo_loads_the_workspace_and_every_path_dependency() {
    let maturin =
        "build-system.build-backend = 'maturin'\ntool.maturin.manifest-path = 'py/Cargo.toml'";
    let with_setuptools =
        "tool.setuptools-rust.ext-modules = [{ target = 'a', path = 'py/Cargo.toml' }]";
    for (root, own, core, expected) in [
        ("", "dependencies.core.path = '../core'", "", ""),
        ("", "target.'cfg(unix)'.dependencies.a.path = '../a'", "", "a/Cargo.toml"),
        (
            "",
            "dependencies.core.path = '../core'",
            "dependencies.a.path = 'a'",
            "core/a/Cargo.toml",
        ),
        ("", "dependencies.core.path = '../core'", "dev-dependencies.a.path = 'a'", ""),
        ("", "dependencies.core.path = '../core'", "lib.path = 'core.rs'", "core/core.rs"),
        ("", "dependencies.core.path = '../core'", "package.name = 'core'", "core/src/lib.rs"),
        ("", "package.version.workspace = true", "", "py/Cargo.toml"),
        ("workspace.members = ['py', 'a', 'more/*']", "", "", "a/Cargo.toml"),
        ("workspace.dependencies.a.path = 'a'", "", "", ""),
        (
            "workspace.dependencies.a.path = 'a'",
            "dependencies.a.workspace = true",
            "",
            "a/Cargo.toml",
        ),
        ("workspace.members = ['core']", "", "dev-dependencies.a.path = '../a'", "a/Cargo.toml"),
        ("workspace = {}\npatch.crates-io.a.path = 'a'", "", "", "a/Cargo.toml"),
    ] {
        for pyproject in [maturin, with_setuptools] {
            let documents = [
                ("pyproject.toml", pyproject),
                ("Cargo.toml", root),
                ("py/Cargo.toml", own),
                ("core/Cargo.toml", core),
            ];
            let found = missing(&read(&documents, "py/src/lib.rs src/acme.py"));
            assert_eq!(found, expected, "{root} | {own} | {core}");
        }
    }
}
