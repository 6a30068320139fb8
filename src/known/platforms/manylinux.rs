//! The manylinux policies: the libraries and symbol versions that each glibc's tag promises.

use std::sync::LazyLock;

use super::rows;
use crate::native::{Architecture, Slice, SymbolVersion, SystemVersion};

/// What a policy is the first to allow, for a processor or as `libraries`.
struct Row {
    key: &'static str,
    glibc: SystemVersion,
    names: Vec<&'static str>,
}

/// The oldest policy first.
static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let rows = rows(include_str!("manylinux.txt")).filter_map(|mut row| {
        Some(Row { key: row.next()?, glibc: parse_version(row.next()?)?, names: row.collect() })
    });
    rows.collect()
});

fn parse_version(text: &str) -> Option<SystemVersion> {
    let mut numbers = text.split('.').map(str::parse);
    Some(SystemVersion(numbers.next()?.ok()?, numbers.next()?.ok()?))
}

fn first_to_allow(key: &str, name: &str) -> Option<SystemVersion> {
    ROWS.iter().find(|row| row.key == key && row.names.contains(&name)).map(|row| row.glibc)
}

pub fn allows_library(name: &str) -> bool {
    first_to_allow("libraries", name).is_some()
}

/// The policies of one processor.
#[derive(Clone, Copy)]
pub struct Policies(&'static str);

impl Policies {
    pub fn of(architecture: Architecture) -> Option<Self> {
        let key = match architecture {
            Architecture::X86 => "i686",
            Architecture::X86_64 => "x86_64",
            Architecture::Arm => "armv7l",
            Architecture::Arm64 => "aarch64",
            other => other.name(),
        };
        ROWS.iter().any(|row| row.key == key).then_some(Self(key))
    }

    /// The oldest policy for this glibc or a later one.
    fn at_least(self, glibc: SystemVersion) -> Option<SystemVersion> {
        ROWS.iter().find(|row| row.key == self.0 && row.glibc >= glibc).map(|row| row.glibc)
    }

    /// The glibc of the lowest tag that promises a symbol version, if one is known to.
    pub fn lowest_for(self, version: &str) -> Option<SystemVersion> {
        first_to_allow(self.0, version).or_else(|| glibc_in(version))
    }

    /// Between two policies, a tag gets the benefit of the doubt on all but glibc's own versions.
    pub fn promises(self, tag: SystemVersion, version: &str) -> bool {
        match (glibc_in(version), self.at_least(tag)) {
            (Some(glibc), _) => glibc <= tag,
            (None, Some(policy)) => self.lowest_for(version).is_some_and(|first| first <= policy),
            (None, None) => true,
        }
    }

    /// The glibc of the lowest tag that promises all that a binary takes from the system.
    pub fn lowest_tag(
        self,
        slice: &Slice,
        is_shipped: impl Fn(&str) -> bool,
    ) -> Option<SystemVersion> {
        let libraries = slice.required().filter(|name| !is_shipped(name));
        let libraries = libraries.filter_map(|name| first_to_allow("libraries", name));
        let versions =
            system_versions(slice, &is_shipped).filter_map(|each| self.lowest_for(&each.name));
        let newest = libraries.chain(versions).max()?;
        Some(self.at_least(newest).unwrap_or(newest))
    }
}

/// The symbol versions that a binary takes from the libraries of the policies.
pub fn system_versions(
    slice: &Slice,
    is_shipped: impl Fn(&str) -> bool,
) -> impl Iterator<Item = &SymbolVersion> {
    let versions = slice.symbol_versions.iter();
    versions
        .filter(move |version| allows_library(&version.library) && !is_shipped(&version.library))
}

fn glibc_in(version: &str) -> Option<SystemVersion> {
    parse_version(version.strip_prefix("GLIBC_")?)
}
