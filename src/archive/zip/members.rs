//! Checks and visits the members on all cores, in batches of neighbours that share one read.

use std::cell::Cell;
use std::cmp::Reverse;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::directory::Record;
use super::inflate::{self, Unpacker, WholeInflater};
use super::local;
use crate::archive::fatal::Fatal;
use crate::archive::faults::{Detail, Fault, Report};
use crate::archive::in_flight::Turn;
use crate::archive::source::{Source, Window};
use crate::archive::{Contents, Reopen, Visitor};

/// The work in a batch, in unpacked bytes: small enough to spread a small wheel over the cores.
const BATCH_WORK: u64 = 64 << 10;
/// A member larger than this is not read ahead, since it may be skipped or streamed.
const READ_AHEAD_SIZE: u64 = 32 << 10;
/// A thread keeps its buffers for the next batch unless a large member has grown them past this.
const KEPT_BUFFERS_SIZE: usize = 4 << 20;

/// A member and the bytes that it must account for: up to the next record in the file.
struct Slot<'a> {
    index: usize,
    record: &'a Record,
    end: u64,
}

impl Slot<'_> {
    fn is_large(&self) -> bool {
        self.end.saturating_sub(self.record.offset) > READ_AHEAD_SIZE
    }

    fn work(&self) -> u64 {
        const HEADER_WORK: u64 = 128;
        HEADER_WORK + if self.record.is_wanted() { self.record.entry.size } else { 0 }
    }
}

struct Outcome<F> {
    index: usize,
    facts: Option<F>,
    faults: Vec<Fault>,
}

#[derive(Default)]
struct Buffers {
    window: Vec<u8>,
    inflater: WholeInflater,
}

thread_local! {
    // Taken out while in use, so a visitor that yields to the pool cannot find them borrowed.
    static BUFFERS: Cell<Option<Buffers>> = const { Cell::new(None) };
}

/// The facts of each record, in the order of `records`.
pub fn read<V: Visitor>(
    source: &Source,
    records: &[Record],
    directory_start: u64,
    visitor: &V,
    report: &mut Report,
) -> Result<Vec<Option<V::Facts>>, Fatal> {
    let mut slots = slots(records, directory_start);
    let first = slots.first().map_or(directory_start, |slot| slot.record.offset.min(slot.end));
    if let Some(fault) = local::check_prefix(first, &mut Window::new(source, &mut Vec::new(), 0))? {
        report.archive(fault, Detail::None);
    }

    slots.retain(|slot| visitor.audits() || slot.record.is_wanted());

    // Workers take batches from one queue: splitting the list would not keep the largest first.
    let batches = batches(&slots);
    let next = AtomicUsize::new(0);
    let take_batch = || batches.get(next.fetch_add(1, Ordering::Relaxed));
    let outcomes: Vec<Vec<Outcome<V::Facts>>> = (0..rayon::current_num_threads()
        .min(batches.len()))
        .into_par_iter()
        .with_max_len(1)
        .flat_map_iter(|_| std::iter::from_fn(take_batch))
        .map(|batch| read_batch(source, batch, visitor))
        .collect::<io::Result<_>>()?;

    let mut facts: Vec<_> = records.iter().map(|_| None).collect();
    let mut faults = Vec::new();
    for outcome in outcomes.into_iter().flatten() {
        facts[outcome.index] = outcome.facts;
        faults.extend(outcome.faults.into_iter().map(|fault| (outcome.index, fault)));
    }
    faults.sort_by_key(|(index, _)| *index);
    for (index, fault) in faults {
        report.member(fault, &records[index].entry.path);
    }
    Ok(facts)
}

/// In file order.
fn slots(records: &[Record], directory_start: u64) -> Vec<Slot<'_>> {
    let mut slots: Vec<_> =
        records.iter().enumerate().map(|(index, record)| Slot { index, record, end: 0 }).collect();
    slots.sort_by_key(|slot| slot.record.offset);
    let mut end = directory_start;
    for slot in slots.iter_mut().rev() {
        slot.end = end;
        end = end.min(slot.record.offset);
    }
    slots
}

