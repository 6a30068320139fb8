//! `release` against the previous release on an index.

use crate::support::index::{LocalIndex, Response};
use crate::support::{Ran, Workspace};

const RELEASE: &str =
    "release --no-smoke --format json --select release-regression,version-mismatch";

fn wheel(folder: &str, version: &str, code: &str) -> String {
    format!("=== {folder}/acme-{version}-py3-none-any.whl\n--- acme.py\n{code}\n")
}

fn online(workspace: &Workspace) -> Ran {
    LocalIndex::new(workspace).run(workspace, &format!("{RELEASE} --online"))
}

#[test]
fn the_previous_release_is_the_highest_final_one_below() {
    let published = [("1.0", "a"), ("1.1", "b"), ("1.1.1rc1", "c"), ("2.0", "d")];
    let published =
        published.map(|(version, name)| wheel("index", version, &format!("def {name}(): ...")));
    let workspace = Workspace::new(&(published.concat() + &wheel("dist", "1.1.1", "")));
    online(&workspace)
        .expect(1, &["error release-regression acme.b acme.py"])
        .says("from 1.1 to 1.1.1");

    let given = format!("{RELEASE} --online --previous index/acme-1.0-py3-none-any.whl");
    let ran = LocalIndex::new(&workspace).run(&workspace, &given);
    ran.expect(0, &["warning release-regression acme.a acme.py"]);
}

#[test]
fn a_first_release_skips_the_item() {
    online(&Workspace::new(&wheel("dist", "1.0", "")))
        .expect(0, &[])
        .says("this is a first release");
}

#[test]
fn the_index_is_not_asked_about_a_private_project_or_without_smoke() {
    let private = "=== dist/acme-1.0-py3-none-any.whl\nClassifier: Private :: Do Not Upload\n";
    for (files, flag, why) in [
        (private.to_owned(), "--online", "marked as private"),
        (wheel("dist", "1.0", ""), "", "--no-smoke was given, and no --online"),
    ] {
        let workspace = Workspace::new(&files);
        let index = LocalIndex::new(&workspace);
        index.run(&workspace, &format!("{RELEASE} {flag}")).expect(0, &[]).says(why);
        assert!(index.take_requests().is_empty());
    }
}

#[test]
fn an_index_that_fails_is_no_pass() {
    let workspace = Workspace::new(&wheel("dist", "1.0", ""));
    let index = LocalIndex::altered(&workspace, |_, _| Response::status(401));
    index.run(&workspace, &format!("{RELEASE} --online")).is_wrong_run("--offline");
}

#[test]
fn a_version_may_be_published_only_with_the_same_files() {
    let files = |published| wheel("index", "1.0", published) + &wheel("dist", "1.0", "a = 1");
    online(&Workspace::new(&files("a = 1"))).expect(0, &[]).says("these very files");
    online(&Workspace::new(&files("a = 2"))).expect(1, &["error release-regression acme"]);
}

#[test]
fn lost_wheels_are_told_from_the_page_and_only_counterparts_are_downloaded() {
    let wheel = |name: &str| format!("=== {name}.whl\n--- acme.py\n");
    let files = [
        "index/acme-1.0-cp312-cp312-win_amd64",
        "index/acme-1.0-cp312-cp312-win_arm64",
        "dist/acme-1.0.1-cp312-cp312-win_amd64",
    ];
    let workspace = Workspace::new(&files.map(wheel).concat());
    let index = LocalIndex::new(&workspace);
    index
        .run(&workspace, &format!("{RELEASE} --online"))
        .expect(1, &["error release-regression win_arm64"]);
    assert_eq!(index.take_requests().iter().filter(|it| it.is_for_file()).count(), 1);
}

#[test]
fn a_wheel_that_is_published_already_is_not_lost() {
    let wheel = |name: &str| format!("=== {name}.whl\n--- acme.py\n");
    let files = [
        "index/acme-1.0-py3-none-win_arm64",
        "index/acme-1.0.1-py3-none-win_arm64",
        "index/acme-1.0.1-py3-none-win32",
        "dist/acme-1.0.1-py3-none-win32",
    ];
    online(&Workspace::new(&files.map(wheel).concat())).expect(0, &[]);
}
