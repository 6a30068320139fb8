//! Makes environments, installs and builds, with uv or with pip.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, anyhow, bail};
use url::Url;

use super::interpreter::{Interpreter, python_in};
use super::process::{Finished, Limit, Runner, useful_end};
use super::siblings::{asked_for_extras, has_extra_in};
use super::{Options, uv_settings};
use crate::member::Kind;
use crate::model::Distribution;
use crate::packaging::normalize;

pub struct Installer<'a> {
    pub interpreter: Interpreter,
    pub runner: &'a Runner,
    options: &'a Options,
    tool: Tool,
    /// What uv is to read in place of the project's own settings.
    uv_settings: Option<String>,
}

enum Tool {
    Uv(PathBuf),
    /// The interpreter's own pip, unpacked once. It serves every environment and is in none.
    SharedPip(tempfile::TempDir),
    /// `venv` puts pip in each environment.
    SeededPip,
}

/// A virtual environment, with a folder beside it for what is said to it. Both go when it drops.
pub struct Environment(tempfile::TempDir);

impl Environment {
    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn root(&self) -> PathBuf {
        self.folder().join("env")
    }

    pub fn python(&self) -> PathBuf {
        python_in(&self.root())
    }

    pub fn site_packages(&self) -> anyhow::Result<PathBuf> {
        let versioned = fs::read_dir(self.root().join("lib")).into_iter().flatten().flatten();
        let folders = versioned.map(|entry| entry.path()).chain([self.root().join("Lib")]);
        let mut candidates = folders.map(|folder| folder.join("site-packages"));
        candidates.find(|folder| folder.is_dir()).context("the environment has no site-packages")
    }

    /// The normalized names of the projects that are installed.
    pub fn projects(&self) -> anyhow::Result<Vec<String>> {
        let names = fs::read_dir(self.site_packages()?)?.flatten().map(|entry| entry.file_name());
        let project = |name: OsString| {
            Some(normalize(name.to_str()?.strip_suffix(".dist-info")?.split_once('-')?.0))
        };
        Ok(names.filter_map(project).collect())
    }
}

/// Whether a normalized project or extra name can stand in a requirement as nothing but a name.
pub fn is_plain_name(name: &str) -> bool {
    name.split('-').all(|part| !part.is_empty() && part.bytes().all(|b| b.is_ascii_alphanumeric()))
}

impl<'a> Installer<'a> {
    pub fn new(
        interpreter: Interpreter,
        uv: Option<&Path>,
        options: &'a Options,
        runner: &'a Runner,
    ) -> anyhow::Result<Self> {
        let tool = match (uv, &interpreter.pip) {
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
        let uv_settings = match uv {
            Some(_) => uv_settings::without_overrides(&std::env::current_dir()?),
            None => None,
        };
        Ok(Self { interpreter, runner, options, tool, uv_settings })
    }

    pub fn name(&self) -> &'static str {
        if matches!(self.tool, Tool::Uv(_)) { "uv" } else { "pip" }
    }

