//! Imports a wheel's modules in an environment that has it.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::Attempt;
use crate::dotted;
use crate::findings::Problem;
use crate::policy::Level;
use crate::rules::FORBIDDEN_IMPORT;
use crate::smoke::environment::Environment;
use crate::smoke::imports::{self, Target};
use crate::smoke::observer::{Answer, Observer, Plan};
use crate::smoke::process::Finished;
use crate::smoke::trial::{Purpose, fault_of};
use crate::smoke::{lowest, public, routes};

/// Fewer modules are not worth loading their package again on another core.
const SMALLEST_SHARE: usize = 32;

impl Attempt<'_> {
    /// Imports the targets that need exactly these extras.
    pub(super) fn import(
        &mut self,
        environment: &Environment,
        extras: &[String],
        has_extras: bool,
    ) -> anyhow::Result<()> {
        let mut plan = self.plan.clone();
        if self.guards_absent(extras) {
            let modules = self.absent.iter().flat_map(|absent| &absent.modules);
            plan.watched.extend(modules.map(|module| dotted::top_level(module).to_owned()));
        }
        let works = self.import_under(plan, environment, extras)?;
        if works && has_extras && !self.absent.is_empty() && !self.present(environment)?.is_empty()
        {
            let blocked = self.absent.iter().flat_map(|absent| absent.modules.clone()).collect();
            self.import_under(Plan { blocked, ..self.plan.clone() }, environment, &[])?;
        }
        Ok(())
    }

    /// Whether targets with these extras must load without trying what `works-without` lists.
    fn guards_absent(&self, extras: &[String]) -> bool {
        extras.is_empty() && self.setup.selection.level(&FORBIDDEN_IMPORT) != Level::Off
    }

    /// Each import has a process of its own, since an earlier one can hide a circular import.
    pub(super) fn import_under(
        &mut self,
        plan: Plan,
        environment: &Environment,
        extras: &[String],
    ) -> anyhow::Result<bool> {
        self.setup.announce("importing", self.wheel);
        let blocked = if plan.blocked.is_empty() { "" } else { " with `works-without` blocked" };
        let observer = Observer::start(self.setup.installer.runner, environment, plan)?;
        let chosen = self.targets.par_iter().filter(|target| target.extras == extras);
        let failures = chosen.map(|target| self.failure(&observer, target, None, blocked));
        let failures: Vec<Option<Problem>> = failures.collect::<anyhow::Result<_>>()?;
        let works = failures.iter().flatten().all(|problem| problem.doubtful);
        self.report(failures);
        let records = observer.finish()?;
        self.judge(&records);
        if works && self.guards_absent(extras) {
            self.trial.problems.extend(routes::early_imports(
                &self.absent,
                &self.installed,
                &records,
            ));
        }
        Ok(works)
    }

    /// Imports the public modules that are not targets, and says how many those are.
    pub(super) fn import_the_rest(&mut self, environment: &Environment) -> anyhow::Result<usize> {
        let (mut plain, mut with_extras) = (BTreeSet::new(), BTreeSet::new());
        for target in &self.targets {
            if target.extras.is_empty() { &mut plain } else { &mut with_extras }
                .insert(&*target.module);
        }
        let is_out_of_reach = |name: &str| {
            self.failed.contains(name) || (with_extras.contains(name) && !plain.contains(name))
        };
        let mut modules = public::targets(self.wheel, self.setup.installer.interpreter.targets());
        modules.retain(|Target { module, .. }| {
            !plain.contains(&**module) && !dotted::prefixes(module).any(is_out_of_reach)
        });
        let share = modules.len().div_ceil(rayon::current_num_threads()).max(SMALLEST_SHARE);
        let observer =
            Observer::start(self.setup.installer.runner, environment, self.plan.clone())?;
        let try_share = |targets: &[Target]| {
            let names = Vec::from_iter(targets.iter().map(|target| &*target.module));
            let answers = observer.load_each(&names)?.into_par_iter().zip(targets);
            let failure = |(answer, target)| self.failure(&observer, target, answer, "");
            answers.map(failure).collect::<anyhow::Result<Vec<_>>>()
        };
        let failures = modules.par_chunks(share).map(try_share);
        let failures = failures.collect::<anyhow::Result<Vec<_>>>()?.concat();
        let count = failures.len();
        self.report(failures);
        self.judge(&observer.finish()?);
        Ok(count)
    }

    /// What is wrong with a target. Unless there is an `answer` already, it is imported now.
    fn failure(
        &self,
        observer: &Observer<'_>,
        target: &Target,
        answer: Option<Answer>,
        blocked: &str,
    ) -> anyhow::Result<Option<Problem>> {
        let (mut finished, answer) = match answer {
            Some(answer) => (Finished::default(), Some(answer)),
            None => {
                observer.call("load", [&target.module].into_iter().chain(&target.attributes))?
            }
        };
        let doing = format!("{}{}{blocked}", target.action(), self.condition());
        if let Some(Answer::Failed(raised)) = answer {
            let is_inside = raised.is_inside_requirement(&self.installed);
            let problem = target.failure(&doing, raised, &self.installed);
            let is_lowest = self.trial.purpose == Purpose::Lowest;
            return Ok(problem.map(|it| if is_lowest { lowest::blame(it, is_inside) } else { it }));
        }
        if let Some(problem) = imports::startup_failure(self.wheel, &finished.output) {
            return Ok(Some(problem));
        }
        match (answer, &mut finished.fault) {
            (None, fault) => drop(fault.get_or_insert_with(|| "ended the process".to_owned())),
            (Some(_), Some(fault)) => *fault = format!("worked, and then Python {fault}"),
            (Some(_), None) => {}
        }
        let problem = fault_of(&finished, &target.module, &doing);
        Ok(problem.map(|problem| problem.doubtful_if(!target.is_promised())))
    }

    fn report(&mut self, failures: Vec<Option<Problem>>) {
        let failures: Vec<Problem> = failures.into_iter().flatten().collect();
        self.failed.extend(failures.iter().map(|problem| problem.subject.clone()));
        imports::one_for_each_cause(failures).into_iter().for_each(|it| self.trial.fail(it));
    }
}
