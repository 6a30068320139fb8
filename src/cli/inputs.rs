//! From the paths and releases on the command line to the artifacts of the run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use walkdir::WalkDir;

use super::progress;
use crate::archive::limits::GIB;
use crate::checkout::{self, is_project};
use crate::index::{Index, IndexError};
use crate::load::Input;
use crate::packaging::{ProjectName, Requirement, Version};

/// Sorted, so that the order of the arguments changes nothing, and each file once.
pub fn find(
    paths: &[PathBuf],
    index: &dyn Fn() -> Result<Arc<Index>, IndexError>,
) -> anyhow::Result<Vec<Input>> {
    let mut inputs = Vec::new();
    let mut passed_over = None;
    for path in paths {
        if let Some(release) = NamedRelease::parse(path) {
            inputs.push(release.download(&*index()?)?);
            continue;
        }
        for path in expanded(path)? {
            if path.is_dir() {
                inputs.extend(in_folder(&path)?);
            } else if let Some(input) = Input::recognize(&path) {
                inputs.push(input);
            } else if is_unsupported(&path) {
                bail!(
                    "{} cannot be checked, and PyPI refuses its format: build a wheel or a .tar.gz sdist, or leave it out",
                    path.display()
                );
            } else {
                // `dist/*` brings checksums and signatures with it.
                passed_over = Some(path);
            }
        }
    }
    if let (Some(path), []) = (passed_over, &inputs[..]) {
        let is_source = checkout::PROJECT_FILES.iter().any(|name| path.ends_with(name));
        let advice = if is_source { format!(": {BUILD_FIRST}") } else { String::new() };
        bail!("{} is not a wheel (.whl) or an sdist (.tar.gz, .zip){advice}", path.display());
    }
    inputs.sort_by(|a, b| a.path.cmp(&b.path));
    let mut seen = HashSet::new();
    inputs.retain(|input| {
        seen.insert(input.path.canonicalize().unwrap_or_else(|_| input.path.clone()))
    });
    Ok(inputs)
}

/// Whether a file is a distribution in a format that is not read.
fn is_unsupported(path: &Path) -> bool {
    const ENDINGS: [&str; 9] =
        [".egg", ".tar", ".tgz", ".tar.bz2", ".tbz", ".tar.xz", ".txz", ".tar.zst", ".tar.z"];
    let name = path.to_string_lossy().to_ascii_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// `flask==3.1.2` or `flask@latest`.
struct NamedRelease {
    project: ProjectName,
    version: Option<Version>,
}

impl NamedRelease {
    const LARGEST_FILE: u64 = 8 * GIB;

    /// A path that exists wins.
    fn parse(argument: &Path) -> Option<Self> {
        let text = argument.to_str().filter(|_| argument.symlink_metadata().is_err())?;
        let (name, version) = match text.strip_suffix("@latest") {
            Some(name) => (name, None),
            None => {
                text.split_once("==").and_then(|(name, it)| Some((name, Some(it.parse().ok()?))))?
            }
        };
        let project = Requirement::parse(name).ok()?.name;
        (project == ProjectName::new(name)).then_some(Self { project, version })
    }

    fn download(&self, index: &Index) -> anyhow::Result<Input> {
        let Self { project: name, version } = self;
        let project = match version {
            Some(version) => index.recent_project(name, |it| it.release(version).is_some())?,
            None => index.project(name)?,
        };
        let servers = index.servers(name);
        let release = match (version, project.latest()) {
            (Some(version), _) if project.release(version).is_some() => project.release(version),
            (Some(version), Some(latest)) => {
                bail!(
                    "`{name}` has no version {version} on {servers}; the latest is {}",
                    latest.version
                )
            }
            (_, latest) => latest,
        };
        let release =
            release.with_context(|| format!("there is no release of `{name}` on {servers}"))?;
        let no_file = || {
            format!("`{name}` {} has no wheel, and no sdist in .tar.gz or .zip", release.version)
        };
        let file = release.representative().with_context(no_file)?;
        let path =
            progress::track_fetching(&format!("fetching {}", file.name), 1, Some(index), |_| {
                index.download(file, Self::LARGEST_FILE)
            })?;
        Input::recognize(&path).with_context(no_file)
    }
}

/// Windows shells pass patterns on unexpanded.
fn expanded(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let missing = match path.metadata() {
        Ok(_) => return Ok(vec![path.to_owned()]),
        Err(error) => error,
    };
    if let Some(pattern) = path.to_str().filter(|text| text.contains(['*', '?', '['])) {
        let options =
            glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let matches = glob::glob_with(pattern, options)
            .with_context(|| pattern.to_owned())?
            .collect::<Result<Vec<_>, _>>()?;
        anyhow::ensure!(!matches.is_empty(), "no file matches {pattern}");
        return Ok(matches);
    }
    match path.parent() {
        Some(parent) if path.ends_with("dist") && is_project(parent) => {
            bail!("{} does not exist: {BUILD_FIRST}", path.display())
        }
        _ => bail!("cannot open {}: {missing}", path.display()),
    }
}

const BUILD_FIRST: &str = "wheelgate checks built files, so build first (`uv build` or `python -m build`) and then run it on `dist`";

fn in_folder(folder: &Path) -> anyhow::Result<Vec<Input>> {
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    // An environment holds the wheels that `ensurepip` and its like bundle.
    let is_environment = |entry: &walkdir::DirEntry| {
        entry.depth() > 0 && entry.file_type().is_dir() && entry.path().join("pyvenv.cfg").exists()
    };
    let mut inputs = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .into_iter()
        .filter_entry(|entry| is_visible(entry) && !is_environment(entry))
    {
        match entry {
            Ok(entry) => inputs
                .extend(Input::recognize(entry.path()).filter(|_| !entry.file_type().is_dir())),
            Err(error) if error.loop_ancestor().is_some() => {}
            // A dangling link that is named like an artifact is reported as one that cannot be read.
            Err(error) if error.path().is_some_and(|path| path.is_symlink() && !path.exists()) => {
                inputs.extend(error.path().and_then(Input::recognize))
            }
            Err(error) => {
                return Err(error).with_context(|| format!("cannot search {}", folder.display()));
            }
        }
    }
    // A zip with no version in its name is some other archive, such as a bundle of documentation.
    inputs.retain(|input| !input.is_unversioned_zip());
    match &inputs[..] {
        [] if is_project(folder) || folder.join("__init__.py").exists() => {
            bail!("{} is a source folder: {BUILD_FIRST}", folder.display())
        }
        [] => bail!("there is no wheel or sdist in {}", folder.display()),
        _ => Ok(inputs),
    }
}
