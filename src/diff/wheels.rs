//! Which Pythons and platforms a release has wheels for, going by their tags.

use std::collections::{BTreeMap, BTreeSet};

use crate::packaging::Tag;
use crate::targets::{Python, Targets};

/// A platform tag without the system's version: `manylinux x86_64`, `macosx arm64`.
type Platform<'t> = (&'t str, &'t str);

pub fn platforms(tag: &Tag) -> Vec<Platform<'_>> {
    let is_version = |c: char| c.is_ascii_digit() || c == '_';
    let (system, rest) =
        tag.platform.split_at(tag.platform.find(is_version).unwrap_or(tag.platform.len()));
    match (system, rest.trim_start_matches(is_version)) {
        ("macosx", "universal2") => vec![(system, "arm64"), (system, "x86_64")],
        ("win", "") => vec![(system, "32")],
        // A local build, before it is repaired.
        ("linux", machine) => vec![("manylinux", machine)],
        platform => vec![platform],
    }
}

/// `None` where any interpreter will do.
fn interpreter(tag: &Tag) -> Option<&str> {
    match tag.python.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_') {
        "py" => None,
        "cp" if tag.abi.ends_with('t') => Some("free-threaded Python"),
        "cp" => Some("Python"),
        "pp" => Some("PyPy"),
        other => Some(other),
    }
}

pub fn is_pure(tags: &[Tag]) -> bool {
    tags.iter().all(|tag| tag.platform == "any")
}

/// What two wheels have in common. The greatest stands best for the other.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shared {
    pub platform: bool,
    pub interpreter: bool,
    pub python: bool,
}

pub fn shared(one: &[Tag], other: &[Tag]) -> Shared {
    let pairs = || one.iter().flat_map(|a| other.iter().map(move |b| (a, b)));
    Shared {
        platform: pairs().any(|(a, b)| platforms(a).iter().any(|it| platforms(b).contains(it))),
        interpreter: pairs().any(|(a, b)| interpreter(a) == interpreter(b)),
        python: pairs().any(|(a, b)| a.python == b.python && a.abi == b.abi),
    }
}

/// By platform, the Pythons that had a wheel and have none. Each old tag comes with the Pythons
/// that both releases support.
pub fn lost<'t>(
    old: impl Iterator<Item = (&'t Tag, Targets)>,
    new: &[&Tag],
) -> BTreeMap<String, String> {
    let mut lost: BTreeMap<String, BTreeSet<(&str, Python)>> = BTreeMap::new();
    for (tag, supported) in old {
        // A wheel for a Python and all later ones is judged by the first.
        let Some(python) = (tag.targets() & supported).pythons().next() else { continue };
        for platform in platforms(tag) {
            let serves = |now: &&Tag| {
                platforms(now).contains(&platform)
                    && now.targets().intersects(Targets::python(python))
                    && (interpreter(now).zip(interpreter(tag)).is_none_or(|(a, b)| a == b))
            };
            if !new.iter().any(serves) {
                let name = match platform {
                    (system, machine @ ("" | "32")) => format!("{system}{machine}"),
                    (system, machine) => format!("{system}_{machine}"),
                };
                lost.entry(name)
                    .or_default()
                    .insert((interpreter(tag).unwrap_or("Python"), python));
            }
        }
    }
    let named = |all: BTreeSet<(&str, Python)>| {
        let all = Vec::from_iter(all);
        let kinds = all.chunk_by(|a, b| a.0 == b.0).map(|same| {
            let versions: Vec<String> = same.iter().map(|it| it.1.to_string()).collect();
            format!("{} {}", same[0].0, versions.join(", "))
        });
        kinds.collect::<Vec<_>>().join(" or ")
    };
    lost.into_iter().map(|(platform, pythons)| (platform, named(pythons))).collect()
}
