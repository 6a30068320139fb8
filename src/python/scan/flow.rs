//! Branches, handlers and early exits: what decides whether a statement runs.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{ExceptHandler, Expr, Stmt, StmtIf, StmtTry, StmtWith};

use super::conditions::{Condition, asks_for_presence, elements, evaluate, last_name};
use super::scope::Meaning;
use super::{Block, Context, Scanner};
use crate::dotted;
use crate::python::{Anchor, Guard, Timing, stdlib};
use crate::targets::{Targets, Truth};

impl<'a> Scanner<'a> {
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

    pub(super) fn maybe(&mut self, visit: impl FnOnce(&mut Self)) {
        self.within(self.branch(Condition::UNKNOWN), visit);
    }

    pub(super) fn if_statement(&mut self, stmt: &'a StmtIf) {
        let others =
            stmt.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let mut untaken = Condition::TRUE;
        let mut leaves = Truth::FALSE;
        let mut asked_for_presence = false;
        let mut leaves_if_absent = false;
        for (test, body) in std::iter::once((Some(&*stmt.test), &stmt.body[..])).chain(others) {
            let condition = test.map_or(Condition::TRUE, |test| evaluate(test, &self.scope));
            if let Some(test) = test {
                self.within(self.branch(untaken), |scanner| scanner.visit_expr(test));
                asked_for_presence |= asks_for_presence(test, &self.scope);
            }
            let taken = untaken.and(condition);
            let mut context = self.branch(taken);
            if asked_for_presence {
                context.when.guard = Guard::Handled;
            }
            self.within(context, |scanner| scanner.statements(body));
            if self.never_completes(body) {
                leaves = leaves | taken.imported;
                leaves_if_absent |= asked_for_presence;
            }
            untaken = untaken.and(condition.negated());
        }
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
        let is_bare = self.context.when.guard == Guard::None && !self.context.handled;
        let narrowly_guarded = (is_bare || self.context.narrowly_guarded)
            && handlers.clone().all(|it| it.type_.as_deref().is_some_and(is_only_import_errors));
        let handled = guarded.handled || !stmt.handlers.is_empty();
        let tried = Context { handled, narrowly_guarded, ..guarded };
        // Any handler may be there for a probe, such as `get_ipython()`, that cuts the body short.
        let is_probed = guard == Guard::None && !stmt.handlers.is_empty();
        let probe = stmt.body.iter().position(|stmt| is_probed && !is_import(stmt));
        let (sure, rest) = stmt.body.split_at(probe.map_or(stmt.body.len(), |at| at + 1));
        self.within(tried, |scanner| {
            scanner.statements(sure);
            scanner.maybe(|scanner| scanner.statements(rest));
        });

        let may_fail = Condition::always(Truth::at_most(may_fail_on(&stmt.body)));
        for handler in handlers {
            self.within(self.branch(may_fail), |scanner| {
                handler.type_.iter().for_each(|caught| scanner.visit_expr(caught));
                handler.name.iter().for_each(|name| scanner.scope.bind(name, Meaning::Other));
                scanner.statements(&handler.body);
            });
        }
        self.within(guarded, |scanner| match is_probed {
            true => scanner.maybe(|scanner| scanner.statements(&stmt.orelse)),
            false => scanner.statements(&stmt.orelse),
        });
        self.statements(&stmt.finalbody);
        if guard == Guard::Reraised && stmt.body.iter().any(is_import) {
            self.continue_if_present();
        }
    }

    pub(super) fn with_statement(&mut self, stmt: &'a StmtWith) {
        let mut context = self.context;
        for item in &stmt.items {
            self.visit_with_item(item);
            let call = item.context_expr.as_call_expr();
            let manager =
                last_name(call.map_or(&item.context_expr, |call| &call.func)).unwrap_or_default();
            let arguments = call.map_or(&[][..], |call| &call.arguments.args);
            // `optional_import()`, `lazy_imports()` and their like exist to soften the imports inside.
            let wraps_imports = manager.to_ascii_lowercase().contains("import");
            if wraps_imports || arguments.iter().any(catches_import_errors) {
                context.when.guard = Guard::Handled;
            } else if context.block != Block::Function
                && !self.is_standard_manager(&item.context_expr)
            {
                // It may catch the error, or change where imports are found.
                context.when.holds = context.when.holds & Truth::UNKNOWN;
            }
            context.handled |= matches!(manager, "suppress" | "raises" | "assertRaises");
            context.narrowly_guarded = false;
        }
        self.within(context, |scanner| scanner.statements(&stmt.body));
    }

    fn is_standard_manager(&self, manager: &Expr) -> bool {
        let made_by = manager.as_call_expr().map_or(manager, |call| &call.func);
        last_name(made_by) == Some("open")
            || self.scope.watched(made_by).is_some_and(|name| !name.starts_with("unittest."))
    }
}

fn is_import(stmt: &Stmt) -> bool {
    stmt.is_import_stmt() || stmt.is_import_from_stmt()
}

pub fn catches_import_errors(caught: &Expr) -> bool {
    let classes = elements(caught).unwrap_or(std::slice::from_ref(caught));
    classes.iter().filter_map(last_name).any(|name| {
        matches!(name, "ImportError" | "ModuleNotFoundError" | "Exception" | "BaseException")
            || name.to_ascii_lowercase().contains("import")
    })
}

/// A name such as `ERRORS` is no class, and holds classes that cannot be seen from here.
fn is_variable(caught: &Expr) -> bool {
    let is_one_case = |name: &str| name == name.to_uppercase() || name == name.to_lowercase();
    caught.as_name_expr().is_some_and(|name| is_one_case(&name.id))
}

fn is_only_import_errors(caught: &Expr) -> bool {
    let classes = elements(caught).unwrap_or(std::slice::from_ref(caught));
    classes.iter().all(|it| matches!(last_name(it), Some("ImportError" | "ModuleNotFoundError")))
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
