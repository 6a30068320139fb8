//! Finds the policy's file, and refuses one that would be overlooked.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::spelling::resembles;
use super::{Policy, PolicyError};
use crate::checkout;

pub const FILE_NAME: &str = "wheelgate.toml";

impl Policy {
    /// The nearest policy from the working directory up to the repository's root.
    pub fn discover(rules: &[&str]) -> Result<Self, PolicyError> {
        let here = std::env::current_dir()
            .map_err(|error| PolicyError(format!("the working directory: {error}")))?;
        for (height, folder) in here.ancestors().enumerate() {
            let shown: PathBuf = std::iter::repeat_n("..", height).collect();
            let is_there = |name: &&str| folder.join(name).symlink_metadata().is_ok();
            for name in [FILE_NAME, "pyproject.toml"].into_iter().filter(is_there) {
                if let Some(policy) = Self::read(&shown.join(name), rules)? {
                    return Ok(policy);
                }
            }
            if let Some(name) = misnamed_policy(folder) {
                return Err(PolicyError(format!(
                    "{} is not read as the policy: rename it to `{FILE_NAME}`, or pass `--config` or `--no-config`",
                    shown.join(name).display()
                )));
            }
            if checkout::is_root(folder) {
                break;
            }
        }
        Ok(Self::default())
    }

    pub fn from_file(path: &Path, rules: &[&str]) -> Result<Self, PolicyError> {
        Self::read(path, rules)?.ok_or_else(|| {
            PolicyError(format!("{}: there is no [tool.wheelgate] table", path.display()))
        })
    }

    fn read(path: &Path, rules: &[&str]) -> Result<Option<Self>, PolicyError> {
        let text = fs::read_to_string(path).map_err(|error| {
            let reason = match (error.kind(), path.read_link()) {
                (ErrorKind::InvalidData, _) => "save it as UTF-8".into(),
                (ErrorKind::NotFound, Ok(target)) => {
                    format!("it is a link to {}, which does not exist", target.display())
                }
                _ => error.to_string(),
            };
            PolicyError(format!("cannot read {}: {reason}", path.display()))
        })?;
        Self::parse(&path.to_string_lossy(), text, rules)
    }
}

fn misnamed_policy(folder: &Path) -> Option<String> {
    let names = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name());
    let is_misnamed = |name: &String| {
        // An editor may add `.txt`; its swap and backup files are no policies.
        resembles(name.strip_suffix(".txt").unwrap_or(name), FILE_NAME)
            && name.ends_with(char::is_alphabetic)
    };
    names.filter_map(|name| name.into_string().ok()).filter(is_misnamed).min()
}
