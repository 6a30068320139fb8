//! Lists, tuples and dictionaries.

use super::Executor;
use super::arguments::Arguments;
use super::step::{Operand, Role};
use super::values::{Collection, CollectionId, CollectionKind, FlowId, Item, Store, Symbol, Value};
use crate::imports::failure::Exceptions;
use crate::imports::flow::Flow;

/// A collection keeps no more items than this.
const MOST_ITEMS: usize = 10_000;

impl Executor<'_> {
    pub(super) fn collection(&mut self, kind: CollectionKind) -> CollectionId {
        let (items, born) = (Vec::new(), self.birth());
        self.heap.add(Collection {
            kind,
            items,
            is_open: false,
            is_shared: false,
            is_changed: false,
            is_unordered: false,
            has_escaped: false,
            born,
        })
    }

    pub(super) fn collection_of(
        &mut self,
        kind: CollectionKind,
        items: impl IntoIterator<Item = (Value, Value)>,
        is_open: bool,
    ) -> Value {
        let id = self.collection(kind);
        let items = items.into_iter().map(|(key, value)| Item { key, value, on: FlowId::ALWAYS });
        (self.heap[id].items, self.heap[id].is_open) = (items.collect(), is_open);
        self.steps += self.heap[id].items.len() / 4;
        Value::Collection(id)
    }

    pub(super) fn list_of(&mut self, values: impl IntoIterator<Item = Value>) -> Value {
        self.collection_of(
            CollectionKind::List,
            values.into_iter().map(|it| (Value::Unknown, it)),
            false,
        )
    }

    pub(super) fn tuple_of(&mut self, values: impl IntoIterator<Item = Value>) -> Value {
        self.collection_of(
            CollectionKind::Tuple,
            values.into_iter().map(|it| (Value::Unknown, it)),
            false,
        )
    }

    pub(super) fn display(&mut self, kind: CollectionKind, count: usize) -> Value {
        let id = self.collection(kind);
        self.heap[id].items.reserve_exact(if kind == CollectionKind::Dict {
            count / 2
        } else {
            count
        });
        let mut operands = self.pop_many(count).into_iter();
        while let Some(Operand { value, role }) = operands.next() {
            match (role, kind) {
                (Role::Star | Role::DoubleStar, _) => self.extend(id, value, Flow::ALWAYS),
                (_, CollectionKind::Dict) => {
                    self.add_item(
                        id,
                        value,
                        operands.next().unwrap_or_default().value,
                        Flow::ALWAYS,
                    );
                }
                _ => self.add_item(id, Value::Unknown, value, Flow::ALWAYS),
            }
        }
        Value::Collection(id)
    }

    pub(super) fn add_item(&mut self, id: CollectionId, key: Value, value: Value, on: Flow) {
        if self.heap[id].items.len() >= MOST_ITEMS || self.heap[id].has_escaped {
            self.heap[id].is_open = true;
            return self.lose(value);
        }
        let on = if on.certain.contains(self.all) { FlowId::ALWAYS } else { self.heap.flow(on) };
        self.heap[id].items.push(Item { key, value, on });
    }

    /// Adds all that another collection holds.
    pub(super) fn extend(&mut self, id: CollectionId, other: Value, on: Flow) {
        let is_dict = |id: CollectionId| self.heap[id].kind == CollectionKind::Dict;
        let (items, has_more) = match other {
            Value::Collection(other) if is_dict(id) && is_dict(other) && !self.is_out_of_fuel() => {
                (self.heap[other].items.clone(), !self.heap[other].is_complete())
            }
            _ if is_dict(id) => {
                self.lose(other);
                (Vec::new(), true)
            }
            // `__all__ = a.__all__ + b.__all__` is as complete as its parts are.
            Value::Collection(other) if !is_dict(other) && !self.is_out_of_fuel() => {
                self.heap[id].is_unordered |= self.heap[other].is_unordered;
                self.heap[id].is_changed |= !self.heap[other].is_complete();
                self.heap[id].is_shared |= !self.heap[other].is_complete();
                (self.heap[other].items.clone(), self.heap[other].is_open)
            }
            _ => self.items_of(other),
        };
        self.steps += items.len();
        if has_more && self.heap[id].kind == CollectionKind::Dict {
            // What is not known may replace what is.
            self.heap[id].items.push(Item {
                key: Value::Unknown,
                value: Value::Unknown,
                on: FlowId::MAYBE,
            });
        }
        self.heap[id].is_open |= has_more;
        items
            .into_iter()
            .for_each(|item| self.add_item(id, item.key, item.value, on & self.heap[item.on]));
    }

    /// Where a change to a collection happens.
    pub(super) fn change(&mut self, id: CollectionId) -> Flow {
        let scope = self.modules.get(self.unit.id).and_then(|module| module.scope);
        let exports = scope.and_then(|scope| self.heap.binding(scope, "__all__"));
        self.effects += usize::from(exports.is_some_and(|it| it.value == Value::Collection(id)));
        self.heap[id].is_changed = true;
        let flow = self.change_by(self.heap[id].born.unit);
        // In a loop that is followed once, it may happen any number of times.
        self.heap[id].is_open |= flow.certain.is_empty() && !self.heap[id].is_shared;
        flow
    }

    /// What iterating over a value gives, and whether there may be more.
    pub(super) fn items_of(&mut self, iterable: Value) -> (Vec<Item>, bool) {
        let some = |value| vec![Item { key: Value::Unknown, value, on: FlowId::ALWAYS }];
        match iterable {
            Value::Collection(id) if !self.is_out_of_fuel() => {
                let collection = &self.heap[id];
                let (mut items, has_more) = (collection.items.clone(), !collection.is_complete());
                if collection.kind == CollectionKind::Dict {
                    items.iter_mut().for_each(|item| item.value = item.key);
                }
                self.steps += items.len() / 4;
                (items, has_more)
            }
            Value::Text(text) if !self.heap.text(text).is_empty() => (some(Value::SomeText), true),
            Value::Class(id) if self.inherits_from_stdlib(id, |base| base.starts_with("enum.")) => {
                let names = self.heap[self.heap[id].scope].names.keys();
                let has_members = names
                    .into_iter()
                    .any(|&name| self.heap.text(name).starts_with(char::is_uppercase));
                (if has_members { some(Value::Unknown) } else { Vec::new() }, true)
            }
            _ => {
                self.lose(iterable);
                self.may_raise_anything();
                (Vec::new(), true)
            }
        }
    }

    pub(super) fn exact_values(&mut self, iterable: Value) -> Option<Vec<Value>> {
        let exact = match iterable {
            Value::Collection(id) => self.heap[id].exact().map(Iterator::collect::<Vec<_>>),
            _ => None,
        };
        match &exact {
            Some(values) => self.steps += values.len() / 4,
            None => self.lose(iterable),
        }
        exact
    }

    /// What `**mapping` passes.
    pub(super) fn keywords_of(&mut self, mapping: Value) -> Option<Vec<(Symbol, Value)>> {
        let keyword = |item: &Item| match item.key {
            Value::Text(name) if item.on == FlowId::ALWAYS => Some((name, item.value)),
            _ => None,
        };
        let known = match mapping {
            Value::Collection(id) if self.heap[id].is_complete() && !self.heap[id].is_changed => {
                self.steps += self.heap[id].items.len();
                self.heap[id].items.iter().map(keyword).collect()
            }
            _ => None,
        };
        if known.is_none() {
            self.lose(mapping);
        }
        known
    }

    pub(super) fn unpack(&mut self, count: usize) {
        let packed = self.pop();
        let values = self.exact_values(packed).filter(|values| values.len() == count);
        if values.is_none() {
            self.may_raise(Exceptions::OTHER | Exceptions::TYPE);
        }
        values
            .unwrap_or_else(|| vec![Value::Unknown; count])
            .into_iter()
            .rev()
            .for_each(|it| self.push(it));
    }

    /// The value under a key, and where there is one. A list is searched by its values.
    pub(super) fn search(&mut self, id: CollectionId, wanted: Value) -> (Value, Flow) {
        let collection = &self.heap[id];
        let is_dict = collection.kind == CollectionKind::Dict;
        let mut is_unsure = self.is_out_of_fuel();
        let mut found = None;
        for item in collection.items.iter().rev().take(if is_unsure { 0 } else { usize::MAX }) {
            match self.are_equal(if is_dict { item.key } else { item.value }, wanted) {
                Some(false) => {}
                Some(true) if item.on == FlowId::ALWAYS => {
                    found = Some(item.value);
                    break;
                }
                _ => is_unsure = true,
            }
        }
        let (is_complete, is_shared, length) =
            (collection.is_complete(), collection.is_shared, collection.items.len());
        self.steps += length / 8;
        match found {
            Some(value) if !is_unsure => {
                if let Value::Collection(inner) = value {
                    self.heap[inner].is_shared |= is_shared;
                }
                (if is_complete { value } else { value.unless_flag() }, Flow::ALWAYS)
            }
            None if !is_unsure && is_complete => (Value::Unknown, Flow::NEVER),
            _ => {
                self.lose_items(id);
                (Value::Unknown, if found.is_some() { Flow::ALWAYS } else { Flow::MAYBE })
            }
        }
    }

    /// Any of its values may now be held by an unknown name.
    fn lose_items(&mut self, id: CollectionId) {
        let is_tracked = |value: &Value| {
            matches!(value, Value::Collection(_) | Value::Function(_) | Value::Instance(_))
        };
        if self.heap[id].kind == CollectionKind::Dict && !self.is_out_of_fuel() {
            let values: Vec<Value> =
                self.heap[id].items.iter().map(|it| it.value).filter(is_tracked).collect();
            values.into_iter().for_each(|value| self.lose(value));
        }
    }

    /// `None` for a method that is not known.
    pub(super) fn call_collection_method(
        &mut self,
        id: CollectionId,
        method: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let (first, is_dict) = (arguments.at(0), self.heap[id].kind == CollectionKind::Dict);
        Some(match (method, is_dict) {
            ("append" | "add" | "insert", false) => {
                let on = self.change(id);
                self.add_item(
                    id,
                    Value::Unknown,
                    arguments.at(usize::from(method == "insert")),
                    on,
                );
                self.heap[id].is_unordered |= method != "append";
                Value::None
            }
            ("extend" | "update", _) => {
                let on = self.change(id);
                arguments.positional.iter().for_each(|&other| self.extend(id, other, on));
                arguments
                    .keywords
                    .iter()
                    .for_each(|&(name, it)| self.add_item(id, Value::Text(name), it, on));
                self.heap[id].is_open |=
                    arguments.has_more_positional || arguments.has_more_keywords;
                Value::None
            }
            ("remove" | "discard", false) if matches!(first, Value::Text(_)) => {
                let on = self.change(id);
                self.steps += self.heap[id].items.len() / 8;
                for at in 0..self.heap[id].items.len() {
                    let item = self.heap[id].items[at];
                    if item.value == first {
                        self.heap[id].items[at].on = self.heap.flow(self.heap[item.on] & !on);
                    }
                }
                self.may_raise(Exceptions::OTHER);
                Value::None
            }
            ("sort" | "reverse", false) => {
                self.heap[id].is_unordered = true;
                Value::None
            }
            ("get", true) => match self.search(id, first) {
                (value, Flow::ALWAYS) => value,
                (_, Flow::NEVER) if arguments.count() == Some(1) => Value::None,
                (_, Flow::NEVER) => arguments.at(1),
                _ => Value::Unknown,
            },
            ("keys" | "values" | "items" | "copy", _) => {
                let kind = if method == "copy" { self.heap[id].kind } else { CollectionKind::List };
                let (copy, items) = (self.collection(kind), self.heap[id].items.clone());
                self.steps += items.len();
                self.heap[copy].is_open = !self.heap[id].is_complete() || self.is_out_of_fuel();
                for Item { key, value, on } in
                    items.into_iter().take(if self.is_out_of_fuel() { 0 } else { MOST_ITEMS })
                {
                    let value = match method {
                        "keys" => key,
                        "items" => self.tuple_of([key, value]),
                        _ => value,
                    };
                    self.heap[copy].items.push(Item { key, value, on });
                }
                Value::Collection(copy)
            }
            ("index" | "count", false) => Value::Unknown,
            _ => return None,
        })
    }
}
