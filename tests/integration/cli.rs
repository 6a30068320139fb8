//! The command line's manners.

use std::fs;

use crate::support::{Ran, Workspace};

const CLEAN: &str = "=== acme-1.0-py3-none-any.whl\n--- acme/__init__.py\n";
const BROKEN: &str = "=== acme-1.0-py3-none-any.whl\n--- acme/__init__.py\nimport yaml\n";

#[test]
fn output_takes_the_report_and_the_terminal_keeps_the_text() {
    let workspace = Workspace::new(BROKEN);
    workspace.write("report", "an older and much longer report ".repeat(100));
    for format in ["json", "text"] {
        let ran = workspace.run(&format!("check --format {format} --output report --color always"));
        assert_eq!(ran.stdout, workspace.run("check --color always").stdout);
        let saved = fs::read_to_string(workspace.path("report")).unwrap();
        assert_eq!(saved, workspace.run(&format!("check --format {format}")).stdout);
    }
    assert_eq!(workspace.run("check --format json --output -").json()["summary"]["errors"], 1);
}

#[test]
fn a_report_that_cannot_be_saved_is_no_pass_and_loses_nothing() {
    let workspace = Workspace::new(&format!("{CLEAN}=== wheelgate.toml\n# mine\n"));
    for path in ["missing/report", "dist", "dist/acme-1.0-py3-none-any.whl", "./wheelgate.toml"] {
        let ran = workspace.run(&format!("check --format json --output {path}"));
        assert_eq!(ran.code, 2, "{path}");
        assert!(ran.stderr.starts_with(&format!("error: cannot write the report to {path}: ")));
        assert_eq!(workspace.run("check").code, 0);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_no_pass() {
    let workspace = Workspace::new(CLEAN);
    let full = || fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    assert_eq!(workspace.run("check --output /dev/full").code, 2);
    assert_eq!(Ran::of(workspace.command().arg("check").stdout(full())).code, 2);
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_midway_leaves_the_old_report() {
    let workspace = Workspace::new(CLEAN);
    workspace.write("out/report", "old");
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" check --format sarif --output out/report";
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(workspace.path("")).args(["-c", script, env!("CARGO_BIN_EXE_wheelgate")]);
    assert_eq!(Ran::of(&mut shell).code, 2);
    assert_eq!(fs::read_to_string(workspace.path("out/report")).unwrap(), "old");
    assert_eq!(fs::read_dir(workspace.path("out")).unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn output_keeps_a_link_and_a_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let workspace = Workspace::new(&format!("{CLEAN}=== real\n"));
    fs::set_permissions(workspace.path("real"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real", workspace.path("link")).unwrap();
    assert_eq!(workspace.run("check --output link").code, 0);
    assert!(fs::read_to_string(workspace.path("real")).unwrap().starts_with("passed"));
    assert_eq!(fs::metadata(workspace.path("real")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_closed_pipe_is_silent_and_keeps_the_verdict() {
    for (text, code) in [(CLEAN, 0), (BROKEN, 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(Workspace::new(text).command().arg("check").stdout(writer));
        assert_eq!((ran.code, &*ran.stderr), (code, ""));
    }
}

#[test]
fn colour_is_for_those_who_ask() {
    let workspace = Workspace::new(BROKEN);
    for (choice, variables, is_coloured) in [
        ("auto", &[][..], false),
        ("auto", &["CLICOLOR_FORCE"], true),
        ("auto", &["CLICOLOR_FORCE", "NO_COLOR"], false),
        ("always", &["NO_COLOR"], true),
        ("never", &["CLICOLOR_FORCE"], false),
    ] {
        let mut command = workspace.command();
        command.args(["check", "--color", choice]).envs(variables.iter().map(|name| (name, "1")));
        let ran = Ran::of(command.env("TERM", "xterm"));
        assert_eq!(ran.stdout.contains('\x1b'), is_coloured, "{choice} {variables:?}");
    }
}

#[test]
fn quiet_hides_only_the_text_of_a_pass() {
    let (clean, broken) = (Workspace::new(CLEAN), Workspace::new(BROKEN));
    assert_eq!(clean.run("check --quiet").stdout, "");
    assert_eq!(clean.run("-q check --format json").json()["summary"]["errors"], 0);
    assert_eq!(broken.run("check --quiet").stdout, broken.run("check").stdout);
}

#[test]
fn patterns_are_expanded() {
    let workspace = Workspace::new(&format!("{CLEAN}=== other-1.0.tar.gz\n--- other.py\n"));
    let report = workspace.run("check dist/*.whl --format json").json();
    assert_eq!(report["artifacts"].as_array().unwrap().len(), 1);
    let ran = workspace.run("check dist/*.egg");
    assert_eq!((ran.code, &*ran.stderr), (2, "error: no file matches dist/*.egg\n"));
}

#[test]
fn a_source_folder_is_to_be_built_first() {
    let workspace = Workspace::new("=== pyproject.toml\n=== src/acme/__init__.py\n");
    for arguments in ["check", "check .", "check pyproject.toml", "check src/acme", "init"] {
        let ran = workspace.run(arguments);
        assert_eq!(ran.code, 2);
        assert!(ran.stderr.contains("build first"), "{arguments}: {}", ran.stderr);
    }
}

#[test]
fn help_has_examples_and_every_shell_has_completions() {
    let workspace = Workspace::new("");
    for command in ["", "check", "init", "explain", "completions"] {
        let help = workspace.run(&format!("{command} --help")).stdout;
        assert!(help.contains("Examples:\n"), "{help}");
    }
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = workspace.run(&format!("completions {shell}")).stdout;
        assert!(script.contains("find-links"), "{shell}");
    }
    assert!(workspace.run("completions bash").stdout.contains("undeclared-import"));
}

#[test]
fn a_misspelt_rule_gets_the_nearest_name() {
    let ran = Workspace::new(CLEAN).run("check --select undeclared-imports");
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("did you mean `undeclared-import`?"));
}
