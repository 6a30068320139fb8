//! Resolves a tar's links in memory, component by component, as a file system would.

use rustc_hash::FxHashMap;

use super::{Kind, Member};
use crate::archive::fatal::Fatal;
use crate::archive::faults::{Fault, Report, clip};
use crate::archive::limits::{self, LINK_HOPS, LINK_LOOKUPS_SIZE};
use crate::archive::paths::{self, Tree};
use crate::member::parent;

const SHIP_TARGET: &str = "ship the file itself instead of the link, or leave the link out";

const ESCAPES: Fault =
    Fault::error("is a link that leads out of the archive, which is unsafe to unpack")
        .help(SHIP_TARGET);
const LOOPS: Fault = Fault::error("is a link that leads in a circle").help(SHIP_TARGET);
const DANGLES: Fault =
    Fault::warning("is a link to something that is not in the archive").help(SHIP_TARGET);
const NO_ORIGINAL: Fault =
    Fault::error("is a hard link to no earlier file, so it cannot be unpacked").help(SHIP_TARGET);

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
        report.member_with(fault, &member.entry.path, &format!("`{}`", clip(target)));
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
                complain(if escapes { &ESCAPES } else { &NO_ORIGINAL }, member, target);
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
                None => complain(&DANGLES, member, target),
            },
        }
        limits::check_size(resolver.lookups_size, LINK_LOOKUPS_SIZE, "of paths to resolve links")?;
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
    fn follow(&mut self, link: &str, mut target: &'a str) -> Result<String, &'static Fault> {
        let mut path = link.to_owned();
        let mut pending = Vec::new();
        for _ in 0..LINK_HOPS {
            if paths::is_absolute(target) {
                return Err(&ESCAPES);
            }
            path.truncate(parent(&path).len());
            pending.extend(target.rsplit(['/', '\\']));
            match self.descend(&mut path, &mut pending)? {
                Some(next) => target = next,
                None => return Ok(path),
            }
        }
        Err(&LOOPS)
    }

    /// Moves components from the end of `pending` onto `path`. Stops early at a symbolic link,
    /// and returns its target.
    fn descend(
        &mut self,
        path: &mut String,
        pending: &mut Vec<&str>,
    ) -> Result<Option<&'a str>, &'static Fault> {
        while let Some(component) = pending.pop() {
            self.lookups_size += (path.len() + component.len() + 1) as u64;
            match component {
                "" | "." => continue,
                ".." if path.is_empty() => return Err(&ESCAPES),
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
