//! RECORD: the list of a wheel's files, with their hashes and sizes.

mod digest;
#[cfg(test)]
mod tests;
mod verify;

use std::collections::BTreeMap;
use std::ops::Range;

pub use digest::Algorithm;
use digest::Digest;

use super::{clip, text};
use crate::findings::Problem;

/// Two commas and a CRLF for each member that an archive may have.
const MOST_ITEMS: usize = 4 * crate::archive::limits::MEMBERS as usize;
const REBUILD: &str = "rebuild the wheel, or repack it with `wheel pack` after changing its files";

#[derive(Clone, Debug, Default)]
pub struct Record {
    member: String,
    /// All the paths, end to end. Many wheels are held at once, and this saves an allocation a row.
    paths: String,
    rows: Vec<Row>,
    /// One for each kind of fault in the file's own syntax, at its first row.
    faults: Vec<Problem>,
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
        let (text, undecodable) = text::decode(member, bytes);
        let (text, overlong) = text::bounded(member, &text, MOST_ITEMS);
        if let Some(overlong) = overlong {
            return Self {
                member: member.into(),
                faults: vec![overlong],
                is_unread: true,
                ..Self::default()
            };
        }
        let mut record =
            Self { member: member.into(), faults: Vec::from_iter(undecodable), ..Self::default() };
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
        let mut fault = |what: &str, doubtful: bool| self.note(what, doubtful, line, text);
        let (path, digest, size) = match *columns {
            [path, hash, size] => {
                let (digest, wrong) = Digest::parse(hash);
                wrong.inspect(|what| fault(what, false));
                let number = size.parse().ok().filter(|_| !size.starts_with('+'));
                if number.is_none() && !size.is_empty() {
                    fault("has a size that is not a number", false);
                }
                (path.to_owned(), digest, number)
            }
            _ => {
                fault("has a row without exactly three columns", false);
                // Too many columns come from an unquoted comma in the path.
                let path = columns[..columns.len().saturating_sub(2).max(1)].join(",");
                (path, Digest::Unusable, None)
            }
        };
        if path.contains('\\') {
            fault("separates folders with `\\` and not `/`", true);
        }
        let path = path.replace('\\', "/");
        // Rows for folders say nothing, and some tools write them.
        if !path.ends_with('/') {
            let start = self.paths.len();
            self.paths.push_str(path.trim_start_matches("./"));
            self.rows.push(Row { path: start..self.paths.len(), digest, size, line });
        }
    }

    fn note(&mut self, what: &str, doubtful: bool, line: u32, text: &str) {
        const MOST_FAULTS: usize = 16;
        let is_new = |fault: &Problem| !fault.message.ends_with(what);
        if self.faults.len() < MOST_FAULTS && self.faults.iter().all(is_new) {
            let problem = Problem::new("RECORD", format!("`RECORD` {what}"))
                .help("upgrade the tool that wrote the wheel, or repack it with `wheel pack`");
            self.faults
                .push(problem.member(&self.member).line(line, clip(text)).doubtful_if(doubtful));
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
