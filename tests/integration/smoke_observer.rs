//! `smoke -- COMMAND`, and what really runs against the policy's boundaries.

use crate::support::Workspace;

/// Each function of `app.cli` reaches the module of `app.lib` that it is given, in its own way.
const APP: &str = "\
=== app-1.0-py3-none-any.whl
Requires-Python:
--- app/__init__.py
--- app/cli.py
import contextlib, importlib, threading
from concurrent.futures import ThreadPoolExecutor
from app import api, helper
pool = ThreadPoolExecutor(1)
def computed(name): importlib.import_module(name)
def builtin(name): __import__(name)
def relative(name): importlib.import_module(name[3:], __package__)
def taken(name): exec('from app.lib import ' + name[8:])
def swallowed(name):
    with contextlib.suppress(BaseException): __import__(name)
def loaded(name): api.load(name); __import__(name)
def thread(name): t = threading.Thread(target=__import__, args=[name]); t.start(); t.join()
def worker(name): pool.submit(importlib.import_module, name).result()
def neutral(name): helper.load(name)
def callback(name): api.call(helper.load, name)
def detour(name): helper.call(api.load, name)
def detour_on_thread(name): helper.call(api.load_on_thread, name)
def own_callback(name): api.call(computed, name)
def api_direct(name): api.load(name)
def api_thread(name): api.load_on_thread(name)
def api_worker(name): pool.submit(api.load, name).result()
def api_submits(name): api.load_in(pool, name)
--- app/api.py
import importlib, threading
def load(name): importlib.import_module(name)
def call(function, name): function(name)
def load_on_thread(name):
    thread = threading.Thread(target=importlib.import_module, args=[name])
    thread.start(); thread.join()
def load_in(pool, name): pool.submit(importlib.import_module, name).result()
--- app/helper.py
import importlib
__name__ = 'app.api'
def load(name): importlib.import_module(name)
def call(function, name): function(name)
--- app/lib/__init__.py
from . import core
--- app/lib/core.py
";

const BOUNDARY: &str = "[[forbid]]\nfrom = ['app.cli']\nto = ['app.lib']\n";
const THROUGH: &str = "through = ['app.api']\n";

/// The ways that are refused, of those given.
fn refused(policy: &str, ways: &[&str]) -> Vec<String> {
    let modules: String =
        ways.iter().map(|way| format!("--- app/lib/{way}.py\nimport app.lib.core\n")).collect();
    let workspace = Workspace::new(&format!("{APP}{modules}=== wheelgate.toml\n{policy}"));
    let code =
        format!("from app import cli\nfor way in {ways:?}: getattr(cli, way)('app.lib.' + way)");
    let ran = workspace.smoke_with("", &code);
    let findings = ran.findings();
    assert_eq!(ran.code, i32::from(!findings.is_empty()), "{}", ran.stdout);
    let way = |finding: &String| {
        let rest = finding.strip_prefix("error forbidden-import app.lib.");
        rest.unwrap_or_else(|| panic!("{}", ran.stdout)).split(' ').next().unwrap().to_owned()
    };
    let mut ways: Vec<String> = findings.iter().map(way).collect();
    ways.sort();
    ways
}

#[test]
fn computed_crossings_are_refused() {
    let ways = ["builtin", "computed", "loaded", "relative", "swallowed", "taken"];
    assert_eq!(refused(&format!("{BOUNDARY}{THROUGH}"), &ways), ways);
}

#[test]
fn crossings_on_worker_threads_are_refused() {
    let ways = ["api_submits", "worker", "api_worker", "thread", "api_thread"];
    assert_eq!(refused(&format!("{BOUNDARY}{THROUGH}"), &ways), ["thread", "worker"]);
}

#[test]
fn a_neutral_helper_breaks_the_route_whatever_it_calls_itself() {
    let ways = ["callback", "detour", "detour_on_thread", "neutral", "own_callback"];
    assert_eq!(refused(&format!("{BOUNDARY}{THROUGH}"), &ways), ways);
}

