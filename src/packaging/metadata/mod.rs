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

use super::headers::{Field, Headers};
use super::text;
use super::{Requirement, Specifiers, Version, clip, normalize};
use crate::findings::Problem;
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
    pub fn parse(member: &str, bytes: &[u8]) -> (Self, Vec<Problem>) {
        let (text, undecodable) = text::decode(member, bytes);
        let (text, overlong) = text::bounded(member, &text, text::MOST_ITEMS);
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
        let mut problems = Vec::from_iter(undecodable.into_iter().chain(overlong));
        for field in &fields {
            problems.extend(metadata.take(field).map(|problem| field.locate(member, problem)));
        }
        metadata.fields = fields;
        metadata.extras.sort();
        metadata.extras.dedup();
        problems.extend(validate::problems(&metadata, &hidden));
        problems.extend(hidden.problem);
        (metadata, problems)
    }

    /// Takes in a field that has a typed form, and says if its value does not parse.
    fn take(&mut self, field: &Field) -> Option<Problem> {
        let value = field.value.trim();
        match fields::find(&field.name)?.name {
            "Requires-Dist" => {
                let (requirement, problem) = Requirement::read(value, field.line);
                self.requires_known &= requirement.is_some() || value.is_empty();
                self.requires.extend(requirement);
                return problem;
            }
            "Requires-Python" if is_stated(value) && self.requires_python.is_none() => {
                let (requires_python, problem) = RequiresPython::read(value, field.line);
                self.requires_python = Some(requires_python);
                return problem;
            }
            "Import-Name" if value.is_empty() => _ = self.import_names.get_or_insert_default(),
            name @ ("Import-Name" | "Import-Namespace") => {
                let Some(import) = ImportName::parse(value, field.line) else {
                    let message = format!("`{name}: {}` is not a dotted name", clip(value));
                    let help = "write a name such as `acme.kernel`, optionally with `; private`";
                    return Some(Problem::new(name, message).help(help));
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

    /// Points a problem at the first field of this name, or else at the file.
    pub fn locate(&self, field: &str, problem: Problem) -> Problem {
        match self.field(field) {
            Some(field) => field.locate(&self.member, problem),
            None => problem.member(&self.member),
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
    fn read(text: &str, line: u32) -> (Self, Option<Problem>) {
        // Each specifier is held against many releases of each Python.
        const LONGEST: usize = 4096;
        if text.len() > LONGEST {
            let message = format!(
                "`Requires-Python` is longer than {LONGEST} bytes, which is too long to read"
            );
            let problem = Problem::new("Requires-Python", message).help("shorten it");
            return (Self { text: clip(text), line, targets: Targets::ALL }, Some(problem));
        }
        let parsed = text.parse::<Specifiers>();
        let specifiers = parsed.clone().unwrap_or_else(|_| Specifiers::repair(text));
        let targets = specifiers.pythons();
        let admits_older =
            || (0..7).any(|minor| specifiers.admits(&Version::final_release([2, minor])));
        let fault = match parsed {
            Err(reason) => Some(format!("is invalid: {reason}")),
            Ok(_) => (targets.is_empty() && !admits_older()).then(|| "admits no Python".into()),
        };
        let problem = fault.map(|fault| {
            Problem::new("Requires-Python", format!("`Requires-Python: {}` {fault}", clip(text)))
                .help("set `requires-python` to specifiers such as `>=3.10`")
        });
        (Self { text: text.into(), line, targets }, problem)
    }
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
