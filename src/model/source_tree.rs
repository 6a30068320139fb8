//! The folder that `--source` names.

use std::path::{Path, PathBuf};

use super::{Distribution, LoadError};

pub struct SourceTree {
    pub root: PathBuf,
}

impl SourceTree {
    pub(super) fn read(root: &Path, _distributions: &[Distribution]) -> Result<Self, LoadError> {
        std::fs::read_dir(root)
            .map_err(|error| LoadError(format!("--source {}: {error}", root.display())))?;
        Ok(Self { root: root.to_owned() })
    }
}
