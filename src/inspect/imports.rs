//! The model's links, in the terms that the views use.

use std::borrow::Cow;

use serde::Serialize;

use super::occasion::Occasion;
use crate::dotted;
use crate::imports::{Link, Need, Target, absolute_name};
use crate::known::Role;
use crate::model::{Distribution, ModuleId};
use crate::python::{Guard, Timing, When};
use crate::report::place;
use crate::targets::{Targets, Truth};

/// When an import runs, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// For certain, when a user imports a public root or starts a script.
    ImportPath,
    /// When its own module is imported.
    ImportTime,
    Conditional,
    Guarded,
    Deferred,
    Main,
    Typing,
    /// In the distribution's own tests or examples.
    Tests,
}

impl Stage {
    /// Going by the importing file alone.
    pub fn of(when: When) -> Self {
        match (when.timing, when.guard) {
            (Timing::Typing, _) => Self::Typing,
            (_, Guard::Handled | Guard::Reraised) => Self::Guarded,
            (Timing::Main, _) => Self::Main,
            (Timing::Deferred, _) => Self::Deferred,
            (Timing::ImportTime, _) if when.holds == Truth::TRUE => Self::ImportTime,
            (Timing::ImportTime, _) => Self::Conditional,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::ImportPath => "package import",
            Self::ImportTime => "import time",
            Self::Conditional => "conditional",
            Self::Guarded => "guarded",
            Self::Deferred => "deferred",
            Self::Main => "main",
            Self::Typing => "typing",
            Self::Tests => "in tests",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Supplier {
    Own,
    /// It would be the distribution's own, and is not shipped.
    Missing,
    Stdlib,
    Requirement,
    Unmatched,
}

/// One module that one statement or call loads.
#[derive(Clone, Serialize)]
pub struct Import<'d> {
    pub importer: &'d str,
    pub member: &'d str,
    pub line: u32,
    pub module: Cow<'d, str>,
    pub when: Stage,
    #[serde(flatten)]
    pub occasion: Occasion,
    /// The Pythons and platforms on which it may run, unless that is all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_on: Option<String>,
    pub supplier: Supplier,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<&'d str>,
    #[serde(skip)]
    pub link: &'d Link,
    /// For a module from outside the distribution and the standard library.
    #[serde(skip)]
    pub need: Option<&'d Need>,
}

impl<'d> Import<'d> {
    pub fn all(dist: &'d Distribution) -> impl Iterator<Item = Self> {
        dist.modules.ids().flat_map(move |importer| {
            let is_test = is_test(dist, importer);
            dist.imports.links.from(importer).iter().map(move |link| {
                let when = link.import(dist).when;
                let stage = match !dist.imports.trace.runs_on_import(link).is_empty() {
                    true => Stage::ImportPath,
                    false if is_test => Stage::Tests,
                    false => Stage::of(when),
                };
                Self::new(dist, link, stage)
            })
        })
    }

    fn new(dist: &'d Distribution, link: &'d Link, when: Stage) -> Self {
        let (importer, written) = (&dist.modules[link.importer], link.import(dist));
        let supply = &dist.imports.supply;
        let need = match link.target {
            Target::External(need) => Some(&supply.needs[need]),
            // A backport that bears the standard library's name.
            Target::Stdlib(Some(need)) => {
                Some(&supply.needs[need]).filter(|need| !need.providers.is_empty())
            }
            _ => None,
        };
        let (module, supplier) = match (&link.target, need) {
            (_, Some(need)) if need.providers.is_empty() => {
                (need.name.as_str().into(), Supplier::Unmatched)
            }
            (_, Some(need)) => (need.name.as_str().into(), Supplier::Requirement),
            (Target::Own(id), _) => (dist.modules[*id].name.as_str().into(), Supplier::Own),
            (Target::Missing { name, .. }, _) => (name.as_str().into(), Supplier::Missing),
            _ => (absolute_name(importer, written).unwrap_or_default(), Supplier::Stdlib),
        };
        let providers = need.into_iter().flat_map(|need| &need.providers);
        let mut requirements: Vec<&str> =
            providers.map(|&provider| supply.provisions[provider].project.as_str()).collect();
        requirements.sort_unstable();
        requirements.dedup();
        Self {
            importer: &importer.name,
            member: dist.file_of(link.importer).unwrap_or_default(),
            line: written.site.line,
            module,
            when,
            occasion: written.when.into(),
            only_on: only_on(dist, written.when.holds.possible),
            supplier,
            requirements,
            link,
            need,
        }
    }

    /// What a finding on it would name: the module, as far as one project provides it.
    pub fn subject(&self) -> &str {
        self.need.map_or(&self.module, |need| &need.subject)
    }

    pub fn place(&self) -> String {
        place(self.member, Some(self.line))
    }
}

/// Whether a module lies among tests or examples. A leaked `server/` is neither.
pub fn is_test(dist: &Distribution, module: ModuleId) -> bool {
    let top_level = dotted::top_level(&dist.modules[module].name);
    !dist.is_runtime(module) && (dist.role(module) != Role::Tooling || !dist.is_leak(top_level))
}

/// Describes targets, unless they are all that the distribution admits.
pub fn only_on(dist: &Distribution, targets: Targets) -> Option<String> {
    match targets & dist.targets {
        all if all == dist.targets => None,
        Targets::NONE => Some("no supported Python or platform".to_owned()),
        some => Some(some.describe_within(dist.targets)),
    }
}
