use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};

use super::Verdict;
use super::options::RunOptions;
use super::output::{self, complain};
use crate::api::Inventory;
use crate::file::Guard;
use crate::findings::{FindingCollector, Outcome};
use crate::inspect::drawing::{self, Language};
use crate::inspect::packages::Packages;
use crate::inspect::profile::Profile;
use crate::inspect::why::Answer;
use crate::inspect::{self, json, page, text};
use crate::load::{Input, ReadPlan};
use crate::model::{Distribution, Run};
use crate::report::escape::plain;
use crate::report::style::{BAD, DOUBTFUL};

const EXAMPLES: &str = "\
Examples:
  wheelgate inspect dist/*.whl                 What it installs, what it needs and why
  wheelgate inspect --why yaml                 The chains of imports that lead to `yaml`
  wheelgate inspect --graph dot | dot -Tsvg    The package graph, drawn by Graphviz
  wheelgate inspect --html audit.html          All of it as one page, with the findings
  wheelgate inspect --api > api.txt            The public names, to commit and compare

Nothing in an artifact is run. The exit code is 1 only if an archive is damaged: `check` is the gate.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Wheels, sdists, folders to search, or NAME==VERSION or NAME@latest from the index
    #[arg(default_value = "dist", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List every file too, as a tree with sizes
    #[arg(long, group = "view")]
    files: bool,
    /// Show the shortest chains of imports that lead to a module or a requirement
    #[arg(long, value_name = "MODULE", group = "view")]
    why: Option<String>,
    /// Cut no list short: show every row, entry point, library and chain
    #[arg(long)]
    all: bool,
    /// Draw the imports between packages and requirements
    #[arg(long, value_name = "LANGUAGE", group = "view", conflicts_with = "format")]
    graph: Option<Language>,
    /// With --graph: how many levels of each package to draw [default: 2]
    #[arg(long, value_name = "N")]
    depth: Option<NonZeroUsize>,
    /// Write a page with the findings, sizes, ownership and import graph
    #[arg(long, value_name = "FILE", group = "view", conflicts_with = "format")]
    html: Option<PathBuf>,
    /// List the public modules and names
    #[arg(long, group = "view")]
    api: bool,
    /// How to write it
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    run: RunOptions,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn run(args: &Args) -> Verdict {
    ensure!(args.depth.is_none() || args.graph.is_some(), "--depth goes with --graph");
    let run = match args.why.is_some() || args.graph.is_some() || args.api {
        true => show_code(args)?,
        false => show_artifacts(args)?,
    };
    let is_sound = run.distributions.iter().all(|dist| dist.artifact.defects.is_empty());
    // The process is about to end, and freeing a large run's facts takes measurable time.
    std::mem::forget(run);
    Ok(is_sound)
}

/// The views that have the verdict of `check` in them.
fn show_artifacts(args: &Args) -> anyhow::Result<Run> {
    // In `--html dist/*.whl` the first wheel is taken for the file, and `dist` may not even exist.
    if let Some(path) = args.html.as_deref().filter(|path| Input::recognize(path).is_some()) {
        bail!("--html takes the file to write, and {} is named like an artifact", path.display());
    }
    let (run, selection) =
        args.run.load(&args.paths, ReadPlan::SOURCE | ReadPlan::TESTS | ReadPlan::NATIVE)?;
    let mut outcome = FindingCollector::new(&run, &selection).check().finish(args.run.strict);
    super::excerpts::fill(&mut outcome, &run);
    if let Some(path) = &args.html {
        return write_page(path, &run, &outcome).map(|()| run);
    }
    let profiles = Profile::all(&run, &outcome);
    let detail = text::Detail { files: args.files, all: args.all };
    output::print(|out| match args.format {
        Format::Text => text::write_profiles(&profiles, &outcome, detail, out),
        Format::Json => json::write_profiles(&profiles, &outcome, out),
    })?;
    Ok(run)
}

fn write_page(path: &Path, run: &Run, outcome: &Outcome) -> anyhow::Result<()> {
    let page = page::render(run, outcome)?;
    report_damage(run);
    if output::is_standard_output(path) {
        return output::print_unchanged(page.as_bytes());
    }
    Guard::of(run).output(path, "the page")?.replace(page.as_bytes())?;
    output::print(|out| {
        writeln!(out, "wrote {}", plain(&path.to_string_lossy()))?;
        text::write_verdict(outcome, out)
    })
}

/// The views of the source alone, in which one artifact stands for its release.
fn show_code(args: &Args) -> anyhow::Result<Run> {
    let run =
        args.run.load_with(&args.paths, args.run.policy()?, ReadPlan::SOURCE | ReadPlan::TESTS)?;
    report_damage(&run);
    let releases = inspect::releases(&run);
    if let Some(query) = &args.why {
        let answers: Vec<Answer> = releases.iter().map(|dist| Answer::of(dist, query)).collect();
        output::print(|out| match args.format {
            Format::Text => text::write_answers(&answers, query, args.all, out),
            Format::Json => json::write_list("releases", &answers, out),
        })?;
        return Ok(run);
    }
    refuse_several_versions(&releases)?;
    for dist in &releases {
        for spot in inspect::blind_spots(dist) {
            complain(
                DOUBTFUL,
                "warning",
                &plain(&format!("{}: {spot}", dist.artifact.path.display())),
            );
        }
    }
    output::print(|out| match args.graph {
        Some(language) => {
            let depth = args.depth.map_or(2, NonZeroUsize::get);
            drawing::write(&Packages::of(&releases, depth), language, out)
        }
        None => {
            let inventories: Vec<_> = releases.iter().map(|dist| Inventory::of(dist)).collect();
            match args.format {
                Format::Text => text::write_inventories(&inventories, out),
                Format::Json => json::write_list("projects", &inventories, out),
            }
        }
    })?;
    Ok(run)
}

/// `releases` are in the order of their names.
pub fn refuse_several_versions(releases: &[&Distribution]) -> anyhow::Result<()> {
    if let Some([one, other]) = releases.array_windows().find(|[a, b]| a.name() == b.name()) {
        let [one, other] = [one, other].map(|dist| dist.artifact.path.display());
        bail!("{one} and {other} are two versions of one project; give the files of one of them");
    }
    Ok(())
}

/// Says what is wrong with each archive, and whether there is any such.
pub fn report_damage(run: &Run) -> bool {
    let artifacts = run.distributions.iter().map(|dist| &dist.artifact);
    let mut is_damaged = false;
    for artifact in artifacts {
        for defect in &artifact.defects {
            complain(BAD, "error", &plain(&format!("{}: {}", artifact.path.display(), defect)));
            is_damaged = true;
        }
    }
    is_damaged
}
