//! The command line. Each command has a file with its arguments.

mod check;
mod diff;
mod explain;
mod inputs;
mod inspect;
mod options;
mod output;
mod release;
mod smoke;

use std::io::Write;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::python::STACK_SIZE;
use crate::report::escape::plain;
use crate::report::style::BAD;

/// Says whether built Python wheels and sdists are fit to ship.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: all cores]
    #[arg(long, short, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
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
    /// List the rules, or explain one
    Explain(explain::Args),
}

/// Whether the artifacts passed. An `Err` means that the run itself was wrong.
type Verdict = anyhow::Result<bool>;

pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            let lines: Vec<String> =
                format!("{error:#}").lines().map(|line| plain(line).into_owned()).collect();
            // With standard error gone too, the exit code is all that is left to say it.
            let _ = writeln!(anstream::stderr(), "{BAD}error{BAD:#}: {}", lines.join("\n"));
            ExitCode::from(2)
        }
    }
}

fn run(cli: Cli) -> Verdict {
    let threads = cli.jobs.map_or(0, NonZeroUsize::get);
    rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE).build_global()?;
    // The command runs on the pool, so that all of it has the pool's deep stacks.
    rayon::scope(|_| match cli.command {
        Command::Check(args) => check::run(&args),
        Command::Smoke(args) => smoke::run(&args),
        Command::Release(args) => release::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Explain(args) => explain::run(&args),
    })
}
