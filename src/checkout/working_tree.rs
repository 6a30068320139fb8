//! Finds the file in the checkout that a member was built from.

use std::collections::hash_map::Entry;
use std::fs;
use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::Declarations;
use crate::checkout;
use crate::findings::{Finding, Outcome};
use crate::load::source_tree::SourceTree;
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::report::{FilePlace, Places, TreePlace};

/// Looks for each file and line that an outcome names.
pub fn places(outcome: &Outcome, run: &Run) -> Places {
    let (mut tree, mut places) = (WorkingTree::new(run), Places::default());
    for Finding { artifact, problem, also_at, .. } in &outcome.findings {
        let own = (problem.member.as_ref(), problem.line, problem.excerpt.as_deref());
        let steps =
            problem.chain.iter().map(|it| (it.member.as_ref(), it.line, it.excerpt.as_deref()));
        let others =
            also_at.iter().take(Places::RELATED).map(|it| (Some(&it.member), it.line, None));
        for (member, line, excerpt) in [own].into_iter().chain(steps).chain(others) {
            if let Some(member) = member
                && let Entry::Vacant(unseen) =
                    places.members.entry((*artifact, member.clone(), line))
                && let Some(place) = tree.locate(*artifact, member, line, excerpt)
            {
                unseen.insert(place);
            }
        }
    }
    for path in outcome.artifacts.iter().map(|artifact| &artifact.path).chain(&outcome.policy) {
        let outside = || std::path::absolute(path).ok().map(FilePlace::Outside);
        let place = tree.relative(Path::new(path)).map(FilePlace::InTree).or_else(outside);
        places.files.extend(place.map(|place| (path.clone(), place)));
    }
    let with_findings: FxHashSet<_> =
        outcome.findings.iter().filter_map(|it| it.artifact).collect();
    for index in with_findings {
        let file = tree.configuration(&run.distributions[index]).and_then(|it| tree.relative(&it));
        places.project_files.extend(file.map(|file| (outcome.artifacts[index].path.clone(), file)));
    }
    places
}

/// Reads the disk only when asked, and each thing once. What cannot be read is not found, so
/// nothing here can change a verdict.
struct WorkingTree<'r> {
    run: &'r Run,
    root: PathBuf,
    /// By normalized name, the folders that may hold each project.
    projects: Option<FxHashMap<&'r str, Vec<Project>>>,
    lines: FxHashMap<PathBuf, Vec<String>>,
    declarations: FxHashMap<PathBuf, Declarations>,
}

struct Project {
    folder: PathBuf,
    /// For each installed path, the file that its build takes it from.
    sources: FxHashMap<String, String>,
}

impl<'r> WorkingTree<'r> {
    fn new(run: &'r Run) -> Self {
        let here = Path::new(".").canonicalize().unwrap_or_default();
        let root = here.ancestors().find(|folder| checkout::is_root(folder)).unwrap_or(&here);
        let (lines, declarations) = Default::default();
        Self { run, root: root.to_owned(), projects: None, lines, declarations }
    }

    /// A file on disk as a path from the root, if it lies below that.
    fn relative(&self, path: &Path) -> Option<String> {
        let path = path.canonicalize().ok()?;
        let parts = path.strip_prefix(&self.root).ok()?.iter();
        Some(parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
    }

    /// With no artifact, `member` is the policy file.
    fn locate(
        &mut self,
        artifact: Option<usize>,
        member: &str,
        line: Option<u32>,
        excerpt: Option<&str>,
    ) -> Option<TreePlace> {
        let Some(dist) = artifact.map(|index| &self.run.distributions[index]) else {
            return Some(TreePlace { file: self.relative(Path::new(member))?, line });
        };
        let (path, line) = if is_generated_from_configuration(dist, member) {
            let path = self.configuration(dist)?;
            let declarations = self.declarations.entry(path.clone());
            let line = declarations.or_insert_with(|| Declarations::read(&path)).line_of(excerpt);
            (path, line)
        } else {
            let path = self.find(dist, |project| sources(project, dist, member))?;
            let line = line.filter(|&line| excerpt.is_none_or(|text| self.has(&path, line, text)));
            (path, line)
        };
        Some(TreePlace { file: self.relative(&path)?, line })
    }

    fn configuration(&mut self, dist: &Distribution) -> Option<PathBuf> {
        self.find(dist, |_| checkout::PROJECT_FILES.map(str::to_owned).into())
    }

    /// The first of these paths that is a file in the distribution's project.
    fn find(
        &mut self,
        dist: &Distribution,
        paths: impl Fn(&Project) -> Vec<String>,
    ) -> Option<PathBuf> {
        let projects = self.projects.get_or_insert_with(|| projects(self.run, &self.root));
        let stays_inside = |path: &String| {
            Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
        };
        projects.get(dist.name())?.iter().find_map(|project| {
            let paths = paths(project).into_iter().filter(stays_inside);
            paths.map(|path| project.folder.join(path)).find(|path| path.is_file())
        })
    }

    /// Whether a line still says what it said in the artifact: the file may have been edited since.
    fn has(&mut self, path: &Path, line: u32, excerpt: &str) -> bool {
        let lines = self.lines.entry(path.to_owned()).or_insert_with(|| {
            let bytes = fs::read(path).unwrap_or_default();
            String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect()
        });
        let unclipped = excerpt.trim_matches(|c: char| c.is_whitespace() || matches!(c, '.' | '…'));
        lines.get((line as usize).wrapping_sub(1)).is_some_and(|text| text.contains(unclipped))
    }
}

fn is_generated_from_configuration(dist: &Distribution, member: &str) -> bool {
    dist.metadata().is_some_and(|own| member == own.member || member == own.requires_member)
        || member.ends_with("-info/entry_points.txt")
}

/// Where in a project a member may come from, best first.
fn sources(project: &Project, dist: &Distribution, member: &str) -> Vec<String> {
    if dist.kind() == Kind::Sdist {
        return vec![member.to_owned()];
    }
    let installed = dist.installed_path(member).unwrap_or(member);
    let configured = project.sources.get(installed).cloned();
    configured.into_iter().chain([format!("src/{installed}"), installed.to_owned()]).collect()
}

fn projects<'r>(run: &'r Run, root: &Path) -> FxHashMap<&'r str, Vec<Project>> {
    // Any other folder may be a whole home directory, which is too much to search.
    let is_searched =
        run.source_tree.is_none() && (checkout::is_root(root) || checkout::is_project(root));
    let names = || run.distributions.iter().map(Distribution::name);
    let searched = is_searched.then(|| SourceTree::read(root, names()).ok()).flatten();
    let folders = |name: &str| match run.source_tree.as_deref().or(searched.as_ref()) {
        None => vec![Project { folder: root.to_owned(), sources: FxHashMap::default() }],
        Some(tree) => Vec::from_iter(tree.candidates(name).iter().map(|found| {
            let sources = found.recipe.files().map(|(file, path)| (path.clone(), file.clone()));
            Project { folder: found.folder.clone(), sources: sources.collect() }
        })),
    };
    let mut projects = FxHashMap::default();
    for name in names() {
        projects.entry(name).or_insert_with(|| folders(name));
    }
    projects
}
