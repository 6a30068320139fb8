//! How the policy names modules.

use std::fmt;
use std::ops::{Deref, Range};

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::dotted;
use crate::packaging::normalize;

/// A dotted module name.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "Spanned<String>")]
#[schemars(with = "String", !try_from)]
pub struct ModuleName(Spanned<String>);

impl TryFrom<Spanned<String>> for ModuleName {
    type Error = String;

    fn try_from(name: Spanned<String>) -> Result<Self, String> {
        Self::try_from(name.to_string()).map(|_| Self(name))
    }
}

impl TryFrom<String> for ModuleName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if dotted::is_valid(name.strip_suffix("-stubs").unwrap_or(&name)) {
            return Ok(Self(Spanned::new(0..0, name)));
        }
        Err(format!("`{name}` is not a dotted module name such as `acme.kernel`"))
    }
}

impl Deref for ModuleName {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.get_ref()
    }
}

/// A dotted module name, with the extras that it needs in brackets.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct PublicModule {
    pub module: ModuleName,
    pub extras: Vec<String>,
}

impl TryFrom<String> for PublicModule {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let bracketed = text.strip_suffix(']').and_then(|rest| rest.split_once('['));
        let (module, extras) = bracketed.unwrap_or((&text, ""));
        let extras = extras
            .split(',')
            .map(str::trim)
            .filter(|extra| !extra.is_empty())
            .map(normalize)
            .collect();
        Ok(Self { module: module.trim_end().to_owned().try_into()?, extras })
    }
}

/// A module and all below it. `*` stands for any part of one component, `**` for one or more
/// components, and a final `.__init__` for the package's `__init__.py` alone.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Spanned<String>")]
#[schemars(with = "String", !try_from)]
pub struct ModulePattern {
    text: String,
    initializer_only: bool,
    span: Range<usize>,
}

impl TryFrom<Spanned<String>> for ModulePattern {
    type Error = String;

    fn try_from(written: Spanned<String>) -> Result<Self, String> {
        Ok(Self { span: written.span(), ..written.into_inner().try_into()? })
    }
}

impl From<&ModuleName> for ModulePattern {
    fn from(name: &ModuleName) -> Self {
        Self { text: name.to_string(), initializer_only: false, span: name.0.span() }
    }
}

impl TryFrom<String> for ModulePattern {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        // A module that only `import_module` can reach, such as a migration, may start with a digit.
        let is_part = |part: &str| {
            !part.is_empty() && part.chars().all(|c| c == '*' || unicode_ident::is_xid_continue(c))
        };
        if !written.split('.').all(is_part) {
            return Err(format!(
                "`{written}` is not a dotted module name such as `acme.kernel` or `acme.*.models`"
            ));
        }
        let package = written.strip_suffix(".__init__");
        Ok(Self {
            initializer_only: package.is_some(),
            text: package.unwrap_or(&written).to_owned(),
            span: 0..0,
        })
    }
}

impl ModulePattern {
    /// Where it stands in the policy.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The module's name, if there is no wildcard.
    pub fn literal(&self) -> Option<&str> {
        (!self.text.contains('*')).then_some(&self.text)
    }

    pub fn matches(&self, module: &str) -> bool {
        self.matched_prefix(module).is_some()
    }

    /// The package or module that the pattern names, if `module` is that or lies below it.
    pub fn matched_prefix<'m>(&self, module: &'m str) -> Option<&'m str> {
        if self.initializer_only {
            return self.names(module).then_some(module);
        }
        if !self.text.contains('*') {
            return dotted::is_within(module, &self.text).then(|| &module[..self.text.len()]);
        }
        dotted::prefixes(module).find(|prefix| self.names(prefix))
    }

    /// Whether the pattern spells this very module.
    pub fn names(&self, module: &str) -> bool {
        match self.literal() {
            Some(name) => name == module,
            None => wildcard_match(self.text.as_bytes(), module.as_bytes()),
        }
    }

    /// Whether this names all that another pattern does, and not by naming a package above it.
    pub fn includes_at_its_level(&self, other: &Self) -> bool {
        (other.initializer_only || !self.initializer_only)
            && (self.text == other.text
                || (!self.text.contains("**") && other.literal().is_some_and(|it| self.names(it))))
    }

    /// This pattern, taken as relative to a package.
    pub fn within(&self, package: &Self) -> Self {
        Self { text: dotted::join(&package.text, &self.text), ..self.clone() }
    }

    /// The components before the first wildcard.
    pub fn fixed_part(&self) -> &str {
        dotted::prefixes(&self.text)
            .take_while(|prefix| !prefix.contains('*'))
            .last()
            .unwrap_or_default()
    }
}

/// Tracks every place in `name` that the pattern can have reached, so that no input backtracks.
fn wildcard_match(mut pattern: &[u8], name: &[u8]) -> bool {
    let mut reached = vec![false; name.len() + 1];
    reached[0] = true;
    while let Some(&first) = pattern.first() {
        let stars = pattern.iter().take_while(|&&byte| byte == b'*').count();
        if stars == 0 {
            (0..name.len()).rev().for_each(|at| reached[at + 1] = reached[at] && name[at] == first);
            reached[0] = false;
        } else {
            (0..name.len())
                .for_each(|at| reached[at + 1] |= reached[at] && (stars > 1 || name[at] != b'.'));
        }
        pattern = &pattern[stars.max(1)..];
    }
    reached[name.len()]
}

impl fmt::Display for ModulePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.text, if self.initializer_only { ".__init__" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_takes_a_module_and_all_below_it() {
        for (pattern, module, expected) in [
            ("a.b", "a.b.c", Some("a.b")),
            ("a.b", "a.bc", None),
            ("a.b.__init__", "a.b", Some("a.b")),
            ("a.b.__init__", "a.b.c", None),
            ("a.*", "a", None),
            ("a.*", "a.b.c", Some("a.b")),
            ("a.*.c", "a.b.x.c", None),
            ("a.**.c", "a.b.x.c.d", Some("a.b.x.c")),
            ("a.test_*", "a.test_io", Some("a.test_io")),
        ] {
            let parsed = ModulePattern::try_from(pattern.to_owned()).unwrap();
            assert_eq!(parsed.matched_prefix(module), expected, "{pattern} on {module}");
        }
    }
}
