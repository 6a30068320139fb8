//! Holds what a script imports against the sdist and the build requirements.

use std::collections::BTreeSet;

use ruff_python_stdlib::sys::is_known_standard_library;

use crate::build_config::build::{Absence, Build};
use crate::build_config::environment::{Environment, Supply};
use crate::build_config::layout;
use crate::build_config::node::{Node, Place};
use crate::build_config::paths::{clean, join};
use crate::findings::Problem;
use crate::member::{Members, components};
use crate::packaging::clip;
use crate::{dotted, known};

pub fn is_standard(top_level: &str) -> bool {
    matches!(top_level, "__future__" | "__main__")
        || [8, 11, 14].into_iter().any(|minor| is_known_standard_library(minor, top_level))
}

/// The names of all modules and folders at any depth, any of which `sys.path` may come to reach.
pub fn shipped_names(members: &Members) -> BTreeSet<&str> {
    let names = members.iter().flat_map(|member| components(&member.path));
    names
        .filter_map(|name| name.strip_suffix(".py").or((!name.contains('.')).then_some(name)))
        .collect()
}

pub struct Importable<'i> {
    environment: &'i Environment,
    shipped: &'i BTreeSet<&'i str>,
    /// The top-level names that only the sdist itself can provide.
    own: BTreeSet<String>,
    folders: Vec<String>,
    /// The script extends `sys.path`, so a module may be anywhere in the sdist.
    searches_elsewhere: bool,
}

impl<'i> Importable<'i> {
    pub fn new(
        build: &Build<'_>,
        arguments: &Node,
        environment: &'i Environment,
        shipped: &'i BTreeSet<&'i str>,
        text: &str,
    ) -> Self {
        let listed = layout::top_level(build).map(|(_, names)| names).unwrap_or_default();
        let mut own: BTreeSet<String> = listed.into_iter().map(str::to_owned).collect();
        own.extend([build.project.replace('-', "_"), "versioneer".to_owned()]);
        own.retain(|name| !known::is_namespace(name));
        let mapped = arguments.get("package_dir");
        let mapped = mapped.entries().filter_map(|(_, folder)| clean(folder.text()?));
        let folders = ["", "src", "lib"].map(str::to_owned).into_iter().chain(mapped.take(8));
        let searches_elsewhere = [
            "sys.path",
            "path.insert",
            "path.append",
            "addsitedir",
            "sys.modules",
            "sys.meta_path",
        ]
        .iter()
        .any(|change| text.contains(change));
        Self { environment, shipped, own, folders: folders.collect(), searches_elsewhere }
    }

    /// `reader` leads up to the module, as in "`setup.py` imports".
    pub fn need(
        &self,
        build: &mut Build<'_>,
        module: &str,
        place: &Place,
        reader: &str,
        absence: Absence,
    ) {
        let (top, stem) = (dotted::top_level(module), module.replace('.', "/"));
        let supply = self.environment.supply(top);
        if is_standard(top) || matches!(supply, Supply::Required | Supply::Possible) {
            return;
        }
        let home = self.folders.iter().find(|folder| build.has_module(&join(folder, top)));
        let is_own = self.own.contains(top);
        let is_whole = self.folders.iter().any(|folder| build.has_module(&join(folder, &stem)));
        let is_reached = self.searches_elsewhere || self.environment.has_project_on_path;
        if home.is_some() && is_whole && is_reached && absence == Absence::Fails && !build.wrapped {
            let import = build.stated(&place.text(module));
            build.recipe.own_imports.extend(import);
            build.recipe.environment = self.environment.clone();
        }
        let is_unsure = absence != Absence::Fails || build.wrapped || supply != Supply::Absent;
        let outcome = if is_unsure { "may fail" } else { "fails" };
        let (fact, help) = match home {
            Some(folder) if is_own && !is_whole => {
                return build.lacks(&join(folder, &format!("{stem}.py")), place, reader, absence);
            }
            _ if self.searches_elsewhere && (is_own || self.shipped.contains(top)) => return,
            Some(folder) if !folder.is_empty() && is_own => return,
            Some(folder) if folder.is_empty() && self.environment.has_project_on_path => return,
            Some(folder) if folder.is_empty() => (
                "`setuptools.build_meta` does not put the project's folder on `sys.path`",
                "add `os.path.dirname(os.path.abspath(__file__))` to `sys.path` before the import"
                    .to_owned(),
            ),
            None if is_own => {
                let path = if top == "versioneer" { "versioneer.py" } else { top };
                return build.lacks(path, place, reader, absence);
            }
            // An in-tree backend may ask for more requirements.
            _ if build.wrapped => return,
            _ => ("no build requirement provides it", advice(module)),
        };
        let top = clip(top);
        let message =
            format!("{reader} `{top}`, and {fact}, so installing from the sdist {outcome}");
        build.report(Problem::new(top, message).help(help).doubtful_if(is_unsure), place);
    }
}

fn advice(module: &str) -> String {
    const TABLE: &str = "`requires` under [build-system] in `pyproject.toml`";
    match known::projects_for(module).and_then(|(_, projects)| projects.first().copied()) {
        _ if dotted::top_level(module) == "pkg_resources" => {
            "use `packaging` or `importlib.metadata`: setuptools no longer has it".to_owned()
        }
        Some(project) => format!("add `{project}` to {TABLE}"),
        None => format!("add it to the sdist if it is yours, or else its project to {TABLE}"),
    }
}
