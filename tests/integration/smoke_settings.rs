//! Which of the user's settings and variables reach an installer, and the code that it installs.
//! Each test writes them for uv and for pip, and `ci/smoke` runs it with both.

use std::process::Command;

use crate::credentials::{FORMATS, TOKEN, run_clean};
use crate::support::index::{LocalIndex, Response};
use crate::support::smoke::BACKEND;
use crate::support::{Ran, Workspace};

const ACME: &str = "=== acme-1.0-py3-none-any.whl\nRequires-Python:\n";

/// An index in a folder, with one release of one project.
fn published(index: &str, project: &str, version: &str, rest: &str) -> String {
    let file = format!("{project}-{version}-py3-none-any.whl");
    format!(
        "=== {index}/{project}/index.html
<!DOCTYPE html><a href='{file}' data-upload-time='2020-06-01T00:00:00Z'>{file}</a>
=== {index}/{project}/{file}\nRequires-Python:\n{rest}\n"
    )
}

fn url(workspace: &Workspace, folder: &str) -> String {
    url::Url::from_file_path(workspace.path(folder)).unwrap().into()
}

fn has_uv() -> bool {
    which::which("uv").is_ok()
}

/// Makes the folder `public` the user's index, with more settings of theirs.
fn configure(workspace: &Workspace, for_uv: &str, for_pip: &str) {
    let index = url(workspace, "public");
    workspace.write("config/uv/uv.toml", format!("index-url = '{index}'\n{for_uv}"));
    workspace.write(
        "pip.conf",
        format!("[global]\nindex-url = {index}\nextra-index-url = {index}\n{for_pip}"),
    );
}

/// `smoke`, with none of this machine's settings.
fn online(workspace: &Workspace, options: &str) -> Command {
    online_as("smoke", workspace, options)
}

fn online_as(name: &str, workspace: &Workspace, options: &str) -> Command {
    let mut command = workspace.command();
    for (name, _) in std::env::vars() {
        if name.starts_with("PIP_")
            || name.starts_with("UV_")
            || name.to_lowercase().ends_with("_proxy")
        {
            command.env_remove(name);
        }
    }
    for (name, path) in [
        ("XDG_CONFIG_HOME", "config"),
        ("PIP_CONFIG_FILE", "pip.conf"),
        ("UV_CACHE_DIR", "cache"),
        ("PIP_CACHE_DIR", "cache"),
    ] {
        command.env(name, workspace.path(path));
    }
    let format = ["--format", "json"].into_iter().filter(|_| !options.contains("--format"));
    command.env("UV_NO_SYSTEM_CONFIG", "1").arg(name).args(format).args(options.split_whitespace());
    command
}

#[test]
fn a_good_release_passes_whatever_else_is_set_and_the_users_folder_is_left_alone() {
    let project =
        "[tool.uv]\nconstraint-dependencies = ['dep<1']\nno-build-isolation-package = ['acme']
[tool.uv.pip]\ntarget = 'vendor'\nrequire-hashes = true\nall-extras = true\n";
    let workspace = Workspace::new(&format!(
        "{ACME}Requires-Dist: dep\n--- acme.py\nimport dep\n{}=== vendor/acme.py\nmine
=== acme-1.0.tar.gz\nRequires-Python:\nRequires-Dist: dep\n--- src/acme.py\nimport dep
{BACKEND}import importlib.util; assert importlib.util.find_spec('dep') is None
=== pyproject.toml\n{project}",
        published("public", "dep", "1.0", "--- dep.py")
    ));
    configure(
        &workspace,
        "pip.prefix = 'prefix'",
        "target = vendor\nupgrade = yes\nrequire-hashes = yes",
    );
    Ran::of(online(&workspace, "").env("PIP_PREFIX", "prefix")).expect(0, &[]);
    assert_eq!(std::fs::read_to_string(workspace.path("vendor/acme.py")).unwrap(), "mine\n");
    assert_eq!(workspace.path("vendor").read_dir().unwrap().count(), 1);
    assert!(!workspace.path("prefix").exists());
}

