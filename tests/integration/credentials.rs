//! No credential is in any output.

use crate::support::{Ran, Workspace};

/// Every planted credential has this in it, in any case. A part that is left would show it too.
const MARK: &str = "qzq";
pub const TOKEN: &str = "Qzq1Qzq2Qzq3Qzq4Qzq5";
pub const FORMATS: [&str; 7] = ["text", "concise", "json", "github", "sarif", "junit", "markdown"];

/// `%URL` and `%TOKEN` are filled in. `%PAD` puts a credential where long lines are cut.
const ARTIFACTS: &str = "=== acme-1.0-py3-none-any.whl
Summary: ghp_%TOKEN
Author-email: %URL
License: %URL
Classifier: %URL
Requires-Python: %URL
Provides-Extra: %URL
Home-page: https://%TOKEN:@host.invalid/
Project-URL: %URL
Project-URL: A label that is too long for an index to take, %URL
Project-URL: %PAD, %URL
Requires-Dist: unused @ git+%URL
Requires-Dist: query @ https://host.invalid/q.zip?private_token=%TOKEN
Requires-Dist: invalid %URL
Requires-Dist: git+%URL
Requires-Dist: marked @ %URL ; %URL
Requires-Dist: extra @ %URL ; extra == 'nowhere'
Requires-Dist: %PAD @ %URL
Import-Name: %URL
--- acme/__init__.py
import yaml; yaml.login(password='%TOKEN')
import acme.gone  # %URL
import acme.long  # %PAD----------------------------------- %URL
import acme.api; key = \"ghp_%TOKEN\"
--- acme/api.py
import toml  # Authorization: Bearer %TOKEN
def connect(url='%URL', api_key='%TOKEN'): pass
--- acme/broken.py
token = '%TOKEN' +
--- acme/ghp_%TOKEN.orig
--- acme/.env
API_TOKEN=%TOKEN
--- acme.pth
import os; os.environ['API_TOKEN'] = '%TOKEN'
--- ~/entry_points.txt
[console_scripts]
acme = %URL
%URL
=== acme-1.0.tar.gz
Requires-Dist: other @ %URL
--- pyproject.toml
[build-system]
requires = ['backend @ %URL']
[project]
name = 'acme'
version = '1.0'
readme = '%URL'
dependencies = ['third @ %URL']
--- acme/__init__.py
import yaml  # %URL
=== old/acme-0.9-py3-none-any.whl
Requires-Dist: unused @ git+%URL/old
Requires-Dist: dropped @ %URL
--- acme/__init__.py
--- acme/api.py
def connect(url='%URL/old'): pass
";

fn planted(text: &str) -> String {
    let text = text.replace("%URL", "https://ci:%TOKEN@host.invalid/p");
    text.replace("%TOKEN", TOKEN).replace("%PAD", &"p".repeat(95))
}

#[track_caller]
fn assert_clean(what: &str, text: &str) {
    let leak = text.lines().find(|line| line.to_lowercase().contains(MARK));
    let around = |line: &str| {
        let at = line.to_lowercase().find(MARK).unwrap();
        line[line.floor_char_boundary(at.saturating_sub(150))..at + MARK.len()].to_owned()
    };
    assert_eq!(leak.map(around), None, "{what}");
}

/// Looks at both streams and at each file that a command may write.
#[track_caller]
pub fn run_clean(workspace: &Workspace, command: &mut std::process::Command) -> Ran {
    let ran = Ran::of(command.env("GITHUB_STEP_SUMMARY", workspace.path("summary")));
    let what = format!("{:?}", Vec::from_iter(command.get_args()));
    let files = ["summary", "report", "wheelgate.toml"].map(|name| workspace.path(name));
    let written = files.iter().filter_map(|file| std::fs::read_to_string(file).ok());
    for text in written.chain([ran.stdout.clone(), ran.stderr.clone()]) {
        assert_clean(&what, &text);
    }
    ran
}

#[test]
fn no_command_repeats_a_credential_from_an_artifact() {
    let workspace = Workspace::new(&planted(ARTIFACTS));
    let run = |words: &str| run_clean(&workspace, workspace.command().args(words.split(' ')));
    for format in FORMATS {
        for command in ["check --strict", "release --no-smoke --previous old"] {
            let ran = run(&format!("{command} --format {format}"));
            assert_eq!(ran.code, 1, "{}", ran.stderr);
            assert!(ran.stdout.contains("****") || ran.stdout.contains(r"\*\*\*\*"), "{format}");
            if matches!(format, "json" | "sarif") {
                ran.json();
            }
        }
    }
    for command in [
        "check --format sarif -o report",
        "inspect --all",
        "inspect",
        "inspect --files",
        "inspect --format json",
        "inspect --why yaml",
        "inspect --why toml --format json",
        "inspect --api",
        "inspect --api --format json",
        "inspect --graph dot",
        "inspect --graph mermaid",
        "inspect --html report",
        "diff old dist --all",
        "diff old dist --patch",
        "diff old dist --format markdown",
        "diff old dist --format json",
        "init --baseline --strict",
        "check",
    ] {
        let ran = run(command);
        assert!(ran.code < 2 && !ran.stdout.is_empty(), "{command}: {}", ran.stderr);
    }
}

#[test]
fn no_error_repeats_a_credential() {
    let workspace =
        Workspace::new(&planted("=== acme-1.0-py3-none-any.whl\n=== a.toml\nindex = '%URL"));
    for words in
        ["check --format %URL", "check --select %URL", "explain a %URL", "check --config a.toml"]
    {
        let ran = run_clean(&workspace, workspace.command().args(planted(words).split(' ')));
        ran.is_wrong_run("****");
    }
}

#[test]
fn a_baseline_never_accepts_a_secret() {
    for (rest, options) in [
        ("--- acme/.env\nAPI_KEY=f00ba4\n", ""),
        ("--- acme/.env\nDEBUG=1\n", "--strict"),
        ("Requires-Dist: a @ https://ci:f00ba4@host.invalid/a.zip\n", ""),
    ] {
        let workspace =
            Workspace::new(&format!("=== acme-1.0-py3-none-any.whl\n{rest}--- acme/__init__.py\n"));
        let ran = workspace.run(&format!("init --baseline {options}"));
        assert!(ran.code == 1 && ran.stderr.contains("secret"), "{}", ran.stderr);
        let check = workspace.run(&format!("check --format json {options}"));
        assert!(check.findings().iter().any(|it| it.contains("secret-file")), "{}", check.stdout);
    }
}
