use super::Verdict;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Verdict {
    anyhow::bail!("`diff` is not built yet")
}
