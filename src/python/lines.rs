//! Byte offsets to line numbers.

/// Enough of a line to recognise it by.
const EXCERPT_SIZE: usize = 160;

pub struct Lines<'a> {
    text: &'a str,
    /// The offset of each `\n`.
    ends: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect() }
    }

    /// The number, from 1, of the line that holds an offset, and the start of its text.
    pub fn locate(&self, offset: usize) -> (u32, &'a str) {
        let index = self.ends.partition_point(|&end| end < offset);
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous] + 1);
        let line = &self.text[start..self.ends.get(index).copied().unwrap_or(self.text.len())];
        (index as u32 + 1, line[..line.floor_char_boundary(EXCERPT_SIZE)].trim_end())
    }
}
