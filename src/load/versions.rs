//! The versions of a run's requirements that can be had: in the run, in `--find-links`, in `--env`
//! and, with `--online`, on the index.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use rayon::ThreadPool;
use rayon::prelude::*;

use super::partial::{PartialArtifact, Unread};
use super::{Artifact, InstalledProject, LoadError};
use crate::index::{self, File, Index};
use crate::member::{Kind, is_python_file};
use crate::packaging::{ProjectName, Requirement, Version};
use crate::targets::{Python, Targets};

/// Where a requirement states no lower bound, older versions than this are not held against it.
const RECENT: Duration = Duration::from_hours((5 * 365 + 1) * 24);

/// A thread that waits for a file takes on other work, on top of its own.
const STACK_SIZE: usize = 8 << 20;

/// Where a version is found, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Run,
    FindLinks,
    Environment,
    Index,
}

#[derive(Clone)]
pub struct Candidate {
    pub version: Version,
    pub origin: Origin,
    files: Vec<Stored>,
}

/// One file of a version.
#[derive(Clone)]
pub enum Stored {
    Local(Arc<PartialArtifact>),
    Published(File),
}

#[derive(Default)]
pub struct Versions {
    /// Oldest first.
    candidates: BTreeMap<ProjectName, Vec<Candidate>>,
    online: Option<Online>,
}

struct Online {
    index: Arc<Index>,
    /// Its threads mostly wait, so there are more of them than cores.
    pool: ThreadPool,
    /// By file name.
    listings: Mutex<BTreeMap<String, Result<Arc<PartialArtifact>, Unread>>>,
}

/// Each requirement of some artifacts, with where it applies, by project.
pub type Required<'a> = BTreeMap<&'a ProjectName, Vec<(&'a Requirement, Targets)>>;

pub fn required<'a>(artifacts: impl IntoIterator<Item = &'a Artifact>) -> Required<'a> {
    let mut required = Required::new();
    for artifact in artifacts {
        let stated = artifact.spec.metadata.iter().flat_map(|metadata| &metadata.requires);
        let all = stated.chain(artifact.recipe.requires.iter().flatten());
        // A direct reference names no project of an index.
        for line in all.filter(|line| line.url.is_none() && line.name != artifact.spec.name) {
            let supported = targets_of(artifact) & Targets::since(Python::OLDEST_KNOWN);
            let targets = supported & line.active(line.for_extras()).possible;
            if !targets.is_empty() {
                required.entry(&line.name).or_default().push((line, targets));
            }
        }
    }
    required
}

fn targets_of(artifact: &Artifact) -> Targets {
    let stated = artifact.spec.metadata.as_ref().and_then(|it| it.requires_python.as_ref());
    artifact.spec.tag_targets() & stated.map_or(Targets::ALL, |python| python.targets)
}

impl Versions {
    /// Those that need no network.
    pub(super) fn at_hand(
        run: &[Artifact],
        wheelhouse: &[Artifact],
        installed: &[InstalledProject],
    ) -> Self {
        let required = required(run);
        let archives = [(Origin::Run, run), (Origin::FindLinks, wheelhouse)];
        let archives = archives.into_iter().flat_map(|(origin, artifacts)| {
            let wanted =
                artifacts.iter().filter(|it| it.readable && required.contains_key(&it.spec.name));
            wanted.filter_map(move |artifact| Some((origin, PartialArtifact::local(artifact)?)))
        });
        // What an editable install lists is not its modules.
        let installed = installed.iter().filter(|project| {
            required.contains_key(&ProjectName::new(project.metadata.name()))
                && !project.paths.iter().any(|path| path.contains("_editable_"))
        });
        let installed =
            installed.map(|project| (Origin::Environment, PartialArtifact::installed(project)));
        let mut versions = Self::default();
        for (origin, partial) in archives.chain(installed) {
            let spec = &partial.artifact.spec;
            let (name, Some(version)) = (spec.name.clone(), spec.version.parsed().cloned()) else {
                continue;
            };
            let files = vec![Stored::Local(Arc::new(partial))];
            add(versions.candidates.entry(name).or_default(), Candidate { version, origin, files });
        }
        versions
    }

