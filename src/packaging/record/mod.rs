//! RECORD: the list of a wheel's files, with their hashes and sizes.

mod digest;
#[cfg(test)]
mod tests;
mod verify;

use std::collections::BTreeMap;
use std::ops::Range;

pub use digest::Algorithm;
use digest::Digest;

use super::defect::{Located, RecordDefect, RowFault};
use super::{clip, text};

/// Two commas and a CRLF for each member that an archive may have.
const MOST_ITEMS: usize = 4 * crate::archive::limits::MEMBERS as usize;

#[derive(Clone, Debug, Default)]
pub struct Record {
    member: String,
    /// All the paths, end to end. Many wheels are held at once, and this saves an allocation a row.
    paths: String,
    rows: Vec<Row>,
    /// One for each kind of fault in the file's own syntax, at its first row.
    faults: Vec<Located<RecordDefect>>,
    /// It is past the limit, so nothing can be held against its rows.
    is_unread: bool,
}

#[derive(Clone, Debug)]
struct Row {
    path: Range<usize>,
    digest: Digest,
    size: Option<u64>,
    line: u32,
}

impl Record {
    pub fn parse(member: &str, bytes: &[u8]) -> Self {
        let (text, undecodable) = text::decode(bytes);
        let (text, overlong) = text::bounded(&text, MOST_ITEMS);
        let in_file = |fault| Located::in_file(RecordDefect::Text(fault), member);
        if let Some(overlong) = overlong {
            return Self {
                member: member.into(),
                faults: vec![in_file(overlong)],
                is_unread: true,
                ..Self::default()
            };
        }
        let mut record = Self {
            member: member.into(),
            faults: Vec::from_iter(undecodable.map(in_file)),
            ..Self::default()
        };
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut columns = csv::StringRecord::new();
        let mut lines = text::lines(text).zip(1..).scan(0, |end, (line, number)| {
            *end += line.len() as u64;
            Some((*end, line, number))
        });
        // Reading valid UTF-8 from memory, with any number of columns, cannot fail.
        while let Ok(true) = reader.read_record(&mut columns) {
            // The reader's own line numbers lag after CRLF and blank lines.
            let start = columns.position().map_or(0, csv::Position::byte);
            let (_, text, line) = lines
                .find(|&(end, line, _)| end > start + 1 && !text::is_blank(line))
                .unwrap_or_default();
            record.take(&columns, line, text.trim_end());
        }
        record.paths.shrink_to_fit();
        record.rows.shrink_to_fit();
        record
    }

    fn take(&mut self, columns: &csv::StringRecord, line: u32, text: &str) {
        let columns: Vec<&str> = columns.iter().collect();
        let mut fault = |fault| self.note(fault, line, text);
        let (path, digest, size) = match *columns {
            [path, hash, size] => {
                let (digest, wrong) = Digest::parse(hash);
                wrong.into_iter().for_each(&mut fault);
                let number = size.parse().ok().filter(|_| !size.starts_with('+'));
                if number.is_none() && !size.is_empty() {
                    fault(RowFault::Size);
                }
                (path.to_owned(), digest, number)
            }
            _ => {
                fault(RowFault::Columns);
                // Too many columns come from an unquoted comma in the path.
                let path = columns[..columns.len().saturating_sub(2).max(1)].join(",");
                (path, Digest::Unusable, None)
            }
        };
        if path.contains('\\') {
            fault(RowFault::Backslash);
        }
        let path = path.replace('\\', "/");
        // Rows for folders say nothing, and some tools write them.
        if !path.ends_with('/') {
            let start = self.paths.len();
            self.paths.push_str(path.trim_start_matches("./"));
            self.rows.push(Row { path: start..self.paths.len(), digest, size, line });
        }
    }

    fn note(&mut self, fault: RowFault, line: u32, text: &str) {
        const MOST_FAULTS: usize = 16;
        let defect = RecordDefect::Row(fault);
        if self.faults.len() < MOST_FAULTS && self.faults.iter().all(|seen| seen.defect != defect) {
            self.faults.push(Located::at(defect, &self.member, line, clip(text)));
        }
    }

    fn path(&self, row: &Row) -> &str {
        &self.paths[row.path.clone()]
    }

    /// The files that it lists, in order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().map(|row| self.path(row))
    }

    /// The members that are hashed with something other than SHA-256.
    pub fn other_algorithms(&self) -> BTreeMap<String, Algorithm> {
        let other = |row: &Row| match row.digest {
            Digest::Other(algorithm, _) => Some((self.path(row).to_owned(), algorithm)),
            _ => None,
        };
        // Of two rows for one path the first is verified, so it must be the one that stays.
        self.rows.iter().rev().filter_map(other).collect()
    }
}
