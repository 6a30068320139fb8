use super::{Check, Report, Rule};
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::policy::Level;

pub const RULE: Rule = Rule {
    name: "invalid-archive",
    default: Level::Error,
    summary: "An archive that is corrupt, ambiguous, unsafe or past a limit",
    explanation: "\
The file is empty, truncated, corrupt or not an archive at all; or two readers would see different \
files in it (duplicate names, headers that disagree); or unpacking it would write outside the \
target folder (paths, links, devices); or it is past one of the limits in `docs/limits.md`.

What cannot be read cannot be checked, so no selection, level or exception hides an artifact or a \
member that cannot be read. Build or download the file again.",
    needs: ReadPlan::INTEGRITY.union(ReadPlan::STRUCTURE),
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    report.extend(dist.artifact.problems.iter().cloned());
}
