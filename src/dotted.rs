//! Dotted module names.

use crate::split;

/// `a`, `a.b`, `a.b.c` for `a.b.c`.
pub fn prefixes(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    split::prefixes(name, b'.').chain([name])
}

pub fn top_level(name: &str) -> &str {
    split::prefixes(name, b'.').next().unwrap_or(name)
}

pub fn last(name: &str) -> &str {
    split::last(name, b'.')
}

pub fn parent(name: &str) -> Option<&str> {
    split::prefixes(name, b'.').next_back()
}

/// Whether `name` is `package` or lies below it.
pub fn is_within(name: &str, package: &str) -> bool {
    name.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Either side may be empty.
pub fn join(package: &str, name: &str) -> String {
    let separator = if package.is_empty() || name.is_empty() { "" } else { "." };
    [package, separator, name].concat()
}

pub fn is_identifier(text: &str) -> bool {
    let mut chars = text.chars();
    chars.next().is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first))
        && chars.all(unicode_ident::is_xid_continue)
}

pub fn is_valid(name: &str) -> bool {
    split::parts(name, b'.').all(is_identifier)
}

pub fn is_private(name: &str) -> bool {
    split::parts(name, b'.').any(|part| part.starts_with('_'))
}
