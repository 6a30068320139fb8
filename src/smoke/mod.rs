//! `smoke`: installs each artifact in a fresh environment and imports it. Nothing else in
//! wheelgate runs an artifact's code.

mod attempt;
mod imports;
mod installed;
mod installer;
mod interpreter;
mod observer;
#[cfg(target_os = "linux")]
mod orphans;
mod process;
mod rebuilt;
mod request;
mod routes;
mod siblings;
mod trial;
mod uv_settings;
mod verdict;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::bail;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use self::installer::Installer;
use self::interpreter::Interpreter;
use self::process::Runner;
pub use self::process::refuse_if_interrupted;
use self::trial::{Bench, Trial};
use crate::findings::{FindingCollector, Item, Selection};
use crate::load::ReadPlan;
use crate::model::Run;
use crate::policy::{Policy, nearest};

/// What must be read of the artifacts, whichever rules are selected.
pub const NEEDS: ReadPlan = ReadPlan::SOURCE.union(ReadPlan::DIGESTS);

pub struct Options {
    /// As uv takes them. With none, the default Python.
    pub pythons: Vec<String>,
    /// Normalized.
    pub extras: Vec<String>,
    pub offline: bool,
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
    let installers = installers(options, &runner)?;
    let pairs: Vec<(usize, &Installer<'_>)> = (0..run.distributions.len())
        .flat_map(|artifact| installers.iter().map(move |installer| (artifact, installer)))
        .collect();

    let progress = if options.quiet { ProgressBar::hidden() } else { progress_bar(pairs.len())? };
    let turn = Mutex::new(());
    let try_one = |&(artifact, installer)| {
        let (progress, turn) = (&progress, &turn);
        let bench = Bench { run, selection, options, installer, read_policy, progress, turn };
        let trial = bench.try_artifact(artifact);
        progress.inc(1);
        trial
    };
    let trials: Vec<Trial> =
        pairs.par_iter().with_max_len(1).map(try_one).collect::<anyhow::Result<_>>()?;
    Ok(verdict::judge(run, trials, judge, options.strict))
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

/// One for each different Python that is asked for.
fn installers<'a>(options: &'a Options, runner: &'a Runner) -> anyhow::Result<Vec<Installer<'a>>> {
    let uv = which::which("uv").ok();
    let requests = options.pythons.iter().map(|request| Some(request.as_str()));
    let mut installers: Vec<Installer<'_>> = Vec::new();
    for request in requests.chain(options.pythons.is_empty().then_some(None)) {
        let interpreter = Interpreter::find(request, uv.as_deref(), runner)?;
        if installers.iter().all(|other| other.interpreter != interpreter) {
            installers.push(Installer::new(interpreter, uv.as_deref(), options, runner)?);
        }
    }
    Ok(installers)
}

/// It shows only on a terminal.
fn progress_bar(trials: usize) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} {pos}/{len} tried, {elapsed}  {wide_msg}")?;
    let bar = ProgressBar::new(trials as u64).with_style(style);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    Ok(bar.with_finish(ProgressFinish::AndClear))
}
