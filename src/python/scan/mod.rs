//! One walk over a syntax tree. Each file of this folder adds one concern to [`Scanner`].

mod bindings;
mod conditions;
mod expressions;
mod flow;
mod hazards;
mod hooks;
mod imports;
mod scope;
mod statements;
mod syntax;
#[cfg(test)]
mod tests;

use ruff_python_ast::{Stmt, StmtFunctionDef};
use ruff_text_size::TextSize;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::flow::catches_import_errors;
use self::scope::Scope;
use self::syntax::Older;
use super::lines::Lines;
use super::parse::parse;
use super::{Anchor, Body, Detail, Name, Site, Source, Timing, Unparsed, Value, When};

pub fn scan(bytes: &[u8], detail: Detail) -> Source {
    let scanned = parse(bytes, |body, text, newer_syntax| {
        let mut scanner = Scanner::new(text, detail);
        scanner.note_newer_syntax(newer_syntax);
        scanner.module(body);
        scanner.finish()
    });
    // The facts lie scattered among the tree's nodes. A copy made once those are gone is compact, and
    // lets the allocator have whole pages back.
    scanned.flatten().as_ref().map_or_else(|reason| Source::unparsed(reason.clone()), Source::clone)
}

/// What surrounds the node being visited.
#[derive(Clone, Copy)]
struct Context {
    when: When,
    block: Block,
    /// Inside a `try` with a handler of any kind, or a `suppress`.
    handled: bool,
    /// Inside handlers that catch `ImportError` and nothing else.
    narrowly_guarded: bool,
    in_annotation: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Block {
    Module,
    Class,
    Function,
}

struct Scanner<'a> {
    text: &'a str,
    lines: Lines<'a>,
    detail: Detail,
    context: Context,
    scope: Scope<'a>,
    /// Function bodies wait for the end of their scope, whose later names they can see.
    waiting: Vec<(&'a StmtFunctionDef, Context)>,
    source: Source,
    last_site: Option<Site>,
    bindings: FxHashMap<&'a str, (Value, bool)>,
    /// Names that the function being visited declares `global`.
    globals: Vec<&'a str>,
    postponed_annotations: bool,
    seen_syntax: [bool; Older::COUNT],
    /// `__lazy_modules__`.
    lazy_modules: Vec<&'a str>,
    strings: Vec<&'a str>,
    computes_an_import: bool,

    seen_attributes: FxHashSet<(Anchor, Name, Timing)>,
    /// What the parser accepts and the compiler does not.
    compile_error: Option<(&'static str, TextSize)>,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str, detail: Detail) -> Self {
        Self {
            text,
            lines: Lines::new(text),
            detail,
            context: Context {
                when: When::ALWAYS,
                block: Block::Module,
                handled: false,
                narrowly_guarded: false,
                in_annotation: false,
            },
            scope: Scope::default(),
            waiting: Vec::new(),
            source: Source::default(),
            last_site: None,
            bindings: FxHashMap::default(),
            globals: Vec::new(),
            postponed_annotations: false,
            seen_syntax: Default::default(),
            lazy_modules: Vec::new(),
            strings: Vec::new(),
            computes_an_import: false,

            seen_attributes: FxHashSet::default(),
            compile_error: None,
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
        self.refuse_late_future_imports(body);
        self.statements(body);
        self.waiting_functions(0);
    }

    /// Runs `visit` in another context.
    fn within<T>(&mut self, context: Context, visit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = visit(self);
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
        if let Some((reason, offset)) = self.compile_error {
            return Err(Unparsed::at(reason, self.text, offset.into()));
        }
        self.finish_imports();
        self.finish_bindings();

        Ok(self.source)
    }
}
