//! No output replaces a file of the user's, or another output.

use crate::support::{Ran, Workspace};

const WHEEL: &str = "dist/acme-1.0-py3-none-any.whl";
const FILES: &str = "=== acme-1.0-py3-none-any.whl\n--- acme.py
=== wheelgate.toml\n# mine\n=== pyproject.toml\n# mine\n=== NEWS\n# 1.0\nNew.
=== CHANGELOG.md\n# mine\n=== rules\n# mine\n";

#[track_caller]
fn assert_refused(workspace: &Workspace, arguments: &str, file: &str, why: &str) {
    let before = std::fs::read(workspace.path(file)).ok();
    workspace.run(arguments).is_wrong_run(why);
    assert_eq!(std::fs::read(workspace.path(file)).ok(), before, "{arguments}");
}

#[test]
fn an_input_or_a_projects_file_is_never_written() {
    let workspace = Workspace::new(FILES);
    for (arguments, file, why) in [
        ("release --no-smoke --checksums", "wheelgate.toml", "it is the policy"),
        ("release --no-smoke --changelog NEWS -o", "./NEWS", "it is the changelog"),
        ("release --no-smoke --changelog NEWS --checksums", "NEWS", "it is the changelog"),
        ("release --no-smoke --checksums S -o", "dist/../S", "it is the checksums"),
        ("release --no-smoke --checksums", "-", "standard output"),
        ("check -o", "pyproject.toml", "a project's own files"),
        ("check -o", "CHANGELOG.md", "a project's own files"),
        ("check --no-config -o", "wheelgate.toml", "a project's own files"),
        ("smoke --offline --config rules -o", "rules", "it is the policy"),
        ("inspect --html", "pyproject.toml", "a project's own files"),
    ] {
        assert_refused(&workspace, &format!("{arguments} {file}"), file, why);
    }
}

#[test]
#[cfg(unix)]
fn a_link_is_no_way_round() {
    let workspace = Workspace::new(FILES);
    for (link, file) in [("a", WHEEL), ("b", "pyproject.toml"), ("c.toml", "pyproject.toml")] {
        std::os::unix::fs::symlink(file, workspace.path(link)).unwrap();
    }
    for command in ["check -o", "inspect --html", "release --no-smoke --checksums"] {
        assert_refused(&workspace, &format!("{command} a"), WHEEL, "an artifact");
        assert_refused(&workspace, &format!("{command} b"), "pyproject.toml", "own files");
    }
    assert_refused(&workspace, "init --force --config c.toml", "pyproject.toml", "own files");
}

#[test]
fn the_job_summary_is_guarded_too() {
    let workspace = Workspace::new(FILES);
    let mut command = workspace.command();
    let ran =
        Ran::of(command.args(["check", "--format", "github"]).env("GITHUB_STEP_SUMMARY", WHEEL));
    assert!(ran.stderr.starts_with("warning: cannot write the job summary"), "{}", ran.stderr);
    assert_eq!(workspace.run("check").code, 0);
}

#[test]
fn a_dash_sends_the_page_to_standard_output() {
    let workspace = Workspace::new(FILES);
    assert_eq!(workspace.run("inspect --html page.html").code, 0);
    let page = std::fs::read_to_string(workspace.path("page.html")).unwrap();
    assert!(workspace.run("inspect --html -").stdout == page);
    assert!(!workspace.path("-").exists());
}
