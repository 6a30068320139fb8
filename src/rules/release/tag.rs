//! The version that a tag names.

use crate::model::Run;
use crate::packaging::{Version, normalize};

pub struct Tag {
    pub written: String,
    pub version: Option<Version>,
    /// The distribution of the run that it names, as `acme-kernel-v1.2` does.
    project: Option<String>,
}

const JOINTS: [char; 6] = ['-', '_', '/', '@', '=', ' '];

impl Tag {
    pub fn new(written: &str, run: &Run) -> Self {
        let (prefix, version) = split(written).unzip();
        let named = prefix.and_then(|prefix| prefix.trim_end_matches(JOINTS).rsplit('/').next());
        let is_in_run = |name: &String| run.distributions.iter().any(|dist| dist.name() == name);
        Self {
            written: written.to_owned(),
            version,
            project: named.map(normalize).filter(is_in_run),
        }
    }

    pub fn covers(&self, project: &str) -> bool {
        self.project.as_ref().is_none_or(|named| named == project)
    }
}

/// The longest ending that is a version, and what comes before it.
pub(super) fn split(text: &str) -> Option<(&str, Version)> {
    let mut starts = [0].into_iter().chain(text.match_indices(JOINTS).map(|(at, _)| at + 1));
    starts.find_map(|start| Some((&text[..start], text[start..].parse().ok()?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_ends_with_its_version() {
        for (tag, expected) in [
            ("1.2.3", Some(("", "1.2.3"))),
            ("v1.2.3-rc.1", Some(("", "1.2.3rc1"))),
            ("refs/tags/v1.2", Some(("refs/tags/", "1.2"))),
            ("py3-acme-v2.0", Some(("py3-acme-", "2.0"))),
            ("acme@1.0", Some(("acme@", "1.0"))),
            ("main", None),
            ("", None),
        ] {
            let expected = expected.map(|(prefix, version)| (prefix, version.parse().unwrap()));
            assert_eq!(split(tag), expected, "{tag}");
        }
    }
}
