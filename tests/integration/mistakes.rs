//! Everyday mistakes in a patch release, each of which `release` must stop with no policy.
//! Those that only an installation shows are in `smoke_depth.rs`: an extra that cannot be
//! installed, a description that does not render, and a header that an optional extension lacks.

use crate::support::{Ran, Workspace};

const WHEEL: &str = "-cp310-cp310-manylinux_2_17_x86_64.whl
Requires-Python: >=3.10
Requires-Dist: dep>=2
Provides-Extra: fast
--- acme/__init__.py
from .app import App, flash
--- acme/app.py
import dep
from dep import new
from .state import CURRENT
def flash(): ...
class App:
    def run(self): ...
--- acme/state.py
CURRENT = None
--- acme/views.py
from .state import CURRENT as current
--- acme/cli.py
def started():
    import datetime
    return datetime.timezone.utc
def main():
    started()
--- acme/static/page.css
--- acme/tracer.cpython-310-x86_64-linux-gnu.so (binary)
elf x86-64 library
exports PyInit_tracer
--- ~/entry_points.txt
[console_scripts]
acme = acme.cli:main
";

const LINKS: &str = "=== links/dep-1.0-py3-none-any.whl\n--- dep.py
=== links/dep-2.0-py3-none-any.whl\n--- dep.py\nnew = 1\n";

fn release(new: &str) -> Ran {
    let workspace = Workspace::new(&format!("=== old/acme-1.0.0{WHEEL}{LINKS}{new}"));
    workspace.run(
        "release --no-smoke --previous old --find-links links --ignore release-set --format json",
    )
}

#[test]
fn each_mistake_is_stopped() {
    let good = format!("=== acme-1.0.1{WHEEL}");
    release(&good).expect(0, &[]);
    let extension = &WHEEL[WHEEL.find("--- acme/tracer").unwrap()..WHEEL.find("--- ~").unwrap()];
    for (right, wrong, rule) in [
        ("Requires-Dist: dep>=2\n", "", "undeclared-import"),
        ("CURRENT = None", "from .app import App\nCURRENT = None", "missing-name"),
        ("dep>=2", "dep>=1", "requirement-range"),
        ("import App, flash", "import App", "release-regression"),
        ("def run", "def start", "release-regression"),
        ("Provides-Extra: fast\n", "", "release-regression"),
        ("CURRENT as current", "GONE as current", "missing-name"),
        ("import dep", "import dep\nfrom typing import Self", "python-incompatible"),
        ("datetime.timezone.utc", "datetime.UTC", "python-incompatible"),
        ("--- acme/static/page.css\n", "", "release-regression"),
        (extension, "", "release-regression"),
        ("def main():", "def main():\n    from .gone import x", "missing-module"),
        ("acme = acme.cli", "acme-cli = acme.cli", "release-regression"),
    ] {
        let ran = release(&good.replacen(right, wrong, 1));
        let found = ran.findings();
        let is_found = found.iter().any(|it| it.starts_with(&format!("error {rule} ")));
        assert!(ran.code == 1 && is_found, "{right:?} as {wrong:?}: {found:#?}");
    }
}
