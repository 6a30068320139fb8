//! The one reading of an artifact by the `zip` crate. It finds and parses the central directory by other rules than
//! Python does, so a different listing exposes an ambiguity that no check here anticipates.

use std::io::{self, Read, Seek, SeekFrom};

use zip::ZipArchive;
use zip::read::{ArchiveOffset, Config};

use super::directory::Record;
use super::end::Layout;
use crate::archive::limits::MIB;
use crate::archive::source::{Source, Window};

/// Whether the crate lists the same files. Its refusal proves nothing, as it rejects harmless
/// fields that installers pass over, so that counts as agreement.
pub fn agrees(source: &Source, layout: &Layout, records: &[Record]) -> bool {
    let mut buffer = Vec::new();
    let reader = Metered {
        window: Window::new(source, &mut buffer, source.size()),
        size: source.size(),
        position: 0,
        allowance: 2 * (source.size() - layout.directory.start) + MIB,
    };
    // Python infers a prefix from the directory's size. This takes the offsets at their word.
    let config = Config { archive_offset: ArchiveOffset::Known(0) };
    let Ok(archive) = ZipArchive::with_config(config, reader) else { return true };
    let theirs = (0..archive.len())
        .filter_map(|index| archive.by_index_data(index).ok())
        .filter(|entry| !entry.name_raw().ends_with(b"/"))
        .map(|entry| (entry.header_start(), entry.size(), entry.crc32()));
    let files = records.iter().filter(|record| !record.is_folder);
    theirs.eq(files.map(|record| (record.offset, record.entry.size, record.crc32)))
}

/// Fails after a number of bytes. After an error, the crate would search the whole file for
/// other end records, and parse a directory for each.
struct Metered<'a> {
    window: Window<'a>,
    size: u64,
    position: u64,
    allowance: u64,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (buffer.len() as u64).min(self.size - self.position);
        self.allowance = self.allowance.checked_sub(count).ok_or(io::ErrorKind::QuotaExceeded)?;
        let bytes = self.window.get(self.position..self.position + count)?;
        buffer[..bytes.len()].copy_from_slice(bytes);
        self.position += count;
        Ok(bytes.len())
    }
}

impl Seek for Metered<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?.min(self.size);
        Ok(self.position)
    }
}
