use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::cycles::{components, downhill_order, shortest_cycle};
use super::search::{Counted, at_edge, is_excepted};
use super::{GRAPH, named, skip_unread};
use crate::dotted;
use crate::findings::Problem;
use crate::imports::{Chains, Edge, Head, Node};
use crate::model::Run;
use crate::policy::{Acyclic, Level};
use crate::python::Timing;
use crate::rules::{Check, Report, Rule};
use crate::words::listed;

pub const RULE: Rule = Rule {
    name: "import-cycle",
    default: Level::Error,
    summary: "Siblings in an `[[acyclic]]` package that import each other in a circle",
    explanation: "\
The children of a package that `[[acyclic]]` lists, each taken with all that is below it, import \
each other in a circle; or the children of one of those do, and so on down to `depth`.

One tangle gives one finding, with a shortest circle in it. The finding says whether there is a \
circle at import time, when a change in the order of imports can break it, or only by way of \
deferred or typing imports. An `[[allow]]` with `boundary`, `importer` and `imported` takes one \
import out of the graph, and `wheelgate init --baseline --append` writes enough of them to open every \
circle.",
    needs: GRAPH,
    check: Check::Whole(check),
};

/// An import from within one child of a package into another.
struct Bridge<'r> {
    from: usize,
    to: usize,
    importer: Node,
    imported: &'r str,
    edge: &'r Edge,
    is_excepted: bool,
}

/// The children of every package in scope, numbered, and the imports between siblings.
#[derive(Default)]
struct Siblings<'r> {
    boundary: String,
    names: Vec<&'r str>,
    bridges: Vec<Bridge<'r>>,
}

fn check(run: &Run, report: &mut Report) {
    let mut chains = Chains::default();
    for acyclic in &run.policy.acyclic {
        Siblings::new(run, acyclic).report(run, &named(acyclic.name.as_ref()), &mut chains, report);
    }
    if !run.policy.acyclic.is_empty() {
        skip_unread(run, report);
    }
}

/// Imports that, once they are allowed, leave no circle, each with its artifact. A finding shows
/// only one import of its tangle.
pub fn imports_that_close_circles(run: &Run) -> Vec<(usize, Problem)> {
    let mut problems = Vec::new();
    for acyclic in &run.policy.acyclic {
        let siblings = Siblings::new(run, acyclic);
        let (_, component) = siblings.graph(|bridge| !bridge.is_excepted);
        let is_tangled =
            |it: &&Bridge<'_>| !it.is_excepted && component[it.from] == component[it.to];
        let mut tangled: Vec<&Bridge<'_>> = siblings.bridges.iter().filter(is_tangled).collect();
        // An import weighs once, however many lines and artifacts repeat it.
        tangled.sort_by_key(|it| (run.name_of(it.importer), it.imported));
        let distinct = tangled.chunk_by(|a, b| {
            (run.name_of(a.importer), a.imported) == (run.name_of(b.importer), b.imported)
        });
        let edges: Vec<_> = distinct.map(|same| (same[0].from, same[0].to)).collect();
        let rank = downhill_order(&siblings.names, &edges);
        let suffix = named(acyclic.name.as_ref());
        let uphill = tangled.into_iter().filter(|bridge| rank[bridge.from] > rank[bridge.to]);
        problems
            .extend(uphill.map(|it| (it.importer.dist, siblings.on_a_circle(run, it, &suffix))));
    }
    problems
}

fn is_in_scope(acyclic: &Acyclic, package: &str) -> bool {
    let depth_below = |listed: &str| package[listed.len()..].matches('.').count();
    let mut listed =
        acyclic.packages.get_ref().iter().filter_map(|pattern| pattern.matched_prefix(package));
    listed.any(|listed| acyclic.depth.is_none_or(|most| depth_below(listed) <= most))
        && !acyclic.except.iter().any(|except| except.matches(package))
}

