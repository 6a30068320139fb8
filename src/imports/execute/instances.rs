//! Calling a class.

use super::Executor;
use super::arguments::Arguments;
use super::exceptions::Thrown;
use super::members::{Member, is_bare_base};
use super::values::{Base, ClassId, Descriptor, ScopeId, ScopeKind, Value};
use crate::imports::failure::{Cause, Exceptions, Misuse};
use crate::imports::flow::Envs;
use crate::python::stdlib;

impl Executor<'_> {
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
        if arguments.may_differ || methods[0] != Member::Absent {
            return None;
        }
        if let Some(name) = self.unimplemented_container_method(id) {
            return Some(Misuse::Abstract(name.into()));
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
