//! The open file. Every read names its position, so all threads share one descriptor.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use positioned_io::{Cursor, ReadAt};

use super::fatal::Fatal;

pub struct Source {
    bytes: Arc<dyn ReadAt + Send + Sync>,
    size: u64,
    /// For a file on disk, how it was when it was opened.
    watched: Option<(Arc<File>, Metadata)>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, Fatal> {
        // Opening a named pipe would wait for a writer.
        if !fs::metadata(path)?.is_file() {
            return Err(Fatal::NotAFile);
        }
        let file = Arc::new(File::open(path)?);
        let when_opened = file.metadata()?;
        Ok(Self {
            bytes: file.clone(),
            size: when_opened.len(),
            watched: Some((file, when_opened)),
        })
    }

    pub fn remote(bytes: Arc<dyn ReadAt + Send + Sync>, size: u64) -> Self {
        Self { bytes, size, watched: None }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn check_unchanged(&self) -> Result<(), Fatal> {
        let Some((file, when_opened)) = &self.watched else { return Ok(()) };
        let now = file.metadata()?;
        if now.len() != self.size || now.modified().ok() != when_opened.modified().ok() {
            return Err(Fatal::Changed);
        }
        Ok(())
    }

    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.bytes.read_exact_at(offset, buffer)
    }

    /// Enough of the file's start to tell its format.
    pub fn head(&self) -> io::Result<Vec<u8>> {
        let mut head = vec![0; self.size().min(512) as usize];
        self.read_at(0, &mut head)?;
        Ok(head)
    }

    pub fn stream(&self, range: Range<u64>) -> impl Read + '_ {
        Cursor::new_pos(&*self.bytes, range.start).take(range.end - range.start)
    }
}

/// A buffered view of the file, which turns many small reads that lie close together into one.
pub struct Window<'a> {
    source: &'a Source,
    buffer: &'a mut Vec<u8>,
    held: Range<u64>,
    read_ahead_to: u64,
}

impl<'a> Window<'a> {
    const READ_AHEAD: u64 = 256 << 10;

    pub fn new(source: &'a Source, buffer: &'a mut Vec<u8>, read_ahead_to: u64) -> Self {
        Self { source, buffer, held: 0..0, read_ahead_to: read_ahead_to.min(source.size()) }
    }

    /// The caller has checked that the range lies inside the file, and is small enough to hold.
    pub fn get(&mut self, range: Range<u64>) -> io::Result<&[u8]> {
        if range.start < self.held.start || range.end > self.held.end {
            let end = range.end.max(self.read_ahead_to.min(range.start + Self::READ_AHEAD));
            self.held = 0..0;
            self.source.read_at(range.start, sized(self.buffer, end - range.start))?;
            self.held = range.start..end;
        }
        let start = (range.start - self.held.start) as usize;
        Ok(&self.buffer[start..start + (range.end - range.start) as usize])
    }
}

/// The first `size` bytes of a reused buffer, which never shrinks and so is zeroed only once.
pub fn sized(buffer: &mut Vec<u8>, size: u64) -> &mut [u8] {
    let size = size as usize;
    if buffer.len() < size {
        *buffer = vec![0; size];
    }
    &mut buffer[..size]
}
