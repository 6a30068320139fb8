use std::path::PathBuf;

use super::Verdict;
use super::options::RunOptions;
use super::output::ReportOptions;
use crate::file::Guard;
use crate::findings::FindingCollector;
use crate::load::ReadPlan;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  wheelgate check                                  Everything in dist/
  wheelgate check --strict wheelhouse/*.whl        Fail on warnings too
  wheelgate check --select undeclared-import       One rule
  wheelgate check --env .venv                      Learn what each requirement provides
  wheelgate check --online                         Hold the imports against the allowed versions
  wheelgate check --format sarif -o report.sarif   A report in a file, and text here")]
pub struct Args {
    /// Wheels, sdists, folders to search, or NAME==VERSION or NAME@latest from the index
    #[arg(default_value = "dist", value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    report: ReportOptions,
}

pub fn run(args: &Args) -> Verdict {
    let (run, selection) = args.run.load(&args.paths, ReadPlan::LISTING)?;
    let reporter = args.report.reporter(&mut Guard::of(&run))?;
    let mut outcome = FindingCollector::new(&run, &selection).check().finish(args.run.strict);
    super::excerpts::fill(&mut outcome, &run);
    let verdict = reporter.emit(&outcome, &run);
    // The process is about to end, and freeing a large run's facts takes measurable time.
    std::mem::forget(run);
    verdict
}
