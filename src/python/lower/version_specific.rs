//! Expressions and names that some Pythons cannot evaluate.

use ruff_python_ast::{Expr, ExprBinOp, ExprCall, ExprContext, ExprName, ExprSubscript, Operator};
use ruff_text_size::{Ranged, TextSize};

use super::Lowerer;
use super::scope::Qualified;
use crate::dotted;
use crate::python::program::{Index, Op};
use crate::python::{Guard, Name, Timing, UseKind, VersionSpecificUse, stdlib};
use crate::targets::{Python, Targets};

const fn since(minor: u8) -> Targets {
    Targets::since(Python::three(minor))
}

impl Lowerer<'_> {
    /// Records something that fails outside `supported`.
    fn version_specific(
        &mut self,
        kind: UseKind,
        what: Name,
        supported: Targets,
        bound_on: Targets,
        start: TextSize,
    ) {
        let when = self.context.when;
        let mut fails_on = (when.holds.possible & bound_on) - supported;
        if self.context.in_annotation {
            // From 3.14 an annotation is evaluated only when something asks for it.
            fails_on = fails_on - since(14);
        }
        if fails_on.is_empty() || when.timing == Timing::Typing {
            return;
        }
        let is_caught = self.context.handled || when.guard == Guard::Handled;
        let unguarded = if is_caught { Targets::NONE } else { when.holds.certain };
        let repeats = |earlier: &VersionSpecificUse| {
            (&earlier.what, earlier.kind, earlier.fails_on, earlier.unguarded, earlier.timing)
                == (&what, kind, fails_on, unguarded, when.timing)
        };
        let all = &self.source.version_specific;
        let recent = all.len().saturating_sub(8);
        let index = all[recent..].iter().position(repeats).map_or(all.len(), |at| recent + at);
        if index == all.len() {
            let (site, timing) = (self.site(start), when.timing);
            let used =
                VersionSpecificUse { kind, what, supported, fails_on, unguarded, timing, site };
            self.source.version_specific.push(used);
        }
        self.mark_line(start);
        self.emit(Op::VersionSpecific(Index::new(index)));
    }

    fn evaluated_type(
        &mut self,
        what: Name,
        supported: Targets,
        bound_on: Targets,
        start: TextSize,
    ) {
        let kind =
            if self.context.in_annotation { UseKind::Annotation } else { UseKind::Expression };
        self.version_specific(kind, what, supported, bound_on, start);
    }

    pub(super) fn note_stdlib_name(&mut self, chain: &Expr, qualified: &Qualified) {
        let Some((name, supported)) = stdlib::restricted_name(&qualified.name) else { return };
        if chain.as_attribute_expr().is_some_and(|attribute| attribute.ctx == ExprContext::Store) {
            self.source.patched.push(name.into());
        }
        // Where the whole module is lacking, its import has failed already.
        let imported = stdlib::module(dotted::top_level(name)).unwrap_or(Targets::ALL);
        self.version_specific(
            UseKind::Name,
            name.into(),
            supported,
            qualified.bound_on & imported,
            chain.start(),
        );
    }

    pub(super) fn note_new_builtin(&mut self, name: &ExprName) {
        let supported = match name.id.as_str() {
            "ExceptionGroup" | "BaseExceptionGroup" => since(11),
            "EncodingWarning" | "aiter" | "anext" => since(10),
            _ => return,
        };
        if self.scope.meaning(&name.id).is_none() && !self.has_star_import {
            self.version_specific(
                UseKind::Name,
                name.id.as_str().into(),
                supported,
                Targets::ALL,
                name.start(),
            );
        }
    }

    /// `list[int]`.
    pub(super) fn note_generic(&mut self, subscript: &ExprSubscript) {
        let Some(class) = self.scope.qualified(&subscript.value, true) else { return };
        let Some(supported) = subscriptable(&class.name) else { return };
        let builtin = class.name.strip_prefix("builtins.");
        // A star import may have replaced a builtin.
        if builtin.is_some() && self.has_star_import && !self.context.in_annotation {
            return;
        }
        let what = [builtin.unwrap_or(&class.name), "[...]"].into_iter().collect();
        self.evaluated_type(what, supported, class.bound_on, subscript.start());
    }

    /// `X | Y`, between types.
    pub(super) fn note_union(&mut self, operation: &ExprBinOp) {
        if operation.op != Operator::BitOr {
            return;
        }
        let sides = [&*operation.left, &*operation.right];
        let is_quoted = |side: &Expr| side.is_string_literal_expr();
        let is_plain = |side: &Expr| {
            let is_builtin = |name: Name| name.starts_with("builtins.");
            side.is_literal_expr() || self.scope.watched(side).is_some_and(is_builtin)
        };
        if sides.into_iter().any(is_quoted) && sides.into_iter().all(is_plain) {
            let what = Name::const_new("\"X\" | Y");
            self.evaluated_type(what, Targets::NONE, Targets::ALL, operation.start());
        } else if self.context.in_annotation
            || sides.iter().any(|side| self.is_surely_a_type(side))
                && !sides.iter().any(|side| side.is_call_expr())
        {
            self.evaluated_type(
                Name::const_new("X | Y"),
                since(10),
                Targets::ALL,
                operation.start(),
            );
        }
    }

    fn is_surely_a_type(&self, expr: &Expr) -> bool {
        let class = expr.as_subscript_expr().map_or(expr, |generic| &generic.value);
        let is_type = |name: Name| match name.split_once('.') {
            Some(("builtins", name)) => matches!(
                name,
                "int" | "float" | "str" | "bytes" | "bool" | "list" | "dict" | "set" | "tuple"
            ),
            Some(("typing", _)) => true,
            _ => false,
        };
        expr.is_none_literal_expr() || self.scope.watched(class).is_some_and(is_type)
    }

    /// `dataclass(slots=True)`.
    pub(super) fn note_keywords(&mut self, call: &ExprCall, callee: &str) {
        for keyword in &call.arguments.keywords {
            let Some(name) = &keyword.arg else { continue };
            let Some(supported) = takes_keyword(callee, name) else { continue };
            let Some(function) = self.scope.qualified(&call.func, true) else { continue };
            let what = [callee, "(", name, "=...)"].into_iter().collect();
            self.version_specific(
                UseKind::Keyword,
                what,
                supported,
                function.bound_on,
                keyword.start(),
            );
        }
    }
}

