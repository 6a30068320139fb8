use super::wording::{self, worded};
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::packaging::clip;
use crate::packaging::defect::{Mismatch, RecordDefect, RowFault};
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
    report.extend(artifact.record_defects.iter().map(|found| worded(found, problem)));
}

fn problem(defect: &RecordDefect, file: &str) -> Problem {
    match defect {
        RecordDefect::Text(fault) => wording::text(*fault, file),
        RecordDefect::Row(fault) => Problem::new("RECORD", format!("`RECORD` {}", row(fault)))
            .help("upgrade the tool that wrote the wheel, or repack it with `wheel pack`")
            .doubtful_if(*fault == RowFault::Backslash),
        RecordDefect::File { mismatch, path, is_one_of_many } => {
            file_problem(*mismatch, path, *is_one_of_many)
        }
    }
}

fn row(fault: &RowFault) -> String {
    let encoded = |how| format!("writes digests in {how}, not in URL-safe base64 without padding");
    match fault {
        RowFault::Columns => "has a row without exactly three columns".into(),
        RowFault::Size => "has a size that is not a number".into(),
        RowFault::Backslash => "separates folders with `\\` and not `/`".into(),
        RowFault::HashSyntax => "has a hash that is not `algorithm=digest`".into(),
        RowFault::WeakAlgorithm(name) => format!("uses `{name}`, which is weaker than `sha256`"),
        RowFault::UnknownAlgorithm(name) => {
            format!("uses the hash `{}`, which installers cannot verify", clip(name))
        }
        RowFault::MalformedDigest(name) => format!("has a malformed `{name}` digest"),
        RowFault::Hexadecimal => encoded("hexadecimal"),
        RowFault::PaddedBase64 => encoded("padded base64"),
        RowFault::StandardBase64 => encoded("standard base64"),
    }
}

fn file_problem(mismatch: Mismatch, path: &str, is_one_of_many: bool) -> Problem {
    use Mismatch::*;
    let what = match mismatch {
        Unlisted => "does not list",
        Absent => "lists, but the wheel lacks,",
        Hash => "has the wrong hash for",
        Size => "has the wrong size for",
        NoHash => "has no hash for",
        Conflicting => "has rows that disagree for",
        Repeated => "repeats its row for",
        ListedSignature => "must not list the signature",
        OwnRow => "needs a row with no hash for",
    };
    let shown = clip(path);
    let problem = match is_one_of_many {
        true => Problem::new("RECORD", format!("`RECORD` {what} many files, such as `{shown}`"))
            .cause(what),
        false => Problem::new(path, format!("`RECORD` {what} `{shown}`")),
    };
    // Installers take no notice of these.
    let is_harmless = matches!(mismatch, Repeated | ListedSignature | OwnRow);
    problem
        .help("rebuild the wheel, or repack it with `wheel pack` after changing its files")
        .doubtful_if(is_harmless)
}
