//! `wheelgate inspect`. `ci/page` tests the page in a browser.

use crate::support::{Ran, Workspace};
use serde_json::{Value, json};

const ACME: &str = "\
=== acme-1.0-py3-none-any.whl
Summary: Reads things
License-Expression: MIT
Requires-Dist: PyYAML>=6
Requires-Dist: requests
Requires-Dist: tomli; python_version < '3.11'
Provides-Extra: pretty
Provides-Extra: dev
Requires-Dist: rich; extra == 'pretty'
Requires-Dist: ruff; extra == 'dev'
--- acme/__init__.py
import sys
from typing import TYPE_CHECKING
from .core import load
if sys.version_info < (3, 11):
    import tomli
if TYPE_CHECKING:
    import numpy
--- acme/core/__init__.py
from .config import load
--- acme/core/config.py
import yaml
try:
    import ujson
except ImportError:
    ujson = None
def load():
    from acme import show
--- acme/show.py
import rich
--- acme/cli.py
import yaml
def main(): pass
--- acme/plugin.py
import yaml
--- acme/tests/test_acme.py
import pytest
--- acme.pth
# a comment
import acme
--- acme-1.0.data/data/share/acme/notes.txt
--- ~/entry_points.txt
[console_scripts]
acme = acme.cli:main
[acme.plugins]
first = acme.plugin
";

const FAMILY: &str = "\
=== acme_kernel-1.0-py3-none-any.whl
--- acme/kernel/__init__.py
from . import wire
--- acme/kernel/wire.py
=== acme_kernel-1.0.tar.gz
--- src/acme/kernel/__init__.py
from . import wire
--- src/acme/kernel/wire.py
=== acme_tools-1.0-py3-none-any.whl
Requires-Dist: acme-kernel
--- acme/tools/__init__.py
import acme.kernel.wire
def later():
    import yaml
";

fn output(text: &str, arguments: &str) -> String {
    let ran = Workspace::new(text).run(&format!("inspect {arguments}"));
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    ran.stdout
}

fn artifact(text: &str) -> Value {
    Workspace::new(text).run("inspect --format json").json()["artifacts"][0].take()
}

/// One field of each item of a list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn one_screen_has_the_facts_and_the_table() {
    let screen = output(ACME, "");
    // The packed size depends on the compressor.
    let lines: Vec<&str> = screen.lines().filter(|line| !line.starts_with("Size")).collect();
    insta::assert_snapshot!(lines.join("\n").replace('\\', "/"), @r"
    acme 1.0  dist/acme-1.0-py3-none-any.whl
    Reads things

    Tags       py3-none-any
    Python     3.9 to 3.15 on Linux, macOS, Windows (Requires-Python >=3.9)
    Licence    MIT
    Owns       acme (7 modules)
    Also has   acme.pth, data/share/
    Scripts    acme = acme.cli:main
    Plugins    [acme.plugins] first = acme.plugin
    Extras     dev, pretty
    Start-up   acme.pth:2 runs import acme
    Native     none
                    939 B  ██████····  52%  acme-1.0.dist-info/RECORD
                    351 B  ██········  19%  acme/  7 files
                    328 B  ██········  18%  acme-1.0.dist-info/METADATA
                     86 B  █·········   5%  acme-1.0.dist-info/WHEEL
                     74 B  █·········   4%  acme-1.0.dist-info/entry_points.txt

    Required               Provides  Known from  Imports                          First at
      PyYAML>=6            yaml +1   table       2 package import, 1 import time  acme/cli.py:1
      tomli (3.9 to 3.10)  tomli     table       1 package import                 acme/__init__.py:5
    ! requests             requests  table       none
    With an extra
      rich [pretty]        rich      table       1 import time                    acme/show.py:1
    No requirement
      ujson                                      1 guarded                        acme/core/config.py:3
      numpy                                      1 typing                         acme/__init__.py:7
    ! warning[unused-requirement]: requests
    With an extra, never imported: ruff
    No requirement, imported only by tests: pytest

    `wheelgate check` says passed: 1 artifact, 0 errors, 1 warning (no policy)
    ");
}

#[test]
fn all_gives_every_dependency_a_row() {
    let is_row = |line: &&str| line.starts_with("  ruff [dev]") || line.starts_with("  pytest");
    assert_eq!(output(ACME, "").lines().filter(is_row).count(), 0);
    assert_eq!(output(ACME, "--all").lines().filter(is_row).count(), 2);
}

