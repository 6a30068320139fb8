//! Byte offsets to line numbers.

use memchr::{memchr, memchr_iter, memrchr};

/// Enough of a line to recognise it by.
const EXCERPT_SIZE: usize = 160;
const NEARBY: usize = 128;

/// It counts from the last line that it found, as most that are asked for lie at a file's top.
pub struct Lines<'a> {
    text: &'a str,
    /// That line's number, from 1, and its bytes, less the `\n`.
    number: usize,
    line: std::ops::Range<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, number: 1, line: 0..memchr(b'\n', text.as_bytes()).unwrap_or(text.len()) }
    }

    /// The number of the line that holds an offset.
    pub fn number(&mut self, offset: usize) -> u32 {
        let (bytes, offset) = (self.text.as_bytes(), offset.min(self.text.len()));
        // Most offsets lie a line or two on.
        while (self.line.end + 1..self.line.end + NEARBY).contains(&offset) {
            let start = self.line.end + 1;
            let end = memchr(b'\n', &bytes[start..]).map_or(bytes.len(), |length| start + length);
            (self.number, self.line) = (self.number + 1, start..end);
        }
        if !(self.line.start..=self.line.end).contains(&offset) {
            let ends = |from, to| memchr_iter(b'\n', &bytes[from..to]).count();
            self.number = match offset < self.line.start {
                true => self.number - ends(offset, self.line.start),
                false => self.number + ends(self.line.end, offset),
            };
            let start = memrchr(b'\n', &bytes[..offset]).map_or(0, |end| end + 1);
            let end = memchr(b'\n', &bytes[offset..]).map_or(bytes.len(), |length| offset + length);
            self.line = start..end;
        }
        self.number as u32
    }

    /// That number, and the start of the line's text.
    pub fn locate(&mut self, offset: usize) -> (u32, &'a str) {
        (self.number(offset), excerpt(&self.text[self.line.clone()]))
    }
}

pub fn excerpt(line: &str) -> &str {
    line[..line.floor_char_boundary(EXCERPT_SIZE)].trim_end()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_may_come_in_any_order() {
        let mut lines = Lines::new("a\n\nbc \nd");
        let expected =
            [(7, 4, "d"), (1, 1, "a"), (4, 3, "bc"), (6, 3, "bc"), (2, 2, ""), (9, 4, "d")];
        for (offset, number, text) in expected {
            assert_eq!(lines.locate(offset), (number, text), "{offset}");
        }
    }
}
