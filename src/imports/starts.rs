//! Everything that is started: each module as if it were the first import, each script and plugin.

use rustc_hash::FxHashSet;

use super::roots::is_public;
use super::{Origin, ResolvedImports, Root, Target};
use crate::dotted;
use crate::known::Role;
use crate::member::file_name;
use crate::model::conventions::named_platforms;
use crate::model::{Distribution, Form, ModuleId};
use crate::python::{Hook, Timing, guesses};
use crate::targets::Targets;

#[derive(Clone, Debug)]
pub struct Start {
    pub module: ModuleId,
    pub kind: StartKind,
    /// The extras that a user needs for it.
    pub extras: Vec<String>,
    /// The entry point that it loads, by its place in the distribution.
    pub entry: Option<usize>,
    /// Where users may start it. Empty for a module that the distribution only tries.
    pub targets: Targets,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StartKind {
    /// A plain install must do for it.
    Root(Origin),
    Plugin,
    /// It may need more than a plain install, but must work once it has that.
    Public,
    /// The distribution chooses it by name or by a test, or imports it in a function.
    Optional,
}

pub(super) fn find(
    dist: &Distribution,
    roots: &[Root],
    links: &ResolvedImports,
    exposed: &[Targets],
) -> Vec<Start> {
    let start =
        |module, kind, targets| Start { module, kind, extras: Vec::new(), entry: None, targets };
    let is_entry = |root: &&Root| {
        matches!(root.origin, Origin::Script(_)) && dist.modules[root.module].form != Form::Script
    };
    let of_root = |root: &Root| Start {
        extras: root.extras.clone(),
        ..start(root.module, StartKind::Root(root.origin.clone()), dist.targets)
    };
    let mut starts: Vec<Start> = roots.iter().filter(|root| !is_entry(root)).map(of_root).collect();
    for (index, entry) in dist.entry_points.iter().enumerate() {
        let Some(target) = &entry.target else { continue };
        let Some(module) = dist.modules.started_by(target) else { continue };
        let kind = match entry.is_script() {
            true => StartKind::Root(Origin::Script(entry.name.clone())),
            false => StartKind::Plugin,
        };
        starts.push(Start {
            extras: target.extras.clone(),
            entry: Some(index),
            ..start(module, kind, dist.targets)
        });
    }

    let is_root: FxHashSet<ModuleId> =
        roots.iter().filter(|it| !is_entry(it)).map(|it| it.module).collect();
    let uses = Uses::of(dist, links);
    // What holds for a package holds for all that is in it.
    let mut standing: Vec<(bool, Targets)> = Vec::with_capacity(dist.modules.len());
    for (id, module) in dist.modules.iter().enumerate() {
        let (mut is_chosen, mut targets) =
            module.parent.map_or((false, dist.targets), |it| standing[it]);
        if !is_root.contains(&id) {
            is_chosen |= uses.is_chosen(dist, id);
            targets &=
                if module.parent.is_some() { named_platforms(&module.name) } else { Targets::ALL };
        }
        standing.push((is_chosen, targets));
        if is_root.contains(&id) || module.source.is_none() || !dotted::is_valid(&module.name) {
            continue;
        }
        let is_offered =
            dist.role(id) == Role::Runtime && is_public(dist, id) && !uses.is_template(dist, id);
        let targets = targets & exposed[id];
        match (is_offered && !is_chosen, is_offered || uses.imported[id]) {
            _ if !dist.is_runtime(id) || module.form == Form::Script => {}
            (true, _) => starts.push(start(id, StartKind::Public, targets)),
            (false, true) if dist.role(id) == Role::Runtime => {
                starts.push(start(id, StartKind::Optional, targets))
            }
            (false, true) => starts.push(start(id, StartKind::Optional, Targets::NONE)),
            (false, false) => {}
        }
    }
    starts
}

/// How the distribution's runtime code refers to its modules.
struct Uses<'d> {
    imported: Vec<bool>,
    /// By some import that is under no condition of its file.
    imported_plainly: Vec<bool>,
    /// The package and the last name of each module that a string names, if any name is computed.
    candidates: FxHashSet<(&'d str, &'d str)>,
    /// The names of `.py` files in strings.
    files: FxHashSet<&'d str>,
    /// Strings such as `convert_`, by which code that lists a folder picks or skips files.
    prefixes: FxHashSet<&'d str>,
}

