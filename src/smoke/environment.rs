//! A virtual environment, with a folder beside it for what is said to it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::interpreter::python_in;
use crate::packaging::normalize;

/// All of it goes when it drops.
pub struct Environment(pub tempfile::TempDir);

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

    /// Writes a file beside it.
    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) -> anyhow::Result<PathBuf> {
        let path = self.folder().join(name);
        fs::write(&path, text).context("cannot write to the temporary folder")?;
        Ok(path)
    }

    pub fn site_packages(&self) -> anyhow::Result<PathBuf> {
        let versioned = fs::read_dir(self.root().join("lib")).into_iter().flatten().flatten();
        let folders = versioned.map(|entry| entry.path()).chain([self.root().join("Lib")]);
        let mut candidates = folders.map(|folder| folder.join("site-packages"));
        candidates.find(|folder| folder.is_dir()).context("the environment has no site-packages")
    }

    /// The version of each project that is installed, by its normalized name.
    pub fn projects(&self) -> anyhow::Result<BTreeMap<String, String>> {
        let names = fs::read_dir(self.site_packages()?)?.flatten().map(|entry| entry.file_name());
        let project = |name: OsString| {
            let (name, version) = name.to_str()?.strip_suffix(".dist-info")?.split_once('-')?;
            Some((normalize(name), version.to_owned()))
        };
        Ok(names.filter_map(project).collect())
    }
}