#[test]
fn the_route_through_the_api_is_allowed_only_if_the_policy_names_it() {
    let ways = ["api_direct", "api_submits", "api_thread", "api_worker"];
    assert_eq!(refused(&format!("{BOUNDARY}{THROUGH}"), &ways), [""; 0]);
    assert_eq!(refused(BOUNDARY, &ways), ways);
}

#[test]
fn the_options_of_a_boundary_and_its_exceptions_hold() {
    let ways = ["computed", "neutral"];
    let allow = "[[allow]]\nrule = 'forbidden-import'\nsubject = 'app.helper'\nreason = 'old'\n";
    assert_eq!(refused(&format!("{BOUNDARY}direct-only = true\n"), &ways), ["computed"]);
    assert_eq!(refused(&format!("{BOUNDARY}{allow}"), &ways), ["computed"]);
    assert_eq!(refused(&format!("{BOUNDARY}import-time-only = true\n"), &ways), [""; 0]);
}

fn app(policy: &str) -> Workspace {
    Workspace::new(&format!("{APP}=== wheelgate.toml\n{policy}"))
}

#[test]
fn a_crossing_at_import_time_needs_no_command() {
    let text = APP.replace("pool = T", "__import__('app.' + 'lib'); pool = T");
    let policy = format!("=== wheelgate.toml\n{BOUNDARY}import-time-only = true\n");
    let ran = Workspace::new(&format!("{text}{policy}")).smoke("");
    ran.expect(1, &["error forbidden-import app.lib app/cli.py:4"]);
}

#[test]
fn a_callback_imports_for_its_owner_where_there_is_no_route() {
    let code = "from app import cli, helper; helper.load = lambda name: __import__(name)
cli.neutral('app.lib')";
    app(BOUNDARY).smoke_with("", code).expect(0, &[]);
    let ran = app(&format!("{BOUNDARY}{THROUGH}")).smoke_with("", code);
    ran.expect(1, &["error forbidden-import app.lib app/cli.py:14"]);
}

#[test]
fn a_subprocess_that_exits_hard_hides_nothing() {
    let code = "import subprocess, sys
inner = 'import app.cli, os; app.cli.computed(\"app.lib\"); os._exit(0)'
subprocess.run([sys.executable, '-I', '-c', inner], check=True)";
    app(BOUNDARY).smoke_with("", code).expect(1, &["error forbidden-import app.lib app/cli.py:5"]);
}

#[test]
fn a_wrapper_that_was_replaced_is_a_failure() {
    let code = "import builtins, importlib; builtins.__import__ = importlib.__import__";
    app(BOUNDARY).smoke_with("", code).expect(1, &["error smoke-failure builtins.__import__"]);
}

#[test]
fn a_planted_module_is_found_even_from_a_listed_writer() {
    let workspace = app("[sys-modules]\nprotect = ['app.lib']\nwriters = ['*']\n");
    let code = "import app.lib, importlib, sys, types
importlib.reload(app.lib.core)
for name in ['app.lib.fake', 'app.lib.fake.inner', 'app.lib.gone', 'app.library']:
    sys.modules[name] = types.ModuleType(name)
del sys.modules['app.lib.gone']";
    workspace.smoke_with("", code).expect(1, &["error sys-modules-write app.lib.fake"]);
}

#[test]
fn the_command_gets_what_it_needs_and_the_installed_package() {
    let workspace = app("=== links/tool-1.0-py3-none-any.whl\nRequires-Python:\n--- tool.py
=== app/__init__.py\nraise RuntimeError('the source tree')\n");
    workspace.smoke_with("--find-links links --with tool", "import app, tool").expect(0, &[]);
    let ran = workspace.smoke_with("--find-links links", "import app, tool");
    ran.expect(1, &["error smoke-failure python"]).says("No module named 'tool'");
}

#[test]
fn a_command_that_escapes_the_observer_fails() {
    let workspace = app(BOUNDARY);
    workspace.smoke("-- python -S -c pass").expect(1, &["error smoke-failure python"]);
    workspace.smoke("-- no-such-tool").expect(1, &["error smoke-failure no-such-tool"]);
}
