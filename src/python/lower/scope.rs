//! What names mean, so that `import_module` or `sys.modules` is seen under any alias.

use ruff_python_ast::Expr;
use rustc_hash::FxHashMap;

use super::conditions::Condition;
use crate::dotted;
use crate::python::{Anchor, Name, stdlib};
use crate::targets::Targets;

#[derive(Clone)]
pub enum Meaning {
    Imported(Qualified),
    /// A flag such as `PY2 = sys.version_info[0] == 2`.
    Flag(Condition),
    Other,
}

/// A dotted name that starts at an import or a builtin.
#[derive(Clone)]
pub struct Qualified {
    pub anchor: Anchor,
    pub name: Name,
    /// It starts at a module that lowering understands.
    pub watched: bool,
    /// Where the binding certainly ran.
    pub bound_on: Targets,
}

#[derive(Default)]
pub struct Scope<'a> {
    meanings: FxHashMap<&'a str, Meaning>,
    /// What each binding replaced, to put back when its scope ends.
    replaced: Vec<(&'a str, Option<Meaning>)>,
}

impl<'a> Scope<'a> {
    pub fn bind(&mut self, name: &'a str, meaning: Meaning) {
        let matters = !matches!(meaning, Meaning::Other)
            || is_watched_builtin(name)
            || self.meanings.contains_key(name);
        if matters {
            self.replaced.push((name, self.meanings.insert(name, meaning)));
        }
    }

    pub fn meaning(&self, name: &str) -> Option<&Meaning> {
        self.meanings.get(name)
    }

    pub fn mark(&self) -> usize {
        self.replaced.len()
    }

    pub fn restore(&mut self, mark: usize) {
        for (name, previous) in self.replaced.drain(mark..).rev() {
            match previous {
                Some(meaning) => self.meanings.insert(name, meaning),
                None => self.meanings.remove(name),
            };
        }
    }

    /// `importlib.import_module` for `il.import_module`, after `import importlib as il`.
    pub fn qualified(&self, expr: &Expr, watched_only: bool) -> Option<Qualified> {
        match expr {
            Expr::Name(name) => match self.meanings.get(name.id.as_str()) {
                Some(Meaning::Imported(known)) => {
                    (known.watched || !watched_only).then(|| known.clone())
                }
                Some(_) => None,
                None => builtin(&name.id),
            },
            Expr::Attribute(attribute) => {
                let mut base = self.qualified(&attribute.value, watched_only)?;
                if !base.name.is_empty() {
                    base.name.push('.');
                }
                base.name.push_str(&attribute.attr);
                Some(base)
            }
            Expr::Call(call) => {
                let written = call.arguments.args.first()?.as_string_literal_expr()?.value.to_str();
                let name = match self.watched(&call.func)?.as_str() {
                    "importlib.import_module" => written,
                    "builtins.__import__" if call.arguments.len() == 1 => {
                        dotted::top_level(written)
                    }
                    _ => return None,
                };
                let watched = is_watched_module(name);
                let is_wanted = dotted::is_valid(name) && (watched || !watched_only);
                is_wanted.then(|| Qualified {
                    anchor: Anchor::Absolute,
                    name: name.into(),
                    watched,
                    bound_on: Targets::NONE,
                })
            }
            _ => None,
        }
    }

    /// The full name of something from the standard library.
    pub fn watched(&self, expr: &Expr) -> Option<Name> {
        self.qualified(expr, true).map(|qualified| qualified.name)
    }

    pub fn is(&self, expr: &Expr, name: &str) -> bool {
        self.watched(expr).is_some_and(|found| found == name)
    }
}

pub fn is_watched_module(name: &str) -> bool {
    let top_level = dotted::top_level(name);
    matches!(top_level, "six" | "typing_extensions") || stdlib::module(top_level).is_some()
}

fn builtin(id: &str) -> Option<Qualified> {
    let name = match id {
        "__builtins__" => Name::const_new("builtins"),
        _ if is_watched_builtin(id) => ["builtins.", id].into_iter().collect(),
        _ => return None,
    };
    Some(Qualified { anchor: Anchor::Absolute, name, watched: true, bound_on: Targets::ALL })
}

#[rustfmt::skip]
fn is_watched_builtin(name: &str) -> bool {
    matches!(
        name,
        "__import__" | "exit" | "quit"
            | "list" | "dict" | "set" | "frozenset" | "tuple" | "type" | "int" | "float" | "str" | "bytes" | "bool"
            | "ExceptionGroup" | "BaseExceptionGroup" | "EncodingWarning" | "aiter" | "anext"
    )
}
