//! The walk over statements, functions and classes.

use ruff_python_ast::visitor::{Visitor, walk_pattern, walk_stmt};
use ruff_python_ast::{Expr, Pattern, Stmt, StmtAnnAssign, StmtClassDef, StmtFunctionDef};
use ruff_text_size::Ranged;

use super::conditions::{evaluate, last_name};
use super::scope::Meaning;
use super::{Block, Context, Older, Scanner};
use crate::python::{Guard, Timing, Value};
use crate::targets::Truth;

impl<'a> Visitor<'a> for Scanner<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::Import(import) => self.import_statement(import),
            Stmt::ImportFrom(import) => self.import_from_statement(import),
            Stmt::FunctionDef(function) => self.function_header(function),
            Stmt::ClassDef(class) => self.class(class),
            Stmt::If(branches) => self.if_statement(branches),
            Stmt::Try(attempt) => self.try_statement(attempt),
            Stmt::With(with) => self.with_statement(with),
            Stmt::For(each) => {
                self.visit_expr(&each.iter);
                self.visit_expr(&each.target);
                self.maybe(|scanner| scanner.statements(&each.body));
                self.maybe(|scanner| scanner.statements(&each.orelse));
            }
            Stmt::While(_) | Stmt::Match(_) => self.maybe(|scanner| walk_stmt(scanner, stmt)),
            Stmt::Assign(assign) => {
                self.visit_expr(&assign.value);
                self.note_call(&assign.value);
                assign.targets.iter().for_each(|target| self.assign(target, &assign.value));
            }
            Stmt::AnnAssign(assign) => self.annotated_assignment(assign),
            Stmt::AugAssign(assign) => {
                self.visit_expr(&assign.value);
                self.note_extension(&assign.target, &assign.value);
                self.extend_exports(&assign.target, &assign.value);
            }
            Stmt::Expr(expr) => {
                self.visit_expr(&expr.value);
                self.note_call(&expr.value);
            }
            Stmt::Assert(assert) => {
                self.visit_expr(&assert.test);
                self.maybe(|scanner| {
                    assert.msg.iter().for_each(|message| scanner.visit_expr(message))
                });
                self.continue_unless(Truth::exactly(
                    !evaluate(&assert.test, &self.scope).imported.possible,
                ));
            }
            Stmt::Global(global) => {
                self.globals.extend(global.names.iter().map(|name| name.as_str()))
            }
            Stmt::TypeAlias(alias) => {
                self.visit_expr(&alias.name);
                self.unevaluated(&alias.value);
            }
            Stmt::Return(_) if self.context.block != Block::Function => {
                self.compile_error = Some(("`return` is outside a function", stmt.start()));
            }
            _ => walk_stmt(self, stmt),
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        self.expression(expr);
    }

    fn visit_annotation(&mut self, annotation: &'a Expr) {
        if self.postponed_annotations {
            return self.unevaluated(annotation);
        }
        self.within(Context { in_annotation: true, ..self.context }, |scanner| {
            scanner.expression(annotation)
        });
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        if let Some(name) = pattern.as_match_as().and_then(|capture| capture.name.as_ref()) {
            self.bind(name, Value::Other, Meaning::Other);
        }
        walk_pattern(self, pattern);
    }
}

impl<'a> Scanner<'a> {
    pub(super) fn statements(&mut self, body: &'a [Stmt]) {
        body.iter().for_each(|stmt| self.visit_stmt(stmt));
    }

    /// Only a type checker reads it, so it matters only for the names that it reaches.
    fn unevaluated(&mut self, expr: &'a Expr) {
        if self.detail.attributes {
            self.within(self.timed(Timing::Typing), |scanner| scanner.expression(expr));
        }
    }

    fn annotated_assignment(&mut self, assign: &'a StmtAnnAssign) {
        self.note_older_syntax(Older::VariableAnnotation, assign.start());
        match self.context.block {
            Block::Function => self.unevaluated(&assign.annotation),
            Block::Module | Block::Class => self.visit_annotation(&assign.annotation),
        }
        match &assign.value {
            Some(value) => {
                self.visit_expr(value);
                self.assign(&assign.target, value);
            }
            // A bare declaration promises a name that something else binds.
            None if self.context.block == Block::Module => self.visit_expr(&assign.target),
            None => {}
        }
    }

    fn function_header(&mut self, function: &'a StmtFunctionDef) {
        if function.is_async {
            self.note_older_syntax(Older::Coroutine, function.name.start());
        }
        if function.returns.is_some()
            || function.parameters.iter().any(|p| p.annotation().is_some())
        {
            self.note_older_syntax(Older::FunctionAnnotation, function.name.start());
        }
        function.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        self.visit_parameters(&function.parameters);
        function.returns.iter().for_each(|returns| self.visit_annotation(returns));
        self.bind(&function.name, Value::Function, Meaning::Other);
        self.source.open_namespace |=
            self.context.block == Block::Module && &function.name == "__getattr__";

        let mut context =
            Context { block: Block::Function, handled: false, ..self.timed(Timing::Deferred) };
        if context.when.guard == Guard::Reraised {
            context.when.guard = Guard::Handled;
        }
        self.waiting.push((function, context));
    }

    /// Visits the bodies of the functions defined since `mark`.
    pub(super) fn waiting_functions(&mut self, mark: usize) {
        for (function, context) in self.waiting.split_off(mark) {
            let scope = self.scope.mark();
            self.globals.clear();
            function
                .parameters
                .iter()
                .for_each(|parameter| self.scope.bind(parameter.name(), Meaning::Other));
            self.within(context, |scanner| scanner.statements(&function.body));
            self.waiting_functions(mark);
            self.scope.restore(scope);
        }
    }

    fn class(&mut self, class: &'a StmtClassDef) {
        for decorator in &class.decorator_list {
            self.visit_decorator(decorator);
            self.source.open_namespace |= last_name(&decorator.expression) == Some("global_enum");
        }
        class.arguments.iter().for_each(|arguments| self.visit_arguments(arguments));
        let scope = self.scope.mark();
        self.within(Context { block: Block::Class, ..self.context }, |scanner| {
            scanner.statements(&class.body)
        });
        self.scope.restore(scope);
        self.bind(&class.name, Value::Class, Meaning::Other);
    }
}
