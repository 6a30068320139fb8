//! Where a text has something in the shape of a credential.

use std::ops::Range;

/// What announces a token, the marks that its body may have beside letters and digits, and the
/// body's least length. Where names start the same way, the body must be too long for a word.
const TOKENS: [(&str, &str, usize); 17] = [
    ("AIza", "-_", 35),
    ("AKIA", "", 16),
    ("ASIA", "", 16),
    ("eyJhbGci", "-_.", 24),
    ("gho_", "", 12),
    ("ghp_", "", 12),
    ("ghr_", "", 12),
    ("ghs_", "", 12),
    ("ghu_", "", 12),
    ("github_pat_", "_", 20),
    ("glpat-", "-_.", 12),
    ("hf_", "", 30),
    ("npm_", "", 30),
    ("pypi-Ag", "-_", 12),
    ("sk-", "-_", 20),
    ("sk_live_", "", 12),
    ("xoxb-", "-", 15),
];

/// A longer name, value or URL is not followed to its end, so that no text is read many times.
pub(super) const LONGEST: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// With the prefix of the service that issued it.
    Token,
    /// Before the `@` of a URL.
    UrlPassword,
    /// Before the `@` of a URL that has no password. It may be only a user's name.
    UrlUser,
    /// After a name such as `password`.
    NamedValue,
}

/// In order, and none overlaps another.
pub(super) fn find(text: &str) -> Vec<(Range<usize>, Shape)> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let starts_word = || at == 0 || !bytes[at - 1].is_ascii_alphanumeric();
        let here = match bytes[at] {
            b':' if bytes[at..].starts_with(b"://") => in_url(text, at),
            b':' | b'=' => named_value(text, at).map(|it| (it, Shape::NamedValue)),
            b'B' if starts_word() => after_scheme(text, at).map(|it| (it, Shape::NamedValue)),
            byte if byte.is_ascii_alphabetic() && starts_word() => {
                token_length(&text[at..]).map(|length| (at..at + length, Shape::Token))
            }
            _ => None,
        };
        at = here.as_ref().map_or(at + 1, |(range, _)| range.end);
        found.extend(here);
    }
    found
}

/// The start of `text` whose characters all belong.
fn run(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    let text = &text[..text.floor_char_boundary(LONGEST)];
    text.split(|c| !belongs(c)).next().unwrap_or(text)
}

fn word<'t>(text: &'t str, marks: &str) -> &'t str {
    run(text, |c| c.is_ascii_alphanumeric() || marks.contains(c))
}

/// Of the token that `text` starts with.
pub(super) fn token_length(text: &str) -> Option<usize> {
    let (start, marks, least) = TOKENS.iter().find(|(start, ..)| text.starts_with(start))?;
    let body = word(&text[start.len()..], marks).trim_end_matches('.');
    let is_token = body.len() >= *least && (marks.is_empty() || looks_generated(body));
    is_token.then_some(start.len() + body.len())
}

/// It has a stretch that is neither a word in lower case nor a number.
pub(super) fn looks_generated(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(|part| {
        let has = |class: fn(&u8) -> bool| part.bytes().skip(1).any(|byte| class(&byte));
        let is_mixed =
            has(u8::is_ascii_uppercase) || (has(u8::is_ascii_digit) && has(u8::is_ascii_lowercase));
        part.len() >= 20 || (part.len() >= 6 && is_mixed)
    })
}

/// `at` is where the `://` is.
fn in_url(text: &str, at: usize) -> Option<(Range<usize>, Shape)> {
    let start = at + "://".len();
    let url = run(&text[start..], |c| !c.is_whitespace() && !matches!(c, '"' | '`'));
    let url = url.split("://").next()?;
    let authority = url.split(['/', '?']).next()?;
    let end = authority.rfind('@').or_else(|| {
        // What follows this colon is no port, so it starts a password with a bare `/` in it.
        let (host, port) = authority.split_once(':')?;
        let is_port = !port.starts_with(char::is_alphanumeric)
            || word(port, "").bytes().all(|byte| byte.is_ascii_digit());
        url.find('@').filter(|_| !is_port && !host.starts_with('['))
    })?;
    let (user, password) = url[..end].split_once(':').unwrap_or((&url[..end], ""));
    let whole = start..start + end;
    if token_length(user).is_some() {
        return Some((whole, Shape::Token));
    }
    if matches!(password, "" | "x-oauth-basic") || is_reference(password) {
        let is_name =
            user.len() < 16 && !user.contains(|c: char| c.is_ascii_digit() || c.is_uppercase());
        let is_login = text[..at].ends_with("ssh") || (is_name && !url[..end].ends_with(':'));
        let is_secret =
            !is_login && !is_reference(user) && is_reference(password) == password.is_empty();
        return is_secret.then_some((whole, Shape::UrlUser));
    }
    Some((whole.end - password.len()..whole.end, Shape::UrlPassword))
}

