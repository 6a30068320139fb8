//! Each format, through the binary.

use crate::support::{Ran, Workspace};
use clap::ValueEnum;
use serde_json::{Value, json};
use wheelgate::findings::{ArtifactSummary, Finding, Item, Outcome, Skipped, Status};
use wheelgate::findings::{Problem, Step};
use wheelgate::load::{Input, Loaded, ReadPlan, Surroundings};
use wheelgate::member::Kind;
use wheelgate::model::Run;
use wheelgate::policy::{Level, Policy};
use wheelgate::report::{self, Format};
use wheelgate::rules::{self};

const WHEEL: &str = "\
=== acme-1.0-py3-none-any.whl
Requires-Dist: requests>=2
--- acme/__init__.py
from . import config
--- acme/config.py
import os
import yaml
";

/// A workspace with two projects that each have an `acme/config.py`.
const CHECKOUT: &str = "\
=== packages/a/pyproject.toml
[project]
name = 'another'
=== packages/a/src/acme/config.py
import os
import yaml
=== packages/the acme/pyproject.toml
[project]
name = 'Acme'
dependencies = [
  'requests >= 2',
]
[tool.setuptools]
package-dir = {'' = 'code'}
=== packages/the acme/code/acme/__init__.py
from . import config
=== packages/the acme/code/acme/config.py
import os
import yaml
";

fn formats() -> impl Iterator<Item = (Format, String)> {
    let name = |format: &Format| format.to_possible_value().unwrap().get_name().to_owned();
    Format::value_variants().iter().map(move |format| (*format, name(format)))
}

fn commands(ran: &Ran) -> Vec<&str> {
    let lines = ran.stdout.lines().filter_map(|line| line.strip_prefix("::"));
    lines.map(|line| line.split_once("::").unwrap().0).collect()
}

#[test]
fn the_format_never_changes_the_exit_code() {
    let workspace = Workspace::new(WHEEL);
    for (_, format) in formats() {
        for (arguments, code) in [
            ("", 1),
            ("--output report", 1),
            ("--ignore undeclared-import", 0),
            ("--ignore undeclared-import --strict", 1),
            ("missing", 2),
        ] {
            let ran = workspace.run(&format!("check --format {format} {arguments}"));
            assert_eq!(ran.code, code, "{format} {arguments}: {}", ran.stderr);
        }
    }
}

