//! Holds what a distribution uses of the other distributions in the run against what they have.

use rustc_hash::FxHashMap;

use super::failure::{Cause, Exceptions};
use super::flow::{Envs, Flow};
use super::log::Failure;
use super::{Evidence, Inspector, Presence};
use crate::member::Kind;
use crate::model::Distribution;

/// `of_project` gives the readable artifacts of a project.
pub fn failures<'r, Artifacts: Iterator<Item = &'r Distribution>>(
    dist: &Distribution,
    of_project: impl Fn(&str) -> Artifacts,
) -> Vec<Failure> {
    let supply = &dist.imports.supply;
    if !supply.provisions.iter().any(|provision| provision.evidence == Evidence::Run) {
        return Vec::new();
    }
    let sibling_for = |provider: usize| {
        let provision = Some(&supply.provisions[provider])
            .filter(|it| it.evidence == Evidence::Run && !it.bundles)?;
        let is_allowed = |other: &&Distribution| {
            let mut requirements =
                provision.requirements.iter().map(|&index| &dist.requires[index]);
            let version = other.version().parsed();
            other.targets.intersects(dist.targets)
                && version.is_some_and(|it| requirements.any(|required| required.admits(it)))
        };
        // Its newest version, as an installer would choose, and a wheel if there is one.
        let allowed = of_project(&provision.project).filter(is_allowed);
        let other =
            allowed.max_by_key(|other| (other.version().parsed(), other.kind() == Kind::Wheel))?;
        (other.layout.known && !other.layout.open).then(|| (other, Inspector::new(other)))
    };
    let mut siblings = FxHashMap::default();
    let mut failures = Vec::new();
    for used in dist.imports.trace.outside() {
        let &[provider] = supply.providers_of(&used.name) else { continue };
        let Some((other, inspector)) =
            siblings.entry(provider).or_insert_with(|| sibling_for(provider))
        else {
            continue;
        };
        let (name, on, class) = match inspector.has(&used.name, used.imported) {
            Presence::Seen | Presence::Trusted => continue,
            Presence::NoModule(name) => (name, used.on, Exceptions::MODULE_NOT_FOUND),
            Presence::NoName(name, lacking) if used.imported == 0 => {
                (name, used.on & lacking, Exceptions::ATTRIBUTE)
            }
            Presence::NoName(name, lacking) => (name, used.on & lacking, Exceptions::IMPORT),
        };
        // Another project may install into the sibling's package.
        let is_elsewhere = supply.find(&used.name).is_some_and(|need| need.providers != [provider])
            || other.imports.supply.providers_of(&name).len() > 1;
        if !on.is_empty() && !is_elsewhere {
            let release = format!("{} {}", other.name(), other.version()).into();
            let cause =
                Cause::Sibling { release, name, is_module: class == Exceptions::MODULE_NOT_FOUND };
            let (unit, stack, on) =
                (used.at.unit as usize, used.at.stack, Flow::exactly(Envs::both(on)));
            failures.push(Failure {
                cause,
                class,
                unit,
                stack,
                on,
                doubt: None,
                is_reworded: false,
            });
        }
    }
    failures
}

impl Distribution {
    pub(crate) fn add_failures(&mut self, failures: Vec<Failure>) {
        let mut trace = std::mem::take(&mut self.imports.trace);
        trace.add(self, &self.imports.supply, failures);
        self.imports.trace = trace;
    }
}
