//! `release`: the checklist. Its rules have cases in `tests/cases`.

use crate::support::smoke::BACKEND;
use crate::support::{Ran, Workspace};
use sha2::Digest;

/// An sdist and a wheel with one module.
fn pair(folder: &str, name: &str, version: &str, code: &str) -> String {
    format!(
        "=== {folder}/{name}-{version}-py3-none-any.whl\nRequires-Python: >=3.8\n--- {name}.py\n{code}
=== {folder}/{name}-{version}.tar.gz\nRequires-Python: >=3.8\n--- src/{name}.py\n{code}\n{BACKEND}"
    )
}

fn release(workspace: &Workspace, options: &str) -> Ran {
    Ran::of(&mut workspace.offline(&format!("release {options}")))
}

fn failed_items(ran: &Ran) -> Vec<String> {
    let name =
        |line: &String| Some(line.strip_prefix("failed ")?.split([':', '-']).next()?.to_owned());
    let failed: Vec<String> = ran.checklist().iter().filter_map(name).collect();
    assert_eq!(ran.code, i32::from(!failed.is_empty()), "{}", ran.stdout);
    failed
}

#[test]
fn a_good_release_passes_each_item_that_it_is_given() {
    let policy = "=== wheelgate.toml\n[release]\ndistributions = ['acme']\nlockstep = true\n";
    let files = [pair("dist", "acme", "1.1", ""), pair("old", "acme", "1.0", "")].concat();
    let workspace = Workspace::new(&format!("{files}{policy}=== CHANGES.md\n## 1.1\n- A fix\n"));
    let ran =
        release(&workspace, "--tag v1.1 --changelog CHANGES.md --previous old --checksums SUMS");
    let mut items = ran.expect(0, &[]).checklist();
    let pythons = items.remove(10);
    assert!(pythons.starts_with("skipped supported Pythons: not tried on 3."), "{pythons}");
    assert_eq!(items.len(), 11, "{items:#?}");
    assert!(items.iter().all(|item| item.starts_with("passed")), "{items:#?}");
}

#[test]
fn each_fault_fails_its_own_item() {
    let good = pair("dist", "acme", "1.0", "");
    let policy = "=== wheelgate.toml\n[release]\ndistributions = ['acme']\n";
    let (wheel_alone, _) = good.split_once("=== dist/acme-1.0.tar.gz").unwrap();
    for (files, options, expected) in [
        (good.clone(), "--no-smoke --tag v1.1", &["tag"][..]),
        (wheel_alone.to_owned(), "--no-smoke", &["release set"]),
        (good.clone() + &pair("dist", "devtool", "1.0", ""), "--no-smoke", &["release set"]),
        (pair("dist", "acme", "1.0", "import yaml"), "--no-smoke", &["check"]),
        (pair("dist", "acme", "1.0+local", ""), "--no-smoke", &["check"]),
        (pair("dist", "acme", "1.0", "1 / 0"), "", &["smoke acme", "smoke acme"]),
    ] {
        let ran = release(&Workspace::new(&format!("{files}{policy}")), options);
        assert_eq!(failed_items(&ran), expected, "{}", ran.stdout);
    }
}

#[test]
fn what_is_not_checked_is_shown_as_skipped() {
    let workspace = Workspace::new(&pair("dist", "acme", "1.0", "open('ran', 'w'); 1 / 0"));
    let off = "release-set,version-mismatch";
    let ran = release(&workspace, &format!("--no-smoke --tag v2 --select {off} --ignore {off}"));
    let items = ran.expect(0, &[]).checklist();
    assert!(items.iter().all(|item| item.starts_with("skipped")), "{items:#?}");
}

#[test]
fn a_crossing_that_check_finds_too_is_one_finding() {
    let policy = "=== wheelgate.toml\n[[forbid]]\nfrom = ['acme']\nto = ['csv']\n";
    let workspace = Workspace::new(&(pair("dist", "acme", "1.0", "import csv") + policy));
    release(&workspace, "").expect(1, &["error forbidden-import csv acme.py:1"]);
}

