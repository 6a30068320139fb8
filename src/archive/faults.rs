//! The faults that leave an archive readable, and their collection into problems.

use super::fatal::WHOLE_ARCHIVE;
use super::limits::{MIB, show_size};
use crate::findings::Problem;

/// The help for a fault that no build backend produces.
pub const REPACK: &str =
    "build it again, and do not edit or repack it with a general-purpose archiver afterwards";

/// The public index's default bound on an upload.
const INDEX_FILE_SIZE: u64 = 100 * MIB;

/// How many members with one fault are named before the rest are only counted.
const NAMED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Grade {
    Error,
    Warning,
    Refusal,
}

/// A kind of fault. For a member's fault, the text continues a sentence that its path begins.
#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    text: &'static str,
    help: &'static str,
    grade: Grade,
    is_habit: bool,
}

impl Fault {
    pub const fn error(text: &'static str) -> Self {
        Self { text, help: REPACK, grade: Grade::Error, is_habit: false }
    }

    pub const fn warning(text: &'static str) -> Self {
        Self { grade: Grade::Warning, ..Self::error(text) }
    }

    pub const fn refusal(text: &'static str) -> Self {
        Self { grade: Grade::Refusal, ..Self::error(text) }
    }

    pub const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    /// The tool that wrote the archive does this to every member, so it is one problem.
    pub const fn habit(self) -> Self {
        Self { is_habit: true, ..self }
    }

    fn problem(&self, subject: &str, message: String) -> Problem {
        Problem::new(subject, message).help(self.help).doubtful_if(self.grade == Grade::Warning)
    }
}

const TOO_LARGE: Fault = Fault::refusal("the file is larger than PyPI accepts by default")
    .help("make it smaller, or allow this finding if the project has been granted a higher limit");

/// The faults found so far, in the order of their first occurrence.
#[derive(Default)]
pub struct Report(Vec<Occurrences>);

struct Occurrences {
    fault: &'static Fault,
    named: Vec<Problem>,
    unnamed: usize,
}

impl Report {
    pub fn member(&mut self, fault: &'static Fault, path: &str) {
        self.member_with(fault, path, "");
    }

    pub fn member_with(&mut self, fault: &'static Fault, path: &str, detail: &str) {
        self.add(fault, || {
            let message = format!("`{}` {}", clip(path), with_detail(fault.text, detail));
            if fault.is_habit {
                fault.problem(WHOLE_ARCHIVE, message).member(path).cause(fault.text)
            } else {
                fault.problem(path, message).member(path)
            }
        });
    }

    pub fn archive(&mut self, fault: &'static Fault, detail: &str) {
        self.add(fault, || {
            fault.problem(WHOLE_ARCHIVE, with_detail(fault.text, detail)).cause(fault.text)
        });
    }

    fn add(&mut self, fault: &'static Fault, problem: impl FnOnce() -> Problem) {
        match self.0.iter_mut().find(|seen| seen.fault == fault) {
            None => self.0.push(Occurrences { fault, named: vec![problem()], unnamed: 0 }),
            Some(seen) if fault.is_habit || seen.named.len() == NAMED => seen.unnamed += 1,
            Some(seen) => seen.named.push(problem()),
        }
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(|seen| seen.fault.grade == Grade::Error)
    }

    /// The problems and the refusals.
    pub fn finish(mut self, file_size: u64) -> (Vec<Problem>, Vec<Problem>) {
        if file_size > INDEX_FILE_SIZE {
            let sizes = format!("{}, against {}", show_size(file_size), show_size(INDEX_FILE_SIZE));
            self.archive(&TOO_LARGE, &sizes);
        }
        let (mut problems, mut refusals) = (Vec::new(), Vec::new());
        for Occurrences { fault, mut named, unnamed } in self.0 {
            if unnamed > 0 && fault.is_habit {
                named[0].message += &format!(" (and {unnamed} more like it)");
            } else if unnamed > 0 {
                let message = format!("each of {unnamed} more members {}", fault.text);
                named.push(fault.problem(WHOLE_ARCHIVE, message));
            }
            let list = if fault.grade == Grade::Refusal { &mut refusals } else { &mut problems };
            list.append(&mut named);
        }
        (problems, refusals)
    }
}

fn with_detail(text: &str, detail: &str) -> String {
    if detail.is_empty() { text.to_owned() } else { format!("{text}: {detail}") }
}

/// Shortens a path for a message.
pub fn clip(path: &str) -> String {
    match path.char_indices().nth(200) {
        Some((end, _)) => format!("{}...", &path[..end]),
        None => path.to_owned(),
    }
}
