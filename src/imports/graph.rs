//! The imports of all the run's distributions, as one graph.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Target, absolute_name};
use crate::dotted;
use crate::member::Kind;
use crate::model::{Distribution, Form, ModuleId};
use crate::python::{Import, Name, Site, Timing};

/// A module of one of the run's distributions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub dist: usize,
    pub module: ModuleId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Head {
    Inside(Node),
    /// A dotted name that the run does not ship. Its first `certain` bytes name a module; the rest
    /// may be a module or an attribute.
    Outside {
        name: Name,
        certain: usize,
    },
}

#[derive(Debug)]
pub struct Edge {
    pub head: Head,
    pub timing: Timing,
    pub site: Site,
    /// It is `parent.child` after `import parent`, not an import of its own.
    pub is_attribute: bool,
}

/// Edges by distribution, then by importer.
#[derive(Default)]
pub struct Graph(Vec<Vec<Vec<Edge>>>);

impl Graph {
    pub fn new(distributions: &[Distribution]) -> Self {
        // Other projects' imports lead to one artifact of a project, a wheel if there is one.
        let mut speakers: FxHashMap<&str, usize> = FxHashMap::default();
        for kind in [Kind::Wheel, Kind::Sdist] {
            for (index, dist) in distributions
                .iter()
                .enumerate()
                .rev()
                .filter(|(_, dist)| dist.kind() == kind && dist.artifact.readable)
            {
                speakers.entry(dist.name()).or_insert(index);
            }
        }
        let mut shipped: FxHashMap<&str, Node> = FxHashMap::default();
        for (index, dist) in distributions
            .iter()
            .enumerate()
            .filter(|(index, dist)| speakers.get(dist.name()) == Some(index))
        {
            let is_own =
                |&id: &ModuleId| dist.modules[id].form != Form::Script && !dist.is_namespace(id);
            for module in dist.modules.ids().filter(is_own) {
                shipped.entry(&dist.modules[module].name).or_insert(Node { dist: index, module });
            }
        }
        let of_distribution = |(index, dist): (usize, &Distribution)| {
            let builder = Builder { distributions, shipped: &shipped, index };
            dist.modules.ids().into_par_iter().map(|module| builder.edges(module)).collect()
        };
        Self(distributions.par_iter().enumerate().map(of_distribution).collect())
    }

    pub fn edges(&self, node: Node) -> &[Edge] {
        &self.0[node.dist][node.module]
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        self.0
            .iter()
            .enumerate()
            .flat_map(|(dist, modules)| (0..modules.len()).map(move |module| Node { dist, module }))
    }
}

struct Builder<'a> {
    distributions: &'a [Distribution],
    shipped: &'a FxHashMap<&'a str, Node>,
    index: usize,
}

impl Builder<'_> {
    fn edges(&self, importer: ModuleId) -> Vec<Edge> {
        let dist = &self.distributions[self.index];
        let module = &dist.modules[importer];
        let Some(source) = &module.source else { return Vec::new() };
        let edge = |head, import: &Import, is_attribute| Edge {
            head,
            timing: import.when.timing,
            site: import.site,
            is_attribute,
        };
        let mut edges = Vec::new();
        for links in dist.imports.links.from(importer).chunk_by(|a, b| a.import == b.import) {
            let import = links[0].import(dist);
            let own = links.iter().filter_map(|link| match link.target {
                Target::Own(module) => Some(Head::Inside(Node { dist: self.index, module })),
                _ => None,
            });
            let mut heads: Vec<Head> = own.collect();
            if let Some(name) = absolute_name(module, import).filter(|_| heads.len() < links.len())
            {
                let taken = import
                    .names
                    .iter()
                    .filter(|taken| *taken != "*")
                    .map(|taken| dotted::join(&name, taken));
                let mut names: Vec<String> = taken.collect();
                names.extend(names.is_empty().then(|| name.to_string()));
                let is_stdlib = matches!(links[0].target, Target::Stdlib(_));
                heads.extend(names.iter().map(|full| {
                    if is_stdlib { outside(full, name.len()) } else { self.head(full, name.len()) }
                }));
                heads.dedup();
            }
            edges.extend(heads.into_iter().map(|head| edge(head, import, false)));
        }

        let mut earliest: FxHashMap<Node, Timing> = FxHashMap::default();
        let mut is_news = |edge: &Edge| match edge.head {
            Head::Inside(node) => {
                let before = earliest.get(&node).copied();
                earliest.insert(node, before.map_or(edge.timing, |before| before.min(edge.timing)));
                before.is_none_or(|before| edge.timing < before)
            }
            Head::Outside { .. } => true,
        };
        for edge in &edges {
            is_news(edge);
        }
        let attributes = source.attributes.iter().filter_map(|attribute| {
            Some(edge(self.head(&absolute_name(module, attribute)?, 0), attribute, true))
        });
        edges.extend(attributes.filter(|edge| is_news(edge)));
        edges
    }

    /// The deepest module of the run that a dotted name lies in.
    fn head(&self, name: &str, certain: usize) -> Head {
        let dist = &self.distributions[self.index];
        let own = |prefix: &str| {
            dist.modules
                .find(prefix)
                .filter(|&id| !dist.is_namespace(id))
                .map(|module| Node { dist: self.index, module })
        };
        let sibling = |prefix: &str| {
            self.shipped
                .get(prefix)
                .copied()
                .filter(|node| self.distributions[node.dist].name() != dist.name())
        };
        let found = dotted::prefixes(name)
            .rev()
            .find_map(|prefix| Some((prefix, own(prefix).or_else(|| sibling(prefix))?)));
        match found {
            Some((prefix, node)) if prefix.len() >= certain => Head::Inside(node),
            _ => outside(name, certain),
        }
    }
}

fn outside(name: &str, certain: usize) -> Head {
    Head::Outside { name: name.into(), certain }
}
