//! The entries of a changelog, in Markdown, reStructuredText, AsciiDoc or plain text.

use std::path::PathBuf;

use super::tag;
use crate::packaging::Version;

pub struct Changelog {
    pub path: PathBuf,
    pub text: String,
    /// Nobody named the file: it was found in the source of this distribution.
    pub found_for: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Flaw {
    Unreleased,
    /// A placeholder stands for its date.
    Undated,
    Empty,
}

pub struct Entry<'t> {
    pub line: u32,
    pub heading: &'t str,
    pub flaw: Option<Flaw>,
}

/// One that is not blank, a comment or the rule under a heading.
struct Line<'t> {
    number: u32,
    text: &'t str,
    /// Of a heading: the marks before it or under it. Those of one level have the same.
    marks: Option<&'t str>,
}

impl Changelog {
    pub fn has_entries(&self) -> bool {
        lines(&self.text).iter().any(|it| it.marks.is_some() && named(it.text, None).is_some())
    }
}

/// The first whose heading names a version.
pub fn entry_for<'t>(text: &'t str, version: &Version) -> Option<Entry<'t>> {
    let lines = lines(text);
    let names = |it: &Line<'_>| named(it.text, Some(version)).as_ref() == Some(version);
    let at = lines.iter().position(|it| it.marks.is_some() && names(it))?;
    let heading = &lines[at];
    let is_next = |line: &&Line<'_>| {
        let title = line.text.trim_start_matches(['#', '=', ' ']);
        line.marks.is_some() && is_plain_heading(title)
            || line.marks == heading.marks && named(line.text, None).is_some()
    };
    let mut body = lines[at + 1..].iter().take_while(|line| !is_next(line)).peekable();
    let date = body.next_if(|line| is_date_line(line.text)).map_or("", |line| line.text);
    let dated: Vec<String> = words(heading.text).chain(words(date)).collect();
    let is_prose = |word: &String| word.chars().all(char::is_alphabetic);
    let flaw = if dated.iter().any(|word| word == "unreleased") {
        Some(Flaw::Unreleased)
    } else if dated.iter().any(|word| is_placeholder(word)) {
        Some(Flaw::Undated)
    } else {
        // `1.2.3: fix a crash` says it all.
        let is_summary = words(heading.text).filter(is_prose).count() > 2;
        (!is_summary && !body.any(says_something)).then_some(Flaw::Empty)
    };
    Some(Entry { line: heading.number, heading: heading.text, flaw })
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let all: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    let (mut is_code, mut is_comment) = (false, false);
    let line = |(at, number): (usize, u32)| {
        let (text, next) = (all[at], all.get(at + 1).copied().unwrap_or_default());
        let follows_gap = at == 0 || all[at - 1].trim().is_empty();
        is_code ^= text.starts_with("```") && !text.starts_with("````");
        let is_hidden = is_comment || text.trim_start().starts_with("<!--");
        is_comment = (is_comment || text.contains("<!--")) && !text.contains("-->");
        let marks = match text.trim_start_matches(['#', '=']) {
            _ if is_code => None,
            title if title != text => Some(&text[..text.len() - title.len()]),
            _ if is_rule(next) && !text.starts_with(['-', '*']) => Some(&next[..1]),
            _ => (follows_gap && is_plain_heading(text)).then_some(""),
        };
        (!is_hidden && !text.trim().is_empty() && !is_rule(text)).then_some(Line {
            number,
            text,
            marks,
        })
    };
    (0..all.len()).zip(1..).filter_map(line).collect()
}

