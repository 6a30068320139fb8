//! pdm-backend installs what `includes` matches, or else every package in its package folder.

use super::MOST_GLOBS;
use crate::build_config::build::{Absence, Build, Fate};
use crate::build_config::layout::importable;
use crate::build_config::node::Node;
use crate::build_config::paths::{Glob, clean, first_component, folders, is_glob, join, within};

pub fn read(build: &mut Build<'_>, pyproject: &Node) -> bool {
    let pdm = pyproject.get("tool.pdm");
    let option = |name: &str| pdm.get("build").get(name).or(pdm.get(name));
    let (includes, excludes) = (option("includes"), option("excludes"));
    let names_src = |paths: &Node| {
        paths.strings().filter_map(clean).any(|path| first_component(&path) == "src")
    };
    let in_src = match includes.items() {
        [] => build.has_folder("src"),
        _ => names_src(&includes) && !excludes.strings().any(|it| matches!(it, "src" | "src/")),
    };
    let base = option("package-dir").text().and_then(clean);
    let base = base.unwrap_or_else(|| if in_src { "src" } else { "" }.to_owned());

    build.recipe.generates_code |= build.has_file("pdm_build.py")
        || option("custom-hook").is_set()
        || option("setup-script").is_set()
        || option("run-setuptools").flag() == Some(true);
    let version = pdm.get("version");
    build.written.extend(version.get("write_to").strings().map(|file| join(&base, file)));
    if pyproject.get("project.dynamic").strings().any(|field| field == "version")
        && version.get("source").text() == Some("file")
    {
        build.need_each(&version.get("path"), "the version is read from", Absence::Fails);
        build.recipe.version_files.extend(version.get("path").strings().filter_map(clean));
    }

    let mut includes: Vec<String> = includes.strings().filter_map(clean).collect();
    if includes.is_empty() {
        includes = default_includes(build, &base);
    }
    let sdist_only = Some(option("source-includes")).filter(|paths| !paths.items().is_empty());
    let sdist_only = sdist_only.unwrap_or(pdm.place.text("tests"));
    let excludes: Vec<_> =
        excludes.strings().chain(sdist_only.strings()).filter_map(clean).collect();
    if includes.len().max(excludes.len()) > MOST_GLOBS {
        build.recipe.selects_at_run_time = true;
        return false;
    }
    let (includes, excludes) = (WeighedGlobs::new(&includes), WeighedGlobs::new(&excludes));
    for member in build.members.iter() {
        let path = member.path.as_str();
        let weights = |path| (includes.weight(path), excludes.weight(path));
        let steps: Vec<_> =
            [""].into_iter().chain(folders(path)).chain([path]).map(weights).collect();
        let is_excluded =
            steps.iter().any(|(include, exclude)| exclude.is_some() && exclude >= include);
        let fate = match steps.last() {
            _ if steps.iter().all(|(include, _)| include.is_none()) && !is_excluded => continue,
            Some((include, exclude)) if include > exclude || !is_excluded => Fate::Installed,
            _ => Fate::Excluded,
        };
        build.place_file(path, within(path, &base).unwrap_or(path).to_owned(), fate);
    }
    true
}

/// The packages in the package folder, or else its modules.
fn default_includes(build: &Build<'_>, base: &str) -> Vec<String> {
    let is_package = |folder: &String| {
        let initializer = if folder.ends_with("-stubs") { "__init__.pyi" } else { "__init__.py" };
        build.has_file(&join(folder, initializer))
    };
    let folders = importable(build.members, base).into_iter().map(|name| join(base, name));
    let packages: Vec<String> = folders.filter(is_package).collect();
    if packages.is_empty() { vec![join(base, "*.py")] } else { packages }
}

/// Longer is heavier, and then fewer wildcards.
type Weight = (usize, isize);

/// Of an include and an exclude that match one path, the heavier wins, and the exclude if neither.
struct WeighedGlobs(Vec<(Glob, Weight)>);

impl WeighedGlobs {
    fn new(globs: &[String]) -> Self {
        let wildcards = |part: &str| if part == "**" { 2 } else { isize::from(is_glob(part)) };
        let weighed = globs.iter().map(|glob| {
            let parts = glob.split('/');
            (Glob::new(glob), (parts.clone().count(), -parts.map(wildcards).sum::<isize>()))
        });
        Self(weighed.collect())
    }

    fn weight(&self, path: &str) -> Option<Weight> {
        self.0.iter().filter(|(glob, _)| glob.matches(path)).map(|(_, weight)| *weight).max()
    }
}
