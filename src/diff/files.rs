//! The files that differ between two artifacts.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::member::Member;
use crate::model::Distribution;

#[derive(Default, Serialize)]
pub struct Files<'d> {
    pub added: Vec<File<'d>>,
    pub removed: Vec<File<'d>>,
    pub changed: Vec<File<'d>>,
    pub unchanged: usize,
}

#[derive(Serialize)]
pub struct File<'d> {
    pub path: Cow<'d, str>,
    pub old_size: Option<u64>,
    pub new_size: Option<u64>,
    /// The old and the new.
    #[serde(skip)]
    pub members: [Option<&'d Member>; 2],
}

impl<'d> Files<'d> {
    /// Each list has the largest change of size first.
    pub fn between(old: &'d Distribution, new: &'d Distribution) -> Self {
        let as_installed = old.kind() != new.kind();
        let mut before = by_path(old, as_installed);
        let mut files = Self::default();
        for (path, member) in by_path(new, as_installed) {
            let earlier = before.remove(&path);
            let old_size = earlier.map(|earlier| earlier.size);
            let file = File {
                path,
                old_size,
                new_size: Some(member.size),
                members: [earlier, Some(member)],
            };
            match earlier {
                None => files.added.push(file),
                Some(earlier) if is_same(earlier, member) => files.unchanged += 1,
                Some(_) => files.changed.push(file),
            }
        }
        let gone = before.into_iter();
        files.removed = gone
            .map(|(path, member)| File {
                path,
                old_size: Some(member.size),
                new_size: None,
                members: [Some(member), None],
            })
            .collect();
        for list in [&mut files.added, &mut files.removed, &mut files.changed] {
            list.sort_by_key(|file| {
                Reverse(file.old_size.unwrap_or(0).abs_diff(file.new_size.unwrap_or(0)))
            });
        }
        files
    }
}

/// A wheel and an sdist have in common only what they install.
fn by_path(dist: &Distribution, as_installed: bool) -> BTreeMap<Cow<'_, str>, &Member> {
    let (members, spec) = (&dist.artifact.members, &dist.artifact.spec);
    if as_installed {
        let library = dist.layout.library.iter();
        return library.map(|file| (file.path.as_str().into(), &members[file.member])).collect();
    }
    // These two folders have the version in their names.
    let versioned = [(&spec.dist_info, "*.dist-info"), (&spec.data_dir, "*.data")];
    let unversioned = |path: &str| {
        let (top, rest) = path.split_once('/')?;
        let (_, alias) = versioned.iter().find(|(folder, _)| folder.as_deref() == Some(top))?;
        // A member that is really called so must not be hidden.
        Some(format!("{alias}/{rest}")).filter(|path| members.find(path).is_none())
    };
    let path = |path| unversioned(path).map_or(Cow::Borrowed(path), Cow::Owned);
    members.iter().map(|member| (path(member.path.as_str()), member)).collect()
}

fn is_same(a: &Member, b: &Member) -> bool {
    match (a.sha256, b.sha256) {
        (Some(a), Some(b)) => a == b,
        _ => a.size == b.size && a.crc32.is_some() && a.crc32 == b.crc32,
    }
}
