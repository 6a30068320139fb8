use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Verdict, output};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  wheelgate completions bash > ~/.local/share/bash-completion/completions/wheelgate
  wheelgate completions fish > ~/.config/fish/completions/wheelgate.fish
  wheelgate completions powershell | Out-String | Invoke-Expression")]
pub struct Args {
    /// The shell to write them for
    shell: Shell,
}

pub fn run(args: &Args) -> Verdict {
    output::print(|out| {
        clap_complete::generate(args.shell, &mut Cli::command(), "wheelgate", out);
        Ok(())
    })?;
    Ok(true)
}
