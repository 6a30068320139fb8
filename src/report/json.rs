//! The JSON report. Its types are apart from the internal ones, since programs depend on them.

use std::io::{self, Write};

use serde::Serialize;

use super::escape;
use crate::findings::{ArtifactSummary, Finding, Item, Outcome, Place};
use crate::policy::Level;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    artifacts: &'a [ArtifactSummary],
    findings: Vec<JsonFinding<'a>>,
    skipped: Vec<JsonSkipped<'a>>,
    #[serde(skip_serializing_if = "<[Item]>::is_empty")]
    checklist: &'a [Item],
    policy: Option<&'a str>,
    source: Option<&'a str>,
    summary: Summary,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    level: Level,
    artifact: Option<&'a str>,
    member: Option<&'a str>,
    line: Option<u32>,
    column: Option<usize>,
    subject: &'a str,
    chain: Vec<&'a str>,
    message: &'a str,
    help: Option<&'a str>,
    also_in: Vec<&'a str>,
    also_at: &'a [Place],
    steps: Vec<JsonStep<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<&'a str>,
}

#[derive(Serialize)]
struct JsonStep<'a> {
    module: &'a str,
    member: Option<&'a str>,
    line: Option<u32>,
}

#[derive(Serialize)]
struct JsonSkipped<'a> {
    rule: &'a str,
    artifact: Option<&'a str>,
    reason: &'a str,
}

#[derive(Serialize)]
struct Summary {
    errors: usize,
    warnings: usize,
    allowed: usize,
}

pub fn write(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let skipped = outcome.skipped.iter();
    let document = Document {
        version: 1,
        artifacts: &outcome.artifacts,
        findings: outcome
            .findings
            .iter()
            .map(|finding| JsonFinding::new(outcome, finding))
            .collect(),
        skipped: skipped
            .map(|skip| JsonSkipped {
                rule: skip.rule.name,
                artifact: outcome.path(skip.artifact),
                reason: &skip.reason,
            })
            .collect(),
        checklist: &outcome.checklist,
        policy: outcome.policy.as_deref(),
        source: outcome.source.as_deref(),
        summary: Summary {
            errors: outcome.count(Level::Error),
            warnings: outcome.count(Level::Warning),
            allowed: outcome.allowed,
        },
    };
    writeln!(out, "{}", escape::json(&document)?)
}

impl<'a> JsonFinding<'a> {
    fn new(outcome: &'a Outcome, finding: &'a Finding) -> Self {
        let problem = &finding.problem;
        let steps = problem.chain.iter();
        Self {
            rule: finding.rule.name,
            level: finding.level,
            artifact: outcome.path(finding.artifact),
            member: problem.member.as_deref(),
            line: problem.line,
            column: problem.column(),
            subject: &problem.subject,
            chain: steps.clone().map(|step| step.module.as_str()).collect(),
            message: &problem.message,
            help: problem.help.as_deref(),
            also_in: finding
                .also_in
                .iter()
                .map(|&other| outcome.artifacts[other].path.as_str())
                .collect(),
            also_at: &finding.also_at,
            steps: steps
                .map(|step| JsonStep {
                    module: &step.module,
                    member: step.member.as_deref(),
                    line: step.line,
                })
                .collect(),
            output: problem.output.as_deref(),
        }
    }
}
