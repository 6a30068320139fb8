//! One walk over a syntax tree, which writes the program and notes where each import stands.
//! Each file of this folder adds one concern to [`Lowerer`].

mod compile_errors;
mod conditions;
mod dataclasses;
mod definitions;
mod emit;
mod expressions;
mod flow;
mod hooks;
mod imports;
mod literals;
mod scope;
mod statements;
mod syntax;
#[cfg(test)]
mod tests;
mod version_specific;

use ruff_python_ast::Stmt;
use ruff_text_size::TextSize;
use rustc_hash::{FxHashMap, FxHashSet};

use self::compile_errors::CompileErrors;
use self::definitions::Waiting;
pub use self::flow::catches_import_errors;
use self::scope::Scope;
use self::syntax::Unlisted;
use super::lines::Lines;
use super::parse::parse;
use super::program::{Index, Traits};
use super::{Anchor, Body, Detail, Name, Site, Source, Timing, Unparsed, When};

pub fn lower(bytes: &[u8], detail: Detail) -> Source {
    let lowered = parse(bytes, |body, text, newer_syntax| {
        let mut lowerer = Lowerer::new(text, detail);
        lowerer.note_newer_syntax(newer_syntax);
        lowerer.module(body);
        lowerer.finish()
    });
    // The program lies scattered among the tree's nodes. A copy made once those are gone is compact,
    // and lets the allocator have whole pages back.
    lowered.flatten().as_ref().map_or_else(|reason| Source::unparsed(reason.clone()), Source::clone)
}

/// What surrounds the node being lowered.
#[derive(Clone, Copy)]
struct Context {
    when: When,
    block: Block,
    /// Inside a `try` with a handler of any kind, or a `suppress`.
    handled: bool,
    /// Inside any `with`.
    managed: bool,
    in_annotation: bool,
    in_loop: bool,
    /// Inside a comprehension that has no `async for`.
    in_plain_comprehension: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Block {
    Module,
    Class,
    Function,
}

struct Lowerer<'a> {
    text: &'a str,
    lines: Lines<'a>,
    detail: Detail,
    context: Context,
    scope: Scope<'a>,
    source: Source,
    last_site: Option<Site>,

    /// The place of each string in the program, and what it says of a function that has it.
    strings: FxHashMap<&'a str, (Index, Traits)>,
    /// The line that the executor knows itself to be on, or 0.
    marked_line: u32,
    /// Function bodies wait for the end of their scope, whose later names they can see.
    waiting: Vec<Waiting<'a>>,
    /// Of the function being lowered, so far.
    traits: Traits,
    globals: FxHashSet<&'a str>,
    nonlocals: FxHashSet<&'a str>,
    /// The innermost class, for which `__private` names are mangled.
    class_name: &'a str,
    type_parameters: FxHashSet<&'a str>,

    postponed_annotations: bool,
    has_star_import: bool,
    seen_syntax: [bool; Unlisted::COUNT],
    /// `__lazy_modules__`.
    lazy_modules: Vec<&'a str>,
    computes_an_import: bool,
    seen_attributes: FxHashSet<(Anchor, Name, Timing)>,
    compile_errors: CompileErrors,
}

impl<'a> Lowerer<'a> {
    fn new(text: &'a str, detail: Detail) -> Self {
        let mut source = Source::default();
        source.program.code.reserve(text.len() / 12);
        Self {
            text,
            lines: Lines::new(text),
            detail,
            context: Context {
                when: When::ALWAYS,
                block: Block::Module,
                handled: false,
                managed: false,
                in_annotation: false,
                in_loop: false,
                in_plain_comprehension: false,
            },
            scope: Scope::default(),
            source,
            last_site: None,
            strings: FxHashMap::with_capacity_and_hasher(text.len() / 96, Default::default()),
            marked_line: 0,
            waiting: Vec::new(),
            traits: Traits::empty(),
            globals: FxHashSet::default(),
            nonlocals: FxHashSet::default(),
            class_name: "",
            type_parameters: FxHashSet::default(),
            postponed_annotations: false,
            has_star_import: false,
            seen_syntax: Default::default(),
            lazy_modules: Vec::new(),
            computes_an_import: false,
            seen_attributes: FxHashSet::default(),
            compile_errors: CompileErrors::default(),
        }
    }

    fn module(&mut self, body: &'a [Stmt]) {
        let is_inert = |stmt: &Stmt| match stmt {
            Stmt::Expr(expr) => expr.value.is_string_literal_expr(),
            _ => stmt.is_pass_stmt(),
        };
        if !body.iter().all(is_inert) {
            self.source.body = Body::Code;
        }
        self.statements(body);
        self.source.program.module_end = self.source.program.code.len();
        self.waiting_functions(0);
    }

    /// Runs `lower` in another context.
    fn within<T>(&mut self, context: Context, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = lower(self);
        self.context = outer;
        result
    }

    /// The present context, running no sooner than `timing`.
    fn timed(&self, timing: Timing) -> Context {
        let when = When { timing: self.context.when.timing.max(timing), ..self.context.when };
        Context { when, ..self.context }
    }

    fn site(&mut self, offset: TextSize) -> Site {
        let (line, text) = self.lines.locate(offset.into());
        let site = self.last_site.filter(|site| site.line == line).unwrap_or_else(|| {
            let excerpt = self.source.excerpts.len() as u32;
            self.source.excerpts.extend([text, "\n"]);
            Site { line, excerpt }
        });
        *self.last_site.insert(site)
    }

    fn finish(mut self) -> Result<Source, Unparsed> {
        if let Some((reason, offset)) = self.compile_errors.first.take() {
            return Err(Unparsed::at(reason, self.text, offset.into()));
        }
        if self.source.program.code.len() >= Index::MAX {
            let reason = format!("it is past the limit of {} operations in one file", Index::MAX);
            return Err(Unparsed { past_limit: true, ..Unparsed::new(reason) });
        }
        self.finish_imports();
        self.spread_traits();
        self.source.program.volatile.sort_unstable();
        Ok(self.source)
    }
}
