//! Boundaries that guard nothing, for `stale-exception`.

use std::ops::Range;

use super::{forbidden_import, import_cycle, layer_violation, private_import};
use crate::dotted;
use crate::findings::Problem;
use crate::findings::Selection;
use crate::model::Run;
use crate::policy::{Level, ModulePattern};
use crate::rules::Rule;

pub fn boundaries(run: &Run, selection: &Selection) -> Vec<Problem> {
    let policy = &run.policy;
    let mut named: Vec<(&Rule, ModulePattern, Range<usize>)> = Vec::new();
    let mut add = |rule, patterns: &[ModulePattern], span: Range<usize>| {
        named.extend(patterns.iter().map(|pattern| (rule, pattern.clone(), span.clone())))
    };
    policy
        .forbid
        .iter()
        .for_each(|forbid| add(&forbidden_import::RULE, forbid.from.get_ref(), forbid.from.span()));
    policy.acyclic.iter().for_each(|acyclic| {
        add(&import_cycle::RULE, acyclic.packages.get_ref(), acyclic.packages.span())
    });
    policy.private_modules.iter().for_each(|package| {
        add(&private_import::RULE, &[package.get_ref().clone()], package.span())
    });
    for layers in &policy.layers {
        let required = layers
            .order
            .get_ref()
            .iter()
            .flat_map(|layer| &layer.members)
            .filter(|(_, is_optional)| !is_optional);
        let placed = required.flat_map(|(member, _)| match &layers.containers[..] {
            [] => vec![member.clone()],
            containers => containers.iter().map(|container| member.within(container)).collect(),
        });
        add(&layer_violation::RULE, &placed.collect::<Vec<_>>(), layers.order.span());
    }

    let is_idle = |pattern: &ModulePattern| {
        let mut claims = run
            .readable()
            .flat_map(|(_, dist)| dist.claims.iter().map(|&claim| &dist.modules[claim].name));
        let mut modules = run.readable().flat_map(|(_, dist)| dist.modules.iter());
        claims.any(|claim| dotted::is_within(pattern.fixed_part(), claim))
            && !modules.any(|module| pattern.matches(&module.name))
    };
    let shipped: Vec<&str> = run
        .readable()
        .flat_map(|(_, dist)| dist.modules.top_level().map(|id| &*dist.modules[id].name))
        .collect();
    // A workspace's policy names packages that are not in every run, so a near miss is all that shows.
    let meant = |pattern: &ModulePattern| {
        let (written, top_level) = (pattern.fixed_part(), dotted::top_level(pattern.fixed_part()));

        let near = shipped.iter().find(|name| strsim::osa_distance(name, top_level) == 1);
        let meant = format!(
            "{}{}",
            near.filter(|_| !shipped.contains(&top_level))?,
            &written[top_level.len()..]
        );
        run.readable().any(|(_, dist)| dist.modules.find(&meant).is_some()).then_some(meant)
    };
    let problem = |(_, pattern, span): (&Rule, ModulePattern, Range<usize>)| {
        let message = format!("this boundary guards nothing: there is no module `{pattern}`");
        let problem = Problem::new(pattern.to_string(), message).cause(span.start.to_string());
        let problem = match is_idle(&pattern) {
            true => problem.help("correct the name, or delete the boundary"),
            false => problem.help(format!("did you mean `{}`?", meant(&pattern)?)).doubtful(),
        };
        Some(policy.place(problem, span))
    };
    let on = named.into_iter().filter(|(rule, ..)| selection.level(rule) != Level::Off);
    on.filter_map(problem).collect()
}
