//! Reading and writing attributes. This is the one place that says whether a module has a name.

use super::Executor;
use super::arguments::Arguments;
use super::exceptions::Thrown;
use super::merge::Holder;
use super::modules::Progress;
use super::step::{Operand, Role};
use super::values::{Descriptor, Origin, ScopeId, Store, Symbol, Value};
use crate::dotted;
use crate::imports::failure::{Absence, Cause, Exceptions, MissingName};
use crate::imports::flow::{Envs, Flow};
use crate::imports::log::Wanted;
use crate::model::ModuleId;
use crate::python::{guesses, paths, stdlib};
use crate::targets::{Python, Targets, Truth};

/// Longer than any real dotted name.
const LONGEST_NAME: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Attribute,
    /// `from`, which imports a submodule of that name if need be.
    Import,
    /// As `Import`, but only to know.
    Question,
}

pub struct Found {
    pub value: Value,
    pub has: Flow,
    /// What makes the answer depend on the order of imports.
    pub order: Option<(ModuleId, Wanted)>,
}

impl Found {
    pub const UNKNOWN: Self = Self { value: Value::Unknown, has: Flow::MAYBE, order: None };
    pub const ABSENT: Self = Self { has: Flow::NEVER, ..Self::UNKNOWN };

    pub fn sure(value: Value) -> Self {
        Self { value, has: Flow::ALWAYS, order: None }
    }
}

