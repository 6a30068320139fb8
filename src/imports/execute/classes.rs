//! Classes, their attributes and their instances.

use std::ops::Range;

use super::Executor;
use super::attributes::Found;
use super::calls::Arguments;
use super::exceptions::Thrown;
use super::merge::Holder;
use super::values::{
    Base, Class, ClassId, Descriptor, FlowId, Origin, ScopeId, ScopeKind, Store, Symbol, Value,
};
use crate::dotted;
use crate::imports::failure::{Cause, Exceptions, Misuse};
use crate::imports::flow::{Envs, Flow};
use crate::python::{Name, guesses, stdlib};

/// Bases past so many are one unknown base.
const LONGEST_ORDER: usize = 48;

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
    pub(super) fn class_of(&self, instance: ScopeId) -> Option<ClassId> {
        if let ScopeKind::Instance(class) = self.heap[instance].kind { Some(class) } else { None }
    }

    pub(super) fn class_name(&self, id: ClassId) -> Name {
        let class = &self.heap[id];
        dotted::join(&self.dist.modules[class.module].name, self.heap.text(class.name)).into()
    }

    pub(super) fn inherits_from_stdlib(&self, id: ClassId, test: impl Fn(&str) -> bool) -> bool {
        let is_it = |base: &Base| matches!(*base, Base::Stdlib(name) if test(self.heap.text(name)));
        self.heap[id].order.iter().any(is_it)
    }

    pub(super) fn define_class(&mut self, bases: usize, body: Range<usize>) -> Value {
        let Value::Text(name) = self.pop() else { return Value::Unknown };
        let mut arguments = self.arguments(bases);
        let named =
            arguments.keywords.iter().position(|(it, _)| self.heap.text(*it) == "metaclass");
        let stated = named.map(|at| arguments.keywords.remove(at).1);
        let mut bases: Vec<Base> =
            arguments.positional.iter().map(|&base| self.base(base)).collect();
        bases.extend(arguments.has_more_positional.then_some(Base::Foreign(None)));

        let id = self.heap.next_class();
        let closure = self.closure();
        let scope = self.heap.scope(ScopeKind::Class, closure, self.birth());
        let own = || {
            bases.iter().filter_map(|base| {
                if let Base::Own(id) = *base { Some(&self.heap[id]) } else { None }
            })
        };
        let is_abc_meta =
            matches!(stated, Some(Value::Stdlib(it)) if self.heap.text(it) == "abc.ABCMeta");
        let metaclass = match stated {
            Some(Value::Class(metaclass)) => Some(metaclass),
            _ => own().find_map(|base| base.metaclass),
        };
        let class = Class {
            name,
            module: self.frame.module,
            scope,
            order: self.linearized(id, &bases).into(),
            metaclass,
            is_remade: (stated.is_some() && !is_abc_meta)
                || own().any(|base| base.is_remade)
                || bases.iter().any(|base| matches!(base, Base::Foreign(_))),
            has_generated_methods: own().any(|base| base.has_generated_methods),
            is_abstract_base: is_abc_meta || own().any(|base| base.is_abstract_base),
        };
        self.heap.add(class);
        self.heap[id].is_abstract_base |= self.inherits_from_stdlib(id, |name| name == "abc.ABC");
        if self.prepares_names(id) {
            self.open(scope);
        }
        let mut frame = self.inner_frame(self.frame.module, scope);
        (frame.class, frame.line) = (Some(id), self.frame.line);
        self.run_frame(frame, body);
        self.finish_class(
            id,
            Arguments {
                positional: Vec::new(),
                has_more_positional: false,
                may_differ: true,
                ..arguments
            },
        );
        Value::Class(id)
    }

    fn base(&mut self, base: Value) -> Base {
        match base {
            Value::Class(id) => Base::Own(id),
            Value::Stdlib(name) => Base::Stdlib(name),
            Value::Outside(name) => match self.heap.text(name) {
                "typing_extensions.Protocol" => Base::Stdlib(self.heap.symbol("typing.Protocol")),
                _ => Base::Foreign(Some(name)),
            },
            _ => Base::Foreign(None),
        }
    }

    /// Python's C3 order, as far as the bases are known.
    fn linearized(&self, id: ClassId, bases: &[Base]) -> Vec<Base> {
        let order_of = |base: &Base| match *base {
            Base::Own(id) => self.heap[id].order.to_vec(),
            other => vec![other],
        };
        let is_object = |base: &Base| matches!(*base, Base::Stdlib(it) if self.heap.text(it) == "builtins.object");
        let bases: Vec<Base> =
            bases.iter().filter(|base| !is_object(base)).take(LONGEST_ORDER).copied().collect();
        let mut lists: Vec<Vec<Base>> = bases.iter().map(order_of).collect();
        lists.push(bases);
        let mut order = vec![Base::Own(id)];
        loop {
            lists.retain(|list| !list.is_empty());
            if lists.is_empty() {
                return order;
            }
            let is_free = |head: &Base| {
                matches!(head, Base::Foreign(None))
                    || !lists.iter().any(|list| list[1..].contains(head))
            };
            match lists
                .iter()
                .map(|list| list[0])
                .find(is_free)
                .filter(|_| order.len() < LONGEST_ORDER)
            {
                Some(next) => {
                    order.push(next);
                    lists
                        .iter_mut()
                        .filter(|list| list[0] == next)
                        .for_each(|list| drop(list.drain(..1)));
                }
                None => return order.into_iter().chain([Base::Foreign(None)]).collect(),
            }
        }
    }

    /// Whether a metaclass may give the class body names of its own.
    fn prepares_names(&mut self, id: ClassId) -> bool {
        let name = self.heap.symbol("__prepare__");
        let is_foreign_kind = |base: &Base| matches!(*base, Base::Foreign(Some(it)) if guesses::prepares_class_names(dotted::top_level(self.heap.text(it))));
        self.heap[id].order.iter().any(is_foreign_kind)
            || self.heap[id]
                .metaclass
                .is_some_and(|it| matches!(self.member(it, None, name), Member::Found(_)))
    }

    /// What Python runs once the body has.
    fn finish_class(&mut self, id: ClassId, keywords: Arguments) {
        let (scope, made) = (self.heap[id].scope, Value::Class(id));
        if let Some(slots) = self.heap.binding(scope, "__slots__").map(|binding| binding.value) {
            let (items, has_more) = self.items_of(slots);
            items.iter().for_each(|item| match item.value {
                Value::Text(name) => self.bind_perhaps(scope, name),
                _ => self.open(scope),
            });
            if has_more
                && items.is_empty()
                && !matches!(slots, Value::Collection(it) if !self.heap[it].is_open)
            {
                self.open(scope);
            }
        }
        let name = self.heap.symbol("__init_subclass__");
        if let Member::Found(Value::Function(hook) | Value::Descriptor(_, hook)) =
            self.member(id, Some(id), name)
        {
            self.call(Value::Function(hook), keywords.clone().after(made), None);
        }
        let Some(metaclass) = self.heap[id].metaclass else { return };
        for (name, first) in [("__new__", Value::Class(metaclass)), ("__init__", made)] {
            let name = self.heap.symbol(name);
            if let Member::Found(Value::Function(method) | Value::Descriptor(_, method)) =
                self.member(metaclass, None, name)
            {
                let positional =
                    vec![first, Value::Text(self.heap[id].name), Value::Unknown, Value::Unknown];
                self.call(
                    Value::Function(method),
                    Arguments { positional, ..keywords.clone() },
                    None,
                );
            }
        }
    }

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
                    if !(is_bare_base(base) || (is_lowercase && text.contains(char::is_uppercase)))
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
            if let Some(binding) = own.names.get(&name) {
                let is_current = own.born == self.birth() && own.opened_at.is_none();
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
                self.special_attribute(receiver, id, name, after.is_some())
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
        is_super: bool,
    ) -> Found {
        let value = match (self.heap.text(name), receiver) {
            ("__name__", Value::Class(_)) if !self.heap[id].is_remade => {
                Value::Text(self.heap[id].name)
            }
            ("__module__", _) => self.name_of(self.heap[id].module),
            ("__class__", Value::Instance(_)) => Value::Class(id),
            ("__dict__", Value::Instance(scope)) => Value::Names(scope),
            ("__new__", _) => Value::Stdlib(self.heap.symbol("builtins.object.__new__")),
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

    pub(super) fn new_instance(&mut self, id: ClassId) -> Value {
        Value::Instance(self.heap.scope(ScopeKind::Instance(id), None, self.birth()))
    }

    pub(super) fn instantiate(&mut self, id: ClassId, mut arguments: Arguments) -> Value {
        let [new, init, call] =
            ["__new__", "__init__", "__call__"].map(|name| self.heap.symbol(name));
        let is_intercepted = self.heap[id]
            .metaclass
            .is_some_and(|it| matches!(self.member(it, None, call), Member::Found(_)));
        if is_intercepted
            || self.inherits_from_stdlib(id, |it| it.starts_with("enum.") || it == "builtins.type")
        {
            return self.call_unknown(&Arguments { is_statement: false, ..arguments }, None);
        }
        arguments.may_differ |=
            self.heap[id].is_remade || self.heap[self.heap[id].scope].opened_at.is_some();
        let (constructor, initializer) = (self.member(id, None, new), self.member(id, None, init));
        if let Some(misuse) = self.refusal(id, &arguments, [constructor, initializer]) {
            self.lack(
                Thrown::new(Exceptions::TYPE, Cause::Misuse(self.class_name(id), misuse)),
                Envs::ALL,
            );
            return Value::Unknown;
        }
        let made = match constructor {
            Member::Found(
                Value::Function(method) | Value::Descriptor(Descriptor::Static, method),
            ) => {
                self.call(Value::Function(method), arguments.clone().after(Value::Class(id)), None)
            }
            Member::Found(_) => {
                self.call_unknown(&Arguments { is_statement: false, ..arguments.clone() }, None)
            }
            _ => self.new_instance(id),
        };
        let is_own = matches!(made, Value::Instance(scope) if self.class_of(scope) == Some(id));
        match initializer {
            Member::Found(method @ Value::Function(_)) if is_own => {
                _ = self.call(method, arguments.after(made), None)
            }
            Member::Found(method @ Value::Function(_)) => {
                self.perhaps(|it| {
                    it.call(
                        method,
                        Arguments { may_differ: true, ..arguments.after(Value::Unknown) },
                        None,
                    )
                });
            }
            Member::Absent => {}
            _ => {
                _ = self
                    .call_unknown(&Arguments { is_statement: false, ..arguments.after(made) }, None)
            }
        }
        // Another project's metaclass may answer the call with anything.
        if self.heap[id].is_remade && self.heap[id].metaclass.is_none() {
            self.lose(made);
            return Value::Unknown;
        }
        made
    }

    /// For a class whose only base from elsewhere is an abstract container.
    fn unimplemented_container_method(&self, id: ClassId) -> Option<&'static str> {
        let (mut own, mut required) = (Vec::new(), &[][..]);
        for base in self.heap[id].order.iter() {
            match *base {
                Base::Own(class) => own.push(self.heap[class].scope),
                Base::Stdlib(name) if is_bare_base(self.heap.text(name)) => {}
                Base::Stdlib(name) => required = stdlib::abstract_methods(self.heap.text(name))?,
                Base::Foreign(_) => return None,
            }
        }
        let may_have = |scope: ScopeId, name| {
            self.heap[scope].opened_at.is_some() || self.heap.binding(scope, name).is_some()
        };
        required.iter().copied().find(|name| !own.iter().any(|&scope| may_have(scope, name)))
    }

    /// Why Python itself refuses to make an instance.
    fn refusal(
        &mut self,
        id: ClassId,
        arguments: &Arguments,
        methods: [Member; 2],
    ) -> Option<Misuse> {
        if arguments.may_differ || matches!(methods[0], Member::Found(_)) {
            return None;
        }
        if methods[0] == Member::Unknown {
            return self
                .unimplemented_container_method(id)
                .map(|name| Misuse::Abstract(name.into()));
        }
        if methods[1] == Member::Absent && arguments.values().next().is_some() {
            return Some(Misuse::TooManyArguments);
        }
        if !self.heap[id].is_abstract_base {
            return None;
        }
        let is_abstract = |value| matches!(value, Value::Function(it) | Value::Descriptor(_, it) if self.heap[it].is_abstract);
        let scopes = self.heap[id].order.iter().filter_map(|base| match *base {
            Base::Own(class) if self.heap[class].is_abstract_base => {
                Some(&self.heap[self.heap[class].scope])
            }
            _ => None,
        });
        let (mut missing, mut steps) = (None, 0);
        for (&name, binding) in scopes.flat_map(|scope| &scope.names) {
            steps += 1;
            if is_abstract(binding.value)
                && matches!(self.member(id, None, name), Member::Found(it) if is_abstract(it))
            {
                missing = missing.into_iter().chain([self.heap.text(name)]).min();
            }
        }
        let missing = missing.map(|name| Misuse::Abstract(name.into()));
        self.steps += steps / 4;
        missing
    }
}
