//! hatchling selects files by paths and gitignore patterns, and then rewrites their prefixes.

use std::collections::BTreeMap;

use super::module_names;
use crate::build_config::build::{Absence, Build, Fate};
use crate::build_config::layout;
use crate::build_config::node::{Node, Place};
use crate::build_config::paths::{Patterns, clean, folders, join, within};
use crate::findings::Problem;
use crate::member::parent;
use crate::packaging::clip;

pub fn read(build: &mut Build<'_>, pyproject: &Node) -> bool {
    let own_file = build.toml("hatch.toml");
    let table = |name: &str| own_file.get(name).or(pyproject.get("tool.hatch").get(name));
    let general = table("build");
    let option = |name: &str| general.get("targets.wheel").get(name).or(general.get(name));

    for hooks in [general.get("hooks"), general.get("targets.wheel.hooks")] {
        read_hooks(build, &hooks);
    }
    read_metadata_sources(build, &pyproject.get("project"), &table("version"), &table("metadata"));
    build.withholds(&Patterns::gitignore(general.get("targets.sdist.exclude").strings()));
    // A hook runs before the files are gathered, and may make them.
    let is_settled = !build.recipe.generates_code;

    let (mut packages, include) = (option("packages"), option("include"));
    let mut only = option("only-include").or(packages.clone());
    let is_default = only.items().is_empty() && include.items().is_empty();
    if let Some(found) = default_selection(build).filter(|_| is_default) {
        only = Place::default().text(&found);
        packages = only.clone();
    }
    let prefixes = Prefixes::new(&option("sources"), &packages);
    place_forced(build, &option("force-include"), &prefixes, is_settled);
    if only.items().is_empty() && is_default {
        let optional = ["force-include", "artifacts", "bypass-selection"];
        if optional.iter().any(|name| option(name).is_set()) {
            build.selects_no_package = true;
            return true;
        }
        if is_settled {
            let [_, name] = module_names(build);
            build.lacks_package(&name, &pyproject.get("project.name").place);
        }
        return false;
    }

    for (path, place) in only.texts().filter(|_| is_settled) {
        need_selected(build, path, place, &prefixes);
    }
    let selected = match only.items() {
        [] => Patterns::gitignore(include.strings()),
        _ => Patterns::anchored(only.strings()),
    };
    // The sdist carries the `.gitignore`, and a build from it obeys that again.
    let obeys_gitignore = is_settled && option("ignore-vcs").flag() != Some(true);
    let ignored = build.documents.get(".gitignore").filter(|_| obeys_gitignore);
    let ignored = String::from_utf8_lossy(ignored.map_or(&[], Vec::as_slice));
    let excluded = Patterns::gitignore(ignored.lines().chain(option("exclude").strings()));
    let artifacts = Patterns::gitignore(option("artifacts").strings());
    let only_packages = option("only-packages").flag() == Some(true);
    for member in build.members.iter() {
        let path = member.path.as_str();
        let is_artifact = artifacts.matches(path) || build.written.contains(path);
        if !(selected.matches(path) || (is_artifact && only.items().is_empty())) {
            continue;
        }
        let loose = only_packages && !build.has_file(&join(parent(path), "__init__.py"));
        let fate = match () {
            () if is_artifact => Fate::Installed,
            () if loose => Fate::Excluded,
            () => Fate::unless(&excluded, path),
        };
        build.place_file(path, prefixes.rewrite(path, false), fate);
    }
    true
}

/// What each source folder is replaced with. A package's own prefix is its parent folder.
struct Prefixes(BTreeMap<String, String>);

impl Prefixes {
    fn new(sources: &Node, packages: &Node) -> Self {
        let mapped = sources.entries().filter_map(|(source, to)| Some((source, to.text()?)));
        let stated = sources.strings().map(|source| (source, "")).chain(mapped);
        let mut prefixes: BTreeMap<String, String> =
            stated.filter_map(|(source, target)| tidy(source).zip(tidy(target))).collect();
        for package in packages.strings().filter_map(tidy) {
            if !parent(&package).is_empty() && !prefixes.contains_key(&package) {
                prefixes.insert(parent(&package).to_owned(), String::new());
            }
        }
        Self(prefixes)
    }

    /// The shortest prefix that matches is the one replaced.
    fn rewrite(&self, path: &str, is_folder: bool) -> String {
        let mut prefixes = [""].into_iter().chain(folders(path)).chain(is_folder.then_some(path));
        let rewritten =
            prefixes.find_map(|prefix| Some(join(self.0.get(prefix)?, within(path, prefix)?)));
        rewritten.unwrap_or_else(|| path.to_owned())
    }
}

fn tidy(path: &str) -> Option<String> {
    clean(path.trim_start_matches('/'))
}

fn place_forced(build: &mut Build<'_>, forced: &Node, prefixes: &Prefixes, is_settled: bool) {
    for (source, target) in forced.entries() {
        if is_settled {
            build.need(source, &target.place, "`force-include` names", Absence::Fails);
        }
        let Some(target) = target.text().and_then(tidy) else { continue };
        let source = clean(source).filter(|path| build.has_file(path) || build.has_folder(path));
        let is_folder = source.as_ref().is_some_and(|source| build.has_folder(source));
        let installed = prefixes.rewrite(&target, is_folder);
        match source {
            Some(source) => build.place(&source, &installed, |_| Fate::Installed),
            None => build.recipe.generated.push(installed),
        }
    }
}

/// Options under `[tool.hatch.build]` move the sdist's files too, out of the reach of those options.
fn need_selected(build: &mut Build<'_>, path: &str, place: &Place, prefixes: &Prefixes) {
    let Some(path) = tidy(path) else { return };
    let moved = prefixes.rewrite(&path, true);
    let has = |path: &str| build.has_file(path) || build.has_folder(path);
    if has(&path) || moved.is_empty() || !has(&moved) {
        build.need(&path, place, "the wheel is built from", Absence::Tolerated);
        return;
    }
    let message = format!(
        "the wheel is built from `{}`, which the sdist has as `{}`, so a wheel built from it goes \
         without",
        clip(&path),
        clip(&moved)
    );
    let help = "move `packages` and `sources` from [tool.hatch.build] to \
                [tool.hatch.build.targets.wheel]";
    build.report(Problem::new(path, message).help(help), place);
}

/// The package, module or namespace that the project is named for.
fn default_selection(build: &Build<'_>) -> Option<String> {
    module_names(build).into_iter().find_map(|name| {
        let is_package = |base: &&str| build.has_file(&join(base, &format!("{name}/__init__.py")));
        let package = ["", "src"].into_iter().find(is_package).map(|base| join(base, &name));
        package.or_else(|| Some(format!("{name}.py")).filter(|file| build.has_file(file))).or_else(
            || layout::importable(build.members, "").into_iter().find(is_package).map(Into::into),
        )
    })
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
        if !version.get("pattern").is_set() && !version.get("expression").is_set() {
            build.recipe.version_files.extend(version.get("path").strings().filter_map(clean));
        }
    }
    for fragment in metadata.get("hooks.fancy-pypi-readme.fragments").items() {
        build.need_each(&fragment.get("path"), "the readme is made from", absence);
    }
    let files = metadata.get("hooks.requirements_txt.files");
    build.need_each(&files, "the requirements are read from", absence);
}
