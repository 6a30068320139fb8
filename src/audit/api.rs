//! The public modules of a distribution and the names in each.

use std::collections::BTreeMap;

use std::sync::Arc;

use serde::Serialize;

use crate::dotted;
use crate::model::{Definition, Distribution, Form, ModuleId, Modules, absolute_name, define};
use crate::python::{Binding, HookKind, Import, Name, Source, Timing, Value};

/// Longer than any real chain of re-exports, and the end of any circle of them.
const MOST_HOPS: usize = 32;
/// How many names star imports may copy in all, since a web of them is quadratic.
const STAR_BUDGET: usize = 1_000_000;

#[derive(Default)]
pub struct Api {
    modules: BTreeMap<Name, Arc<Listing>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Module,
    Class,
    Function,
    Value,
    /// It comes from a native module, from outside, or from code that makes names as it runs.
    Name,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Module => "module",
            Self::Class => "class",
            Self::Function => "function",
            Self::Value => "value",
            Self::Name => "name",
        }
    }
}

#[derive(Serialize)]
pub struct Item {
    pub name: String,
    pub kind: Kind,
    /// A module that may have more public names than are listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
}

/// A project's public API, as `inspect --api` lists it.
#[derive(Serialize)]
pub struct Inventory<'d> {
    pub name: &'d str,
    pub items: Vec<Item>,
}

impl<'d> Inventory<'d> {
    pub fn of(dist: &'d Distribution) -> Self {
        Self { name: dist.name(), items: Api::of(dist).items() }
    }
}

#[derive(Clone, Copy)]
struct Entry {
    kind: Kind,
    /// The module states it: in `__all__`, or under `TYPE_CHECKING` if it is lazy.
    declared: bool,
}

#[derive(Default)]
struct Listing {
    names: BTreeMap<Name, Entry>,
    /// It states its names, and all that it states is in `names`.
    declares_all: bool,
    /// Names may be importable from it that neither `names` nor its source shows.
    open: bool,
    source: Option<Arc<Source>>,
}

impl Api {
    pub fn of(dist: &Distribution) -> Self {
        let modules = &dist.modules;
        let is_public = |&id: &ModuleId| {
            let module = &modules[id];
            module.form != Form::Script
                && !dotted::is_private(&module.name)
                && dotted::is_valid(&module.name)
                && !dist.is_namespace(id)
                && dist.is_runtime(id)
                && modules.holds_code(id)
        };
        let mut lister = Lister { modules, done: vec![None; modules.len()], budget: STAR_BUDGET };
        // In the order of names, so that a circle of stars gives the same in wheel and sdist.
        let mut public: Vec<ModuleId> = modules.ids().filter(is_public).collect();
        public.sort_unstable_by_key(|&id| &modules[id].name);
        let listed = public.into_iter().map(|id| (modules[id].name.clone(), lister.list(id, 0)));
        Self { modules: listed.collect() }
    }

