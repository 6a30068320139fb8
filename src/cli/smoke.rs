use super::Verdict;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Verdict {
    anyhow::bail!("`smoke` is not built yet")
}
