//! One screen for each artifact.

use std::io::{self, Write};

use super::{WIDTH, dependencies, more, short, short_path, some_of, wrapped};
use crate::archive::limits::show_size;
use crate::findings::Outcome;
use crate::inspect::profile::{EntryPoint, Profile, Startup};
use crate::inspect::sizes::{self, Entry};
use crate::member::Kind;
use crate::report::escape::plain;
use crate::report::style::{BAD, BOLD, DIM, DOUBTFUL, GOOD};
use crate::report::{place, tally, verdict};
use crate::words::counted;

const LABEL: usize = 11;

/// What is asked for beyond one screen.
#[derive(Clone, Copy)]
pub struct Detail {
    pub files: bool,
    /// No list is cut short.
    pub all: bool,
}

impl Detail {
    pub(super) fn most(self, usually: usize) -> usize {
        if self.all { usize::MAX } else { usually }
    }

    fn first_lines(self, mut lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
        const SHOWN: usize = 5;
        let shown = self.most(if lines.len() > SHOWN { SHOWN - 1 } else { SHOWN });
        let mut first: Vec<String> = lines.by_ref().take(shown).collect();
        first.extend((lines.len() > 0).then(|| more(lines.len())));
        first
    }
}

pub fn write_profiles(
    profiles: &[Profile],
    outcome: &Outcome,
    detail: Detail,
    out: &mut dyn Write,
) -> io::Result<()> {
    for profile in profiles {
        write_heading(profile, detail, out)?;
        if profile.readable {
            writeln!(out)?;
            write_facts(profile, detail, out)?;
            writeln!(out)?;
            dependencies::write(&profile.dependencies, detail, out)?;
        }
        if detail.files && profile.readable {
            writeln!(out, "\n{BOLD}Files{BOLD:#}")?;
            write_tree(&sizes::tree(&profile.dist.artifact.members), None, out)?;
        }
        writeln!(out)?;
    }
    write_verdict(outcome, out)
}

pub fn write_verdict(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let style = if outcome.passed() { GOOD } else { BAD };
    let (verdict, tally) = (verdict(outcome), tally(outcome));
    writeln!(out, "`wheelgate check` says {style}{verdict}{style:#}: {}", plain(&tally))
}

fn write_heading(profile: &Profile, detail: Detail, out: &mut dyn Write) -> io::Result<()> {
    let (name, version) = (short(profile.name, WIDTH), short(profile.version, WIDTH));
    writeln!(out, "{BOLD}{name} {version}{BOLD:#}  {DIM}{}{DIM:#}", plain(profile.path))?;
    profile
        .summary
        .iter()
        .try_for_each(|summary| writeln!(out, "{}", short(summary, 2 * WIDTH)))?;
    let problems = profile.problems.iter().map(|problem| format!("{BAD}{}{BAD:#}", plain(problem)));
    field("Damaged", &detail.first_lines(problems), out)
}

fn write_facts(profile: &Profile, detail: Detail, out: &mut dyn Write) -> io::Result<()> {
    let prose = |text: String| wrapped(&text, WIDTH - LABEL);
    let list = |names: Vec<String>| prose(some_of(names, detail.most(12)));
    let is_wheel = profile.kind == Kind::Wheel;
    let or_none = |lines: Vec<String>| match lines.is_empty() && is_wheel {
        true => vec![format!("{DIM}none{DIM:#}")],
        false => lines,
    };
    let owns = profile.owns.iter().map(|owned| match owned.modules {
        1 => owned.name.to_owned(),
        modules => format!("{} ({modules} modules)", owned.name),
    });
    let shares = profile.namespaces.iter().map(|shared| {
        let initializer = if shared.initializer { " (ships its __init__.py)" } else { "" };
        format!("{}{initializer}", shared.name)
    });
    let (scripts, plugins): (Vec<_>, Vec<_>) =
        profile.entry_points.iter().partition(|entry| entry.script);
    let spots = profile.blind_spots.iter().flat_map(|spot| prose(plain(spot).into_owned()));
    let facts = [
        ("Tags", list(profile.tags.clone())),
        ("Python", vec![pythons(profile)]),
        ("Licence", profile.license.iter().map(|text| short(text, WIDTH - LABEL)).collect()),
        (
            "Owns",
            if profile.owns.is_empty() { vec!["no modules".into()] } else { list(owns.collect()) },
        ),
        ("Shares", list(shares.collect())),
        ("Also has", list(profile.also_installs.clone())),
        ("Scripts", detail.first_lines(scripts.into_iter().map(entry_point))),
        ("Plugins", detail.first_lines(plugins.into_iter().map(entry_point))),
        ("Extras", list(profile.extras.to_vec())),
        ("Start-up", or_none(startup(profile, detail))),
        ("Native", or_none(native(profile, detail))),
        (
            "Needs",
            profile.minimum_systems.iter().map(|system| format!("{system} or later")).collect(),
        ),
        ("Size", size(profile)),
        ("Unknown", spots.collect()),
    ];
    facts.iter().try_for_each(|(label, lines)| field(label, lines, out))
}

