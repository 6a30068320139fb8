//! Keeps text from an artifact as text, and credentials out of it. All output passes through here.

use std::borrow::Cow;

use serde::Serialize;

use crate::credentials::{mask, mask_json};

/// It steers a terminal, breaks or reorders a line, or may not stand in XML.
fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// One line that cannot steer a terminal, reorder itself or start a CI runner's command.
pub fn plain(text: &str) -> Cow<'_, str> {
    let text = mask(text);
    // GitHub obeys `::command::` at the start of a line, however it is indented.
    let is_command = text.trim_start().starts_with("::");
    if !is_command && !text.contains(is_active) && !text.contains("##") {
        return text;
    }
    let mut escaped = String::from(if is_command { "\\" } else { "" });
    for c in text.chars() {
        match c {
            '\t' => escaped.push_str("    "),
            // Runners obey `##[command]` and `##vso[command]` anywhere in a line.
            '[' if escaped.ends_with("##") || escaped.ends_with("##vso") => escaped.push_str("\\["),
            _ if is_active(c) => escaped.extend(c.escape_default()),
            _ => escaped.push(c),
        }
    }
    escaped.into()
}

/// Indented JSON with the same values, and as harmless in a terminal or a log as [`plain`] text.
pub fn json(value: &impl Serialize) -> serde_json::Result<String> {
    harmless_json(&serde_json::to_string_pretty(value)?)
}

/// As [`json`], on one line.
pub fn compact_json(value: &impl Serialize) -> serde_json::Result<String> {
    harmless_json(&serde_json::to_string(value)?)
}

fn harmless_json(document: &str) -> serde_json::Result<String> {
    let text = mask_json(document)?;
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        // Only strings hold these characters, so an escape means the same.
        if (is_active(c) && c != '\n') || (c == '#' && escaped.ends_with('#')) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    Ok(escaped)
}

/// One line of Markdown for a paragraph, a list item or a table cell. Names in backticks stay
/// code; nothing else is markup, and nothing becomes a link or a mention.
pub fn markdown(text: &str) -> String {
    let text = plain(text);
    let mut escaped = String::with_capacity(text.len());
    let mut rest = text.trim();
    while let Some((before, (code, after))) =
        rest.split_once('`').and_then(|(before, tail)| Some((before, tail.split_once('`')?)))
    {
        push_prose(&mut escaped, before);
        // A bar ends a table's cell even in code, and two spans that touch would be read as one.
        if code.is_empty() || code.contains('|') || escaped.ends_with('`') {
            push_prose(&mut escaped, &format!("`{code}`"));
        } else {
            escaped.extend(["`", code, "`"]);
        }
        rest = after;
    }
    push_prose(&mut escaped, rest);
    escaped
}

fn push_prose(escaped: &mut String, text: &str) {
    // Hosts find links and mentions after they have undone the escapes.
    const WORD_JOINER: &str = "&#8288;";
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let next = chars.peek().copied();
        let is_in_word =
            escaped.ends_with(char::is_alphanumeric) && next.is_some_and(char::is_alphanumeric);
        let ends_number = || next == Some(' ') && escaped.bytes().all(|byte| byte.is_ascii_digit());
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '#' | '$' | '!' => true,
            '_' => !is_in_word,
            '-' | '+' | '=' | ':' => escaped.is_empty(),
            '.' | ')' => ends_number(),
            _ => false,
        };
        let starts_link = matches!((c, next), ('@' | '#', _) | (':', Some('/')))
            || (next == Some('.') && c.eq_ignore_ascii_case(&'w') && escaped.ends_with(['w', 'W']));
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            _ if is_markup => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
        if starts_link {
            escaped.push_str(WORD_JOINER);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{json, markdown, plain};

    #[test]
    fn nothing_active_is_left() {
        assert_eq!(
            plain("a\x1b[2J\n::error::\u{202e}##[x] é"),
            r"a\u{1b}[2J\n::error::\u{202e}##\[x] é"
        );
    }

    #[test]
    fn a_line_cannot_start_a_command() {
        assert_eq!(plain("  ::error::a"), r"\  ::error::a");
        assert_eq!(plain("Topic :: System"), "Topic :: System");
    }

    #[test]
    fn json_keeps_its_values() {
        let text = "\\###[error]\u{9b}\u{202e}\n";
        let escaped = json(&text).unwrap();
        assert_eq!(escaped, r##""\\#\u0023#[error]\u009b\u202e\n""##);
        assert_eq!(serde_json::from_str::<String>(&escaped).unwrap(), text);
    }

    #[test]
    fn markdown_keeps_code_and_ordinary_names() {
        for text in ["`import a` needs `<b>`", "acme_core-1.0.tar.gz: a/b.py:3", "1.0"] {
            assert_eq!(markdown(text), text);
        }
    }

    #[test]
    fn markdown_leaves_no_markup() {
        for (text, escaped) in [
            ("<b>&amp;", "&lt;b&gt;&amp;amp;"),
            ("![a](b)", r"\!\[a\](b)"),
            ("a/__init__.py", r"a/\_\_init\_\_.py"),
            ("a\n# b", r"a\\n\#&#8288; b"),
            ("@team", "@&#8288;team"),
            ("http://a www.b", "http:&#8288;//a www&#8288;.b"),
            ("`a|<b>`", r"\`a\|&lt;b&gt;\`"),
            ("`a``<b>` `<c>", r"`a`\`&lt;b&gt;\` \`&lt;c&gt;"),
            ("    - a", r"\- a"),
            ("1. a", r"1\. a"),
            ("::error::a", r"\\::error::a"),
        ] {
            assert_eq!(markdown(text), escaped);
        }
    }
}
