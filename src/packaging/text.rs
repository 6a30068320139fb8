//! What the readers of all text formats share.

use std::borrow::Cow;

use crate::findings::Problem;
use crate::member::file_name;

/// Lines and comma-separated items in one file other than RECORD. The largest real files have a
/// few thousand, and each costs far more memory than its bytes.
pub const MOST_ITEMS: usize = 200_000;

/// Decodes a file that must be UTF-8 with no byte order mark, and says so if it is not.
pub fn decode<'a>(member: &str, bytes: &'a [u8]) -> (Cow<'a, str>, Option<Problem>) {
    let name = file_name(member);
    let stripped = bytes.strip_prefix(b"\xEF\xBB\xBF");
    let bytes = stripped.unwrap_or(bytes);
    let text = String::from_utf8_lossy(bytes);
    let fault = match text {
        _ if stripped.is_some() => "starts with a byte order mark, which Python reads as text",
        Cow::Owned(_) => "is not valid UTF-8",
        Cow::Borrowed(_) => return (text, None),
    };
    let problem = Problem::new(name, format!("`{name}` {fault}"));
    (text, Some(problem.help("write it as UTF-8 without a byte order mark").member(member)))
}

/// The whole lines within the first `most` lines and commas, and a problem if that is not all.
pub fn bounded<'a>(member: &str, text: &'a str, most: usize) -> (&'a str, Option<Problem>) {
    let Some(at) = memchr::memchr3_iter(b'\n', b'\r', b',', text.as_bytes()).nth(most) else {
        return (text, None);
    };
    let name = file_name(member);
    let message =
        format!("`{name}` has more than {most} lines and items, which is too many to read");
    let problem = Problem::new(name, message).help("check the tool that wrote it").member(member);
    (&text[..text[..at].rfind(['\n', '\r']).unwrap_or(0)], Some(problem))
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
