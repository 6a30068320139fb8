use std::cmp::Reverse;

use crate::archive::limits::show_size;
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "debug-symbols",
    default: Level::Off,
    summary: "Binaries that were not stripped of debug information",
    explanation: "\
A binary in the wheel embeds DWARF debug information, which every user downloads and few need. Many \
projects keep it on purpose for readable crash reports, so this rule is off by default, and \
`oversized` speaks only when the cost is large.

Link with `-Wl,--strip-debug`, or strip the binaries when the wheel is repaired.",
    needs: ReadPlan::NATIVE,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    report.extend(problems(dist));
}

fn sizes(dist: &Distribution) -> impl Iterator<Item = (&str, u64)> {
    let binaries = dist
        .artifact
        .files()
        .filter_map(|(member, content)| Some((member, content.native.as_ref()?)));
    binaries
        .map(|(member, native)| (member.path.as_str(), native.debug_size()))
        .filter(|(_, size)| *size > 0)
}

pub fn total_size(dist: &Distribution) -> u64 {
    sizes(dist).map(|(_, size)| size).sum()
}

/// One for each binary that has any, the heaviest first.
pub fn problems(dist: &Distribution) -> impl Iterator<Item = Problem> {
    const SUBJECT: &str = "debug-symbols";
    let message =
        format!("debug symbols take up {} of the unpacked wheel", show_size(total_size(dist)));
    let mut binaries: Vec<_> = sizes(dist).collect();
    binaries.sort_by_key(|(_, size)| Reverse(*size));
    binaries.into_iter().map(move |(path, _)| {
        let help = "link with `-Wl,--strip-debug`, or run `auditwheel repair --strip`";
        Problem::new(SUBJECT, &message).member(path).cause(SUBJECT).help(help)
    })
}
