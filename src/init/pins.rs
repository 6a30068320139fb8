//! The keys that hold a release to what it is now.

use std::collections::{BTreeMap, BTreeSet};

use super::exceptions::{self, Wording};
use super::trial::{Defect, Trial};
use super::{PolicyTester, list, quoted};
use crate::dotted;
use crate::member::Kind;
use crate::model::conventions::name_spells;
use crate::model::namespaces::family_folders;
use crate::model::{Distribution, Module, Run};
use crate::policy::{ModuleName, Project};
use crate::report::escape::plain;
use crate::rules::{Rule, SUBTREE_OWNERSHIP};
use crate::targets::Python;

const OWNERSHIP: &Rule = &SUBTREE_OWNERSHIP;

/// With more files than this outside its modules, a project gets no `owns`.
const UNLISTED_FILES: usize = 10;

const UNLISTED: Wording =
    Wording { introduction: "\n# Installed beside the modules in `owns`.\n", label: "pinned" };

struct Pins<'r> {
    namespaces: BTreeSet<&'r str>,
    /// Empty for a project whose files no list of modules describes.
    owns: BTreeMap<&'r str, BTreeSet<&'r str>>,
    /// Projects whose classifier forbids an upload.
    private: BTreeSet<&'r str>,
    lockstep: bool,
}

/// A policy under which the artifacts have the errors that they have with none, and whether
/// there are any.
pub fn pins(tester: &PolicyTester) -> anyhow::Result<(String, bool)> {
    let unpinned = tester.try_policy("")?;
    let before = causes(&unpinned);
    let mut pins = Pins::of(tester.run, &before);
    loop {
        let text = pins.text();
        let pinned = tester.try_policy(&text)?;
        let after = causes(&pinned);
        // `owns` cannot name a `.pth` file, or a marker in a namespace. Allow entries can, if they are few.
        let is_unlisted = |it: &&Defect| it.rule == OWNERSHIP && !before.contains(&cause(it));
        let unlisted: Vec<&Defect> = pinned.defects.iter().filter(is_unlisted).collect();
        let mut files: BTreeMap<Option<&str>, BTreeSet<_>> = BTreeMap::new();
        for defect in &unlisted {
            files.entry(defect.project.as_deref()).or_default().insert(&defect.path);
        }
        let is_excepted = |changed: &Cause| {
            let are_few = files.get(&changed.0).is_none_or(|files| files.len() <= UNLISTED_FILES);
            changed.1 == OWNERSHIP && !before.contains(changed) && are_few
        };
        let changed = before.symmetric_difference(&after).filter(|changed| !is_excepted(changed));
        if !pins.loosen(changed.copied().collect()) {
            let text = exceptions::add(&text, "allow", &unlisted, &UNLISTED, tester)?.text;
            return Ok((text, !before.is_empty()));
        }
    }
}

/// A project, a rule and a subject.
type Cause<'t> = (Option<&'t str>, &'static Rule, &'t str);

fn cause(defect: &Defect) -> Cause<'_> {
    (defect.project.as_deref(), defect.rule, &defect.subject)
}

fn causes(trial: &Trial) -> BTreeSet<Cause<'_>> {
    trial.defects.iter().map(cause).collect()
}

