//! `smoke`: installs, imports and builds.

use crate::support::smoke::BACKEND;
use crate::support::{Ran, Workspace};

const WHEEL: &str = "=== acme-1.0-py3-none-any.whl\nRequires-Python:\n";

fn acme(rest: &str) -> Workspace {
    Workspace::new(&format!("{WHEEL}{rest}"))
}

fn sdist(members: &str) -> String {
    format!("=== acme-1.0.tar.gz\nRequires-Python:\n{members}{BACKEND}")
}

#[test]
fn an_import_is_isolated_and_leaves_nothing_behind() {
    let workspace = acme(
        "--- acme/__init__.py
import importlib.util, os, sys
assert sys.flags.isolated and os.listdir() == [] and sys.argv[1:] == []
assert not any(map(importlib.util.find_spec, ['local', 'pip', 'setuptools', 'unrelated']))
=== unrelated-1.0-py3-none-any.whl
Requires-Python:
--- unrelated.py
=== local.py
",
    );
    Ran::of(workspace.offline("smoke").env("PYTHONPATH", workspace.path(""))).expect(0, &[]);
    assert_eq!(workspace.path("tmp").read_dir().unwrap().count(), 0);
}

#[test]
fn an_initializer_that_raises_is_one_finding_that_no_selection_hides() {
    let workspace = acme(
        "--- acme/__init__.py\nx = 1\nraise RuntimeError('boom')\n--- acme/a.py\n--- acme/b.py
=== wheelgate.toml\n[rules]\nsmoke-failure = 'off'\n",
    );
    for options in ["", "--ignore smoke-failure", "--select junk-file"] {
        let ran = workspace.smoke(options);
        ran.expect(1, &["error smoke-failure acme acme/__init__.py:2"]);
        ran.says("RuntimeError: boom").says("Traceback");
        assert!(ran.checklist()[0].starts_with("failed smoke acme-1.0-py3-none-any.whl"));
    }
}

#[test]
fn an_allowed_failure_is_not_shown_as_passed() {
    let policy = "[[allow]]\nrule = 'smoke-failure'\nsubject = 'acme'\nreason = 'needs a display'";
    let ran = acme(&format!("--- acme.py\n1 / 0\n=== wheelgate.toml\n{policy}\n")).smoke("");
    assert!(ran.expect(0, &[]).checklist()[0].starts_with("skipped"));
}

#[test]
fn no_way_of_leaving_an_import_passes() {
    let workspace = acme(
        "--- exits.py\nraise SystemExit(0)\n--- quits.py\nimport os; os._exit(0)
--- forgets.py\nimport concurrent; concurrent.futures\n",
    );
    let expected = [
        "error smoke-failure quits",
        "error smoke-failure exits exits.py:1",
        "error smoke-failure forgets forgets.py:1",
    ];
    workspace.smoke("").expect(1, &expected);
}

#[test]
fn entry_points_are_loaded_and_a_plugin_may_lack_its_host() {
    let workspace = acme(
        "--- acme/__init__.py\nfrom . import _cli\n--- acme/_cli.py\ndef main(): raise SystemExit(3)
--- acme/_fixtures.py\nimport pytest\n--- acme/_codec.py\nimport yaml\n--- acme/_old.py
--- ~/entry_points.txt\n[console_scripts]\nacme = acme._cli:main\nold = acme._old:main
[pytest11]\nacme = acme._fixtures\n[acme.codecs]\nyaml = acme._codec\n",
    );
    let expected = [
        "error smoke-failure acme._old",
        "error smoke-failure acme._codec acme/_codec.py:1",
        "warning smoke-failure acme._fixtures acme/_fixtures.py:1",
    ];
    workspace.smoke("").expect(1, &expected);
}

