//! Gives findings the text of the lines that a program does not keep, and then their columns.

use std::collections::BTreeMap;

use crate::findings::{Finding, Outcome};
use crate::load::excerpts::Lines;
use crate::model::Run;

pub fn fill(outcome: &mut Outcome, run: &Run) {
    let mut wanted: BTreeMap<usize, Lines> = BTreeMap::new();
    for (artifact, member, line, _) in outcome.findings.iter_mut().flat_map(gaps) {
        wanted
            .entry(artifact)
            .or_default()
            .entry(member.to_owned())
            .or_default()
            .insert(line, String::new());
    }
    for (&artifact, lines) in &mut wanted {
        *lines = run.distributions[artifact].artifact.read_lines(lines);
    }
    for (artifact, member, line, excerpt) in outcome.findings.iter_mut().flat_map(gaps) {
        *excerpt = wanted[&artifact].get(member).and_then(|lines| lines.get(&line)).cloned();
    }
    outcome.findings.iter_mut().for_each(|finding| finding.problem.find_span());
}

/// Each place of a finding that should show its line and does not yet.
fn gaps(finding: &mut Finding) -> impl Iterator<Item = (usize, &str, u32, &mut Option<String>)> {
    let problem = &mut finding.problem;
    let artifact = finding.artifact.filter(|_| problem.shows_source);
    let steps = problem.chain.iter_mut().map(|step| (&step.member, step.line, &mut step.excerpt));
    let places = steps.chain([(&problem.member, problem.line, &mut problem.excerpt)]);
    places.filter(|(.., excerpt)| excerpt.is_none()).filter_map(move |(member, line, excerpt)| {
        Some((artifact?, member.as_deref()?, line?, excerpt))
    })
}
