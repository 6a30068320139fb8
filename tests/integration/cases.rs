//! Runs the cases in `tests/cases`.

use std::path::Path;

use crate::support::Workspace;
use crate::support::builder::sections;
use rayon::prelude::*;
use wheelgate::rules::{self, Check};

fn case_files() -> Vec<(String, String)> {
    let entries =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap();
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

#[test]
fn cases_give_the_expected_findings_and_no_others() {
    let filter = std::env::var("CASES").unwrap_or_default();
    let files = case_files();
    let chosen = files.iter().filter(|(name, _)| name.contains(&filter));
    let cases: Vec<_> = chosen
        .flat_map(|(name, text)| sections(text, "### ").1.into_iter().map(move |case| (name, case)))
        .collect();
    assert!(!cases.is_empty());
    let failure = |(name, (title, case)): &(&String, (&str, String))| {
        let faults = faults(case);
        (!faults.is_empty()).then(|| format!("{name}: {title}\n  {}", faults.join("\n  ")))
    };
    let failures: Vec<String> = cases.par_iter().filter_map(failure).collect();
    assert!(
        failures.is_empty(),
        "{} of {} cases failed\n\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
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
