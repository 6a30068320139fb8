//! What earlier runs fetched.
//!
//! An entry appears by a rename, so a concurrent or interrupted run never sees part of one. Each is
//! held against a hash when it is read, and a damaged one counts as absent.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use etcetera::BaseStrategy;
use sha2::Digest;
use tempfile::NamedTempFile;

use super::error::{IndexError, Result};
use crate::member::Sha256;

/// An unfinished entry of this age was left by a run that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);
const UNFINISHED: &str = "unfinished";

pub struct Cache {
    root: PathBuf,
}

impl Cache {
    pub fn of_user() -> Result<Self> {
        let stated = std::env::var_os("WHEELGATE_CACHE_DIR").filter(|folder| !folder.is_empty());
        let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("wheelgate"));
        let root = stated.map(PathBuf::from).or_else(usual);
        let homeless =
            || IndexError::Failed("there is no cache folder; set WHEELGATE_CACHE_DIR".into());
        Self::open(&root.ok_or_else(homeless)?.join("v1"))
    }

    fn open(root: &Path) -> Result<Self> {
        let cache = Self { root: root.to_owned() };
        let unfinished = root.join(UNFINISHED);
        let mut builder = DirBuilder::new();
        // What a private index serves is for this user alone.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        cache.written(builder.recursive(true).create(&unfinished))?;
        for entry in cache.written(fs::read_dir(unfinished))?.flatten() {
            let age =
                entry.metadata().and_then(|it| it.modified()).ok().and_then(|at| at.elapsed().ok());
            if age.is_some_and(|age| age > ABANDONED_AFTER) {
                // Another run may have been quicker.
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(cache)
    }

    /// Where an entry lies. The key is hashed, so it may hold anything, a credential included.
    pub fn path(&self, section: &str, key: &str) -> PathBuf {
        self.root.join(section).join(hex(&sha2::Sha256::digest(key)[..16]))
    }

    pub fn get(&self, section: &str, key: &str) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.path(section, key)).ok()?;
        let stored = bytes.split_off(bytes.len().checked_sub(size_of::<Sha256>())?);
        (stored == seal(key, &bytes)).then_some(bytes)
    }

    pub fn put(&self, section: &str, key: &str, bytes: &[u8]) -> Result<()> {
        let mut entry = self.start()?;
        self.written(entry.write_all(bytes).and_then(|()| entry.write_all(&seal(key, bytes))))?;
        self.finish(entry, &self.path(section, key))
    }

    pub fn start(&self) -> Result<NamedTempFile> {
        self.written(NamedTempFile::new_in(self.root.join(UNFINISHED)))
    }

    pub fn finish(&self, entry: NamedTempFile, path: &Path) -> Result<()> {
        self.written(path.parent().map_or(Ok(()), fs::create_dir_all))?;
        self.written(entry.persist(path).map(drop).map_err(|failed| failed.error))
    }

    pub fn written<T>(&self, result: io::Result<T>) -> Result<T> {
        result.map_err(|error| IndexError::in_cache(&self.root, &error))
    }
}

/// With the key in it, an entry cannot pass for another.
fn seal(key: &str, bytes: &[u8]) -> Sha256 {
    sha2::Sha256::new_with_prefix(key).chain_update(bytes).finalize().into()
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_or_misplaced_entry_is_absent() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::open(folder.path()).unwrap();
        cache.put("pages", "a", b"text").unwrap();
        assert_eq!(cache.get("pages", "a").unwrap(), b"text");

        let whole = fs::read(cache.path("pages", "a")).unwrap();
        fs::write(cache.path("pages", "b"), &whole).unwrap();
        assert_eq!(cache.get("pages", "b"), None);
        for damaged in [&whole[1..], &whole[..whole.len() - 1], &[]] {
            fs::write(cache.path("pages", "a"), damaged).unwrap();
            assert_eq!(cache.get("pages", "a"), None);
        }
    }

    #[test]
    fn only_old_unfinished_entries_are_swept() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::open(folder.path()).unwrap();
        let (old, new) = (cache.start().unwrap(), cache.start().unwrap());
        old.as_file().set_modified(std::time::UNIX_EPOCH).unwrap();
        Cache::open(folder.path()).unwrap();
        assert!(!old.path().exists() && new.path().exists());
    }
}