/// The Pythons on which a function takes a keyword, for those that are often used at import time.
fn takes_keyword(function: &str, keyword: &str) -> Option<Targets> {
    Some(since(match (function, keyword) {
        ("dataclasses.dataclass", "slots" | "kw_only" | "match_args")
        | ("dataclasses.field", "kw_only") => 10,
        ("dataclasses.dataclass", "weakref_slot") => 11,
        ("typing.TypeVar", "infer_variance") => 12,
        ("typing.TypeVar" | "typing.ParamSpec" | "typing.TypeVarTuple", "default") => 13,
        _ => return None,
    }))
}

/// The Pythons on which a class of the standard library takes a subscript.
fn subscriptable(class: &str) -> Option<Targets> {
    let minor = match class.rsplit_once('.')? {
        ("builtins", "list" | "dict" | "set" | "frozenset" | "tuple" | "type")
        | ("collections", "deque" | "defaultdict" | "OrderedDict" | "Counter" | "ChainMap")
        | ("collections.abc", _)
        | ("contextlib", "AbstractContextManager" | "AbstractAsyncContextManager")
        | ("re", "Pattern" | "Match")
        | ("os", "PathLike")
        | ("queue", "Queue" | "LifoQueue" | "PriorityQueue" | "SimpleQueue")
        | ("asyncio", "Future" | "Task" | "Queue")
        | ("concurrent.futures", "Future")
        | ("subprocess", "Popen" | "CompletedProcess")
        | ("functools", "partial")
        | ("weakref", "ref" | "WeakSet" | "WeakKeyDictionary" | "WeakValueDictionary") => 9,
        ("logging", "LoggerAdapter" | "StreamHandler") => 11,
        ("array", "array") | ("csv", "DictReader" | "DictWriter") => 12,
        _ => return None,
    };
    Some(since(minor))
}
