//! Defining functions and calling them.

use super::Executor;
use super::arguments::Arguments;
use super::exceptions::Thrown;
use super::merge::Holder;
use super::step::{Operand, Role};
use super::values::{
    Binding, Descriptor, FlowId, Function, FunctionId, Origin, ScopeId, ScopeKind, Store, Symbol,
    Value,
};
use crate::dotted;
use crate::imports::failure::{Cause, Exceptions};
use crate::imports::flow::Envs;
use crate::python::program::{self, Traits};
use crate::python::{Name, guesses};

/// Calls are followed this deep.
const DEEPEST: usize = 12;
const DEEPEST_IN_DOUBT: usize = 2;
/// A function is no longer followed once it has taken so many steps, and as many for each effect.
const STEPS_PER_FUNCTION: usize = 600;
/// The same, for one that binds globals, names files or answers for a module.
const STEPS_PER_TELLING_FUNCTION: usize = 8_000;

impl<'d> Executor<'d> {
    /// The scope that a function defined here sees around its own.
    pub(super) fn closure(&mut self) -> Option<ScopeId> {
        let scope = &self.heap[self.frame.scope];
        let closure = match scope.kind {
            ScopeKind::Function | ScopeKind::Comprehension => Some(self.frame.scope),
            _ => scope.parent,
        };
        closure.into_iter().for_each(|scope| self.heap[scope].is_captured = true);
        closure
    }

    pub(super) fn define_function(&mut self, definition: &'d program::Function) -> Value {
        let parameters = self.frame.program.parameters_of(definition);
        let count = parameters.iter().filter(|parameter| parameter.has_default).count();
        let defaults =
            self.stack.drain(self.stack.len().saturating_sub(count)..).map(|it| it.value);
        let function = Function {
            definition,
            defaults: defaults.collect(),
            module: self.frame.module,
            closure: self.closure(),
            class: self.frame.class,
            wraps: None,
            is_altered: false,
            has_other_parameters: false,
            is_abstract: false,
            is_context_manager: false,
            has_escaped: false,
        };
        Value::Function(self.heap.add(function))
    }

    pub(super) fn decorate(&mut self, decorator: Operand, target: Value) -> Value {
        match (self.call_operand(decorator, Arguments::positional([target])), target) {
            (made @ (Value::Function(_) | Value::Descriptor(..) | Value::Class(_)), _) => made,
            (_, Value::Descriptor(_, id)) => Value::DecoratedFunction(id),
            (made, _) => {
                self.lose(made);
                target.blurred()
            }
        }
    }

    pub(super) fn call_operand(&mut self, callee: Operand, arguments: Arguments) -> Value {
        let called = if let Role::Named(name) = callee.role { Some(name) } else { None };
        self.call(callee.value, arguments, called)
    }

    pub(super) fn call_method(
        &mut self,
        owner: Value,
        name: &'static str,
        arguments: Arguments,
    ) -> Value {
        let name = self.heap.symbol(name);
        let method = self.find(owner, name).value;
        if method == Value::Unknown {
            self.escape(owner, Holder::Foreign);
        }
        self.call(method, arguments, Some(name))
    }

    /// `called` is the name or attribute by which the callee was reached.
    pub(super) fn call(
        &mut self,
        callee: Value,
        arguments: Arguments,
        called: Option<Symbol>,
    ) -> Value {
        self.note_side_effect(callee, &arguments, called);
        match callee {
            Value::Either(_) => {
                self.each(callee, &mut |it, callee| it.call(callee, arguments.clone(), called))
            }
            Value::Function(id) | Value::Descriptor(Descriptor::Static, id) => {
                self.call_function(id, arguments)
            }
            Value::Bound(id) => {
                let (function, first) = self.heap[id];
                self.call(function, arguments.after(first), called)
            }
            Value::Method(id) => self.call_builtin_method(self.heap[id], arguments),
            Value::Class(id) => self.instantiate(id, arguments),
            Value::Instance(_) if self.callers.len() - self.unit.base < DEEPEST => {
                let name = self.heap.symbol("__call__");
                match self.find(callee, name).value {
                    method @ Value::Bound(_) => self.call(method, arguments, called),
                    _ => self.call_unknown(&arguments.after(callee), called),
                }
            }
            Value::Stdlib(name) => self.call_stdlib(name, arguments),
            Value::Outside(name) => self.call_outside(name, arguments),
            Value::None => self.misuse_none(called, Exceptions::TYPE),
            Value::DecoratedFunction(id) => {
                if self.heap[id].definition.traits.contains(Traits::BINDS_GLOBALS) {
                    let arguments = Arguments { may_differ: true, ..arguments.clone() };
                    self.perhaps(|executor| executor.call_function(id, arguments));
                }
                self.call_unknown(&arguments, called)
            }
            _ => self.call_unknown(&arguments, called),
        }
    }

    /// Code that is not followed may do anything with what it is given.
    pub(super) fn call_unknown(&mut self, arguments: &Arguments, called: Option<Symbol>) -> Value {
        self.may_raise_anything();
        let name = Name::from(called.map_or("", |name| dotted::last(self.heap.text(name))));
        let is_top_level = self.frame.module == self.unit.id && self.frame.function.is_none();
        for value in arguments.values() {
            self.escape(value, Holder::Foreign);
            let Value::Text(text) = value else { continue };
            // A helper that is handed the module's name may fill or replace the module.
            let module = self.dist.modules.get(self.unit.id);
            if module.is_some_and(|module| module.name == self.heap.text(text))
                && self.mentions_own_name()
            {
                if !guesses::takes_a_label(&name) {
                    self.replace_module(self.unit.id);
                    if arguments.is_statement {
                        self.open_module(self.unit.id);
                    }
                }
            } else if arguments.is_statement && is_top_level {
                self.may_define_words(text);
            }
        }
        self.has_unseen_imports |= guesses::imports_by_name(&name);
        // It may be a method of the module's own, on an object that was lost sight of.
        let program = self.frame.program;
        if is_top_level && !program.global_binders.is_empty() {
            let is_it = |&binder: &program::Index| program.string(binder) == name;
            if program.global_binders.iter().any(is_it)
                && !self.has_binding(self.frame.globals, called)
            {
                self.open(self.frame.globals);
            }
        }
        Value::Unknown
    }

