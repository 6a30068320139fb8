//! Branches and loops.

use std::ops::Range;

use super::Executor;
use super::values::{CollectionKind, Item, ScopeKind, Value};
use crate::imports::failure::Exceptions;
use crate::imports::flow::{Envs, Flow};
use crate::python::program::Comprehension;
use crate::targets::{Python, Targets};

/// After so many steps, what is left of a loop is one iteration with an unknown item.
const STEPS_PER_LOOP: usize = 1_000;
/// The same, for a loop that binds names or imports modules.
const STEPS_PER_USEFUL_LOOP: usize = 50_000;

impl Executor<'_> {
    /// Runs code where a condition holds, and goes on where it has run or was not run.
    pub(super) fn under<T: Default>(&mut self, holds: Flow, run: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.frame.flow;
        if (before & holds).is_never() {
            return T::default();
        }
        self.frame.flow = before & holds;
        let result = run(self);
        self.frame.rejoin(before, self.frame.flow.possible | (before.possible - holds.certain));
        result
    }

    pub(super) fn only<T: Default>(&mut self, envs: Envs, run: impl FnOnce(&mut Self) -> T) -> T {
        self.under(Flow::exactly(envs), run)
    }

    pub(super) fn maybe<T: Default>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.under(Flow::MAYBE, run)
    }

    /// As [`Self::maybe`], for code that is not known to be called from here at all.
    pub(super) fn perhaps<T: Default>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let attempts = std::mem::take(&mut self.unit.attempts);
        let may_have_raised = self.frame.may_have_raised;
        let result = self.maybe(run);
        (self.unit.attempts, self.frame.may_have_raised) = (attempts, may_have_raised);
        result
    }

    pub(super) fn branch(
        &mut self,
        then: Range<usize>,
        otherwise: Range<usize>,
        gives: bool,
    ) -> Value {
        let test = self.pop();
        let (holds, before) = (self.truth(test), self.frame.flow);
        self.frame.flow = before & holds;
        let first = self.run_block(then);
        let after_first = self.frame.flow.possible;
        self.frame.flow = before & !holds;
        let second = self.run_block(otherwise);
        let after_second = self.frame.flow.possible;
        self.frame.rejoin(before, after_first | after_second);
        match gives {
            true => self.chosen(first, after_first, second, after_second),
            false => Value::Unknown,
        }
    }

    fn chosen(&mut self, first: Value, first_on: Envs, second: Value, second_on: Envs) -> Value {
        match second_on.is_empty() {
            true => first,
            false => self.merged(first, first_on, second, Flow::at_most(second_on)),
        }
    }

    pub(super) fn short_circuit(&mut self, is_and: bool, right: Range<usize>) -> Value {
        let left = self.pop();
        let (holds, here) = (self.truth(left), self.frame.flow.possible);
        let goes_on = if is_and { holds } else { !holds };
        let value = self.under(goes_on, |executor| executor.run_block(right));
        let is_test = |value| matches!(value, Value::Bool(_) | Value::Test(_));
        if is_test(left) && is_test(value) {
            let other = self.truth(value);
            return self.boolean(if is_and { holds & other } else { holds | other });
        }
        self.chosen(left, here - goes_on.certain, value, here & goes_on.possible)
    }

    pub(super) fn annotations(&mut self, code: Range<usize>) {
        // From 3.14 an annotation is evaluated only when something asks for it.
        let eager = Envs::both(Targets::before(Python::three(14)));
        self.only(eager, |executor| executor.run_block(code));
    }

    pub(super) fn leave_with(&mut self, value: Value) {
        let flow = std::mem::take(&mut self.frame.flow);
        let (earlier, returned) = (self.frame.result, self.frame.returned);
        // Merging may run a function that it loses sight of.
        self.frame.flow = Flow::at_most(flow.possible);
        self.frame.result = self.merged(earlier, returned, value, flow);
        self.frame.returned |= flow.possible;
        self.frame.flow = Flow::NEVER;
    }

    pub(super) fn leave_iteration(&mut self, is_break: bool) {
        let left = std::mem::take(&mut self.frame.flow).possible;
        *(if is_break { &mut self.frame.broke } else { &mut self.frame.continued }) |= left;
    }

    fn iteration(&mut self, item: Option<Value>, on: Flow, body: Range<usize>) {
        self.under(on, |executor| {
            executor.run_block_with(item, body);
            let continued = std::mem::take(&mut executor.frame.continued);
            executor.frame.flow.possible |= continued;
        });
    }

    /// Makes unknown what an earlier iteration may have assigned.
    fn forget_stores(&mut self, code: Range<usize>) {
        let scope = self.frame.scope;
        if self.heap[scope].kind != ScopeKind::Comprehension {
            self.steps += code.len() / 4;
            for (index, ..) in self.frame.program.stores(code) {
                let name = self.symbol(index);
                self.bind_perhaps(scope, name);
            }
        }
    }

    fn in_loop(&mut self, orelse: Range<usize>, iterate: impl FnOnce(&mut Self)) {
        let before = self.frame.flow;
        let outer = [&mut self.frame.broke, &mut self.frame.continued].map(std::mem::take);
        iterate(self);
        let broke = self.frame.broke;
        [self.frame.broke, self.frame.continued] = outer;
        self.run_block(orelse);
        self.frame.rejoin(before, self.frame.flow.possible | broke);
    }

    pub(super) fn for_loop(&mut self, body: Range<usize>, orelse: Range<usize>) {
        let iterable = self.pop();
        let (items, mut has_more) = self.items_of(iterable);
        self.in_loop(orelse, |executor| {
            let (start, effects) = (executor.steps, executor.effects);
            for (done, Item { value, on, .. }) in items.iter().copied().enumerate() {
                let is_useful = executor.effects > effects;
                let limit = if is_useful { STEPS_PER_USEFUL_LOOP } else { STEPS_PER_LOOP };
                if executor.steps - start > limit || executor.is_out_of_fuel() {
                    items[done..].iter().for_each(|item| executor.lose(item.value));
                    has_more = true;
                    break;
                }
                executor.iteration(Some(value), executor.heap[on], body.clone());
            }
            if has_more && !executor.frame.flow.is_never() {
                executor.forget_stores(body.clone());
                executor.iteration(Some(Value::Unknown), Flow::MAYBE, body);
            }
        });
    }

    pub(super) fn while_loop(
        &mut self,
        test: Range<usize>,
        body: Range<usize>,
        orelse: Range<usize>,
    ) {
        self.in_loop(orelse, |executor| {
            executor.forget_stores(body.clone());
            let value = executor.run_block(test);
            // What a test finds in a collection or an object may change as the loop goes round.
            let holds = if value == Value::Bool(true) { Flow::ALWAYS } else { Flow::MAYBE };
            let entry = executor.frame.flow;
            executor.iteration(None, holds, body.clone());
            // Later iterations may leave the loop where the first does not.
            executor.frame.flow = Flow::at_most(entry.possible);
            if holds == Flow::ALWAYS && !executor.is_out_of_fuel() {
                executor.forget_stores(body.clone());
                executor.iteration(None, Flow::MAYBE, body);
            }
        });
    }

    pub(super) fn comprehension(&mut self, kind: Comprehension, code: Range<usize>) -> Value {
        let iterable = self.pop();
        let is_dict = kind == Comprehension::Dict;
        let made =
            self.collection(if is_dict { CollectionKind::Dict } else { CollectionKind::List });
        let outer = (self.frame.scope, self.frame.collector.replace(made));
        let closure = self.closure();
        self.frame.scope = self.heap.scope(ScopeKind::Comprehension, closure, self.birth());
        // Its items are judged from its own start, whatever doubt there is about that.
        let (before, sure) = (self.frame.flow, self.frame.sure);
        self.frame.sure = sure & before.certain;
        if kind == Comprehension::Lazy {
            self.frame.sure = Envs::NONE;
        }
        self.frame.flow = Flow::exactly(before.possible);
        self.run_block_with(Some(iterable), code);
        let is_lazy = kind == Comprehension::Lazy;
        let goes_on = if is_lazy { before.possible } else { self.frame.flow.possible };
        (self.frame.scope, self.frame.collector, self.frame.sure) = (outer.0, outer.1, sure);
        self.frame.rejoin(before, goes_on);
        self.may_raise(Exceptions::OTHER);
        Value::Collection(made)
    }

    pub(super) fn collect(&mut self) {
        let (value, key) = (self.pop(), self.pop());
        let Some(collection) = self.frame.collector else { return };
        // An item that may be there stands for any number of them.
        match self.frame.flow.certain == self.frame.flow.possible {
            true => self.add_item(collection, key, value, self.frame.flow),
            false => {
                self.add_item(collection, key, value, Flow::MAYBE);
                self.heap[collection].is_open |=
                    !matches!((key, value), (Value::Text(_), _) | (_, Value::Text(_)));
            }
        }
    }
}