impl<'r> Siblings<'r> {
    fn new(run: &'r Run, acyclic: &Acyclic) -> Self {
        let counted = Counted {
            import_time_only: acyclic.import_time_only,
            type_checking: acyclic.type_checking,
        };
        let mut siblings = Self { boundary: acyclic.label(), ..Self::default() };
        let mut numbers: FxHashMap<&str, usize> = FxHashMap::default();
        for importer in run.graph.nodes() {
            for edge in run.graph.edges(importer).iter().filter(|edge| counted.counts(edge)) {
                let Head::Inside(head) = edge.head else { continue };
                let imported = run.name_of(head);
                let parting = dotted::prefixes(run.name_of(importer))
                    .zip(dotted::prefixes(imported))
                    .find(|(ours, theirs)| ours != theirs);
                let Some(pair) = parting.filter(|(ours, _)| {
                    dotted::parent(ours).is_some_and(|package| is_in_scope(acyclic, package))
                }) else {
                    continue;
                };
                let [from, to] = [pair.0, pair.1].map(|name| {
                    *numbers.entry(name).or_insert_with(|| {
                        siblings.names.push(name);
                        siblings.names.len() - 1
                    })
                });
                siblings.bridges.push(Bridge {
                    from,
                    to,
                    importer,
                    imported,
                    edge,
                    is_excepted: is_excepted(run, (&RULE, &siblings.boundary), importer, imported),
                });
            }
        }
        siblings
    }

    /// The graph of some of the bridges, and its components.
    fn graph(&self, counts: impl Fn(&Bridge<'_>) -> bool) -> (Vec<Vec<usize>>, Vec<usize>) {
        let mut successors = vec![Vec::new(); self.names.len()];
        self.bridges
            .iter()
            .filter(|bridge| counts(bridge))
            .for_each(|bridge| successors[bridge.from].push(bridge.to));
        let component = components(&successors);
        (successors, component)
    }

    fn on_a_circle(&self, run: &Run, bridge: &Bridge<'_>, suffix: &str) -> Problem {
        let message = format!("the import of `{}` lies on a circle{suffix}", bridge.imported);
        self.at(run, Problem::new(bridge.imported, message), bridge)
    }

    fn at(&self, run: &Run, problem: Problem, bridge: &Bridge<'_>) -> Problem {
        let problem = problem.crossing(&self.boundary, run.name_of(bridge.importer));
        at_edge(run, problem, bridge.importer, bridge.edge)
    }

    fn report(&self, run: &Run, suffix: &str, chains: &mut Chains, report: &mut Report) {
        // An allow entry is in use for as long as its import lies on a circle.
        let (_, whole) = self.graph(|_| true);
        for bridge in self
            .bridges
            .iter()
            .filter(|bridge| bridge.is_excepted && whole[bridge.from] == whole[bridge.to])
        {
            report.about(bridge.importer.dist).add(self.on_a_circle(run, bridge, suffix));
        }

        let (successors, component) = self.graph(|bridge| !bridge.is_excepted);
        let (early_successors, early_component) =
            self.graph(|bridge| !bridge.is_excepted && bridge.edge.timing == Timing::ImportTime);
        let mut earliest: FxHashMap<(usize, usize), &Bridge<'_>> = FxHashMap::default();
        for bridge in self.bridges.iter().filter(|bridge| !bridge.is_excepted) {
            let kept = earliest.entry((bridge.from, bridge.to)).or_insert(bridge);
            *kept = std::cmp::min_by_key(*kept, bridge, |bridge| bridge.edge.timing);
        }
        let mut tangles: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        (0..self.names.len())
            .for_each(|sibling| tangles.entry(component[sibling]).or_default().push(sibling));

        for mut tangle in tangles.into_values().filter(|tangle| tangle.len() > 1) {
            tangle.sort_by_key(|&sibling| self.names[sibling]);
            let early = tangle
                .iter()
                .find_map(|&start| shortest_cycle(&early_successors, &early_component, start));
            let when = if early.is_some() { "at import time" } else { "but not at import time" };
            let cycle = early
                .or_else(|| shortest_cycle(&successors, &component, tangle[0]))
                .unwrap_or_default();
            let steps: Vec<&Bridge<'_>> = cycle
                .iter()
                .zip(cycle.iter().cycle().skip(1))
                .map(|(&from, &to)| earliest[&(from, to)])
                .collect();
            let Some(last) = steps.last() else { continue };
            let message = format!(
                "{} import each other in a circle, {when}{suffix}",
                listed(tangle.iter().map(|&sibling| self.names[sibling]))
            );
            let backwards = steps.iter().rev().map(|step| {
                run.distributions[step.importer.dist]
                    .step(step.importer.module, Some(step.edge.site))
            });
            let problem = Problem::new(last.imported, message)
                .chain(chains.take(backwards))
                .help("remove one of these imports, or move what they share into a new module");
            report.about(last.importer.dist).add(self.at(run, problem, last));
        }
    }
}
