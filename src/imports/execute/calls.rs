//! Defining functions and calling them.

use super::Executor;
use super::exceptions::Thrown;
use super::merge::Holder;
use super::step::{Operand, Role};
use super::values::{
    Binding, CollectionKind, Descriptor, FlowId, Function, FunctionId, Origin, ScopeId, ScopeKind,
    Store, Symbol, Value,
};
use crate::dotted;
use crate::imports::failure::{Cause, Exceptions, Misuse};
use crate::imports::flow::{Envs, Flow};
use crate::python::program::{self, ParameterKind, Traits};
use crate::python::{Name, guesses};

/// Calls are followed this deep.
const DEEPEST: usize = 12;
const DEEPEST_IN_DOUBT: usize = 2;
/// A function is no longer followed once it has taken so many steps, and as many for each effect.
const STEPS_PER_FUNCTION: usize = 600;
/// The same, for one that binds globals, names files or answers for a module.
const STEPS_PER_TELLING_FUNCTION: usize = 8_000;

#[derive(Clone, Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    pub keywords: Vec<(Symbol, Value)>,
    /// There may be more of each.
    pub has_more_positional: bool,
    pub has_more_keywords: bool,
    /// The call is a statement, made for its effect.
    pub is_statement: bool,
    /// The executor itself calls, for an answer.
    pub is_question: bool,
    /// Something between the caller and the function may change them.
    pub may_differ: bool,
}

impl Arguments {
    pub fn positional(values: impl IntoIterator<Item = Value>) -> Self {
        Self { positional: values.into_iter().collect(), ..Self::default() }
    }

    pub fn unknown() -> Self {
        Self { has_more_positional: true, has_more_keywords: true, ..Self::default() }
    }

    pub fn after(mut self, first: Value) -> Self {
        self.positional.insert(0, first);
        self
    }

    /// Unknown if it is not given.
    pub fn at(&self, index: usize) -> Value {
        self.positional.get(index).copied().unwrap_or_default()
    }

    /// How many there are by position, if there are no others.
    pub fn count(&self) -> Option<usize> {
        let is_plain =
            self.keywords.is_empty() && !self.has_more_positional && !self.has_more_keywords;
        is_plain.then_some(self.positional.len())
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.positional.iter().copied().chain(self.keywords.iter().map(|(_, value)| *value))
    }
}

impl<'d> Executor<'d> {
    pub(super) fn arguments(&mut self, count: usize) -> Arguments {
        let mut arguments = Arguments::default();
        for Operand { value, role } in self.pop_many(count) {
            match role {
                Role::Keyword(name) => arguments.keywords.push((name, value)),
                Role::DoubleStar => match self.keywords_of(value) {
                    Some(keywords) => arguments.keywords.extend(keywords),
                    None => arguments.has_more_keywords = true,
                },
                _ if arguments.has_more_positional => self.escape(value, Holder::Foreign),
                Role::Star => match self.exact_values(value) {
                    Some(values) => arguments.positional.extend(values),
                    None => arguments.has_more_positional = true,
                },
                _ => arguments.positional.push(value),
            }
        }
        arguments
    }

    /// An argument by position or by name; `None` only if it is certainly not given.
    pub(super) fn argument(
        &self,
        arguments: &Arguments,
        index: usize,
        name: &str,
    ) -> Option<Value> {
        let by_name = arguments.keywords.iter().find(|(it, _)| self.heap.text(*it) == name);
        let given = arguments.positional.get(index).or(by_name.map(|(_, value)| value)).copied();
        given.or(arguments.has_more_positional.then_some(Value::Unknown))
    }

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

    /// Why a function cannot take these arguments.
    pub(super) fn mismatch(&self, id: FunctionId, arguments: &Arguments) -> Option<Misuse> {
        let program = self.program_of(self.heap[id].module);
        let parameters = program.parameters_of(self.heap[id].definition);
        let has = |kind| parameters.iter().any(|parameter| parameter.kind == kind);
        let by_position =
            parameters.iter().filter(|it| it.kind <= ParameterKind::PositionalOrKeyword).count();
        if arguments.positional.len() > by_position && !has(ParameterKind::OtherPositional) {
            return Some(Misuse::TooManyArguments);
        }
        let mut keywords = arguments.keywords.iter().map(|(name, _)| self.heap.text(*name));
        let is_named =
            |name: &str| parameters.iter().any(|it| program.string(it.name).ends_with(name));
        if !has(ParameterKind::OtherKeywords)
            && let Some(name) = keywords.clone().find(|name| !is_named(name))
        {
            return Some(Misuse::UnknownKeyword(name.into()));
        }
        if arguments.has_more_positional || arguments.has_more_keywords {
            return None;
        }
        let unfilled = parameters.iter().skip(arguments.positional.len().min(by_position));
        let required = unfilled.filter(|it| {
            !it.has_default
                && !matches!(it.kind, ParameterKind::OtherPositional | ParameterKind::OtherKeywords)
        });
        let given: Vec<&str> = keywords.by_ref().collect();
        let mut names = required.map(|parameter| program.string(parameter.name));
        names
            .find(|name| !given.iter().any(|it| name.ends_with(it)))
            .map(|name| Misuse::MissingArgument(name.into()))
    }

    fn pass(&mut self, id: FunctionId, arguments: Arguments, scope: ScopeId) {
        let Function { definition, module, is_altered, .. } = self.heap[id];
        let program = self.program_of(module);
        let Arguments { positional, mut keywords, has_more_positional, has_more_keywords, .. } =
            arguments;
        let is_exact = !(has_more_positional || has_more_keywords || is_altered);
        let (mut positional, mut defaults) = (positional.into_iter(), 0);
        for parameter in program.parameters_of(definition) {
            let name = self.symbol_in(module, program, parameter.name);
            let default =
                self.heap[id].defaults.get(defaults).copied().filter(|_| parameter.has_default);
            defaults += usize::from(parameter.has_default);
            let mut by_name = || {
                let at = keywords.iter().position(|(it, _)| *it == name)?;
                Some(keywords.remove(at).1)
            };
            let given = match parameter.kind {
                ParameterKind::PositionalOnly => positional.next(),
                ParameterKind::PositionalOrKeyword => positional.next().or_else(by_name),
                ParameterKind::KeywordOnly => by_name(),
                ParameterKind::OtherPositional => {
                    let rest = positional.by_ref().map(|value| (Value::Unknown, value));
                    Some(self.collection_of(CollectionKind::Tuple, rest, has_more_positional))
                }
                ParameterKind::OtherKeywords => {
                    let rest = keywords.drain(..).map(|(name, value)| (Value::Text(name), value));
                    Some(self.collection_of(CollectionKind::Dict, rest, has_more_keywords))
                }
            };
            let mut value = given.or(default.filter(|_| is_exact)).unwrap_or_default();
            if program.volatile.binary_search(&parameter.name).is_ok() {
                self.lose(value);
                value = Value::Unknown;
            }
            self.steps += 1;
            self.bind_under(scope, name, (value, Origin::Assigned), Flow::ALWAYS, Envs::ALL);
        }
    }

    pub(super) fn function_name(&self, id: FunctionId) -> Name {
        let Function { definition, module, class, .. } = self.heap[id];
        let owner =
            class.map_or(self.dist.modules[module].name.clone(), |class| self.class_name(class));
        dotted::join(&owner, self.program_of(module).string(definition.name)).into()
    }
}
