//! The headings of a changelog, in Markdown, reStructuredText, AsciiDoc or plain text.

use super::tag;
use crate::packaging::Version;

/// The first heading that names a version, with the number of its line.
pub fn heading_for<'t>(text: &'t str, version: &Version) -> Option<(u32, &'t str)> {
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    let (mut is_code, mut is_comment) = (false, false);
    (0..lines.len()).zip(1..).find_map(|(at, number)| {
        let (line, next) = (lines[at], lines.get(at + 1).copied().unwrap_or_default());
        let follows_gap = at == 0 || lines[at - 1].trim().is_empty();
        is_code ^= line.starts_with("```") && !line.starts_with("````");
        is_comment = (is_comment || line.contains("<!--")) && !line.contains("-->");
        let is_heading = line.starts_with(['#', '='])
            || (is_rule(next) && !line.starts_with(['-', '*']))
            || (follows_gap && is_plain_heading(line));
        (!is_code && !is_comment && is_heading && names(line, version)).then_some((number, line))
    })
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

fn names(heading: &str, version: &Version) -> bool {
    // A link that compares two releases names both.
    let words = heading.split(|c: char| c.is_whitespace() || "[]()<>`*,:".contains(c));
    let words =
        words.filter(|word| !word.contains('/')).map(|it| it.trim_matches(['.', '_', '#', '=']));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    // A bare number is a day or a count, unless the version is one too.
    let is_like = |word: &str| word.contains('.') == version.to_string().contains('.');
    // `04.05.2031` is a date.
    let is_date = |word: &str| word.split('.').map(str::len).eq([2, 2, 4]);
    let mut versions = words.iter().enumerate().filter(|(_, word)| is_like(word));
    let first = versions.find_map(|(at, word)| {
        let (_, named) = tag::split(word)?;
        (named == *version || !is_date(word)).then_some((at, named))
    });
    let Some((at, named)) = first else { return false };
    let stage = words.get(at + 1).filter(|next| next.starts_with(char::is_alphabetic));
    let named = stage.and_then(|stage| format!("{named}{stage}").parse().ok()).unwrap_or(named);
    named == *version && !words[..at].ends_with(&["to"])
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
            let found = heading_for(text, &"1.2.0".parse().unwrap());
            assert_eq!(found.map(|(line, _)| line), expected, "{text}");
        }
    }
}
