//! poetry-core installs what `packages` matches, or else the project's namesake.

use super::{MOST_GLOBS, module_names};
use crate::build_config::build::{Absence, Build, Fate};
use crate::build_config::declared;
use crate::build_config::node::Node;
use crate::build_config::paths::{Patterns, clean, join, within};

pub fn read(build: &mut Build<'_>, pyproject: &Node) -> bool {
    let poetry = pyproject.get("tool.poetry");
    build.name(&poetry.get("name"));
    // With this plugin the stated version is a placeholder.
    build.recipe.version = match pyproject.get("tool.poetry-dynamic-versioning").is_set() {
        true => None,
        false => build.stated(&pyproject.get("project.version").or(poetry.get("version"))),
    };
    if !pyproject.get("project.readme").is_set() {
        build.need_each(&poetry.get("readme"), "the readme is", Absence::Fails);
    }
    let script = poetry.get("build.script").or(poetry.get("build"));
    build.need_each(&script, "the build script is", Absence::Fails);
    build.recipe.generates_code |= script.text().is_some();
    for (file, _) in pyproject.get("tool.poetry-dynamic-versioning.files").entries() {
        build.written.extend(clean(file));
    }

    declared::entry_point_group(build, "console_scripts", &poetry.get("scripts"));
    declared::entry_points(build, &poetry.get("plugins"));
    for (_, script) in poetry.get("scripts").entries() {
        if script.get("type").text() == Some("file") {
            build.need_each(&script.get("reference"), "a script is", Absence::Fails);
        }
    }
    // `[project]` may leave them to this table without saying that they are dynamic.
    if poetry.get("dependencies").is_set() && !pyproject.get("project.dependencies").is_set() {
        build.recipe.requires = None;
    }

    let excluded = Patterns::anchored(poetry.get("exclude").strings());
    let includes = poetry.get("include");
    let (includes, sdist_includes): (Vec<_>, Vec<_>) =
        includes.items().iter().partition(|include| is_for_wheel(include, false));
    let includes: Vec<Node> = includes.iter().map(|include| include.get("path")).collect();
    let included = Patterns::anchored(includes.iter().filter_map(Node::text));
    let fate = |path: &str| match included.matches(path) {
        true => Fate::Installed,
        false => Fate::unless(&excluded, path),
    };

    let packages = poetry.get("packages");
    let (packages, sdist_packages): (Vec<_>, Vec<_>) =
        packages.items().iter().partition(|package| is_for_wheel(package, true));
    let mut found = !packages.is_empty() && packages.len() <= MOST_GLOBS;
    if packages.is_empty() {
        let names = module_names(build);
        let mut candidates = names.iter().flat_map(|name| [("", name), ("src", name)]);
        found = candidates.any(|(base, name)| build.place_module(base, name, fate));
        let has_data =
            |name: &String| build.has_folder(name) || build.has_folder(&join("src", name));
        if !found && includes.is_empty() && !names.iter().any(has_data) {
            let place = pyproject.get("project.name").or(poetry.get("name")).place;
            build.lacks_package(&names[1], &place);
        }
    }
    for package in packages.iter().take(MOST_GLOBS) {
        let glob = place_package(build, package, fate);
        build.need_match(&glob, &package.place, "`packages` names", Absence::Fails);
    }
    for package in sdist_packages.iter().take(MOST_GLOBS) {
        place_package(build, package, |_| Fate::Excluded);
    }
    let sdist_only: Vec<_> =
        sdist_includes.iter().map(|&it| it.get("path").or(it.clone())).collect();
    build.sdist_only = Some(Patterns::anchored(sdist_only.iter().filter_map(Node::text)));
    found
}

/// Gives the glob that an item of `packages` stands for.
fn place_package(build: &mut Build<'_>, package: &Node, fate: impl Fn(&str) -> Fate) -> String {
    let folder = |key| package.get(key).text().and_then(clean).unwrap_or_default();
    let (base, target) = (folder("from"), folder("to"));
    let glob = join(&base, &folder("include"));
    let selected = Patterns::anchored([&glob]);
    for member in build.members.below(&base).iter().filter(|m| selected.matches(&m.path)) {
        let installed = join(&target, within(&member.path, &base).unwrap_or_default());
        build.place_file(&member.path, installed, fate(&member.path));
    }
    glob
}

/// With no `format`, a package goes into both files, and an `include` into the sdist alone.
fn is_for_wheel(item: &Node, by_default: bool) -> bool {
    let formats = item.get("format");
    if formats.is_set() { formats.strings().any(|format| format == "wheel") } else { by_default }
}
