//! Resolves each import to a module of the distribution, the standard library or someone else.

use std::borrow::Cow;
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Dependencies;
use crate::dotted;
use crate::member::{Kind, file_name, parent};
use crate::model::{Distribution, Form, Module, ModuleId, Namespaces};
use crate::python::{Anchor, Import, Name, stdlib};
use crate::targets::{Python, Targets};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Own(ModuleId),
    /// It would be the distribution's own, below `parent`, and is not shipped.
    Missing {
        name: Name,
        parent: Option<ModuleId>,
    },
    /// With its place in [`Dependencies::needs`], if some target lacks it.
    Stdlib(Option<usize>),
    /// With its place in [`Dependencies::needs`].
    External(usize),
}

/// What the module that one import names is, before any name is taken from it.
#[derive(Clone, Debug, Default)]
pub struct Resolution {
    /// That module, or else the nearest shipped package above it.
    pub own: Option<ModuleId>,
    pub is_exact: bool,
    /// What it needs that is not shipped.
    pub others: Box<[Target]>,
}

#[derive(Default)]
pub struct Resolutions {
    /// By importer, then in the order of its imports.
    all: Vec<Box<[Resolution]>>,
    /// For each module, whether other distributions may install below it.
    shared: Vec<bool>,
    /// The names of the standard library that the distribution assigns, as a polyfill does.
    pub patched: FxHashSet<Name>,
    /// The last part of each module's name, less leading underscores.
    last_names: OnceLock<FxHashSet<Name>>,
}

impl Resolutions {
    pub(super) fn new(
        dist: &Distribution,
        namespaces: &Namespaces,
        supply: &mut Dependencies,
    ) -> Self {
        let scripts = dist.modules.ids().filter(|&id| dist.modules[id].form == Form::Script);
        let scripts =
            scripts.filter_map(|id| Some((dist.modules[id].name.strip_suffix(".py")?, id)));
        let shared: Vec<bool> = dist.modules.ids().map(|id| is_shared(dist, id)).collect();
        let (scripts, known, is_shared) = (&scripts.collect(), &*supply, &shared[..]);
        let resolve = |importer| {
            let (found, wanted) = Default::default();
            Resolver { dist, namespaces, supply: known, scripts, is_shared, found, wanted }
                .module(importer)
        };
        // Only a large distribution is worth sharing between threads.
        let modules = dist.modules.ids().into_par_iter().with_min_len(128);
        let resolved: Vec<(Box<[Resolution]>, Vec<Name>)> = modules.map(resolve).collect();
        let place_needs = |(mut own, wanted): (Box<[Resolution]>, Vec<Name>)| {
            for target in own.iter_mut().flat_map(|resolution| &mut resolution.others) {
                if let Target::External(need) | Target::Stdlib(Some(need)) = target {
                    *need = supply.need(&wanted[*need]);
                }
            }
            own
        };
        let patched = dist.runtime_sources().flat_map(|source| source.patched.clone()).collect();
        Self {
            all: resolved.into_iter().map(place_needs).collect(),
            shared,
            patched,
            last_names: OnceLock::new(),
        }
    }

    pub fn of(&self, importer: ModuleId) -> &[Resolution] {
        self.all.get(importer).map_or(&[], |own| own)
    }

    /// Whether a module of this name is shipped at any depth, as a vendored copy would be.
    pub(super) fn ships_a_module_called(&self, dist: &Distribution, name: &str) -> bool {
        let bare = |name: &str| Name::from(dotted::last(name).trim_start_matches('_'));
        let all =
            self.last_names.get_or_init(|| dist.modules.iter().map(|it| bare(&it.name)).collect());
        all.contains(&bare(name))
    }

    pub fn is_shared(&self, id: ModuleId) -> bool {
        self.shared.get(id).is_some_and(|&shared| shared)
    }
}

