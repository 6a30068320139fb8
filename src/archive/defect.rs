//! What is wrong with an archive. `rules::invalid_archive` has the words, and `Display`.

use super::fatal::Fatal;
use super::faults::{Detail, Fault, Grade};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Defect {
    /// The member that it is in, which the caller may rename as it does the others.
    pub member: Option<String>,
    pub kind: DefectKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DefectKind {
    Fatal(Fatal),
    /// `path` is as it is stored. `alike` counts the other members, where the fault is a habit.
    Named {
        fault: Fault,
        path: Option<String>,
        detail: Detail,
        alike: usize,
    },
    /// The members with a fault that are too many to name.
    Counted {
        fault: Fault,
        count: usize,
    },
}

impl Defect {
    /// Whether every installer reads the archive all the same.
    pub fn is_harmless(&self) -> bool {
        match self.kind {
            DefectKind::Fatal(_) => false,
            DefectKind::Named { fault, .. } | DefectKind::Counted { fault, .. } => {
                fault.grade() == Grade::Warning
            }
        }
    }
}

impl From<Fatal> for Defect {
    fn from(fatal: Fatal) -> Self {
        let member = match &fatal {
            Fatal::LargeMember { path, .. } | Fatal::ComplexSource { path, .. } => {
                Some(path.clone())
            }
            _ => None,
        };
        Self { member, kind: DefectKind::Fatal(fatal) }
    }
}
