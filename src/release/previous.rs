//! The items about the previous release: the version has gone up, and nothing is lost.

use super::Checklist;
use super::published::{Histories, History, is_private};
use crate::api::{Api, Changes};
use crate::diff::losses::{LossKind, Releases};
use crate::findings::{Item, Status};
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::rules::release::checklist::item;
use crate::rules::release::regression::{self, Promise};
use crate::rules::release::{Project, version_mismatch};
use crate::rules::{Report, files};
use crate::words::listed;

/// What is known of earlier releases.
pub struct Previous {
    /// The files of `--previous`, or those from the index.
    pub run: Run,
    pub is_given: bool,
    /// Or why the index was not asked.
    pub histories: Result<Histories, &'static str>,
}

impl Checklist<'_, '_> {
    pub(super) fn against_previous(
        &mut self,
        projects: &[Project<'_>],
        previous: &Previous,
    ) -> anyhow::Result<Vec<Item>> {
        if let Some(dist) = previous.run.distributions.iter().find(|dist| !dist.artifact.readable) {
            let why = dist.artifact.defects.first().map(ToString::to_string).unwrap_or_default();
            anyhow::bail!("cannot read the previous {}: {why}", dist.artifact.path.display());
        }
        if let (false, Err(why)) = (previous.is_given, &previous.histories) {
            return Ok(vec![item("previous release", Status::Skipped, *why)]);
        }
        let earlier = Project::all(&previous.run, None);
        let before = |project: &Project<'_>| earlier.iter().find(|old| old.name == project.name);
        anyhow::ensure!(
            !previous.is_given || projects.iter().any(|project| before(project).is_some()),
            "--previous has no file of any distribution of this release"
        );
        let mut items = Vec::new();
        for project in projects {
            let history = previous.histories.as_ref().ok().and_then(|it| it.get(project.name));
            items.extend(history.map(|history| self.publication(project, history)));
            let name = format!("previous release of {}", project.name);
            let Some(old) = before(project) else {
                let why = match history {
                    _ if previous.is_given => "--previous has no file of it",
                    Some(_) => "this is a first release: the index has no final version below it",
                    None if is_private(project) => "it is marked as private",
                    None => "its version is not valid",
                };
                items.push(item(name, Status::Skipped, why));
                continue;
            };
            items.push(self.item(&name, &version_mismatch::RULE, |report| {
                version_mismatch::has_gone_up(project, old, report);
                let [old, new] = [old, project].map(|it| &it.files[0].1.artifact.spec.version);
                format!("the version went up from {old} to {new}")
            }));
            items.push(self.regressions(old, project, history));
        }
        Ok(items)
    }

    fn publication(&mut self, project: &Project<'_>, history: &History) -> Item {
        self.item(&format!("publication of {}", project.name), &regression::RULE, |report| {
            // An allow entry is for a comparison, which may yet be skipped.
            report.inapplicable();
            let Some(standings) = &history.standings else {
                return "this version is not on the index yet".to_owned();
            };
            regression::republished(project, standings, report);
            "the index has these very files already".to_owned()
        })
    }

    fn regressions<'d>(
        &mut self,
        old: &Project<'d>,
        new: &Project<'d>,
        history: Option<&History>,
    ) -> Item {
        let name = format!("public names of {}", new.name);
        let readable = |project: &Project<'d>| -> Vec<&'d Distribution> {
            project.files.iter().map(|it| it.1).filter(|it| it.artifact.readable).collect()
        };
        let (old_tags, new_tags) =
            history.map_or((&[][..], &[][..]), |it| (&it.old_tags, &it.new_tags));
        let releases = Releases { old: &readable(old), new: &readable(new), old_tags, new_tags };
        let Some(((before, after), (from, to))) =
            releases.most_alike().zip(old.version.as_ref().zip(new.version.as_ref()))
        else {
            return item(name, Status::Skipped, "no modules or versions were found to compare");
        };
        let place = |dist| new.files.iter().find(|it| std::ptr::eq(it.1, dist)).map(|it| it.0);
        // These count in the checklist's first item, with the rest of their rule's.
        if after.kind() == Kind::Wheel {
            let mut report = Report::default();
            report.about(place(after)).extend(files::lost::since(after, before));
            self.judge.add(&files::RULE, place(after), report);
        }
        let promise = Promise::new(from, to, self.run.policy.release.versioning);
        self.item(&name, &regression::RULE, |report| {
            let (losses, mut subjects) = (releases.losses(), Vec::new());
            for loss in &losses {
                report.about(place(loss.dist)).extend(promise.loss(loss));
                subjects.push(loss.subject.as_str());
            }
            let changes = Changes::between(&mut Api::of(before), &mut Api::of(after));
            let is_native = |name| {
                losses.iter().any(|it| it.kind == LossKind::NativeCode && it.subject == name)
            };
            // What an sdist installs may be a guess.
            let is_guessed = !before.layout.known || !after.layout.known || after.layout.open;
            for breaks in changes.breaks.chunk_by(|a, b| a.name == b.name) {
                let problem =
                    promise.api_break(after, breaks).filter(|_| !is_native(&*breaks[0].name));
                report.about(place(after)).extend(problem.map(|it| it.doubtful_if(is_guessed)));
                subjects.push(&breaks[0].name);
            }
            summary(&subjects, &changes.unlisted)
        })
    }
}

/// For a release that passes. The first list is whole, for the release notes.
fn summary(broken: &[&str], unlisted: &[String]) -> String {
    let broken = match broken {
        [] => "nothing is lost or broken".to_owned(),
        names => format!("a major release may lose or break these: {}", names.join(", ")),
    };
    match unlisted {
        [] => broken,
        names => format!("{broken}; no longer listed, but perhaps still there: {}", listed(names)),
    }
}
