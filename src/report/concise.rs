//! One line a finding.

use std::io::{self, Write};

use super::escape::plain;
use super::style::{self, BAD, DOUBTFUL, GOOD};
use super::{item_text, location, skip_reason, tally, verdict};
use crate::findings::Outcome;
use crate::findings::Problem;

pub fn write(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    for finding in &outcome.findings {
        let level = style::of_level(finding.level);
        let location =
            location(outcome, finding).map(|location| format!("{location}: ")).unwrap_or_default();
        writeln!(
            out,
            "{}{level}{}[{}]{level:#}: {}",
            plain(&location),
            finding.level.name(),
            finding.rule.name,
            plain(&one_line(&finding.problem))
        )?;
    }
    write_ending(outcome, out)
}

/// The message with its chain and output, unescaped.
fn one_line(problem: &Problem) -> String {
    let mut line = problem.message.clone();
    if problem.chain.len() > 1 {
        let modules: Vec<&str> = problem.chain.iter().map(|step| step.module.as_str()).collect();
        line.push_str(&format!(" [chain: {}]", modules.join(" -> ")));
    }
    if let Some(output) = &problem.output {
        let lines: Vec<&str> = output.lines().map(str::trim).collect();
        line.push_str(&format!(" [output: {}]", lines.join(" | ")));
    }
    line
}

/// What was skipped, the checklist and the verdict.
pub fn write_ending(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    for skipped in &outcome.skipped {
        let reason = skip_reason(outcome, skipped);
        writeln!(out, "{DOUBTFUL}skipped[{}]{DOUBTFUL:#}: {}", skipped.rule, plain(&reason))?;
    }
    for item in &outcome.checklist {
        let status = style::of_status(item.status);
        writeln!(out, "  {status}{:7}{status:#}  {}", item.status.name(), plain(&item_text(item)))?;
    }
    let style = if outcome.passed() { GOOD } else { BAD };
    writeln!(out, "{style}{}{style:#}: {}", verdict(outcome), plain(&tally(outcome)))
}
