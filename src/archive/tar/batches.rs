//! Gzip inflates on one thread. This hands the members to the other threads as they come out.

use std::io::{self, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::Sender;

use rayon::Scope;

use crate::archive::in_flight::{self, Turn};
use crate::archive::{Contents, Entry, Visitor, Want};

const BATCH_SIZE: usize = 64 << 10;
const STREAM_CHUNK_SIZE: usize = 128 << 10;
/// What a member costs to hold besides its contents and path.
const MEMBER_OVERHEAD: usize = 128;
/// With this much waiting for the pool, the inflating thread visits a batch itself. It never
/// waits for another thread, so a small or busy pool cannot deadlock.
const WAITING_SIZE: usize = 4 << 20;

#[derive(Default)]
struct Batch {
    /// Each member's position in the archive. Their contents follow one another in `bytes`.
    members: Vec<(usize, Entry, Want)>,
    bytes: Vec<u8>,
    held_size: usize,
}

impl Batch {
    fn visit<V: Visitor>(self, visitor: &V, results: &Sender<(usize, V::Facts)>) {
        let mut rest = self.bytes.as_slice();
        for (index, entry, want) in self.members {
            let _turn = Turn::wait(want, entry.size);
            let contents;
            (contents, rest) = rest.split_at(entry.size as usize);
            send(results, index, visitor.visit(&entry, Contents::Whole(contents)));
        }
    }
}

fn send<F>(results: &Sender<(usize, F)>, index: usize, facts: F) {
    // The receiver outlives the scope, so this cannot fail.
    results.send((index, facts)).ok();
}

pub struct Batches<'a, 'scope, V: Visitor> {
    scope: &'a Scope<'scope>,
    pub visitor: &'scope V,
    results: Sender<(usize, V::Facts)>,
    filling: Batch,
    waiting_size: Arc<AtomicUsize>,
}

impl<'a, 'scope, V: Visitor> Batches<'a, 'scope, V> {
    pub fn new(
        scope: &'a Scope<'scope>,
        visitor: &'scope V,
        results: Sender<(usize, V::Facts)>,
    ) -> Self {
        Self { scope, visitor, results, filling: Batch::default(), waiting_size: Arc::default() }
    }

    /// Reads a member to its end, has it visited now or later, and returns its CRC-32.
    pub fn add(
        &mut self,
        index: usize,
        entry: &Entry,
        want: Want,
        contents: impl Read,
    ) -> io::Result<u32> {
        let mut contents = Checksummed { contents, checksum: crc32fast::Hasher::new(), size: 0 };
        if want == Want::Whole && entry.size > in_flight::ROOM {
            // It is not even inflated before its turn.
            let _turn = Turn::wait(want, entry.size);
            let mut bytes = vec![0; entry.size as usize];
            contents.read_exact(&mut bytes)?;
            send(&self.results, index, self.visitor.visit(entry, Contents::Whole(&bytes)));
        } else if want.is_whole(entry.size) {
            let batch = &mut self.filling;
            let start = batch.bytes.len();
            batch.bytes.resize(start + entry.size as usize, 0);
            contents.read_exact(&mut batch.bytes[start..])?;
            batch.members.push((index, entry.clone(), want));
            batch.held_size += entry.size as usize + entry.path.len() + MEMBER_OVERHEAD;
            if batch.held_size >= BATCH_SIZE {
                self.flush();
            }
        } else if want == Want::Any {
            let mut stream = BufReader::with_capacity(STREAM_CHUNK_SIZE, &mut contents);
            send(
                &self.results,
                index,
                self.visitor.visit(entry, Contents::Stream(&mut stream, None)),
            );
        }
        if contents.size < entry.size {
            io::copy(&mut contents, &mut io::sink())?;
        }
        if contents.size < entry.size {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(contents.checksum.finalize())
    }

    fn flush(&mut self) {
        let batch = std::mem::take(&mut self.filling);
        let is_pool_behind = self.waiting_size.load(Ordering::Relaxed) >= WAITING_SIZE;
        if is_pool_behind || rayon::current_num_threads() == 1 {
            return batch.visit(self.visitor, &self.results);
        }
        let (visitor, results, size) = (self.visitor, self.results.clone(), batch.held_size);
        let waiting_size = Arc::clone(&self.waiting_size);
        waiting_size.fetch_add(size, Ordering::Relaxed);
        self.scope.spawn(move |_| {
            batch.visit(visitor, &results);
            waiting_size.fetch_sub(size, Ordering::Relaxed);
        });
    }

    pub fn finish(self) {
        self.filling.visit(self.visitor, &self.results);
    }
}

struct Checksummed<R> {
    contents: R,
    checksum: crc32fast::Hasher,
    size: u64,
}

impl<R: Read> Read for Checksummed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.contents.read(buffer)?;
        self.checksum.update(&buffer[..count]);
        self.size += count as u64;
        Ok(count)
    }
}
