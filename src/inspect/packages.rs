//! The import graph between packages and requirements, at a chosen depth.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::imports::{Import, Stage, Supplier, is_test};
use super::is_passage;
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

#[derive(Serialize)]
pub struct Edge<'d> {
    /// Places in [`Packages::nodes`].
    pub from: usize,
    pub to: usize,
    pub count: usize,
    /// The surest of its imports.
    pub when: Stage,
    pub member: &'d str,
    pub line: u32,
}

/// Tests and the standard library are left out.
#[derive(Serialize)]
pub struct Packages<'d> {
    /// Sorted.
    pub nodes: Vec<Node<'d>>,
    pub edges: Vec<Edge<'d>>,
}

impl<'d> Packages<'d> {
    /// At depth 1 a node is an outermost package, however many namespaces lie above it.
    pub fn of(releases: &[&'d Distribution], depth: usize) -> Self {
        let groups: Vec<_> = releases.iter().map(|dist| groups(dist, depth)).collect();
        let projects: BTreeMap<&str, usize> =
            releases.iter().enumerate().map(|(index, dist)| (dist.name(), index)).collect();
        let in_run = |project: &str, module: &str| {
            let &index = projects.get(project)?;
            groups[index][releases[index].modules.deepest(module)?.1]
        };
        let mut nodes = Vec::new();
        let mut edges: FxHashMap<(Node, Node), Edge> = FxHashMap::default();
        for (dist, groups) in releases.iter().zip(&groups) {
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
                    let Import { when, member, line, .. } = import;
                    let new = Edge { from: 0, to: 0, count: 0, when, member, line };
                    let edge = edges.entry((from, to)).or_insert(new);
                    edge.count += 1;
                    if when < edge.when {
                        (edge.when, edge.member, edge.line) = (when, member, line);
                    }
                }
            }
        }
        nodes.extend(edges.keys().flat_map(|&(from, to)| [from, to]));
        nodes.sort_unstable();
        nodes.dedup();
        let place = |node: Node| nodes.partition_point(|other| *other < node);
        let placed = |((from, to), edge)| Edge { from: place(from), to: place(to), ..edge };
        let mut edges: Vec<Edge> = edges.into_iter().map(placed).collect();
        edges.sort_unstable_by_key(|edge| (edge.from, edge.to));
        Self { nodes, edges }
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
