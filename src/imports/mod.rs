//! What a distribution imports, when, on which targets, and who provides it.

mod catalog;
mod dependencies;
mod graph;
mod hooks;
mod names;
mod reach;
mod resolve;
mod roots;

use std::collections::BTreeMap;

pub use self::catalog::{Catalog, Evidence, Provider};
pub use self::dependencies::{Dependencies, Need, Provision};
pub use self::graph::{Edge, Graph, Head, Node};
pub use self::hooks::Hooks;
pub use self::names::{Definition, define};
pub use self::reach::{Chains, Reach};
pub use self::resolve::{Link, ResolvedImports, Target, absolute_name};
pub use self::roots::{Origin, Root, with_implied};
use crate::load::ReadPlan;
use crate::model::{Distribution, ModuleId, Namespaces};
use crate::policy::Policy;
use crate::targets::Targets;

#[derive(Default)]
pub struct ImportModel {
    pub links: ResolvedImports,
    pub supply: Dependencies,
    pub roots: Vec<Root>,
    /// The import path, once for each set of extras that a root needs; the plain install is first.
    pub paths: Vec<ImportPath>,
    /// For each module, where it may be imported with nothing to catch a failure.
    pub exposed: Vec<Targets>,
}

/// All that certainly runs when a user imports one of some roots.
pub struct ImportPath {
    pub extras: Vec<String>,
    pub roots: Vec<Root>,
    pub reach: Reach,
    origins: BTreeMap<ModuleId, Origin>,
}

impl ImportModel {
    /// Without the source, it has only what the requirements provide.
    pub fn of(
        dist: &Distribution,
        policy: &Policy,
        catalog: &Catalog,
        namespaces: &Namespaces,
        needs: ReadPlan,
    ) -> Self {
        let mut supply = Dependencies::new(dist, catalog, namespaces);
        if !needs.intersects(ReadPlan::SOURCE) {
            return Self { supply, ..Self::default() };
        }
        let links = ResolvedImports::resolve(dist, namespaces, &mut supply);
        let started = dist.entry_points.iter().filter_map(|entry| entry.target.as_ref());
        for target in started.filter(|target| dist.modules.started_by(target).is_none()) {
            supply.need(&target.module);
        }
        supply.settle(dist, catalog, namespaces);
        let roots = roots::find(dist, policy, &links, &supply);

        let mut extras: Vec<&[String]> = roots.iter().map(|root| &root.extras[..]).collect();
        extras.sort_unstable();
        extras.dedup();
        let path = |extras: &[String]| {
            let roots: Vec<Root> =
                roots.iter().filter(|root| root.extras == extras).cloned().collect();
            let reach =
                Reach::spread(dist, &links, roots.iter().map(|root| root.module), |_, import| {
                    import.when.certain()
                });
            let origins =
                roots.iter().rev().map(|root| (root.module, root.origin.clone())).collect();
            ImportPath { extras: roots::with_implied(dist, extras), roots, reach, origins }
        };
        let paths = extras.into_iter().map(path).collect();
        let exposed = reach::exposed(dist, &links, &roots);
        Self { links, supply, roots, paths, exposed }
    }
}

impl ImportPath {
    /// Why a module is one of its roots.
    pub fn origin(&self, root: ModuleId) -> Option<&Origin> {
        self.origins.get(&root)
    }
}