impl<'d> Uses<'d> {
    fn of(dist: &'d Distribution, links: &ResolvedImports) -> Self {
        let none = vec![false; dist.modules.len()];
        let (candidates, files, prefixes) = Default::default();
        let mut uses =
            Self { imported: none.clone(), imported_plainly: none, candidates, files, prefixes };
        for link in links.iter().filter(|link| dist.is_runtime(link.importer)) {
            let when = link.import(dist).when;
            let Target::Own(module) = link.target else { continue };
            let importer = &dist.modules[link.importer].name;
            let is_entered = |&id: &ModuleId| !dotted::is_within(importer, &dist.modules[id].name);
            for id in dist
                .modules
                .lineage(module)
                .take_while(is_entered)
                .filter(|_| when.timing != Timing::Typing)
            {
                uses.imported[id] = true;
                uses.imported_plainly[id] |=
                    when.timing != Timing::ImportTime || !when.holds.certain.is_empty();
            }
        }
        let computes_imports = dist.runtime_sources().any(|it| !it.possible_imports.is_empty());
        for (id, module) in dist.modules.iter().enumerate() {
            let Some(source) = module.source.as_ref().filter(|_| dist.is_runtime(id)) else {
                continue;
            };
            let program = &source.program;
            uses.files.extend(program.strings_with(".py").map(file_name));
            if !source.possible_imports.is_empty()
                && guesses::LISTS_FILES.iter().any(|it| program.mentions(it))
            {
                let literals = program.literals().map(|(text, _)| text);
                uses.prefixes.extend(
                    literals.filter(|it| it.len() > 4 && it.ends_with('_') && !it.starts_with('_')),
                );
            }
            // A lazy package offers the modules that it names.
            if !computes_imports
                || program.mentions("__getattr__")
                || source.hooks.iter().any(Hook::replaces_its_module)
            {
                continue;
            }
            let package = module.package().unwrap_or_default();
            // An `__init__.py` may hand the names of its modules to a function that imports one.
            if module.is_package || !source.possible_imports.is_empty() {
                let names = program.unexported_literals().map(|name| name.trim_start_matches('.'));
                uses.candidates.extend(names.map(|name| (package, name)));
            }
            let below_own = format!("{}.", dotted::top_level(&module.name));
            let named = program.strings_with(&below_own).filter(|name| *name != module.name);
            uses.candidates.extend(named.filter_map(|name| name.rsplit_once('.')));
        }
        uses
    }

    fn is_chosen(&self, dist: &Distribution, id: ModuleId) -> bool {
        let module = &dist.modules[id];
        let Some((package, name)) = module.name.rsplit_once('.') else { return false };
        let is_named = self.candidates.contains(&(package, name));
        // Python files in a folder of data, or in one that a `.pth` file adds, are seldom there for
        // users to import.
        let is_data = module.form == Form::Folder
            && dist.modules.lineage(id).any(|it| dist.modules[it].has_initializer());
        let is_loose = !self.imported[id] && (is_data || module.in_search_folder);
        guesses::is_for_another_interpreter(name)
            || is_loose
            || (!self.imported_plainly[id] && (is_named || self.imported[id]))
    }

    fn is_template(&self, dist: &Distribution, id: ModuleId) -> bool {
        let is_named = || {
            dist.file_of(id)
                .map(file_name)
                .is_some_and(|it| it != "__init__.py" && self.files.contains(it))
        };
        let name = dotted::last(&dist.modules[id].name);
        let is_picked = || name.find('_').is_some_and(|at| self.prefixes.contains(&name[..=at]));
        !self.imported[id] && (is_named() || is_picked() || guesses::is_template(name))
    }
}
