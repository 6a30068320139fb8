//! Python source to an ordered program. Neither the text nor the tree outlives a file.

mod decode;
pub mod guesses;
mod lines;
mod lower;
mod nesting;
mod parse;
pub mod paths;
pub mod program;
mod source;
pub mod stdlib;

pub use decode::decode;
pub use lines::excerpt;
pub use lower::{catches_import_errors, lower};
pub use parse::{Unparsed, with_syntax_tree};
pub use source::*;
