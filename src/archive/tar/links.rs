//! Resolves a tar's links in memory, component by component, as a file system would.

use rustc_hash::FxHashMap;

use super::{Kind, Member};
use crate::archive::fatal::{Fatal, Limit};
use crate::archive::faults::{Detail, Fault, Report};
use crate::archive::limits::{self, LINK_HOPS, LINK_LOOKUPS_SIZE};
use crate::archive::paths::{self, Tree};
use crate::member::parent;

/// For each member, the regular file whose contents it has: itself, a link's target, or none.
pub fn resolve(
    members: &[Member],
    tree: &Tree<'_>,
    report: &mut Report,
) -> Result<Vec<Option<usize>>, Fatal> {
    let mut targets: Vec<_> = (0..members.len())
        .map(|index| (members[index].kind == Kind::File).then_some(index))
        .collect();
    if members.iter().all(|member| matches!(member.kind, Kind::File | Kind::Folder)) {
        return Ok(targets);
    }
    let mut complain = |fault, member: &Member, target: &str| {
        report.member_with(fault, &member.entry.path, Detail::Path(target.to_owned()));
    };

    // A hard link names a file that has already been unpacked, so order matters.
    let mut resolver = Resolver { members, by_path: FxHashMap::default(), lookups_size: 0 };
    for (index, member) in members.iter().enumerate() {
        if let Kind::HardLink(target) = &member.kind {
            let original = resolver.by_path.get(paths::normalize(target.clone()).as_str());
            targets[index] = original.and_then(|original| targets[*original]);
            if targets[index].is_none() {
                let escapes =
                    paths::is_absolute(target) || target.split('/').any(|part| part == "..");
                complain(if escapes { Fault::Escapes } else { Fault::NoOriginal }, member, target);
            }
        }
        resolver.by_path.insert(&member.entry.path, index);
    }

    for (index, member) in members.iter().enumerate() {
        let Kind::SymbolicLink(target) = &member.kind else { continue };
        match resolver.follow(&member.entry.path, target) {
            Err(fault) => complain(fault, member, target),
            Ok(path) => match resolver.by_path.get(path.as_str()) {
                Some(found) => targets[index] = targets[*found],
                None if tree.has_folder(&path) => {}
                None => complain(Fault::Dangles, member, target),
            },
        }
        limits::check(resolver.lookups_size, LINK_LOOKUPS_SIZE, Limit::LinkLookups)?;
    }
    Ok(targets)
}

struct Resolver<'a> {
    members: &'a [Member],
    by_path: FxHashMap<&'a str, usize>,
    lookups_size: u64,
}

impl<'a> Resolver<'a> {
    /// The path, free of symbolic links, that a link leads to. Nothing need be there.
    fn follow(&mut self, link: &str, mut target: &'a str) -> Result<String, Fault> {
        let mut path = link.to_owned();
        let mut pending = Vec::new();
        for _ in 0..LINK_HOPS {
            if paths::is_absolute(target) {
                return Err(Fault::Escapes);
            }
            path.truncate(parent(&path).len());
            pending.extend(target.rsplit(['/', '\\']));
            match self.descend(&mut path, &mut pending)? {
                Some(next) => target = next,
                None => return Ok(path),
            }
        }
        Err(Fault::Loops)
    }

    /// Moves components from the end of `pending` onto `path`. Stops early at a symbolic link,
    /// and returns its target.
    fn descend(
        &mut self,
        path: &mut String,
        pending: &mut Vec<&str>,
    ) -> Result<Option<&'a str>, Fault> {
        while let Some(component) = pending.pop() {
            self.lookups_size += (path.len() + component.len() + 1) as u64;
            match component {
                "" | "." => continue,
                ".." if path.is_empty() => return Err(Fault::Escapes),
                ".." => path.truncate(parent(path).len()),
                name if path.is_empty() => path.push_str(name),
                name => path.extend(["/", name]),
            }
            let kind = self.by_path.get(path.as_str()).map(|index| &self.members[*index].kind);
            if let Some(Kind::SymbolicLink(target)) = kind {
                return Ok(Some(target));
            }
        }
        Ok(None)
    }
}
