//! Where an outcome's files lie in the user's checkout, for the formats that point there.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use crate::findings::Finding;

/// A place that a code host can show.
#[derive(Clone)]
pub struct TreePlace {
    /// From the repository's root, with `/` between components.
    pub file: String,
    pub line: Option<u32>,
}

/// Where an artifact or the policy lies.
pub enum FilePlace {
    /// From the repository's root, with `/` between components.
    InTree(String),
    /// An absolute path.
    Outside(PathBuf),
}

#[derive(Default)]
pub struct Places {
    /// By artifact, member and line. With no artifact, the member is the policy.
    pub members: FxHashMap<(Option<usize>, String, Option<u32>), TreePlace>,
    /// By their paths as they were given.
    pub files: FxHashMap<String, FilePlace>,
    /// By an artifact's path, the file in the checkout that configures its project.
    pub project_files: FxHashMap<String, String>,
}

impl Places {
    /// GitHub shows no more of a finding's other places than this.
    pub const RELATED: usize = 100;

    pub fn of_finding(&self, finding: &Finding) -> Option<&TreePlace> {
        self.of_member(finding.artifact, finding.problem.member.as_deref()?, finding.problem.line)
    }

    pub fn of_member(
        &self,
        artifact: Option<usize>,
        member: &str,
        line: Option<u32>,
    ) -> Option<&TreePlace> {
        self.members.get(&(artifact, member.to_owned(), line))
    }
}
