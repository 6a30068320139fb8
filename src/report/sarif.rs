//! SARIF 2.1.0.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::escape::{self, plain};
use super::places::{FilePlace, Places};
use super::{item_text, place, skip_level, skip_reason, tally, text, verdict};
use crate::findings::{Finding, Outcome, Status};
use crate::member::after_version;
use crate::model::Run;
use crate::policy::Level;
use crate::rules::{self, Rule};

const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn write(outcome: &Outcome, run: &Run, places: &Places, out: &mut dyn Write) -> io::Result<()> {
    let uri = |path: &str| file_uri(places, path);
    let artifacts = outcome.artifacts.iter().map(|artifact| uri(&artifact.path)).collect();
    let policy = outcome.policy.as_deref().map(uri);
    let mut log = Log { outcome, run, places, artifacts, policy, seen: FxHashMap::default() };
    let results = outcome.findings.iter().map(|finding| log.result(finding));
    let results = results.collect::<io::Result<Vec<Value>>>()?;

    let mut sarif_run = json!({
        "tool": {"driver": {
            "name": "wheelgate",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": Vec::from_iter(rules::all().map(descriptor)),
        }},
        "artifacts": Vec::from_iter(log.artifacts.iter().map(|uri| json!({"location": {"uri": uri}}))),
        "invocations": [{
            "executionSuccessful": true,
            "exitCode": u8::from(!outcome.passed()),
            "exitCodeDescription": format!("{}: {}", verdict(outcome), tally(outcome)),
            "toolExecutionNotifications": notifications(outcome),
        }],
        "properties": {
            "policy": outcome.policy,
            "allowed": outcome.allowed,
            "checklist": outcome.checklist,
        },
    });
    // `json!` would copy these.
    sarif_run["results"] = results.into();
    let mut document = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
    });
    document["runs"] = vec![sarif_run].into();
    writeln!(out, "{}", escape::json(&document)?)
}

fn descriptor(rule: &Rule) -> Value {
    let explanation = doubled_braces(rule.explanation);
    json!({
        "id": rule.name,
        "shortDescription": {"text": doubled_braces(rule.summary)},
        "fullDescription": {"text": explanation.split("\n\n").next()},
        "help": {"text": explanation, "markdown": explanation},
        "defaultConfiguration": {
            "enabled": rule.default != Level::Off,
            "level": rule.default.max(Level::Warning),
        },
    })
}

fn notifications(outcome: &Outcome) -> Vec<Value> {
    let skipped = outcome.skipped.iter().map(|skipped| {
        let text = format!("skipped[{}]: {}", skipped.rule, skip_reason(outcome, skipped));
        json!({
            "level": skip_level(outcome),
            "associatedRule": {"id": skipped.rule.name},
            "message": message(&plain(&text)),
        })
    });
    let items = outcome.checklist.iter().map(|item| {
        let level = match item.status {
            Status::Passed => "note",
            Status::Skipped => "warning",
            Status::Failed => "error",
        };
        let text = format!("{}: {}", item.status.name(), item_text(item));
        json!({"level": level, "message": message(&plain(&text))})
    });
    skipped.chain(items).collect()
}

struct Log<'a> {
    outcome: &'a Outcome,
    run: &'a Run,
    places: &'a Places,
    /// URIs.
    artifacts: Vec<String>,
    policy: Option<String>,
    /// How many findings have had each digest.
    seen: FxHashMap<String, usize>,
}

impl Log<'_> {
    fn result(&mut self, finding: &Finding) -> io::Result<Value> {
        let Finding { problem, artifact, .. } = finding;
        let details = text::details(self.outcome, finding)?;
        let member = problem.member.as_deref();
        let mut result = json!({
            "ruleId": finding.rule.name,
            "level": finding.level,
            "message": message(format!("{}\n{details}", plain(&problem.message)).trim_end()),
            "locations": [self.location(*artifact, member, problem.line)],
            "partialFingerprints": {"wheelgate/v1": self.fingerprint(finding)},
            "properties": {
                "artifact": self.outcome.path(*artifact),
                "member": member,
                "subject": problem.subject,
            },
        });
        if !finding.also_at.is_empty() {
            let others = finding.also_at.iter().take(Places::RELATED).enumerate();
            let related = others.map(|(id, other)| {
                let mut location = self.location(*artifact, Some(&other.member), other.line);
                location["id"] = id.into();
                location
            });
            result["relatedLocations"] = related.collect();
        }
        if problem.chain.len() > 1 {
            let steps = problem.chain.iter().map(|step| {
                let member = step.member.as_deref();
                let mut location = self.location(*artifact, member, step.line);
                location["message"] = message(&plain(&step.module));
                json!({"location": location})
            });
            result["codeFlows"] = json!([{"threadFlows": [{"locations": Vec::from_iter(steps)}]}]);
        }
        Ok(result)
    }

    /// The file in the working tree, or else the artifact: hosts refuse a result with no file.
    fn location(
        &mut self,
        artifact: Option<usize>,
        member: Option<&str>,
        line: Option<u32>,
    ) -> Value {
        let found = member.and_then(|name| self.places.of_member(artifact, name, line));
        let uri = match (&found, artifact, &self.policy) {
            (Some(found), ..) => encoded(&found.file),
            (None, None, Some(policy)) => policy.clone(),
            (None, ..) => self.artifacts[artifact.unwrap_or(0)].clone(),
        };
        let mut location = json!({"physicalLocation": {"artifactLocation": {"uri": uri}}});
        if let Some(line) = found.and_then(|found| found.line).filter(|&line| line > 0) {
            location["physicalLocation"]["region"] = json!({"startLine": line});
        }
        if let Some(member) = member {
            location["message"] = message(&plain(&place(member, line)));
        }
        location
    }

    /// The same after lines move, the version changes or the artifacts are put elsewhere.
    fn fingerprint(&mut self, finding: &Finding) -> String {
        let dist = finding.artifact.map(|index| &self.run.distributions[index]);
        let member = dist.zip(finding.problem.member.as_deref());
        let member = member.map(|(dist, member)| dist.installed_path(member).unwrap_or(member));
        let project = dist.map(|dist| dist.name());
        let mut hasher = Sha256::new();
        for part in [Some(finding.rule.name), project, Some(&finding.problem.subject), member] {
            let part = part.unwrap_or_default();
            hasher.update(after_version(part).unwrap_or(part));
            hasher.update([0]);
        }
        let digest: String = hasher.finalize()[..16].iter().map(|b| format!("{b:02x}")).collect();
        let count = self.seen.entry(digest.clone()).or_default();
        *count += 1;
        format!("{digest}:{count}")
    }
}

/// In a message, `[text](target)` is a link.
fn message(text: &str) -> Value {
    json!({"text": doubled_braces(&text.replace("](", "] ("))})
}

/// Single braces would be placeholders.
fn doubled_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn encoded(path: &str) -> String {
    utf8_percent_encode(path, NOT_IN_A_PATH).to_string()
}

fn file_uri(places: &Places, path: &str) -> String {
    match places.files.get(path) {
        Some(FilePlace::InTree(file)) => encoded(file),
        Some(FilePlace::Outside(file)) => {
            url::Url::from_file_path(file).map_or_else(|()| encoded(path), String::from)
        }
        None => encoded(path),
    }
}
