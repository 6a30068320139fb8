//! What lies before and after a member's data. A reader that streams the file sees only these
//! records, so they must say what the central directory says, and leave no byte unexplained.

use std::io;
use std::ops::Range;

use memchr::memmem;

use super::directory::Record;
use super::fields::{
    Extras, FLAG_DESCRIPTOR, FLAG_ENCRYPTED, FLAG_UTF8, Fields, LOCAL_SIGNATURE, STORED,
};
use super::names;
use crate::archive::faults::Fault;
use crate::archive::limits::MIB;
use crate::archive::source::Window;

const FIXED_SIZE: u64 = 30;
const DESCRIPTOR_SIGNATURE: &[u8] = b"PK\x07\x08";
const LONGEST_DESCRIPTOR: u64 = 24;

/// Checks the bytes from a member's local header up to `end`, where the next record starts.
/// Returns where its data is, unless that cannot be trusted.
pub fn check(
    record: &Record,
    end: u64,
    window: &mut Window<'_>,
    faults: &mut Vec<Fault>,
) -> io::Result<Option<Range<u64>>> {
    let mut fail = |fault| {
        faults.push(fault);
        Ok(None)
    };
    let start = record.offset;
    let Some(room) = end.checked_sub(start) else { return fail(Fault::NoHeader) };
    if room < FIXED_SIZE {
        return fail(Fault::Overlaps);
    }
    let fixed = Fields(window.get(start..start + FIXED_SIZE)?);
    if !fixed.0.starts_with(LOCAL_SIGNATURE) {
        return fail(Fault::NoHeader);
    }
    let data_start = start + FIXED_SIZE + u64::from(fixed.u16(26)) + u64::from(fixed.u16(28));
    let data = data_start..data_start.saturating_add(record.compressed_size);
    if data.end > end {
        return fail(Fault::Overlaps);
    }

    let header = Fields(window.get(start..data.start)?);
    let has_descriptor = header.u16(6) & FLAG_DESCRIPTOR != 0;
    let (name, extras) = header.0[FIXED_SIZE as usize..].split_at(header.u16(26).into());
    let extras = Extras::parse(extras);
    faults.extend(disagreement(record, header, name, &extras));
    if has_odd_extras(record, &extras) {
        faults.push(Fault::OddExtra);
    }

    let mut rest = data.end..end;
    if has_descriptor {
        faults.push(Fault::Descriptor);
        let bytes = window.get(rest.start..end.min(rest.start + LONGEST_DESCRIPTOR))?;
        let Some(size) = descriptor_size(record, bytes) else {
            faults.push(Fault::OtherDescriptor);
            return Ok(Some(data));
        };
        rest.start += size;
    }
    if !rest.is_empty() {
        faults.push(if hides_member(rest, window)? {
            Fault::HiddenAfter
        } else {
            Fault::StrayAfter
        });
    }
    Ok(Some(data))
}

/// Checks the bytes before the first record, which starts at `end`.
pub fn check_prefix(end: u64, window: &mut Window<'_>) -> io::Result<Option<Fault>> {
    if end == 0 {
        return Ok(None);
    }
    Ok(Some(if hides_member(0..end, window)? { Fault::HiddenBefore } else { Fault::StrayBefore }))
}

fn hides_member(gap: Range<u64>, window: &mut Window<'_>) -> io::Result<bool> {
    let searched = window.get(gap.start..gap.end.min(gap.start + MIB))?;
    Ok(memmem::find(searched, LOCAL_SIGNATURE).is_some())
}

fn disagreement(
    record: &Record,
    header: Fields<'_>,
    name: &[u8],
    extras: &Extras<'_>,
) -> Option<Fault> {
    let is_renamed = names::unicode_path(name, extras).is_some_and(|other| other != name);
    if name != record.stored_name() || (is_renamed && str::from_utf8(name).is_ok()) {
        return Some(Fault::OtherName);
    }
    let flags = header.u16(6);
    let decisive_flags = FLAG_ENCRYPTED | if name.is_ascii() { 0 } else { FLAG_UTF8 };
    if header.u16(8) != record.method || (flags ^ record.flags) & decisive_flags != 0 {
        return Some(Fault::OtherEncoding);
    }
    // With a data descriptor, the writer did not yet know these values.
    let agrees = flags & FLAG_DESCRIPTOR != 0
        || (header.u32(14) == record.crc32
            && extras.widen([header.u32(22), header.u32(18)])
                == Some([record.entry.size, record.compressed_size]));
    (!agrees).then_some(Fault::OtherContents)
}

fn has_odd_extras(record: &Record, extras: &Extras<'_>) -> bool {
    let is_odd_zip64 = |field: &[u8]| match field.len() {
        0 | 16 | 24 | 28 => false,
        8 => record.method != STORED,
        _ => true,
    };
    let is_odd_path = |field: &[u8]| {
        let name = field.get(5..).and_then(|name| str::from_utf8(name).ok());
        name.is_none_or(|name| name.bytes().any(|byte| byte.is_ascii_control()))
    };
    extras.is_truncated
        || extras.is_padded
        || extras.has_repeat
        || extras.zip64.is_some_and(is_odd_zip64)
        || extras.unicode_path.is_some_and(is_odd_path)
}

/// The size of the data descriptor that `bytes` start with, if one matches the record. Nothing
/// says reliably whether it has a signature, or 32-bit or 64-bit sizes, so each form is tried.
fn descriptor_size(record: &Record, bytes: &[u8]) -> Option<u64> {
    let sizes = [record.compressed_size, record.entry.size];
    let forms = [(DESCRIPTOR_SIGNATURE, 8), (DESCRIPTOR_SIGNATURE, 4), (b"", 8), (b"", 4)];
    forms.into_iter().find_map(|(signature, width)| {
        let fields = Fields(bytes.strip_prefix(signature)?.get(..4 + 2 * width)?);
        let stored = [4, 4 + width]
            .map(|at| if width == 8 { fields.u64(at) } else { fields.u32(at).into() });
        let matches = fields.u32(0) == record.crc32 && stored == sizes;
        matches.then_some((signature.len() + fields.0.len()) as u64)
    })
}
