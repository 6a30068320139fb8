//! Questions about what a distribution's modules hold once they are imported.

use super::Executor;
use super::attributes::Access;
use super::values::{Binding, ClassId, Descriptor, FunctionId, Origin, Value};
use crate::dotted;
use crate::imports::flow::Flow;
use crate::model::{Distribution, ModuleId};
use crate::python::Name;
use crate::python::program::{self, Op, ParameterKind, Program, Traits};
use crate::targets::{Python, Targets};

/// Runs only the modules that it is asked about, and those that they import.
pub struct Inspector<'d>(pub(super) Executor<'d>);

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
    /// With no signature where a decorator may have changed how it is called.
    Function(Option<Signature>),
    /// A literal other than `None`, or a collection.
    Constant,
    Property,
    /// Any other object, or one that cannot be told.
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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// Less the one that Python fills for a method.
    pub parameters: Vec<Parameter>,
    pub is_async: bool,
    /// The module and line of the definition.
    pub place: Option<(ModuleId, u32)>,
}

impl Parameter {
    pub(super) fn of(program: &Program, lowered: &program::Parameter) -> Self {
        let program::Parameter { name, kind, has_default } = *lowered;
        Self { name: program.string(name).into(), kind, has_default }
    }
}

impl Definition {
    pub fn into_signature(self) -> Option<Signature> {
        if let Self::Function(signature) = self { signature } else { None }
    }
}

impl<'d> Inspector<'d> {
    pub fn new(dist: &'d Distribution) -> Self {
        Self(Executor::new(dist, &dist.imports.resolutions, &dist.imports.supply))
    }

    /// Makes it keep the [side effects](Self::side_effects) of all that runs from now on.
    pub fn noting_side_effects(mut self) -> Self {
        self.0.side_effects = Some(Default::default());
        self
    }

    /// The modules that had to run and whose source had not been read.
    pub fn unread(&self) -> &[ModuleId] {
        &self.0.unread
    }

    pub(super) fn import(&mut self, module: ModuleId) {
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
        let mut entries: Vec<Entry> =
            names.filter_map(|(&name, it)| self.entry(executor.heap.text(name), it)).collect();
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        let is_open =
            is_lazy || executor.heap[scope].opened_at.is_some() || state.completes.is_empty();
        ModuleNames { entries, exports, is_open, is_lazy }
    }

    /// What `from module import name` gives, and where it may work.
    pub fn look_up(&mut self, module: ModuleId, name: &str) -> (Definition, Targets) {
        self.import(module);
        let (name, all) = (self.0.heap.symbol(name.to_owned()), self.0.dist.targets);
        let found = self.0.quietly(|it| Some(it.find_in_module(module, name, Access::Question)));
        found.map_or((Definition::Value, all), |found| {
            let on = (found.has.possible.plain | found.has.possible.full) & all;
            (self.definition(found.value, false), on)
        })
    }

    /// Dotted, where it is defined.
    pub fn class_name(&self, id: ClassId) -> Name {
        self.0.class_name(id)
    }

    /// The classes that have been defined so far, by [name](Self::class_name).
    pub fn classes(&self) -> impl Iterator<Item = (Name, ClassId)> {
        self.0.heap.class_ids().map(|id| (self.class_name(id), id))
    }

    pub(super) fn bound_on(&self, binding: &Binding) -> Targets {
        let possible = self.0.heap[binding.bound].possible;
        (possible.plain | possible.full) & self.0.dist.targets
    }

    fn entry(&self, name: &str, binding: &Binding) -> Option<Entry> {
        let provenance = match binding.origin {
            Origin::Submodule | Origin::Unlisted => return None,
            _ if self.bound_on(binding).is_empty() => return None,
            Origin::Assigned | Origin::Initialized | Origin::Decorated | Origin::Declared => {
                Provenance::Defined
            }
            Origin::Imported => Provenance::Imported,
            Origin::Taken(from) => Provenance::Taken(from.map(|id| id as usize)),
            Origin::Starred(from) | Origin::StarredInCycle(from) => {
                Provenance::Starred(from as usize)
            }
        };
        Some(Entry {
            name: name.into(),
            definition: self.definition(binding.value, false),
            provenance,
        })
    }

