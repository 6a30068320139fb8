//! Reads at any offset of a file that may only be a stream, in bounded memory.
//!
//! The stream is read forward, and its last blocks are kept. What lies further back is read from a
//! second stream of the same file. That is cheap where it is common: an ELF file's names are near
//! its start, and the entries that point to them near its end.

use std::collections::VecDeque;
use std::io::Read;

use object::Pod;

const BLOCK_SIZE: u64 = 128 << 10;
const KEPT_BLOCKS: usize = 16;
/// How many times its size may be read again of a file whose tables point back and forth.
const MOST_REREADS: u64 = 4;
/// For what is held in one piece. Tables of symbols and names never are.
const LARGEST_READ: u64 = 32 << 20;

type Stream<'a> = Box<dyn Read + 'a>;

pub struct Window<'a> {
    size: u64,
    source: Source<'a>,
}

enum Source<'a> {
    Whole(&'a [u8]),
    Streamed(Streams<'a>),
}

impl<'a> Window<'a> {
    pub fn whole(bytes: &'a [u8]) -> Self {
        Self { size: bytes.len() as u64, source: Source::Whole(bytes) }
    }

    /// `reopen` gives the same bytes as `stream`, from the start.
    pub fn streamed(
        size: u64,
        stream: impl Read + 'a,
        reopen: impl Fn() -> Stream<'a> + 'a,
    ) -> Self {
        let streams = Streams {
            size,
            first: Pass::new(Box::new(stream)),
            second: None,
            reopen: Box::new(reopen),
            spare_blocks: size.div_ceil(BLOCK_SIZE) * MOST_REREADS,
            joined: Vec::new(),
        };
        Self { size, source: Source::Streamed(streams) }
    }

    pub(super) fn size(&self) -> u64 {
        self.size
    }

    pub(super) fn holds(&self, offset: u64, size: u64) -> bool {
        size == 0 || offset.checked_add(size).is_some_and(|end| end <= self.size)
    }

    pub(super) fn bytes(&mut self, offset: u64, size: u64) -> Option<&[u8]> {
        if size > LARGEST_READ || !self.holds(offset, size) {
            return None;
        }
        match &mut self.source {
            _ if size == 0 => Some(&[]),
            Source::Whole(bytes) => Some(&bytes[offset as usize..][..size as usize]),
            Source::Streamed(streams) => streams.bytes(offset, size),
        }
    }

    /// As much of a range as the file holds.
    pub(super) fn up_to(&mut self, offset: u64, size: u64) -> Option<&[u8]> {
        self.bytes(offset, size.min(self.size.checked_sub(offset)?))
    }

    pub(super) fn value<T: Pod>(&mut self, offset: u64) -> Option<T> {
        Some(*object::from_bytes(self.bytes(offset, size_of::<T>() as u64)?).ok()?.0)
    }

    /// The record at `index` in a table.
    pub(super) fn record<T: Pod>(&mut self, table: u64, index: u64) -> Option<T> {
        self.value(table.checked_add(index.checked_mul(size_of::<T>() as u64)?)?)
    }

    pub(super) fn table<T: Pod>(&mut self, offset: u64, count: u64) -> Option<Vec<T>> {
        let bytes = self.bytes(offset, count.checked_mul(size_of::<T>() as u64)?)?;
        object::slice_from_all_bytes(bytes).ok().map(<[T]>::to_vec)
    }
}

struct Streams<'a> {
    size: u64,
    first: Pass<'a>,
    second: Option<Pass<'a>>,
    reopen: Box<dyn Fn() -> Stream<'a> + 'a>,
    /// How many more blocks second passes may read.
    spare_blocks: u64,
    /// The last range that lay in several blocks.
    joined: Vec<u8>,
}

impl Streams<'_> {
    fn bytes(&mut self, offset: u64, size: u64) -> Option<&[u8]> {
        let (mut index, mut start) = (offset / BLOCK_SIZE, (offset % BLOCK_SIZE) as usize);
        let size = size as usize;
        if start + size <= BLOCK_SIZE as usize {
            return self.block(index)?.get(start..start + size);
        }
        let mut joined = std::mem::take(&mut self.joined);
        joined.clear();
        while joined.len() < size {
            let rest = self.block(index)?.get(start..)?;
            joined.extend_from_slice(&rest[..rest.len().min(size - joined.len())]);
            (index, start) = (index + 1, 0);
        }
        self.joined = joined;
        Some(&self.joined)
    }

    fn block(&mut self, index: u64) -> Option<&[u8]> {
        if self.first.reaches(index) {
            return self.first.block(index, self.size);
        }
        self.second.take_if(|pass| !pass.reaches(index));
        let second = self.second.get_or_insert_with(|| Pass::new((self.reopen)()));
        let to_read = (index + 1).saturating_sub(second.next);
        self.spare_blocks = self.spare_blocks.checked_sub(to_read)?;
        second.block(index, self.size)
    }
}

struct Pass<'a> {
    stream: Stream<'a>,
    /// The blocks just before `next`.
    kept: VecDeque<Vec<u8>>,
    next: u64,
}

impl<'a> Pass<'a> {
    fn new(stream: Stream<'a>) -> Self {
        Self { stream, kept: VecDeque::new(), next: 0 }
    }

    fn oldest(&self) -> u64 {
        self.next - self.kept.len() as u64
    }

    fn reaches(&self, index: u64) -> bool {
        index >= self.oldest()
    }

    fn block(&mut self, index: u64, file_size: u64) -> Option<&[u8]> {
        while self.next <= index {
            let reused = (self.kept.len() == KEPT_BLOCKS).then(|| self.kept.pop_front());
            let mut block = reused.flatten().unwrap_or_default();
            block.resize(BLOCK_SIZE.min(file_size - self.next * BLOCK_SIZE) as usize, 0);
            self.stream.read_exact(&mut block).ok()?;
            self.kept.push_back(block);
            self.next += 1;
        }
        self.kept.get((index - self.oldest()) as usize).map(Vec::as_slice)
    }
}
