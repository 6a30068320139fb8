//! `release`: the items of the checklist that are about the release as a whole.

mod checksums;
mod given;
mod previous;
mod published;

use std::collections::BTreeSet;

pub use self::checksums::Checksums;
pub use self::given::{Tags, changelogs};
pub use self::previous::Previous;
pub use self::published::{Histories, histories, is_private};
use crate::findings::{FindingCollector, Item, Outcome, Selection, Status};
use crate::model::Run;
use crate::policy::Level;
use crate::rules::release::checklist::{Entry, item};
use crate::rules::release::{Changelog, Project, is_itemized, release_set, version_mismatch};
use crate::rules::{self, Report, Rule};
use crate::words::{counted, listed};

/// What a release is held against.
pub struct Given {
    pub tags: Tags,
    pub changelogs: Vec<Changelog>,
    pub previous: Previous,
}

pub struct Checklist<'a, 'r> {
    pub run: &'r Run,
    pub selection: &'r Selection,
    pub judge: &'a mut FindingCollector<'r>,
    pub strict: bool,
}

impl Checklist<'_, '_> {
    pub fn items(mut self, given: &Given) -> anyhow::Result<Vec<Item>> {
        let (run, versions) = (self.run, &version_mismatch::RULE);
        let projects = &Project::all(run, &given.tags.own)[..];
        let skipped = |name: &str, why: &str| item(name, Status::Skipped, why);

        let set = self.item("release set", &release_set::RULE, |report| {
            release_set::whole(run, projects, report);
            let which =
                if run.policy.release.distributions.is_some() { "the policy's " } else { "" };
            let count = counted(projects.len(), "distribution");
            match &release_set::left_out(run, projects)[..] {
                [] => format!("{which}{count}, with sdist and wheel and no leftovers"),
                rest => format!("{count}, with sdist and wheel; not released: {}", listed(rest)),
            }
        });
        let tag = self.tag(projects, &given.tags);
        let policy = &run.policy.release;
        let lockstep = match policy.is_all_in_lockstep() || !policy.lockstep_groups().is_empty() {
            true => self.item("lockstep", versions, |report| {
                version_mismatch::lockstep(run, projects, report);
                match policy.is_all_in_lockstep() {
                    true => format!("all are at {}", versions_of(projects)),
                    false => "each group is at one version".to_owned(),
                }
            }),
            false => skipped("lockstep", "the policy does not ask for it"),
        };
        let siblings = self.item("sibling requirements", versions, |report| {
            match version_mismatch::sibling_requirements(run, projects, report) {
                0 => "there are none".to_owned(),
                count => format!("{count} of {count} allow the version being released"),
            }
        });
        let changelog = match &given.changelogs[..] {
            [] => skipped("changelog", "none was found, and no --changelog was given"),
            all => self.item("changelog", versions, |report| {
                version_mismatch::changelogs(projects, all, report).join(", ")
            }),
        };
        let mut items = vec![set, tag, lockstep, siblings, changelog];
        if run.readable().any(|(_, dist)| !dist.imports.trace.versions.is_empty()) {
            items.push(self.item("__version__", versions, |report| {
                version_mismatch::in_code(projects, report);
                "the code states the version being released".to_owned()
            }));
        }
        items.extend(self.against_previous(projects, &given.previous)?);
        Ok(items)
    }

    fn tag(&mut self, projects: &[Project<'_>], tags: &Tags) -> Item {
        let run = self.run;
        if tags.own.is_empty() && run.policy.release.tag.0.is_empty() {
            return item("tag", Status::Skipped, "no --tag was given");
        }
        self.item("tag", &version_mismatch::RULE, |report| {
            if tags.own.is_empty() {
                version_mismatch::tag_is_free(projects, tags.others.as_deref(), report);
                return format!("no commit is tagged for {} yet", versions_of(projects));
            }
            let tagged = version_mismatch::tags(run, projects, &tags.own, report);
            let verb = if tags.own.len() == 1 { "is the version" } else { "are the versions" };
            let written = listed(tags.own.iter().map(|tag| &tag.written));
            let done = format!("{written} {verb} of {}", listed(&tagged));
            let rest = projects.iter().map(|it| it.name).filter(|it| !tagged.contains(it));
            match tagged.len() == projects.len() {
                true => done,
                false => format!("{done}; no tag is for {}", listed(rest)),
            }
        })
    }

    /// `check` reports what is wrong, and returns what holds if nothing is.
    fn item(
        &mut self,
        name: &str,
        rule: &'static Rule,
        check: impl FnOnce(&mut Report) -> String,
    ) -> Item {
        if self.selection.level(rule) == Level::Off {
            return item(name, Status::Skipped, format!("`{}` is off", rule.name));
        }
        let (mut report, mut entry) = (Report::default(), Entry::default());
        let done = check(&mut report);
        // An exception to `version-mismatch` may be for an option that this run lacks.
        if *rule == version_mismatch::RULE {
            report.inapplicable();
        }
        entry.add(self.judge, rule, report);
        entry.finish(name, done, self.strict)
    }
}

fn versions_of(projects: &[Project<'_>]) -> String {
    let versions: BTreeSet<_> = projects.iter().filter_map(|it| it.version.as_ref()).collect();
    versions.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

/// The item for the rules of `check`. It is made last, when stale exceptions are known.
pub fn check_item(outcome: &Outcome, selection: &Selection) -> Item {
    let is_static = |rule: &Rule| !is_itemized(rule);
    let found = || outcome.findings.iter().filter(|it| is_static(it.rule) && !it.problem.observed);
    let count = |level| found().filter(|finding| finding.level == level).count();
    let skipped = outcome.skipped.iter().filter(|skipped| is_static(skipped.rule)).count();
    let on = selection.rules().filter(|rule| is_static(rule)).count();
    let (errors, warnings) = (count(Level::Error), count(Level::Warning));
    let status = match on {
        _ if errors > 0 || (outcome.strict && warnings + skipped > 0) => Status::Failed,
        0 => Status::Skipped,
        _ => Status::Passed,
    };
    let all = rules::all().filter(|rule| is_static(rule)).count();
    let mut parts = vec![
        format!("{on} of {all} rules on"),
        counted(errors, "error"),
        counted(warnings, "warning"),
    ];
    parts.extend((skipped > 0).then(|| format!("{skipped} skipped")));
    item("check", status, parts.join(", "))
}
