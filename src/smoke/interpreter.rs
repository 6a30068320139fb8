//! Finds the Pythons that `--python` asks for, and says which artifacts each can install.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::Deserialize;

use super::process::{Limit, Runner, useful_end};
use super::request::Request;
use super::variables::Child;
use crate::installer_settings::{InstallerKind, InstallerSettings};
use crate::model::Distribution;
use crate::packaging::{Requirement, Specifiers, Tag, Version, clip};
use crate::targets::{Platform, Python, Targets};

/// What `interpreter.py` prints.
#[derive(Debug, Default, Deserialize, PartialEq, Eq)]
pub struct Interpreter {
    pub executable: PathBuf,
    /// The wheel that `ensurepip` would install.
    pub pip: Option<PathBuf>,
    pub implementation: String,
    version: [u32; 3],
    pub free_threaded: bool,
    extension_suffix: String,
    /// `manylinux`, `musllinux`, `macosx`, or else a whole platform tag.
    family: String,
    /// Of the C library or of macOS; empty if unknown.
    system_version: Vec<u32>,
    machine: String,
}

impl fmt::Display for Interpreter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = if self.is_cpython() { "Python" } else { &self.implementation };
        let [major, minor, micro] = self.version;
        write!(f, "{name} {major}.{minor}.{micro}{}", if self.free_threaded { "t" } else { "" })
    }
}

impl Interpreter {
    /// The oldest that runs the observer.
    pub const OLDEST: Python = Python::three(8);

    /// The PATH's `python3` or uv's choice, unless `request` says otherwise.
    pub fn find(request: Option<&str>, runner: &Runner) -> anyhow::Result<Self> {
        let found = match &runner.uv {
            Some(uv) => Self::through_uv(request, uv, runner)?,
            None => Self::on_path(request, runner)?,
        };
        match (found, request) {
            (Some(found), _) if found.python().is_none_or(|it| it >= Self::OLDEST) => Ok(found),
            (Some(found), _) => bail!("{found} is too old: `smoke` needs Python 3.8 or later"),
            (None, Some(request)) => bail!(
                "no Python 3.8 or later matches `--python {request}`; install one, or give its path"
            ),
            (None, None) => bail!(
                "`smoke` needs Python 3.8 or later, and found none; put one on the PATH, or name it with --python"
            ),
        }
    }

    fn through_uv(
        request: Option<&str>,
        uv: &Path,
        runner: &Runner,
    ) -> anyhow::Result<Option<Self>> {
        let mut command = runner.command(uv, Child::UsersCommand);
        command.args(["python", "find", "--no-project", "--"]).args(request);
        let found = runner.run(command, Limit::Short)?;
        if found.fault.is_some() && !found.output.contains("No interpreter found") {
            // uv quotes a line of its settings that it cannot read, and this does not.
            InstallerSettings::read(InstallerKind::Uv)?;
            bail!("uv cannot find a Python:\n{}", useful_end(&found.output).unwrap_or_default());
        }
        match found.output.lines().map(Path::new).rfind(|line| line.is_file()) {
            Some(path) => Self::describe(path, runner),
            None => Ok(None),
        }
    }

