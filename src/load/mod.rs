//! All reading: artifacts, environments and source trees. Nothing here knows the policy.

mod artifact;
mod contents;
mod environment;
pub mod excerpts;
mod partial;
mod plan;
pub mod source_tree;
mod texts;
pub mod versions;

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

pub use self::artifact::{Artifact, Input};
pub use self::contents::{Content, SourceCache};
pub use self::environment::InstalledProject;
pub use self::partial::{PartialArtifact, Unread};
pub use self::plan::ReadPlan;
use self::source_tree::SourceTree;
use self::versions::Versions;
use crate::index::{Index, IndexError};

/// A thread that waits for one archive's members starts on the next, so open files need a bound.
const OPEN_AT_ONCE: usize = 64;

/// The run cannot go on: a folder that an option names cannot be used, or the index failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(pub String);

impl From<IndexError> for LoadError {
    fn from(error: IndexError) -> Self {
        Self(error.to_string())
    }
}

/// Where to learn about projects and files outside the run.
#[derive(Clone, Default)]
pub struct Surroundings {
    pub find_links: Vec<PathBuf>,
    pub env: Option<PathBuf>,
    pub source: Option<PathBuf>,
    /// With no `source`, the checkout that the command runs in is one, if the plan asks for it.
    pub finds_checkout: bool,
    /// Source that an earlier run of this process has parsed.
    pub parsed: Arc<SourceCache>,
}

/// All that a run is made from, under any policy.
#[derive(Clone)]
pub struct Loaded {
    pub plan: ReadPlan,
    /// In the order of the inputs, unreadable ones included.
    pub artifacts: Vec<Artifact>,
    /// The listings of the wheels in `--find-links`.
    pub wheelhouse: Vec<Artifact>,
    /// The projects in `--env`.
    pub installed: Vec<InstalledProject>,
    /// The listings of the requirements' wheels on the index.
    pub published: Vec<Artifact>,
    pub versions: Arc<Versions>,
    pub source_tree: Option<Arc<SourceTree>>,
}

impl Loaded {
    pub fn read(
        inputs: &[Input],
        plan: ReadPlan,
        surroundings: &Surroundings,
        on_read: &(dyn Fn(&Artifact) + Sync),
    ) -> Result<Self, LoadError> {
        let Surroundings { find_links, env, source, finds_checkout, parsed } = surroundings;
        let shares = inputs.len() > 1 || plan.intersects(ReadPlan::DIGESTS);
        let artifacts = artifacts(inputs, plan, shares.then_some(&**parsed), on_read);
        let mut wheelhouse = Vec::new();
        for folder in find_links {
            wheelhouse.extend(environment::wheelhouse(folder, inputs)?);
        }
        let installed = env.as_deref().map(environment::installed).transpose()?.unwrap_or_default();
        let names = || artifacts.iter().map(|artifact| artifact.spec.name.as_str());
        let source_tree = source.as_deref().map(|root| SourceTree::read(root, names()));
        let is_implied = *finds_checkout && plan.intersects(ReadPlan::CHECKOUT);
        let implied = || is_implied.then(|| SourceTree::of_checkout(names())).flatten();
        let source_tree = source_tree.transpose()?.or_else(implied).map(Arc::new);
        let versions = Arc::new(Versions::at_hand(&artifacts, &wheelhouse, &installed));
        Ok(Self {
            plan,
            artifacts,
            wheelhouse,
            installed,
            published: Vec::new(),
            versions,
            source_tree,
        })
    }

    /// Adds what an index has of the requirements.
    pub fn with_index(
        self,
        index: Arc<Index>,
        on_project: &(dyn Fn() + Sync),
    ) -> Result<Self, LoadError> {
        let required = versions::required(&self.artifacts);
        let (versions, published) = self.versions.with_index(index, &required, on_project)?;
        Ok(Self { published, versions: Arc::new(versions), ..self })
    }

    /// A copy with only the artifacts at these paths, in their order.
    pub fn only(&self, paths: &[PathBuf]) -> Self {
        let find = |path: &PathBuf| self.artifacts.iter().find(|artifact| artifact.path == *path);
        Self { artifacts: paths.iter().filter_map(find).cloned().collect(), ..self.clone() }
    }
}

fn artifacts(
    inputs: &[Input],
    plan: ReadPlan,
    cache: Option<&SourceCache>,
    on_read: &(dyn Fn(&Artifact) + Sync),
) -> Vec<Artifact> {
    let load = |batch: &[Input]| {
        let loaded = batch.par_iter().map(|input| Artifact::load(input, plan, cache));
        loaded.inspect(on_read).collect::<Vec<_>>()
    };
    inputs.chunks(OPEN_AT_ONCE).flat_map(load).collect()
}