/// Runs of neighbours, the most work first. A large member is a batch of its own.
fn batches<'a>(slots: &'a [Slot<'a>]) -> Vec<&'a [Slot<'a>]> {
    let mut work = 0;
    let mut batches: Vec<_> = slots
        .chunk_by(|last, next| {
            work += last.work();
            let joins = work + next.work() <= BATCH_WORK
                && last.end + READ_AHEAD_SIZE >= next.record.offset
                && !last.is_large()
                && !next.is_large();
            if !joins {
                work = 0;
            }
            joins
        })
        .collect();
    batches.sort_by_cached_key(|batch| Reverse(batch.iter().map(Slot::work).sum::<u64>()));
    batches
}

fn read_batch<V: Visitor>(
    source: &Source,
    batch: &[Slot<'_>],
    visitor: &V,
) -> io::Result<Vec<Outcome<V::Facts>>> {
    const USUAL_HEADER_SIZE: u64 = 512;
    let read_ahead_to = batch.last().map_or(0, |last| {
        if last.is_large() { last.record.offset + USUAL_HEADER_SIZE } else { last.end }
    });
    let mut buffers = BUFFERS.take().unwrap_or_default();
    let mut reader = Reader {
        source,
        window: Window::new(source, &mut buffers.window, read_ahead_to),
        inflater: &mut buffers.inflater,
        visitor,
    };
    let outcomes = batch.iter().map(|slot| reader.read(slot)).collect();
    if buffers.window.capacity() + buffers.inflater.held_size() <= KEPT_BUFFERS_SIZE {
        BUFFERS.set(Some(buffers));
    }
    outcomes
}

struct Packed<'a> {
    source: &'a Source,
    record: &'a Record,
    data: Range<u64>,
}

impl Reopen for Packed<'_> {
    fn reopen(&self) -> Box<dyn io::Read + '_> {
        Box::new(Unpacker::new(self.record, self.source.stream(self.data.clone())))
    }
}

struct Reader<'a, V> {
    source: &'a Source,
    window: Window<'a>,
    inflater: &'a mut WholeInflater,
    visitor: &'a V,
}

impl<V: Visitor> Reader<'_, V> {
    fn read(&mut self, slot: &Slot<'_>) -> io::Result<Outcome<V::Facts>> {
        let mut outcome = Outcome { index: slot.index, facts: None, faults: Vec::new() };
        let data = local::check(slot.record, slot.end, &mut self.window, &mut outcome.faults)?;
        if let Some(data) = data.filter(|_| slot.record.is_wanted()) {
            match self.visit(slot.record, data)? {
                Ok(facts) => outcome.facts = Some(facts),
                Err(fault) => outcome.faults.push(fault),
            }
        }
        Ok(outcome)
    }

    fn visit(&mut self, record: &Record, data: Range<u64>) -> io::Result<Result<V::Facts, Fault>> {
        let (entry, visitor) = (&record.entry, self.visitor);
        if !record.want.is_whole(entry.size) {
            let packed = Packed { source: self.source, record, data: data.clone() };
            return inflate::stream(record, self.source.stream(data), |contents| {
                visitor.visit(entry, Contents::Stream(contents, Some(&packed)))
            });
        }
        let _turn = Turn::wait(record.want, entry.size);
        // Only the unpacked size has been vetted, and deflate can pad the packed one without bound.
        let is_plausible = record.compressed_size <= entry.size + entry.size / 8 + 1024;
        if is_plausible
            && let Some(contents) = self.inflater.unpack(record, self.window.get(data.clone())?)
        {
            return Ok(Ok(visitor.visit(entry, Contents::Whole(contents))));
        }
        let mut contents = Vec::new();
        let verified = inflate::stream(record, self.source.stream(data), |stream| {
            stream.read_to_end(&mut contents)
        })?;
        Ok(verified.map(|_| visitor.visit(entry, Contents::Whole(&contents))))
    }
}