    /// No artifact has a part in this, so a failure is the run's.
    pub fn environment(&self) -> anyhow::Result<Environment> {
        let environment = Environment(self.runner.folder()?);
        let python = &self.interpreter.executable;
        let mut command =
            self.runner.command(if let Tool::Uv(uv) = &self.tool { uv } else { python });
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

    /// Installs a wheel and its requirements, with `more` that the user asked for.
    pub fn install(
        &self,
        environment: &Environment,
        wheel: &Distribution,
        extras: &[String],
        siblings: &[&Distribution],
        more: &[String],
    ) -> anyhow::Result<Finished> {
        // pip overlooks a constraint's file, or crashes on it, when the project is asked for an
        // extra. Such a sibling is needed anyway, so it is named outright.
        let mut named = asked_for_extras(wheel, extras, siblings, &self.interpreter);
        let builds = siblings.iter().any(|sibling| sibling.kind() == Kind::Sdist);
        loop {
            let is_pinned =
                |it: &&Distribution| named.iter().all(|other| other.name() != it.name());
            let pinned: Vec<&Distribution> = siblings.iter().copied().filter(is_pinned).collect();
            let mut wanted = requirement(wheel, extras)?;
            for sibling in &named {
                wanted += &requirement(sibling, &[])?;
            }

            let finished = self.install_once(environment, &wanted, &pinned, builds, more)?;
            // What another project asks for shows only in what pip says.
            let stumbled = finished.fault.is_some() && !matches!(self.tool, Tool::Uv(_));
            match pinned.iter().find(|it| stumbled && has_extra_in(&finished.output, it.name())) {
                Some(sibling) => named.push(sibling),
                None => return Ok(finished),
            }
        }
    }

    fn install_once(
        &self,
        environment: &Environment,
        wanted: &str,
        pinned: &[&Distribution],
        builds: bool,
        more: &[String],
    ) -> anyhow::Result<Finished> {
        let mut command = self.command(environment, pinned, &["pip", "install"], "install")?;
        let list = environment.folder().join("requirements.txt");
        fs::write(&list, format!("-c {PINS}\n{wanted}"))?;
        if !matches!(self.tool, Tool::Uv(_)) {
            command.args(["--no-compile", "--no-warn-script-location"]);
            // pip would reuse the wheel of an earlier sdist that had the same path.
            command.args(builds.then_some("--no-cache-dir"));
        }
        command.arg("-r").arg(list).arg("--").args(more);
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
        let mut command = self.command(environment, siblings, &["build", "--wheel"], "wheel")?;
        match self.tool {
            Tool::Uv(_) => command.args(["--no-sources", "--out-dir"]),
            _ => command.args(["--no-deps", "--no-cache-dir", "--wheel-dir"]),
        };
        command.arg(out).arg(std::path::absolute(&sdist.artifact.path)?);
        self.runner.run(command, Limit::Long)
    }

    /// It runs in the user's folder, where a project's index settings are found.
    fn command(
        &self,
        environment: &Environment,
        siblings: &[&Distribution],
        for_uv: &[&str],
        for_pip: &str,
    ) -> anyhow::Result<Command> {
        let offline = self.options.offline;
        let mut command;
        if let Tool::Uv(uv) = &self.tool {
            command = self.runner.command(uv);
            command.args(for_uv).arg("--python").arg(environment.python());
            command.args(["--offline", "--no-config"].iter().filter(|_| offline));
            if let Some(settings) = &self.uv_settings {
                fs::write(environment.folder().join("uv.toml"), settings)?;
                command.current_dir(environment.folder());
            }
        } else {
            command = self.runner.command(environment.python());
            match &self.tool {
                Tool::SharedPip(folder) => command.arg("-I").arg(folder.path().join("pip")),
                _ => command.args(["-I", "-m", "pip"]),
            };
            command.args([for_pip, "--no-input", "--disable-pip-version-check"]);
            command.args(["--progress-bar", "off"]);
            command.envs([("PIP_USER", "0"), ("PIP_USE_PEP517", "1")]);
        }
        if offline {
            command.arg("--no-index").env_remove("PIP_FIND_LINKS").env_remove("UV_FIND_LINKS");
            command.env("PIP_CONFIG_FILE", if cfg!(windows) { "nul" } else { "/dev/null" });
        }
        for folder in &self.options.find_links {
            command.arg("--find-links").arg(file_url(folder)?);
        }
        self.pin(&mut command, environment, siblings)?;
        Ok(command)
    }

    /// Constraints install nothing, and bind a sibling to its file whoever requires it, a build
    /// included. The user's own constraints stay in force.
    fn pin(
        &self,
        command: &mut Command,
        environment: &Environment,
        siblings: &[&Distribution],
    ) -> anyhow::Result<()> {
        let lines = siblings.iter().map(|sibling| requirement(sibling, &[]));
        let path = environment.folder().join(PINS);
        fs::write(&path, lines.collect::<anyhow::Result<String>>()?)?;
        let variables: &[&str] = match self.tool {
            _ if siblings.is_empty() => &[],
            Tool::Uv(_) => &["UV_BUILD_CONSTRAINT"],
            _ => &["PIP_CONSTRAINT", "PIP_BUILD_CONSTRAINT"],
        };
        for variable in variables {
            let mut files = OsString::from(file_url(&path)?);
            if let Some(own) = std::env::var_os(variable).filter(|own| !own.is_empty()) {
                files.extend([" ".into(), own]);
            }
            command.env(variable, files);
        }
        Ok(())
    }
}

const PINS: &str = "siblings.txt";

/// The one place where an artifact's text reaches an installer: as plain names, and in a URL.
fn requirement(dist: &Distribution, extras: &[String]) -> anyhow::Result<String> {
    let name = dist.name();
    anyhow::ensure!(is_plain_name(name), "`{name}` cannot be given to an installer");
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
