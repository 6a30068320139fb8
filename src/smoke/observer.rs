//! Runs Python under `observer.py`, and reads what it recorded.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::environment::Environment;
use super::installed::Installed;
use super::process::{Finished, Limit, Runner};
use super::variables::Child;

const MODULE: &str = "_wheelgate_observer";
/// Path files run in order of name.
const STARTER: &str = "!wheelgate.pth";

/// What the observer is to do.
#[derive(Clone, Default, Serialize)]
pub struct Plan {
    /// How the installed paths of the run's own code start.
    pub own: Vec<String>,
    /// The top-level names whose imports are recorded; `""` stands for all.
    pub watched: Vec<String>,
    /// Names under which nothing may be left planted.
    pub protected: Vec<String>,
    /// Modules that are to seem absent.
    pub blocked: Vec<String>,
    /// Modules that are found only in the environment, whatever else is on `sys.path`.
    pub pinned: Vec<String>,
    pub records: PathBuf,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Record {
    Started,
    Import(Import),
    Planted { name: String },
    Replaced { name: String },
}

#[derive(Deserialize)]
pub struct Import {
    pub module: String,
    /// What `from` takes of it.
    pub names: Vec<String>,
    /// Outermost first, with the frames that started its thread or submitted its task.
    pub stack: Vec<Frame>,
}

/// A frame outside the standard library.
#[derive(Deserialize)]
pub struct Frame {
    /// From `site-packages`, if it is installed.
    pub file: String,
    pub line: u32,
    /// It runs a module's body, not a function.
    pub is_body: bool,
}

impl Frame {
    pub fn is_installed(&self) -> bool {
        !(self.file.starts_with('<') || Path::new(&self.file).is_absolute())
    }
}

/// What one of the observer's functions says.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Answer {
    Done { found: Vec<String> },
    Failed(Raised),
}

#[derive(Deserialize)]
pub struct Raised {
    /// Its type and the first line of its message.
    pub error: String,
    pub traceback: String,
    /// Each file, line and text outside the standard library, outermost first.
    pub frames: Vec<(String, u32, String)>,
    /// The module whose absence caused it.
    pub missing: Option<String>,
    /// The module that lacks a name.
    pub lacking: Option<String>,
    /// From `site-packages`, if it would be there.
    pub missing_file: Option<String>,
    /// Or a syntax error.
    pub is_import_error: bool,
    /// Bad syntax or an undefined name.
    pub is_defect: bool,
    is_exit: bool,
}

impl Raised {
    pub fn is_inside_requirement(&self, installed: &Installed<'_>) -> bool {
        self.frames.last().is_some_and(|(file, ..)| installed.shipped(file).is_none())
    }

    /// The distribution's author wrote the `raise` or the exit.
    pub fn is_deliberate(&self, installed: &Installed<'_>) -> bool {
        let says_so = |(.., text): &(String, u32, String)| {
            text.split([' ', '(', ':']).any(|word| matches!(word, "raise" | "assert"))
        };
        let is_written = !self.is_defect && self.frames.last().is_some_and(says_so);
        self.is_exit || (is_written && !self.is_inside_requirement(installed))
    }
}

/// While it lives, every Python of the environment is observed.
pub struct Observer<'a> {
    runner: &'a Runner,
    environment: &'a Environment,
    site: PathBuf,
    records: tempfile::TempDir,
}

impl<'a> Observer<'a> {
    pub fn start(
        runner: &'a Runner,
        environment: &'a Environment,
        plan: Plan,
    ) -> anyhow::Result<Self> {
        let (site, records) = (environment.site_packages()?, runner.folder()?);
        let plan = Plan { records: records.path().to_owned(), ..plan };
        fs::write(site.join(format!("{MODULE}.py")), include_str!("observer.py"))?;
        fs::write(site.join("_wheelgate_plan.json"), serde_json::to_vec(&plan)?)?;
        fs::write(site.join(STARTER), format!("import {MODULE}\n"))?;
        Ok(Self { runner, environment, site, records })
    }

