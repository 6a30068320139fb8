//! Branches, handlers and early exits: what decides whether a statement runs.

use ruff_python_ast::visitor::{Visitor, walk_pattern};
use ruff_python_ast::{
    ExceptHandler, Expr, Pattern, Stmt, StmtFor, StmtIf, StmtMatch, StmtTry, StmtWhile, StmtWith,
};

use super::conditions::{Condition, asks_for_presence, elements, evaluate, last_name};
use super::scope::Meaning;
use super::{Block, Context, Lowerer};
use crate::dotted;
use crate::python::program::{Index, Op};
use crate::python::{Anchor, Guard, Timing, guesses, stdlib};
use crate::targets::{Targets, Truth};

impl<'a> Lowerer<'a> {
    /// The context of code that runs only if a condition holds.
    pub(super) fn branch(&self, condition: Condition) -> Context {
        let never = |truth: Truth| truth.possible.is_empty();
        let (timing, truth) = match condition {
            Condition { imported, .. } if !never(imported) => (Timing::ImportTime, imported),
            Condition { run_as_main, .. } if !never(run_as_main) => (Timing::Main, run_as_main),
            Condition { type_checked, .. } => (Timing::Typing, type_checked),
        };
        let mut context = self.timed(timing);
        context.when.holds = context.when.holds & truth;
        context
    }

    pub(super) fn maybe(&mut self, lower: impl FnOnce(&mut Self)) {
        self.within(self.branch(Condition::UNKNOWN), lower);
    }

    fn suite(&mut self, body: &'a [Stmt]) {
        self.block(|lowerer| lowerer.statements(body));
    }

    fn loop_context(&self) -> Context {
        Context { in_loop: true, ..self.branch(Condition::UNKNOWN) }
    }

    pub(super) fn for_statement(&mut self, stmt: &'a StmtFor) {
        self.expression(&stmt.iter);
        self.emit(Op::For);
        let body = self.open_block();
        self.store(&stmt.target);
        self.within(self.loop_context(), |lowerer| lowerer.statements(&stmt.body));
        self.close_block(body);
        self.maybe(|lowerer| lowerer.suite(&stmt.orelse));
    }

    pub(super) fn while_statement(&mut self, stmt: &'a StmtWhile) {
        self.emit(Op::While);
        self.block(|lowerer| lowerer.expression(&stmt.test));
        self.within(self.loop_context(), |lowerer| lowerer.suite(&stmt.body));
        self.maybe(|lowerer| lowerer.suite(&stmt.orelse));
    }

    pub(super) fn match_statement(&mut self, stmt: &'a StmtMatch) {
        self.discard(&stmt.subject);
        for case in &stmt.cases {
            self.emit(Op::Maybe);
            let body = self.open_block();
            self.maybe(|lowerer| {
                lowerer.visit_pattern(&case.pattern);
                case.guard.iter().for_each(|guard| lowerer.discard(guard));
                lowerer.statements(&case.body);
            });
            self.close_block(body);
        }
    }

    pub(super) fn if_statement(&mut self, stmt: &'a StmtIf) {
        let others =
            stmt.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let mut untaken = Condition::TRUE;
        let mut leaves = Truth::FALSE;
        let mut asked_for_presence = false;
        let mut leaves_if_absent = false;
        // Each `elif` lies in the `else` of the test before it.
        let mut open_elses = Vec::new();
        for (test, body) in std::iter::once((Some(&*stmt.test), &stmt.body[..])).chain(others) {
            let condition = test.map_or(Condition::TRUE, |test| evaluate(test, &self.scope));
            if let Some(test) = test {
                self.within(self.branch(untaken), |lowerer| lowerer.expression(test));
                self.emit(Op::If);
                asked_for_presence |= asks_for_presence(test, &self.scope);
            }
            let taken = untaken.and(condition);
            let mut context = self.branch(taken);
            if asked_for_presence {
                context.when.guard = Guard::Handled;
            }
            match test {
                Some(_) => {
                    self.within(context, |lowerer| lowerer.suite(body));
                    open_elses.push(self.open_block());
                }
                None => self.within(context, |lowerer| lowerer.statements(body)),
            }
            if self.never_completes(body) {
                leaves = leaves | taken.imported;
                leaves_if_absent |= asked_for_presence;
            }
            untaken = untaken.and(condition.negated());
        }
        open_elses.into_iter().for_each(|start| self.close_block(start));
        self.continue_unless(leaves);
        if leaves_if_absent {
            self.continue_if_present();
        }
    }

