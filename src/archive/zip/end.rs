//! The end records, which say where the central directory is. They are found as Python finds them.

use std::ops::Range;

use memchr::memmem;

use super::fields::{Fields, LOCAL_SIGNATURE, SEE_ZIP64};
use crate::archive::fatal::{Corruption, Fatal, Limit, Truncation};
use crate::archive::faults::{Detail, Fault, Report};
use crate::archive::source::{Source, Window};
use crate::archive::{Format, limits};

const END_SIGNATURE: &[u8] = b"PK\x05\x06";
const END_SIZE: u64 = 22;
const LOCATOR_SIGNATURE: &[u8] = b"PK\x06\x07";
const LOCATOR_SIZE: u64 = 20;
const END64_SIGNATURE: &[u8] = b"PK\x06\x06";
const END64_SIZE: u64 = 56;

pub struct Layout {
    /// Where the central directory really is.
    pub directory: Range<u64>,
    /// What to add to a stored offset: the size of a prefix that the writer did not count.
    pub shift: u64,
    pub declared_count: u64,
}

/// What an end record of either width says about the directory.
struct End {
    position: u64,
    count_on_disk: u64,
    count: u64,
    size: u64,
    offset: u64,
}

pub fn locate(source: &Source, report: &mut Report) -> Result<Layout, Fatal> {
    let mut buffer = Vec::new();
    let mut window = Window::new(source, &mut buffer, source.size());
    let Some(position) = find_end(source.size(), &mut window)? else {
        let head = source.head()?;
        return Err(if head.starts_with(LOCAL_SIGNATURE) {
            Fatal::Truncated(Truncation::NoZipEnd)
        } else {
            Fatal::wrong_format(Format::Zip, &head)
        });
    };
    let fields = Fields(window.get(position..position + END_SIZE)?);
    let mut end = End {
        position,
        count_on_disk: fields.u16(8).into(),
        count: fields.u16(10).into(),
        size: fields.u32(12).into(),
        offset: fields.u32(16).into(),
    };
    let comment_end = position + END_SIZE + u64::from(fields.u16(20));
    if comment_end < source.size() {
        report.archive(Fault::ZipTrailingBytes, Detail::Size(source.size() - comment_end));
    } else if comment_end > source.size() {
        report.archive(Fault::ShortComment, Detail::None);
    }
    if let Some(wide) = read_end64(position, &mut window, report)? {
        let agrees = |narrow, wide, placeholder| narrow == wide || narrow == placeholder;
        if !(agrees(end.count, wide.count, u16::MAX.into())
            && agrees(end.size, wide.size, SEE_ZIP64)
            && agrees(end.offset, wide.offset, SEE_ZIP64))
        {
            report.archive(Fault::EndsDisagree, Detail::None);
        }
        end = wide;
    }
    limits::check(end.count, limits::MEMBERS, Limit::Members)?;
    if end.count_on_disk != end.count {
        report.archive(Fault::CountsDiffer, Detail::None);
    }

    let misplaced = || match source.head() {
        // A tar that holds a zip near its end has an end record too.
        Ok(head) if !head.starts_with(b"PK") => Fatal::wrong_format(Format::Zip, &head),
        _ => Fatal::Corrupt(Corruption::DirectoryMisplaced),
    };
    let start = end.position.checked_sub(end.size).ok_or_else(misplaced)?;
    let shift = start.checked_sub(end.offset).ok_or_else(misplaced)?;
    Ok(Layout { directory: start..end.position, shift, declared_count: end.count })
}

fn find_end(file_size: u64, window: &mut Window<'_>) -> Result<Option<u64>, Fatal> {
    let Some(last_possible) = file_size.checked_sub(END_SIZE) else { return Ok(None) };
    // Nearly every zip has no comment. This one read also takes in any zip64 records.
    let tail = window.get(last_possible.saturating_sub(LOCATOR_SIZE + END64_SIZE)..file_size)?;
    let record = &tail[tail.len() - END_SIZE as usize..];
    if record.starts_with(END_SIGNATURE) && record.ends_with(&[0, 0]) {
        return Ok(Some(last_possible));
    }
    let start = last_possible.saturating_sub(u16::MAX.into());
    let found = memmem::rfind(window.get(start..file_size)?, END_SIGNATURE);
    Ok(found.map(|index| start + index as u64).filter(|position| *position <= last_possible))
}

fn read_end64(
    end: u64,
    window: &mut Window<'_>,
    report: &mut Report,
) -> Result<Option<End>, Fatal> {
    let Some(usual) = end.checked_sub(LOCATOR_SIZE + END64_SIZE) else { return Ok(None) };
    let locator = Fields(window.get(end - LOCATOR_SIZE..end)?);
    if !locator.0.starts_with(LOCATOR_SIGNATURE) {
        return Ok(None);
    }
    if locator.u32(4) != 0 || locator.u32(16) > 1 {
        return Err(Fatal::Corrupt(Corruption::SpansFiles));
    }
    // The locator's offset misses the record when a prefix has shifted the archive.
    for position in [locator.u64(8).min(usual), usual] {
        let fields = Fields(window.get(position..position + END64_SIZE)?);
        let extensible_size = usual - position;
        if fields.0.starts_with(END64_SIGNATURE)
            && fields.u64(4) == END64_SIZE - 12 + extensible_size
        {
            if extensible_size > 0 {
                report.archive(Fault::ExtensibleData, Detail::None);
            }
            let [count_on_disk, count, size, offset] = [24, 32, 40, 48].map(|at| fields.u64(at));
            return Ok(Some(End { position, count_on_disk, count, size, offset }));
        }
    }
    Err(Fatal::Corrupt(Corruption::NoZip64End))
}
