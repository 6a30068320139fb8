//! Finds a module's public names in the namespace that importing it leaves.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Entry, Kind, Listing};
use crate::dotted;
use crate::imports::{self, Definition, Inspector, ModuleNames, Provenance};
use crate::model::{Distribution, ModuleId};
use crate::python::{Name, Source, Timing};

/// Longer than any real chain of re-exports, and the end of any circle of them.
const MOST_HOPS: usize = 32;

pub struct Lister<'a> {
    dist: &'a Distribution,
    pub inspector: Inspector<'a>,
    done: Vec<Option<Arc<Listing>>>,
}

impl<'a> Lister<'a> {
    pub fn new(dist: &'a Distribution) -> Self {
        let inspector = Inspector::new(dist).noting_side_effects();
        Self { dist, inspector, done: vec![None; dist.modules.len()] }
    }

    pub(super) fn list(&mut self, id: ModuleId, hops: usize) -> Arc<Listing> {
        if let Some(listing) = &self.done[id] {
            return listing.clone();
        }
        let unknown = Arc::new(Listing { open: true, ..Listing::default() });
        if hops >= MOST_HOPS {
            return unknown;
        }
        // This is what a circle of imports finds when it comes back here.
        self.done[id] = Some(unknown);
        let listing = Arc::new(self.read(id, hops + 1));
        self.done[id] = Some(listing.clone());
        listing
    }

    fn read(&mut self, id: ModuleId, hops: usize) -> Listing {
        let module = &self.dist.modules[id];
        let ModuleNames { entries, exports, is_open, is_lazy } = self.inspector.names(id);
        let bound = entries.iter().map(|entry| entry.name.clone()).collect();
        let mut listing =
            Listing { open: is_open, bound, source: module.source.clone(), ..Listing::default() };
        if let Some(source) = module.source.as_ref().filter(|_| is_lazy && module.is_package) {
            listing.declares_all = self.add_declared(id, source, hops, &mut listing.names);
        }
        let is_definition = |it: &imports::Entry| {
            it.provenance == Provenance::Defined
                && matches!(it.definition, Definition::Class(_) | Definition::Function(_))
        };
        let is_facade = module.is_package || !entries.iter().any(is_definition);
        for entry in entries.iter().filter(|entry| !entry.name.starts_with('_')) {
            if let Some(kind) = self.offered(entry, is_facade, hops) {
                listing.names.insert(entry.name.clone(), Entry { kind, declared: false });
            }
        }
        let Some((exported, has_more)) = exports else { return listing };
        let mut stated = BTreeMap::new();
        for name in exported.into_iter().filter(|name| dotted::is_identifier(name)) {
            let own =
                entries.binary_search_by(|entry| entry.name.cmp(&name)).ok().map(|at| &entries[at]);
            let kind = own.map(|entry| self.offered(entry, true, hops).unwrap_or(Kind::Name));
            let is_there =
                is_open || self.dist.modules.find(&dotted::join(&module.name, &name)).is_some();
            // A name that is left in `__all__` after its deletion cannot be imported.
            if let Some(kind) = kind
                .or(listing.names.get(&name).map(|it| it.kind))
                .or(is_there.then_some(Kind::Name))
            {
                stated.insert(name, Entry { kind, declared: true });
            }
        }
        listing.declares_all = !has_more;
        match has_more {
            true => listing.names.append(&mut stated),
            false => listing.names = stated,
        }
        listing
    }

    /// A lazy package states its names under `TYPE_CHECKING`. Says whether those are all.
    fn add_declared(
        &mut self,
        id: ModuleId,
        source: &Source,
        hops: usize,
        names: &mut BTreeMap<Name, Entry>,
    ) -> bool {
        let program = &source.program;
        let bound: Vec<&str> =
            program.typing_only.iter().map(|&name| program.string(name)).collect();
        let mut is_complete = true;
        for (import, resolution) in source.imports.iter().zip(self.dist.imports.resolutions.of(id))
        {
            let Some(from) = resolution
                .own
                .filter(|_| resolution.is_exact && import.when.timing == Timing::Typing)
            else {
                continue;
            };
            let listing = self.list(from, hops);
            if import.is_star() {
                is_complete &= listing.declares_all || !listing.open;
                names.extend(
                    listing
                        .names
                        .iter()
                        .map(|(name, it)| (name.clone(), Entry { declared: true, ..*it })),
                );
            }
            for name in import
                .names
                .iter()
                .filter(|it| !it.starts_with('_') && bound.contains(&it.as_str()))
            {
                let is_module = self
                    .dist
                    .modules
                    .find(&dotted::join(&self.dist.modules[from].name, name))
                    .is_some();
                let kind = listing
                    .names
                    .get(name)
                    .map_or(if is_module { Kind::Module } else { Kind::Name }, |it| it.kind);
                names.insert(name.clone(), Entry { kind, declared: true });
            }
        }
        is_complete && !names.is_empty()
    }

    /// What a name is, unless its module merely imports it. A facade passes on all that it takes
    /// from its distribution; another module only what it takes from a private one.
    fn offered(&mut self, entry: &imports::Entry, is_facade: bool, hops: usize) -> Option<Kind> {
        let modules = &self.dist.modules;
        let kind = match entry.definition {
            Definition::Module(_) => Kind::Module,
            Definition::Class(_) => Kind::Class,
            Definition::Function(_) => Kind::Function,
            Definition::Property
            | Definition::Constant
            | Definition::Value
            | Definition::Foreign => Kind::Value,
        };
        match entry.provenance {
            Provenance::Defined => Some(kind),
            Provenance::Imported | Provenance::Taken(None) => None,
            Provenance::Starred(from) => {
                let listing = self.list(from, hops);
                let is_unlisted = listing.open && listing.names.is_empty();
                listing
                    .names
                    .get(&entry.name)
                    .map(|it| it.kind)
                    .or((is_unlisted && entry.definition != Definition::Foreign).then_some(kind))
            }
            Provenance::Taken(Some(from)) => match entry.definition {
                Definition::Foreign => None,
                Definition::Module(_) => is_facade.then_some(kind),
                _ if !is_facade && !dotted::is_private(&modules[from].name) => None,
                _ => Some(if modules[from].source.is_none() { Kind::Name } else { kind }),
            },
        }
    }
}
