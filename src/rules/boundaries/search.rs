//! Finds the shortest chains of imports from some modules to others.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dotted;
use crate::findings::Problem;
use crate::imports::{Chains, Edge, Head, Node};
use crate::model::Run;
use crate::python::{Site, Timing};
use crate::rules::exceptions::is_allowed_import;
use crate::rules::{Report, Rule};

/// Which imports count.
#[derive(Clone, Copy)]
pub struct Counted {
    pub import_time_only: bool,
    pub type_checking: bool,
}

impl Counted {
    pub const IMPORT_TIME: Self = Self { import_time_only: true, type_checking: false };

    pub fn counts(self, edge: &Edge) -> bool {
        match edge.timing {
            Timing::ImportTime => true,
            Timing::Deferred | Timing::Main => !self.import_time_only,
            Timing::Typing => !self.import_time_only && self.type_checking,
        }
    }
}

/// What a module is to a boundary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Chains go on through it.
    Neutral,
    /// Chains end there, and that is allowed.
    Stop,
    /// It must not be reached. So many bytes of its name are what the boundary names.
    Forbidden(usize),
}

pub struct Search<'a> {
    pub run: &'a Run,
    pub rule: &'a Rule,
    /// What allow entries call the boundary.
    pub boundary: &'a str,
    pub counted: Counted,
    pub direct_only: bool,
    pub role: &'a dyn Fn(&str) -> Role,
}

/// An import that breaks a boundary.
pub struct Crossing<'a> {
    /// The module that the chain starts at.
    pub source: &'a str,
    pub importer: &'a str,
    pub imported: &'a str,
}

/// A module, and whether it runs only as the parent of another. Nothing then calls its functions.
type Visit = (Node, bool);

struct Arrival {
    from: Option<(Visit, Option<Site>)>,
    source: Node,
}

#[derive(Default)]
struct Frontier {
    arrivals: FxHashMap<Visit, Arrival>,
    waiting: VecDeque<Visit>,
}

impl Frontier {
    fn reach(&mut self, visit: Visit, from: Option<(Visit, Option<Site>)>, source: Node) {
        if !self.arrivals.contains_key(&visit) && !self.arrivals.contains_key(&(visit.0, false)) {
            self.arrivals.insert(visit, Arrival { from, source });
            self.waiting.push_back(visit);
        }
    }
}

/// Which modules lead somewhere forbidden, allow entries aside. Each is explored once.
#[derive(Default)]
struct Prospects {
    explored: FxHashSet<Visit>,
    importers: FxHashMap<Visit, Vec<Visit>>,
    leading_on: FxHashSet<Visit>,
}

/// Points a problem at an import.
pub fn at_edge(run: &Run, problem: Problem, importer: Node, edge: &Edge) -> Problem {
    run.distributions[importer.dist].at(problem, importer.module, edge.site)
}

/// Whether an `[[allow]]` takes this one import out of a boundary's graph.
pub fn is_excepted(run: &Run, boundary: (&Rule, &str), importer: Node, imported: &str) -> bool {
    let dist = &run.distributions[importer.dist];
    let importer = (dist, run.name_of(importer), dist.file_of(importer.module));
    is_allowed_import(&run.policy, boundary, importer, imported)
}

