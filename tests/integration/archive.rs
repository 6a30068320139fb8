//! Unreadable artifacts and limits, as the user meets them.

use crate::support::Workspace;
use crate::support::builder::{self, Files};
use wheelgate::archive::limits;

const WHEEL: &str = "dist/acme-1.0-py3-none-any.whl";
const SDIST: &str = "dist/acme-1.0.tar.gz";
/// Its finding shows that the run went on.
const NEIGHBOUR: &str =
    "=== other-1.0-py3-none-any.whl\n--- other/__init__.py\n--- other/.DS_Store\n";

fn wheel_with(path: &str, bytes: Vec<u8>) -> Vec<u8> {
    let mut files: Files = builder::wheel("acme-1.0-py3-none-any", "--- acme/__init__.py\n");
    files.retain(|(known, _)| known != path);
    files.push((path.to_owned(), bytes));
    builder::zip(&files)
}

/// One error names the cause, under any selection, and the neighbour is still checked.
#[track_caller]
fn assert_unreadable(path: &str, bytes: &[u8], cause: &str) {
    let workspace = Workspace::new(NEIGHBOUR);
    workspace.write(path, bytes);
    for selection in ["", "--select junk-file", "--ignore invalid-archive"] {
        let ran = workspace.run(&format!("check --format json {selection}"));
        let findings = &ran.json()["findings"];
        let rules: Vec<_> =
            findings.as_array().unwrap().iter().map(|finding| &finding["rule"]).collect();
        assert_eq!(rules, ["invalid-archive", "junk-file"], "{selection}: {findings:#}");
        assert!(findings[0]["message"].as_str().unwrap().contains(cause), "{findings:#}");
        assert_eq!(ran.code, 1);
    }
}

#[test]
fn a_file_that_is_no_archive_is_one_error_that_names_the_cause() {
    let wheel = wheel_with("acme/a.py", Vec::new());
    let sdist = builder::tar_gz(&builder::sdist("acme-1.0", "--- acme/__init__.py\n"));
    assert_unreadable(WHEEL, b"", "the file is empty");
    assert_unreadable(WHEEL, b"<html>502 Bad Gateway</html>", "HTML");
    assert_unreadable(SDIST, b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer");
    assert_unreadable(WHEEL, &wheel[..wheel.len() / 2], "truncated");
    assert_unreadable(SDIST, &sdist[..sdist.len() / 2], "truncated");
    assert_unreadable(WHEEL, &sdist, "it is a gzip file");
    assert_unreadable(SDIST, &wheel, "it is a zip archive");
}

/// Changes the unpacked size that the central directory gives for the last member.
fn declaring(size: u64, mut zip: Vec<u8>) -> Vec<u8> {
    let record = zip.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    zip[record + 24..][..4].copy_from_slice(&u32::try_from(size).unwrap().to_le_bytes());
    zip
}

#[test]
fn an_artifact_past_a_limit_is_one_error_that_names_the_limit() {
    for (member, limit, named) in [
        ("acme/zeros.bin", limits::EXPANSION_ALLOWANCE, "expansion ratio over 100"),
        ("acme/table.py", limits::SOURCE_SIZE, "32 MiB"),
        ("acme-1.0.dist-info/METADATA", limits::DOCUMENT_SIZE, "16 MiB"),
        ("acme-1.0.dist-info/RECORD", limits::RECORD_SIZE, "64 MiB"),
    ] {
        assert_unreadable(WHEEL, &declaring(limit + 1, wheel_with(member, Vec::new())), named);
    }
    let deep = "a/".repeat(limits::PATH_DEPTH) + "b.txt";
    assert_unreadable(WHEEL, &wheel_with(&deep, Vec::new()), "256 levels");
}

#[test]
fn a_file_of_too_many_tokens_or_imports_is_refused_before_it_is_parsed() {
    for (code, named) in [
        ("1,".repeat(1_500_001), "3000000 tokens"),
        ("import a\n".repeat(100_001), "100000 imports"),
    ] {
        let workspace = Workspace::new("");
        workspace.write(WHEEL, wheel_with("acme/a.py", code.into()));
        let ran = workspace.run("check");
        assert!(ran.code == 1 && ran.stdout.contains(named), "{}", ran.stdout);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn sixteen_jobs_start_under_any_limit_of_address_space() {
    let deep = "-".repeat(5_000);
    let workspace = Workspace::new(&format!("=== {WHEEL}\n--- acme/__init__.py\nx = {deep}1\n"));
    for mebibytes in (1024..2048).step_by(64) {
        let script = format!("ulimit -v {} && exec \"$0\" check --jobs 16", mebibytes << 10);
        let mut shell = std::process::Command::new("sh");
        shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_wheelgate")])
            .current_dir(workspace.path(""));
        let ran = crate::support::Ran::of(&mut shell);
        assert_eq!(ran.code, 0, "{mebibytes} MiB: {}{}", ran.stdout, ran.stderr);
    }
}

#[test]
fn a_named_distribution_in_another_format_is_not_passed_over() {
    let workspace = Workspace::new(NEIGHBOUR);
    for (name, code) in
        [("a-1.tar.bz2", 2), ("a-1.tgz", 2), ("a-1-py3.9.egg", 2), ("a-1.tgz.asc", 0)]
    {
        workspace.write(name, "");
        let ran = workspace.run(&format!("check dist {name}"));
        assert_eq!((ran.code, ran.stderr.contains(name)), (code, code == 2), "{name}");
    }
}

#[test]
fn a_damaged_member_is_one_error_wherever_it_is_needed() {
    let workspace = Workspace::new("");
    let files = builder::wheel(
        "acme-1.0-py3-none-any",
        "--- acme/a.py\nx = 1\n--- acme/__init__.py\nimport acme.a\n",
    );
    let mut wheel = builder::zip(&files);
    wheel[30 + "acme/a.py".len() + 2] ^= 1;
    workspace.write(WHEEL, wheel);
    for selection in ["", "--select record-mismatch"] {
        let ran = workspace.run(&format!("check --format json {selection}"));
        assert_eq!(ran.findings(), ["error invalid-archive acme/a.py acme/a.py"], "{selection}");
    }
}

#[test]
fn an_unstripped_library_is_oversized() {
    const SIZE: usize = 11 << 20;
    let mut library = vec![0; SIZE];
    // An x86-64 library with one section, which is not loaded and fills the file.
    library[..7].copy_from_slice(b"\x7fELF\x02\x01\x01");
    for (offset, value) in [(16, 3), (18, 62), (40, 64), (60, 1), (68, 1)] {
        library[offset] = value;
    }
    library[96..104].copy_from_slice(&(SIZE as u64).to_le_bytes());
    let workspace = Workspace::new("");
    workspace.write(WHEEL, wheel_with("acme/libcore.so", library));
    let ran = workspace.run("check --format json --select oversized");
    assert_eq!(ran.findings(), ["warning oversized debug-symbols acme/libcore.so"]);
}
