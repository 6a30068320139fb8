use std::collections::BTreeSet;

use super::{file_collision, leaked_content};
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::member::file_name;
use crate::model::namespaces::is_companion;
use crate::model::{Distribution, Installed, Run};
use crate::policy::{Level, ModuleName};
use crate::rules::{Check, Report, Rule};
use crate::words::listed;
use crate::{dotted, known};

pub const RULE: Rule = Rule {
    name: "subtree-ownership",
    default: Level::Error,
    summary: "Files outside the subtree that a distribution owns",
    explanation: "\
Distributions that share a namespace install into one folder, so each must keep to its own \
subtree: `acme-kernel` to `acme/kernel/`. Anything else there can overwrite a sibling's files, and \
goes when the wrong package is uninstalled.

With `owns` in the policy, every installed file must lie in a listed module. Without it, a \
distribution owns the package that it is named for. Private siblings and those with the same \
prefix (`storage_v1` beside `storage`) then pass, as do several top-level packages. Subtrees of a \
namespace in which it has no package of its own are one warning.

Move the files, narrow the build's package list, or list the subtree in `owns`.",
    needs: ReadPlan::LISTING,
    check: Check::Each(check),
};

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    match &run.policy.of(dist.name()).owns {
        Some(owns) => check_owned(dist, owns, report),
        None if dist.namespaces.is_empty() => {}
        None => check_claimed(dist, report),
    }
}

/// The outermost module or folder of a file that `is_shared` does not pass through. `None` for the
/// initializer of a shared folder, which has a rule of its own.
fn subtree(path: &str, is_shared: impl Fn(&str) -> bool) -> Option<String> {
    let mut name = String::new();
    for part in path.split('/') {
        let stem = part.split('.').next().filter(|stem| !stem.is_empty() && part != "py.typed");
        let stem = stem.unwrap_or(part);
        if stem == "__init__" && !name.is_empty() {
            return None;
        }
        name = dotted::join(&name, stem);
        if !is_shared(&name) {
            break;
        }
    }
    Some(name)
}

fn outside(dist: &Distribution, file: &Installed, subtree: &str, own: &[&str]) -> Problem {
    let message = format!("`{subtree}` is outside {}, which `{}` owns", listed(own), dist.name());
    let help = format!(
        "leave it out of the build, or add \"{subtree}\" to `owns` under [distribution.{}]",
        dist.name()
    );
    let problem = Problem::new(subtree, message).member(dist.member_path(file.member)).help(help);
    problem.follows_from(dist.is_leak(dotted::top_level(subtree)).then_some(&leaked_content::RULE))
}

fn check_owned(dist: &Distribution, owns: &[ModuleName], report: &mut Report) {
    let owns: Vec<&str> = owns.iter().map(|module| &**module).collect();
    let owned: BTreeSet<&str> = owns.iter().copied().collect();
    let above: BTreeSet<&str> =
        owns.iter().flat_map(|it| dotted::prefixes(it).rev().skip(1)).collect();
    let is_above = |name: &str| above.contains(name);
    // Tools that repair a wheel put the libraries it links to beside the package.
    let is_support = |path: &str| {
        path.ends_with("-nspkg.pth")
            || path
                .split_once('/')
                .is_some_and(|(top, _)| top.ends_with(".libs") || top.ends_with(".dylibs"))
    };
    for file in dist.layout.library.iter().filter(|file| !is_support(&file.path)) {
        if let Some(subtree) =
            subtree(&file.path, is_above).filter(|subtree| !owned.contains(subtree.as_str()))
        {
            report.add(outside(dist, file, &subtree, &owns));
        }
    }
}

fn check_claimed(dist: &Distribution, report: &mut Report) {
    let is_shared = |name: &str| dist.modules.find(name).is_some_and(|id| dist.is_namespace(id));
    let claims: Vec<&str> =
        dist.claims.iter().map(|&claim| dist.modules[claim].name.as_str()).collect();
    let declared =
        dist.metadata().and_then(|metadata| metadata.import_names.as_ref()).into_iter().flatten();
    let expected: Vec<&str> = declared
        .map(|name| name.name.as_str())
        .chain(known::modules_of(dist.name()).unwrap_or_default())
        .collect();
    let mut unclaimed: Vec<(String, &Installed)> = Vec::new();
    for file in dist.layout.library.iter().filter(|file| file_name(&file.path) != "py.typed") {
        let Some(subtree) = subtree(&file.path, is_shared).filter(|subtree| subtree.contains('.'))
        else {
            continue;
        };
        let overlaps =
            |own: &&str| dotted::is_within(own, &subtree) || dotted::is_within(&subtree, own);
        // As `a.proto` lies beside the `a_pb2.py` that was made from it.
        let is_source_of = |own: &&str| {
            dist.modules.find(&subtree).is_none()
                && own.strip_prefix(&subtree).is_some_and(|rest| rest.starts_with('_'))
        };
        let belongs =
            |own: &&str| overlaps(own) || is_companion(&subtree, own) || is_source_of(own);
        if claims.iter().chain(&expected).any(belongs) {
            continue;
        }
        match claims.iter().find(|claim| dotted::top_level(claim) == dotted::top_level(&subtree)) {
            Some(claim) => report.add(outside(dist, file, &subtree, &[claim])),
            None if dotted::last(&subtree).starts_with('_') => {}
            None => unclaimed.push((subtree, file)),
        }
    }

    let subtrees: BTreeSet<&str> = unclaimed.iter().map(|(subtree, _)| subtree.as_str()).collect();
    let Some(&first) = subtrees.first() else { return };
    if claims.is_empty() && subtrees.iter().all(|subtree| is_companion(subtree, first)) {
        return;
    }
    let namespace = dotted::top_level(first);
    let message = format!(
        "`{}` installs {} in a shared namespace, and is named for nothing there",
        dist.name(),
        listed(&subtrees)
    );
    let help = format!(
        "if that is meant, list what it installs in `owns` under [distribution.{}]",
        dist.name()
    );
    let problem =
        Problem::new(namespace, message).help(help).doubtful().follows_from(&file_collision::RULE);
    report.extend(
        unclaimed.iter().map(|(_, file)| problem.clone().member(dist.member_path(file.member))),
    );
}
