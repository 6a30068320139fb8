//! Which trials a run has, and on which Pythons.

use super::installer::Installer;
use super::interpreter::Interpreter;
use super::lowest::LowerBound;
use super::process::Runner;
use super::trial::{Purpose, Trial};
use super::{Options, description};
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::targets::Python;

/// An artifact and an installer by their places, and what is to be done with them.
pub type Planned = (usize, usize, Purpose);

pub struct Planner<'a> {
    run: &'a Run,
    options: &'a Options,
    runner: &'a Runner,
    /// Those that were asked for, then any older ones that were found.
    pub installers: Vec<Installer<'a>>,
    asked: usize,
}

impl<'a> Planner<'a> {
    pub fn new(run: &'a Run, options: &'a Options, runner: &'a Runner) -> anyhow::Result<Self> {
        let requests = options.pythons.iter().map(|request| Some(request.as_str()));
        let mut installers: Vec<Installer<'_>> = Vec::new();
        for request in requests.chain(options.pythons.is_empty().then_some(None)) {
            let interpreter = Interpreter::find(request, runner)?;
            if installers.iter().all(|other| other.interpreter != interpreter) {
                installers.push(Installer::new(interpreter, options, runner)?);
            }
        }
        Ok(Self { run, options, runner, asked: installers.len(), installers })
    }

    /// Each artifact on each Python.
    pub fn plain(&self) -> Vec<Planned> {
        let on_each = |artifact| (0..self.asked).map(move |at| (artifact, at, Purpose::Plain));
        (0..self.run.distributions.len()).flat_map(on_each).collect()
    }

    /// What is done once for a project or a Python, after the `plain` trials.
    pub fn further(&mut self, plain: &[Trial]) -> anyhow::Result<Vec<Planned>> {
        let (run, options) = (self.run, self.options);
        let mut projects: Vec<&str> = run.readable().map(|(_, dist)| dist.name()).collect();
        projects.sort_unstable();
        projects.dedup();
        let mut planned = Vec::new();
        for project in projects {
            let is_own = |dist: &Distribution| dist.name() == project;
            // What fails with the newest versions says nothing about the lowest.
            let has_failed =
                plain.iter().any(|it| is_own(&run.distributions[it.artifact]) && it.has_error());
            if (options.lowest || options.is_release) && !has_failed {
                planned.extend(self.lowest(project)?);
            }
            if options.is_release {
                let described =
                    self.best(|dist| is_own(dist) && description::needs_rendering(dist));
                planned.extend(described.map(|artifact| (artifact, 0, Purpose::Description)));
            }
        }
        for at in (0..self.asked).filter(|_| options.together) {
            let first = self.best(|dist| self.installers[at].interpreter.objection(dist).is_none());
            planned.extend(first.map(|artifact| (artifact, at, Purpose::Together)));
        }
        Ok(planned)
    }

    /// A wheel, if one fits.
    fn best(&self, fits: impl Fn(&Distribution) -> bool) -> Option<usize> {
        let fitting = self.run.readable().filter(|(_, dist)| fits(dist));
        fitting.min_by_key(|(_, dist)| dist.kind() != Kind::Wheel).map(|(artifact, _)| artifact)
    }

    fn lowest(&mut self, project: &str) -> anyhow::Result<Option<Planned>> {
        let run = self.run;
        let files = || run.of_project(project);
        if !files().flat_map(|dist| &dist.requires).any(|it| LowerBound::of(run, it).is_some()) {
            return Ok(None);
        }
        let has_wheel = files().any(|dist| dist.kind() == Kind::Wheel);
        let fits = |dist: &Distribution, interpreter: &Interpreter| {
            dist.name() == project
                && (dist.kind() == Kind::Wheel || !has_wheel)
                && interpreter.objection(dist).is_none()
        };
        let supported = Python::all().filter(|&python| {
            files().any(|dist| dist.targets.pythons().any(|supported| supported == python))
        });
        for python in supported.filter(|&python| python >= Interpreter::OLDEST) {
            if let Some(at) = self.installer_for(python)?
                && let Some(artifact) =
                    self.best(|dist| fits(dist, &self.installers[at].interpreter))
            {
                return Ok(Some((artifact, at, Purpose::Lowest)));
            }
        }
        Ok(None)
    }

    /// One that is there already, or an older Python than the default if none was named.
    fn installer_for(&mut self, python: Python) -> anyhow::Result<Option<usize>> {
        let known = self.installers.iter().position(|it| it.interpreter.python() == Some(python));
        let may_search = self.options.pythons.is_empty()
            && Some(python) < self.installers[0].interpreter.python();
        if known.is_some() || !may_search {
            return Ok(known);
        }
        // One that was not asked for, and does not work, is not at hand.
        let found = Interpreter::find(Some(&python.to_string()), self.runner).ok();
        let installer =
            found.map(|it| Installer::new(it, self.options, self.runner)).transpose()?;
        let Some(installer) = installer.filter(|it| it.environment().is_ok()) else {
            return Ok(None);
        };
        self.installers.push(installer);
        Ok(Some(self.installers.len() - 1))
    }
}
