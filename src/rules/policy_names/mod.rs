//! Names in the policy that mean nothing, for `stale-exception`.

mod vocabulary;

use std::ops::Range;

use self::vocabulary::{Meaning, Vocabulary};
use super::Rule;
use super::boundaries::{
    forbidden_import, import_cycle, layer_violation, private_import, sys_modules_write,
};
use crate::findings::{Problem, Selection};
use crate::model::{Distribution, Run};
use crate::packaging::normalize;
use crate::policy::{DistributionPolicy, Forbid, Level, ModulePattern, Policy, is_slip, nearest};

/// What a name is for, which decides what it means for it to match nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// A boundary holds this module, so it has to exist.
    Guarded,
    /// It must not be imported. It may be outside the run, or left out of the build on purpose.
    Forbidden,
    /// It need not exist.
    Reserved,
    /// It loosens a boundary, so a slip hides nothing.
    Exempt,
}

pub fn problems(run: &Run, selection: &Selection) -> Vec<Problem> {
    let policy = &run.policy;
    let names = module_names(policy, selection);
    if names.is_empty() && policy.distribution.is_empty() {
        return Vec::new();
    }
    let vocabulary = Vocabulary::of(run);
    let mut found: Vec<(Problem, Range<usize>)> = Vec::new();
    for (purpose, pattern) in &names {
        let problem = judge(*purpose, &pattern.to_string(), vocabulary.meaning(pattern));
        found.extend(problem.map(|problem| (problem, pattern.span())));
    }
    if selection.level(&forbidden_import::RULE) != Level::Off {
        found.extend(policy.forbid.iter().flat_map(on_both_sides));
    }
    for (name, own) in &policy.distribution {
        let problems = match run.of_project(name.get_ref()).next() {
            Some(dist) => {
                [misspelt_absent(run, dist, own, &vocabulary), unknown_extras(dist, own)].concat()
            }
            None => Vec::from_iter(named_for_a_module(run, name.get_ref())),
        };
        found.extend(problems.into_iter().map(|problem| (problem, name.span())));
    }
    let place = |(problem, span): (Problem, Range<usize>)| {
        policy.place(problem.cause(span.start.to_string()), span)
    };
    found.into_iter().map(place).collect()
}

/// Every name of a module that a rule which is on relies upon. `missing-content` judges those in
/// `owns` and `public`.
fn module_names(policy: &Policy, selection: &Selection) -> Vec<(Purpose, ModulePattern)> {
    let mut names = Vec::new();
    let mut add = |rule: &Rule, purpose, patterns: &[ModulePattern]| {
        if selection.level(rule) != Level::Off {
            names.extend(patterns.iter().map(|pattern| (purpose, pattern.clone())));
        }
    };
    for forbid in &policy.forbid {
        add(&forbidden_import::RULE, Purpose::Guarded, forbid.from.get_ref());
        add(&forbidden_import::RULE, Purpose::Forbidden, &forbid.to);
        add(&forbidden_import::RULE, Purpose::Exempt, &forbid.through);
        add(&forbidden_import::RULE, Purpose::Exempt, &forbid.except);
    }
    for own in policy.distribution.values() {
        add(&forbidden_import::RULE, Purpose::Exempt, &own.lazy_importers);
    }
    for layers in &policy.layers {
        for (member, is_optional) in layers.order.get_ref().iter().flat_map(|it| &it.members) {
            let placed = match &layers.containers[..] {
                [] => vec![member.clone()],
                containers => containers.iter().map(|container| member.within(container)).collect(),
            };
            let purpose = if *is_optional { Purpose::Exempt } else { Purpose::Guarded };
            add(&layer_violation::RULE, purpose, &placed);
        }
    }
    for acyclic in &policy.acyclic {
        add(&import_cycle::RULE, Purpose::Guarded, acyclic.packages.get_ref());
        add(&import_cycle::RULE, Purpose::Exempt, &acyclic.except);
    }
    add(&private_import::RULE, Purpose::Guarded, &policy.private_modules);
    for protected in policy.sys_modules.iter().flat_map(|table| &table.protect) {
        add(&sys_modules_write::RULE, Purpose::Reserved, &[protected.into()]);
    }
    names.extend(policy.namespaces.iter().map(|name| (Purpose::Reserved, name.into())));
    names
}

