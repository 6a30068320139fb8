//! The values that a script works with, and its variables.

use std::collections::BTreeMap;
use std::rc::Rc;

use ruff_python_ast::{ExprLambda, StmtFunctionDef};
use rustc_hash::FxHashMap;

use super::Script;
use crate::build_config::node::{Node, Value};

#[derive(Clone, Default)]
pub enum Object<'a> {
    #[default]
    Unknown,
    None,
    Bool(bool),
    /// A string or a `Path`. Paths that start at `__file__` are relative to the top folder.
    Text(Rc<str>),
    /// One of two strings, by a condition that cannot be told.
    Either(Rc<str>, Rc<str>),
    File,
    /// An index into the heap, so that every name for a collection sees a change to it.
    List(usize),
    Dict(usize),
    /// A builtin or something imported, by its dotted name.
    Named(Rc<str>),
    /// With the scope that it was defined in.
    Function(&'a StmtFunctionDef, usize),
    Lambda(&'a ExprLambda, usize),
}

/// An object, and the offset at which it was written.
#[derive(Clone, Default)]
pub struct Item<'a> {
    pub object: Object<'a>,
    pub offset: usize,
}

#[derive(Clone, Default)]
pub struct Collection<'a> {
    /// A list's keys are empty. Of two equal keys in a dictionary, the later stands.
    pub entries: Vec<(Rc<str>, Item<'a>)>,
    /// It may hold more than this.
    pub open: bool,
    /// The doubt under which it was made. A change under more may not happen.
    pub doubt: usize,
}

#[derive(Default)]
pub struct Scope<'a> {
    pub names: FxHashMap<&'a str, Item<'a>>,
    pub outer: Option<usize>,
    /// The doubt under which it was entered. An assignment under more may not happen.
    pub doubt: usize,
    /// What the function returns.
    pub result: Option<Item<'a>>,
}

impl<'a> Object<'a> {
    pub fn at(self, offset: usize) -> Item<'a> {
        Item { object: self, offset }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The steps that it costs to handle.
    pub fn weight(&self) -> usize {
        match self {
            Self::Text(text) | Self::Named(text) => text.len() / 8,
            _ => 0,
        }
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::None => Some(false),
            Self::Bool(flag) => Some(*flag),
            Self::Text(text) => Some(!text.is_empty()),
            _ => None,
        }
    }

    pub fn either(one: Self, other: Self) -> Self {
        match (one, other) {
            (Self::Text(one), Self::Text(other)) => Self::Either(one, other),
            _ => Self::Unknown,
        }
    }

    /// A computed string. None that matters is long, and doubling one must not exhaust memory.
    pub fn computed(text: Option<String>) -> Self {
        text.filter(|text| text.len() <= 1024).map_or(Self::Unknown, |text| Self::Text(text.into()))
    }
}

