//! `smoke`: installs each artifact in a fresh environment and imports it. Nothing else in
//! wheelgate runs an artifact's code.

mod attempt;
mod description;
mod environment;
mod imports;
mod installed;
mod installer;
mod interpreter;
mod lowest;
mod observer;
#[cfg(target_os = "linux")]
mod orphans;
mod plan;
mod private;
mod process;
mod public;
mod rebuilt;
mod request;
mod routes;
mod siblings;
mod trial;
mod variables;
mod verdict;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::bail;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use self::plan::{Planned, Planner};
use self::process::Runner;
pub use self::process::refuse_if_interrupted;
use self::trial::{Purpose, Setup, Trial};
use crate::findings::{FindingCollector, Item, Selection};
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::policy::{Policy, nearest};

/// What must be read of the artifacts, whichever rules are selected.
pub const NEEDS: ReadPlan = ReadPlan::SOURCE.union(ReadPlan::DIGESTS).union(ReadPlan::INCLUDES);

pub struct Options {
    /// As uv takes them. With none, the default Python.
    pub pythons: Vec<String>,
    /// Normalized.
    pub extras: Vec<String>,
    pub all_extras: bool,
    /// Try the lower bounds too, with the command.
    pub lowest: bool,
    /// Run the command only where all the distributions are installed.
    pub together: bool,
    /// Try the lower bounds, resolve the extras and render the description too.
    pub is_release: bool,
    pub offline: bool,
    pub index_url: Option<String>,
    /// Show no progress.
    pub quiet: bool,
    pub find_links: Vec<PathBuf>,
    /// For each step.
    pub timeout: Option<Duration>,
    pub command: Vec<OsString>,
    /// Requirements of the command.
    pub with: Vec<String>,
    /// A warning fails its item.
    pub strict: bool,
}

impl Options {
    /// The extras that are asked for, of those that this distribution has.
    fn extras_of(&self, dist: &Distribution) -> Vec<String> {
        let declared = dist.metadata().into_iter().flat_map(|metadata| &metadata.extras);
        declared.filter(|extra| self.all_extras || self.extras.contains(extra)).cloned().collect()
    }
}

/// Reads the run's policy again, for a wheel that is built from an sdist.
pub type ReadPolicy<'a> = &'a (dyn Fn() -> anyhow::Result<Policy> + Sync);

/// Tries each artifact on each Python, gives the judge what went wrong, and returns the checklist.
pub fn run(
    run: &Run,
    selection: &Selection,
    options: &Options,
    read_policy: ReadPolicy<'_>,
    judge: &mut FindingCollector<'_>,
) -> anyhow::Result<Vec<Item>> {
    refuse_unknown_extras(run, options)?;
    let runner = Runner::new(options.timeout)?;
    let mut planner = Planner::new(run, options, &runner)?;
    let progress = if options.quiet { ProgressBar::hidden() } else { progress_bar()? };
    let turn = Mutex::new(());
    let try_all = |planned: Vec<Planned>, planner: &Planner<'_>| {
        progress.inc_length(planned.len() as u64);
        let try_one = |(artifact, installer, purpose): Planned| {
            let (installer, progress, turn) = (&planner.installers[installer], &progress, &turn);
            let setup = Setup { run, selection, options, installer, read_policy, progress, turn };
            setup.try_artifact(artifact, purpose).inspect(|_| progress.inc(1))
        };
        planned.into_par_iter().with_max_len(1).map(try_one).collect::<anyhow::Result<Vec<Trial>>>()
    };
    let mut trials = try_all(planner.plain(), &planner)?;
    for mut trial in try_all(planner.further(&trials)?, &planner)? {
        if trial.purpose == Purpose::Lowest {
            trial.problems.retain(|(.., problem)| !trials.iter().any(|it| it.has_found(problem)));
        }
        trials.push(trial);
    }
    let pythons = options.is_release.then(|| verdict::pythons_item(run, &trials));
    Ok(verdict::judge(run, trials, judge, options.strict).into_iter().chain(pythons).collect())
}

fn refuse_unknown_extras(run: &Run, options: &Options) -> anyhow::Result<()> {
    let described = || run.readable().filter_map(|(_, dist)| dist.metadata());
    let known: Vec<&str> = described().flat_map(|it| &it.extras).map(String::as_str).collect();
    let may_have_more = run.readable().any(|(_, dist)| !dist.requires_known);
    match options.extras.iter().find(|extra| !known.contains(&extra.as_str())) {
        Some(extra) if !may_have_more => {
            let hint = nearest(extra, &known).map(|meant| format!("; did you mean `{meant}`?"));
            bail!("no distribution of this run has the extra `{extra}`{}", hint.unwrap_or_default())
        }
        _ => Ok(()),
    }
}

/// It shows only on a terminal.
fn progress_bar() -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} {pos}/{len} tried, {elapsed}  {wide_msg}")?;
    let bar = ProgressBar::new(0).with_style(style);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    Ok(bar.with_finish(ProgressFinish::AndClear))
}
