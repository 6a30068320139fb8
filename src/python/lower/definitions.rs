//! Functions and classes.

use std::ops::Range;

use ruff_python_ast::{
    Decorator, ExprLambda, Identifier, Parameters, StmtClassDef, StmtFunctionDef, TypeParams,
};
use ruff_text_size::{Ranged, TextSize};

use super::scope::Meaning;
use super::{Block, Context, Lowerer, Unlisted};
use crate::python::program::{Function, Index, Op, Parameter, ParameterKind, Traits};
use crate::python::{Guard, Timing};

/// A function whose body is still to be lowered.
pub struct Waiting<'a> {
    definition: &'a StmtFunctionDef,
    index: usize,
    context: Context,
    class_name: &'a str,
}

impl<'a> Lowerer<'a> {
    pub(super) fn function_header(&mut self, function: &'a StmtFunctionDef) {
        if function.is_async {
            self.note_syntax(Unlisted::Coroutine, function.name.start());
        }
        let annotated = function.parameters.iter().filter_map(|it| it.annotation());
        let mut annotations = annotated.chain(function.returns.as_deref()).peekable();
        if annotations.peek().is_some() {
            self.note_syntax(Unlisted::FunctionAnnotation, function.name.start());
        }
        self.start_definition(&function.decorator_list, function.type_params.as_deref());
        let name = &function.name;
        let index = self.signature(name, Some(&function.parameters), name.start());
        self.annotations(annotations);
        self.end_definition(&function.decorator_list, name);
        let (context, class_name) = (self.function_context(), self.class_name);
        self.waiting.push(Waiting { definition: function, index, context, class_name });
    }

    fn start_definition(&mut self, decorators: &'a [Decorator], generic: Option<&'a TypeParams>) {
        decorators.iter().for_each(|decorator| self.expression(&decorator.expression));
        let parameters = generic.into_iter().flat_map(|generic| generic.iter());
        self.type_parameters.extend(parameters.map(|parameter| parameter.name().as_str()));
    }

    fn end_definition(&mut self, decorators: &[Decorator], name: &'a Identifier) {
        for decorator in decorators.iter().rev() {
            self.mark_line(decorator.start());
            self.emit(Op::Decorate);
        }
        self.mark_line(name.start());
        self.bind(name, Meaning::Other);
    }

    /// Evaluates the defaults and makes the function, whose place it gives.
    fn signature(&mut self, name: &'a str, all: Option<&'a Parameters>, start: TextSize) -> usize {
        let named = all.into_iter().flat_map(Parameters::iter_non_variadic_params);
        named.filter_map(|it| it.default()).for_each(|default| self.expression(default));
        let parameters = all.map_or(0..0, |all| self.parameters(all));
        let (name, line) = (self.string(name), self.lines.number(start.into()));
        let functions = &mut self.source.program.functions;
        functions.push(Function { name, line, code: 0..0, parameters, traits: Traits::empty() });
        let index = functions.len() - 1;
        self.emit(Op::Function(Index::new(index)));
        index
    }

    fn parameters(&mut self, all: &'a Parameters) -> Range<u32> {
        use ParameterKind as Kind;
        let kinds = [
            (Kind::PositionalOnly, all.posonlyargs.len()),
            (Kind::PositionalOrKeyword, all.args.len()),
            (Kind::OtherPositional, usize::from(all.vararg.is_some())),
            (Kind::KeywordOnly, all.kwonlyargs.len()),
            (Kind::OtherKeywords, usize::from(all.kwarg.is_some())),
        ];
        let kinds = kinds.into_iter().flat_map(|(kind, count)| std::iter::repeat_n(kind, count));
        let start = self.source.program.parameters.len() as u32;
        for (parameter, kind) in all.iter().zip(kinds) {
            let (name, has_default) = (self.name(parameter.name()), parameter.default().is_some());
            self.source.program.parameters.push(Parameter { name, kind, has_default });
        }
        start..self.source.program.parameters.len() as u32
    }

    fn function_context(&self) -> Context {
        let mut when = self.timed(Timing::Deferred).when;
        if when.guard == Guard::Reraised {
            when.guard = Guard::Handled;
        }
        Context {
            when,
            block: Block::Function,
            handled: false,
            managed: false,
            in_annotation: false,
            in_loop: false,
            in_plain_comprehension: false,
        }
    }

