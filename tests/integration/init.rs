//! `init`, and `check` under what it writes.

use crate::support::{Workspace, builder};

const FAMILY: &str = "\
=== acme_kernel-1.0-py3-none-any.whl
--- acme/kernel/__init__.py
=== acme_tools-1.0-py3-none-any.whl
--- acme/tools/__init__.py
--- _acme_speedups.py
";

const FLAWED: &str = "\
=== acme-1.0-py3-none-any.whl
--- acme/__init__.py
import yaml
--- benchmarks/run.py
--- ~/entry_points.txt
[console_scripts]
acme = acme.gone:main
=== acme-1.0.tar.gz
--- src/acme/__init__.py
import yaml
--- server/app.py
";

fn policy(workspace: &Workspace) -> String {
    std::fs::read_to_string(workspace.path("wheelgate.toml")).unwrap()
}

fn keys(workspace: &Workspace) -> String {
    let text = policy(workspace);
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.filter(|line| !line.starts_with("max-python")).flat_map(|line| [line, "\n"]).collect()
}

fn after(arguments: &str, text: &str) -> Workspace {
    let workspace = Workspace::new(text);
    let ran = workspace.run(arguments);
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);
    workspace
}

fn errors(workspace: &Workspace, paths: &str) -> Vec<String> {
    let findings = workspace.run(&format!("check --format json {paths}")).findings();
    findings.into_iter().filter(|finding| finding.starts_with("error")).collect()
}

/// Replaces the artifacts.
fn rebuild(workspace: &Workspace, text: &str) {
    std::fs::remove_dir_all(workspace.path("dist")).unwrap();
    builder::build(text, &workspace.path(""));
}

#[test]
fn it_pins_the_namespaces_the_owners_and_the_release() {
    let workspace = after("init", FAMILY);
    assert_eq!(
        keys(&workspace),
        r#"namespaces = ["acme"]
[release]
distributions = ["acme-kernel", "acme-tools"]
lockstep = true
[distribution.acme-kernel]
owns = ["acme.kernel"]
[distribution.acme-tools]
owns = ["_acme_speedups", "acme.tools"]
"#
    );
    assert!(policy(&workspace).contains("\nmax-python = \"3."));
    assert_eq!(workspace.run("check --strict").code, 0);
    rebuild(&workspace, &format!("{FAMILY}--- stray.py\n"));
    assert_eq!(errors(&workspace, ""), ["error subtree-ownership stray stray.py"]);
}

#[test]
fn files_that_are_no_modules_get_an_exception_beside_owns() {
    let text = format!("{FAMILY}--- acme/py.typed\n--- acme-hook.pth\n");
    let workspace = after("init", &text);
    assert_eq!(errors(&workspace, ""), [""; 0]);
    rebuild(&workspace, &format!("{text}--- stray.py\n"));
    assert_eq!(errors(&workspace, ""), ["error subtree-ownership stray stray.py"]);
}

#[test]
fn pins_neither_hide_an_error_nor_make_one() {
    let stray = FAMILY.replace("_acme_speedups.py", "acme/stray/__init__.py");
    let folder = "=== acme-1.0-py3-none-any.whl\n--- acme/__init__.py\n--- loose/module.py\n";
    let extends = "__path__ = __import__('pkgutil').extend_path(__path__, __name__)";
    let pkgutil = FAMILY.replace(".whl\n", &format!(".whl\n--- acme/__init__.py\n{extends}\n"));
    for (text, fails) in [(FLAWED, true), (&stray, true), (folder, false), (&pkgutil, false)] {
        let workspace = after("init", text);
        assert_eq!(errors(&workspace, ""), errors(&workspace, "--no-config"), "{text}");
        assert_eq!(errors(&workspace, "").is_empty(), !fails, "{text}");
    }
}

