mod fatal;
mod faults;

use std::fmt;

use super::{Check, Report, Rule};
use crate::archive::limits::show_size;
use crate::archive::{Defect, DefectKind, Detail};
use crate::findings::Problem;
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

What cannot be read cannot be checked, so no selection, level or allow entry hides an artifact or a \
member that cannot be read. Build or download the file again.",
    needs: ReadPlan::INTEGRITY.union(ReadPlan::STRUCTURE),
    check: Check::Each(check),
};

/// The subject of a problem that concerns no one member.
const WHOLE_ARCHIVE: &str = "archive";

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    report.extend(dist.artifact.defects.iter().map(problem));
}

pub fn problem(defect: &Defect) -> Problem {
    let problem = match &defect.kind {
        DefectKind::Fatal(fatal) => fatal::problem(fatal),
        DefectKind::Counted { fault, count } => {
            let (text, help) = faults::words(*fault);
            Problem::new(WHOLE_ARCHIVE, format!("each of {count} more members {text}")).help(help)
        }
        DefectKind::Named { fault, path, detail, alike } => {
            let (text, help) = faults::words(*fault);
            let mut message =
                path.iter().map(|path| format!("`{}` ", clip(path))).collect::<String>() + text;
            message.extend(show(detail).map(|detail| format!(": {detail}")));
            message.extend((*alike > 0).then(|| format!(" (and {alike} more like it)")));
            match path.as_ref().filter(|_| !fault.is_habit()) {
                Some(path) => Problem::new(path, message).help(help),
                None => Problem::new(WHOLE_ARCHIVE, message).help(help).cause(text),
            }
        }
    };
    Problem { member: defect.member.clone(), ..problem.doubtful_if(defect.is_harmless()) }
}

/// The message alone, for the commands that run no rules.
impl fmt::Display for Defect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&problem(self).message)
    }
}

fn show(detail: &Detail) -> Option<String> {
    Some(match *detail {
        Detail::None => return None,
        Detail::Path(ref path) => format!("`{}`", clip(path)),
        Detail::Size(size) => show_size(size),
        Detail::Count { declared, found } => format!("{declared} for {found}"),
        Detail::Method(9) => "Deflate64".into(),
        Detail::Method(12) => "bzip2".into(),
        Detail::Method(14) => "LZMA".into(),
        Detail::Method(93) => "Zstandard".into(),
        Detail::Method(95) => "xz".into(),
        Detail::Method(other) => format!("number {other}"),
        Detail::Expansion { unpacked, packed } => {
            format!("{} from {}", show_size(unpacked), show_size(packed))
        }
        Detail::Excess { size, limit } => {
            format!("{}, against {}", show_size(size), show_size(limit))
        }
    })
}

/// Shortens a path for a message.
fn clip(path: &str) -> String {
    match path.char_indices().nth(200) {
        Some((end, _)) => format!("{}...", &path[..end]),
        None => path.to_owned(),
    }
}
