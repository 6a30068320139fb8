//! Runs the cases in `tests/cases`. `ci/name_cases.rs` makes a test of each.

use std::path::{Path, PathBuf};

use crate::support::Workspace;
use crate::support::builder::sections;
use wheelgate::rules::{self, Check};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")
}

fn case_files() -> Vec<(String, String)> {
    let entries = std::fs::read_dir(folder()).unwrap();
    let paths = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "txt"));
    paths
        .map(|path| {
            (
                path.file_stem().unwrap().to_str().unwrap().to_owned(),
                std::fs::read_to_string(path).unwrap(),
            )
        })
        .collect()
}

fn directives<'c>(case: &'c str, name: &'c str) -> impl Iterator<Item = &'c str> {
    case.lines()
        .take_while(|line| !line.starts_with("=== "))
        .filter_map(move |line| line.strip_prefix(name)?.strip_prefix(": "))
}

/// What is wrong with the result of a case.
fn faults(case: &str) -> Vec<String> {
    let workspace = Workspace::new(case);
    let command = directives(case, "command").next().unwrap_or("check");
    let arguments = format!("{command} {}", directives(case, "args").collect::<Vec<_>>().join(" "));
    let ran = workspace.run(&format!("{arguments} --format json"));
    if !matches!(ran.code, 0 | 1) {
        return vec![format!("exit {}: {}", ran.code, ran.stderr)];
    }
    let mut found = ran.findings();
    let mut faults = Vec::new();
    if (ran.code == 1) != found.iter().any(|finding| finding.starts_with("error"))
        && !arguments.contains("--strict")
    {
        faults.push(format!("exit {} disagrees with the findings", ran.code));
    }
    for expected in directives(case, "expect") {
        let is_it = |finding: &String| {
            finding
                .strip_prefix(expected)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', ':']))
        };
        match found.iter().position(is_it) {
            Some(index) => drop(found.remove(index)),
            None => faults.push(format!("missing: {expected}")),
        }
    }
    faults.extend(found.iter().map(|finding| format!("stray: {finding}")));
    let text = workspace.run(&arguments).stdout;
    faults.extend(
        directives(case, "says")
            .filter(|words| !text.contains(words))
            .map(|words| format!("does not say: {words}")),
    );
    faults.extend(
        directives(case, "never says")
            .filter(|words| text.contains(words) || ran.stdout.contains(words))
            .map(|words| format!("says: {words}")),
    );
    if !faults.is_empty() {
        faults.push(text);
    }
    faults
}

/// A case must give the expected findings and no others.
fn run(file: &str, index: usize) {
    let text = std::fs::read_to_string(folder().join(format!("{file}.txt"))).unwrap();
    let (title, case) = &sections(&text, "### ").1[index];
    let faults = faults(case);
    assert!(faults.is_empty(), "{file}: {title}\n  {}", faults.join("\n  "));
}

include!(concat!(env!("OUT_DIR"), "/cases.rs"));

#[test]
fn each_case_is_a_test() {
    let cases: usize = case_files().iter().map(|(_, text)| sections(text, "### ").1.len()).sum();
    assert_eq!(NAMED, cases, "touch ci/name_cases.rs");
}

#[test]
fn each_rule_of_check_has_a_broken_and_a_repaired_case() {
    let files = case_files();
    for rule in rules::all().filter(|rule| !matches!(rule.check, Check::Elsewhere)) {
        let (_, text) = files
            .iter()
            .find(|(name, _)| name == rule.name)
            .unwrap_or_else(|| panic!("{} has no cases", rule.name));
        let cases = sections(text, "### ").1;
        let triggers = |case: &str| {
            directives(case, "expect").any(|expected| expected.split(' ').nth(1) == Some(rule.name))
        };
        assert!(cases.iter().any(|(_, case)| triggers(case)), "{} has no broken case", rule.name);
        assert!(
            cases.iter().any(|(_, case)| !triggers(case)),
            "{} has no repaired case",
            rule.name
        );
    }
}
