//! Holds the files that an artifact ships against those of an sdist or a source tree.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::file_roles::{Role, is_version_file, role};
use crate::build_config::{BuildConfig, folders};
use crate::imports::Target;
use crate::load::source_tree::SourceProject;
use crate::member::{Kind, Member, Members, components, file_name, is_python_file, parent};
use crate::model::{Distribution, ModuleId, Run, module_file};

pub struct Comparison<'a> {
    dist: &'a Distribution,
    recipe: &'a BuildConfig,
    members: &'a Members,
    /// Installed paths.
    shipped: BTreeSet<&'a str>,
    /// By installed path, the member that the recipe takes it from.
    origins: BTreeMap<&'a str, &'a str>,
    /// The members by each tail of their paths, for packages that the recipe does not know.
    by_tail: OnceCell<FxHashMap<&'a str, Vec<&'a Member>>>,
    /// The recipe's generated paths.
    generated: FxHashSet<&'a str>,
}

/// A file that only one side has.
pub struct Gap<'a> {
    /// As installed.
    pub path: &'a str,
    pub role: Role,
    /// What it is reported under: itself, or a folder that it shares its cause with.
    pub subject: &'a str,
}

impl<'a> Comparison<'a> {
    /// `None` but for a wheel with an sdist beside it, which comes first.
    pub fn with_sdist(run: &'a Run, wheel: &'a Distribution) -> Option<(&'a Distribution, Self)> {
        let mut others = run.release_of(wheel).filter(|_| wheel.kind() == Kind::Wheel);
        let sdist = others.find(|other| other.kind() == Kind::Sdist)?;
        let shipped = wheel.layout.library.iter().map(|file| file.path.as_str()).collect();
        Some((sdist, Self::new(wheel, &sdist.artifact.recipe, &sdist.artifact.members, shipped)))
    }

    pub fn with_source(dist: &'a Distribution, project: &'a SourceProject) -> Self {
        Self::new(dist, &project.recipe, &project.members, dist.shipped_of(project))
    }

    fn new(
        dist: &'a Distribution,
        recipe: &'a BuildConfig,
        members: &'a Members,
        shipped: BTreeSet<&'a str>,
    ) -> Self {
        let origins =
            recipe.files().map(|(member, path)| (path.as_str(), member.as_str())).collect();
        let generated = recipe.generated.iter().map(String::as_str).collect();
        Self { dist, recipe, members, shipped, origins, by_tail: OnceCell::new(), generated }
    }

