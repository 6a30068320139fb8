//! `[[allow]]`, and `stale-exception`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Check, Rule};
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::policy::{Exception, Level, Occurrence, Policy};

pub const RULE: Rule = Rule {
    name: "stale-exception",
    default: Level::Error,
    summary: "An allow entry or a name in the policy that matches nothing",
    explanation: "\
An `[[allow]]` matched no finding, although its rule ran on its distribution. Left in place, it \
would hide the defect if it came back. Delete it, or run `wheelgate init --prune`.

An allow entry is not judged in a run that lacks its distribution, or that lacks the kind of \
artifact that it is for: wheels, unless its `kind` or its rule says sdists.

A name in the policy that matches no module makes its boundary guard nothing. That is an error \
where the name is certainly wrong: a guarded module that the project's own package lacks, a slip \
such as `acme.cor` or `Acme.Core` for `acme.core`, or a project's name (`PyYAML`) in place of its \
module's (`yaml`). It is a warning where a module outside the run may be meant. A `to` that names \
another project's module passes, whether anything imports it or not.",
    needs: ReadPlan::LISTING,
    check: Check::Elsewhere,
};

/// An allow entry's `distribution` and `kind`.
type Scope<'r> = (Option<&'r str>, Option<Kind>);

pub struct Exceptions<'r> {
    run: &'r Run,
    /// By place in the policy's `allow`.
    used: Vec<bool>,
    /// By rule, the scopes of the entries that had a chance to match.
    judged: FxHashMap<&'static str, FxHashSet<Scope<'r>>>,
    /// Each project, with each kind of artifact that the run has of it.
    present: FxHashSet<(&'r str, Kind)>,
}

impl<'r> Exceptions<'r> {
    pub fn new(run: &'r Run) -> Self {
        Self {
            run,
            used: vec![false; run.policy.allow.len()],
            judged: FxHashMap::default(),
            present: run.readable().map(|(_, dist)| (dist.name(), dist.kind())).collect(),
        }
    }

    /// A rule has judged an artifact, or with `None` the whole run.
    pub fn note_ran(&mut self, rule: &Rule, artifact: Option<usize>) {
        let run = self.run;
        if !run.policy.allows_some(rule.name) {
            return;
        }
        let dists =
            artifact.map_or(&run.distributions[..], |index| &run.distributions[index..=index]);
        let usual_kind = rule.usual_kind();
        let judged = self.judged.entry(rule.name).or_default();
        for dist in dists.iter().filter(|dist| dist.artifact.readable) {
            let has_usual_kind = self.present.contains(&(dist.name(), usual_kind));
            for project in [Some(dist.name()), None] {
                judged.insert((project, Some(dist.kind())));
                judged.extend(has_usual_kind.then_some((project, None)));
            }
        }
    }

    pub fn accept(&mut self, rule: &Rule, artifact: Option<usize>, problem: &Problem) -> bool {
        if !self.run.policy.allows_some(rule.name) {
            return false;
        }
        let dist = artifact.map(|index| &self.run.distributions[index]);
        let entries = self.run.policy.allowing(&Occurrence {
            boundary: problem.boundary.as_deref(),
            importer: problem.importer.as_deref(),
            ..occurrence(rule, dist, &problem.subject, problem.member.as_deref())
        });
        entries.iter().for_each(|&place| self.used[place] = true);
        !entries.is_empty()
    }

    /// The cause of each is the offset of its entry's `rule` in the policy.
    pub fn stale(&self) -> Vec<Problem> {
        let policy = &self.run.policy;
        let is_whole_workspace =
            policy.projects().all(|project| self.run.of_project(project).next().is_some());
        let all_readable = self.run.distributions.iter().all(|dist| dist.artifact.readable);
        let is_stale = |&(entry, &is_used): &(&Exception, &bool)| {
            let judged = self.judged.get(entry.rule.get_ref().as_str());
            judged.is_some_and(|it| it.contains(&(entry.distribution.as_deref(), entry.kind)))
                && !(is_used || entry.optional)
                && all_readable
                && (is_whole_workspace || entry.distribution.is_some())
        };
        let problem = |(entry, _): (&Exception, _)| {
            let (rule, span) = (entry.rule.get_ref(), entry.rule.span());
            let help = format!(
                "delete it (`wheelgate init --prune` does), or set `optional = true` if only \
                 `smoke` or other builds need it; its reason was: {}",
                entry.reason
            );
            let problem =
                Problem::new(rule, format!("this allow entry matches no `{rule}` finding"));
            policy.place(problem.cause(span.start.to_string()).help(help), span)
        };
        policy.allow.iter().zip(&self.used).filter(is_stale).map(problem).collect()
    }
}

fn occurrence<'a>(
    rule: &Rule,
    dist: Option<&'a Distribution>,
    subject: &'a str,
    member: Option<&'a str>,
) -> Occurrence<'a> {
    let installed = dist.zip(member).and_then(|(dist, member)| dist.installed_path(member));
    Occurrence {
        rule: rule.name,
        artifact: dist.map(|dist| (dist.name(), dist.kind())),
        subject,
        paths: [member, installed.filter(|_| installed != member)],
        boundary: None,
        importer: None,
    }
}

/// Whether an allow entry takes one import out of a boundary's graph. The importer is given as its
/// distribution, its name and its file.
pub fn is_allowed_import(
    policy: &Policy,
    (rule, boundary): (&Rule, &str),
    (dist, importer, file): (&Distribution, &str, Option<&str>),
    imported: &str,
) -> bool {
    let found = || Occurrence {
        boundary: Some(boundary),
        importer: Some(importer),
        ..occurrence(rule, Some(dist), imported, file)
    };
    policy.allows_some(rule.name) && !policy.allowing(&found()).is_empty()
}