/// In lower case, without those of a link.
fn words(text: &str) -> impl Iterator<Item = String> {
    let parts = text.split(|c: char| c.is_whitespace() || "()<>".contains(c));
    let parts = parts.filter(|part| !part.contains("//"));
    let words = parts.flat_map(|part| part.split(|c: char| !c.is_alphanumeric() && c != '?'));
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn is_placeholder(word: &str) -> bool {
    ["tba", "tbd", "todo", "yyyy", "mm", "dd", "xx", "xxxx", "??", "????"].contains(&word)
}

/// `Released 2031-04-05` or `*Unreleased*`, under a heading.
fn is_date_line(text: &str) -> bool {
    let is_label = |word: &str| ["date", "on", "release", "released", "unreleased"].contains(&word);
    let is_other = |word: &String| {
        !is_label(word) && !is_placeholder(word) && !word.starts_with(|c: char| c.is_ascii_digit())
    };
    // The one other word is a month.
    words(text)
        .next()
        .is_some_and(|word| is_label(&word) || word == "tbd" && !text.starts_with('-'))
        && words(text).filter(is_other).count() <= usize::from(text.contains(char::is_numeric))
}

/// Not a bare `### Fixed`, a link's target or a placeholder.
fn says_something(line: &Line<'_>) -> bool {
    let is_target = line.text.starts_with(".. _")
        || line.text.starts_with('[') && line.text.contains("]: ") && line.text.contains("//");
    let enough = if line.marks.is_some() { 3 } else { 1 };
    !is_target && words(line.text).filter(|word| !is_placeholder(word)).count() >= enough
}

fn is_rule(line: &str) -> bool {
    let line = line.trim_end();
    let is_made_of = |mark: char| line.chars().all(|c| c == mark);
    line.len() >= 3 && "=-~^+*#\"'._".chars().any(is_made_of)
}

/// `1.2.3 (2031-04-05)`, `**Version 1.2.3**`: a version first, and no sentence after it.
fn is_plain_heading(line: &str) -> bool {
    let mut words =
        line.split_whitespace().map(|word| word.trim_matches(['*', '[', ']', ':', ',']));
    let is_label = |word: &&str| ["version", "release"].contains(&word.to_lowercase().as_str());
    let starts_with_version =
        words.find(|word| !is_label(word)).is_some_and(|it| it.parse::<Version>().is_ok());
    starts_with_version
        && !line.starts_with([' ', '\t'])
        && !line.starts_with("* ")
        && !line.ends_with('.')
}

/// The version that a heading is for. Where a word may be one or not, `wanted` decides.
fn named(heading: &str, wanted: Option<&Version>) -> Option<Version> {
    // A link that compares two releases names both.
    let words = heading.split(|c: char| c.is_whitespace() || "[]()<>`*,:".contains(c));
    let words =
        words.filter(|word| !word.contains('/')).map(|it| it.trim_matches(['.', '_', '#', '=']));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    // A bare number is a day or a count, unless the version is one too.
    let is_dotted = wanted.is_none_or(|version| version.to_string().contains('.'));
    let is_like = |word: &str| word.contains('.') == is_dotted;
    // `04.05.2031` is a date.
    let is_date = |word: &str| word.split('.').map(str::len).eq([2, 2, 4]);
    let mut versions = words.iter().enumerate().filter(|(_, word)| is_like(word));
    let first = versions.find_map(|(at, word)| {
        let (_, named) = tag::split(word)?;
        (Some(&named) == wanted || !is_date(word)).then_some((at, named))
    });
    let (at, named) = first?;
    let stage = words.get(at + 1).filter(|next| next.starts_with(char::is_alphabetic));
    let named = stage.and_then(|stage| format!("{named}{stage}").parse().ok()).unwrap_or(named);
    (!words[..at].ends_with(&["to"])).then_some(named)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_heading_for_the_very_version_counts() {
        for (text, expected) in [
            ("# Changes\n\n## [1.2.0] - 2031-04-05\n", Some(3)),
            ("\u{feff}## v1.2\r\n", Some(1)),
            ("Version 1.2.0\n-------------\n", Some(1)),
            ("`1.2.0 <https://host/1.1.0...1.2.0>`_\n~~~~~\n", Some(1)),
            ("== acme-1.2.0\n", Some(1)),
            ("Changes\n\n1.2.0 (2031-04-05)\n * A fix\n", Some(3)),
            ("**Release 1.2.0**\n", Some(1)),
            ("## 1.2.0rc1\n## 11.2.0\n## 1.2.01.1\n## 1.2.0.post1\n", None),
            ("## [1.3.0](https://host/compare/v1.3.0...v1.2.0)\n", None),
            ("## Unreleased\n\n- This will be 1.2.0\n---\n\n1.2.0 is next.\n\n* 1.2.0 too\n", None),
            ("```sh\n# 1.2.0\n```\n", None),
            ("## 04.05.2031: 1.2.0\n", Some(1)),
            ("## 1.1.0 (needs acme 1.2.0)\n### Bump acme to 1.2.0\n## 1.2.0 rc1\n", None),
            ("<!--\n## 1.2.0\n-->\n", None),
        ] {
            let found = entry_for(text, &"1.2.0".parse().unwrap());
            assert_eq!(found.map(|entry| entry.line), expected, "{text}");
        }
    }

    #[test]
    fn an_entry_needs_a_real_date_and_something_to_say() {
        use Flaw::{Empty, Undated, Unreleased};
        for (text, expected) in [
            ("## 1.2.0 - 2031-04-05\n### Fixed\n- A crash\n## 1.1.0 - TBD\n", None),
            ("## 1.2.0\n### Python 3.13\n- It works\n", None),
            ("## 1.2.0\n## Fixes\n- A crash\n", None),
            ("1.2.0\n-----\nReleased April 5, 2031\n\n- A crash\n", None),
            ("## 1.2.0\nRelease with wheels\n", None),
            ("## 1.2.0\n- The format of a todo list is YYYY-MM-DD\n", None),
            ("## [1.2.0](https://host/todo/v1.2.0)\n- A crash\n", None),
            ("1.2.0: fix a crash\n\n1.1.0: first\n", None),
            ("## 1.2.0 - TBD\n- A crash\n", Some(Undated)),
            ("## 1.2.0 (2031-xx-xx)\n- A crash\n", Some(Undated)),
            ("1.2.0\n=====\n\n*Release date: YYYY-MM-DD*\n\n- A crash\n", Some(Undated)),
            ("Version 1.2.0\n-----\n\nUnreleased\n\n- A crash\n", Some(Unreleased)),
            ("## 1.2.0\n\n## 1.1.0\n- A crash\n", Some(Empty)),
            ("# 1.2.0\n## [1.1.1] (2031-04-05)\n- A crash\n", Some(Empty)),
            ("## 1.2.0\n### Added\n- TBD\n### Bug fixes\n<!-- here -->\n", Some(Empty)),
            ("## [1.2.0]\n\n[1.2.0]: https://host/v1.2.0\n", Some(Empty)),
            ("1.2.0\n---\nReleased 2031-04-05\n\n.. _old:\n\nacme 1.1\n---\n- A\n", Some(Empty)),
        ] {
            let entry = entry_for(text, &"1.2.0".parse().unwrap()).unwrap();
            assert_eq!(entry.flaw, expected, "{text}");
        }
    }
}
