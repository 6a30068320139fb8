//! One self-contained page. Text from an artifact reaches it only as JSON, which the scripts put
//! into text nodes; its Content-Security-Policy admits nothing but this style and this script.

mod graphs;

use std::io;

use base64::Engine;
use serde::Serialize;
use sha2::Digest;

use self::graphs::Share;
use super::profile::Profile;
use super::sizes::{self, Entry};
use crate::findings::Step;
use crate::findings::{Finding, Outcome};
use crate::model::Run;
use crate::policy::Level;
use crate::report::{place, tally};

const TEMPLATE: &str = include_str!("page.html");
const STYLE: &str =
    concat!(include_str!("page.css"), include_str!("treemap.css"), include_str!("graph.css"));
const SCRIPT: &str = concat!(
    "/* dagre\n\n",
    include_str!("vendor/dagre.LICENSE"),
    "*/\n",
    include_str!("vendor/dagre.min.js"),
    "\n/* d3-hierarchy\n\n",
    include_str!("vendor/d3-hierarchy.LICENSE"),
    "*/\n",
    include_str!("vendor/d3-hierarchy.min.js"),
    "\n;(() => {\n\"use strict\";\n",
    include_str!("dom.js"),
    include_str!("view.js"),
    include_str!("findings.js"),
    include_str!("artifact.js"),
    include_str!("treemap.js"),
    include_str!("ownership.js"),
    include_str!("graph.js"),
    include_str!("main.js"),
    "})();\n",
);

#[derive(Serialize)]
struct Data<'a> {
    passed: bool,
    tally: String,
    findings: Vec<Shown<'a>>,
    skipped: Vec<Skipped<'a>>,
    artifacts: Vec<Artifact<'a>>,
    shares: Vec<Share<'a>>,
}

#[derive(Serialize)]
struct Artifact<'a> {
    #[serde(flatten)]
    profile: &'a Profile<'a>,
    admits: String,
    /// A place in [`Data::shares`].
    share: usize,
    tree: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Shown<'a> {
    level: Level,
    rule: &'a str,
    message: &'a str,
    artifacts: Vec<&'a str>,
    member: Option<&'a str>,
    line: Option<u32>,
    excerpt: Option<&'a str>,
    chain: &'a [Step],
    also_at: Vec<String>,
    help: Option<&'a str>,
}

#[derive(Serialize)]
struct Skipped<'a> {
    rule: &'a str,
    artifact: Option<&'a str>,
    reason: &'a str,
}

pub fn render(run: &Run, outcome: &Outcome) -> io::Result<String> {
    let ((shares, places), profiles) =
        rayon::join(|| graphs::shares(run), || Profile::all(run, outcome));
    let artifacts = profiles.iter().zip(places).map(|(profile, share)| Artifact {
        profile,
        share,
        admits: profile.admits(),
        tree: sizes::tree(&profile.dist.artifact.members),
    });
    let skipped = outcome.skipped.iter().map(|skipped| Skipped {
        rule: skipped.rule.name,
        artifact: outcome.path(skipped.artifact),
        reason: &skipped.reason,
    });
    let data = Data {
        passed: outcome.passed(),
        tally: tally(outcome),
        findings: outcome.findings.iter().map(|finding| Shown::new(outcome, finding)).collect(),
        skipped: skipped.collect(),
        artifacts: artifacts.collect(),
        shares,
    };
    // Without a `<`, nothing can end the element that holds it. JSON has one only in strings.
    let data = crate::report::escape::compact_json(&data)?.replace('<', "\\u003c");

    // A browser hashes the text with its line ends made plain.
    let [style, script] = [STYLE, SCRIPT].map(|text| text.replace("\r\n", "\n"));
    let page = TEMPLATE
        .replacen("{{style-hash}}", &hash(&style), 1)
        .replacen("{{script-hash}}", &hash(&script), 1)
        .replacen("{{style}}", &style, 1)
        .replacen("{{script}}", &script, 1);
    // Last, so that nothing in it is taken for a placeholder.
    Ok(page.replacen("{{data}}", &data, 1))
}

fn hash(text: &str) -> String {
    base64::engine::general_purpose::STANDARD.encode(sha2::Sha256::digest(text))
}

impl<'a> Shown<'a> {
    fn new(outcome: &'a Outcome, finding: &'a Finding) -> Self {
        let problem = &finding.problem;
        let artifacts = finding.artifact.iter().chain(&finding.also_in);
        Self {
            level: finding.level,
            rule: finding.rule.name,
            message: &problem.message,
            artifacts: artifacts.filter_map(|&index| outcome.path(Some(index))).collect(),
            member: problem.member.as_deref(),
            line: problem.line,
            excerpt: problem.excerpt.as_deref(),
            chain: &problem.chain,
            also_at: finding.also_at.iter().map(|other| place(&other.member, other.line)).collect(),
            help: problem.help.as_deref(),
        }
    }
}
