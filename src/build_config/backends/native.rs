//! The backends that hand the build to Cargo, CMake or Meson. Only their fixed inputs are known.

use super::{module_names, read_scm};
use crate::build_config::build::{Absence, Build, Fate};
use crate::build_config::cargo;
use crate::build_config::node::Node;
use crate::build_config::paths::{Patterns, clean, join};
use crate::member::file_name;

fn hand_over(build: &mut Build<'_>) {
    build.recipe.generates_code = true;
    build.recipe.external_build = true;
    build.recipe.compiles_unnamed = true;
}

pub fn read_maturin(build: &mut Build<'_>, pyproject: &Node) -> bool {
    hand_over(build);
    let maturin = pyproject.get("tool.maturin");
    let backend = pyproject.get("build-system.build-backend").place;
    let beside_src = !build.has_file("Cargo.toml") && build.has_file("rust/Cargo.toml");
    let default = backend.text(if beside_src { "rust/Cargo.toml" } else { "Cargo.toml" });
    let manifest = maturin.get("manifest-path").or(default);
    build.need_each(&manifest, "the Cargo manifest is", Absence::Fails);
    let manifest = manifest.text().and_then(clean).unwrap_or_default();
    let cargo = build.toml(&manifest);
    cargo::need_crates(build, &manifest, Absence::Fails);

    let source = maturin.get("python-source");
    build.need_each(&source, "`python-source` names", Absence::MayFail);
    let base = source.text().and_then(clean);
    let base = base.unwrap_or_else(|| if beside_src { "src" } else { "" }.to_owned());
    let excludes = maturin.get("exclude");
    let excludes: Vec<Node> =
        excludes.items().iter().map(|e| e.get("path").or(e.clone())).collect();
    let excluded = Patterns::gitignore(excludes.iter().filter_map(Node::text));
    let fate = |path: &str| Fate::unless(&excluded, path);

    let named = maturin.get("module-name").or(cargo.get("lib.name"));
    // Unless it is told where the Python is, maturin takes a folder with no `__init__.py` for a crate.
    let is_told = source.is_set() || named.strings().any(|name| name.contains('.'));
    let is_package = |name: &String| {
        let has = |file| build.has_file(&join(&join(&base, name), file));
        is_told || has("__init__.py") || has("__init__.pyi")
    };
    let named = named.strings().filter_map(|name| name.split('.').next()).map(str::to_owned);
    let crate_name = cargo.get("package.name").text().map(|name| name.replace('-', "_"));
    let candidates: Vec<_> =
        named.chain(module_names(build)).chain(crate_name).filter(is_package).collect();
    let found = candidates.iter().any(|name| build.place_module(&base, name, fate));
    for package in maturin.get("python-packages").strings() {
        build.place_module(&base, package, fate);
    }
    // With no Python package of its own, the project is all Rust.
    found || !source.is_set()
}

pub fn read_scikit_build(build: &mut Build<'_>, pyproject: &Node) -> bool {
    hand_over(build);
    read_scm(build, pyproject);
    let options = pyproject.get("tool.scikit-build");
    // An override can change any option, by platform or by environment.
    let absence = if options.get("overrides").is_set() { Absence::MayFail } else { Absence::Fails };
    if options.get("wheel.cmake").flag() != Some(false) {
        let folder = options.get("cmake.source-dir");
        let lists = join(folder.text().unwrap_or_default(), "CMakeLists.txt");
        let place = folder.or(pyproject.get("build-system.build-backend")).place;
        build.need(&lists, &place, "CMake starts from", absence);
    }
    build.need_each(&options.get("metadata.version.input"), "the version is read from", absence);
    for file in options.get("generate").items() {
        build.need_each(&file.get("template-path"), "a file is generated from", absence);
        build.recipe.generated.extend(file.get("path").text().and_then(clean));
    }

    let overrides = options.get("overrides");
    build.recipe.selects_at_run_time |=
        overrides.items().iter().any(|table| table.get("wheel.packages").is_set());
    let tables = [&options].into_iter().chain(overrides.items());
    let excludes: Vec<_> =
        tables.flat_map(|table| [table.get("wheel.exclude"), table.get("sdist.exclude")]).collect();
    let excluded = Patterns::gitignore(excludes.iter().flat_map(Node::strings));
    let packages = options.get("wheel.packages");
    let listed = packages.strings().map(|source| (file_name(source.trim_end_matches('/')), source));
    let mapped = packages.entries().filter_map(|(target, source)| Some((target, source.text()?)));
    let [_, name] = module_names(build);
    let default = ["src", "python", ""].map(|base| join(base, &name));
    let default = default.iter().filter(|_| !packages.is_set());
    let default = default.filter(|source| build.has_file(&join(source, "__init__.py")));
    let default = default.map(|source| (name.as_str(), source.as_str())).next();
    let mut found = false;
    for (target, source) in listed.chain(mapped).chain(default) {
        let Some(source) = clean(source) else { continue };
        found |= build.has_folder(&source);
        build.place(&source, target, |path| {
            // The wheel's patterns are matched against installed paths.
            match excluded.matches(&format!("{target}{}", &path[source.len()..])) {
                true => Fate::Excluded,
                false => Fate::unless(&excluded, path),
            }
        });
    }
    found
}

pub fn read_meson(build: &mut Build<'_>, pyproject: &Node) -> bool {
    hand_over(build);
    let backend = pyproject.get("build-system.build-backend").place;

    build.need("meson.build", &backend, "Meson starts from", Absence::Fails);
    false
}
