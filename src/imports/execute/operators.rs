//! Truth, comparison and arithmetic.

use super::Executor;
use super::exceptions::Thrown;
use super::values::{CollectionKind, FlowId, ScopeKind, Value};
use crate::imports::failure::{Cause, Exceptions, Misuse};
use crate::imports::flow::{Envs, Flow};
use crate::python::program::{Binary, Comparison};

impl Executor<'_> {
    /// Applies a test to each alternative of a value.
    pub(super) fn test_each(&self, value: Value, test: &dyn Fn(Value) -> Flow) -> Flow {
        let Value::Either(id) = value else { return test(value) };
        let either = self.heap[id];
        self.test_each(either.then, test).only(either.on)
            | self.test_each(either.otherwise, test).without(either.on)
    }

    pub(super) fn truth(&self, value: Value) -> Flow {
        self.test_each(value, &|value| match value {
            Value::None => Flow::NEVER,
            Value::Bool(flag) => flag.into(),
            Value::Int(number) => (number != 0).into(),
            Value::Text(text) => (!self.heap.text(text).is_empty()).into(),
            Value::Test(id) => self.heap[id],
            Value::Collection(id) => match &self.heap[id] {
                held if held.items.first().is_some_and(|item| item.on == FlowId::ALWAYS) => {
                    Flow::ALWAYS
                }
                held if held.items.is_empty() && held.is_complete() => Flow::NEVER,
                _ => Flow::MAYBE,
            },
            Value::Path(_) | Value::Module(_) | Value::Function(_) | Value::Bound(_) => {
                Flow::ALWAYS
            }
            Value::Class(id) if !self.heap[id].is_remade => Flow::ALWAYS,
            _ => Flow::MAYBE,
        })
    }

    /// `None` if it cannot be told.
    pub(super) fn are_equal(&self, left: Value, right: Value) -> Option<bool> {
        let is_plain = |value| {
            matches!(
                value,
                Value::None
                    | Value::Text(_)
                    | Value::Int(_)
                    | Value::Module(_)
                    | Value::Function(_)
            ) || matches!(value, Value::Class(id) if !self.heap[id].is_remade)
        };
        match (left, right) {
            (Value::Bool(left), Value::Bool(right)) => Some(left == right),
            _ => (is_plain(left) && is_plain(right)).then_some(left == right),
        }
    }

    fn are_identical(&self, left: Value, right: Value) -> Option<bool> {
        let is_known = |value| {
            use Value::{Bool, Class, Collection, Function, Instance, Module, None};
            matches!(
                value,
                None | Bool(_) | Module(_) | Function(_) | Class(_) | Instance(_) | Collection(_)
            )
        };
        let is_something = |value| {
            use Value::{Bound, Constant, Int, Path, SomeText, Test, Text};
            matches!(value, Text(_) | SomeText | Int(_) | Constant | Path(_) | Test(_) | Bound(_))
        };
        match (left, right) {
            _ if is_known(left) && is_known(right) => Some(left == right),
            (Value::None, other) | (other, Value::None) if is_something(other) => Some(false),
            _ => None,
        }
    }

    pub(super) fn compare(&mut self, left: Value, comparison: Comparison, right: Value) -> Flow {
        let flow = |holds: Option<bool>| holds.map_or(Flow::MAYBE, Flow::from);
        let holds = match (comparison, right) {
            (Comparison::Is, _) => {
                return self.test_each(left, &|left| flow(self.are_identical(left, right)));
            }
            (Comparison::Equal, _) => {
                self.test_each(left, &|left| flow(self.are_equal(left, right)))
            }
            (Comparison::In, Value::Collection(id)) => self.search(id, left).1,
            (Comparison::In, Value::Names(scope))
                if let (ScopeKind::Module(id), Value::Text(name)) =
                    (self.heap[scope].kind, left) =>
            {
                let is_final = self.heap[scope].opened_at.is_none()
                    && self.running_in_cycle_of(id as usize).is_none();
                let may_have = self.heap[scope].names.contains_key(&name)
                    || self.heap.text(name).starts_with("__")
                    || self.child(id as usize, name).is_some();
                if is_final && !may_have { Flow::NEVER } else { Flow::MAYBE }
            }
            (Comparison::In, Value::Text(whole)) if let Value::Text(part) = left => {
                self.heap.text(whole).contains(self.heap.text(part)).into()
            }
            _ => Flow::MAYBE,
        };
        if holds == Flow::MAYBE {
            self.may_raise(Exceptions::TYPE | Exceptions::OTHER);
        }
        holds
    }

    pub(super) fn binary(
        &mut self,
        left: Value,
        operator: Binary,
        right: Value,
        in_place: bool,
    ) -> Value {
        let is_text = |value| matches!(value, Value::Text(_) | Value::Path(_));
        let known = match (left, operator, right) {
            (Value::Either(_), ..) => {
                return self.each(left, &mut |it, left| it.binary(left, operator, right, in_place));
            }
            (_, Binary::Add, _) if is_text(left) && is_text(right) => {
                Some(self.concatenate(&[left, right]))
            }
            (Value::Path(_), Binary::Divide, Value::Text(_)) => {
                Some(self.join_paths(&[left, right]))
            }
            (Value::Text(template), Binary::Modulo, _) => self.percent_format(template, right),
            (Value::Collection(id), Binary::Add, _)
                if in_place && self.heap[id].kind == CollectionKind::List =>
            {
                let on = self.change(id);
                self.each(right, &mut |executor, right| {
                    executor.extend(id, right, on.only(executor.frame.flow.possible));
                    left
                });
                Some(left)
            }
            (Value::Collection(id), Binary::Add, _) | (_, Binary::Add, Value::Collection(id)) => {
                let sum = self.collection(self.heap[id].kind);
                [left, right].into_iter().for_each(|part| self.extend(sum, part, Flow::ALWAYS));
                Some(Value::Collection(sum))
            }
            (Value::Class(id), Binary::Union, Value::Text(_))
            | (Value::Text(_), Binary::Union, Value::Class(id))
                if !self.heap[id].is_remade =>
            {
                let cause = Cause::Misuse(self.class_name(id), Misuse::QuotedUnion);
                self.lack(Thrown::new(Exceptions::TYPE, cause), Envs::ALL);
                Some(Value::Unknown)
            }
            (Value::Names(_) | Value::CallerNames, Binary::Union, _) if in_place => {
                self.set_item(left, Value::Unknown, right);
                Some(left)
            }
            _ => None,
        };
        known.unwrap_or_else(|| {
            self.may_raise(Exceptions::TYPE | Exceptions::OTHER);
            if in_place {
                self.lose(left);
            }
            Value::Unknown
        })
    }
}
