//! The files of an artifact, by path.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::split;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Wheel,
    Sdist,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Wheel => "wheel",
            Self::Sdist => "sdist",
        }
    }
}

pub type Sha256 = [u8; 32];

/// A file, or a link to one. Folders are implied by the paths.
#[derive(Clone, Debug, Default)]
pub struct Member {
    /// From the wheel's root or the sdist's top folder, with `/` between components.
    pub path: String,
    pub size: u64,
    pub compressed_size: Option<u64>,
    pub crc32: Option<u32>,
    /// Absent where no selected rule needs it, or the member cannot be read.
    pub sha256: Option<Sha256>,
    /// Of a wheel's member: an installer makes the file executable.
    pub is_executable: bool,
}

/// The bytes of the few members that are read once the listing is known, by path.
pub type Documents = BTreeMap<String, Vec<u8>>;

/// An artifact's members, sorted by path, each path once.
#[derive(Clone, Debug, Default)]
pub struct Members(Vec<Member>);

impl Members {
    pub fn new(members: Vec<Member>) -> Self {
        Self::with_values(members.into_iter().map(|member| (member, ())).collect()).0
    }

    /// Sorts members along with a value for each. Of two members with one path the later stands,
    /// as it does after unpacking.
    pub fn with_values<T>(mut files: Vec<(Member, T)>) -> (Self, Vec<T>) {
        files.reverse();
        files.sort_by(|(a, _), (b, _)| a.path.cmp(&b.path));
        files.dedup_by(|(a, _), (b, _)| a.path == b.path);
        let (members, values) = files.into_iter().unzip();
        (Self(members), values)
    }

    pub fn position(&self, path: &str) -> Option<usize> {
        self.0.binary_search_by(|member| member.path.as_str().cmp(path)).ok()
    }

    pub fn find(&self, path: &str) -> Option<&Member> {
        self.position(path).map(|index| &self.0[index])
    }

    /// The members at any depth below a folder, given without its final `/`; `""` is the root.
    pub fn below(&self, folder: &str) -> &[Member] {
        if folder.is_empty() { &self.0 } else { self.starting_with(&format!("{folder}/")) }
    }

    pub fn starting_with(&self, prefix: &str) -> &[Member] {
        with_prefix(&self.0, prefix, |member| &member.path)
    }
}

/// The items, of some sorted by path, whose paths start with `prefix`.
pub fn with_prefix<'a, T>(sorted: &'a [T], prefix: &str, path: impl Fn(&T) -> &str) -> &'a [T] {
    let rest = &sorted[sorted.partition_point(|item| path(item) < prefix)..];
    &rest[..rest.partition_point(|item| path(item).starts_with(prefix))]
}

impl std::ops::Deref for Members {
    type Target = [Member];

    fn deref(&self) -> &[Member] {
        &self.0
    }
}

pub fn components(path: &str) -> impl Iterator<Item = &str> {
    split::parts(path, b'/')
}

/// `a` and `a/b` for `a/b/c`.
pub fn folders(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    split::prefixes(path, b'/')
}

/// The last component of a path.
pub fn file_name(path: &str) -> &str {
    split::last(path, b'/')
}

/// All but the last component of a path; `""` at the root.
pub fn parent(path: &str) -> &str {
    folders(path).next_back().unwrap_or_default()
}

pub fn is_python_file(path: &str) -> bool {
    path.ends_with(".py") || path.ends_with(".pyw")
}

/// `.dist-info/METADATA` for `acme-1.0.dist-info/METADATA`, and the like for `.data`.
pub fn after_version(path: &str) -> Option<&str> {
    let top = components(path).next().filter(|top| top.contains('-'))?;
    let stem = top.strip_suffix(".dist-info").or_else(|| top.strip_suffix(".data"))?;
    Some(&path[stem.len()..])
}
