//! `--previous`: the version has gone up, and what has vanished.

use super::Checklist;
use crate::api::Api;
use crate::findings::{Item, Status};
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::rules::release::checklist::item;
use crate::rules::release::{Project, version_mismatch};
use crate::rules::{Report, files};

impl Checklist<'_, '_> {
    pub(super) fn against_previous(
        &mut self,
        projects: &[Project<'_>],
        previous: &Run,
    ) -> anyhow::Result<Vec<Item>> {
        if let Some(dist) = previous.distributions.iter().find(|dist| !dist.artifact.readable) {
            let why = dist.artifact.defects.first().map(ToString::to_string).unwrap_or_default();
            anyhow::bail!("cannot read the previous {}: {why}", dist.artifact.path.display());
        }
        let earlier = Project::all(previous, None);
        let before = |project: &Project<'_>| earlier.iter().find(|old| old.name == project.name);
        anyhow::ensure!(
            projects.iter().any(|project| before(project).is_some()),
            "--previous has no file of any distribution of this release"
        );
        let mut items = Vec::new();
        for project in projects {
            let name = format!("previous release of {}", project.name);
            let Some(old) = before(project) else {
                items.push(item(name, Status::Skipped, "--previous has no file of it"));
                continue;
            };
            items.push(self.item(&name, &version_mismatch::RULE, |report| {
                version_mismatch::has_gone_up(project, old, report);
                let [old, new] = [old, project].map(|it| &it.files[0].1.artifact.spec.version);
                format!("the version went up from {old} to {new}")
            }));
            items.push(vanished(old, project));
            self.find_lost_files(old, project);
        }
        Ok(items)
    }

    /// The findings count in the checklist's first item, with the rest of their rule's.
    fn find_lost_files(&mut self, old: &Project<'_>, new: &Project<'_>) {
        let Some((old, wheel)) = most_alike(old, new) else { return };
        let index = new.files.iter().find(|(_, dist)| std::ptr::eq(*dist, wheel)).map(|it| it.0);
        if wheel.kind() == Kind::Wheel {
            let mut report = Report::default();
            report.about(index).extend(files::lost::since(wheel, old));
            self.judge.add(&files::RULE, index, report);
        }
    }
}

/// A list for the release notes. Only the maintainer knows what was meant to go, so it never fails.
fn vanished(old: &Project<'_>, new: &Project<'_>) -> Item {
    let name = format!("public names of {}", new.name);
    let Some((old, new)) = most_alike(old, new) else {
        return item(name, Status::Skipped, "no modules were found to compare");
    };
    let gone = Api::of(new).removed_since(&Api::of(old));
    let (modules, names): (Vec<_>, Vec<_>) =
        gone.into_iter().partition(|it| old.modules.find(it).is_some());
    let entries = old.entry_points.iter().filter(|entry| {
        !new.entry_points.iter().any(|it| (&it.group, &it.name) == (&entry.group, &entry.name))
    });
    let entries = entries.map(|entry| format!("{} ({})", entry.name, entry.group)).collect();
    let lists = [("modules", modules), ("entry points", entries), ("names", names)];
    let lists = lists.iter().filter(|(_, list)| !list.is_empty());
    let lists: Vec<String> =
        lists.map(|(kind, list)| format!("{kind} {}", list.join(", "))).collect();
    match lists.is_empty() {
        true => item(name, Status::Passed, "none vanished"),
        false => item(name, Status::Passed, format!("these vanished: {}", lists.join("; "))),
    }
}

/// Wheels for one platform if there are such, since another's may hold other modules.
fn most_alike<'r>(
    old: &Project<'r>,
    new: &Project<'r>,
) -> Option<(&'r Distribution, &'r Distribution)> {
    let tells = |dist: &&Distribution| {
        dist.artifact.readable && (dist.kind() == Kind::Wheel || !dist.modules.is_empty())
    };
    let files = |project: &Project<'r>| -> Vec<&'r Distribution> {
        project.files.iter().map(|(_, dist)| *dist).filter(tells).collect()
    };
    let (old, new) = (files(old), files(new));
    let pairs = old.iter().flat_map(|&old| new.iter().map(move |&new| (old, new)));
    pairs.max_by_key(|(old, new)| {
        let [a, b] =
            [old, new].map(|dist| dist.artifact.spec.tags.first().map(|tag| &tag.platform));
        (old.kind() == new.kind(), new.kind() == Kind::Wheel, a == b, old.targets == new.targets)
    })
}
