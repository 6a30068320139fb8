//! The walk over expressions.

use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{BoolOp, Expr, ExprBoolOp, ExprCall, ExprContext, ExprLambda, ExprSubscript};
use ruff_text_size::Ranged;

use super::conditions::{Condition, evaluate, last_name};
use super::scope::Meaning;
use super::{Block, Context, Older, Scanner};
use crate::python::{Timing, Value};

impl<'a> Scanner<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(name) => match name.ctx {
                ExprContext::Store => self.bind(&name.id, Value::Other, Meaning::Other),
                ExprContext::Del => self.unbind(&name.id),
                _ => self.note_new_builtin(name),
            },
            Expr::Attribute(_) => self.attribute_chain(expr),
            Expr::StringLiteral(literal) => {
                self.strings.extend(literal.as_single_part_string().map(|part| part.as_str()));
            }
            Expr::FString(_) => {
                self.note_older_syntax(Older::FormattedString, expr.start());
                walk_expr(self, expr);
            }
            Expr::Call(call) => self.call(call),
            Expr::Subscript(subscript) => self.subscript(subscript),
            Expr::BinOp(operation) => {
                self.note_union(operation);
                walk_expr(self, expr);
            }
            Expr::BoolOp(operation) => self.short_circuit(operation),
            Expr::If(choice) => {
                self.expression(&choice.test);
                let condition = evaluate(&choice.test, &self.scope);
                self.within(self.branch(condition), |scanner| scanner.expression(&choice.body));
                self.within(self.branch(condition.negated()), |scanner| {
                    scanner.expression(&choice.orelse)
                });
            }
            Expr::Lambda(lambda) => self.lambda(lambda),
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) | Expr::Generator(_) => {
                let scope = self.scope.mark();
                let context = Context { block: Block::Function, ..self.branch(Condition::UNKNOWN) };
                self.within(context, |scanner| walk_expr(scanner, expr));
                self.scope.restore(scope);
            }
            Expr::Yield(_) | Expr::YieldFrom(_) | Expr::Await(_)
                if self.context.block != Block::Function =>
            {
                self.compile_error =
                    Some(("`yield` or `await` is outside a function", expr.start()));
            }
            _ => walk_expr(self, expr),
        }
    }

    /// A whole `a.b.c`, taken at once so that its prefixes are not looked up again.
    fn attribute_chain(&mut self, chain: &'a Expr) {
        let mut base = chain;
        while let Expr::Attribute(attribute) = base {
            base = &attribute.value;
        }
        if !base.is_name_expr() {
            self.expression(base);
        }
        let Some(qualified) = self.scope.qualified(chain, !self.detail.attributes) else { return };
        if qualified.watched {
            self.note_stdlib_name(chain, &qualified);
        }
        if self.detail.attributes {
            self.note_attribute(qualified, chain.start());
        }
    }

    fn call(&mut self, call: &'a ExprCall) {
        let callee = self.scope.watched(&call.func);
        self.note_import_call(call, callee.as_deref());
        callee.iter().for_each(|callee| self.note_keywords(call, callee));
        self.note_hook_call(call, callee.as_deref());
        self.note_namespace_call(call, callee.as_deref());
        self.within(Context { in_annotation: false, ..self.context }, |scanner| {
            // The commonest callee, `name.method`, has just been looked up.
            let base = call.func.as_attribute_expr().map(|method| &*method.value);
            if callee.is_some()
                || scanner.detail.attributes
                || !base.is_some_and(Expr::is_name_expr)
            {
                scanner.expression(&call.func);
            }
            scanner.visit_arguments(&call.arguments);
        });
    }

    fn subscript(&mut self, subscript: &'a ExprSubscript) {
        match subscript.ctx {
            ExprContext::Store => self.note_item_write(subscript),
            _ => self.note_generic(subscript),
        }
        self.expression(&subscript.value);
        // These hold values, in which `|` is not a union.
        let holds_values = self.context.in_annotation
            && matches!(last_name(&subscript.value), Some("Literal" | "Annotated"));
        let context =
            Context { in_annotation: self.context.in_annotation && !holds_values, ..self.context };
        self.within(context, |scanner| scanner.expression(&subscript.slice));
    }

    fn short_circuit(&mut self, operation: &'a ExprBoolOp) {
        let mut reached = Condition::TRUE;
        for value in &operation.values {
            self.within(self.branch(reached), |scanner| scanner.expression(value));
            // Evaluating a nested operation at each level would take quadratic time.
            let condition = if value.is_bool_op_expr() {
                Condition::UNKNOWN
            } else {
                evaluate(value, &self.scope)
            };
            reached = reached.and(if operation.op == BoolOp::And {
                condition
            } else {
                condition.negated()
            });
        }
    }

    fn lambda(&mut self, lambda: &'a ExprLambda) {
        let scope = self.scope.mark();
        if let Some(parameters) = &lambda.parameters {
            self.visit_parameters(parameters);
            parameters
                .iter()
                .for_each(|parameter| self.scope.bind(parameter.name(), Meaning::Other));
        }
        let context = Context {
            block: Block::Function,
            in_annotation: false,
            ..self.timed(Timing::Deferred)
        };
        self.within(context, |scanner| scanner.expression(&lambda.body));
        self.scope.restore(scope);
    }
}
