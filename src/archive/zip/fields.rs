//! The little-endian fields that zip records are made of.

pub const LOCAL_SIGNATURE: &[u8] = b"PK\x03\x04";

pub const STORED: u16 = 0;
pub const DEFLATED: u16 = 8;

pub const FLAG_ENCRYPTED: u16 = 1 | 1 << 6;
pub const FLAG_DESCRIPTOR: u16 = 1 << 3;
pub const FLAG_PATCH: u16 = 1 << 5;
pub const FLAG_UTF8: u16 = 1 << 11;

pub const EXTRA_ZIP64: u16 = 0x0001;
pub const EXTRA_UNICODE_PATH: u16 = 0x7075;

/// In a 32-bit size or offset: the real value is in the zip64 extra field.
pub const SEE_ZIP64: u64 = u32::MAX as u64;

/// A record of known length. Offsets into it are those of the zip specification.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a [u8]);

impl Fields<'_> {
    pub fn u16(self, offset: usize) -> u16 {
        u16::from_le_bytes([self.0[offset], self.0[offset + 1]])
    }

    pub fn u32(self, offset: usize) -> u32 {
        u32::from(self.u16(offset)) | u32::from(self.u16(offset + 2)) << 16
    }

    pub fn u64(self, offset: usize) -> u64 {
        u64::from(self.u32(offset)) | u64::from(self.u32(offset + 4)) << 32
    }
}

/// The extra fields of a header that bear on what it describes.
#[derive(Default)]
pub struct Extras<'a> {
    pub zip64: Option<&'a [u8]>,
    pub unicode_path: Option<&'a [u8]>,
    /// One of those two appears twice.
    pub has_repeat: bool,
    /// A field runs past the end of the header.
    pub is_truncated: bool,
    /// One to three bytes follow the last field. Python passes over them.
    pub is_padded: bool,
}

impl<'a> Extras<'a> {
    pub fn parse(mut bytes: &'a [u8]) -> Self {
        let mut extras = Self::default();
        while let Some((header, rest)) = bytes.split_at_checked(4) {
            let Some((body, rest)) = rest.split_at_checked(Fields(header).u16(2).into()) else {
                return Self { is_truncated: true, ..extras };
            };
            extras.has_repeat |= match Fields(header).u16(0) {
                EXTRA_ZIP64 => extras.zip64.replace(body).is_some(),
                EXTRA_UNICODE_PATH => extras.unicode_path.replace(body).is_some(),
                _ => false,
            };
            bytes = rest;
        }
        Self { is_padded: !bytes.is_empty(), ..extras }
    }

    /// Replaces the placeholders among a header's values, given in the zip64 field's order.
    /// `None` if that field holds too few.
    pub fn widen<const N: usize>(&self, values: [u32; N]) -> Option<[u64; N]> {
        let mut values = values.map(u64::from);
        if let Some(zip64) = self.zip64 {
            let mut wide = zip64.chunks_exact(8);
            for value in values.iter_mut().filter(|value| **value == SEE_ZIP64) {
                *value = Fields(wide.next()?).u64(0);
            }
        }
        Some(values)
    }
}
