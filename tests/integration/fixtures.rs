//! The artifacts in `fixtures/wheels`. `WHEELGATE_BLESS=1 cargo test --test integration fixtures::` rebuilds them.

use std::fs;
use std::io::read_to_string;
use std::path::{Path, PathBuf};

use crate::support::Workspace;

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/wheels")
}

fn built(name: &str) -> Workspace {
    Workspace::new(&fs::read_to_string(fixtures().join(name).with_extension("txt")).unwrap())
}

/// Names and contents, since deflate may pack the same bytes differently on another processor.
fn unpacked(path: &Path) -> Vec<(Vec<u8>, String)> {
    let file = fs::File::open(path).unwrap();
    if path.extension().unwrap() == "gz" {
        return vec![(Vec::new(), read_to_string(flate2::read::GzDecoder::new(file)).unwrap())];
    }
    let mut archive = zip::ZipArchive::new(file).unwrap();
    let members = 0..archive.len();
    let member = |index| {
        let member = archive.by_index(index).unwrap();
        (member.name_raw().to_vec(), read_to_string(member).unwrap())
    };
    members.map(member).collect()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

#[test]
fn the_committed_artifacts_are_what_their_text_builds() {
    for name in ["passing", "failing"] {
        let (workspace, committed) = (built(name), fixtures().join(name));
        let fresh = files(&workspace.path(name));
        for file in fresh.iter().filter(|_| std::env::var_os("WHEELGATE_BLESS").is_some()) {
            fs::copy(file, committed.join(file.file_name().unwrap())).unwrap();
        }
        let contents = |files: Vec<PathBuf>| -> Vec<_> {
            files
                .iter()
                .map(|file| (file.file_name().unwrap().to_owned(), unpacked(file)))
                .collect()
        };
        assert!(
            contents(fresh) == contents(files(&committed)),
            "{name} is stale: see the top of this file"
        );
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
    crate::support::builder::build(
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
