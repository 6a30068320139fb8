//! Each requirement beside the imports that it serves, and the imports that none serves.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::imports::{Import, Stage, Supplier, only_on};
use crate::findings::Finding;
use crate::imports::{Evidence, Provision};
use crate::model::Distribution;
use crate::packaging::Requirement;
use crate::policy::Level;
use crate::targets::Targets;

/// The rules whose subject is a requirement or an imported module.
const RULES: [&str; 6] = [
    "undeclared-import",
    "undeclared-optional-import",
    "undeclared-guarded-import",
    "unused-requirement",
    "forbidden-requirement",
    "missing-module",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Required,
    /// Only an extra brings it.
    Optional,
    /// Its marker holds on nothing that the artifact admits.
    Inactive,
    Unmatched,
    Missing,
}

#[derive(Serialize)]
pub struct Dependency<'d> {
    /// A project; a module where it is unmatched or missing.
    pub name: String,
    pub status: Status,
    /// As written, those of a plain install first.
    pub declared: Vec<&'d str>,
    /// Those that bring it, the smallest first.
    pub extras: Vec<&'d str>,
    /// Where a plain install brings it, unless that is everywhere or nowhere.
    pub only_on: Option<String>,
    /// Those that are imported come first.
    pub modules: Vec<&'d str>,
    pub evidence: Option<Evidence>,
    /// The project that is known to install an unmatched module.
    pub known_owner: Option<&'d str>,
    /// How many imports there are at each stage.
    pub imports: BTreeMap<Stage, usize>,
    /// The first import of the surest stage.
    pub first: Option<Import<'d>>,
    /// What `check` reports of it.
    pub finding: Option<Flag>,
    #[serde(skip)]
    subjects: BTreeSet<String>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Flag {
    pub level: Level,
    pub rule: &'static str,
}

/// By status, then the surest imports first. `findings` are the distribution's, errors first.
pub fn of<'d>(dist: &'d Distribution, findings: &[&Finding]) -> Vec<Dependency<'d>> {
    let provisions = dist.imports.supply.provisions.iter();
    let mut declared: BTreeMap<&str, Dependency> = provisions
        .map(|provision| (provision.project.as_str(), Dependency::declared(dist, provision)))
        .collect();
    let mut undeclared: BTreeMap<String, Dependency> = BTreeMap::new();
    for import in Import::all(dist) {
        for project in &import.requirements {
            declared.entry(project).and_modify(|dependency| dependency.count(&import));
        }
        let status = match import.supplier {
            Supplier::Unmatched => Status::Unmatched,
            Supplier::Missing => Status::Missing,
            _ => continue,
        };
        let new = |name: &String| Dependency {
            known_owner: import.need.and_then(|need| need.known_owner.as_deref()),
            ..Dependency::named(name, status)
        };
        undeclared.entry(import.subject().to_owned()).or_insert_with_key(new).count(&import);
    }

    let about_imports = findings.iter().filter(|finding| RULES.contains(&finding.rule.name));
    let mut flags: BTreeMap<(&str, bool), Flag> = BTreeMap::new();
    for finding in about_imports {
        let (level, rule) = (finding.level, finding.rule.name);
        let key = (finding.problem.subject.as_str(), rule.ends_with("-requirement"));
        flags.entry(key).or_insert(Flag { level, rule });
    }
    let mut extra_sizes: BTreeMap<&str, usize> = BTreeMap::new();
    for extra in declared.values().flat_map(|dependency| &dependency.extras) {
        *extra_sizes.entry(extra).or_default() += 1;
    }
    let mut all: Vec<Dependency> = declared.into_values().chain(undeclared.into_values()).collect();
    for dependency in &mut all {
        dependency.extras.sort_by_key(|extra| extra_sizes[extra]);
        let Dependency { name, declared, subjects, modules, finding, .. } = dependency;
        let project = (!declared.is_empty()).then_some((name.as_str(), true));
        let keys = subjects.iter().map(|subject| (subject.as_str(), false)).chain(project);
        *finding = keys.filter_map(|key| flags.get(&key).copied()).max_by_key(|flag| flag.level);
        modules.sort_by_key(|module| (!subjects.contains(*module), module.starts_with('_')));
    }
    all.sort_by_key(|dependency| {
        (dependency.status, dependency.stage().is_none(), dependency.stage())
    });
    all
}

impl<'d> Dependency<'d> {
    fn named(name: &str, status: Status) -> Self {
        Self {
            name: name.to_owned(),
            status,
            declared: Vec::new(),
            extras: Vec::new(),
            only_on: None,
            modules: Vec::new(),
            evidence: None,
            known_owner: None,
            imports: BTreeMap::new(),
            first: None,
            finding: None,
            subjects: BTreeSet::new(),
        }
    }

    fn declared(dist: &'d Distribution, provision: &'d Provision) -> Self {
        let mut requirements: Vec<&Requirement> =
            provision.requirements.iter().map(|&index| &dist.requires[index]).collect();
        requirements.sort_by_key(|requirement| !dist.is_required(requirement));
        let plain: Targets = requirements.iter().map(|each| each.active(&[]).possible).collect();
        let extras: BTreeSet<&str> =
            requirements.iter().flat_map(|each| each.for_extras()).map(String::as_str).collect();
        let status = match plain.intersects(dist.targets) {
            true => Status::Required,
            false if extras.is_empty() => Status::Inactive,
            false => Status::Optional,
        };
        let modules: BTreeSet<&str> = provision.modules.iter().map(String::as_str).collect();
        Self {
            declared: requirements.iter().map(|each| each.text.as_str()).collect(),
            extras: extras.into_iter().collect(),
            only_on: only_on(dist, plain).filter(|_| status == Status::Required),
            // A guess that no import bears out is no knowledge.
            evidence: Some(provision.evidence)
                .filter(|&evidence| evidence != Evidence::Convention || !modules.is_empty()),
            modules: modules.into_iter().collect(),
            ..Self::named(&provision.project, status)
        }
    }

    fn count(&mut self, import: &Import<'d>) {
        *self.imports.entry(import.when).or_default() += 1;
        if self.stage().is_none_or(|surest| import.when < surest) {
            self.first = Some(import.clone());
        }
        if !self.subjects.contains(import.subject()) {
            self.subjects.insert(import.subject().to_owned());
        }
    }

    pub fn stage(&self) -> Option<Stage> {
        self.first.as_ref().map(|import| import.when)
    }
}