fn judge(purpose: Purpose, name: &str, meaning: Meaning) -> Option<Problem> {
    let (help, is_certain) = match (meaning, purpose) {
        (Meaning::Plausible, _) => return None,
        (Meaning::Project { modules }, _) => {
            (format!("that is a project's name, and its code is imported as {modules}"), true)
        }
        (Meaning::Slip { meant, is_certain }, _) => {
            (format!("did you mean `{meant}`?"), is_certain)
        }
        (Meaning::Absent { is_claimed, .. }, Purpose::Guarded) => {
            ("correct the name, or delete the boundary".to_owned(), is_claimed)
        }
        (Meaning::Absent { is_development: false, .. }, Purpose::Forbidden) => {
            let help = "correct the name; if the module is left out of the build on purpose, \
                        accept this with an allow entry";
            (help.to_owned(), false)
        }
        (Meaning::NoPackage { module }, Purpose::Guarded | Purpose::Forbidden) => {
            (format!("`{module}` is a single file, and a boundary can only name it whole"), true)
        }
        (Meaning::Absent { .. } | Meaning::NoPackage { .. }, _) => return None,
    };
    let effect = match purpose {
        Purpose::Guarded | Purpose::Forbidden => "this name guards nothing",
        Purpose::Reserved | Purpose::Exempt => "this name matches nothing",
    };
    let problem = Problem::new(name, format!("{effect}: there is no module `{name}`"));
    Some(problem.help(help).doubtful_if(!is_certain || purpose == Purpose::Exempt))
}

/// A module that `to` names just as exactly as `from` does is only ever the imported side.
fn on_both_sides(forbid: &Forbid) -> impl Iterator<Item = (Problem, Range<usize>)> {
    let is_shadowed =
        |from: &&ModulePattern| forbid.to.iter().any(|to| to.includes_at_its_level(from));
    forbid.from.get_ref().iter().filter(is_shadowed).map(|from| {
        let message = format!("this name guards nothing: `to` names `{from}` too");
        let help = "give it a `[[forbid]]` of its own whose `to` leaves it out, or keep modules \
                    apart with a `[[layers]]` such as `order = [\"a | b\"]`";
        (Problem::new(from.to_string(), message).help(help), from.span())
    })
}

/// Each entry of `works-without` may be a project or a module, and may be nowhere in sight.
fn misspelt_absent(
    run: &Run,
    dist: &Distribution,
    own: &DistributionPolicy,
    vocabulary: &Vocabulary<'_>,
) -> Vec<Problem> {
    let required = || dist.requires.iter().map(|requirement| requirement.name.as_str());
    let problem = |written: &String| {
        let project = normalize(written);
        if required().any(|name| name == project) || run.catalog.provider(&project).is_some() {
            return None;
        }
        let pattern = ModulePattern::try_from(written.replace('-', "_")).ok()?;
        let near = required().find(|name| is_slip(&project, name) && !vocabulary.has(&pattern));
        let meaning = match near {
            Some(meant) => Meaning::Slip { meant: meant.to_owned(), is_certain: false },
            None => vocabulary.meaning(&pattern),
        };
        judge(Purpose::Reserved, written, meaning)
    };
    own.works_without.iter().filter_map(problem).collect()
}

fn unknown_extras(dist: &Distribution, own: &DistributionPolicy) -> Vec<Problem> {
    let Some(metadata) = dist.metadata().filter(|it| it.requires_known) else { return Vec::new() };
    let extras: Vec<&str> = metadata.extras.iter().map(String::as_str).collect();
    let problem = |extra: &String| {
        let help = nearest(extra, &extras)
            .map_or("correct the name".to_owned(), |meant| format!("did you mean `{meant}`?"));
        let message = format!("`public` names the extra `{extra}`, which `{}` lacks", dist.name());
        Problem::new(extra, message).help(help).doubtful()
    };
    let named = own.public.iter().flatten().flat_map(|public| &public.extras);
    named.filter(|extra| !extras.contains(&extra.as_str())).map(problem).collect()
}

/// `[distribution.yaml]`, where `[distribution.pyyaml]` was meant.
fn named_for_a_module(run: &Run, name: &str) -> Option<Problem> {
    let module = name.replace('-', "_");
    let (_, projects) = run.catalog.owners(&module)?;
    let meant = projects.into_iter().find(|project| {
        !run.policy.distribution.contains_key(*project)
            && run
                .of_project(project)
                .any(|dist| dist.modules.find(&module).is_some_and(|id| !dist.is_namespace(id)))
    })?;
    let message = format!("this table applies to nothing: no distribution is named `{name}`");
    let help = format!("`{module}` is a module of `{meant}`; did you mean [distribution.{meant}]?");
    Some(Problem::new(name, message).help(help).doubtful())
}