    /// Calls one of the observer's functions, in isolated mode and from an empty folder. There is
    /// no answer if Python did not get that far.
    pub fn call<'s>(
        &self,
        function: &str,
        args: impl IntoIterator<Item = &'s String>,
    ) -> anyhow::Result<(Finished, Option<Answer>)> {
        let folder = self.runner.folder()?;
        let answer = folder.path().join("answer");
        let mut command = self.calling(function, folder.path())?;
        command.arg(&answer).args(args);
        Ok((self.execute(command, Limit::Short)?, self.answer_in(&answer)))
    }

    /// Imports each module as if it were the first, but loads each package only once. One that has
    /// no answer must be tried by [`Self::call`].
    pub fn load_each(&self, modules: &[&str]) -> anyhow::Result<Vec<Option<Answer>>> {
        let folder = self.runner.folder()?;
        fs::write(folder.path().join("modules"), modules.join("\n"))?;
        let mut command = self.calling("load_each", folder.path())?;
        command.arg(folder.path());
        self.execute(command, Limit::Long)?;
        Ok((0..modules.len())
            .map(|at| self.answer_in(&folder.path().join(at.to_string())))
            .collect())
    }

    fn calling(&self, function: &str, folder: &Path) -> anyhow::Result<Command> {
        let empty = folder.join("empty");
        fs::create_dir(&empty)?;
        // Code that reads its arguments as it is imported must find none.
        let code = format!(
            "import sys, {MODULE}; args = sys.argv[1:]; del sys.argv[1:]; {MODULE}.{function}(*args)"
        );
        let mut command = self.runner.command(self.environment.python(), Child::Import);
        command.args(["-I", "-u", "-c", &code]).current_dir(empty);
        Ok(command)
    }

    fn answer_in(&self, file: &Path) -> Option<Answer> {
        let mut answer = lines_of(file).pop();
        if let Some(Answer::Failed(Raised { error, traceback, .. })) = &mut answer {
            (*error, *traceback) = (self.shorten(error), self.shorten(traceback));
        }
        answer
    }

    /// Runs the user's command in the user's folder.
    pub fn run(&self, program: &OsStr, args: &[OsString]) -> anyhow::Result<Finished> {
        let found = which::which_in(program, Some(self.search_path()?), std::env::current_dir()?);
        let mut command =
            self.runner.command(found.unwrap_or_else(|_| program.into()), Child::UsersCommand);
        command.args(args);
        self.execute(command, Limit::Long)
    }

    /// Whether a program of this name is the environment's own.
    pub fn provides(&self, program: &OsStr) -> bool {
        which::which_in(program, Some(self.scripts()), self.scripts())
            .is_ok_and(|path| path.starts_with(self.scripts()))
    }

    pub fn finish(self) -> anyhow::Result<Vec<Record>> {
        // The command may have removed it, but no installer is to run under it.
        let _ = fs::remove_file(self.site.join(STARTER));
        let files = fs::read_dir(&self.records)?.flatten();
        let mut files: Vec<PathBuf> = files.map(|file| file.path()).collect();
        files.sort();
        Ok(files.iter().flat_map(|file| lines_of(file)).collect())
    }

    fn scripts(&self) -> PathBuf {
        self.environment.python().with_file_name("")
    }

    fn search_path(&self) -> anyhow::Result<OsString> {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders = [self.scripts()].into_iter().chain(std::env::split_paths(&inherited));
        Ok(std::env::join_paths(folders)?)
    }

    fn execute(&self, mut command: Command, limit: Limit) -> anyhow::Result<Finished> {
        command.env("PATH", self.search_path()?).env("VIRTUAL_ENV", self.environment.root());
        let finished = self.runner.run(command, limit)?;
        Ok(Finished { output: self.shorten(&finished.output), ..finished })
    }

    /// Paths from `site-packages` are the same in every environment, and outlive this one.
    fn shorten(&self, text: &str) -> String {
        text.replace(&format!("{}{MAIN_SEPARATOR}", self.site.display()), "")
    }
}

/// A process that was killed may have left no file, or half a line.
fn lines_of<T: serde::de::DeserializeOwned>(path: &Path) -> Vec<T> {
    let lines = fs::File::open(path).into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
    lines.map_while(Result::ok).filter_map(|line| serde_json::from_slice(&line).ok()).collect()
}
