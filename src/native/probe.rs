//! Recognizes a native binary in one pass and in constant memory, however large it is.

use super::binary::{BinaryFormat, Native};
use super::excerpts::{Excerpts, HEAD_SIZE};
use super::{elf, macho, pe};

const MAGIC_SIZE: usize = 4;
const MODULE_HOOKS: [&[u8]; 2] = [b"PyInit_", b"PyModExport_"];

/// Takes a member's bytes in chunks of any size. Past four bytes, it ignores all but binaries.
pub struct NativeProbe {
    size: u64,
    state: State,
    excerpts: Excerpts,
}

#[derive(Clone, Copy)]
enum State {
    InMagic,
    InHead(BinaryFormat),
    InBody(BinaryFormat),
    NotBinary,
}

impl NativeProbe {
    pub fn new(size: u64) -> Self {
        Self { size, state: State::InMagic, excerpts: Excerpts::default() }
    }

    pub fn feed(&mut self, mut chunk: &[u8]) {
        if let State::InMagic = self.state
            && self.fill_head(&mut chunk, MAGIC_SIZE)
        {
            self.state = format_of(&self.excerpts.head).map_or(State::NotBinary, State::InHead);
        }
        if let State::InHead(format) = self.state
            && self.fill_head(&mut chunk, HEAD_SIZE)
        {
            self.leave_head(format);
        }
        if let State::InBody(_) = self.state {
            self.excerpts.feed(chunk);
        }
    }

    pub fn finish(mut self) -> Option<Native> {
        if let State::InHead(format) = self.state {
            self.leave_head(format);
        }
        let State::InBody(format) = self.state else { return None };
        let mut native = match format {
            BinaryFormat::Elf => elf::describe(&self.excerpts),
            BinaryFormat::MachO => macho::describe(&self.excerpts),
            BinaryFormat::Pe => pe::describe(&self.excerpts.head),
        }?;
        native.names_module_hook =
            MODULE_HOOKS.iter().any(|hook| !self.excerpts.offsets_of(hook).is_empty());
        native.debug_size = native.debug_size.min(self.size);
        Some(native)
    }

    /// Moves bytes to the head until it has `size`, and says whether it has.
    fn fill_head(&mut self, chunk: &mut &[u8], size: usize) -> bool {
        let head = &mut self.excerpts.head;
        let (taken, rest) = chunk.split_at(chunk.len().min(size - head.len()));
        head.extend_from_slice(taken);
        *chunk = rest;
        head.len() == size
    }

    fn leave_head(&mut self, format: BinaryFormat) {
        let head = &self.excerpts.head;
        let (ranges, strings) = match format {
            BinaryFormat::Elf => (elf::ranges(head), [MODULE_HOOKS, elf::LIBC_NAMES].concat()),
            BinaryFormat::MachO => (macho::ranges(head), MODULE_HOOKS.to_vec()),
            BinaryFormat::Pe => (Vec::new(), MODULE_HOOKS.to_vec()),
        };
        self.excerpts.watch(ranges, &strings);
        self.state = State::InBody(format);
    }
}

fn format_of(magic: &[u8]) -> Option<BinaryFormat> {
    match magic {
        b"\x7fELF" => Some(BinaryFormat::Elf),
        [0xfe, 0xed, 0xfa, 0xce | 0xcf]
        | [0xce | 0xcf, 0xfa, 0xed, 0xfe]
        | [0xca, 0xfe, 0xba, 0xbe | 0xbf] => Some(BinaryFormat::MachO),
        [b'M', b'Z', ..] => Some(BinaryFormat::Pe),
        _ => None,
    }
}