impl<'r> Pins<'r> {
    fn of(run: &'r Run, errors: &BTreeSet<Cause>) -> Self {
        let has_wheel = |name| run.of_project(name).any(|dist| dist.kind() == Kind::Wheel);
        let telling: Vec<&Distribution> = (run.distributions.iter())
            .filter(|dist| dist.kind() == Kind::Wheel || !has_wheel(dist.name()))
            .collect();
        let namespaces: BTreeSet<&str> =
            telling.iter().flat_map(|dist| namespaces(dist)).filter(is_module_name).collect();

        let mut owns: BTreeMap<&str, BTreeSet<&'r str>> = BTreeMap::new();
        for dist in telling {
            // Owning what is there by mistake would hide the mistake.
            let is_stray = |module: &str| {
                dist.is_leak(dotted::top_level(module))
                    || errors.contains(&(Some(dist.name()), OWNERSHIP, module))
            };
            let is_its_own = |name: &str| name.contains('.') && name_spells(dist.name(), name);
            let outermost = dist
                .modules
                .outermost(|it| namespaces.contains(&*it.name) && !is_its_own(&it.name));
            let modules = outermost.into_iter().map(|id| &dist.modules[id]);
            // A metapackage may ship a namespace's folder, which stays everybody's.
            let is_bare_namespace = |it: &Module| {
                let is_shared = namespaces.contains(&*it.name) || it.declares_namespace();
                is_shared && !it.children.iter().any(|&child| dist.modules.holds_code(child))
            };
            let modules = modules.filter(|it| !it.in_search_folder && !is_bare_namespace(it));
            let names = modules.map(|it| it.name.as_str());
            let owned = names.filter(|name| dist.layout.known && is_module_name(name));
            owns.entry(dist.name()).or_default().extend(owned.filter(|name| !is_stray(name)));
        }

        let versions = run.distributions.iter().map(|dist| &dist.artifact.spec.version);
        let lockstep = owns.len() > 1 && versions.collect::<BTreeSet<_>>().len() == 1;
        let is_private = |dist: &&Distribution| dist.metadata().is_some_and(|it| it.is_private());
        let private = run.distributions.iter().filter(is_private).map(|it| it.name()).collect();
        Self { namespaces, owns, private, lockstep }
    }

    /// Drops the pins that may have made or hidden these errors, and says whether it had any.
    fn loosen(&mut self, changed: Vec<Cause>) -> bool {
        let listed = self.namespaces.len();
        let subjects: BTreeSet<&str> = changed.iter().map(|(.., subject)| *subject).collect();
        self.namespaces.retain(|namespace| !subjects.contains(namespace));
        if self.namespaces.len() < listed {
            return true;
        }
        let mut has_dropped = false;
        for project in changed.iter().filter_map(|(project, ..)| *project) {
            let owned = self.owns.get_mut(project).map(std::mem::take);
            has_dropped |= owned.is_some_and(|owned| !owned.is_empty());
        }
        has_dropped
    }

    fn text(&self) -> String {
        let mut text = format!(
            "# The policy for `wheelgate check`. `wheelgate schema` describes every key.\n\n\
             # The newest Python that an open `Requires-Python` is held to.\n\
             max-python = \"{}\"\n",
            Python::NEWEST_KNOWN
        );
        if !self.namespaces.is_empty() {
            text +=
                "\n# Shared by several distributions, so none may ship an `__init__.py` there.\n";
            text += &list("namespaces", &self.namespaces);
        }
        let is_project_name = |name: &&str| Project::try_from(name.to_string()).is_ok();
        let released = Vec::from_iter(self.owns.keys().filter(|it| !self.private.contains(*it)));
        let has_release = !released.is_empty() && self.owns.keys().all(is_project_name);
        if has_release {
            text += "\n[release]\n# Any other distribution was built by mistake.\n";
            text += &list("distributions", released);
            text += if self.lockstep { "# All at one version.\nlockstep = true\n" } else { "" };
        }
        let owners =
            self.owns.iter().filter(|(name, all)| is_project_name(name) && !all.is_empty());
        for (index, (project, modules)) in owners.enumerate() {
            text += &format!("\n[distribution.{project}]\n");
            text +=
                if index == 0 { "# It may install these modules and nothing else.\n" } else { "" };
            text += &list("owns", modules);
        }
        for (project, _) in self.owns.iter().filter(|(_, modules)| modules.is_empty()) {
            text += &format!(
                "\n# No list of modules describes what {} installs, so it has no `owns`.\n",
                plain(project)
            );
        }
        for project in self.private.iter().filter(|_| has_release) {
            text += &format!(
                "\n[[allow]]\nrule = \"release-set\"\ndistribution = {}\noptional = true\n\
                 reason = \"private: it may be built, and its classifier stops an upload\"\n",
                quoted(project)
            );
        }
        text
    }
}

/// Those known to be shared, and `a` where `a-b` ships only `a/b/` and no `a/__init__.py`.
fn namespaces(dist: &Distribution) -> impl Iterator<Item = &str> {
    let is_implicit =
        |name: &&str| dist.modules.find(name).is_some_and(|id| !dist.modules[id].has_initializer());
    let shared = dist.namespaces.iter().map(|&id| dist.modules[id].name.as_str());
    shared.chain(family_folders(dist).filter(is_implicit))
}

fn is_module_name(name: &&str) -> bool {
    ModuleName::try_from(name.to_string()).is_ok()
}
