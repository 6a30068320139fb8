//! The projects in a source tree, each read as if it were its own sdist.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use ignore::{DirEntry, WalkBuilder};

use super::LoadError;
use crate::archive::limits;
use crate::build_config::{self, BuildConfig};
use crate::checkout;
use crate::member::{Documents, Member, Members, file_name, parent};
use crate::packaging::{Version, normalize};

pub struct SourceTree {
    pub root: PathBuf,
    /// Nobody named it: it is the checkout that the command runs in.
    pub is_implied: bool,
    /// By normalized name, the folders that may hold the project, outermost first.
    projects: BTreeMap<String, Vec<SourceProject>>,
}

pub struct SourceProject {
    pub folder: PathBuf,
    /// The files that `.gitignore` lets through, from the project's folder.
    pub members: Members,
    pub recipe: BuildConfig,
    /// It has a build configuration.
    pub is_configured: bool,
    /// The version that it would build, where a file states that.
    pub version: Option<Version>,
    /// The installed paths of the files in its packages that `.gitignore` hides.
    pub ignored: BTreeSet<String>,
}

impl SourceTree {
    /// Looks for the projects with these normalized names.
    pub fn read<'n>(root: &Path, names: impl Iterator<Item = &'n str>) -> Result<Self, LoadError> {
        let failed = |reason: String| {
            LoadError(format!("cannot read the source tree `{}`: {reason}", root.display()))
        };
        fs::read_dir(root).map_err(|error| failed(error.to_string()))?;
        let projects = root.canonicalize().and_then(|root| read_projects(&root, names.collect()));
        let projects = projects.map_err(|error| failed(error.to_string()))?;
        Ok(Self { root: root.to_owned(), is_implied: false, projects })
    }

    /// One that cannot be read is not compared, and so the report does not say that it was.
    pub fn of_checkout<'n>(names: impl Iterator<Item = &'n str>) -> Option<Self> {
        Some(Self { is_implied: true, ..Self::read(&checkout::enclosing()?, names).ok()? })
    }

    /// The folders that state this name, or else those that state none.
    pub fn candidates(&self, project: &str) -> &[SourceProject] {
        self.projects.get(project).map_or(&[], Vec::as_slice)
    }
}

fn read_projects(
    root: &Path,
    names: BTreeSet<&str>,
) -> io::Result<BTreeMap<String, Vec<SourceProject>>> {
    let all = Members::new(list(root, true)?.into_iter().map(member).collect());
    let is_configuration = |path: &&str| matches!(file_name(path), "pyproject.toml" | "setup.py");
    let configurations = all.iter().map(|member| member.path.as_str()).filter(is_configuration);
    let mut folders: Vec<&str> = configurations.map(parent).chain([""]).collect();
    folders.sort_by_key(|folder| (folder.len(), *folder));
    folders.dedup();

    let mut projects: BTreeMap<String, Vec<SourceProject>> = BTreeMap::new();
    let mut unnamed = Vec::new();
    for folder in folders {
        let paths = all.below(folder).iter().map(|member| &member.path[folder.len()..]);
        let paths = paths.map(|path| member(path.trim_start_matches('/').to_owned()));
        let (members, folder) = (Members::new(paths.collect()), root.join(folder));
        let documents = documents(&folder, &members)?;
        let recipe = BuildConfig::read("", &members, &documents);
        match recipe.name.as_deref().map(normalize) {
            Some(name) if names.contains(name.as_str()) => {
                projects.entry(name).or_default().push(project(&folder, members, recipe)?);
            }
            Some(_) => {}
            None => unnamed.push((folder, members, documents)),
        }
    }
    for name in names {
        if projects.contains_key(name) {
            continue;
        }
        for (folder, members, documents) in &unnamed {
            let recipe = BuildConfig::read(name, members, documents);
            let candidate = project(folder, members.clone(), recipe)?;
            projects.entry(name.to_owned()).or_default().push(candidate);
        }
    }
    Ok(projects)
}

fn member(path: String) -> Member {
    Member { path, ..Member::default() }
}

