//! The credentials that this process was given. They are masked whatever their shape.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{LazyLock, PoisonError, RwLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;

use super::shapes::{looks_generated, names_credential};

/// A shorter value would turn up in innocent text.
const SHORTEST: usize = 8;

static KNOWN: LazyLock<RwLock<Known>> = LazyLock::new(|| {
    let mut known = Known::default();
    for (name, value) in std::env::vars_os() {
        known.add_variable(&name.to_string_lossy(), &value.to_string_lossy());
    }
    RwLock::new(known)
});

/// Masks this password or token from now on.
pub fn remember(secret: &str) {
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).add(secret);
}

/// Masks from now on what may be secret in the URL of an index or a proxy, even a malformed one.
pub fn remember_url(url: &str) {
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).add_url(url);
}

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    KNOWN.read().unwrap_or_else(PoisonError::into_inner).find(text)
}

/// Whether an environment variable of this name holds a credential.
pub fn is_credential_variable(name: &str) -> bool {
    const WORDS: [&str; 6] = ["AUTH", "CREDENTIALS", "JWT", "PASS", "PAT", "PSW"];
    let name = name.to_ascii_uppercase();
    let last = name.rsplit('_').next().unwrap_or(&name);
    // Poetry puts the repository's name last.
    let is_poetrys = name.starts_with("POETRY_PYPI_TOKEN_");
    names_credential(&name) || WORDS.contains(&last) || is_poetrys || name.starts_with("CI_JOB_JWT")
}

#[derive(Default)]
pub(super) struct Known {
    values: BTreeSet<String>,
    /// Parts of an index's path. They are masked only in a path, since they may be plain names.
    segments: BTreeSet<String>,
}

impl Known {
    pub(super) fn add_variable(&mut self, name: &str, value: &str) {
        let name = name.to_ascii_uppercase();
        let is_installers = name.starts_with("PIP_") || name.starts_with("UV_");
        if is_credential_variable(&name) {
            // A path says where a credential is kept.
            if !std::path::Path::new(value).is_absolute() {
                self.add(value.trim());
            }
        } else if name.ends_with("_PROXY")
            || (is_installers && (name.contains("INDEX") || name.ends_with("LINKS")))
        {
            value.split([' ', '\n', ',']).for_each(|url| self.add_url(url));
        }
    }

    /// A word, such as the `postgres` of a test database, would be masked in every module's name.
    fn add(&mut self, secret: &str) {
        let is_word =
            secret.bytes().all(|byte| byte.is_ascii_lowercase() || b"-_.".contains(&byte));
        if secret.len() >= SHORTEST && (!is_word || secret.len() >= 2 * SHORTEST) {
            self.values.insert(secret.to_owned());
        }
    }

    fn add_url(&mut self, url: &str) {
        let after_scheme = url.split_once("//").map(|(_, rest)| rest);
        let rest = after_scheme.unwrap_or(url);
        let (login, place) = rest.rsplit_once('@').unwrap_or(("", rest));
        // With no colon before it, an `@` in a path is the path's own.
        if login.contains(':') || (!login.is_empty() && !login.contains('/')) {
            let decoded = percent_decode_str(login).decode_utf8_lossy();
            for login in [login, &decoded] {
                match login.rsplit_once(':') {
                    Some((user, "" | "x-oauth-basic")) => self.add(user),
                    Some((_, password)) => self.add(password),
                    None if looks_generated(login) => self.add(login),
                    None => {}
                }
            }
            self.add(&STANDARD.encode(decoded.as_bytes()));
        }
        if after_scheme.is_some() && !url.starts_with("file:") {
            let segments = place.split(['/', '?', '&', '=']).skip(1);
            let secret = segments.filter(|it| it.len() >= SHORTEST && looks_generated(it));
            self.segments.extend(secret.map(str::to_owned));
        }
    }

    pub(super) fn find(&self, text: &str) -> Vec<Range<usize>> {
        let places = |secret: &String| {
            let starts = text.match_indices(secret.as_str());
            Vec::from_iter(starts.map(|(at, found)| at..at + found.len()))
        };
        let is_whole_segment = |range: &Range<usize>| {
            text[..range.start].ends_with(['/', '='])
                && !text[range.end..]
                    .starts_with(|c: char| c.is_alphanumeric() || "-_.".contains(c))
        };
        let segments = self.segments.iter().flat_map(places).filter(is_whole_segment);
        self.values.iter().flat_map(places).chain(segments).collect()
    }
}
