//! Simple statements and assignments.

use ruff_python_ast::{self as ast, Expr, Stmt, StmtAnnAssign, StmtAssert};
use ruff_text_size::Ranged;

use super::conditions::{Condition, elements, evaluate, string};
use super::expressions::binary;
use super::scope::Meaning;
use super::{Block, Context, Lowerer, Unlisted};
use crate::python::Timing;
use crate::python::program::{Index, Op, Traits};
use crate::targets::Truth;

impl<'a> Lowerer<'a> {
    pub(super) fn statements(&mut self, body: &'a [Stmt]) {
        body.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        self.check_statement(stmt);
        match stmt {
            Stmt::Import(import) => self.import_statement(import),
            Stmt::ImportFrom(import) => self.import_from_statement(import),
            Stmt::FunctionDef(function) => self.function_header(function),
            Stmt::ClassDef(class) => self.class(class),
            Stmt::If(branches) => self.if_statement(branches),
            Stmt::Try(attempt) => self.try_statement(attempt),
            Stmt::With(with) => self.with_statement(with),
            Stmt::For(each) => self.for_statement(each),
            Stmt::While(repeat) => self.while_statement(repeat),
            Stmt::Match(choice) => self.match_statement(choice),
            Stmt::Assign(assign) => {
                self.expression(&assign.value);
                (1..assign.targets.len()).for_each(|_| self.emit(Op::Duplicate));
                assign.targets.iter().for_each(|target| self.assign(target, &assign.value));
            }
            Stmt::AnnAssign(assign) => self.annotated_assignment(assign),
            Stmt::AugAssign(assign) => {
                self.note_extension(&assign.target, &assign.value);
                self.expression(&assign.target);
                self.expression(&assign.value);
                self.emit(Op::InPlace(binary(assign.op)));
                match &*assign.target {
                    // It stays what it was an alias of.
                    Expr::Name(name) => {
                        let meaning = self.scope.meaning(&name.id).cloned();
                        let alias = meaning.filter(|it| matches!(it, Meaning::Imported(_)));
                        self.bind(&name.id, alias.unwrap_or(Meaning::Other));
                    }
                    target => self.store(target),
                }
            }
            Stmt::Expr(expr) => match &*expr.value {
                Expr::StringLiteral(docstring) => self.note_string_escapes(docstring),
                value => self.discard(value),
            },
            Stmt::Assert(assert) => self.assertion(assert),
            Stmt::Delete(delete) => delete.targets.iter().for_each(|target| self.delete(target)),
            Stmt::Global(ast::StmtGlobal { names, .. }) if self.context.block != Block::Module => {
                self.traits |= Traits::BINDS_GLOBALS;
                self.globals.extend(names.iter().map(|name| name.as_str()));
                self.note_volatile(names);
            }
            Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                self.nonlocals.extend(names.iter().map(|name| name.as_str()));
                self.note_volatile(names);
            }
            Stmt::TypeAlias(alias) => {
                self.unevaluated(&alias.value);
                self.emit(Op::Unknown);
                self.store(&alias.name);
            }
            Stmt::Return(exit) => {
                match &exit.value {
                    Some(value) => self.expression(value),
                    None => self.emit(Op::None),
                }
                self.emit(Op::Return);
            }
            Stmt::Raise(raise) => {
                raise.exc.iter().for_each(|raised| self.expression(raised));
                raise.cause.iter().for_each(|cause| self.discard(cause));
                self.mark_line(raise.start());
                self.emit(if raise.exc.is_some() { Op::Raise } else { Op::Reraise });
            }
            Stmt::Break(_) => self.emit(Op::Break),
            Stmt::Continue(_) => self.emit(Op::Continue),
            Stmt::Global(_) | Stmt::Pass(_) | Stmt::IpyEscapeCommand(_) => {}
        }
    }

    fn note_volatile(&mut self, names: &'a [ast::Identifier]) {
        for name in names {
            let index = self.name(name);
            self.source.program.volatile.push(index);
        }
    }

    fn assertion(&mut self, assert: &'a StmtAssert) {
        self.expression(&assert.test);
        self.emit(Op::If);
        self.block(|_| ());
        self.maybe(|lowerer| {
            lowerer.block(|lowerer| {
                assert.msg.iter().for_each(|message| lowerer.discard(message));
                lowerer.mark_line(assert.start());
                lowerer.load("AssertionError");
                lowerer.emit(Op::Raise);
            });
        });
        let holds = evaluate(&assert.test, &self.scope).imported.possible;
        self.continue_unless(Truth::exactly(!holds));
    }

    /// Stores the value on top, which is that of `value`.
    fn assign(&mut self, target: &'a Expr, value: &'a Expr) {
        self.note_replacement(target, value);
        let Expr::Name(name) = target else { return self.store(target) };
        if self.context.block == Block::Module && name.id == "__lazy_modules__" {
            self.lazy_modules.extend(elements(value).into_iter().flatten().filter_map(string));
        }
        self.bind(&name.id, self.meaning_of(&name.id, value));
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

    /// Stores the value on top.
    pub(super) fn store(&mut self, target: &'a Expr) {
        match target {
            Expr::Name(name) => self.bind(&name.id, Meaning::Other),
            Expr::Attribute(attribute) => {
                self.note_attribute_chain(target);
                self.attribute_chain(&attribute.value);
                let name = self.name(&attribute.attr);
                self.emit(Op::StoreAttribute(name));
            }
            Expr::Subscript(subscript) => {
                self.note_item_write(subscript);
                self.container_and_key(subscript);
                self.emit(Op::StoreItem);
            }
            Expr::Starred(starred) => self.store(&starred.value),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                self.check_expression(target);
                if elts.iter().any(Expr::is_starred_expr) {
                    self.emit(Op::Combine(Index::new(1)));
                }
                self.emit(Op::Unpack(Index::new(elts.len())));
                elts.iter().for_each(|target| self.store(target));
            }
            _ => self.emit(Op::Pop),
        }
    }

    fn delete(&mut self, target: &'a Expr) {
        match target {
            Expr::Name(name) => {
                let name = self.name(&name.id);
                self.emit(Op::Delete(name));
            }
            Expr::Attribute(attribute) => self.discard(&attribute.value),
            Expr::Subscript(subscript) => {
                self.container_and_key(subscript);
                self.emit(Op::DeleteItem);
            }
            _ => elements(target).into_iter().flatten().for_each(|target| self.delete(target)),
        }
    }

    fn annotated_assignment(&mut self, assign: &'a StmtAnnAssign) {
        self.note_syntax(Unlisted::VariableAnnotation, assign.start());
        match (&assign.value, &*assign.target) {
            (Some(value), target) => {
                self.expression(value);
                self.assign(target, value);
            }
            (None, Expr::Name(name)) if self.context.block != Block::Function => {
                let name = self.name(&name.id);
                self.emit(Op::Declare(name));
            }
            (None, _) => {}
        }
        match self.context.block {
            Block::Function => self.unevaluated(&assign.annotation),
            Block::Module | Block::Class => self.annotations([&*assign.annotation].into_iter()),
        }
    }

    pub(super) fn annotations(&mut self, annotations: impl Iterator<Item = &'a Expr>) {
        if self.postponed_annotations {
            return annotations.for_each(|annotation| self.unevaluated(annotation));
        }
        let mut evaluated = annotations.filter(|it| !it.is_literal_expr()).peekable();
        if evaluated.peek().is_some() {
            self.emit(Op::Annotation);
            self.within(Context { in_annotation: true, ..self.context }, |lowerer| {
                lowerer.block(|lowerer| evaluated.for_each(|it| lowerer.discard(it)));
            });
        }
    }

    /// Only a type checker reads it, so it matters only for the names that it reaches.
    fn unevaluated(&mut self, expr: &'a Expr) {
        if self.detail.attributes {
            self.within(self.timed(Timing::Typing), |lowerer| {
                lowerer.block(|lowerer| lowerer.expression(expr));
            });
        }
    }
}
