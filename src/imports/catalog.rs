//! Which modules other projects install, from the sources that are certain.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::{Form, Modules, Namespaces};
use crate::packaging::{Metadata, Requirement, normalize};
use crate::{dotted, known};

/// How it is known what a project provides, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    Policy,
    Run,
    FindLinks,
    Environment,
    Index,
    Table,
    /// A guess from the project's name.
    Convention,
}

#[derive(Clone, Debug)]
pub struct Provider {
    pub evidence: Evidence,
    /// Dotted prefixes.
    pub modules: Vec<String>,
    /// For a project that installs no module: what it requires instead.
    pub parts: Vec<String>,
}

impl Provider {
    /// Takes out what the table lists and the newest version that `requires` admits has dropped.
    pub fn drop_outgrown(&mut self, project: &str, requires: &[Requirement]) {
        let is_held_below =
            |version| requires.iter().any(|it| it.name == project && it.stays_below(&version));
        if self.evidence == Evidence::Table {
            self.modules
                .retain(|module| known::dropped_in(project, module).is_none_or(is_held_below));
        }
    }

    pub fn new(
        evidence: Evidence,
        modules: &Modules,
        metadata: Option<&Metadata>,
        namespaces: &Namespaces,
    ) -> Self {
        let outermost = modules.outermost(|package| {
            !package.children.is_empty()
                && (package.form == Form::Folder
                    || package.declares_namespace()
                    || namespaces.contains(&package.name))
        });
        let shipped = outermost.into_iter().map(|id| modules[id].name.as_str());
        let declared = metadata
            .and_then(|metadata| metadata.import_names.as_ref())
            .into_iter()
            .flatten()
            .map(|name| name.name.as_str());
        let modules: Vec<String> = shipped
            .chain(declared)
            .filter(|name| dotted::is_valid(name))
            .map(str::to_owned)
            .collect();
        let requires = metadata
            .filter(|_| modules.is_empty())
            .into_iter()
            .flat_map(|metadata| &metadata.requires);
        let parts = requires
            .filter(|part| part.for_extras().is_empty())
            .map(|part| part.name.to_string())
            .collect();
        Self { evidence, modules, parts }
    }
}

#[derive(Default)]
pub struct Catalog {
    by_project: BTreeMap<String, Provider>,
    by_module: BTreeMap<String, Vec<String>>,
}

impl Catalog {
    /// Of several sources for one project the best stands; its wheels from one source add up.
    pub fn new(providers: impl Iterator<Item = (String, Provider)>) -> Self {
        let mut catalog = Self::default();
        for (project, provider) in providers {
            match catalog.by_project.get_mut(&project) {
                Some(known) if known.evidence == provider.evidence => {
                    known.modules.extend(provider.modules)
                }
                Some(known) if known.evidence < provider.evidence => {}
                _ => drop(catalog.by_project.insert(project, provider)),
            }
        }
        for (project, provider) in &mut catalog.by_project {
            provider.modules.sort_unstable();
            provider.modules.dedup();
            provider.modules.iter().for_each(|module| {
                catalog.by_module.entry(module.clone()).or_default().push(project.clone())
            });
        }
        catalog
    }

    /// What a project certainly provides, with its parts if it is a metapackage.
    pub fn provider(&self, project: &str) -> Option<Provider> {
        let mut provider = self.by_project.get(project).cloned().or_else(|| {
            let modules = known::modules_of(project)?.into_iter().map(str::to_owned).collect();
            Some(Provider { evidence: Evidence::Table, modules, parts: Vec::new() })
        })?;
        provider.parts.extend(known::bundled_by(project).iter().map(|&part| part.to_owned()));
        Some(provider)
    }

    /// The longest prefix of a module that a project is known to provide, and such projects.
    pub fn owners<'m>(&self, module: &'m str) -> Option<(&'m str, Vec<&str>)> {
        let listed = known::projects_for(module).map(|(prefix, mut projects)| {
            projects.retain(|project| !self.by_project.contains_key(&normalize(project)));
            (&module[..prefix.len()], projects)
        });
        let seen = dotted::prefixes(module).rev().find_map(|prefix| {
            Some((prefix, self.by_module.get(prefix)?.iter().map(String::as_str).collect()))
        });
        listed
            .filter(|(_, projects)| !projects.is_empty())
            .into_iter()
            .chain(seen)
            .max_by_key(|(prefix, _)| prefix.len())
    }
}
