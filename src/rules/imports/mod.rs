//! Rules that rest on the import model.

pub(super) mod broken_entry_point;
pub(super) mod missing_module;
mod platform_modules;
pub(super) mod python_incompatible;
mod requires_python;
mod undeclared;
pub(super) mod undeclared_guarded_import;
pub(super) mod undeclared_import;
pub(super) mod undeclared_optional_import;
pub(super) mod unused_requirement;

use super::Report;
use crate::imports::{ImportPath, Origin};
use crate::member::Kind;
use crate::model::{Distribution, ModuleId};
use crate::targets::Targets;
use crate::words::listed;

/// Says what a rule cannot see of a distribution's code, and whether there is any such.
pub(super) fn skip_unread(dist: &Distribution, report: &mut Report) -> bool {
    let is_unparsed = |&id: &ModuleId| {
        dist.modules[id].source.as_ref().is_some_and(|source| source.unparsed.is_some())
    };
    let is_importable =
        |&id: &ModuleId| crate::dotted::is_valid(&dist.modules[id].name) && dist.is_runtime(id);
    let mut unparsed = dist
        .modules
        .ids()
        .filter(is_unparsed)
        .filter(is_importable)
        .filter_map(|id| dist.file_of(id))
        .peekable();
    if unparsed.peek().is_some() {
        report.skip(format!(
            "the imports of {} are unknown: the source does not parse",
            listed(unparsed)
        ));
    } else if dist.kind() == Kind::Sdist && dist.modules.is_empty() && !dist.layout.known {
        report.skip("no package was found in the sdist; check it together with its wheel");
    } else {
        return false;
    }
    true
}

/// A module that runs for certain, and what a user does to run it.
struct OnPath<'d> {
    path: &'d ImportPath,
    /// Where it runs and goes wrong.
    targets: Targets,
    origin: &'d Origin,
    root: ModuleId,
}

impl<'d> OnPath<'d> {
    /// The first import path that runs a module on any of the targets that `fails` gives for it.
    fn find(
        dist: &'d Distribution,
        module: ModuleId,
        fails: impl Fn(&ImportPath) -> Targets,
    ) -> Option<Self> {
        dist.imports.paths.iter().find_map(|path| {
            let targets = Some(path.reach.targets(module)).filter(|reached| !reached.is_empty())?
                & fails(path);
            let root = path.reach.root(module, targets)?;
            Some(Self { path, targets, origin: path.origin(root)?, root })
        })
    }

    /// `` `import acme` `` or `` the script `acme` ``.
    fn action(&self, dist: &Distribution) -> String {
        match self.origin {
            Origin::Script(name) => format!("the script `{name}`"),
            _ => format!("`import {}`", dist.modules[self.root].name),
        }
    }

    /// ` on Python 3.9`, unless that is everywhere.
    fn wherever(&self, dist: &Distribution) -> String {
        if self.targets == dist.targets {
            String::new()
        } else {
            format!(" on {}", self.targets.describe_within(dist.targets))
        }
    }

    /// The root is one that only a guess at an sdist's layout makes a package.
    fn is_guessed(&self, dist: &Distribution) -> bool {
        !dist.layout.known
            && !matches!(self.origin, Origin::Script(_))
            && !dist.modules.lineage(self.root).any(|id| dist.claims.contains(&id))
    }
}