impl Search<'_> {
    /// Reports each import into a forbidden module that `sources` lead to, with its shortest chain.
    /// `runs_first` says which of a source's own parents count as imported by it.
    pub fn report(
        &self,
        sources: &[Node],
        runs_first: impl Fn(&str) -> bool,
        chains: &mut Chains,
        report: &mut Report,
        describe: impl Fn(&Crossing<'_>) -> Problem,
    ) {
        let run = self.run;
        let mut frontier = Frontier::default();
        sources.iter().for_each(|&source| frontier.reach((source, false), None, source));
        for &source in sources.iter().filter(|_| !self.direct_only) {
            let counts = |parent: &Node| {
                runs_first(run.name_of(*parent))
                    && (self.role)(run.name_of(*parent)) == Role::Neutral
            };
            self.parents(source).filter(counts).for_each(|parent| {
                frontier.reach((parent, true), Some(((source, false), None)), source)
            });
        }

        let mut reported = FxHashSet::default();
        let mut prospects = Prospects::default();
        while let Some(visit) = frontier.waiting.pop_front() {
            let (importer, source) = (visit.0, frontier.arrivals[&visit].source);
            for edge in self.edges(visit) {
                let mut onward = Vec::new();
                let crossed = self.follow(visit, edge, &mut onward);
                // An allow entry for an earlier link is in use for as long as the link leads somewhere forbidden.
                let link = onward.first().map(|(head, _)| run.name_of(*head));
                let excepted = link
                    .filter(|head| is_excepted(run, (self.rule, self.boundary), importer, head));
                let imported = match excepted {
                    Some(head) => (crossed.is_some() || self.leads_on(&onward, &mut prospects))
                        .then_some(head),
                    None => {
                        onward.into_iter().for_each(|next| {
                            frontier.reach(next, Some((visit, Some(edge.site))), source)
                        });
                        crossed
                    }
                };
                let Some(imported) = imported else { continue };
                if reported.insert((importer, imported)) || !edge.is_attribute {
                    let problem = describe(&Crossing {
                        source: run.name_of(source),
                        importer: run.name_of(importer),
                        imported,
                    })
                    .crossing(self.boundary, run.name_of(importer));
                    let backwards =
                        std::iter::successors(Some((visit, Some(edge.site))), |(visit, _)| {
                            frontier.arrivals[visit].from
                        });
                    let chain = chains.take(backwards.map(|((node, _), site)| {
                        run.distributions[node.dist].step(node.module, site)
                    }));
                    report
                        .about(importer.dist)
                        .add(at_edge(run, problem, importer, edge).chain(chain));
                }
            }
        }
    }

    fn edges(&self, (node, only_loaded): Visit) -> impl Iterator<Item = &Edge> {
        let counted = if only_loaded { Counted::IMPORT_TIME } else { self.counted };
        self.run.graph.edges(node).iter().filter(move |edge| counted.counts(edge))
    }

    fn parents(&self, node: Node) -> impl Iterator<Item = Node> {
        self.run.distributions[node.dist]
            .modules
            .lineage(node.module)
            .skip(1)
            .map(move |module| Node { module, ..node })
    }

    /// The forbidden module that an edge imports, if any. What else it runs goes to `onward`.
    fn follow<'e>(
        &'e self,
        (importer, only_loaded): Visit,
        edge: &'e Edge,
        onward: &mut Vec<Visit>,
    ) -> Option<&'e str> {
        let run = self.run;
        let head = match &edge.head {
            Head::Inside(head) => *head,
            Head::Outside { name, certain } => {
                let Role::Forbidden(named) = (self.role)(name) else { return None };
                return Some(&name[..named.max(*certain)]);
            }
        };
        match (self.role)(run.name_of(head)) {
            Role::Forbidden(_) => return Some(run.name_of(head)),
            Role::Stop => return None,
            Role::Neutral if self.direct_only => return None,
            Role::Neutral => onward.push((head, only_loaded)),
        }
        // The importer's own packages are running already, and a type checker runs none.
        let entered = self.parents(head).take_while(|&parent| {
            edge.timing != Timing::Typing
                && !dotted::is_within(run.name_of(importer), run.name_of(parent))
        });
        for parent in entered {
            match (self.role)(run.name_of(parent)) {
                Role::Forbidden(_) => return Some(run.name_of(parent)),
                Role::Stop => {}
                Role::Neutral => onward.push((parent, true)),
            }
        }
        None
    }

    /// Whether any chain from these modules breaks the boundary, allow entries aside.
    fn leads_on(&self, starts: &[Visit], prospects: &mut Prospects) -> bool {
        let Prospects { explored, importers, leading_on } = prospects;
        let (mut waiting, mut guilty) = (starts.to_vec(), Vec::new());
        while let Some(visit) = waiting.pop() {
            if !explored.insert(visit) {
                continue;
            }
            let mut onward = Vec::new();
            if self.edges(visit).any(|edge| self.follow(visit, edge, &mut onward).is_some())
                || onward.iter().any(|next| leading_on.contains(next))
            {
                guilty.push(visit);
                continue;
            }
            onward.iter().for_each(|next| importers.entry(*next).or_default().push(visit));
            waiting.extend(onward);
        }
        while let Some(visit) = guilty.pop() {
            leading_on.insert(visit);
            guilty.extend(importers.remove(&visit).unwrap_or_default());
        }
        starts.iter().any(|start| leading_on.contains(start))
    }
}

impl Crossing<'_> {
    /// A problem about the imported module, whose message ends with `why`.
    pub fn problem(&self, why: &str) -> Problem {
        let Self { source, importer, imported } = self;
        let message = match source == importer {
            true => format!("`{importer}` imports `{imported}`{why}"),
            false => format!("`{source}` reaches `{imported}` by way of `{importer}`{why}"),
        };
        Problem::new(*imported, message)
    }
}
