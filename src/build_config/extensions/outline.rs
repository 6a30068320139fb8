//! Cuts a C or Cython file down to the lines that name other files, as the archive streams by.
//!
//! An outline has those lines at their own numbers, and every other line empty. A line that is
//! under a condition starts with a space.

/// Larger files are tables or amalgamations, and are not followed.
const LARGEST: u64 = 8 << 20;
const LONGEST_LINE: usize = 300;

/// Whether the loader should keep this member's [`outline`] among the documents.
pub fn has_outline(member_path: &str, size: u64) -> bool {
    let extension = member_path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_c = matches!(extension, "c" | "cc" | "cpp" | "cxx" | "h" | "hh" | "hpp" | "hxx");
    size <= LARGEST && (is_c || is_cython(member_path))
}

pub fn is_cython(path: &str) -> bool {
    [".pyx", ".pxd", ".pxi"].iter().any(|ending| path.ends_with(ending))
}

pub fn outline(member_path: &str, bytes: &[u8]) -> Vec<u8> {
    let mut outline = Outline::default();
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    if is_cython(member_path) {
        outline.read_cython(text)
    } else {
        outline.read_c(text)
    }
    outline.text.into_bytes()
}

/// The text between a line's first pair of quotes.
pub fn quoted(line: &str) -> Option<&str> {
    line.split(['"', '\'']).nth(1)
}

#[derive(Default)]
struct Outline {
    text: String,
    /// The index of the line that `text` ends in.
    line: usize,
}

/// An open `#if`.
struct Condition {
    /// Whether a compilation that succeeds takes the current branch.
    is_certain: bool,
    has_error: bool,
    /// All branches before the current one stop with `#error`.
    others_fail: bool,
}

impl Outline {
    fn keep(&mut self, index: usize, line: &str, is_certain: bool) {
        if line.len() <= LONGEST_LINE {
            self.text.extend(std::iter::repeat_n('\n', index - self.line));
            self.text.extend([if is_certain { "" } else { " " }, line.trim()]);
            self.line = index;
        }
    }

    fn read_c(&mut self, text: &str) {
        let mut open: Vec<Condition> = Vec::new();
        // How many of them are uncertain.
        let mut doubt = 0_usize;
        let (mut in_comment, mut directives, mut guard) = (false, 0, None);
        for (index, line) in text.lines().enumerate() {
            let starts_in_comment = in_comment;
            in_comment = ends_in_comment(line, in_comment);
            let Some(directive) =
                line.trim_start().strip_prefix('#').filter(|_| !starts_in_comment)
            else {
                continue;
            };
            let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
            let mut words = directive.split(is_separator).filter(|word| !word.is_empty());
            let keyword = words.next().unwrap_or_default();
            directives += usize::from(keyword != "pragma");
            match (keyword, open.last_mut()) {
                ("if" | "ifdef" | "ifndef", _) => {
                    let is_negative = keyword == "ifndef" || directive.contains("!defined");
                    guard = words.find(|it| *it != "defined").filter(|_| is_negative);
                    open.push(Condition { is_certain: false, has_error: false, others_fail: true });
                    doubt += 1;
                }
                ("define", Some(only)) if directives == 2 && words.next() == guard => {
                    (only.is_certain, doubt) = (true, 0);
                }
                ("error", Some(last)) => last.has_error = true,
                ("else" | "elif" | "elifdef" | "elifndef", Some(last)) => {
                    doubt += usize::from(last.is_certain);
                    last.others_fail &= std::mem::take(&mut last.has_error);
                    last.is_certain = keyword == "else" && last.others_fail;
                    doubt -= usize::from(last.is_certain);
                }
                ("endif", Some(last)) => {
                    doubt -= usize::from(!last.is_certain);
                    open.pop();
                }
                ("include", _) if is_quoted(directive) => {
                    self.keep(index, line, doubt == 0);
                }
                _ => {}
            }
        }
    }

    fn read_cython(&mut self, text: &str) {
        let mut in_string: Option<&str> = None;
        for (index, line) in text.lines().enumerate() {
            let code = line.trim_start();
            let names_a_file = ["include ", "cimport ", "cdef extern from ", "# distutils:"]
                .iter()
                .any(|start| code.starts_with(start))
                || (code.starts_with("from ") && code.contains(" cimport "));
            if names_a_file && in_string.is_none() {
                self.keep(index, line, code.len() == line.len());
            }
            for quotes in ["\"\"\"", "'''"] {
                if in_string.is_none_or(|open| open == quotes)
                    && line.matches(quotes).count() % 2 == 1
                {
                    in_string = in_string.xor(Some(quotes));
                }
            }
        }
    }
}

fn ends_in_comment(line: &str, mut in_comment: bool) -> bool {
    let (bytes, mut in_string) = (line.as_bytes(), false);
    for at in memchr::memchr2_iter(b'/', b'"', bytes) {
        let before = at.checked_sub(1).map(|at| bytes[at]);
        match (bytes[at], bytes.get(at + 1)) {
            (b'/', _) if in_comment => in_comment = before != Some(b'*'),
            _ if in_comment => {}
            (b'"', _) => in_string ^= !matches!(before, Some(b'\\' | b'\'')),
            (_, Some(b'/')) if !in_string => break,
            (_, Some(b'*')) if !in_string => in_comment = true,
            _ => {}
        }
    }
    in_comment
}

fn is_quoted(directive: &str) -> bool {
    let name = directive.trim_start().strip_prefix("include");
    name.is_some_and(|name| name.trim_start().starts_with('"'))
}
