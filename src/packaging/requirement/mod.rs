//! Dependency specifiers (PEP 508).

mod comparison;
mod marker;
mod pep508;
#[cfg(test)]
mod tests;

use comparison::Flaw;
use marker::Marker;
pub(super) use pep508::is_valid_name;

use super::ProjectName;
use super::defect::{RequirementFault, Violation};
use super::{Specifiers, Version, clip, normalize};
use crate::targets::Truth;

/// The white space that the grammar allows.
const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Clone, Debug)]
pub struct Requirement {
    pub name: ProjectName,
    /// As written.
    pub text: String,
    /// Zero where it was not read from a file.
    pub line: u32,
    /// The extras that it asks of the project, normalized and sorted.
    pub extras: Vec<String>,
    /// A direct reference, as written.
    pub url: Option<String>,
    specifiers: Specifiers,
    marker: Option<Marker>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    AtLeast,
    Below,
    AtMost,
}

impl Requirement {
    /// The error says what is wrong, without repeating the text.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (head, marker) = text.split_once(';').map_or((text, None), |(a, b)| (a, Some(b)));
        let Some(pep508::Head { name, extras, specifiers }) = pep508::parse_head(head) else {
            return Self::parse_unusual(text);
        };
        let marker = marker.map(Marker::parse).transpose()?;
        Ok(Self { extras, specifiers, marker, ..Self::bare(&name, text) })
    }

    /// For URLs, for what is valid and yet refused by `pep508_rs`, and to say what is invalid.
    fn parse_unusual(text: &str) -> Result<Self, String> {
        let (name, rest) = split_name(text);
        if !is_valid_name(name) {
            return Err(expected("a project name", text));
        }
        let (extras, rest) = split_extras(rest)?;
        let mut requirement = Self { extras, ..Self::bare(name, text) };
        let rest = match rest.strip_prefix('@') {
            Some(rest) => {
                let (url, rest) = split_url(rest)?;
                requirement.url = Some(url.into());
                rest
            }
            None => {
                let (versions, rest) = rest.split_at(rest.find(';').unwrap_or(rest.len()));
                requirement.specifiers = parse_versions(versions)?;
                rest
            }
        };
        requirement.marker = match rest.strip_prefix(';') {
            Some(marker) => Some(Marker::parse(marker)?),
            None if rest.is_empty() => None,
            None => return Err(expected("`;` or the end", rest)),
        };
        Ok(requirement)
    }

    /// Reads a line of a file. Of an invalid one it keeps what it can, which is nothing only when
    /// there is no name.
    pub(super) fn read(text: &str, line: u32) -> (Option<Self>, Option<Violation>) {
        let (requirement, fault) = match Self::parse(text) {
            Ok(requirement) => {
                let fault = requirement.senselessness();
                (Some(requirement), fault)
            }
            Err(reason) => (Self::salvage(text), Some(RequirementFault::Syntax(reason))),
        };
        let violation = fault.map(|fault| {
            let name = requirement.as_ref().map(|kept| kept.name.to_string());
            Violation::Requirement { text: text.into(), name, fault }
        });
        (requirement.map(|requirement| Self { line, ..requirement }), violation)
    }

    fn bare(name: &str, text: &str) -> Self {
        Self {
            name: ProjectName::new(name),
            text: text.into(),
            line: 0,
            extras: Vec::new(),
            url: None,
            specifiers: Specifiers::default(),
            marker: None,
        }
    }

    /// The name, extras and marker of an invalid requirement, at any version.
    fn salvage(text: &str) -> Option<Self> {
        let (name, rest) = split_name(text);
        let name = name.trim_end_matches(['-', '_', '.']);
        // In a bare URL or a path, the first word is no project.
        if !is_valid_name(name) || rest.starts_with(['+', ':', '/']) {
            return None;
        }
        let extras = split_extras(rest).map(|(extras, _)| extras).unwrap_or_default();
        let marker = rest.split_once(';').map(|(_, marker)| marker);
        let marker =
            marker.map(|text| Marker::parse(text).unwrap_or_else(|_| Marker::salvage(text)));
        Some(Self { extras, marker, ..Self::bare(name, text) })
    }

    /// What is wrong with a requirement that the grammar allows.
    fn senselessness(&self) -> Option<RequirementFault> {
        if self.specifiers.bounds_cross() {
            return Some(RequirementFault::BoundsCross);
        }
        Some(match self.marker.as_ref()?.flaw.clone()? {
            (Flaw::Undefined, comparison) => RequirementFault::UndefinedMarker(comparison),
            (Flaw::Ambiguous, comparison) => RequirementFault::AmbiguousMarker(comparison),
        })
    }

    /// Where the marker holds on CPython, with these normalized extras asked for. The machine,
    /// the system's release and the like are unknown.
    pub fn active(&self, extras_on: &[String]) -> Truth {
        self.marker.as_ref().map_or(Truth::TRUE, |marker| marker.truth(extras_on))
    }

    /// The normalized extras that its marker names.
    pub fn for_extras(&self) -> &[String] {
        self.marker.as_ref().map_or(&[], |marker| &marker.extras)
    }

    pub fn specifiers(&self) -> &Specifiers {
        &self.specifiers
    }

    /// As written, up to its marker.
    pub fn without_marker(&self) -> &str {
        self.text.split(';').next().unwrap_or_default().trim_matches(BLANKS)
    }

    /// As written, with a bound in place of any on that side, and without an `extra` test, which a
    /// build adds to what the maintainer wrote.
    pub fn with_bound(&self, bound: Bound, version: &Version) -> String {
        let head = self.without_marker();
        let (name, list) =
            head.split_at(head.find(['<', '>', '=', '!', '~', '(']).unwrap_or(head.len()));
        let operator = match bound {
            Bound::AtLeast => ">=",
            Bound::Below => "<",
            Bound::AtMost => "<=",
        };
        let new = format!("{operator}{version}");
        let items = list.trim_matches(['(', ')']).split(',').map(str::trim);
        let mut items: Vec<&str> =
            items.filter(|item| !item.is_empty() && !item.starts_with(&operator[..1])).collect();
        items.insert(if bound == Bound::AtLeast { 0 } else { items.len() }, &new);
        let marker =
            self.text.split_once(';').map_or("", |(_, marker)| without_extra(marker.trim()));
        let separator = if marker.is_empty() { "" } else { "; " };
        format!("{}{}{separator}{marker}", name.trim_end(), items.join(","))
    }

    /// Pre-releases are allowed.
    pub fn admits(&self, version: &Version) -> bool {
        self.specifiers.admits(version)
    }

    pub fn stays_below(&self, version: &Version) -> bool {
        self.specifiers.stays_below(version)
    }

    /// Equal for two spellings of one requirement. For comparing, not for showing.
    pub fn canonical(&self) -> String {
        let versions = self.url.clone().unwrap_or_else(|| self.specifiers.canonical());
        let marker = self.marker.as_ref().map(Marker::canonical).unwrap_or_default();
        format!("{}[{}] {versions} ; {marker}", self.name, self.extras.join(","))
    }
}

