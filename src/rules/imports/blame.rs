//! Words a failure of the trace: what a user does, where, and the chain that leads there.

use crate::findings::Problem;
use crate::imports::log::{Doubt, Failure, Stack};
use crate::imports::{Chains, Install, Origin, Reached, Start, StartKind};
use crate::model::Distribution;

/// A failure, and the start that meets it.
#[derive(Clone, Copy)]
pub struct Blame<'d> {
    pub dist: &'d Distribution,
    pub failure: &'d Failure,
    pub reached: &'d Reached,
}

impl<'d> Blame<'d> {
    pub fn all(dist: &'d Distribution) -> impl Iterator<Item = Self> {
        let failures = dist.imports.trace.failures.iter();
        failures.filter_map(move |(failure, reached)| {
            Some(Self { dist, failure, reached: reached.as_ref()? })
        })
    }

    pub fn start(&self) -> &'d Start {
        &self.dist.imports.trace.starts[self.reached.start]
    }

    pub fn is_from_root(&self) -> bool {
        matches!(self.start().kind, StartKind::Root(_))
    }

    /// `` `import acme` `` or `` the script `acme` ``.
    pub fn action(&self) -> String {
        let start = self.start();
        match (&start.kind, start.entry) {
            (StartKind::Root(Origin::Script(name)), _) => format!("the script `{name}`"),
            (_, Some(entry)) => format!("the plugin `{}`", self.dist.entry_points[entry].name),
            _ => format!("`import {}`", self.dist.modules[start.module].name),
        }
    }

    /// ` on Python 3.9`, unless that is everywhere.
    pub fn wherever(&self) -> String {
        let (targets, all) = (self.reached.targets, self.dist.targets);
        let on = if targets == all {
            String::new()
        } else {
            format!(" on {}", targets.describe_within(all))
        };
        match self.reached.install {
            Install::Full => format!("{on} once its optional imports succeed"),
            _ => on,
        }
    }

    /// To end the message about an import that a hook could explain.
    pub fn hook_doubt(&self) -> &'static str {
        match self.failure.doubt {
            Some(Doubt::Hook) => ", unless the code that changes how imports are found supplies it",
            _ => "",
        }
    }

    /// The start is one that only a guess at an sdist's layout makes a module.
    fn is_guessed(&self) -> bool {
        let (dist, start) = (self.dist, self.start());
        !dist.layout.known
            && start.entry.is_none()
            && !dist.modules.lineage(start.module).any(|id| dist.claims.contains(&id))
    }

    /// Points a problem at the failing line, with its chain, and lowers it if it is not certain.
    pub fn locate(&self, problem: Problem, chains: &mut Chains) -> Problem {
        let Self { dist, failure, reached } = *self;
        let chain =
            dist.imports.trace.chain(dist, (failure.unit, failure.stack), Some(reached), chains);
        let is_doubtful =
            !reached.is_certain || failure.doubt == Some(Doubt::Hook) || self.is_guessed();
        at_stack(dist, problem, failure.stack).chain(chain).doubtful_if(is_doubtful)
    }
}

/// Points a problem at the innermost line of a stack.
pub fn at_stack(dist: &Distribution, problem: Problem, stack: Stack) -> Problem {
    let Some((module, line)) = dist.imports.trace.place(stack) else { return problem };
    dist.at_line(problem, module, line)
}
