//! What projects commonly call the things that are not their product.

use crate::packaging::normalize;
use crate::targets::{Platform, Targets};
use crate::{dotted, split};

pub fn is_python_file(path: &str) -> bool {
    path.ends_with(".py") || path.ends_with(".pyw")
}

/// Folders of tests, documentation and examples, at any depth.
#[rustfmt::skip]
pub fn is_aside(folder: &str) -> bool {
    matches!(
        folder,
        "test" | "tests" | "unittests" | "unit_tests" | "integration_tests" | "testsuite" | "doc" | "docs"
            | "example" | "examples" | "sample" | "samples" | "demo" | "demos" | "benchmark" | "benchmarks"
    )
}

/// Folders that are no part of any product when they stand at the top of a wheel.
#[rustfmt::skip]
pub fn is_development_folder(folder: &str) -> bool {
    is_aside(folder) || is_private_service(folder) || matches!(
        folder,
        "testing" | "e2e" | "documentation" | "bench" | "benches" | "scripts" | "build" | "dist" | "src" | "ci"
            | "notebooks" | "venv" | ".venv" | ".tox" | ".nox" | ".eggs" | "site-packages" | "node_modules" | "htmlcov"
    )
}

/// Folders that belong in neither a wheel nor an sdist.
pub fn is_private_service(folder: &str) -> bool {
    matches!(folder, "server" | "conformance")
}

/// Files that belong beside a project's source, not at the top of `site-packages`.
pub fn is_development_file(name: &str) -> bool {
    matches!(name, "setup.py" | "conftest.py" | "noxfile.py" | "tests.py" | "test.py")
}

/// Whether a module is a test, or lies among tests, documentation or examples.
pub fn is_aside_module(name: &str) -> bool {
    split::parts(name, b'.').skip(1).any(|part| {
        is_aside(&part.trim_start_matches('_').to_ascii_lowercase())
            || matches!(part, "conftest" | "setup" | "__pyinstaller" | "_pyinstaller")
            || part.starts_with("test_")
            || part.ends_with("_test")
            || part.ends_with("_tests")
            || part.ends_with("_benchmark")
    })
}

/// Whether a module is another project's, copied in.
pub fn is_vendored_module(name: &str) -> bool {
    let is_copy = |part: &str| {
        matches!(
            part,
            "vendor"
                | "vendored"
                | "third_party"
                | "thirdparty"
                | "extern"
                | "external"
                | "externals"
        )
    };
    name.split('.').skip(1).any(|part| is_copy(part.trim_start_matches('_')))
}

/// The platforms that a module is for, going by its name, such as `_psutil_windows`.
pub fn named_platforms(module: &str) -> Targets {
    let platform = |word: &str| match word {
        "win" | "win32" | "win64" | "windows" => Some(Platform::Windows),
        "mac" | "macos" | "macosx" | "osx" | "darwin" => Some(Platform::MacOs),
        "linux" => Some(Platform::Linux),
        "aix" | "bsd" | "freebsd" | "solaris" | "sunos" => Some(Platform::Other),
        _ => None,
    };
    dotted::last(module).split('_').find_map(platform).map_or(Targets::ALL, Targets::platform)
}

/// Whether a project's normalized name spells a dotted module: `acme.kernel` or `acme_kernel`.
pub fn name_spells(project: &str, module: &str) -> bool {
    project.len() == module.len() && !module.starts_with('_') && normalize(module) == project
}

/// Whether a word is one of the parts of a project's normalized name.
pub fn name_mentions(project: &str, word: &str) -> bool {
    project.split('-').any(|part| part == word) || name_spells(project, word)
}

/// Groups of entry points are named after their hosts: `pytest11`, `babel.extractors`, `hatch`.
pub fn is_host(group: &str, module: &str) -> bool {
    let stem = |name: &str| {
        let letters = name.trim_start_matches('_').chars().take_while(char::is_ascii_alphabetic);
        letters.collect::<String>().to_ascii_lowercase()
    };
    let (host, module) = (stem(group), stem(module));
    let is_setuptools = |name: &str| matches!(name, "distutils" | "egg" | "setuptools");
    (!host.is_empty() && module.starts_with(&host))
        || (is_setuptools(&host) && is_setuptools(&module))
}
