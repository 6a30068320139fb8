use super::options::RuleName;
use super::{Verdict, output};
use crate::report::style::BOLD;
use crate::rules::{self, Rule};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  wheelgate explain                    Every rule, with its default level
  wheelgate explain undeclared-import  What it finds, what passes, and how to fix it")]
pub struct Args {
    /// A rule's name [default: list them all]
    #[arg(value_parser = RuleName, hide_possible_values = true)]
    rule: Option<&'static Rule>,
}

pub fn run(args: &Args) -> Verdict {
    output::print(|out| match args.rule {
        Some(rule) => writeln!(
            out,
            "{BOLD}{}{BOLD:#} (default: {})\n\n{}.\n\n{}",
            rule.name,
            rule.default.name(),
            rule.summary,
            rule.explanation
        ),
        None => {
            let width = rules::all().map(|rule| rule.name.len()).max().unwrap_or(0);
            rules::all().try_for_each(|rule| {
                writeln!(
                    out,
                    "{BOLD}{:width$}{BOLD:#}  {:7}  {}",
                    rule.name,
                    rule.default.name(),
                    rule.summary
                )
            })
        }
    })?;
    Ok(true)
}
