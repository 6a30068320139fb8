//! Which modules run, on which targets, and by which chain of imports.

use std::collections::VecDeque;

use super::{Link, ResolvedImports, Root, Target};

use crate::findings::Step;
use crate::model::{Distribution, ModuleId};
use crate::python::{Guard, Import, Site, Timing};
use crate::targets::Targets;

/// How a module first came to run, on some targets.
#[derive(Clone, Copy)]
struct Arrival {
    targets: Targets,
    /// `None` for a root.
    from: Option<ModuleId>,
    /// `None` where it runs as the parent of a root.
    site: Option<Site>,
    root: ModuleId,
}

pub struct Reach {
    arrivals: Vec<Vec<Arrival>>,
}

impl Reach {
    /// Follows each import on the targets that `passes` gives it, breadth first so that chains are short.
    pub fn spread(
        dist: &Distribution,
        links: &ResolvedImports,
        roots: impl Iterator<Item = ModuleId>,
        passes: impl Fn(&Link, &Import) -> Targets,
    ) -> Self {
        let mut reach = Self { arrivals: vec![Vec::new(); dist.modules.len()] };
        let mut waiting = VecDeque::new();
        let roots: Vec<ModuleId> = roots.collect();
        for &root in &roots {
            waiting.extend(
                reach.arrive(root, Arrival { targets: dist.targets, from: None, site: None, root }),
            );
        }
        for root in roots {
            let arrival = Arrival { targets: dist.targets, from: Some(root), site: None, root };
            waiting.extend(
                dist.modules.lineage(root).filter_map(|parent| reach.arrive(parent, arrival)),
            );
        }
        while let Some((importer, Arrival { targets, root, .. })) = waiting.pop_front() {
            for link in links.from(importer) {
                let Target::Own(module) = link.target else { continue };
                let import = link.import(dist);
                let arrival = Arrival {
                    targets: targets & passes(link, import),
                    from: Some(importer),
                    site: Some(import.site),
                    root,
                };
                waiting.extend(
                    dist.modules.lineage(module).map_while(|module| reach.arrive(module, arrival)),
                );
            }
        }
        reach
    }

    fn arrive(&mut self, module: ModuleId, mut arrival: Arrival) -> Option<(ModuleId, Arrival)> {
        arrival.targets = arrival.targets - self.targets(module);
        (!arrival.targets.is_empty()).then(|| {
            self.arrivals[module].push(arrival);
            (module, arrival)
        })
    }

    pub fn targets(&self, module: ModuleId) -> Targets {
        self.arrivals[module].iter().map(|arrival| arrival.targets).collect()
    }

    fn arrival(&self, module: ModuleId, targets: Targets) -> Option<&Arrival> {
        self.arrivals[module].iter().find(|arrival| arrival.targets.intersects(targets))
    }

    /// The root whose import runs a module on one of `targets`.
    pub fn root(&self, module: ModuleId, targets: Targets) -> Option<ModuleId> {
        self.arrival(module, targets).map(|arrival| arrival.root)
    }
}

/// Writes chains out. Past a budget it keeps only their ends, so that many findings at the end of
/// a long chain do not take quadratic space.
pub struct Chains {
    steps_left: usize,
}

impl Default for Chains {
    fn default() -> Self {
        Self { steps_left: 50_000 }
    }
}

impl Chains {
    const SHORT: usize = 8;

    /// Collects steps given last first.
    pub fn take(&mut self, backwards: impl Iterator<Item = Step>) -> Vec<Step> {
        let mut steps: Vec<Step> = backwards.take(self.steps_left.max(Self::SHORT)).collect();
        self.steps_left = self.steps_left.saturating_sub(steps.len());
        steps.reverse();
        steps
    }

    /// From a root to `module`, whose own step points at `site`.
    pub fn to(
        &mut self,
        dist: &Distribution,
        reach: &Reach,
        module: ModuleId,
        site: Option<Site>,
        targets: Targets,
    ) -> Vec<Step> {
        let backwards =
            std::iter::successors(Some((module, site, targets)), |&(module, _, targets)| {
                let arrival = reach.arrival(module, targets)?;
                Some((arrival.from?, arrival.site, targets & arrival.targets))
            });
        self.take(backwards.map(|(module, site, _)| dist.step(module, site)))
    }
}

impl Distribution {
    pub fn step(&self, module: ModuleId, site: Option<Site>) -> Step {
        let source = self.modules[module].source.as_ref();
        Step {
            module: self.modules[module].name.to_string(),
            member: self.file_of(module).map(str::to_owned),
            line: site.map(|site| site.line),
            excerpt: source.zip(site).map(|(source, site)| source.excerpt(site).to_owned()),
        }
    }
}

/// A module that its distribution imports only under a guard or a condition is exposed no more
/// than those imports are. One that nothing imports is there for users to import.
pub(super) fn exposed(
    dist: &Distribution,
    links: &ResolvedImports,
    roots: &[Root],
) -> Vec<Targets> {
    let aside: Vec<bool> = dist.modules.ids().map(|id| !dist.is_runtime(id)).collect();
    let runs = |link: &Link, import: &Import| {
        import.when.timing != Timing::Typing && !aside[link.importer]
    };
    let mut imported = vec![false; dist.modules.len()];
    for link in links.iter().filter(|link| runs(link, link.import(dist))) {
        let Target::Own(module) = link.target else { continue };
        let inside = |package: &ModuleId| {
            crate::dotted::is_within(
                &dist.modules[link.importer].name,
                &dist.modules[*package].name,
            )
        };
        dist.modules
            .lineage(module)
            .take_while(|package| !inside(package))
            .for_each(|module| imported[module] = true);
    }
    let entries = || {
        roots
            .iter()
            .map(|root| root.module)
            .chain(dist.modules.ids().filter(|&id| !imported[id] && !aside[id]))
    };
    let somehow = Reach::spread(dist, links, entries(), |link, import| {
        if runs(link, import) { Targets::ALL } else { Targets::NONE }
    });
    let unguarded = Reach::spread(dist, links, entries(), |link, import| {
        if runs(link, import) && import.when.guard == Guard::None {
            import.when.holds.possible
        } else {
            Targets::NONE
        }
    });
    // Modules that only import each other are entries too.
    let targets = |id| {
        if somehow.targets(id).is_empty() && !aside[id] {
            dist.targets
        } else {
            unguarded.targets(id)
        }
    };
    dist.modules.ids().map(targets).collect()
}
