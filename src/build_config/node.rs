//! One shape for settings, whether they come from TOML, `setup.cfg` or the arguments of `setup()`.

use std::collections::BTreeMap;
use std::rc::Rc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// A byte in a document. The member is empty for a default that nobody wrote.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub member: Rc<str>,
    pub offset: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub value: Value,
    pub place: Place,
}

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Absent,
    /// Set, to something that only running the build would tell.
    Unknown,
    Bool(bool),
    Text(Rc<str>),
    List(Rc<[Node]>),
    /// An open table may have more keys than these.
    Table {
        entries: Rc<BTreeMap<String, Node>>,
        open: bool,
    },
}

impl Place {
    pub fn holding(&self, value: Value) -> Node {
        Node { value, place: self.clone() }
    }

    pub fn text(&self, text: &str) -> Node {
        self.holding(Value::Text(text.into()))
    }

    pub fn table(&self, entries: impl IntoIterator<Item = (String, Node)>) -> Node {
        self.holding(Value::Table { entries: Rc::new(entries.into_iter().collect()), open: false })
    }

    pub fn list(&self, items: impl IntoIterator<Item = Node>) -> Node {
        self.holding(Value::List(items.into_iter().collect()))
    }
}

impl Node {
    /// The error is the parser's reason and where it stopped.
    pub fn from_toml(member: &str, bytes: &[u8]) -> Result<Node, (String, Place)> {
        let member: Rc<str> = member.into();
        let at = |offset| Place { member: member.clone(), offset };
        let text = str::from_utf8(bytes)
            .map_err(|error| ("it is not UTF-8".to_owned(), at(error.valid_up_to())))?;
        let table = DeTable::parse(text).map_err(|error| {
            (error.message().to_owned(), at(error.span().map_or(0, |span| span.start)))
        })?;
        Ok(convert(&Spanned::new(0..0, DeValue::Table(table.into_inner())), &member))
    }

    /// The value at a dotted path of keys.
    pub fn get(&self, keys: &str) -> Node {
        keys.split('.').fold(self.clone(), |node, key| match &node.value {
            Value::Table { entries, open } => match entries.get(key) {
                Some(found) => found.clone(),
                None if *open => node.place.holding(Value::Unknown),
                None => Node::default(),
            },
            Value::Unknown => node,
            _ => Node::default(),
        })
    }

    pub fn or(self, fallback: Node) -> Node {
        if self.is_set() { self } else { fallback }
    }

    pub fn is_set(&self) -> bool {
        !matches!(self.value, Value::Absent)
    }

    /// Nothing about it or its direct items is left to run time.
    pub fn is_known(&self) -> bool {
        let is_known = |node: &Node| !matches!(node.value, Value::Unknown);
        match &self.value {
            Value::List(items) => items.iter().all(is_known),
            Value::Table { entries, open } => !open && entries.values().all(is_known),
            _ => is_known(self),
        }
    }

    pub fn flag(&self) -> Option<bool> {
        match &self.value {
            Value::Bool(flag) => Some(*flag),
            Value::Text(text) => Some(matches!(&*text.to_lowercase(), "1" | "true" | "yes")),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A list's items. Most settings take one item in place of a list.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            Value::Absent => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// The items that are text, each with its place.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &Place)> {
        self.items().iter().filter_map(|item| Some((item.text()?, &item.place)))
    }

    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.texts().map(|(text, _)| text)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Node)> {
        let entries = match &self.value {
            Value::Table { entries, .. } => Some(entries.iter()),
            _ => None,
        };
        entries.into_iter().flatten().map(|(key, node)| (key.as_str(), node))
    }
}

/// The parser bounds the depth.
fn convert(spanned: &Spanned<DeValue<'_>>, member: &Rc<str>) -> Node {
    let place = Place { member: member.clone(), offset: spanned.span().start };
    match spanned.get_ref() {
        DeValue::String(text) => place.text(text),
        DeValue::Boolean(flag) => place.holding(Value::Bool(*flag)),
        DeValue::Array(items) => place.list(items.iter().map(|item| convert(item, member))),
        DeValue::Table(table) => place.table(
            table.iter().map(|(key, value)| (key.get_ref().to_string(), convert(value, member))),
        ),
        _ => place.holding(Value::Unknown),
    }
}
