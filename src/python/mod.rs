//! Python source to facts. Neither the text nor the tree outlives a file.

mod decode;
mod facts;
mod lines;
mod nesting;
mod parse;
mod scan;
pub mod stdlib;

pub use facts::*;
pub use parse::{Unparsed, with_syntax_tree};
pub use scan::{catches_import_errors, scan};