    /// Narrows the rest of the block, after code that leaves it under a condition.
    pub(super) fn continue_unless(&mut self, mut leaves: Truth) {
        // A module that raises is not imported either, so an unknown reason to raise excuses nothing.
        if self.context.block != Block::Function {
            leaves.possible = leaves.certain;
        }
        self.context.when.holds = self.context.when.holds & !leaves;
    }

    /// Guards the rest of a function, after code that leaves it if some module is absent.
    fn continue_if_present(&mut self) {
        if self.context.block == Block::Function {
            self.context.when.guard = Guard::Handled;
        }
    }

    fn never_completes(&self, body: &[Stmt]) -> bool {
        match body.last() {
            Some(Stmt::Raise(_) | Stmt::Return(_) | Stmt::Continue(_) | Stmt::Break(_)) => true,
            Some(Stmt::Expr(stmt)) => {
                let called =
                    stmt.value.as_call_expr().and_then(|call| self.scope.watched(&call.func));
                matches!(called.as_deref(), Some("sys.exit" | "builtins.exit" | "builtins.quit"))
            }
            _ => false,
        }
    }

    pub(super) fn try_statement(&mut self, stmt: &'a StmtTry) {
        let handlers = stmt.handlers.iter().map(|ExceptHandler::ExceptHandler(handler)| handler);
        let catches = |caught: &Expr| catches_import_errors(caught) || is_variable(caught);
        let import_handler =
            handlers.clone().find(|handler| handler.type_.as_deref().is_none_or(catches));
        let guard = match import_handler {
            Some(handler) if self.never_completes(&handler.body) => Guard::Reraised,
            Some(_) => Guard::Handled,
            None => Guard::None,
        };
        let mut guarded = self.context;
        guarded.when.guard = guarded.when.guard.max(guard);
        let tried = Context { handled: guarded.handled || !stmt.handlers.is_empty(), ..guarded };
        // Any handler may be there for a probe, such as `get_ipython()`, that cuts the body short.
        let is_probed = guard == Guard::None && !stmt.handlers.is_empty();
        let probe = stmt.body.iter().position(|stmt| is_probed && !is_import(stmt));
        let (sure, rest) = stmt.body.split_at(probe.map_or(stmt.body.len(), |at| at + 1));
        self.emit(Op::Try(Index::new(stmt.handlers.len())));
        let body = self.open_block();
        self.within(tried, |lowerer| {
            lowerer.statements(sure);
            lowerer.maybe(|lowerer| lowerer.statements(rest));
        });
        self.close_block(body);

        let may_fail = Condition::always(Truth::at_most(may_fail_on(&stmt.body)));
        for handler in handlers {
            self.within(self.branch(may_fail), |lowerer| {
                lowerer.block(|lowerer| match &handler.type_ {
                    Some(caught) => lowerer.expression(caught),
                    None => lowerer.load("BaseException"),
                });
                lowerer.block(|lowerer| {
                    handler.name.iter().for_each(|name| lowerer.capture(name));
                    lowerer.statements(&handler.body);
                });
            });
        }
        self.within(guarded, |lowerer| match is_probed {
            true => lowerer.maybe(|lowerer| lowerer.suite(&stmt.orelse)),
            false => lowerer.suite(&stmt.orelse),
        });
        self.suite(&stmt.finalbody);
        if guard == Guard::Reraised && stmt.body.iter().any(is_import) {
            self.continue_if_present();
        }
    }

