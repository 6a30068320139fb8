//! The WHEEL file.

use std::collections::BTreeSet;

use super::file_name::FileName;
use super::headers::{Field, Headers};
use super::metadata::major_minor;
use super::text;
use super::{Tag, clip};
use crate::findings::Problem;
use crate::words::listed;

/// More tags than a file name can sensibly hold. It bounds the expansion of compressed sets.
const MOST_TAGS: usize = 4096;
const REBUILD: &str = "rebuild the wheel with a current build backend";

/// Holds the file against its specification and against the wheel's name.
pub(super) fn check(member: &str, bytes: &[u8], file: &FileName) -> Vec<Problem> {
    let (text, undecodable) = text::decode(member, bytes);
    let (text, overlong) = text::bounded(member, &text, text::MOST_ITEMS);
    let fields = Headers::parse(text).fields;
    let mut problems = Vec::from_iter(undecodable.into_iter().chain(overlong));
    let mut absent = Vec::new();
    let mut require = |name: &'static str, fault: &dyn Fn(&str) -> Option<Problem>| match fields
        .iter()
        .find(|field| field.is(name))
    {
        Some(field) => {
            problems.extend(fault(field.value.trim()).map(|fault| field.locate(member, fault)))
        }
        None => absent.push(name),
    };
    require("Wheel-Version", &version_fault);
    require("Root-Is-Purelib", &purelib_fault);
    require("Tag", &|_| file.is_valid().then(|| tags_fault(&fields, &file.tags))?);
    if !absent.is_empty() {
        let message = format!("`WHEEL` lacks {}", listed(absent));
        problems.push(Problem::new("WHEEL", message).help(REBUILD).member(member));
    }
    if file.is_valid() {
        problems.extend(build_fault(&fields, file.build).map(|fault| fault.member(member)));
    }
    problems
}

fn version_fault(value: &str) -> Option<Problem> {
    let (fault, installs) = match major_minor(value) {
        Some((1, 0)) => return None,
        Some((1, _)) => ("is newer than 1.0, so installers warn of it", true),
        Some((2.., _)) => ("is newer than 1.0, so installers refuse it", false),
        _ => ("is not a version of the wheel format", false),
    };
    let message = format!("`Wheel-Version: {}` {fault}", clip(value));
    Some(Problem::new("Wheel-Version", message).help(REBUILD).doubtful_if(installs))
}

fn purelib_fault(value: &str) -> Option<Problem> {
    (!["true", "false"].iter().any(|word| value.eq_ignore_ascii_case(word))).then(|| {
        let message = format!("`Root-Is-Purelib` is `{}`, not `true` or `false`", clip(value));
        Problem::new("Root-Is-Purelib", message).help(REBUILD)
    })
}

fn tags_fault(fields: &[Field], named: &[Tag]) -> Option<Problem> {
    // Some backends write a compressed set on one line.
    let lines = fields.iter().filter(|field| field.is("Tag"));
    let tags = lines.filter_map(|field| Tag::expand(field.value.trim())).flatten();
    let stated: BTreeSet<Tag> = tags.take(MOST_TAGS).collect();
    let named: BTreeSet<Tag> = named.iter().take(MOST_TAGS).cloned().collect();
    let show = |tags: &BTreeSet<Tag>| match tags.is_empty() {
        true => "no valid tag".into(),
        false => format!("`{}`", clip(&Vec::from_iter(tags.iter().map(Tag::to_string)).join(", "))),
    };
    (stated != named).then(|| {
        let message =
            format!("`WHEEL` states {}, but the file name states {}", show(&stated), show(&named));
        // Installers go by the file name, and `pip check` is content with one tag that matches.
        Problem::new("Tag", message)
            .help("change tags with `wheel tags` and not by renaming the file")
            .cause("tags")
            .doubtful_if(!stated.is_disjoint(&named))
    })
}

fn build_fault(fields: &[Field], named: Option<&str>) -> Option<Problem> {
    let stated = fields.iter().find(|field| field.is("Build")).map(|field| field.value.trim());
    let stated = stated.filter(|build| !build.is_empty());
    let show = |build: Option<&str>| build.map_or("none".into(), |tag| format!("`{}`", clip(tag)));
    (stated != named).then(|| {
        let message = format!(
            "the build tag is {} in `WHEEL` and {} in the file name",
            show(stated),
            show(named)
        );
        Problem::new("Build", message)
            .help("set it with `wheel tags --build` and not by renaming the file")
            .doubtful_if(stated.is_none())
    })
}
