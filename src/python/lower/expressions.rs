//! Expressions. Each leaves one value on the stack.

use ruff_python_ast::{
    self as ast, Arguments, BoolOp, CmpOp, Expr, ExprBoolOp, ExprCall, ExprCompare, ExprSubscript,
    Operator, UnaryOp,
};
use ruff_text_size::Ranged;

use super::conditions::{Condition, evaluate, integer, last_name};
use super::{Context, Lowerer};
use crate::python::program::{Binary, Comparison, Comprehension, Index, Op, Traits};
use crate::targets::Truth;

pub fn binary(operator: Operator) -> Binary {
    match operator {
        Operator::Add => Binary::Add,
        Operator::Div => Binary::Divide,
        Operator::Mod => Binary::Modulo,
        Operator::BitOr => Binary::Union,
        _ => Binary::Other,
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) {
        self.check_expression(expr);
        match expr {
            Expr::Name(name) => {
                self.note_new_builtin(name);
                self.mark_line(name.start());
                self.load(&name.id);
            }
            Expr::Attribute(_) => {
                self.note_attribute_chain(expr);
                self.attribute_chain(expr);
            }
            Expr::StringLiteral(literal) => self.string_literal(literal),
            Expr::FString(formatted) => self.formatted_string(formatted),
            Expr::NumberLiteral(_) => {
                let small = integer(expr).filter(|&value| value < Index::MAX as u64);
                self.emit(small.map_or(Op::Constant, |value| Op::Int(Index::new(value as usize))));
            }
            Expr::BytesLiteral(literal) => {
                for part in literal.value.iter().filter(|part| !part.flags.prefix().is_raw()) {
                    self.note_escapes(part.range, "");
                }
                self.emit(Op::Constant);
            }
            Expr::BooleanLiteral(literal) => self.emit(Op::Bool(literal.value)),
            Expr::NoneLiteral(_) => self.emit(Op::None),
            Expr::EllipsisLiteral(_) => self.emit(Op::Constant),
            Expr::TString(_) | Expr::IpyEscapeCommand(_) => self.emit(Op::Unknown),
            Expr::List(ast::ExprList { elts, .. }) | Expr::Set(ast::ExprSet { elts, .. }) => {
                self.sequence(elts, Op::List);
            }
            Expr::Tuple(tuple) => self.sequence(&tuple.elts, Op::Tuple),
            Expr::Dict(dict) => self.dict(dict),
            Expr::Starred(starred) => {
                self.expression(&starred.value);
                self.emit(Op::Star);
            }
            Expr::Call(call) => {
                self.call(call, Op::Call);
                if last_name(&call.func) == Some("startswith") {
                    self.fold_test(expr);
                }
            }
            Expr::Subscript(subscript) => {
                self.note_generic(subscript);
                self.container_and_key(subscript);
                self.emit(Op::Item);
            }
            Expr::Slice(slice) => {
                self.combine([&slice.lower, &slice.upper, &slice.step].into_iter().flatten());
            }
            Expr::BinOp(operation) => {
                self.note_union(operation);
                self.expression(&operation.left);
                self.expression(&operation.right);
                self.emit(Op::Binary(binary(operation.op)));
            }
            Expr::UnaryOp(operation) if operation.op == UnaryOp::Not => {
                self.expression(&operation.operand);
                self.emit(Op::Not);
            }
            Expr::UnaryOp(operation) if operation.operand.is_number_literal_expr() => {
                self.emit(Op::Constant);
            }
            Expr::UnaryOp(operation) => self.combine([&operation.operand].into_iter()),
            Expr::Compare(compare) => {
                self.compare(compare);
                self.fold_test(expr);
            }
            Expr::BoolOp(operation) => self.short_circuit(operation),
            Expr::If(choice) => {
                self.expression(&choice.test);
                self.emit(Op::Choose);
                let condition = evaluate(&choice.test, &self.scope);
                for (value, taken) in
                    [(&choice.body, condition), (&choice.orelse, condition.negated())]
                {
                    self.within(self.branch(taken), |lowerer| {
                        lowerer.block(|lowerer| lowerer.expression(value));
                    });
                }
            }
            Expr::Named(named) => {
                self.expression(&named.value);
                self.emit(Op::Duplicate);
                self.store(&named.target);
                if let Some(op) = self.source.program.code.last_mut()
                    && let Op::Store(name) = *op
                {
                    *op = Op::StoreEnclosing(name);
                }
            }
            Expr::Lambda(lambda) => self.lambda(lambda),
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. }) => {
                self.comprehension(Comprehension::List, None, elt, generators);
            }
            Expr::DictComp(each) => {
                let key = each.key.as_deref();
                self.comprehension(Comprehension::Dict, key, &each.value, &each.generators);
            }
            Expr::Generator(each) => {
                // Without parentheses of its own it is the one argument of a call.
                let kind =
                    if each.parenthesized { Comprehension::Lazy } else { Comprehension::List };
                self.comprehension(kind, None, &each.elt, &each.generators);
            }
            Expr::Await(awaited) => self.combine([&awaited.value].into_iter()),
            Expr::Yield(ast::ExprYield { value, .. }) => self.suspend(value.as_deref()),
            Expr::YieldFrom(ast::ExprYieldFrom { value, .. }) => self.suspend(Some(value)),
        }
    }

    /// Evaluates it for its effects alone.
    pub(super) fn discard(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Call(call) => {
                self.check_expression(expr);
                self.call(call, Op::CallForEffect);
            }
            _ => self.expression(expr),
        }
        self.emit(Op::Pop);
    }

    fn combine(&mut self, operands: impl Iterator<Item = &'a Box<Expr>>) {
        let count = operands.map(|operand| self.expression(operand)).count();
        self.emit(Op::Combine(Index::new(count)));
    }

    fn suspend(&mut self, value: Option<&'a Expr>) {
        self.traits |= Traits::GENERATOR;
        if self.context.handled || self.context.managed {
            self.traits |= Traits::GUARDS_YIELD;
        }
        value.into_iter().for_each(|value| self.discard(value));
        self.emit(Op::Yield);
    }

    /// A whole `a.b.c`, taken at once so that its prefixes are not looked up again.
    pub(super) fn note_attribute_chain(&mut self, chain: &'a Expr) {
        let Some(qualified) = self.scope.qualified(chain, !self.detail.attributes) else { return };
        if qualified.watched {
            self.note_stdlib_name(chain, &qualified);
        }
        if self.detail.attributes {
            self.note_attribute(qualified, chain.start());
        }
    }

    pub(super) fn attribute_chain(&mut self, chain: &'a Expr) {
        let Expr::Attribute(attribute) = chain else { return self.expression(chain) };
        self.attribute_chain(&attribute.value);
        let name = self.name(&attribute.attr);
        self.emit(Op::Attribute(name));
    }

    fn call(&mut self, call: &'a ExprCall, make: fn(Index) -> Op) {
        let callee = self.scope.watched(&call.func);
        if self.import_call(call, callee.as_deref()) {
            return;
        }
        callee.iter().for_each(|callee| self.note_keywords(call, callee));
        self.note_hook_call(call, callee.as_deref());
        self.within(Context { in_annotation: false, ..self.context }, |lowerer| {
            // The callee has just been looked up.
            match callee.is_some() || lowerer.detail.attributes {
                true => lowerer.expression(&call.func),
                false => lowerer.attribute_chain(&call.func),
            }
            lowerer.arguments(&call.arguments);
        });
        self.mark_line(call.start());
        self.emit(make(Index::new(call.arguments.len())));
    }

    pub(super) fn arguments(&mut self, arguments: &'a Arguments) {
        arguments.args.iter().for_each(|argument| self.expression(argument));
        for keyword in &arguments.keywords {
            self.expression(&keyword.value);
            let name = keyword.arg.as_ref().map(|name| self.string(name));
            self.emit(name.map_or(Op::DoubleStar, Op::Keyword));
        }
    }

    pub(super) fn container_and_key(&mut self, subscript: &'a ExprSubscript) {
        self.expression(&subscript.value);
        // These hold values, in which `|` is not a union.
        let holds_values = self.context.in_annotation
            && matches!(last_name(&subscript.value), Some("Literal" | "Annotated"));
        let context =
            Context { in_annotation: self.context.in_annotation && !holds_values, ..self.context };
        self.within(context, |lowerer| lowerer.expression(&subscript.slice));
    }

    fn compare(&mut self, compare: &'a ExprCompare) {
        self.expression(&compare.left);
        let Some((right, rest)) = compare.comparators.split_first() else { return };
        self.expression(right);
        // A chain stops at its first false link.
        for later in rest {
            self.emit(Op::Maybe);
            self.block(|lowerer| lowerer.discard(later));
        }
        let (comparison, is_negated) = match *compare.ops {
            [op @ (CmpOp::Eq | CmpOp::NotEq)] => (Comparison::Equal, op == CmpOp::NotEq),
            [op @ (CmpOp::Is | CmpOp::IsNot)] => (Comparison::Is, op == CmpOp::IsNot),
            [op @ (CmpOp::In | CmpOp::NotIn)] => (Comparison::In, op == CmpOp::NotIn),
            [_] => (Comparison::Other, false),
            _ => return self.emit(Op::Combine(Index::new(2))),
        };
        self.emit(Op::Compare(comparison));
        if is_negated {
            self.emit(Op::Not);
        }
    }

    /// A test of the version or the platform has the same answer wherever the file is installed.
    fn fold_test(&mut self, test: &Expr) {
        let Condition { imported, run_as_main, .. } = evaluate(test, &self.scope);
        if imported != Truth::UNKNOWN && imported == run_as_main {
            self.source.program.tests.push(imported);
            self.emit(Op::Test(Index::new(self.source.program.tests.len() - 1)));
        }
    }

    fn short_circuit(&mut self, operation: &'a ExprBoolOp) {
        let is_and = operation.op == BoolOp::And;
        let mut reached = Condition::TRUE;
        for (index, value) in operation.values.iter().enumerate() {
            self.within(self.branch(reached), |lowerer| match index {
                0 => lowerer.expression(value),
                _ => {
                    lowerer.emit(if is_and { Op::And } else { Op::Or });
                    lowerer.block(|lowerer| lowerer.expression(value));
                }
            });
            // Evaluating a nested operation at each level would take quadratic time.
            let condition = match value.is_bool_op_expr() {
                true => Condition::UNKNOWN,
                false => evaluate(value, &self.scope),
            };
            reached = reached.and(if is_and { condition } else { condition.negated() });
        }
    }

    fn comprehension(
        &mut self,
        kind: Comprehension,
        key: Option<&'a Expr>,
        element: &'a Expr,
        loops: &'a [ast::Comprehension],
    ) {
        let Some(first) = loops.first() else { return self.emit(Op::Unknown) };
        self.expression(&first.iter);
        self.emit(Op::Comprehension(kind));
        let scope = self.scope.mark();
        let in_plain_comprehension = loops.iter().all(|each| !each.is_async);
        let context = Context { in_plain_comprehension, ..self.branch(Condition::UNKNOWN) };
        self.within(context, |lowerer| {
            let whole = lowerer.open_block();
            let mut bodies = Vec::new();
            for each in loops {
                if !bodies.is_empty() {
                    lowerer.expression(&each.iter);
                }
                lowerer.emit(Op::For);
                bodies.push(lowerer.open_block());
                lowerer.store(&each.target);
                for test in &each.ifs {
                    lowerer.expression(test);
                    lowerer.emit(Op::If);
                    bodies.push(lowerer.open_block());
                }
            }
            match key {
                Some(key) => lowerer.expression(key),
                None => lowerer.emit(Op::Unknown),
            }
            lowerer.expression(element);
            lowerer.emit(Op::Collect);
            for body in bodies.into_iter().rev() {
                lowerer.close_block(body);
                lowerer.block(|_| ());
            }
            lowerer.close_block(whole);
        });
        self.scope.restore(scope);
    }
}
