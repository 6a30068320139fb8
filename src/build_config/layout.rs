//! Finds packages where the configuration does not list them.

use std::collections::BTreeSet;

use super::build::{Build, Fate, is_python};
use super::paths::{Patterns, first_component, folders, join, within};
use crate::dotted::is_identifier;
use crate::known::{self, Position};
use crate::member::{Members, file_name, parent};
use crate::packaging::normalize;

/// Where a project keeps a second tree for Python 3.
const PYTHON_3_FOLDERS: [&str; 4] = ["lib3", "src3", "python3", "py3"];
const SOURCE_FOLDERS: [&str; 5] = ["src", "", "lib", "python", "src/python"];

/// The result of setuptools' `find_packages`, as dotted names.
#[derive(Default)]
pub struct Found {
    pub packages: Vec<String>,
    pub excluded: Vec<String>,
}

pub fn find_packages(
    members: &Members,
    base: &str,
    include: &[&str],
    exclude: &[&str],
    namespaces: bool,
) -> Found {
    let paths = members.below(base).iter().filter_map(|member| within(&member.path, base));
    let all: BTreeSet<&str> = paths.flat_map(folders).collect();
    // A dotted name has no `/`, so a gitignore pattern matches it as `fnmatch` would.
    let (included, excluded) = (Patterns::gitignore(include), Patterns::gitignore(exclude));
    let mut reached = BTreeSet::from([""]);
    let mut found = Found::default();
    for folder in all {
        let initializer = join(base, &format!("{folder}/__init__.py"));
        if !reached.contains(parent(folder))
            || folder.contains('.')
            || !(namespaces || members.find(&initializer).is_some())
        {
            continue;
        }
        reached.insert(folder);
        let name = folder.replace('/', ".");
        if excluded.matches(&name) {
            found.excluded.push(name);
        } else if include.is_empty() || included.matches(&name) {
            found.packages.push(name);
        }
    }
    found
}

/// The importable names directly in a folder: modules, and folders that hold Python at any depth.
pub fn importable<'a>(members: &'a Members, base: &str) -> BTreeSet<&'a str> {
    let sources = members.below(base).iter().filter(|member| is_python(&member.path));
    let names = sources.filter_map(|member| within(&member.path, base)).map(first_component);
    let names = names.map(|name| name.trim_end_matches(".py"));
    names.filter(|name| is_identifier(name.trim_end_matches("-stubs"))).collect()
}

/// Places the packages of a project whose configuration does not tell them.
pub fn place_unconfigured(build: &mut Build<'_>) {
    build.recipe.layout_known = place_from_egg_info(build);
    if !build.recipe.layout_known {
        guess(build);
    }
}

/// Places what the project's own `top_level.txt` lists, and says whether that settles the layout.
fn place_from_egg_info(build: &mut Build<'_>) -> bool {
    let Some((base, names)) = top_level(build) else { return false };
    let mut placed = false;
    for name in &names {
        placed |= (PYTHON_3_FOLDERS.iter().chain([&base]).chain(&SOURCE_FOLDERS))
            .any(|at| build.place_module(at, name, |_| Fate::Installed));
    }
    placed || names.is_empty()
}

/// The folder that holds the project's own egg-info, and the top-level names that it lists.
pub fn top_level<'a>(build: &Build<'a>) -> Option<(&'a str, BTreeSet<&'a str>)> {
    let own = build.documents.iter().filter(|(path, _)| {
        let folder = file_name(parent(path)).strip_suffix(".egg-info");
        file_name(path) == "top_level.txt" && folder.is_some_and(|f| normalize(f) == build.project)
    });
    let (path, bytes) = own.min_by_key(|(path, _)| path.len())?;
    Some((parent(parent(path)), str::from_utf8(bytes).ok()?.split_whitespace().collect()))
}

/// A file of the package or module that the project is named for, or else of another package,
/// in the usual places.
pub fn own_code(build: &Build<'_>) -> Option<String> {
    const BASES: [&str; 2] = ["src", ""];
    let name = build.project.replace('-', "_");
    let paths = BASES.map(|base| join(base, &name));
    let files = paths.iter().flat_map(|path| [format!("{path}/__init__.py"), format!("{path}.py")]);
    let others = BASES.into_iter().filter(|_| !build.selects_no_package).flat_map(|base| {
        let names = importable(build.members, base).into_iter();
        let names = names.filter(|name| !Position::IN_PROJECT.is_for_development(name));
        names.map(move |name| join(base, &format!("{name}/__init__.py")))
    });
    files.chain(others).find(|file| build.has_file(file))
}

/// Places the project's namesake, or else what looks like its code.
fn guess(build: &mut Build<'_>) {
    let mut namesakes = known::guess_modules(&build.project);
    let listed = known::modules_of(&build.project).unwrap_or_default();
    namesakes.extend(listed.iter().map(|module| module.to_lowercase()));
    let is_namesake = |name: &str| {
        let name = name.trim_start_matches('_').to_lowercase().replace("-stubs", "");
        namesakes.iter().any(|namesake| namesake.split('.').next() == Some(&name))
    };
    let members = build.members;
    let has = |base: &str, path: String| members.find(&join(base, &path)).is_some();
    let is_package = |base: &str, name: &str| has(base, format!("{name}/__init__.py"));
    let tests = [
        &(|_: &str, name: &str| is_namesake(name)) as &dyn Fn(&str, &str) -> bool,
        &|base, name| !Position::IN_PROJECT.is_for_development(name) && is_package(base, name),
        &|base, name| !Position::IN_PROJECT.is_for_development(name) && base == "src",
        &|base, name| {
            !Position::IN_PROJECT.is_for_development(name) && has(base, format!("{name}.py"))
        },
    ];
    let bases = PYTHON_3_FOLDERS.into_iter().chain(SOURCE_FOLDERS);
    let candidates: Vec<_> = bases.map(|base| (base, importable(members, base))).collect();
    for test in tests {
        for (base, names) in &candidates {
            if names.iter().any(|name| test(base, name)) {
                // All packages in a source folder are meant to ship, unlike those at the top.
                let ships = |name| test(base, name) || (!base.is_empty() && is_package(base, name));
                for name in names.iter().filter(|name| ships(name)) {
                    build.place_module(base, name, |_| Fate::Installed);
                }
                return;
            }
        }
    }
}
