//! What the names of files, modules and groups of entry points suggest.

use crate::dotted;
use crate::packaging::normalize;
use crate::targets::{Platform, Targets};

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
