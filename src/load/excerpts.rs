//! Reads again the lines of Python that findings show. Keeping every line would cost far more.

use std::collections::BTreeMap;

use super::texts::member_path;
use super::{Artifact, Input};
use crate::archive::{self, Contents, Entry, Visitor, Want};
use crate::member::Kind;
use crate::python;

/// The text of some lines, by member and number.
pub type Lines = BTreeMap<String, BTreeMap<u32, String>>;

struct LineReader<'a> {
    kind: Kind,
    wanted: &'a Lines,
}

impl Visitor for LineReader<'_> {
    type Facts = Option<BTreeMap<u32, String>>;

    fn want(&self, entry: &Entry) -> Want {
        if self.wanted.contains_key(member_path(self.kind, entry)) {
            Want::Whole
        } else {
            Want::Skip
        }
    }

    fn visit(&self, entry: &Entry, contents: Contents<'_>) -> Self::Facts {
        let Contents::Whole(bytes) = contents else { return None };
        let (wanted, decoded) =
            (self.wanted.get(member_path(self.kind, entry))?, python::decode(bytes).ok()?);
        let lines =
            (1..).zip(decoded.text.lines()).filter(|(number, _)| wanted.contains_key(number));
        Some(lines.map(|(number, text)| (number, python::excerpt(text).to_owned())).collect())
    }
}

impl Artifact {
    /// Gives `wanted` with the text of each line that can still be read.
    pub fn read_lines(&self, wanted: &Lines) -> Lines {
        let reader = LineReader { kind: self.kind, wanted };
        let input = Input::recognize(&self.path);
        let listing = input.and_then(|input| archive::read(&self.path, input.format, &reader).ok());
        let files = listing.into_iter().flat_map(|listing| listing.files);
        files
            .filter_map(|(entry, lines)| Some((member_path(self.kind, &entry).to_owned(), lines??)))
            .collect()
    }
}