    fn on_path(request: Option<&str>, runner: &Runner) -> anyhow::Result<Option<Self>> {
        let text = request.unwrap_or(">=3.8");
        let Some(wanted) = Request::parse(text) else {
            let in_folder = which::which(python_in(Path::new(text)));
            let path = in_folder.or_else(|_| which::which(text));
            return path.map_or(Ok(None), |path| Self::describe(&path, runner));
        };
        for path in wanted.file_names().flat_map(which::which_all).flatten() {
            if let Some(found) = Self::describe(&path, runner)?.filter(|it| wanted.admits(it)) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// `None` for what is no working Python 3, such as a version manager's idle shim.
    fn describe(path: &Path, runner: &Runner) -> anyhow::Result<Option<Self>> {
        let script = runner.scratch().join("interpreter.py");
        std::fs::write(&script, include_str!("interpreter.py"))
            .context("cannot write to the temporary folder")?;
        let mut command = runner.command(path, Child::Import);
        command.arg("-I").arg(script);
        let output = runner.run(command, Limit::Short)?.output;
        Ok(output.lines().find_map(|line| serde_json::from_str(line).ok()))
    }

    fn is_cpython(&self) -> bool {
        self.implementation == "cpython"
    }

    pub fn satisfies(&self, specifiers: &Specifiers) -> bool {
        let version = self.version.map(|number| number.to_string()).join(".").parse::<Version>();
        version.is_ok_and(|version| specifiers.admits(&version))
    }

    /// Why an installer would pass over this artifact here.
    pub fn objection(&self, dist: &Distribution) -> Option<String> {
        self.tag_objection(dist).or_else(|| {
            let required = &dist.metadata()?.requires_python.as_ref()?.text;
            (!self.satisfies(&required.parse().ok()?))
                .then(|| format!("it requires Python `{}`, not {self}", clip(required)))
        })
    }

    /// A wheel whose name gives no tags is broken everywhere, which the installer will say.
    pub fn tag_objection(&self, dist: &Distribution) -> Option<String> {
        let tags = &dist.artifact.spec.tags;
        let first = tags.first()?;
        let mut here = tags.iter().filter(|tag| self.takes_platform(&tag.platform)).peekable();
        if here.peek().is_none() {
            return Some(format!("it is for another platform (`{}`)", first.platform));
        }
        (!here.any(|tag| self.takes_python(tag)))
            .then(|| format!("it is for `{}-{}`, not {self}", first.python, first.abi))
    }

    /// What an install with these extras certainly needs here.
    pub fn requirements<'d>(
        &self,
        dist: &'d Distribution,
        extras: &[String],
    ) -> impl Iterator<Item = &'d Requirement> {
        let here = self.targets();
        dist.requires.iter().filter(move |it| it.active(extras).certain.contains(here))
    }

    /// `None` for one too new to have a place in [`Targets`].
    pub fn python(&self) -> Option<Python> {
        Python::new(self.version[0].into(), self.version[1].into())
    }

    /// Its version and platform.
    pub fn targets(&self) -> Targets {
        let platform = match self.family.as_str() {
            "macosx" => Platform::MacOs,
            family if family.starts_with("win") => Platform::Windows,
            family if family.ends_with("linux") => Platform::Linux,
            _ => Platform::Other,
        };
        self.python().map_or(Targets::ALL, Targets::python) & Targets::platform(platform)
    }

    fn takes_python(&self, tag: &Tag) -> bool {
        let [_, minor, _] = self.version;
        let since = |prefix: &str| {
            let rest = tag.python.strip_prefix(prefix);
            rest.is_some_and(|rest| rest.is_empty() || rest.parse().is_ok_and(|n: u32| n <= minor))
        };
        let short = match self.implementation.as_str() {
            "cpython" => "cp",
            "pypy" => "pp",
            other => other,
        };
        let is_own = tag.python == format!("{short}3{minor}");
        let threading = if self.free_threaded { "t" } else { "" };
        match tag.abi.as_str() {
            "none" => is_own || since("py3"),
            abi if !self.is_cpython() => {
                is_own && self.extension_suffix.replace('-', "_").contains(abi)
            }
            abi if abi == format!("abi3{threading}") => since("cp3"),
            abi => is_own && abi == format!("cp3{minor}{threading}"),
        }
    }

