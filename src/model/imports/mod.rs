//! What a distribution imports, when, on which targets, and who provides it.

mod hooks;
mod links;
mod reach;
mod roots;
mod supply;

pub use self::hooks::Hooks;
pub use self::links::{Link, Links, Target, absolute_name};
pub use self::reach::{Chains, Reach};
pub use self::roots::{Origin, Root};
pub use self::supply::{Need, Provision, Supply};
use super::{Catalog, Distribution, ModuleId, Namespaces};
use crate::policy::Policy;
use crate::targets::Targets;

#[derive(Default)]
pub struct ImportModel {
    pub links: Links,
    pub supply: Supply,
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
}

impl ImportModel {
    pub fn of(
        dist: &Distribution,
        policy: &Policy,
        catalog: &Catalog,
        namespaces: &Namespaces,
    ) -> Self {
        let mut supply = Supply::new(dist, catalog, namespaces);
        let links = Links::resolve(dist, namespaces, &mut supply);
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
            ImportPath { extras: roots::with_implied(dist, extras), roots, reach }
        };
        let paths = extras.into_iter().map(path).collect();
        let exposed = reach::exposed(dist, &links, &roots);
        Self { links, supply, roots, paths, exposed }
    }

    /// The first import path that runs a module on one of `targets`, and on which of them.
    pub fn path_to(&self, module: ModuleId, targets: Targets) -> Option<(&ImportPath, Targets)> {
        self.paths
            .iter()
            .map(|path| (path, path.reach.targets(module) & targets))
            .find(|(_, reached)| !reached.is_empty())
    }
}
