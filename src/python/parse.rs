//! The one module that calls the parser.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{Mod, PythonVersion, Stmt};
use ruff_python_parser::{
    Mode, ParseOptions, Parsed, UnsupportedSyntaxError, lexer, parse_unchecked,
};
use ruff_text_size::Ranged;

use super::decode::decode;
use super::lines::Lines;
use super::nesting::{self, EXPRESSION_DEPTH, TooDeep};

/// The stack that a thread needs to walk and drop any tree that this module lets through.
pub const STACK_SIZE: usize = 128 << 20;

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

impl From<TooDeep> for Unparsed {
    fn from(excess: TooDeep) -> Self {
        match excess {
            TooDeep::Brackets => Self::new("too many nested brackets"),
            TooDeep::Blocks => Self::new("too many levels of indentation"),
            TooDeep::Expression => Self {
                past_limit: true,
                ..Self::new(format!(
                    "an expression nests past the limit of {EXPRESSION_DEPTH} levels"
                ))
            },
        }
    }
}

/// Gives `read` the statements of a source file and its decoded text.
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
    if measure_first {
        let mut lexer = lexer::lex(text, Mode::Module);
        let tokens = std::iter::repeat_with(|| lexer.next_token());
        nesting::check(tokens.take_while(|&kind| kind != TokenKind::EndOfFile))?;
    }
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
    if !measure_first && !nesting::is_plainly_shallow(tokens.clone()) {
        nesting::check(tokens)?;
    }
    if let Some(error) = parsed.errors().first() {
        return Err(Unparsed::at(error.error.to_string(), text, error.location.start().into()));
    }
    let body = parsed.syntax().as_module().map_or(&[][..], |module| &module.body);
    Ok(read(body, text, parsed.unsupported_syntax_errors()))
}

fn replaced_outside_comments(parsed: &Parsed<Mod>, text: &str) -> Option<usize> {
    let mut code = parsed.tokens().iter().filter(|token| token.kind() != TokenKind::Comment);
    code.find_map(|token| {
        let within = text[token.range()].find(char::REPLACEMENT_CHARACTER)?;
        Some(usize::from(token.start()) + within)
    })
}
