//! When an import runs and how surely, as two answers. A `Stage` folds them into one.

use serde::Serialize;

use crate::python::{self, Guard, When};
use crate::targets::Truth;

/// Going by the importing file alone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Occasion {
    pub timing: Timing,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Timing {
    ImportTime,
    Deferred,
    Main,
    Typing,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Certainty {
    Certain,
    Conditional,
    /// Under a handler of `ImportError`, with a condition or without.
    Guarded,
}

impl From<When> for Occasion {
    fn from(when: When) -> Self {
        let timing = match when.timing {
            python::Timing::ImportTime => Timing::ImportTime,
            python::Timing::Deferred => Timing::Deferred,
            python::Timing::Main => Timing::Main,
            python::Timing::Typing => Timing::Typing,
        };
        // The `if` that makes an import one of the last two is no further condition.
        let has_condition = when.holds != Truth::TRUE && timing <= Timing::Deferred;
        let certainty = match when.guard {
            Guard::None if has_condition => Certainty::Conditional,
            Guard::None => Certainty::Certain,
            _ => Certainty::Guarded,
        };
        Self { timing, certainty }
    }
}
