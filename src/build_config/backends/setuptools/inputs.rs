//! The files that setuptools' options name.

use std::collections::BTreeSet;

use super::{Folders, Options};
use crate::build_config::build::{Absence, Build};
use crate::build_config::cargo;
use crate::build_config::environment::Environment;
use crate::build_config::extensions::{self, Extension, Toolchain};
use crate::build_config::node::Node;
use crate::build_config::paths::{self, clean, join};
use crate::build_config::script::Setup;
use crate::dotted;
use crate::packaging::clip;

pub fn need_code(
    build: &mut Build<'_>,
    packages: &Node,
    modules: &Node,
    folders: &Folders,
    absence: Absence,
) {
    let mut absent: BTreeSet<String> = BTreeSet::new();
    for (package, place) in packages.texts() {
        let folder = folders.of(package);
        if !paths::folders(&folder).any(|above| absent.contains(above))
            && !build.need(&folder, place, "`packages` names", absence)
        {
            absent.insert(folder);
        }
    }
    for (module, place) in modules.texts() {
        let (package, name) = module.rsplit_once('.').unwrap_or(("", module));
        let stem = join(&folders.of(package), name);
        // Many projects list their package here as well, to no effect.
        if !build.has_folder(&stem) && !build.has_file(&stem) {
            build.need(&format!("{stem}.py"), place, "`py_modules` names", Absence::Tolerated);
        }
    }
}

pub fn need_files(build: &mut Build<'_>, options: &Options, absence: Absence) {
    let scripts = options.tool.get("script-files").or(options.get("scripts"));
    build.need_each(&scripts, "`scripts` names", absence);
    // `setup()` takes pairs of a folder and its files, and only its names are never globs.
    for pair in options.call.get("data_files").items() {
        if let Some(files) = pair.items().last().filter(|files| files.text().is_none()) {
            build.need_each(files, "`data_files` names", absence);
        }
    }
}

/// The sources of extension modules, in C, Cython or Rust.
pub fn need_compiled(
    build: &mut Build<'_>,
    options: &Options,
    setup: &mut Setup,
    environment: &Environment,
    has_commands: bool,
) {
    let documents = build.documents;
    let script = String::from_utf8_lossy(documents.get("setup.py").map_or(&[], Vec::as_slice));
    let toolchain = Toolchain {
        environment,
        script: &script,
        adds_folders: has_commands
            || options.call.get("include_dirs").is_set()
            || options.cfg.get("build_ext").is_set(),
        has_unseen_code: has_commands || setup.has_side_effects || setup.has_active_commands,
        intervenes: setup.has_side_effects
            || (has_commands && (setup.has_active_commands || !environment.is_closed())),
    };
    let declared = options.tool.get("ext-modules");
    let declared = declared.items().iter().cloned();
    let declared = declared.map(|settings| Extension { settings, is_certain: true, condition: "" });
    let all: Vec<Extension> = declared.chain(std::mem::take(&mut setup.extensions)).collect();
    extensions::need_sources(build, &all, &toolchain);

    let is_sure = setup.is_certain && !toolchain.intervenes;
    let absence = if is_sure { Absence::Fails } else { Absence::MayFail };
    let tables = ["ext-modules", "bins"].map(|key| options.rust.get(key));
    let crates = tables.iter().flat_map(Node::items).chain(&setup.crates);
    let required = crates
        .filter(|it| !it.get("optional").is_set() || it.get("optional").flag() == Some(false));
    let mut seen = BTreeSet::new();
    for settings in required {
        let manifest = settings.get("path").or(settings.place.text("Cargo.toml"));
        build.need_each(&manifest, "the Cargo manifest is", absence);
        if let Some(path) = manifest.text().and_then(clean)
            && seen.len() < 16
            && seen.insert(path.clone())
        {
            cargo::need_crates(build, &path, absence);
        }
    }
}

/// The fields that may hold a `file` or `attr` directive, and that no static value overrides.
pub fn directives(options: &Options, dynamic_fields: &Node) -> Vec<(String, Node)> {
    let in_cfg = [
        "version",
        "description",
        "long_description",
        "classifiers",
        "install_requires",
        "entry_points",
    ];
    let in_tool =
        ["version", "description", "readme", "classifiers", "dependencies", "entry-points"];
    let in_tool =
        in_tool.into_iter().filter(|name| dynamic_fields.strings().any(|field| field == *name));
    let in_tool = in_tool.map(|name| (name, options.tool.get("dynamic").get(name)));
    let in_cfg = in_cfg.into_iter().filter(|name| !options.call.get(name).is_set());
    let in_cfg = in_cfg.map(|name| (name, options.cfg.get(name)));
    let extras =
        [options.tool.get("dynamic.optional-dependencies"), options.cfg.get("extras_require")];
    let extras = extras.iter().flat_map(Node::entries).map(|(name, node)| (name, node.clone()));
    in_tool.chain(in_cfg).chain(extras).map(|(name, node)| (name.to_owned(), node)).collect()
}

pub fn need_directives(
    build: &mut Build<'_>,
    directives: &[(String, Node)],
    folders: &Folders,
    has_plugins: bool,
) {
    for (field, directive) in directives {
        let reader = format!("`{}` is read from", clip(field));
        // An absent file is read as empty, with a warning; but a version cannot be empty.
        let absence = if field == "version" { Absence::Fails } else { Absence::Tolerated };
        build.need_each(&directive.get("file"), &reader, absence);
        for (attribute, place) in directive.get("attr").texts() {
            let module = attribute.rsplit_once('.').map_or("__init__", |(module, _)| module);
            let stem = folders.of(module);
            let plain = module.replace('.', "/");
            if [&stem, &plain, &join("src", &plain)].iter().any(|stem| build.has_module(stem)) {
                continue;
            }
            // A module of a build requirement would serve too.
            let is_own = build.has_folder(&folders.of(dotted::top_level(module)));
            if is_own || !has_plugins {
                build.lacks(&format!("{stem}.py"), place, &reader, Absence::Fails);
            }
        }
    }
}