    pub fn recipe(&self) -> &'a BuildConfig {
        self.recipe
    }

    pub fn shipped_set(&self) -> &BTreeSet<&'a str> {
        &self.shipped
    }

    fn shipped(&self) -> impl Iterator<Item = &'a str> {
        self.shipped.iter().copied()
    }

    /// The members that a shipped file may come from.
    pub fn origins(&self, installed: &str) -> Vec<&'a Member> {
        if let Some(member) = self.origins.get(installed) {
            return self.members.find(member).into_iter().collect();
        }
        let top = folders(installed).next();
        if top.is_some_and(|top| self.origin_has_folder(top)) && self.recipe.layout_known {
            return Vec::new();
        }
        let by_tail = self.by_tail.get_or_init(|| {
            let mut by_tail: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for member in self.members.iter() {
                let tails = folders(&member.path).map(|folder| &member.path[folder.len() + 1..]);
                for tail in tails.chain([member.path.as_str()]) {
                    by_tail.entry(tail).or_default().push(member);
                }
            }
            by_tail
        });
        by_tail.get(installed).cloned().unwrap_or_default()
    }

    /// Whether the build writes this file, so that neither its presence nor its text tells anything.
    pub fn is_written_by_build(&self, installed: &str) -> bool {
        folders(installed).chain([installed]).any(|path| self.generated.contains(path))
            || is_version_file(installed, self.recipe.generates_code)
    }

    /// The files of the packages that are not shipped, and that nothing excludes.
    pub fn absent(&self) -> Vec<&'a str> {
        let withheld: FxHashSet<&String> = self.recipe.withheld.iter().collect();
        // Cython and mypyc may ship an extension in place of its source.
        let compiled =
            self.shipped().filter_map(|p| Some((parent(p), module_file(file_name(p))?.0)));
        let compiled: FxHashSet<(&str, &str)> = compiled.collect();
        let is_compiled = |path: &str| {
            file_name(path)
                .strip_suffix(".py")
                .is_some_and(|m| compiled.contains(&(parent(path), m)))
        };
        let wanted = self.recipe.installs.iter().chain(&self.recipe.overlooked);
        let wanted = wanted.filter(|(member, _)| !withheld.contains(member));
        let lost = wanted.map(|(_, path)| path.as_str()).filter(|path| {
            !self.shipped.contains(path)
                && !is_compiled(path)
                && (self.recipe.layout_known || self.is_in_shipped_package(path))
        });
        lost.collect()
    }

    /// The absent files that anyone would miss.
    pub fn lost(&self) -> Vec<Gap<'a>> {
        let lost = self.absent().into_iter().map(|path| (role(path), path));
        grouped(lost, |folder| has_folder(self.shipped.range(folder..).copied(), folder))
    }

    /// The shipped files that come from nowhere, less those that `is_explained`.
    pub fn extra(&self, is_explained: impl Fn(&str) -> bool) -> Vec<Gap<'a>> {
        let extra = self.shipped().filter(|path| {
            !self.is_written_by_build(path) && !is_explained(path) && self.origins(path).is_empty()
        });
        let imported = OnceCell::new();
        let is_imported = |id| imported.get_or_init(|| imported_asides(self.dist)).contains(&id);
        let role_in_artifact = |path: &str| {
            let top = components(path).next().unwrap_or_default().trim_end_matches(".py");
            let stem = path.trim_end_matches(".py").trim_end_matches("/__init__");
            let module = self.dist.modules.find(&stem.replace('/', "."));
            match module.filter(|_| is_python_file(path)) {
                Some(id) if self.dist.is_runtime(id) || is_imported(id) => Role::Module,
                Some(_) => Role::Incidental,
                // `leaked-content` speaks for these, wherever they came from.
                None if self.dist.is_leak(top) => Role::Incidental,
                None => role(path),
            }
        };
        let extra = extra.map(|path| (role_in_artifact(path), path));
        grouped(extra, |folder| self.origin_has_folder(folder.trim_end_matches('/')))
    }

    /// Whether a module of the origin's is in a regular package, or is at the top.
    pub fn is_importable(&self, installed: &str) -> bool {
        let folder = parent(installed);
        folder.is_empty()
            || self.origins.contains_key(format!("{folder}/__init__.py").as_str())
            || !folders(folder)
                .any(|f| self.origins.contains_key(format!("{f}/__init__.py").as_str()))
    }

    /// A guessed layout may take in another project's part of a namespace.
    fn is_in_shipped_package(&self, installed: &str) -> bool {
        let initializers = folders(installed).map(|folder| format!("{folder}/__init__.py"));
        let outermost =
            initializers.into_iter().find(|path| self.origins.contains_key(path.as_str()));
        let package = format!("{}/", parent(outermost.as_deref().unwrap_or(installed)));
        self.shipped.is_empty()
            || has_folder(self.shipped.range(package.as_str()..).copied(), &package)
    }

    fn origin_has_folder(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        has_folder(self.origins.range(prefix.as_str()..).map(|(path, _)| *path), &prefix)
    }
}

/// The modules among tests, examples and documents that runtime code imports, at any remove.
fn imported_asides(dist: &Distribution) -> FxHashSet<ModuleId> {
    let mut pending: Vec<ModuleId> = dist.modules.ids().filter(|&id| dist.is_runtime(id)).collect();
    let mut imported = FxHashSet::default();
    while let Some(importer) = pending.pop() {
        let own = dist.imports.links.from(importer).iter().filter_map(|link| match link.target {
            Target::Own(module) => Some(module),
            _ => None,
        });
        let reached = own.chain(dist.modules[importer].parent);
        pending.extend(reached.filter(|&id| !dist.is_runtime(id) && imported.insert(id)));
    }
    imported
}

/// `from_prefix` are the sorted paths from `prefix` on.
fn has_folder<'p>(mut from_prefix: impl Iterator<Item = &'p str>, prefix: &str) -> bool {
    from_prefix.next().is_some_and(|path| path.starts_with(prefix))
}

/// A folder that the other side lacks altogether is one gap's subject, and so is a folder with
/// several data files. `other_has` takes a folder with its final `/`.
fn grouped<'a>(
    files: impl Iterator<Item = (Role, &'a str)>,
    other_has: impl Fn(&str) -> bool,
) -> Vec<Gap<'a>> {
    let mut groups: BTreeMap<&str, Vec<(Role, &str)>> = BTreeMap::new();
    for (role, path) in files.filter(|(r, _)| *r != Role::Incidental) {
        let absent = folders(path).find(|folder| !other_has(&path[..=folder.len()]));
        let subject = absent.unwrap_or(if role == Role::Module { path } else { parent(path) });
        groups.entry(subject).or_default().push((role, path));
    }
    let mut gaps = Vec::new();
    for (subject, mut files) in groups {
        // The gravest role speaks for the group.
        files.sort_unstable();
        let gravest = files[0].0;
        files.retain(|(role, _)| *role == gravest);
        let subject = match files[..] {
            [(role, only)] if role != Role::Module || !only.ends_with("/__init__.py") => only,
            _ => subject,
        };
        gaps.extend(files.into_iter().map(|(role, path)| Gap { path, role, subject }));
    }
    gaps
}
