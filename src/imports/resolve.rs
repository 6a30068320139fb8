//! Resolves each import to a module of the distribution, the standard library or someone else.

use std::borrow::Cow;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Dependencies;
use crate::dotted;
use crate::model::{Distribution, Form, Module, ModuleId, Namespaces};
use crate::python::{Anchor, Import, Name, Value, stdlib};
use crate::targets::{Python, Targets};

/// One module that one import statement or call loads.
#[derive(Clone, Debug)]
pub struct Link {
    pub importer: ModuleId,
    /// Its place in the importer's imports.
    pub import: usize,
    pub target: Target,
}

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

impl Link {
    pub fn import<'d>(&self, dist: &'d Distribution) -> &'d Import {
        &imports(&dist.modules[self.importer])[self.import]
    }
}

fn imports(module: &Module) -> &[Import] {
    module.source.as_ref().map_or(&[], |source| &source.imports)
}

#[derive(Default)]
pub struct ResolvedImports {
    /// By importer, then in the order of its imports.
    all: Vec<Link>,
    /// Where each importer's links end.
    ends: Vec<usize>,
}

impl ResolvedImports {
    pub(super) fn resolve(
        dist: &Distribution,
        namespaces: &Namespaces,
        supply: &mut Dependencies,
    ) -> Self {
        let scripts = dist.modules.ids().filter(|&id| dist.modules[id].form == Form::Script);
        let scripts =
            scripts.filter_map(|id| Some((dist.modules[id].name.strip_suffix(".py")?, id)));
        let (scripts, known) = (&scripts.collect(), &*supply);
        let resolve = |importer| {
            let (found, wanted) = Default::default();
            Resolver { dist, namespaces, supply: known, scripts, found, wanted }.module(importer)
        };
        // Only a large distribution is worth sharing between threads.
        let modules = dist.modules.ids().into_par_iter().with_min_len(128);
        let resolved: Vec<(Vec<Link>, Vec<Name>)> = modules.map(resolve).collect();

        let mut links = Self::default();
        links.all.reserve_exact(resolved.iter().map(|(own, _)| own.len()).sum());
        for (mut own, wanted) in resolved {
            for link in &mut own {
                if let Target::External(need) | Target::Stdlib(Some(need)) = &mut link.target {
                    *need = supply.need(&wanted[*need]);
                }
            }
            links.all.append(&mut own);
            links.ends.push(links.all.len());
        }
        links
    }

    pub fn from(&self, importer: ModuleId) -> &[Link] {
        let start = importer.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.all[start..self.ends[importer]]
    }
}

impl std::ops::Deref for ResolvedImports {
    type Target = [Link];

    fn deref(&self) -> &[Link] {
        &self.all
    }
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
    found: Vec<Target>,
    /// The names that targets point at, until they have places in [`Dependencies::needs`].
    wanted: Vec<Name>,
}

