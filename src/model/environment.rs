//! What the wheels of `--find-links` and the projects of `--env` provide. Nothing there is run.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::layout::{Layout, search_folders};
use super::{Artifact, Input, LoadError, Modules, Namespaces, OPEN_AT_ONCE};
use crate::imports::{Evidence, Provider};
use crate::load::ReadPlan;
use crate::member::Kind;
use crate::packaging::{Metadata, Record, normalize};

type Providers = Result<Vec<(String, Provider)>, LoadError>;

fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn provider<'a>(
    evidence: Evidence,
    paths: impl Iterator<Item = &'a str>,
    searched: &[String],
    metadata: Option<&Metadata>,
    namespaces: &Namespaces,
) -> Provider {
    Provider::new(
        evidence,
        &Modules::new(paths.map(|path| (path, None, None)), searched),
        metadata,
        namespaces,
    )
}

/// Wheels that are also in the run are passed over: the run speaks for them.
pub fn wheelhouse(folder: &Path, run: &[Input], namespaces: &Namespaces) -> Providers {
    let failed = |reason: String| LoadError(format!("--find-links {}: {reason}", folder.display()));
    let paths = entries(folder).map_err(|error| failed(error.to_string()))?;
    let is_new = |wheel: &Input| {
        wheel.kind == Kind::Wheel
            && run.iter().all(|other| other.path.file_name() != wheel.path.file_name())
    };
    let wheels: Vec<Input> =
        paths.iter().filter_map(|path| Input::recognize(path)).filter(is_new).collect();
    let read = |input: &Input| {
        let wheel = Artifact::load(input, ReadPlan::LISTING, None);
        if let Some(problem) = wheel.problems.first().filter(|_| !wheel.readable) {
            return Err(failed(format!("{}: {}", wheel.file_name(), problem.message)));
        }
        let layout = Layout::of(&wheel, None);
        let paths = layout.library.iter().map(|file| file.path.as_str());
        let provider = provider(
            Evidence::FindLinks,
            paths,
            &layout.search_folders,
            wheel.spec.metadata.as_ref(),
            namespaces,
        );
        Ok((wheel.spec.name, provider))
    };
    wheels
        .chunks(OPEN_AT_ONCE)
        .flat_map(|batch| batch.par_iter().map(read).collect::<Vec<_>>())
        .collect()
}

/// `folder` is an environment's root, or its `site-packages`.
pub fn installed(folder: &Path, namespaces: &Namespaces) -> Providers {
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
    Ok(found.par_iter().filter_map(|dist_info| installed_project(dist_info, namespaces)).collect())
}

/// `None` where the files are not listed, or are elsewhere, as in an editable install.
fn installed_project(dist_info: &Path, namespaces: &Namespaces) -> Option<(String, Provider)> {
    let (metadata, _) = Metadata::parse("METADATA", &fs::read(dist_info.join("METADATA")).ok()?);
    let record = Record::parse("RECORD", &fs::read(dist_info.join("RECORD")).ok()?);
    let path_files: Vec<&str> =
        record.paths().filter(|path| path.ends_with(".pth") && !path.contains('/')).collect();
    let texts = path_files
        .iter()
        .filter_map(|name| fs::read_to_string(dist_info.with_file_name(name)).ok());
    let searched: Vec<String> =
        texts.flat_map(|text| search_folders(&text).collect::<Vec<_>>()).collect();
    let paths = record.paths().filter(|path| !path.contains("_editable_"));
    let provider = provider(Evidence::Environment, paths, &searched, Some(&metadata), namespaces);
    (!provider.modules.is_empty() || path_files.is_empty())
        .then(|| (normalize(metadata.name()), provider))
}
