//! Matches what a distribution imports from outside with what its requirements provide.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::imports::{Catalog, Evidence};
use crate::model::conventions::name_spells;
use crate::model::{Distribution, Namespaces};
use crate::packaging::normalize;
use crate::python::{Name, stdlib};
use crate::targets::Targets;
use crate::{dotted, known};

/// What one required project provides.
#[derive(Debug)]
pub struct Provision {
    pub project: String,
    /// Its places in [`Distribution::requires`]: one for each marker or extra.
    pub requirements: Vec<usize>,
    pub evidence: Evidence,
    /// Dotted prefixes; by convention, in lower case and only those that an import bears out.
    pub modules: Vec<String>,
    /// It is a metapackage, and `modules` has what its parts provide.
    pub bundles: bool,
    pub imported: bool,
}

/// One dotted name that is imported from outside.
#[derive(Debug, Default)]
pub struct Need {
    pub name: Name,
    /// The prefix of it that a project provides: `yaml`, `google.cloud.storage`.
    pub subject: String,
    /// Places in [`Dependencies::provisions`].
    pub providers: Vec<usize>,
    /// With no provider: the project that is known to install it.
    pub known_owner: Option<String>,
    /// Where a plain install has no provider of it.
    pub lacking: Targets,
    /// Where no install has one, whichever extras it asks for.
    pub lacking_with_extras: Targets,
    pub has_extra: bool,
    /// A plain install may have it all the same, from something whose modules are unknown.
    pub may_be_provided: bool,
}

#[derive(Default)]
pub struct Dependencies {
    pub provisions: Vec<Provision>,
    pub needs: Vec<Need>,
    project: String,
    by_name: FxHashMap<Name, usize>,
    /// Provisions by the prefixes that they provide, certainly or by convention.
    certain: BTreeMap<String, Vec<usize>>,
    guessed: BTreeMap<String, Vec<usize>>,
}

impl Dependencies {
    pub(super) fn new(dist: &Distribution, catalog: &Catalog, namespaces: &Namespaces) -> Self {
        let mut by_project: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (index, requirement) in
            dist.requires.iter().enumerate().filter(|(_, other)| other.name != dist.name())
        {
            by_project.entry(&requirement.name).or_default().push(index);
        }
        let mut supply = Self { project: dist.name().to_owned(), ..Self::default() };
        for (index, (project, requirements)) in by_project.into_iter().enumerate() {
            let mut provision = Provision {
                project: project.to_owned(),
                requirements,
                evidence: Evidence::Convention,
                modules: Vec::new(),
                bundles: false,
                imported: false,
            };
            let mut projects = vec![project.to_owned()];
            let mut seen = FxHashSet::default();
            while let Some(part) = projects.pop() {
                if !seen.insert(part.clone()) {
                    continue;
                }
                let Some(mut provider) = catalog.provider(&part) else {
                    let guesses = known::guess_modules(&part).into_iter().filter(|guess| {
                        !namespaces.contains(guess) && dist.modules.find(guess).is_none()
                    });
                    guesses.for_each(|guess| supply.guessed.entry(guess).or_default().push(index));
                    projects.extend(known::bundled_by(&part).iter().map(|&part| part.to_owned()));
                    continue;
                };
                provider.drop_outgrown(&part, &dist.requires);
                provision.evidence = provision.evidence.min(provider.evidence);
                provision.bundles |= !provider.parts.is_empty();
                provider.modules.iter().for_each(|module| {
                    supply.certain.entry(module.clone()).or_default().push(index)
                });
                provision.modules.extend(provider.modules);
                projects.extend(provider.parts);
            }
            supply.provisions.push(provision);
        }
        supply
    }

    /// The place of a name in `needs`.
    pub(super) fn need(&mut self, name: &str) -> usize {
        self.by_name.get(name).copied().unwrap_or_else(|| {
            self.needs.push(Need { name: name.into(), ..Need::default() });
            *self.by_name.entry(name.into()).or_insert(self.needs.len() - 1)
        })
    }

    pub fn find(&self, name: &str) -> Option<&Need> {
        self.by_name.get(name).map(|&index| &self.needs[index])
    }

