//! Finds and reads the release that `release` compares with.

use std::path::PathBuf;

use anyhow::anyhow;

use super::options::RunOptions;
use super::progress;
use crate::load::{Loaded, ReadPlan, Surroundings};
use crate::model::Run;
use crate::release::{Histories, Previous, histories, is_private};
use crate::rules::release::Project;

/// `offline` is why the index is not to be asked, if it is not.
pub fn find(
    projects: &[Project<'_>],
    given: &[PathBuf],
    options: &RunOptions,
    offline: Option<&'static str>,
) -> anyhow::Result<Previous> {
    let mut inputs = options.inputs(given)?;
    let histories = match offline {
        Some(why) => Err(why),
        None => Ok(ask_index(projects, given.is_empty(), options).map_err(|error| {
            anyhow!(
                "{error:#}\nthe index is asked for the previous release; --offline does without"
            )
        })?),
    };
    inputs.extend(histories.iter().flatten().flat_map(|(_, it)| it.inputs.iter().cloned()));
    let loaded = Loaded::read(&inputs, ReadPlan::SOURCE, &Surroundings::default(), &|_| {})?;
    let run = Run::new(loaded, options.policy()?);
    Ok(Previous { run, is_given: !given.is_empty(), histories })
}

fn ask_index(
    projects: &[Project<'_>],
    wants_previous: bool,
    options: &RunOptions,
) -> anyhow::Result<Histories> {
    let public: Vec<&Project> = projects.iter().filter(|it| !is_private(it)).collect();
    if public.is_empty() {
        return Ok(Histories::new());
    }
    let index = options.index()?;
    progress::track_fetching("fetching the previous release", public.len(), Some(&index), |step| {
        histories(&index, &public, wants_previous, step)
    })
}
