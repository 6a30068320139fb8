//! Lines of the checklist, whose status follows from what the judge makes of their problems.

use crate::findings::{Finding, FindingCollector, Item, Status};
use crate::policy::Level;
use crate::rules::{Report, Rule};

pub fn item(name: impl Into<String>, status: Status, detail: impl Into<String>) -> Item {
    Item { name: name.into(), status, detail: detail.into() }
}

/// An item that is being worked on.
#[derive(Default)]
pub struct Entry {
    /// The level and message of each finding.
    findings: Vec<(Level, String)>,
    has_allowed: bool,
}

impl Entry {
    /// Gives the judge what a rule says. The rule must be on.
    pub fn add(&mut self, judge: &mut FindingCollector<'_>, rule: &'static Rule, report: Report) {
        let (before, problems) = (judge.occurrences().len(), report.problems.len());
        judge.add(rule, None, report);
        let reported = &judge.occurrences()[before..];
        self.has_allowed |= reported.len() < problems;
        reported.iter().for_each(|finding| self.note(finding));
    }

    fn note(&mut self, finding: &Finding) {
        let noted = (finding.level, finding.problem.message.clone());
        if !self.findings.contains(&noted) {
            self.findings.push(noted);
        }
    }

    /// `done` says what holds if nothing was found.
    pub fn finish(self, name: impl Into<String>, done: impl Into<String>, strict: bool) -> Item {
        let Some((level, message)) = self.findings.iter().rev().max_by_key(|(level, _)| level)
        else {
            return match self.has_allowed {
                true => item(name, Status::Skipped, "it fails in a way that the policy allows"),
                false => item(name, Status::Passed, done),
            };
        };
        let more = match self.findings.len() {
            1 => String::new(),
            count => format!(" (and {} more)", count - 1),
        };
        match *level == Level::Error || strict {
            true => item(name, Status::Failed, format!("{message}{more}")),
            false => item(name, Status::Passed, format!("with a warning: {message}{more}")),
        }
    }
}
