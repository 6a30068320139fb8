//! An outcome in each format. Nothing here reads a file.

mod concise;
pub mod escape;
mod github;
mod json;
mod junit;
pub mod markdown;
mod places;
mod sarif;
pub mod style;
mod text;

use std::io::{self, Write};

pub use self::places::{FilePlace, Places, TreePlace};
use crate::findings::{Finding, Item, Outcome, Skipped};
use crate::model::Run;
use crate::policy::Level;
use crate::words::counted;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// In the style of a compiler, with source lines, chains and fixes
    #[default]
    Text,
    /// One line a finding
    Concise,
    /// For programs
    Json,
    /// Annotations and a job summary, for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, for a CI system's test report
    Junit,
    /// For a comment on a pull request
    Markdown,
}

impl Format {
    /// Whether it points into the checkout, and so has a use for [`Places`].
    pub fn has_places(self) -> bool {
        matches!(self, Self::Github | Self::Sarif | Self::Junit | Self::Markdown)
    }
}

/// Text formats carry ANSI styles, which `out` is to strip where they are not wanted.
pub fn write(
    outcome: &Outcome,
    run: &Run,
    places: &Places,
    format: Format,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        Format::Text => text::write(outcome, out),
        Format::Concise => concise::write(outcome, out),
        Format::Json => json::write(outcome, out),
        Format::Github => github::write(outcome, places, out),
        Format::Sarif => sarif::write(outcome, run, places, out),
        Format::Junit => junit::write(outcome, places, out),
        Format::Markdown => markdown::write(outcome, places, usize::MAX, out),
    }
}

/// `dist/acme-1.0.tar.gz: src/acme/config.py:3`, unescaped.
pub fn location(outcome: &Outcome, finding: &Finding) -> Option<String> {
    let member =
        finding.problem.member.as_deref().map(|member| place(member, finding.problem.line));
    match (outcome.path(finding.artifact), member) {
        (Some(artifact), Some(member)) => Some(format!("{artifact}: {member}")),
        (artifact, member) => member.or(artifact.map(str::to_owned)),
    }
}

pub fn place(member: &str, line: Option<u32>) -> String {
    line.map_or_else(|| member.to_owned(), |line| format!("{member}:{line}"))
}

/// `dist/acme-1.0.tar.gz: why`, unescaped.
fn skip_reason(outcome: &Outcome, skipped: &Skipped) -> String {
    let reason = &skipped.reason;
    outcome
        .path(skipped.artifact)
        .map_or_else(|| reason.clone(), |path| format!("{path}: {reason}"))
}

/// `name: detail`, unescaped.
fn item_text(item: &Item) -> String {
    let separator = if item.detail.is_empty() { "" } else { ": " };
    [&item.name, separator, &item.detail].concat()
}

/// A skipped rule counts as an error where it fails the run.
fn skip_level(outcome: &Outcome) -> Level {
    if outcome.strict { Level::Error } else { Level::Warning }
}

pub fn verdict(outcome: &Outcome) -> &'static str {
    if outcome.passed() { "passed" } else { "failed" }
}

/// What follows the verdict on a report's last line, unescaped.
pub fn tally(outcome: &Outcome) -> String {
    let mut parts = vec![
        counted(outcome.artifacts.len(), "artifact"),
        counted(outcome.count(Level::Error), "error"),
        counted(outcome.count(Level::Warning), "warning"),
    ];
    parts.extend(
        (!outcome.skipped.is_empty()).then(|| format!("{} skipped", outcome.skipped.len())),
    );
    let policy = match &outcome.policy {
        Some(path) => format!("policy {path}, {} allowed", outcome.allowed),
        None => "no policy".to_owned(),
    };
    let mut notes = vec![policy];
    notes.extend(outcome.source.iter().map(|root| format!("compared with the source in `{root}`")));
    notes.extend(outcome.strict.then(|| "strict".to_owned()));
    format!("{} ({})", parts.join(", "), notes.join("; "))
}