    fn has_binding(&self, scope: ScopeId, name: Option<Symbol>) -> bool {
        name.is_some_and(|name| self.heap[scope].names.contains_key(&name))
    }

    /// Whether the running module reads `__name__`, and does not just have a string that equals it.
    fn mentions_own_name(&mut self) -> bool {
        let program = self.program_of(self.unit.id);
        self.steps += program.string_count() / 16;
        program.mentions("__name__") || program.mentions("__package__")
    }

    /// `var("x y")` binds its words in the caller's module.
    fn may_define_words(&mut self, text: Symbol) {
        let text = self.heap.text(text).to_owned();
        let words = text.split([' ', ',']).filter(|word| dotted::is_identifier(word));
        for word in words {
            let name = self.heap.symbol(word.to_owned());
            let binding = Binding {
                value: Value::Unknown,
                bound: FlowId::MAYBE,
                clock: 0,
                origin: Origin::Unlisted,
            };
            if self.implicit_name(name).is_none() && self.child(self.frame.module, name).is_none() {
                self.heap[self.frame.globals].names.entry(name).or_insert(binding);
            }
        }
    }

    fn call_function(&mut self, id: FunctionId, arguments: Arguments) -> Value {
        let Function { definition, module, is_altered, .. } = self.heap[id];
        let traits = definition.traits;
        if !is_altered
            && !arguments.may_differ
            && let Some(misuse) = self.mismatch(id, &arguments)
        {
            let cause = Cause::Misuse(self.function_name(id), misuse);
            self.lack(Thrown::new(Exceptions::TYPE, cause), Envs::ALL);
            return Value::Unknown;
        }
        let key = (module, definition.code.start);
        let binds_globals = traits.contains(Traits::BINDS_GLOBALS);
        let is_telling =
            arguments.is_question || binds_globals || traits.contains(Traits::NAMES_FILES);
        let allowance = if is_telling { STEPS_PER_TELLING_FUNCTION } else { STEPS_PER_FUNCTION };
        // A call that may not happen can show no failure, and matters only for what it binds.
        let can_matter = binds_globals
            || !self.frame.absolute().certain.is_empty()
            || self.callers.len() - self.unit.base < DEEPEST_IN_DOUBT;
        let is_wanted = can_matter && self.spent.get(&key).is_none_or(|&spent| spent < allowance);
        let is_affordable =
            self.steps - self.unit.statement < self.unit.allowance && !self.is_out_of_fuel();
        // Calling a generator or a coroutine does not run it, but `with` runs one to its `yield`.
        let is_suspended = traits.intersects(Traits::GENERATOR | Traits::ASYNC);
        let is_run =
            !is_suspended || (self.heap[id].is_context_manager && !traits.contains(Traits::ASYNC));
        let is_transparent = is_suspended && !traits.contains(Traits::GUARDS_YIELD);
        let suspended = if is_transparent { Value::Transparent } else { Value::Unknown };
        if !is_run || !is_wanted || !is_affordable || !self.can_enter(id) {
            if binds_globals && !(is_affordable && self.can_enter(id)) && !self.is_running(id) {
                self.open_module(module);
            }
            self.lose(Value::Function(id));
            self.call_unknown(&Arguments { is_statement: false, ..arguments }, None);
            return suspended;
        }
        let (steps, effects) = (self.steps, self.effects);
        let result = self.run_function(id, arguments);
        let spent = self.spent.entry(key).or_default();
        *spent = (*spent + self.steps - steps)
            .saturating_sub((self.effects - effects) * STEPS_PER_FUNCTION);
        if is_suspended { suspended } else { result }
    }

    fn is_running(&self, id: FunctionId) -> bool {
        let frames = self.callers[self.unit.base..].iter().chain([&self.frame]);
        frames.filter_map(|frame| frame.function).any(|running| running == id)
    }

    fn can_enter(&self, id: FunctionId) -> bool {
        self.callers.len() - self.unit.base < DEEPEST && !self.is_running(id)
    }

    pub(super) fn run_function(&mut self, id: FunctionId, arguments: Arguments) -> Value {
        let Function { definition, module, closure, class, .. } = self.heap[id];
        if self.callers.len() - self.unit.base > 2 * DEEPEST || self.is_out_of_fuel() {
            self.open_module(module);
            return Value::Unknown;
        }
        let scope = self.heap.scope(ScopeKind::Function, closure, self.birth());
        let mut frame = self.inner_frame(module, scope);
        (frame.function, frame.class, frame.first_argument) = (Some(id), class, arguments.at(0));
        frame.line = definition.line;
        self.pass(id, arguments, scope);
        let result =
            self.run_frame(frame, definition.code.start as usize..definition.code.end as usize);
        self.heap.release(scope);
        result
    }

    pub(super) fn function_name(&self, id: FunctionId) -> Name {
        let Function { definition, module, class, .. } = self.heap[id];
        let owner =
            class.map_or(self.dist.modules[module].name.clone(), |class| self.class_name(class));
        dotted::join(&owner, self.program_of(module).string(definition.name)).into()
    }
}
