//! Makes environments, installs and builds, with uv or with pip.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, anyhow, bail, ensure};
use url::Url;

use super::Options;
use super::environment::Environment;
use super::interpreter::Interpreter;
use super::lowest::LowerBound;
use super::private::PrivateProjects;
use super::process::{Finished, Limit, Runner, useful_end};
use super::siblings::{asked_for_extras, has_extra_in};
use super::variables::Child;
use crate::installer_settings::{InstallerKind, InstallerSettings};
use crate::member::Kind;
use crate::model::Distribution;

/// The file that binds each sibling to its artifact.
const CONSTRAINTS: &str = "constraints.txt";

pub struct Installer<'a> {
    pub interpreter: Interpreter,
    pub runner: &'a Runner,
    options: &'a Options,
    tool: Tool,
    /// All that it is told of the user's own settings.
    settings: InstallerSettings,
}

enum Tool {
    Uv(PathBuf),
    /// The interpreter's own pip, unpacked once. It serves every environment and is in none.
    SharedPip(tempfile::TempDir),
    /// `venv` puts pip in each environment.
    SeededPip,
}

/// What to install.
pub struct Wanted<'a> {
    pub wheel: &'a Distribution,
    pub extras: &'a [String],
    /// One file for each other project of the run. It is installed if something requires it.
    pub siblings: Vec<&'a Distribution>,
    /// Install each sibling that fits, required or not.
    pub all_siblings: bool,
    /// The requirements that are to be at their lowest.
    pub lowest: Vec<LowerBound<'a>>,
    /// Requirements that the user gave.
    pub more: &'a [String],
    pub is_dry_run: bool,
}

/// Whether a normalized project or extra name can stand in a requirement as nothing but a name.
pub fn is_plain_name(name: &str) -> bool {
    name.split('-').all(|part| !part.is_empty() && part.bytes().all(|b| b.is_ascii_alphanumeric()))
}

impl<'a> Installer<'a> {
    pub fn new(
        interpreter: Interpreter,
        options: &'a Options,
        runner: &'a Runner,
    ) -> anyhow::Result<Self> {
        let tool = match (&runner.uv, &interpreter.pip) {
            (Some(uv), _) => Tool::Uv(uv.to_owned()),
            (None, None) => Tool::SeededPip,
            (None, Some(wheel)) => {
                let folder = runner.folder()?;
                let unpack = || zip::ZipArchive::new(fs::File::open(wheel)?)?.extract(&folder);
                unpack().with_context(|| format!("cannot unpack {}", wheel.display()))?;
                // Without its metadata, pip does not take itself for an installed requirement.
                for entry in fs::read_dir(&folder)?.flatten().filter(|it| it.file_name() != "pip") {
                    fs::remove_dir_all(entry.path())?;
                }
                Tool::SharedPip(folder)
            }
        };
        let mut settings = match tool {
            _ if options.offline => InstallerSettings::offline(),
            Tool::Uv(_) => InstallerSettings::read(InstallerKind::Uv)?,
            // pip does not know which of the project's requirements are private, so it is told.
            _ => {
                let mut settings = InstallerSettings::read(InstallerKind::Pip)?;
                settings.pins = InstallerSettings::read(InstallerKind::Uv)?.pins;
                settings
            }
        };
        if let Some(place) = &options.index_url {
            settings.use_only(place)?;
        }
        Ok(Self { interpreter, runner, options, tool, settings })
    }

