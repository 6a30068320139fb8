//! The loop over a program's operations.

use std::ops::Range;

use super::Executor;
use super::values::{CollectionKind, Origin, Symbol, Value};
use crate::imports::flow::Envs;
use crate::python::program::Op;

/// Blocks, calls and imports nest on the machine's stack, which grows in steps of this size.
const STACK_STEP: usize = 2 << 20;
const STACK_MARGIN: usize = 192 << 10;

#[derive(Clone, Copy, Default)]
pub struct Operand {
    pub value: Value,
    pub role: Role,
}

/// How a value came onto the stack.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    Star,
    DoubleStar,
    Keyword(Symbol),
    /// As the name or attribute of this name.
    Named(Symbol),
    From(Origin),
}

impl Executor<'_> {
    pub(super) fn push(&mut self, value: Value) {
        self.stack.push(Operand { value, role: Role::Plain });
    }

    fn push_as(&mut self, value: Value, role: Role) {
        self.stack.push(Operand { value, role });
    }

    pub(super) fn pop_operand(&mut self) -> Operand {
        let operand = self.stack.pop().unwrap_or_default();
        Operand { value: self.narrowed(operand.value), ..operand }
    }

    pub(super) fn pop(&mut self) -> Value {
        self.pop_operand().value
    }

    pub(super) fn pop_many(&mut self, count: usize) -> Vec<Operand> {
        let mut operands = self.stack.split_off(self.stack.len().saturating_sub(count));
        operands.iter_mut().for_each(|operand| operand.value = self.narrowed(operand.value));
        operands
    }

    fn mark(&mut self, role: Role) {
        self.stack.last_mut().into_iter().for_each(|top| top.role = role);
    }

    /// Runs a block, and gives the value that it leaves, if it gets that far.
    pub(super) fn run_block(&mut self, code: Range<usize>) -> Value {
        self.run_block_with(None, code)
    }

    /// Runs a block that takes a value.
    pub(super) fn run_block_with(&mut self, given: Option<Value>, code: Range<usize>) -> Value {
        if code.is_empty() {
            return Value::Unknown;
        }
        let depth = self.stack.len();
        given.into_iter().for_each(|value| self.push(value));
        stacker::maybe_grow(STACK_MARGIN, STACK_STEP, || {
            let mut at = code.start;
            while at < code.end && !self.frame.flow.is_never() {
                at += 1;
                self.steps += 1;
                self.step(self.frame.program.code[at - 1], &mut at);
            }
        });
        let value = if self.stack.len() > depth { self.pop() } else { Value::Unknown };
        self.stack.truncate(depth);
        value
    }

    /// `at` is the place of the next operation, and moves past this one's blocks.
    fn step(&mut self, op: Op, at: &mut usize) {
        let program = self.frame.program;
        let value = match op {
            Op::Line(number) => return self.reach_line(number.get() as u32),
            Op::Block(length) => return *at += length.get(),
            Op::Unknown => Value::Unknown,
            Op::None => Value::None,
            Op::Bool(flag) => Value::Bool(flag),
            Op::Int(number) => Value::Int(number.get() as u32),
            Op::Text(text) | Op::Named(text) => Value::Text(self.symbol(text)),
            Op::LongText => Value::SomeText,
            Op::Constant => Value::Constant,
            Op::Test(test) => {
                self.pop();
                self.boolean(program.tests[test.get()].into())
            }
            Op::Pop => return self.stack.truncate(self.stack.len().saturating_sub(1)),
            Op::Duplicate => self.stack.last().map_or(Value::Unknown, |top| top.value),
            Op::Combine(count) => {
                self.pop_many(count.get()).into_iter().for_each(|lost| self.lose(lost.value));
                Value::Unknown
            }

            Op::Load(name) | Op::LoadGlobal(name) => {
                let name = self.symbol(name);
                let value = self.load_name(name, matches!(op, Op::LoadGlobal(_)), *at);
                return self.push_as(value, Role::Named(name));
            }
            Op::Store(name)
            | Op::StoreGlobal(name)
            | Op::StoreNonlocal(name)
            | Op::StoreEnclosing(name) => return self.store_name(op, name),
            Op::Declare(name) => return self.declare(name),
            Op::Delete(name) => return self.delete_name(name),
            Op::Attribute(name) => {
                let (owner, name) = (self.pop_operand(), self.symbol(name));
                let value = self.attribute(owner, name);
                return self.push_as(value, Role::Named(name));
            }
            Op::StoreAttribute(name) => {
                let (owner, value, name) = (self.pop(), self.pop(), self.symbol(name));
                return self.set_attribute(owner, Value::Text(name), value);
            }
            Op::Item => {
                let (key, container) = (self.pop(), self.pop_operand());
                self.item(container, key)
            }
            Op::StoreItem => {
                let (key, container, value) = (self.pop(), self.pop(), self.pop());
                return self.set_item(container, key, value);
            }
            Op::DeleteItem => {
                let (_, container) = (self.pop(), self.pop());
                return self.lose(container);
            }
            Op::Unpack(count) => return self.unpack(count.get()),

            Op::Binary(operator) | Op::InPlace(operator) => {
                let (right, left) = (self.pop(), self.pop());
                self.binary(left, operator, right, matches!(op, Op::InPlace(_)))
            }
            Op::Not => {
                let operand = self.pop();
                self.boolean(!self.truth(operand))
            }
            Op::Compare(comparison) => {
                let (right, left) = (self.pop(), self.pop());
                let holds = self.compare(left, comparison, right);
                self.boolean(holds)
            }
            Op::Concatenate(count) => {
                let parts: Vec<Value> =
                    self.pop_many(count.get()).iter().map(|it| it.value).collect();
                self.concatenate(&parts)
            }
            Op::List(count) => self.display(CollectionKind::List, count.get()),
            Op::Tuple(count) => self.display(CollectionKind::Tuple, count.get()),
            Op::Dict(count) => self.display(CollectionKind::Dict, count.get()),
            Op::Star => return self.mark(Role::Star),
            Op::DoubleStar => return self.mark(Role::DoubleStar),
            Op::Keyword(name) => {
                let name = self.symbol(name);
                return self.mark(Role::Keyword(name));
            }

            Op::Call(count) | Op::CallForEffect(count) => {
                let mut arguments = self.arguments(count.get());
                arguments.is_statement = matches!(op, Op::CallForEffect(_));
                let callee = self.pop_operand();
                self.call_operand(callee, arguments)
            }
            Op::Decorate => {
                let (target, decorator) = (self.pop(), self.pop_operand());
                let value = self.decorate(decorator, target);
                return self.push_as(value, Role::From(Origin::Decorated));
            }
            Op::Function(index) => self.define_function(&program.functions[index.get()]),
            Op::Class(bases) => self.define_class(bases.get(), program.block(at)),

            Op::Import(index) => {
                let module = self.import(index.get());
                return self.push_as(module, Role::From(Origin::Imported));
            }
            Op::TopLevel => {
                let module = self.pop();
                return self.push_as(self.top_level(module), Role::From(Origin::Imported));
            }
            Op::Take(name) => {
                let (module, name) = (self.stack.last().map(|top| top.value), self.symbol(name));
                let value = self.take(module.unwrap_or_default(), name);
                let from = if let Some(Value::Module(own)) = module { Some(own) } else { None };
                return self.push_as(value, Role::From(Origin::Taken(from)));
            }
            Op::TakeAll => {
                return self.take_all(self.stack.last().map_or(Value::Unknown, |top| top.value));
            }
            Op::VersionSpecific(index) => return self.reach_version_specific(index.get()),
            Op::Hook(index) => return self.reach_hook(index.get()),

            Op::If => {
                self.branch(program.block(at), program.block(at), false);
                return;
            }
            Op::Choose => self.branch(program.block(at), program.block(at), true),
            Op::And | Op::Or => self.short_circuit(op == Op::And, program.block(at)),
            Op::For => return self.for_loop(program.block(at), program.block(at)),
            Op::While => {
                return self.while_loop(program.block(at), program.block(at), program.block(at));
            }
            Op::Maybe => {
                let body = program.block(at);
                self.maybe(|executor| executor.run_block(body));
                return;
            }
            Op::Annotation => return self.annotations(program.block(at)),
            Op::Try(handlers) => return self.try_statement(handlers.get(), at),
            Op::With => return self.with_statement(program.block(at)),
            Op::Comprehension(kind) => self.comprehension(kind, program.block(at)),
            Op::Collect => return self.collect(),
            Op::Return => {
                let value = self.pop();
                return self.leave_with(value);
            }
            Op::Yield => {
                let function = self.frame.function.map(|id| &self.heap[id]);
                // What follows a context manager's `yield` runs only once its block has.
                if function.is_some_and(|it| it.is_context_manager) {
                    self.frame.sure = Envs::NONE;
                }
                self.may_raise_anything();
                Value::Unknown
            }
            Op::Raise => {
                let raised = self.pop();
                return self.raise(Some(raised));
            }
            Op::Reraise => return self.raise(None),
            Op::Break | Op::Continue => return self.leave_iteration(op == Op::Break),
        };
        self.push(value);
    }

    fn reach_line(&mut self, line: u32) {
        self.frame.line = line;
        if self.frame.function.is_none() && self.is_top_level() {
            self.unit.statement = self.steps;
        }
    }

    /// Whether no call of the running unit is in progress.
    pub(super) fn is_top_level(&self) -> bool {
        self.callers[self.unit.base..].iter().all(|frame| frame.function.is_none())
    }
}