/// A label with its escaped lines, if there are any.
fn field(label: &str, lines: &[String], out: &mut dyn Write) -> io::Result<()> {
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    let mut filled = lines.iter().filter(|line| !line.is_empty()).zip(labels);
    filled.try_for_each(|(line, label)| writeln!(out, "{BOLD}{label:LABEL$}{BOLD:#}{line}"))
}

fn pythons(profile: &Profile) -> String {
    let stated = profile.requires_python.map_or("no Requires-Python".to_owned(), |text| {
        format!("Requires-Python {}", short(text, 60))
    });
    format!("{} {DIM}({stated}){DIM:#}", profile.admits())
}

fn entry_point(entry: &EntryPoint) -> String {
    let group = if entry.script { String::new() } else { format!("[{}] ", short(entry.group, 40)) };
    format!("{group}{} {DIM}= {}{DIM:#}", short(entry.name, 40), short(entry.value, 60))
}

/// No line that runs is left out, however many there are.
fn startup(profile: &Profile, detail: Detail) -> Vec<String> {
    let (code, folders): (Vec<_>, Vec<_>) = profile.startup.iter().partition(|each| each.runs);
    let line = |each: &Startup| {
        let (at, text) =
            (short(&place(each.member, each.line), 60), short(each.text, detail.most(2 * WIDTH)));
        match each.runs {
            true => format!("{DOUBTFUL}{at} runs{DOUBTFUL:#} {text}"),
            false => format!("{at} adds {text} to sys.path"),
        }
    };
    code.into_iter().map(line).chain(detail.first_lines(folders.into_iter().map(line))).collect()
}

/// Two lines a binary.
fn native(profile: &Profile, detail: Detail) -> Vec<String> {
    const SIZE_WIDTH: usize = 12;
    let binaries = profile.native.iter().map(|binary| {
        let (size, path) = (show_size(binary.size), short_path(binary.member, 56));
        let needs =
            binary.minimum_system.as_deref().into_iter().chain(binary.needs.iter().copied());
        let needs = short(
            &needs.collect::<Vec<_>>().join(", "),
            detail.most(WIDTH - LABEL - SIZE_WIDTH - "needs ".len()),
        );
        let second = if needs.is_empty() {
            needs
        } else {
            format!("\n{:SIZE_WIDTH$}{DIM}needs {needs}{DIM:#}", "")
        };
        format!("{size:>10}  {path}  {DIM}{}{DIM:#}{second}", binary.description)
    });
    detail.first_lines(binaries).iter().flat_map(|both| both.lines()).map(str::to_owned).collect()
}

fn size(profile: &Profile) -> Vec<String> {
    const BAR: u64 = 10;
    let whole = format!(
        "{} {}, {} unpacked in {}",
        show_size(profile.file_size),
        profile.kind.name(),
        show_size(profile.unpacked_size),
        counted(profile.file_count, "file")
    );
    let parts = profile.largest.iter().map(|part| {
        let percent = (part.size * 200 / profile.unpacked_size.max(1)).div_ceil(2);
        let filled = (percent * BAR).div_ceil(100);
        let bar = format!(
            "{}{DIM}{}{DIM:#}",
            "█".repeat(filled as usize),
            "·".repeat((BAR - filled) as usize)
        );
        let (size, path) = (show_size(part.size), short_path(part.path, 60));
        format!("{size:>10}  {bar} {percent:>3}%  {path}{}", file_count(part.files))
    });
    [whole].into_iter().chain(parts).collect()
}

fn file_count(files: usize) -> String {
    if files > 1 { format!("  {DIM}{files} files{DIM:#}") } else { String::new() }
}

/// `rails` is what stands left of these entries; `None` at the top.
fn write_tree(entries: &[Entry], rails: Option<&str>, out: &mut dyn Write) -> io::Result<()> {
    for (index, entry) in entries.iter().enumerate() {
        let (branch, rail) = match rails {
            None => ("", ""),
            Some(_) if index + 1 == entries.len() => ("└─ ", "   "),
            Some(_) => ("├─ ", "│  "),
        };
        let (rails, size) = (rails.unwrap_or_default(), show_size(entry.size));
        let (name, count) = (plain(entry.name), file_count(entry.files));
        writeln!(out, "{size:>10}  {DIM}{rails}{branch}{DIM:#}{name}{count}")?;
        write_tree(&entry.children, Some(&format!("{rails}{rail}")), out)?;
    }
    Ok(())
}
