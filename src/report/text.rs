//! Findings in the style of a compiler.

use std::io::{self, Write};
use std::ops::Range;

use annotate_snippets::{
    AnnotationKind, Element, Group, Level as Label, Origin, Renderer, Snippet,
};

use super::escape::plain;
use super::style::{self, DIM};
use super::{concise, location, place};
use crate::findings::{Finding, Outcome, Problem, Step};
use crate::policy::Level;
use crate::words::listed;

/// A longer chain loses its middle.
const CHAIN_ENDS: usize = 6;

pub fn write(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let renderer = Renderer::styled().error(style::BAD).warning(style::DOUBTFUL);
    for finding in &outcome.findings {
        let title = label(finding).primary_title(plain(&finding.problem.message));
        let group = Group::with_title(title.id(finding.rule.name));
        writeln!(out, "{}\n", renderer.render(&[group.elements(elements(outcome, finding))]))?;
    }
    concise::write_ending(outcome, out)
}

/// The lines below a finding's heading, escaped and without styles, for other formats to quote.
pub fn details(outcome: &Outcome, finding: &Finding) -> String {
    let group = Group::with_level(label(finding)).elements(elements(outcome, finding));
    anstream::adapter::strip_str(Renderer::plain().render(&[group]).trim_end()).to_string()
}

fn label(finding: &Finding) -> Label<'static> {
    if finding.level == Level::Error { Label::ERROR } else { Label::WARNING }
}

fn elements<'f>(outcome: &Outcome, finding: &'f Finding) -> Vec<Element<'f>> {
    let problem = &finding.problem;
    let mut elements = Vec::from_iter(source(outcome, finding));
    let escaped = |text: &str| plain(text).into_owned();
    let output: Vec<String> =
        problem.output.iter().flat_map(|it| it.lines()).map(escaped).collect();
    let also_at = listed(finding.also_at.iter().map(|other| place(&other.member, other.line)));
    let also_in = listed(finding.also_in.iter().map(|&other| &outcome.artifacts[other].path));
    let notes = [
        ("output", output.join("\n")),
        ("chain", chain(&problem.chain)),
        ("also at", escaped(&also_at)),
        ("also in", escaped(&also_in)),
        ("help", escaped(problem.help.as_deref().unwrap_or_default())),
    ];
    let notes = notes.into_iter().filter(|(_, text)| !text.is_empty());
    elements.extend(notes.map(|(name, text)| Label::NOTE.with_name(name).message(text).into()));
    elements
}

/// The finding's place, above its line with the name underlined.
fn source<'f>(outcome: &Outcome, finding: &'f Finding) -> Option<Element<'f>> {
    let problem = &finding.problem;
    let location = plain(&location(outcome, finding)?).into_owned();
    let (Some(line), Some(excerpt)) = (problem.line, &problem.excerpt) else {
        return Some(Origin::path(location).into());
    };
    // The renderer counts a tab as one column, and shows it as spaces.
    let (indent, code) = excerpt.split_at(excerpt.len() - excerpt.trim_start_matches('\t').len());
    let shown = format!("{indent}{}", plain(code));
    let underline = span_in(&shown, problem).map(|span| AnnotationKind::Primary.span(span));
    // With an underline, it adds the line and the column itself.
    let path = location.strip_suffix(&format!(":{line}")).filter(|_| underline.is_some());
    let snippet = Snippet::source(shown).path(path.unwrap_or(&location).to_owned());
    Some(snippet.line_start(line as usize).fold(false).annotations(underline).into())
}

/// Where the name is once its line has been masked and escaped, which must be done to the whole.
fn span_in(shown: &str, problem: &Problem) -> Option<Range<usize>> {
    let (excerpt, span) = (problem.excerpt.as_ref()?, problem.span.clone()?);
    let name = excerpt.get(span.clone())?;
    let (start, _) = shown.match_indices(name).nth(excerpt[..span.start].matches(name).count())?;
    Some(start..start + name.len())
}

/// As in a traceback: outermost first, each place above its line of source.
fn chain(steps: &[Step]) -> String {
    if steps.len() < 2 {
        return String::new();
    }
    let frame = |step: &Step| {
        let place = place(step.member.as_ref().unwrap_or(&step.module), step.line);
        let source = step.excerpt.iter().map(|it| format!("\n  {DIM}{}{DIM:#}", plain(it.trim())));
        format!("{}{}", plain(&place), source.collect::<String>())
    };
    let frames: Vec<String> = match steps.len().saturating_sub(2 * CHAIN_ENDS) {
        0 | 1 => steps.iter().map(frame).collect(),
        hidden => {
            let (first, last) = (&steps[..CHAIN_ENDS], &steps[CHAIN_ENDS + hidden..]);
            let first = first.iter().map(frame).chain([format!("... {hidden} more")]);
            first.chain(last.iter().map(frame)).collect()
        }
    };
    frames.join("\n")
}
