//! The shortest chains of imports from a distribution's public roots to a module or a requirement.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::imports::{Import, Stage, only_on};
use crate::dotted;
use crate::findings;
use crate::imports::{Chains, Link, Origin, Reach};
use crate::model::{Distribution, ModuleId};
use crate::packaging::normalize;
use crate::policy::nearest;
use crate::python::{Guard, Timing, When};
use crate::targets::Targets;

/// When a whole chain runs, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Runs {
    AtImport,
    /// At import time, past a guard or a condition.
    PerhapsAtImport,
    Later,
    /// No public root leads to it, but users may import its module.
    OptIn,
    ForTyping,
    InTests,
}

#[derive(Serialize)]
pub struct Answer<'d> {
    pub path: String,
    pub name: &'d str,
    pub version: &'d str,
    /// The requirements that it names, or that provide it, as written.
    pub declared: Vec<&'d str>,
    pub shipped: bool,
    /// It is a public root, or a package above one.
    pub root: bool,
    /// One for each module that imports it: the surest first, then the shortest.
    pub chains: Vec<Chain>,
    /// A similar name, where this one means nothing to the distribution.
    pub suggestion: Option<String>,
    pub blind_spots: Vec<String>,
}

#[derive(Serialize)]
pub struct Chain {
    pub runs: Runs,
    /// The module that a user imports, or that `script` starts.
    pub root: String,
    pub script: Option<String>,
    pub only_on: Option<String>,
    pub steps: Vec<Step>,
}

#[derive(Serialize)]
pub struct Step {
    #[serde(flatten)]
    pub at: findings::Step,
    /// `None` where no statement leads on: a package runs before its modules.
    pub when: Option<Stage>,
    pub guarded: bool,
}

impl<'d> Answer<'d> {
    /// `query` is a dotted module, which stands for all below it too, or a required project.
    pub fn of(dist: &'d Distribution, query: &str) -> Self {
        let own = dist.modules.find(query);
        let project = normalize(query);
        let is_inside = |module: &str| own.is_some() && dotted::is_within(module, query);
        let is_wanted = |import: &Import| {
            let is_named = own.is_none() && import.requirements.contains(&project.as_str());
            let is_taken = || {
                let taken = &import.link.import(dist).names;
                own.is_none()
                    && dotted::parent(query) == Some(&import.module)
                    && taken.iter().any(|name| name == dotted::last(query))
            };
            (dotted::is_within(&import.module, query) || is_named || is_taken())
                && !is_inside(import.importer)
        };
        let wanted: Vec<Import> = Import::all(dist).filter(is_wanted).collect();

        let mut projects: BTreeSet<&str> =
            wanted.iter().flat_map(|import| import.requirements.iter().copied()).collect();
        projects.insert(&project);
        let declared = dist.requires.iter().filter(|requirement| {
            requirement.name != dist.name() && projects.contains(requirement.name.as_str())
        });
        let declared: Vec<&str> = declared.map(|requirement| requirement.text.as_str()).collect();

        let mut chains = Tracer::new(dist).chains(&wanted);
        // Such a chain has arrived before its end.
        chains.retain(|chain| !chain.steps.iter().any(|step| is_inside(&step.at.module)));
        let mut roots = dist.imports.roots.iter();
        let is_unknown = own.is_none() && wanted.is_empty() && declared.is_empty();
        Self {
            path: dist.artifact.path.to_string_lossy().into_owned(),
            name: &dist.artifact.spec.display_name,
            version: &dist.artifact.spec.version,
            declared,
            shipped: own.is_some(),
            root: roots.any(|root| is_inside(&dist.modules[root.module].name)),
            chains,
            suggestion: is_unknown.then(|| suggestion(dist, query)).flatten(),
            blind_spots: super::blind_spots(dist),
        }
    }
}

fn suggestion(dist: &Distribution, query: &str) -> Option<String> {
    let supply = &dist.imports.supply;
    let modules = dist.modules.iter().map(|module| module.name.as_str());
    let needs = supply.needs.iter().map(|need| need.subject.as_str());
    let projects = supply.provisions.iter().map(|provision| provision.project.as_str());
    let is_near = |name: &&str| {
        dotted::last(name) == query
            || (name.len().abs_diff(query.len()) <= 2
                && strsim::osa_distance(name, query) <= 2.min(query.len() / 3))
    };
    let near: Vec<&str> = modules.chain(needs).chain(projects).filter(is_near).collect();
    nearest(query, &near).map(str::to_owned)
}

