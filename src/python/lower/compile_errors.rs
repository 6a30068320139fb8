//! What the parser accepts and Python's compiler refuses.

use std::cell::Cell;

use ruff_python_ast::{Expr, Keyword, PythonVersion, Stmt};
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
    SemanticSyntaxErrorKind as Kind,
};
use ruff_text_size::{TextRange, TextSize};

use super::syntax::Unlisted;
use super::{Block, Context, Lowerer};
use crate::python::program::Traits;

#[derive(Default)]
pub struct CompileErrors {
    checker: SemanticSyntaxChecker,
    pub first: Option<(String, TextSize)>,
}

/// Where a node stands. What lowering does not track is answered so that nothing is refused.
struct Position<'a> {
    text: &'a str,
    context: Context,
    is_async: bool,
    found: Cell<Option<Box<SemanticSyntaxError>>>,
}

impl Lowerer<'_> {
    pub(super) fn check_statement(&mut self, stmt: &Stmt) {
        // At the top, the checker must see every statement to know where `from __future__` ends.
        let is_plain =
            matches!(stmt, Stmt::Assign(_) | Stmt::Expr(_) | Stmt::If(_) | Stmt::Return(_));
        if !is_plain || self.context.block != Block::Function {
            self.check(|checker, position| checker.visit_stmt(stmt, position));
        }
    }

    pub(super) fn check_expression(&mut self, expr: &Expr) {
        let may_be_refused = match expr {
            Expr::Call(call) => may_repeat(&call.arguments.keywords),
            Expr::Tuple(tuple) => tuple.ctx.is_store(),
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) | Expr::Generator(_) => true,
            Expr::Yield(_) | Expr::YieldFrom(_) | Expr::Await(_) | Expr::Lambda(_) => true,
            _ => false,
        };
        if may_be_refused {
            self.check(|checker, position| checker.visit_expr(expr, position));
        }
    }

    fn check(&mut self, visit: impl FnOnce(&mut SemanticSyntaxChecker, &Position<'_>)) {
        let is_async = self.traits.contains(Traits::ASYNC);
        let position =
            Position { text: self.text, context: self.context, is_async, found: Cell::new(None) };
        visit(&mut self.compile_errors.checker, &position);
        let Some(error) = position.found.take() else { return };
        match error.kind {
            Kind::AsyncComprehensionInSyncComprehension(_) => {
                self.note_syntax(Unlisted::NestedAsyncComprehension, error.range.start());
            }
            // Some Pythons compile these.
            Kind::WriteToDebug(_) | Kind::InvalidExpression(..) | Kind::InvalidStarExpression => {}
            _ => {
                self.compile_errors.first.get_or_insert((error.to_string(), error.range.start()));
            }
        }
    }
}

/// The checker makes a set for each call, which a few comparisons can save.
fn may_repeat(keywords: &[Keyword]) -> bool {
    const FEW: usize = 32;
    let name = |at: usize| keywords[at].arg.as_deref();
    keywords.len() > FEW || (1..keywords.len()).any(|at| (0..at).any(|it| name(it) == name(at)))
}

impl SemanticSyntaxContext for Position<'_> {
    fn future_annotations_or_stub(&self) -> bool {
        false
    }

    fn lazy_import_context(&self) -> Option<LazyImportContext> {
        None
    }

    fn python_version(&self) -> PythonVersion {
        PythonVersion::PY310
    }

    fn source(&self) -> &str {
        self.text
    }

    fn global(&self, _: &str) -> Option<TextRange> {
        None
    }

    fn has_nonlocal_binding(&self, _: &str) -> bool {
        true
    }

    fn in_async_context(&self) -> bool {
        self.is_async
    }

    fn in_await_allowed_context(&self) -> bool {
        self.in_function_scope()
    }

    fn in_yield_allowed_context(&self) -> bool {
        self.in_function_scope()
    }

    fn in_sync_comprehension(&self) -> bool {
        self.context.in_plain_comprehension
    }

    fn in_class_body_comprehension(&self) -> bool {
        false
    }

    fn in_module_scope(&self) -> bool {
        self.context.block == Block::Module
    }

    fn in_function_scope(&self) -> bool {
        self.context.block == Block::Function
    }

    fn in_generator_context(&self) -> bool {
        self.context.in_plain_comprehension
    }

    fn in_notebook(&self) -> bool {
        false
    }

    fn report_semantic_error(&self, error: SemanticSyntaxError) {
        self.found.set(Some(Box::new(error)));
    }

    fn in_loop_context(&self) -> bool {
        self.context.in_loop
    }

    fn is_bound_parameter(&self, _: &str) -> bool {
        false
    }
}
