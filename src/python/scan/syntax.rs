//! Syntax that the oldest known Python lacks.

use ruff_python_parser::{UnsupportedSyntaxError, UnsupportedSyntaxErrorKind as Kind};

use super::Scanner;
use crate::python::{Hazard, HazardKind, Name, Timing};
use crate::targets::{Python, Targets};

impl Scanner<'_> {
    /// Keeps the first use of each kind. No condition guards syntax: the whole file is compiled.
    pub(super) fn note_newer_syntax(&mut self, uses: &[UnsupportedSyntaxError]) {
        for found in uses {
            let Some((what, minor)) = introduced(found.kind) else { continue };
            if self.source.hazards.iter().all(|hazard| hazard.what != what) {
                let supported = Targets::since(Python::three(minor));
                let site = self.site(found.range.start());
                let (kind, what, timing) =
                    (HazardKind::Syntax, Name::const_new(what), Timing::ImportTime);
                self.source.hazards.push(Hazard {
                    kind,
                    what,
                    supported,
                    fails_on: !supported,
                    timing,
                    site,
                });
            }
        }
    }
}

/// The parser keeps its own table of these private.
fn introduced(kind: Kind) -> Option<(&'static str, u8)> {
    Some(match kind {
        Kind::Walrus => ("an assignment expression (`:=`)", 8),
        Kind::PositionalOnlyParameter => ("a positional-only parameter (`/`)", 8),
        Kind::StarTuple(_) => ("unpacking without parentheses in `return` or `yield`", 8),
        Kind::UnparenthesizedNamedExpr(_) => ("`:=` without parentheses in a set or an index", 9),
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
