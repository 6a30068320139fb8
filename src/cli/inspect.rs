use super::Verdict;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Verdict {
    anyhow::bail!("`inspect` is not built yet")
}
