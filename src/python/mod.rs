//! Python source to facts. Neither the text nor the tree outlives a file.

mod decode;
mod lines;
mod nesting;
mod parse;

pub use parse::{STACK_SIZE, Unparsed, with_syntax_tree};