    /// Each module, followed by its names.
    pub fn items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for (module, listing) in &self.modules {
            let partial = listing.open && !listing.declares_all;
            items.push(Item { name: module.to_string(), kind: Kind::Module, partial });
            let names = self.names_of(module, listing);
            items.extend(names.map(|(name, entry)| Item {
                name,
                kind: entry.kind,
                partial: false,
            }));
        }
        items
    }

    /// The dotted names of the modules and names that `old` has and this certainly lacks, sorted.
    /// A module that vanished stands for all that was in it.
    pub fn removed_since(&self, old: &Api) -> Vec<String> {
        old.missing_from(self, Listing::may_still_give)
    }

    /// The modules and names that this lists and `old` does not, sorted.
    pub fn added_since(&self, old: &Api) -> Vec<String> {
        self.missing_from(old, |_, _, _| false)
    }

    fn missing_from(
        &self,
        other: &Api,
        excused: impl Fn(&Listing, &str, Entry) -> bool,
    ) -> Vec<String> {
        let mut missing = Vec::new();
        for (module, listing) in &self.modules {
            let Some(counterpart) = other.modules.get(module) else {
                let parent = dotted::parent(module).filter(|name| self.modules.contains_key(*name));
                let is_outermost = parent.is_none_or(|name| other.modules.contains_key(name));
                if is_outermost && !other.may_alias(module) {
                    missing.push(module.to_string());
                }
                continue;
            };
            for (dotted_name, entry) in self.names_of(module, listing) {
                let name = dotted::last(&dotted_name);
                if !(counterpart.names.contains_key(name)
                    || other.modules.contains_key(dotted_name.as_str())
                    || excused(counterpart, name, entry))
                {
                    missing.push(dotted_name);
                }
            }
        }
        missing.sort_unstable();
        missing
    }

    /// A module's names in full, but for its submodules, which are listed in their own right.
    fn names_of(&self, module: &str, listing: &Listing) -> impl Iterator<Item = (String, Entry)> {
        let names =
            listing.names.iter().map(move |(name, &entry)| (dotted::join(module, name), entry));
        names.filter(|(name, _)| !self.modules.contains_key(name.as_str()))
    }

    /// Whether a package above a module that is not shipped may make it importable.
    fn may_alias(&self, module: &str) -> bool {
        let makes = |package: &str, hook: &HookKind| match hook {
            HookKind::SysPath => false,
            HookKind::Finder | HookKind::PackagePath => true,
            HookKind::Alias(key) => {
                let start =
                    if key.from_own_name { module.strip_prefix(package) } else { Some(module) };
                let rest = start.and_then(|start| start.strip_prefix(key.prefix.as_str()));
                rest.is_some_and(|rest| rest.is_empty() || !key.complete)
            }
        };
        dotted::prefixes(module).any(|package| {
            let source = self.modules.get(package).and_then(|listing| listing.source.as_ref());
            source.is_some_and(|source| source.hooks.iter().any(|hook| makes(package, &hook.kind)))
        })
    }
}

impl Listing {
    /// Whether a name that an earlier release listed, and this does not, may be there all the same.
    fn may_still_give(&self, name: &str, earlier: Entry) -> bool {
        let binding = self.source.as_ref().and_then(|source| source.binding(name));
        let is_withdrawn = earlier.declared && self.declares_all;
        !is_withdrawn && (self.open || binding.is_some_and(|binding| !binding.typing_only))
    }
}

struct Lister<'a> {
    modules: &'a Modules,
    done: Vec<Option<Arc<Listing>>>,
    budget: usize,
}

