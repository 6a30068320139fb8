mod fields;
mod files;

use super::wording::{self, worded};
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::packaging::Spec;
use crate::packaging::defect::{LayoutFault, Violation};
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
    report.extend(problems(&dist.artifact.spec));
    super::import_names::check(run, dist, report);
}

pub fn problems(spec: &Spec) -> impl Iterator<Item = Problem> {
    // Installers build such an sdist to learn its metadata, and never read this copy.
    let is_unread =
        spec.is_legacy && spec.metadata.as_ref().is_some_and(|it| it.spec_version() < (2, 2));
    spec.violations.iter().map(move |found| {
        let problem = worded(found, problem);
        let is_excused = match found.defect {
            Violation::Layout(LayoutFault::MisnamedFolder { .. }) => spec.is_legacy,
            _ => is_unread && matches!(problem.subject.as_str(), "PKG-INFO" | "Summary"),
        };
        problem.doubtful_if(is_excused)
    })
}

fn problem(violation: &Violation, file: &str) -> Problem {
    match violation {
        Violation::Text(fault) => wording::text(*fault, file),
        Violation::Layout(fault) => files::layout(fault),
        Violation::WheelFile(fault) => files::wheel_file(fault),
        Violation::EntryPoint(fault) => files::entry_point(fault),
        Violation::Metadata(fault) => fields::metadata(fault, file),
        Violation::Requirement { text, name, fault } => {
            fields::requirement(text, name.as_deref(), fault)
        }
    }
}
