//! Values that differ between environments, and values that the executor loses sight of.

use super::Executor;
use super::arguments::Arguments;
use super::values::{CollectionKind, Either, FlowId, ScopeId, ScopeKind, Store, Value};
use crate::imports::flow::{Envs, Flow};
use crate::python::program::Traits;

/// More alternatives than this are one unknown value.
const MOST_ALTERNATIVES: u8 = 4;

/// Who gets hold of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    /// The standard library, or a variable whose value is unknown. Neither adds names to things.
    Harmless,
    /// Code that is not followed.
    Foreign,
}

impl Executor<'_> {
    pub(super) fn boolean(&mut self, holds: Flow) -> Value {
        match () {
            () if holds.certain.contains(self.all) => Value::Bool(true),
            () if !holds.possible.intersects(self.all) => Value::Bool(false),
            () if holds == Flow::MAYBE => Value::Test(FlowId::MAYBE),
            () => Value::Test(self.heap.flow(holds)),
        }
    }

    pub(super) fn either(&mut self, on: Envs, then: Value, otherwise: Value) -> Value {
        let depth = |value| if let Value::Either(id) = value { self.heap[id].depth } else { 0 };
        let depth = 1 + depth(then).max(depth(otherwise));
        match () {
            () if then == otherwise || on.contains(self.all) => then,
            () if !on.intersects(self.all) => otherwise,
            () if depth > MOST_ALTERNATIVES => self.forget(then, otherwise),
            () => Value::Either(self.heap.add(Either { on, then, otherwise, depth })),
        }
    }

    fn forget(&mut self, one: Value, other: Value) -> Value {
        for value in [one, other] {
            // A namespace is there to be written to.
            let is_namespace =
                matches!(value, Value::Names(_) | Value::CallerNames | Value::CallerModule);
            self.escape(value, if is_namespace { Holder::Foreign } else { Holder::Harmless });
        }
        Value::Unknown
    }

    /// What a variable holds once `new` is assigned under `flow`, if it held `old` in `held`.
    pub(super) fn merged(&mut self, old: Value, held: Envs, new: Value, flow: Flow) -> Value {
        let kept = held - flow.certain;
        if old == new || kept.is_empty() {
            return new;
        }
        let contested = kept & flow.possible;
        if contested.is_empty() {
            return self.either(flow.possible, new, old);
        }
        let unknown = self.forget(old, new);
        let rest = match contested == kept {
            true => unknown,
            false => self.either(contested, unknown, old),
        };
        self.either(flow.possible - contested, new, rest)
    }

    /// Drops the alternatives that the running code cannot meet.
    pub(super) fn narrowed(&self, mut value: Value) -> Value {
        while let Value::Either(id) = value {
            let (either, here) = (&self.heap[id], self.frame.flow.possible);
            value = match () {
                () if either.on.contains(here) => either.then,
                () if !either.on.intersects(here) => either.otherwise,
                () => break,
            };
        }
        value
    }

    /// Works on each alternative of a value, in its own environments.
    pub(super) fn each(
        &mut self,
        value: Value,
        work: &mut dyn FnMut(&mut Self, Value) -> Value,
    ) -> Value {
        let Value::Either(id) = self.narrowed(value) else {
            return work(self, self.narrowed(value));
        };
        let (Either { on, then, otherwise, .. }, before) = (self.heap[id], self.frame.flow);
        self.frame.flow = before.only(on);
        let first = self.each(then, work);
        let goes_on = self.frame.flow.possible;
        self.frame.flow = before.without(on);
        let second = self.each(otherwise, work);
        self.frame.rejoin(before, goes_on | self.frame.flow.possible);
        self.either(on, first, second)
    }

    /// The value lives on where the executor cannot see what is done with it.
    pub(super) fn lose(&mut self, value: Value) {
        self.escape(value, Holder::Harmless);
    }

    pub(super) fn escape(&mut self, value: Value, holder: Holder) {
        let mut waiting = Vec::new();
        let mut next = Some(value);
        while let Some(value) = next {
            match value {
                Value::Either(id) => waiting.extend([self.heap[id].then, self.heap[id].otherwise]),
                Value::Bound(id) | Value::Method(id) | Value::Super(id) => {
                    waiting.extend([self.heap[id].0, self.heap[id].1]);
                }
                Value::Collection(id) if !self.heap[id].has_escaped => {
                    let collection = &mut self.heap[id];
                    collection.has_escaped = true;
                    waiting.extend(collection.items.iter().map(|item| item.value));
                    if collection.kind != CollectionKind::Tuple {
                        (collection.items, collection.is_open) = (Vec::new(), true);
                    }
                }
                Value::Function(id) | Value::Descriptor(_, id) => {
                    let function = &mut self.heap[id];
                    if function.definition.traits.contains(Traits::BINDS_GLOBALS)
                        && !std::mem::replace(&mut function.has_escaped, true)
                    {
                        // Whoever holds it may call it.
                        self.perhaps(|executor| executor.run_function(id, Arguments::unknown()));
                    }
                }
                Value::Path(path) => drop(self.uncertain_paths.insert(path)),
                Value::Instance(scope) => self.open(scope),
                Value::Names(scope) if holder == Holder::Foreign => self.open(scope),
                Value::Class(id) if holder == Holder::Foreign => self.open(self.heap[id].scope),
                Value::Module(id) if holder == Holder::Foreign => self.open_module(id as usize),
                Value::CallerModule | Value::CallerNames if holder == Holder::Foreign => {
                    self.caller_scopes().into_iter().for_each(|scope| self.open(scope));
                }
                _ => {}
            }
            next = waiting.pop();
        }
    }

    /// The modules and class bodies that a function can reach through its callers' frames.
    pub(super) fn caller_scopes(&self) -> Vec<ScopeId> {
        let frames = self.callers[self.unit.base..].iter().chain([&self.frame]);
        let scopes = frames.flat_map(|frame| [frame.globals, frame.home]);
        let mut scopes: Vec<_> =
            scopes.filter(|&scope| self.heap[scope].kind != ScopeKind::Function).collect();
        scopes.dedup();
        scopes
    }

    /// From now on a scope may have any name, and those that it has may have been replaced.
    pub(super) fn open(&mut self, id: ScopeId) {
        let clock = self.clock;
        let scope = &mut self.heap[id];
        let is_news = scope.opened_at.is_none();
        scope.opened_at.get_or_insert(clock);
        if !matches!(scope.kind, ScopeKind::Module(_)) {
            return;
        }
        self.effects += usize::from(is_news);
        self.steps += self.heap[id].names.len() / 4;
        if is_news || !self.is_out_of_fuel() {
            for binding in self.heap[id].names.values_mut() {
                binding.value = match binding.value {
                    Value::Function(id) => Value::DecoratedFunction(id),
                    value => value.unless_flag(),
                };
            }
        }
    }
}

impl Value {
    /// Unknown for the kinds of value that stand in until code that is not followed sets another.
    pub(super) fn unless_flag(self) -> Self {
        match self {
            Self::None | Self::Bool(_) | Self::Int(_) | Self::Text(_) => Self::Unknown,
            Self::Test(_) | Self::Either(_) => Self::Unknown,
            other => other,
        }
    }
}
