//! The wheels of `--find-links` and the projects of `--env`. Nothing there is run.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Artifact, Input, LoadError, ReadPlan};
use crate::member::Kind;
use crate::packaging::{Metadata, Record};

#[derive(Clone)]
pub struct InstalledProject {
    pub site_packages: PathBuf,
    pub metadata: Metadata,
    /// What its RECORD lists.
    pub paths: Vec<String>,
    /// The text of each of its `.pth` files.
    pub path_files: Vec<String>,
}

fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Wheels that are also in the run are passed over: the run speaks for them.
pub fn wheelhouse(folder: &Path, run: &[Input]) -> Result<Vec<Artifact>, LoadError> {
    let failed = |reason: String| LoadError(format!("--find-links {}: {reason}", folder.display()));
    let paths = entries(folder).map_err(|error| failed(error.to_string()))?;
    let is_new = |wheel: &Input| {
        wheel.kind == Kind::Wheel
            && run.iter().all(|other| other.path.file_name() != wheel.path.file_name())
    };
    let wheels: Vec<Input> =
        paths.iter().filter_map(|path| Input::recognize(path)).filter(is_new).collect();
    let wheels = super::artifacts(&wheels, ReadPlan::LISTING, None, &|_| {});
    let mut unreadable = wheels.iter().filter(|wheel| !wheel.readable);
    match unreadable.find_map(|wheel| Some((wheel.file_name(), wheel.defects.first()?))) {
        Some((name, problem)) => Err(failed(format!("{name}: {}", problem))),
        None => Ok(wheels),
    }
}

/// `folder` is an environment's root, or its `site-packages`.
pub fn installed(folder: &Path) -> Result<Vec<InstalledProject>, LoadError> {
    let failed = |reason: String| LoadError(format!("--env {}: {reason}", folder.display()));
    let mut found = entries(folder).map_err(|error| failed(error.to_string()))?;
    for library in ["lib", "lib64", "Lib"].map(|name| folder.join(name)) {
        for version in entries(&library).unwrap_or_default().into_iter().chain([library]) {
            found.extend(
                ["site-packages", "dist-packages"]
                    .iter()
                    .flat_map(|name| entries(&version.join(name)).unwrap_or_default()),
            );
        }
    }
    let is_virtual = folder.join("pyvenv.cfg").exists();
    found.retain(|path| path.extension().is_some_and(|extension| extension == "dist-info"));
    if found.is_empty() && !is_virtual {
        return Err(failed(
            "no installed project is there; name a virtual environment or its site-packages".into(),
        ));
    }
    Ok(found.par_iter().filter_map(|dist_info| installed_project(dist_info)).collect())
}

/// `None` where its files are not listed.
fn installed_project(dist_info: &Path) -> Option<InstalledProject> {
    let (metadata, _) = Metadata::parse("METADATA", &fs::read(dist_info.join("METADATA")).ok()?);
    let record = Record::parse("RECORD", &fs::read(dist_info.join("RECORD")).ok()?);
    let path_files = record.paths().filter(|path| path.ends_with(".pth") && !path.contains('/'));
    let text = |name| fs::read_to_string(dist_info.with_file_name(name)).unwrap_or_default();
    let paths = record.paths().map(str::to_owned).collect();
    let site_packages = dist_info.parent()?.to_owned();
    Some(InstalledProject {
        site_packages,
        metadata,
        paths,
        path_files: path_files.map(text).collect(),
    })
}
