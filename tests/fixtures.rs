//! The artifacts in `fixtures/wheels`. `WHEELGATE_BLESS=1 cargo test --test fixtures` rebuilds them.
#![allow(clippy::unwrap_used)]

mod support;

use std::fs;
use std::path::{Path, PathBuf};

use support::Workspace;

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/wheels")
}

fn built(name: &str) -> Workspace {
    Workspace::new(&fs::read_to_string(fixtures().join(name).with_extension("txt")).unwrap())
}

fn files(folder: &Path) -> Vec<(std::ffi::OsString, Vec<u8>)> {
    let read = |entry: fs::DirEntry| (entry.file_name(), fs::read(entry.path()).unwrap());
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(Result::unwrap).map(read).collect();
    files.sort();
    files
}

#[test]
fn the_committed_artifacts_are_what_their_text_builds() {
    for name in ["passing", "failing"] {
        let (fresh, committed) = (files(&built(name).path(name)), fixtures().join(name));
        if std::env::var_os("WHEELGATE_BLESS").is_some() {
            fs::create_dir_all(&committed).unwrap();
            fresh.iter().for_each(|(file, bytes)| fs::write(committed.join(file), bytes).unwrap());
        }
        assert!(fresh == files(&committed), "{name} is stale: see the top of this file");
    }
}

#[test]
fn the_passing_workspace_has_no_finding() {
    let ran = built("passing").run("check passing --strict --format json");
    assert_eq!((ran.code, ran.findings()), (0, vec![]));
}

#[test]
fn the_failing_workspace_has_one_finding_for_each_defect() {
    let ran = built("failing").run("check failing --format json");
    let expected = [
        "error leaked-content server server/__init__.py",
        "error python-incompatible tomllib acme/kernel/config.py:1",
        "error broken-entry-point acme.tools:main acme_tools-1.1.0.dist-info/entry_points.txt:2",
        "error namespace-initializer acme acme/__init__.py",
        "error undeclared-import yaml acme/tools/convert.py:3",
        "warning unused-requirement requests acme_tools-1.1.0.dist-info/METADATA:6",
    ];
    assert_eq!((ran.code, ran.findings()), (1, expected.map(String::from).to_vec()));
}

#[test]
fn neither_jobs_nor_the_order_of_arguments_changes_the_output() {
    let workspace = built("failing");
    support::builder::build(
        &fs::read_to_string(fixtures().join("passing.txt")).unwrap(),
        &workspace.path(""),
    );
    for format in ["text", "json"] {
        let report = |arguments| workspace.run(&format!("check --format {format} {arguments}"));
        let first = report("failing passing --jobs 1");
        assert_eq!(first.code, 1);
        for arguments in ["passing failing --jobs 2", "passing failing passing --jobs 7"] {
            assert_eq!(report(arguments).stdout, first.stdout, "{arguments}");
        }
    }
}