#[test]
fn a_child_module_may_need_its_framework_set_up_unless_it_is_public() {
    let workspace = acme(
        "Requires-Dist: frame\n--- acme/__init__.py\n--- acme/models.py\nimport frame; frame.model()
=== links/frame-1.0-py3-none-any.whl\nRequires-Python:\n--- frame.py\ndef model(): raise LookupError
=== public.toml\n[distribution.acme]\npublic = ['acme.models', 'acme.gone']\n",
    );
    let models = "smoke-failure acme.models acme/models.py:1";
    workspace.smoke("--find-links links").expect(0, &[&format!("warning {models}")]);
    let ran = workspace.smoke("--find-links links --config public.toml");
    ran.expect(1, &["error smoke-failure acme.gone", &format!("error {models}")]);
}

const EXTRAS: &str = "Provides-Extra: aws\nProvides-Extra: gcp
Requires-Dist: boto; extra == 'aws'\nRequires-Dist: cloud; extra == 'gcp'\n";
const LINKS: &str = "=== links/boto-1.0-py3-none-any.whl\nRequires-Python:\n--- boto.py
=== links/cloud-1.0-py3-none-any.whl\nRequires-Python:\n--- cloud.py\n";

#[test]
fn a_public_module_gets_its_own_extra_and_no_other() {
    let workspace = acme(&format!(
        "{EXTRAS}--- acme/__init__.py\n--- acme/aws.py\nimport boto\n--- acme/gcp.py\nimport cloud, boto
{LINKS}=== wheelgate.toml\n[distribution.acme]\npublic = ['acme.aws[aws]', 'acme.gcp[gcp]']\n"
    ));
    workspace
        .smoke("--find-links links")
        .expect(1, &["error smoke-failure acme.gcp acme/gcp.py:1"]);
    workspace.smoke("--find-links links --extra AWS").expect(0, &[]);
    workspace.smoke("--extra awz").is_wrong_run("did you mean `aws`?");
}

#[test]
fn works_without_is_absent_after_a_plain_install_and_blocked_after_extras() {
    let policy = "=== wheelgate.toml\n[distribution.acme]\nworks-without = ['boto']\n";
    let indirect = "=== links/mid-1.0-py3-none-any.whl\nRequires-Python:\nRequires-Dist: boto\n";
    let brought = acme(&format!("Requires-Dist: mid\n--- acme.py\n{LINKS}{indirect}{policy}"));
    brought.smoke("--find-links links").expect(1, &["error smoke-failure boto"]);

    let needed = acme(&format!("{EXTRAS}--- acme.py\n__import__('bo' + 'to')\n{LINKS}{policy}"));
    let ran = needed.smoke("--find-links links --extra aws");
    let found = ["error forbidden-import boto acme.py:1", "error smoke-failure acme acme.py:1"];
    ran.expect(1, &found).says("blocked");

    let guarded = "--- acme.py\ntry: import boto\nexcept ImportError: pass\n";
    let fine = acme(&format!("{EXTRAS}{guarded}{LINKS}{policy}"));
    fine.smoke("--find-links links --extra aws").expect(0, &[]);
}

#[test]
fn a_sibling_comes_from_the_run_whoever_requires_it() {
    for requirement in ["mid", "kernel[fast]", "eager"] {
        let workspace = acme(&format!(
            "Requires-Dist: {requirement}\n--- acme.py\nimport kernel; assert kernel.OWN
=== kernel-1.0-py3-none-any.whl\nRequires-Python:\nProvides-Extra: fast\n--- kernel.py\nOWN = True
=== links/mid-1.0-py3-none-any.whl\nRequires-Python:\nRequires-Dist: kernel
=== links/eager-1.0-py3-none-any.whl\nRequires-Python:\nRequires-Dist: Kernel[fast]
=== links/kernel-2.0-py3-none-any.whl\nRequires-Python:\n--- kernel.py\nOWN = False\n"
        ));
        workspace.smoke("--find-links links").expect(0, &[]);
    }
}

