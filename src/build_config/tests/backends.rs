use super::{BuildConfig, installed, missing, read};

fn with_backend(backend: &str, rest: &str, files: &str) -> BuildConfig {
    let text = format!("build-system.build-backend = '{backend}'\nproject.name = 'acme'\n{rest}");
    read(&[("pyproject.toml", &text)], files)
}

#[test]
fn each_backend_finds_the_namesake_in_src() {
    for backend in [
        "hatchling.build",
        "flit_core.buildapi",
        "poetry.core.masonry.api",
        "pdm.backend",
        "uv_build",
        "scikit_build_core.build",
    ] {
        let recipe = with_backend(backend, "", "src/acme/__init__.py tests/a.py CMakeLists.txt");
        assert_eq!(installed(&recipe.installs), "acme/__init__.py", "{backend}");
        assert!(recipe.layout_known && recipe.missing.is_empty(), "{backend}");
    }
}

#[test]
fn each_backend_follows_its_own_options() {
    let files = "Cargo.toml CMakeLists.txt lib/w/__init__.py lib/w/old.py lib/other/__init__.py";
    for (backend, options) in [
        (
            "hatchling.build",
            "[tool.hatch.build.targets.wheel]\npackages = ['lib/w']\nexclude = ['old.py']",
        ),
        (
            "hatchling.build",
            "[tool.hatch.build]\ninclude = ['/lib/w']\nsources = ['lib']\nexclude = ['old*']",
        ),
        (
            "poetry.core.masonry.api",
            "[tool.poetry]\npackages = [{include = 'w', from = 'lib'}]\nexclude = ['**/old.py']",
        ),
        (
            "pdm.backend",
            "[tool.pdm.build]\npackage-dir = 'lib'\nincludes = ['lib/w']\nexcludes = ['lib/w/old.py']",
        ),
        (
            "uv_build",
            "[tool.uv.build-backend]\nmodule-root = 'lib'\nmodule-name = 'w'\nwheel-exclude = ['old.py']",
        ),
        (
            "maturin",
            "[tool.maturin]\npython-source = 'lib'\nmodule-name = 'w._core'\nexclude = ['**/old.py']",
        ),
        (
            "scikit_build_core.build",
            "[tool.scikit-build.wheel]\npackages = ['lib/w']\nexclude = ['/w/old.py']",
        ),
    ] {
        let recipe = with_backend(backend, options, files);
        assert_eq!(installed(&recipe.installs), "w/__init__.py", "{options}");
        assert_eq!(installed(&recipe.excluded), "w/old.py", "{options}");
        assert_eq!(missing(&recipe), "", "{options}");
    }
}

#[test]
fn flit_installs_one_portion_of_a_namespace() {
    let files = "space/a/__init__.py space/b/__init__.py";
    let recipe = with_backend("flit_core.buildapi", "tool.flit.module.name = 'space.a'", files);
    assert_eq!(installed(&recipe.installs), "space/a/__init__.py");
}

#[test]
fn what_a_pattern_passes_over_is_overlooked() {
    let options = "tool.hatch.build.include = ['acme/*.py']";
    let recipe = with_backend("hatchling.build", options, "acme/__init__.py acme/sub/a.py");
    assert_eq!(installed(&recipe.overlooked), "acme/sub/a.py");
}

#[test]
fn a_version_file_is_generated_and_is_no_other_code() {
    let options = "tool.hatch.build.hooks.vcs.version-file = 'src/acme/_version.py'";
    let recipe = with_backend("hatchling.build", options, "src/acme/__init__.py");
    assert_eq!(recipe.generated, ["acme/_version.py"]);
    assert!(!recipe.generates_code);
}