    pub fn name(&self) -> &'static str {
        if self.is_uv() { "uv" } else { "pip" }
    }

    fn is_uv(&self) -> bool {
        matches!(self.tool, Tool::Uv(_))
    }

    /// No artifact has a part in this, so a failure is the run's.
    pub fn environment(&self) -> anyhow::Result<Environment> {
        let environment = Environment(self.runner.folder()?);
        let python = &self.interpreter.executable;
        let mut command = self.start(if let Tool::Uv(uv) = &self.tool { uv } else { python });
        match &self.tool {
            Tool::Uv(_) => command.args(["venv", "--no-project", "--no-config", "-p"]).arg(python),
            Tool::SharedPip(_) => command.args(["-I", "-m", "venv", "--without-pip"]),
            Tool::SeededPip => command.args(["-I", "-m", "venv"]),
        };
        command.arg(environment.root());
        let Finished { fault, output } = self.runner.run(command, Limit::Short)?;
        if let Some(fault) = fault {
            let output = useful_end(&output).unwrap_or_default();
            bail!("making an environment for {} {fault}\n{output}", self.interpreter);
        }
        Ok(environment)
    }

    pub fn install(
        &self,
        environment: &Environment,
        wanted: &Wanted<'_>,
    ) -> anyhow::Result<Finished> {
        let Wanted { wheel, extras, siblings, .. } = wanted;
        // pip overlooks a constraint's file, or crashes on it, when the project is asked for an
        // extra. Such a sibling is needed anyway, so it is named outright.
        let mut named = asked_for_extras(wheel, extras, siblings, &self.interpreter);
        let is_wanted =
            |it: &&Distribution| wanted.all_siblings && self.interpreter.objection(it).is_none();
        named.retain(|sibling| !is_wanted(sibling));
        named.extend(siblings.iter().copied().filter(is_wanted));
        let mut private =
            PrivateProjects::new(&self.settings.pins, &[&siblings[..], &[wheel]].concat());
        let mut is_dry_run = wanted.is_dry_run;
        loop {
            let is_bound = |it: &&Distribution| named.iter().all(|other| other.name() != it.name());
            let bound: Vec<&Distribution> = siblings.iter().copied().filter(is_bound).collect();
            let mut lines = format!("-c {CONSTRAINTS}\n{}", requirement(wheel, extras)?);
            for sibling in &named {
                let extras = self.options.extras_of(sibling);
                lines += &requirement(sibling, if wanted.all_siblings { &extras } else { &[] })?;
            }
            lines.extend(wanted.lowest.iter().filter_map(|bound| bound.line(self.is_uv())));

            let mut command = self.installing(environment)?;
            self.constrain(&mut command, environment, &bound, &private)?;
            command.arg("-r").arg(environment.write("requirements.txt", lines)?);
            if self.is_uv() {
                command.args(wanted.lowest.first().map(|_| "--resolution=lowest-direct"));
                if !private.needed.is_empty() {
                    command
                        .arg("-r")
                        .arg(environment.write("pyproject.toml", private.project().to_string())?);
                }
            } else if siblings.iter().any(|sibling| sibling.kind() == Kind::Sdist) {
                // pip would reuse the wheel of an earlier sdist that had the same path.
                command.arg("--no-cache-dir");
            }
            command.args(is_dry_run.then_some("--dry-run")).arg("--").args(wanted.more);
            let finished = self.runner.run(command, Limit::Long)?;

            // What another project asks for shows only in what the installer says.
            let asks_for_extra =
                |it: &&&Distribution| !self.is_uv() && has_extra_in(&finished.output, it.name());
            match bound.iter().find(asks_for_extra) {
                _ if finished.fault.is_none() => return Ok(finished),
                _ if is_dry_run && finished.output.contains("no such option: --dry-run") => {
                    is_dry_run = false
                }
                _ if self.needs_private(&mut private, &finished)? => {}
                Some(sibling) => named.push(sibling),
                None => return Ok(finished),
            }
        }
    }

    /// Installs a project that wheelgate itself needs.
    pub fn install_tool(
        &self,
        environment: &Environment,
        project: &str,
    ) -> anyhow::Result<Finished> {
        let mut command = self.installing(environment)?;
        command.arg(project);
        self.runner.run(command, Limit::Long)
    }

    /// Builds an sdist into a wheel in `out`.
    pub fn build(
        &self,
        environment: &Environment,
        sdist: &Distribution,
        siblings: &[&Distribution],
        out: &Path,
    ) -> anyhow::Result<Finished> {
        let mut private = PrivateProjects::new(&self.settings.pins, siblings);
        loop {
            let mut settings = self.settings.handover.uv_toml.clone();
            private.put_indexes_first(&mut settings);
            let mut command =
                self.command(environment, &settings, &["build", "--wheel"], "wheel")?;
            self.constrain(&mut command, environment, siblings, &private)?;
            match self.tool {
                Tool::Uv(_) => command.args(["--no-sources", "--out-dir"]),
                _ => command.args(["--no-deps", "--no-cache-dir", "--wheel-dir"]),
            };
            command.arg(out).arg(std::path::absolute(&sdist.artifact.path)?);
            let finished = self.runner.run(command, Limit::Long)?;
            if finished.fault.is_none() || !self.needs_private(&mut private, &finished)? {
                return Ok(finished);
            }
        }
    }

    /// Whether it failed for want of a private project, which the next try will get.
    fn needs_private(
        &self,
        private: &mut PrivateProjects<'_>,
        failed: &Finished,
    ) -> anyhow::Result<bool> {
        let learned = private.learn_from(&failed.output);
        for pin in private.needed.iter().filter(|_| !self.is_uv()) {
            let mut indexes =
                self.settings.extra_indexes.iter().chain(&self.settings.default_index);
            let address = |url: &Url| url.as_str().trim_end_matches('/').to_owned();
            ensure!(
                indexes.any(|index| address(&index.url) == address(&pin.index.url)),
                "`[tool.uv.sources]` takes `{}` from an index that pip does not use; put uv on the \
                 PATH, or add that index to pip's settings",
                pin.project
            );
        }
        Ok(learned)
    }

    /// It has none of the user's settings but those that are handed over.
    fn start(&self, program: &Path) -> Command {
        let child = Child::Installer { uses_keyring: self.settings.uses_keyring };
        let mut command = self.runner.command(program, child);
        command.envs(&self.settings.handover.variables);
        command
    }

    fn installing(&self, environment: &Environment) -> anyhow::Result<Command> {
        let settings = &self.settings.handover.uv_toml;
        let mut command = self.command(environment, settings, &["pip", "install"], "install")?;
        command
            .args(["--no-compile", "--no-warn-script-location"].iter().filter(|_| !self.is_uv()));
        Ok(command)
    }

    /// It runs in the user's folder, from which relative paths in variables and `--with` start.
    fn command(
        &self,
        environment: &Environment,
        uv_settings: &toml::Table,
        for_uv: &[&str],
        for_pip: &str,
    ) -> anyhow::Result<Command> {
        let offline = self.options.offline;
        let mut command;
        if let Tool::Uv(uv) = &self.tool {
            command = self.start(uv);
            command.args(for_uv).arg("--python").arg(environment.python());
            command
                .arg("--config-file")
                .arg(environment.write("settings.toml", uv_settings.to_string())?);
            // With links, a write to an installed file would reach the user's other environments.
            command.arg("--link-mode=copy").args(offline.then_some("--offline"));
        } else {
            command = self.start(&environment.python());
            match &self.tool {
                Tool::SharedPip(folder) => command.arg("-I").arg(folder.path().join("pip")),
                _ => command.args(["-I", "-m", "pip"]),
            };
            command.args([for_pip, "--no-input", "--disable-pip-version-check"]);
            command.args(["--progress-bar", "off"]).env("PIP_USE_PEP517", "1");
        }
        command.args(offline.then_some("--no-index"));
        for folder in &self.options.find_links {
            command.arg("--find-links").arg(file_url(folder)?);
        }
        Ok(command)
    }

    /// Constraints install nothing, and bind a project whoever requires it, a build included.
    fn constrain(
        &self,
        command: &mut Command,
        environment: &Environment,
        siblings: &[&Distribution],
        private: &PrivateProjects<'_>,
    ) -> anyhow::Result<()> {
        let lines = siblings.iter().map(|sibling| requirement(sibling, &[]));
        let lines = lines.collect::<anyhow::Result<String>>()? + &private.constraints();
        let file = file_url(&environment.write(CONSTRAINTS, &lines)?)?;
        let variables: &[&str] = match self.tool {
            _ if lines.is_empty() => &[],
            Tool::Uv(_) => &["UV_BUILD_CONSTRAINT"],
            _ => &["PIP_CONSTRAINT", "PIP_BUILD_CONSTRAINT"],
        };
        command.envs(variables.iter().map(|variable| (variable, &file)));
        Ok(())
    }
}

/// The one place where an artifact's text reaches an installer: as plain names, and in a URL.
fn requirement(dist: &Distribution, extras: &[String]) -> anyhow::Result<String> {
    let name = dist.name();
    ensure!(is_plain_name(name), "`{name}` cannot be given to an installer");
    let extras: Vec<&str> =
        extras.iter().map(String::as_str).filter(|extra| is_plain_name(extra)).collect();
    let extras = if extras.is_empty() { String::new() } else { format!("[{}]", extras.join(",")) };
    Ok(format!("{name}{extras} @ {}\n", file_url(&dist.artifact.path)?))
}

/// With no white space, `;` or `$` in it, no path can add an option, a line, a marker or a variable.
fn file_url(path: &Path) -> anyhow::Result<String> {
    let url = Url::from_file_path(std::path::absolute(path)?);
    let url = url.map_err(|()| anyhow!("{} cannot be given to an installer", path.display()))?;
    Ok(url.as_str().replace(';', "%3B").replace('$', "%24"))
}
