//! Workflow commands for GitHub Actions.

use std::io::{self, Write};

use super::escape::plain;
use super::places::{Places, TreePlace};
use super::{concise, item_text, skip_level, skip_reason, text};
use crate::findings::{Outcome, Status};
use crate::policy::Level;

struct Annotation<'a> {
    level: Level,
    title: &'a str,
    place: Option<&'a TreePlace>,
    /// Escaped lines.
    message: String,
}

pub fn write(outcome: &Outcome, places: &Places, out: &mut dyn Write) -> io::Result<()> {
    let mut annotations = Vec::new();
    for finding in &outcome.findings {
        let details = text::details(outcome, finding);
        annotations.push(Annotation {
            level: finding.level,
            title: finding.rule.name,
            place: places.of_finding(finding),
            message: format!("{}\n{details}", plain(&finding.problem.message)),
        });
    }
    annotations.extend(outcome.skipped.iter().map(|skipped| Annotation {
        level: skip_level(outcome),
        title: skipped.rule.name,
        place: None,
        message: format!("skipped: {}", plain(&skip_reason(outcome, skipped))),
    }));
    let failed = outcome.checklist.iter().filter(|item| item.status == Status::Failed);
    annotations.extend(failed.map(|item| Annotation {
        level: Level::Error,
        title: "checklist",
        place: None,
        message: plain(&item_text(item)).into_owned(),
    }));

    // GitHub shows only the first few of a step.
    annotations.sort_by_key(|annotation| std::cmp::Reverse(annotation.level));
    for Annotation { level, title, place, message } in annotations {
        write!(out, "::{} ", level.name())?;
        if let Some(TreePlace { file, line }) = place {
            write!(out, "file={},", property(&plain(file)))?;
            line.map_or(Ok(()), |line| write!(out, "line={line},"))?;
        }
        writeln!(out, "title=wheelgate ({title})::{}", data(message.trim_end()))?;
    }
    concise::write_ending(outcome, out)
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
