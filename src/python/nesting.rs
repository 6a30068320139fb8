//! Bounds the depth of a syntax tree from its tokens, so that no walk of it overflows the stack.

use ruff_python_ast::token::TokenKind;

/// CPython's own limits.
const BRACKET_DEPTH: usize = 200;
const BLOCK_DEPTH: usize = 100;
/// Above what CPython compiles with its default recursion limit.
pub const EXPRESSION_DEPTH: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooDeep {
    Brackets,
    Blocks,
    Expression,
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

/// A pass without branches that clears nearly every file, so that few need [`check`].
pub fn is_plainly_shallow(tokens: impl Iterator<Item = TokenKind>) -> bool {
    use TokenKind as T;
    let (mut open, mut most_open, mut statement_start, mut longest) = (0isize, 0, 0, 0);
    for (at, token) in tokens.enumerate() {
        open += isize::from(matches!(token, T::Lpar | T::Lsqb | T::Lbrace | T::Indent))
            - isize::from(matches!(token, T::Rpar | T::Rsqb | T::Rbrace | T::Dedent));
        statement_start = std::hint::select_unpredictable(token == T::Newline, at, statement_start);
        (most_open, longest) = (most_open.max(open), longest.max(at - statement_start));
    }
    most_open <= BLOCK_DEPTH as isize && longest <= EXPRESSION_DEPTH
}

pub fn check(tokens: impl Iterator<Item = TokenKind>) -> Result<(), TooDeep> {
    use TokenKind as T;
    let mut outer: Vec<Level> = Vec::new();
    let mut level = Level::default();
    let mut blocks = 0usize;
    for token in tokens {
        match token {
            T::Name | T::String | T::Int | T::Float | T::Comment | T::NonLogicalNewline => continue,
            // These make flat nodes, however many there are.
            T::And | T::Or | T::EqEqual | T::NotEqual => continue,
            T::Lpar | T::Lsqb | T::Lbrace => {
                level.operators += 1;
                outer.push(std::mem::take(&mut level));
                if outer.len() > BRACKET_DEPTH {
                    return Err(TooDeep::Brackets);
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
            T::Indent if blocks == BLOCK_DEPTH => return Err(TooDeep::Blocks),
            T::Indent => blocks += 1,
            T::Dedent => blocks = blocks.saturating_sub(1),
            _ => level.operators += 1,
        }
        if level.operators + level.inner > EXPRESSION_DEPTH {
            return Err(TooDeep::Expression);
        }
    }
    Ok(())
}
