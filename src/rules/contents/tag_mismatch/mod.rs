mod demands;
mod extensions;
mod libraries;
mod suffix;

use self::demands::{Demands, Machine, architecture_in};
use self::suffix::Suffix;
use super::{by_cause, is_aside};
use crate::load::ReadPlan;
use crate::member::{Kind, file_name, parent};
use crate::model::{Distribution, Installed, Run};
use crate::native::{Architecture, Native, Role};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "tag-mismatch",
    default: Level::Error,
    summary: "Native code that contradicts the wheel's tags",
    explanation: "\
Installers choose a wheel by its tags alone. If an extension module, a shared library or a program \
among the scripts is built for another system, architecture or C library, or a module's suffix \
names another interpreter, the install succeeds and the import fails. The usual causes are a \
cross-compilation that built for the host, a binary left by an earlier build, and a backend that \
did not notice the native code and tagged the wheel `none-any`.

Launchers and other programs shipped as data, firmware, GPU code, .NET assemblies, test data and a \
set of libraries with one for each platform pass. It is a warning where the package may well do \
without the file: a module with a `.py` fallback, a vendored one, or a spare beside one that fits.

Build in a clean tree for the platform that the tags name, or have the backend tag the wheel for \
what it holds.",
    needs: ReadPlan::NATIVE,
    check: Check::Each(check),
};

const REBUILD: &str =
    "build in a clean tree for the platform and Python that the tags name, or correct the tags";
const TAG_FOR_PLATFORM: &str =
    "have the build backend make a platform wheel, or leave the file out";

/// A file that a wheel installs, and that is native code by its headers or its name.
struct Binary<'a> {
    member: &'a str,
    installed: &'a str,
    native: Option<&'a Native>,
}

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    if dist.kind() != Kind::Wheel || dist.artifact.spec.tags.is_empty() {
        return report.inapplicable();
    }
    let (mut modules, mut others) = (Vec::new(), Vec::new());
    for binary in binaries(dist, &dist.layout.library) {
        match binary.as_module() {
            Some((stem, suffix)) => modules.push(extensions::Extension { binary, stem, suffix }),
            None => others.push(binary),
        }
    }
    let (scripts, data): (Vec<_>, Vec<_>) = binaries(dist, &dist.layout.elsewhere)
        .partition(|binary| binary.installed.starts_with("scripts/"));
    if modules.is_empty() && others.is_empty() && scripts.is_empty() && data.is_empty() {
        return;
    }

    let demands = Demands::of(dist);
    let mut problems = extensions::check(dist, &demands, &mut modules);
    let everything =
        modules.iter().map(|module| &module.binary).chain(&others).chain(&data).chain(&scripts);
    let is_served = |(machine, _): &(Machine, &str)| {
        everything.clone().filter_map(|binary| binary.native).any(|native| machine.loads(native))
    };
    let are_all_served = demands.machines.iter().all(is_served);
    let shared: Vec<_> = others
        .iter()
        .chain(&data)
        .chain(&scripts)
        .filter_map(|binary| binary.with_role(Role::Library))
        .collect();
    // Libraries come with the modules that load them, so they are no second cause.
    if problems.iter().all(|problem| problem.doubtful) {
        problems.extend(libraries::check(&demands, &shared, are_all_served));
    }
    let programs = scripts.iter().filter_map(|binary| binary.with_role(Role::Executable));
    problems.extend(
        programs.filter_map(|(binary, native)| libraries::check_script(&demands, binary, native)),
    );
    report.extend(by_cause(problems));
}

fn binaries<'a>(
    dist: &'a Distribution,
    files: &'a [Installed],
) -> impl Iterator<Item = Binary<'a>> {
    let binary = |file: &'a Installed| Binary {
        member: dist.member_path(file.member),
        installed: &file.path,
        native: dist.artifact.contents[file.member].native.as_deref(),
    };
    files.iter().map(binary).filter(|binary| {
        (binary.native.is_some() || binary.as_module().is_some())
            && !is_aside(dist, binary.installed)
    })
}

impl<'a> Binary<'a> {
    /// Its stem and suffix, if it is an extension module and not a library that is named like one.
    fn as_module(&self) -> Option<(&'a str, Suffix<'a>)> {
        let (stem, suffix) = Suffix::split(file_name(self.installed))?;
        let names_hook = self.native.is_some_and(|native| native.names_module_hook);
        let looks_like_module = match suffix.is_bare_so() {
            true => self.native.is_some() && stem.starts_with('_') && !self.names_platform(),
            false => !stem.starts_with("lib"),
        };
        let is_importable = !stem.contains('-') && !parent(self.installed).contains(['.', '-']);
        (is_importable && (names_hook || looks_like_module)).then_some((stem, suffix))
    }

    /// With its headers, if it has that role on a processor that runs Python.
    fn with_role(&self, role: Role) -> Option<(&Self, &'a Native)> {
        let is_it =
            |native: &&Native| native.role == role && native.architectures != [Architecture::Other];
        Some((self, self.native.filter(is_it)?))
    }

    /// Whether its path below the top-level package says which platform it is for, as it does
    /// where a package chooses among several at run time. A module's suffix does not count.
    fn names_platform(&self) -> bool {
        const HINTS: &str = "linux musl darwin macos osx windows win64 android 32bit 64bit x86 x64 amd64 arm64 aarch64";
        let below_top = self.installed.split_once('/').map_or(self.installed, |(_, rest)| rest);
        let suffix = Suffix::split(file_name(below_top)).map_or("", |(_, suffix)| suffix.text);
        let path = below_top[..below_top.len() - suffix.len()].to_ascii_lowercase();
        architecture_in(&path).is_some()
            || HINTS.split(' ').any(|hint| path.contains(hint))
            || path.split(['/', '_', '-', '.']).any(|word| matches!(word, "win" | "mac"))
    }
}

/// Says what headers contradict in a platform tag.
fn built_for(native: &Native, machine: Machine, platform: &str) -> String {
    let libc = native.libc.filter(|libc| machine.libc.is_some_and(|wanted| wanted != *libc));
    let linkage = libc.map(|libc| format!(" linked against {}", libc.name())).unwrap_or_default();
    let article = if native.format.name().starts_with('E') { "an" } else { "a" };
    format!("is {article} {native}{linkage}, but the wheel is tagged `{platform}`")
}
