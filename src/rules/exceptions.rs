//! `[[allow]]`, and `stale-exception`.

use super::{Check, Rule};
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::policy::{Exception, Level, PathPatterns};

pub const RULE: Rule = Rule {
    name: "stale-exception",
    default: Level::Error,
    summary: "An exception or boundary in the policy that no longer matches anything",
    explanation: "\
An `[[allow]]` matched no finding, although its rule ran on its distribution. Left in place, it \
would hide the defect if it came back. Delete it.

An exception is not judged in a run that lacks its distribution, or that lacks the kind of \
artifact that it is for: wheels, unless its `kind` or its rule says sdists.

A boundary is stale when its `from` lies inside a package that a distribution of the run claims, \
yet names no module. That is usually a typo or a rename, and the boundary then guards nothing.",
    needs: ReadPlan::LISTING,
    check: Check::Elsewhere,
};

pub struct Exceptions<'r> {
    run: &'r Run,
    entries: Vec<Entry<'r>>,
}

struct Entry<'r> {
    exception: &'r Exception,
    judged: bool,
    used: bool,
}

impl<'r> Exceptions<'r> {
    pub fn new(run: &'r Run) -> Self {
        Self {
            run,
            entries: run
                .policy
                .allow
                .iter()
                .map(|exception| Entry { exception, judged: false, used: false })
                .collect(),
        }
    }

    fn of(&mut self, rule: &Rule) -> impl Iterator<Item = &mut Entry<'r>> {
        self.entries.iter_mut().filter(move |entry| entry.exception.rule.get_ref() == rule.name)
    }

    /// A rule has judged an artifact, or with `None` the whole run.
    pub fn note_ran(&mut self, rule: &Rule, artifact: Option<usize>) {
        let run = self.run;
        let judged =
            artifact.map_or(&run.distributions[..], |index| &run.distributions[index..=index]);
        let usual_kind = rule.usual_kind();
        for Entry { exception, judged: was_judged, .. } in self.of(rule) {
            let is_meant = |dist: &Distribution| {
                let has_usual_kind =
                    run.of_project(dist.name()).any(|other| other.kind() == usual_kind);
                dist.artifact.readable
                    && exception.covers_artifact(dist.name(), dist.kind())
                    && (exception.kind.is_some() || has_usual_kind)
            };
            *was_judged = *was_judged || judged.iter().any(is_meant);
        }
    }

    pub fn accept(&mut self, rule: &Rule, artifact: Option<usize>, problem: &Problem) -> bool {
        let dist = artifact.map(|index| &self.run.distributions[index]);
        let mut accepted = false;
        for entry in self.of(rule).filter(|entry| {
            covers(entry.exception, dist, &problem.subject, problem.member.as_deref())
        }) {
            (entry.used, accepted) = (true, true);
        }
        accepted
    }

    pub fn stale(&self) -> Vec<Problem> {
        let policy = &self.run.policy;
        let is_whole_workspace =
            policy.projects().all(|project| self.run.of_project(project).next().is_some());
        let all_readable = self.run.distributions.iter().all(|dist| dist.artifact.readable);
        let is_stale = |entry: &&Entry<'_>| {
            entry.judged
                && !(entry.used || entry.exception.optional)
                && all_readable
                && (is_whole_workspace || entry.exception.distribution.is_some())
        };
        let problem = |Entry { exception, .. }: &Entry<'_>| {
            let rule = exception.rule.get_ref();
            let problem = Problem::new(rule, format!("this exception matches no `{rule}` finding"))
                .cause(exception.rule.span().start.to_string());
            policy.place(
                problem.help(format!("delete it, or set `optional = true` if only `smoke` or other builds need it; its reason was: {}", exception.reason)),
                exception.rule.span(),
            )
        };
        self.entries.iter().filter(is_stale).map(problem).collect()
    }
}

pub fn covers(
    exception: &Exception,
    dist: Option<&Distribution>,
    subject: &str,
    member: Option<&str>,
) -> bool {
    let in_artifact = match dist {
        Some(dist) => exception.covers_artifact(dist.name(), dist.kind()),
        None => exception.distribution.is_none(),
    };
    let in_path = |patterns: &PathPatterns| {
        member.is_some_and(|member| {
            dist.map_or(patterns.matches(member), |dist| dist.member_matches(member, patterns))
        })
    };
    in_artifact && exception.covers_subject(subject) && exception.path.as_ref().is_none_or(in_path)
}
