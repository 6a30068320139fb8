//! What the index has of the projects being released.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Context;

use crate::archive::limits::GIB;
use crate::diff::wheels::{self, Shared};
use crate::index::{File, Index, Release};
use crate::load::Input;
use crate::member::Kind;
use crate::model::Distribution;
use crate::packaging::{Algorithm, Tag};
use crate::rules::release::Project;
use crate::rules::release::regression::Published;
use crate::targets::Targets;

const LARGEST_FILE: u64 = 8 * GIB;

/// By project. One that is private or has no valid version is not asked about.
pub type Histories = BTreeMap<String, History>;

#[derive(Default)]
pub struct History {
    /// For each file being released, if its version is on the index.
    pub standings: Option<Vec<Published>>,
    /// The tags of all the previous release's wheels, each with the Pythons that it was for.
    pub old_tags: Vec<(Tag, Targets)>,
    /// Those of the wheels that this version has there already.
    pub new_tags: Vec<Tag>,
    /// The files of the previous release that were downloaded.
    pub inputs: Vec<Input>,
}

pub fn is_private(project: &Project<'_>) -> bool {
    let mut metadata = project.files.iter().filter_map(|(_, dist)| dist.metadata());
    metadata.any(|it| it.is_private())
}

pub fn histories(
    index: &Index,
    projects: &[&Project<'_>],
    wants_previous: bool,
    on_project: &(dyn Fn() + Sync),
) -> anyhow::Result<Histories> {
    let mut histories = Histories::new();
    for project in projects {
        let Some(version) = &project.version else { continue };
        let (listed, mut history) = (index.project(project.name)?, History::default());
        if let Some(release) = listed.release(version) {
            let each = project.files.iter().map(|(_, dist)| standing(index, release, dist));
            history.new_tags = release.files.iter().flat_map(|it| it.tags.clone()).collect();
            history.standings = Some(each.collect::<anyhow::Result<_>>()?);
        }
        if let Some(previous) = listed.previous(version).filter(|_| wants_previous) {
            let files: Vec<&File> = previous.files.iter().filter(|it| !it.is_yanked).collect();
            let tags =
                files.iter().flat_map(|it| it.tags.iter().map(|tag| (tag.clone(), it.pythons)));
            history.old_tags = tags.collect();
            for file in counterparts(project, &files) {
                history.inputs.extend(Input::recognize(&index.download(file, LARGEST_FILE)?));
            }
        }
        histories.insert(project.name.to_owned(), history);
        on_project();
    }
    Ok(histories)
}

fn standing(index: &Index, release: &Release, dist: &Distribution) -> anyhow::Result<Published> {
    let path = &dist.artifact.path;
    let name = path.file_name().unwrap_or_default();
    let Some(file) = release.files.iter().find(|it| name.eq_ignore_ascii_case(&it.name)) else {
        return Ok(Published::Absent);
    };
    let digest = |path: &std::path::Path| {
        let digest = fs::File::open(path).and_then(|mut it| Algorithm::Sha256.digest(&mut it));
        digest
            .map(|it| crate::index::hex(&it))
            .with_context(|| format!("cannot read {}", path.display()))
    };
    let stated = match &file.sha256 {
        Some(stated) => stated.clone(),
        None => digest(&index.download(file, LARGEST_FILE)?)?,
    };
    Ok(if stated == digest(path)? { Published::Same } else { Published::Differs })
}

/// One file for each platform and interpreter that is being released, since those for other
/// Pythons hold the same names.
fn counterparts<'f>(project: &Project<'_>, files: &[&'f File]) -> Vec<&'f File> {
    let best = |suits: &dyn Fn(&File) -> Shared| {
        files.iter().copied().max_by_key(|it| (it.kind == Kind::Wheel, suits(it), it.rank()))
    };
    let released = project.files.iter().map(|(_, dist)| &dist.artifact.spec.tags);
    let mut kinds: Vec<&[Tag]> = Vec::new();
    for tags in released.filter(|tags| !tags.is_empty()) {
        let mut known = kinds.iter().map(|it| wheels::shared(it, tags));
        if !known.any(|it| it.platform && it.interpreter) {
            kinds.push(tags);
        }
    }
    let each = kinds.iter().filter_map(|tags| best(&|it| wheels::shared(&it.tags, tags)));
    let mut chosen: Vec<&File> = each.collect();
    // Only a platform wheel shows what a release that has become pure has lost.
    if kinds.iter().all(|tags| wheels::is_pure(tags)) {
        chosen.extend(best(&|it| Shared { platform: it.is_native(), ..Shared::default() }));
    }
    chosen.sort_by_key(|it| &it.name);
    chosen.dedup_by_key(|it| &it.name);
    chosen
}
