//! The tree of modules that a list of installed files makes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::dotted;
use crate::member::{components, file_name, parent};
use crate::packaging::Target;
use crate::python::{Body, Hook, HookKind, Name, Source};

pub type ModuleId = usize;

/// In the order in which Python prefers them, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// A folder with no initializer.
    Folder,
    Bytecode,
    Extension,
    /// Also where an extension was compiled from it, since the source says what both do.
    Source,
    /// Run by name from the shell, and never imported.
    Script,
}

#[derive(Debug)]
pub struct Module {
    pub name: Name,
    pub form: Form,
    /// A folder, with an initializer or without.
    pub is_package: bool,
    pub parent: Option<ModuleId>,
    pub children: Vec<ModuleId>,
    /// Its file's place among the artifact's members.
    pub member: Option<usize>,
    pub source: Option<Arc<Source>>,
    /// It is found through a `.pth` file.
    pub in_search_folder: bool,
}

impl Module {
    pub fn has_initializer(&self) -> bool {
        self.is_package && self.form != Form::Folder
    }

    /// Whether its initializer is in the manner of `pkgutil` or `pkg_resources`.
    pub fn declares_namespace(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.body == Body::NamespaceDeclaration)
    }

    /// A native or generated module, or one such as `six`, may make submodules as it runs.
    pub fn makes_submodules(&self) -> bool {
        let aliases = |hook: &Hook| hook.kind != HookKind::SysPath;
        !self.is_package
            && self
                .source
                .as_ref()
                .is_none_or(|source| source.unparsed.is_some() || source.hooks.iter().any(aliases))
    }

    /// `__package__`.
    pub fn package(&self) -> Option<&str> {
        if self.is_package {
            Some(&self.name)
        } else {
            dotted::parent(&self.name).filter(|_| self.form != Form::Script)
        }
    }
}

/// The module that a file is, by its name: `x` for `x.py` or `x.abi3.so`.
pub fn module_file(name: &str) -> Option<(&str, Form)> {
    let (stem, suffix) = name.split_once('.').filter(|(stem, _)| !stem.is_empty())?;
    let form = match suffix.rsplit_once('.').unwrap_or(("", suffix)) {
        ("", "py" | "pyw") => Form::Source,
        ("", "pyc") => Form::Bytecode,
        ("", "so" | "pyd") => Form::Extension,
        (tag, "so" | "pyd" | "fwork")
            if ["cp", "abi3", "pypy", "graalpy"].iter().any(|start| tag.starts_with(start)) =>
        {
            Form::Extension
        }
        _ => return None,
    };
    Some((stem, form))
}

/// A parent always comes before its children.
#[derive(Debug, Default)]
pub struct Modules {
    all: Vec<Module>,
    by_name: FxHashMap<Name, ModuleId>,
}

/// An installed file: its path, its place among the members, and its facts.
pub type File<'a> = (&'a str, Option<usize>, Option<&'a Arc<Source>>);

