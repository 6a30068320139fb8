use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use tar::{EntryType, Header};

pub const END: [u8; 1024] = [0; 1024];

pub fn header(kind: u8, name: &[u8], target: &str, size: u64) -> Vec<u8> {
    let mut header = Header::new_ustar();
    header.as_old_mut().name[..name.len()].copy_from_slice(name);
    header.set_link_name_literal(target).unwrap();
    header.set_entry_type(EntryType::new(kind));
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

pub fn member(kind: u8, name: impl AsRef<[u8]>, contents: &[u8]) -> Vec<u8> {
    let mut bytes = header(kind, name.as_ref(), "", contents.len() as u64);
    bytes.extend(contents);
    bytes.resize(bytes.len().next_multiple_of(512), 0);
    bytes
}

pub fn file(name: impl AsRef<[u8]>, contents: &[u8]) -> Vec<u8> {
    member(b'0', name, contents)
}

pub fn symlink(name: &str, target: &str) -> Vec<u8> {
    header(b'2', name.as_bytes(), target, 0)
}

pub fn hard_link(name: &str, target: &str) -> Vec<u8> {
    header(b'1', name.as_bytes(), target, 0)
}

/// `kind` is `x` for the next member, or `g` for all.
pub fn pax(kind: u8, pairs: &[&str]) -> Vec<u8> {
    let record = |pair: &&str| {
        let mut candidates = (0..).map(|digits| (pair.len() + 2 + digits, digits));
        let (length, _) =
            candidates.find(|(length, digits)| length.to_string().len() == *digits).unwrap();
        format!("{length} {pair}\n")
    };
    member(kind, "pax_header", pairs.iter().map(record).collect::<String>().as_bytes())
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn tar_gz(members: &[Vec<u8>]) -> Vec<u8> {
    gzip(&[&members.concat()[..], &END].concat())
}
