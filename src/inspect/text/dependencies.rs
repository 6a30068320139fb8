//! The table of requirements and imports.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use anstyle::Style;

use super::{Detail, WIDTH, aligned, short, short_path, some_of, wrapped};
use crate::imports::Evidence;
use crate::inspect::Stage;
use crate::inspect::dependencies::{Dependency, Status};
use crate::packaging::normalize;
use crate::policy::Level;
use crate::report::style::{self, BOLD, DIM};

/// How many rows of one status are shown, beside those that are required or have a finding.
const SHOWN: usize = 8;

pub fn write(dependencies: &[Dependency], detail: Detail, out: &mut dyn Write) -> io::Result<()> {
    if dependencies.is_empty() {
        return writeln!(out, "No requirements, and no third-party imports.");
    }
    let (mut rows, mut asides) = (Vec::new(), BTreeMap::<_, Vec<&str>>::new());
    for group in dependencies.chunk_by(|a, b| a.status == b.status) {
        for (index, dependency) in group.iter().enumerate() {
            match aside(dependency, index).filter(|_| !detail.all) {
                Some(reason) => {
                    asides.entry((dependency.status, reason)).or_default().push(&dependency.name)
                }
                None => rows.push(dependency),
            }
        }
    }
    aligned(out, |out| {
        for (index, group) in rows.chunk_by(|a, b| a.status == b.status).enumerate() {
            write!(out, "{BOLD}{}{BOLD:#}\t", title(group[0].status))?;
            match index {
                0 => writeln!(out, "{DIM}{}{DIM:#}", COLUMNS.join("\t"))?,
                _ => writeln!(out, "{}", "\t".repeat(COLUMNS.len() - 1))?,
            }
            group.iter().try_for_each(|dependency| write_row(dependency, out))?;
        }
        Ok(())
    })?;
    let mut flagged = BTreeMap::<_, Vec<&str>>::new();
    for (row, flag) in rows.iter().filter_map(|row| Some((row, row.finding?))) {
        flagged.entry((Reverse(flag.level), flag.rule)).or_default().push(&row.name);
    }
    for ((Reverse(level), rule), names) in flagged {
        let label = format!("{} {}[{rule}]", mark(level), level.name());
        write_note(style::of_level(level), &label, &names, out)?;
    }
    asides.iter().try_for_each(|((status, reason), names)| {
        write_note(DIM, &format!("{}, {reason}", title(*status)), names, out)
    })
}

fn write_note(style: Style, label: &str, names: &[&str], out: &mut dyn Write) -> io::Result<()> {
    let lines = wrapped(&format!("{label}: {}", some_of(names, 12)), WIDTH).join("\n  ");
    writeln!(out, "{style}{label}{style:#}{}", &lines[label.len()..])
}

fn mark(level: Level) -> char {
    if level == Level::Error { '✗' } else { '!' }
}

const COLUMNS: [&str; 4] = ["Provides", "Known from", "Imports", "First at"];

fn title(status: Status) -> &'static str {
    match status {
        Status::Required => "Required",
        Status::Optional => "With an extra",
        Status::Inactive => "Ruled out by its marker",
        Status::Unmatched => "No requirement",
        Status::Missing => "Own, not shipped",
    }
}

/// Why it gets no row of its own, if so. `index` is its place among those of its status.
fn aside(dependency: &Dependency, index: usize) -> Option<&'static str> {
    match dependency.stage() {
        _ if dependency.finding.is_some() || dependency.status == Status::Required => None,
        None => Some("never imported"),
        Some(Stage::Tests) => Some("imported only by tests"),
        Some(Stage::ImportPath) => None,
        Some(_) => (index >= SHOWN).then_some("also imported (--all shows them)"),
    }
}

fn write_row(dependency: &Dependency, out: &mut dyn Write) -> io::Result<()> {
    let owner =
        dependency.known_owner.filter(|owner| normalize(owner) != normalize(&dependency.name));
    let (provides, source) = match (owner, dependency.evidence) {
        (Some(owner), _) => (format!("{DIM}(in {}){DIM:#}", short(owner, 20)), ""),
        (_, Some(evidence)) => (short(&some_of(&dependency.modules, 1), 28), source(evidence)),
        _ if dependency.declared.is_empty() => (String::new(), ""),
        _ => (format!("{DIM}unknown{DIM:#}"), ""),
    };
    let first = dependency.first.as_ref().map(|import| short_path(&import.place(), 38));
    let mark = dependency.finding.map_or(" ".to_owned(), |flag| {
        let style = style::of_level(flag.level);
        format!("{style}{}{style:#}", mark(flag.level))
    });
    let (label, imports) = (label(dependency), imports(dependency));
    writeln!(out, "{mark} {label}\t{provides}\t{source}\t{imports}\t{}", first.unwrap_or_default())
}

fn label(dependency: &Dependency) -> String {
    let written = match dependency.declared[..] {
        [first, ..] if dependency.status != Status::Optional => first.split(';').next(),
        _ => None,
    };
    let name = short(written.unwrap_or(&dependency.name).trim(), 32);
    match (&dependency.only_on, dependency.status) {
        (Some(targets), _) => format!("{name} {DIM}({}){DIM:#}", targets.replace("Python ", "")),
        (_, Status::Optional) => format!("{name} {DIM}[{}]{DIM:#}", some_of(&dependency.extras, 1)),
        _ => name,
    }
}

/// `2 import path, 5 deferred +3`.
fn imports(dependency: &Dependency) -> String {
    let mut counts = dependency.imports.iter();
    let first = counts.by_ref().take(2).map(|(stage, count)| format!("{count} {}", stage.words()));
    let first = first.collect::<Vec<_>>().join(", ");
    match counts.map(|(_, count)| count).sum() {
        _ if first.is_empty() => "none".to_owned(),
        0usize => first,
        more => format!("{first} {DIM}+{more}{DIM:#}"),
    }
}

fn source(evidence: Evidence) -> &'static str {
    match evidence {
        Evidence::Policy => "policy",
        Evidence::Run => "this run",
        Evidence::FindLinks => "--find-links",
        Evidence::Environment => "--env",
        Evidence::Index => "the index",
        Evidence::Table => "table",
        Evidence::Convention => "its name",
    }
}
