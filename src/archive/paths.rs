//! The rules on members' paths that hold for every format.

use super::faults::{Fault, Report};
use crate::member::components;

/// Drops the empty and `.` components, as unpacking does. A leading `/` stays.
pub fn normalize(stored: String) -> String {
    let is_kept = |component: &&str| !matches!(*component, "" | ".");
    if components(&stored).all(|component| is_kept(&component)) {
        return stored;
    }
    let root = if stored.starts_with('/') { "/" } else { "" };
    root.to_owned() + &components(&stored).filter(is_kept).collect::<Vec<_>>().join("/")
}

/// Whether a path starts at a root or a drive on some platform.
pub fn is_absolute(path: &str) -> bool {
    match path.as_bytes() {
        [b'/' | b'\\', ..] => true,
        [drive, b':', ..] => drive.is_ascii_alphabetic(),
        _ => false,
    }
}

/// Reports a normalized path that is unsafe to unpack, and says whether it is safe.
pub fn check_safe(path: &str, is_folder: bool, report: &mut Report) -> bool {
    let fault = if is_absolute(path) {
        Fault::Absolute
    } else if path.contains("..") && path.split(['/', '\\']).any(|component| component == "..") {
        Fault::Climbs
    } else if path.contains('\0') {
        Fault::HoldsNul
    } else if path.is_empty() && !is_folder {
        report.member(Fault::Nameless, ".");
        return false;
    } else {
        return true;
    };
    report.member(fault, path);
    false
}

/// The paths of an archive's members, sorted.
pub struct Tree<'a>(Vec<Node<'a>>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node<'a> {
    pub path: &'a str,
    pub is_folder: bool,
    /// The position in the archive.
    pub index: usize,
}

impl<'a> Tree<'a> {
    /// Takes each member's path and whether it is a folder, in archive order.
    pub fn new(members: impl Iterator<Item = (&'a str, bool)>) -> Self {
        let mut nodes: Vec<_> = members
            .enumerate()
            .map(|(index, (path, is_folder))| Node { path, is_folder, index })
            .collect();
        nodes.sort();
        Self(nodes)
    }

    /// The groups of files, or of folders, that share a path.
    pub fn duplicates(&self) -> impl Iterator<Item = &[Node<'a>]> {
        self.0
            .chunk_by(|a, b| a.path == b.path && a.is_folder == b.is_folder)
            .filter(|group| group.len() > 1)
    }

    /// Whether a folder is stored, or implied by what lies below it.
    pub fn has_folder(&self, path: &str) -> bool {
        let after =
            &self.0[self.0.partition_point(|node| (node.path, node.is_folder) < (path, true))..];
        match after.first() {
            Some(next) if next.path == path => true,
            Some(next) if next.path.starts_with(path) => {
                let prefix = format!("{path}/");
                let first = after.partition_point(|node| node.path < prefix.as_str());
                path.is_empty()
                    || after.get(first).is_some_and(|node| node.path.starts_with(&prefix))
            }
            _ => false,
        }
    }

    /// Reports each file or link whose path is also a folder's.
    pub fn check_conflicts(&self, report: &mut Report) {
        for pair in self.0.windows(2) {
            let (node, next) = (pair[0], pair[1]);
            // Only a path that its successor extends can be a folder, which spares most searches.
            let is_candidate = !node.is_folder
                && !node.path.is_empty()
                && next.path.starts_with(node.path)
                && (next.is_folder || next.path != node.path);
            if is_candidate && self.has_folder(node.path) {
                report.member(Fault::FileAndFolder, node.path);
            }
        }
    }
}
