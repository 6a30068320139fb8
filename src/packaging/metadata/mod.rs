//! Core metadata: METADATA in a wheel, PKG-INFO in an sdist. This file reads; its siblings judge.

mod classifiers;
mod email;
mod fields;
mod hidden;
mod license;
mod refusals;
mod validate;

pub(super) use license::{is_license_text, license_file_faults};
pub(super) use refusals::refusals;

use super::defect::{Located, MetadataFault, ValueFault, Violation};
use super::headers::{Field, Headers};
use super::text;
use super::{Requirement, Specifiers, Version, clip, normalize};
use crate::targets::Targets;

#[derive(Clone, Debug, Default)]
pub struct Metadata {
    pub member: String,
    /// Of an invalid requirement, the name and marker are kept.
    pub requires: Vec<Requirement>,
    /// The file that the requirements' lines are in: `member`, or an sdist's `requires.txt`.
    pub requires_member: String,
    /// False when a build may add to `requires`, or a requirement could not be read.
    pub requires_known: bool,
    /// Normalized and sorted.
    pub extras: Vec<String>,
    pub requires_python: Option<RequiresPython>,
    pub classifiers: Vec<String>,
    /// `None` without the field; empty when the field says that there is nothing to import.
    pub import_names: Option<Vec<ImportName>>,
    pub import_namespaces: Vec<ImportName>,
    /// The places that hold a description: the body, a header, or both. Its text is not kept.
    descriptions: usize,
    fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportName {
    pub name: String,
    pub private: bool,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub struct RequiresPython {
    pub text: String,
    pub line: u32,
    /// The Pythons of which some micro release is admitted. An invalid value is read as meant.
    pub targets: Targets,
}

impl Metadata {
    pub fn parse(member: &str, bytes: &[u8]) -> (Self, Vec<Located<Violation>>) {
        let (text, undecodable) = text::decode(bytes);
        let (text, overlong) = text::bounded(&text, text::MOST_ITEMS);
        let headers = Headers::parse(text);
        // The description may be as long as it likes.
        let overlong = overlong.filter(|_| headers.body.is_empty());
        let hidden = hidden::Hidden::find(member, &headers);
        let (described, fields): (Vec<_>, Vec<_>) =
            headers.fields.into_iter().partition(|field| field.is("Description"));
        let descriptions = described.iter().map(|field| field.value.as_str()).chain([headers.body]);
        let mut metadata = Self {
            member: member.into(),
            requires_member: member.into(),
            requires_known: overlong.is_none() && !hidden.includes("Requires-Dist"),
            descriptions: descriptions.filter(|text| is_stated(text)).count(),
            ..Self::default()
        };
        let mut violations = text::violations(member, [undecodable, overlong]);
        for field in &fields {
            violations
                .extend(metadata.take(field).map(|violation| field.locate(member, violation)));
        }
        metadata.fields = fields;
        metadata.extras.sort();
        metadata.extras.dedup();
        violations.extend(validate::violations(&metadata, &hidden));
        violations.extend(hidden.violation);
        (metadata, violations)
    }

    /// Takes in a field that has a typed form, and says if its value does not parse.
    fn take(&mut self, field: &Field) -> Option<Violation> {
        let value = field.value.trim();
        match fields::find(&field.name)?.name {
            "Requires-Dist" => {
                let (requirement, violation) = Requirement::read(value, field.line);
                self.requires_known &= requirement.is_some() || value.is_empty();
                self.requires.extend(requirement);
                return violation;
            }
            "Requires-Python" if is_stated(value) && self.requires_python.is_none() => {
                let (requires_python, violation) = RequiresPython::read(value, field.line);
                self.requires_python = Some(requires_python);
                return violation;
            }
            "Import-Name" if value.is_empty() => _ = self.import_names.get_or_insert_default(),
            name @ ("Import-Name" | "Import-Namespace") => {
                let Some(import) = ImportName::parse(value, field.line) else {
                    return Some(invalid_value(name, value, ValueFault::ImportName));
                };
                match name {
                    "Import-Name" => self.import_names.get_or_insert_default().push(import),
                    _ => self.import_namespaces.push(import),
                }
            }
            "Provides-Extra" if !value.is_empty() => self.extras.push(normalize(value)),
            "Classifier" => self.classifiers.push(value.into()),
            _ => {}
        }
        None
    }

    /// As written; empty if absent.
    pub fn name(&self) -> &str {
        self.field("Name").map_or("", |field| field.value.trim())
    }

    /// As written; empty if absent.
    pub fn version(&self) -> &str {
        self.field("Version").map_or("", |field| field.value.trim())
    }

    /// `Metadata-Version`; 1.0 if it is absent or malformed.
    pub fn spec_version(&self) -> (u32, u32) {
        self.value("Metadata-Version").and_then(major_minor).unwrap_or((1, 0))
    }

    /// Whether a classifier keeps it off the public index.
    pub fn is_private(&self) -> bool {
        self.classifiers.iter().any(|classifier| classifier.starts_with("Private ::"))
    }

    /// Every header but the description.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Field> {
        self.fields.iter().filter(move |field| field.is(name))
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.is(name))
    }

