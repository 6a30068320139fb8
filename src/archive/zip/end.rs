//! The end records, which say where the central directory is. They are found as Python finds them.

use std::ops::Range;

use memchr::memmem;

use super::fields::{Fields, LOCAL_SIGNATURE, SEE_ZIP64};
use crate::archive::fatal::{self, Fatal};
use crate::archive::faults::{Fault, Report};
use crate::archive::source::{Source, Window};
use crate::archive::{Format, limits};

const END_SIGNATURE: &[u8] = b"PK\x05\x06";
const END_SIZE: u64 = 22;
const LOCATOR_SIGNATURE: &[u8] = b"PK\x06\x07";
const LOCATOR_SIZE: u64 = 20;
const END64_SIGNATURE: &[u8] = b"PK\x06\x06";
const END64_SIZE: u64 = 56;

const TRAILING_BYTES: Fault =
    Fault::refusal("bytes follow the zip's end record, which PyPI refuses");
const SHORT_COMMENT: Fault =
    Fault::refusal("the zip's comment is shorter than its end record says, which PyPI refuses");
const COUNTS_DIFFER: Fault =
    Fault::refusal("the zip's end record gives two different member counts, which PyPI refuses");
const EXTENSIBLE_DATA: Fault =
    Fault::refusal("the zip64 end record has extensible data, which PyPI refuses");
const ENDS_DISAGREE: Fault = Fault::error(
    "the zip's end record and its zip64 end record disagree, so readers list different members",
);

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
            fatal::truncated("it starts as a zip, and has no end record")
        } else {
            fatal::wrong_format(Format::Zip, &head)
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
        report.archive(&TRAILING_BYTES, &limits::show_size(source.size() - comment_end));
    } else if comment_end > source.size() {
        report.archive(&SHORT_COMMENT, "");
    }
    if let Some(wide) = read_end64(position, &mut window, report)? {
        let agrees = |narrow, wide, placeholder| narrow == wide || narrow == placeholder;
        if !(agrees(end.count, wide.count, u16::MAX.into())
            && agrees(end.size, wide.size, SEE_ZIP64)
            && agrees(end.offset, wide.offset, SEE_ZIP64))
        {
            report.archive(&ENDS_DISAGREE, "");
        }
        end = wide;
    }
    limits::check_member_count(end.count)?;
    if end.count_on_disk != end.count {
        report.archive(&COUNTS_DIFFER, "");
    }

    let misplaced = || match source.head() {
        // A tar that holds a zip near its end has an end record too.
        Ok(head) if !head.starts_with(b"PK") => fatal::wrong_format(Format::Zip, &head),
        _ => fatal::corrupt("its central directory is not where its end record says"),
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
        return Err(fatal::corrupt("it is one part of a zip that spans several files"));
    }
    // The locator's offset misses the record when a prefix has shifted the archive.
    for position in [locator.u64(8).min(usual), usual] {
        let fields = Fields(window.get(position..position + END64_SIZE)?);
        let extensible_size = usual - position;
        if fields.0.starts_with(END64_SIGNATURE)
            && fields.u64(4) == END64_SIZE - 12 + extensible_size
        {
            if extensible_size > 0 {
                report.archive(&EXTENSIBLE_DATA, "");
            }
            let [count_on_disk, count, size, offset] = [24, 32, 40, 48].map(|at| fields.u64(at));
            return Ok(Some(End { position, count_on_disk, count, size, offset }));
        }
    }
    Err(fatal::corrupt("its zip64 end record is missing"))
}
