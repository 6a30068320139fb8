use std::path::PathBuf;

use super::Verdict;
use super::options::RunOptions;
use super::output::ReportOptions;
use super::smoke::SmokeOptions;
use crate::file::Guard;
use crate::findings::{FindingCollector, Selection, Status};
use crate::load::ReadPlan;
use crate::policy::Level;
use crate::release::{self, Checklist, Checksums, Given, Tags};
use crate::rules::INDEX_REFUSAL;
use crate::rules::release::checklist::item;
use crate::rules::release::{Project, SMOKE_FAILURE, regression};
use crate::smoke;

const EXAMPLES: &str = "\
Examples:
  wheelgate release --tag v1.2.3                 Check, install and import all that is in dist
  wheelgate release --tag v1.2.3 --no-smoke      The same, running nothing from the artifacts
  wheelgate release --changelog CHANGELOG.md     Require an entry for the version
  wheelgate release --previous old               Compare with the files in old, not with the index
  wheelgate release --checksums dist/SHA256SUMS  Write checksums if the release passes";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Wheels, sdists, folders to search, or NAME==VERSION or NAME@latest from the index
    #[arg(default_value = "dist", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The tag being released, which must name the version; may be repeated
    #[arg(long)]
    tag: Vec<String>,
    /// A changelog, which must have an entry for the version [default: the one beside pyproject.toml]
    #[arg(long, value_name = "FILE")]
    changelog: Option<PathBuf>,
    /// A file or folder of the previous release; may be repeated [default: the index's]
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
    let (run, mut selection) = args.run.load(&args.paths, smoke::NEEDS | ReadPlan::CHECKOUT)?;
    selection.raise(&INDEX_REFUSAL);
    selection.insist(&SMOKE_FAILURE);
    // All that can make the run itself wrong comes before the slow part.
    let tags = Tags::find(&run, &args.tag);
    let projects = Project::all(&run, &tags.own);
    let given = Given {
        tags,
        changelogs: release::changelogs(&run, args.changelog.as_deref())?,
        previous: super::previous::find(
            &projects,
            &args.previous,
            &args.run,
            offline(args, &selection),
        )?,
    };
    let mut guard = Guard::of(&run);
    given.changelogs.iter().for_each(|it| guard.protect(&it.path, "the changelog"));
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

/// Why the index is not asked about earlier releases, if it is not.
fn offline(args: &Args, selection: &Selection) -> Option<&'static str> {
    if selection.level(&regression::RULE) == Level::Off {
        Some("`release-regression` is off")
    } else if args.smoke.offline {
        Some("--offline was given, and no --previous")
    } else {
        (args.no_smoke && !args.run.online)
            .then_some("--no-smoke was given, and no --online or --previous")
    }
}
