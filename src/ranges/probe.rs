//! Asks versions of one project for modules and names, reading no more of each than that takes.

use std::collections::BTreeMap;

use super::Use;
use crate::imports::{Inspector, Presence};
use crate::load::versions::{Candidate, Stored, Versions};
use crate::load::{LoadError, PartialArtifact, Unread};
use crate::member::Kind;
use crate::model::{Distribution, Form};
use crate::targets::Targets;
use crate::{dotted, known};

/// How much source of one version is read beyond the modules that the code names. It keeps the cost
/// of a huge project in bounds, and what it leaves undecided is taken on trust.
const SOURCE_BUDGET: u64 = 3 << 20;

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    Present,
    Unknown,
    /// On some target. `part` is the bytes of the dotted name that are missing.
    Absent {
        part: (usize, usize),
        depends_on_platform: bool,
    },
}

impl Answer {
    pub fn is_absent(self) -> bool {
        matches!(self, Self::Absent { .. })
    }
}

pub struct Prober<'v> {
    pub versions: &'v Versions,
    /// By file name. The error says why it cannot be read.
    opened: BTreeMap<String, Result<Opened, String>>,
}

struct Opened {
    partial: PartialArtifact,
    /// As far as it has been read.
    dist: Distribution,
    /// What counts against the budget.
    source_size: u64,
}

impl<'v> Prober<'v> {
    pub fn new(versions: &'v Versions) -> Self {
        Self { versions, opened: BTreeMap::new() }
    }

    /// An answer for each of `uses`, which have the same targets.
    pub fn ask(&mut self, candidate: &Candidate, uses: &[&Use]) -> Result<Vec<Answer>, LoadError> {
        let targets = uses[0].targets;
        let answers = match candidate.file_for(targets) {
            Some(file) => self.with(file, |opened| opened.ask(uses, targets & file.targets()))?,
            None => None,
        };
        Ok(answers.unwrap_or_else(|| vec![Answer::Unknown; uses.len()]))
    }

    /// `None` where only a build would tell.
    pub fn has_extra(
        &mut self,
        candidate: &Candidate,
        targets: Targets,
        extra: &str,
    ) -> Result<Option<bool>, LoadError> {
        let Some(wheel) = candidate.file_for(targets).filter(|file| file.kind() == Kind::Wheel)
        else {
            return Ok(None);
        };
        let has = |opened: &mut Opened| {
            let is_declared =
                opened.dist.metadata().is_none_or(|it| it.extras.iter().any(|it| it == extra));
            let mut named = opened.dist.requires.iter().flat_map(|line| line.for_extras());
            Ok(is_declared || named.any(|it| it == extra))
        };
        self.with(wheel, has)
    }

    /// Why a version that has been asked could not answer.
    pub fn why_unread(&self, candidate: &Candidate, targets: Targets) -> Option<String> {
        self.opened.get(&candidate.file_for(targets)?.name())?.as_ref().err().cloned()
    }

    /// `None` if the file cannot be read.
    fn with<T>(
        &mut self,
        file: &Stored,
        work: impl FnOnce(&mut Opened) -> Result<T, Unread>,
    ) -> Result<Option<T>, LoadError> {
        let opened = match self.opened.remove(&file.name()) {
            Some(known) => known.map_err(Unread::Unusable),
            None => self.versions.open(file).map(|partial| Opened {
                dist: Distribution::alone(partial.artifact.clone()),
                partial: PartialArtifact::clone(&partial),
                source_size: 0,
            }),
        };
        let (state, value) = match opened.and_then(|mut it| work(&mut it).map(|value| (it, value)))
        {
            Ok((opened, value)) => (Ok(opened), Some(value)),
            Err(Unread::Unusable(reason)) => (Err(reason), None),
            Err(Unread::Unreachable(message)) => return Err(LoadError(message)),
        };
        self.opened.insert(file.name(), state);
        Ok(value)
    }
}

impl Opened {
    fn ask(&mut self, uses: &[&Use], targets: Targets) -> Result<Vec<Answer>, Unread> {
        let layout = &self.dist.layout;
        if !layout.known || layout.open {
            return Ok(vec![Answer::Unknown; uses.len()]);
        }
        loop {
            let mut inspector = Inspector::new(&self.dist);
            let answers: Vec<Answer> =
                uses.iter().map(|used| self.answer(used, targets, &mut inspector)).collect();
            let modules = &self.dist.modules;
            let open = uses.iter().zip(&answers).filter(|(_, answer)| **answer != Answer::Present);
            let named = open.clone().flat_map(|(used, _)| {
                dotted::prefixes(used.name()).filter_map(|it| modules.find(it))
            });
            let mut members: Vec<usize> = named.filter_map(|id| modules[id].member).collect();
            if open.count() > 0 {
                let imported = inspector.unread().iter().filter_map(|&id| modules[id].member);
                members.extend(imported.take_while(|&member| {
                    self.source_size += self.dist.artifact.members[member].size;
                    self.source_size <= SOURCE_BUDGET
                }));
            }
            drop(inspector);
            if !self.partial.read_source(members.into_iter())? {
                return Ok(answers);
            }
            self.dist = Distribution::alone(self.partial.artifact.clone());
        }
    }

    fn answer(&self, used: &Use, targets: Targets, inspector: &mut Inspector<'_>) -> Answer {
        let (name, modules) = (used.name(), &self.dist.modules);
        if modules.find(name).is_some() {
            return Answer::Present;
        }
        if self.may_be_brought(name) {
            return Answer::Unknown;
        }
        let under = |&imported: &usize| match inspector.has(name, imported) {
            Presence::Seen => Answer::Present,
            // What an attribute is taken from is a use of its own, unless it is guarded.
            Presence::NoModule(_) if used.is_attribute() || used.survives_missing_module() => {
                Answer::Unknown
            }
            Presence::NoName(whole, _) if used.is_attribute() && whole != name => Answer::Unknown,
            Presence::NoModule(module) => {
                Answer::Absent { part: (0, module.len()), depends_on_platform: false }
            }
            Presence::NoName(whole, lacking) if lacking.intersects(targets) => {
                let is_everywhere = |python| {
                    lacking.contains(targets & self.dist.targets & Targets::python(python))
                };
                Answer::Absent {
                    part: (
                        dotted::parent(&whole)
                            .and_then(|it| modules.deepest(it))
                            .map_or(0, |(module, _)| module.len() + 1),
                        whole.len(),
                    ),
                    depends_on_platform: !(lacking & targets).pythons().any(is_everywhere),
                }
            }
            Presence::NoName(..) | Presence::Trusted => Answer::Unknown,
        };
        used.readings.iter().map(under).min().unwrap_or(Answer::Unknown)
    }

    /// Whether a name that lies outside this version's own packages may come from one of its
    /// requirements, as where a project is split into parts.
    fn may_be_brought(&self, name: &str) -> bool {
        let Self { dist, .. } = self;
        let is_own = |prefix| {
            dist.modules.find(prefix).is_some_and(|id| dist.modules[id].form != Form::Folder)
        };
        if dotted::prefixes(name).any(is_own) {
            return false;
        }
        let is_hollow = !dist.modules.top_level().any(|id| dist.modules.holds_code(id));
        let brings = |project: &str| {
            let listed =
                known::modules_of(project).map(|it| it.into_iter().map(str::to_owned).collect());
            let modules: Vec<String> = listed.unwrap_or_else(|| known::guess_modules(project));
            project.starts_with(dist.name())
                || dotted::prefixes(name).any(|prefix| modules.iter().any(|it| it == prefix))
        };
        is_hollow || dist.required().any(|line| brings(&line.name))
    }
}
