//! Where reports go.

use std::fs::OpenOptions;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{ColorChoice, StripStream};
use anstyle::Style;
use anyhow::{Context, ensure};

use super::Verdict;
use crate::findings::{Outcome, Status};
use crate::load::Input;
use crate::model::Run;
use crate::report::escape::plain;
use crate::report::style::DOUBTFUL;
use crate::report::{self, Format, Places};
use crate::{checkout, file};

/// GitHub drops a step's summary of more than 1 MiB.
const JOB_SUMMARY_ROOM: usize = 900_000;

static QUIET: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct TerminalOptions {
    /// When to use colour; `auto` is on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_enum, value_name = "WHEN", default_value_t)]
    color: clap::ColorChoice,
    /// Show no progress, and no text for a run that passes with nothing skipped
    #[arg(long, short, global = true)]
    quiet: bool,
}

impl TerminalOptions {
    /// Sets them for the rest of the process.
    pub fn apply(&self) {
        QUIET.store(self.quiet, Ordering::Relaxed);
        ColorChoice::write_global(match self.color {
            clap::ColorChoice::Auto => ColorChoice::Auto,
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Never => ColorChoice::Never,
        });
    }
}

pub fn is_quiet() -> bool {
    QUIET.load(Ordering::Relaxed)
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct ReportOptions {
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the report to this file, and the text report to the terminal
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl ReportOptions {
    pub fn emit(&self, outcome: &Outcome, run: &Run) -> Verdict {
        let file = self.output.as_deref().filter(|path| *path != Path::new("-"));
        let shown = if file.is_some() { Format::Text } else { self.format };
        let is_hushed = is_quiet()
            && matches!(shown, Format::Text | Format::Concise)
            && outcome.passed()
            && outcome.skipped.is_empty()
            && outcome.checklist.iter().all(|item| item.status != Status::Skipped);
        let places = if self.format.has_places() {
            checkout::places(outcome, run)
        } else {
            Places::default()
        };
        let printed = if is_hushed {
            Ok(())
        } else {
            print(|out| report::write(outcome, run, &places, shown, out))
        };
        if self.format == Format::Github {
            write_job_summary(outcome, &places);
        }
        if let Some(path) = file {
            let mut unstyled = StripStream::new(Vec::new());
            report::write(outcome, run, &places, self.format, &mut unstyled)?;
            save(path, outcome, &unstyled.into_inner())?;
        }
        printed.map(|()| outcome.passed())
    }
}

/// Writes a report to a file, unless that would destroy one of the run's inputs.
pub fn save(path: &Path, outcome: &Outcome, report: &[u8]) -> anyhow::Result<()> {
    let write = || {
        // `--output dist/*` is an easy slip.
        ensure!(Input::recognize(path).is_none(), "it is named like an artifact");
        let real = |path: &Path| path.canonicalize().ok();
        let policy = outcome.policy.as_deref().and_then(|policy| real(Path::new(policy)));
        ensure!(policy.is_none() || policy != real(path), "it is the policy");
        Ok(file::replace(path, report)?)
    };
    write().with_context(|| format!("cannot write the report to {}", path.display()))
}

/// The log has the whole report too, so a summary that cannot be written changes no verdict.
fn write_job_summary(outcome: &Outcome, places: &Places) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return;
    };
    let append = || {
        let mut file = OpenOptions::new().append(true).create(true).open(&path)?;
        let room = JOB_SUMMARY_ROOM.saturating_sub(file.metadata()?.len() as usize);
        let mut summary = b"\n".to_vec();
        report::markdown::write(outcome, places, room, &mut summary)?;
        file.write_all(&summary)
    };
    if let Err(error) = append() {
        let message = format!("cannot write the job summary to {}: {error}", path.display());
        complain(DOUBTFUL, "warning", &message);
    }
}

/// Writes to standard output, with styles only where they are wanted. A reader that has gone
/// away, as `head` does, is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut text = Vec::new();
    write(&mut text)?;
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(&text).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes to standard error.
pub fn complain(style: Style, label: &str, message: &str) {
    let lines: Vec<_> = message.lines().map(plain).collect();
    // With standard error gone too, the exit code is all that is left to say it.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}: {}", lines.join("\n"));
}
