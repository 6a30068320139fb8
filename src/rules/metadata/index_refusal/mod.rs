mod words;

use super::wording::worded;
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::packaging::Spec;
use crate::policy::Level;
use crate::rules::{Check, Report, Rule, invalid_archive};

pub const RULE: Rule = Rule {
    name: "index-refusal",
    default: Level::Warning,
    summary: "A legal artifact that the public index would refuse",
    explanation: "\
PyPI, or twine on the way there, refuses some files that install well: a local version, a \
requirement by URL, a `linux_x86_64` tag, an unknown classifier, a file name that is not \
normalized, a `.zip` sdist, a field newer than `Metadata-Version`, a malformed URL or email \
address, a file past the default size limit, or an unusual zip structure. An upload that fails \
halfway leaves a partial release, so this is an error in `release`.

What another rule reports as an error is not repeated. What PyPI may since have come to accept, or \
refuses only for a new project, stays a warning.

`release` renders a reStructuredText description, as part of `smoke`. PyPI's scan for malware is \
not covered. Nor is anything that depends on the index's state, \
such as a name or a version that is taken.

Ignore this rule if you publish to a private index.",
    needs: ReadPlan::STRUCTURE,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    report.extend(dist.artifact.refusals.iter().map(invalid_archive::problem));
    report.extend(problems(&dist.artifact.spec));
}

pub fn problems(spec: &Spec) -> impl Iterator<Item = Problem> {
    spec.refusals.iter().map(|found| worded(found, |refusal, _| words::problem(refusal)))
}