#[test]
fn files_are_a_tree_with_sizes() {
    let screen = output(FAMILY, "--files dist/acme_kernel-1.0.tar.gz");
    insta::assert_snapshot!(screen[screen.find("Files").unwrap()..], @r"
    Files
          76 B  PKG-INFO
         129 B  pyproject.toml
          19 B  src/acme/kernel/  2 files
          19 B  ├─ __init__.py
           0 B  └─ wire.py

    `wheelgate check` says passed: 1 artifact, 0 errors, 0 warnings (no policy)
    ");
}

#[test]
fn a_folder_of_many_small_files_is_one_part_of_the_size() {
    let files = (0..20).map(|n| format!("--- acme/data/{n}.txt\n{}\n", "x".repeat(999)));
    let text = format!(
        "=== acme-1.0-py3-none-any.whl\n--- acme/__init__.py\n{}",
        files.collect::<String>()
    );
    assert_eq!(
        artifact(&text)["largest"][0],
        json!({"path": "acme/data/", "size": 20000, "files": 20})
    );
}

#[test]
fn json_has_every_import() {
    let artifact = artifact(ACME);
    let line = |import: &Value| {
        ["importer", "line", "module", "when", "supplier"]
            .map(|key| import[key].to_string().replace('"', ""))
            .join(" ")
    };
    let imports: Vec<String> = artifact["imports"].as_array().unwrap().iter().map(line).collect();
    insta::assert_snapshot!(imports.join("\n"), @r"
    acme 1 sys import-path stdlib
    acme 2 typing import-path stdlib
    acme 3 acme.core import-path own
    acme 5 tomli import-path requirement
    acme 7 numpy typing unmatched
    acme.cli 1 yaml import-path requirement
    acme.core 1 acme.core.config import-path own
    acme.core.config 1 yaml import-path requirement
    acme.core.config 3 ujson guarded unmatched
    acme.core.config 7 acme.show deferred own
    acme.plugin 1 yaml import-time requirement
    acme.show 1 rich import-time requirement
    acme.tests.test_acme 1 pytest tests unmatched
    ");
    assert_eq!(artifact["files"].as_array().unwrap().len(), 13);
    let yaml = &artifact["dependencies"][0];
    assert_eq!(yaml["declared"], json!(["PyYAML>=6"]));
    assert_eq!(yaml["imports"], json!({"import-path": 2, "import-time": 1}));
}

#[test]
fn the_table_says_how_a_provider_is_known() {
    let workspace = Workspace::new(FAMILY);
    let evidence = |arguments: &str| {
        let report = workspace.run(&format!("inspect --format json {arguments}")).json();
        report["artifacts"].as_array().unwrap().last().unwrap()["dependencies"][0]["evidence"]
            .clone()
    };
    let tools = "dist/acme_tools-1.0-py3-none-any.whl";
    assert_eq!(evidence(""), "run");
    assert_eq!(evidence(tools), "convention");
    assert_eq!(evidence(&format!("{tools} --find-links dist")), "find-links");
}

#[test]
fn a_shared_namespace_is_not_owned() {
    let kernel = artifact(FAMILY);
    assert_eq!(kernel["owns"], json!([{"name": "acme.kernel", "modules": 2}]));
    assert_eq!(kernel["namespaces"], json!([{"name": "acme", "initializer": false}]));
}

#[test]
fn all_that_runs_at_start_up_is_shown() {
    let text = "=== acme-1.0-py3-none-any.whl\n--- a.pth\nlib\n# note\rimport hidden\n--- sitecustomize.py\n";
    let startup = &artifact(text)["startup"];
    assert_eq!(column(startup, "text"), json!(["import hidden", "the whole module", "lib"]));
    assert_eq!(column(startup, "runs"), json!([true, true, false]));
}

#[test]
fn native_libraries_are_described() {
    let header = format!(
        "7f454c46020101{}03003e0001000000{}4000380000004000{}",
        "00".repeat(9),
        "00".repeat(28),
        "00".repeat(4)
    );
    let text =
        format!("=== acme-1.0-py3-none-linux_x86_64.whl\n--- acme/libz.so (hex)\n{header}\n");
    let native = json!([{"member": "acme/libz.so", "folder": "acme", "size": 64,
        "needs": [], "minimum_system": null, "description": "ELF x86-64 shared library"}]);
    assert_eq!(artifact(&text)["native"], native);
}

#[test]
fn what_cannot_be_known_is_said() {
    let workspace = Workspace::new("=== acme-1.0-py3-none-any.whl\n--- acme/__init__.py\ndef (\n");
    for view in ["", "--why yaml", "--api", "--graph dot"] {
        let Ran { stdout, stderr, .. } = workspace.run(&format!("inspect {view}"));
        assert!((stdout + &stderr).contains("`acme/__init__.py` cannot be parsed"), "{view}");
    }
}

#[test]
fn a_damaged_archive_is_exit_1_and_hides_no_other() {
    let workspace = Workspace::new(ACME);
    workspace.write("dist/broken-1.0-py3-none-any.whl", "not a zip");
    for view in ["", "--format json", "--why yaml", "--api", "--graph dot", "--html page.html"] {
        let Ran { code, stdout, stderr } = workspace.run(&format!("inspect {view}"));
        assert_eq!(code, 1, "{view}");
        assert!(stdout.contains("acme") || view.contains("html"), "{view}: {stdout}");
        assert!((stdout + &stderr).contains("broken-1.0"), "{view}");
    }
}

#[test]
fn why_gives_the_shortest_chain_to_each_importer() {
    insta::assert_snapshot!(output(ACME, "--why yaml"), @r"
    acme 1.0: `yaml` runs on a package's import or in a script
    Declared as PyYAML>=6

    Runs at import time (2 importers)
      the script acme
        acme/cli.py:1  import time  import yaml
      import acme
        acme/__init__.py:3       import time  from .core import load
        acme/core/__init__.py:1  import time  from .config import load
        acme/core/config.py:1    import time  import yaml

    In modules that no public root is seen to import (1 importer)
      import acme.plugin
        acme/plugin.py:1  import time  import yaml
    ");
    insta::assert_snapshot!(output(ACME, "--why rich"), @r"
    acme 1.0: `rich` is imported, but not for certain by a package's import or a script
    Declared as rich; extra == 'pretty'

    Runs later, when the code that imports it is called (1 importer)
      import acme
        acme/__init__.py:3       import time  from .core import load
        acme/core/__init__.py:1  import time  from .config import load
        acme/core/config.py:7    deferred     from acme import show
        acme/show.py:1           import time  import rich
    ");
}

#[test]
fn why_says_when_each_chain_runs() {
    let workspace = Workspace::new(ACME);
    let chains = |query: &str| {
        workspace.run(&format!("inspect --format json --why {query}")).json()["releases"][0]["chains"].take()
    };
    for (query, runs) in [
        ("PyYAML", json!(["at-import", "at-import", "opt-in"])),
        ("ujson", json!(["perhaps-at-import"])),
        ("numpy", json!(["for-typing"])),
        ("pytest", json!(["in-tests"])),
        ("acme.show", json!(["later"])),
        ("acme.core", json!(["at-import"])),
        ("typing.TYPE_CHECKING", json!(["at-import"])),
        ("requests", json!([])),
    ] {
        assert_eq!(column(&chains(query), "runs"), runs, "{query}");
    }
    assert_eq!(chains("tomli")[0]["only_on"], "Python 3.9 to 3.10");
}

#[test]
fn why_answers_where_there_is_no_chain() {
    for (query, answer) in [
        ("acme", "`acme` is a public root, or holds one"),
        ("acme.plugin", "`acme.plugin` is shipped, and nothing imports it"),
        ("config", "nothing imports `config`; did you mean `acme.core.config`?"),
        ("yml", "nothing imports `yml`; did you mean `yaml`?"),
        ("django", "nothing imports `django`"),
    ] {
        let first = format!("acme 1.0: {answer}");
        assert_eq!(output(ACME, &format!("--why {query}")).lines().next(), Some(first.as_str()));
    }
}

#[test]
fn the_graph_joins_the_projects_of_a_run() {
    insta::assert_snapshot!(output(FAMILY, "--graph mermaid"), @r#"
    flowchart LR
      %% Bold: on import of the package. Solid: at import time. Dashed: as labelled.
      subgraph p0 ["acme-kernel"]
        n0["acme.kernel"]:::package
        n1["acme.kernel.wire"]:::package
      end
      subgraph p2 ["acme-tools"]
        n2["acme.tools"]:::package
      end
      n3(["yaml"]):::unmatched
      n0 ==> n1
      n2 ==> n1
      n2 -.->|deferred| n3
      classDef package fill:#dbeafe,stroke:#2563eb,color:#111827
      classDef required fill:#dcfce7,stroke:#16a34a,color:#111827
      classDef optional fill:#f3f4f6,stroke:#6b7280,color:#111827
      classDef unmatched fill:#fef3c7,stroke:#d97706,color:#111827
    "#);
}

#[test]
fn the_graph_is_drawn_at_a_chosen_depth() {
    insta::assert_snapshot!(output(ACME, "--graph dot --depth 1"), @r##"
    digraph imports {
      // Bold: on import of the package. Solid: at import time. Dashed: as labelled.
      rankdir=LR
      graph [fontname=Helvetica, style=rounded, color=gray]
      node [fontname=Helvetica, style=filled]
      edge [fontname=Helvetica, fontsize=10]
      n0 [label="acme", shape=box, fillcolor="#dbeafe", color="#2563eb"]
      n1 [label="pyyaml", shape=ellipse, fillcolor="#dcfce7", color="#16a34a"]
      n2 [label="tomli", shape=ellipse, fillcolor="#dcfce7", color="#16a34a"]
      n3 [label="rich", shape=ellipse, fillcolor="#f3f4f6", color="#6b7280"]
      n4 [label="numpy", shape=ellipse, fillcolor="#fef3c7", color="#d97706"]
      n5 [label="ujson", shape=ellipse, fillcolor="#fef3c7", color="#d97706"]
      n0 -> n1 [style=bold]
      n0 -> n2 [style=bold]
      n0 -> n3
      n0 -> n4 [style=dashed, label="typing"]
      n0 -> n5 [style=dashed, label="guarded"]
    }
    "##);
    assert!(!output(ACME, "--graph dot").contains("acme.core.config"));
    assert!(output(ACME, "--graph dot --depth 3").contains("acme.core.config"));
}

#[test]
fn the_api_follows_all_and_re_exports() {
    let text = "\
=== acme-1.0-py3-none-any.whl
--- acme/__init__.py
from ._impl import *
from .shapes import Circle as Round
import os
VERSION = '1'
--- acme/_impl.py
__all__ = ['load']
def load(): pass
def hidden(): pass
--- acme/shapes.py
from math import pi
from .stated import Shown
class Circle: pass
def _helper(): pass
--- acme/stated.py
from yaml import safe_load
__all__ = ['Shown', 'safe_load']
class Shown: pass
class Unstated: pass
--- acme/dynamic.py
def __getattr__(name): pass
--- acme/tests/test_acme.py
def test(): pass
";
    insta::assert_snapshot!(output(text, "--api"), @r"
    # acme
    module   acme
    class    acme.Round
    value    acme.VERSION
    function acme.load
    module   acme.dynamic (may have more names)
    module   acme.shapes
    class    acme.shapes.Circle
    module   acme.stated
    class    acme.stated.Shown
    name     acme.stated.safe_load
    ");
}

#[test]
fn the_api_is_the_same_for_a_wheel_and_its_sdist() {
    let workspace = Workspace::new(FAMILY);
    let [wheel, sdist] = ["-py3-none-any.whl", ".tar.gz"]
        .map(|ending| workspace.run(&format!("inspect --api dist/acme_kernel-1.0{ending}")).stdout);
    assert_eq!(wheel, "# acme-kernel\nmodule   acme.kernel\nmodule   acme.kernel.wire\n");
    assert_eq!(sdist, wheel);
}

#[test]
fn a_circle_of_star_imports_ends() {
    let text = "\
=== acme-1.0-py3-none-any.whl
--- acme/__init__.py
from ._a import *
--- acme/_a.py
from ._b import *
def a(): pass
--- acme/_b.py
from ._a import *
def b(): pass
";
    assert!(output(text, "--api").ends_with("function acme.a\nfunction acme.b\n"));
}

#[test]
fn wrong_runs_are_exit_2_and_destroy_nothing() {
    let workspace =
        Workspace::new(&format!("{ACME}=== acme-2.0-py3-none-any.whl\n=== wheelgate.toml\n"));
    let wheel = "dist/acme-1.0-py3-none-any.whl";
    let before = std::fs::read(workspace.path(wheel)).unwrap();
    for (arguments, complaint) in [
        (&*format!("--html {wheel}"), "named like an artifact"),
        ("--html wheelgate.toml", "it is the policy"),
        ("--html absent/page.html", "cannot write"),
        ("--api", "two versions of one project"),
        ("--api --why yaml", "cannot be used with"),
        ("--graph dot --format json", "cannot be used with"),
        ("--depth 1", "--depth goes with --graph"),
        ("absent.whl", "cannot open"),
    ] {
        let ran = workspace.run(&format!("inspect {arguments}"));
        assert_eq!(ran.code, 2, "{arguments}");
        assert!(ran.stderr.contains(complaint), "{arguments}: {}", ran.stderr);
    }
    assert_eq!(std::fs::read(workspace.path(wheel)).unwrap(), before);
}
