//! The pax and GNU headers that describe the member after them.
//!
//! `tar` splits pax records on newlines, drops those that it cannot parse and settles conflicts
//! differently from Python, so they are parsed here.

use crate::archive::fatal::{Corruption, Fatal};

#[derive(Default)]
pub struct Extensions {
    pub path: Option<Vec<u8>>,
    pub link_target: Option<Vec<u8>>,
    pub size: Option<Vec<u8>>,
    pub is_sparse: bool,
    /// One of those values is given twice, differently.
    pub has_conflict: bool,
    pub header_count: usize,
    sparse_path: Option<Vec<u8>>,
}

impl Extensions {
    pub fn add_long_path(&mut self, body: &[u8]) {
        self.header_count += 1;
        self.has_conflict |= replace(&mut self.path, until_nul(body));
    }

    pub fn add_long_link_target(&mut self, body: &[u8]) {
        self.header_count += 1;
        self.has_conflict |= replace(&mut self.link_target, until_nul(body));
    }

    pub fn add_pax(&mut self, mut body: &[u8]) -> Result<(), Fatal> {
        self.header_count += 1;
        while body.first().is_some_and(|byte| *byte != 0) {
            let (key, value) =
                take_record(&mut body).ok_or(Fatal::Corrupt(Corruption::PaxHeader))?;
            self.is_sparse |= key.starts_with(b"GNU.sparse.");
            self.has_conflict |= match key {
                b"path" => replace(&mut self.path, value),
                b"linkpath" => replace(&mut self.link_target, value),
                b"size" => replace(&mut self.size, value),
                b"GNU.sparse.name" => replace(&mut self.sparse_path, value),
                _ => false,
            };
        }
        Ok(())
    }

    /// The member's real path, where an extension gives it.
    pub fn take_path(&mut self) -> Option<Vec<u8>> {
        self.sparse_path.take().or(self.path.take())
    }

    pub fn changes_member(&self) -> bool {
        self.path.is_some() || self.link_target.is_some() || self.size.is_some() || self.is_sparse
    }
}

/// Says whether a different value was there before.
fn replace(field: &mut Option<Vec<u8>>, value: &[u8]) -> bool {
    field.replace(value.to_vec()).is_some_and(|earlier| earlier != value)
}

fn until_nul(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]
}

/// Takes `LENGTH KEY=VALUE\n` off the front. The length counts the whole record.
fn take_record<'a>(body: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    let digits = body.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let length = str::from_utf8(&body[..digits]).ok()?.parse().ok()?;
    let (record, rest) = body.split_at_checked(length)?;
    let pair = record.get(digits..)?.strip_prefix(b" ")?.strip_suffix(b"\n")?;
    let equals = memchr::memchr(b'=', pair)?;
    *body = rest;
    Some((&pair[..equals], &pair[equals + 1..]))
}
