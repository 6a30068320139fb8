//! Recognizes files of credentials. A `Secret` says where one is, and never holds it.

use super::shapes::{self, Shape, looks_generated, names_credential, token_length};
use crate::member::{file_name, parent};

/// Files of credentials are small. A larger one is a data set or a certificate bundle.
const LARGEST_FILE: u64 = 256 << 10;
/// The shortest real body, of an Ed25519 key in PKCS #8.
const SHORTEST_KEY_BODY: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Secret {
    pub kind: SecretKind,
    pub line: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretKind {
    PrivateKey,
    /// A password or a token, as a setting's value or inside a URL.
    Password,
    /// A `.env` with values, none of which is known to be a credential.
    Settings,
    /// A checkout's `.git/config`, where CI systems keep their tokens.
    GitConfig,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    DotEnv,
    GitConfig,
    /// `name = value` or `name: value`, which covers INI, TOML, YAML and indented JSON.
    Settings,
    Netrc,
    Key,
}

pub fn may_hold_secret(path: &str, size: u64) -> bool {
    size <= LARGEST_FILE && syntax_of(path).is_some()
}

pub fn find_secret(path: &str, bytes: &[u8]) -> Option<Secret> {
    let syntax = syntax_of(path)?;
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let on_line = |kind, is_match: &dyn Fn(&str) -> bool| {
        let is_comment = |line: &str| line.starts_with(['#', ';']);
        let index =
            text.lines().map(str::trim).position(|line| !is_comment(line) && is_match(line))?;
        Some(Secret { kind, line: Some(index as u32 + 1) })
    };
    let password = || on_line(SecretKind::Password, &holds_password);
    private_key(text).or_else(|| match syntax {
        Syntax::Key => None,
        Syntax::Settings => password(),
        Syntax::Netrc => on_line(SecretKind::Password, &holds_netrc_password),
        Syntax::GitConfig => {
            password().or(Some(Secret { kind: SecretKind::GitConfig, line: None }))
        }
        Syntax::DotEnv => password().or_else(|| {
            on_line(SecretKind::Settings, &|line| {
                setting(line).is_some_and(|(_, value)| is_value(value))
            })
        }),
    })
}

/// Whether prose has a token whose shape leaves no doubt.
pub fn has_token(text: &str) -> bool {
    shapes::find(text).into_iter().any(|(at, shape)| shape == Shape::Token && is_value(&text[at]))
}

/// Whether a URL that is meant for use has a password or a token in it. One in its query counts
/// only for a download: a badge's is public.
pub fn has_url_login(text: &str, is_download: bool) -> bool {
    shapes::find(text).into_iter().any(|(at, shape)| {
        let value = &text[at];
        let is_secret = match shape {
            Shape::Token | Shape::UrlPassword => true,
            // Some hosts put the owner's name there, and again in the path.
            Shape::UrlUser => {
                value.len() >= 16 && looks_generated(value) && text.matches(value).count() == 1
            }
            Shape::NamedValue => is_download,
        };
        is_secret && is_value(value)
    })
}

fn syntax_of(path: &str) -> Option<Syntax> {
    const TEMPLATES: [&str; 10] = [
        "example", "sample", "template", "tmpl", "tpl", "dist", "default", "j2", "jinja", "jinja2",
    ];
    let name = file_name(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let syntax = match (file_name(parent(path)), name, extension) {
        (_, _, "py" | "pyi" | "pub") => return None,
        (".git", "config", _) => Syntax::GitConfig,
        (_, ".env", _) => Syntax::DotEnv,
        (_, ".netrc" | "_netrc", _) => Syntax::Netrc,
        (_, ".pypirc" | ".npmrc" | ".git-credentials" | ".envrc" | ".s3cfg" | ".boto", _)
        | (_, "pip.conf" | "pip.ini", _)
        | (".aws" | ".cargo" | ".gem", "credentials" | "credentials.toml", _)
        | (".docker", "config.json", _)
        | (".kube", "config", _)
        | (".streamlit", "secrets.toml", _)
        | (_, _, "env") => Syntax::Settings,
        _ if name.starts_with(".env.") => Syntax::Settings,
        (_, "id_rsa" | "id_dsa" | "id_ecdsa" | "id_ed25519", _) | (_, _, "pem" | "key" | "p8") => {
            Syntax::Key
        }
        (".ssh", ..) => Syntax::Key,
        (_, _, "json")
            if ["credential", "account", "secret"].iter().any(|word| stem.contains(word)) =>
        {
            Syntax::Key
        }
        _ => return None,
    };
    let is_template =
        name.split(['.', '-', '_']).any(|word| TEMPLATES.contains(&word.trim_end_matches('s')));
    (!is_template || syntax == Syntax::Key).then_some(syntax)
}

/// A PEM block with a body. Its line breaks may be written `\n`, as in JSON.
fn private_key(text: &str) -> Option<Secret> {
    let mut offset = 0;
    for block in text.split_inclusive("-----BEGIN ") {
        if offset > 0
            && let Some((label, rest)) = block.split_once("-----")
            && label.contains("PRIVATE KEY")
            && let Some((body, _)) = rest.split_once("-----END ")
            && is_key_body(body)
        {
            let line = text[..offset].matches('\n').count() as u32 + 1;
            return Some(Secret { kind: SecretKind::PrivateKey, line: Some(line) });
        }
        offset += block.len();
    }
    None
}

fn is_key_body(body: &str) -> bool {
    let is_base64 = |word: &&str| {
        word.len() >= 16
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
    };
    let body = body.replace("\\n", "\n").replace("\\r", "");
    let encoded: String = body.split_whitespace().filter(is_base64).collect();
    encoded.len() >= SHORTEST_KEY_BODY && !is_filler(&encoded)
}

fn holds_password(line: &str) -> bool {
    has_url_login(line, false)
        || setting(line).is_some_and(|(name, value)| {
            is_value(value)
                && (is_known_token(value) || (names_secret(name) && !is_switch_or_place(value)))
        })
}

fn holds_netrc_password(line: &str) -> bool {
    let mut words = line.split_whitespace().skip_while(|word| *word != "password");
    words.nth(1).is_some_and(is_value)
}

/// The name and the unquoted value.
fn setting(line: &str) -> Option<(&str, &str)> {
    // npm scopes a setting to a registry as `//host/:name=value`.
    let separators: &[char] = if line.starts_with("//") { &['='] } else { &['=', ':'] };
    let (name, value) = line.split_once(separators)?;
    let value = value.split(" #").next().unwrap_or(value).trim().trim_end_matches(',');
    Some((name.trim().trim_matches('"'), value.trim_matches(['"', '\''])))
}

fn names_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let joined = words.concat();
    names_credential(&name)
        || (matches!(words.last(), Some(&("key" | "pass" | "pwd" | "auth")))
            && !joined.contains("public")
            && !joined.contains("publishable"))
}

/// A value that turns a feature on or off, or says where a secret is kept.
fn is_switch_or_place(value: &str) -> bool {
    const SWITCHES: [&str; 8] = ["true", "false", "yes", "no", "on", "off", "0", "1"];
    SWITCHES.iter().any(|switch| value.eq_ignore_ascii_case(switch))
        || ["./", "~/", "/run/", "/etc/", "op://"].iter().any(|start| value.starts_with(start))
}

fn is_known_token(value: &str) -> bool {
    token_length(value).is_some() && is_value(value)
}

/// Not empty, a reference to a variable, or a placeholder.
fn is_value(value: &str) -> bool {
    const STAND_INS: [&str; 5] = ["none", "null", "todo", "password", "token"];
    const HINTS: [&str; 14] = [
        "changeme",
        "change-me",
        "change_me",
        "replace",
        "placeholder",
        "your-",
        "your_",
        "your ",
        "-here",
        "_here",
        "redacted",
        "dummy",
        "...",
        "xxxx",
    ];
    let lower = value.to_ascii_lowercase();
    !(is_filler(value)
        || value.starts_with(['$', '<', '{', '[', '`', '#'])
        || value.contains("${")
        || (value.starts_with('%') && value.ends_with(['%', 's']))
        || STAND_INS.contains(&lower.as_str())
        || HINTS.iter().any(|hint| lower.contains(hint)))
}

/// Empty, or a mask such as `xxx` or `***`.
fn is_filler(value: &str) -> bool {
    value.bytes().all(|byte| b"xX*.-_".contains(&byte))
}
