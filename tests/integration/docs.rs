//! Keeps the manual true. `WHEELGATE_BLESS=1 cargo test --test integration docs::` rewrites the generated files.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::Workspace;
use wheelgate::policy::Policy;
use wheelgate::rules;

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

fn assert_fresh(path: &str, text: &str) {
    if std::env::var_os("WHEELGATE_BLESS").is_some() {
        fs::write(repository(path), text).unwrap();
    }
    let advice = "run `WHEELGATE_BLESS=1 cargo test --test integration docs::`";
    assert!(read(&repository(path)) == text, "{path} is stale; {advice}");
}

#[test]
fn the_page_of_rules_is_fresh() {
    let mut page = String::from(
        "<!-- Generated from src/rules by `WHEELGATE_BLESS=1 cargo test --test integration docs::`. -->\n\
         # Rules\n\n\
         `wheelgate explain RULE` prints the same text. An **error** is a fact, and fails the run. A \
         **warning** is probably wrong or rests on a guess, and fails it only under `--strict`. A \
         rule that is **off** runs when `--select` names it or [the policy](policy.md) gives it a \
         level.\n\n\
         | Rule | Default | Finds |\n|---|---|---|\n",
    );
    for rule in rules::all() {
        let (name, level) = (rule.name, rule.default.name());
        page += &format!("| [`{name}`](#{name}) | {level} | {} |\n", rule.summary);
    }
    for rule in rules::all() {
        let (name, level) = (rule.name, rule.default.name());
        page += &format!("\n## {name}\n\nDefault: {level}.\n\n{}\n", rule.explanation);
    }
    assert_fresh("docs/rules.md", &page);
}

#[test]
fn the_schema_is_fresh() {
    assert_fresh("wheelgate.schema.json", &Workspace::new("").run("schema").stdout);
}

/// The README and the manual.
fn pages() -> Vec<(PathBuf, String)> {
    let entries = ["", "docs"].into_iter().flat_map(|name| fs::read_dir(repository(name)).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.map(|path| (path.clone(), read(&path))).collect()
}

fn blocks<'p>(page: &'p str, language: &str) -> Vec<&'p str> {
    let opening = format!("```{language}\n");
    page.split(&opening).skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let anchor = |heading: &str| {
        let kept = heading.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
    };
    let mut followed = 0;
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, place) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{path:?} links to {link}");
            let is_there = |line: &str| line.starts_with('#') && anchor(line) == place;
            assert!(place.is_empty() || read(&target).lines().any(is_there), "{path:?}: {link}");
            followed += 1;
        }
    }
    assert!(followed > 50);
}

#[test]
fn every_policy_in_the_manual_loads() {
    let mut loaded = 0;
    for (path, page) in pages() {
        for example in blocks(&page, "toml") {
            // Other tools' settings are held only to TOML's syntax.
            let table: toml::Table = example.parse().unwrap_or_else(|e| panic!("{path:?}: {e}"));
            let tables = ["project", "tool", "build-system"];
            let is_pyproject = tables.iter().any(|key| table.contains_key(*key));
            let name = if is_pyproject { "pyproject.toml" } else { "wheelgate.toml" };
            let policy = Policy::parse(name, example.into(), &rules::names());
            loaded += policy.unwrap_or_else(|error| panic!("{path:?}: {error}")).iter().count();
        }
    }
    assert!(loaded > 10);
}

#[test]
fn the_json_in_the_manual_is_what_check_writes() {
    let workspace = Workspace::new(
        "=== acme-1.0-py3-none-any.whl\n--- acme/__init__.py\nfrom . import config\n\
         --- acme/config.py\nimport yaml\n",
    );
    let mut written = workspace.run("check --format json").json();
    let page = read(&repository("docs/json.md"));
    let shown: serde_json::Value = serde_json::from_str(blocks(&page, "json")[0]).unwrap();
    // The wording is no part of the format.
    for key in ["message", "help"] {
        written["findings"][0][key] = shown["findings"][0][key].clone();
    }
    assert_eq!(written.to_string().replace("\\\\", "/"), shown.to_string());
}
