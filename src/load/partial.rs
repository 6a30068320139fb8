//! One version of a requirement, of which only the modules that are asked for are read.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use super::contents::{Reader, Visited};
use super::{Artifact, Input, InstalledProject, ReadPlan};
use crate::archive::{Contents, Entry, Visitor, Want};
use crate::index::{File, Index, IndexError, Opened, RemoteFile};
use crate::member::Kind;

/// Why a version could not be read.
#[derive(Clone, Debug)]
pub enum Unread {
    /// It is damaged or past a limit, so it stays unchecked.
    Unusable(String),
    /// The index failed, which ends the run.
    Unreachable(String),
}

impl From<IndexError> for Unread {
    fn from(error: IndexError) -> Self {
        match error {
            IndexError::Failed(message) => Self::Unreachable(message),
            IndexError::TooLarge { .. } => {
                Self::Unusable(format!("{error} of a file that it cannot read by HTTP ranges"))
            }
        }
    }
}

#[derive(Clone)]
pub struct PartialArtifact {
    pub artifact: Artifact,
    store: Store,
    /// The members whose source has been looked for.
    tried: BTreeSet<usize>,
}

#[derive(Clone)]
enum Store {
    Archive(Input, Option<Arc<RemoteFile>>),
    /// A `site-packages`.
    Folder(PathBuf),
}

impl PartialArtifact {
    pub(super) fn local(artifact: &Artifact) -> Option<Self> {
        Some(Self::new(artifact.clone(), Store::Archive(Input::recognize(&artifact.path)?, None)))
    }

    pub(super) fn installed(project: &InstalledProject) -> Self {
        Self::new(Artifact::of_installed(project), Store::Folder(project.site_packages.clone()))
    }

    /// Reads its listing and metadata.
    pub(super) fn published(index: &Arc<Index>, file: &File) -> Result<Self, Unread> {
        let (path, remote) = match index.open(file)? {
            Opened::Downloaded(path) => (path, None),
            Opened::Remote(remote) => (PathBuf::from(&file.name), Some(remote)),
        };
        let misnamed = || Unread::Unusable(format!("`{}` is no wheel or sdist", file.name));
        let input = Input::recognize(&path).ok_or_else(misnamed)?;
        let artifact = read_archive(&input, remote.as_ref(), ReadPlan::LISTING, None)?;
        Ok(Self::new(artifact, Store::Archive(input, remote)))
    }

    fn new(artifact: Artifact, store: Store) -> Self {
        Self { artifact, store, tried: BTreeSet::new() }
    }

    /// Adds the source of these members, and says whether any was new.
    pub fn read_source(&mut self, members: impl Iterator<Item = usize>) -> Result<bool, Unread> {
        let members: Vec<usize> = members.filter(|&member| self.tried.insert(member)).collect();
        if members.is_empty() {
            return Ok(false);
        }
        match &self.store {
            // A tar is inflated from its start, so it is read once, for all of its modules.
            Store::Archive(input, _) if input.kind == Kind::Sdist => {
                self.artifact =
                    read_archive(input, None, ReadPlan::SOURCE | ReadPlan::TESTS, None)?;
                self.tried.extend(0..self.artifact.members.len());
            }
            Store::Archive(input, remote) => {
                let paths =
                    members.iter().map(|&member| self.artifact.members[member].path.as_str());
                let read = read_archive(
                    input,
                    remote.as_ref(),
                    ReadPlan::SOURCE | ReadPlan::TESTS,
                    Some(&paths.collect()),
                )?;
                for member in members {
                    let place = read.members.position(&self.artifact.members[member].path);
                    self.artifact.contents[member] =
                        place.map(|at| read.contents[at].clone()).unwrap_or_default();
                }
            }
            Store::Folder(folder) => {
                let reader = Reader {
                    kind: Kind::Wheel,
                    project: "",
                    needs: ReadPlan::SOURCE | ReadPlan::TESTS,
                    cache: None,
                };
                for member in members {
                    let path = self.artifact.members[member].path.clone();
                    let file = folder.join(&path);
                    let unusable = |reason: String| {
                        Unread::Unusable(format!("cannot read {}: {reason}", file.display()))
                    };
                    let size =
                        fs::metadata(&file).map_err(|error| unusable(error.to_string()))?.len();
                    let entry = Entry { path, size, ..Entry::default() };
                    if reader.want(&entry) == Want::Whole && file.is_file() {
                        let bytes = fs::read(&file).map_err(|error| unusable(error.to_string()))?;
                        self.artifact.contents[member] =
                            reader.visit(&entry, Contents::Whole(&bytes)).content;
                    }
                }
            }
        }
        Ok(true)
    }
}

fn read_archive(
    input: &Input,
    remote: Option<&Arc<RemoteFile>>,
    plan: ReadPlan,
    only: Option<&BTreeSet<&str>>,
) -> Result<Artifact, Unread> {
    let artifact = Artifact::load_with(input, plan, None, |reader| {
        let visitor = Chosen { reader, only };
        match remote {
            Some(remote) => crate::archive::read_remote(remote.clone(), remote.size(), &visitor),
            None => input.read(&visitor),
        }
    });
    if let Some(failure) = remote.and_then(|remote| remote.failure()) {
        return Err(failure.into());
    }
    let damage = artifact.defects.iter().find(|it| !artifact.readable || artifact.lost(it));
    match (damage, remote) {
        (None, _) => Ok(artifact),
        // No hash vouches for a part of a file, so the fault may be the transfer's.
        (Some(problem), Some(remote)) => {
            remote.forget();
            Err(Unread::Unreachable(format!(
                "cannot read `{}` from the index: {}",
                artifact.file_name(),
                problem
            )))
        }
        (Some(problem), None) => {
            Err(Unread::Unusable(format!("`{}`: {}", artifact.file_name(), problem)))
        }
    }
}

/// A reader that keeps to some members.
struct Chosen<'a> {
    reader: &'a Reader<'a>,
    only: Option<&'a BTreeSet<&'a str>>,
}

impl Visitor for Chosen<'_> {
    type Facts = Visited;

    fn want(&self, entry: &Entry) -> Want {
        let is_chosen = self.only.is_none_or(|only| only.contains(entry.path.as_str()));
        if is_chosen { self.reader.want(entry) } else { Want::Skip }
    }

    fn audits(&self) -> bool {
        false
    }

    fn visit(&self, entry: &Entry, contents: Contents<'_>) -> Visited {
        self.reader.visit(entry, contents)
    }
}
