//! All that the rules on native code ask about a wheel's Python code.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::imports::{Link, Target};
use crate::known::platforms::stem;
use crate::model::{Distribution, Form, ModuleId};
use crate::python::{Guard, Timing, When};

/// Of ctypes, cffi, NumPy and PyTorch.
const LIBRARY_LOADERS: [&str; 9] = [
    "CDLL",
    "PyDLL",
    "WinDLL",
    "cdll",
    "windll",
    "LoadLibrary",
    "LoadLibraryExW",
    "dlopen",
    "load_library",
];
const DLL_FOLDER_ADDERS: [&str; 3] = ["add_dll_directory", "AddDllDirectory", "SetDllDirectoryW"];

/// How sure it is that something fails if a binary does not load. The surest is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reliance {
    Certain,
    /// The package imports it with no fallback, though not on every occasion.
    Likely,
    /// The package only tries it, or names it.
    Possible,
    Unknown,
}

pub struct PythonSide<'a> {
    dist: &'a Distribution,
    /// Of its string literals, in lower case.
    words: OnceCell<FxHashSet<String>>,
    imported: OnceCell<FxHashMap<ModuleId, Reliance>>,
    loads_libraries: OnceCell<bool>,
    adds_dll_folders: OnceCell<bool>,
}

impl<'a> PythonSide<'a> {
    pub fn of(dist: &'a Distribution) -> Self {
        let (words, imported, loads_libraries, adds_dll_folders) = Default::default();
        Self { dist, words, imported, loads_libraries, adds_dll_folders }
    }

    pub fn mentions(&self, identifier: &str) -> bool {
        let mut at_startup = self.dist.artifact.path_files.iter();
        self.dist.mentions(identifier) || at_startup.any(|(_, text)| text.contains(identifier))
    }

    fn strings(&self) -> impl Iterator<Item = &str> {
        self.dist.strings().map(|(text, ..)| text)
    }

    fn has_word(&self, word: &str) -> bool {
        let all = || self.strings().flat_map(words).collect();
        self.words.get_or_init(all).contains(word)
    }

    /// Whether a string has a file's name, be it without its suffix or its `lib`.
    pub fn names(&self, file: &str) -> bool {
        let stem = stem(file);
        self.has_word(&stem) || self.has_word(&format!("lib{stem}"))
    }

    pub fn loads_libraries(&self) -> bool {
        *self.loads_libraries.get_or_init(|| LIBRARY_LOADERS.iter().any(|name| self.mentions(name)))
    }

    pub fn loads(&self, library: &str) -> bool {
        self.loads_libraries() && self.names(library)
    }

    /// The same, by the whole name of the file, which no import would spell.
    pub fn loads_file(&self, name: &str) -> bool {
        self.loads_libraries() && self.strings().any(|text| text.ends_with(name))
    }

    /// The same for one outside the wheel, where a bare word such as `png` is too little to go by.
    pub fn seeks(&self, library: &str) -> bool {
        self.loads(library)
            && (self.has_word(&format!("lib{}", stem(library)))
                || self.loads_file(library)
                || self.mentions("find_library"))
    }

    pub fn adds_dll_folders(&self) -> bool {
        *self
            .adds_dll_folders
            .get_or_init(|| DLL_FOLDER_ADDERS.iter().any(|name| self.mentions(name)))
    }

    pub fn adds_dll_folder(&self, name: &str) -> bool {
        self.adds_dll_folders() && words(name).all(|word| self.has_word(&word))
    }

    /// Windows looks in `PATH` up to Python 3.7, and what a compiled `__init__` does is not known.
    pub fn may_add_dll_folders(&self) -> bool {
        let modules = &self.dist.modules;
        let is_compiled =
            |id: ModuleId| modules[id].is_package && modules[id].form == Form::Extension;
        self.adds_dll_folders() || self.mentions("PATH") || modules.top_level().any(is_compiled)
    }

    /// Whether a statement or an entry point imports a module, or the project is named for it.
    pub fn imports(&self, module: ModuleId) -> bool {
        self.imported().contains_key(&module)
    }

    /// Users import a public module, unless the package itself shows that it may be absent.
    pub fn reliance_on(&self, module: ModuleId) -> Reliance {
        let name = &self.dist.modules[module].name;
        match self.imported().get(&module) {
            Some(reliance) => *reliance,
            None if self.names(crate::dotted::last(name)) && name.contains('.') => {
                Reliance::Possible
            }
            None if is_public(self.dist, module) => Reliance::Certain,
            None => Reliance::Unknown,
        }
    }

    fn imported(&self) -> &FxHashMap<ModuleId, Reliance> {
        let dist = self.dist;
        self.imported.get_or_init(|| {
            let mut imported = FxHashMap::default();
            for link in dist.imports.links.iter().filter(|link| dist.is_runtime(link.importer)) {
                let Target::Own(module) = link.target else { continue };
                let reliance = reliance_of(dist, link, module);
                let surest = imported.entry(module).or_insert(reliance);
                *surest = reliance.min(*surest);
            }
            let started = dist
                .entry_points
                .iter()
                .filter_map(|entry| dist.modules.started_by(entry.target.as_ref()?));
            imported.extend(started.map(|module| (module, Reliance::Certain)));
            for &claim in
                dist.claims.iter().filter(|&&claim| dist.modules[claim].form == Form::Extension)
            {
                imported.entry(claim).or_insert(Reliance::Certain);
            }
            imported
        })
    }
}

fn reliance_of(dist: &Distribution, link: &Link, module: ModuleId) -> Reliance {
    let When { timing, guard, holds, .. } = link.import(dist).when;
    let exposed = dist.imports.exposed[link.importer] & dist.targets;
    if guard == Guard::Handled || !holds.possible.intersects(exposed) {
        return Reliance::Possible;
    }
    // A handler that raises again may only say what to install for an optional part.
    let is_required = guard == Guard::None || dist.modules[link.importer].parent.is_none();
    let is_always_reached = holds.certain.intersects(exposed) || is_public(dist, module);
    match timing {
        Timing::ImportTime if is_required && is_always_reached => Reliance::Certain,
        _ => Reliance::Likely,
    }
}

fn is_public(dist: &Distribution, module: ModuleId) -> bool {
    !dist.modules[module].name.split('.').any(|part| part.starts_with('_'))
        && dist.is_runtime(module)
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"_-+".contains(c));
    words.filter(|word| !word.is_empty()).map(str::to_ascii_lowercase)
}