    /// With the index's versions too, and the listings that say what each requirement provides.
    pub(super) fn with_index(
        &self,
        index: Arc<Index>,
        required: &Required<'_>,
        on_project: &(dyn Fn() + Sync),
    ) -> Result<(Self, Vec<Artifact>), LoadError> {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(index::CONNECTIONS).stack_size(STACK_SIZE);
        let pool = pool.build().map_err(|error| LoadError(error.to_string()))?;
        let online = Some(Online { index, pool, listings: Mutex::default() });
        let mut versions = Self { candidates: self.candidates.clone(), online };
        let mut listings = versions.fetch_all(required, on_project)?;
        // A project with no module of its own stands for those that it requires.
        let is_module =
            |path: &str| is_python_file(path) || path.ends_with(".so") || path.ends_with(".pyd");
        let hollow =
            listings.iter().filter(|it| !it.members.iter().any(|member| is_module(&member.path)));
        let mut parts = self::required(hollow);
        parts.values_mut().for_each(|lines| lines.retain(|(line, _)| line.for_extras().is_empty()));
        parts.retain(|name, lines| !lines.is_empty() && !required.contains_key(name));
        let more = versions.fetch_all(&parts, &|| {})?;
        listings.extend(more);
        Ok((versions, listings))
    }

    fn fetch_all(
        &mut self,
        required: &Required<'_>,
        on_project: &(dyn Fn() + Sync),
    ) -> Result<Vec<Artifact>, LoadError> {
        let projects = Vec::from_iter(required);
        let fetched = self.for_each(&projects, |(name, lines)| {
            let candidates = self.look_up(name, lines.iter().map(|(line, _)| *line))?;
            let listings = self.providers(&candidates, lines)?;
            on_project();
            Ok((candidates, listings))
        })?;
        let (candidates, listings): (Vec<_>, Vec<_>) = fetched.into_iter().unzip();
        self.candidates.extend(required.keys().map(|&name| name.clone()).zip(candidates));
        Ok(listings.concat())
    }

    /// The versions of any project, asking the index afresh if a kept page satisfies too little.
    pub fn look_up<'r>(
        &self,
        name: &ProjectName,
        lines: impl Iterator<Item = &'r Requirement> + Clone,
    ) -> Result<Vec<Candidate>, LoadError> {
        let mut candidates = self.of(name).unwrap_or_default().to_vec();
        let is_asked = candidates.iter().any(|it| it.origin == Origin::Index);
        let Some(online) = self.online.as_ref().filter(|_| !is_asked) else {
            return Ok(candidates);
        };
        let suffices = |project: &index::Project| {
            lines.clone().all(|line| project.releases.iter().any(|it| line.admits(&it.version)))
        };
        for release in online.index.recent_project(name, suffices)?.releases {
            let files = release.files.into_iter().map(Stored::Published).collect();
            add(
                &mut candidates,
                Candidate { version: release.version, origin: Origin::Index, files },
            );
        }
        Ok(candidates)
    }

    /// The newest wheel that each line allows. For a plain install it is the oldest too, so that a
    /// module which the newest has dropped is still known for this project's.
    fn providers(
        &self,
        candidates: &[Candidate],
        lines: &[(&Requirement, Targets)],
    ) -> Result<Vec<Artifact>, LoadError> {
        let mut seen = BTreeSet::new();
        let mut files = Vec::new();
        for &(line, targets) in lines {
            let allowed = allowed(candidates, &[line], targets);
            let wheels = allowed.iter().filter_map(|it| it.file_for(targets));
            let mut wheels = wheels
                .filter(|file| matches!(file, Stored::Published(it) if it.kind == Kind::Wheel));
            let ends = [wheels.next_back(), wheels.next().filter(|_| line.for_extras().is_empty())];
            files.extend(ends.into_iter().flatten().filter(|file| seen.insert(file.name())));
        }
        let listings = self.for_each(&files, |file| match self.open(file) {
            Ok(partial) => Ok(Some(partial.artifact.clone())),
            // `requirement-range` says so where it matters.
            Err(Unread::Unusable(_)) => Ok(None),
            Err(Unread::Unreachable(message)) => Err(LoadError(message)),
        })?;
        Ok(listings.into_iter().flatten().collect())
    }

    /// Oldest first. `None` if the project is not at hand, and no index was asked for it.
    pub fn of(&self, project: &str) -> Option<&[Candidate]> {
        self.candidates.get(project).map(Vec::as_slice)
    }

    pub fn project_count(&self) -> usize {
        self.candidates.len()
    }

    pub fn index(&self) -> Option<&Index> {
        self.online.as_ref().map(|online| &*online.index)
    }

    /// A file's listing and metadata.
    pub fn open(&self, file: &Stored) -> Result<Arc<PartialArtifact>, Unread> {
        let (file, online) = match (file, &self.online) {
            (Stored::Local(partial), _) => return Ok(partial.clone()),
            (Stored::Published(file), Some(online)) => (file, online),
            (Stored::Published(_), None) => unreachable!("only an index has published files"),
        };
        let listings = || online.listings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = listings().get(&file.name) {
            return known.clone();
        }
        let listing = PartialArtifact::published(&online.index, file).map(Arc::new);
        listings().insert(file.name.clone(), listing.clone());
        listing
    }

    /// Does work that may wait for the index, many items at once.
    pub fn for_each<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T, LoadError> + Sync,
    ) -> Result<Vec<T>, LoadError> {
        let all = || items.par_iter().with_max_len(1).map(&work).collect();
        match &self.online {
            Some(online) => online.pool.install(all),
            None => all(),
        }
    }
}