    /// The provisions that a dotted name would need, were it imported.
    pub fn providers_of(&self, name: &str) -> &[usize] {
        self.longest(name).map_or(&[], |(_, providers)| providers)
    }

    /// Whether a top-level module that is not shipped is the one that the project is named for.
    pub(super) fn is_own_name(&self, module: &str) -> bool {
        name_spells(&self.project, module)
            && self.longest(module).is_none()
            && !self.is_divided(module)
    }

    /// Whether some requirement provides a part of this package.
    pub(super) fn is_divided(&self, package: &str) -> bool {
        below(&self.certain, package)
            .chain(below(&self.guessed, &package.to_lowercase()))
            .next()
            .is_some()
    }

    /// Whether a requirement installs this package too, or a part of it.
    pub(super) fn shares(&self, package: &str) -> bool {
        self.is_divided(package) || self.installs_below(package, package)
    }

    /// Whether a requirement installs `name` into one of the distribution's own packages.
    pub(super) fn installs_below(&self, package: &str, name: &str) -> bool {
        self.longest(name).is_some_and(|(length, _)| length >= package.len())
    }

    /// The length of the longest prefix that a requirement provides, and the provisions.
    fn longest(&self, name: &str) -> Option<(usize, &[usize])> {
        [longest(&self.guessed, &name.to_ascii_lowercase()), longest(&self.certain, name)]
            .into_iter()
            .flatten()
            .max_by_key(|(length, _)| *length)
    }

    /// Decides who provides each need, once all are known.
    pub(super) fn assign_providers(
        &mut self,
        dist: &Distribution,
        catalog: &Catalog,
        namespaces: &Namespaces,
    ) {
        self.drop_rival_guesses(catalog);
        for index in 0..self.needs.len() {
            let name = self.needs[index].name.clone();
            let owners = catalog.owners(&name);
            let owned_length = owners.as_ref().map_or(0, |(prefix, _)| prefix.len());
            let is_owner = |&provision: &usize| {
                owners
                    .iter()
                    .flat_map(|(_, projects)| projects)
                    .any(|project| normalize(project) == self.provisions[provision].project)
            };
            // A backport may have any name that starts with its module's.
            let is_open = owned_length == 0 || stdlib::module(&name).is_some();
            let guessed = below(&self.guessed, &name.to_lowercase()).filter(|_| is_open);
            let parts: Vec<usize> = below(&self.certain, &name).chain(guessed).collect();
            let (length, providers) = match self.longest(&name) {
                Some((length, providers))
                    if length >= owned_length || providers.iter().any(is_owner) =>
                {
                    (length, providers.to_vec())
                }
                // `import google.api` needs only that something is installed below it. But
                // `django-fsm` is not taken to install `django.fsm`, and so to provide `django`.
                _ if !parts.is_empty() => (name.len(), parts),
                _ if owned_length > 0 => (owned_length, Vec::new()),
                _ => {
                    let is_shared = |prefix: &str| {
                        namespaces.contains(prefix) || dist.modules.find(prefix).is_some()
                    };
                    (
                        dotted::prefixes(&name)
                            .find(|prefix| !is_shared(prefix))
                            .unwrap_or(&name)
                            .len(),
                        Vec::new(),
                    )
                }
            };
            let subject = name[..length].to_owned();
            for &provider in &providers {
                let provision = &mut self.provisions[provider];
                provision.imported = true;
                if provision.evidence == Evidence::Convention
                    && !provision.modules.contains(&subject)
                {
                    provision.modules.push(subject.clone());
                }
            }
            let known_owner = owners.and_then(|(_, projects)| {
                projects
                    .into_iter()
                    .find(|project| normalize(project) != self.project)
                    .map(str::to_owned)
            });
            self.needs[index] = Need { name, subject, providers, known_owner, ..Need::default() };
        }
        self.find_gaps(dist);
    }

