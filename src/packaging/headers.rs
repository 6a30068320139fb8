//! The email-header format of METADATA, PKG-INFO and WHEEL. The only module that calls `mailparse`.
//!
//! The format is whatever Python's `email.parser` reads. `mailparse` reads on where Python stops,
//! and decodes what Python leaves alone. So the block is first cut down to the lines that Python
//! takes for headers, and the crate's result is read through its raw accessors.

use super::defect::Located;
use super::text::{clip, is_blank, lines};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// As written. Names are compared without regard to case.
    pub name: String,
    /// With its trailing spaces, and with the breaks and indentation of continuation lines.
    pub value: String,
    pub line: u32,
}

impl Field {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// Points a defect at this field.
    pub fn locate<T>(&self, member: &str, defect: T) -> Located<T> {
        Located::at(
            defect,
            member,
            self.line,
            format!("{}: {}", clip(&self.name), clip(&self.value)),
        )
    }
}

#[derive(Debug, Default)]
pub struct Headers<'a> {
    pub fields: Vec<Field>,
    /// All that follows the headers.
    pub body: &'a str,
    pub(super) body_line: u32,
    /// The headers ended at a line that is neither a header nor blank, which starts the body.
    pub(super) ended_early: bool,
}

impl<'a> Headers<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut headers = Self::default();
        let (mut block, mut starts) = (String::new(), Vec::new());
        // Whether an indented line would continue a header.
        let mut is_open = false;
        let mut offset = 0;
        let mut number = 1u32;
        let mut separator = 0;
        for line in lines(text) {
            if !line.starts_with([' ', '\t']) {
                // A lone CR ends a header for Python, and not for the crate.
                block.extend(block.ends_with('\r').then_some('\n'));
                // Python passes over an envelope line and a header with no name.
                is_open = !line.starts_with("From ") && !line.starts_with(':');
                if is_open && header_name(line).is_none() {
                    headers.ended_early = !is_blank(line);
                    separator = if headers.ended_early { 0 } else { line.len() };
                    break;
                }
                starts.extend(is_open.then_some(number));
            }
            block.extend(is_open.then_some(line));
            offset += line.len();
            number = number.saturating_add(1);
        }
        let (parsed, _) = mailparse::parse_headers(block.as_bytes()).unwrap_or_default();
        headers.fields =
            parsed.iter().zip(starts).map(|(header, line)| field(header, line)).collect();
        headers.body = &text[offset + separator..];
        headers.body_line = number.saturating_add(u32::from(separator > 0));
        headers
    }
}

fn field(header: &mailparse::MailHeader<'_>, line: u32) -> Field {
    let value = String::from_utf8_lossy(header.get_value_raw());
    Field {
        name: String::from_utf8_lossy(header.get_key_raw()).into_owned(),
        value: value.trim_start_matches([' ', '\t', '\r', '\n']).to_owned(),
        line,
    }
}

/// The name of the header that this line starts, if it starts one.
pub(super) fn header_name(line: &str) -> Option<&str> {
    let end = line.find(|c: char| c == ':' || !c.is_ascii_graphic())?;
    line[end..].starts_with(':').then(|| &line[..end])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packaging::defect::TextFault;
    use crate::packaging::text::decode;

    fn pairs(text: &str) -> Vec<String> {
        let show = |field: &Field| format!("{}={}", field.name, field.value);
        Headers::parse(text).fields.iter().map(show).collect()
    }

    #[test]
    fn stops_at_a_line_that_is_no_header() {
        for stray in ["stray", "Bad Key: v", "Name : x", "Naïve: x"] {
            let text = format!("A: 1\n{stray}\nB: 2\n");
            let headers = Headers::parse(&text);
            assert_eq!(pairs(&text), ["A=1"]);
            assert!(headers.ended_early && headers.body.starts_with(stray));
            assert_eq!(headers.body_line, 2);
        }
    }

    #[test]
    fn a_byte_order_mark_hides_every_header() {
        assert!(pairs("\u{feff}A: 1\nB: 2\n").is_empty());
        let (text, problem) = decode(b"\xEF\xBB\xBFA: 1");
        assert_eq!(text, "A: 1");
        assert_eq!(problem, Some(TextFault::ByteOrderMark));
    }

    #[test]
    fn invalid_utf8_is_not_taken_for_latin1() {
        assert_eq!(decode(b"A: Zo\xEB").1, Some(TextFault::NotUtf8));
    }

    #[test]
    fn a_lone_carriage_return_ends_a_line() {
        assert_eq!(pairs("A: 1\rB: 2\r\nC: 3\n\rD: 4"), ["A=1", "B=2", "C=3"]);
    }

    #[test]
    fn values_stay_raw() {
        assert_eq!(pairs("A: =?utf-8?q?x?=\n"), ["A==?utf-8?q?x?="]);
        assert_eq!(
            pairs("A: one\n       |two\nB:\tx  \r\nC:\n"),
            ["A=one\n       |two", "B=x  ", "C="]
        );
    }

    #[test]
    fn the_body_is_never_decoded() {
        assert_eq!(Headers::parse("Content-Transfer-Encoding: base64\n\nZoë").body, "Zoë");
    }

    #[test]
    fn passes_over_the_lines_that_python_does() {
        assert_eq!(pairs(" indented\nA: 1\n"), ["A=1"]);
        assert_eq!(pairs("From me: x\nA: 1\n: y\n more\nB: 2"), ["A=1", "B=2"]);
    }
}