#[test]
fn a_sibling_that_does_not_fit_is_not_looked_for_elsewhere() {
    let published = "=== links/kernel-2.0-py3-none-any.whl\nRequires-Python:\n";
    let requiring = |rest: &str| acme(&format!("Requires-Dist: kernel>=2\n{published}{rest}"));
    for rest in [
        "=== kernel-1.0-py3-none-any.whl\nRequires-Python:\n",
        "=== wheelgate.toml\n[release]\ndistributions = ['acme', 'kernel']\n",
    ] {
        requiring(rest).smoke("--find-links links").expect(1, &["error smoke-failure acme"]);
    }
    let foreign = requiring(
        "=== kernel-2.0-py3-none-plan9_mips.whl\n=== other-1.0-py3-none-any.whl\nRequires-Python:\n",
    );
    foreign.smoke("--find-links links").expect(0, &["skipped smoke-failure"; 2]);
}

#[test]
fn a_wheel_for_another_platform_is_skipped_and_alone_it_fails() {
    let foreign = "=== acme-1.0-py3-none-plan9_mips.whl\n--- acme.py\n";
    let both = acme(&format!("--- acme.py\n{foreign}"));
    let ran = both.smoke("");
    assert!(ran.expect(0, &["skipped smoke-failure"]).checklist()[1].starts_with("skipped"));
    assert_eq!(both.smoke("--strict").code, 1);

    let allow = "=== wheelgate.toml\n[[allow]]\nrule = 'smoke-failure'\nreason = 'none'\n";
    let ran = Workspace::new(&format!("{foreign}{allow}")).smoke("--ignore smoke-failure");
    ran.expect(1, &["skipped smoke-failure"]).says("nothing could be tried");
}

#[test]
fn an_artifacts_text_never_becomes_an_installers_option() {
    let named =
        Workspace::new("=== a -t out-1.0.tar.gz\nName: --target=out acme\nRequires-Python:\n");
    named.smoke("").says("not a valid name");
    assert!(!named.path("out").exists());

    let spaced = Workspace::new(
        "=== -r x; #${HOME}/acme-1.0-py3-none-any.whl\nRequires-Python:\nRequires-Dist: kernel
=== -r x; #${HOME}/kernel-1.0-py3-none-any.whl\nRequires-Python:\n",
    );
    spaced.smoke(".").expect(0, &[]);
}

#[test]
fn an_unsafe_archive_is_not_installed() {
    let ran = acme("--- ../outside.py\n").smoke("--ignore invalid-archive");
    ran.expect(1, &["error smoke-failure acme"]).says("was not installed");
}

#[test]
fn an_sdist_is_built_compared_and_imported() {
    let init = "acme/__init__.py\nfrom . import core\n";
    let shipped = format!("--- {init}--- acme/core.py\nx = 1\n");
    let with =
        |members: &str| acme(&format!("{shipped}{}", sdist(&format!("--- src/{init}{members}"))));
    with("--- src/acme/core.py\nx = 1\r\n").smoke("").expect(0, &[]).says("compared");
    let changed = with("--- src/acme/core.py\nx = 2\n").smoke("");
    changed.expect(1, &["error smoke-failure acme/core.py"]).says("other code");
    let expected =
        ["error smoke-failure acme/core.py", "error smoke-failure acme src/acme/__init__.py:1"];
    with("").smoke("").expect(1, &expected);
}

#[test]
fn a_build_that_fails_shows_its_message() {
    let broken = format!("{}open('README.md')\n", sdist("--- src/acme.py\n"));
    Workspace::new(&broken).smoke("").expect(1, &["error smoke-failure acme"]).says("README.md");
}

#[test]
fn without_a_python_the_run_is_wrong() {
    let workspace = acme("--- acme.py\n");
    Ran::of(workspace.command().arg("smoke").env("PATH", "")).is_wrong_run("needs Python");
    workspace.smoke("--python 3.99").is_wrong_run("3.99");
}