#[test]
fn text_underlines_the_name_and_reads_like_a_traceback() {
    let workspace = Workspace::new(&WHEEL.replace("import yaml", "if True:\n\timport os, yaml"));
    insta::assert_snapshot!(workspace.run("check --select undeclared-import").stdout, @r"
    error[undeclared-import]: `import acme` needs `yaml`, which no requirement provides
     --> dist/acme-1.0-py3-none-any.whl: acme/config.py:3:13
      |
    3 |     import os, yaml
      |                ^^^^
      |
      = chain: acme/__init__.py:1
                 from . import config
               acme/config.py:3
                 import os, yaml
      = help: add `PyYAML` to [project] dependencies, even if another requirement brings it today

    failed: 1 artifact, 1 error, 0 warnings (no policy)
    ");
    let json: Value = serde_json::from_str(&workspace.run("check --format json").stdout).unwrap();
    assert_eq!(json["findings"][0]["column"], 13);
}

/// An outcome with one of everything, each with its own mark in it.
fn outcome(mark: impl Fn(&str) -> String) -> Outcome {
    let step = |name| Step { module: mark(name), member: None, line: None, excerpt: None };
    let mut problem = Problem::new(mark("subject"), mark("message")).help(mark("help"));
    problem = problem.member(mark("member")).line(3, mark("excerpt"));
    problem = problem.chain(vec![step("importer"), step("imported")]);
    problem.output = Some(format!("{}\n{}", mark("traceback"), mark("exception")));
    let item = |name, status| Item { name: mark(name), status, detail: mark("detail") };
    let (name, version) = (mark("name"), mark("version"));
    Outcome {
        artifacts: vec![ArtifactSummary { path: mark("path"), kind: Kind::Wheel, name, version }],
        findings: vec![Finding {
            rule: rules::find("missing-module").unwrap(),
            level: Level::Error,
            artifact: Some(0),
            also_in: Vec::new(),
            problem,
            also_at: Vec::new(),
        }],
        skipped: vec![Skipped {
            artifact: Some(0),
            rule: rules::find("tag-mismatch").unwrap(),
            reason: mark("reason"),
        }],
        policy: Some(mark("policy")),
        source: Some(mark("source")),
        allowed: 4711,
        checklist: vec![
            item("good", Status::Passed),
            item("bad", Status::Failed),
            item("untried", Status::Skipped),
        ],
        strict: false,
    }
}

fn render(outcome: &Outcome, format: Format) -> String {
    let workspace = Workspace::new(WHEEL);
    let path = workspace.path("dist/acme-1.0-py3-none-any.whl");
    let inputs = [Input::recognize(&path).unwrap()];
    let (policy, surroundings) = (Policy::default(), Surroundings::default());
    let loaded = Loaded::read(&inputs, ReadPlan::LISTING, &surroundings, &|_| {}).unwrap();
    let run = Run::new(loaded, policy);
    let mut out = Vec::new();
    report::write(outcome, &run, &wheelgate::checkout::places(outcome, &run), format, &mut out)
        .unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn every_format_shows_the_whole_outcome() {
    let outcome = outcome(|word| format!("the-{word}"));
    let words = "message member path importer imported traceback exception reason policy good bad \
                 untried detail";
    for (format, name) in formats() {
        let report = render(&outcome, format);
        for word in words.split(' ').map(|word| format!("the-{word}")).chain(["4711".to_owned()]) {
            assert!(report.contains(&word), "{name} lacks {word}:\n{report}");
        }
    }
}

#[test]
fn text_from_an_artifact_stays_text() {
    let mark = "::stop::\n::stop::\r\x1b[2J\u{9b}\u{ffff}##[stop]\n<stop>[a](b) ]]> ``` %0A";
    let outcome = outcome(|_| mark.to_owned());
    for (format, name) in formats() {
        let report = render(&outcome, format);
        for active in ["\r", "\x1b[2J", "\u{9b}", "\u{ffff}", "##[stop"] {
            assert!(!report.contains(active), "{name} has {active:?}:\n{report}");
        }
        let unstyled = anstream::adapter::strip_str(&report).to_string();
        assert!(unstyled.lines().all(|line| !line.trim().starts_with("::stop")), "{unstyled}");
    }
    assert!(!render(&outcome, Format::Junit).contains("<stop>"));
    assert!(render(&outcome, Format::Github).contains("%250A"));
    let page = render(&outcome, Format::Markdown);
    let mut prose = page.lines().filter(|line| !line.starts_with("    "));
    assert!(prose.all(|line| !line.contains("<stop>") && !line.contains("[a](b)")), "{page}");
    let json: Value = serde_json::from_str(&render(&outcome, Format::Json)).unwrap();
    assert_eq!(json["findings"][0]["message"], mark);
}

#[test]
fn annotations_point_into_the_right_project_from_any_folder() {
    let workspace = Workspace::new(&format!("{WHEEL}{CHECKOUT}"));
    let mut command = workspace.command();
    command.current_dir(workspace.path("packages")).args(["check", "../dist", "--format=github"]);
    assert_eq!(
        commands(&Ran::of(&mut command)),
        [
            "error file=packages/the acme/code/acme/config.py,line=2,title=wheelgate (undeclared-import)",
            "warning file=packages/the acme/pyproject.toml,line=4,title=wheelgate (unused-requirement)",
        ]
    );
}

#[test]
fn an_annotation_names_no_line_that_has_changed_and_no_file_that_is_absent() {
    let workspace = Workspace::new(&format!("{WHEEL}=== src/acme/config.py\nimport yaml\n"));
    assert_eq!(
        commands(&workspace.run("check --format github")),
        [
            "error file=src/acme/config.py,title=wheelgate (undeclared-import)",
            "warning title=wheelgate (unused-requirement)",
        ]
    );
}

#[test]
fn a_file_name_cannot_add_a_property() {
    let file = "tests/a,line=9%.py\n";
    let workspace = Workspace::new(&format!("{WHEEL}--- {file}=== {file}"));
    assert_eq!(
        commands(&workspace.run("check --format github --select leaked-content")),
        ["error file=tests/a%2Cline=9%25.py,title=wheelgate (leaked-content)"]
    );
}

#[test]
fn the_job_summary_is_added_to_and_kept_within_the_limit() {
    let workspace = Workspace::new(WHEEL);
    let run = |summary: &str| {
        let mut command = workspace.command();
        Ran::of(command.args(["check", "--format=github"]).env("GITHUB_STEP_SUMMARY", summary))
    };
    let summary = || std::fs::read_to_string(workspace.path("summary")).unwrap();
    workspace.write("summary", "earlier\n");
    run("summary");
    assert_eq!(
        summary(),
        format!("earlier\n\n{}", workspace.run("check --format markdown").stdout)
    );

    workspace.write("summary", "x".repeat(1_000_000));
    run("summary");
    assert!(summary().ends_with("no room here for 2 more findings; see the log.\n"));

    let unwritable = run("dist");
    assert_eq!(unwritable.code, 1);
    assert!(unwritable.stderr.starts_with("warning: cannot write the job summary"));
}

fn sarif_results(text: &str) -> Vec<Value> {
    let log = Workspace::new(text).run("check --format sarif").json();
    log["runs"][0]["results"].as_array().unwrap().clone()
}

#[test]
fn sarif_points_at_the_source_or_else_the_artifact() {
    let place = |result: &Value| result["locations"][0]["physicalLocation"].clone();
    let results = sarif_results(&format!("{WHEEL}{CHECKOUT}"));
    let uri = "packages/the%20acme/code/acme/config.py";
    let expected = json!({"artifactLocation": {"uri": uri}, "region": {"startLine": 2}});
    assert_eq!(place(&results[0]), expected);
    let steps = &results[0]["codeFlows"][0]["threadFlows"][0]["locations"];
    assert_eq!(steps[1]["location"]["physicalLocation"], expected);
    assert_eq!(
        place(&sarif_results(WHEEL)[0]),
        json!({"artifactLocation": {"uri": "dist/acme-py3-none-any.whl"}, "region": {"startLine": 1}})
    );
    let configured = format!("{WHEEL}=== pyproject.toml\n[project]\nname = 'acme'\n");
    assert_eq!(place(&sarif_results(&configured)[0])["artifactLocation"]["uri"], "pyproject.toml");
}

#[test]
fn sarif_has_no_more_results_than_github_takes() {
    let mut outcome = outcome(str::to_owned);
    let rule = outcome.findings[0].rule;
    outcome.findings.resize_with(25_002, || Finding {
        rule,
        level: Level::Warning,
        artifact: Some(0),
        also_in: Vec::new(),
        problem: Problem::default(),
        also_at: Vec::new(),
    });
    let log = render(&outcome, Format::Sarif);
    assert_eq!(log.matches("ruleId").count(), 25_000);
    assert!(log.contains("no room here for 2 more findings"));
}

#[test]
fn fingerprints_outlast_a_new_version_and_moved_lines() {
    let fingerprints = |text: &str| {
        Vec::from_iter(sarif_results(text).iter().map(|it| it["partialFingerprints"].clone()))
    };
    let before = fingerprints(WHEEL);
    assert_ne!(before[0], before[1]);
    assert!(before[0]["primaryLocationLineHash"].is_string());
    assert_eq!(fingerprints(&WHEEL.replace("1.0", "2.0").replace("import os\n", "")), before);
    assert_ne!(fingerprints(&WHEEL.replace("yaml", "numpy"))[0], before[0]);
}

#[test]
fn junit_fails_what_fails_the_run() {
    let clean = "=== other-1.0-py3-none-any.whl\n--- other.py\n";
    let workspace = Workspace::new(&format!("{WHEEL}{clean}{CHECKOUT}"));
    let report = workspace.run("check --format junit").stdout;
    assert!(report.contains(r#"tests="3""#) && report.contains(r#"failures="1""#), "{report}");
    assert!(report.contains(r#"file="packages/the acme/code/acme/config.py" line="2""#));
    assert!(workspace.run("check --format junit --strict").stdout.contains(r#"failures="2""#));
}

#[test]
fn ten_thousand_findings_are_all_written() {
    let mut many = outcome(str::to_owned);
    let first = many.findings.remove(0);
    many.findings.extend((0..10_000).map(|index| Finding {
        problem: Problem { message: format!("nr{index}."), ..first.problem.clone() },
        also_in: Vec::new(),
        also_at: Vec::new(),
        ..first
    }));
    for (format, name) in formats() {
        let report = render(&many, format);
        let numbers = report.split("nr").filter_map(|rest| rest.split_once('.')?.0.parse().ok());
        assert_eq!(numbers.collect::<std::collections::BTreeSet<u32>>().len(), 10_000, "{name}");
    }
}
