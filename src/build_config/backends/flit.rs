//! flit installs one module or package, whole.

use super::{module_files, module_names, read_scm};
use crate::build_config::build::{Absence, Build, Fate};
use crate::build_config::declared;
use crate::build_config::node::Node;
use crate::build_config::paths::Patterns;

pub fn read(build: &mut Build<'_>, pyproject: &Node) -> bool {
    let flit = pyproject.get("tool.flit");
    let legacy = flit.get("metadata");
    build.name(&legacy.get("dist-name").or(legacy.get("module")));
    build.need_each(&legacy.get("description-file"), "the readme is", Absence::Fails);
    build.need_each(&flit.get("external-data.directory"), "the data folder is", Absence::Fails);
    declared::entry_point_group(build, "console_scripts", &flit.get("scripts"));
    declared::entry_points(build, &flit.get("entrypoints"));
    read_scm(build, pyproject);
    build.withholds(&Patterns::anchored(flit.get("sdist.exclude").strings()));

    let named = flit.get("module.name").or(legacy.get("module"));
    let stems: Vec<String> = match named.text() {
        Some(module) => vec![module.replace('.', "/")],
        None => {
            let written = build.recipe.name.as_deref().unwrap_or(&build.project);
            let mut stems = vec![written.replace('-', "_").replace('.', "/")];
            stems.extend(module_names(build));
            stems.extend(written.ends_with("-stubs").then(|| written.to_owned()));
            let declared = pyproject.get("project.import-names");
            let declared = declared.strings().filter_map(|name| name.split(';').next());
            stems.extend(declared.map(|name| name.trim().replace('.', "/")));
            stems
        }
    };
    let mut candidates = stems.iter().flat_map(|stem| [("", stem), ("src", stem)]);
    let found = candidates.any(|(base, stem)| build.place_module(base, stem, |_| Fate::Installed));
    let stem = &stems[0];
    if !pyproject.get("project.version").is_set() {
        build.recipe.version_files = module_files(stem);
    }
    if !found && !build.has_folder(stem) && !build.has_folder(&format!("src/{stem}")) {
        build.lacks_package(stem, &named.or(pyproject.get("project.name")).place);
    }
    found
}
