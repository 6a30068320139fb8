//! Metadata that installers accept and that PyPI, or twine on the way there, refuses.

use std::collections::BTreeSet;

use super::fields::{self, Definition};
use super::{Metadata, classifiers, email, is_stated, license, major_minor};
use crate::findings::Problem;
use crate::packaging::name::{escape, has_keyword};
use crate::packaging::requirement::is_valid_name;
use crate::packaging::{Requirement, Version, clip};
use crate::targets::Python;

const LONGEST_SUMMARY: usize = 512;
const LONGEST_LABEL: usize = 32;
const UPGRADE: &str = "upgrade the build backend";

pub fn refusals(metadata: &Metadata) -> Vec<Problem> {
    let declared = metadata.value("Metadata-Version").and_then(major_minor);
    // With a version that is itself refused, no field is too new or unknown.
    let standard = declared.filter(|version| matches!(version, (1, 0..=2) | (2, 1..=6)));
    let mut labels = BTreeSet::new();
    let mut refusals = Vec::new();
    for field in metadata.fields().iter().filter(|field| is_stated(&field.value)) {
        let value = field.value.trim();
        let refusal = match (fields::find(&field.name), standard) {
            (None, None) => None,
            (None, Some(_)) => {
                let name = clip(&field.name);
                let message = format!("twine refuses to upload the unknown field `{name}`");
                Some(Problem::new(name, message).help("remove it, or upgrade the build backend"))
            }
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
        Some(direct_url(requirement)?.member(&metadata.member).line(requirement.line, ""))
    }));
    if metadata.descriptions > 1 {
        let problem =
            Problem::new("Description", "twine refuses a description that is given twice");
        refusals.push(problem.help(UPGRADE).member(&metadata.member));
    }
    refusals
}

fn too_new(field: &Definition, declared: (u32, u32)) -> Option<Problem> {
    // setuptools wrote this one under 2.1 for years, so twine drops it before the upload.
    (field.name != "License-File").then(|| {
        let (name, (major, minor)) = (field.name, field.since);
        let message = format!(
            "PyPI refuses `{name}`, a field of metadata {major}.{minor}, under `Metadata-Version: {}.{}`",
            declared.0, declared.1
        );
        Problem::new(name, message).help(UPGRADE)
    })
}

fn value_refusal(name: &'static str, value: &str, standard: Option<(u32, u32)>) -> Option<Problem> {
    let refuse = |what: &str, help: &str| {
        Some(Problem::new(name, format!("PyPI refuses {what} `{}`", clip(value))).help(help))
    };
    match name {
        "Metadata-Version" => match major_minor(value)? {
            (2, 0) | (1, 3..) => refuse("the metadata version", UPGRADE),
            // The index follows new versions after a while.
            (2, 6..) => refuse("the metadata version", "have the backend write 2.5 or older")
                .map(Problem::doubtful),
            _ => None,
        },
        "Name" if is_standard_module(&escape(value)) => refuse(
            "a new project named after the standard module",
            "choose another name, unless the project exists",
        )
        .map(Problem::doubtful),
        "Version" if value.parse::<Version>().is_ok_and(|version| version.is_local()) => {
            refuse("the local version", "build from a clean, tagged commit, or drop the `+` part")
        }
        "Summary" if value.chars().count() > LONGEST_SUMMARY => {
            let message =
                format!("PyPI refuses a summary of more than {LONGEST_SUMMARY} characters");
            Some(Problem::new(name, message).help("shorten the project's `description`"))
        }
        "Author-email" | "Maintainer-email" if email::is_refused(value) => {
            refuse("the email address", "write `name@example.org`, or leave the address out")
        }
        "Home-page" | "Download-URL" if !is_web_url(value) => {
            refuse("the URL", "give a full `https://` URL")
        }
        "Classifier" => classifiers::refusal(value),
        "Provides-Dist" | "Obsoletes-Dist" => match Requirement::parse(value) {
            Ok(requirement) => direct_url(&requirement),
            Err(_) => refuse(&format!("the malformed `{name}`"), "write it as a requirement"),
        },
        "Provides-Extra" if standard? < (2, 3) && !is_valid_name(value) => {
            refuse("the extra", "use ASCII letters and digits, with `-` between them")
        }
        "License-Expression" => {
            let canonical = license::canonical_expression(value).ok()?;
            let words = |text: &str| text.replace(char::is_whitespace, "");
            (words(&canonical) != words(value)).then_some(())?;
            refuse("the non-canonical licence expression", &format!("write `{}`", clip(&canonical)))
                .map(Problem::doubtful)
        }
        "License-File"
            if standard.is_some()
                && license::path_fault(value).is_none()
                && (value.contains("..") || value.contains('*')) =>
        {
            refuse("`..` and `*` in the licence file name", "rename the file")
        }
        "Import-Name" | "Import-Namespace" if has_keyword(value.split(';').next()?.trim()) => {
            refuse("a keyword in the import name", "rename the module")
        }
        _ => None,
    }
}

fn direct_url(requirement: &Requirement) -> Option<Problem> {
    requirement.url.as_ref()?;
    let name = clip(&requirement.name);
    let problem = Problem::new(&name, format!("PyPI refuses `{name}` being required by URL"));
    Some(problem.help("publish that project, and require it by name and version"))
}

fn project_url<'a>(value: &'a str, labels: &mut BTreeSet<&'a str>) -> Option<Problem> {
    let (label, url) = value.split_once(',').unwrap_or((value, ""));
    let (label, url) = (label.trim(), url.trim());
    let fault = if url.is_empty() || label.is_empty() {
        "is not a label, a comma and a URL".into()
    } else if !labels.insert(label) {
        "is given twice".into()
    } else if label.chars().count() > LONGEST_LABEL {
        format!("has a label of more than {LONGEST_LABEL} characters")
    } else if !is_web_url(url) {
        "is not a full `http` or `https` URL".into()
    } else {
        return None;
    };
    let message = format!("PyPI refuses the project URL `{}`, which {fault}", clip(value));
    Some(Problem::new("Project-URL", message).help("correct it in [project.urls]"))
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
