//! A diff as text or Markdown.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use clap::ValueEnum;

use super::outline::{self, Line, Section, Sign, resized};
use super::patch::Patch;
use super::{Comparison, Diff, Gate};
use crate::inspect::text::{self, aligned, short};
use crate::report::escape::{markdown, plain};
use crate::report::style::{BAD, BOLD, DIM, GOOD};
use crate::words::listed;

/// How many lines with one sign a section shows, unless all are asked for.
const SHOWN: usize = 12;

/// How the parts of a diff are written. It escapes all that it is given.
pub trait Markup {
    fn heading(&self, title: &str, out: &mut dyn Write) -> io::Result<()>;
    fn remark(&self, text: &str, out: &mut dyn Write) -> io::Result<()>;
    /// Each group of lines comes with how many more there are like it.
    fn list(&self, section: &Section, groups: &[Group], out: &mut dyn Write) -> io::Result<()>;
    fn patch(&self, patch: &Patch, out: &mut dyn Write) -> io::Result<()>;
    fn verdict(&self, passed: bool, text: &str, out: &mut dyn Write) -> io::Result<()>;
}

type Group<'s> = (&'s [Line], usize);

pub fn write(
    diff: &Diff,
    markup: &dyn Markup,
    in_full: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let list = |section: &Section, out: &mut dyn Write| {
        let groups = section.groups().map(|lines| {
            let shown = if in_full || lines.len() <= SHOWN + 1 { lines.len() } else { SHOWN };
            (&lines[..shown], lines.len() - shown)
        });
        markup.list(section, &groups.collect::<Vec<_>>(), out)
    };
    for project in diff.comparisons.chunk_by(|a, b| a.new.name == b.new.name) {
        let mut shown: Vec<Section> = Vec::new();
        let mut patched: Vec<&Patch> = Vec::new();
        for comparison in project {
            write_heading(comparison, markup, out)?;
            let sections = outline::sections(comparison);
            if sections.is_empty() {
                markup.remark("No differences.", out)?;
            }
            let (repeated, fresh): (Vec<_>, Vec<_>) =
                sections.into_iter().partition(|section| shown.contains(section));
            if !repeated.is_empty() {
                let titles: Vec<&str> = repeated.iter().map(|section| section.title).collect();
                markup.remark(&format!("As above: {}.", titles.join(", ")), out)?;
            }
            fresh.iter().try_for_each(|section| list(section, out))?;
            shown.extend(fresh);
            let mut patches: Vec<&Patch> = comparison.patches.iter().flatten().collect();
            patches.retain(|patch| !patched.contains(patch));
            patches.iter().try_for_each(|patch| markup.patch(patch, out))?;
            patched.extend(patches);
            writeln!(out)?;
        }
    }
    for (heading, section) in
        [("Lost", outline::losses(diff)), ("Not compared", outline::unpaired(diff))]
    {
        let Some(section) = section else { continue };
        markup.heading(heading, out)?;
        list(&section, out)?;
        writeln!(out)?;
    }
    diff.fail_on.iter().try_for_each(|&gate| write_verdict(diff, gate, markup, out))
}

fn write_heading(
    comparison: &Comparison,
    markup: &dyn Markup,
    out: &mut dyn Write,
) -> io::Result<()> {
    let Comparison { old, new, .. } = comparison;
    let renamed = if old.name == new.name { String::new() } else { format!("{} ", new.name) };
    markup.heading(&format!("{} {} → {renamed}{}", old.name, old.version, new.version), out)?;
    markup.remark(&format!("old: {}", old.path), out)?;
    markup.remark(&format!("new: {}", new.path), out)?;
    let size = match old.kind == new.kind {
        true => format!(
            "size: {}, unpacked {}",
            resized(old.file_size, new.file_size),
            resized(old.unpacked_size, new.unpacked_size)
        ),
        false => "note: of a wheel and an sdist, only the files they install are compared".into(),
    };
    markup.remark(&size, out)?;
    for (label, side) in [("old", old), ("new", new)] {
        for spot in &side.blind_spots {
            markup.remark(&format!("note on the {label}: {spot}"), out)?;
        }
    }
    Ok(())
}

fn write_verdict(
    diff: &Diff,
    gate: Gate,
    markup: &dyn Markup,
    out: &mut dyn Write,
) -> io::Result<()> {
    let name =
        gate.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
    let unparsed = diff.unparsed(gate);
    match &Vec::from_iter(diff.offenders(gate))[..] {
        [] if !unparsed.is_empty() => {
            let why = format!("{name} cannot be checked: {} cannot be parsed", listed(unparsed));
            markup.verdict(false, &why, out)
        }
        [] => markup.verdict(true, &format!("no {name}"), out),
        names => markup.verdict(false, &format!("{name}: {}", listed(names)), out),
    }
}

