//! The flags that say how artifacts are read and judged.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Arg, Command};

use super::{inputs, progress};
use crate::findings::Selection;
use crate::index::{Index, IndexError};
use crate::load::versions::required;
use crate::load::{Input, Loaded, ReadPlan, SourceCache, Surroundings};
use crate::model::Run;
use crate::policy::{Policy, nearest};
use crate::ranges::Survey;
use crate::rules::{self, Rule};

#[derive(clap::Args)]
#[command(next_help_heading = "Policy and rules")]
pub struct RunOptions {
    /// Use this policy [default: the nearest wheelgate.toml or [tool.wheelgate]]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Use no policy
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
    /// Run only these rules, even those that are off
    #[arg(long, value_name = "RULE,...", value_delimiter = ',', value_parser = RuleName, hide_possible_values = true)]
    select: Vec<&'static Rule>,
    /// Do not run these rules
    #[arg(long, value_name = "RULE,...", value_delimiter = ',', value_parser = RuleName, hide_possible_values = true)]
    ignore: Vec<&'static Rule>,
    /// Fail on warnings, and on rules that could not judge an artifact
    #[arg(long)]
    pub strict: bool,
    /// A folder with the wheels of requirements
    #[arg(long, value_name = "DIR")]
    pub find_links: Vec<PathBuf>,
    /// An environment with requirements installed; it is read, never run
    #[arg(long, value_name = "DIR")]
    env: Option<PathBuf>,
    /// Read the requirements' wheels from the index, at their lowest and highest versions
    #[arg(long)]
    pub online: bool,
    /// The one index to use, where any is used [default: the one that uv or pip would use]
    #[arg(long, value_name = "URL")]
    pub index_url: Option<String>,
    /// The source tree, to compare with the artifacts [default: the project's checkout, if run in it]
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    /// Compare with no source tree
    #[arg(long, conflicts_with = "source")]
    no_source: bool,
    /// Two releases have most of their source in common.
    #[arg(skip)]
    parsed: Arc<SourceCache>,
    #[arg(skip)]
    index: OnceLock<Result<Arc<Index>, IndexError>>,
}

/// Reads a rule's name, and offers them all to a shell's completion.
#[derive(Clone)]
pub struct RuleName;

impl TypedValueParser for RuleName {
    type Value = &'static Rule;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        value: &OsStr,
    ) -> clap::error::Result<Self::Value> {
        let find = |name: &str| {
            rules::find(name.trim()).ok_or_else(|| match nearest(name, &rules::names()) {
                Some(meant) => format!("there is no such rule; did you mean `{meant}`?"),
                None => "there is no such rule; `wheelgate explain` lists them all".to_owned(),
            })
        };
        find.parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue>>> {
        Some(Box::new(rules::all().map(|rule| PossibleValue::new(rule.name))))
    }
}

impl RunOptions {
    pub fn policy(&self) -> anyhow::Result<Policy> {
        Ok(match &self.config {
            Some(path) => Policy::from_file(path, &rules::names())?,
            None if self.no_config => Policy::default(),
            None => Policy::discover(&rules::names())?,
        })
    }

    pub fn selection(&self, policy: &Policy) -> Selection {
        Selection::new(policy, &self.select, &self.ignore)
    }

    /// Reads what the selected rules need of the artifacts, and `also` that.
    pub fn load(&self, paths: &[PathBuf], also: ReadPlan) -> anyhow::Result<(Run, Selection)> {
        let policy = self.policy()?;
        let selection = self.selection(&policy);
        let needs = selection.needs(&policy) | also;
        Ok((self.load_with(paths, policy, needs)?, selection))
    }

    pub fn load_with(
        &self,
        paths: &[PathBuf],
        policy: Policy,
        needs: ReadPlan,
    ) -> anyhow::Result<Run> {
        run_under(self.read(paths, needs)?, policy)
    }

    pub fn read(&self, paths: &[PathBuf], needs: ReadPlan) -> anyhow::Result<Loaded> {
        let inputs = self.inputs(paths)?;
        let surroundings = Surroundings {
            find_links: self.find_links.clone(),
            env: self.env.clone(),
            source: self.source.clone(),
            finds_checkout: !self.no_source,
            parsed: self.parsed.clone(),
        };
        let loaded = progress::track("reading", inputs.len(), |step| {
            Loaded::read(&inputs, needs, &surroundings, &|_| step())
        })?;
        if !self.online {
            return Ok(loaded);
        }
        let (index, projects) = (self.index()?, required(&loaded.artifacts).len());
        Ok(progress::track_fetching("fetching requirements", projects, Some(&index), |step| {
            loaded.with_index(index.clone(), step)
        })?)
    }

    pub fn inputs(&self, paths: &[PathBuf]) -> anyhow::Result<Vec<Input>> {
        inputs::find(paths, &|| self.index())
    }

    /// No setting is read, and no installer asked, before the first call.
    pub fn index(&self) -> Result<Arc<Index>, IndexError> {
        self.index.get_or_init(|| Index::new(self.index_url.as_deref())).clone()
    }
}

/// The run that what was read makes under a policy, unless the policy misnames its projects.
pub fn run_under(loaded: Loaded, policy: Policy) -> anyhow::Result<Run> {
    let versions = loaded.plan.contains(ReadPlan::REQUIREMENTS).then(|| loaded.versions.clone());
    let mut run = Run::new(loaded, policy);
    let projects: Vec<&str> = run.distributions.iter().map(|dist| dist.name()).collect();
    run.policy.refuse_misspelt_distributions(&projects)?;
    if let Some(versions) = versions.filter(|it| it.project_count() > 0) {
        let (steps, index) = (versions.project_count(), versions.index());
        let survey = |step: &(dyn Fn() + Sync)| Survey::of(&run, &versions, step);
        run.survey = progress::track_fetching("checking versions", steps, index, survey)?;
    }
    Ok(run)
}