    /// A field's trimmed value, unless it is empty or the placeholder `UNKNOWN`.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.field(name).map(|field| field.value.trim()).filter(|value| is_stated(value))
    }

    pub fn has_description(&self) -> bool {
        self.descriptions > 0
    }

    pub fn is_dynamic(&self, field: &str) -> bool {
        self.all("Dynamic").any(|dynamic| dynamic.value.trim().eq_ignore_ascii_case(field))
    }

    /// Points a defect at the first field of this name, or else at the file.
    pub fn locate<T>(&self, field: &str, defect: T) -> Located<T> {
        match self.field(field) {
            Some(field) => field.locate(&self.member, defect),
            None => Located::in_file(defect, &self.member),
        }
    }
}

impl ImportName {
    fn parse(value: &str, line: u32) -> Option<Self> {
        let (name, private) = match value.split_once(';') {
            Some((name, option)) => (option.trim() == "private").then_some((name.trim(), true))?,
            None => (value, false),
        };
        crate::dotted::is_valid(name).then(|| Self { name: name.into(), private, line })
    }
}

impl RequiresPython {
    fn read(text: &str, line: u32) -> (Self, Option<Violation>) {
        // Each specifier is held against many releases of each Python.
        const LONGEST: usize = 4096;
        if text.len() > LONGEST {
            let violation = Violation::Metadata(MetadataFault::LongRequiresPython(LONGEST));
            return (Self { text: clip(text), line, targets: Targets::ALL }, Some(violation));
        }
        let parsed = text.parse::<Specifiers>();
        let specifiers = parsed.clone().unwrap_or_else(|_| Specifiers::repair(text));
        let targets = specifiers.pythons();
        let admits_older =
            || (0..7).any(|minor| specifiers.admits(&Version::final_release([2, minor])));
        let fault = match parsed {
            Err(reason) => Some(ValueFault::Specifiers(reason)),
            Ok(_) => (targets.is_empty() && !admits_older()).then_some(ValueFault::NoPython),
        };
        let violation = fault.map(|fault| invalid_value("Requires-Python", text, fault));
        (Self { text: text.into(), line, targets }, violation)
    }
}

fn invalid_value(field: &'static str, value: &str, fault: ValueFault) -> Violation {
    Violation::Metadata(MetadataFault::Value { field, value: value.into(), fault })
}

/// Older tools wrote `UNKNOWN` for a field that the project left out.
fn is_stated(value: &str) -> bool {
    !matches!(value.trim(), "" | "UNKNOWN")
}

/// A format's version, such as `2.4`.
pub(super) fn major_minor(text: &str) -> Option<(u32, u32)> {
    let (major, minor) = text.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}