fn verdict(passed: bool) -> &'static str {
    if passed { "passed" } else { "failed" }
}

pub struct Terminal;

impl Markup for Terminal {
    fn heading(&self, title: &str, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{BOLD}{}{BOLD:#}", plain(title))
    }

    fn remark(&self, text: &str, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", plain(text))
    }

    fn list(&self, section: &Section, groups: &[Group], out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "\n{BOLD}{}{BOLD:#}  {DIM}{}{DIM:#}", section.title, section.tally())?;
        groups.iter().try_for_each(|(lines, more)| {
            aligned(out, |out| lines.iter().try_for_each(|line| write_line(line, out)))?;
            match more {
                0 => Ok(()),
                _ => writeln!(out, "    {}", text::more(*more)),
            }
        })
    }

    fn patch(&self, patch: &Patch, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "\n{BOLD}=== {}{BOLD:#}", plain(&patch.path))?;
        patch.omitted.iter().try_for_each(|why| writeln!(out, "not shown: {why}"))?;
        patch.lines.iter().try_for_each(|line| {
            let style = match line.chars().next() {
                Some('-') => AnsiColor::Red.on_default(),
                Some('+') => AnsiColor::Green.on_default(),
                Some('@') => DIM,
                _ => Style::new(),
            };
            writeln!(out, "{style}{}{style:#}", plain(line))
        })
    }

    fn verdict(&self, passed: bool, text: &str, out: &mut dyn Write) -> io::Result<()> {
        let style = if passed { GOOD } else { BAD };
        writeln!(out, "{style}{}{style:#}: {}", verdict(passed), plain(text))
    }
}

fn write_line(line: &Line, out: &mut dyn Write) -> io::Result<()> {
    const LONGEST: usize = 300;
    let (mark, colour) = match line.sign {
        Sign::Removed => ('-', AnsiColor::Red),
        Sign::Added => ('+', AnsiColor::Green),
        Sign::Changed => ('~', AnsiColor::Yellow),
        Sign::Unlisted => ('?', AnsiColor::Yellow),
    };
    let style: Style = colour.on_default();
    write!(out, "  {style}{mark} {}{style:#}", short(&line.text, LONGEST))?;
    line.now.iter().try_for_each(|now| write!(out, "\t→ {}", short(now, LONGEST)))?;
    match line.note.as_str() {
        "" => writeln!(out),
        note => writeln!(out, "\t{DIM}{}{DIM:#}", plain(note)),
    }
}

pub struct Markdown;

impl Markup for Markdown {
    fn heading(&self, title: &str, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "## {}\n", markdown(title))
    }

    fn remark(&self, text: &str, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "- {}", markdown(text))
    }

    fn list(&self, section: &Section, groups: &[Group], out: &mut dyn Write) -> io::Result<()> {
        let code = |text: &String| markdown(&format!("`{text}`"));
        writeln!(out, "\n### {}: {}\n", section.title, section.tally())?;
        for (lines, more) in groups {
            for line in *lines {
                write!(out, "- {} {}", line.sign.word(), code(&line.text))?;
                line.now.iter().try_for_each(|now| write!(out, " → {}", code(now)))?;
                let separator = if line.note.is_empty() { "" } else { ": " };
                writeln!(out, "{separator}{}", markdown(&line.note))?;
            }
            if *more > 0 {
                writeln!(out, "- *and {more} more {}*", lines[0].sign.word())?;
            }
        }
        Ok(())
    }

    fn patch(&self, patch: &Patch, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "\n### {}\n", markdown(&format!("`{}`", patch.path)))?;
        if let Some(why) = &patch.omitted {
            return writeln!(out, "Not shown: {why}.");
        }
        // Only a fence at least as long as this one ends the block.
        let runs = patch.lines.iter().flat_map(|line| line.split(|c| c != '`')).map(str::len);
        let fence = "`".repeat(runs.max().unwrap_or(0).max(2) + 1);
        writeln!(out, "{fence}diff")?;
        patch.lines.iter().try_for_each(|line| writeln!(out, "{}", plain(line)))?;
        writeln!(out, "{fence}")
    }

    fn verdict(&self, passed: bool, text: &str, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "**{}**: {}\n", verdict(passed), markdown(text))
    }
}
