//! The WHEEL file.

use std::collections::BTreeSet;

use super::Tag;
use super::defect::{Located, Violation, WheelFileFault};
use super::file_name::FileName;
use super::headers::{Field, Headers};
use super::metadata::major_minor;
use super::text;

/// More tags than a file name can sensibly hold. It bounds the expansion of compressed sets.
const MOST_TAGS: usize = 4096;

/// Holds the file against its specification and against the wheel's name.
pub(super) fn check(member: &str, bytes: &[u8], file: &FileName) -> Vec<Located<Violation>> {
    let (text, undecodable) = text::decode(bytes);
    let (text, overlong) = text::bounded(&text, text::MOST_ITEMS);
    let fields = Headers::parse(text).fields;
    let mut violations = text::violations(member, [undecodable, overlong]);
    let mut absent = Vec::new();
    let mut require =
        |name: &'static str, fault: &dyn Fn(&str) -> Option<WheelFileFault>| match fields
            .iter()
            .find(|field| field.is(name))
        {
            Some(field) => violations.extend(
                fault(field.value.trim())
                    .map(|fault| field.locate(member, Violation::WheelFile(fault))),
            ),
            None => absent.push(name),
        };
    require("Wheel-Version", &version_fault);
    require("Root-Is-Purelib", &purelib_fault);
    require("Tag", &|_| file.is_valid().then(|| tags_fault(&fields, &file.tags))?);
    let lacks = (!absent.is_empty()).then_some(WheelFileFault::Lacks(absent));
    let build = build_fault(&fields, file.build).filter(|_| file.is_valid());
    let in_file = |fault| Located::in_file(Violation::WheelFile(fault), member);
    violations.extend(lacks.into_iter().chain(build).map(in_file));
    violations
}

fn version_fault(value: &str) -> Option<WheelFileFault> {
    let version = major_minor(value);
    let fault = || WheelFileFault::Version(value.into(), version.map(|(major, _)| major));
    (version != Some((1, 0))).then(fault)
}

fn purelib_fault(value: &str) -> Option<WheelFileFault> {
    let is_boolean = ["true", "false"].iter().any(|word| value.eq_ignore_ascii_case(word));
    (!is_boolean).then(|| WheelFileFault::Purelib(value.into()))
}

fn tags_fault(fields: &[Field], named: &[Tag]) -> Option<WheelFileFault> {
    // Some backends write a compressed set on one line.
    let lines = fields.iter().filter(|field| field.is("Tag"));
    let tags = lines.filter_map(|field| Tag::expand(field.value.trim())).flatten();
    let stated: BTreeSet<Tag> = tags.take(MOST_TAGS).collect();
    let named: BTreeSet<Tag> = named.iter().take(MOST_TAGS).cloned().collect();
    (stated != named).then_some(WheelFileFault::Tags { stated, named })
}

fn build_fault(fields: &[Field], named: Option<&str>) -> Option<WheelFileFault> {
    let stated = fields.iter().find(|field| field.is("Build")).map(|field| field.value.trim());
    let stated = stated.filter(|build| !build.is_empty());
    (stated != named).then(|| WheelFileFault::Build {
        stated: stated.map(Into::into),
        named: named.map(Into::into),
    })
}
