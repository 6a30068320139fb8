//! `--checksums`: a file for `sha256sum -c`.

use std::fs::File;
use std::path::{MAIN_SEPARATOR, Path};

use anyhow::{Context, ensure};
use rayon::prelude::*;

use crate::file::{Destination, in_real_folder};
use crate::findings::{Item, Status};
use crate::model::Run;
use crate::packaging::Algorithm;
use crate::rules::release::checklist::item;
use crate::words::counted;

pub struct Checksums {
    file: Destination,
    lines: Vec<String>,
}

impl Checksums {
    /// Hashes the artifacts now, so that the sums are of what was checked whatever runs afterwards.
    pub fn prepare(file: Destination, run: &Run) -> anyhow::Result<Self> {
        let path = file.path().canonicalize().or_else(|_| in_real_folder(file.path()));
        let path = path.with_context(|| file.failure())?;
        ensure!(path.is_file() || !path.exists(), "{}: it is not a plain file", file.failure());
        let folder = path.parent().unwrap_or(&path);
        // An artifact that cannot be read fails the release, so its line is never missed.
        let readable = run.distributions.par_iter().filter(|dist| dist.artifact.readable);
        let lines = readable.map(|dist| {
            let artifact = &dist.artifact.path;
            line(artifact, folder).with_context(|| format!("cannot hash {}", artifact.display()))
        });
        Ok(Self { lines: lines.collect::<anyhow::Result<_>>()?, file })
    }

    pub fn write_if(&self, passed: bool) -> anyhow::Result<Item> {
        let shown = self.file.path().display();
        if !passed {
            let old = if self.file.path().exists() {
                "; the file there is from an earlier run"
            } else {
                ""
            };
            let why = format!("the release failed, so {shown} was not written{old}");
            return Ok(item("checksums", Status::Skipped, why));
        }
        self.file.replace(self.lines.concat().as_bytes())?;
        let done = format!("{shown} lists {}", counted(self.lines.len(), "file"));
        Ok(item("checksums", Status::Passed, done))
    }
}

/// The name is relative to `folder` if the artifact is below it.
fn line(artifact: &Path, folder: &Path) -> anyhow::Result<String> {
    let digest = Algorithm::Sha256.digest(&mut File::open(artifact)?)?;
    let hex: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    let path = in_real_folder(artifact)?;
    let name =
        path.strip_prefix(folder).unwrap_or(&path).to_str().context("its path is not UTF-8")?;
    let name = name.replace(MAIN_SEPARATOR, "/");
    let escaped = name.replace('\\', "\\\\").replace('\n', "\\n").replace('\r', "\\r");
    Ok(format!("{}{hex}  {escaped}\n", if escaped == name { "" } else { "\\" }))
}
