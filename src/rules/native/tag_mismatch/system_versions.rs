//! The version of glibc or macOS in a tag, against what the binaries were built for.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::Binary;
use crate::findings::Problem;
use crate::known::platforms::manylinux::{Policies, system_versions};
use crate::model::Distribution;
use crate::native::{Architecture, SystemVersion};
use crate::rules::contents::about_file;
use crate::rules::native::demands::Machine;

/// The first macOS for ARM64, which older tags and binaries stand for there.
const FIRST_ARM_MACOS: SystemVersion = SystemVersion(11, 0);

pub fn check(dist: &Distribution, binaries: &[Binary<'_>]) -> Vec<Problem> {
    let tags = dist.artifact.spec.tags.iter();
    let mut promises: Vec<_> =
        tags.filter_map(|tag| Some((tag.system_version()?, tag.platform.as_str()))).collect();
    promises.sort_unstable();
    let (mut judged, mut problems) = (Vec::new(), Vec::new());
    for ((major, minor), platform) in promises {
        for machine in Machine::of_platform(platform) {
            // The lowest tag for a machine promises the most.
            if judged.contains(&machine) {
                continue;
            }
            judged.push(machine);
            let promise = Promise { machine, platform, version: SystemVersion(major, minor) };
            if platform.starts_with("manylinux") {
                problems.extend(promise.check_glibc(binaries));
            } else if platform.starts_with("macosx") {
                problems.extend(promise.check_macos(binaries));
            }
        }
    }
    problems
}

struct Promise<'a> {
    machine: Machine,
    platform: &'a str,
    version: SystemVersion,
}

impl Promise<'_> {
    /// The binary that needs the most comes first.
    fn check_glibc(&self, binaries: &[Binary<'_>]) -> Vec<Problem> {
        let Some(policies) = self.machine.architecture.and_then(Policies::of) else {
            return Vec::new();
        };
        let slices =
            binaries.iter().filter_map(|binary| Some((binary, binary.slice_on(self.machine)?)));
        let shipped: FxHashSet<&str> = slices.clone().map(|(binary, _)| binary.name()).collect();
        let is_shipped = |name: &str| shipped.contains(name);

        let newest_unmet = |(binary, slice)| {
            let versions = system_versions(slice, is_shipped).map(|version| version.name.as_str());
            let unmet = versions.filter(|version| !policies.promises(self.version, version));
            let rank = |version| {
                let lowest = policies.lowest_for(version);
                ((is_certain(version), lowest.is_none(), lowest), version)
            };
            unmet.map(rank).max().map(|(rank, version)| (rank, version, binary))
        };
        let mut unmet: Vec<_> = slices.clone().filter_map(newest_unmet).collect();
        unmet.sort_by_key(|(rank, ..)| Reverse(*rank));

        let lowest_tag =
            slices.filter_map(|(_, slice)| policies.lowest_tag(slice, is_shipped)).max();
        let has_error = unmet.first().is_some_and(|((is_certain, ..), ..)| *is_certain);
        unmet.retain(|((is_certain, ..), ..)| *is_certain == has_error);
        let complain = |((_, _, lowest), version, binary): (_, &str, &Binary<'_>)| {
            let platform = self.platform;
            let (truth, help) = match Option::and(lowest, lowest_tag) {
                Some(SystemVersion(major, minor)) => (
                    format!("the lowest true tag is `manylinux_{major}_{minor}`"),
                    format!(
                        "build in the manylinux image for `{platform}`, or tag the wheel `manylinux_{major}_{minor}`"
                    ),
                ),
                None => (
                    "no known manylinux policy allows it".to_owned(),
                    format!("build in the manylinux image for `{platform}`"),
                ),
            };
            let complaint =
                format!("needs `{version}`, which `{platform}` does not promise: {truth}");
            about_file(binary.path(), &complaint)
                .cause("symbol versions")
                .help(help)
                .doubtful_if(!has_error)
        };
        unmet.into_iter().map(complain).collect()
    }

    fn check_macos(&self, binaries: &[Binary<'_>]) -> Vec<Problem> {
        let is_arm = self.machine.architecture == Some(Architecture::Arm64);
        let promised = if is_arm { self.version.max(FIRST_ARM_MACOS) } else { self.version };
        let minimums = binaries
            .iter()
            .filter_map(|binary| Some((binary.slice_on(self.machine)?.minimum_macos?, binary)));
        // From macOS 11 on, a tag cannot tell the updates of a release apart.
        let as_tagged = |version: SystemVersion| {
            if version >= FIRST_ARM_MACOS { SystemVersion(version.0, 0) } else { version }
        };
        let mut newer: Vec<_> =
            minimums.filter(|(minimum, _)| as_tagged(*minimum) > promised).collect();
        newer.sort_by_key(|(minimum, _)| Reverse(*minimum));
        let complain = |(minimum, binary): (SystemVersion, &Binary<'_>)| {
            let complaint = format!(
                "is built for macOS {minimum} or later, but the wheel is tagged `{}`",
                self.platform
            );
            let help = format!(
                "build it with `MACOSX_DEPLOYMENT_TARGET={promised}`, or tag the wheel for macOS {}",
                as_tagged(minimum)
            );
            about_file(binary.path(), &complaint).cause("minimum macOS").help(help).doubtful()
        };
        newer.into_iter().map(complain).collect()
    }
}

/// The policies have changed their minds about the versions of other libraries, such as zlib's,
/// and distributions add the unnumbered ones to older releases.
fn is_certain(version: &str) -> bool {
    version.split_once('_').is_some_and(|(family, number)| {
        matches!(family, "GLIBC" | "GLIBCXX" | "CXXABI")
            && number.starts_with(|c: char| c.is_ascii_digit())
    })
}
