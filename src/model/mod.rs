//! The artifacts of one run, as modules and the imports between them. Nothing here reads a file.

mod absent;
pub mod conventions;
mod distribution;
mod layout;
mod modules;
pub mod namespaces;
mod providers;
mod roles;
mod source;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

pub use self::absent::Absent;
pub use self::distribution::Distribution;
use self::distribution::Inherited;
pub use self::layout::{Installed, Layout, is_startup_code};
pub use self::modules::{Form, Module, ModuleId, Modules, module_file};
pub use self::namespaces::Namespaces;
pub use self::source::SourceMatch;
use crate::imports::{Catalog, Graph, ImportModel, Node, siblings};
use crate::load::source_tree::SourceTree;
use crate::load::{Artifact, Loaded, ReadPlan};
use crate::member::Kind;
use crate::packaging::ProjectName;
use crate::policy::Policy;
use crate::ranges::Survey;

pub struct Run {
    /// In the order of the inputs, unreadable ones included.
    pub distributions: Vec<Distribution>,
    pub policy: Policy,
    pub namespaces: Namespaces,
    pub catalog: Catalog,
    /// Empty unless the policy has boundaries.
    pub graph: Graph,
    pub source_tree: Option<Arc<SourceTree>>,
    /// Empty unless `requirement-range` runs.
    pub survey: Survey,
    /// Places in `distributions`, by project.
    projects: BTreeMap<ProjectName, Vec<usize>>,
}

impl Run {
    pub fn new(loaded: Loaded, policy: Policy) -> Self {
        let Loaded {
            plan: needs, artifacts, wheelhouse, installed, published, source_tree, ..
        } = loaded;
        let mut projects: BTreeMap<ProjectName, Vec<usize>> = BTreeMap::new();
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
            let wheel = siblings.map(|&index| &artifacts[index]).find(|other| {
                other.kind == Kind::Wheel && artifact.spec.version.is_same(&other.spec.version)
            });
            Inherited::of(artifact, wheel, &policy)
        };
        let inherited: Vec<Inherited> = artifacts.par_iter().map(inherit).collect();
        let mut distributions: Vec<Distribution> = artifacts
            .into_par_iter()
            .zip(inherited)
            .map(|(artifact, inherited)| Distribution::new(artifact, inherited, &policy))
            .collect();

        let namespaces = Namespaces::of(&distributions, &policy);
        let catalog = providers::catalog(
            &distributions,
            &wheelhouse,
            &installed,
            &published,
            &policy,
            &namespaces,
        );
        distributions.par_iter_mut().for_each(|dist| {
            dist.namespaces = namespaces.shipped_by(dist);
            dist.imports = ImportModel::of(dist, &policy, &catalog, &namespaces, needs);
        });
        let of_project = |project: &str| {
            projects.get(project).into_iter().flatten().map(|&it| &distributions[it])
        };
        let lacked: Vec<_> =
            distributions.par_iter().map(|dist| siblings::failures(dist, of_project)).collect();
        distributions
            .iter_mut()
            .zip(lacked)
            .for_each(|(dist, failures)| dist.add_failures(failures));
        let graph = if needs.intersects(ReadPlan::ATTRIBUTES) {
            Graph::new(&distributions)
        } else {
            Graph::default()
        };
        Self {
            distributions,
            policy,
            namespaces,
            catalog,
            graph,
            source_tree,
            survey: Survey::default(),
            projects,
        }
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
        self.of_project(dist.name()).filter(|other| dist.version().is_same(other.version()))
    }
}