impl Runs {
    /// Where an import lets a chain of this sort go on.
    fn passes(self, dist: &Distribution, link: &Link) -> Targets {
        let when = link.import(dist).when;
        match (self, when.timing) {
            (Self::AtImport, _) => dist.imports.trace.runs_on_import(link),
            (Self::PerhapsAtImport, Timing::ImportTime) => when.holds.possible,
            (Self::Later, timing) if timing != Timing::Typing => when.holds.possible,
            _ => Targets::NONE,
        }
    }
}

struct Tracer<'d> {
    dist: &'d Distribution,
    reaches: [(Runs, Reach); 3],
    origins: BTreeMap<ModuleId, &'d Origin>,
    writer: Chains,
}

impl<'d> Tracer<'d> {
    fn new(dist: &'d Distribution) -> Self {
        let model = &dist.imports;
        let reach = |runs: Runs| {
            let roots = model.roots.iter().map(|root| root.module);
            (runs, Reach::spread(dist, &model.links, roots, |link, _| runs.passes(dist, link)))
        };
        Self {
            dist,
            reaches: [Runs::AtImport, Runs::PerhapsAtImport, Runs::Later].map(reach),
            origins: model.roots.iter().rev().map(|root| (root.module, &root.origin)).collect(),
            writer: Chains::default(),
        }
    }

    /// `imports` are in the order of their importers.
    fn chains(&mut self, imports: &[Import]) -> Vec<Chain> {
        let by_importer = imports.chunk_by(|a, b| a.link.importer == b.link.importer);
        let surest = by_importer.filter_map(|imports| {
            imports.iter().min_by_key(|import| (self.runs(import).0, import.when))
        });
        let surest: Vec<&Import> = surest.collect();
        let mut chains: Vec<Chain> = surest.into_iter().map(|import| self.chain(import)).collect();
        chains.sort_by_key(|chain| (chain.runs, chain.steps.len()));
        chains
    }

    /// With the targets on which it does.
    fn runs(&self, import: &Import) -> (Runs, Targets) {
        let when = import.link.import(self.dist).when;
        let mut reached = self.reaches.iter().map(|(runs, reach)| {
            (*runs, reach.targets(import.link.importer) & runs.passes(self.dist, import.link))
        });
        let otherwise = match import.when {
            Stage::Tests => Runs::InTests,
            Stage::Typing => Runs::ForTyping,
            _ => Runs::OptIn,
        };
        reached.find(|(_, targets)| !targets.is_empty()).unwrap_or((otherwise, when.holds.possible))
    }

    fn chain(&mut self, import: &Import) -> Chain {
        let (dist, importer) = (self.dist, import.link.importer);
        let site = Some(import.link.import(dist).site);
        let (runs, targets) = self.runs(import);
        let (root, steps) = match self.reaches.iter().find(|(sort, _)| *sort == runs) {
            Some((_, reach)) => (
                reach.root(importer, targets),
                self.writer.to(dist, reach, importer, site, targets),
            ),
            None => (None, vec![dist.step(importer, site)]),
        };
        let script = root.and_then(|root| match self.origins.get(&root)? {
            Origin::Script(name) => Some(name.clone()),
            _ => None,
        });
        Chain {
            runs,
            root: dist.modules[root.unwrap_or(importer)].name.to_string(),
            script,
            only_on: only_on(dist, targets),
            steps: steps.into_iter().map(|at| Step::new(dist, at)).collect(),
        }
    }
}

impl Step {
    fn new(dist: &Distribution, at: findings::Step) -> Self {
        let member = at.member.as_ref().and_then(|member| dist.artifact.members.position(member));
        let source = member.and_then(|member| dist.artifact.contents[member].source.as_ref());
        let mut imports = source.into_iter().flat_map(|source| &source.imports);
        let when =
            imports.find(|import| Some(import.site.line) == at.line).map(|import| import.when);
        Self {
            at,
            when: when.map(|when| Stage::of(When { guard: Guard::None, ..when })),
            guarded: when.is_some_and(|when| when.guard != Guard::None),
        }
    }
}
