use super::is_aside;
use crate::findings::Problem;
use crate::known::{self, Position, Role};
use crate::load::ReadPlan;
use crate::member::{Kind, components, file_name, parent};
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "junk-file",
    default: Level::Warning,
    summary: "Bytecode, caches, version control folders and editor files",
    explanation: "\
Files that tools leave in a working copy were swept into the artifact: bytecode, caches, virtual \
environments, version control folders, editor backups and the files of Finder and Explorer. In a \
wheel, CI configuration and editor settings count too. They make the artifact larger and \
irreproducible, and show that the build takes whatever lies in the folder.

What a project commits is normal in an sdist (`.github/`, `.gitignore`, `tox.ini`, `*.egg-info`). \
Project templates may hold CI configuration, and test data may hold backups and bytecode.

Build from a clean checkout, or exclude the files in the build configuration.",
    needs: ReadPlan::LISTING,
    check: Check::Each(check),
};

#[derive(Clone, Copy)]
enum Junk {
    /// Never shipped on purpose.
    Debris(&'static str),
    /// The same, but a test may need a specimen.
    Leftover(&'static str),
    /// Committed with the source, and of no use once installed.
    Configuration(&'static str),
}

const BYTECODE: &str = "compiled bytecode";
const CACHE: &str = "a tool's cache";
const DESKTOP: &str = "a file manager's metadata";
const BACKUP: &str = "left by an editor or a merge";
const CI: &str = "CI configuration";

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    for (member, content) in dist.artifact.files() {
        let path = member.path.as_str();
        let mut folders =
            components(parent(path)).filter_map(|name| Some((name, junk_folder(name)?)));
        let Some((name, junk)) = folders.next().or_else(|| junk_file(file_name(path))) else {
            continue;
        };
        let what = match junk {
            Junk::Debris(what) => what,
            Junk::Leftover(what) if !is_aside(dist, path) => what,
            Junk::Configuration(what) if dist.kind() == Kind::Wheel && !is_template(dist, path) => {
                what
            }
            _ => continue,
        };
        if content.secret.is_none() && !is_leaked(dist, path) {
            let problem = Problem::new(name, format!("`{name}` is {what}")).member(path);
            report.add(problem.help(format!("exclude `{name}` in the build configuration")));
        }
    }
}

/// `leaked-content` reports the whole folder.
fn is_leaked(dist: &Distribution, path: &str) -> bool {
    let is_leak = |(top, _): (&str, &str)| {
        top.starts_with('.') && Position::TOP_FOLDER.is_for_development(top)
    };
    dist.kind() == Kind::Wheel && path.split_once('/').is_some_and(is_leak)
}

fn is_template(dist: &Distribution, path: &str) -> bool {
    is_aside(dist, path) || known::role_of_member(dist.name(), path) == Role::Template
}

fn junk_folder(name: &str) -> Option<Junk> {
    Some(match name {
        "__pycache__" => Junk::Debris(BYTECODE),
        ".mypy_cache" | ".pytest_cache" | ".ruff_cache" | ".hypothesis" | ".pytype"
        | ".ipynb_checkpoints" => Junk::Debris(CACHE),
        "__MACOSX" => Junk::Debris(DESKTOP),
        ".git" | ".hg" | ".svn" | ".bzr" | ".jj" => Junk::Leftover("a version control folder"),
        ".venv" | ".tox" | ".nox" | ".eggs" | ".pixi" => Junk::Leftover("a local environment"),
        ".idea" | ".vs" => Junk::Leftover("an editor's settings"),
        ".vscode" | ".devcontainer" => Junk::Configuration("an editor's settings"),
        ".github" | ".gitlab" | ".circleci" | ".buildkite" | ".appveyor" | ".azure-pipelines"
        | ".binder" => Junk::Configuration(CI),
        _ => return None,
    })
}

/// The name or pattern that the file answers to, and what it is.
fn junk_file(name: &str) -> Option<(&str, Junk)> {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    Some(match (stem, extension) {
        ("", "DS_Store") | ("Thumbs", "db") | ("desktop" | "Desktop", "ini") => {
            (name, Junk::Debris(DESKTOP))
        }
        _ if name.starts_with("._") => ("._*", Junk::Leftover(DESKTOP)),
        ("", "coverage") => (name, Junk::Leftover(CACHE)),
        (_, "pyc") => ("*.pyc", Junk::Leftover(BYTECODE)),
        (_, "pyo") => ("*.pyo", Junk::Leftover(BYTECODE)),
        // Cargo puts one in every crate that it packages or vendors.
        ("Cargo.toml" | "pyproject.toml", "orig") => return None,
        (_, "orig") => ("*.orig", Junk::Leftover(BACKUP)),
        (_, "rej") => ("*.rej", Junk::Leftover(BACKUP)),
        (_, "bak") => ("*.bak", Junk::Leftover(BACKUP)),
        (_, "swp" | "swo") => ("*.sw[op]", Junk::Leftover(BACKUP)),
        _ if name.ends_with('~') => ("*~", Junk::Leftover(BACKUP)),
        _ if name.starts_with(".#") => (".#*", Junk::Leftover(BACKUP)),
        _ if name.starts_with('#') && name.ends_with('#') => ("#*#", Junk::Leftover(BACKUP)),
        (
            ".travis" | ".gitlab-ci" | ".cirrus" | ".appveyor" | "appveyor" | "azure-pipelines"
            | ".codecov" | "codecov" | ".readthedocs" | ".pre-commit-config",
            "yml" | "yaml",
        ) => (name, Junk::Configuration(CI)),
        _ => return None,
    })
}