/// Builds put the test last.
fn without_extra(marker: &str) -> &str {
    let (rest, last) = marker.rsplit_once(" and ").unwrap_or(("", marker));
    let is_extra_test = last.starts_with("extra") && !last.contains(" or ");
    if is_extra_test { rest } else { marker }
}

fn expected(what: &str, rest: &str) -> String {
    match rest.trim_matches(BLANKS) {
        "" => format!("expected {what} at the end"),
        rest => format!("expected {what} at `{}`", clip(rest)),
    }
}

fn split_name(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(BLANKS);
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    (name, rest.trim_start_matches(BLANKS))
}

/// Splits off a leading `[a, b]`, if there is one. The extras come normalized and sorted.
pub(super) fn split_extras(text: &str) -> Result<(Vec<String>, &str), String> {
    let Some(inside) = text.strip_prefix('[') else { return Ok((Vec::new(), text)) };
    let (list, rest) = inside.split_once(']').ok_or("`[` is not closed")?;
    let mut extras = Vec::new();
    if !list.trim_matches(BLANKS).is_empty() {
        for extra in list.split(',').map(|extra| extra.trim_matches(BLANKS)) {
            if !is_valid_name(extra) {
                return Err(format!("`{}` is not a valid extra", clip(extra)));
            }
            extras.push(normalize(extra));
        }
    }
    extras.sort();
    extras.dedup();
    Ok((extras, rest.trim_start_matches(BLANKS)))
}

/// A URL runs to the next white space, so a `;` that follows without one is part of it.
fn split_url(text: &str) -> Result<(&str, &str), String> {
    let text = text.trim_start_matches(BLANKS);
    match text.split_at(text.find(char::is_whitespace).unwrap_or(text.len())) {
        ("", rest) => Err(expected("a URL", rest)),
        (url, rest) => Ok((url, rest.trim_start_matches(BLANKS))),
    }
}

fn parse_versions(text: &str) -> Result<Specifiers, String> {
    let text = text.trim_matches(BLANKS);
    let list = match text.strip_prefix('(') {
        Some(inside) => inside.strip_suffix(')').ok_or("`(` is not closed before the end")?,
        None => text,
    };
    let is_blank = |item: &str| item.trim_matches(BLANKS).is_empty();
    // Only the last item may be empty, which is a trailing comma.
    if list.rsplit(',').skip(1).any(is_blank) {
        return Err("a comma has no version before it".into());
    }
    if list.contains(|c: char| c.is_whitespace() && !BLANKS.contains(&c)) {
        return Err("it holds a line break or an unusual space".into());
    }
    list.parse()
}
