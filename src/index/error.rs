//! Why an index gave no answer. A message names a host at most, since a path may hold a token.

use std::path::Path;

use crate::archive::limits::show_size;

#[derive(Clone, Debug, thiserror::Error)]
pub enum IndexError {
    /// The run cannot go on.
    #[error("{0}")]
    Failed(String),
    /// The file would have to be downloaded whole, and is too large for that.
    #[error("`{file}` is larger than the {} that wheelgate downloads", show_size(*limit))]
    TooLarge { file: String, limit: u64 },
}

pub type Result<T> = std::result::Result<T, IndexError>;

impl IndexError {
    pub(super) fn in_cache(folder: &Path, error: &std::io::Error) -> Self {
        Self::Failed(format!(
            "cannot write to the cache in {}: {error}; set WHEELGATE_CACHE_DIR to another folder",
            folder.display()
        ))
    }
}
