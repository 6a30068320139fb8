//! What `requirement-range` finds only with an index. `tests/cases` has the rest.

use serde_json::Value;

use crate::support::index::{LocalIndex, Response};
use crate::support::{Ran, Workspace};

const ERROR_IN_CODE: &str = "error requirement-range gears acme/__init__.py:1";

/// `acme` imports `turn`, which `gears` has from 1.`first` to 1.`last`, of 1.0 to 1.31.
fn workspace(metadata: &str, first: u32, last: u32) -> Workspace {
    let release = |minor| {
        let body = if (first..=last).contains(&minor) { "turn = 1" } else { "spin = 1" };
        format!(
            "=== index/gears-1.{minor}-py3-none-any.whl\nProvides-Extra: oil\n--- gears/__init__.py\n{body}\n"
        )
    };
    let releases: String = (0..32).map(release).collect();
    Workspace::new(&format!(
        "=== acme-1.0-py3-none-any.whl\n{metadata}\n--- acme/__init__.py\nfrom gears import turn\n{releases}"
    ))
}

fn check(workspace: &Workspace, index: &LocalIndex) -> Ran {
    index.run(workspace, "check --online --format json --select requirement-range")
}

/// Checks with `edit` made to the entry of each file, which is given with its minor version.
fn check_edited(workspace: &Workspace, edit: fn(u32, &mut Value)) -> Ran {
    let with_minor = move |file: &mut Value| {
        let minor = file["filename"].as_str().unwrap().split(['.', '-']).nth(2).unwrap().parse();
        edit(minor.unwrap(), file);
    };
    check(workspace, &LocalIndex::altered(workspace, move |_, sound| sound.edit_files(with_minor)))
}

#[track_caller]
fn assert_finds(ran: &Ran, start: &str, says: &str) {
    let findings = ran.findings();
    assert!(findings.len() == 1 && findings[0].starts_with(start), "{}", ran.stdout);
    assert!(ran.stdout.contains(says), "{}", ran.stdout);
}

#[test]
fn finds_the_exact_bound_in_few_reads() {
    let workspace = workspace("Requires-Dist: gears>=1.2", 19, 31);
    let index = LocalIndex::new(&workspace);
    let says = "needs `gears>=1.19`: `gears>=1.2` allows 1.18, which lacks `turn`";
    assert_finds(&check(&workspace, &index), ERROR_IN_CODE, says);
    assert!(index.take_requests().len() <= 8);
}

#[test]
fn names_the_version_that_removed_a_name() {
    let workspace = workspace("Requires-Dist: gears", 0, 7);
    let ran = check(&workspace, &LocalIndex::new(&workspace));
    assert_finds(&ran, ERROR_IN_CODE, "`gears` 1.8 removed `turn`");
    assert!(ran.stdout.contains("require `gears<1.8`"));
}

#[test]
fn finds_both_bounds_of_a_name_that_came_and_went() {
    let workspace = workspace("Requires-Dist: gears>=1", 10, 20);
    let ran = check(&workspace, &LocalIndex::new(&workspace));
    assert_eq!(ran.findings(), [ERROR_IN_CODE; 2]);
    assert!(ran.stdout.contains("needs `gears>=1.10`") && ran.stdout.contains("1.21 removed"));
}

#[test]
fn a_name_that_no_version_has_is_an_error() {
    let workspace = workspace("Requires-Dist: gears", 99, 99);
    assert_finds(
        &check(&workspace, &LocalIndex::new(&workspace)),
        ERROR_IN_CODE,
        "1.31, the newest",
    );
}

#[test]
fn without_a_lower_bound_only_recent_versions_count() {
    let dated: fn(u32, &mut Value) = |minor, file| {
        let year = if minor < 10 { 2001 } else { 2999 };
        file["upload-time"] = format!("{year}-01-01T00:00:00Z").into();
    };
    assert_eq!(check_edited(&workspace("Requires-Dist: gears", 10, 31), dated).findings(), [""; 0]);
    assert_finds(
        &check_edited(&workspace("Requires-Dist: gears", 11, 31), dated),
        "warning",
        "gears>=1.11",
    );
    assert_finds(
        &check_edited(&workspace("Requires-Dist: gears>=1", 10, 31), dated),
        "error",
        "gears>=1.10",
    );
}

