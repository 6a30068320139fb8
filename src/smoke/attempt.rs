//! Installs one wheel, imports it, and runs the user's command.

use std::collections::BTreeSet;
use std::ffi::OsString;

use rayon::prelude::*;

use super::imports::{self, Target};
use super::installed::Installed;
use super::installer::Environment;
use super::observer::{Answer, Observer, Plan, Record};
use super::routes;
use super::trial::{Bench, Trial, fault_of};
use crate::dotted;
use crate::findings::Problem;
use crate::model::{Absent, Distribution, Form};
use crate::packaging::clip;
use crate::policy::Level;
use crate::rules::FORBIDDEN_IMPORT;
use crate::words::{counted, listed};

pub struct Attempt<'a> {
    bench: &'a Bench<'a>,
    /// The artifact itself, or the wheel that it built.
    wheel: &'a Distribution,
    installed: Installed<'a>,
    targets: Vec<Target>,
    /// What it must work without.
    absent: Vec<Absent>,
    plan: Plan,
    trial: &'a mut Trial,
}

impl<'a> Attempt<'a> {
    pub fn new(
        bench: &'a Bench<'a>,
        wheel: &'a Distribution,
        siblings: &[usize],
        trial: &'a mut Trial,
    ) -> Self {
        let run = bench.run;
        let installed = Installed::new(run, (trial.artifact, wheel), siblings);
        let plan = routes::plan(&run.policy, bench.selection, &installed);
        let targets = imports::targets(wheel, &run.policy);
        Self { bench, wheel, installed, targets, absent: run.without(wheel), plan, trial }
    }

    pub fn run(mut self) -> anyhow::Result<()> {
        let declared = self.wheel.metadata().map_or(&[][..], |metadata| &metadata.extras);
        let asked = self.bench.options.extras.iter().filter(|extra| declared.contains(extra));
        let asked: Vec<String> = asked.cloned().collect();

        let environment = self.bench.installer.environment()?;
        // What `works-without` lists is looked for after a plain install.
        let first = if self.absent.is_empty() { &asked[..] } else { &[] };
        if !self.install(&environment, first, &[])? {
            return Ok(());
        }
        let with_extras =
            if asked.is_empty() { String::new() } else { format!(" and {}", listed(&asked)) };
        self.trial
            .steps
            .push(format!("installed with {}{with_extras}", self.bench.installer.name()));
        self.refuse_what_must_be_absent(&environment)?;
        if first != asked && !self.install(&environment, &asked, &[])? {
            return Ok(());
        }
        self.import(&environment, &[], !asked.is_empty())?;

        // One environment for each set of extras, so that none lends its projects to another.
        let sets = self.targets.iter().map(|target| target.extras.clone());
        for extras in sets.filter(|extras| !extras.is_empty()).collect::<BTreeSet<_>>() {
            let own = self.bench.installer.environment()?;
            if self.install(&own, &[&extras[..], &asked].concat(), &[])? {
                self.import(&own, &extras, true)?;
            }
        }
        self.trial.steps.push(match self.targets.len() {
            0 => "it has no public module to import".to_owned(),
            count => format!("imported {}", counted(count, "module")),
        });

        if let [program, args @ ..] = &self.bench.options.command[..] {
            let with = &self.bench.options.with;
            if with.is_empty() || self.install(&environment, &asked, with)? {
                self.run_command(&environment, program, args)?;
            }
        }
        Ok(())
    }

    fn install(
        &mut self,
        environment: &Environment,
        extras: &[String],
        more: &[String],
    ) -> anyhow::Result<bool> {
        let (installer, name) = (self.bench.installer, self.wheel.name());
        self.bench.announce("installing", self.wheel);
        let siblings = self.installed.siblings();
        let finished = installer.install(environment, self.wheel, extras, &siblings, more)?;
        let subject = match extras {
            [] => name.to_owned(),
            _ => format!("{name}[{}]", clip(&extras.join(","))),
        };
        let what = listed([&subject].into_iter().chain(more));
        let doing = format!("installing {what} with {}", installer.name());
        Ok(self.trial.accept(&finished, &subject, &doing))
    }

    fn refuse_what_must_be_absent(&mut self, environment: &Environment) -> anyhow::Result<()> {
        if self.absent.is_empty() {
            return Ok(());
        }
        let name = self.wheel.name();
        for present in self.present(environment)? {
            let message = format!(
                "`{present}` is there after a plain install, and `{name}` must work without it"
            );
            let help = "move the requirement that brings it to an extra";
            self.trial.fail(Problem::new(present, message).help(help));
        }
        self.trial.steps.push("found nothing that it must work without".to_owned());
        Ok(())
    }

