//! The central directory. Like Python, this goes by its size and not by its member count.

use super::end::Layout;
use super::fields::{DEFLATED, Extras, FLAG_ENCRYPTED, FLAG_PATCH, Fields, STORED};
use super::names;
use crate::archive::fatal::{Corruption, Fatal};
use crate::archive::faults::{Detail, Fault, Report};
use crate::archive::limits::Tally;
use crate::archive::source::{Source, Window};
use crate::archive::{Entry, Want, paths};

const SIGNATURE: &[u8] = b"PK\x01\x02";
const FIXED_SIZE: usize = 46;
const HOST_UNIX: u8 = 3;
/// Python refuses an archive in which a member needs a later version of the format than 6.3.
const NEWEST_VERSION: u8 = 63;

/// A member as the central directory describes it.
pub struct Record {
    pub entry: Entry,
    /// The stored name, where it is not the entry's path.
    other_name: Option<Box<[u8]>>,
    /// Of the local header, in the file.
    pub offset: u64,
    pub compressed_size: u64,
    pub crc32: u32,
    pub method: u16,
    pub flags: u16,
    pub is_folder: bool,
    pub is_readable: bool,
    pub want: Want,
}

impl Record {
    pub fn stored_name(&self) -> &[u8] {
        self.other_name.as_deref().unwrap_or(self.entry.path.as_bytes())
    }
}

pub fn read(
    source: &Source,
    layout: &Layout,
    tally: &mut Tally,
    report: &mut Report,
) -> Result<Vec<Record>, Fatal> {
    let damaged = || Fatal::Corrupt(Corruption::Directory);
    let end = layout.directory.end;
    let mut buffer = Vec::new();
    let mut window = Window::new(source, &mut buffer, end);
    let mut records = Vec::new();
    let mut position = layout.directory.start;
    while position < end {
        let within = |size: u64| Some(position..position + size).filter(|range| range.end <= end);
        let fixed = Fields(window.get(within(FIXED_SIZE as u64).ok_or_else(damaged)?)?);
        if !fixed.0.starts_with(SIGNATURE) {
            return Err(damaged());
        }
        let size =
            FIXED_SIZE as u64 + [28, 30, 32].map(|at| u64::from(fixed.u16(at))).iter().sum::<u64>();
        let fields = Fields(window.get(within(size).ok_or_else(damaged)?)?);
        let record = parse(fields, layout.shift, report).ok_or_else(damaged)?;
        tally.add_member(&String::from_utf8_lossy(record.stored_name()))?;
        records.push(record);
        position += size;
    }
    if records.len() as u64 != layout.declared_count {
        let counts = Detail::Count { declared: layout.declared_count, found: records.len() };
        report.archive(Fault::WrongCount, counts);
    }
    Ok(records)
}

/// `None` for a record that makes Python refuse the whole archive.
fn parse(fields: Fields<'_>, shift: u64, report: &mut Report) -> Option<Record> {
    let (stored_name, rest) = fields.0[FIXED_SIZE..].split_at(fields.u16(28).into());
    let (extras, comment) = rest.split_at(fields.u16(30).into());
    let extras = Some(Extras::parse(extras)).filter(|extras| !extras.is_truncated)?;
    let [size, compressed_size, offset] = extras.widen([24, 20, 42].map(|at| fields.u32(at)))?;
    let (flags, method, crc32) = (fields.u16(8), fields.u16(10), fields.u32(16));

    let name = names::decode(stored_name, flags, &extras, report);
    let is_folder = name.ends_with('/');
    let path = paths::normalize(name);
    if paths::check_safe(&path, is_folder, report) && path.contains('\\') {
        report.member(Fault::Backslash, &path);
    }
    let is_metadata = || path.split_once('/').is_some_and(|(top, _)| top.ends_with(".dist-info"));
    let faults = [
        (stored_name.starts_with(b"./") && is_metadata()).then_some(Fault::DottedMetadata),
        (is_folder && size > 0).then_some(Fault::FolderWithData),
        file_type_fault(fields),
        extras.has_repeat.then_some(Fault::RepeatedExtra),
        (!comment.is_empty()).then_some(Fault::Comment),
    ];
    for fault in faults.into_iter().flatten() {
        report.member(fault, &path);
    }
    let is_readable = check_readable(fields, &path, report);
    // Installers read the mode whatever system wrote the zip.
    let is_executable = fields.u16(40) & 0o111 != 0;
    Some(Record {
        other_name: (stored_name != path.as_bytes()).then(|| stored_name.into()),
        entry: Entry {
            path,
            size,
            compressed_size: Some(compressed_size),
            crc32: Some(crc32),
            is_executable,
        },
        offset: offset.checked_add(shift)?,
        compressed_size,
        crc32,
        method,
        flags,
        is_folder,
        is_readable,
        want: Want::Skip,
    })
}

fn file_type_fault(fields: Fields<'_>) -> Option<Fault> {
    // A Unix writer keeps `st_mode` in the upper half of the external attributes.
    match (fields.0[5], fields.u16(40) & 0o170_000) {
        (HOST_UNIX, 0o120_000) => Some(Fault::SymbolicLink),
        (HOST_UNIX, 0o010_000 | 0o020_000 | 0o060_000 | 0o140_000) => Some(Fault::SpecialFile),
        _ => None,
    }
}

fn check_readable(fields: Fields<'_>, path: &str, report: &mut Report) -> bool {
    let (flags, method) = (fields.u16(8), fields.u16(10));
    if flags & FLAG_ENCRYPTED != 0 {
        report.member(Fault::Encrypted, path);
    } else if !matches!(method, STORED | DEFLATED) {
        report.member_with(Fault::OtherMethod, path, Detail::Method(method));
    } else if flags & FLAG_PATCH != 0 || fields.0[6] > NEWEST_VERSION {
        report.member(Fault::TooNew, path);
    } else {
        return true;
    }
    false
}
