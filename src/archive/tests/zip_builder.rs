use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;

/// The fields that a member's local header and its directory record both have.
#[derive(Clone, Default)]
pub struct Header {
    pub name: Vec<u8>,
    pub flags: u16,
    pub method: u16,
    pub crc32: u32,
    pub compressed_size: u32,
    pub size: u32,
    pub extras: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Member {
    pub local: Header,
    pub central: Header,
    pub data: Vec<u8>,
    pub after: Vec<u8>,
    pub comment: Vec<u8>,
    pub mode: u16,
    pub offset: Option<u32>,
    pub is_unlisted: bool,
}

pub fn stored(name: impl AsRef<[u8]>, contents: &[u8]) -> Member {
    let size = contents.len() as u32;
    let header = Header {
        name: name.as_ref().to_vec(),
        crc32: crc32fast::hash(contents),
        compressed_size: size,
        size,
        ..Header::default()
    };
    Member { local: header.clone(), central: header, data: contents.to_vec(), ..Member::default() }
}

pub fn deflated(name: impl AsRef<[u8]>, contents: &[u8]) -> Member {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(contents).unwrap();
    stored(name, contents).both(|header| header.method = 8).data(encoder.finish().unwrap())
}

pub fn extra(id: u16, body: &[u8]) -> Vec<u8> {
    [&id.to_le_bytes(), &(body.len() as u16).to_le_bytes(), body].concat()
}

impl Member {
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn both(mut self, change: impl Fn(&mut Header)) -> Self {
        change(&mut self.local);
        change(&mut self.central);
        self
    }

    pub fn data(self, data: Vec<u8>) -> Self {
        Self {
            data: data.clone(),
            ..self.both(|header| header.compressed_size = data.len() as u32)
        }
    }

    /// As a streaming writer leaves it, with sizes of `width` bytes after the data.
    pub fn descriptor(mut self, signature: &[u8], width: usize) -> Self {
        let Header { crc32, compressed_size, size, .. } = self.central;
        let [packed, unpacked] = [compressed_size, size].map(|size| u64::from(size).to_le_bytes());
        self.after =
            [signature, &crc32.to_le_bytes(), &packed[..width], &unpacked[..width]].concat();
        self.local = Header { crc32: 0, compressed_size: 0, size: 0, ..self.local };
        self.both(|header| header.flags |= 8)
    }
}

impl Header {
    fn fixed_fields(&self) -> Vec<u8> {
        let start = [20, self.flags, self.method, 0, 0x21].map(u16::to_le_bytes).concat();
        let sizes = [self.crc32, self.compressed_size, self.size].map(u32::to_le_bytes).concat();
        let lengths = [&self.name, &self.extras].map(|field| (field.len() as u16).to_le_bytes());
        [start, sizes, lengths.concat()].concat()
    }
}

pub fn zip(members: &[Member]) -> Vec<u8> {
    zip_after(Vec::new(), members)
}

/// The stored offsets count the prefix.
pub fn zip_after(mut bytes: Vec<u8>, members: &[Member]) -> Vec<u8> {
    let mut directory = Vec::new();
    for member in members {
        let Member { local, central, .. } = member;
        if !member.is_unlisted {
            let tail = [member.comment.len() as u16, 0, 0, 0, member.mode].map(u16::to_le_bytes);
            let offset = member.offset.unwrap_or(bytes.len() as u32).to_le_bytes();
            let fixed =
                [b"PK\x01\x02\x14\x03", &central.fixed_fields()[..], &tail.concat(), &offset];
            directory.extend(fixed.concat());
            directory.extend([&central.name[..], &central.extras, &member.comment].concat());
        }
        bytes.extend(
            [b"PK\x03\x04", &local.fixed_fields()[..], &local.name, &local.extras].concat(),
        );
        bytes.extend([&member.data[..], &member.after].concat());
    }
    let count = members.iter().filter(|member| !member.is_unlisted).count() as u16;
    let counts = [0, 0, count, count].map(u16::to_le_bytes).concat();
    let place = [directory.len(), bytes.len()].map(|value| (value as u32).to_le_bytes()).concat();
    [&bytes[..], &directory, b"PK\x05\x06", &counts, &place, &[0, 0]].concat()
}

/// Overwrites bytes of the final end record, from an offset in it.
pub fn patch_end(mut zip: Vec<u8>, offset: usize, bytes: &[u8]) -> Vec<u8> {
    let start = zip.len() - 22 + offset;
    zip[start..start + bytes.len()].copy_from_slice(bytes);
    zip
}

/// Inserts a zip64 end record and its locator.
pub fn with_end64(zip: &[u8], count: u64, extensible_data: &[u8]) -> Vec<u8> {
    let (body, end) = zip.split_at(zip.len() - 22);
    let [size, offset] = [12, 16].map(|at| u32::from_le_bytes(end[at..at + 4].try_into().unwrap()));
    let record_size = (44 + extensible_data.len() as u64).to_le_bytes();
    let values = [count, count, size.into(), offset.into()].map(u64::to_le_bytes).concat();
    let record = [b"PK\x06\x06", &record_size[..], &[45, 0, 45, 0], &[0; 8], &values].concat();
    let locator = [b"PK\x06\x07\0\0\0\0", &(body.len() as u64).to_le_bytes()[..], &[1, 0, 0, 0]];
    [body, &record, extensible_data, &locator.concat(), end].concat()
}