    /// The entries of `works-without` that are installed.
    fn present(&mut self, environment: &Environment) -> anyhow::Result<Vec<String>> {
        let observer = Observer::start(self.bench.installer.runner, environment, Plan::default())?;
        let (finished, answer) =
            observer.call("find", self.absent.iter().flat_map(|it| &it.modules))?;
        observer.finish()?;
        self.trial.accept(&finished, self.wheel.name(), "looking for what it works without");
        let found = if let Some(Answer::Done { found }) = answer { found } else { Vec::new() };
        let projects = environment.projects()?;
        let present = self.absent.iter().filter(|absent| {
            projects.contains(&absent.project) || absent.modules.iter().any(|it| found.contains(it))
        });
        Ok(present.map(|absent| absent.written.clone()).collect())
    }

    /// Imports the targets that need exactly these extras.
    fn import(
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
        extras.is_empty() && self.bench.selection.level(&FORBIDDEN_IMPORT) != Level::Off
    }

    /// Each import has a process of its own, since an earlier one can hide a circular import.
    fn import_under(
        &mut self,
        plan: Plan,
        environment: &Environment,
        extras: &[String],
    ) -> anyhow::Result<bool> {
        self.bench.announce("importing", self.wheel);
        let condition = if plan.blocked.is_empty() { "" } else { " with `works-without` blocked" };
        let observer = Observer::start(self.bench.installer.runner, environment, plan)?;
        let import = |target: &Target| {
            let args = [&target.module].into_iter().chain(&target.attributes);
            let (mut finished, answer) = observer.call("load", args)?;
            let doing = format!("{}{condition}", target.action());
            if let Some(Answer::Failed(raised)) = answer {
                return Ok(Some(target.failure(&doing, raised, &self.installed)));
            }
            if let Some(problem) = imports::startup_failure(self.wheel, &finished.output) {
                return Ok(Some(problem));
            }
            match (answer, &mut finished.fault) {
                (None, fault) => drop(fault.get_or_insert_with(|| "ended the process".to_owned())),
                (Some(_), Some(fault)) => *fault = format!("worked, and then Python {fault}"),
                (Some(_), None) => {}
            }
            Ok(fault_of(&finished, &target.module, &doing))
        };
        let chosen = self.targets.par_iter().filter(|target| target.extras == extras);
        let failures: Vec<Option<Problem>> = chosen.map(import).collect::<anyhow::Result<_>>()?;
        let failures = imports::one_for_each_cause(failures.into_iter().flatten().collect());
        let works = failures.iter().all(|problem| problem.doubtful);
        failures.into_iter().for_each(|problem| self.trial.fail(problem));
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

    fn run_command(
        &mut self,
        environment: &Environment,
        program: &OsString,
        args: &[OsString],
    ) -> anyhow::Result<()> {
        let _turn = self.bench.turn.lock();
        self.bench.announce("running the command for", self.wheel);
        let plan = Plan { pinned: self.own_packages(), ..self.plan.clone() };
        let observer = Observer::start(self.bench.installer.runner, environment, plan)?;
        let finished = observer.run(program, args)?;
        let is_own = observer.provides(program);
        let records = observer.finish()?;

        let name = program.to_string_lossy();
        let is_observed = records.iter().any(|record| matches!(record, Record::Started));
        let needs_observing = !(self.plan.watched.is_empty() && self.plan.protected.is_empty());
        let succeeded = self.trial.accept(&finished, &name, &format!("the command `{name}`"));
        if succeeded && !is_observed && (needs_observing || !is_own) {
            let message =
                format!("the command `{name}` ran no Python of the environment under the observer");
            let help = "install it there with --with, and do not start Python with -S";
            self.trial.fail(Problem::new(&*name, message).help(help));
        }
        self.trial.steps.push(format!("ran `{name}`"));
        self.judge(&records);
        Ok(())
    }

    /// What the source tree in the user's folder must not stand in for.
    fn own_packages(&self) -> Vec<String> {
        let wheel = self.wheel;
        let outermost =
            wheel.modules.outermost(|it| it.form == Form::Folder || it.declares_namespace());
        let own =
            outermost.into_iter().filter(|&id| wheel.is_runtime(id)).map(|id| &wheel.modules[id]);
        own.filter(|module| !module.in_search_folder)
            .map(|module| module.name.to_string())
            .collect()
    }

    fn judge(&mut self, records: &[Record]) {
        let problems = routes::judge(&self.bench.run.policy, &self.installed, records);
        self.trial.problems.extend(problems);
    }
}
