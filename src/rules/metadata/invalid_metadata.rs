use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "invalid-metadata",
    default: Level::Error,
    summary: "A file name, WHEEL, METADATA or PKG-INFO that breaks its specification",
    explanation: "\
The file name, its tags, the `.dist-info` and `.data` folders, an sdist's top folder, WHEEL, \
METADATA, PKG-INFO and `entry_points.txt` are held against the packaging specifications (core \
metadata up to 2.6) and against each other. That includes every requirement and its marker, \
`Requires-Python`, the licence expression, and the licence files. `Import-Name` and `Import-Namespace` are held \
against what the artifact installs.

Metadata is read as Python reads it. A line break in `description` or `license` can end the \
headers early, so that installers never see the requirements after it. That is an error here.

What installers accept and backends have long written passes: `License-File` under metadata 2.1, \
`Metadata-Version: 2.0`, unsorted tags, old spellings of names, CRLF and `UNKNOWN` values. What \
breaks a specification and no install is a warning, as is a marker that installers read differently.

Correct the project's configuration and build again. Do not rename or edit a built file.",
    needs: ReadPlan::LISTING,
    check: Check::Each(check),
};

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    report.extend(dist.artifact.spec.problems.iter().cloned());
    super::import_names::check(run, dist, report);
}
