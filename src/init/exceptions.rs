//! `[[allow]]` entries that accept the given defects, and nothing else.

use std::collections::{BTreeMap, BTreeSet};

use super::trial::Defect;
use super::{PolicyTester, key, list};
use crate::member::{Kind, after_version};
use crate::policy::{ModulePattern, PathPatterns, Project};
use crate::report::escape::plain;
use crate::rules::{OVERSIZED, Rule, SECRET_FILE};

pub(super) struct Wording {
    /// The comment above the entries.
    pub introduction: &'static str,
    /// How each reason starts.
    pub label: &'static str,
}

const BASELINE: Wording = Wording {
    label: "baseline",
    introduction: "
# What was wrong when this baseline was taken. Each entry names its files, so a new one still
# fails. Once an entry matches nothing it is an error itself, so the list can only shrink.
",
};

pub struct Amended {
    /// The whole policy.
    pub text: String,
    /// How many allow entries were added for each rule.
    pub added: BTreeMap<&'static str, usize>,
    /// Whether `check` passes now.
    pub is_complete: bool,
}

/// Accepts every present error. `table` is where its entries go, such as `tool.wheelgate.allow`.
pub fn baseline(policy: &str, table: &str, tester: &PolicyTester) -> anyhow::Result<Amended> {
    let trial = tester.try_policy(policy)?;
    // An allow entry for a size budget would lift it for good.
    let is_narrow = |defect: &&Defect| !(*defect.rule == OVERSIZED && defect.path.is_none());
    // One for a harmless `.env` would also accept the token that is put in it later.
    let defects = trial.defects.iter().filter(is_narrow).filter(|it| *it.rule != SECRET_FILE);
    add(policy, table, &Vec::from_iter(defects), &BASELINE, tester)
}

pub(super) fn add(
    policy: &str,
    table: &str,
    defects: &[&Defect],
    wording: &Wording,
    tester: &PolicyTester,
) -> anyhow::Result<Amended> {
    let mut entries: BTreeMap<Scope, Vec<&Defect>> = BTreeMap::new();
    defects.iter().for_each(|defect| entries.entry(Scope::of(defect)).or_default().push(defect));

    let first = tester.parse(policy)?.allow.len();
    let is_introduced = policy.contains(wording.introduction.trim().lines().next().unwrap_or(""));
    let introduction = if defects.is_empty() || is_introduced { "" } else { wording.introduction };
    let text = |optional: &BTreeSet<usize>| {
        let entries = entries.iter().enumerate().map(|(index, (scope, defects))| {
            format!(
                "\n[[{table}]]\n{}",
                scope.keys(defects, wording.label, optional.contains(&(first + index)))
            )
        });
        let added = introduction.to_owned() + &entries.collect::<String>();
        policy.to_owned()
            + &if policy.contains("\r\n") { added.replace('\n', "\r\n") } else { added }
    };
    let trial = tester.try_policy(&text(&BTreeSet::new()))?;
    let mut added = BTreeMap::new();
    entries.keys().for_each(|scope| *added.entry(scope.rule.name).or_default() += 1);
    let is_complete = trial.defects.is_empty() && trial.stale.iter().all(|&index| index >= first);
    Ok(Amended { text: text(&trial.stale), added, is_complete })
}

/// What the occurrences that share an allow entry have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Scope<'d> {
    project: Option<&'d str>,
    rule: &'static Rule,
    boundary: Option<&'d str>,
    /// With one, the entry names one exact import, and no file.
    importer: Option<&'d str>,
    /// `None` where each file is its own subject.
    subject: Option<&'d str>,
    has_paths: bool,
}

impl<'d> Scope<'d> {
    fn of(defect: &'d Defect) -> Self {
        let is_project_name = |name: &&str| Project::try_from(name.to_string()).is_ok();
        // No pattern matches a path such as `./a` or `a//b`.
        let is_usual = |path: &str| path.split('/').all(|part| !matches!(part, "" | "." | ".."));
        let is_exact = |name: &str| {
            ModulePattern::try_from(name.to_owned()).is_ok_and(|it| it.literal() == Some(name))
        };
        let importer =
            defect.importer.as_deref().filter(|name| is_exact(name) && is_exact(&defect.subject));
        let has_paths = importer.is_none() && defect.path.as_deref().is_some_and(is_usual);
        Self {
            project: defect.project.as_deref().filter(is_project_name),
            rule: defect.rule,
            boundary: defect.boundary.as_deref(),
            importer,
            subject: (!(has_paths && defect.is_about_its_file)).then_some(&defect.subject),
            has_paths,
        }
    }

    fn keys(&self, defects: &[&Defect], label: &str, is_optional: bool) -> String {
        let mut text = key("rule", self.rule.name);
        text.extend(self.project.map(|project| key("distribution", project)));
        // With no kind, an entry is held to the wheels, where it would be stale.
        if defects.iter().all(|defect| defect.kind == Some(Kind::Sdist)) {
            text += &key("kind", Kind::Sdist.name());
        }
        text.extend(self.boundary.map(|boundary| key("boundary", boundary)));
        text.extend(self.importer.map(|importer| key("importer", importer)));
        let subject_key = if self.importer.is_some() { "imported" } else { "subject" };
        text.extend(self.subject.map(|subject| key(subject_key, subject)));
        let paths = defects.iter().filter_map(|defect| defect.path.as_deref()).map(pattern);
        let paths: BTreeSet<String> = paths.filter(|_| self.has_paths).collect();
        if !paths.is_empty() {
            text += &list("path", &paths);
        }
        if is_optional {
            text += "optional = true  # wheels alone, sdists alone and both do not all show it\n";
        }
        let is_several = self.subject.is_none() && paths.len() > 1;
        let what = if is_several { self.rule.summary } else { &defects[0].message };
        text + &key("reason", &format!("{label}: {}", plain(what)))
    }
}

/// Matches this file, in this version of the project and in later ones.
fn pattern(path: &str) -> String {
    match after_version(path) {
        Some(rest) => format!("/*{}", PathPatterns::escape(rest)),
        None => format!("/{}", PathPatterns::escape(path)),
    }
}
