//! A wheel's binaries: what each needs, and the oldest system on which it loads.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::known::platforms::manylinux::Policies;
use crate::member::{file_name, parent};
use crate::model::Distribution;
use crate::native::{Libc, Native, SystemVersion};

#[derive(Serialize)]
pub struct Binary<'d> {
    pub member: &'d str,
    pub folder: &'d str,
    pub size: u64,
    pub description: String,
    /// The libraries without which it does not load, as it names them.
    pub needs: Vec<&'d str>,
    /// The lowest `manylinux` tag or the oldest macOS that its architectures all run on.
    pub minimum_system: Option<String>,
    #[serde(skip)]
    minimum: Option<Minimum>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Minimum {
    Manylinux(SystemVersion),
    MacOs(SystemVersion),
}

impl Minimum {
    fn of(native: &Native, is_shipped: impl Fn(&str) -> bool) -> Option<Self> {
        let each = native.slices.iter().filter_map(|slice| match slice.minimum_macos {
            Some(version) => Some(Self::MacOs(version)),
            None if native.libc() == Some(Libc::Musl) => None,
            None => Policies::of(slice.architecture)?
                .lowest_tag(slice, &is_shipped)
                .map(Self::Manylinux),
        });
        each.max()
    }

    fn name(self) -> String {
        match self {
            Self::Manylinux(SystemVersion(major, minor)) => format!("manylinux_{major}_{minor}"),
            Self::MacOs(version) => format!("macOS {version}"),
        }
    }
}

/// The largest first.
pub fn binaries(dist: &Distribution) -> Vec<Binary<'_>> {
    let natives = || {
        dist.artifact
            .files()
            .filter_map(|(member, content)| Some((member, content.native.as_deref()?)))
    };
    let shipped: FxHashSet<&str> = natives().map(|(member, _)| file_name(&member.path)).collect();
    let found = natives().map(|(member, native)| {
        let mut seen = FxHashSet::default();
        let needs = native.slices.iter().flat_map(|slice| slice.required());
        let minimum = Minimum::of(native, |name| shipped.contains(name));
        Binary {
            member: &member.path,
            folder: parent(&member.path),
            size: member.size,
            description: native.to_string(),
            needs: needs.filter(|name| seen.insert(*name)).collect(),
            minimum_system: minimum.map(Minimum::name),
            minimum,
        }
    });
    let mut found: Vec<Binary> = found.collect();
    found.sort_by_key(|binary| Reverse(binary.size));
    found
}

/// The highest of the binaries' minimums, for each family of systems.
pub fn minimum_systems(binaries: &[Binary<'_>]) -> Vec<String> {
    let mut minimums: Vec<Minimum> = binaries.iter().filter_map(|binary| binary.minimum).collect();
    minimums.sort_by_key(|minimum| Reverse(*minimum));
    minimums.dedup_by_key(|minimum| std::mem::discriminant(minimum));
    minimums.into_iter().map(Minimum::name).collect()
}
