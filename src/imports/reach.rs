//! Which modules run, on which targets, and by which chain of imports.

use std::collections::VecDeque;

use super::{Link, ResolvedImports, Root, Target};

use crate::findings::Step;
use crate::model::{Distribution, ModuleId};
use crate::python::{Guard, Import, Site, Timing};
use crate::targets::Targets;

/// How a node was first reached, on some targets.
#[derive(Clone, Copy)]
struct Arrival<Via> {
    targets: Targets,
    /// `None` for a root.
    from: Option<(usize, Via)>,
    root: usize,
}

/// The shortest ways from some roots to each node of a graph. `Via` says where an edge is written.
pub struct Reach<Via = Option<Site>> {
    arrivals: Vec<Vec<Arrival<Via>>>,
}

impl<Via: Copy> Reach<Via> {
    /// `edges` gives the edges from a node, each with the targets on which it is followed.
    pub(super) fn new<Edges: Iterator<Item = (usize, Via, Targets)>>(
        nodes: usize,
        roots: impl Iterator<Item = (usize, Targets)>,
        edges: impl Fn(usize) -> Edges,
    ) -> Self {
        let mut reach = Self { arrivals: vec![Vec::new(); nodes] };
        let at_root = |(root, targets)| reach.arrive(root, Arrival { targets, from: None, root });
        let mut waiting: VecDeque<_> = roots.filter_map(at_root).collect();
        while let Some((node, Arrival { targets, root, .. })) = waiting.pop_front() {
            for (next, via, passes) in edges(node) {
                let arrival = Arrival { targets: targets & passes, from: Some((node, via)), root };
                waiting.extend(reach.arrive(next, arrival));
            }
        }
        reach
    }

    fn arrive(&mut self, node: usize, mut arrival: Arrival<Via>) -> Option<(usize, Arrival<Via>)> {
        arrival.targets = arrival.targets - self.targets(node);
        (!arrival.targets.is_empty()).then(|| {
            self.arrivals[node].push(arrival);
            (node, arrival)
        })
    }

    pub fn targets(&self, node: usize) -> Targets {
        self.arrivals.get(node).into_iter().flatten().map(|arrival| arrival.targets).collect()
    }

    fn arrival(&self, node: usize, targets: Targets) -> Option<&Arrival<Via>> {
        self.arrivals.get(node)?.iter().find(|arrival| arrival.targets.intersects(targets))
    }

    /// The root that reaches a node on one of `targets`.
    pub fn root(&self, node: usize, targets: Targets) -> Option<usize> {
        self.arrival(node, targets).map(|arrival| arrival.root)
    }

    /// The nodes before this one, nearest first, each with the edge that leads on from it.
    pub(super) fn way_back(
        &self,
        mut node: usize,
        mut targets: Targets,
    ) -> impl Iterator<Item = (usize, Via)> {
        std::iter::from_fn(move || {
            let arrival = self.arrival(node, targets)?;
            (node, targets) = (arrival.from?.0, targets & arrival.targets);
            arrival.from
        })
    }
}

impl Reach {
    /// Follows each written import on the targets that `passes` gives it. An import runs the
    /// packages above its module too.
    pub fn spread(
        dist: &Distribution,
        links: &ResolvedImports,
        roots: impl Iterator<Item = ModuleId>,
        passes: impl Fn(&Link, &Import) -> Targets,
    ) -> Self {
        let passes = &passes;
        let edges = |importer| {
            let imported = links.from(importer).iter().filter_map(move |link| match link.target {
                Target::Own(module) => {
                    Some((module, link.import(dist).site, passes(link, link.import(dist))))
                }
                _ => None,
            });
            let above =
                dist.modules.lineage(importer).skip(1).map(|package| (package, None, Targets::ALL));
            above.chain(imported.flat_map(|(module, site, on)| {
                dist.modules.lineage(module).map(move |it| (it, Some(site), on))
            }))
        };
        Self::new(dist.modules.len(), roots.map(|root| (root, dist.targets)), edges)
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
        let backwards = [(module, site)].into_iter().chain(reach.way_back(module, targets));
        self.take(backwards.map(|(module, site)| dist.step(module, site)))
    }
}

impl Distribution {
    /// Only the text of an import's line is kept. Others are read again if a finding shows them.
    pub fn step_at(&self, module: ModuleId, line: u32) -> Step {
        let imports = self.modules[module].source.iter().flat_map(|source| &source.imports);
        let site = imports.take(1000).map(|import| import.site).find(|site| site.line == line);
        Step { line: Some(line), ..self.step(module, site) }
    }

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
