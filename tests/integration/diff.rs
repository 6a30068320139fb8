//! `wheelgate diff`, and the comparison of public APIs.

use crate::support::Workspace;
use serde_json::{Value, json};

const RELEASES: &str = "\
=== old/acme-1.0-py2.py3-none-any.whl
Requires-Dist: requests>=2
Requires-Dist: six
Requires-Dist: Typing_Extensions (>=4)
Provides-Extra: fast
Requires-Dist: ujson; extra == 'fast'
--- acme/__init__.py
import six
__all__ = ['load', 'dump']
def load(): pass
def dump(): pass
--- acme/legacy.py
--- acme/same.py
--- acme/data.txt
one
--- ~/entry_points.txt
[console_scripts]
acme = acme:load
=== new/acme-2.0-py3-none-any.whl
Requires-Python: >=3.10
Requires-Dist: requests>=2.30
Requires-Dist: PyYAML
Requires-Dist: typing-extensions>=4
Provides-Extra: pretty
Requires-Dist: rich; extra == 'pretty'
--- acme/__init__.py
import yaml, attr
__all__ = ['load', 'parse']
def load(): import rich
def parse(): pass
--- acme/same.py
--- acme/data.txt
two
--- acme.pth
import acme
--- ~/entry_points.txt
[console_scripts]
acme = acme:parse
";

/// Without the lines that depend on the compressor or the platform.
fn report(text: &str, arguments: &str) -> String {
    let stdout = Workspace::new(text).run(&format!("diff old new {arguments}")).stdout;
    let varies = |line: &&str| {
        ["old: ", "new: ", "size: "]
            .iter()
            .any(|start| line.trim_start_matches("- ").starts_with(start))
    };
    stdout.lines().filter(|line| !varies(line)).collect::<Vec<_>>().join("\n")
}

fn json(text: &str) -> Value {
    Workspace::new(text).run("diff old new --format json").json()
}

/// How the API changes between two wheels with these members.
fn api(old: &str, new: &str) -> Value {
    let wheel = |side, members| {
        format!("=== {side}/acme-1.0-py3-none-any.whl\n--- acme/__init__.py\n{members}\n")
    };
    json(&(wheel("old", old) + &wheel("new", new)))["comparisons"][0]["api"].take()
}

