//! The import graph between packages and requirements, at a chosen depth.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::imports::{Import, Stage, Supplier, is_test};
use super::is_passage;
use super::occasion::Occasion;
use crate::imports::Target;
use crate::model::{Distribution, Form, ModuleId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A package or module of the run.
    Package,
    Required,
    Optional,
    Unmatched,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Node<'d> {
    pub role: Role,
    /// The project that ships a package.
    pub project: Option<&'d str>,
    pub name: &'d str,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Edge<'d> {
    /// Places in [`Packages::nodes`].
    pub from: usize,
    pub to: usize,
    /// The surest of its imports.
    #[serde(skip)]
    pub when: Stage,
    /// The surest first.
    pub sorts: Vec<Sort<'d>>,
}

/// The imports of one edge that run alike.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Sort<'d> {
    pub when: Stage,
    #[serde(flatten)]
    pub occasion: Occasion,
    pub count: usize,
    /// How many modules have them.
    pub importers: usize,
    /// Where the first is.
    pub member: &'d str,
    pub line: u32,
    #[serde(skip)]
    last_importer: &'d str,
}

/// Tests and the standard library are left out.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Packages<'d> {
    /// Sorted.
    pub nodes: Vec<Node<'d>>,
    pub edges: Vec<Edge<'d>>,
}

impl<'d> Packages<'d> {
    pub fn of(releases: &[&'d Distribution], depth: usize) -> Self {
        Grouping::new(releases, depth).graph(releases)
    }
}

/// The node that each module of the run's projects belongs to.
pub struct Grouping<'d> {
    depth: usize,
    projects: BTreeMap<&'d str, (&'d Distribution, Vec<Option<Node<'d>>>)>,
}

impl<'d> Grouping<'d> {
    /// At depth 1 a node is an outermost package, however many namespaces lie above it.
    pub fn new(releases: &[&'d Distribution], depth: usize) -> Self {
        let projects = releases.iter().map(|&dist| (dist.name(), (dist, groups(dist, depth))));
        Self { depth, projects: projects.collect() }
    }

    /// The graph of what these artifacts import.
    pub fn graph(&self, importers: &[&'d Distribution]) -> Packages<'d> {
        let in_run = |project: &str, module: &str| {
            let (dist, groups) = self.projects.get(project)?;
            groups[dist.modules.deepest(module)?.1]
        };
        let mut nodes = Vec::new();
        let mut edges: FxHashMap<(Node, Node), Vec<Sort>> = FxHashMap::default();
        for dist in importers {
            let groups = groups(dist, self.depth);
            let is_shown =
                |&id: &ModuleId| dist.modules[id].form != Form::Folder && !is_test(dist, id);
            nodes.extend(dist.modules.ids().filter(is_shown).filter_map(|id| groups[id]));
            let outside = requirements(dist);
            for import in Import::all(dist).filter(|import| import.when != Stage::Tests) {
                let Some(from) = groups[import.link.importer] else { continue };
                let providers = import.requirements.iter().filter_map(|project| {
                    in_run(project, &import.module).or(outside.get(project).copied())
                });
                let other = match (&import.link.target, import.need, import.supplier) {
                    (Target::Own(id), ..) => groups[*id].filter(|_| !dist.is_namespace(*id)),
                    (Target::Missing { name, .. }, ..) => Some(unmatched(name)),
                    (_, Some(need), Supplier::Unmatched) => Some(unmatched(&need.subject)),
                    _ => None,
                };
                for to in providers.chain(other).filter(|to| *to != from) {
                    count(&import, edges.entry((from, to)).or_default());
                }
            }
        }
        nodes.extend(edges.keys().flat_map(|&(from, to)| [from, to]));
        nodes.sort_unstable();
        nodes.dedup();
        let place = |node: Node| nodes.partition_point(|other| *other < node);
        let placed = |((from, to), mut sorts): (_, Vec<Sort<'d>>)| {
            sorts.sort_by_key(|sort| (sort.when != Stage::ImportPath, sort.occasion));
            let when = sorts.iter().map(|sort| sort.when).min().unwrap_or(Stage::Tests);
            Edge { from: place(from), to: place(to), when, sorts }
        };
        let mut edges: Vec<Edge> = edges.into_iter().map(placed).collect();
        edges.sort_unstable_by_key(|edge| (edge.from, edge.to));
        Packages { nodes, edges }
    }
}

/// Imports come in the order of their importers.
fn count<'d>(import: &Import<'d>, sorts: &mut Vec<Sort<'d>>) {
    let Import { when, occasion, member, line, importer, .. } = *import;
    match sorts.iter_mut().find(|sort| (sort.when, sort.occasion) == (when, occasion)) {
        Some(sort) => {
            sort.count += 1;
            sort.importers += usize::from(sort.last_importer != importer);
            sort.last_importer = importer;
        }
        None => sorts.push(Sort {
            when,
            occasion,
            count: 1,
            importers: 1,
            member,
            line,
            last_importer: importer,
        }),
    }
}

/// The node of each module. A folder above the outermost packages has none.
fn groups(dist: &Distribution, depth: usize) -> Vec<Option<Node<'_>>> {
    let mut groups: Vec<(usize, Option<Node>)> = Vec::with_capacity(dist.modules.len());
    for module in dist.modules.iter() {
        let own = Node { role: Role::Package, project: Some(dist.name()), name: &module.name };
        groups.push(match module.parent.map_or((0, None), |parent| groups[parent]) {
            (0, _) if is_passage(dist, module) => {
                (0, Some(own).filter(|_| module.has_initializer()))
            }
            (level, _) if level < depth => (level + 1, Some(own)),
            above => above,
        });
    }
    groups.into_iter().map(|(_, node)| node).collect()
}

fn requirements(dist: &Distribution) -> BTreeMap<&str, Node<'_>> {
    let mut nodes = BTreeMap::new();
    for requirement in &dist.requires {
        let name = requirement.name.as_str();
        let node = nodes.entry(name).or_insert(Node { role: Role::Optional, project: None, name });
        if dist.is_required(requirement) {
            node.role = Role::Required;
        }
    }
    nodes
}

fn unmatched(name: &str) -> Node<'_> {
    Node { role: Role::Unmatched, project: None, name }
}
