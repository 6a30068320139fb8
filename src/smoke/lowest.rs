//! `--lowest`: the lower bounds of a distribution's requirements, and where to try them.

use super::installer::is_plain_name;
use super::interpreter::Interpreter;
use crate::findings::Problem;
use crate::model::{Distribution, Run};
use crate::packaging::{Requirement, Version};

pub struct LowerBound<'a> {
    pub requirement: &'a Requirement,
    pub version: &'a Version,
}

impl<'a> LowerBound<'a> {
    /// A sibling is always the run's own file.
    pub fn of(run: &Run, requirement: &'a Requirement) -> Option<Self> {
        let name = &requirement.name;
        let is_from_index = is_plain_name(name) && run.of_project(name).next().is_none();
        Some(Self {
            requirement,
            version: requirement.specifiers().lower_bound().filter(|_| is_from_index)?,
        })
    }

    /// Those that an install with these extras has on this Python.
    pub fn all(
        run: &Run,
        dist: &'a Distribution,
        extras: &[String],
        interpreter: &Interpreter,
    ) -> Vec<Self> {
        interpreter.requirements(dist, extras).filter_map(|it| Self::of(run, it)).collect()
    }

    /// uv finds the lowest release that fits. pip can only be told the bound itself.
    pub fn line(&self, installer_finds_lowest: bool) -> Option<String> {
        let operator = if installer_finds_lowest { ">=" } else { "==" };
        (installer_finds_lowest || self.requirement.admits(self.version))
            .then(|| format!("{}{operator}{}\n", self.requirement.name, self.version))
    }
}

/// What to make of an import that fails only with the lowest versions.
pub fn blame(problem: Problem, is_inside_requirement: bool) -> Problem {
    match is_inside_requirement {
        true => problem.doubtful().help(
            "the old requirement itself fails here; consider raising its lower bound to a version \
             that works",
        ),
        false if problem.doubtful => problem,
        false => problem.help(
            "raise the lower bound of the requirement that lacks this, or `requires-python` if \
             this Python does",
        ),
    }
}
