//! The command line. Each command has a file with its arguments.

mod check;
mod completions;
mod diff;
mod excerpts;
mod explain;
mod init;
mod inputs;
mod inspect;
mod options;
mod output;
mod previous;
mod progress;
mod release;
mod schema;
mod smoke;
mod threads;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::report::style::BAD;

/// Says whether built Python wheels and sdists are fit to ship.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  uv build && wheelgate check       Check what was built into dist/
  wheelgate init --baseline         Write a policy that accepts today's errors
  wheelgate check --format github   Annotate a pull request
  wheelgate explain leaked-content  Read about a rule

Exit status: 0 no errors, 1 the artifacts have errors, 2 the run itself was wrong."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: all cores]
    #[arg(long, short, global = true, value_name = "N", help_heading = "Global options")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    terminal: output::TerminalOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Check built wheels and sdists, without running anything in them
    Check(check::Args),
    /// Install each distribution in a fresh environment and import it; this runs its code
    Smoke(smoke::Args),
    /// Go through the release checklist; this runs the artifacts' code, unless --no-smoke
    Release(release::Args),
    /// Show what an artifact installs, what it needs and why
    Inspect(inspect::Args),
    /// Show what changed between two releases
    Diff(diff::Args),
    /// Write a first policy that pins what the artifacts are now
    Init(init::Args),
    /// List the rules, or explain one
    Explain(explain::Args),
    /// Print the policy's JSON Schema
    Schema,
    /// Print a shell's completions
    Completions(completions::Args),
}

/// Whether the artifacts passed. An `Err` means that the run itself was wrong.
type Verdict = anyhow::Result<bool>;

pub fn main() -> ExitCode {
    threads::limit_reservations();
    output::escape_panics();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(message) => return output::usage(&message),
    };
    match run(cli) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            output::complain(BAD, "error", &format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(cli: Cli) -> Verdict {
    cli.terminal.apply();
    threads::start(cli.jobs)?;
    // The command runs on the pool, so that its stack is the same on every platform.
    rayon::scope(|_| match cli.command {
        Command::Check(args) => check::run(&args),
        Command::Smoke(args) => smoke::run(&args),
        Command::Release(args) => release::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Schema => schema::run(),
        Command::Completions(args) => completions::run(&args),
    })
}