#[test]
fn a_yanked_version_counts_only_for_a_pin() {
    let yanked: fn(u32, &mut Value) =
        |minor, file| file["yanked"] = (minor < 5 || minor == 31).into();
    let findings =
        |metadata, first| check_edited(&workspace(metadata, first, 30), yanked).findings();
    assert_eq!(findings("Requires-Dist: gears>=1", 5), [""; 0]);
    assert_eq!(findings("Requires-Dist: gears==1.2", 0), [""; 0]);
    assert_finds(
        &check_edited(&workspace("Requires-Dist: gears<1.5", 0, 31), yanked),
        "error",
        "is yanked",
    );
}

#[test]
fn each_supported_python_needs_a_version() {
    let later: fn(u32, &mut Value) = |minor, file| {
        file["requires-python"] = if minor < 10 { ">=3.8" } else { ">=3.11" }.into();
    };
    let check = |metadata, first| check_edited(&workspace(metadata, first, 31), later);
    let optional = "Provides-Extra: x\nRequires-Dist: gears>=1.10; extra == 'x'";
    assert_eq!(check(optional, 0).findings(), [""; 0]);
    assert_finds(
        &check("Requires-Dist: gears>=1.10", 0),
        "error",
        "installs on Python 3.9 to 3.10",
    );
    assert_finds(
        &check("Requires-Dist: gears", 10),
        ERROR_IN_CODE,
        "no such version installs on Python 3.9",
    );
    assert_eq!(check("Requires-Python: >=3.11\nRequires-Dist: gears>=1.10", 0).findings(), [""; 0]);
}

#[test]
fn a_requirement_or_extra_that_nothing_satisfies_is_an_error() {
    for (metadata, says) in [
        ("Requires-Dist: gears>=2", "the newest is 1.31"),
        ("Requires-Dist: geers", "there is no release of `geers` on 127.0.0.1"),
        ("Provides-Extra: x\nRequires-Dist: gears>=2; extra == 'x'", "matches `gears>=2`"),
        ("Requires-Dist: gears[oil,grease]", "has no extra `grease`"),
    ] {
        let workspace = workspace(metadata, 0, 31);
        assert_finds(
            &check(&workspace, &LocalIndex::new(&workspace)),
            "error requirement-range ge",
            says,
        );
    }
}

#[test]
fn a_sibling_and_a_direct_reference_need_not_be_on_the_index() {
    let workspace = Workspace::new(
        "=== acme-1.0-py3-none-any.whl\nRequires-Dist: gears>=2\nRequires-Dist: motor @ https://motor.test/m.whl\n\
         --- acme/__init__.py\nfrom gears import turn\n\
         === gears-2.0-py3-none-any.whl\n--- gears/__init__.py\nturn = 1\n",
    );
    let index = LocalIndex::new(&workspace);
    assert_eq!(check(&workspace, &index).findings(), [""; 0]);
    assert!(index.take_requests().iter().all(|request| !request.path.contains("motor")));
}

#[test]
fn a_version_with_only_an_sdist_is_read_too() {
    let workspace = Workspace::new(
        "=== acme-1.0-py3-none-any.whl\nRequires-Dist: gears>=1\n--- acme/__init__.py\nfrom gears import turn\n\
         === index/gears-1.0.tar.gz\n--- gears/__init__.py\nspin = 1\n\
         --- pyproject.toml\n[tool.setuptools]\npackages = ['gears']\n\
         === index/gears-2.0-py3-none-any.whl\n--- gears/__init__.py\nturn = 1\n",
    );
    assert_finds(
        &check(&workspace, &LocalIndex::new(&workspace)),
        ERROR_IN_CODE,
        "needs `gears>=2.0`",
    );
}

#[test]
fn a_huge_wheel_without_ranges_is_skipped_and_fails_strict() {
    let workspace = workspace("Requires-Dist: gears==1.0", 0, 0);
    let index = LocalIndex::altered(&workspace, |request, sound| match request.is_for_file() {
        true => Response { length: Some(1 << 30), ..Response::status(200) },
        false => sound.edit_files(|file| file["size"] = (1 << 30).into()),
    });
    assert_finds(
        &check(&workspace, &index),
        "skipped requirement-range",
        "larger than the 100 MiB",
    );
    assert_eq!(index.run(&workspace, "check --online --strict --select requirement-range").code, 1);
}

#[test]
fn a_failure_in_the_middle_of_the_search_is_no_verdict() {
    let workspace = workspace("Requires-Dist: gears>=1", 19, 31);
    let index =
        LocalIndex::altered(&workspace, |request, sound| match request.path.contains("1.15") {
            true => Response::status(403),
            false => sound,
        });
    let ran = check(&workspace, &index);
    assert!(ran.code == 2 && ran.stderr.contains("403"), "{}{}", ran.stdout, ran.stderr);
}
