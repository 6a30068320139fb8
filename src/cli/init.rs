use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::options::{RunOptions, run_under};
use super::{Verdict, output};
use crate::file::Guard;
use crate::findings::FindingCollector;
use crate::init::{self, PolicyTester, import_linter};
use crate::load::ReadPlan;
use crate::policy::{FILE_NAME, Policy};
use crate::report::escape::plain;
use crate::report::style::BAD;
use crate::report::{self, Format, Places};
use crate::rules::boundaries;

#[derive(clap::Args)]
#[command(
    mut_arg("config", |arg| arg.help("The policy to write [default: wheelgate.toml]")),
    mut_arg("no_config", |arg| arg.hide(true)),
    mut_arg("strict", |arg| arg.help("Put warnings in the baseline too")),
    after_help = "\
Examples:
  wheelgate init                      Pin what is in dist/
  wheelgate init --baseline           Also accept its errors, so that only new ones fail
  wheelgate init --baseline --append  Accept the errors under the policy that you have
  wheelgate init --prune              Delete the allow entries that are no longer needed"
)]
pub struct Args {
    /// Wheels, sdists, folders to search, or NAME==VERSION or NAME@latest from the index
    #[arg(default_value = "dist", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Add an allow entry for each present error
    #[arg(long)]
    baseline: bool,
    /// Keep the policy in force, and add the baseline to its end
    #[arg(long, requires = "baseline", conflicts_with_all = ["force", "no_config"])]
    append: bool,
    /// Keep the policy in force, and delete its stale allow entries
    #[arg(long, conflicts_with_all = ["force", "no_config"])]
    prune: bool,
    /// Replace an existing policy
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    run: RunOptions,
}

pub fn run(args: &Args) -> Verdict {
    let (path, existing) = destination(args)?;
    let shown = path.to_string_lossy();
    let base = if existing.is_some() { args.run.policy()? } else { Policy::default() };
    let contracts = match existing {
        Some(_) => None,
        None => import_linter::Config::find(Path::new("."))
            .context("cannot read the import-linter configuration")?,
    };
    // Only translated contracts add keys that need more to be read.
    let boundaries = contracts.as_ref().map_or(ReadPlan::LISTING, |_| boundaries::GRAPH);
    let loaded = args.run.read(&args.paths, args.run.selection(&base).needs(&base) | boundaries)?;
    let under = |loaded, policy| {
        let selection = args.run.selection(&policy);
        run_under(loaded, policy).map(|run| (run, selection))
    };
    let load = |paths: &[PathBuf], policy| under(loaded.only(paths), policy);
    let (run, selection) = under(loaded.clone(), Policy::default())?;
    let unreadable = FindingCollector::new(&run, &selection).finish(false);
    if !unreadable.passed() {
        output::print(|out| {
            report::write(&unreadable, &run, &Places::default(), Format::Text, out)
        })?;
        output::complain(BAD, "error", "no policy was written, as an artifact cannot be read");
        return Ok(false);
    }

    let tester = PolicyTester { run: &run, path: &shown, strict: args.run.strict, load: &load };
    let (mut text, mut fails, table) = match existing {
        Some((text, table)) => (text, false, table),
        None => init::pins(&tester).map(|(text, fails)| (text, fails, "allow"))?,
    };
    let mut notes = vec![format!("wrote {}", plain(&shown))];
    if let Some(contracts) = contracts {
        let translated = import_linter::translate(contracts, &text, &tester)?;
        (text, fails) = (translated.text, translated.fails);
        notes.extend(translated.notes);
    }
    if args.prune {
        let (pruned, rules) = init::prune(&text, table, &tester)?;
        if rules.is_empty() && !args.baseline {
            return say(&[format!("{} has no stale allow entry", plain(&shown))]).map(|()| true);
        }
        let mut deleted = BTreeMap::new();
        rules.iter().for_each(|rule| *deleted.entry(rule).or_default() += 1);
        notes.extend(
            deleted.iter().map(|(rule, &count)| format!("  {rule}: {} deleted", entries(count))),
        );
        text = pruned;
    }
    let mut is_complete = true;
    if args.baseline {
        let baseline = init::baseline(&text, table, &tester)?;
        let added = baseline.added.iter();
        notes.extend(added.map(|(rule, &count)| format!("  {rule}: {}", entries(count))));
        (text, is_complete) = (baseline.text, baseline.is_complete);
    } else if fails {
        notes.push(
            "`wheelgate check` fails; to accept what it finds for now, run \
             `wheelgate init --baseline --append`"
                .into(),
        );
    }

    let mut guard = Guard::of(&run);
    let file = if args.append || args.prune {
        guard.amended_policy(&path)
    } else {
        guard.new_policy(&path)
    }?;
    match args.force || args.append || args.prune {
        true => file.replace(text.as_bytes())?,
        false => file.create(text.as_bytes())?,
    }
    say(&notes)?;
    if !is_complete {
        let why = "a baseline does not accept some of what is wrong, such as a secret";
        output::complain(BAD, "error", &format!("{why}; see `wheelgate check`"));
    }
    Ok(is_complete)
}

fn entries(count: usize) -> String {
    format!("{count} allow {}", if count == 1 { "entry" } else { "entries" })
}

fn say(notes: &[String]) -> anyhow::Result<()> {
    if !output::is_quiet() {
        output::print(|out| writeln!(out, "{}", notes.join("\n")))?;
    }
    Ok(())
}

/// The file to write. If it is kept, also its text and the table of its allow entries.
fn destination(args: &Args) -> anyhow::Result<(PathBuf, Option<(String, &'static str)>)> {
    if args.append || args.prune {
        let origin = args.run.policy()?.origin.context("there is no policy to change")?;
        let table = if origin.is_nested { "tool.wheelgate.allow" } else { "allow" };
        return Ok((origin.path.into(), Some((origin.text, table))));
    }
    let path = args.run.config.as_deref().unwrap_or(Path::new(FILE_NAME));
    let is_policy_name = path.extension().is_some_and(|ending| ending == "toml")
        && !path.ends_with("pyproject.toml");
    ensure!(is_policy_name, "a new policy needs a .toml file of its own, not {}", path.display());
    if !args.force {
        const ADVICE: &str = "`--force` writes a new one, and `--baseline --append` adds to it";
        ensure!(path.symlink_metadata().is_err(), "{} exists: {ADVICE}", path.display());
        // The new file would hide a policy in `pyproject.toml` or in a folder above.
        if args.run.config.is_none()
            && let Some(origin) = args.run.policy()?.origin
        {
            bail!("there is a policy in {}: {ADVICE}", origin.path);
        }
    }
    Ok((path.to_owned(), None))
}
