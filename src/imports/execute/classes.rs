//! Defining classes.

use std::ops::Range;

use super::Executor;
use super::arguments::Arguments;
use super::members::Member;
use super::values::{Base, Class, ClassId, ScopeId, ScopeKind, Store, Value};
use crate::dotted;
use crate::python::{Name, guesses};

/// Bases past so many are one unknown base.
const LONGEST_ORDER: usize = 48;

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
        if let [Base::Own(only)] = *bases
            && self.heap[only].order.len() < LONGEST_ORDER
        {
            return [Base::Own(id)].iter().chain(&*self.heap[only].order).copied().collect();
        }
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
}
