//! Syntax that some Pythons lack.

use ruff_python_parser::{UnsupportedSyntaxError, UnsupportedSyntaxErrorKind as Kind};
use ruff_text_size::TextSize;

use super::Lowerer;
use crate::python::{Name, Timing, UseKind, VersionSpecificUse};
use crate::targets::{Python, Targets};

/// Syntax that the parser's own table lacks.
#[derive(Clone, Copy)]
pub enum Unlisted {
    FunctionAnnotation,
    Coroutine,
    FormattedString,
    VariableAnnotation,
    PostponedAnnotations,
    NestedAsyncComprehension,
    SpaceAfterConversion,
}

impl Unlisted {
    pub const COUNT: usize = Self::SpaceAfterConversion as usize + 1;
}

impl Lowerer<'_> {
    pub(super) fn note_newer_syntax(&mut self, uses: &[UnsupportedSyntaxError]) {
        for found in uses {
            let Some((what, minor)) = introduced(found.kind) else { continue };
            // In Python 2 it binds the exception to `B`.
            let also = match found.kind {
                Kind::UnparenthesizedExceptionTypes => Targets::python(Python::TWO),
                _ => Targets::NONE,
            };
            // The parser does not export which of the two it found.
            let is_index = format!("{:?}", found.kind).contains("SequenceIndex");
            let (what, minor) =
                if is_index { ("`:=` without parentheses in an index", 10) } else { (what, minor) };
            self.syntax(what, minor, also, found.range.start());
        }
    }

    pub(super) fn note_syntax(&mut self, syntax: Unlisted, start: TextSize) {
        if std::mem::replace(&mut self.seen_syntax[syntax as usize], true) {
            return;
        }
        let (what, minor) = match syntax {
            Unlisted::FunctionAnnotation => ("a function annotation", 0),
            Unlisted::Coroutine => ("`async def`", 5),
            Unlisted::FormattedString => ("an f-string", 6),
            Unlisted::VariableAnnotation => ("a variable annotation", 6),
            Unlisted::PostponedAnnotations => ("`from __future__ import annotations`", 7),
            Unlisted::NestedAsyncComprehension => ("an `async for` in a nested comprehension", 11),
            Unlisted::SpaceAfterConversion => ("a space after `!r` or `!s` in an f-string", 12),
        };
        self.syntax(what, minor, Targets::NONE, start);
    }

    /// Keeps the first use of each kind. No condition guards syntax: the whole file is compiled.
    fn syntax(&mut self, what: &'static str, minor: u8, also_on: Targets, start: TextSize) {
        if self.source.version_specific.iter().all(|used| used.what != what) {
            let supported = Targets::since(Python::three(minor));
            let used = VersionSpecificUse {
                kind: UseKind::Syntax,
                what: Name::const_new(what),
                supported,
                fails_on: !supported - also_on,
                unguarded: Targets::ALL,
                timing: Timing::ImportTime,
                site: self.site(start),
            };
            self.source.version_specific.push(used);
        }
    }
}

/// The parser keeps its own table of these private.
fn introduced(kind: Kind) -> Option<(&'static str, u8)> {
    Some(match kind {
        Kind::Walrus => ("an assignment expression (`:=`)", 8),
        Kind::PositionalOnlyParameter => ("a positional-only parameter (`/`)", 8),
        Kind::StarTuple(_) => ("unpacking without parentheses in `return` or `yield`", 8),
        Kind::UnparenthesizedNamedExpr(_) => ("`:=` without parentheses in a set", 9),
        Kind::RelaxedDecorator(_) => ("an arbitrary expression as a decorator", 9),
        Kind::ParenthesizedContextManager => ("a `with` of several items in parentheses", 9),
        Kind::UnparenthesizedUnpackInFor => ("unpacking without parentheses in `for`", 9),
        Kind::Match => ("a `match` statement", 10),
        Kind::ExceptStar => ("`except*`", 11),
        Kind::StarExpressionInIndex => ("unpacking in an index", 11),
        Kind::StarAnnotation => ("unpacking in an annotation", 11),
        Kind::TypeParameterList => ("a type parameter list", 12),
        Kind::TypeAliasStatement => ("a `type` statement", 12),
        Kind::Pep701FString(_) => {
            ("a reused quote, backslash, comment or line break in an f-string's field", 12)
        }
        Kind::TypeParamDefault => ("a default for a type parameter", 13),
        Kind::UnparenthesizedExceptionTypes => ("`except A, B` without parentheses", 14),
        Kind::TemplateStrings => ("a template string", 14),
        Kind::LazyImportStatement => ("a `lazy import`", 15),
        Kind::UnpackingInComprehension(_) => ("unpacking in a comprehension", 15),
        // Removed in 3.8, so a parse as 3.7 never reports it.
        Kind::ParenthesizedKeywordArgumentName => return None,
    })
}