#[test]
fn what_vanished_since_the_previous_release_is_listed() {
    let old = "=== old/acme-1.0-py3-none-any.whl\n--- acme.py\ndef kept(): ...\ndef lost(): ...
--- acme_extra.py\n--- ~/entry_points.txt\n[console_scripts]\nacme = acme:lost\n";
    let workspace = Workspace::new(&(pair("dist", "acme", "2.0", "def kept(): ...") + old));
    let ran = release(&workspace, "--no-smoke --previous old");
    ran.expect(0, &[]).says("these: acme, acme.lost, acme_extra");

    workspace.write("bad/acme-0.9-py3-none-any.whl", "");
    release(&workspace, "--previous bad").is_wrong_run("cannot read the previous");
    release(&workspace, "--previous absent").is_wrong_run("absent");
    release(&workspace, "--changelog absent").is_wrong_run("absent");
}

#[test]
fn the_policy_stands_for_flags_that_are_not_given() {
    let wheel = "=== acme-1.0-py3-none-any.whl\nRequires-Python:\nProvides-Extra: a\n--- acme.py\n";
    let with =
        |keys: &str| Workspace::new(&format!("{wheel}=== wheelgate.toml\n[release]\n{keys}"));
    let (extras, pythons) = (with("extras = ['b']"), with("pythons = ['./absent']"));
    release(&extras, "").is_wrong_run("has the extra `b`");
    release(&extras, "--ignore release-set,python-incompatible --extra a").expect(0, &[]);
    extras.smoke("").expect(0, &[]);
    pythons.run("release --offline").is_wrong_run("absent");

    let notes = with("changelog = 'docs/notes.txt'\n=== docs/notes.txt\n## 0.9\n");
    let mut from_below = notes.offline("release --no-smoke --ignore release-set ../dist");
    let ran = Ran::of(from_below.current_dir(notes.path("docs")));
    assert_eq!(failed_items(&ran), ["changelog"]);
}

#[test]
fn with_a_form_in_the_policy_the_tag_comes_from_git() {
    let policy = "=== wheelgate.toml\n[release]\ntag = 'v{version}'\n";
    let workspace = Workspace::new(&(pair("dist", "acme", "1.1", "") + policy));
    let git = |words: &str| {
        let mut git = std::process::Command::new("git");
        // A hook that runs the tests has these point to its own repository.
        git.env_clear().envs(
            std::env::vars_os().filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"GIT_")),
        );
        git.current_dir(workspace.path("")).env("GIT_CONFIG_GLOBAL", workspace.path("none"));
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]);
        assert!(git.args(words.split(' ')).status().unwrap().success(), "{words}");
    };
    let item = || release(&workspace, "--no-smoke").checklist().remove(2);
    git("init -q");
    assert_eq!(item(), "failed tag: the policy asks for a tag, and Git cannot tell it here");
    git("commit -q --allow-empty -m first");
    git("tag v1.0");
    assert_eq!(item(), "failed tag: the tag `v1.0` is for 1.0, and `acme` is at 1.1");
    git("commit -q --allow-empty -m second");
    git("tag nightly");
    assert_eq!(item(), "passed tag: no commit is tagged for 1.1 yet");
    git("tag -a -m release v1.1");
    assert_eq!(item(), "passed tag: `v1.1` is the version of `acme`");
    git("commit -q --allow-empty -m third");
    assert_eq!(item(), "failed tag: another commit has `v1.1`, the tag for this `acme`");
}

#[test]
fn checksums_are_written_only_on_a_pass() {
    let workspace = Workspace::new(&pair("dist", "acme", "1.0", ""));
    let read = |path: &str| std::fs::read(workspace.path(path)).unwrap();
    workspace.write("dist/SHA256SUMS", "earlier");
    assert_eq!(release(&workspace, "--no-smoke --checksums dist/SHA256SUMS --tag v2").code, 1);
    assert_eq!(read("dist/SHA256SUMS"), b"earlier");

    release(&workspace, "--no-smoke --checksums dist/SHA256SUMS").expect(0, &[]);
    let line = |name: &str| {
        let digest = sha2::Sha256::digest(read(&format!("dist/{name}")));
        format!("{}  {name}\n", digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
    };
    let expected = ["acme-1.0-py3-none-any.whl", "acme-1.0.tar.gz"].map(line).concat();
    assert_eq!(String::from_utf8(read("dist/SHA256SUMS")).unwrap(), expected);
    assert_eq!(workspace.path("dist").read_dir().unwrap().count(), 3);
}

#[test]
fn checksums_replace_nothing_but_a_plain_file() {
    let workspace = Workspace::new(&pair("dist", "acme", "1.0", ""));
    for path in ["dist", "dist/acme-1.0.tar.gz", "absent/SUMS"] {
        release(&workspace, &format!("--checksums {path}")).is_wrong_run(path);
    }
}
