//! For a comment on a pull request, or a job's summary.

use std::io::{self, Write};

use super::escape::markdown;
use super::places::Places;
use super::{place, skip_reason, tally, text, verdict};
use crate::findings::{Finding, Outcome};
use crate::words::counted;

/// Once the findings have filled `room` bytes, the rest are only counted.
pub fn write(
    outcome: &Outcome,
    places: &Places,
    room: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "## wheelgate {}\n\n{}", verdict(outcome), markdown(&tally(outcome)))?;
    if !outcome.checklist.is_empty() {
        writeln!(out, "\n| Status | Check | Detail |\n|---|---|---|")?;
    }
    for item in &outcome.checklist {
        let (name, detail) = (markdown(&item.name), markdown(&item.detail));
        writeln!(out, "| {} | {name} | {detail} |", item.status.name())?;
    }
    if !outcome.skipped.is_empty() {
        writeln!(out, "\nThese rules were skipped, so their checks were not made:\n")?;
    }
    for skipped in &outcome.skipped {
        writeln!(out, "- `{}`: {}", skipped.rule, markdown(&skip_reason(outcome, skipped)))?;
    }

    let mut used = 0;
    for (index, finding) in outcome.findings.iter().enumerate() {
        let section = section(outcome, finding, places);
        used += section.len();
        if used > room {
            let rest = counted(outcome.findings.len() - index, "more finding");
            return writeln!(out, "\nThere is no room here for {rest}; see the log.");
        }
        out.write_all(section.as_bytes())?;
    }
    Ok(())
}

fn section(outcome: &Outcome, finding: &Finding, places: &Places) -> String {
    let source = places.of_finding(finding).map(|found| place(&found.file, found.line));
    let mut section = format!(
        "\n**{}** `{}`{}: {}\n",
        finding.level.name(),
        finding.rule.name,
        source.map(|source| format!(" in {}", markdown(&source))).unwrap_or_default(),
        markdown(&finding.problem.message)
    );
    // Nothing in an indented block can end it, as backticks could end a fenced one.
    let details = text::details(outcome, finding);
    section.extend((!details.is_empty()).then_some("\n"));
    section.extend(details.lines().flat_map(|line| ["    ", line, "\n"]));
    section
}
