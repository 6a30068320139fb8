//! One line a finding.

use std::io::{self, Write};

use super::escape::plain;
use super::style::{self, BAD, DOUBTFUL, GOOD};
use super::{location, tally, verdict};
use crate::rules::Outcome;

pub fn write(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    for finding in &outcome.findings {
        let level = style::of_level(finding.level);
        let location =
            location(outcome, finding).map(|location| format!("{location}: ")).unwrap_or_default();
        let message = plain(&finding.problem.message);
        writeln!(
            out,
            "{}{level}{}[{}]{level:#}: {message}",
            plain(&location),
            finding.level.name(),
            finding.rule.name
        )?;
    }
    write_ending(outcome, out)
}

/// What was skipped, the checklist and the verdict.
pub fn write_ending(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    for skipped in &outcome.skipped {
        let artifact =
            outcome.path(skipped.artifact).map(|path| format!("{path}: ")).unwrap_or_default();
        writeln!(
            out,
            "{DOUBTFUL}skipped[{}]{DOUBTFUL:#}: {}{}",
            skipped.rule,
            plain(&artifact),
            plain(&skipped.reason)
        )?;
    }
    for item in &outcome.checklist {
        let status = style::of_status(item.status);
        let separator = if item.detail.is_empty() { "" } else { ": " };
        writeln!(
            out,
            "  {status}{:7}{status:#}  {}{separator}{}",
            item.status.name(),
            plain(&item.name),
            plain(&item.detail)
        )?;
    }
    let style = if outcome.passed() { GOOD } else { BAD };
    writeln!(out, "{style}{}{style:#}: {}", verdict(outcome), plain(&tally(outcome)))
}
