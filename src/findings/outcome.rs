//! The result of a run, which every format shows.

use serde::Serialize;

use crate::findings::Problem;
use crate::member::Kind;
use crate::policy::Level;
use crate::rules::Rule;

pub struct Outcome {
    /// In the order of the run.
    pub artifacts: Vec<ArtifactSummary>,
    /// Errors first.
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    /// The path of the policy in force.
    pub policy: Option<String>,
    /// How many findings its exceptions accepted.
    pub allowed: usize,
    /// The source tree that artifacts were compared with.
    pub source: Option<String>,
    /// What `smoke` or `release` tried, one line an item.
    pub checklist: Vec<Item>,
    /// Warnings and skipped rules fail too.
    pub strict: bool,
}

#[derive(Serialize)]
pub struct ArtifactSummary {
    pub path: String,
    pub kind: Kind,
    pub name: String,
    pub version: String,
}

pub struct Finding {
    pub rule: &'static Rule,
    pub level: Level,
    /// A place in [`Outcome::artifacts`]. With none, a `member` is the policy file.
    pub artifact: Option<usize>,
    /// Other artifacts of the release with the same defect.
    pub also_in: Vec<usize>,
    /// The most telling occurrence. Its message has the count.
    pub problem: Problem,
    /// The other occurrences in that artifact.
    pub also_at: Vec<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Place {
    pub member: String,
    pub line: Option<u32>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    pub artifact: Option<usize>,
    pub rule: &'static Rule,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Item {
    pub name: String,
    pub status: Status,
    /// What was found, or why it was skipped.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    Skipped,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
        }
    }
}

impl Outcome {
    pub fn count(&self, level: Level) -> usize {
        self.findings.iter().filter(|finding| finding.level == level).count()
    }

    pub fn path(&self, artifact: Option<usize>) -> Option<&str> {
        artifact.map(|index| self.artifacts[index].path.as_str())
    }

    pub fn passed(&self) -> bool {
        let is_clean = self.findings.is_empty() && self.skipped.is_empty();
        let has_failed_item = self.checklist.iter().any(|item| item.status == Status::Failed);
        !has_failed_item && (is_clean || (!self.strict && self.count(Level::Error) == 0))
    }
}
