//! The one module that calls the parser.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{Mod, PythonVersion, Stmt};
use ruff_python_parser::{
    Mode, ParseOptions, Parsed, UnsupportedSyntaxError, lexer, parse_unchecked,
};
use ruff_text_size::Ranged;

use super::decode::{Decoded, decode};
use super::lines::Lines;
use super::nesting::{self, EXPRESSION_DEPTH, Excess, IMPORTS, TOKENS};

/// The stack that a reader may use for each level of a tree, and besides those.
const STACK_TO_READ_A_LEVEL: usize = if cfg!(debug_assertions) { 16 << 10 } else { 6 << 10 };
const STACK_TO_START: usize = 1 << 20;
const STACK_TO_DROP_A_LEVEL: usize = 256;

/// Fewer tokens cannot nest deeply enough to hurt the parser, so they are measured afterwards,
/// when parsing has made them anyway.
const MEASURE_FIRST_ABOVE: usize = 128 << 10;

/// Why a file has no syntax tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unparsed {
    pub reason: String,
    /// The line and its text.
    pub place: Option<(u32, String)>,
    /// The file is past one of wheelgate's limits, and may be valid Python.
    pub past_limit: bool,
}

impl Unparsed {
    pub(super) fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), place: None, past_limit: false }
    }

    pub(super) fn at(reason: impl Into<String>, text: &str, offset: usize) -> Self {
        let (line, excerpt) = Lines::new(text).locate(offset);
        Self { place: Some((line, excerpt.to_owned())), ..Self::new(reason) }
    }
}

impl From<Excess> for Unparsed {
    fn from(excess: Excess) -> Self {
        let past_limit = |reason| Self { past_limit: true, ..Self::new(reason) };
        match excess {
            Excess::Brackets => Self::new("too many nested brackets"),
            Excess::Blocks => Self::new("too many levels of indentation"),
            Excess::Expression => past_limit(format!(
                "an expression nests past the limit of {EXPRESSION_DEPTH} levels"
            )),
            Excess::Tokens => {
                past_limit(format!("it is past the limit of {TOKENS} tokens in one Python file"))
            }
            Excess::Imports => {
                past_limit(format!("it is past the limit of {IMPORTS} imports in one Python file"))
            }
        }
    }
}

/// Gives `read` the statements of a source file and its decoded text, with stack enough to recurse
/// over them.
pub fn with_syntax_tree<T>(
    bytes: &[u8],
    read: impl FnOnce(&[Stmt], &str) -> T,
) -> Result<T, Unparsed> {
    parse(bytes, |body, text, _| read(body, text))
}

/// As [`with_syntax_tree`], with the syntax that the oldest known Python lacks.
pub(super) fn parse<T>(
    bytes: &[u8],
    read: impl FnOnce(&[Stmt], &str, &[UnsupportedSyntaxError]) -> T,
) -> Result<T, Unparsed> {
    let decoded = decode(bytes).map_err(Unparsed::new)?;
    let text = &*decoded.text;
    let measure_first =
        text.len() > MEASURE_FIRST_ABOVE && nesting::token_estimate(text) > MEASURE_FIRST_ABOVE;
    let depth = measure_first.then(|| {
        let mut lexer = lexer::lex(text, Mode::Module);
        let tokens = std::iter::repeat_with(|| lexer.next_token());
        nesting::depth(tokens.take_while(|&kind| kind != TokenKind::EndOfFile))
    });
    let depth = depth.transpose()?;
    // A tree that turns out too deep to read must still be dropped.
    let deepest = depth.unwrap_or(text.len().min(MEASURE_FIRST_ABOVE));
    with_stack(deepest * STACK_TO_DROP_A_LEVEL, || parse_decoded(&decoded, depth, read))
}

/// Only the rare deep or large file needs more than its thread has left.
fn with_stack<T>(size: usize, run: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_TO_START + size, STACK_TO_START + size, run)
}

fn parse_decoded<T>(
    decoded: &Decoded<'_>,
    depth: Option<usize>,
    read: impl FnOnce(&[Stmt], &str, &[UnsupportedSyntaxError]) -> T,
) -> Result<T, Unparsed> {
    let text = &*decoded.text;
    let options = ParseOptions::from(Mode::Module).with_target_version(PythonVersion::PY37);
    let parsed = parse_unchecked(text, options);
    if let Some(offset) = decoded.lossy.then(|| replaced_outside_comments(&parsed, text)).flatten()
    {
        return Err(Unparsed::at(
            "it is not UTF-8 and has no coding line that says so",
            text,
            offset,
        ));
    }
    let tokens = parsed.tokens().iter().map(|token| token.kind());
    let depth = depth.or_else(|| nesting::plain_depth(tokens.clone()));
    let depth = depth.map_or_else(|| nesting::depth(tokens), Ok)?;
    if let Some(error) = parsed.errors().first() {
        return Err(Unparsed::at(error.error.to_string(), text, error.location.start().into()));
    }
    let body = parsed.syntax().as_module().map_or(&[][..], |module| &module.body);
    let read = || read(body, text, parsed.unsupported_syntax_errors());
    Ok(with_stack(depth * STACK_TO_READ_A_LEVEL, read))
}

fn replaced_outside_comments(parsed: &Parsed<Mod>, text: &str) -> Option<usize> {
    let mut code = parsed.tokens().iter().filter(|token| token.kind() != TokenKind::Comment);
    code.find_map(|token| {
        let within = text[token.range()].find(char::REPLACEMENT_CHARACTER)?;
        Some(usize::from(token.start()) + within)
    })
}
