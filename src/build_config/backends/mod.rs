//! Chooses the backend's reader, and reads what all backends have in common.

mod flit;
mod hatchling;
mod native;
mod pdm;
mod poetry;
mod setuptools;
mod uv;

pub use self::setuptools::ExcludedData;
use super::build::{Absence, Build};
use super::node::{Node, Place};
use super::paths::{clean, join};
use super::{declared, layout};
use crate::dotted;
use crate::findings::Problem;
use crate::packaging::{Requirement, normalize};

struct Backend {
    /// The top-level modules that `build-backend` may name.
    modules: &'static [&'static str],
    /// Reads the rest of `pyproject.toml`, and says whether it could tell the packages.
    read: fn(&mut Build<'_>, &Node) -> bool,
    /// Without the readme or the `license.file`.
    text_file: Absence,
    /// Without a match for one of `license-files`.
    license_glob: Absence,
}

const fn backend(
    modules: &'static [&'static str],
    read: fn(&mut Build<'_>, &Node) -> bool,
    text_file: Absence,
    license_glob: Absence,
) -> Backend {
    Backend { modules, read, text_file, license_glob }
}

const BACKENDS: [Backend; 9] = {
    use Absence::{Fails, MayFail, Tolerated};
    [
        backend(&["hatchling"], hatchling::read, Fails, Tolerated),
        backend(&["flit_core", "flit", "flit_scm"], flit::read, Fails, Fails),
        backend(
            &["poetry", "poetry_core", "poetry_dynamic_versioning"],
            poetry::read,
            Fails,
            Fails,
        ),
        backend(&["pdm", "pdm_backend"], pdm::read, Fails, Fails),
        backend(&["uv_build", "uv"], uv::read, Fails, Fails),
        backend(&["maturin"], native::read_maturin, Fails, MayFail),
        backend(&["scikit_build_core"], native::read_scikit_build, Fails, MayFail),
        backend(&["mesonpy", "meson_python"], native::read_meson, Fails, MayFail),
        backend(&["setuptools", "pbr"], setuptools::read, Tolerated, Tolerated),
    ]
};
const UNKNOWN: Backend = backend(&[], read_unknown, Absence::MayFail, Absence::MayFail);

/// Each glob costs a pass over the members.
const MOST_GLOBS: usize = 64;

pub fn read(build: &mut Build<'_>) {
    let pyproject = build.toml("pyproject.toml");
    if !pyproject.is_set() && !build.has_file("setup.py") {
        let message =
            "the sdist has neither `pyproject.toml` nor `setup.py`, so it cannot be built";
        let problem = Problem::new("pyproject.toml", message)
            .help("ship `pyproject.toml` in the sdist's top folder");
        build.report(problem, &Place::default());
    }
    let project = pyproject.get("project");
    build.name(&project.get("name"));
    let backend = choose(build, &pyproject.get("build-system"));

    let readme = project.get("readme");
    build.need_each(&readme.get("file").or(readme), "the readme is", backend.text_file);
    build.need_each(&project.get("license.file"), "the licence file is", backend.text_file);
    for (glob, place) in project.get("license-files").texts().take(MOST_GLOBS) {
        build.need_match(glob, place, "`license-files` names", backend.license_glob);
    }
    declared::read_project(build, &project);

    build.recipe.version = build.stated(&project.get("version"));
    let is_configured = (backend.read)(build, &pyproject);
    if build.wrapped || backend.modules.is_empty() {
        let recipe = &mut build.recipe;
        (recipe.built_name, recipe.version, recipe.default_version) = (None, None, None);
        recipe.lacks_version = None;
    }
    build.recipe.selects_at_run_time |= build.recipe.external_build && !is_configured;
    if is_configured {
        build.recipe.layout_known = true;
    } else {
        layout::place_unconfigured(build);
    }
}

fn choose(build: &mut Build<'_>, system: &Node) -> &'static Backend {
    let named = system.get("build-backend");
    if !named.is_known() {
        return &UNKNOWN;
    }
    let module = named.text().and_then(|name| name.split(':').next()).unwrap_or("setuptools");
    let by_module = |top: &str| BACKENDS.iter().find(|backend| backend.modules.contains(&top));
    let by_name = by_module(dotted::top_level(module));
    let search_path = system.get("backend-path");
    let Some((first, place)) = search_path.texts().next() else {
        // This one wraps setuptools, whatever its package is called.
        return match module.starts_with("scikit_build_core.setuptools") {
            true => by_module("setuptools"),
            false => by_name,
        }
        .unwrap_or(&UNKNOWN);
    };

    let stem = module.trim().replace('.', "/");
    let mut folders = search_path.strings().filter_map(clean);
    if folders.any(|folder| build.has_module(&join(&folder, &stem))) {
        build.wrapped = true;
        build.recipe.selects_at_run_time = true;
        build.recipe.generates_code = true;
    } else if build.need(first, place, "`backend-path` names", Absence::Fails) && by_name.is_none()
    {
        let file = join(&clean(first).unwrap_or_default(), &format!("{stem}.py"));
        build.lacks(&file, &named.place, "the build backend is", Absence::Fails);
    }
    // An in-tree backend nearly always wraps one that it requires.
    let required = build_requirements(system);
    let is_required = |backend: &&Backend| {
        backend.modules.iter().any(|module| required.contains(&normalize(module)))
    };
    by_name.or_else(|| BACKENDS.iter().find(is_required)).unwrap_or(&UNKNOWN)
}

/// The normalized names in `requires`.
fn build_requirements(system: &Node) -> Vec<String> {
    let requires = system.get("requires");
    requires
        .strings()
        .filter_map(|text| Some(Requirement::parse(text).ok()?.name.to_string()))
        .collect()
}

fn read_unknown(build: &mut Build<'_>, _: &Node) -> bool {
    build.recipe.selects_at_run_time = true;
    build.recipe.generates_code = true;
    false
}

/// The version files of setuptools-scm, which several backends use.
fn read_scm(build: &mut Build<'_>, pyproject: &Node) {
    build.writes(&pyproject.get("tool.setuptools_scm.write_to"));
    build.writes(&pyproject.get("tool.setuptools_scm.version_file"));
}

/// The project's name as a module's, as written and in lower case.
fn module_names(build: &Build<'_>) -> [String; 2] {
    let written = build.recipe.name.as_deref().unwrap_or(&build.project);
    [written, &build.project].map(|name| name.replace(['-', '.'], "_"))
}

/// Where the source of a module may be, given its installed path with no ending.
fn module_files(stem: &str) -> Vec<String> {
    ["", "src/"]
        .map(|base| [format!("{base}{stem}/__init__.py"), format!("{base}{stem}.py")])
        .concat()
}
