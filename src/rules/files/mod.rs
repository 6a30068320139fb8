//! The rule `missing-file`: files other than modules that a release needs and lacks.

pub mod lost;
mod naming;
mod pointers;
mod reads;
mod translations;
mod typing_marker;

use crate::load::ReadPlan;
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "missing-file",
    default: Level::Error,
    summary: "A file that a package needs at run time and does not ship",
    explanation: "\
The code works in your checkout, where the file is, and fails once it is installed. Paths \
are followed from `__file__`, `__path__`, `importlib.resources`, `pkgutil` and `pkg_resources` to \
where they are read, on import or by a function whatever its arguments. Writing a file, testing for \
it and catching the error all pass.

A file of a \
package that the sdist, the source tree or `release --previous` has and the wheel lacks is an \
error when it is `py.typed`, or when a string in the code names it or its folder. Declare it as \
package data; with setuptools that is `package-data`, or `MANIFEST.in` with \
`include-package-data`. Tests, documents and compilers' inputs pass, and a file that the build \
configuration excludes by name is a warning.

A Git LFS pointer in place of a file is an error too: the checkout was made without `git lfs pull`.

These are warnings: translations in `LC_MESSAGES` that were not compiled to `.mo`, which is all \
that `gettext` reads, and the classifier `Typing :: Typed` with no `py.typed`, without which type \
checkers ignore the package's annotations.",
    needs: ReadPlan::SOURCE.union(ReadPlan::POINTERS).union(ReadPlan::CHECKOUT),
    check: Check::Each(check),
};

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    let lost = lost::in_release(run, dist);
    let has_lost_marker = lost.iter().any(|problem| problem.subject.ends_with("/py.typed"));
    let mut reads = reads::problems(dist);
    lost::claim_reads(&lost, &mut reads);
    report.extend(reads);
    report.extend(lost);
    report.extend(pointers::problems(dist));
    // An sdist's build may yet make these.
    if dist.kind() == Kind::Wheel {
        report.extend(translations::problems(dist));
        report.extend(typing_marker::problem(dist).filter(|_| !has_lost_marker));
    }
}
