//! hatchling selects files by paths and gitignore patterns, and then rewrites their prefixes.

use std::collections::BTreeMap;

use super::module_names;
use crate::build_config::build::{Absence, Build, Fate};
use crate::build_config::layout;
use crate::build_config::node::Node;
use crate::build_config::paths::{Patterns, clean, folders, join, within};
use crate::member::parent;

pub fn read(build: &mut Build<'_>, pyproject: &Node) -> bool {
    let own_file = build.toml("hatch.toml");
    let table = |name: &str| own_file.get(name).or(pyproject.get("tool.hatch").get(name));
    let general = table("build");
    let option = |name: &str| general.get("targets.wheel").get(name).or(general.get(name));

    for hooks in [general.get("hooks"), general.get("targets.wheel.hooks")] {
        read_hooks(build, &hooks);
    }
    read_metadata_sources(build, &pyproject.get("project"), &table("version"), &table("metadata"));
    // A hook runs before the files are gathered, and may make them.
    let is_settled = !build.recipe.generates_code;

    let forced = option("force-include");
    for (source, target) in forced.entries() {
        if is_settled {
            build.need(source, &target.place, "`force-include` names", Absence::Fails);
        }
        let installed = target.text().and_then(|target| clean(target.trim_start_matches('/')));
        let source = clean(source).filter(|path| build.has_file(path) || build.has_folder(path));
        match (source, installed) {
            (Some(source), Some(installed)) => {
                build.place(&source, &installed, |_| Fate::Installed)
            }
            (None, installed) => build.recipe.generated.extend(installed),
            _ => {}
        }
    }

    build.withholds(&Patterns::gitignore(general.get("targets.sdist.exclude").strings()));
    let excluded = Patterns::gitignore(option("exclude").strings());
    let (packages, include) = (option("packages"), option("include"));
    let only = option("only-include").or(packages.clone());
    if only.items().is_empty() && include.items().is_empty() {
        let optional = ["force-include", "artifacts", "bypass-selection"];
        if place_default(build, &excluded) || optional.iter().any(|name| option(name).is_set()) {
            return true;
        }
        if is_settled {
            let [_, name] = module_names(build);
            build.lacks_package(&name, &pyproject.get("project.name").place);
        }
        return false;
    }

    if is_settled {
        build.need_each(&only, "the wheel is built from", Absence::Tolerated);
    }
    let prefixes = prefixes(&option("sources"), &packages);
    let selected = match only.items() {
        [] => Patterns::gitignore(include.strings()),
        _ => Patterns::anchored(only.strings()),
    };
    let artifacts = Patterns::gitignore(option("artifacts").strings());
    let only_packages = option("only-packages").flag() == Some(true);
    for member in build.members.iter().filter(|member| selected.matches(&member.path)) {
        let path = member.path.as_str();
        let loose = only_packages && !build.has_file(&join(parent(path), "__init__.py"));
        let fate = match () {
            () if artifacts.matches(path) => Fate::Installed,
            () if loose => Fate::Excluded,
            () => Fate::unless(&excluded, path),
        };
        let rewritten = folders(path)
            .chain([path, ""])
            .find_map(|prefix| Some(join(prefixes.get(prefix)?, within(path, prefix)?)));
        build.place_file(path, rewritten.unwrap_or_else(|| path.to_owned()), fate);
    }
    true
}

/// What each source prefix is replaced with. A package's own prefix is its parent folder.
fn prefixes(sources: &Node, packages: &Node) -> BTreeMap<String, String> {
    let mut prefixes = BTreeMap::new();
    for package in packages.strings().filter_map(|path| clean(path.trim_start_matches('/'))) {
        if !parent(&package).is_empty() {
            prefixes.insert(parent(&package).to_owned(), String::new());
        }
    }
    let mapped = sources.entries().filter_map(|(source, target)| Some((source, target.text()?)));
    for (source, target) in sources.strings().map(|source| (source, "")).chain(mapped) {
        let tidy = |path: &str| clean(path.trim_start_matches('/'));
        prefixes.extend(tidy(source).zip(tidy(target)));
    }
    prefixes
}

fn place_default(build: &mut Build<'_>, excluded: &Patterns) -> bool {
    let fate = |path: &str| Fate::unless(excluded, path);
    for name in module_names(build) {
        let is_package = |base: &&str| build.has_file(&join(base, &format!("{name}/__init__.py")));
        if let Some(base) = ["", "src"].into_iter().find(is_package) {
            return build.place_module(base, &name, fate);
        }
        if build.has_file(&format!("{name}.py")) {
            return build.place_module("", &name, fate);
        }
        if let Some(namespace) = layout::importable(build.members, "").into_iter().find(is_package)
        {
            return build.place_module("", namespace, fate);
        }
    }
    false
}

fn read_hooks(build: &mut Build<'_>, hooks: &Node) {
    for (name, hook) in hooks.entries() {
        match name {
            "vcs" => build.writes(&hook.get("version-file")),
            "version" => build.writes(&hook.get("path")),
            _ => build.recipe.generates_code = true,
        }
        if name == "custom" && hook.get("enable-by-default").flag() != Some(false) {
            need_hook_script(build, hook);
        }
    }
}

fn need_hook_script(build: &mut Build<'_>, hook: &Node) {
    let script = hook.get("path").or(hook.place.text("hatch_build.py"));
    build.need_each(&script, "the custom hook is", Absence::Fails);
}

fn read_metadata_sources(build: &mut Build<'_>, project: &Node, version: &Node, metadata: &Node) {
    if metadata.get("hooks.custom").is_set() {
        need_hook_script(build, &metadata.get("hooks.custom"));
    }
    // Since 1.22 hatchling takes dynamic fields from `PKG-INFO`, and reads none of their sources.
    let absence = Absence::MayFail;
    if project.get("dynamic").strings().any(|field| field == "version")
        && matches!(version.get("source").text(), None | Some("regex" | "code"))
    {
        build.need_each(&version.get("path"), "the version is read from", absence);
    }
    for fragment in metadata.get("hooks.fancy-pypi-readme.fragments").items() {
        build.need_each(&fragment.get("path"), "the readme is made from", absence);
    }
    let files = metadata.get("hooks.requirements_txt.files");
    build.need_each(&files, "the requirements are read from", absence);
}
