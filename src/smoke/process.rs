//! Child processes that always end: by themselves, at the time limit, or on Ctrl-C.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Context;
use process_wrap::std::CommandWrap;

use super::variables::Child;
use crate::credentials;

/// How much of the end of a child's output is read.
const OUTPUT_BYTES: u64 = 32 << 10;
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn refuse_if_interrupted() -> anyhow::Result<()> {
    anyhow::ensure!(!INTERRUPTED.load(Ordering::Relaxed), "interrupted");
    Ok(())
}

/// Runs children, and owns the folder that holds all they leave behind.
pub struct Runner {
    // Fields drop in order: nothing may still be writing when the folder goes.
    #[cfg(target_os = "linux")]
    _orphans: super::orphans::Orphans,
    scratch: tempfile::TempDir,
    /// Replaces each step's own limit.
    limit: Option<Duration>,
    /// If it is on the PATH.
    pub uv: Option<PathBuf>,
}

/// How long a step may take, unless the user says otherwise.
#[derive(Clone, Copy)]
pub enum Limit {
    /// An import, or a question to an interpreter.
    Short = 120,
    /// An install, a build, or the user's command.
    Long = 900,
}

#[derive(Default)]
pub struct Finished {
    /// How it went wrong, such as `exited with code 1`.
    pub fault: Option<String>,
    /// The end of its standard output and error.
    pub output: String,
}

impl Runner {
    /// Takes over Ctrl-C, so there can be one in a process.
    pub fn new(limit: Option<Duration>) -> anyhow::Result<Self> {
        ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed))?;
        let mut builder = tempfile::Builder::new();
        // It will hold the installer's settings, with their credentials.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch =
            builder.prefix("wheelgate-").tempdir().context("cannot make a temporary folder")?;
        Ok(Self {
            #[cfg(target_os = "linux")]
            _orphans: super::orphans::Orphans::adopt(),
            scratch,
            limit,
            uv: which::which("uv").ok(),
        })
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub fn folder(&self) -> anyhow::Result<tempfile::TempDir> {
        let made = tempfile::Builder::new().prefix("t").tempdir_in(self.scratch());
        made.context("cannot make a temporary folder")
    }

    pub fn command(&self, program: impl AsRef<OsStr>, child: Child) -> Command {
        let mut command = Command::new(program);
        for (name, value) in std::env::vars_os() {
            if !child.inherits(&name.to_string_lossy(), &value.to_string_lossy()) {
                command.env_remove(name);
            }
        }
        // A child that is killed cannot remove its own temporary files.
        command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, self.scratch())));
        command.envs([("PYTHONNOUSERSITE", "1"), ("NO_COLOR", "1")]);
        // A credential that is wrapped over two lines would not be masked.
        command.env("UV_NO_WRAP", "1");
        command
    }

    /// Fails only on Ctrl-C, or if the output cannot be kept.
    pub fn run(&self, mut command: Command, limit: Limit) -> anyhow::Result<Finished> {
        let limit = self.limit.unwrap_or(Duration::from_secs(limit as u64));
        refuse_if_interrupted()?;
        // Unlike a pipe, a file neither fills up nor stays open for a child's children.
        let mut log = tempfile::tempfile_in(self.scratch())?;
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let fault = match wait_for(command, limit) {
            Ok(Some(status)) if status.success() => None,
            Ok(Some(status)) => Some(match status.code() {
                Some(code) => format!("exited with code {code}"),
                None => format!("ended with {status}"),
            }),
            Ok(None) => Some(format!("timed out after {} s", limit.as_secs())),
            Err(error) => Some(format!("could not be started: {error}")),
        };
        refuse_if_interrupted()?;
        Ok(Finished { fault, output: end_of(&mut log)? })
    }
}

/// `None` if it had to be stopped.
fn wait_for(command: Command, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    let mut child = command.spawn()?;
    let started = Instant::now();
    let status = loop {
        // The wrapper's own `try_wait` loses the status while others of the group live on.
        match child.inner_mut().try_wait() {
            Ok(None) if started.elapsed() < limit && refuse_if_interrupted().is_ok() => {
                std::thread::sleep(LONGEST_PAUSE.min(started.elapsed() / 8));
            }
            ended => break ended,
        }
    };
    // This ends what it started too. With nothing left to end, it fails.
    let _ = child.start_kill();
    let _ = child.inner_mut().start_kill();
    let _ = child.wait();
    status
}

fn end_of(log: &mut File) -> io::Result<String> {
    let start = log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(OUTPUT_BYTES)))?;
    let mut bytes = Vec::new();
    log.take(OUTPUT_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    // What is left of a line may be the end of a credential.
    let whole_lines = if start == 0 { &text } else { text.split_once('\n').unwrap_or_default().1 };
    Ok(whole_lines.to_owned())
}

/// The last lines that say something, each of a readable length.
pub fn useful_end(output: &str) -> Option<String> {
    const LINES: usize = 24;
    const WIDTH: usize = 300;
    let lines = output.lines().rev().map(str::trim_end).filter(|line| !line.is_empty());
    let mut lines: Vec<&str> =
        lines.take(LINES).map(|line| credentials::prefix(line, WIDTH)).collect();
    lines.reverse();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
