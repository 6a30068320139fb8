//! One artifact on one Python.

use std::path::Path;
use std::sync::Mutex;

use indicatif::ProgressBar;

use super::attempt::Attempt;
use super::installer::{Installer, is_plain_name};
use super::process::{Finished, useful_end};
use super::{NEEDS, Options, ReadPolicy, description, imports, rebuilt, siblings};
use crate::findings::Problem;
use crate::findings::Selection;
use crate::load::{Input, Loaded, Surroundings};
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::packaging::clip;
use crate::report::escape::plain;
use crate::rules::Rule;
use crate::rules::release::SMOKE_FAILURE;
use crate::targets::Targets;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// What a user's install does today.
    Plain,
    /// The same with each requirement at its lower bound.
    Lowest,
    /// The user's command, with all the run's distributions installed.
    Together,
    /// Rendering its description.
    Description,
}

/// What a trial works with.
pub struct Setup<'a> {
    pub run: &'a Run,
    pub selection: &'a Selection,
    pub options: &'a Options,
    pub installer: &'a Installer<'a>,
    pub read_policy: ReadPolicy<'a>,
    pub progress: &'a ProgressBar,
    /// The user's command runs in the user's folder, so only one may run at a time.
    pub turn: &'a Mutex<()>,
}

pub struct Trial {
    /// Its place in the run.
    pub artifact: usize,
    pub purpose: Purpose,
    pub python: String,
    pub targets: Targets,
    /// Why it was not tried.
    pub objection: Option<String>,
    /// What was done, as phrases.
    pub steps: Vec<String>,
    /// Each with the artifact that it is in, which may be a sibling.
    pub problems: Vec<(&'static Rule, usize, Problem)>,
}

impl Trial {
    /// What fails again in another of its environments is said once.
    pub fn fail(&mut self, problem: Problem) {
        if !self.has_found(&problem) {
            self.problems.push((&SMOKE_FAILURE, self.artifact, problem));
        }
    }

    pub fn has_found(&self, problem: &Problem) -> bool {
        let is_same = |it: &Problem| {
            it == problem
                || (it.cause.is_some()
                    && (&it.cause, it.doubtful) == (&problem.cause, problem.doubtful))
        };
        self.problems.iter().any(|(.., found)| is_same(found))
    }

    pub fn has_error(&self) -> bool {
        self.problems.iter().any(|(.., problem)| !problem.doubtful)
    }

    /// Whether a child process succeeded. If not, `doing` it is a failure.
    pub fn accept(&mut self, finished: &Finished, subject: &str, doing: &str) -> bool {
        fault_of(finished, subject, doing).into_iter().for_each(|problem| self.fail(problem));
        finished.fault.is_none()
    }
}

pub fn fault_of(finished: &Finished, subject: &str, doing: &str) -> Option<Problem> {
    let problem = Problem::new(subject, format!("{doing} {}", finished.fault.as_ref()?));
    Some(Problem { output: useful_end(&finished.output), ..problem })
}

fn refused(dist: &Distribution, why: String) -> Problem {
    Problem::new(clip(dist.name()), format!("it was not installed: {why}"))
}

impl Setup<'_> {
    pub fn try_artifact(&self, artifact: usize, purpose: Purpose) -> anyhow::Result<Trial> {
        let dist = &self.run.distributions[artifact];
        let interpreter = &self.installer.interpreter;
        let sibling_places = siblings::choose(self.run, dist, interpreter);
        let siblings: Vec<&Distribution> =
            sibling_places.iter().map(|&index| &self.run.distributions[index]).collect();
        let mut trial = Trial {
            artifact,
            purpose,
            python: interpreter.to_string(),
            targets: interpreter.targets(),
            objection: None,
            steps: Vec::new(),
            problems: Vec::new(),
        };
        if purpose == Purpose::Description {
            return description::render(self, dist, &mut trial).map(|()| trial);
        }
        trial.objection = self.objection(dist, &siblings);
        if trial.objection.is_some() {
            return Ok(trial);
        }
        if let Some(problem) = self.refusal(dist) {
            trial.fail(problem);
            return Ok(trial);
        }

        let (out, built);
        let wheel = match dist.kind() {
            Kind::Wheel => dist,
            Kind::Sdist => {
                out = self.installer.runner.folder()?;
                built = self.build(dist, &siblings, out.path(), &mut trial)?;
                let Some(wheel) = &built else { return Ok(trial) };
                wheel
            }
        };
        Attempt::new(self, wheel, &sibling_places, &mut trial).run()?;
        Ok(trial)
    }

    pub fn announce(&self, doing: &str, dist: &Distribution) {
        let name = dist.artifact.file_name();
        self.progress.set_message(format!("{doing} {}", plain(&name)));
    }

