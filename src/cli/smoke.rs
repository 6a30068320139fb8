use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::Verdict;
use super::options::RunOptions;
use super::output::ReportOptions;
use crate::file::Guard;
use crate::findings::{FindingCollector, Item, Selection};
use crate::model::Run;
use crate::packaging::normalize;
use crate::policy::Release;
use crate::rules::release::SMOKE_FAILURE;
use crate::smoke;

const EXAMPLES: &str = "\
Examples:
  wheelgate smoke                                Install and import all that is in dist
  wheelgate smoke --python 3.9 --python 3.13     Do that on two Pythons
  wheelgate smoke --lowest --all-extras          Try the lower bounds and every extra too
  wheelgate smoke --offline --find-links wheels  Take requirements from a folder alone
  wheelgate smoke --with pytest -- pytest tests  Run the tests against what was installed";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Wheels, sdists, folders to search, or NAME==VERSION or NAME@latest from the index
    #[arg(default_value = "dist", value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    smoke: SmokeOptions,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    report: ReportOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Environments")]
pub struct SmokeOptions {
    /// A Python to try: a version, a name or a path; may be repeated
    #[arg(long, short, value_name = "PYTHON")]
    python: Vec<String>,
    /// Install these extras too, where a distribution has them
    #[arg(long, value_name = "EXTRA,...", value_delimiter = ',')]
    extra: Vec<String>,
    /// Install every extra too
    #[arg(long, conflicts_with = "extra")]
    all_extras: bool,
    /// Also try each requirement at its lower bound, on the oldest supported Python at hand
    #[arg(long)]
    lowest: bool,
    /// Use only the run's files and --find-links, never an index
    #[arg(long, conflicts_with_all = ["online", "index_url"])]
    pub offline: bool,
    /// The time limit of each step [default: 120 for an import, 900 for the rest]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: Option<u64>,
    /// Install this for COMMAND, after the imports; may be repeated
    #[arg(long, value_name = "REQUIREMENT", requires = "command")]
    with: Vec<String>,
    /// Run COMMAND once for each Python, with all the distributions in one environment
    #[arg(long, requires = "command")]
    together: bool,
    /// A command to run in each environment, with its imports held to the policy
    #[arg(last = true, value_name = "COMMAND", help_heading = "Arguments")]
    command: Vec<OsString>,
}

impl SmokeOptions {
    pub fn smoke(
        &self,
        (run, selection): (&Run, &Selection),
        shared: &RunOptions,
        judge: &mut FindingCollector<'_>,
        is_release: bool,
    ) -> anyhow::Result<Vec<Item>> {
        let unset = Release::default();
        let policy = if is_release { &run.policy.release } else { &unset };
        let pythons = if self.python.is_empty() { &policy.pythons } else { &self.python };
        let (extras, all_extras) = match self.all_extras || !self.extra.is_empty() {
            true => (&self.extra, self.all_extras),
            false => (&policy.extras, policy.all_extras),
        };
        let options = smoke::Options {
            pythons: pythons.clone(),
            extras: extras.iter().map(|extra| normalize(extra.trim())).collect(),
            all_extras,
            lowest: self.lowest,
            together: self.together,
            is_release,
            offline: self.offline,
            index_url: shared.index_url.clone(),
            quiet: super::output::is_quiet(),
            find_links: shared.find_links.clone(),
            timeout: self.timeout.map(Duration::from_secs),
            command: self.command.clone(),
            with: self.with.clone(),
            strict: shared.strict,
        };
        smoke::run(run, selection, &options, &|| shared.policy(), judge)
    }
}

pub fn run(args: &Args) -> Verdict {
    let (run, mut selection) = args.run.load(&args.paths, smoke::NEEDS)?;
    let reporter = args.report.reporter(&mut Guard::of(&run))?;
    selection.insist(&SMOKE_FAILURE);
    let mut judge = FindingCollector::new(&run, &selection);
    let checklist = args.smoke.smoke((&run, &selection), &args.run, &mut judge, false)?;
    let mut outcome = judge.finish(args.run.strict);
    outcome.checklist = checklist;
    reporter.emit(&outcome, &run)
}
