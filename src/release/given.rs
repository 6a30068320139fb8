//! The tags and the changelogs of a release: from the flags, else the policy, else the checkout.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;

use crate::model::{Run, SourceMatch};
use crate::policy;
use crate::rules::release::{Changelog, Tag};

pub struct Tags {
    /// Those of this release.
    pub own: Vec<Tag>,
    /// Where the repository was asked: its tags on other commits.
    pub others: Option<Vec<Tag>>,
}

impl Tags {
    /// A policy that states the form of a tag has the repository asked, if no flag gives one.
    pub fn find(run: &Run, flags: &[String]) -> Self {
        let asks = flags.is_empty() && !run.policy.release.tag.0.is_empty();
        let Some(references) = asks.then(|| references(policy_folder(run))).flatten() else {
            return Self { own: flags.iter().map(|it| Tag::new(it, run)).collect(), others: None };
        };
        let (mut own, mut others) = (Vec::new(), Vec::new());
        for (reference, commit) in &references {
            let tag = reference.strip_prefix("refs/tags/").map(|name| Tag::new(name, run));
            let is_here = references.get("HEAD") == Some(commit);
            if is_here { &mut own } else { &mut others }
                .extend(tag.filter(|it| it.fault.is_none()));
        }
        Self { own, others: Some(others) }
    }
}

/// The commit of `HEAD` and of each tag.
fn references(folder: &Path) -> Option<BTreeMap<String, String>> {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).args(["show-ref", "--head", "--tags", "--dereference"]);
    let output = git.output().ok().filter(|output| output.status.success())?;
    let text = String::from_utf8_lossy(&output.stdout);
    // An annotated tag has a second line, with its commit.
    let rows = text.lines().filter_map(|line| line.trim_end_matches("^{}").split_once(' '));
    let mut commits = BTreeMap::new();
    commits.extend(rows.map(|(commit, name)| (name.to_owned(), commit.to_owned())));
    Some(commits)
}

fn policy_folder(run: &Run) -> &Path {
    let file = run.policy.origin.as_ref().map(|origin| Path::new(&origin.path));
    file.and_then(Path::parent).unwrap_or(Path::new(""))
}

pub fn changelogs(run: &Run, flag: Option<&Path>) -> anyhow::Result<Vec<Changelog>> {
    let named = match (flag, &run.policy.release.changelog) {
        (Some(path), _) => path.to_owned(),
        (None, policy::Changelog::Path(path)) => policy_folder(run).join(path),
        (None, policy::Changelog::Found(false)) => return Ok(Vec::new()),
        (None, policy::Changelog::Found(true)) => return Ok(found_changelogs(run)),
    };
    Ok(vec![read(named)?])
}

fn read(path: PathBuf) -> anyhow::Result<Changelog> {
    let bytes = std::fs::read(&path).with_context(|| format!("cannot open {}", path.display()))?;
    Ok(Changelog { path, text: String::from_utf8_lossy(&bytes).into_owned(), found_for: None })
}

/// Each project's own, or else the workspace's.
fn found_changelogs(run: &Run) -> Vec<Changelog> {
    let Some(tree) = &run.source_tree else { return Vec::new() };
    let root = tree.root.canonicalize().unwrap_or_default();
    let folders: BTreeMap<&str, &Path> = (run.readable())
        .filter_map(|(_, dist)| match run.source_of(dist) {
            SourceMatch::Found(source) => {
                Some((dist.name(), source.folder.strip_prefix(&root).ok()?))
            }
            _ => None,
        })
        .collect();
    let find = |(project, folder): (&str, &Path)| {
        let found = folder.ancestors().find_map(|folder| changelog_in(&tree.root.join(folder)))?;
        Some(Changelog { found_for: Some(project.to_owned()), ..found })
    };
    folders.into_iter().filter_map(find).collect()
}

/// One with no version in it only points to the real one.
fn changelog_in(folder: &Path) -> Option<Changelog> {
    const STEMS: [&str; 6] =
        ["changelog", "changes", "history", "news", "release-notes", "release_notes"];
    let rank = |path: &Path| {
        let name = path.file_name()?.to_str()?.to_lowercase();
        let (stem, ending) = name.split_once('.').unwrap_or((&name, "txt"));
        let is_text = ["md", "rst", "txt", "adoc"].contains(&ending);
        STEMS.iter().position(|it| *it == stem).filter(|_| is_text && path.is_file())
    };
    let paths = folder.read_dir().ok()?.flatten().map(|entry| entry.path());
    let mut ranked: Vec<_> = paths.filter_map(|path| Some((rank(&path)?, path))).collect();
    ranked.sort();
    let shown = ranked.iter().map(|(_, path)| path.strip_prefix(".").unwrap_or(path));
    shown.filter_map(|path| read(path.to_owned()).ok()).find(Changelog::has_entries)
}