    /// Of a value's alternatives, that for the newest Python with all requirements installed.
    pub(super) fn usual(&self, mut value: Value) -> Value {
        let all = self.0.all.full;
        let newest = all.pythons().next_back().map_or(all, |it| all & Targets::python(it));
        let usual = newest.platforms().next().map_or(newest, |it| newest & Targets::platform(it));
        while let Value::Either(id) = value {
            let either = self.0.heap[id];
            value = if either.on.full.intersects(usual) { either.then } else { either.otherwise };
        }
        value
    }

    pub(super) fn definition(&self, value: Value, is_member: bool) -> Definition {
        let function = |id, is_bound| Definition::Function(self.signature(id, is_bound));
        match self.usual(value) {
            Value::Module(id) => Definition::Module(id as usize),
            Value::Class(id) | Value::DecoratedClass(id) => Definition::Class(id),
            Value::Function(id) => function(id, is_member),
            Value::DecoratedFunction(_) => Definition::Function(None),
            Value::Descriptor(Descriptor::Property, _) => Definition::Property,
            Value::Descriptor(kind, id) => function(id, kind == Descriptor::Class),
            Value::Stdlib(_) | Value::Outside(_) => Definition::Foreign,
            Value::Bool(_) | Value::Int(_) | Value::Text(_) | Value::Collection(_) => {
                Definition::Constant
            }
            _ => Definition::Value,
        }
    }

    /// A function, then each one that it wraps.
    pub(super) fn unwrapped(&self, id: FunctionId) -> impl Iterator<Item = FunctionId> {
        std::iter::successors(Some(id), |&id| self.0.heap[id].wraps).take(16)
    }

    fn signature(&self, id: FunctionId, is_bound: bool) -> Option<Signature> {
        let heap = &self.0.heap;
        let original = self.unwrapped(id).find(|&id| !self.passes_arguments_on(id))?;
        let function = Some(&heap[original])
            .filter(|it| it.closure.is_none() && it.wraps.is_none() && !it.has_other_parameters)?;
        let (program, definition) = (self.0.program_of(function.module), function.definition);
        let all = program.parameters_of(definition);
        let is_filled =
            is_bound && all.first().is_some_and(|it| it.kind <= ParameterKind::PositionalOrKeyword);
        let parameters =
            all.iter().skip(usize::from(is_filled)).map(|it| Parameter::of(program, it));
        Some(Signature {
            parameters: parameters.collect(),
            is_async: definition.traits.contains(Traits::ASYNC),
            place: Some((function.module, definition.line)),
        })
    }

    /// Whether it is a wrapper that calls with just what it is given, and leaves `*args` and
    /// `**kwargs` alone otherwise.
    fn passes_arguments_on(&self, id: FunctionId) -> bool {
        let function = &self.0.heap[id];
        let (program, definition) = (self.0.program_of(function.module), function.definition);
        let parameters = program.parameters_of(definition);
        let [.., args, kwargs] = parameters else { return false };
        let kinds = (ParameterKind::OtherPositional, ParameterKind::OtherKeywords);
        if function.wraps.is_none() || (args.kind, kwargs.kind) != kinds {
            return false;
        }
        let mut call: Vec<Op> = parameters.iter().map(|it| Op::Load(it.name)).collect();
        call.insert(call.len() - 1, Op::Star);
        call.push(Op::DoubleStar);
        let code = &program.code[definition.code.start as usize..definition.code.end as usize];
        let code: Vec<Op> = code.iter().copied().filter(|op| !matches!(op, Op::Line(_))).collect();
        let is_call = |ops: &&[Op]| {
            ops.starts_with(&call)
                && matches!(ops[call.len()], Op::Call(count) | Op::CallForEffect(count) if count.get() == parameters.len())
        };
        let calls = code.windows(call.len() + 1).filter(is_call).count();
        let uses = |name| code.iter().filter(|op| **op == Op::Load(name)).count();
        calls > 0 && uses(args.name) == calls && uses(kwargs.name) == calls
    }
}
