//! Shared libraries and programs. A package need not use one on every platform, so the evidence is
//! what names it and what lies beside it.

use rustc_hash::FxHashSet;

use super::{Binary, REBUILD, TAG_FOR_PLATFORM, built_for};
use crate::findings::Problem;
use crate::known::platforms::stem;
use crate::member::{file_name, parent};
use crate::native::{Architecture, BinaryFormat, Native, Role};
use crate::rules::contents::about_file;
use crate::rules::native::demands::{Demands, Machine};
use crate::rules::native::linkage::{is_of_the_system, system_of};
use crate::rules::native::python_side::PythonSide;

/// What a wheel has that works on one machine.
struct Served<'a> {
    machine: Machine,
    platform: &'a str,
    has_any: bool,
    /// Of the libraries and programs, by [`family`].
    families: FxHashSet<(String, bool)>,
    /// What its binaries need from the wheel, by [`need`].
    needed: FxHashSet<String>,
}

impl<'a> Served<'a> {
    fn each(demands: &Demands<'a>, binaries: &[Binary<'_>]) -> Vec<Self> {
        let of = |&(machine, platform): &(Machine, &'a str)| {
            let fitting = binaries
                .iter()
                .filter(|binary| binary.native.is_some_and(|native| works_on(machine, native)));
            let mut needed = FxHashSet::default();
            for (needer, slice) in
                binaries.iter().filter_map(|binary| Some((binary, binary.slice_on(machine)?)))
            {
                let is_wheels = |name: &&str| {
                    system_of(platform).is_some_and(|system| !is_of_the_system(system, name, slice))
                };
                needed.extend(
                    slice.required().filter(is_wheels).map(|name| need(machine, needer, name)),
                );
            }
            Self {
                machine,
                platform,
                has_any: fitting.clone().next().is_some(),
                families: fitting
                    .filter(|binary| binary.as_module().is_none())
                    .map(family)
                    .collect(),
                needed,
            }
        };
        demands.machines.iter().map(of).collect()
    }

    /// Whether a binary is for this system, and nothing that works here takes its place.
    fn lacks(&self, binary: &Binary<'_>, native: &Native) -> bool {
        self.machine.format == Some(native.format) && !self.families.contains(&family(binary))
    }

    fn complain(&self, binary: &Binary<'_>, native: &Native) -> Problem {
        about_file(binary.path(), &built_for(native, self.machine, self.platform)).help(REBUILD)
    }
}

/// What tells a library that a binary may get: its name, and on Windows that it lies beside it.
fn need(machine: Machine, binary: &Binary<'_>, library: &str) -> String {
    let folder =
        if machine.format == Some(BinaryFormat::Pe) { parent(binary.installed) } else { "" };
    format!("{folder}/{}", file_name(library)).to_ascii_lowercase()
}

/// As opposed to firmware, or to code that a package sends to an Android device.
fn is_for_a_desktop(native: &Native) -> bool {
    native.format != BinaryFormat::Elf || native.libc().is_some()
}

fn works_on(machine: Machine, native: &Native) -> bool {
    if native.role() == Role::Executable { machine.runs(native) } else { machine.loads(native) }
}

/// What the builds of one library or program share, such as `usb32.dll` and `usb64.dll`: the first
/// letters of the name, and which of the two they are.
fn family(binary: &Binary<'_>) -> (String, bool) {
    let letters =
        stem(binary.name()).chars().take(3).take_while(char::is_ascii_alphabetic).collect();
    (letters, binary.in_role(Role::Executable).is_some())
}

pub fn check_libraries(
    demands: &Demands<'_>,
    binaries: &[Binary<'_>],
    python: &PythonSide<'_>,
) -> Vec<Problem> {
    let others = binaries.iter().filter(|binary| binary.as_module().is_none());
    let libraries: Vec<_> =
        others.filter_map(|binary| Some((binary, binary.in_role(Role::Library)?))).collect();
    let is_a_set = libraries.windows(2).any(|pair| {
        let (a, b) = (pair[0].1, pair[1].1);
        a.format != b.format || a.architectures().ne(b.architectures())
    });
    let machines = Served::each(demands, binaries);
    let are_all_served = machines.iter().all(|served| served.has_any);
    let judge = |&(binary, native): &(&Binary<'_>, &Native)| {
        let is_labelled = binary.names_platform();
        if machines.is_empty() {
            // A pure package often bundles for Windows what other systems have installed.
            let is_dll = native.format == BinaryFormat::Pe;
            let passes = is_a_set || (is_dll && is_labelled);
            return (!passes)
                .then(|| for_any_platform(binary, native).doubtful_if(is_dll || is_labelled));
        }
        let served = machines.iter().find(|served| !served.machine.loads(native))?;
        let is_loaded = is_for_a_desktop(native) && python.loads(binary.name());
        let is_needed = served.needed.contains(&need(served.machine, binary, binary.name()));
        let is_used = (is_loaded || is_needed) && !(is_labelled && are_all_served);
        let is_relied_on =
            is_bundled_by_repair(binary.installed) || (is_used && served.lacks(binary, native));
        let is_for_elsewhere = is_labelled || served.machine.format != Some(native.format);
        if are_all_served && is_for_elsewhere && !is_relied_on {
            return None;
        }
        Some(
            served
                .complain(binary, native)
                .doubtful_if(!is_relied_on && (are_all_served || is_a_set)),
        )
    };
    libraries.iter().filter_map(judge).collect()
}

/// A program among the scripts lands on `PATH`, so it is meant to run wherever the wheel installs.
/// One in a package may be firmware, a launcher, or for a device that the package drives.
pub fn check_programs(
    demands: &Demands<'_>,
    binaries: &[Binary<'_>],
    python: &PythonSide<'_>,
) -> Vec<Problem> {
    let machines = Served::each(demands, binaries);
    let judge = |binary: &Binary<'_>| {
        let (native, is_labelled) = (binary.in_role(Role::Executable)?, binary.names_platform());
        if machines.is_empty() {
            let is_launcher = native.format == BinaryFormat::Pe;
            return (binary.is_script() && !is_launcher)
                .then(|| for_any_platform(binary, native).doubtful_if(is_labelled));
        }
        let served = machines.iter().find(|served| !served.machine.runs(native))?;
        if binary.is_script() {
            return Some(
                served.complain(binary, native).doubtful_if(is_labelled && served.has_any),
            );
        }
        let is_run = !served.has_any
            || (is_for_a_desktop(native) && !is_labelled && python.names(binary.name()));
        let may_be_translated = native.format == BinaryFormat::MachO
            && served.machine.architecture == Some(Architecture::Arm64);
        (is_run && served.lacks(binary, native))
            .then(|| served.complain(binary, native).doubtful_if(may_be_translated))
    };
    binaries.iter().filter_map(judge).collect()
}

fn for_any_platform(binary: &Binary<'_>, native: &Native) -> Problem {
    about_file(binary.path(), &built_for(native, Default::default(), "any")).help(TAG_FOR_PLATFORM)
}

/// auditwheel, delocate and delvewheel put there what the extension modules link against.
fn is_bundled_by_repair(path: &str) -> bool {
    let folder = parent(path);
    folder.ends_with(".libs") || folder.ends_with(".dylibs")
}
