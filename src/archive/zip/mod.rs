//! Zip archives: wheels, and legacy sdists.
//!
//! The records are walked here because the `zip` crate merges duplicate names, repairs unsafe
//! ones and passes stray bytes. It then reads the directory as a second, independent reader.

mod directory;
mod end;
mod fields;
mod inflate;
mod local;
mod members;
mod names;
mod second_reader;

use super::fatal::Fatal;
use super::faults::{Detail, Fault, Report};
use super::limits::{MIB, Tally};
use super::paths::Tree;
use super::source::Source;
use super::{Files, Visitor, Want};
use directory::Record;

/// The public index refuses a zip that is past both of these.
const INDEX_UNPACKED_SIZE: u64 = 64 * MIB;
const INDEX_EXPANSION_RATIO: u64 = 50;

pub fn read<V: Visitor>(
    source: &Source,
    visitor: &V,
    report: &mut Report,
) -> Result<Files<V::Facts>, Fatal> {
    let layout = end::locate(source, report)?;
    let mut tally = Tally::new(source.size());
    let mut records = directory::read(source, &layout, &mut tally, report)?;
    for record in &mut records {
        if !record.is_folder && record.is_readable {
            record.want = visitor.want(&record.entry);
        }
        tally.add_contents(record.entry.size, record.want)?;
    }
    let unpacked = tally.unpacked();
    if unpacked > INDEX_UNPACKED_SIZE.max(source.size().saturating_mul(INDEX_EXPANSION_RATIO)) {
        let sizes = Detail::Expansion { unpacked, packed: source.size() };
        report.archive(Fault::ExpandsTooFar, sizes);
    }

    let (facts, is_confirmed) = rayon::join(
        || {
            if visitor.audits() {
                check_paths(&records, report);
            }
            members::read(source, &records, layout.directory.start, visitor, report)
        },
        || !visitor.audits() || second_reader::agrees(source, &layout, &records),
    );
    let facts = facts?;
    if !is_confirmed && !report.has_errors() {
        report.archive(Fault::Disagrees, Detail::None);
    }
    let files = records.into_iter().zip(facts).filter(|(record, _)| !record.is_folder);
    Ok(files.map(|(record, facts)| (record.entry, facts)).collect())
}

fn check_paths(records: &[Record], report: &mut Report) {
    let tree = Tree::new(records.iter().map(|record| (&*record.entry.path, record.is_folder)));
    for group in tree.duplicates() {
        let fault = if group[0].is_folder { Fault::FolderTwice } else { Fault::Duplicate };
        report.member(fault, group[0].path);
    }
    tree.check_conflicts(report);
}

impl Record {
    fn is_wanted(&self) -> bool {
        self.want != Want::Skip
    }
}
