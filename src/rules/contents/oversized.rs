use std::cmp::Reverse;

use super::debug_symbols;
use crate::archive::limits::{MIB, show_size};
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::member::Member;
use crate::model::{Distribution, Run};
use crate::policy::{Contents, Level};
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "oversized",
    default: Level::Error,
    summary: "An artifact over a size budget, or heavy with debug symbols",
    explanation: "\
The artifact is over a budget that the policy sets in `[wheel]` or `[sdist]`: `max-size`, \
`max-unpacked-size`, `max-file-size` or `max-files`. No budget applies until one is set; \
`index-refusal` knows the limit of PyPI. A sudden excess usually means that something was included \
by mistake.

Without a policy, it warns of debug symbols that weigh at least 10 MiB and a quarter of the unpacked \
wheel, which is what an unstripped or debug build looks like. `debug-symbols` reports any amount.

Leave out what is not needed, strip the binaries, or raise the budget.",
    needs: ReadPlan::NATIVE,
    check: Check::Each(check),
};

const NOTABLE_DEBUG_SIZE: u64 = 10 * MIB;

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    let tables = run.policy.contents(dist.name(), dist.kind());
    let budget = |of: fn(&Contents) -> Option<u64>| tables.into_iter().find_map(of);
    let members = &dist.artifact.members;
    let unpacked_size = members.iter().map(|member| member.size).sum();

    for (key, measure, size, budget) in [
        ("max-size", "is", dist.artifact.file_size, budget(|table| Some(table.max_size?.0))),
        (
            "max-unpacked-size",
            "unpacks to",
            unpacked_size,
            budget(|table| Some(table.max_unpacked_size?.0)),
        ),
    ] {
        if let Some(budget) = budget.filter(|budget| size > *budget) {
            let message =
                format!("the {} {measure} {}", dist.kind().name(), excess(size, budget, key));
            report.add(
                Problem::new(key, message)
                    .cause(dist.kind().name())
                    .help(largest_files(members, key)),
            );
        }
    }
    if let Some(budget) =
        budget(|table| table.max_files).filter(|budget| members.len() as u64 > *budget)
    {
        let (kind, count) = (dist.kind().name(), members.len());
        let message = format!("the {kind} holds {count} files, over the `max-files` of {budget}");
        let help = "leave out what is not needed, or raise `max-files`";
        report.add(Problem::new("max-files", message).cause(kind).help(help));
    }
    if let Some(budget) = budget(|table| Some(table.max_file_size?.0)) {
        for Member { path, size, .. } in members.iter().filter(|member| member.size > budget) {
            let message = format!("`{path}` is {}", excess(*size, budget, "max-file-size"));
            let problem = Problem::new(path, message).member(path).cause("max-file-size");
            report.add(problem.help("shrink it, leave it out, or raise `max-file-size`"));
        }
    }

    let debug_size = debug_symbols::total_size(dist);
    if debug_size >= NOTABLE_DEBUG_SIZE.max(unpacked_size / 4) {
        // Nobody set this budget, so it is an error only if the policy makes the rule one.
        let is_unasked = !run.policy.rules.contains_key(RULE.name);
        report.extend(debug_symbols::problems(dist).map(|it| it.doubtful_if(is_unasked)));
    }
}

fn excess(size: u64, budget: u64, key: &str) -> String {
    format!("{}, which is {} over the `{key}`", show_size(size), show_size(size - budget))
}

fn largest_files(members: &[Member], key: &str) -> String {
    let mut largest: Vec<_> = members.iter().collect();
    largest.sort_by_key(|member| Reverse(member.size));
    let show = |member: &&Member| format!("`{}` ({})", member.path, show_size(member.size));
    let largest: Vec<_> = largest.iter().take(3).map(show).collect();
    format!("leave something out, or raise `{key}`; the largest files are {}", largest.join(", "))
}