    pub(super) fn with_statement(&mut self, stmt: &'a StmtWith) {
        let mut context = Context { managed: true, ..self.context };
        let mut bodies = Vec::new();
        for item in &stmt.items {
            self.expression(&item.context_expr);
            self.emit(Op::With);
            bodies.push(self.open_block());
            match &item.optional_vars {
                Some(target) => self.store(target),
                None => self.emit(Op::Pop),
            }
            let call = item.context_expr.as_call_expr();
            let manager =
                last_name(call.map_or(&item.context_expr, |call| &call.func)).unwrap_or_default();
            let arguments = call.map_or(&[][..], |call| &call.arguments.args);
            if guesses::is_about_imports(manager) || arguments.iter().any(catches_import_errors) {
                context.when.guard = Guard::Handled;
            } else if context.block != Block::Function
                && !guesses::is_lock(manager)
                && !self.is_standard_manager(&item.context_expr)
            {
                // It may catch the error, or change where imports are found.
                context.when.holds = context.when.holds & Truth::UNKNOWN;
            }
            context.handled |= matches!(manager, "suppress" | "raises" | "assertRaises");
        }
        self.within(context, |lowerer| lowerer.statements(&stmt.body));
        bodies.into_iter().for_each(|start| self.close_block(start));
    }

    /// Binds a name to a caught exception or to a part of a matched value.
    fn capture(&mut self, name: &'a str) {
        self.emit(Op::Unknown);
        self.bind(name, Meaning::Other);
    }

    fn is_standard_manager(&self, manager: &Expr) -> bool {
        let made_by = manager.as_call_expr().map_or(manager, |call| &call.func);
        last_name(made_by) == Some("open")
            || self.scope.watched(made_by).is_some_and(|name| !name.starts_with("unittest."))
    }
}

/// For patterns alone.
impl<'a> Visitor<'a> for Lowerer<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        self.discard(expr);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        let captured = match pattern {
            Pattern::MatchAs(capture) => capture.name.as_ref(),
            Pattern::MatchStar(rest) => rest.name.as_ref(),
            Pattern::MatchMapping(mapping) => mapping.rest.as_ref(),
            _ => None,
        };
        captured.into_iter().for_each(|name| self.capture(name));
        walk_pattern(self, pattern);
    }
}

fn is_import(stmt: &Stmt) -> bool {
    stmt.is_import_stmt() || stmt.is_import_from_stmt()
}

pub fn catches_import_errors(caught: &Expr) -> bool {
    let classes = elements(caught).unwrap_or(std::slice::from_ref(caught));
    classes.iter().filter_map(last_name).any(|name| {
        matches!(name, "ImportError" | "ModuleNotFoundError" | "Exception" | "BaseException")
            || guesses::is_about_imports(name)
    })
}

fn is_variable(caught: &Expr) -> bool {
    caught.as_name_expr().is_some_and(|name| guesses::is_variable(&name.id))
}

/// Where a `try` body may raise. One that imports only what came with a release of Python fails
/// on the older ones alone.
fn may_fail_on(body: &[Stmt]) -> Targets {
    let lacking = |name: &str| {
        let module = stdlib::module(dotted::top_level(name))?;
        let present =
            module & stdlib::restricted_name(name).map_or(Targets::ALL, |(_, present)| present);
        // What every release lists may still be absent from a platform or a build.
        (present != Targets::ALL).then_some(!present)
    };
    let fails = |stmt: &Stmt| match stmt {
        Stmt::Import(import) => import.names.iter().map(|alias| lacking(&alias.name)).collect(),
        Stmt::ImportFrom(import) if super::imports::anchor(import.level) == Anchor::Absolute => {
            let module = import.module.as_deref()?;
            import.names.iter().map(|alias| lacking(&dotted::join(module, &alias.name))).collect()
        }
        _ => None,
    };
    body.iter().map(fails).collect::<Option<Targets>>().unwrap_or(Targets::ALL)
}