impl Executor<'_> {
    pub(super) fn attribute(&mut self, owner: Operand, name: Symbol) -> Value {
        let called = if let Role::Named(called) = owner.role { Some(called) } else { None };
        self.each(owner.value, &mut |executor, owner| {
            if owner == Value::None && !executor.heap.text(name).starts_with("__") {
                return executor.misuse_none(called, Exceptions::ATTRIBUTE);
            }
            if let Value::Outside(module) = owner {
                let whole = executor.dotted(module, name);
                executor.use_outside(whole, 0);
            }
            let found = executor.find(owner, name);
            if let Some(lacking) = executor.lacking(&found, name, Exceptions::ATTRIBUTE) {
                let cause = executor.missing_attribute(owner, name);
                executor.lack(Thrown::new(Exceptions::ATTRIBUTE, cause), lacking);
            }
            found.value
        })
    }

    /// Notes what a use of `found` depends on, and gives where it certainly fails.
    pub(super) fn lacking(
        &mut self,
        found: &Found,
        name: Symbol,
        class: Exceptions,
    ) -> Option<Envs> {
        if let Some((owner, wants)) = found.order {
            self.use_in_order(owner, name, wants, class);
        }
        let here = self.frame.flow.possible;
        let unsure = (here & found.has.possible) - found.has.certain;
        if !unsure.is_empty() && !self.unit.attempts.is_empty() {
            self.only(unsure, |executor| executor.may_raise(class));
        }
        Some(here - found.has.possible).filter(|lacking| !lacking.is_empty())
    }

    pub(super) fn missing_attribute(&mut self, owner: Value, name: Symbol) -> Cause {
        let class = match owner {
            Value::Module(id) => return self.missing_name(id as usize, name, None),
            Value::Class(class) => Some(class),
            Value::Instance(scope) => self.class_of(scope),
            _ => None,
        };
        let owner = class.map(|class| self.class_name(class)).unwrap_or_default();
        let (name, why) = (self.heap.text(name).into(), Absence::NeverDefined);
        Cause::Name(MissingName { owner, name, why, is_exported: false })
    }

    pub(super) fn find(&mut self, owner: Value, name: Symbol) -> Found {
        let text = self.heap.text(name);
        let perhaps = |value| Found { value, ..Found::UNKNOWN };
        match owner {
            Value::Module(id) => self.find_in_module(id as usize, name, Access::Attribute),
            Value::Class(_) | Value::Instance(_) | Value::Super(_) => {
                self.find_in_object(owner, name)
            }
            Value::Stdlib(module) => perhaps(self.library_value(module, name, Value::Stdlib)),
            Value::Outside(module) => perhaps(self.library_value(module, name, Value::Outside)),
            Value::Spec(id) if text == "name" => Found::sure(self.name_of(id as usize)),
            Value::Spec(id) if text == "parent" => {
                let package = self.dist.modules[id as usize].package().unwrap_or_default();
                Found::sure(Value::Text(self.heap.symbol(package)))
            }
            Value::CallerModule if text == "__dict__" => Found::sure(Value::CallerNames),
            Value::CallerModule if text == "__all__" => {
                self.escape(owner, Holder::Foreign);
                Found::UNKNOWN
            }
            Value::Function(id) => {
                let named = std::iter::successors(Some(id), |&id| self.heap[id].wraps).take(16);
                let named = &self.heap[named.last().unwrap_or(id)];
                let (module, definition) = (named.module, named.definition);
                let own_module = self.heap[id].module;
                match text {
                    _ if self.heap[id].is_altered => Found::UNKNOWN,
                    "__name__" => {
                        let name = self.symbol_in(module, self.program_of(module), definition.name);
                        Found::sure(Value::Text(name))
                    }
                    "__module__" => Found::sure(self.name_of(module)),
                    "__globals__" => {
                        perhaps(self.modules[own_module].scope.map_or(Value::Unknown, Value::Names))
                    }
                    _ => Found::UNKNOWN,
                }
            }
            Value::Descriptor(Descriptor::Property, _) if matches!(text, "setter" | "deleter") => {
                Found::sure(self.method(owner, name))
            }
            Value::Path(path) if text == "parent" => Found::sure(self.parent_path(path)),
            Value::Text(_)
            | Value::Path(_)
            | Value::Collection(_)
            | Value::Names(_)
            | Value::CallerNames => perhaps(self.method(owner, name)),
            _ if matches!(text, "f_globals" | "f_locals" | "__globals__") => {
                perhaps(Value::CallerNames)
            }
            _ => Found::UNKNOWN,
        }
    }

    pub(super) fn name_of(&mut self, module: ModuleId) -> Value {
        Value::Text(self.heap.symbol(self.dist.modules[module].name.as_str()))
    }

    pub(super) fn method(&mut self, owner: Value, name: Symbol) -> Value {
        Value::Method(self.heap.add((owner, Value::Text(name))))
    }

    /// Something of the standard library or of another project, by its dotted name.
    pub(super) fn library_value(
        &mut self,
        module: Symbol,
        name: Symbol,
        named: fn(Symbol) -> Value,
    ) -> Value {
        let (owner, text) = (self.heap.text(module), self.heap.text(name));
        let python_2 = Truth::exactly(Targets::python(Python::TWO));
        match (owner, text) {
            _ if owner.len() > LONGEST_NAME => Value::Unknown,
            _ if guesses::is_type_checking_flag(text) => Value::Bool(false),
            ("six", "PY2") => self.boolean(python_2.into()),
            ("six", "PY3") => self.boolean((!python_2).into()),
            _ => match paths::constant(owner, text) {
                Some(constant) => Value::Text(self.heap.symbol(constant)),
                None => named(self.dotted(module, name)),
            },
        }
    }

    /// `hasattr`.
    pub(super) fn has(&mut self, owner: Value, name: Symbol) -> (Value, Flow) {
        if let Value::Stdlib(module) = owner {
            let whole = dotted::join(self.heap.text(module), self.heap.text(name));
            let listed = stdlib::restricted_name(&whole).filter(|(it, _)| !self.is_patched(it));
            let has = listed.map_or(Flow::MAYBE, |(_, has)| Flow::exactly(Envs::both(has)));
            return (Value::Unknown, has);
        }
        let mut found = Found::UNKNOWN;
        self.ask(false, |executor| {
            found = executor.find(owner, name);
            found.value
        });
        let Found { value, has, order } = found;
        (value, if order.is_some() { Flow::MAYBE } else { has })
    }

    pub(super) fn find_in_module(&mut self, id: ModuleId, name: Symbol, access: Access) -> Found {
        let Some(scope) = self.modules[id].scope else { return Found::UNKNOWN };
        let here = self.frame.flow.possible;
        let binding = self.heap[scope].names.get(&name).copied();
        let binding = binding.filter(|binding| binding.origin != Origin::Submodule);
        let bound = binding.map_or(Flow::NEVER, |binding| self.heap[binding.bound]);
        let value = binding.map_or(Value::Unknown, |binding| binding.value);
        let is_replaced = self.modules[id].replaced_at.is_some();
        let is_in_cycle = id != self.unit.id && self.running_in_cycle_of(id).is_some();
        if bound.certain.contains(here) && !is_replaced && !is_in_cycle {
            return Found::sure(value);
        }
        if let Some(child) = self.child(id, name).filter(|_| !bound.certain.contains(here)) {
            return self.find_submodule(id, child, access, bound);
        }
        if is_replaced {
            return Found::UNKNOWN;
        }
        let is_ordered =
            is_in_cycle && (access == Access::Attribute || self.child(id, name).is_none());
        let bound_at = if is_ordered { self.bound_at(id, name) } else { None };
        let order = is_ordered.then_some((id, Wanted::Name(bound_at)));
        if bound.possible.contains(here) {
            return Found { value, has: bound, order };
        }
        if let Some(value) = self.implicit_attribute(id, name) {
            return Found::sure(value);
        }
        let state = &self.modules[id];
        if self.resolutions.is_shared(id) {
            let module = self.heap.symbol(self.dist.modules[id].name.as_str());
            return Found {
                value: self.library_value(module, name, Value::Outside),
                ..Found::UNKNOWN
            };
        }
        if self.heap[scope].opened_at.is_some()
            || (access == Access::Attribute && state.missing_children.contains(&name))
            || !state.unfinished_stars.is_empty()
        {
            return Found::UNKNOWN;
        }
        if state.progress == Progress::Running && id != self.unit.id {
            return Found { order, ..Found::UNKNOWN };
        }
        // Where the module itself has failed, that is the cause.
        let failed =
            if state.progress == Progress::Done { Envs::ALL - state.completes } else { Envs::NONE };
        let mut found = Found { value, has: bound | Flow::at_most(failed), order };
        if let Some(fallback) = self.heap.binding(scope, "__getattr__").map(|it| it.value) {
            let arguments =
                Arguments { is_question: true, ..Arguments::positional([Value::Text(name)]) };
            let asking = |it: &mut Self| it.ask(true, |it| it.call(fallback, arguments, None));
            let (served, has) = self.only(here - bound.possible, asking);
            found.value = if binding.is_some() { Value::Unknown } else { served };
            (found.has, found.order) = (found.has | has, None);
        }
        if !found.has.possible.contains(here) && self.may_be_assigned_from_outside(id, name) {
            return Found::UNKNOWN;
        }
        found
    }

    pub(super) fn child(&self, package: ModuleId, name: Symbol) -> Option<ModuleId> {
        let package = Some(&self.dist.modules[package]).filter(|package| package.is_package)?;
        self.dist.modules.find(&dotted::join(&package.name, self.heap.text(name)))
    }

    /// `bound` is where the package has something else of that name.
    fn find_submodule(
        &mut self,
        id: ModuleId,
        child: ModuleId,
        access: Access,
        bound: Flow,
    ) -> Found {
        let is_unbound = !bound.possible.intersects(self.frame.flow.possible);
        let scope = self.modules[id].scope;
        let is_dynamic = self.modules[id].replaced_at.is_some()
            || scope.is_some_and(|scope| {
                self.heap[scope].opened_at.is_some()
                    || self.heap.binding(scope, "__getattr__").is_some()
            });
        let value = if is_unbound { Value::Module(child as u32) } else { Value::Unknown };
        match access {
            Access::Question => Found::sure(value),
            Access::Import => {
                self.under(!bound, |executor| executor.load(child));
                Found::sure(value)
            }
            Access::Attribute => {
                let state = &self.modules[child];
                let is_imported = state.progress == Progress::Done
                    && (state.settled_in == Some(self.unit.id) || state.first_importer == id);
                let is_in_cycle = self.running_in_cycle_of(child).is_some();
                let may_be_imported = self.has_unseen_imports && !is_in_cycle;
                let is_settled = (is_imported && !is_in_cycle) || may_be_imported;
                let order = (is_unbound && !is_dynamic && !is_settled)
                    .then_some((id, Wanted::Submodule(child)));
                Found { value, order, ..Found::UNKNOWN }
            }
        }
    }

    /// `setattr`, where `name` may be unknown.
    pub(super) fn set_attribute(&mut self, owner: Value, name: Value, value: Value) {
        let known = if let Value::Text(name) = name { Some(name) } else { None };
        let text = known.map(|name| self.heap.text(name));
        let scope = match owner {
            Value::Either(_) => {
                self.each(owner, &mut |executor, owner| {
                    executor.set_attribute(owner, name, value);
                    Value::Unknown
                });
                return;
            }
            Value::Module(id) if text == Some("__class__") => {
                return self.replace_module(id as usize);
            }
            Value::Module(id) => self.modules[id as usize].scope,
            Value::CallerModule => return self.set_caller_name(known, value),
            Value::Instance(scope) if matches!(text, Some("__class__" | "__dict__")) => {
                return self.open(scope);
            }
            Value::Instance(scope) => Some(scope),
            Value::Class(id) | Value::DecoratedClass(id) => Some(self.heap[id].scope),
            Value::Function(id) => {
                let is_renamed = matches!(text, Some("__name__" | "__module__"));
                let is_redefined = text.is_none_or(|name| {
                    matches!(name, "__defaults__" | "__kwdefaults__" | "__code__")
                });
                self.heap[id].is_altered |= is_renamed || is_redefined;
                self.heap[id].has_other_parameters |= is_redefined;
                None
            }
            Value::Stdlib(module)
                if matches!(self.heap.text(module), "builtins" | "__builtin__") =>
            {
                self.added_builtins.insert(known);
                None
            }
            _ => None,
        };
        match scope {
            Some(scope) => self.set_name(scope, known, value),
            None => self.lose(value),
        }
    }

    pub(super) fn set_name(&mut self, scope: ScopeId, name: Option<Symbol>, value: Value) {
        match name {
            Some(name) => {
                let function = self.frame.function.map(|id| self.heap[id].definition.name);
                let is_initial = self.frame.first_argument == Value::Instance(scope)
                    && function.is_some_and(|it| self.frame.program.string(it) == "__init__");
                self.bind(
                    scope,
                    name,
                    value,
                    if is_initial { Origin::Initialized } else { Origin::Assigned },
                );
            }
            None => {
                self.lose(value);
                self.open(scope);
            }
        }
    }

    pub(super) fn set_caller_name(&mut self, name: Option<Symbol>, value: Value) {
        self.lose(value);
        for scope in self.caller_scopes() {
            match name {
                Some(name) => self.bind_perhaps(scope, name),
                None => self.open(scope),
            }
        }
    }
}