#[test]
fn a_baseline_passes_on_wheels_on_sdists_and_on_both_and_in_the_next_version() {
    let workspace = after("init --baseline", FLAWED);
    for text in [FLAWED, &FLAWED.replace("1.0", "1.1")] {
        rebuild(&workspace, text);
        for paths in ["dist", "dist/*.whl", "dist/*.tar.gz"] {
            assert_eq!(errors(&workspace, paths), [""; 0], "{paths}\n{}", policy(&workspace));
        }
    }
}

#[test]
fn an_error_that_takes_both_kinds_to_see_is_not_stale_with_one() {
    // Alone, the empty wheel passes for a metapackage.
    let text = "=== acme-1.0-py3-none-any.whl\nRequires-Dist: requests\n\
                === acme-1.0.tar.gz\nRequires-Dist: requests\n--- src/acme/__init__.py\nimport requests\n";
    let workspace = after("init --baseline", text);
    assert!(policy(&workspace).contains("optional = true"), "{}", policy(&workspace));
    for paths in ["dist", "dist/*.whl", "dist/*.tar.gz"] {
        assert_eq!(errors(&workspace, paths), [""; 0]);
    }
}

#[test]
fn a_baseline_fails_on_what_is_new_and_on_what_is_mended() {
    let workspace = after("init --baseline", FLAWED);
    for (old, new, expected) in [
        (
            "run.py\n",
            "run.py\n--- benchmarks/new.py\n",
            "leaked-content benchmarks benchmarks/new.py",
        ),
        ("import yaml\n", "import yaml, numpy\n", "undeclared-import numpy acme/__init__.py:1"),
        ("import yaml\n", "", "stale-exception undeclared-import wheelgate.toml"),
    ] {
        rebuild(&workspace, &FLAWED.replace(old, new));
        let errors = errors(&workspace, "dist/*.whl");
        assert!(errors.len() == 1 && errors[0].contains(expected), "{errors:?}");
    }
}

#[test]
fn a_member_name_is_not_a_pattern_or_toml() {
    let wheel = |names: &[&str]| {
        let members: String = names.iter().map(|name| format!("--- tests/{name}\n")).collect();
        format!("=== acme-1.0-py3-none-any.whl\n--- acme/__init__.py\n{members}")
    };
    let mut names = vec!["*.txt", "[ab].txt", "{a,b}.txt", "\"]#'.txt", "é\u{202e}.txt", "!.txt"];
    let workspace = after("init --baseline", &wheel(&names));
    assert_eq!(errors(&workspace, ""), [""; 0]);
    names.push("a.txt");
    rebuild(&workspace, &wheel(&names));
    assert_eq!(errors(&workspace, ""), ["error leaked-content tests tests/a.txt"]);
}

#[test]
fn a_strict_baseline_takes_warnings_too() {
    let text = "=== acme-1.0-py3-none-any.whl\n--- acme/__init__.py\n--- acme/.DS_Store\n";
    assert_eq!(after("init --baseline", text).run("check --strict").code, 1);
    assert_eq!(after("init --baseline --strict", text).run("check --strict").code, 0);
}

#[test]
fn a_policy_is_replaced_or_hidden_only_by_force() {
    for (file, text) in [
        ("wheelgate.toml", "not even TOML"),
        ("pyproject.toml", "[tool.wheelgate]\nnamespaces = []\n"),
    ] {
        let workspace = Workspace::new(FAMILY);
        workspace.write(file, text);
        let ran = workspace.run("init --baseline");
        assert!(ran.code == 2 && ran.stderr.contains("--force"), "{}", ran.stderr);
        assert_eq!(workspace.run("init --force --config pyproject.toml").code, 2);
        assert_eq!(std::fs::read_to_string(workspace.path(file)).unwrap(), text);
        assert_eq!(workspace.run("init --force").code, 0);
        assert!(policy(&workspace).contains("acme.kernel"));
    }
}

