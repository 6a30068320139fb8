//! What each project provides, going by the policy, the run, `--find-links`, `--env` and the index.

use rayon::prelude::*;

use super::layout::{Layout, search_folders};
use super::{Distribution, Modules, Namespaces};
use crate::imports::{Catalog, Evidence, Provider};
use crate::load::{Artifact, InstalledProject};
use crate::member::Kind;
use crate::packaging::normalize;
use crate::policy::Policy;

pub fn catalog(
    distributions: &[Distribution],
    wheelhouse: &[Artifact],
    installed: &[InstalledProject],
    published: &[Artifact],
    policy: &Policy,
    namespaces: &Namespaces,
) -> Catalog {
    let stated = policy.provides.iter().map(|(project, modules)| {
        let modules = modules.iter().map(|module| module.to_string()).collect();
        (project.to_string(), Provider { evidence: Evidence::Policy, modules, parts: Vec::new() })
    });
    // An sdist in which no package was found says nothing of what its project provides.
    let telling = distributions.iter().filter(|dist| {
        dist.artifact.readable && (dist.kind() == Kind::Wheel || !dist.modules.is_empty())
    });
    let built = telling.map(|dist| {
        let provider = Provider::new(Evidence::Run, &dist.modules, dist.metadata(), namespaces);
        (dist.name().to_owned(), provider)
    });
    let linked =
        wheelhouse.par_iter().map(|wheel| of_wheel(wheel, Evidence::FindLinks, namespaces));
    let published = published.par_iter().map(|wheel| of_wheel(wheel, Evidence::Index, namespaces));
    let installed = installed.par_iter().filter_map(|project| of_installed(project, namespaces));
    let outside: Vec<_> = linked.chain(installed).chain(published).collect();
    Catalog::new(stated.chain(built).chain(outside))
}

fn modules<'a>(paths: impl Iterator<Item = &'a str>, searched: &[String]) -> Modules {
    Modules::new(paths.map(|path| (path, None, None)), searched)
}

fn of_wheel(wheel: &Artifact, evidence: Evidence, namespaces: &Namespaces) -> (String, Provider) {
    let layout = Layout::of(wheel, None);
    let modules = modules(layout.library.iter().map(|file| &*file.path), &layout.search_folders);
    let metadata = wheel.spec.metadata.as_ref();
    (wheel.spec.name.to_string(), Provider::new(evidence, &modules, metadata, namespaces))
}

/// `None` where its files are elsewhere, as in an editable install.
fn of_installed(project: &InstalledProject, namespaces: &Namespaces) -> Option<(String, Provider)> {
    let InstalledProject { metadata, paths, path_files, .. } = project;
    let searched: Vec<String> = path_files.iter().flat_map(|text| search_folders(text)).collect();
    let paths = paths.iter().map(String::as_str).filter(|path| !path.contains("_editable_"));
    let modules = modules(paths, &searched);
    let provider = Provider::new(Evidence::Environment, &modules, Some(metadata), namespaces);
    (!provider.modules.is_empty() || path_files.is_empty())
        .then(|| (normalize(metadata.name()), provider))
}
