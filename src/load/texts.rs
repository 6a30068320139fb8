//! Reads again the whole text of some members.

use std::collections::{BTreeMap, BTreeSet};

use super::{Artifact, Input};
use crate::archive::{Contents, Entry, Visitor, Want};
use crate::member::Kind;

struct TextReader<'a> {
    kind: Kind,
    wanted: &'a BTreeSet<&'a str>,
}

/// An entry's path among its artifact's members.
pub(super) fn member_path(kind: Kind, entry: &Entry) -> &str {
    let below_top = entry.path.split_once('/').filter(|_| kind == Kind::Sdist);
    below_top.map_or(&entry.path, |(_, rest)| rest)
}

impl Visitor for TextReader<'_> {
    type Facts = Option<String>;

    fn want(&self, entry: &Entry) -> Want {
        if self.wanted.contains(member_path(self.kind, entry)) { Want::Whole } else { Want::Skip }
    }

    fn visit(&self, _: &Entry, contents: Contents<'_>) -> Self::Facts {
        let Contents::Whole(bytes) = contents else { return None };
        (!bytes.contains(&0)).then(|| String::from_utf8_lossy(bytes).into_owned())
    }
}

impl Artifact {
    /// Those of the members that are text and can still be read, by path.
    pub fn read_texts(&self, wanted: &BTreeSet<&str>) -> BTreeMap<String, String> {
        let reader = TextReader { kind: self.kind, wanted };
        let listing = Input::recognize(&self.path).and_then(|input| input.read(&reader).ok());
        let files = listing.into_iter().flat_map(|listing| listing.files);
        files
            .filter_map(|(entry, text)| Some((member_path(self.kind, &entry).to_owned(), text??)))
            .collect()
    }
}
