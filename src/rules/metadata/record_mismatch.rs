use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "record-mismatch",
    default: Level::Error,
    summary: "A RECORD that disagrees with the wheel's files",
    explanation: "\
RECORD must list every file of a wheel once, with its size and a hash at least as strong as \
SHA-256, in URL-safe base64 without padding. This finds a missing RECORD, unlisted files, rows for \
absent files, wrong hashes and sizes, and malformed rows. Installers that verify RECORD refuse such \
a wheel, and a mismatch usually means that something changed it after the build.

Rows for folders, empty sizes and unlisted signature files pass. Right digests in the wrong \
encoding are one finding, and so are more than five files with the same mismatch.

Build again. A step that must change a wheel can use `wheel unpack` and `wheel pack`, which \
rewrites RECORD.",
    needs: ReadPlan::DIGESTS,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    let artifact = &dist.artifact;
    // An sdist has no RECORD, and a wheel without the folder is reported for that.
    let Some(dist_info) = &artifact.spec.dist_info else { return report.inapplicable() };
    if artifact.members.find(&format!("{dist_info}/RECORD")).is_none() {
        let problem = Problem::new("RECORD", "the `.dist-info` folder has no `RECORD`");
        report.add(problem.help("rebuild the wheel, or repack it with `wheel pack`"));
    }
    report.extend(artifact.record_problems.iter().cloned());
}
