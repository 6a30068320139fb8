//! Where reports go.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::borrow::Cow;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{ColorChoice, StripStream};
use anstyle::Style;
use anyhow::Context;

use super::Verdict;
use crate::checkout;
use crate::credentials::mask;
use crate::file::{Destination, Guard};
use crate::findings::{Outcome, Status};
use crate::model::Run;
use crate::report::escape::plain;
use crate::report::style::{BAD, DOUBTFUL};
use crate::report::{self, Format, Places};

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
    /// Refuses a file that may not be written. It is called before the slow part of a command.
    pub fn reporter(&self, guard: &mut Guard) -> anyhow::Result<Reporter> {
        let file = self.output.as_deref().filter(|path| !is_standard_output(path));
        let file = file.map(|path| guard.output(path, "the report")).transpose()?;
        let summary = std::env::var_os("GITHUB_STEP_SUMMARY")
            .filter(|path| self.format == Format::Github && !path.is_empty())
            .and_then(|path| or_warn(guard.output(Path::new(&path), "the job summary")));
        Ok(Reporter { format: self.format, file, summary })
    }
}

pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-")
}

pub struct Reporter {
    format: Format,
    file: Option<Destination>,
    summary: Option<Destination>,
}

impl Reporter {
    pub fn emit(&self, outcome: &Outcome, run: &Run) -> Verdict {
        let shown = if self.file.is_some() { Format::Text } else { self.format };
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
        if let Some(summary) = &self.summary {
            or_warn(summary.append(|size| {
                let mut text = b"\n".to_vec();
                let room = JOB_SUMMARY_ROOM.saturating_sub(size as usize);
                report::markdown::write(outcome, &places, room, &mut text).map(|()| text)
            }));
        }
        if let Some(file) = &self.file {
            let mut unstyled = StripStream::new(Vec::new());
            report::write(outcome, run, &places, self.format, &mut unstyled)?;
            file.replace(&unstyled.into_inner())?;
        }
        printed.map(|()| outcome.passed())
    }
}

/// The log has the whole report too, so a summary that cannot be written changes no verdict.
fn or_warn<T>(result: anyhow::Result<T>) -> Option<T> {
    result.inspect_err(|error| complain(DOUBTFUL, "warning", &format!("{error:#}"))).ok()
}

/// Writes to standard output, with styles only where they are wanted. A reader that has gone
/// away, as `head` does, is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut text = Vec::new();
    write(&mut text)?;
    send(anstream::stdout().lock(), &text)
}

/// For a document with no styles, whose control characters are its own.
pub fn print_unchanged(document: &[u8]) -> anyhow::Result<()> {
    send(io::stdout().lock(), document)
}

fn send(mut stdout: impl Write, text: &[u8]) -> anyhow::Result<()> {
    match stdout.write_all(text).and_then(|()| stdout.flush()) {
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

/// Prints the help, the version or a usage error, which may quote an argument.
pub fn usage(message: &clap::Error) -> ExitCode {
    let _ = match mask(&message.to_string()) {
        Cow::Owned(masked) if message.use_stderr() => write!(anstream::stderr(), "{masked}"),
        _ => message.print(),
    };
    ExitCode::from(message.exit_code() as u8)
}

/// A panic's message may quote an artifact.
pub fn escape_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let trace =
            Some(Backtrace::capture()).filter(|it| it.status() == BacktraceStatus::Captured);
        let trace = trace.map(|trace| format!("\n{trace}")).unwrap_or_default();
        complain(BAD, "error", &format!("wheelgate {panic}{trace}"));
    }));
}
