//! Core metadata against its specification.

use std::collections::{BTreeMap, BTreeSet};

use super::fields::{self, NEWEST, REQUIRED};
use super::hidden::Hidden;
use super::{Metadata, invalid_value, is_stated, license, major_minor};
use crate::packaging::defect::{Located, MetadataFault, ValueFault, Violation};
use crate::packaging::requirement::is_valid_name;
use crate::packaging::{ProjectName, Requirement, Version, clip, normalize};

pub fn violations(metadata: &Metadata, hidden: &Hidden) -> Vec<Located<Violation>> {
    let spec_version = metadata.spec_version();
    let mut violations = Vec::from_iter(absent(metadata, hidden));
    let mut seen = BTreeSet::new();
    for field in metadata.fields() {
        let Some(definition) = fields::find(&field.name) else { continue };
        let name = definition.name;
        let violation = if !seen.insert(name) && !definition.repeats {
            Some(Violation::Metadata(MetadataFault::Repeated(name)))
        } else {
            value_fault(name, &field.value, spec_version)
                .map(|fault| invalid_value(name, &field.value, fault))
        };
        violations.extend(violation.map(|violation| field.locate(&metadata.member, violation)));
    }
    violations.extend(clashing_extras(metadata));
    if !hidden.includes("Provides-Extra") {
        violations.extend(undeclared_extras(metadata));
    }
    violations.extend(names_in_both_import_fields(metadata));
    violations.extend(license::stated_twice(metadata));
    violations.extend(provides_only_others(metadata));
    violations
}

fn absent(metadata: &Metadata, hidden: &Hidden) -> Option<Located<Violation>> {
    let is_absent = |name: &&str| metadata.field(name).is_none() && !hidden.includes(name);
    let names: Vec<&str> = REQUIRED.into_iter().filter(is_absent).collect();
    (!names.is_empty()).then(|| {
        Located::in_file(Violation::Metadata(MetadataFault::Lacks(names)), &metadata.member)
    })
}

fn value_fault(name: &str, raw: &str, spec_version: (u32, u32)) -> Option<ValueFault> {
    let value = raw.trim();
    Some(match name {
        "Metadata-Version" => match major_minor(value) {
            // 2.0 was never standard, but `wheel` wrote it for years.
            Some((1, 0..=2)) => return None,
            Some(version @ (2, _)) if version <= NEWEST => return None,
            Some((1 | 2, _)) => ValueFault::UnknownFormat,
            _ => ValueFault::RefusedFormat,
        },
        "Name" if !is_valid_name(raw) => ValueFault::Name,
        "Version" if value.parse::<Version>().is_err() => ValueFault::Version,
        "Summary" if value.contains(['\r', '\n']) => ValueFault::SeveralLines,
        "Dynamic" => match fields::find(value) {
            None => ValueFault::NoSuchField,
            Some(field) if REQUIRED.contains(&field.name) => ValueFault::NeverDynamic,
            Some(_) => return None,
        },
        "Description-Content-Type" if is_stated(value) => content_type_fault(value)?,
        "Provides-Extra" if spec_version >= (2, 3) && !is_valid_name(value) => ValueFault::Extra,
        "Provides-Extra" if spec_version >= (2, 3) && value != normalize(value) => {
            ValueFault::UnnormalizedExtra
        }
        "License-Expression" if spec_version >= (2, 4) && is_stated(value) => {
            ValueFault::Spdx(license::canonical_expression(value).err()?)
        }
        "License-File" if spec_version >= (2, 4) => license::path_fault(value)?,
        _ => return None,
    })
}

fn content_type_fault(value: &str) -> Option<ValueFault> {
    let mut parts = value.split(';').map(str::trim);
    let kind = parts.next().unwrap_or_default().to_lowercase();
    if !["text/plain", "text/x-rst", "text/markdown"].contains(&kind.as_str()) {
        return Some(ValueFault::ContentType);
    }
    parts.filter_map(|part| part.split_once('=')).find_map(|(key, value)| {
        let value = value.trim().trim_matches('"');
        match key.trim().to_lowercase().as_str() {
            "charset" if !value.eq_ignore_ascii_case("UTF-8") => Some(ValueFault::Charset),
            "variant" if kind == "text/markdown" && !matches!(value, "GFM" | "CommonMark") => {
                Some(ValueFault::MarkdownVariant)
            }
            _ => None,
        }
    })
}

fn clashing_extras(metadata: &Metadata) -> impl Iterator<Item = Located<Violation>> {
    let is_forbidden = metadata.spec_version() >= (2, 3);
    let mut spellings = BTreeMap::new();
    metadata.all("Provides-Extra").filter(move |_| is_forbidden).filter_map(move |field| {
        let extra = field.value.trim();
        let earlier =
            spellings.insert(normalize(extra), extra).filter(|&earlier| earlier != extra)?;
        let fault = MetadataFault::ClashingExtras(earlier.into(), extra.into());
        Some(field.locate(&metadata.member, Violation::Metadata(fault)))
    })
}

/// pip installs nothing for an extra that `Provides-Extra` does not list.
fn undeclared_extras(metadata: &Metadata) -> impl Iterator<Item = Located<Violation>> {
    let has_field = metadata.spec_version() >= (2, 1);
    metadata.requires.iter().filter(move |_| has_field).filter_map(|requirement| {
        let is_undeclared = |extra: &&String| metadata.extras.binary_search(extra).is_err();
        let extra = requirement.for_extras().iter().find(is_undeclared)?;
        let violation = Violation::Metadata(MetadataFault::UndeclaredExtra(extra.clone()));
        let text = format!("Requires-Dist: {}", clip(&requirement.text));
        Some(Located::at(violation, &metadata.member, requirement.line, text))
    })
}

fn names_in_both_import_fields(metadata: &Metadata) -> impl Iterator<Item = Located<Violation>> {
    let owned: BTreeSet<&String> =
        metadata.import_names.iter().flatten().map(|it| &it.name).collect();
    metadata.import_namespaces.iter().filter(move |it| owned.contains(&it.name)).map(|both| {
        let violation = Violation::Metadata(MetadataFault::NameAndNamespace(both.name.clone()));
        let text = format!("Import-Namespace: {}", clip(&both.name));
        Located::at(violation, &metadata.member, both.line, text)
    })
}

fn provides_only_others(metadata: &Metadata) -> Option<Located<Violation>> {
    let first = metadata.field("Provides-Dist")?;
    let name = ProjectName::new(metadata.name());
    let mut provided = metadata.all("Provides-Dist").map(|field| {
        // The field's older form is `name (1.0)`, which is no requirement.
        let head = field.value.split('(').next().unwrap_or_default();
        Requirement::parse(head).map(|provided| provided.name)
    });
    (!provided.any(|provided| provided.as_ref() == Ok(&name))).then(|| {
        first.locate(&metadata.member, Violation::Metadata(MetadataFault::ProvidesOnlyOthers))
    })
}