impl Lister<'_> {
    fn list(&mut self, id: ModuleId, hops: usize) -> Arc<Listing> {
        if let Some(listing) = &self.done[id] {
            return listing.clone();
        }
        let module = &self.modules[id];
        let unknown = Arc::new(Listing { open: module.form != Form::Folder, ..Listing::default() });
        let Some(source) = module.source.as_ref().filter(|_| hops < MOST_HOPS) else {
            return unknown;
        };
        // This is what a circle of imports finds when it comes back here.
        self.done[id] = Some(unknown);
        let listing = Arc::new(self.read(id, source, hops + 1));
        self.done[id] = Some(listing.clone());
        listing
    }

    fn read(&mut self, id: ModuleId, source: &Arc<Source>, hops: usize) -> Listing {
        let module = &self.modules[id];
        let is_dynamic = makes_names(source);
        let is_lazy = is_dynamic && module.is_package;
        let mut listing =
            Listing { open: is_dynamic, source: Some(source.clone()), ..Listing::default() };
        let mut lost_a_star = false;
        for star in source.imports.iter().filter(|import| is_star(import)) {
            let declared = star.when.timing == Timing::Typing;
            if declared && !is_lazy {
                continue;
            }
            let from = self.origin(id, star).map(|from| self.list(from, hops));
            let from = from.filter(|from| from.names.len() <= self.budget);
            lost_a_star |= from.as_ref().is_none_or(|from| from.open && !from.declares_all);
            let Some(from) = from else { continue };
            self.budget -= from.names.len();
            let names = from.names.iter();
            listing
                .names
                .extend(names.map(|(name, entry)| (name.clone(), Entry { declared, ..*entry })));
        }
        listing.open |= lost_a_star;

        let exports = source.exports.as_ref();
        let is_stated = exports.is_some_and(|exports| !exports.computed);
        let is_facade = module.is_package
            || !source
                .bindings
                .iter()
                .any(|own| matches!(own.value, Value::Function | Value::Class));
        for binding in source.bindings.iter().filter(|_| !is_stated) {
            if !binding.name.starts_with('_')
                && (is_lazy || !binding.typing_only)
                && let Some(kind) = self.offered(id, source, binding, is_facade, hops)
            {
                listing
                    .names
                    .insert(binding.name.clone(), Entry { kind, declared: binding.typing_only });
            }
        }
        listing.declares_all = match exports {
            Some(_) => is_stated,
            None => !lost_a_star && listing.names.values().any(|entry| entry.declared),
        };
        let mut stated = BTreeMap::new();
        for name in exports
            .iter()
            .flat_map(|exports| &exports.names)
            .filter(|name| dotted::is_identifier(name))
        {
            let starred = || listing.names.get(name).map(|entry| entry.kind);
            let own =
                source.binding(name).and_then(|own| self.offered(id, source, own, true, hops));
            let kind = own.or_else(starred).unwrap_or(Kind::Name);
            stated.insert(name.clone(), Entry { kind, declared: true });
        }
        match is_stated {
            true => listing.names = stated,
            false => listing.names.append(&mut stated),
        }
        listing
    }

    /// What a name is, unless its module merely imports it. A facade passes on all that it takes
    /// from its distribution; another module only what it takes from a private one.
    fn offered(
        &mut self,
        id: ModuleId,
        source: &Source,
        binding: &Binding,
        is_facade: bool,
        hops: usize,
    ) -> Option<Kind> {
        let (import, taken) = match binding.value {
            Value::Module { .. } => return None,
            Value::Imported { import, name } => {
                let import = &source.imports[import as usize];
                (import, &import.names[name as usize])
            }
            value => return Some(kind_of(value)),
        };
        let from = self.origin(id, import)?;
        if !is_facade && !dotted::is_private(&self.modules[from].name) {
            return None;
        }
        match define(self.modules, from, taken) {
            Definition::Defined(_, value) => Some(kind_of(value)),
            Definition::Module(_) => is_facade.then_some(Kind::Module),
            Definition::Absent(_) => None,
            Definition::Unknown => {
                let listing = self.list(from, hops);
                let is_bound =
                    listing.source.as_ref().is_some_and(|from| from.binding(taken).is_some());
                let listed = listing.names.get(taken).map(|entry| entry.kind);
                listed.or((!is_bound).then_some(Kind::Name))
            }
        }
    }

    /// The distribution's own module that an import names.
    fn origin(&self, importer: ModuleId, import: &Import) -> Option<ModuleId> {
        self.modules.find(&absolute_name(&self.modules[importer], import)?)
    }
}

fn is_star(import: &Import) -> bool {
    import.names.first().is_some_and(|name| name == "*")
}

/// Whether a module makes names as it runs, by other means than star imports.
fn makes_names(source: &Source) -> bool {
    let writes_names =
        |(call, _): &(Name, u32)| matches!(call.as_str(), "exec" | "setattr" | "update");
    source.open_namespace
        && (!source.imports.iter().any(is_star)
            || source.binding("__getattr__").is_some()
            || source.hooks.iter().any(|hook| matches!(hook.kind, HookKind::Alias(_)))
            || !source.possible_imports.is_empty()
            || source.calls.iter().any(writes_names))
}

fn kind_of(value: Value) -> Kind {
    match value {
        Value::Class => Kind::Class,
        Value::Function => Kind::Function,
        _ => Kind::Value,
    }
}