fn documents(folder: &Path, members: &Members) -> io::Result<Documents> {
    let mut documents = Documents::new();
    // An egg-info folder in a source tree is what an earlier build left, and may be stale.
    let is_wanted = |path: &str| build_config::is_document(path) && !path.contains(".egg-info/");
    for Member { path, .. } in members.iter().filter(|member| is_wanted(&member.path)) {
        if fs::metadata(folder.join(path))?.len() <= limits::DOCUMENT_SIZE {
            documents.insert(path.clone(), fs::read(folder.join(path))?);
        }
    }
    Ok(documents)
}

fn project(folder: &Path, members: Members, recipe: BuildConfig) -> io::Result<SourceProject> {
    // Each outermost package folder, and where it is installed.
    let packages = recipe.installs.iter().filter_map(|(member, installed)| {
        let (top, rest) = installed.split_once('/')?;
        Some((member.strip_suffix(rest)?, top)).filter(|(source, _)| source.ends_with('/'))
    });
    let mut ignored = BTreeSet::new();
    for (source, top) in packages.collect::<BTreeSet<_>>() {
        let paths = list(&folder.join(source), false)?.into_iter();
        let hidden = paths.filter(|path| members.find(&format!("{source}{path}")).is_none());
        ignored.extend(hidden.map(|path| format!("{top}/{path}")));
    }
    let (is_configured, version) =
        (checkout::is_project(folder), version(folder, &members, &recipe));
    Ok(SourceProject {
        folder: folder.to_owned(),
        members,
        recipe,
        is_configured,
        version,
        ignored,
    })
}

fn version(folder: &Path, members: &Members, recipe: &BuildConfig) -> Option<Version> {
    if let Some(stated) = &recipe.version {
        return stated.value.parse().ok();
    }
    let file = folder.join(recipe.version_files.iter().find(|path| members.find(path).is_some())?);
    fs::metadata(&file).ok().filter(|it| it.len() <= limits::DOCUMENT_SIZE)?;
    let text = fs::read_to_string(file).ok()?;
    let mut lines = text.lines().filter(|line| line.trim_start().starts_with("__version__"));
    let (_, value) = lines.next().filter(|_| lines.next().is_none())?.split_once('=')?;
    value.split('#').next()?.trim().trim_matches(['"', '\'']).parse().ok()
}

/// The files below a folder, as paths from it with `/` between components.
fn list(folder: &Path, honour_gitignore: bool) -> io::Result<Vec<String>> {
    // In a checkout, the rules of the folders above apply as far up as its root. Outside one,
    // nothing bounds them, so only the tree's own do.
    let in_checkout = folder.ancestors().any(|above| above.join(".git").exists());
    let walk = WalkBuilder::new(folder)
        .standard_filters(false)
        .git_ignore(honour_gitignore)
        .git_exclude(honour_gitignore)
        .parents(honour_gitignore && in_checkout)
        .require_git(in_checkout)
        .follow_links(true)
        .filter_entry(|entry| entry.depth() == 0 || !is_never_source(entry))
        .build();
    let mut paths = Vec::new();
    for entry in walk {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path());
                let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
                paths.push(parts.join("/"));
            }
            Err(error)
                if error
                    .io_error()
                    .is_some_and(|e| e.kind() == io::ErrorKind::PermissionDenied) =>
            {
                return Err(io::Error::other(error));
            }
            // A link that dangles or loops leads to no file that a build could ship.
            _ => {}
        }
    }
    Ok(paths)
}

/// Tools' own folders, and the output of earlier builds, even where no `.gitignore` names them.
fn is_never_source(entry: &DirEntry) -> bool {
    let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
    let is_beside = |file: &str| path.with_file_name(file).exists();
    entry.file_type().is_some_and(|kind| kind.is_dir())
        && match &*name {
            ".git" | ".hg" | ".svn" | ".tox" | ".nox" | ".eggs" | "__pycache__" => true,
            "build" | "dist" if !path.join("__init__.py").exists() => {
                entry.depth() == 1 && !is_beside("__init__.py")
                    || is_beside("pyproject.toml")
                    || is_beside("setup.py")
            }
            _ => path.join("pyvenv.cfg").exists(),
        }
}
