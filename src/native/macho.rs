//! Mach-O: macOS and iOS, with one architecture or several.

use std::ops::Range;

use object::read::macho::{FatArch, MachHeader, MachOFatFile, Segment};
use object::{Endianness, macho};

use super::binary::{Architecture, BinaryFormat, Native, Role};
use super::excerpts::{Excerpts, HEAD_SIZE, span};

/// A Java class has a universal file's magic number, and its version, from 45, for a count.
const MOST_SLICES: usize = 16;

/// Where the headers of a universal file's slices are.
pub fn ranges(head: &[u8]) -> Vec<Range<u64>> {
    slices(head).into_iter().map(|(_, range)| range).collect()
}

pub fn describe(excerpts: &Excerpts) -> Option<Native> {
    let slices = slices(&excerpts.head);
    if slices.is_empty() {
        return describe_slice(&excerpts.head);
    }
    let architectures = slices.iter().map(|(architecture, _)| *architecture).collect();
    let mut native = Native::new(BinaryFormat::MachO, architectures, Role::Other);
    for slice in slices.iter().filter_map(|(_, range)| describe_slice(excerpts.get(range))) {
        native.role = slice.role;
        native.debug_size = native.debug_size.saturating_add(slice.debug_size);
    }
    Some(native)
}

fn slices(head: &[u8]) -> Vec<(Architecture, Range<u64>)> {
    fn of_width<A: FatArch>(head: &[u8]) -> Option<Vec<(Architecture, Range<u64>)>> {
        let slices = MachOFatFile::<A>::parse(head).ok()?.arches();
        let locate = |slice: &A| {
            (architecture(slice.cputype()), span(slice.offset().into(), HEAD_SIZE as u64))
        };
        (slices.len() <= MOST_SLICES).then(|| slices.iter().map(locate).collect())
    }
    of_width::<macho::FatArch32>(head)
        .or_else(|| of_width::<macho::FatArch64>(head))
        .unwrap_or_default()
}

fn describe_slice(head: &[u8]) -> Option<Native> {
    fn of_width<H: MachHeader<Endian = Endianness>>(head: &[u8]) -> Option<Native> {
        let header = H::parse(head, 0).ok()?;
        let endian = header.endian().ok()?;
        let role = match header.filetype(endian) {
            macho::MH_DYLIB | macho::MH_BUNDLE => Role::Library,
            macho::MH_EXECUTE => Role::Executable,
            _ => Role::Other,
        };
        Some(Native {
            debug_size: debug_size(header, endian, head).unwrap_or(0),
            ..Native::new(BinaryFormat::MachO, vec![architecture(header.cputype(endian))], role)
        })
    }
    of_width::<macho::MachHeader64<Endianness>>(head)
        .or_else(|| of_width::<macho::MachHeader32<Endianness>>(head))
}

fn debug_size<H: MachHeader>(header: &H, endian: H::Endian, head: &[u8]) -> Option<u64> {
    let mut commands = header.load_commands(endian, head, 0).ok()?;
    loop {
        if let Some((segment, _)) = H::Segment::from_command(commands.next().ok()??).ok()?
            && segment.name() == b"__DWARF"
        {
            return Some(segment.filesize(endian).into());
        }
    }
}

fn architecture(cpu: macho::CpuType) -> Architecture {
    match cpu {
        macho::CPU_TYPE_X86 => Architecture::X86,
        macho::CPU_TYPE_X86_64 => Architecture::X86_64,
        macho::CPU_TYPE_ARM => Architecture::Arm,
        macho::CPU_TYPE_ARM64 => Architecture::Arm64,
        macho::CPU_TYPE_POWERPC => Architecture::PowerPc,
        macho::CPU_TYPE_POWERPC64 => Architecture::PowerPc64,
        _ => Architecture::Other,
    }
}
