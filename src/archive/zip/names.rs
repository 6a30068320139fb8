//! Decodes a member's stored name.

use super::fields::{Extras, FLAG_UTF8, Fields};
use crate::archive::faults::{Fault, Report, clip};

const RENAME: &str = "rename the file";

const NOT_UTF8: Fault = Fault::error(
    "has a name that is marked as UTF-8 and is not, so Python cannot open the archive",
)
.help(RENAME);
const UNMARKED_UTF8: Fault =
    Fault::error("has a name that is not marked as UTF-8, so Python unpacks it as another").habit();
const LEGACY_ENCODING: Fault =
    Fault::refusal("has a name that is not stored as UTF-8, which PyPI refuses").habit();
const CONTROL_CHARACTER: Fault =
    Fault::refusal("has a control character in its name, which PyPI refuses").help(RENAME);
const SECOND_NAME: Fault =
    Fault::error("has a second name in a Unicode path field, which only some readers use");

/// The upper half of code page 437, which a name is in unless it is marked as UTF-8.
const CP437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
                     └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";

/// The name that the writer meant, so that a wrong encoding is not reported again by other rules.
pub fn decode(stored: &[u8], flags: u16, extras: &Extras<'_>, report: &mut Report) -> String {
    let is_marked = flags & FLAG_UTF8 != 0;
    let name = match str::from_utf8(stored) {
        Ok(name) if is_marked || name.is_ascii() => name.to_owned(),
        Ok(name) => {
            report.member_with(&UNMARKED_UTF8, name, &format!("`{}`", clip(&from_cp437(stored))));
            name.to_owned()
        }
        Err(_) if is_marked => {
            let name = String::from_utf8_lossy(stored).into_owned();
            report.member(&NOT_UTF8, &name);
            name
        }
        Err(_) => {
            let name = from_cp437(stored);
            report.member(&LEGACY_ENCODING, &name);
            name
        }
    };
    if stored.iter().any(|byte| byte.is_ascii_control() && *byte != 0) {
        report.member(&CONTROL_CHARACTER, &name);
    }
    if let Some(other) = unicode_path(stored, extras).filter(|other| *other != name.as_bytes()) {
        let other = clip(&String::from_utf8_lossy(other));
        report.member_with(&SECOND_NAME, &name, &format!("`{other}`"));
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
