//! An artifact's members as a tree of sizes.

use std::cmp::Reverse;

use serde::Serialize;

use crate::member::Member;

/// A file, or a folder with all below it.
#[derive(Serialize)]
pub struct Entry<'m> {
    /// A folder's ends with `/`, and takes in the folders that are all there is in it.
    pub name: &'m str,
    pub size: u64,
    #[serde(skip)]
    pub path: &'m str,
    #[serde(skip)]
    pub files: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Entry<'m>>,
}

/// A share of an artifact's unpacked size.
#[derive(Serialize)]
pub struct Part<'m> {
    pub path: &'m str,
    pub size: u64,
    pub files: usize,
}

/// What is at the top of some members, which are sorted by path.
pub fn tree(members: &[Member]) -> Vec<Entry<'_>> {
    entries(members, 0)
}

/// All of `members` have the same first `start` bytes.
fn entries(members: &[Member], start: usize) -> Vec<Entry<'_>> {
    let in_one_folder = |a: &Member, b: &Member| {
        a.path[start..].find('/').is_some_and(|end| b.path.starts_with(&a.path[..=start + end]))
    };
    members.chunk_by(in_one_folder).map(|members| entry(members, start)).collect()
}

fn entry(members: &[Member], start: usize) -> Entry<'_> {
    let (first, last) = (&members[0].path, &members[members.len() - 1].path);
    let shared = first.bytes().zip(last.bytes()).take_while(|(a, b)| a == b).count();
    let (end, children) = match first.as_bytes()[..shared].iter().rposition(|&byte| byte == b'/') {
        Some(slash) if members.len() > 1 => (slash + 1, entries(members, slash + 1)),
        _ => (first.len(), Vec::new()),
    };
    Entry {
        name: &first[start..end],
        size: total(members),
        path: &first[..end],
        files: members.len(),
        children,
    }
}

pub fn total(members: &[Member]) -> u64 {
    members.iter().map(|member| member.size).sum()
}

/// The few largest parts, none within another. A folder that holds much of the size is opened.
pub fn largest(members: &[Member]) -> Vec<Part<'_>> {
    const SHOWN: usize = 5;
    let much = total(members) / 3;
    let mut waiting = tree(members);
    let mut parts = Vec::new();
    while let Some(Entry { path, size, files, children, .. }) = waiting.pop() {
        // A thousand small children say less than their folder does.
        match size > much && children.iter().any(|child| child.size > size / 6) {
            true => waiting.extend(children),
            false => parts.push(Part { path, size, files }),
        }
    }
    parts.sort_by_key(|part| (Reverse(part.size), part.path));
    parts.truncate(SHOWN);
    parts
}