#[test]
fn a_baseline_is_appended_to_the_policy_in_force() {
    for (file, text) in [
        ("wheelgate.toml", "# mine\n[wheel]\nforbid = ['__init__.py']"),
        ("pyproject.toml", "[tool.wheelgate.wheel]\r\nforbid = ['__init__.py']\r\n[tool.ruff]\r\n"),
    ] {
        let workspace = Workspace::new(FLAWED);
        workspace.write(file, text);
        let appended = || {
            assert_eq!(workspace.run("init --baseline --append").code, 0);
            std::fs::read_to_string(workspace.path(file)).unwrap()
        };
        let once = appended();
        assert!(once.starts_with(text) && once.contains("the policy forbids"), "{once}");
        assert_eq!(errors(&workspace, ""), [""; 0]);
        assert_eq!(appended(), once);
    }
}

#[test]
fn nothing_is_written_for_an_artifact_that_cannot_be_read() {
    let workspace = Workspace::new(FAMILY);
    workspace.write("dist/torn-1.0-py3-none-any.whl", "PK");
    let ran = workspace.run("init --baseline");
    assert!(ran.code == 1 && ran.stdout.contains("invalid-archive"), "{}", ran.stdout);
    assert!(!workspace.path("wheelgate.toml").exists());
}

#[test]
fn a_baseline_never_lifts_a_size_budget() {
    let policy = "[rules]\noversized = 'error'\n[wheel]\nmax-size = '10 B'\n";
    let wheel = "=== acme-1.0-py3-none-any.whl\n--- acme.py\n";
    let workspace = Workspace::new(&format!("{wheel}=== wheelgate.toml\n{policy}"));
    assert_eq!(workspace.run("init --baseline --append").code, 1);
    assert_eq!(workspace.run("check").code, 1);
}

#[test]
fn one_baseline_adopts_a_tangle_and_still_refuses_a_new_circle() {
    let names = ["a", "b", "c", "d", "e"];
    let module = |name: &&str| {
        let others = names.iter().filter(|other| *other != name);
        format!(
            "--- acme/{name}.py\n{}",
            String::from_iter(others.map(|it| format!("import acme.{it}\n")))
        )
    };
    let modules = format!("--- acme/__init__.py\n{}", String::from_iter(names.iter().map(module)));
    let text = format!("=== acme-1.0.tar.gz\n{modules}=== acme-1.0-py3-none-any.whl\n{modules}");
    let acyclic = "=== wheelgate.toml\n[[acyclic]]\npackages = ['acme']\n";
    let workspace = after("init --baseline --append", &format!("{acyclic}{text}"));
    assert_eq!(policy(&workspace).matches("\nboundary = \"acme\"\nimporter = ").count(), 10);
    for paths in ["dist", "dist/*.whl", "dist/*.tar.gz"] {
        assert_eq!(errors(&workspace, paths), [""; 0]);
    }

    let grown =
        text.replace("acme/e.py\n", "acme/f.py\nimport acme.a\n--- acme/e.py\nimport acme.f\n");
    rebuild(&workspace, &grown);
    assert!(errors(&workspace, "")[0].contains("import-cycle"));
    assert_eq!(workspace.run("init --baseline --append").code, 0);
    assert_eq!(policy(&workspace).matches("# What was wrong").count(), 1);
}

#[test]
fn a_baseline_accepts_one_exact_import_in_one_boundary() {
    let wheel = "=== acme-1.0-py3-none-any.whl\n--- acme/__init__.py\n--- acme/lib/__init__.py\n\
                 --- acme/lib/secret.py\n--- acme/cli.py\nimport acme.lib\n";
    let forbid = "[[forbid]]\nfrom = ['acme.cli']\nto = ['acme.lib']\n";
    let workspace =
        after("init --baseline --append", &format!("=== wheelgate.toml\n{forbid}{wheel}"));
    let entry =
        "boundary = \"acme.cli -> acme.lib\"\nimporter = \"acme.cli\"\nimported = \"acme.lib\"\n";
    assert!(policy(&workspace).contains(entry), "{}", policy(&workspace));
    rebuild(&workspace, &format!("{wheel}import acme.lib.secret\n"));
    assert_eq!(errors(&workspace, ""), ["error forbidden-import acme.lib.secret acme/cli.py:2"]);
}

