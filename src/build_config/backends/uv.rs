//! uv_build installs the named modules from one root folder.

use crate::build_config::build::{Absence, Build, Fate};
use crate::build_config::node::Node;
use crate::build_config::paths::{Patterns, clean, join};

pub fn read(build: &mut Build<'_>, pyproject: &Node) -> bool {
    let options = pyproject.get("tool.uv.build-backend");
    let root = options.get("module-root").text().map_or(Some("src".to_owned()), clean);
    let Some(root) = root else { return false };
    for (_, folder) in options.get("data").entries() {
        build.need_each(folder, "the data folder is", Absence::Fails);
    }

    let excludes = [options.get("source-exclude"), options.get("wheel-exclude")];
    // A pattern with a `/` inside floats here, where gitignore would anchor it.
    let excluded =
        Patterns::gitignore(excludes.iter().flat_map(Node::strings).map(|glob| {
            if glob.starts_with('/') { glob.to_owned() } else { format!("**/{glob}") }
        }));
    let fate = |path: &str| Fate::unless(&excluded, path);

    let namespace = options.get("namespace").flag() == Some(true);
    let named = options.get("module-name");
    let default = match build.project.strip_suffix("-stubs") {
        Some(typed) => format!("{}-stubs", typed.replace('-', "_")),
        None => build.project.replace('-', "_"),
    };
    let mut found = false;
    for (name, place) in named.or(pyproject.get("project.name").place.text(&default)).texts() {
        let stem = name.replace('.', "/");
        let initializer = if stem.contains("-stubs") { "__init__.pyi" } else { "__init__.py" };
        let needed = join(&join(&root, &stem), if namespace { "" } else { initializer });
        build.need(&needed, place, "the backend looks for", Absence::Fails);
        found |= build.place_module(&root, &stem, fate);
    }
    found
}
