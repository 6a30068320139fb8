//! Looking a name up on a class or an instance.

use super::Executor;
use super::arguments::Arguments;
use super::attributes::Found;
use super::merge::Holder;
use super::values::{Base, ClassId, Descriptor, FlowId, Origin, ScopeId, Store, Symbol, Value};
use crate::imports::flow::Flow;
use crate::python::stdlib;

/// What a search of a class and its bases finds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Member {
    Found(Value),
    Unknown,
    Absent,
}

/// These give a class no attribute but dunders.
pub fn is_bare_base(name: &str) -> bool {
    matches!(name, "builtins.object" | "abc.ABC" | "typing.Generic" | "typing.Protocol")
}

impl Executor<'_> {
    /// Searches a class's bases, from the start or past `after`.
    pub(super) fn member(&self, id: ClassId, after: Option<ClassId>, name: Symbol) -> Member {
        let order = &self.heap[id].order;
        let start = match after.map(|after| order.iter().position(|base| *base == Base::Own(after)))
        {
            Some(None) => return Member::Unknown,
            Some(Some(at)) => at + 1,
            None => 0,
        };
        let (text, mut is_open) = (self.heap.text(name), self.heap[id].is_remade);
        for base in &order[start..] {
            match *base {
                Base::Own(class) => {
                    let scope = &self.heap[self.heap[class].scope];
                    match scope.names.get(&name) {
                        Some(it) if it.bound == FlowId::ALWAYS => return Member::Found(it.value),
                        Some(it)
                            if it.origin == Origin::Declared || !self.heap[it.bound].is_never() =>
                        {
                            return Member::Unknown;
                        }
                        _ if self.heap[class].has_generated_methods && text.starts_with("__") => {
                            return Member::Unknown;
                        }
                        _ => is_open |= scope.opened_at.is_some(),
                    }
                }
                Base::Stdlib(base) => {
                    let base = self.heap.text(base);
                    // No builtin type or enumeration has an attribute with a capital in it.
                    let is_lowercase =
                        ["builtins.", "enum."].iter().any(|start| base.starts_with(start));
                    let is_inert = stdlib::abstract_methods(base).is_some()
                        && matches!(text, "__init__" | "__new__");
                    if !(is_bare_base(base)
                        || is_inert
                        || (is_lowercase && text.contains(char::is_uppercase)))
                    {
                        return Member::Unknown;
                    }
                }
                Base::Foreign(_) => return Member::Unknown,
            }
        }
        if is_open { Member::Unknown } else { Member::Absent }
    }

    pub(super) fn find_in_object(&mut self, owner: Value, name: Symbol) -> Found {
        let (receiver, after) = match owner {
            Value::Super(id) => match self.heap[id] {
                (Value::Class(after), receiver) => (receiver, Some(after)),
                _ => return Found::UNKNOWN,
            },
            _ => (owner, None),
        };
        let (id, instance) = match receiver {
            Value::Class(id) => (Some(id), None),
            Value::Instance(scope) => (self.class_of(scope), Some(scope)),
            _ => (None, None),
        };
        let Some(id) = id else { return Found::UNKNOWN };
        let member = self.member(id, after, name);
        let is_property =
            matches!(member, Member::Found(Value::Descriptor(Descriptor::Property, _)));
        if let Some(scope) = instance.filter(|_| after.is_none() && !is_property) {
            let own = &self.heap[scope];
            if let Some(&binding) = own.names.get(&name) {
                let is_current = (own.born == self.birth() && own.opened_at.is_none())
                    || (binding.origin == Origin::Initialized && self.is_assigned_once(name));
                let is_sure = binding.bound == FlowId::ALWAYS;
                let value = match () {
                    () if !is_sure && matches!(member, Member::Found(_)) => Value::Unknown,
                    () if is_current => binding.value,
                    () => binding.value.unless_flag(),
                };
                return Found {
                    value,
                    has: if is_sure { Flow::ALWAYS } else { Flow::MAYBE },
                    order: None,
                };
            }
        }
        match member {
            Member::Found(value) => {
                let value = match (value, self.heap.text(name)) {
                    (Value::Function(it), "__init_subclass__" | "__class_getitem__") => {
                        Value::Descriptor(Descriptor::Class, it)
                    }
                    (Value::Function(it), "__new__") => Value::Descriptor(Descriptor::Static, it),
                    _ => value,
                };
                // A metaclass may have put a wrapper in its place.
                if let (Value::Function(it) | Value::Descriptor(_, it), true) =
                    (value, self.heap[id].is_remade)
                {
                    self.heap[it].is_altered = true;
                }
                let value = self.bound(value, id, instance);
                Found::sure(value)
            }
            _ if self.heap.text(name).starts_with("__") => {
                self.special_attribute(receiver, id, name, after)
            }
            Member::Unknown => {
                // It may be a method, and change the object.
                instance.into_iter().for_each(|scope| self.open(scope));
                Found::UNKNOWN
            }
            Member::Absent if after.is_some() || self.may_gain(id, instance, name) => {
                Found::UNKNOWN
            }
            Member::Absent => Found::ABSENT,
        }
    }

    fn may_gain(&mut self, id: ClassId, instance: Option<ScopeId>, name: Symbol) -> bool {
        let makes_any =
            ["__getattr__", "__getattribute__", "__setattr__"].into_iter().any(|method| {
                let method = self.heap.symbol(method);
                instance.is_some() && matches!(self.member(id, None, method), Member::Found(_))
            });
        let text = self.heap.text(name);
        makes_any
            || instance.is_some_and(|scope| self.heap[scope].opened_at.is_some())
            || matches!(text, "mro" | "register")
            || text.starts_with("_abc_")
            || text.starts_with("_is_")
            || self.is_assigned_somewhere(None, name)
    }

    fn special_attribute(
        &mut self,
        receiver: Value,
        id: ClassId,
        name: Symbol,
        after: Option<ClassId>,
    ) -> Found {
        let is_super = after.is_some();
        let is_plain_super = is_super && self.member(id, after, name) == Member::Absent;
        let value = match (self.heap.text(name), receiver) {
            ("__name__", Value::Class(_)) if !self.heap[id].is_remade => {
                Value::Text(self.heap[id].name)
            }
            ("__module__", _) => self.name_of(self.heap[id].module),
            ("__class__", Value::Instance(_)) => Value::Class(id),
            ("__dict__", Value::Instance(scope)) => Value::Names(scope),
            ("__new__", _) => Value::Stdlib(self.heap.symbol("builtins.object.__new__")),
            ("__init__", Value::Instance(_)) if is_plain_super => {
                let initializer = Value::Stdlib(self.heap.symbol("builtins.object.__init__"));
                Value::Bound(self.heap.add((initializer, receiver)))
            }
            ("__setattr__", Value::Instance(_)) => {
                let setter = Value::Stdlib(self.heap.symbol("builtins.setattr"));
                Value::Bound(self.heap.add((setter, receiver)))
            }
            _ => {
                if is_super && self.member(id, None, name) == Member::Unknown {
                    self.lose(receiver);
                }
                Value::Unknown
            }
        };
        Found { value, ..Found::UNKNOWN }
    }

    /// What a class's member gives when it is read.
    fn bound(&mut self, member: Value, id: ClassId, instance: Option<ScopeId>) -> Value {
        let mut bind =
            |function, first| Value::Bound(self.heap.add((Value::Function(function), first)));
        match (member, instance) {
            (Value::Descriptor(Descriptor::Class, function), _) => bind(function, Value::Class(id)),
            (Value::Descriptor(Descriptor::Static, function), _)
            | (Value::Function(function), None) => Value::Function(function),
            (Value::Function(function), Some(scope)) => bind(function, Value::Instance(scope)),
            (Value::Descriptor(Descriptor::Property, getter), Some(scope)) => self.call(
                Value::Function(getter),
                Arguments::positional([Value::Instance(scope)]),
                None,
            ),
            (Value::Descriptor(..), None) => member,
            // An instance may be a descriptor, and what is unknown may be a method.
            (
                Value::Instance(_)
                | Value::Unknown
                | Value::Either(_)
                | Value::DecoratedFunction(_),
                _,
            ) => {
                let receiver = instance.map_or(Value::Class(id), Value::Instance);
                if matches!(member, Value::DecoratedFunction(_)) {
                    self.escape(receiver, Holder::Foreign);
                }
                member.blurred()
            }
            _ if self.heap[id].is_remade
                || self.inherits_from_stdlib(id, |it| {
                    it.starts_with("enum.") || it.ends_with("NamedTuple")
                }) =>
            {
                self.lose(member);
                member.blurred()
            }
            _ => member.unless_flag(),
        }
    }
}
