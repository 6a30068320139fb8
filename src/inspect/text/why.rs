//! The chains of `--why`.

use std::io::{self, Write};

use super::{WIDTH, aligned, more, short};
use crate::inspect::why::{Answer, Chain, Runs};
use crate::report::escape::plain;
use crate::report::place;
use crate::report::style::{BOLD, DIM, DOUBTFUL};
use crate::words::counted;

/// How many chains of each sort are written out.
const SHOWN: usize = 3;

pub fn write_answers(
    answers: &[Answer],
    query: &str,
    in_full: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let knows = |answer: &&Answer| {
        let Answer { chains, declared, blind_spots, shipped, .. } = answer;
        *shipped || !(chains.is_empty() && declared.is_empty() && blind_spots.is_empty())
    };
    let has_answer = answers.iter().any(|answer| !answer.chains.is_empty());
    for (index, answer) in answers.iter().filter(|answer| !has_answer || knows(answer)).enumerate()
    {
        let gap = if index == 0 { "" } else { "\n" };
        let (name, version) = (short(answer.name, WIDTH), short(answer.version, WIDTH));
        writeln!(out, "{gap}{BOLD}{name} {version}{BOLD:#}: {}", plain(&gist(answer, query)))?;
        if let [first, others @ ..] = &answer.declared[..] {
            let others = (!others.is_empty()).then(|| format!(" (and {} more)", others.len()));
            writeln!(out, "Declared as {}{}", short(first, WIDTH), others.unwrap_or_default())?;
        }
        for spot in &answer.blind_spots {
            writeln!(out, "{DOUBTFUL}note{DOUBTFUL:#}: {}", plain(spot))?;
        }
        for chains in answer.chains.chunk_by(|a, b| a.runs == b.runs) {
            let (title, count) = (title(chains[0].runs), counted(chains.len(), "importer"));
            writeln!(out, "\n{BOLD}{title}{BOLD:#} {DIM}({count}){DIM:#}")?;
            let shown = if in_full { chains.len() } else { chains.len().min(SHOWN) };
            chains[..shown].iter().try_for_each(|chain| write_chain(chain, out))?;
            if shown < chains.len() {
                writeln!(out, "  {}", more(chains.len() - shown))?;
            }
        }
    }
    Ok(())
}

fn gist(answer: &Answer, query: &str) -> String {
    match (answer.chains.first().map(|chain| chain.runs), &answer.suggestion) {
        _ if answer.root => format!("`{query}` is a public root, or holds one"),
        (Some(Runs::AtImport), _) => format!("`{query}` runs on a package's import or in a script"),
        (Some(_), _) => {
            format!("`{query}` is imported, but not for certain by a package's import or a script")
        }
        (None, Some(meant)) => format!("nothing imports `{query}`; did you mean `{meant}`?"),
        (None, None) if answer.shipped => format!("`{query}` is shipped, and nothing imports it"),
        (None, None) => format!("nothing imports `{query}`"),
    }
}

fn title(runs: Runs) -> &'static str {
    match runs {
        Runs::AtImport => "Runs at import time",
        Runs::PerhapsAtImport => "May run at import time, past a guard or a condition",
        Runs::Later => "Runs later, when the code that imports it is called",
        Runs::OptIn => "In modules that no public root is seen to import",
        Runs::ForTyping => "Only for type checkers",
        Runs::InTests => "In tests and examples",
    }
}

fn write_chain(chain: &Chain, out: &mut dyn Write) -> io::Result<()> {
    let start = match &chain.script {
        Some(script) => format!("the script {script}"),
        None => format!("import {}", chain.root),
    };
    let only_on = chain.only_on.iter().map(|targets| format!(" {DIM}(on {targets}){DIM:#}"));
    writeln!(out, "  {}{}", plain(&start), only_on.collect::<String>())?;
    aligned(out, |out| {
        chain.steps.iter().try_for_each(|step| {
            let at = place(step.at.member.as_ref().unwrap_or(&step.at.module), step.at.line);
            let when = step.when.map_or("", |when| when.words());
            let guard = if step.guarded { ", guarded" } else { "" };
            let code = step.at.excerpt.as_deref().map_or("(its package runs first)", str::trim);
            writeln!(out, "    {}\t{when}{guard}\t{DIM}{}{DIM:#}", plain(&at), short(code, WIDTH))
        })
    })
}
