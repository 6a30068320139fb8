//! `--source`, in the ways that depend on the file system.

use crate::support::{Ran, Workspace};

const PROJECT: &str = "\
=== .gitignore
outer.py
=== project/.gitignore
inner.py
=== project/acme/__init__.py
=== project/acme/inner.py
=== project/acme/outer.py
=== acme-1.0-py3-none-any.whl
--- acme/__init__.py
";

fn findings(workspace: &Workspace) -> Vec<String> {
    workspace.run("check --source project --format json").findings()
}

#[test]
fn in_a_checkout_the_rules_of_outer_folders_apply() {
    assert_eq!(findings(&Workspace::new(PROJECT)), [""; 0]);
}

#[test]
fn outside_a_checkout_the_trees_own_rules_apply() {
    let workspace = Workspace::new(PROJECT);
    std::fs::remove_dir(workspace.path(".git")).unwrap();
    assert_eq!(findings(&workspace), ["error source-mismatch acme/outer.py acme/outer.py"]);
}

#[test]
fn an_installed_copy_is_not_the_source() {
    let workspace = Workspace::new(PROJECT);
    workspace.write("project/env/pyvenv.cfg", "");
    workspace.write("project/env/src/acme/pyproject.toml", "project.name = 'acme'");
    workspace.write("project/env/src/acme/acme/__init__.py", "");
    workspace.write("project/env/src/acme/acme/newer.py", "");
    assert_eq!(findings(&workspace), [""; 0]);
}

#[test]
fn a_path_that_is_no_folder_is_a_wrong_run() {
    for path in ["absent", "project/.gitignore"] {
        let ran = Workspace::new(PROJECT).run(&format!("check --source {path}"));
        assert_eq!(ran.code, 2);
        assert!(ran.stderr.contains(path), "{}", ran.stderr);
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_unless_they_dangle_or_loop() {
    let workspace = Workspace::new(PROJECT);
    workspace.write("shared/util.py", "");
    for (target, link) in [("shared/util.py", "util.py"), ("absent", "gone.py"), ("project", "up")]
    {
        let link = workspace.path("project/acme").join(link);
        std::os::unix::fs::symlink(workspace.path(target), link).unwrap();
    }
    assert_eq!(findings(&workspace), ["error source-mismatch acme/util.py acme/util.py"]);
}

#[test]
fn the_checkout_is_found_from_a_folder_inside_it_and_not_from_outside_a_repository() {
    let workspace = Workspace::new(PROJECT);
    workspace.write("project/pyproject.toml", "project = { name = 'acme', version = '1.0' }");
    let compared = |folder: &str| {
        let mut command = workspace.command();
        command.current_dir(workspace.path(folder)).args(["check", "--format", "json"]);
        Ran::of(command.arg(workspace.path("dist"))).json()["source"].as_str().map(str::to_owned)
    };
    assert_eq!(compared("project/acme").as_deref(), Some(".."));
    assert_eq!(compared("").as_deref(), Some("."));
    assert_eq!(compared("dist"), None);
    std::fs::remove_dir(workspace.path(".git")).unwrap();
    assert_eq!(compared("project").as_deref(), Some("."));
    assert_eq!(compared("project/acme"), None);
}
