//! Finds the allow entries that cover a finding, without trying them all.

use rustc_hash::FxHashMap;

use super::{Exception, ModulePattern, Occurrence, Policy};
use crate::dotted;
use crate::packaging::normalize;

type By<T> = FxHashMap<String, T>;

/// The key of the entries that no single text narrows down.
const ANY: &str = "";

/// Places in `allow`: by rule, by project, by a piece of the path or by importer, and by subject.
#[derive(Debug, Default)]
pub struct AllowIndex(By<By<By<By<Vec<usize>>>>>);

impl AllowIndex {
    pub(super) fn new(entries: &[Exception]) -> Self {
        let mut index = Self::default();
        for (place, entry) in entries.iter().enumerate() {
            let project = entry.distribution.as_deref().unwrap_or(ANY);
            let by_project = index.0.entry(entry.rule.to_string()).or_default();
            let by_source = by_project.entry(project.to_owned()).or_default();
            let sources = match entry.importer.as_ref().and_then(ModulePattern::literal) {
                Some(importer) => Some(vec![importer]),
                None => entry.path.as_ref().and_then(|paths| paths.literal_pieces()),
            };
            let subject = (entry.imported.as_ref().and_then(ModulePattern::literal))
                .or_else(|| entry.subject.as_ref()?.literal());
            let subject = normalize(subject.unwrap_or(ANY));
            for source in sources.unwrap_or(vec![ANY]) {
                let by_subject = by_source.entry(source.to_owned()).or_default();
                by_subject.entry(subject.clone()).or_default().push(place);
            }
        }
        index
    }
}

impl Policy {
    /// Whether any allow entry is for this rule.
    pub fn allows_some(&self, rule: &str) -> bool {
        self.allow_index.0.contains_key(rule)
    }

    /// The places in `allow` of the entries that cover an occurrence.
    pub fn allowing(&self, found: &Occurrence<'_>) -> Vec<usize> {
        let Some(by_project) = self.allow_index.0.get(found.rule) else { return Vec::new() };
        let projects = found.artifact.map(|(project, _)| project).into_iter().chain([ANY]);
        let pieces = found.paths.iter().flatten().flat_map(|path| {
            let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
            folders.chain([*path]).map(|start| start.trim_matches('/')).chain(path.split('/'))
        });
        let sources: Vec<&str> = pieces.chain(found.importer).chain([ANY]).collect();
        let subjects = dotted::prefixes(found.subject.trim_matches('/')).chain([ANY]);
        let subjects: Vec<String> = subjects.map(normalize).collect();

        let mut places: Vec<usize> = projects
            .filter_map(|project| by_project.get(project))
            .flat_map(|by_source| sources.iter().filter_map(|source| by_source.get(*source)))
            .flat_map(|by_subject| subjects.iter().filter_map(|subject| by_subject.get(subject)))
            .flatten()
            .copied()
            .collect();
        places.sort_unstable();
        places.dedup();
        places.retain(|&place| self.allow[place].covers(found));
        places
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::member::Kind;

    #[test]
    fn the_index_finds_what_trying_every_entry_finds() {
        let paths = [
            "/a/b.py",
            "a/b.py",
            "b.py",
            "a/",
            "/a/",
            "**/b.py",
            "/*/b.py",
            "*.py",
            "/a/**",
            "b.py ",
            "/a/{b,c}.py",
            "/src/a/b.py",
            r"/a/\[b\].py",
            "/a/?.py",
        ];
        let subjects = ["a", "A_b", "a.b", "a.__init__", "a.*", "/a/", "a/*", "*.py", "types-*"];
        let keys = (paths.iter().map(|path| format!("path = ['{path}', '!c.py']")))
            .chain(subjects.iter().map(|subject| format!("subject = '{subject}'")));
        let text = keys.map(|key| format!("[[allow]]\nrule = 'r'\nreason = 'why'\n{key}\n"));
        let policy = Policy::parse("p.toml", text.collect(), &["r"]).unwrap().unwrap();
        let mut used = vec![false; policy.allow.len()];
        for path in ["a/b.py", "src/a/b.py", "a/c.py", "a/[b].py", "b.py", "x"] {
            for subject in ["a", "a.b", "a.b.c", "a-b", "a/", "a/b.py", "types-six", ""] {
                let found = Occurrence {
                    rule: "r",
                    artifact: Some(("acme", Kind::Wheel)),
                    subject,
                    paths: [Some(path), None],
                    boundary: None,
                    importer: None,
                };
                let tried = (0..policy.allow.len()).filter(|&at| policy.allow[at].covers(&found));
                let tried = Vec::from_iter(tried.inspect(|&at| used[at] = true));
                assert_eq!(policy.allowing(&found), tried, "{path} {subject}");
            }
        }
        assert!(used.iter().all(|&is_used| is_used), "{used:?}");
    }
}
