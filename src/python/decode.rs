//! Source bytes to text, by Python's own rule (PEP 263).

use std::borrow::Cow;

use encoding_rs::{Encoding, SHIFT_JIS, UTF_8, WINDOWS_1252};

pub struct Decoded<'a> {
    /// With every line ending as `\n`.
    pub text: Cow<'a, str>,
    /// Bytes that are not UTF-8 were replaced. Python tolerates those in comments alone.
    pub lossy: bool,
}

pub fn decode(bytes: &[u8]) -> Result<Decoded<'_>, String> {
    if memchr::memchr(0, bytes).is_some() {
        return Err("it holds NUL bytes, as a file saved in UTF-16 does".into());
    }
    let body = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let coding = coding_line(body).unwrap_or_default();
    let encoding = decoder(&coding).ok_or_else(|| format!("the coding `{coding}` is unknown"))?;
    if encoding != UTF_8 && body.len() < bytes.len() {
        return Err(format!("it has a UTF-8 byte order mark and the coding `{coding}`"));
    }
    let (mut text, lossy) = encoding.decode_without_bom_handling(body);
    if (lossy && encoding != UTF_8) || (coding.ends_with("ascii") && !body.is_ascii()) {
        return Err(format!("it is not valid `{coding}`"));
    }
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    Ok(Decoded { text, lossy })
}

fn coding_line(bytes: &[u8]) -> Option<String> {
    let first_lines = bytes.splitn(3, |&byte| byte == b'\n').take(2).map(<[u8]>::trim_ascii);
    first_lines.take_while(|line| line.is_empty() || line.starts_with(b"#")).find_map(|line| {
        let mut mentions = memchr::memmem::find_iter(line, b"coding").map(|at| &line[at + 6..]);
        let value = mentions.find(|rest| matches!(rest.first(), Some(b':' | b'=')))?;
        let name = value[1..].trim_ascii_start().iter().map(|&byte| char::from(byte));
        let name: String =
            name.take_while(|&c| c.is_ascii_alphanumeric() || "-_.".contains(c)).collect();
        Some(name.to_ascii_lowercase().replace('_', "-"))
    })
}

fn decoder(coding: &str) -> Option<&'static Encoding> {
    let starts = |families: &[&str]| families.iter().any(|family| coding.starts_with(family));
    match coding {
        "" | "u8" | "utf" | "cp65001" => Some(UTF_8),
        _ if starts(&["utf-8"]) => Some(UTF_8),
        "cp932" | "mskanji" => Some(SHIFT_JIS),
        "cp936" => Some(encoding_rs::GBK),
        "cp949" => Some(encoding_rs::EUC_KR),
        "cp950" => Some(encoding_rs::BIG5),
        _ => [coding.to_owned(), coding.replace('-', "")]
            .iter()
            .find_map(|label| Encoding::for_label(label.as_bytes()))
            // Python's other single-byte codecs differ from this one only inside strings and comments.
            .or(starts(&["cp", "ibm", "iso", "koi8", "latin", "mac"]).then_some(WINDOWS_1252)),
    }
}