impl Resolver<'_> {
    fn module(mut self, importer: ModuleId) -> (Vec<Link>, Vec<Name>) {
        let mut links = Vec::new();
        for (index, import) in imports(&self.dist.modules[importer]).iter().enumerate() {
            self.import(importer, import);
            self.found.dedup();
            links.extend(self.found.drain(..).map(|target| Link {
                importer,
                import: index,
                target,
            }));
        }
        (links, self.wanted)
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

    fn import(&mut self, importer: ModuleId, import: &Import) {
        let modules = &self.dist.modules;
        let Some(name) = absolute_name(&modules[importer], import) else {
            let (Anchor::Package(dots) | Anchor::OwnName(dots)) = import.anchor else { return };
            let name = Name::from(".".repeat(dots.into()) + &import.module);
            return self.found.push(Target::Missing { name, parent: None });
        };
        let name = self.python_2_sibling(importer, import).map_or(name, Cow::Owned);
        let top_level = dotted::top_level(&name);
        if modules[importer].form == Form::Script
            && let Some(&beside) = self.scripts.get(&*name).filter(|&&beside| beside != importer)
        {
            return self.found.push(Target::Own(beside));
        }
        let in_stdlib = stdlib::module(top_level).filter(|_| import.anchor == Anchor::Absolute);
        let is_shipped = modules
            .find(top_level)
            .is_some_and(|id| in_stdlib.is_none() || self.backports(id, in_stdlib));
        match (is_shipped.then(|| modules.deepest(&name)).flatten(), in_stdlib) {
            (Some((found, id)), _) if found.len() == name.len() => self.own(id, import),
            (Some((_, parent)), _) => self.below(parent, &name, import),
            (None, Some(present)) => {
                let need = (!present.contains(self.dist.targets)).then(|| self.want(&name));
                self.found.push(Target::Stdlib(need));
            }
            (None, None) if self.supply.is_own_name(top_level) => {
                self.found.push(Target::Missing { name: top_level.into(), parent: None })
            }
            (None, None) => self.external(&name, import),
        }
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

    /// Whether other distributions may install below a module.
    fn is_open(&self, id: ModuleId) -> bool {
        let is_closed = |id: ModuleId| {
            let module = &self.dist.modules[id];
            self.dist.claims.contains(&id)
                || (module.form != Form::Folder && !module.declares_namespace())
        };
        let mut lineage = self.dist.modules.lineage(id);
        self.dist.is_namespace(id)
            || lineage
                .by_ref()
                .take_while(|&id| !self.dist.is_namespace(id))
                .all(|id| !is_closed(id))
    }

    fn own(&mut self, id: ModuleId, import: &Import) {
        let package = &self.dist.modules[id];
        let start = self.found.len();
        let mut takes_a_name = import.names.is_empty() || !package.is_package;
        let exported = package
            .source
            .as_ref()
            .and_then(|source| source.exports.as_ref())
            .map_or(&[][..], |exports| &exports.names);
        let is_star = import.names.first().is_some_and(|name| name == "*");
        let names = if is_star { exported } else { &import.names };
        for name in names.iter().filter(|_| package.is_package) {
            let full = dotted::join(&package.name, name);
            match self.dist.modules.find(&full) {
                Some(child) if is_star || !self.binds(id, name, true) => {
                    self.found.push(Target::Own(child))
                }
                None if !is_star && !self.binds(id, name, false) => self.absent(id, &full),
                _ => takes_a_name = true,
            }
        }
        if takes_a_name
            || is_star
            || !self.found[start..].iter().any(|target| matches!(target, Target::Own(_)))
        {
            self.found.insert(start, Target::Own(id));
        }
    }

    /// Whether a package's initializer gives a name, other than by importing the submodule of
    /// that name. Without `surely`, names that cannot be listed are taken on trust.
    fn binds(&self, id: ModuleId, name: &str, surely: bool) -> bool {
        let package = &self.dist.modules[id];
        let is_implicit = name.starts_with("__")
            && matches!(
                name,
                "__name__"
                    | "__file__"
                    | "__doc__"
                    | "__path__"
                    | "__package__"
                    | "__spec__"
                    | "__loader__"
                    | "__dict__"
            );
        let Some(source) = &package.source else {
            return is_implicit || (!surely && package.form != Form::Folder);
        };
        let is_bound = source.binding(name).is_some_and(|binding| match binding.value {
            Value::Imported { import, name: index } => {
                let import = &source.imports[import as usize];
                import.names[index as usize] != name
                    || absolute_name(package, import)
                        .is_none_or(|from| from != package.name.as_str())
            }
            Value::Module { .. } | Value::Literal | Value::Other => !surely,
            Value::Function | Value::Class => true,
        });
        is_bound || is_implicit || (!surely && source.open_namespace)
    }

    /// `name` lies below `parent`, and is not shipped.
    fn below(&mut self, parent: ModuleId, name: &str, import: &Import) {
        self.found.push(Target::Own(parent));
        match self.dist.modules[parent].makes_submodules() {
            true => {}
            false if self.is_open(parent) => self.external(name, import),
            false => self.absent(parent, name),
        }
    }

    fn absent(&mut self, parent: ModuleId, name: &str) {
        if self.is_open(parent) || self.supply.installs_below(&self.dist.modules[parent].name, name)
        {
            return self.need(name);
        }
        let depth = self.dist.modules[parent].name.split('.').count();
        let name = dotted::prefixes(name).nth(depth).unwrap_or(name).into();
        self.found.push(Target::Missing { name, parent: Some(parent) });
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