    fn body(&mut self, index: usize, traits: Traits, lower: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.traits, traits);
        let start = self.source.program.code.len() as u32;
        self.marked_line = 0;
        lower(self);
        let program = &mut self.source.program;
        program.functions[index].code = start..program.code.len() as u32;
        program.functions[index].traits = std::mem::replace(&mut self.traits, outer);
    }

    fn shadow(&mut self, parameters: &'a Parameters) {
        parameters.iter().for_each(|parameter| self.scope.bind(parameter.name(), Meaning::Other));
    }

    /// Lowers the bodies of the functions defined since `mark`.
    pub(super) fn waiting_functions(&mut self, mark: usize) {
        for Waiting { definition, index, context, class_name } in self.waiting.split_off(mark) {
            let scope = self.scope.mark();
            self.globals.clear();
            self.nonlocals.clear();
            self.class_name = class_name;
            self.shadow(&definition.parameters);
            let traits = if definition.is_async { Traits::ASYNC } else { Traits::empty() };
            self.within(context, |lowerer| {
                lowerer.body(index, traits, |lowerer| lowerer.statements(&definition.body));
            });
            let program = &mut self.source.program;
            let Function { name, traits, .. } = program.functions[index];
            if !class_name.is_empty() && traits.contains(Traits::BINDS_GLOBALS) {
                program.global_binders.push(name);
            }
            self.waiting_functions(mark);
            self.scope.restore(scope);
        }
    }

    pub(super) fn lambda(&mut self, lambda: &'a ExprLambda) {
        let index = self.signature("<lambda>", lambda.parameters.as_deref(), lambda.start());
        let scope = self.scope.mark();
        lambda.parameters.iter().for_each(|parameters| self.shadow(parameters));
        let context = Context { handled: self.context.handled, ..self.function_context() };
        let block = self.open_block();
        self.within(context, |lowerer| {
            lowerer.body(index, Traits::empty(), |lowerer| {
                lowerer.expression(&lambda.body);
                lowerer.emit(Op::Return);
            });
        });
        self.close_block(block);
        self.scope.restore(scope);
    }

    pub(super) fn class(&mut self, class: &'a StmtClassDef) {
        self.start_definition(&class.decorator_list, class.type_params.as_deref());
        let mut bases = class.arguments.as_ref().map_or(0, |arguments| arguments.len());
        class.arguments.iter().for_each(|arguments| self.arguments(arguments));
        if class.type_params.is_some() {
            // It inherits from `Generic`.
            self.emit(Op::Unknown);
            bases += 1;
        }
        self.mark_line(class.name.start());
        self.note_dataclass(class);
        let name = self.string(&class.name);
        self.emit(Op::Named(name));
        self.emit(Op::Class(Index::new(bases)));
        let scope = self.scope.mark();
        let outer = (self.class_name, std::mem::take(&mut self.globals));
        self.class_name = &class.name;
        self.within(Context { block: Block::Class, in_loop: false, ..self.context }, |lowerer| {
            lowerer.block(|lowerer| lowerer.statements(&class.body));
        });
        (self.class_name, self.globals) = outer;
        self.scope.restore(scope);
        self.end_definition(&class.decorator_list, &class.name);
    }

    /// A function that names one that binds globals may bind them too.
    pub(super) fn spread_traits(&mut self) {
        const ROUNDS: usize = 3;
        let program = &mut self.source.program;
        let mut binds = vec![false; program.string_count()];
        for _ in 0..ROUNDS {
            let mut has_news = false;
            for function in &program.functions {
                // Every class has an `__init__`, so that name says nothing.
                if function.traits.contains(Traits::BINDS_GLOBALS)
                    && !program.string(function.name).ends_with("__")
                {
                    has_news |= !std::mem::replace(&mut binds[function.name.get()], true);
                }
            }
            if !has_news {
                return;
            }
            let names_one =
                |op: &Op| matches!(*op, Op::Load(it) | Op::Attribute(it) if binds[it.get()]);
            for function in &mut program.functions {
                let code = &program.code[function.code.start as usize..function.code.end as usize];
                if code.iter().any(names_one) {
                    function.traits |= Traits::BINDS_GLOBALS;
                }
            }
        }
    }
}
