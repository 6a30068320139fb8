//! What the readers of all text formats share.

use std::borrow::Cow;

use super::defect::{Located, TextFault, Violation};

/// Lines and comma-separated items in one file other than RECORD. The largest real files have a
/// few thousand, and each costs far more memory than its bytes.
pub const MOST_ITEMS: usize = 200_000;

/// Decodes a file that must be UTF-8 with no byte order mark, and says so if it is not.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<TextFault>) {
    let stripped = bytes.strip_prefix(b"\xEF\xBB\xBF");
    let text = String::from_utf8_lossy(stripped.unwrap_or(bytes));
    let fault = match text {
        _ if stripped.is_some() => Some(TextFault::ByteOrderMark),
        Cow::Owned(_) => Some(TextFault::NotUtf8),
        Cow::Borrowed(_) => None,
    };
    (text, fault)
}

/// The whole lines within the first `most` lines and commas, and a fault if that is not all.
pub fn bounded(text: &str, most: usize) -> (&str, Option<TextFault>) {
    let Some(at) = memchr::memchr3_iter(b'\n', b'\r', b',', text.as_bytes()).nth(most) else {
        return (text, None);
    };
    (&text[..text[..at].rfind(['\n', '\r']).unwrap_or(0)], Some(TextFault::TooLong(most)))
}

/// The faults that [`decode`] and [`bounded`] found in a member.
pub fn violations<const N: usize>(
    member: &str,
    faults: [Option<TextFault>; N],
) -> Vec<Located<Violation>> {
    faults.into_iter().flatten().map(|it| Located::in_file(Violation::Text(it), member)).collect()
}

/// Lines with their endings, which are LF, CRLF and a lone CR.
pub fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = match memchr::memchr2(b'\r', b'\n', text.as_bytes()) {
            Some(at) if text[at..].starts_with("\r\n") => at + 2,
            Some(at) => at + 1,
            None => text.len(),
        };
        let (line, rest) = text.split_at(end);
        text = rest;
        (!line.is_empty()).then_some(line)
    })
}

pub fn is_blank(line: &str) -> bool {
    line.starts_with(['\r', '\n'])
}

/// Shortens text from an artifact to one line that fits in a message.
pub fn clip(text: &str) -> String {
    const LONGEST: usize = 120;
    let kept: String =
        text.chars().take_while(|c| !matches!(c, '\r' | '\n')).take(LONGEST).collect();
    let kept = crate::credentials::prefix(text, kept.len());
    if kept.len() < text.len() { format!("{kept}...") } else { kept.to_owned() }
}
