//! The public modules of a distribution and the names in each, and how they change.

mod changes;
mod classes;
mod lister;
mod parameters;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

pub use self::changes::{Break, BreakKind, Changes};
use self::lister::Lister;
use crate::dotted;
use crate::imports::{ClassId, Origin, SideEffect, Target};
use crate::inspect::is_passage;
use crate::known::Role;
use crate::model::{Distribution, Form, ModuleId};
use crate::python::{HookKind, Name, Source, Timing};

pub struct Api<'d> {
    pub dist: &'d Distribution,
    lister: Lister<'d>,
    modules: BTreeMap<Name, Arc<Listing>>,
    /// Those of `modules` that only lead to others. They can be imported, and are no one's API.
    passages: BTreeSet<Name>,
    /// The last parts of all its public names.
    offered: OnceCell<FxHashSet<Name>>,
    /// The attributes that its code sets on something other than `self`.
    assigned: OnceCell<FxHashSet<&'d str>>,
    /// By the dotted name of their definition.
    classes: OnceCell<FxHashMap<Name, ClassId>>,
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
    /// All that it binds, public or not, sorted.
    bound: Vec<Name>,
    source: Option<Arc<Source>>,
}

impl<'d> Api<'d> {
    pub fn of(dist: &'d Distribution) -> Self {
        let modules = &dist.modules;
        let offered = offered_asides(dist);
        let is_offered = |id| {
            dist.role(id) == Role::Runtime || modules.lineage(id).any(|it| offered.contains(&it))
        };
        let is_public = |&id: &ModuleId| {
            let module = &modules[id];
            module.form != Form::Script
                && !dotted::is_private(&module.name)
                && dotted::is_valid(&module.name)
                && is_offered(id)
                && modules.holds_code(id)
        };
        let mut lister = Lister::new(dist);
        // In the order of names, so that a circle of stars gives the same in wheel and sdist.
        let mut public: Vec<ModuleId> = modules.ids().filter(is_public).collect();
        public.sort_unstable_by_key(|&id| &modules[id].name);
        let passages = public.iter().filter(|&&id| is_passage(dist, &modules[id]));
        let passages = passages.map(|&id| modules[id].name.clone()).collect();
        let listed = public.into_iter().map(|id| (modules[id].name.clone(), lister.list(id, 0)));
        let (modules, offered, assigned) = (listed.collect(), OnceCell::new(), OnceCell::new());
        Self { dist, lister, modules, passages, offered, assigned, classes: OnceCell::new() }
    }

    /// What importing its modules may do. Ask before a comparison, which runs more of the code.
    pub fn side_effects(&mut self) -> Vec<SideEffect> {
        self.lister.inspector.side_effects()
    }

    fn lists(&self, module: &str) -> bool {
        self.modules.contains_key(module) && !self.passages.contains(module)
    }

    /// Whether any public module has a public name that is called so.
    fn offers(&self, name: &str) -> bool {
        let all = || self.modules.values().flat_map(|it| it.names.keys().cloned()).collect();
        self.offered.get_or_init(all).contains(name)
    }

    /// The class that a `class` statement gave this dotted name, whatever it is bound to now.
    fn class_defined_as(&self, name: &str) -> Option<ClassId> {
        self.classes.get_or_init(|| self.lister.inspector.classes().collect()).get(name).copied()
    }

    /// Whether code outside a class may give it, or its instances, an attribute.
    fn may_assign(&self, attribute: &str) -> bool {
        let all = || {
            let sources = self.dist.runtime_sources();
            let all = sources.flat_map(|source| source.program.assigned_attributes());
            all.filter(|(owner, _)| *owner != Some("self")).map(|(_, name)| name).collect()
        };
        self.assigned.get_or_init(all).contains(attribute)
    }

    fn listed(&self) -> impl Iterator<Item = (&Name, &Arc<Listing>)> {
        self.modules.iter().filter(|(module, _)| !self.passages.contains(*module))
    }

    /// Each module, followed by its names.
    pub fn items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for (module, listing) in self.listed() {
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

    /// The modules and names that this lists and `other` does not, sorted. A module stands for
    /// all that is in it.
    fn names_not_in(&self, other: &Api<'_>) -> Vec<String> {
        let mut missing = Vec::new();
        for (module, listing) in self.listed() {
            let Some(counterpart) = other.modules.get(module) else {
                let parent = dotted::parent(module).filter(|name| self.lists(name));
                let is_outermost = parent.is_none_or(|name| other.modules.contains_key(name));
                if is_outermost && !other.may_alias(module) {
                    missing.push(module.to_string());
                }
                continue;
            };
            missing.extend(self.names_of(module, listing).map(|(name, _)| name).filter(|name| {
                !counterpart.names.contains_key(dotted::last(name))
                    && !other.modules.contains_key(name.as_str())
            }));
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

/// Modules that are named like tests or examples and are meant for users, as `django.test` is: the
/// policy lists them, runtime code imports them, or they state their names in `__all__`.
fn offered_asides(dist: &Distribution) -> BTreeSet<ModuleId> {
    let links = dist.imports.links.iter();
    let imported = links.filter_map(|link| match link.target {
        Target::Own(id) if link.import(dist).when.timing == Timing::ImportTime => {
            (!dist.is_runtime(id) && dist.is_runtime(link.importer)).then_some(id)
        }
        _ => None,
    });
    let states_names = |&id: &ModuleId| {
        let module = &dist.modules[id];
        module.parent.is_some_and(|parent| dist.is_runtime(parent))
            && !dist.is_runtime(id)
            && module.source.as_ref().is_some_and(|source| source.program.mentions("__all__"))
    };
    let listed = dist.imports.roots.iter().filter(|root| root.origin == Origin::Policy);
    let listed = listed.map(|root| root.module).filter(|&id| !dist.is_runtime(id));
    imported.chain(dist.modules.ids().filter(states_names)).chain(listed).collect()
}

impl Listing {
    /// Whether it states all its names, and nothing in it speaks of this one.
    fn has_withdrawn(&self, name: &str) -> bool {
        self.declares_all
            && self.bound.binary_search_by(|it| it.as_str().cmp(name)).is_err()
            && !self.source.as_ref().is_some_and(|source| source.program.mentions(name))
    }
}
