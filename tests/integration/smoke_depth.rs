//! What `smoke` and `release` try beyond the top-level package on the newest requirements.

use crate::support::{Ran, Workspace};

const ACME: &str = "=== acme-1.0-py3-none-any.whl\nRequires-Python:\n";

fn link(project: &str, version: &str, rest: &str) -> String {
    format!("=== links/{project}-{version}-py3-none-any.whl\nRequires-Python:\n{rest}\n")
}

/// With only the rules of `smoke`.
fn release(workspace: &Workspace) -> Ran {
    Ran::of(
        &mut workspace
            .offline("release --select junk-file --ignore release-set --find-links links"),
    )
}

#[test]
fn every_public_module_is_a_first_import() {
    let workspace = Workspace::new(&format!(
        "{ACME}--- acme/__init__.py\nfrom . import core\n--- acme/core.py\n--- acme/sub/__init__.py
--- acme/sub/a.py\nA = 1\nfrom .b import B\n--- acme/sub/b.py\nfrom .a import A\nB = 1
--- acme/sub/lost.py\nfrom ..gone import x\n--- acme/sub/renamed.py\nfrom acme.core import old
--- acme/sub/data.py\nopen(__file__ + '.json')\n--- acme/sub/typo.py\nundefined
--- acme/sub/undeclared.py\nimport yaml\n--- acme/sub/crashes.py\nimport os; os._exit(1)
--- acme/backends/x/base.py\nfrom .ops import B\nA = 1\n--- acme/backends/x/ops.py\nB = 1\nfrom .base import A\n"
    ));
    let expected = [
        "error smoke-failure acme.sub.b acme/sub/a.py:2",
        "error smoke-failure acme.sub.data acme/sub/data.py:1",
        "error smoke-failure acme.sub.lost acme/sub/lost.py:1",
        "error smoke-failure acme.sub.renamed acme/sub/renamed.py:1",
        "error smoke-failure acme.sub.typo acme/sub/typo.py:1",
        "warning smoke-failure acme.sub.crashes",
        "warning smoke-failure acme.backends.x.base acme/backends/x/ops.py:2",
        "warning smoke-failure acme.sub.undeclared acme/sub/undeclared.py:1",
    ];
    workspace.smoke("").expect(1, &expected);
}

#[test]
fn what_is_optional_by_design_passes_and_the_package_loads_few_times() {
    let workspace = Workspace::new(&format!(
        "{ACME}Provides-Extra: cfg\nRequires-Dist: PyYAML; extra == 'cfg'
--- acme/__init__.py\nfrom . import core\nimport os; print(file=open(os.environ['LOADS'], 'a'))
--- acme/core.py\n--- acme/config.py\nimport yaml\n--- acme/dask.py\nimport dask
--- acme/contrib/__init__.py\n--- acme/contrib/web.py\nimport flask\n--- acme/plan9.py\nraise ImportError('not here')
--- acme/old.py\nraise ModuleNotFoundError('moved', name=__name__)\n--- acme/pytoml.py\nimport toml
--- acme/_private.py\n1 / 0\n--- acme/tests/test_a.py\n1 / 0\n--- acme/io_aix.py\n1 / 0\n"
    ));
    let ran = Ran::of(workspace.offline("smoke").env("LOADS", workspace.path("loads")));
    ran.expect(0, &[]).says("imported 9 modules");
    #[cfg(unix)]
    assert_eq!(std::fs::read_to_string(workspace.path("loads")).unwrap().lines().count(), 2);
}

#[test]
fn a_lower_bound_is_tried() {
    let with = |old: &str| {
        Workspace::new(&format!(
            "{ACME}Requires-Dist: dep>=1\nRequires-Dist: open\n--- acme.py\nimport open\nfrom dep import new\n{}{}{}{}",
            link("dep", "1.0", &format!("--- dep.py\n{old}")),
            link("dep", "2.0", "--- dep.py\nnew = 1"),
            link("open", "1.0", "--- open.py\n1 / 0"),
            link("open", "2.0", "--- open.py"),
        ))
    };
    let too_low = release(&with(""));
    too_low.expect(1, &["error smoke-failure acme acme.py:2"]).says("at the lower bounds");
    with("new = 1").smoke("--lowest --find-links links").expect(0, &[]).says("installed dep 1.0,");
    with("1 / 0")
        .smoke("--lowest --find-links links")
        .expect(0, &["warning smoke-failure acme acme.py:2"]);
}

