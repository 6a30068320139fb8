//! What a distribution imports, when, on which targets, who provides it, and what fails.

mod catalog;
mod dependencies;
mod execute;
pub mod failure;
mod flow;
mod graph;
mod hooks;
mod links;
pub mod log;
mod order;
mod reach;
mod resolve;
mod roots;
pub mod siblings;
mod starts;
mod trace;

pub use self::catalog::{Catalog, Evidence, Provider};
pub use self::dependencies::{Dependencies, Need, Provision};
pub use self::execute::{
    ClassId, ClassInfo, ClassMember, Definition, EffectKind, Entry, Inspector, ModuleNames,
    Parameter, Presence, Provenance, SideEffect, Signature,
};
pub use self::graph::{Edge, Graph, Head, Node};
pub use self::hooks::is_explained_nearby;
pub use self::links::{Link, ResolvedImports};
use self::links::{Packages, Taken};
pub use self::reach::{Chains, Reach};
use self::resolve::{Resolution, may_be_built};
pub use self::resolve::{Resolutions, Target, absolute_name, has_build_input};
pub use self::roots::{Origin, Root, is_public, with_implied};
pub use self::starts::{Start, StartKind};
pub use self::trace::{Install, Reached, Trace};
use crate::load::ReadPlan;
use crate::model::{Distribution, Namespaces};
use crate::policy::Policy;
use crate::targets::Targets;

#[derive(Default)]
pub struct ImportModel {
    pub resolutions: Resolutions,
    pub links: ResolvedImports,
    pub supply: Dependencies,
    pub roots: Vec<Root>,
    /// For each module, where it may be imported with nothing to catch a failure.
    pub exposed: Vec<Targets>,
    pub trace: Trace,
}

impl ImportModel {
    /// Without the source, it has only what the requirements provide.
    pub fn of(
        dist: &Distribution,
        policy: &Policy,
        catalog: &Catalog,
        namespaces: &Namespaces,
        plan: ReadPlan,
    ) -> Self {
        if !plan.intersects(ReadPlan::SOURCE) {
            return Self {
                supply: Dependencies::new(dist, catalog, namespaces),
                ..Self::default()
            };
        }
        let Self { resolutions, supply, .. } = Self::unstarted(dist, catalog, namespaces);
        let written = ResolvedImports::new(dist, &resolutions, &mut &*dist);
        let roots = roots::find(dist, policy, &written, &supply);
        let exposed = reach::exposed(dist, &written, &roots);
        let starts = starts::find(dist, &roots, &written, &exposed);
        drop(written);
        let (trace, links) = Trace::of(dist, &resolutions, &supply, starts);
        Self { resolutions, links, supply, roots, exposed, trace }
    }

    /// All that an [`Inspector`] needs, with nothing run.
    pub fn unstarted(dist: &Distribution, catalog: &Catalog, namespaces: &Namespaces) -> Self {
        let mut supply = Dependencies::new(dist, catalog, namespaces);
        let resolutions = Resolutions::new(dist, namespaces, &mut supply);
        let started = dist.entry_points.iter().filter_map(|entry| entry.target.as_ref());
        for target in started.filter(|target| dist.modules.started_by(target).is_none()) {
            supply.need(&target.module);
        }
        supply.assign_providers(dist, catalog, namespaces);
        Self { resolutions, supply, ..Self::default() }
    }
}
