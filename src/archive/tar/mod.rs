//! Gzipped tar archives: sdists.

mod batches;
mod extensions;
mod gzip;
mod links;
mod walk;

use std::sync::mpsc;

use super::fatal::Fatal;
use super::faults::{Fault, Report};
use super::limits::Tally;
use super::paths::Tree;
use super::source::Source;
use super::{Entry, Files, Visitor};
use batches::Batches;

struct Member {
    entry: Entry,
    kind: Kind,
}

#[derive(PartialEq, Eq)]
enum Kind {
    File,
    Folder,
    /// To a path from the link's own folder.
    SymbolicLink(String),
    /// To a path from the archive's root.
    HardLink(String),
}

pub fn read<V: Visitor>(
    source: &Source,
    visitor: &V,
    report: &mut Report,
) -> Result<Files<V::Facts>, Fatal> {
    let (sender, visited) = mpsc::channel();
    let mut tally = Tally::new(source.size());
    let members = rayon::scope(|scope| {
        walk::read(source, Batches::new(scope, visitor, sender), &mut tally, report)
    })?;
    let mut facts: Vec<_> = members.iter().map(|_| None).collect();
    for (index, found) in visited.try_iter() {
        facts[index] = Some(found);
    }

    let tree =
        Tree::new(members.iter().map(|member| (&*member.entry.path, member.kind == Kind::Folder)));
    tree.check_conflicts(report);
    let targets = links::resolve(&members, &tree, report)?;
    check_duplicates(&members, &targets, &tree, report);

    let mut files: Vec<_> = members.into_iter().map(|member| member.entry).zip(facts).collect();
    for (index, target) in targets.iter().enumerate() {
        if let Some(target) = target.filter(|target| *target != index) {
            let (entry, facts) = &files[target];
            // A link is as good as a copy, of the facts too, so it counts as one.
            tally.add_contents(entry.size, visitor.want(entry))?;
            let (entry, facts) = (entry.clone(), facts.clone());
            let path = std::mem::take(&mut files[index].0.path);
            files[index] = (Entry { path, ..entry }, facts);
        }
    }
    Ok(files.into_iter().zip(targets).filter_map(|(file, target)| target.and(Some(file))).collect())
}

/// Build backends have long stored a file twice when two patterns include it. That is harmless.
fn check_duplicates(
    members: &[Member],
    targets: &[Option<usize>],
    tree: &Tree<'_>,
    report: &mut Report,
) {
    let contents = |index: usize| {
        targets[index].map(|target| (members[target].entry.size, members[target].entry.crc32))
    };
    for group in tree.duplicates().filter(|group| !group[0].is_folder) {
        let first = group[0].index;
        let is_same = group.iter().all(|node| match contents(node.index) {
            None => members[node.index].kind == members[first].kind,
            known => known == contents(first),
        });
        report.member(if is_same { Fault::SameTwice } else { Fault::Duplicate }, group[0].path);
    }
}
