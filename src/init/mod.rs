//! Writes a first policy. Each draft is tried on the artifacts, so that it does what it says.

mod exceptions;
pub mod import_linter;
mod pins;
mod prune;
mod trial;

pub use self::exceptions::{Amended, baseline};
pub use self::pins::pins;
pub use self::prune::prune;
pub use self::trial::PolicyTester;
use crate::report::escape;

/// A TOML string on one line. JSON's escapes are TOML's too.
fn quoted(text: &str) -> String {
    escape::json(&text).expect("a string is always JSON")
}

/// `key = "..."`, as a line.
fn key(key: &str, value: &str) -> String {
    format!("{key} = {}\n", quoted(value))
}

/// `key = [...]`, on one line if that fits.
fn list<T: AsRef<str>>(key: &str, items: impl IntoIterator<Item = T>) -> String {
    const WIDTH: usize = 100;
    let items: Vec<String> = items.into_iter().map(|item| quoted(item.as_ref())).collect();
    let line = format!("{key} = [{}]\n", items.join(", "));
    if line.len() <= WIDTH { line } else { format!("{key} = [\n  {},\n]\n", items.join(",\n  ")) }
}