    fn find_gaps(&mut self, dist: &Distribution) {
        let coverage = |provision: &Provision| {
            let all = || provision.requirements.iter().map(|&index| &dist.requires[index]);
            let plain: Targets = all().map(|it| it.active(&[]).possible).collect();
            let with_extras: Targets =
                all().map(|it| it.active(it.for_extras()).possible).collect();
            (plain, plain | with_extras, all().any(|it| !it.for_extras().is_empty()))
        };
        let coverage: Vec<_> = self.provisions.iter().map(coverage).collect();
        let compiles_unnamed = dist.layout.open && dist.artifact.recipe.compiles_unnamed;
        for index in 0..self.needs.len() {
            let need = &self.needs[index];
            let is_required = |it: &Provision| {
                it.requirements.iter().any(|&at| dist.is_required(&dist.requires[at]))
            };
            let may_be_provided = !dist.requires_known
                || self.possible_providers(need).any(is_required)
                || (compiles_unnamed && need.known_owner.is_none() && need.providers.is_empty());
            let need = &mut self.needs[index];
            let covered = || need.providers.iter().map(|&provider| coverage[provider]);
            need.lacking = dist.targets - covered().map(|(plain, ..)| plain).collect();
            need.lacking_with_extras = dist.targets - covered().map(|(_, any, _)| any).collect();
            need.has_extra = covered().any(|(.., has_extra)| has_extra);
            need.may_be_provided = may_be_provided;
        }
    }

    /// `django-redis` may install `redis` or `django_redis`. Once an import bears out a guess
    /// that is nobody else's, the guesses that are somebody else's go.
    fn drop_rival_guesses(&mut self, catalog: &Catalog) {
        let mut borne_out = FxHashSet::default();
        for name in
            self.needs.iter().map(|need| &need.name).filter(|name| catalog.owners(name).is_none())
        {
            borne_out.extend(
                longest(&self.guessed, &name.to_ascii_lowercase())
                    .into_iter()
                    .flat_map(|(_, provisions)| provisions.to_vec()),
            );
        }
        self.guessed.retain(|guess, provisions| {
            if catalog.owners(guess).is_some_and(|(prefix, _)| prefix == guess) {
                provisions.retain(|provision| !borne_out.contains(provision));
            }
            !provisions.is_empty()
        });
    }

    /// Where an install with these extras may have a provider of the need.
    pub fn covered(&self, dist: &Distribution, need: &Need, extras: &[String]) -> Targets {
        let requirements =
            need.providers.iter().flat_map(|&provider| &self.provisions[provider].requirements);
        requirements.map(|&index| dist.requires[index].active(extras).possible).collect()
    }

    /// The extras that bring a provider of the need.
    pub fn extras_for<'d>(&self, dist: &'d Distribution, need: &Need) -> Vec<&'d str> {
        let requirements =
            need.providers.iter().flat_map(|&provider| &self.provisions[provider].requirements);
        let mut extras: Vec<&str> = requirements
            .flat_map(|&index| dist.requires[index].for_extras())
            .map(String::as_str)
            .collect();
        extras.sort_unstable();
        extras.dedup();
        extras
    }

    /// Requirements that no import matches and whose modules are unknown, so that one of them may
    /// provide this need after all.
    pub fn possible_providers<'s>(&'s self, need: &'s Need) -> impl Iterator<Item = &'s Provision> {
        let owner = need.known_owner.as_deref().map(normalize);
        self.provisions.iter().filter(move |provision| {
            // A fork keeps the modules of its original, and most of its name.
            let is_fork = |owner: &String| provision.project.starts_with(owner.as_str());
            let is_unknown = provision.evidence == Evidence::Convention
                && !provision.imported
                && known::stubs_target(&provision.project).is_none();
            need.providers.is_empty() && is_unknown && owner.as_ref().is_none_or(is_fork)
        })
    }
}

fn longest<'t>(
    table: &'t BTreeMap<String, Vec<usize>>,
    name: &str,
) -> Option<(usize, &'t [usize])> {
    dotted::prefixes(name)
        .rev()
        .find_map(|prefix| Some((prefix.len(), table.get(prefix)?.as_slice())))
}

/// The provisions of prefixes strictly below a package.
fn below<'t>(
    table: &'t BTreeMap<String, Vec<usize>>,
    package: &str,
) -> impl Iterator<Item = usize> + use<'t> {
    // `/` is the character after `.`.
    table
        .range(format!("{package}.")..format!("{package}/"))
        .flat_map(|(_, provisions)| provisions.iter().copied())
}
