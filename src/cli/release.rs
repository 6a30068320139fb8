use std::path::{Path, PathBuf};

use anyhow::Context;

use super::Verdict;
use super::options::RunOptions;
use super::output::ReportOptions;
use super::smoke::SmokeOptions;
use crate::file::Guard;
use crate::findings::{FindingCollector, Status};
use crate::load::{Loaded, ReadPlan, Surroundings};
use crate::model::Run;
use crate::release::{self, Checklist, Checksums, Given};
use crate::rules::INDEX_REFUSAL;
use crate::rules::release::checklist::item;
use crate::rules::release::{SMOKE_FAILURE, Tag};
use crate::smoke;

const EXAMPLES: &str = "\
Examples:
  wheelgate release --tag v1.2.3                 Check, install and import all that is in dist
  wheelgate release --tag v1.2.3 --no-smoke      The same, running nothing from the artifacts
  wheelgate release --changelog CHANGELOG.md     Require a heading for the version
  wheelgate release --previous old               List what has vanished since the files in old
  wheelgate release --checksums dist/SHA256SUMS  Write checksums if the release passes";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Wheels, sdists, folders to search, or NAME==VERSION or NAME@latest from the index
    #[arg(default_value = "dist", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The tag being released, which must name the version
    #[arg(long)]
    tag: Option<String>,
    /// A changelog, which must have a heading for the version
    #[arg(long, value_name = "FILE")]
    changelog: Option<PathBuf>,
    /// A file or folder of the previous release; may be repeated
    #[arg(long, value_name = "PATH")]
    previous: Vec<PathBuf>,
    /// Write the files' SHA-256 sums here, if the release passes
    #[arg(long, value_name = "FILE")]
    checksums: Option<PathBuf>,
    /// Install nothing, and run nothing from the artifacts
    #[arg(long, conflicts_with = "command")]
    no_smoke: bool,
    #[command(flatten)]
    smoke: SmokeOptions,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    report: ReportOptions,
}

pub fn run(args: &Args) -> Verdict {
    let (run, mut selection) = args.run.load(&args.paths, smoke::NEEDS)?;
    selection.raise(&INDEX_REFUSAL);
    selection.insist(&SMOKE_FAILURE);
    // All that can make the run itself wrong comes before the slow part.
    let given = Given {
        tag: args.tag.as_ref().map(|tag| Tag::new(tag, &run)),
        changelog: args.changelog.as_deref().map(changelog).transpose()?,
        previous: (!args.previous.is_empty()).then(|| previous(args)).transpose()?,
    };
    let mut guard = Guard::of(&run);
    args.changelog.iter().for_each(|file| guard.protect(file, "the changelog"));
    let checksums = args.checksums.as_ref().map(|file| guard.output(file, "the checksums"));
    let checksums = checksums.map(|file| Checksums::prepare(file?, &run)).transpose()?;
    let reporter = args.report.reporter(&mut guard)?;

    let strict = args.run.strict;
    let mut judge = FindingCollector::new(&run, &selection).check();
    let mut items =
        Checklist { run: &run, selection: &selection, judge: &mut judge, strict }.items(&given)?;
    match args.no_smoke {
        true => items.push(item("smoke", Status::Skipped, "--no-smoke was given")),
        false => items.extend(args.smoke.smoke((&run, &selection), &args.run, &mut judge, true)?),
    }
    let mut outcome = judge.finish(strict);
    super::excerpts::fill(&mut outcome, &run);
    items.insert(0, release::check_item(&outcome, &selection));
    outcome.checklist = items;
    smoke::refuse_if_interrupted()?;
    if let Some(checksums) = checksums {
        outcome.checklist.push(checksums.write_if(outcome.passed())?);
    }
    reporter.emit(&outcome, &run)
}

fn changelog(path: &Path) -> anyhow::Result<(String, String)> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot open {}", path.display()))?;
    Ok((path.display().to_string(), String::from_utf8_lossy(&bytes).into_owned()))
}

fn previous(args: &Args) -> anyhow::Result<Run> {
    let (inputs, policy) = (args.run.inputs(&args.previous)?, args.run.policy()?);
    let loaded = Loaded::read(&inputs, ReadPlan::SOURCE, &Surroundings::default(), &|_| {})?;
    Ok(Run::new(loaded, policy))
}