impl Modules {
    pub fn new<'a>(files: impl Iterator<Item = File<'a>>, search_folders: &[String]) -> Self {
        let mut modules = Self::default();
        let mut long_names = Vec::new();
        for (path, member, source) in files {
            let below = |folder: &String| path.strip_prefix(folder.as_str())?.strip_prefix('/');
            let searched = search_folders.iter().filter_map(below).min_by_key(|rest| rest.len());
            let added = modules.add(searched.unwrap_or(path), member, source, searched.is_some());
            long_names.extend(added.filter(|_| searched.is_some()).map(|id| (path, id)));
        }
        // What a `.pth` folder holds can be imported by its full path too.
        for (path, id) in long_names {
            if let Some(folder) = modules.folder(parent(path), true) {
                let name = dotted::join(&modules[folder].name, dotted::last(&modules[id].name));
                modules.by_name.entry(name.into()).or_insert(id);
            }
        }
        modules
    }

    pub fn add_script(&mut self, name: &str, member: usize, source: &Arc<Source>) {
        let (member, source) = (Some(member), Some(source.clone()));
        let (form, children) = (Form::Script, Vec::new());
        self.all.push(Module {
            name: name.into(),
            form,
            is_package: false,
            parent: None,
            children,
            member,
            source,
            in_search_folder: false,
        });
    }

    fn add(
        &mut self,
        path: &str,
        member: Option<usize>,
        source: Option<&Arc<Source>>,
        searched: bool,
    ) -> Option<ModuleId> {
        let folder = match parent(path) {
            "" => None,
            folder => Some(self.folder(folder, searched)?),
        };
        let (stem, form) = module_file(file_name(path))?;
        let is_package = stem == "__init__";
        let id = if is_package { folder? } else { self.child(folder, stem, searched) };
        let module = &mut self.all[id];
        if module.form == Form::Folder || (is_package, form) > (module.is_package, module.form) {
            (module.form, module.is_package, module.member, module.source) =
                (form, is_package, member, source.cloned());
        }
        Some(id)
    }

    /// Any folder is importable, unless a dot in its path hides it.
    fn folder(&mut self, path: &str, searched: bool) -> Option<ModuleId> {
        let known = self.find(&path.replace('/', "."));
        let is_hidden = |part: &str| matches!(part, "" | "__pycache__");
        if path.contains('.') || (known.is_none() && components(path).any(is_hidden)) {
            return None;
        }
        known.or_else(|| {
            components(path).fold(None, |parent, name| Some(self.child(parent, name, searched)))
        })
    }

    fn child(&mut self, parent: Option<ModuleId>, name: &str, in_search_folder: bool) -> ModuleId {
        let name =
            Name::from(dotted::join(parent.map_or("", |parent| &self.all[parent].name), name));
        *self.by_name.entry(name).or_insert_with_key(|name| {
            let id = self.all.len();
            let (name, form, children) = (name.clone(), Form::Folder, Vec::new());
            self.all.push(Module {
                name,
                form,
                is_package: true,
                parent,
                children,
                member: None,
                source: None,
                in_search_folder,
            });
            parent.into_iter().for_each(|parent| self.all[parent].children.push(id));
            id
        })
    }

    pub fn find(&self, name: &str) -> Option<ModuleId> {
        self.by_name.get(name).copied()
    }

    /// The module that an entry point names, which may spell out a package's `__init__`.
    pub fn started_by(&self, target: &Target) -> Option<ModuleId> {
        self.find(target.module.trim_end_matches(".__init__"))
    }

    /// The module of this name, or else its nearest shipped parent, with the name that found it.
    pub fn deepest<'n>(&self, name: &'n str) -> Option<(&'n str, ModuleId)> {
        dotted::prefixes(name).rev().find_map(|prefix| Some((prefix, self.find(prefix)?)))
    }

    pub fn ids(&self) -> std::ops::Range<ModuleId> {
        0..self.all.len()
    }

    pub fn top_level(&self) -> impl Iterator<Item = ModuleId> {
        self.ids().filter(|&id| self[id].parent.is_none() && self[id].form != Form::Script)
    }

    /// A module and the packages above it, innermost first.
    pub fn lineage(&self, id: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// The outermost modules that are not folders to look into.
    pub fn outermost(&self, looks_into: impl Fn(&Module) -> bool) -> Vec<ModuleId> {
        let mut found = Vec::new();
        let mut waiting: Vec<ModuleId> = self.top_level().collect();
        while let Some(id) = waiting.pop() {
            match self[id].is_package && looks_into(&self[id]) {
                true => waiting.extend(&self[id].children),
                false => found.push(id),
            }
        }
        found.sort_unstable();
        found
    }

    /// Whether there is a module, not just data, at or below this one.
    pub fn holds_code(&self, id: ModuleId) -> bool {
        self[id].form != Form::Folder
            || self[id].children.iter().any(|&child| self.holds_code(child))
    }
}

impl std::ops::Deref for Modules {
    type Target = [Module];

    fn deref(&self) -> &[Module] {
        &self.all
    }
}