#[cfg(target_os = "linux")]
mod endings {
    use super::*;

    /// Starts a grandchild and a daemon, writes down all three process ids, and never ends.
    const HANGS: &str = "--- acme.py
import os, subprocess, time
pids = [subprocess.Popen(['sleep', '600'], start_new_session=new).pid for new in (False, True)]
with open(os.environ['PIDS'] + '.new', 'w') as file: print(os.getpid(), *pids, file=file)
os.rename(file.name, os.environ['PIDS'])
time.sleep(600)
";

    fn assert_nothing_is_left(workspace: &Workspace) {
        for pid in std::fs::read_to_string(workspace.path("pids")).unwrap().split_whitespace() {
            assert!(!std::path::Path::new("/proc").join(pid).exists(), "{pid} lives");
        }
        assert_eq!(workspace.path("tmp").read_dir().unwrap().count(), 0);
    }

    #[test]
    fn a_time_out_ends_every_descendant() {
        let workspace = acme(HANGS);
        let ran =
            Ran::of(workspace.offline("smoke --timeout 15").env("PIDS", workspace.path("pids")));
        ran.expect(1, &["error smoke-failure acme"]).says("`import acme` timed out");
        assert_nothing_is_left(&workspace);
    }

    #[test]
    fn ctrl_c_ends_every_descendant() {
        use rustix::process::{Pid, Signal, kill_process};
        let workspace = acme(HANGS);
        let mut command = workspace.offline("smoke");
        command.env("PIDS", workspace.path("pids")).stderr(std::process::Stdio::null());
        let mut child = command.spawn().unwrap();
        while !workspace.path("pids").exists() {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(2));
        assert_nothing_is_left(&workspace);
    }
}

#[test]
fn a_call_at_import_time_may_not_try_what_it_works_without() {
    let policy = "=== wheelgate.toml\n[distribution.acme]\nworks-without = ['boto']\n";
    let lazy = "--- acme.py\ndef load():\n try: import boto\n except ImportError: pass\n";
    acme(&format!("{lazy}{policy}")).smoke("").expect(0, &[]);
    let called = acme(&format!("{lazy}load()\n{policy}"));
    called.smoke("").expect(1, &["error forbidden-import boto acme.py:2"]);
}

#[test]
fn a_sibling_behind_an_extra_is_not_taken_from_elsewhere() {
    let policy = "=== wheelgate.toml\n[release]\ndistributions = ['acme', 'boto']\n";
    let workspace = acme(&format!("{EXTRAS}--- acme.py\n{LINKS}{policy}"));
    let ran = workspace.smoke("--find-links links --extra aws");
    ran.expect(1, &["error smoke-failure acme"]).says("its sibling `boto` is not in the run");
}

#[test]
fn a_path_file_that_raises_is_a_failure() {
    let workspace = acme("--- acme.py\n--- acme.pth\nimport nowhere\n");
    workspace.smoke("").expect(1, &["error smoke-failure acme.pth acme.pth"]).says("nowhere");
}

#[test]
fn the_observer_loads_no_module_for_the_artifact() {
    let policy = "=== wheelgate.toml\n[[forbid]]\nfrom = ['acme']\nto = ['boto']\n";
    let workspace = acme(&format!("--- acme.py\nimport concurrent\nconcurrent.futures\n{policy}"));
    workspace.smoke("").expect(1, &["error smoke-failure acme acme.py:2"]);
}

#[test]
fn the_observer_sees_importlibs_own_dunder_import() {
    let policy = "=== wheelgate.toml\n[[forbid]]\nfrom = ['acme']\nto = ['other']\n";
    let code = "--- acme.py\nimport importlib\nimportlib.__import__('oth' + 'er')\n--- other.py\n";
    acme(&format!("{code}{policy}"))
        .smoke("")
        .expect(1, &["error forbidden-import other acme.py:2"]);
}
