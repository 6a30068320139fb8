//! Bounds the depth and size of a syntax tree from its tokens, so that it fits the stack and memory.

use ruff_python_ast::token::TokenKind;

/// CPython's own limits.
const BRACKET_DEPTH: usize = 200;
const BLOCK_DEPTH: usize = 100;
/// Above what CPython compiles with its default recursion limit.
pub const EXPRESSION_DEPTH: usize = 20_000;
/// A token costs about 100 bytes of tree.
pub const TOKENS: usize = 3_000_000;
/// An import that fails costs about 2 KB.
pub const IMPORTS: usize = 100_000;

/// A statement of no more tokens than this is taken to be as deep as it is long.
const SHORT_STATEMENT: usize = 500;
/// The levels that no operator accounts for: blocks, and `or`, `and` and `==` in each bracket.
const UNCOUNTED_DEPTH: usize = 2 * BLOCK_DEPTH + 3 * BRACKET_DEPTH;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    Brackets,
    Blocks,
    Expression,
    Tokens,
    Imports,
}

/// The inside of one pair of brackets, or a statement.
#[derive(Clone, Copy, Default)]
struct Level {
    /// Tokens that can each add a level, since the last comma.
    operators: usize,
    /// The deepest bracket closed since the last comma.
    inner: usize,
    deepest: usize,
    /// Lambdas whose parameters, and so whose commas, have not ended.
    open_lambdas: usize,
}

impl Level {
    fn depth(self) -> usize {
        self.deepest.max(self.operators + self.inner)
    }
}

/// Counts words and punctuation, in strings and comments too. Each level of nesting takes one.
pub fn token_estimate(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_letter = |byte: u8| byte.is_ascii_alphabetic() | (byte == b'_');
    let starts_token =
        |(&before, &byte): (&u8, &u8)| (byte > b' ') & !(is_letter(before) & is_letter(byte));
    bytes.iter().zip(bytes.iter().skip(1)).map(|pair| u32::from(starts_token(pair))).sum::<u32>()
        as usize
}

/// A pass without branches that bounds the depth of most files, so that few need [`depth`].
pub fn plain_depth(tokens: impl Iterator<Item = TokenKind>) -> Option<usize> {
    use TokenKind as T;
    let (mut open, mut most_open, mut statement_start, mut longest) = (0isize, 0, 0, 0);
    for (at, token) in tokens.enumerate() {
        open += isize::from(matches!(token, T::Lpar | T::Lsqb | T::Lbrace | T::Indent))
            - isize::from(matches!(token, T::Rpar | T::Rsqb | T::Rbrace | T::Dedent));
        statement_start = std::hint::select_unpredictable(token == T::Newline, at, statement_start);
        (most_open, longest) = (most_open.max(open), longest.max(at - statement_start));
    }
    let is_plain = most_open <= BLOCK_DEPTH as isize && longest <= SHORT_STATEMENT;
    is_plain.then_some(longest + 2 * most_open.unsigned_abs())
}

/// No fewer levels than the tree has.
pub fn depth(tokens: impl Iterator<Item = TokenKind>) -> Result<usize, Excess> {
    use TokenKind as T;
    let mut outer: Vec<Level> = Vec::new();
    let mut level = Level::default();
    let (mut blocks, mut imports, mut deepest) = (0usize, 0, 0);
    for (count, token) in tokens.enumerate() {
        match token {
            _ if count == TOKENS => return Err(Excess::Tokens),
            T::Import if imports == IMPORTS => return Err(Excess::Imports),
            T::Import => imports += 1,
            T::Name | T::String | T::Int | T::Float | T::Comment | T::NonLogicalNewline => continue,
            // These make flat nodes, however many there are.
            T::And | T::Or | T::EqEqual | T::NotEqual => continue,
            T::Lpar | T::Lsqb | T::Lbrace => {
                level.operators += 1;
                outer.push(std::mem::take(&mut level));
                if outer.len() > BRACKET_DEPTH {
                    return Err(Excess::Brackets);
                }
            }
            T::Rpar | T::Rsqb | T::Rbrace if !outer.is_empty() => {
                let closed = level.depth();
                level = outer.pop().unwrap_or_default();
                level.inner = level.inner.max(closed);
            }
            T::Comma | T::Semi if level.open_lambdas == 0 => {
                level = Level { deepest: level.depth(), ..Level::default() };
            }
            T::Newline => {
                outer.clear();
                level = Level::default();
            }
            T::Lambda => {
                level.operators += 1;
                level.open_lambdas += 1;
            }
            T::Colon if level.open_lambdas > 0 => level.open_lambdas -= 1,
            T::Indent if blocks == BLOCK_DEPTH => return Err(Excess::Blocks),
            T::Indent => blocks += 1,
            T::Dedent => blocks = blocks.saturating_sub(1),
            _ => level.operators += 1,
        }
        deepest = deepest.max(level.operators + level.inner);
        if deepest > EXPRESSION_DEPTH {
            return Err(Excess::Expression);
        }
    }
    Ok(deepest + UNCOUNTED_DEPTH)
}
