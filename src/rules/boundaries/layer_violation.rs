use std::collections::{BTreeMap, BTreeSet};

use super::search::{Counted, Role, Search};
use super::{GRAPH, named, skip_unread};
use crate::dotted;
use crate::findings::Problem;
use crate::imports::{Chains, Node};
use crate::model::Run;
use crate::policy::{Layers, Level};
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "layer-violation",
    default: Level::Error,
    summary: "A chain of imports up the policy's `[[layers]]`, or between independent siblings",
    explanation: "\
A module of one layer imports a higher layer, or a sibling that it must be independent of, directly \
or by way of modules that are in no layer. With `exhaustive`, a child of a container is in no layer.

Move the shared code down, or pass it in from above. An `[[allow]]` with `boundary`, `importer` \
and `imported` accepts one import.",
    needs: GRAPH,
    check: Check::Whole(check),
};

/// One package or module of a layer: the layer's place, from the top, and the name.
type Group<'n> = (usize, &'n str);

fn check(run: &Run, report: &mut Report) {
    let mut chains = Chains::default();
    for layers in &run.policy.layers {
        let mut containers: BTreeMap<&str, Vec<Node>> = BTreeMap::new();
        for node in run.graph.nodes() {
            let name = run.name_of(node);
            let holding: BTreeSet<&str> = layers
                .containers
                .iter()
                .filter_map(|container| container.matched_prefix(name))
                .chain(layers.containers.is_empty().then_some(""))
                .collect();
            holding
                .into_iter()
                .for_each(|container| containers.entry(container).or_default().push(node));
        }
        for (container, nodes) in containers {
            check_container(run, layers, container, &nodes, &mut chains, report);
        }
    }
    if !run.policy.layers.is_empty() {
        skip_unread(run, report);
    }
}

/// The most specific of the layers' members that holds a module.
fn group_of<'n>(layers: &Layers, container: &str, name: &'n str) -> Option<Group<'n>> {
    let relative = if container.is_empty() {
        name
    } else {
        name.strip_prefix(container)?.strip_prefix('.')?
    };
    let members =
        layers.order.get_ref().iter().enumerate().flat_map(|(height, layer)| {
            layer.members.iter().map(move |(member, _)| (height, member))
        });
    let matches = members.filter_map(|(height, member)| {
        Some((member.matched_prefix(relative)?.len(), member.fixed_part().len(), height))
    });
    matches.max().map(|(length, _, height)| (height, &name[..name.len() - relative.len() + length]))
}

fn check_container(
    run: &Run,
    layers: &Layers,
    container: &str,
    nodes: &[Node],
    chains: &mut Chains,
    report: &mut Report,
) {
    let (suffix, boundary) = (named(layers.name.as_ref()), &layers.label());
    let mut groups: BTreeMap<Group<'_>, Vec<Node>> = BTreeMap::new();
    for &node in nodes {
        let (name, dist) = (run.name_of(node), &run.distributions[node.dist]);
        match group_of(layers, container, name) {
            Some(group) => groups.entry(group).or_default().push(node),
            None if layers.exhaustive
                && dotted::parent(name) == Some(container)
                && dist.modules.holds_code(node.module) =>
            {
                let problem = Problem::new(
                    name,
                    format!("`{name}` is in none of the layers of `{container}`{suffix}"),
                )
                .crossing(boundary, name);
                report.about(node.dist).add(
                    dist.in_module(problem, node.module)
                        .help(format!("add \"{}\" to `order`", dotted::last(name))),
                );
            }
            None => {}
        }
    }

    let counted =
        Counted { import_time_only: layers.import_time_only, type_checking: layers.type_checking };
    for ((height, own), sources) in groups {
        let is_independent = layers.order.get_ref()[height].independent;
        // A chain by way of another layer breaks the order there, and is reported there.
        let role = |name: &str| match group_of(layers, container, name) {
            Some((other, group))
                if other < height || (other == height && is_independent && group != own) =>
            {
                Role::Forbidden(group.len())
            }
            Some(_) => Role::Stop,
            None => Role::Neutral,
        };
        let search =
            Search { run, rule: &RULE, boundary, counted, direct_only: false, role: &role };
        search.report(
            &sources,
            |_| false,
            chains,
            report,
            |crossing| {
                let (other, group) = group_of(layers, container, crossing.imported)
                    .unwrap_or((height, crossing.imported));
                let relation = if other < height { "lies below" } else { "must be independent of" };
                crossing
                    .problem(&format!(", but `{own}` {relation} `{group}`{suffix}"))
                    .help("move what both need into a lower layer")
            },
        );
    }
}
