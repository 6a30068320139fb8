//! Where reports go.

use std::io::{self, ErrorKind, Write};

use anyhow::Context;

use super::Verdict;
use crate::model::Run;
use crate::report::{self, Format};
use crate::rules::Outcome;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct ReportOptions {
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl ReportOptions {
    pub fn emit(&self, outcome: &Outcome, _run: &Run) -> Verdict {
        print(|out| report::write(outcome, self.format, out))?;
        Ok(outcome.passed())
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
