//! Whole files, held against the index's hash.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use sha2::Digest;

use super::cache::hex;
use super::error::{IndexError, Result};
use super::http::Failure;
use super::{File, Index};
use crate::packaging::Algorithm;

impl Index {
    /// The file's place in the cache, under its own name. One of more than `limit` bytes is refused.
    pub fn download(&self, file: &File, limit: u64) -> Result<PathBuf> {
        let url = file.url()?;
        if let Some(path) = url.to_file_path().ok().filter(|_| url.scheme() == "file") {
            return local(file, path);
        }
        if let Some(path) = self.downloaded(file) {
            return Ok(path);
        }
        let too_large = || IndexError::TooLarge { file: file.name.clone(), limit };
        if file.size > Some(limit) {
            return Err(too_large());
        }
        let path = self.place_of(file, file.sha256.as_deref().unwrap_or(url.as_str()));
        self.http.get(&format!("`{}`", file.name), &url, &[], |response| {
            if response.status() != 200 {
                return Err(response.refusal());
            }
            if response.length() > Some(limit) {
                return Err(too_large().into());
            }
            let (mut entry, mut hasher) = (self.cache.start()?, sha2::Sha256::new());
            let (mut body, mut buffer, mut size) = (response.into_body(), vec![0; 64 << 10], 0);
            while let count @ 1.. = body.read(&mut buffer)? {
                size += count as u64;
                if size > limit {
                    return Err(too_large().into());
                }
                self.traffic.add(count);
                hasher.update(&buffer[..count]);
                self.cache.written(entry.write_all(&buffer[..count]))?;
            }
            if file.size > Some(size) {
                return Err(Failure::cut_short());
            }
            if file.sha256.as_ref().is_some_and(|stated| *stated != hex(&hasher.finalize())) {
                return Err(Failure::Lasting(WRONG_HASH.into()));
            }
            Ok(self.cache.finish(entry, &path)?)
        })?;
        Ok(path)
    }

    /// Without a hash there is no telling whether a kept file is still the one that is served.
    pub(super) fn downloaded(&self, file: &File) -> Option<PathBuf> {
        let stated = file.sha256.as_deref()?;
        Some(self.place_of(file, stated))
            .filter(|path| digest_of(path).is_ok_and(|it| it == stated))
    }

    fn place_of(&self, file: &File, key: &str) -> PathBuf {
        self.cache.path("files", key).join(&file.name)
    }
}

const WRONG_HASH: &str = "its SHA-256 is not the one that the index states";

fn local(file: &File, path: PathBuf) -> Result<PathBuf> {
    let failed = |reason: String| {
        IndexError::Failed(format!("cannot read `{}` in the index's folder: {reason}", file.name))
    };
    let digest = digest_of(&path).map_err(|error| failed(error.to_string()))?;
    match &file.sha256 {
        Some(stated) if *stated != digest => Err(failed(WRONG_HASH.into())),
        _ => Ok(path),
    }
}

fn digest_of(path: &Path) -> io::Result<String> {
    Ok(hex(&Algorithm::Sha256.digest(&mut io::BufReader::new(fs::File::open(path)?))?))
}
