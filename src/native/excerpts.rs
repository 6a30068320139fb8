//! The little that is kept of a binary as it streams past.

use std::ops::Range;

use memchr::memmem;

/// Holds the headers of real binaries, and the tables that follow them directly.
pub const HEAD_SIZE: usize = 16 << 10;
const LARGEST_EXCERPT: u64 = 256 << 10;
const KEPT_SIGHTINGS: usize = 64;

/// The start of a file, the ranges that its headers point to, and where some strings occur.
#[derive(Default)]
pub struct Excerpts {
    pub head: Vec<u8>,
    ranges: Vec<(Range<u64>, Vec<u8>)>,
    sightings: Vec<(&'static [u8], Vec<u64>)>,
    /// The end of what has been fed, to find a string that spans two chunks.
    seam: Vec<u8>,
    position: u64,
}

impl Excerpts {
    /// Starts to collect, once the head is complete and has said what is of interest.
    pub fn watch(&mut self, ranges: Vec<Range<u64>>, strings: &[&'static [u8]]) {
        let small = ranges.into_iter().filter(|range| range.end - range.start <= LARGEST_EXCERPT);
        self.ranges = small.map(|range| (range, Vec::new())).collect();
        self.sightings = strings.iter().map(|string| (*string, Vec::new())).collect();
        let head = std::mem::take(&mut self.head);
        self.feed(&head);
        self.head = head;
    }

    pub fn feed(&mut self, chunk: &[u8]) {
        let (start, end) = (self.position, self.position + chunk.len() as u64);
        for (range, bytes) in &mut self.ranges {
            let within = |offset: u64| (offset.clamp(start, end) - start) as usize;
            bytes.extend_from_slice(&chunk[within(range.start)..within(range.end)]);
        }

        let overlap = self.sightings.iter().map(|(string, _)| string.len()).max().unwrap_or(0);
        let seam_start = start - self.seam.len() as u64;
        self.seam.extend_from_slice(&chunk[..overlap.min(chunk.len())]);
        for (string, offsets) in &mut self.sightings {
            let across = memmem::find_iter(&self.seam, string)
                .map(|index| seam_start + index as u64)
                .filter(|offset| *offset < start && offset + string.len() as u64 > start);
            let inside = memmem::find_iter(chunk, string).map(|index| start + index as u64);
            offsets.extend(across.chain(inside).take(KEPT_SIGHTINGS - offsets.len()));
        }
        self.seam.extend_from_slice(
            &chunk[overlap.min(chunk.len()).max(chunk.len().saturating_sub(overlap))..],
        );
        self.seam.drain(..self.seam.len().saturating_sub(overlap));
        self.position = end;
    }

    /// As much of a watched range as the file holds.
    pub fn get(&self, wanted: &Range<u64>) -> &[u8] {
        self.ranges.iter().find(|(range, _)| range == wanted).map_or(&[], |(_, bytes)| bytes)
    }

    /// The first offsets of a watched string.
    pub fn offsets_of(&self, wanted: &[u8]) -> &[u64] {
        self.sightings.iter().find(|(string, _)| *string == wanted).map_or(&[], |(_, found)| found)
    }
}

pub fn span(start: u64, size: u64) -> Range<u64> {
    start..start.saturating_add(size)
}

/// The whole records that some bytes hold.
pub fn table<T: object::Pod>(bytes: &[u8]) -> &[T] {
    object::slice_from_bytes(bytes, bytes.len() / size_of::<T>()).map_or(&[], |(table, _)| table)
}