    fn takes_platform(&self, platform: &str) -> bool {
        let platform = [("1_", "_2_5_"), ("2010_", "_2_12_"), ("2014_", "_2_17_")]
            .into_iter()
            .find_map(|(alias, glibc)| {
                let machine = platform.strip_prefix("manylinux")?.strip_prefix(alias)?;
                Some(format!("manylinux{glibc}{machine}"))
            })
            .unwrap_or_else(|| platform.to_owned());
        if platform == "any" || platform == self.family {
            return true;
        }
        if let Some(machine) = platform.strip_prefix("linux_") {
            return self.family.ends_with("linux") && machine == self.machine;
        }
        let [family, major, minor, machine] = platform.splitn(4, '_').collect::<Vec<_>>()[..]
        else {
            return false;
        };
        let oldest: Vec<u32> = [major, minor].into_iter().flat_map(str::parse).collect();
        let is_fat = machine == "universal2"
            || (self.machine == "x86_64" && matches!(machine, "intel" | "universal" | "fat64"));
        family == self.family
            && (machine == self.machine || is_fat)
            && (self.system_version.is_empty() || oldest <= self.system_version)
    }
}

/// The interpreter of a virtual environment.
pub fn python_in(environment: &Path) -> PathBuf {
    match cfg!(windows) {
        true => environment.join("Scripts").join("python.exe"),
        false => environment.join("bin").join("python"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cpython(family: &str, system_version: &[u32], machine: &str) -> Interpreter {
        Interpreter {
            implementation: "cpython".into(),
            version: [3, 12, 1],
            family: family.into(),
            system_version: system_version.into(),
            machine: machine.into(),
            ..Interpreter::default()
        }
    }

    #[test]
    fn a_system_takes_its_own_platforms_and_older_ones() {
        let linux = cpython("manylinux", &[2, 28], "x86_64");
        let mac = cpython("macosx", &[14, 2], "arm64");
        let windows = cpython("win_amd64", &[], "");
        for (platform, expected) in [
            ("any", [true, true, true]),
            ("manylinux2014_x86_64", [true, false, false]),
            ("manylinux_2_28_x86_64", [true, false, false]),
            ("linux_x86_64", [true, false, false]),
            ("manylinux_2_34_x86_64", [false; 3]),
            ("manylinux_2_17_aarch64", [false; 3]),
            ("musllinux_1_2_x86_64", [false; 3]),
            ("macosx_10_9_universal2", [false, true, false]),
            ("macosx_15_0_arm64", [false; 3]),
            ("win_amd64", [false, false, true]),
            ("win32", [false; 3]),
        ] {
            let taken = [&linux, &mac, &windows].map(|system| system.takes_platform(platform));
            assert_eq!(taken, expected, "{platform}");
        }
    }

    #[test]
    fn a_python_takes_its_own_abi_and_the_stable_one() {
        let plain = cpython("", &[], "");
        let free = Interpreter { free_threaded: true, ..cpython("", &[], "") };
        for (python, abi, expected) in [
            ("py3", "none", [true, true]),
            ("py313", "none", [false, false]),
            ("py2", "none", [false, false]),
            ("cp38", "abi3", [true, false]),
            ("cp312", "cp312", [true, false]),
            ("cp312", "cp312t", [false, true]),
            ("cp311", "cp311", [false, false]),
        ] {
            let tag = Tag { python: python.into(), abi: abi.into(), platform: "any".into() };
            assert_eq!([&plain, &free].map(|it| it.takes_python(&tag)), expected, "{tag}");
        }
    }

    #[test]
    fn requests_take_the_forms_of_uv() {
        let admits = |text| Request::parse(text).map(|it| it.admits(&cpython("", &[], "")));
        for text in ["3", "3.12", "3.12.1", ">=3.10,<3.13", "cpython", "cpython@3.12"] {
            assert_eq!(admits(text), Some(true), "{text}");
        }
        for text in ["3.1", "3.12t", "<3.12", "pypy3.12"] {
            assert_eq!(admits(text), Some(false), "{text}");
        }
        for text in ["python3.12", "/usr/bin/python", ".venv"] {
            assert_eq!(admits(text), None, "{text}");
        }
    }
}