    /// Why it is not for this Python, which is no defect.
    fn objection(&self, dist: &Distribution, siblings: &[&Distribution]) -> Option<String> {
        let interpreter = &self.installer.interpreter;
        interpreter.objection(dist).or_else(|| {
            let mut required = siblings.iter().filter(|sibling| {
                interpreter.requirements(dist, &[]).any(|it| it.name == sibling.name())
            });
            // A sibling that refuses this Python is a defect, which the installer will name.
            let foreign = required.find(|sibling| interpreter.tag_objection(sibling).is_some())?;
            Some(format!(
                "it requires `{}`, which the run has no file of for {interpreter} on this platform",
                foreign.name()
            ))
        })
    }

    /// Why it is not to be given to an installer.
    fn refusal(&self, dist: &Distribution) -> Option<Problem> {
        let name = clip(dist.name());
        let refused = |why| refused(dist, why);
        if let Some(fault) = dist.artifact.defects.iter().find(|defect| !defect.is_harmless()) {
            return Some(refused(fault.to_string()));
        }
        if !is_plain_name(dist.name()) {
            return Some(refused(format!("`{name}` is not a valid name for a distribution")));
        }
        let targets = imports::targets(dist, &self.run.policy);
        let extras = targets.into_iter().flat_map(|target| target.extras);
        self.unavailable(dist, &Vec::from_iter(extras.chain(self.options.extras_of(dist))))
    }

    /// A requirement of an install with these extras that is not to be fetched.
    pub fn unavailable(&self, dist: &Distribution, extras: &[String]) -> Option<Problem> {
        let refused = |why| refused(dist, why);
        let released = self.run.policy.release.distributions.iter().flatten();
        let absent: Vec<&str> = released
            .map(|project| &**project)
            .filter(|project| self.run.distributions.iter().all(|other| other.name() != *project))
            .collect();
        let mut requirements = self.installer.interpreter.requirements(dist, extras);
        requirements.find_map(|requirement| {
            let needed = clip(&requirement.name);
            let is_remote = requirement.url.as_ref().is_some_and(|url| !url.starts_with("file:"));
            if absent.contains(&requirement.name.as_str()) {
                let problem = refused(format!("its sibling `{needed}` is not in the run"));
                Some(problem.help("add the sibling's files; it is never taken from an index"))
            } else {
                // pip has no way to be told so.
                (is_remote && self.options.offline).then(|| {
                    refused(format!("it requires `{needed}` by URL, and this run is offline"))
                })
            }
        })
    }

    /// The wheel that an sdist builds, once it has been compared with the shipped one.
    fn build(
        &self,
        sdist: &Distribution,
        siblings: &[&Distribution],
        out: &Path,
        trial: &mut Trial,
    ) -> anyhow::Result<Option<Distribution>> {
        self.announce("building", sdist);
        let environment = self.installer.environment()?;
        let finished = self.installer.build(&environment, sdist, siblings, out)?;
        let doing = format!("building a wheel from the sdist with {}", self.installer.name());
        if !trial.accept(&finished, sdist.name(), &doing) {
            return Ok(None);
        }
        let files = std::fs::read_dir(out)?.flatten();
        let inputs: Vec<Input> = files.filter_map(|file| Input::recognize(&file.path())).collect();
        let surroundings =
            Surroundings { find_links: self.options.find_links.clone(), ..Surroundings::default() };
        let built = Loaded::read(&inputs, NEEDS, &surroundings, &|_| {})?;
        let built = Run::new(built, (self.read_policy)()?);
        let built = built.distributions.into_iter().find(|dist| dist.kind() == Kind::Wheel);
        let refusal = match &built {
            Some(wheel) => rebuilt::other_release(sdist, wheel).or_else(|| self.refusal(wheel)),
            None => Some(Problem::new(sdist.name(), "the sdist's build made no wheel")),
        };
        let (Some(built), None) = (built, &refusal) else {
            refusal.into_iter().for_each(|problem| trial.fail(problem));
            return Ok(None);
        };

        let wheels = self.run.release_of(sdist).filter(|other| other.kind() == Kind::Wheel);
        match wheels.min_by_key(|wheel| self.installer.interpreter.objection(wheel).is_some()) {
            Some(shipped) => {
                trial.steps.push("built, compared with the shipped wheel".to_owned());
                let differences = rebuilt::differences(sdist, shipped, &built);
                differences.into_iter().for_each(|problem| trial.fail(problem));
            }
            None => trial.steps.push("built, with no shipped wheel to compare".to_owned()),
        }
        Ok(Some(built))
    }
}
