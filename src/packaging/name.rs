//! Names of projects, extras and modules.

use std::fmt;
use std::ops::Deref;

/// A project's name, in the form in which names are compared.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct ProjectName(String);

impl ProjectName {
    /// Takes any spelling.
    pub fn new(written: &str) -> Self {
        Self(normalize(written))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for ProjectName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::borrow::Borrow<str> for ProjectName {
    fn borrow(&self) -> &str {
        self
    }
}

impl fmt::Display for ProjectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The text must be normalized already.
impl<T: AsRef<str> + ?Sized> PartialEq<T> for ProjectName {
    fn eq(&self, normalized: &T) -> bool {
        self.0 == normalized.as_ref()
    }
}

/// The form in which project and extra names are compared (PEP 503).
pub fn normalize(name: &str) -> String {
    let mut normal = String::with_capacity(name.len());
    for c in name.chars() {
        if !matches!(c, '-' | '_' | '.') {
            normal.extend(c.to_lowercase());
        } else if !normal.ends_with('-') {
            normal.push('-');
        }
    }
    normal
}

/// The form that a project's name takes in file and folder names.
pub(super) fn escape(name: &str) -> String {
    normalize(name).replace('-', "_")
}

/// Python's `\w`.
pub(super) fn is_word(c: char) -> bool {
    c == '_' || c.is_alphanumeric()
}

/// Whether this is runs of word characters joined by dots.
pub(super) fn is_dotted_words(text: &str) -> bool {
    text.split('.').all(|part| !part.is_empty() && part.chars().all(is_word))
}

pub(super) fn has_keyword(dotted: &str) -> bool {
    dotted.split('.').any(ruff_python_stdlib::keyword::is_keyword)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_case_and_runs_of_separators() {
        assert_eq!(normalize("Zope.Interface"), "zope-interface");
        assert_eq!(normalize("a_-.b__c"), "a-b-c");
        assert_eq!(escape("Acme.Kernel-x"), "acme_kernel_x");
    }
}