#[test]
fn a_private_project_is_not_released() {
    let private =
        "=== bench-1.0-py3-none-any.whl\nClassifier: Private :: Do Not Upload\n--- bench.py\n";
    let workspace = after("init", &format!("{FAMILY}{private}"));
    assert!(policy(&workspace).contains("distributions = [\"acme-kernel\", \"acme-tools\"]\n"));
    assert_eq!(errors(&workspace, ""), [""; 0]);
    let released = workspace.run("release --no-smoke --format json").findings();
    assert!(released.iter().any(|it| it.starts_with("error index-refusal")), "{released:?}");
    assert!(!policy(&after("init", private)).contains("[release]"));
}

#[test]
fn a_metapackage_owns_no_shared_namespace() {
    let extends = "__path__ = __import__('pkgutil').extend_path(__path__, __name__)";
    let part = "=== acme_cloud_db-1.0-py3-none-any.whl\n--- acme/cloud/db/__init__.py\n\
                === acme_cloud_mail-1.0-py3-none-any.whl\n--- acme/cloud/mail/__init__.py\n";
    for (name, file) in [
        ("acme", "acme/py.typed"),
        ("acme", "acme/__init__.py"),
        ("acme", "acme/cloud/py.typed"),
        ("acme_cloud", "acme/cloud/py.typed"),
        ("acme_cloud", "acme/cloud/__init__.py"),
        ("acme_cloud", &format!("acme/cloud/__init__.py\n{extends}")),
    ] {
        let meta =
            format!("=== {name}-1.0-py3-none-any.whl\nRequires-Dist: acme-cloud-db\n--- {file}\n");
        let written = policy(&after("init", &format!("{part}{meta}")));
        assert!(written.contains("owns = [\"acme.cloud.db\"]"), "{written}");
        for shared in ["owns = [\"acme\"]", "owns = [\"acme.cloud\"]"] {
            assert!(!written.contains(shared), "{name} {file}\n{written}");
        }
    }
}

#[test]
fn pruning_deletes_the_stale_entries_and_nothing_else() {
    let entry = |table: &str, subject: &str, more: &str| {
        format!(
            "[[{table}]]\nrule    = 'undeclared-import'\nsubject = '{subject}' # sic\nreason = 'x'\n{more}"
        )
    };
    for (file, prefix) in [("wheelgate.toml", ""), ("pyproject.toml", "tool.wheelgate.")] {
        let table = format!("{prefix}allow");
        let head = format!("# mine\n[{prefix}rules]\nstale-exception = 'off'\n\n");
        let kept =
            entry(&table, "yaml", "\n# rare\n") + &entry(&table, "winreg2", "optional = true\n");
        let workspace = Workspace::new(FLAWED);
        let (before, after) = (entry(&table, "numpy", "\n"), entry(&table, "torch", ""));
        workspace.write(file, format!("{head}{before}{kept}\n{after}"));
        for said in ["undeclared-import: 2 allow entries deleted", "has no stale allow entry"] {
            let ran = workspace.run("init --prune");
            assert!(ran.code == 0 && ran.stdout.contains(said), "{}{}", ran.stdout, ran.stderr);
            assert_eq!(
                std::fs::read_to_string(workspace.path(file)).unwrap(),
                format!("{head}{kept}")
            );
        }
    }

    let workspace = Workspace::new(FLAWED);
    assert_eq!(workspace.run("init --prune").code, 2);
    workspace.write(
        "pyproject.toml",
        format!("[tool.ruff]\n\n{}", entry("tool.wheelgate.allow", "torch", "")),
    );
    assert_eq!(workspace.run("init --prune").code, 0);
    let emptied = std::fs::read_to_string(workspace.path("pyproject.toml")).unwrap();
    assert_eq!(emptied, "[tool.ruff]\n\n[tool.wheelgate]\n");
}