/// Whether other distributions may install below a module.
fn is_shared(dist: &Distribution, id: ModuleId) -> bool {
    let is_closed = |id: ModuleId| {
        let module = &dist.modules[id];
        dist.claims.contains(&id) || (module.form != Form::Folder && !module.declares_namespace())
    };
    let mut own = dist.modules.lineage(id).take_while(|&id| !dist.is_namespace(id));
    own.all(|id| !is_closed(id))
}

/// Whether an sdist has what its build makes a module from, such as `name.pyx` or `name.py.in`.
pub fn has_build_input(dist: &Distribution, name: &str, package: Option<ModuleId>) -> bool {
    let folder = package.filter(|_| dist.kind() == Kind::Sdist).and_then(|it| dist.file_of(it));
    let beside = folder.map(parent).map_or(&[][..], |folder| {
        dist.artifact.members.starting_with(&format!("{folder}/{}.", dotted::last(name)))
    });
    beside.iter().any(|member| !file_name(&member.path).ends_with(".py"))
}

/// Whether an sdist's build may make a module that it lacks.
pub fn may_be_built(dist: &Distribution, name: &str, package: Option<ModuleId>) -> bool {
    dist.layout.open || has_build_input(dist, name, package)
}

/// The module that an import names; `None` if its dots climb out of the top-level package.
pub fn absolute_name<'a>(importer: &Module, import: &'a Import) -> Option<Cow<'a, str>> {
    let (start, dots) = match import.anchor {
        Anchor::Absolute => return Some(Cow::Borrowed(&import.module)),
        Anchor::Package(dots) => (importer.package()?, dots),
        Anchor::OwnName(dots) => (importer.name.as_str(), dots),
    };
    Some(
        dotted::join(dotted::prefixes(start).nth_back(usize::from(dots) - 1)?, &import.module)
            .into(),
    )
}

struct Resolver<'a> {
    dist: &'a Distribution,
    namespaces: &'a Namespaces,
    supply: &'a Dependencies,
    /// A script's folder is on its `sys.path`, so it can import these.
    scripts: &'a FxHashMap<&'a str, ModuleId>,
    is_shared: &'a [bool],
    found: Vec<Target>,
    /// The names that targets point at, until they have places in [`Dependencies::needs`].
    wanted: Vec<Name>,
}

