//! SARIF 2.1.0.

mod schema;

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use self::schema::*;
use super::escape::{self, plain};
use super::places::{FilePlace, Places};
use super::{item_text, place, skip_level, skip_reason, tally, text, verdict};
use crate::findings::{ArtifactSummary, Finding, Outcome, Status};
use crate::member::after_version;
use crate::model::Run;
use crate::policy::Level;
use crate::rules::{self, Rule};
use crate::words::counted;

const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// GitHub refuses a log with more results, or a result with more steps.
const MOST_RESULTS: usize = 25_000;
const MOST_STEPS: usize = 10_000;

pub fn write(outcome: &Outcome, run: &Run, places: &Places, out: &mut dyn Write) -> io::Result<()> {
    let anchors = outcome.artifacts.iter().map(|artifact| anchor(places, artifact)).collect();
    let policy = outcome.policy.as_deref().map(|path| file_uri(places, path));
    let mut alerts = Alerts { outcome, run, places, anchors, policy, seen: FxHashMap::default() };
    let results = outcome.findings.iter().take(MOST_RESULTS).map(|finding| alerts.of(finding));
    let artifact = |artifact: &ArtifactSummary| Artifact {
        location: ArtifactLocation { uri: file_uri(places, &artifact.path) },
    };
    let rules = rules::all().map(descriptor).collect();
    let run = schema::Run {
        tool: Tool {
            driver: Driver { name: "wheelgate", version: env!("CARGO_PKG_VERSION"), rules },
        },
        artifacts: outcome.artifacts.iter().map(artifact).collect(),
        invocations: [Invocation {
            execution_successful: true,
            exit_code: u8::from(!outcome.passed()),
            exit_code_description: format!("{}: {}", verdict(outcome), tally(outcome)),
            tool_execution_notifications: notifications(outcome),
        }],
        properties: RunProperties {
            policy: outcome.policy.as_deref(),
            allowed: outcome.allowed,
            checklist: &outcome.checklist,
        },
        results: results.collect(),
    };
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    writeln!(out, "{}", escape::json(&Log { schema, version: "2.1.0", runs: [run] })?)
}

fn descriptor(rule: &Rule) -> Descriptor {
    let explanation = doubled_braces(rule.explanation);
    let opening = explanation.split("\n\n").next().unwrap_or_default();
    Descriptor {
        id: rule.name,
        short_description: Message { text: doubled_braces(rule.summary) },
        full_description: Message { text: opening.to_owned() },
        help: Help { text: explanation.clone(), markdown: explanation },
        default_configuration: Configuration {
            enabled: rule.default != Level::Off,
            level: rule.default.max(Level::Warning),
        },
    }
}

fn notifications(outcome: &Outcome) -> Vec<Notification> {
    let note = |level, text: String| Notification {
        level,
        associated_rule: None,
        message: message(&plain(&text)),
    };
    let skipped = outcome.skipped.iter().map(|skipped| {
        let text = format!("skipped[{}]: {}", skipped.rule, skip_reason(outcome, skipped));
        let associated_rule = Some(RuleReference { id: skipped.rule.name });
        Notification { associated_rule, ..note(skip_level(outcome).name(), text) }
    });
    let items = outcome.checklist.iter().map(|item| {
        let level = match item.status {
            Status::Passed => "note",
            Status::Skipped => "warning",
            Status::Failed => "error",
        };
        note(level, format!("{}: {}", item.status.name(), item_text(item)))
    });
    let left_out = outcome.findings.len().saturating_sub(MOST_RESULTS);
    let left_out = (left_out > 0).then(|| {
        let rest = counted(left_out, "more finding");
        note("warning", format!("there is no room here for {rest}; see `--format json`"))
    });
    skipped.chain(items).chain(left_out).collect()
}

/// Where a result points if it has no file in the checkout. An alert lasts only while its path
/// does, so this is the project's configuration, or else the artifact's path without its version.
fn anchor(places: &Places, artifact: &ArtifactSummary) -> String {
    if let Some(file) = places.project_files.get(&artifact.path) {
        return encoded(file);
    }
    let mut uri = file_uri(places, &artifact.path);
    let name = uri.rfind('/').unwrap_or(0);
    let version = format!("-{}", encoded(&artifact.version));
    if let Some(at) = uri[name..].find(&version) {
        uri.replace_range(name + at..name + at + version.len(), "");
    }
    uri
}

struct Alerts<'a> {
    outcome: &'a Outcome,
    run: &'a Run,
    places: &'a Places,
    /// A URI for each artifact.
    anchors: Vec<String>,
    policy: Option<String>,
    /// How many findings have had each digest.
    seen: FxHashMap<String, usize>,
}

impl<'a> Alerts<'a> {
    fn of(&mut self, finding: &'a Finding) -> Alert<'a> {
        let Finding { problem, artifact, .. } = finding;
        let details = text::details(self.outcome, finding);
        let (member, fingerprint) = (problem.member.as_deref(), self.fingerprint(finding));
        let others = finding.also_at.iter().take(Places::RELATED).enumerate();
        let related = others.map(|(id, other)| Location {
            id: Some(id),
            ..self.location(*artifact, Some(&other.member), other.line)
        });
        let steps = problem.chain.iter().take(MOST_STEPS).map(|step| FlowStep {
            location: Location {
                message: Some(message(&plain(&step.module))),
                ..self.location(*artifact, step.member.as_deref(), step.line)
            },
        });
        let flow = || [CodeFlow { thread_flows: [ThreadFlow { locations: steps.collect() }] }];
        Alert {
            rule_id: finding.rule.name,
            level: finding.level,
            message: message(format!("{}\n{details}", plain(&problem.message)).trim_end()),
            locations: [self.location(*artifact, member, problem.line)],
            partial_fingerprints: Fingerprints { own: fingerprint.clone(), line_hash: fingerprint },
            properties: AlertProperties {
                artifact: self.outcome.path(*artifact),
                member,
                subject: &problem.subject,
            },
            related_locations: related.collect(),
            code_flows: (problem.chain.len() > 1).then(flow),
        }
    }

    /// Hosts refuse a result with no file or no line.
    fn location(
        &self,
        artifact: Option<usize>,
        member: Option<&str>,
        line: Option<u32>,
    ) -> Location {
        let found = member.and_then(|name| self.places.of_member(artifact, name, line));
        let uri = match (found, artifact, &self.policy) {
            (Some(found), ..) => encoded(&found.file),
            (None, None, Some(policy)) => policy.clone(),
            (None, ..) => self.anchors[artifact.unwrap_or(0)].clone(),
        };
        let start_line = found.and_then(|found| found.line).unwrap_or(1).max(1);
        Location {
            id: None,
            physical_location: PhysicalLocation {
                artifact_location: ArtifactLocation { uri },
                region: Region { start_line },
            },
            message: member.map(|member| message(&plain(&place(member, line)))),
        }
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
fn message(text: &str) -> Message {
    Message { text: doubled_braces(&text.replace("](", "] (")) }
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
