//! Keeps text from an artifact as text.

use std::borrow::Cow;

/// One line that cannot steer a terminal, reorder itself or start a CI runner's command.
pub fn plain(text: &str) -> Cow<'_, str> {
    let is_active = |c: char| {
        c.is_control()
            || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_active) && !text.contains("##") {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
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

#[cfg(test)]
mod tests {
    use super::plain;

    #[test]
    fn nothing_active_is_left() {
        assert_eq!(
            plain("a\x1b[2J\n::error::\u{202e}##[x] é"),
            r"a\u{1b}[2J\n::error::\u{202e}##\[x] é"
        );
    }
}
