//! Runs the rules, applies the exceptions, and makes one finding of each cause.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::findings::Problem;
use crate::findings::{ArtifactSummary, Finding, Outcome, Place, Selection, Skipped};
use crate::load::ReadPlan;
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::rules::exceptions::{self, Exceptions};
use crate::rules::{Check, Report, Rule, invalid_archive, policy_names};
use crate::words::counted;

pub struct FindingCollector<'r> {
    run: &'r Run,
    selection: &'r Selection,
    exceptions: Exceptions<'r>,
    reported: Vec<Finding>,
    allowed: Vec<Finding>,
    skipped: Vec<Skipped>,
    compared_source: Option<String>,
}

impl<'r> FindingCollector<'r> {
    /// Starts with the artifacts that cannot be read, which nothing hides.
    pub fn new(run: &'r Run, selection: &'r Selection) -> Self {
        let mut judge = Self {
            run,
            selection,
            exceptions: Exceptions::new(run),
            reported: Vec::new(),
            allowed: Vec::new(),
            skipped: Vec::new(),
            compared_source: None,
        };
        for (index, dist) in run.distributions.iter().enumerate() {
            let is_hidden = !selection.checks_archives
                || selection.level(&invalid_archive::RULE) != Level::Error;
            let fatal = dist.artifact.defects.iter().filter(|defect| {
                !dist.artifact.readable || (is_hidden && dist.artifact.lost(defect))
            });
            judge.reported.extend(fatal.map(invalid_archive::problem).map(|problem| {
                occurrence(&invalid_archive::RULE, Level::Error, Some(index), problem)
            }));
        }
        judge
    }

    /// Runs every selected rule of `check`.
    pub fn check(mut self) -> Self {
        let run = self.run;
        if self.selection.rules().any(|rule| rule.needs.contains(ReadPlan::CHECKOUT)) {
            self.compared_source = run.compared_source();
        }
        let artifacts = || run.readable().map(|(index, _)| Some(index));
        let tasks = self.selection.rules().flat_map(|rule| match rule.check {
            Check::Each(_) => artifacts().map(|artifact| (rule, artifact)).collect(),
            Check::Whole(_) => vec![(rule, None)],
            Check::Elsewhere => Vec::new(),
        });
        let apply = |(rule, artifact): (&'static Rule, Option<usize>)| {
            let mut report = Report::default();
            match (&rule.check, artifact) {
                (Check::Each(check), Some(index)) => {
                    check(run, &run.distributions[index], report.about(index))
                }
                (Check::Whole(check), _) => check(run, &mut report),
                _ => {}
            }
            (rule, artifact, report)
        };
        let reports: Vec<_> = tasks.collect::<Vec<_>>().into_par_iter().map(apply).collect();
        reports.into_iter().for_each(|(rule, artifact, report)| self.add(rule, artifact, report));
        self
    }

    /// Takes what a rule says of one artifact, or of the whole run.
    pub fn add(&mut self, rule: &'static Rule, judged: Option<usize>, report: Report) {
        let level = self.selection.level(rule);
        if level == Level::Off {
            return;
        }
        if !report.inapplicable && report.skipped.is_empty() {
            self.exceptions.note_ran(rule, judged);
        }
        self.skipped.extend(report.skipped.into_iter().map(|(artifact, reason)| Skipped {
            artifact,
            rule,
            reason,
        }));
        for (artifact, problem) in report.problems {
            let is_allowed = self.exceptions.accept(rule, artifact, &problem);
            let level = if problem.doubtful { Level::Warning } else { level };
            if is_allowed { &mut self.allowed } else { &mut self.reported }
                .push(occurrence(rule, level, artifact, problem));
        }
    }

    /// Each occurrence that no exception accepts, before those of one cause are merged.
    pub fn occurrences(&self) -> &[Finding] {
        &self.reported
    }