impl<'a> Script<'a> {
    pub(super) fn lookup(&self, name: &str) -> Option<Item<'a>> {
        let mut scopes = std::iter::successors(Some(self.scope), |&at| self.scopes[at].outer);
        scopes.find_map(|at| self.scopes[at].names.get(name).cloned())
    }

    pub(super) fn bind(&mut self, name: &'a str, mut item: Item<'a>) {
        self.spend(1 + name.len() / 8);
        if self.doubt > self.scopes[self.scope].doubt {
            // Either collection may be the one that is changed under this name from now on.
            let earlier = self.scopes[self.scope].names.get(name).cloned().unwrap_or_default();
            self.lose_track(&earlier.object);
            self.lose_track(&item.object);
            item.object = Object::Unknown;
        }
        self.scopes[self.scope].names.insert(name, item);
    }

    /// Follows code in a new scope, and gives what it returns.
    pub(super) fn within(
        &mut self,
        outer: usize,
        follow: impl FnOnce(&mut Self),
    ) -> Option<Item<'a>> {
        let (caller, doubt) = (self.scope, self.doubt);
        self.scopes.push(Scope { outer: Some(outer), doubt, ..Scope::default() });
        self.scope = self.scopes.len() - 1;
        follow(self);
        let result = self.scopes[self.scope].result.take();
        (self.scope, self.doubt) = (caller, doubt);
        result
    }

    pub(super) fn allocate(&mut self) -> usize {
        self.heap.push(Collection { doubt: self.doubt, ..Collection::default() });
        self.heap.len() - 1
    }

    pub(super) fn new_list(&mut self, items: impl IntoIterator<Item = Item<'a>>) -> Object<'a> {
        let list = self.allocate();
        for item in items {
            self.insert(list, "", item);
        }
        Object::List(list)
    }

    pub(super) fn insert(&mut self, collection: usize, key: &str, mut item: Item<'a>) {
        if self.doubt > self.heap[collection].doubt {
            item.object = Object::Unknown;
        }
        if self.spend(4 + key.len() / 8 + item.object.weight()) {
            self.heap[collection].entries.push((key.into(), item));
        }
    }

    /// Adds all that another collection holds.
    pub(super) fn extend(&mut self, collection: usize, other: &Object<'a>) {
        match other {
            Object::List(other) | Object::Dict(other) if self.fuel > 0 => {
                let other = self.heap[*other].clone();
                self.heap[collection].open |= other.open;
                for (key, item) in other.entries {
                    self.insert(collection, &key, item);
                }
            }
            _ => self.heap[collection].open = true,
        }
    }

    /// Forgets what a collection holds, since code that cannot be followed may change it.
    pub(super) fn lose_track(&mut self, object: &Object<'a>) {
        if let Object::List(collection) | Object::Dict(collection) = object {
            self.heap[*collection] = Collection { open: true, ..Collection::default() };
        }
    }

    /// The items of a list, if there can be no others.
    pub(super) fn items(&mut self, object: &Object<'a>) -> Option<Vec<Item<'a>>> {
        let Object::List(list) = *object else { return None };
        (!self.heap[list].open && self.spend(self.heap[list].entries.len()))
            .then(|| self.heap[list].entries.iter().map(|(_, item)| item.clone()).collect())
    }

    pub(super) fn entry(&mut self, dict: usize, key: &str) -> Option<Item<'a>> {
        let affordable = self.spend(self.heap[dict].entries.len());
        let mut entries = self.heap[dict].entries.iter().filter(|_| affordable);
        affordable.then(|| entries.rfind(|(name, _)| **name == *key))?.map(|(_, item)| item.clone())
    }

    /// An attribute of an extension, which the script may go on to change in place.
    pub(super) fn setting_of(&mut self, extension: usize, name: &str) -> Object<'a> {
        if let Some(setting) = self.entry(extension, name) {
            return setting.object;
        }
        let Collection { open, doubt, .. } = self.heap[extension];
        self.heap.push(Collection { open, doubt, entries: Vec::new() });
        let list = Object::List(self.heap.len() - 1);
        self.heap[extension].entries.push((name.into(), list.clone().at(0)));
        list
    }

    /// An object as a setting, to the few levels that any setting has.
    pub(super) fn freeze(&mut self, item: &Item<'a>, levels: usize) -> Node {
        let place = self.place(item.offset);
        let value = match &item.object {
            Object::None => Value::Absent,
            Object::Bool(flag) => Value::Bool(*flag),
            Object::Text(text) if self.spend(text.len() / 8) => Value::Text(text.clone()),
            // Only the reader of extensions knows this shape.
            Object::Either(one, other) if self.world.is_some() => {
                return place
                    .table([("either".into(), place.list([one, other].map(|it| place.text(it))))]);
            }
            Object::List(at) | Object::Dict(at)
                if levels > 0 && self.spend(4 * self.heap[*at].entries.len()) =>
            {
                let Collection { entries, open, .. } = self.heap[*at].clone();
                let frozen = entries.iter().map(|(key, item)| (key, self.freeze(item, levels - 1)));
                if matches!(item.object, Object::List(_)) {
                    let rest = open.then(|| place.holding(Value::Unknown));
                    Value::List(frozen.map(|(_, node)| node).chain(rest).collect())
                } else {
                    let entries: BTreeMap<_, _> = frozen.map(|(k, v)| (k.to_string(), v)).collect();
                    Value::Table { entries: Rc::new(entries), open }
                }
            }
            _ => Value::Unknown,
        };
        place.holding(value)
    }
}