#[test]
fn extras_may_exclude_each_other_but_each_must_install() {
    let workspace = Workspace::new(&format!(
        "{ACME}Provides-Extra: old\nProvides-Extra: new\nProvides-Extra: typo
Requires-Dist: dep<2; extra == 'old'\nRequires-Dist: dep>=2; extra == 'new'\nRequires-Dist: pde; extra == 'typo'
--- acme/__init__.py\nfrom . import _core\n--- acme/_core.py\n--- acme/fast.py\nimport dep\nfrom .gone import x\n{}{}",
        link("dep", "1.0", "--- dep.py"),
        link("dep", "2.0", "--- dep.py"),
    ));
    let expected =
        ["error smoke-failure acme[typo]", "error smoke-failure acme.fast acme/fast.py:2"];
    workspace.smoke("--all-extras --find-links links").expect(1, &expected);
    release(&workspace).expect(0, &["warning smoke-failure acme[typo]"]).says("offline");
}

#[test]
fn the_command_can_have_all_distributions_together() {
    let workspace = Workspace::new(&format!(
        "{ACME}--- acme.py\n{}--- other.py\n",
        ACME.replace("acme", "other")
    ));
    let ran = workspace.smoke_with("--together", "import acme, other; open('once', 'x')");
    assert!(ran.expect(0, &[]).checklist()[2].starts_with("passed all distributions together"));
}

#[test]
fn a_description_is_given_to_the_renderer() {
    let renderer = "--- readme_renderer/rst.py
def render(text, stream):\n if text.count('`') % 2 == 0: return text\n stream.write('line 1: unclosed')";
    let with = |description: &str, links: &str| {
        let metadata = format!(
            "--- ~/METADATA\nMetadata-Version: 2.4\nName: acme\nVersion: 1.0\n{description}\n"
        );
        release(&Workspace::new(&format!("{ACME}{metadata}--- acme.py\n=== links/README\n{links}")))
    };
    let item = |ran: &Ran| ran.checklist().into_iter().find(|item| item.contains("description of"));
    let links = link("readme_renderer", "1.0", renderer);
    with("\n`a", &links)
        .expect(1, &["error smoke-failure Description acme-1.0.dist-info/METADATA"])
        .says("unclosed");
    assert!(item(with("\n`a`", &links).expect(0, &[])).unwrap().starts_with("passed"));
    assert!(item(with("\n`a", "").expect(0, &[])).unwrap().starts_with("skipped"));
    assert_eq!(item(&with("Description-Content-Type: text/markdown\n\n`a", "")), None);
}

#[test]
fn a_build_may_fall_back_to_pure_python_but_not_for_want_of_a_header() {
    let backend = concat!("--- setuptools/build_meta.py\n", include_str!("support/backend.py"));
    let with = |header: &str| {
        let workspace = Workspace::new(&format!(
            "=== acme-1.0-cp38-abi3-linux_s390x.whl\nRequires-Python:\n--- acme/__init__.py\n--- acme/fast.abi3.so
=== acme-1.0.tar.gz\nRequires-Python:\n--- pyproject.toml
[build-system]\nrequires = ['setuptools']\nbuild-backend = 'setuptools.build_meta'
--- setup.py\nfrom setuptools import Extension, setup
setup(ext_modules=[Extension('acme.fast', ['fast.c'], optional=True)])
--- src/acme/__init__.py\n--- fast.c\n#include \"fast.h\"\n{header}{}",
            link("setuptools", "80.0", backend)
        ));
        workspace.smoke("--find-links links").findings().remove(0)
    };
    assert_eq!(with(""), "error smoke-failure acme/fast.abi3.so");
    assert_eq!(with("--- fast.h\n"), "warning smoke-failure acme/fast.abi3.so");
}

#[test]
fn the_executor_says_which_modules_are_optional() {
    let workspace = Workspace::new(&format!(
        "{ACME}--- acme/__init__.py\nfrom . import core\n--- acme/core.py
try:\n    from . import tried\nexcept ImportError:\n    pass\ndef later():\n    from . import _lazy
--- acme/tried.py\nfrom .gone import x\n--- acme/_lazy.py\nfrom .lost import x
--- acme/on_pypy.py\nfrom .absent import x\n"
    ));
    let expected = [
        "warning smoke-failure acme._lazy acme/_lazy.py:1",
        "warning smoke-failure acme.on_pypy acme/on_pypy.py:1",
    ];
    workspace.smoke("").expect(0, &expected);
}
