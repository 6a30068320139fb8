//! What a distribution takes from one of its requirements, with nothing to catch a failure.

use std::collections::BTreeSet;

use crate::dotted;
use crate::findings::Step;
use crate::imports::failure::Exceptions;
use crate::imports::log::OutsideUse;
use crate::imports::{Chains, Origin, Reached, StartKind, Target};
use crate::model::{Distribution, ModuleId};
use crate::packaging::ProjectName;
use crate::python::{Guard, Import, Timing};
use crate::targets::Targets;

#[derive(Clone)]
pub struct Use {
    outside: OutsideUse,
    reached: Option<Reached>,
    /// For each way to read the name, how many of its bytes are imported as a module. An attribute
    /// has two where a package binds something else to the name of its submodule.
    pub readings: Vec<usize>,
    pub importer: ModuleId,
    pub line: u32,
    pub targets: Targets,
    /// It runs only once a function is called.
    pub is_deferred: bool,
    /// A plain install must do for it, so no extra can be meant to bring what it needs.
    pub is_essential: bool,
}

impl Use {
    /// Dotted, from a top-level module.
    pub fn name(&self) -> &str {
        &self.outside.name
    }

    /// Whether a handler around it catches a missing module, though not a missing name.
    pub fn survives_missing_module(&self) -> bool {
        self.outside.at.catches.contains(Exceptions::MODULE_NOT_FOUND)
    }

    pub fn is_attribute(&self) -> bool {
        self.outside.imported == 0
    }

    pub fn chain(&self, dist: &Distribution) -> Vec<Step> {
        let at = (self.outside.at.unit as usize, self.outside.at.stack);
        dist.imports.trace.chain(dist, at, self.reached.as_ref(), &mut Chains::default())
    }
}

/// In the order in which they run.
pub fn of(dist: &Distribution, project: &ProjectName, within: Targets) -> Vec<Use> {
    let (trace, supply) = (&dist.imports.trace, &dist.imports.supply);
    let is_theirs = |used: &&OutsideUse| matches!(supply.providers_of(&used.name), [one] if *project == supply.provisions[*one].project);
    let theirs: Vec<&OutsideUse> = trace.outside().iter().filter(is_theirs).collect();
    if theirs.is_empty() {
        return Vec::new();
    }
    let imported: BTreeSet<&str> = theirs.iter().map(|used| &used.name[..used.imported]).collect();
    let chosen = chosen_modules(dist);
    let describe = |outside: &OutsideUse| {
        let (importer, line) = trace.place(outside.at.stack)?;
        let reached = trace.reaches(dist, outside);
        let targets = match &reached {
            Some(reached) => reached.targets,
            None if chosen[importer] || !dist.is_runtime(importer) => return None,
            None => outside.on & unconditional(dist, importer, line),
        };
        let module = dotted::prefixes(&outside.name).rev().skip(1).find(|it| imported.contains(it));
        let other_reading =
            module.filter(|it| outside.imported == 0 && it.contains('.')).map(str::len);
        let is_plain = |start: usize| matches!(&trace.starts[start].kind, StartKind::Root(origin) if trace.starts[start].extras.is_empty() && !matches!(origin, Origin::Child));
        Some(Use {
            outside: outside.clone(),
            readings: [outside.imported].into_iter().chain(other_reading).collect(),
            importer,
            line,
            targets: Some(targets & within).filter(|it| !it.is_empty())?,
            is_deferred: reached.is_none(),
            is_essential: reached.is_some_and(|it| is_plain(it.start)),
            reached,
        })
    };
    theirs.into_iter().filter_map(describe).collect()
}

/// An import under a condition that cannot be decided may well test the requirement's version.
fn where_unconditional(import: &Import) -> Targets {
    let runs = import.when.guard == Guard::None && import.when.timing != Timing::Typing;
    if runs { import.when.holds.certain } else { Targets::NONE }
}

fn unconditional(dist: &Distribution, module: ModuleId, line: u32) -> Targets {
    let mut imports = dist.modules[module].source.iter().flat_map(|source| &source.imports);
    imports.find(|import| import.site.line == line).map_or(Targets::ALL, where_unconditional)
}

/// For each module: whether it is, or lies in, one that is imported only under a guard or a condition.
fn chosen_modules(dist: &Distribution) -> Vec<bool> {
    let mut is_chosen = vec![None; dist.modules.len()];
    for link in dist.imports.links.iter() {
        if let Target::Own(module) = link.target
            && !dist.modules.lineage(link.importer).any(|id| id == module)
        {
            *is_chosen[module].get_or_insert(true) &=
                where_unconditional(link.import(dist)).is_empty();
        }
    }
    let lies_in_chosen = |id| {
        dist.modules
            .lineage(id)
            .any(|id| dist.modules[id].parent.is_some() && is_chosen[id] == Some(true))
    };
    dist.modules.ids().map(lies_in_chosen).collect()
}