/// Empty, masked already, or a variable that something else fills in.
pub(super) fn is_reference(value: &str) -> bool {
    let is_variable =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let is_enclosed = [("${", '}'), ("{", '}'), ("<", '>'), ("[", ']'), ("%(", 's')]
        .iter()
        .any(|&(open, close)| value.starts_with(open) && value.ends_with(close));
    is_enclosed
        || value == "%s"
        || value.bytes().all(|byte| byte == b'*')
        || value
            .strip_prefix(['$', '%'])
            .is_some_and(|name| is_variable(name.trim_end_matches('%')))
}

/// `password = "..."`, `"api_key": "..."` or `?token=...`, with the `=` or `:` at `at`.
fn named_value(text: &str, at: usize) -> Option<Range<usize>> {
    let before = &text[text.ceil_char_boundary(at.saturating_sub(64))..at];
    let before = before.trim_end_matches([' ', '"', '\'', ']']);
    let outside = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "-_".contains(c));
    let name = &before[outside.len()..];
    let is_assignment = text.as_bytes()[at] == b'=';
    let is_query = is_assignment && outside.ends_with(['?', '&']);
    let is_signature = || name == "sig" || name.ends_with("Signature");
    if !(names_credential(name) || (is_query && is_signature())) {
        return None;
    }
    let start = at + 1 + run(&text[at + 1..], |c| c == ' ').len();
    let (start, value, is_secret) = match text[start..].chars().next()? {
        quote @ ('"' | '\'') => {
            let value = run(&text[start + 1..], |c| c != quote && c != '\n');
            // Lexers and language models have tokens too.
            let is_word = name.to_ascii_lowercase().ends_with("token") && !looks_generated(value);
            (start + 1, value, !is_word && !value.contains(' '))
        }
        _ if is_query => {
            (start, run(&text[start..], |c| !c.is_whitespace() && !"&#\"'`)".contains(c)), true)
        }
        _ => {
            // Without quotes it may be code.
            let value = word(&text[start..], "-+/");
            let is_code = text[start + value.len()..].starts_with(['.', '(', '[', ':', '_']);
            let has_digit = value.contains(|c: char| c.is_ascii_digit());
            (start, value, is_assignment && !is_code && has_digit && looks_generated(value))
        }
    };
    (is_secret && !is_reference(value)).then_some(start..start + value.len())
}

/// The value of an `Authorization` header.
fn after_scheme(text: &str, at: usize) -> Option<Range<usize>> {
    let rest = ["Bearer ", "Basic "].iter().find_map(|scheme| text[at..].strip_prefix(scheme))?;
    let (start, value) = (text.len() - rest.len(), word(rest, "-_.+/="));
    (value.len() >= 16 && looks_generated(value)).then_some(start..start + value.len())
}

/// Whether a variable or a setting of this name holds a credential, whatever its value.
pub(super) fn names_credential(name: &str) -> bool {
    const ENDINGS: [&str; 11] = [
        "accesskey",
        "apikey",
        "extraheader",
        "keydata",
        "passphrase",
        "passwd",
        "password",
        "privatekey",
        "secret",
        "secretkey",
        "token",
    ];
    let letters = || name.bytes().rev().filter(u8::is_ascii_alphanumeric);
    ENDINGS.iter().any(|ending| {
        letters().take(ending.len()).map(|it| it.to_ascii_lowercase()).eq(ending.bytes().rev())
    })
}
