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
        let alone =
            |pattern: &String| Self::try_from(Written::One(pattern.clone())).unwrap_or_default();
        self.patterns
            .iter()
            .filter(|pattern| !pattern.starts_with('!'))
            .map(move |pattern| (pattern.as_str(), alone(pattern)))
    }
}
