//! pdm-backend installs what `includes` matches, or else every package in its package folder.

use crate::build_config::build::{Absence, Build, Fate};
use crate::build_config::layout::importable;
use crate::build_config::node::Node;
use crate::build_config::paths::{Patterns, clean, first_component, join, within};

pub fn read(build: &mut Build<'_>, pyproject: &Node) -> bool {
    let pdm = pyproject.get("tool.pdm");
    let option = |name: &str| pdm.get("build").get(name).or(pdm.get(name));
    let (includes, excludes) = (option("includes"), option("excludes"));
    let names_src = |paths: &Node| {
        paths.strings().filter_map(clean).any(|path| first_component(&path) == "src")
    };
    let in_src = build.has_folder("src") && (!includes.is_set() || names_src(&includes));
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
    }

    let sdist_only = option("source-includes").or(pdm.place.text("tests"));
    let excluded = Patterns::anchored(excludes.strings().chain(sdist_only.strings()));
    let fate = |path: &str| Fate::unless(&excluded, path);
    if includes.is_set() {
        let selected = Patterns::anchored(includes.strings());
        // Of an include and an exclude, the more specific one wins.
        let excludes_above = |include: &&str| excluded.matches(include.trim_end_matches('/'));
        let rescued = Patterns::anchored(includes.strings().filter(excludes_above));
        for member in build.members.iter().filter(|member| selected.matches(&member.path)) {
            let path = member.path.as_str();
            let fate = if rescued.matches(path) { Fate::Installed } else { fate(path) };
            build.place_file(path, within(path, &base).unwrap_or(path).to_owned(), fate);
        }
        return true;
    }
    let names = importable(build.members, &base);
    let is_package = |name: &&str| {
        *name != "tests" && build.has_file(&join(&base, &format!("{name}/__init__.py")))
    };
    let packages: Vec<&str> = names.into_iter().filter(is_package).collect();
    for package in &packages {
        build.place_module(&base, package, fate);
    }
    !packages.is_empty()
}
