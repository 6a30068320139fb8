//! Installs one wheel, imports it, and runs the user's command.

mod extras;
mod importing;

use std::collections::BTreeSet;
use std::ffi::OsString;

use super::environment::Environment;
use super::imports::{self, Target};
use super::installed::Installed;
use super::installer::Wanted;
use super::lowest::{self, LowerBound};
use super::observer::{Answer, Observer, Plan, Record};
use super::routes;
use super::trial::{Purpose, Setup, Trial, fault_of};
use crate::findings::Problem;
use crate::member::Kind;
use crate::model::{Absent, Distribution, Form};
use crate::packaging::clip;
use crate::words::{counted, listed};

pub struct Attempt<'a> {
    setup: &'a Setup<'a>,
    /// The artifact itself, or the wheel that it built.
    wheel: &'a Distribution,
    installed: Installed<'a>,
    targets: Vec<Target>,
    /// What it must work without.
    absent: Vec<Absent>,
    plan: Plan,
    /// The modules that did not import, below which nothing more is tried.
    failed: BTreeSet<String>,
    trial: &'a mut Trial,
}

impl<'a> Attempt<'a> {
    pub fn new(
        setup: &'a Setup<'a>,
        wheel: &'a Distribution,
        siblings: &[usize],
        trial: &'a mut Trial,
    ) -> Self {
        let run = setup.run;
        let installed = Installed::new(run, (trial.artifact, wheel), siblings);
        let plan = routes::plan(&run.policy, setup.selection, &installed);
        let targets = imports::targets(wheel, &run.policy);
        Self {
            setup,
            wheel,
            installed,
            targets,
            absent: run.without(wheel),
            plan,
            failed: BTreeSet::new(),
            trial,
        }
    }

    pub fn run(mut self) -> anyhow::Result<()> {
        let options = self.setup.options;
        let environment = self.setup.installer.environment()?;
        let (mut asked, mut separate) = (options.extras_of(self.wheel), Vec::new());
        // Extras that exclude each other are tried one by one.
        if options.all_extras
            && !asked.is_empty()
            && self.resolve(&environment, &asked)?.fault.is_some()
        {
            separate = std::mem::take(&mut asked);
        }
        let (is_installed, has_command) = match self.trial.purpose {
            Purpose::Lowest => {
                (self.try_lowest(&environment, &asked)?, options.lowest && !options.together)
            }
            Purpose::Together => (self.install(&environment, &asked, &[])?, true),
            _ => (self.try_plain(&environment, &asked, &separate)?, !options.together),
        };
        if let [program, args @ ..] = &options.command[..]
            && is_installed
            && has_command
            && (options.with.is_empty() || self.install(&environment, &asked, &options.with)?)
        {
            self.run_command(&environment, program, args)?;
        }
        Ok(())
    }

    /// Whether it could be installed.
    fn try_plain(
        &mut self,
        environment: &Environment,
        asked: &[String],
        separate: &[String],
    ) -> anyhow::Result<bool> {
        // What `works-without` lists is looked for after a plain install.
        let first = if self.absent.is_empty() { asked } else { &[] };
        if !self.install(environment, first, &[])? {
            return Ok(false);
        }
        let with_extras =
            if asked.is_empty() { String::new() } else { format!(" and {}", listed(asked)) };
        self.trial
            .steps
            .push(format!("installed with {}{with_extras}", self.setup.installer.name()));
        self.refuse_what_must_be_absent(environment)?;
        if first != asked && !self.install(environment, asked, &[])? {
            return Ok(false);
        }
        self.import(environment, &[], !asked.is_empty())?;
        let imported = self.targets.len() + self.import_the_rest(environment)?;

        // One environment for each set of extras, so that none lends its projects to another.
        let sets = self.targets.iter().map(|target| target.extras.clone());
        let sets = sets.chain(separate.chunks(1).map(<[String]>::to_vec));
        for extras in sets.filter(|extras| !extras.is_empty()).collect::<BTreeSet<_>>() {
            let own = self.setup.installer.environment()?;
            if self.install(&own, &[&extras[..], asked].concat(), &[])? {
                self.import(&own, &extras, true)?;
                if separate.chunks(1).any(|it| it == extras) {
                    self.import(&own, &[], true)?;
                    self.import_the_rest(&own)?;
                }
            }
        }
        self.trial.steps.push(match imported {
            0 => "it has no public module to import".to_owned(),
            count => format!("imported {}", counted(count, "module")),
        });
        if !separate.is_empty() {
            self.trial.steps.push(format!("tried {} one by one", counted(separate.len(), "extra")));
        }

        let (run, options) = (self.setup.run, self.setup.options);
        let shipped = &run.distributions[self.trial.artifact];
        let has_wheel = || run.release_of(shipped).any(|it| it.kind() == Kind::Wheel);
        if options.is_release
            && !options.all_extras
            && (shipped.kind() == Kind::Wheel || !has_wheel())
        {
            self.resolve_each_extra()?;
        }
        Ok(true)
    }