impl Resolver<'_> {
    fn module(mut self, importer: ModuleId) -> (Box<[Resolution]>, Vec<Name>) {
        let imports = self.dist.modules[importer].source.iter().flat_map(|source| &source.imports);
        let resolve = |import| {
            let (own, is_exact) = self.import(importer, import).unzip();
            self.found.dedup();
            Resolution {
                own,
                is_exact: is_exact == Some(true),
                others: self.found.drain(..).collect(),
            }
        };
        (imports.map(resolve).collect(), self.wanted)
    }

    fn want(&mut self, name: &str) -> usize {
        if self.wanted.last().is_none_or(|last| last != name) {
            self.wanted.push(name.into());
        }
        self.wanted.len() - 1
    }

    fn need(&mut self, name: &str) {
        let need = self.want(name);
        self.found.push(Target::External(need));
    }

    /// Gives the distribution's own module that an import reaches, and whether it names that one.
    fn import(&mut self, importer: ModuleId, import: &Import) -> Option<(ModuleId, bool)> {
        let modules = &self.dist.modules;
        let Some(name) = absolute_name(&modules[importer], import) else {
            let (Anchor::Package(dots) | Anchor::OwnName(dots)) = import.anchor else {
                return None;
            };
            let name = Name::from(".".repeat(dots.into()) + &import.module);
            self.found.push(Target::Missing { name, parent: None });
            return None;
        };
        let name = self.python_2_sibling(importer, import).map_or(name, Cow::Owned);
        let top_level = dotted::top_level(&name);
        if modules[importer].form == Form::Script
            && let Some(&beside) = self.scripts.get(&*name).filter(|&&beside| beside != importer)
        {
            return Some((beside, true));
        }
        let in_stdlib = stdlib::module(top_level).filter(|_| import.anchor == Anchor::Absolute);
        let is_shipped = modules
            .find(top_level)
            .is_some_and(|id| in_stdlib.is_none() || self.backports(id, in_stdlib));
        match (is_shipped.then(|| modules.deepest(&name)).flatten(), in_stdlib) {
            (Some((found, id)), _) if found.len() == name.len() => {
                self.taken_from_others(id, import);
                return Some((id, true));
            }
            (Some((_, parent)), _) => {
                self.below(parent, &name, import);
                return Some((parent, false));
            }
            (None, Some(present)) => {
                let need = (!present.contains(self.dist.targets)).then(|| self.want(&name));
                self.found.push(Target::Stdlib(need));
            }
            (None, None) if self.supply.is_own_name(top_level) => {
                self.found.push(Target::Missing { name: top_level.into(), parent: None })
            }
            (None, None) => self.external(&name, import),
        }
        None
    }

    /// The standard library comes first on `sys.path`, where it has the module.
    fn backports(&self, module: ModuleId, in_stdlib: Option<Targets>) -> bool {
        let module = &self.dist.modules[module];
        module.name == "test"
            || (module.form != Form::Folder
                && in_stdlib.is_some_and(|present| !present.contains(self.dist.targets)))
    }

    /// Python 2 looks beside the importer first.
    fn python_2_sibling(&self, importer: ModuleId, import: &Import) -> Option<String> {
        let runs_on = import.when.holds.possible & self.dist.targets;
        if import.anchor != Anchor::Absolute
            || runs_on.is_empty()
            || !Targets::python(Python::TWO).contains(runs_on)
        {
            return None;
        }
        let package = self.dist.modules[importer].package()?;
        let sibling =
            self.dist.modules.find(&dotted::join(package, dotted::top_level(&import.module)));
        sibling
            .filter(|&sibling| sibling != importer)
            .map(|_| dotted::join(package, &import.module))
    }

    /// In `from acme import kernel`, another distribution may install `acme.kernel`.
    fn taken_from_others(&mut self, id: ModuleId, import: &Import) {
        let package = &self.dist.modules[id];
        if !package.is_package || !(self.is_shared[id] || self.supply.shares(&package.name)) {
            return;
        }
        let may_bind = |name: &str| match &package.source {
            Some(source) => {
                [name, "__getattr__"].iter().any(|it| source.program.mentions(it))
                    || source.imports.iter().any(Import::is_star)
            }
            None => package.form != Form::Folder,
        };
        for name in import.names.iter().filter(|name| *name != "*" && !name.starts_with("__")) {
            let whole = dotted::join(&package.name, name);
            let is_installed = self.supply.installs_below(&whole, &whole);
            let is_others = is_installed
                || (!may_bind(name)
                    && (self.is_shared[id] || self.supply.installs_below(&package.name, &whole)));
            if is_others && self.dist.modules.find(&whole).is_none() {
                self.need(&whole);
            }
        }
    }

    /// `name` lies below `parent`, and is not shipped.
    fn below(&mut self, parent: ModuleId, name: &str, import: &Import) {
        let package = &self.dist.modules[parent];
        if package.makes_submodules() {
            return;
        }
        if self.is_shared[parent] {
            self.external(name, import);
        } else if self.supply.installs_below(&package.name, name) {
            self.need(name);
        } else {
            let child = dotted::prefixes(name).find(|prefix| prefix.len() > package.name.len());
            self.found
                .push(Target::Missing { name: child.unwrap_or(name).into(), parent: Some(parent) });
        }
    }

    fn external(&mut self, name: &str, import: &Import) {
        // In `from google.cloud import storage`, the name taken says who must provide it.
        let names = import.names.iter().filter(|taken| *taken != "*" && !taken.starts_with("__"));
        let start = self.found.len();
        if self.namespaces.contains(name) || self.supply.is_divided(name) {
            names.for_each(|taken| self.need(&dotted::join(name, taken)));
        }
        if self.found.len() == start {
            self.need(name);
        }
    }
}