#[test]
fn absent_inputs_are_as_grave_as_the_backend_makes_them() {
    for (backend, options, expected) in [
        ("hatchling.build", "project.readme = 'README.md'", "README.md"),
        ("setuptools.build_meta", "project.readme = 'README.md'", "README.md?"),
        ("other", "project.readme.file = 'README.md'", "README.md?"),
        ("flit_core.buildapi", "project.readme = '../README.md'", "../README.md"),
        ("flit_core.buildapi", "project.license-files = ['LICEN[CS]E*']", "LICEN[CS]E*"),
        ("flit_core.buildapi", "project.license-files = ['acme/*']", ""),
        ("flit_core.buildapi", "tool.flit.module.name = 'widget'", "widget"),
        ("hatchling.build", "[tool.hatch.build.hooks.custom]", "hatch_build.py"),
        ("hatchling.build", "tool.hatch.build.force-include.data = 'acme/data'", "data"),
        ("poetry.core.masonry.api", "tool.poetry.packages = [{include = 'w'}]", "w"),
        ("uv_build", "", "src/acme/__init__.py"),
        ("maturin", "", "Cargo.toml"),
        ("mesonpy", "", "meson.build"),
        ("scikit_build_core.build", "", "CMakeLists.txt"),
        ("own", "build-system.backend-path = ['_build']", "_build"),
        ("own", "build-system.backend-path = ['.']", "own.py"),
        ("acme", "build-system.backend-path = ['.']", ""),
    ] {
        let recipe = with_backend(backend, options, "acme/__init__.py");
        assert_eq!(missing(&recipe), expected, "{backend}: {options}");
    }
}

#[test]
fn an_absent_module_that_also_holds_the_version_is_one_problem() {
    let options = "project.dynamic = ['version']\ntool.hatch.version.path = 'acme.py'";
    assert_eq!(missing(&with_backend("hatchling.build", options, "")), "acme.py");
}

#[test]
fn hatchling_rewrites_every_path_by_its_sources() {
    let files = "src/acme/__init__.py shared/a.py";
    for (options, expected) in [
        (
            "packages = ['src/acme']\nforce-include.shared = 'src/acme/shared'",
            "acme/__init__.py acme/shared/a.py",
        ),
        ("sources = { 'src/acme' = 'space/acme' }", "space/acme/__init__.py"),
        (
            "include = ['shared']\nartifacts = ['src']\nsources = ['src']",
            "acme/__init__.py shared/a.py",
        ),
    ] {
        let options = format!("[tool.hatch.build.targets.wheel]\n{options}");
        let recipe = with_backend("hatchling.build", &options, files);
        assert_eq!(installed(&recipe.installs), expected, "{options}");
    }
}

#[test]
fn pdm_weighs_an_include_against_an_exclude() {
    for (options, expected) in [
        ("includes = []", "acme/__init__.py acme/a/b.py"),
        ("includes = ['acme', 'acme/a']\nexcludes = ['acme/a']", "acme/__init__.py"),
        ("includes = ['acme', 'acme/a']\nexcludes = ['acme/*']", "acme/a/b.py"),
        ("includes = ['acme/a/b.py']\nexcludes = ['acme']", "acme/a/b.py"),
    ] {
        let options = format!("[tool.pdm.build]\n{options}");
        let recipe = with_backend("pdm.backend", &options, "acme/__init__.py acme/a/b.py");
        assert_eq!(installed(&recipe.installs), expected, "{options}");
    }
}

#[test]
fn what_a_backend_leaves_out_on_purpose_is_excluded() {
    for (backend, options) in [
        (
            "poetry.core.masonry.api",
            "[tool.poetry]\nexclude = ['acme/dev']\ninclude = [{path = 'acme/dev'}]",
        ),
        (
            "poetry.core.masonry.api",
            "tool.poetry.packages = [{include = 'acme/*.py'}, {include = 'acme/dev', format = 'sdist'}]",
        ),
        ("scikit_build_core.build", "[[tool.scikit-build.overrides]]\nwheel.exclude = ['dev']"),
    ] {
        let recipe = with_backend(backend, options, "acme/__init__.py acme/dev/a.py");
        assert_eq!(installed(&recipe.excluded), "acme/dev/a.py", "{options}");
    }
}

#[test]
fn maturin_takes_no_crate_for_the_package() {
    let recipe = with_backend("maturin", "", "Cargo.toml acme/Cargo.toml acme/generate.py");
    assert!(recipe.layout_known && recipe.installs.is_empty());
}
