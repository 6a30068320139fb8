//! Unpacks one member's data, and verifies its size and checksum.

use std::io::{self, BufRead, BufReader, Read};

use flate2::{Decompress, FlushDecompress, Status};
use memchr::memmem;

use super::directory::Record;
use super::fields::STORED;
use crate::archive::faults::Fault;
use crate::archive::source::sized;

const CHUNK_SIZE: usize = 128 << 10;

/// The fast path, for a small and healthy member. It does not say what is wrong with another.
#[derive(Default)]
pub struct WholeInflater {
    decompressor: libdeflater::Decompressor,
    framed: Vec<u8>,
    output: Vec<u8>,
}

impl WholeInflater {
    pub fn unpack<'a>(&'a mut self, record: &Record, data: &'a [u8]) -> Option<&'a [u8]> {
        const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0];
        let size = record.entry.size;
        if record.method == STORED {
            let is_intact = data.len() as u64 == size && crc32fast::hash(data) == record.crc32;
            return is_intact.then_some(data);
        }
        // libdeflater does not say how much input it used. But it looks for a gzip trailer right
        // after the last block, so framing the data as gzip detects unused input, and checks the
        // checksum and size as well. The search rules out a copy of the trailer in that input.
        let trailer = (u64::from(record.crc32) | size << 32).to_le_bytes();
        if memmem::find(data, &trailer).is_some() {
            return None;
        }
        self.framed.clear();
        for part in [&GZIP_HEADER, data, &trailer] {
            self.framed.extend_from_slice(part);
        }
        let output = sized(&mut self.output, size);
        let written = self.decompressor.gzip_decompress(&self.framed, output).ok()?;
        (written == output.len()).then_some(output)
    }

    pub fn held_size(&self) -> usize {
        self.framed.capacity() + self.output.capacity()
    }
}

/// Runs `consume` on a member's contents, then verifies all of them, however much it read.
/// The outer error is a failure to read the file.
pub fn stream<T>(
    record: &Record,
    data: impl Read,
    consume: impl FnOnce(&mut dyn BufRead) -> T,
) -> io::Result<Result<T, Fault>> {
    let unpacker = Unpacker::new(record, data);
    let mut contents = BufReader::with_capacity(capacity(record.entry.size), unpacker);
    let result = consume(&mut contents);
    while let Ok(unread @ 1..) = contents.fill_buf().map(<[u8]>::len) {
        contents.consume(unread);
    }
    match contents.into_inner().failure {
        None => Ok(Ok(result)),
        Some(Failure::Member(fault)) => Ok(Err(fault)),
        Some(Failure::File(error)) => Err(error),
    }
}

enum Failure {
    Member(Fault),
    File(io::Error),
}

fn capacity(size: u64) -> usize {
    size.clamp(1, CHUNK_SIZE as u64) as usize
}

pub struct Unpacker<'a, R> {
    record: &'a Record,
    data: BufReader<R>,
    inflater: Option<Decompress>,
    checksum: crc32fast::Hasher,
    size: u64,
    is_finished: bool,
    /// Kept here because the consumer may swallow the error that it is given.
    failure: Option<Failure>,
}

impl<'a, R: Read> Unpacker<'a, R> {
    pub fn new(record: &'a Record, data: R) -> Self {
        Self {
            record,
            data: BufReader::with_capacity(capacity(record.compressed_size), data),
            // Some writers mark an empty member as deflated, and give it no data at all.
            inflater: (record.method != STORED && record.compressed_size > 0)
                .then(|| Decompress::new(false)),
            checksum: crc32fast::Hasher::new(),
            size: 0,
            is_finished: false,
            failure: None,
        }
    }

    /// Makes some progress, which need not produce output.
    fn step(&mut self, output: &mut [u8]) -> Result<usize, Failure> {
        let written = self.unpack(output)?;
        self.size += written as u64;
        self.checksum.update(&output[..written]);
        let declared = self.record.entry.size;
        let fault = if self.size > declared || (self.is_finished && self.size < declared) {
            Fault::BadSize
        } else if !self.is_finished {
            return Ok(written);
        } else if self.checksum.clone().finalize() != self.record.crc32 {
            Fault::BadChecksum
        } else if !self.data.fill_buf().map_err(Failure::File)?.is_empty() {
            Fault::UnusedInput
        } else {
            return Ok(written);
        };
        Err(Failure::Member(fault))
    }

    fn unpack(&mut self, output: &mut [u8]) -> Result<usize, Failure> {
        let Some(inflater) = &mut self.inflater else {
            let written = self.data.read(output).map_err(Failure::File)?;
            self.is_finished = written == 0;
            return Ok(written);
        };
        let input = self.data.fill_buf().map_err(Failure::File)?;
        let before = (inflater.total_in(), inflater.total_out());
        let status = inflater.decompress(input, output, FlushDecompress::None);
        let (used, written) = (inflater.total_in() - before.0, inflater.total_out() - before.1);
        self.data.consume(used as usize);
        self.is_finished = matches!(status, Ok(Status::StreamEnd));
        if status.is_err() || (!self.is_finished && used == 0 && written == 0) {
            return Err(Failure::Member(Fault::BadStream));
        }
        Ok(written as usize)
    }
}

impl<R: Read> Read for Unpacker<'_, R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while self.failure.is_none() {
            if self.is_finished || output.is_empty() {
                return Ok(0);
            }
            match self.step(output) {
                Ok(0) => {}
                Ok(written) => return Ok(written),
                Err(failure) => self.failure = Some(failure),
            }
        }
        Err(io::ErrorKind::InvalidData.into())
    }
}
