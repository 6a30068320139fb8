//! Reads a large wheel in place on its server, by HTTP ranges.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use positioned_io::ReadAt;
use url::Url;

use super::error::{IndexError, Result};
use super::http::Failure;
use super::{File, Index};
use crate::archive::limits::MIB;
use crate::member::Kind;

/// Up to this size, one request for the whole file is quicker than several for parts.
const SMALL_FILE: u64 = 2 * MIB;
/// The most that is downloaded of a requirement whose server refuses ranges, or that is an sdist.
const WHOLE_FILE_LIMIT: u64 = 100 * MIB;
/// The unit in which a file is fetched and kept.
const BLOCK: u64 = 64 << 10;
const SECTION: &str = "blocks";

pub enum Opened {
    Downloaded(PathBuf),
    Remote(Arc<RemoteFile>),
}

pub struct RemoteFile {
    index: Arc<Index>,
    file: File,
    url: Url,
    size: u64,
    blocks: Mutex<BTreeMap<u64, Arc<[u8]>>>,
    failure: OnceLock<IndexError>,
}

/// What a server that takes ranges answered.
struct Part {
    bytes: Vec<u8>,
    file_size: u64,
}

impl Index {
    /// Makes a file readable at the least cost.
    pub fn open(self: &Arc<Self>, file: &File) -> Result<Opened> {
        let url = file.url()?;
        let whole = || self.download(file, WHOLE_FILE_LIMIT).map(Opened::Downloaded);
        if file.kind == Kind::Sdist
            || url.scheme() == "file"
            || file.size.is_some_and(|size| size <= SMALL_FILE)
        {
            return whole();
        }
        if let Some(path) = self.downloaded(file) {
            return Ok(Opened::Downloaded(path));
        }
        let Some(size) = self.size_by_range(file, &url)?.filter(|size| *size > SMALL_FILE) else {
            return whole();
        };
        let (blocks, failure) = Default::default();
        Ok(Opened::Remote(Arc::new(RemoteFile {
            index: self.clone(),
            file: file.clone(),
            url,
            size,
            blocks,
            failure,
        })))
    }

    /// `None` if the server refuses ranges.
    fn size_by_range(&self, file: &File, url: &Url) -> Result<Option<u64>> {
        let key = file.sha256.as_deref();
        if let Some(kept) = key.and_then(|key| self.cache.get("sizes", key)?.try_into().ok()) {
            return Ok(Some(u64::from_le_bytes(kept)));
        }
        let size = self.part(file, url, 0..1)?.map(|part| part.file_size);
        if let (Some(key), Some(size)) = (key, size) {
            self.cache.put("sizes", key, &size.to_le_bytes())?;
        }
        Ok(size)
    }

    fn part(&self, file: &File, url: &Url, range: Range<u64>) -> Result<Option<Part>> {
        let span = format!("{}-{}", range.start, range.end - 1);
        self.http.get(
            &format!("`{}`", file.name),
            url,
            &[("range", &format!("bytes={span}"))],
            |response| {
                match response.status() {
                    206 => {}
                    200 | 400 | 405 | 416 | 501 => return Ok(None),
                    _ => return Err(response.refusal()),
                }
                let stated = response
                    .header("content-range")
                    .and_then(|it| it.strip_prefix("bytes ")?.split_once('/'));
                let size = stated
                    .filter(|(sent, _)| *sent == span)
                    .and_then(|(_, size)| size.parse().ok());
                let Some(file_size) = size else { return Ok(None) };
                if file.size.is_some_and(|listed| listed != file_size) {
                    return Err(Failure::Lasting(
                        "its size is not the one that the index states".into(),
                    ));
                }
                let (length, mut bytes) = (range.end - range.start, Vec::new());
                if response.into_body().take(length + 1).read_to_end(&mut bytes)? as u64 != length {
                    return Err(Failure::cut_short());
                }
                self.traffic.add(bytes.len());
                Ok(Some(Part { bytes, file_size }))
            },
        )
    }
}

impl RemoteFile {
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Why a read failed. A reader of archives knows only that it did, and would blame the file.
    pub fn failure(&self) -> Option<IndexError> {
        self.failure.get().cloned()
    }

    /// Drops the blocks that this run has seen from the cache, as they did not make a sound archive.
    pub fn forget(&self) {
        for key in self.held().keys().filter_map(|&number| self.key(number)) {
            // At worst the next run fails in the same way.
            let _ = std::fs::remove_file(self.index.cache.path(SECTION, &key));
        }
    }

    fn held(&self) -> MutexGuard<'_, BTreeMap<u64, Arc<[u8]>>> {
        self.blocks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn key(&self, block: u64) -> Option<String> {
        Some(format!("{} {block}", self.file.sha256.as_ref()?))
    }

    fn known(&self, number: u64) -> Option<Arc<[u8]>> {
        let held = self.held().get(&number).cloned();
        held.or_else(|| {
            let block: Arc<[u8]> = self.index.cache.get(SECTION, &self.key(number)?)?.into();
            self.held().insert(number, block.clone());
            Some(block)
        })
    }

    /// Fetches in one request those of these blocks that are missing, and any between them.
    fn fetch(&self, numbers: Range<u64>) -> Result<()> {
        let mut missing = numbers.filter(|&number| self.known(number).is_none());
        let Some(first) = missing.next() else { return Ok(()) };
        let last = missing.next_back().unwrap_or(first);
        let range = first * BLOCK..self.size.min((last + 1) * BLOCK);
        let part = self.index.part(&self.file, &self.url, range)?;
        let Some(part) = part.filter(|part| part.file_size == self.size) else {
            let name = &self.file.name;
            return Err(IndexError::Failed(format!(
                "the server of `{name}` did not send the range that was asked for"
            )));
        };
        for (number, block) in (first..).zip(part.bytes.chunks(BLOCK as usize)) {
            if let Some(key) = self.key(number) {
                self.index.cache.put(SECTION, &key, block)?;
            }
            self.held().insert(number, block.into());
        }
        Ok(())
    }
}

impl ReadAt for RemoteFile {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let end = self.size.min(offset.saturating_add(buffer.len() as u64));
        if offset >= end {
            return Ok(0);
        }
        let numbers = offset / BLOCK..end.div_ceil(BLOCK);
        // After one failure, the other readers need not each wait for theirs.
        if let Err(error) = self.failure().map_or_else(|| self.fetch(numbers.clone()), Err) {
            return Err(io::Error::other(self.failure.get_or_init(|| error).clone()));
        }
        let mut filled = 0;
        for block in self.held().range(numbers).map(|(_, block)| block) {
            let rest = &block[((offset + filled as u64) % BLOCK) as usize..];
            let count = rest.len().min(buffer.len() - filled);
            buffer[filled..filled + count].copy_from_slice(&rest[..count]);
            filled += count;
        }
        Ok(filled)
    }
}
