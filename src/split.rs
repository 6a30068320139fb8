//! Cuts short names at an ASCII separator.
//!
//! `str::split` and its kin call `memchr` and `memcmp` for every part, which was a quarter of the
//! time that listing a large wheel took.

fn positions(text: &str, separator: u8) -> impl DoubleEndedIterator<Item = usize> {
    text.bytes().enumerate().filter(move |&(_, byte)| byte == separator).map(|(at, _)| at)
}

/// `a` and `a/b` for `a/b/c`.
pub fn prefixes(text: &str, separator: u8) -> impl DoubleEndedIterator<Item = &str> {
    positions(text, separator).map(|end| &text[..end])
}

pub fn parts(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = positions(text, separator).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

pub fn last(text: &str, separator: u8) -> &str {
    &text[positions(text, separator).next_back().map_or(0, |at| at + 1)..]
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_cuts_where_the_standard_library_does() {
        for text in ["", "/", "a", "a/é/c", "/a//b/"] {
            assert!(super::parts(text, b'/').eq(text.split('/')));
            assert!(
                super::prefixes(text, b'/').eq(text.match_indices('/').map(|(at, _)| &text[..at]))
            );
            assert_eq!(Some(super::last(text, b'/')), text.rsplit('/').next());
        }
    }
}
