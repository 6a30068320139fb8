mod extensions;
mod libraries;
mod stable_abi;
mod system_versions;

use super::READS;
use super::binaries::{Binary, binaries, skip_unread};
use super::demands::{Demands, Machine};
use super::python_side::PythonSide;
use crate::model::{Distribution, Run};
use crate::native::Native;
use crate::policy::Level;
use crate::rules::contents::by_cause;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "tag-mismatch",
    default: Level::Error,
    summary: "Native code that contradicts the wheel's tags",
    explanation: "\
Installers choose a wheel by its tags alone. If an extension module, a shared library or a program \
is built for another system, architecture or C library, or a module's suffix or `pythonXY.dll` \
names another interpreter, the install succeeds and the import fails. The usual causes are a \
cross-compilation that built for the host, a binary left by an earlier build, and a backend that \
did not notice the native code and tagged the wheel `none-any`.

A `manylinux` tag also promises that no binary needs a newer `GLIBC`, `GLIBCXX` or `CXXABI` symbol \
version than its policy has, and the finding names the tag that would be true. An `abi3` tag \
promises that the modules use only the stable ABI of the oldest Python that the wheel supports. A \
binary built for a newer macOS than the tag's is a warning, since it often loads all the same.

Launchers, firmware, GPU code, .NET assemblies, test data and a set of libraries with one for each \
platform pass. It is a warning where the package may well do without the file: a module with a \
`.py` fallback, a vendored one, or a spare beside one that fits.

Build in a clean tree for the platform that the tags name, or have the backend tag the wheel for \
what it holds.",
    needs: READS,
    check: Check::Each(check),
};

const REBUILD: &str =
    "build in a clean tree for the platform and Python that the tags name, or correct the tags";
const TAG_FOR_PLATFORM: &str =
    "have the build backend make a platform wheel, or leave the file out";

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    let Some(mut binaries) = binaries(dist) else { return report.inapplicable() };
    binaries.retain(|binary| !binary.is_aside);
    if binaries.is_empty() {
        return;
    }
    let (demands, python) = (Demands::of(dist), PythonSide::of(dist));
    demands.machines.iter().for_each(|(machine, _)| skip_unread(report, &binaries, *machine));
    let mut problems = extensions::check(dist, &demands, &binaries);
    // Libraries come with the modules that load them, so they are no second cause.
    if problems.iter().all(|problem| problem.doubtful) {
        problems.extend(libraries::check_libraries(&demands, &binaries, &python));
    }
    problems.extend(libraries::check_programs(&demands, &binaries, &python));
    problems.extend(system_versions::check(dist, &binaries));
    problems.extend(stable_abi::check(dist, &demands, &binaries));
    report.extend(by_cause(problems));
}

/// Says what headers contradict in a platform tag.
fn built_for(native: &Native, machine: Machine, platform: &str) -> String {
    let libc = native.libc().filter(|libc| machine.libc.is_some_and(|wanted| wanted != *libc));
    let linkage = libc.map(|libc| format!(" linked against {}", libc.name())).unwrap_or_default();
    let article = if native.format.name().starts_with('E') { "an" } else { "a" };
    format!("is {article} {native}{linkage}, but the wheel is tagged `{platform}`")
}
