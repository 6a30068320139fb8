//! Metadata that installers accept and that PyPI, or twine on the way there, refuses.

use std::collections::BTreeSet;

use super::fields::{self, Definition};
use super::{Metadata, classifiers, email, is_stated, license, major_minor};
use crate::packaging::defect::{Located, ProjectUrlFault, Refusal, RefusedValue};
use crate::packaging::name::{escape, has_keyword};
use crate::packaging::requirement::is_valid_name;
use crate::packaging::{Requirement, Version};
use crate::targets::Python;

const LONGEST_SUMMARY: usize = 512;
const LONGEST_LABEL: usize = 32;

pub fn refusals(metadata: &Metadata) -> Vec<Located<Refusal>> {
    let declared = metadata.value("Metadata-Version").and_then(major_minor);
    // With a version that is itself refused, no field is too new or unknown.
    let standard = declared.filter(|version| matches!(version, (1, 0..=2) | (2, 1..=6)));
    let mut labels = BTreeSet::new();
    let mut refusals = Vec::new();
    for field in metadata.fields().iter().filter(|field| is_stated(&field.value)) {
        let value = field.value.trim();
        let refusal = match (fields::find(&field.name), standard) {
            (None, None) => None,
            (None, Some(_)) => Some(Refusal::UnknownField(field.name.clone())),
            (Some(definition), Some(version)) if definition.since > version => {
                too_new(definition, version)
            }
            (Some(definition), _) if definition.name == "Project-URL" => {
                project_url(value, &mut labels)
            }
            (Some(definition), _) => value_refusal(definition.name, value, standard),
        };
        refusals.extend(refusal.map(|refusal| field.locate(&metadata.member, refusal)));
    }
    let direct = metadata.requires.iter().filter(|_| metadata.requires_member == metadata.member);
    refusals.extend(direct.filter_map(|requirement| {
        // The line is not quoted, because such URLs often hold a token.
        Some(Located::at(direct_url(requirement)?, &metadata.member, requirement.line, ""))
    }));
    if metadata.descriptions > 1 {
        refusals.push(Located::in_file(Refusal::TwoDescriptions, &metadata.member));
    }
    refusals
}

fn too_new(field: &Definition, declared: (u32, u32)) -> Option<Refusal> {
    // setuptools wrote this one under 2.1 for years, so twine drops it before the upload.
    (field.name != "License-File").then_some(Refusal::NewerField {
        field: field.name,
        since: field.since,
        declared,
    })
}

fn value_refusal(
    field: &'static str,
    value: &str,
    standard: Option<(u32, u32)>,
) -> Option<Refusal> {
    let fault = match field {
        "Metadata-Version" => match major_minor(value)? {
            (2, 0) | (1, 3..) => RefusedValue::UnofficialFormat,
            (2, 6..) => RefusedValue::NewFormat,
            _ => return None,
        },
        "Name" if is_standard_module(&escape(value)) => RefusedValue::StandardModule,
        "Version" if value.parse::<Version>().is_ok_and(|version| version.is_local()) => {
            RefusedValue::LocalVersion
        }
        "Summary" if value.chars().count() > LONGEST_SUMMARY => {
            return Some(Refusal::LongSummary(LONGEST_SUMMARY));
        }
        "Author-email" | "Maintainer-email" if email::is_refused(value) => RefusedValue::Email,
        "Home-page" | "Download-URL" if !is_web_url(value) => RefusedValue::Url,
        "Classifier" => {
            return classifiers::fault(value).map(|it| Refusal::Classifier(value.into(), it));
        }
        "Provides-Dist" | "Obsoletes-Dist" => match Requirement::parse(value) {
            Ok(requirement) => return direct_url(&requirement),
            Err(_) => RefusedValue::Requirement,
        },
        "Provides-Extra" if standard? < (2, 3) && !is_valid_name(value) => RefusedValue::Extra,
        "License-Expression" => {
            let canonical = license::canonical_expression(value).ok()?;
            let words = |text: &str| text.replace(char::is_whitespace, "");
            (words(&canonical) != words(value))
                .then_some(RefusedValue::LicenseSpelling(canonical))?
        }
        "License-File"
            if standard.is_some()
                && license::path_fault(value).is_none()
                && (value.contains("..") || value.contains('*')) =>
        {
            RefusedValue::LicenseFileName
        }
        "Import-Name" | "Import-Namespace" if has_keyword(value.split(';').next()?.trim()) => {
            RefusedValue::Keyword
        }
        _ => return None,
    };
    Some(Refusal::Value { field, value: value.into(), fault })
}

fn direct_url(requirement: &Requirement) -> Option<Refusal> {
    requirement.url.is_some().then(|| Refusal::DirectUrl(requirement.name.to_string()))
}

fn project_url<'a>(value: &'a str, labels: &mut BTreeSet<&'a str>) -> Option<Refusal> {
    let (label, url) = value.split_once(',').unwrap_or((value, ""));
    let (label, url) = (label.trim(), url.trim());
    let fault = if url.is_empty() || label.is_empty() {
        ProjectUrlFault::Malformed
    } else if !labels.insert(label) {
        ProjectUrlFault::Repeated
    } else if label.chars().count() > LONGEST_LABEL {
        ProjectUrlFault::LongLabel(LONGEST_LABEL)
    } else if !is_web_url(url) {
        ProjectUrlFault::NotWeb
    } else {
        return None;
    };
    Some(Refusal::ProjectUrl(value.into(), fault))
}

fn is_web_url(text: &str) -> bool {
    let has_scheme = text.split_once("://").is_some_and(|(scheme, rest)| {
        ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web))
            && !rest.starts_with('/')
    });
    has_scheme && url::Url::parse(text).is_ok()
}

fn is_standard_module(name: &str) -> bool {
    let minors = Python::OLDEST_KNOWN.pair().1..=Python::NEWEST_KNOWN.pair().1;
    let mut minors = minors.filter_map(|minor| u8::try_from(minor).ok());
    minors.any(|minor| ruff_python_stdlib::sys::is_known_standard_library(minor, name))
}
