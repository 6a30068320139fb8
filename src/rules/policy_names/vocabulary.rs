//! The modules that a run knows of, and what a name that is none of them may have meant.

use std::collections::BTreeSet;
use std::ops::Bound;

use crate::imports::Head;
use crate::known::Position;
use crate::model::{Form, Run};
use crate::packaging::normalize;
use crate::policy::{ModulePattern, is_slip};
use crate::python::stdlib;
use crate::words::listed;
use crate::{dotted, known};

pub enum Meaning {
    /// It matches a module, or may well name one outside the run.
    Plausible,
    /// It names a project, which installs other modules.
    Project {
        modules: String,
    },
    Slip {
        meant: String,
        is_certain: bool,
    },
    /// It lies in a package that the run ships whole, and is not there.
    Absent {
        is_claimed: bool,
        is_development: bool,
    },
    /// It lies below a module that is one file.
    NoPackage {
        module: String,
    },
}

pub struct Vocabulary<'r> {
    run: &'r Run,
    /// What is shipped, or stated by the policy to be a distribution's, with all their parents.
    own: BTreeSet<&'r str>,
    /// Those, and all that is imported.
    all: BTreeSet<&'r str>,
    /// Modules that the policy gives to a distribution that is not in the run.
    unseen: BTreeSet<&'r str>,
    /// The project's own packages.
    claims: BTreeSet<&'r str>,
}

impl<'r> Vocabulary<'r> {
    pub fn of(run: &'r Run) -> Self {
        let dists = || run.readable().map(|(_, dist)| dist);
        let tables = run.policy.distribution.iter();
        let elsewhere = tables.filter(|(name, _)| run.of_project(name.get_ref()).next().is_none());
        let stated = elsewhere.flat_map(|(_, own)| {
            let public = own.public.iter().flatten().map(|public| &public.module);
            own.owns.iter().flatten().chain(public)
        });
        let provided = run.policy.provides.values().flatten();
        let unseen: BTreeSet<&str> = stated.chain(provided).map(|name| &**name).collect();

        let shipped = dists().flat_map(|dist| dist.modules.iter().map(|it| it.name.as_str()));
        let own: BTreeSet<&str> =
            shipped.chain(unseen.iter().copied().flat_map(dotted::prefixes)).collect();
        let edges = run.graph.nodes().flat_map(|node| run.graph.edges(node));
        let imported = edges.filter_map(|edge| match &edge.head {
            Head::Outside { name, .. } => Some(name.as_str()),
            Head::Inside(_) => None,
        });
        let mut all = own.clone();
        all.extend(imported.flat_map(dotted::prefixes));
        let claims = dists().flat_map(|dist| dist.claims.iter().map(|&id| &*dist.modules[id].name));
        Self { run, own, all, unseen, claims: claims.collect() }
    }

    pub fn has(&self, pattern: &ModulePattern) -> bool {
        let is_unseen = dotted::prefixes(pattern.fixed_part()).any(|it| self.unseen.contains(it));
        is_unseen || self.named_by(pattern).next().is_some()
    }

