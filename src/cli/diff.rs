use std::path::PathBuf;
use std::slice;

use super::inspect::{refuse_several_versions, report_damage};
use super::options::RunOptions;
use super::{Verdict, output};
use crate::diff::render::{self, Markdown, Terminal};
use crate::diff::{Diff, Gate};
use crate::inspect::{self, json};
use crate::load::ReadPlan;

const EXAMPLES: &str = "\
Examples:
  wheelgate diff acme-1.0-py3-none-any.whl acme-1.1-py3-none-any.whl
  wheelgate diff acme@latest dist                      Against the index's newest release
  wheelgate diff previous dist --format markdown       For a pull request or release notes
  wheelgate diff previous dist --fail-on breaking-api  Exit 1 if the public API breaks
  wheelgate diff acme==1.0 acme==1.1 --patch           With the changed lines, for a review

Nothing in an artifact is run. The exit code is 1 only under --fail-on, or if an archive is damaged.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
// No rule runs here.
#[command(mut_args = |arg| {
    let is_idle = matches!(arg.get_id().as_str(), "select" | "ignore" | "strict" | "source");
    if is_idle { arg.hide(true) } else { arg }
})]
pub struct Args {
    /// The earlier wheel or sdist, a folder of them, or NAME==VERSION
    old: PathBuf,
    /// The later wheel or sdist, a folder of them, NAME==VERSION or NAME@latest
    new: PathBuf,
    /// Exit 1 on these changes
    #[arg(long, value_name = "CHANGE,...", value_delimiter = ',')]
    fail_on: Vec<Gate>,
    /// Show every line, not the first few of each list
    #[arg(long)]
    all: bool,
    /// Show the changed lines of each file too
    #[arg(long)]
    patch: bool,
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
    Markdown,
    Json,
}

pub fn run(args: &Args) -> Verdict {
    let load = |path| {
        let mut needs = ReadPlan::SOURCE | ReadPlan::TESTS | ReadPlan::DIGESTS | ReadPlan::NATIVE;
        needs.set(ReadPlan::SECRETS, args.patch);
        let run = args.run.load_with(slice::from_ref(path), args.run.policy()?, needs)?;
        refuse_several_versions(&inspect::releases(&run)).map(|()| run)
    };
    let (old, new) = (load(&args.old)?, load(&args.new)?);
    // What could not be read would pass for something removed.
    if report_damage(&old) | report_damage(&new) {
        return Ok(false);
    }
    let diff = Diff::between(&old, &new, &args.fail_on, args.patch);
    output::print(|out| match args.format {
        Format::Text => render::write(&diff, &Terminal, args.all, out),
        Format::Markdown => render::write(&diff, &Markdown, args.all, out),
        Format::Json => json::write(&diff, out),
    })?;
    let passed = diff.failed.is_empty();
    std::mem::forget((old, new));
    Ok(passed)
}
