//! The version that a tag names, and the distributions that it is for.

use std::collections::BTreeSet;

use crate::model::Run;
use crate::packaging::{Version, normalize};
use crate::policy::TagPattern;

pub struct Tag {
    pub written: String,
    pub version: Option<Version>,
    pub fault: Option<Fault>,
    /// The distributions of the run that it names, as `acme-kernel-v1.2` does.
    named: Vec<String>,
}

pub enum Fault {
    NoVersion,
    /// It names this, which is no distribution of the run.
    Foreign(String),
    FitsNoPattern,
}

const JOINTS: [char; 6] = ['-', '_', '/', '@', '=', ' '];

impl Tag {
    pub fn new(written: &str, run: &Run) -> Self {
        let names: BTreeSet<&str> = run.distributions.iter().map(|dist| dist.name()).collect();
        let text = written.strip_prefix("refs/tags/").unwrap_or(written);
        let patterns = &run.policy.release.tag.0;
        let (parts, otherwise) = match patterns.is_empty() {
            true => (split(text), Fault::NoVersion),
            false => (patterns.iter().find_map(|it| fit(it, text, &names)), Fault::FitsNoPattern),
        };
        let (prefix, version) = parts.unzip();
        let (named, fault) = match prefix.map(|prefix| named_by(prefix, &names)) {
            None => (Vec::new(), Some(otherwise)),
            Some(Ok(named)) => (named, None),
            // A word of the policy's pattern is meant.
            Some(Err(word)) => (Vec::new(), patterns.is_empty().then_some(Fault::Foreign(word))),
        };
        Self { written: written.to_owned(), version, fault, named }
    }

    fn names(&self, project: &str) -> bool {
        self.named.iter().any(|named| named == project)
    }

    pub fn covers(&self, project: &str) -> bool {
        self.fault.is_none() && (self.named.is_empty() || self.names(project))
    }

    /// Those that name a project, or else those that name none.
    pub fn of<'t>(project: &str, tags: &[&'t Self]) -> Vec<&'t Self> {
        let is_named = tags.iter().any(|tag| tag.names(project));
        let is_own = |tag: &&Self| tag.covers(project) && tag.names(project) == is_named;
        tags.iter().copied().filter(is_own).collect()
    }
}

/// What comes before the version, and the version.
fn fit<'t>(
    pattern: &TagPattern,
    text: &'t str,
    names: &BTreeSet<&str>,
) -> Option<(&'t str, Version)> {
    let text = text.strip_suffix(&pattern.after)?;
    let fits = |prefix: &str| match pattern.before.split_once("{name}") {
        Some((start, end)) => (prefix.strip_prefix(start).and_then(|it| it.strip_suffix(end)))
            .is_some_and(|name| names.contains(normalize(name).as_str())),
        None => prefix == pattern.before,
    };
    let parts = text.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| text.split_at(at));
    parts.filter(|(prefix, _)| fits(prefix)).find_map(|(it, rest)| Some((it, rest.parse().ok()?)))
}

/// The distributions that the start of a tag names, in full or by whole words, or else the
/// stranger that it names.
fn named_by(prefix: &str, names: &BTreeSet<&str>) -> Result<Vec<String>, String> {
    const LABELS: &str = "py pypi python r rel release releases stable tag tags v ver version";
    for part in prefix.rsplit('/') {
        let part = normalize(&part.replace(JOINTS, "-"));
        let mut words: Vec<&str> = part.split('-').filter(|word| !word.is_empty()).collect();
        words.pop_if(|word| *word == "v");
        if let Some(name) = names.get(words.join("-").as_str()) {
            return Ok(vec![name.to_string()]);
        }
        let own = |word: &&str| !LABELS.split(' ').any(|label| label == *word);
        words.retain(own);
        if words.is_empty() {
            continue;
        }
        let matching = |is_it: &dyn Fn(Vec<&str>) -> bool| -> Vec<String> {
            let found = names.iter().filter(|it| is_it(it.split('-').filter(own).collect()));
            found.map(ToString::to_string).collect()
        };
        let whole = matching(&|name| name == words);
        let partly = matching(&|name| name.windows(words.len()).any(|it| it == words));
        return [whole, partly].into_iter().find(|it| !it.is_empty()).ok_or(words.join("-"));
    }
    Ok(Vec::new())
}

/// The longest ending that is a version, and what comes before it.
pub(super) fn split(text: &str) -> Option<(&str, Version)> {
    let mut starts = [0].into_iter().chain(text.match_indices(JOINTS).map(|(at, _)| at + 1));
    starts.find_map(|start| Some((&text[..start], text[start..].parse().ok()?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_ends_with_its_version() {
        for (tag, expected) in [
            ("1.2.3", Some(("", "1.2.3"))),
            ("v1.2.3-rc.1", Some(("", "1.2.3rc1"))),
            ("refs/tags/v1.2", Some(("refs/tags/", "1.2"))),
            ("py3-acme-v2.0", Some(("py3-acme-", "2.0"))),
            ("acme@1.0", Some(("acme@", "1.0"))),
            ("main", None),
            ("", None),
        ] {
            let expected = expected.map(|(prefix, version)| (prefix, version.parse().unwrap()));
            assert_eq!(split(tag), expected, "{tag}");
        }
    }

    #[test]
    fn a_tag_names_distributions_by_whole_words() {
        let names = BTreeSet::from(["acme", "acme-kernel", "big-cli", "big-gui", "python-tool"]);
        for (prefix, expected) in [
            ("", Ok("")),
            ("release/", Ok("")),
            ("py-v", Ok("")),
            ("acme-v", Ok("acme")),
            ("release-acme-", Ok("acme")),
            ("packages/Acme_Kernel/v", Ok("acme-kernel")),
            ("kernel@", Ok("acme-kernel")),
            ("big-", Ok("big-cli big-gui")),
            ("python-tool-", Ok("python-tool")),
            ("banana-", Err("banana")),
            ("banana/release-", Err("banana")),
            ("acme-banana-", Err("acme-banana")),
            ("acm-", Err("acm")),
        ] {
            let named = named_by(prefix, &names).map(|named| named.join(" "));
            assert_eq!(named.as_deref().map_err(String::as_str), expected, "{prefix}");
        }
    }
}