    fn named_by(&self, pattern: &ModulePattern) -> impl Iterator<Item = &'r str> {
        let start = pattern.fixed_part();
        let most = if pattern.literal().is_some() { 1 } else { usize::MAX };
        let later = self.all.range::<str, _>((Bound::Included(start), Bound::Unbounded)).copied();
        later
            .take(most)
            .take_while(move |name| name.starts_with(start))
            .filter(|it| pattern.names(it))
    }

    pub fn meaning(&self, pattern: &ModulePattern) -> Meaning {
        if self.has(pattern) {
            return Meaning::Plausible;
        }
        let written = pattern.fixed_part();
        let top_level = dotted::top_level(written);
        if !top_level.is_empty() && !self.all.contains(top_level) {
            if is_well_known(top_level) || Position::TOP_FOLDER.is_for_development(top_level) {
                return Meaning::Plausible;
            }
            let provider = self.run.catalog.provider(&normalize(top_level));
            let modules = provider.map(|provider| provider.modules).unwrap_or_default();
            let has_top = |same: fn(&str, &str) -> bool| {
                modules.iter().any(|module| same(dotted::top_level(module), top_level))
            };
            if has_top(|a, b| a == b) {
                return Meaning::Plausible;
            }
            let is_recased =
                self.all.contains(&*top_level.to_lowercase()) && has_top(str::eq_ignore_ascii_case);
            if !modules.is_empty() && !is_recased {
                return Meaning::Project { modules: listed(&modules) };
            }
        }

        let holder = dotted::prefixes(written).take_while(|name| self.own.contains(name)).last();
        let shape = holder.and_then(|holder| self.closed_shape(holder));
        let is_claimed = dotted::prefixes(written).any(|name| self.claims.contains(name));
        let text = pattern.to_string();
        let unshipped = &text[holder.map_or(0, str::len)..];
        let is_development = unshipped
            .split('.')
            .any(|part| (Position::IN_PACKAGE | Position::ABOVE_FILE).is_for_development(part));
        if let Some(meant) = self.corrected(pattern) {
            // Another letter makes another module, and a distribution outside the run may have it.
            let is_own = meant.eq_ignore_ascii_case(&text) || shape.is_some() || is_claimed;
            let is_complete = holder.is_some() && self.has_whole_release();
            if !is_development || meant.eq_ignore_ascii_case(&text) {
                return Meaning::Slip { meant, is_certain: is_own || is_complete };
            }
        }
        match (holder, shape) {
            (Some(module), Some(Shape::File)) => Meaning::NoPackage { module: module.to_owned() },
            _ if shape.is_some() || is_claimed => Meaning::Absent { is_claimed, is_development },
            _ if self.all.contains(top_level) => Meaning::Plausible,
            _ => well_known_near(top_level).map_or(Meaning::Plausible, |meant| Meaning::Slip {
                meant: meant + &text[top_level.len()..],
                is_certain: false,
            }),
        }
    }

    /// The pattern with the slip in each component put right, if it then matches.
    fn corrected(&self, pattern: &ModulePattern) -> Option<String> {
        let parse = |text: String| ModulePattern::try_from(text).ok();
        let mut meant = String::new();
        for part in pattern.to_string().split('.') {
            let as_written = dotted::join(&meant, part);
            let is_foreign = !meant.is_empty()
                && !self.own.contains(dotted::top_level(&meant))
                && !known::is_namespace(&meant);
            let is_real = || known::projects_for(&as_written).is_some_and(|it| it.0 == as_written);
            if part.contains('*') || self.has(&parse(as_written.clone())?) || is_real() {
                meant = as_written;
                continue;
            }
            let siblings = parse(dotted::join(&meant, "*"))?;
            let siblings: Vec<&str> = self.named_by(&siblings).map(dotted::last).collect();
            let respelt = siblings.iter().find(|name| name.eq_ignore_ascii_case(part));
            // Of another project's modules only those that are imported are known.
            let slipped = || siblings.iter().find(|name| !is_foreign && is_slip(part, name));
            let near = respelt.or_else(slipped).or(is_foreign.then_some(&part))?;
            meant = dotted::join(&meant, near);
        }
        (meant != pattern.to_string()).then_some(meant)
    }

    /// What a module is, if the run shows all that lies below it.
    fn closed_shape(&self, name: &str) -> Option<Shape> {
        let shapes = self.run.readable().filter_map(|(_, dist)| {
            let id = dist.modules.find(name)?;
            let module = &dist.modules[id];
            let is_open = dist.is_namespace(id) || module.declares_namespace();
            match module.form {
                _ if is_open || module.makes_submodules() || !dist.layout.known => None,
                Form::Source if !module.is_package => Some(Shape::File),
                _ => module.has_initializer().then_some(Shape::Package),
            }
        });
        shapes.max()
    }

    fn has_whole_release(&self) -> bool {
        let released = self.run.policy.release.distributions.as_ref();
        released.is_some_and(|all| all.iter().all(|it| self.run.of_project(it).next().is_some()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    File,
    Package,
}

fn is_well_known(top_level: &str) -> bool {
    stdlib::module(top_level).is_some()
        || known::is_namespace(top_level)
        || known::projects_for(top_level).is_some()
}

/// A well-known module that this is with another case, two letters swapped or one left out. Other
/// slips too often spell a module that exists.
fn well_known_near(written: &str) -> Option<String> {
    const SHORTEST: usize = 5;
    let letters = written.as_bytes();
    let inner = if written.len() < SHORTEST { 0..0 } else { 1..written.len() };
    let swapped = inner.clone().skip(1).map(|at| {
        let mut letters = letters.to_vec();
        letters.swap(at - 1, at);
        letters
    });
    let filled = inner.flat_map(|at| {
        (b'a'..=b'z').map(move |letter| [&letters[..at], &[letter], &letters[at..]].concat())
    });
    let retyped = swapped.chain(filled).filter_map(|letters| String::from_utf8(letters).ok());
    let recased = [written.to_lowercase(), written.to_uppercase()];
    recased.into_iter().chain(retyped).find(|name| is_well_known(name))
}
