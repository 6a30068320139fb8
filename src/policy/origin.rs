//! The file that a policy came from, and places in it.

use std::ops::Range;

use crate::packaging::clip;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PolicyError(pub(super) String);

/// What is wrong with a policy, and where.
pub(super) type Mistake = (Range<usize>, String);

#[derive(Debug)]
pub struct Origin {
    pub path: String,
    pub text: String,
    /// The policy is the file's `[tool.wheelgate]` table.
    pub is_nested: bool,
    line_starts: Vec<usize>,
}

impl Origin {
    pub(super) fn new(path: &str, text: String) -> Self {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let line_starts = [0].into_iter().chain(breaks).collect();
        Self { path: path.to_owned(), text, is_nested: false, line_starts }
    }

    /// The number and the text of the line on which a span starts.
    pub(super) fn locate(&self, span: Range<usize>) -> (u32, String) {
        let line = self.line_starts.partition_point(|&start| start <= span.start);
        (line as u32, clip_line(&self.text[self.line_starts[line - 1]..]))
    }

    pub(super) fn error(&self, (span, message): Mistake) -> PolicyError {
        // A no-break space or a curly quote, pasted from a page, looks like the real thing.
        let first = self.text.get(span.start..).and_then(|rest| rest.chars().next());
        let lookalike = first.filter(|c| !c.is_ascii() && !c.is_alphanumeric());
        let note = lookalike.map(|c| format!(" (the character there is U+{:04X})", u32::from(c)));
        let (line, text) = self.locate(span);
        let (path, note) = (&self.path, note.unwrap_or_default());
        PolicyError(format!("{path}:{line}: {message}{note}\n  {line} | {text}"))
    }
}

/// The start of the first line, without reading to the end of a very long one.
fn clip_line(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(1024)];
    clip(start.lines().next().unwrap_or_default())
}
