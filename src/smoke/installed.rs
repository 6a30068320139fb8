//! Whose an installed file is.

use std::collections::BTreeSet;

use crate::dotted;
use crate::model::{Distribution, Form, ModuleId, Run};

/// The run's own code in one environment.
pub struct Installed<'a> {
    run: &'a Run,
    /// The wheel on trial, then its siblings; each with the artifact that it stands for.
    parts: Vec<(usize, &'a Distribution)>,
}

/// Where an installed file comes from.
pub struct Shipped<'a> {
    /// A place in the run.
    pub artifact: usize,
    pub dist: &'a Distribution,
    pub member: String,
    pub module: String,
}

impl<'a> Installed<'a> {
    pub fn new(run: &'a Run, wheel: (usize, &'a Distribution), siblings: &[usize]) -> Self {
        let siblings = siblings.iter().map(|&index| (index, &run.distributions[index]));
        Self { run, parts: [wheel].into_iter().chain(siblings).collect() }
    }

    /// The place in the run of the artifact on trial.
    pub fn artifact(&self) -> usize {
        self.parts[0].0
    }

    pub fn wheel(&self) -> &'a Distribution {
        self.parts[0].1
    }

    pub fn siblings(&self) -> Vec<&'a Distribution> {
        self.parts[1..].iter().map(|(_, dist)| *dist).collect()
    }

    /// The top-level files and folders, the latter with their `/`.
    pub fn top_level(&self) -> Vec<String> {
        let files = self.parts.iter().flat_map(|(_, dist)| &dist.layout.library);
        let tops: BTreeSet<&str> =
            files.filter_map(|it| it.path.split_inclusive('/').next()).collect();
        tops.into_iter().map(str::to_owned).collect()
    }

    pub fn has_module(&self, name: &str) -> bool {
        self.parts.iter().any(|(_, dist)| dist.modules.find(name).is_some())
    }

    /// Whether only the run could provide a module of this name: it lies in a package of its own.
    pub fn owns(&self, name: &str) -> bool {
        self.parts.iter().any(|(_, dist)| {
            let is_own =
                |id: ModuleId| dist.modules[id].form != Form::Folder && !dist.is_namespace(id);
            dist.modules.deepest(name).is_some_and(|(_, id)| dist.modules.lineage(id).any(is_own))
        })
    }

    /// `file` is from `site-packages`.
    pub fn shipped(&self, file: &str) -> Option<Shipped<'a>> {
        let &(artifact, part) = self.parts.iter().find(|(_, it)| it.layout.find(file).is_some())?;
        let dist = &self.run.distributions[artifact];
        // An sdist lacks what its build generates.
        let member = dist.layout.find(file).map_or(file, |found| dist.member_path(found.member));
        let below = |folder: &String| file.strip_prefix(folder.as_str())?.strip_prefix('/');
        let searched =
            part.layout.search_folders.iter().filter_map(below).min_by_key(|it| it.len());
        let module = module_at(searched.unwrap_or(file));
        Some(Shipped { artifact, dist, member: member.to_owned(), module })
    }
}

/// The module that a path from `site-packages` is.
pub fn module_at(file: &str) -> String {
    let name = file.rsplit_once('.').map_or(file, |(stem, _)| stem).replace('/', ".");
    match dotted::parent(&name) {
        Some(package) if dotted::last(&name) == "__init__" => package.to_owned(),
        _ => name,
    }
}
