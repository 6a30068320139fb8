//! What two artifacts declare differently.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::inspect::native;
use crate::inspect::profile::startup;
use crate::member::after_version;
use crate::model::Distribution;

/// Something that was added (no `old`), removed (no `new`) or changed.
#[derive(Serialize)]
pub struct Change {
    pub name: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// By what identifies each: what it means, and how it is written.
type Declared = BTreeMap<String, BTreeMap<String, String>>;

/// What `list` gives differently for the two. Another spelling is no change.
pub fn changes(
    old: &Distribution,
    new: &Distribution,
    list: fn(&Distribution) -> Declared,
) -> Vec<Change> {
    let (old, new) = (list(old), list(new));
    let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    let mut changes = Vec::new();
    for name in names {
        let (mut gone, mut come) = (only_in(&old, &new, name), only_in(&new, &old, name));
        while let (old, new) = (gone.next(), come.next())
            && (old.is_some() || new.is_some())
        {
            changes.push(Change { name: name.clone(), old, new });
        }
    }
    changes
}

fn only_in(one: &Declared, other: &Declared, name: &str) -> impl Iterator<Item = String> {
    let is_shared = move |meaning| other.get(name).is_some_and(|all| all.contains_key(meaning));
    let all = one.get(name).into_iter().flatten();
    all.filter(move |(meaning, _)| !is_shared(*meaning)).map(|(_, written)| written.clone())
}

/// From each one's name, meaning and text.
fn declared(all: impl Iterator<Item = (String, String, String)>) -> Declared {
    let mut declared = Declared::new();
    for (name, meaning, written) in all {
        declared.entry(name).or_default().insert(meaning, written);
    }
    declared
}

fn literal(all: impl Iterator<Item = (String, String)>) -> Declared {
    declared(all.map(|(name, written)| (name, written.clone(), written)))
}

pub fn requirements(dist: &Distribution) -> Declared {
    let plain = dist.requires.iter().filter(|each| each.for_extras().is_empty());
    declared(plain.map(|each| (each.name.to_string(), each.canonical(), each.text.clone())))
}

pub fn extra_requirements(dist: &Distribution) -> Declared {
    let optional = dist.requires.iter().filter(|each| !each.for_extras().is_empty());
    declared(optional.map(|each| {
        let name = format!("[{}] {}", each.for_extras().join(","), each.name);
        (name, each.canonical(), each.text.clone())
    }))
}

pub fn extras(dist: &Distribution) -> Declared {
    let extras = dist.metadata().into_iter().flat_map(|metadata| &metadata.extras);
    literal(extras.map(|extra| (extra.clone(), extra.clone())))
}

pub fn requires_python(dist: &Distribution) -> Declared {
    let stated = dist.metadata().and_then(|metadata| metadata.requires_python.as_ref());
    declared(stated.into_iter().map(|python| {
        let parsed = python.text.parse::<crate::packaging::Specifiers>();
        let meaning = parsed.map_or_else(|_| python.text.clone(), |parsed| parsed.canonical());
        ("Requires-Python".to_owned(), meaning, python.text.clone())
    }))
}

/// The licence, the people and the URLs.
pub fn origin(dist: &Distribution) -> Declared {
    const FIELDS: &str = "License License-Expression Author Author-email Maintainer \
        Maintainer-email Home-page Download-URL Project-URL";
    let Some(metadata) = dist.metadata() else { return Declared::new() };
    let values =
        FIELDS.split(' ').flat_map(|name| metadata.all(name).map(move |it| (name, &it.value)));
    let classifiers = metadata.classifiers.iter().filter(|it| it.starts_with("License ::"));
    let all = values.chain(classifiers.map(|it| ("Classifier", it)));
    let stated = all.filter(|(_, value)| !matches!(value.trim(), "" | "UNKNOWN"));
    declared(stated.map(|(field, value)| {
        let value = value.split_whitespace().collect::<Vec<_>>().join(" ");
        let name = match (field, value.split_once(',')) {
            ("Project-URL", Some((label, _))) => format!("{field} {label}"),
            ("License-Expression", _) => "License".to_owned(),
            _ => field.to_owned(),
        };
        (name, value.to_lowercase(), format!("{field}: {value}"))
    }))
}

pub fn tags(dist: &Distribution) -> Declared {
    literal(dist.artifact.spec.tags.iter().map(|tag| (tag.to_string(), tag.to_string())))
}

pub fn entry_points(dist: &Distribution) -> Declared {
    declared(dist.entry_points.iter().map(|entry| {
        let name = format!("[{}] {}", entry.group, entry.name);
        let written = format!("{name} = {}", entry.value);
        (name, entry.value.replace(' ', ""), written)
    }))
}

pub fn startup_lines(dist: &Distribution) -> Declared {
    let lines = startup(dist).into_iter();
    literal(lines.map(|each| (each.member.to_owned(), format!("{}: {}", each.member, each.text))))
}

/// What each binary is, with its minimum system, and each library that it needs.
pub fn binaries(dist: &Distribution) -> Declared {
    let mut facts = Vec::new();
    for binary in native::binaries(dist) {
        let path = after_version(binary.member).unwrap_or(binary.member);
        let minimum =
            binary.minimum_system.map(|system| format!(" for {system}")).unwrap_or_default();
        facts.push((path.to_owned(), format!("{path}: {}{minimum}", binary.description)));
        let needs = binary.needs.iter().map(|library| format!("{path} needs {library}"));
        facts.extend(needs.map(|need| (need.clone(), need)));
    }
    literal(facts.into_iter())
}
