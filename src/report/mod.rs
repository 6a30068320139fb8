//! An outcome in each format.

mod concise;
pub mod escape;
mod json;
pub mod style;
mod text;

use std::io::{self, Write};

use crate::policy::Level;
use crate::rules::{Finding, Outcome};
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
}

/// Text formats carry ANSI styles, which `out` is to strip where they are not wanted.
pub fn write(outcome: &Outcome, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Text => text::write(outcome, out),
        Format::Concise => concise::write(outcome, out),
        Format::Json => json::write(outcome, out),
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
    format!("{} ({policy}{})", parts.join(", "), if outcome.strict { "; strict" } else { "" })
}
