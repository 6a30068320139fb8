//! Finds a module's public names, through star imports and re-exports.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Entry, Kind, Listing};
use crate::dotted;
use crate::imports::{Definition, absolute_name, define};
use crate::model::{Form, ModuleId, Modules};
use crate::python::{Binding, HookKind, Import, Name, Source, Timing, Value};

/// Longer than any real chain of re-exports, and the end of any circle of them.
const MOST_HOPS: usize = 32;
/// How many names star imports may copy in all, since a web of them is quadratic.
const STAR_BUDGET: usize = 1_000_000;

pub struct Lister<'a> {
    modules: &'a Modules,
    done: Vec<Option<Arc<Listing>>>,
    budget: usize,
}

impl<'a> Lister<'a> {
    pub fn new(modules: &'a Modules) -> Self {
        Self { modules, done: vec![None; modules.len()], budget: STAR_BUDGET }
    }

    pub(super) fn list(&mut self, id: ModuleId, hops: usize) -> Arc<Listing> {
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
            let is_there = || {
                source.open_namespace
                    || source.binding(name).is_some()
                    || self.modules.find(&dotted::join(&module.name, name)).is_some()
            };
            // A name that is left in `__all__` after its deletion cannot be imported.
            let Some(kind) = own.or_else(starred).or(is_there().then_some(Kind::Name)) else {
                continue;
            };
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