#[test]
fn text_has_every_sort_of_change() {
    insta::assert_snapshot!(report(RELEASES, ""), @r"
    acme 1.0 → 2.0

    Requires-Python  1 changed
      ~ >=3.9  → >=3.10

    Tags  1 removed
      - py2-none-any

    Requirements  1 removed, 1 added, 1 changed
      - six
      + PyYAML
      ~ requests>=2  → requests>=2.30

    Third-party modules that run on import  1 removed, 2 added
      - six
      + attr  acme/__init__.py:1, no requirement provides it
      + yaml  acme/__init__.py:1, from pyyaml

    Start-up  1 added
      + acme.pth: import acme

    Entry points  1 changed
      ~ [console_scripts] acme = acme:load  → [console_scripts] acme = acme:parse

    Extras  1 removed, 1 added
      - fast
      + pretty

    Requirements of extras  1 removed, 1 added
      - ujson; extra == 'fast'
      + rich; extra == 'pretty'

    Public API  2 removed, 1 added
      - acme.dump
      - acme.legacy
      + acme.parse

    Files  1 removed, 1 added, 6 changed
      - acme/legacy.py  0 B
      + acme.pth  12 B
      ~ *.dist-info/WHEEL             86 B (-18 B)
      ~ acme/__init__.py              88 B (+16 B)
      ~ *.dist-info/METADATA          220 B (+7 B)
      ~ *.dist-info/RECORD            547 B (-6 B)
      ~ *.dist-info/entry_points.txt  36 B (+1 B)
      ~ acme/data.txt                 4 B (same size)
    ");
}

#[test]
fn markdown_has_the_same() {
    let markdown = report(RELEASES, "--format markdown --fail-on removed-api");
    for line in [
        "## acme 1.0 → 2.0",
        "### Public API: 2 removed, 1 added",
        "- changed `requests>=2` → `requests>=2.30`",
        "- removed `acme/legacy.py`: 0 B",
        "**failed**: removed-api: `acme.dump` and `acme.legacy`",
    ] {
        assert!(markdown.lines().any(|other| other == line), "{line}\n{markdown}");
    }
}

#[test]
fn json_has_the_same() {
    let comparison = &json(RELEASES)["comparisons"][0];
    assert_eq!(
        comparison["requirements"],
        json!([
            {"name": "pyyaml", "old": null, "new": "PyYAML"},
            {"name": "requests", "old": "requests>=2", "new": "requests>=2.30"},
            {"name": "six", "old": "six", "new": null},
        ])
    );
    assert_eq!(
        comparison["files"]["added"],
        json!([{"path": "acme.pth", "old_size": null, "new_size": 12}])
    );
    assert_eq!(comparison["files"]["unchanged"], 1);
}

#[test]
fn a_gate_does_not_pass_changed_code_that_does_not_parse() {
    let workspace = Workspace::new(
        "=== old/acme-1-py3-none-any.whl\n--- acme/__init__.py\ndef run(): pass\n\
         === new/acme-2-py3-none-any.whl\n--- acme/__init__.py\nimport yaml\ndef (\n",
    );
    for (gate, code) in [("removed-api", 1), ("new-import", 1), ("new-requirement", 0)] {
        let ran = workspace.run(&format!("diff old new --fail-on {gate}"));
        assert_eq!(
            (ran.code, ran.stdout.contains("cannot be checked")),
            (code, code == 1),
            "{gate}"
        );
        assert_eq!(workspace.run(&format!("diff new new --fail-on {gate}")).code, 0, "{gate}");
    }
}

#[test]
fn only_a_gate_makes_a_change_fail() {
    let workspace = Workspace::new(RELEASES);
    for format in ["text", "markdown", "json"] {
        let code =
            |arguments: &str| workspace.run(&format!("diff {arguments} --format {format}")).code;
        assert_eq!(code("old new"), 0);
        for gate in ["removed-api", "new-import", "new-requirement"] {
            assert_eq!(code(&format!("old new --fail-on {gate}")), 1, "{gate}");
            assert_eq!(code(&format!("new new --fail-on {gate}")), 0, "{gate}");
        }
    }
    assert_eq!(workspace.run("diff old new --fail-on lost-extra").code, 1);
    assert!(workspace.run("diff new new").stdout.contains("No differences."));
}

#[test]
fn a_wider_marker_or_an_implied_extra_is_a_new_requirement() {
    let extra = "Provides-Extra: e\nRequires-Dist: rich; extra == 'e'\n";
    let workspace = Workspace::new(&format!(
        "=== old/acme-1.0-py3-none-any.whl\n{extra}Requires-Dist: colorama; os_name == 'nt'\n\
         === new/acme-2.0-py3-none-any.whl\n{extra}Requires-Dist: colorama\nRequires-Dist: acme[e]\n"
    ));
    let new_projects = |arguments| {
        workspace.run(&format!("diff {arguments} --format json")).json()["comparisons"][0]["new_projects"].clone()
    };
    assert_eq!(new_projects("old new"), json!(["colorama", "rich"]));
    assert_eq!(new_projects("new old"), json!([]));
}

#[test]
fn a_name_that_is_gone_is_removed() {
    for (old, new, removed) in [
        ("def a(): pass", "", "acme.a"),
        ("from ._b import *\n--- acme/_b.py\na = 1", "from ._b import *\n--- acme/_b.py", "acme.a"),
        ("from ._b import a\n--- acme/_b.py\na = 1", "--- acme/_b.py\na = 1", "acme.a"),
        ("--- acme/b/__init__.py\na = 1\n--- acme/b/c.py", "", "acme.b"),
        ("__all__ = ['a']\na = 1", "__all__ = ['a']", "acme.a"),
        ("--- acme/test/__init__.py\n__all__ = ['a']\na = 1", "", "acme.test"),
    ] {
        assert_eq!(api(old, new)["removed"], json!([removed]), "{old}");
    }
}

#[test]
fn a_name_that_can_still_be_imported_is_not_removed() {
    for (old, new) in [
        ("def a(): pass", "from ._b import a\n--- acme/_b.py\ndef a(): pass"),
        ("def a(): pass", "from other import a"),
        ("if __name__ == '__main__':\n    a = 1", ""),
        ("def a(): pass", "from other import *"),
        ("--- acme/b.py\na = 1", "--- acme/b/__init__.py\na = 1"),
        ("--- acme/b.py\na = 1", "--- acme/b.abi3.so"),
        ("--- acme/b.py", "import sys\nsys.modules['acme.b'] = sys"),
        ("import os\n_a = 1\n--- acme/_b.py\na = 1\n--- acme/tests/test_a.py", ""),
    ] {
        assert_eq!(api(old, new)["removed"], json!([]), "{old} -> {new}");
    }
}

#[test]
fn a_name_that_may_be_made_at_run_time_is_unlisted() {
    let changes = api("def a(): pass", "def __getattr__(name): pass");
    assert_eq!(changes, json!({"removed": [], "unlisted": ["acme.a"], "added": [], "breaks": []}));
}

#[test]
fn a_package_that_becomes_a_namespace_is_not_removed() {
    let text = "\
=== old/acme_kernel-1.0-py3-none-any.whl
--- acme/__init__.py
VERSION = 1
--- acme/kernel/__init__.py
=== new/acme_kernel-2.0-py3-none-any.whl
--- acme/kernel/__init__.py
";
    assert_eq!(json(text)["comparisons"][0]["api"]["removed"], json!(["acme.VERSION"]));
}

#[test]
fn folders_are_paired_by_project_kind_and_platform() {
    let old = [
        "a-1-cp311-cp311-manylinux2014_x86_64.whl",
        "a-1-cp312-cp312-manylinux2014_x86_64.whl",
        "a-1-cp312-cp312-win32.whl",
        "a-1.tar.gz",
        "b-1-py3-none-any.whl",
    ];
    let new = [
        "a-2-cp312-cp312-manylinux_2_28_aarch64.whl",
        "a-2-cp312-cp312-manylinux_2_28_x86_64.whl",
        "a-2-cp313-cp313-manylinux_2_28_x86_64.whl",
        "a-2.tar.gz",
    ];
    let files = old
        .iter()
        .map(|name| format!("=== old/{name}\n"))
        .chain(new.iter().map(|name| format!("=== new/{name}\n")));
    let workspace = Workspace::new(&files.collect::<String>());
    let ran = workspace.run("diff old new --format json --fail-on removed-api");
    let diff = ran.json();
    let name = |side: &Value| side["path"].as_str().unwrap()["old/".len()..].to_owned();
    let names =
        |list: &Value| -> Vec<String> { list.as_array().unwrap().iter().map(name).collect() };
    let pairs = diff["comparisons"].as_array().unwrap().iter();
    let pairs: Vec<_> = pairs.map(|pair| [name(&pair["old"]), name(&pair["new"])]).collect();
    assert_eq!(pairs, [[old[1], new[1]], [old[0], new[2]], [old[3], new[3]]]);
    assert_eq!(names(&diff["removed"]), [old[2], old[4]]);
    assert_eq!(names(&diff["added"]), [new[0]]);
    assert_eq!((ran.code, &diff["removed_projects"]), (1, &json!(["b"])));
}

#[test]
fn two_builds_of_one_version_are_kept_apart() {
    let build = |side: &str, more: &str| {
        ["-py3-none-any.whl", ".tar.gz"]
            .map(|ending| format!("=== {side}/acme-1.0{ending}\n--- acme/__init__.py\n{more}"))
            .concat()
    };
    let text = build("old", "--- acme/gone.py\n") + &build("new", "");
    let diff = json(&text);
    for pair in [0, 1] {
        assert_eq!(diff["comparisons"][pair]["api"]["removed"], json!(["acme.gone"]));
    }
    assert!(report(&text, "").contains("As above: Public API."));
}

#[test]
fn a_wheel_and_an_sdist_are_compared_by_what_they_install() {
    let text = "\
=== old/acme-1.0-py3-none-any.whl
--- acme/__init__.py
--- acme/data.txt
=== new/acme-1.0.tar.gz
--- src/acme/__init__.py
--- README.md
";
    let removed = json!([{"path": "acme/data.txt", "old_size": 0, "new_size": null}]);
    let files = json!({"added": [], "removed": removed, "changed": [], "unchanged": 1});
    assert_eq!(json(text)["comparisons"][0]["files"], files);
}

#[test]
fn long_lists_are_cut_unless_all_is_asked_for() {
    let files: String = (0..30).map(|n| format!("--- acme/{n}.txt\n")).collect();
    let text =
        format!("=== old/acme-1.0-py3-none-any.whl\n=== new/acme-1.0-py3-none-any.whl\n{files}");
    assert!(report(&text, "").contains("and 18 more"));
    assert_eq!(report(&text, "--all").matches("+ acme/").count(), 30);
}

#[test]
fn a_reviewer_sees_the_origin_and_the_changed_lines() {
    let side = |folder, licence, last: &str| {
        format!(
            "=== {folder}/acme-1.0-py3-none-any.whl\nLicense: {licence}\nAuthor: A\n\
             --- acme.py\na = 1\n{last}\n--- acme.bin (hex)\n00{:02x}\n",
            last.len()
        )
    };
    let text = side("old", "MIT", "b = 2") + &side("new", "BUSL", "# ```\x1b");
    let shown = report(&text, "--patch --fail-on changed-origin");
    for part in [
        "~ License: MIT  → License: BUSL",
        "=== acme.py\n@@ -1,2 +1,2 @@\n a = 1\n-b = 2\n+# ```\\u{1b}",
        "=== acme.bin\nnot shown: it is not text",
        "failed: changed-origin: `License`",
    ] {
        assert!(shown.contains(part), "{part}\n{shown}");
    }
    assert!(report(&text, "--patch --format markdown").contains("````diff\n@@"));
    assert!(!report(&text, "").contains("@@"));
}

#[test]
fn a_damaged_archive_is_not_compared() {
    let workspace = Workspace::new(RELEASES);
    workspace.write("new/acme-2.0-py3-none-any.whl", "not a zip");
    let ran = workspace.run("diff old new");
    assert_eq!((ran.code, ran.stdout.as_str()), (1, ""));
    assert!(ran.stderr.contains("acme-2.0"), "{}", ran.stderr);
}

#[test]
fn two_versions_on_one_side_are_a_wrong_run() {
    let ran = Workspace::new(RELEASES).run("diff . new");
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("two versions of one project"), "{}", ran.stderr);
}

#[test]
fn an_artifacts_text_stays_text() {
    let text = "\
=== old/acme-1.0-py3-none-any.whl
=== new/acme-1.0-py3-none-any.whl
--- acme/a`<img src=x>[b](c)\u{9b}.txt
--- a.pth
import os # \x1b]0;x\x07
";
    let markdown = report(text, "--format markdown");
    assert!(
        markdown.contains(r"- added `acme/a`&lt;img src=x&gt;\[b\](c)\\u{9b}.txt\`: 0 B"),
        "{markdown}"
    );
    for format in ["text", "markdown", "json"] {
        let report = report(text, &format!("--color always --format {format}"));
        assert!(report.contains("a.pth") && !report.contains(['\x07', '\u{9b}']), "{report:?}");
    }
}