#[test]
fn no_setting_passes_a_release_that_cannot_be_installed() {
    let overrides = "override-dependencies = ['dep==1']\nextra-build-dependencies.built = ['dep']\npip.no-deps = true\n";
    let workspace = Workspace::new(&format!(
        "{ACME}Requires-Dist: dep>=2\n--- acme.py
=== late-1.0-py3-none-any.whl\nRequires-Python:\nRequires-Dist: future\n--- late.py
=== built-1.0.tar.gz\nRequires-Python:\n--- src/built.py\n{BACKEND}import dep
{}{}=== other/pyproject.toml\n[tool.uv]\n{overrides}",
        published("public", "dep", "1.0", "--- dep.py"),
        published("public", "future", "1.0", "").replace("Python:", "Python: >=4"),
    ));
    configure(&workspace, overrides, "no-deps = yes");
    let mut expected =
        vec!["error smoke-failure acme", "error smoke-failure built", "error smoke-failure late"];
    let mut command = online(&workspace, "");
    command.envs([("PIP_IGNORE_REQUIRES_PYTHON", "1"), ("UV_PROJECT", "other")]);
    Ran::of(&mut command).expect(1, &expected);
    if has_uv() {
        expected.truncate(1);
        let mut command = online(&workspace, "dist/acme-1.0-py3-none-any.whl");
        Ran::of(command.env("UV_CONFIG_FILE", "config/uv/uv.toml")).expect(1, &expected);
    }
}

#[test]
fn relative_paths_and_exclude_newer_outlive_a_constraint() {
    let workspace = Workspace::new(&format!(
        "{ACME}Requires-Dist: near\n--- acme.py\n=== links/near-1.0-py3-none-any.whl\nRequires-Python:
=== tools/tool-1.0-py3-none-any.whl\nRequires-Python:\n{}
=== pyproject.toml\n[tool.uv]\nconstraint-dependencies = ['other<1']\nexclude-newer = '2020-01-01'\n",
        published("public", "recent", "1.0", "")
    ));
    configure(&workspace, "", "");
    let with = |requirement: &str| {
        let mut command = online(&workspace, &format!("--with {requirement} -- python -c 0"));
        Ran::of(command.envs([("UV_FIND_LINKS", "links"), ("PIP_FIND_LINKS", "links")]))
    };
    with("./tools/tool-1.0-py3-none-any.whl").expect(0, &[]);
    if has_uv() {
        with("recent").expect(1, &["error smoke-failure acme"]).says("exclude-newer");
    }
}

#[test]
fn a_project_that_is_pinned_to_an_index_comes_from_no_other() {
    let workspace = Workspace::new(&format!(
        "{ACME}Requires-Dist: mid\n--- acme.py\nimport priv, importlib.util\nassert not importlib.util.find_spec('idle')
=== maker-1.0.tar.gz\nRequires-Python:\n--- src/maker.py\n{}import priv\n{}{}{}{}
=== pyproject.toml\n[tool.uv]\nsources = {{ priv.index = 'corp', idle.index = 'corp' }}
index = [{{ name = 'corp', url = './corp', explicit = true }}]\n",
        BACKEND.replace("requires = []", "requires = ['priv']"),
        published("public", "mid", "1.0", "Requires-Dist: priv>=1"),
        published("public", "priv", "1.0", "--- priv.py\nraise SystemExit('the impostor ran')"),
        published("corp", "priv", "2.0", "--- priv.py"),
        published("corp", "idle", "1.0", "--- idle.py"),
    ));
    configure(&workspace, "", "");
    if !has_uv() {
        for artifact in ["dist/acme-1.0-py3-none-any.whl", "dist/maker-1.0.tar.gz"] {
            Ran::of(&mut online(&workspace, artifact))
                .is_wrong_run("an index that pip does not use");
        }
    }
    Ran::of(online(&workspace, "").env("PIP_EXTRA_INDEX_URL", url(&workspace, "corp")))
        .expect(0, &[]);
}

#[test]
#[cfg(unix)]
fn an_environment_shares_no_file_with_the_cache() {
    let workspace = Workspace::new(&format!(
        "{ACME}--- acme.py\nimport os; assert os.stat(__file__).st_nlink == 1\n"
    ));
    Ran::of(workspace.offline("smoke").env("UV_LINK_MODE", "hardlink")).expect(0, &[]);
}

#[test]
fn only_the_users_command_sees_their_credentials() {
    let names = [
        "TWINE_PASSWORD",
        "UV_PUBLISH_TOKEN",
        "GITHUB_TOKEN",
        "ACTIONS_ID_TOKEN_REQUEST_URL",
        "POETRY_PYPI_TOKEN_PYPI",
    ];
    let seen =
        format!("import os; seen = set({names:?}) & set(os.environ); assert os.environ['PLAIN']");
    let workspace = Workspace::new(&format!(
        "=== acme-1.0.tar.gz\nRequires-Python:\n--- src/acme.py\n{seen}; assert not seen
{BACKEND}{seen}; assert not seen\n"
    ));
    let mut command = workspace.offline("smoke -- python -c");
    command.arg(format!("{seen}; assert len(seen) == {}", names.len())).env("PLAIN", "1");
    Ran::of(command.envs(names.map(|name| (name, TOKEN)))).expect(0, &[]);
}

