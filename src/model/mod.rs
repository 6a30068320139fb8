//! The artifacts of one run, as modules and the imports between them.

mod absent;
mod artifact;
mod contents;
pub mod conventions;
mod distribution;
mod environment;
mod layout;
mod modules;
pub mod namespaces;
mod roles;
pub mod source_tree;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

pub use self::absent::Absent;
pub use self::artifact::{Artifact, ArtifactCache, Input};
pub use self::contents::Content;
pub use self::contents::SourceCache;
pub use self::distribution::Distribution;
use self::distribution::Inherited;
pub use self::layout::{Installed, Layout, is_startup_code};
pub use self::modules::{Form, Module, ModuleId, Modules, module_file};
pub use self::namespaces::Namespaces;
use self::source_tree::SourceTree;
use crate::imports::{Catalog, Evidence, Graph, ImportModel, Node, Provider};
use crate::load::ReadPlan;
use crate::member::Kind;
use crate::packaging::Version;
use crate::policy::Policy;

/// A thread that waits for one archive's members starts on the next, so open files need a bound.
const OPEN_AT_ONCE: usize = 64;

/// The run itself is wrong: a folder that an option names cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoadError(pub String);

/// Where to learn about projects and files outside the run.
#[derive(Clone, Default)]
pub struct Surroundings {
    pub find_links: Vec<PathBuf>,
    pub env: Option<PathBuf>,
    pub source: Option<PathBuf>,
    /// Source that an earlier run of this process has parsed.
    pub parsed: Arc<SourceCache>,
    /// Where the same files are loaded under one policy after another.
    pub kept: Option<Arc<ArtifactCache>>,
}

pub struct Run {
    /// In the order of the inputs, unreadable ones included.
    pub distributions: Vec<Distribution>,
    pub policy: Policy,
    pub namespaces: Namespaces,
    pub catalog: Catalog,
    /// Empty unless the policy has boundaries.
    pub graph: Graph,
    pub source_tree: Option<SourceTree>,
    /// Places in `distributions`, by normalized project name.
    projects: BTreeMap<String, Vec<usize>>,
}

impl Run {
    pub fn load(
        inputs: &[Input],
        policy: Policy,
        needs: ReadPlan,
        surroundings: &Surroundings,
        on_read: &(dyn Fn(&Artifact) + Sync),
    ) -> Result<Self, LoadError> {
        let shares = inputs.len() > 1 || needs.any(ReadPlan::DIGESTS);
        let parsed = shares.then_some(&*surroundings.parsed);
        let load_one = |input: &Input| match &surroundings.kept {
            Some(kept) => kept.load(input, needs, parsed),
            None => Artifact::load(input, needs, parsed),
        };
        let load =
            |batch: &[Input]| batch.par_iter().map(load_one).inspect(on_read).collect::<Vec<_>>();
        let artifacts: Vec<Artifact> = inputs.chunks(OPEN_AT_ONCE).flat_map(load).collect();
        let mut projects: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, artifact) in
            artifacts.iter().enumerate().filter(|(_, artifact)| artifact.readable)
        {
            projects.entry(artifact.spec.name.clone()).or_default().push(index);
        }

        let inherit = |artifact: &Artifact| {
            let siblings = projects
                .get(&artifact.spec.name)
                .filter(|_| artifact.kind == Kind::Sdist)
                .into_iter()
                .flatten();
            let wheel = siblings
                .map(|&index| &artifacts[index])
                .find(|other| other.kind == Kind::Wheel && same_version(artifact, other));
            Inherited::of(artifact, wheel, &policy)
        };
        let inherited: Vec<Inherited> = artifacts.par_iter().map(inherit).collect();
        let mut distributions: Vec<Distribution> = artifacts
            .into_par_iter()
            .zip(inherited)
            .map(|(artifact, inherited)| Distribution::new(artifact, inherited, &policy))
            .collect();

        let namespaces = Namespaces::of(&distributions, &policy);
        let catalog = Catalog::new(
            providers(&distributions, inputs, &policy, &namespaces, surroundings)?.into_iter(),
        );
        distributions.par_iter_mut().for_each(|dist| {
            dist.namespaces = namespaces.shipped_by(dist);
            dist.imports = ImportModel::of(dist, &policy, &catalog, &namespaces, needs);
        });
        let source_tree = surroundings
            .source
            .as_ref()
            .map(|root| SourceTree::read(root, &distributions))
            .transpose()?;
        let graph = if needs.any(ReadPlan::ATTRIBUTES) {
            Graph::new(&distributions)
        } else {
            Graph::default()
        };
        Ok(Self { distributions, policy, namespaces, catalog, graph, source_tree, projects })
    }

    /// The distributions that could be read, with their places.
    pub fn readable(&self) -> impl Iterator<Item = (usize, &Distribution)> {
        self.distributions.iter().enumerate().filter(|(_, dist)| dist.artifact.readable)
    }

    pub fn name_of(&self, node: Node) -> &str {
        &self.distributions[node.dist].modules[node.module].name
    }

    /// The readable artifacts of a project, by its normalized name.
    pub fn of_project(&self, project: &str) -> impl Iterator<Item = &Distribution> {
        self.projects.get(project).into_iter().flatten().map(|&index| &self.distributions[index])
    }

    /// The readable artifacts with this one's name and version, itself included.
    pub fn release_of<'a>(
        &'a self,
        dist: &'a Distribution,
    ) -> impl Iterator<Item = &'a Distribution> {
        self.of_project(dist.name()).filter(|other| same_version(&dist.artifact, &other.artifact))
    }
}

fn same_version(a: &Artifact, b: &Artifact) -> bool {
    let parsed = |artifact: &Artifact| artifact.spec.version.parse::<Version>().ok();
    a.spec.version == b.spec.version || parsed(a).is_some_and(|version| Some(version) == parsed(b))
}

fn providers(
    distributions: &[Distribution],
    inputs: &[Input],
    policy: &Policy,
    namespaces: &Namespaces,
    surroundings: &Surroundings,
) -> Result<Vec<(String, Provider)>, LoadError> {
    let stated = policy.provides.iter().map(|(project, modules)| {
        let modules = modules.iter().map(|module| module.to_string()).collect();
        (project.to_string(), Provider { evidence: Evidence::Policy, modules, parts: Vec::new() })
    });
    // An sdist in which no package was found says nothing of what its project provides.
    let telling = distributions.iter().filter(|dist| {
        dist.artifact.readable && (dist.kind() == Kind::Wheel || !dist.modules.is_empty())
    });
    let built = telling.map(|dist| {
        (
            dist.name().to_owned(),
            Provider::new(Evidence::Run, &dist.modules, dist.metadata(), namespaces),
        )
    });
    let mut providers: Vec<_> = stated.chain(built).collect();
    for folder in &surroundings.find_links {
        providers.extend(environment::wheelhouse(folder, inputs, namespaces)?);
    }
    if let Some(folder) = &surroundings.env {
        providers.extend(environment::installed(folder, namespaces)?);
    }
    Ok(providers)
}
