//! The builtins that decide which names exist and which way code goes.

use super::Executor;
use super::arguments::Arguments;
use super::exceptions::Thrown;
use super::merge::Holder;
use super::values::{Base, CollectionKind, Descriptor, Item, ScopeId, Store, Value};
use crate::imports::failure::{Cause, Exceptions, Misuse};
use crate::imports::flow::{Envs, Flow};
use crate::python::Name;

impl Executor<'_> {
    /// `None` where the result is not known.
    pub(super) fn call_builtin(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let (first, second, count) = (arguments.at(0), arguments.at(1), arguments.count());
        Some(match (name, count, first) {
            ("globals", ..) => Value::Names(self.frame.globals),
            ("locals" | "vars", Some(0), _) => self.names(self.frame.home),
            ("vars", _, Value::Module(_) | Value::Instance(_) | Value::CallerModule) => {
                let name = self.heap.symbol("__dict__");
                self.find(first, name).value
            }
            ("exec" | "eval", ..) => {
                let target = if count == Some(1) { self.names(self.frame.home) } else { second };
                if name == "exec" {
                    [target, arguments.at(2)]
                        .into_iter()
                        .for_each(|it| self.escape(it, Holder::Foreign));
                    self.has_unseen_imports = true;
                }
                return None;
            }
            ("setattr" | "object.__setattr__" | "type.__setattr__", ..) => {
                self.set_attribute(first, second, arguments.at(2));
                Value::None
            }
            ("hasattr" | "getattr", ..) => {
                let Value::Text(attribute) = second else { return Some(self.any_attribute(first)) };
                if name == "getattr" && count == Some(2) {
                    return Some(self.attribute(
                        super::step::Operand { value: first, ..Default::default() },
                        attribute,
                    ));
                }
                let (value, has) = self.has(first, attribute);
                match name {
                    "hasattr" => self.boolean(has),
                    _ => self.merged(
                        arguments.at(2),
                        self.frame.flow.possible,
                        value,
                        has.only(self.frame.flow.possible),
                    ),
                }
            }
            ("isinstance", Some(2), _) => {
                self.boolean(self.test_each(first, &|it| self.is_instance(it, second)))
            }
            ("callable", _, Value::Function(_) | Value::Class(_) | Value::Bound(_)) => {
                Value::Bool(true)
            }
            (
                "callable",
                _,
                Value::None | Value::Text(_) | Value::Bool(_) | Value::Collection(_),
            ) => Value::Bool(false),
            ("bool", Some(1), _) => self.boolean(self.truth(first)),
            ("len", _, Value::Collection(id)) => {
                self.heap[id].exact().map_or(Value::Unknown, |it| Value::Int(it.len() as u32))
            }
            ("str", Some(1), Value::Text(_)) => first,
            ("type", Some(1), Value::Instance(scope)) => Value::Class(self.class_of(scope)?),
            ("super", Some(0), _) => {
                let class = self.heap[self.frame.function?].class?;
                Value::Super(self.heap.add((Value::Class(class), self.frame.first_argument)))
            }
            ("super", Some(2), _) => Value::Super(self.heap.add((first, second))),
            ("object.__new__", _, Value::Class(id))
                if !self.inherits_from_stdlib(id, |it| {
                    it.ends_with("type") || it.ends_with("Meta")
                }) =>
            {
                self.new_instance(id)
            }
            ("object.__init__", Some(2..), Value::Instance(scope)) => {
                let cause =
                    Cause::Misuse(self.class_name(self.class_of(scope)?), Misuse::NoInitializer);
                self.lack(Thrown::new(Exceptions::TYPE, cause), Envs::ALL);
                Value::None
            }
            ("object.__init__", ..) => Value::None,
            ("staticmethod", _, Value::Function(id)) => Value::Descriptor(Descriptor::Static, id),
            ("classmethod", _, Value::Function(id)) => Value::Descriptor(Descriptor::Class, id),
            ("property", _, Value::Function(id)) => Value::Descriptor(Descriptor::Property, id),
            ("list" | "set" | "tuple" | "frozenset" | "sorted" | "reversed" | "dict", ..) => {
                self.copy_of(name, arguments)
            }
            ("range", Some(1), Value::Int(1..)) => self.some_items(Value::Unknown),
            ("range", Some(2 | 3), Value::Int(start))
                if matches!(second, Value::Int(end) if end > start)
                    && arguments.at(2) != Value::Constant =>
            {
                self.some_items(Value::Unknown)
            }
            ("enumerate", ..) => {
                let (items, has_more) = self.items_of(first);
                let made = self.collection(CollectionKind::List);
                for Item { value, on, .. } in items {
                    let pair = self.tuple_of([Value::Unknown, value]);
                    self.add_item(made, Value::Unknown, pair, self.heap[on]);
                }
                self.heap[made].is_open = has_more;
                Value::Collection(made)
            }
            (
                "len" | "callable" | "issubclass" | "isinstance" | "print" | "repr" | "id" | "hash"
                | "dir" | "any" | "all" | "max" | "min" | "sum" | "type",
                Some(0..=2),
                _,
            ) => {
                self.may_raise(Exceptions::TYPE | Exceptions::OTHER);
                Value::Unknown
            }
            _ => return None,
        })
    }

    fn names(&mut self, scope: ScopeId) -> Value {
        self.heap[scope].is_captured = true;
        Value::Names(scope)
    }

    /// `getattr` with a computed name.
    fn any_attribute(&mut self, owner: Value) -> Value {
        self.may_raise_anything();
        self.lose(owner);
        Value::Unknown
    }

    /// A collection that has at least one item.
    fn some_items(&mut self, value: Value) -> Value {
        self.collection_of(CollectionKind::List, [(Value::Unknown, value)], true)
    }

    fn copy_of(&mut self, function: &str, arguments: &Arguments) -> Value {
        let id = self.collection(match function {
            "dict" => CollectionKind::Dict,
            "tuple" => CollectionKind::Tuple,
            _ => CollectionKind::List,
        });
        arguments.positional.iter().take(1).for_each(|&other| self.extend(id, other, Flow::ALWAYS));
        for &(name, value) in &arguments.keywords {
            match function {
                "dict" => self.add_item(id, Value::Text(name), value, Flow::ALWAYS),
                _ => self.lose(value),
            }
        }
        let copy = &mut self.heap[id];
        copy.is_open |= arguments.has_more_positional || arguments.has_more_keywords;
        copy.is_unordered |= !matches!(function, "list" | "tuple" | "dict");
        Value::Collection(id)
    }

    fn is_instance(&self, value: Value, class: Value) -> Flow {
        let own = match value {
            Value::Text(_) | Value::SomeText => "str",
            Value::None | Value::Function(_) | Value::Module(_) | Value::Bound(_) => "",
            Value::Class(_) => "type",
            Value::Collection(id) => match self.heap[id].kind {
                CollectionKind::Tuple => "tuple",
                CollectionKind::Dict => "dict",
                CollectionKind::List => "list",
            },
            Value::Instance(scope) => {
                let order = self.class_of(scope).map(|id| &self.heap[id].order);
                return match class {
                    Value::Class(id) if order.is_some_and(|it| it.contains(&Base::Own(id))) => {
                        Flow::ALWAYS
                    }
                    _ => Flow::MAYBE,
                };
            }
            _ => return Flow::MAYBE,
        };
        match class {
            Value::Collection(id) => match self.heap[id].exact() {
                Some(classes) => {
                    let flat = classes.map(|it| {
                        if matches!(it, Value::Collection(_)) { Value::Unknown } else { it }
                    });
                    flat.fold(Flow::NEVER, |any, class| any | self.is_instance(value, class))
                }
                None => Flow::MAYBE,
            },
            Value::Stdlib(name) => match self.heap.text(name).strip_prefix("builtins.") {
                // A set or a generator is kept as a list.
                Some("list" | "set" | "frozenset") if own == "list" => Flow::MAYBE,
                Some(
                    name @ ("str" | "bytes" | "tuple" | "list" | "set" | "dict" | "type" | "int"
                    | "bool"),
                ) => (name == own).into(),
                _ => Flow::MAYBE,
            },
            _ => Flow::MAYBE,
        }
    }

    /// A method of a string, a path, a collection or a namespace.
    pub(super) fn call_builtin_method(
        &mut self,
        (owner, name): (Value, Value),
        arguments: Arguments,
    ) -> Value {
        let Value::Text(name) = name else { return Value::Unknown };
        let method = Name::from(self.heap.text(name));
        let known = match owner {
            Value::Text(text) => {
                self.call_text_method(text, &method, &arguments).or(Some(Value::Unknown))
            }
            Value::Path(_) => self.call_path_method(owner, &method, &arguments),
            Value::Collection(id) => self.call_collection_method(id, &method, &arguments),
            Value::Names(_) | Value::CallerNames => {
                self.call_names_method(owner, &method, &arguments)
            }
            // `@name.setter` leaves the property as it is read.
            Value::Descriptor(..) => Some(owner),
            // `functools.wraps(owner)`.
            _ => Some(self.wrap(arguments.at(0), owner)),
        };
        if known.is_none_or(|value| value == Value::Unknown) {
            self.may_raise_anything();
        }
        known.unwrap_or_else(|| {
            arguments.values().chain([owner]).for_each(|value| self.lose(value));
            Value::Unknown
        })
    }
}
