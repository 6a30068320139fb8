//! JUnit XML. A case fails exactly when what it stands for fails the run.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::escape::plain;
use super::places::Places;
use super::{location, tally, text, verdict};
use crate::findings::{Finding, Outcome, Status};
use crate::policy::Level;

const TOOL: &str = "wheelgate";

pub fn write(outcome: &Outcome, places: &Places, out: &mut dyn Write) -> io::Result<()> {
    let mut suite = TestSuite::new(TOOL);
    suite.add_property(("policy", &*plain(outcome.policy.as_deref().unwrap_or("none"))));
    suite.add_property(("allowed", outcome.allowed.to_string().as_str()));
    suite.set_system_out(format!("{}: {}", verdict(outcome), plain(&tally(outcome))));

    let mut is_clean = vec![true; outcome.artifacts.len()];
    for finding in &outcome.findings {
        finding.artifact.iter().chain(&finding.also_in).for_each(|&index| is_clean[index] = false);
        suite.add_test_case(finding_case(outcome, finding, places));
    }
    for skipped in &outcome.skipped {
        skipped.artifact.iter().for_each(|&index| is_clean[index] = false);
        let status = if outcome.strict { Status::Failed } else { Status::Skipped };
        let class = outcome.path(skipped.artifact).unwrap_or(TOOL);
        let name = format!("skipped[{}]: {}", skipped.rule, skipped.reason);
        suite.add_test_case(case(class, &name, status, &skipped.reason));
    }
    for (artifact, _) in outcome.artifacts.iter().zip(is_clean).filter(|(_, is_clean)| *is_clean) {
        suite.add_test_case(case(&artifact.path, "no findings", Status::Passed, ""));
    }
    for item in &outcome.checklist {
        suite.add_test_case(case("checklist", &item.name, item.status, &item.detail));
    }

    let mut report = Report::new(TOOL);
    report.add_test_suite(suite);
    report.serialize(out).map_err(io::Error::other)
}

fn finding_case(outcome: &Outcome, finding: &Finding, places: &Places) -> TestCase {
    let (rule, message) = (finding.rule.name, &finding.problem.message);
    let fails = finding.level == Level::Error || outcome.strict;
    // Viewers merge the cases that share a class and a name.
    let mut case = case(
        location(outcome, finding).as_deref().unwrap_or(TOOL),
        &format!("{}[{rule}]: {message}", finding.level.name()),
        if fails { Status::Failed } else { Status::Passed },
        message,
    );
    let details = format!("{}\n{}", plain(message), text::details(outcome, finding));
    if fails {
        case.status.set_type(rule).set_description(details);
    } else {
        case.set_system_out(details);
    }
    if let Some(place) = places.of_finding(finding) {
        case.extra.insert("file".into(), plain(&place.file).into());
        case.extra.extend(place.line.map(|line| ("line".into(), line.to_string().into())));
    }
    case
}

fn case(class: &str, name: &str, status: Status, message: &str) -> TestCase {
    let mut case = TestCase::new(
        plain(name),
        match status {
            Status::Passed => TestCaseStatus::success(),
            Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Status::Skipped => TestCaseStatus::skipped(),
        },
    );
    case.set_classname(plain(class));
    if status != Status::Passed {
        case.status.set_message(plain(message));
    } else if !message.is_empty() {
        case.set_system_out(plain(message));
    }
    case
}
