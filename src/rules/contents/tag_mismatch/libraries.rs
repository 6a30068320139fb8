//! Shared libraries and programs. Nothing says whether a package uses one on every platform, so
//! what lies beside it is the evidence.

use super::demands::Demands;
use super::{Binary, REBUILD, TAG_FOR_PLATFORM, built_for};
use crate::findings::Problem;
use crate::member::parent;
use crate::native::{BinaryFormat, Native};
use crate::rules::contents::about_file;

/// `are_all_served`: each of the wheel's machines can load some binary in it.
pub fn check(
    demands: &Demands<'_>,
    libraries: &[(&Binary<'_>, &Native)],
    are_all_served: bool,
) -> Vec<Problem> {
    let is_a_set = libraries.windows(2).any(|pair| {
        let (a, b) = (pair[0].1, pair[1].1);
        a.format != b.format || a.architectures != b.architectures
    });
    let judge = |&(binary, native): &(&Binary<'_>, &Native)| {
        if demands.machines.is_empty() {
            // A pure package often bundles for Windows what other systems have installed.
            let (is_dll, is_labelled) =
                (native.format == BinaryFormat::Pe, binary.names_platform());
            let passes = is_a_set || (is_dll && is_labelled);
            return (!passes)
                .then(|| for_any_platform(binary, native).doubtful_if(is_dll || is_labelled));
        }
        let (machine, platform) =
            demands.machines.iter().find(|(machine, _)| !machine.loads(native))?;
        let is_linked = is_bundled_by_repair(binary.installed);
        let is_for_elsewhere = binary.names_platform() || machine.format != Some(native.format);
        if are_all_served && is_for_elsewhere && !is_linked {
            return None;
        }
        let problem =
            about_file(binary.member, &built_for(native, *machine, platform)).help(REBUILD);
        Some(problem.doubtful_if(!is_linked && (are_all_served || is_a_set)))
    };
    libraries.iter().filter_map(judge).collect()
}

/// A program among the scripts lands on `PATH`, so it is meant to run wherever the wheel installs.
pub fn check_script(
    demands: &Demands<'_>,
    binary: &Binary<'_>,
    native: &Native,
) -> Option<Problem> {
    if demands.machines.is_empty() {
        let is_launcher = native.format == BinaryFormat::Pe;
        return (!is_launcher)
            .then(|| for_any_platform(binary, native).doubtful_if(binary.names_platform()));
    }
    let (machine, platform) = demands.machines.iter().find(|(machine, _)| !machine.runs(native))?;
    let may_be_translated =
        native.format == BinaryFormat::MachO && machine.format == Some(native.format);
    let problem = about_file(binary.member, &built_for(native, *machine, platform)).help(REBUILD);
    Some(problem.doubtful_if(may_be_translated || binary.names_platform()))
}

fn for_any_platform(binary: &Binary<'_>, native: &Native) -> Problem {
    about_file(binary.member, &built_for(native, Default::default(), "any")).help(TAG_FOR_PLATFORM)
}

/// auditwheel, delocate and delvewheel put there what the extension modules link against.
fn is_bundled_by_repair(path: &str) -> bool {
    let folder = parent(path);
    folder.ends_with(".libs") || folder.ends_with(".dylibs")
}
