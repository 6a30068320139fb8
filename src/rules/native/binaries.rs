//! The files that a wheel installs and that are native code, by their contents or their names.

use super::demands::{Demands, Machine, architecture_in};
use super::suffix::Suffix;
use crate::member::{Kind, Member, file_name, parent};
use crate::model::{Distribution, Installed, ModuleId};
use crate::native::{Architecture, Condition, Native, Role, Slice};
use crate::rules::Report;
use crate::rules::contents::is_aside;

const SITE_PACKAGES: &str = "lib/python3/site-packages";

#[derive(Clone, Copy)]
pub struct Binary<'a> {
    pub member: &'a Member,
    /// From `site-packages`, or else as `scripts/NAME` or `data/PATH`.
    pub installed: &'a str,
    pub native: Option<&'a Native>,
    is_in_library: bool,
    /// It lies among tests or examples.
    pub is_aside: bool,
}

/// `None` for an artifact that has no tags to be held to.
pub fn binaries(dist: &Distribution) -> Option<Vec<Binary<'_>>> {
    let binary = |(file, is_in_library)| {
        let &Installed { ref path, member } = file;
        let native = dist.artifact.contents[member].native.as_deref();
        let member = &dist.artifact.members[member];
        let binary = Binary { member, installed: path, native, is_in_library, is_aside: false };
        (native.is_some() || binary.importable_as().is_some())
            .then(|| Binary { is_aside: is_aside(dist, path), ..binary })
    };
    let library = dist.layout.library.iter().map(|file| (file, true));
    let elsewhere = dist.layout.elsewhere.iter().map(|file| (file, false));
    (dist.kind() == Kind::Wheel && !dist.artifact.spec.tags.is_empty())
        .then(|| library.chain(elsewhere).filter_map(binary).collect())
}

/// Says so where a rule cannot see what a binary needs.
pub fn skip_unread(report: &mut Report, binaries: &[Binary<'_>], machine: Machine) {
    let is_unread = |binary: &&Binary<'_>| {
        binary.slice_on(machine).is_some_and(|slice| slice.condition == Condition::Unread)
    };
    if let Some(binary) = binaries.iter().filter(|binary| !binary.is_aside).find(is_unread) {
        report
            .skip(format!("the tables of `{}` are malformed or too large to read", binary.path()));
    }
}

impl<'a> Binary<'a> {
    pub fn path(&self) -> &'a str {
        &self.member.path
    }

    pub fn name(&self) -> &'a str {
        file_name(self.installed)
    }

    pub fn is_script(&self) -> bool {
        !self.is_in_library && self.installed.starts_with("scripts/")
    }

    pub fn path_in_environment(&self) -> String {
        match self.installed.split_once('/').filter(|_| !self.is_in_library) {
            Some(("scripts", name)) => format!("bin/{name}"),
            Some((_, path)) => path.to_owned(),
            None => format!("{SITE_PACKAGES}/{}", self.installed),
        }
    }

    /// Its stem and suffix, if an import could lead Python to it.
    pub fn importable_as(&self) -> Option<(&'a str, Suffix<'a>)> {
        let (stem, suffix) = Suffix::split(self.name()).filter(|_| self.is_in_library)?;
        (!stem.contains('-') && !parent(self.installed).contains(['.', '-']))
            .then_some((stem, suffix))
    }

    /// The same, if it seems to be an extension module and not a library that is named like one.
    pub fn as_module(&self) -> Option<(&'a str, Suffix<'a>)> {
        let (stem, suffix) = self.importable_as()?;
        let looks_like_module = match suffix.is_bare_so() {
            true => self.native.is_some() && stem.starts_with('_') && !self.names_platform(),
            false => !stem.starts_with("lib"),
        };
        (looks_like_module || self.native.is_some_and(Native::has_module_hook))
            .then_some((stem, suffix))
    }

    /// The module for which Python would load this file, on a machine that the tags admit.
    pub fn module_on(
        &self,
        dist: &Distribution,
        demands: &Demands<'_>,
        machine: Machine,
    ) -> Option<ModuleId> {
        let (stem, suffix) = self.importable_as()?;
        let is_initializer = stem == "__init__";
        let path = if is_initializer {
            parent(self.installed)
        } else {
            self.installed.strip_suffix(suffix.text)?
        };
        let module = dist.modules.find(&path.replace('/', "."))?;
        let is_found = suffix.is_found_on(machine) && demands.has_interpreter_for(suffix);
        (is_found && dist.modules[module].has_initializer() == is_initializer).then_some(module)
    }

    /// What a machine would load or run of it.
    pub fn slice_on(&self, machine: Machine) -> Option<&'a Slice> {
        machine.slice_of(self.native?).filter(|slice| slice.role != Role::Other)
    }

    /// Its headers, if it has that role on a processor that runs Python.
    pub fn in_role(&self, role: Role) -> Option<&'a Native> {
        let is_for_python =
            |native: &&Native| native.architectures().any(|each| each != Architecture::Other);
        self.native.filter(|native| native.role() == role).filter(is_for_python)
    }

    /// Whether its path below the top-level package says which platform it is for, as it does
    /// where a package chooses among several at run time. A module's suffix does not count.
    pub fn names_platform(&self) -> bool {
        const HINTS: &str = "linux musl darwin macos osx windows win64 android 32bit 64bit x86 x64 amd64 arm64 aarch64";
        let below_top = self.installed.split_once('/').map_or(self.installed, |(_, rest)| rest);
        let suffix = Suffix::split(file_name(below_top)).map_or("", |(_, suffix)| suffix.text);
        let path = below_top[..below_top.len() - suffix.len()].to_ascii_lowercase();
        architecture_in(&path).is_some()
            || HINTS.split(' ').any(|hint| path.contains(hint))
            || path.split(['/', '_', '-', '.']).any(|word| matches!(word, "win" | "mac"))
    }
}