    pub fn finish(mut self, strict: bool) -> Outcome {
        let mut stale = Report::default();
        stale.extend(self.exceptions.stale());
        stale.extend(policy_names::problems(self.run, self.selection));
        self.add(&exceptions::RULE, None, stale);

        let fired: FxHashSet<_> = self
            .reported
            .iter()
            .chain(&self.allowed)
            .map(|found| (found.rule, found.artifact))
            .collect();
        self.reported.retain(|found| {
            found.problem.follows_from.is_none_or(|cause| !fired.contains(&(cause, found.artifact)))
        });

        let distributions = &self.run.distributions;
        let mut findings = merged(self.reported, distributions);
        findings.sort_by(|a, b| order(a).cmp(&order(b)));
        self.skipped.sort();
        self.skipped.dedup();
        Outcome {
            artifacts: distributions.iter().map(summary).collect(),
            findings,
            skipped: self.skipped,
            policy: self.run.policy.origin.as_ref().map(|origin| origin.path.clone()),
            source: self.compared_source,
            allowed: merged(self.allowed, distributions).len(),
            checklist: Vec::new(),
            strict,
        }
    }
}

fn occurrence(
    rule: &'static Rule,
    level: Level,
    artifact: Option<usize>,
    problem: Problem,
) -> Finding {
    Finding { rule, level, artifact, also_in: Vec::new(), problem, also_at: Vec::new() }
}

fn summary(dist: &Distribution) -> ArtifactSummary {
    let spec = &dist.artifact.spec;
    let path = dist.artifact.path.to_string_lossy().into_owned();
    ArtifactSummary {
        path,
        kind: dist.kind(),
        name: spec.display_name.clone(),
        version: spec.version.to_string(),
    }
}

fn order(finding: &Finding) -> impl Ord {
    let problem = &finding.problem;
    (
        Reverse(finding.level),
        finding.artifact,
        finding.rule.name,
        &problem.member,
        problem.line,
        &problem.subject,
        &problem.message,
    )
}

/// One finding for each cause in each release, shown in a wheel if one has it.
fn merged(mut occurrences: Vec<Finding>, distributions: &[Distribution]) -> Vec<Finding> {
    let dist = |finding: &Finding| finding.artifact.map(|index| &distributions[index]);
    occurrences.sort_by_key(|finding| {
        (
            Reverse(finding.level),
            dist(finding).map(|dist| dist.kind() != Kind::Wheel),
            finding.artifact,
        )
    });
    let mut findings: Vec<Finding> = Vec::new();
    let mut causes = FxHashMap::default();
    for found in occurrences {
        // Files that cannot be read have no release in common, whatever their names say.
        let release = dist(&found).map(|dist| {
            (
                dist.name(),
                &dist.artifact.spec.version,
                found.artifact.filter(|_| !dist.artifact.readable),
            )
        });
        let cause = found.problem.cause.as_ref().unwrap_or(&found.problem.message).clone();
        let Problem { subject, observed, .. } = &found.problem;
        match causes.entry((found.rule, release, subject.clone(), cause, *observed)) {
            Entry::Vacant(unseen) => {
                unseen.insert(findings.len());
                findings.push(found);
            }
            Entry::Occupied(seen) => {
                let first = &mut findings[*seen.get()];
                match found.artifact.filter(|_| found.artifact != first.artifact) {
                    Some(other) if first.also_in.last() == Some(&other) => {}
                    Some(other) => first.also_in.push(other),
                    None => first.also_at.extend(
                        found
                            .problem
                            .member
                            .map(|member| Place { member, line: found.problem.line }),
                    ),
                }
            }
        }
    }
    findings.iter_mut().for_each(count);
    findings
}

fn count(finding: &mut Finding) {
    let Finding { problem, also_at, also_in, .. } = finding;
    also_in.sort_unstable();
    also_in.dedup();
    also_at.sort();
    also_at.dedup();
    also_at.retain(|place| {
        (Some(&place.member), place.line) != (problem.member.as_ref(), problem.line)
    });
    if !also_at.is_empty() {
        let unit = if problem.line.is_some() { "place" } else { "file" };
        problem.message = format!("{} ({})", problem.message, counted(also_at.len() + 1, unit));
    }
}
