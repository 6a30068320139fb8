use super::search::{Counted, Role, Search, at_edge};
use super::{GRAPH, named, skip_unread};
use crate::dotted;
use crate::findings::Problem;
use crate::imports::{Chains, Head, Node};
use crate::model::{Absent, Distribution, Run};
use crate::policy::{Forbid, Level, ModulePattern, WORKS_WITHOUT};
use crate::python::Timing;
use crate::rules::{Check, Report, Rule};
use crate::words::listed;

pub const RULE: Rule = Rule {
    name: "forbidden-import",
    default: Level::Error,
    summary: "A chain of imports that `[[forbid]]` or `works-without` rules out",
    explanation: "\
A chain of imports leads from a `[[forbid]]`'s `from` to its `to`, and not by way of its `through`. \
Chains are followed across all the distributions of the run, and through the `__init__.py` of \
parent packages. The finding is at the import that enters the forbidden module, and shows the \
shortest chain to it.

For `works-without`, a listed project is imported at import time, guarded or not, or is imported \
in a function by a module that `lazy-importers` does not list.

An `[[allow]]` with `boundary`, `importer` and `imported` takes that one \
import out of the boundary's graph, wherever in a chain it lies. `docs/boundaries.md` has recipes.",
    needs: GRAPH,
    check: Check::Whole(check),
};

fn check(run: &Run, report: &mut Report) {
    let mut chains = Chains::default();
    let mut has_boundary = !run.policy.forbid.is_empty();
    for forbid in &run.policy.forbid {
        check_forbid(run, forbid, &mut chains, report);
    }
    for (index, dist) in run.readable() {
        let absent = run.without(dist);
        if !absent.is_empty() {
            has_boundary = true;
            check_works_without(run, (index, dist), &absent, &mut chains, report);
        }
    }
    if has_boundary {
        skip_unread(run, report);
    }
}

/// How much of a name the most specific of some patterns spells.
pub fn matched(patterns: &[ModulePattern], name: &str) -> Option<usize> {
    patterns.iter().filter_map(|pattern| pattern.matched_prefix(name)).map(str::len).max()
}

fn check_forbid(run: &Run, forbid: &Forbid, chains: &mut Chains, report: &mut Report) {
    let from = forbid.from.get_ref();
    // Where `from` and `to` overlap, the more specific says what a module is.
    let role = |name: &str| match matched(&forbid.to, name) {
        to if matched(&forbid.through, name).is_some_and(|through| Some(through) >= to) => {
            Role::Stop
        }
        Some(to) if matched(from, name) <= Some(to) => Role::Forbidden(to),
        _ => Role::Neutral,
    };
    let is_source = |name: &str| {
        matched(from, name).is_some()
            && matched(&forbid.except, name).is_none()
            && role(name) == Role::Neutral
    };
    let sources: Vec<Node> =
        run.graph.nodes().filter(|&node| is_source(run.name_of(node))).collect();
    // A package that holds both sides may gather them in its initializer, unless loading is the point.
    let holds_both =
        |parent: &str| forbid.to.iter().any(|to| dotted::is_within(to.fixed_part(), parent));
    let runs_first = |parent: &str| forbid.import_time_only || !holds_both(parent);

    let why = format!(", which the policy forbids{}", named(forbid.name.as_ref()));
    let help = match &forbid.through[..] {
        [] if forbid.import_time_only => {
            "remove the import, or move it into the function that needs it".to_owned()
        }
        [] => "remove the import, or move what is needed to a module that both sides may use"
            .to_owned(),
        route => format!("go through {}", listed(route)),
    };
    let counted =
        Counted { import_time_only: forbid.import_time_only, type_checking: forbid.type_checking };
    let boundary = &forbid.label();
    let search = Search {
        run,
        rule: &RULE,
        boundary,
        counted,
        direct_only: forbid.direct_only,
        role: &role,
    };
    search.report(&sources, runs_first, chains, report, |crossing| {
        crossing.problem(&why).help(&help)
    });
}

fn check_works_without(
    run: &Run,
    (index, dist): (usize, &Distribution),
    absent: &[Absent],
    chains: &mut Chains,
    report: &mut Report,
) {
    let provided =
        |name: &str| absent.iter().find_map(|absent| absent.provides(name)).map(str::len);
    let role = |name: &str| provided(name).map_or(Role::Neutral, Role::Forbidden);
    let nodes = dist.modules.ids().map(|module| Node { dist: index, module });
    let sources: Vec<Node> = nodes.filter(|&node| provided(run.name_of(node)).is_none()).collect();
    let why = format!(" at import time, and `{}` must work without it", dist.name());
    let help = "import it inside a function, in a module that `lazy-importers` lists";
    let search = Search {
        run,
        rule: &RULE,
        boundary: WORKS_WITHOUT,
        counted: Counted::IMPORT_TIME,
        direct_only: false,
        role: &role,
    };
    search.report(
        &sources,
        |_| false,
        chains,
        report,
        |crossing| crossing.problem(&why).help(help),
    );

    let lazy_importers = &run.policy.of(dist.name()).lazy_importers;
    for importer in
        sources.into_iter().filter(|&node| matched(lazy_importers, run.name_of(node)).is_none())
    {
        for edge in run.graph.edges(importer).iter().filter(|edge| {
            matches!(edge.timing, Timing::Deferred | Timing::Main) && !edge.is_attribute
        }) {
            let (name, certain) = match &edge.head {
                Head::Inside(head) => (run.name_of(*head), run.name_of(*head).len()),
                Head::Outside { name, certain } => (name.as_str(), *certain),
            };
            let Some(imported) = provided(name).map(|named| &name[..named.max(certain)]) else {
                continue;
            };
            let module = run.name_of(importer);
            let message = format!(
                "`{module}` imports `{imported}`, which `{}` must work without, and is not among its `lazy-importers`",
                dist.name()
            );
            let help =
                format!("go through one of those modules, or add \"{module}\" to `lazy-importers`");
            report.about(index).add(at_edge(
                run,
                Problem::new(imported, message).help(help).crossing(WORKS_WITHOUT, module),
                importer,
                edge,
            ));
        }
    }
}
