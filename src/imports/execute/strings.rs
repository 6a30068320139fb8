//! Strings, as far as they make names and paths.

use super::Executor;
use super::arguments::Arguments;
use super::values::{Symbol, Value};
use crate::python::paths;

impl Executor<'_> {
    pub(super) fn text(&mut self, text: String) -> Value {
        self.steps += text.len() / 16;
        match text.len() <= paths::LONGEST && !self.is_out_of_fuel() {
            true => Value::Text(self.heap.symbol(text)),
            false => Value::SomeText,
        }
    }

    /// A path stays one if it comes first.
    pub(super) fn concatenate(&mut self, parts: &[Value]) -> Value {
        let (mut whole, mut is_path) = (String::new(), false);
        for &part in parts {
            match part {
                Value::Text(text) => whole.push_str(self.heap.text(text)),
                Value::Path(path) if whole.is_empty() => {
                    whole.push_str(self.heap.text(path));
                    is_path = true;
                }
                _ => return Value::SomeText,
            }
            if whole.len() > paths::LONGEST {
                return Value::SomeText;
            }
        }
        match self.text(whole) {
            Value::Text(path) if is_path => Value::Path(path),
            text => text,
        }
    }

    /// Fills each `field` of a template that has no other.
    fn fill(&mut self, template: Symbol, field: &str, values: &[Value]) -> Option<Value> {
        let template = self.heap.text(template).to_owned();
        let pieces: Vec<&str> = template.split(field).collect();
        if pieces.len() != values.len() + 1
            || pieces.iter().any(|piece| piece.contains(&field[..1]))
        {
            return None;
        }
        let mut parts = Vec::new();
        for (index, piece) in pieces.into_iter().enumerate() {
            parts.push(self.text(piece.to_owned()));
            parts.extend(values.get(index));
        }
        Some(self.concatenate(&parts))
    }

    pub(super) fn percent_format(&mut self, template: Symbol, values: Value) -> Option<Value> {
        let values = match values {
            Value::Collection(id) => self.heap[id].exact()?.collect(),
            one => vec![one],
        };
        self.fill(template, "%s", &values)
    }

    /// `None` where the result is not known.
    pub(super) fn call_text_method(
        &mut self,
        owner: Symbol,
        method: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        arguments.count()?;
        let given = &arguments.positional[..];
        match (method, given) {
            ("format", _) => {
                return self.fill(owner, "{}", given).or_else(|| self.fill(owner, "{0}", given));
            }
            ("join", &[Value::Collection(id)]) => {
                let parts = self.heap[id].exact()?.flat_map(|part| [Value::Text(owner), part]);
                let parts: Vec<Value> = parts.skip(1).take(256).collect();
                return (parts.len() < 256).then(|| self.concatenate(&parts));
            }
            ("startswith" | "endswith", &[Value::Collection(id)]) => {
                let options: Vec<Value> = self.heap[id].exact()?.collect();
                let test =
                    |option| self.call_text_method(owner, method, &Arguments::positional([option]));
                let results: Vec<Value> = options.into_iter().map(test).collect::<Option<_>>()?;
                return Some(Value::Bool(results.contains(&Value::Bool(true))));
            }
            _ => {}
        }
        let text = self.heap.text(owner);
        let as_text = |value: &Value| {
            if let Value::Text(it) = *value { Some(self.heap.text(it)) } else { None }
        };
        let texts: Vec<&str> = given.iter().map_while(as_text).collect();
        let parts: Vec<&str> = match (method, &texts[..], &given[texts.len()..]) {
            ("startswith", [start], []) => return Some(Value::Bool(text.starts_with(start))),
            ("endswith", [end], []) => return Some(Value::Bool(text.ends_with(end))),
            ("lower", [], []) => return Some(self.text(text.to_lowercase())),
            ("upper", [], []) => return Some(self.text(text.to_uppercase())),
            ("strip", [], []) => return Some(self.text(text.trim().to_owned())),
            ("replace", [old, new], []) if !old.is_empty() => {
                return Some(self.text(text.replace(old, new)));
            }
            ("split", [], []) => text.split_whitespace().collect(),
            (_, [""], _) => return None,
            ("split", [separator], []) => text.split(separator).collect(),
            ("split", [separator], [Value::Int(most)]) => {
                text.splitn(*most as usize + 1, separator).collect()
            }
            ("rsplit", [separator], [Value::Int(1)]) => {
                text.rsplit_once(separator).map_or(vec![text], |(a, b)| vec![a, b])
            }
            ("partition", [separator], []) => text
                .split_once(separator)
                .map_or(vec![text, "", ""], |(a, b)| vec![a, separator, b]),
            ("rpartition", [separator], []) => text
                .rsplit_once(separator)
                .map_or(vec!["", "", text], |(a, b)| vec![a, separator, b]),
            _ => return None,
        };
        let parts: Vec<String> = parts.into_iter().map(str::to_owned).collect();
        let parts: Vec<Value> = parts.into_iter().map(|part| self.text(part)).collect();
        Some(if method.ends_with("partition") { self.tuple_of(parts) } else { self.list_of(parts) })
    }
}
