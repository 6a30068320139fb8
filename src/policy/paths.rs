//! How the policy names files: gitignore syntax, with no need for directory entries.

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

/// One pattern in gitignore syntax, or a list of them.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Written")]
pub struct PathPatterns {
    patterns: Vec<String>,
    #[schemars(skip)]
    matcher: Option<Gitignore>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a path pattern, or a list of them")]
enum Written {
    One(String),
    Many(Vec<String>),
}

impl TryFrom<Written> for PathPatterns {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let patterns = match written {
            Written::One(pattern) => vec![pattern],
            Written::Many(patterns) => patterns,
        };
        let mut builder = GitignoreBuilder::new("");
        for pattern in &patterns {
            if let Some(mistake) = mistake(pattern) {
                return Err(format!("the pattern `{pattern}` can match nothing: {mistake}"));
            }
            builder.add_line(None, pattern).map_err(|error| error.to_string())?;
        }
        Ok(Self { patterns, matcher: Some(builder.build().map_err(|error| error.to_string())?) })
    }
}

/// Forms that gitignore accepts, and that would let everything pass in silence.
fn mistake(pattern: &str) -> Option<&'static str> {
    if pattern.trim().is_empty() || pattern.starts_with('#') {
        Some("it is blank or a comment")
    } else if pattern.starts_with("./") {
        Some("start it with `/`, not `./`")
    } else if pattern
        .replace(r"\\", "/")
        .split('\\')
        .skip(1)
        .any(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
    {
        Some("separate folders with `/`, not `\\`")
    } else {
        None
    }
}

impl PathPatterns {
    pub(super) fn of(pattern: &str) -> Result<Self, String> {
        Written::One(pattern.to_owned()).try_into()
    }

    /// For each pattern, a text that every path that it matches has as a component, or starts with.
    /// `None` if some pattern has no such text.
    pub(super) fn literal_pieces(&self) -> Option<Vec<&str>> {
        let is_literal = |text: &&str| {
            !text.is_empty()
                && !text.contains(['*', '?', '\\', '[', '{'])
                && !text.ends_with(char::is_whitespace)
        };
        let included = self.patterns.iter().filter(|pattern| !pattern.starts_with('!'));
        let pieces = included.map(|pattern| {
            let whole = pattern.trim_matches('/');
            // A `/` between braces or brackets separates nothing.
            let plain = whole.split_inclusive('/').take_while(|part| !part.contains(['[', '{']));
            let parts = plain.map(|part| part.trim_end_matches('/')).filter(is_literal);
            Some(whole).filter(is_literal).or(parts.last())
        });
        pieces.collect()
    }

    /// Text for a pattern, past its first character, that stands for itself.
    pub fn escape(path: &str) -> String {
        let mut escaped = String::with_capacity(path.len());
        for c in path.chars() {
            escaped.extend(matches!(c, '\\' | '*' | '?' | '[' | ']' | '{' | '}').then_some('\\'));
            escaped.push(c);
        }
        // White space at the end would be trimmed.
        if let Some(last) = escaped.chars().last().filter(|last| last.is_whitespace()) {
            escaped.pop();
            escaped.extend(['{', last, '}']);
        }
        escaped
    }

    /// The outermost folder (with its `/`) that matches, or else the file itself if it does.
    pub fn matched<'p>(&self, path: &'p str) -> Option<&'p str> {
        let matcher = self.matcher.as_ref()?;
        let folders = path.match_indices('/').map(|(end, _)| (&path[..=end], true));
        folders.chain([(path, false)]).fold(None, |found, (part, is_folder)| {
            match matcher.matched(part.trim_matches('/'), is_folder) {
                Match::Ignore(_) => found.or(Some(part)),
                Match::Whitelist(_) => None,
                Match::None => found,
            }
        })
    }

    pub fn matches(&self, path: &str) -> bool {
        self.matched(path).is_some()
    }

    /// Whether some pattern spells a path inside a folder, given with its `/`.
    pub fn may_match_below(&self, folder: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.trim_start_matches('/').starts_with(folder))
    }

    /// Each pattern on its own.
    pub fn each(&self) -> impl Iterator<Item = (&str, Self)> {
        self.patterns
            .iter()
            .filter(|pattern| !pattern.starts_with('!'))
            .map(move |pattern| (pattern.as_str(), Self::of(pattern).unwrap_or_default()))
    }
}

#[cfg(all(test, unix))] // Windows reads a backslash in a path as a separator.
mod tests {
    use super::{PathPatterns, Written};

    #[test]
    fn an_escaped_path_matches_itself_alone() {
        let paths = [
            "a/b",
            "a/b ",
            "a/b\u{a0}",
            "a/*",
            "a/?",
            "a/[b]",
            "a/{b,c}",
            "a/**/b",
            r"a/b\c",
            r"a/b\",
            "!a",
            "#a",
            "a/é",
            "a/b\nc",
        ];
        for path in paths {
            let written = Written::One(format!("/{}", PathPatterns::escape(path)));
            let pattern = PathPatterns::try_from(written).unwrap();
            assert_eq!(Vec::from_iter(paths.into_iter().filter(|it| pattern.matches(it))), [path]);
        }
    }
}
