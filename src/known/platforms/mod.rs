//! What the systems that wheels are tagged for provide to native code.

mod libraries;
pub mod manylinux;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use self::libraries::{
    Group, comes_with_windows, is_in, musllinux_allows, projects_shipping, stem,
};
use crate::targets::Python;

/// The Python that added a symbol to the stable ABI.
pub fn stable_since(symbol: &str) -> Option<Python> {
    static ADDED: LazyLock<FxHashMap<&str, Python>> = LazyLock::new(|| {
        let mut added = FxHashMap::default();
        for mut row in rows(include_str!("stable_abi.txt")) {
            let minor = row.next().and_then(|python| python.strip_prefix("3.")?.parse().ok());
            added.extend(row.filter_map(|symbol| Some((symbol, Python::new(3, minor?)?))));
        }
        added
    });
    ADDED.get(symbol).copied()
}

/// The words of each line that is no comment.
fn rows(table: &'static str) -> impl Iterator<Item = std::str::SplitAsciiWhitespace<'static>> {
    table.lines().filter(|line| !line.starts_with('#')).map(str::split_ascii_whitespace)
}
