//! Decodes a member's stored name.

use super::fields::{Extras, FLAG_UTF8, Fields};
use crate::archive::faults::{Detail, Fault, Report};

/// The upper half of code page 437, which a name is in unless it is marked as UTF-8.
const CP437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
                     └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";

/// The name that the writer meant, so that a wrong encoding is not reported again by other rules.
pub fn decode(stored: &[u8], flags: u16, extras: &Extras<'_>, report: &mut Report) -> String {
    let is_marked = flags & FLAG_UTF8 != 0;
    let name = match str::from_utf8(stored) {
        Ok(name) if is_marked || name.is_ascii() => name.to_owned(),
        Ok(name) => {
            report.member_with(Fault::UnmarkedUtf8, name, Detail::Path(from_cp437(stored)));
            name.to_owned()
        }
        Err(_) if is_marked => {
            let name = String::from_utf8_lossy(stored).into_owned();
            report.member(Fault::ZipNotUtf8, &name);
            name
        }
        Err(_) => {
            let name = from_cp437(stored);
            report.member(Fault::LegacyEncoding, &name);
            name
        }
    };
    if stored.iter().any(|byte| byte.is_ascii_control() && *byte != 0) {
        report.member(Fault::ControlCharacter, &name);
    }
    if let Some(other) = unicode_path(stored, extras).filter(|other| *other != name.as_bytes()) {
        let other = String::from_utf8_lossy(other).into_owned();
        report.member_with(Fault::SecondName, &name, Detail::Path(other));
    }
    name
}

/// The name in a Unicode path field. It is void unless it carries the stored name's checksum.
pub fn unicode_path<'a>(stored: &[u8], extras: &Extras<'a>) -> Option<&'a [u8]> {
    let (header, name) = extras.unicode_path?.split_at_checked(5)?;
    let is_current = header[0] == 1 && Fields(header).u32(1) == crc32fast::hash(stored);
    (is_current && !name.is_empty()).then_some(name)
}

fn from_cp437(stored: &[u8]) -> String {
    let upper_half: Vec<char> = CP437.chars().collect();
    let decode = |byte: u8| match byte.checked_sub(0x80) {
        Some(index) => upper_half[usize::from(index)],
        None => char::from(byte),
    };
    stored.iter().copied().map(decode).collect()
}