    /// Whether it could be installed.
    fn try_lowest(&mut self, environment: &Environment, extras: &[String]) -> anyhow::Result<bool> {
        let bounds = self.wanted(extras).lowest;
        let names = BTreeSet::from_iter(bounds.iter().map(|it| it.requirement.name.to_string()));
        if !self.install(environment, extras, &[])? {
            return Ok(false);
        }
        let installed =
            environment.projects()?.into_iter().filter(|(name, _)| names.contains(name));
        let versions = Vec::from_iter(installed.map(|(name, version)| format!("{name} {version}")));
        self.trial.steps.push(match versions.is_empty() {
            true => "no lower bound applies".to_owned(),
            false => format!("installed {}", versions.join(", ")),
        });
        self.import_under(Plan::default(), environment, &[])?;
        let plain = self.targets.iter().filter(|target| target.extras.is_empty()).count();
        let imported = plain + self.import_the_rest(environment)?;
        self.trial.steps.push(format!("imported {}", counted(imported, "module")));
        Ok(true)
    }

    fn wanted<'w>(&self, extras: &'w [String]) -> Wanted<'w>
    where
        'a: 'w,
    {
        let (run, interpreter) = (self.setup.run, &self.setup.installer.interpreter);
        Wanted {
            wheel: self.wheel,
            extras,
            siblings: self.installed.siblings(),
            all_siblings: self.trial.purpose == Purpose::Together,
            lowest: match self.trial.purpose {
                Purpose::Lowest => LowerBound::all(run, self.wheel, extras, interpreter),
                _ => Vec::new(),
            },
            more: &[],
            is_dry_run: false,
        }
    }

    /// Such as `acme[aws]`.
    fn subject(&self, extras: &[String]) -> String {
        match extras {
            [] => self.wheel.name().to_owned(),
            _ => format!("{}[{}]", self.wheel.name(), clip(&extras.join(","))),
        }
    }

    /// What sets this trial apart, to follow what was being done.
    fn condition(&self) -> String {
        match self.trial.purpose {
            Purpose::Lowest => format!(" at the lower bounds on {}", self.trial.python),
            Purpose::Together => " beside all its siblings".to_owned(),
            _ => String::new(),
        }
    }

    fn install(
        &mut self,
        environment: &Environment,
        extras: &[String],
        more: &[String],
    ) -> anyhow::Result<bool> {
        let installer = self.setup.installer;
        self.setup.announce("installing", self.wheel);
        let finished = installer.install(environment, &Wanted { more, ..self.wanted(extras) })?;
        let subject = self.subject(extras);
        let what = listed([&subject].into_iter().chain(more));
        let doing = format!("installing {what}{} with {}", self.condition(), installer.name());
        let Some(problem) = fault_of(&finished, &subject, &doing) else { return Ok(true) };
        self.trial.fail(match self.trial.purpose {
            Purpose::Lowest if more.is_empty() => lowest::blame(problem, true),
            _ => problem,
        });
        Ok(false)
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
        let observer = Observer::start(self.setup.installer.runner, environment, Plan::default())?;
        let (finished, answer) =
            observer.call("find", self.absent.iter().flat_map(|it| &it.modules))?;
        observer.finish()?;
        self.trial.accept(&finished, self.wheel.name(), "looking for what it works without");
        let found = if let Some(Answer::Done { found }) = answer { found } else { Vec::new() };
        let projects = environment.projects()?;
        let present = self.absent.iter().filter(|absent| {
            projects.contains_key(&*absent.project)
                || absent.modules.iter().any(|it| found.contains(it))
        });
        Ok(present.map(|absent| absent.written.clone()).collect())
    }

    fn run_command(
        &mut self,
        environment: &Environment,
        program: &OsString,
        args: &[OsString],
    ) -> anyhow::Result<()> {
        let _turn = self.setup.turn.lock();
        self.setup.announce("running the command for", self.wheel);
        let siblings = self
            .installed
            .siblings()
            .into_iter()
            .filter(|_| self.trial.purpose == Purpose::Together);
        let pinned = siblings.chain([self.wheel]).flat_map(own_packages).collect();
        let plan = Plan { pinned, ..self.plan.clone() };
        let observer = Observer::start(self.setup.installer.runner, environment, plan)?;
        let finished = observer.run(program, args)?;
        let is_own = observer.provides(program);
        let records = observer.finish()?;

        let name = program.to_string_lossy();
        let is_observed = records.iter().any(|record| matches!(record, Record::Started));
        let needs_observing = !(self.plan.watched.is_empty() && self.plan.protected.is_empty());
        let succeeded = self.trial.accept(
            &finished,
            &name,
            &format!("the command `{name}`{}", self.condition()),
        );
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

    fn judge(&mut self, records: &[Record]) {
        let problems = routes::judge(&self.setup.run.policy, &self.installed, records);
        self.trial.problems.extend(problems);
    }
}

/// What the source tree in the user's folder must not stand in for.
fn own_packages(wheel: &Distribution) -> Vec<String> {
    let outermost =
        wheel.modules.outermost(|it| it.form == Form::Folder || it.declares_namespace());
    let own = outermost.into_iter().filter(|&id| wheel.is_runtime(id)).map(|id| &wheel.modules[id]);
    own.filter(|module| !module.in_search_folder).map(|module| module.name.to_string()).collect()
}
