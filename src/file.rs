//! Every file that wheelgate writes for the user. It is written whole or not at all, and only
//! after the [`Guard`] has found that nothing of theirs is lost.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use tempfile::NamedTempFile;

use crate::load::Input;
use crate::model::Run;

/// Knows which files a command reads and writes, by where their links lead.
#[derive(Default)]
pub struct Guard {
    /// Each with what it is, such as `the changelog`.
    taken: Vec<(PathBuf, &'static str)>,
}

/// A file that may be written.
pub struct Destination {
    path: PathBuf,
    what: &'static str,
}

impl Guard {
    /// Protects the run's artifacts and policy.
    pub fn of(run: &Run) -> Self {
        let mut guard = Self::default();
        for dist in &run.distributions {
            guard.protect(&dist.artifact.path, "an artifact");
        }
        if let Some(origin) = &run.policy.origin {
            guard.protect(Path::new(&origin.path), "the policy");
        }
        guard
    }

    pub fn protect(&mut self, path: &Path, what: &'static str) {
        self.taken.push((real(path), what));
    }

    /// For `what`, such as `the report`. No later output can have the same file.
    pub fn output(&mut self, path: &Path, what: &'static str) -> anyhow::Result<Destination> {
        self.claim(path, what, |name| {
            let is_projects =
                name.ends_with(".toml") || name.ends_with(".py") || name == "setup.cfg";
            is_projects || (name.starts_with("changelog") && path.exists())
        })
    }

    /// For a new policy, which takes a whole file.
    pub fn new_policy(&mut self, path: &Path) -> anyhow::Result<Destination> {
        self.claim(path, "the policy", |name| name == "pyproject.toml")
    }

    /// For a text that keeps all of the policy's file but some allow entries.
    pub fn amended_policy(&mut self, path: &Path) -> anyhow::Result<Destination> {
        self.claim(path, "the policy", |_| false)
    }

    fn claim(
        &mut self,
        path: &Path,
        what: &'static str,
        is_project_file: impl Fn(&str) -> bool,
    ) -> anyhow::Result<Destination> {
        let destination = Destination { path: path.to_owned(), what };
        let real = real(path);
        let names = [path, &real].map(|it| it.file_name().unwrap_or_default().to_ascii_lowercase());
        // A pipe or a device takes any number of outputs.
        let is_stream = path.exists() && !path.is_file();
        let objection = match self.taken.iter().find(|(taken, _)| *taken == real && !is_stream) {
            // `--output dist/*` is an easy slip.
            _ if names.iter().any(|name| Input::recognize(Path::new(name)).is_some()) => {
                "it is named like an artifact".to_owned()
            }
            Some((_, other)) => format!("it is {other}"),
            None if names.iter().any(|name| is_project_file(&name.to_string_lossy())) => {
                "it is named like one of a project's own files".to_owned()
            }
            None if path == Path::new("-") => "standard output cannot take it".to_owned(),
            None => {
                self.taken.push((real, what));
                return Ok(destination);
            }
        };
        bail!("{}: {objection}", destination.failure())
    }
}

impl Destination {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// On failure, whatever was there is still there.
    pub fn replace(&self, bytes: &[u8]) -> anyhow::Result<()> {
        replace(&self.path, bytes).with_context(|| self.failure())
    }

    /// Fails if something is there.
    pub fn create(&self, bytes: &[u8]) -> anyhow::Result<()> {
        let staged = staged(&self.path, bytes).with_context(|| self.failure())?;
        staged.persist_noclobber(&self.path).map(drop).with_context(|| self.failure())
    }

    /// Adds what `more` makes of the file's present size.
    pub fn append(&self, more: impl FnOnce(u64) -> io::Result<Vec<u8>>) -> anyhow::Result<()> {
        let opened = OpenOptions::new().append(true).create(true).open(&self.path);
        let added = opened.and_then(|mut file| file.write_all(&more(file.metadata()?.len())?));
        added.with_context(|| self.failure())
    }

    pub fn failure(&self) -> String {
        format!("cannot write {} to {}", self.what, self.path.display())
    }
}

/// With its links resolved, as far as it exists.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| in_real_folder(path)).unwrap_or_else(|_| path.to_owned())
}

/// Resolves the links of a file's folder, and keeps its own name.
pub fn in_real_folder(file: &Path) -> io::Result<PathBuf> {
    let file = std::path::absolute(file)?;
    let (folder, name) = file.parent().zip(file.file_name()).ok_or(ErrorKind::IsADirectory)?;
    Ok(folder.canonicalize()?.join(name))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Opening it refuses a folder or a read-only file, which a rename would not.
    let mut existing = match OpenOptions::new().append(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            staged(path, bytes)?.persist(path)?;
            return Ok(());
        }
        opened => opened?,
    };
    let is_descriptor = path.starts_with("/dev") && path.is_symlink();
    let Some(old) = existing.metadata().ok().filter(|old| old.is_file() && !is_descriptor) else {
        // A pipe or a device, such as `/dev/stdout`.
        return existing.write_all(bytes);
    };
    drop(existing);
    let target = path.canonicalize()?;
    let new = staged(&target, bytes)?;
    fs::set_permissions(new.path(), old.permissions())?;
    new.persist(target)?;
    Ok(())
}

fn staged(beside: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = beside.parent().unwrap_or(beside);
    // Opened here, it has a new file's usual permissions and not a temporary one's.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    // Some file systems report a full disk only now.
    file.as_file().sync_all()?;
    Ok(file)
}
