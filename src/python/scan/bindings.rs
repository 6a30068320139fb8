//! The names that a module binds and exports.

use ruff_python_ast::{Expr, ExprCall};

use super::conditions::{Condition, elements, evaluate, last_name, string};
use super::scope::Meaning;
use super::{Block, Scanner};
use crate::python::{Binding, Exports, Name, Timing, Value};
use crate::targets::Truth;

impl<'a> Scanner<'a> {
    pub(super) fn bind(&mut self, name: &'a str, value: Value, meaning: Meaning) {
        let typing_only = self.context.when.timing == Timing::Typing;
        self.scope.bind(name, meaning);
        let is_local = self.context.block != Block::Module && !self.globals.contains(&name);
        // What is bound under `__main__` is never there to import.
        if is_local || self.context.when.timing == Timing::Main {
            return;
        }
        let is_fallback = self.context.when.holds != Truth::TRUE
            || self.context.when.timing != Timing::ImportTime;
        match self.bindings.get_mut(name) {
            // `x = None` in a handler does not say what `x` is.
            Some((earlier, only_typed)) if is_fallback => {
                *only_typed &= typing_only;
                if *earlier == Value::Literal {
                    *earlier = value;
                }
            }
            _ => drop(self.bindings.insert(name, (value, typing_only))),
        }
    }

    pub(super) fn unbind(&mut self, name: &str) {
        if self.context.block == Block::Module && self.context.when.certain() == Truth::TRUE.certain
        {
            self.bindings.remove(name);
        }
    }

    pub(super) fn assign(&mut self, target: &'a Expr, value: &'a Expr) {
        self.note_replacement(target, value);
        let Expr::Name(name) = target else { return self.expression(target) };
        if self.context.block == Block::Module {
            match name.id.as_str() {
                "__all__" => {
                    self.source.exports = self
                        .source
                        .exports
                        .take()
                        .filter(|_| self.context.when.holds != Truth::TRUE);
                    self.add_exports(value);
                }
                "__lazy_modules__" => self
                    .lazy_modules
                    .extend(elements(value).into_iter().flatten().filter_map(string)),
                "__getattr__" => self.source.open_namespace = true,
                _ => {}
            }
        }
        let is_literal =
            value.is_literal_expr() || elements(value).is_some() || value.is_dict_expr();
        let meaning = self.meaning_of(&name.id, value);
        self.bind(&name.id, if is_literal { Value::Literal } else { Value::Other }, meaning);
    }

    fn meaning_of(&self, name: &str, value: &Expr) -> Meaning {
        let is_unconditional = self.context.when.holds == Truth::TRUE;
        if let Some(mut alias) = self.scope.qualified(value, !self.detail.attributes) {
            alias.bound_on &= self.context.when.holds.certain;
            return Meaning::Imported(alias);
        }
        match (value, self.scope.meaning(name)) {
            // After `except ImportError: x = None`, any use of `x` still means the module.
            (Expr::NoneLiteral(_), Some(earlier @ Meaning::Imported(_))) if !is_unconditional => {
                earlier.clone()
            }
            // A flag that is set in a branch, or set twice, may hold either value.
            (Expr::Compare(_) | Expr::BoolOp(_) | Expr::UnaryOp(_) | Expr::Call(_), None)
                if is_unconditional =>
            {
                Some(evaluate(value, &self.scope))
                    .filter(|flag| *flag != Condition::UNKNOWN)
                    .map_or(Meaning::Other, Meaning::Flag)
            }
            _ => Meaning::Other,
        }
    }

    /// `__all__ += [...]` and `__all__.extend([...])`.
    pub(super) fn extend_exports(&mut self, target: &Expr, value: &Expr) {
        if is_exports(target) {
            self.add_exports(value);
        }
    }

    fn add_exports(&mut self, mut value: &Expr) {
        while let Expr::BinOp(sum) = value {
            self.add_exports(&sum.right);
            value = &sum.left;
        }
        let exports = self.source.exports.get_or_insert_with(Exports::default);
        for element in elements(value).unwrap_or(std::slice::from_ref(value)) {
            match string(element) {
                Some(name) => exports.names.push(name.into()),
                None => exports.computed = true,
            }
        }
    }

    /// Calls that add to `__all__`, or bind names that cannot be listed.
    pub(super) fn note_namespace_call(&mut self, call: &ExprCall, callee: Option<&str>) {
        let first = call.arguments.args.first();
        let at_module_level = self.context.block == Block::Module;
        self.source.open_namespace |= match callee {
            Some("builtins.globals") => true,
            Some("builtins.locals" | "builtins.vars") => {
                first.is_none() && self.context.when.timing == Timing::ImportTime
            }
            Some("builtins.exec" | "builtins.setattr") => at_module_level,
            // A helper that is handed the module's name may fill or replace the module.
            _ => {
                let names_the_module =
                    first.and_then(Expr::as_name_expr).is_some_and(|name| name.id == "__name__");
                let only_labels = || {
                    last_name(&call.func)
                        .is_some_and(|name| name.ends_with("ogger") || name == "version")
                };
                at_module_level && callee.is_none() && names_the_module && !only_labels()
            }
        };
        if let (Expr::Attribute(method), Some(first)) = (&*call.func, first)
            && matches!(method.attr.as_str(), "extend" | "append")
        {
            self.extend_exports(&method.value, first);
        }
    }

    pub(super) fn finish_bindings(&mut self) {
        let binding =
            |(&name, &(value, typing_only))| Binding { name: Name::from(name), value, typing_only };
        self.source.bindings = self.bindings.iter().map(binding).collect();
        self.source.bindings.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    }
}

fn is_exports(expr: &Expr) -> bool {
    expr.as_name_expr().is_some_and(|name| name.id == "__all__")
}
