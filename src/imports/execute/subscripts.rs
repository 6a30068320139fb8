//! `container[key]`, read and written, and the namespaces that act as dictionaries.

use super::Executor;
use super::arguments::Arguments;
use super::attributes::Access;
use super::exceptions::Thrown;
use super::members::Member;
use super::merge::Holder;
use super::step::{Operand, Role};
use super::values::{CollectionKind, FlowId, Item, Origin, ScopeKind, Symbol, Value};
use crate::imports::failure::{Cause, Exceptions, Misuse};
use crate::imports::flow::{Envs, Flow};
use crate::python::stdlib;

impl Executor<'_> {
    /// `container[key]`.
    pub(super) fn item(&mut self, container: Operand, key: Value) -> Value {
        let called = if let Role::Named(name) = container.role { Some(name) } else { None };
        self.each(container.value, &mut |executor, container| {
            executor.known_item(container, key, called).unwrap_or_else(|| {
                executor.may_raise(Exceptions::KEY | Exceptions::TYPE | Exceptions::OTHER);
                Value::Unknown
            })
        })
    }

    fn known_item(
        &mut self,
        container: Value,
        key: Value,
        called: Option<Symbol>,
    ) -> Option<Value> {
        match (container, key) {
            (Value::None, _) => Some(self.misuse_none(called, Exceptions::TYPE)),
            (Value::Collection(id), _) if self.heap[id].kind == CollectionKind::Dict => {
                let (value, has) = self.search(id, key);
                if has.is_never() && self.catchable().contains(Exceptions::KEY) {
                    self.throw(
                        Thrown::new(Exceptions::KEY, Cause::Raise("KeyError".into())).ending(),
                        Envs::ALL,
                    );
                }
                (has == Flow::ALWAYS || has.is_never()).then_some(value)
            }
            (Value::Collection(id), Value::Int(index)) => {
                self.steps += self.heap[id].items.len() / 16;
                self.heap[id].exact()?.nth(index as usize)
            }
            (Value::Names(scope), Value::Text(name)) => {
                let found = match self.heap[scope].kind {
                    ScopeKind::Module(id) => {
                        self.find_in_module(id as usize, name, Access::Question).value
                    }
                    _ => Value::Unknown,
                };
                Some(found).filter(|found| *found != Value::Unknown)
            }
            (Value::CallerNames, Value::Text(name)) if self.heap.text(name) == "__all__" => {
                self.escape(container, Holder::Foreign);
                None
            }
            (Value::Method(id), Value::Int(levels)) => self.ancestor_path(self.heap[id], levels),
            (Value::Stdlib(name) | Value::Outside(name), _) => match self.heap.text(name) {
                "typing.Generic" | "typing.Protocol" | "typing_extensions.Protocol" => {
                    Some(container)
                }
                name if stdlib::abstract_methods(name).is_some() => Some(container),
                "sys.modules" => Some(self.module_named(key)),
                _ => None,
            },
            (Value::Class(id), _) => {
                let getter = self.heap.symbol("__class_getitem__");
                let is_generic = self.inherits_from_stdlib(id, |base| {
                    matches!(base, "typing.Generic" | "typing.Protocol")
                });
                match self.member(id, None, getter) {
                    Member::Absent if is_generic => Some(container),
                    Member::Absent => {
                        let cause = Cause::Misuse(self.class_name(id), Misuse::NotGeneric);
                        self.lack(Thrown::new(Exceptions::TYPE, cause), Envs::ALL);
                        Some(Value::Unknown)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// `sys.modules[name]`.
    pub(super) fn module_named(&mut self, name: Value) -> Value {
        self.may_raise(Exceptions::KEY);
        let Value::Text(name) = name else { return Value::CallerModule };
        match self.heap.text(name) {
            "builtins" => Value::Stdlib(name),
            name => {
                let own =
                    self.dist.modules.find(name).filter(|&id| self.modules[id].scope.is_some());
                own.map_or(Value::Unknown, |id| Value::Module(id as u32))
            }
        }
    }

    /// `container[key] = value`.
    pub(super) fn set_item(&mut self, container: Value, key: Value, value: Value) {
        let name = if let Value::Text(name) = key { Some(name) } else { None };
        match container {
            Value::Collection(id) if self.heap[id].kind == CollectionKind::Dict => {
                let on = self.change(id);
                self.add_item(id, key, value, on);
            }
            Value::Names(scope) => self.set_name(scope, name, value),
            Value::CallerNames => self.set_caller_name(name, value),
            Value::Stdlib(table) if self.heap.text(table) == "sys.modules" => {
                let own = name.and_then(|name| self.dist.modules.find(self.heap.text(name)));
                let running =
                    (name.is_none() && self.unit.id < self.modules.len()).then_some(self.unit.id);
                if let Some(id) = own.or(running).filter(|&id| value != Value::Module(id as u32)) {
                    self.replace_module(id);
                }
                self.lose(value);
            }
            Value::Stdlib(table)
                if matches!(self.heap.text(table), "builtins" | "builtins.__dict__") =>
            {
                self.added_builtins.insert(name);
                self.lose(value);
            }
            _ => {
                self.may_raise(Exceptions::TYPE | Exceptions::OTHER);
                self.lose(container);
                self.escape(value, Holder::Foreign);
            }
        }
    }

    /// A method of `globals()` or its like; `None` for one that only reads.
    pub(super) fn call_names_method(
        &mut self,
        names: Value,
        method: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        match method {
            "update" => {
                let all = self.collection(CollectionKind::Dict);
                self.call_collection_method(all, method, arguments);
                let (items, is_open) =
                    (std::mem::take(&mut self.heap[all].items), self.heap[all].is_open);
                if is_open {
                    self.set_item(names, Value::Unknown, Value::Unknown);
                }
                for Item { key, value, on } in items {
                    self.under(self.heap[on], |executor| executor.set_item(names, key, value));
                }
            }
            "setdefault" | "__setitem__" => {
                let is_there = matches!((names, arguments.at(0)), (Value::Names(scope), Value::Text(name))
                    if self.heap[scope].names.get(&name).is_some_and(|it| it.bound == FlowId::ALWAYS && it.origin != Origin::Submodule));
                if method == "__setitem__" || !is_there {
                    self.set_item(names, arguments.at(0), arguments.at(1));
                }
                return self.known_item(names, arguments.at(0), None);
            }
            "get" => return self.known_item(names, arguments.at(0), None),
            _ => return None,
        }
        Some(Value::None)
    }
}