/// Of two places with one version the better stands, and they come in that order.
fn add(candidates: &mut Vec<Candidate>, new: Candidate) {
    match candidates.binary_search_by(|known| known.version.cmp(&new.version)) {
        Ok(at) if candidates[at].origin == new.origin && new.origin != Origin::Index => {
            candidates[at].files.extend(new.files);
        }
        Ok(_) => {}
        Err(at) => candidates.insert(at, new),
    }
}

/// The versions that an installer may choose for all of these lines on some of the targets, and
/// that the maintainer answers for. Oldest first.
pub fn allowed<'c>(
    candidates: &'c [Candidate],
    lines: &[&Requirement],
    targets: Targets,
) -> Vec<&'c Candidate> {
    let mut allowed: Vec<_> =
        admitted(candidates, lines).filter(|it| it.file_for(targets).is_some()).collect();
    if allowed.iter().any(|it| !it.version.is_prerelease()) {
        allowed.retain(|it| !it.version.is_prerelease() || it.origin != Origin::Index);
    }
    if !lines.iter().any(|line| line.specifiers().has_lower_bound()) {
        let newest = allowed.pop();
        allowed.retain(|it| it.is_recent());
        allowed.extend(newest);
    }
    allowed
}

/// The versions that match all of these lines. A yanked one matches only a pin.
pub fn admitted<'c>(
    candidates: &'c [Candidate],
    lines: &[&Requirement],
) -> impl Iterator<Item = &'c Candidate> {
    let is_pinned = lines.iter().any(|line| line.specifiers().is_pin());
    let matching = candidates.iter().filter(|it| lines.iter().all(|line| line.admits(&it.version)));
    matching.filter(move |it| is_pinned || !it.is_yanked())
}

impl Candidate {
    /// The file that shows best what is installed on these targets.
    pub fn file_for(&self, targets: Targets) -> Option<&Stored> {
        // Native code seldom builds on a Python for which its authors made no wheel.
        let is_native = self.published().any(File::is_native);
        let usable = self.files.iter().filter(|file| {
            file.targets().intersects(targets) && (file.kind() == Kind::Wheel || !is_native)
        });
        usable.max_by_key(|file| {
            let published = if let Stored::Published(file) = file { Some(file) } else { None };
            (file.kind() == Kind::Wheel, published.map(|it| (!it.is_yanked, it.rank())))
        })
    }

    /// What its `Requires-Python` allows, whatever files there are.
    pub fn pythons(&self) -> Targets {
        let is_told = self.published().next().is_some();
        if is_told { self.published().map(|file| file.pythons).collect() } else { Targets::ALL }
    }

    pub fn is_yanked(&self) -> bool {
        self.published().next().is_some() && self.published().all(|file| file.is_yanked)
    }

    /// A version of unknown age counts as recent.
    fn is_recent(&self) -> bool {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let first_upload = self.published().filter_map(|file| file.uploaded).min();
        first_upload.is_none_or(|time| time >= now.saturating_sub(RECENT).as_secs() as i64)
    }

    fn published(&self) -> impl Iterator<Item = &File> {
        self.files
            .iter()
            .filter_map(|file| if let Stored::Published(file) = file { Some(file) } else { None })
    }
}

impl Stored {
    /// No other file of its project has it.
    pub fn name(&self) -> String {
        match self {
            Self::Local(partial) => partial.artifact.path.display().to_string(),
            Self::Published(file) => file.name.clone(),
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Local(partial) => partial.artifact.kind,
            Self::Published(file) => file.kind,
        }
    }

    pub fn targets(&self) -> Targets {
        match self {
            Self::Local(partial) => targets_of(&partial.artifact),
            Self::Published(file) => file.targets(),
        }
    }
}