#[test]
fn no_format_repeats_a_credential_from_a_child_process() {
    let prints = format!("print('https://ci:{TOKEN}@host.invalid/', 'ghp_{TOKEN}')");
    let workspace = Workspace::new(&format!(
        "{ACME}--- acme.py\n{prints}; raise LookupError('{0}')
=== built-1.0.tar.gz\nRequires-Python:\n{BACKEND}{prints}; 1 / 0
=== late-1.0-py3-none-any.whl\nRequires-Python:\nRequires-Dist: absent\n",
        "x".repeat(275) + " ghp_" + TOKEN
    ));
    configure(&workspace, "", "");
    let mut command = online(&workspace, "--format github -- python -c");
    command
        .arg("import os; print(os.environ['TWINE_PASSWORD']); 1 / 0")
        .env("TWINE_PASSWORD", "Qzq and more");
    run_clean(&workspace, &mut command).says("ZeroDivisionError").says("****");

    // An index that drops each connection.
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let host = server.local_addr().unwrap();
    std::thread::spawn(move || server.incoming().for_each(drop));
    let indexes = [format!("http://{TOKEN}:@{host}/"), format!("http://{host}/{TOKEN}/simple")];
    for (format, index) in FORMATS.iter().zip(indexes.iter().cycle()) {
        let mut command =
            online(&workspace, &format!("dist/late-1.0-py3-none-any.whl --format {format}"));
        command.envs([("PIP_INDEX_URL", index), ("UV_DEFAULT_INDEX", index)]);
        command.envs([("PIP_RETRIES", "0"), ("UV_HTTP_RETRIES", "0")]);
        assert_eq!(run_clean(&workspace, &mut command).code, 1);
    }

    let with =
        format!("dist/acme-1.0-py3-none-any.whl --with a@http://ci:{TOKEN}@{host}/a.zip -- python");
    let mut command = online(&workspace, &with);
    run_clean(&workspace, command.envs([("PIP_RETRIES", "0"), ("UV_HTTP_RETRIES", "0")]))
        .says("a@http://ci:****@");

    let malformed = format!("http://ci:{TOKEN}@[/");
    let mut command = online(&workspace, "");
    command.envs([("PIP_INDEX_URL", &malformed), ("UV_DEFAULT_INDEX", &malformed)]);
    run_clean(&workspace, &mut command).is_wrong_run("not a valid URL");
    configure(&workspace, TOKEN, TOKEN);
    run_clean(&workspace, &mut online(&workspace, "")).is_wrong_run("cannot read");
}

#[test]
fn an_extra_that_the_index_cannot_satisfy_fails_a_release() {
    let workspace = Workspace::new(&format!(
        "{ACME}Provides-Extra: fast\nRequires-Dist: dep>=2; extra == 'fast'\n--- acme.py\n{}",
        published("public", "dep", "1.0", "")
    ));
    configure(&workspace, "", "");
    let options = "--select junk-file --ignore release-set";
    Ran::of(&mut online_as("release", &workspace, options))
        .expect(1, &["error smoke-failure acme[fast]"]);
}

#[test]
fn a_private_index_still_gets_its_password() {
    let workspace = Workspace::new(&format!(
        "{ACME}Requires-Dist: priv\n--- acme.py\nimport os, priv\nassert 'hunter2' not in str(os.environ)
=== index/priv-1.0-py3-none-any.whl\nRequires-Python:\n--- priv.py\n"
    ));
    // `ci:hunter2`
    let index = LocalIndex::altered(&workspace, |request, response| {
        match request.header("authorization") {
            Some("Basic Y2k6aHVudGVyMg==") => {
                response.with("Content-Type", "application/vnd.pypi.simple.v1+json")
            }
            _ => Response::status(401),
        }
    });
    let (url, server) = (index.url(), &index.server);
    configure(&workspace, "", &format!("[install]\nindex-url = http://ci:hunter2@{server}/simple"));
    let project = format!(
        "[tool.uv]\nsources.priv.index = 'corp'\nindex = [{{ name = 'corp', url = '{url}', explicit = true }}]"
    );
    workspace.write("pyproject.toml", project);
    let login = [("UV_INDEX_CORP_USERNAME", "ci"), ("UV_INDEX_CORP_PASSWORD", "hunter2")];
    Ran::of(online(&workspace, "").envs(login)).expect(0, &[]);
}
