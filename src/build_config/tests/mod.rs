mod backends;
mod extensions;
mod script;
mod setuptools;

use super::*;
use crate::member::Member;

/// Reads the project `acme`: these documents, and empty files at the space-separated paths.
fn read(documents: &[(&str, &str)], files: &str) -> BuildConfig {
    let paths = documents.iter().map(|(path, _)| *path).chain(files.split_whitespace());
    let members = paths.map(|path| Member { path: path.to_owned(), ..Member::default() });
    let kept = documents.iter().filter_map(|&(path, text)| {
        let outline = has_outline(path, 0).then(|| outline(path, text.as_bytes()));
        Some((path.to_owned(), outline.or_else(|| is_document(path).then(|| text.into()))?))
    });
    let kept = kept.collect();
    BuildConfig::read("acme", &Members::new(members.collect()), &kept)
}

fn installed(files: &[(String, String)]) -> String {
    let mut paths: Vec<&str> = files.iter().map(|(_, installed)| installed.as_str()).collect();
    paths.sort_unstable();
    paths.join(" ")
}

/// The subjects, with a `?` after each doubtful one.
fn missing(recipe: &BuildConfig) -> String {
    let subjects = recipe
        .missing
        .iter()
        .map(|problem| format!("{}{}", problem.subject, if problem.doubtful { "?" } else { "" }));
    subjects.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_build_needs_a_configuration_that_can_be_read() {
    assert_eq!(missing(&read(&[], "acme.py")), "pyproject.toml");
    assert_eq!(missing(&read(&[("pyproject.toml", "\u{feff}")], "acme.py")), "pyproject.toml");
    let recipe = read(&[("pyproject.toml", "[project]\nname = acme\n")], "acme.py");
    assert_eq!(missing(&recipe), "pyproject.toml");
    assert_eq!(recipe.missing[0].line, Some(2));
    assert_eq!(installed(&recipe.installs), "acme.py");
}

#[test]
fn the_layout_is_guessed_where_nothing_states_it() {
    for (files, expected) in [
        (
            "acme/__init__.py acme/a.json tests/__init__.py tool/__init__.py",
            "acme/__init__.py acme/a.json",
        ),
        (
            "src/acme/x/__init__.py src/other/__init__.py noxfile.py",
            "acme/x/__init__.py other/__init__.py",
        ),
        ("lib/Acme/__init__.py", "Acme/__init__.py"),
        ("python/widget/__init__.py src/main.c", "widget/__init__.py"),
        ("src/space/part/a.py", "space/part/a.py"),
        ("widget.py conftest.py docs/conf.py", "widget.py"),
    ] {
        let recipe = read(&[("pyproject.toml", "build-system.build-backend = 'other'")], files);
        assert_eq!(installed(&recipe.installs), expected);
        assert!(!recipe.layout_known);
    }
}

#[test]
fn only_the_projects_own_egg_info_names_the_packages() {
    let documents = [
        ("setup.py", "setup(**load())"),
        ("a.egg-info/top_level.txt", "tool\n"),
        ("code/Acme.egg-info/top_level.txt", "widget\n_speedups\n"),
    ];
    let recipe = read(&documents, "tool/__init__.py code/widget/__init__.py");
    assert_eq!(recipe.installs, [("code/widget/__init__.py".into(), "widget/__init__.py".into())]);
    assert!(recipe.layout_known);
}

#[test]
fn tests_are_no_runtime_code_unless_they_are_all() {
    let setup = [("setup.py", "setup(packages=find_packages())")];
    let recipe = read(&setup, "acme/__init__.py tests/__init__.py");
    assert_eq!(installed(&recipe.installs), "acme/__init__.py");
    assert_eq!(installed(&recipe.excluded), "tests/__init__.py");
    assert_eq!(installed(&read(&setup, "tests/__init__.py").installs), "tests/__init__.py");
}

#[test]
fn the_project_table_gives_entry_points_and_requirements() {
    let text = "[project]\ndependencies = ['Click>=8']\n\
        optional-dependencies.fast = ['ujson; os_name == \"posix\"']\n\
        scripts.acme = 'acme:main'\nentry-points.\"a.b\".c = 'acme.c'\n";
    let recipe = read(&[("pyproject.toml", text)], "acme.py");
    let points = recipe.entry_points.iter().map(|e| (e.group.as_str(), e.value.as_str(), e.line));
    assert!(points.eq([("console_scripts", "acme:main", 4), ("a.b", "acme.c", 5)]));
    let requires = recipe.requires.unwrap();
    assert_eq!((requires[0].name.as_str(), requires[0].line), ("click", 2));
    assert_eq!(requires[1].for_extras(), ["fast"]);
    let dynamic = read(&[("pyproject.toml", "project.dynamic = ['dependencies']")], "");
    assert!(dynamic.requires.is_none());
}

#[test]
fn odd_values_in_any_setting_install_only_members() {
    let settings = [
        ("setuptools", "setuptools.packages"),
        ("setuptools", "setuptools.packages.find.where"),
        ("setuptools", "setuptools.package-dir"),
        ("setuptools", "setuptools.py-modules"),
        ("hatchling", "hatch.build.packages"),
        ("hatchling", "hatch.build.include"),
        ("hatchling", "hatch.build.force-include"),
        ("flit_core", "flit.module.name"),
        ("poetry", "poetry.packages"),
        ("pdm", "pdm.build.includes"),
        ("uv_build", "uv.build-backend.module-name"),
        ("maturin", "maturin.python-source"),
        ("scikit_build_core", "scikit-build.wheel.packages"),
    ];
    let files = "a/__init__.py é/b.py c.py";
    for (backend, key) in settings {
        for text in ["", ".", "..", "/", "a/", "é", "c.py", "**", "[", "!", "C:\\a", "a..b"] {
            let shapes = ["'%'", "['%', 1]", "{'%' = '%'}", "[{include = '%', from = '%'}]"];
            for value in shapes.map(|shape| shape.replace('%', text)) {
                let toml =
                    format!("build-system.build-backend = '{backend}'\ntool.{key} = {value}");
                let recipe = read(&[("pyproject.toml", &toml)], files);
                let is_member = |path: &str| path == "pyproject.toml" || files.contains(path);
                assert!(recipe.files().all(|(member, _)| is_member(member)), "{toml}");
            }
        }
    }
}
