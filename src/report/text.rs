//! Findings in the style of a compiler.

use std::io::{self, Write};

use super::escape::plain;
use super::style::{self, BOLD, DIM, GUTTER};
use super::{concise, location, place};
use crate::findings::Step;
use crate::findings::{Finding, Outcome};
use crate::words::listed;

/// A longer chain loses its middle.
const CHAIN_ENDS: usize = 6;

pub fn write(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    for finding in &outcome.findings {
        write_finding(outcome, finding, out)?;
        writeln!(out)?;
    }
    concise::write_ending(outcome, out)
}

fn write_finding(outcome: &Outcome, finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    let level = style::of_level(finding.level);
    writeln!(
        out,
        "{level}{}[{}]{level:#}{BOLD}: {}{BOLD:#}",
        finding.level.name(),
        finding.rule.name,
        plain(&finding.problem.message)
    )?;
    write_details(outcome, finding, out)
}

/// The lines below a finding's heading, escaped and without styles, for other formats to quote.
pub fn details(outcome: &Outcome, finding: &Finding) -> io::Result<String> {
    let mut unstyled = anstream::StripStream::new(Vec::new());
    write_details(outcome, finding, &mut unstyled)?;
    Ok(String::from_utf8_lossy(&unstyled.into_inner()).trim_end().to_owned())
}

fn write_details(outcome: &Outcome, finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    let problem = &finding.problem;
    let margin = " ".repeat(problem.line.map_or(1, |line| line.to_string().len()));
    if let Some(location) = location(outcome, finding) {
        writeln!(out, "{margin}{GUTTER}-->{GUTTER:#} {}", plain(&location))?;
    }
    if let (Some(line), Some(excerpt)) = (problem.line, &problem.excerpt) {
        writeln!(
            out,
            "{margin} {GUTTER}|{GUTTER:#}\n{GUTTER}{line} |{GUTTER:#} {}\n{margin} {GUTTER}|{GUTTER:#}",
            plain(excerpt)
        )?;
    }
    let mut note = |label: &str, lines: Vec<String>| {
        lines.iter().enumerate().try_for_each(|(index, line)| match index {
            0 => writeln!(out, "{margin} {GUTTER}={GUTTER:#} {BOLD}{label}{BOLD:#}: {line}"),
            _ => writeln!(
                out,
                "{margin} {GUTTER}|{GUTTER:#} {:width$}  {line}",
                "",
                width = label.len()
            ),
        })
    };
    let one_line =
        |text: String| if text.is_empty() { Vec::new() } else { vec![plain(&text).into_owned()] };
    let lines = |text: &Option<String>| {
        text.iter().flat_map(|text| text.lines()).map(|line| plain(line).into_owned()).collect()
    };
    note("output", lines(&problem.output))?;
    note("chain", chain(&problem.chain))?;
    note(
        "also at",
        one_line(listed(finding.also_at.iter().map(|other| place(&other.member, other.line)))),
    )?;
    note(
        "also in",
        one_line(listed(finding.also_in.iter().map(|&other| &outcome.artifacts[other].path))),
    )?;
    note("help", one_line(problem.help.clone().unwrap_or_default()))
}

fn chain(steps: &[Step]) -> Vec<String> {
    if steps.len() < 2 {
        return Vec::new();
    }
    let hidden = steps.len().saturating_sub(2 * CHAIN_ENDS + 1);
    let is_shown =
        |index: usize| hidden == 0 || index < CHAIN_ENDS || index >= steps.len() - CHAIN_ENDS;
    let shown =
        || steps.iter().enumerate().filter(|(index, _)| is_shown(*index)).map(|(_, step)| step);
    let place = |step: &Step| {
        plain(&place(step.member.as_ref().unwrap_or(&step.module), step.line)).into_owned()
    };
    let width = shown().map(|step| place(step).chars().count()).max().unwrap_or(0);
    let line = |step: &Step| match step.excerpt.as_deref() {
        Some(excerpt) => {
            format!("{:width$}  {DIM}{}{DIM:#}", place(step), plain(excerpt.trim_start()))
        }
        None => place(step),
    };
    let mut lines: Vec<String> = shown().map(line).collect();
    if hidden > 0 {
        lines.insert(CHAIN_ENDS, format!("... {} more", hidden + 1));
    }
    lines
}
