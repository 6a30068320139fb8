//! Tries a draft of a policy on the artifacts.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Context;

use crate::findings::{Finding, FindingCollector, Outcome, Problem, Selection};
use crate::member::Kind;
use crate::model::Run;
use crate::policy::{Level, Policy};
use crate::rules::boundaries::import_cycle;
use crate::rules::{self, Rule, exceptions};

pub type Load<'a> = dyn Fn(&[PathBuf], Policy) -> anyhow::Result<(Run, Selection)> + 'a;

pub struct PolicyTester<'a> {
    /// The artifacts, read with no policy.
    pub run: &'a Run,
    /// Where the policy is to go.
    pub path: &'a str,
    /// Warnings fail too.
    pub strict: bool,
    pub load: &'a Load<'a>,
}

/// What fails on the artifacts together, on the wheels alone or on the sdists alone.
#[derive(Default)]
pub(super) struct Trial {
    pub defects: Vec<Defect>,
    /// The places in the policy's `allow` of the entries that are stale.
    pub stale: BTreeSet<usize>,
}

/// One occurrence, in the terms of an allow entry.
pub(super) struct Defect {
    pub rule: &'static Rule,
    pub project: Option<String>,
    pub kind: Option<Kind>,
    pub subject: String,
    /// As it is installed, where it is: that is the same in a wheel and its sdist.
    pub path: Option<String>,
    pub is_about_its_file: bool,
    pub boundary: Option<String>,
    pub importer: Option<String>,
    pub message: String,
}

impl PolicyTester<'_> {
    pub(super) fn try_policy(&self, text: &str) -> anyhow::Result<Trial> {
        let [wheels, sdists] = [Kind::Wheel, Kind::Sdist].map(|kind| {
            let of_kind = self.run.distributions.iter().filter(|dist| dist.kind() == kind);
            Vec::from_iter(of_kind.map(|dist| dist.artifact.path.clone()))
        });
        let mut trial = Trial::default();
        self.judge(&[&wheels[..], &sdists].concat(), text, &mut trial)?;
        if !wheels.is_empty() && !sdists.is_empty() {
            self.judge(&wheels, text, &mut trial)?;
            self.judge(&sdists, text, &mut trial)?;
        }
        Ok(trial)
    }

    /// The places in the policy's `allow` of the entries that are stale on all the artifacts
    /// together, whether or not that is reported.
    pub(super) fn stale_entries(&self, text: &str) -> anyhow::Result<BTreeSet<usize>> {
        let paths =
            Vec::from_iter(self.run.distributions.iter().map(|it| it.artifact.path.clone()));
        let (run, mut selection) = (self.load)(&paths, self.parse(text)?)?;
        selection.insist(&exceptions::RULE);
        let outcome = FindingCollector::new(&run, &selection).check().finish(false);
        Ok(stale_entries(&outcome, &run.policy))
    }

    pub(super) fn parse(&self, text: &str) -> anyhow::Result<Policy> {
        let policy = Policy::parse(self.path, text.to_owned(), &rules::names());
        Ok(policy.context("nothing was written, as this would be the result")?.unwrap_or_default())
    }

    fn judge(&self, paths: &[PathBuf], text: &str, trial: &mut Trial) -> anyhow::Result<()> {
        let (run, selection) = (self.load)(paths, self.parse(text)?)?;
        let judge = FindingCollector::new(&run, &selection).check();
        let fails = |found: &&Finding| found.level == Level::Error || self.strict;
        let occurrences = judge.occurrences().iter().filter(fails);
        let occurrences: Vec<_> = occurrences
            .map(|it| (it.artifact, defect(it.rule, it.artifact, &it.problem, &run)))
            .collect();

        // An occurrence that only follows from another rule's finding is never reported.
        let outcome = judge.finish(self.strict);
        let mut reported = BTreeSet::new();
        for Finding { rule, artifact, also_in, problem, .. } in
            outcome.findings.iter().filter(fails)
        {
            let artifacts = also_in.iter().copied().map(Some).chain([*artifact]);
            reported.extend(artifacts.map(|artifact| (artifact, *rule, &problem.subject)));
        }
        let mut has_circles = false;
        for (artifact, defect) in occurrences {
            if *defect.rule == import_cycle::RULE {
                has_circles = true;
            } else if reported.contains(&(artifact, defect.rule, &defect.subject)) {
                trial.defects.push(defect);
            }
        }
        if has_circles {
            let imports = import_cycle::imports_that_close_circles(&run).into_iter();
            trial.defects.extend(
                imports
                    .map(|(artifact, it)| defect(&import_cycle::RULE, Some(artifact), &it, &run)),
            );
        }
        trial.stale.extend(stale_entries(&outcome, &run.policy));
        Ok(())
    }
}

fn stale_entries(outcome: &Outcome, policy: &Policy) -> BTreeSet<usize> {
    let stale = outcome.findings.iter().filter(|found| *found.rule == exceptions::RULE);
    let offsets: BTreeSet<usize> =
        stale.filter_map(|found| found.problem.cause.as_ref()?.parse().ok()).collect();
    let is_stale = |&place: &usize| offsets.contains(&policy.allow[place].rule.span().start);
    (0..policy.allow.len()).filter(is_stale).collect()
}

fn defect(rule: &'static Rule, artifact: Option<usize>, problem: &Problem, run: &Run) -> Defect {
    let dist = artifact.map(|index| &run.distributions[index]);
    let member = problem.member.as_deref();
    let path = dist.zip(member).map(|(dist, member)| dist.installed_path(member).unwrap_or(member));
    Defect {
        rule,
        project: dist.map(|dist| dist.name().to_owned()),
        kind: dist.map(|dist| dist.kind()),
        subject: problem.subject.clone(),
        path: path.map(str::to_owned),
        is_about_its_file: path.is_some() && member == Some(&problem.subject),
        boundary: problem.boundary.clone(),
        importer: problem.importer.clone(),
        message: problem.message.clone(),
    }
}
