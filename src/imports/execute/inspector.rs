//! Questions about what a distribution's modules hold once they are imported.

use super::Executor;
use super::attributes::Access;
use super::values::{Base, Binding, ClassId, Descriptor, FunctionId, Origin, Value};
use crate::dotted;
use crate::imports::flow::Flow;
use crate::model::{Distribution, ModuleId};
use crate::python::Name;
use crate::python::program::{ParameterKind, Traits};
use crate::targets::{Python, Targets};

/// Runs only the modules that it is asked about, and those that they import.
pub struct Inspector<'d>(Executor<'d>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Presence {
    /// Code was seen to bind it.
    Seen,
    /// Whether it is there cannot be told.
    Trusted,
    /// With the shortest dotted name that is missing.
    NoModule(Name),
    /// The same for a name, with where it is missing.
    NoName(Name, Targets),
}

/// A module's namespace after its import.
#[derive(Default)]
pub struct ModuleNames {
    /// Sorted by name.
    pub entries: Vec<Entry>,
    /// `__all__`, and whether it may have more.
    pub exports: Option<(Vec<Name>, bool)>,
    /// It may have names that are not in `entries`.
    pub is_open: bool,
    /// Importers get another object, or its `__getattr__` serves names.
    pub is_lazy: bool,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: Name,
    pub definition: Definition,
    pub provenance: Provenance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    Defined,
    /// By `import`.
    Imported,
    /// By `from`, with the module if it is the distribution's own.
    Taken(Option<ModuleId>),
    Starred(ModuleId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Definition {
    Module(ModuleId),
    /// For [`Inspector::class`].
    Class(ClassId),
    Function {
        /// `None` where a decorator has put another function in its place.
        parameters: Option<Vec<Parameter>>,
        is_async: bool,
        /// It is a method whose first parameter Python fills.
        is_bound: bool,
    },
    Property,
    Value,
    /// It comes from the standard library or another project.
    Foreign,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: Name,
    pub kind: ParameterKind,
    pub has_default: bool,
}

pub struct ClassInfo {
    /// Dotted, where it is defined.
    pub name: Name,
    /// The dotted names of all its bases that are known, nearest first.
    pub bases: Vec<Name>,
    /// Its own and those that it inherits within the distribution, sorted by name.
    pub members: Vec<Entry>,
    /// It may have members that are not listed.
    pub is_open: bool,
}

impl<'d> Inspector<'d> {
    pub fn new(dist: &'d Distribution) -> Self {
        Self(Executor::new(dist, &dist.imports.resolutions, &dist.imports.supply))
    }

    /// The modules that had to run and whose source had not been read.
    pub fn unread(&self) -> &[ModuleId] {
        &self.0.unread
    }

    fn import(&mut self, module: ModuleId) {
        self.0.quietly(|executor| executor.load_with_parents(module));
    }

    /// Whether a dotted name can be reached. Its first `imported` bytes are imported as a module,
    /// and the rest are taken from it, one attribute after another.
    pub fn has(&mut self, name: &str, imported: usize) -> Presence {
        let (modules, resolutions) = (&self.0.dist.modules, self.0.resolutions);
        let imported = &name[..imported.max(dotted::top_level(name).len())];
        let (mut reached, module) = match modules.deepest(imported) {
            None => return Presence::NoModule(dotted::top_level(name).into()),
            Some(found) => found,
        };
        self.import(module);
        if reached.len() < imported.len() {
            let has_hooks = modules.lineage(module).any(|id| self.0.modules[id].has_hooks());
            if resolutions.is_shared(module) || modules[module].makes_submodules() || has_hooks {
                return Presence::Trusted;
            }
            let missing = dotted::prefixes(name).find(|prefix| prefix.len() > reached.len());
            return Presence::NoModule(missing.unwrap_or(name).into());
        }
        let (mut value, mut is_seen) = (Value::Module(module as u32), true);
        for prefix in dotted::prefixes(name).filter(|prefix| prefix.len() > imported.len()) {
            let part = self.0.heap.symbol(prefix[reached.len() + 1..].to_owned());
            let owner = value;
            let has;
            (value, has) = self.0.quietly(|executor| {
                let found = match value {
                    Value::Module(id) => {
                        executor.load_with_parents(id as usize);
                        executor.find_in_module(id as usize, part, Access::Question)
                    }
                    Value::Class(_) if executor.unread.is_empty() => executor.find(value, part),
                    _ => return (Value::Unknown, Flow::MAYBE),
                };
                (found.value, found.has)
            });
            let lacking = self.0.dist.targets
                - has.possible.plain
                - has.possible.full
                - Targets::python(Python::TWO);
            if !lacking.is_empty() {
                return Presence::NoName(prefix.into(), lacking);
            }
            let scope = if let Value::Module(id) = owner {
                self.0.modules[id as usize].scope
            } else {
                None
            };
            is_seen = !has.certain.is_empty()
                || scope.is_some_and(|it| self.0.heap[it].names.contains_key(&part));
            reached = prefix;
        }
        if is_seen { Presence::Seen } else { Presence::Trusted }
    }

    pub fn names(&mut self, module: ModuleId) -> ModuleNames {
        self.import(module);
        let executor = &self.0;
        let Some(scope) = executor.modules[module].scope else {
            return ModuleNames { is_open: true, ..ModuleNames::default() };
        };
        let state = &executor.modules[module];
        let is_lazy =
            state.replaced_at.is_some() || executor.heap.binding(scope, "__getattr__").is_some();
        let exports = executor.exports(module).map(|(names, has_more)| {
            let listed = names.into_iter().filter(|(_, on)| !on.is_never());
            (listed.map(|(name, _)| executor.heap.text(name).into()).collect(), has_more)
        });
        let names = executor.heap[scope].names.iter();
        let mut entries: Vec<Entry> = names
            .filter_map(|(&name, it)| self.entry(executor.heap.text(name), it, false))
            .collect();
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        let is_open =
            is_lazy || executor.heap[scope].opened_at.is_some() || state.completes.is_empty();
        ModuleNames { entries, exports, is_open, is_lazy }
    }

    pub fn class(&self, id: ClassId) -> ClassInfo {
        let (executor, heap) = (&self.0, &self.0.heap);
        let mut info = ClassInfo {
            name: executor.class_name(id),
            bases: Vec::new(),
            members: Vec::new(),
            is_open: heap[id].is_remade,
        };
        for base in heap[id].order.iter() {
            match *base {
                Base::Own(class) => {
                    let scope = &heap[heap[class].scope];
                    info.bases.extend((class != id).then(|| executor.class_name(class)));
                    info.members.extend(
                        scope
                            .names
                            .iter()
                            .filter_map(|(&name, it)| self.entry(heap.text(name), it, true)),
                    );
                    info.is_open |= scope.opened_at.is_some();
                }
                Base::Stdlib(name) | Base::Foreign(Some(name)) => {
                    info.bases.push(heap.text(name).into());
                    info.is_open |= !super::classes::is_bare_base(heap.text(name));
                }
                Base::Foreign(None) => {}
            }
        }
        info.members.sort_by(|a, b| a.name.cmp(&b.name));
        info.members.dedup_by(|later, first| later.name == first.name);
        info
    }

    fn entry(&self, name: &str, binding: &Binding, is_member: bool) -> Option<Entry> {
        let provenance = match binding.origin {
            Origin::Submodule | Origin::Unlisted => return None,
            _ if !self.0.heap[binding.bound].possible.intersects(self.0.all) => return None,
            Origin::Assigned | Origin::Decorated | Origin::Declared => Provenance::Defined,
            Origin::Imported => Provenance::Imported,
            Origin::Taken(from) => Provenance::Taken(from.map(|id| id as usize)),
            Origin::Starred(from) | Origin::StarredInCycle(from) => {
                Provenance::Starred(from as usize)
            }
        };
        Some(Entry {
            name: name.into(),
            definition: self.definition(binding.value, is_member),
            provenance,
        })
    }

    fn definition(&self, value: Value, is_member: bool) -> Definition {
        match value {
            Value::Module(id) => Definition::Module(id as usize),
            Value::Class(id) | Value::DecoratedClass(id) => Definition::Class(id),
            Value::Function(id) | Value::DecoratedFunction(id) => self.function(id, is_member),
            Value::Descriptor(Descriptor::Property, _) => Definition::Property,
            Value::Descriptor(kind, id) => self.function(id, kind == Descriptor::Class),
            Value::Stdlib(_) | Value::Outside(_) => Definition::Foreign,
            Value::Either(id) => {
                let either = self.0.heap[id];
                let newest = if either.on.full.intersects(self.0.all.full) {
                    either.then
                } else {
                    either.otherwise
                };
                self.definition(newest, is_member)
            }
            _ => Definition::Value,
        }
    }

    fn function(&self, id: FunctionId, is_bound: bool) -> Definition {
        let heap = &self.0.heap;
        let original = std::iter::successors(Some(id), |&id| heap[id].wraps).take(16).last();
        let function = &heap[original.unwrap_or(id)];
        let program = self.0.program_of(function.module);
        let parameters = program.parameters_of(function.definition).iter().map(|it| Parameter {
            name: program.string(it.name).into(),
            kind: it.kind,
            has_default: it.has_default,
        });
        Definition::Function {
            parameters: (function.closure.is_none() && !function.is_altered)
                .then(|| parameters.collect()),
            is_async: function.definition.traits.contains(Traits::ASYNC),
            is_bound,
        }
    }
}
