//! What a loader makes of a wheel's binaries on one machine, and how much rests on each.

use crate::known::platforms::{self, Group, manylinux};
use crate::member::file_name;
use crate::native::Slice;
use crate::native::loader::System;

/// A plain `linux` tag is taken for glibc's.
pub fn system_of(platform: &str) -> Option<System> {
    match platform.split('_').next()? {
        "win" | "win32" => Some(System::Windows),
        "macosx" => Some(System::MacOs),
        "musllinux" => Some(System::Musl),
        family => (family == "linux" || family.starts_with("manylinux")).then_some(System::Glibc),
    }
}

/// Whether every machine of a system has the library that a binary calls `name`.
pub fn is_of_the_system(system: System, name: &str, needer: &Slice) -> bool {
    let is_system_path =
        |path: &str| ["/usr/lib", "/System/"].iter().any(|start| path.starts_with(start));
    match system {
        System::Glibc => {
            manylinux::allows_library(name) || platforms::is_in(Group::Glibc, file_name(name))
        }
        System::Musl => platforms::musllinux_allows(file_name(name)),
        System::MacOs => {
            let searches_system = name.starts_with("@rpath/")
                && needer.search_paths.iter().any(|path| is_system_path(path));
            is_system_path(name)
                || (searches_system && platforms::is_in(Group::MacOs, file_name(name)))
        }
        System::Windows => {
            platforms::comes_with_windows(name) || platforms::is_in(Group::PythonOnWindows, name)
        }
    }
}
