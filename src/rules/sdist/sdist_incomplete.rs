use crate::load::ReadPlan;
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "sdist-incomplete",
    default: Level::Error,
    summary: "A file that the sdist's build reads and that it does not ship",
    explanation: "\
The build works in your checkout, where the file is, and fails for everyone who installs from the \
sdist. The rule follows `pyproject.toml`, `setup.cfg` and `setup.py` to the readme, licence files, \
version source, packages, scripts, extension sources, build hooks and in-tree backend. It also \
finds a `pyproject.toml` that is not TOML, and an sdist with no build configuration.

`setup.py` is never run. A file counts when the script certainly opens it for reading, directly or \
through a small helper, and not when a `try`, an existence test or an unknown condition stands in \
the way. It is a warning where the backend goes on without the file, or where the project's own \
build code may make it first.

Add the file to the sdist, with `MANIFEST.in` or the backend's includes. `python -m build` with no \
flag builds the wheel from the sdist, and so fails early.",
    needs: ReadPlan::LISTING,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    match dist.kind() {
        Kind::Sdist => report.extend(dist.artifact.recipe.missing.iter().cloned()),
        Kind::Wheel => report.inapplicable(),
    }
}
