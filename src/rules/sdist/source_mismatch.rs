use std::collections::BTreeSet;

use super::comparison::{Comparison, Gap};
use super::file_roles::Role;
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::load::source_tree::SourceProject;
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::packaging::clip;
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "source-mismatch",
    default: Level::Error,
    summary: "Modules or package data that differ between the source tree and an artifact",
    explanation: "\
Runs with `--source DIR`, which is a project's folder or a workspace with several. It finds files \
of the project's packages that the artifact lacks, and files in the artifact's packages that the \
tree lacks, as a stale `build/` folder leaves them. Only paths are compared.

What `.gitignore` ignores is not expected, whether or not `DIR` is a checkout, and shipping it is \
a warning. Tests, documents, compilers' inputs and outputs, version files, and what the build \
configuration or `MANIFEST.in` excludes all pass. A file of a kind that may not be needed at run \
time is a warning, and so is a module that build code may have made or left out. If the tree does \
not hold the project, the rule is listed as skipped.

Add the missing files to the build configuration, or delete `build/` and build again.",
    needs: ReadPlan::LISTING,
    check: Check::Each(check),
};

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    let Some(tree) = &run.source_tree else { return report.inapplicable() };
    let shares_a_file = |project: &&SourceProject| {
        let shipped = shipped(dist, project);
        project.recipe.installs.iter().any(|(_, path)| shipped.contains(path.as_str()))
    };
    // A project that states its name and its packages is the one, even if none of them is shipped.
    let is_stated =
        |project: &&SourceProject| project.recipe.name.is_some() && project.recipe.layout_known;
    let candidates = || tree.candidates(dist.name()).iter();
    let Some(project) = candidates().find(shares_a_file).or_else(|| candidates().find(is_stated))
    else {
        if !dist.layout.library.is_empty()
            || candidates().all(|project| project.recipe.name.is_none())
        {
            report.skip(format!(
                "no package of `{}` was found in the source tree",
                clip(dist.name())
            ));
        }
        return;
    };

    let recipe = &project.recipe;
    let comparison = Comparison::new(recipe, &project.members, shipped(dist, project));
    for gap in comparison.lost() {
        let is_sure = match gap.role {
            Role::Module => comparison.is_importable(gap.path),
            role => role == Role::Data,
        };
        let help = match gap.role {
            Role::Module => {
                "make the build's list of packages include it, or exclude it there by name"
            }
            _ => "declare it as package data, or exclude it in the build configuration",
        };
        let problem = describe(&gap, "is in the source tree and is not shipped").help(help);
        report.add(problem.doubtful_if(!is_sure || recipe.selects_at_run_time));
    }

    // No build code has run on an sdist, but for its egg-info and version file.
    let may_be_generated = recipe.generates_code && dist.kind() == Kind::Wheel;
    let is_ignored = |path: &str| project.ignored.contains(path);
    for gap in
        comparison.extra(|path| is_ignored(path) || (may_be_generated && recipe.external_build))
    {
        if gap.role == Role::Module || !recipe.generates_code {
            let guess = if recipe.generates_code { ", unless the build generates it" } else { "" };
            let problem =
                describe(&gap, &format!("is shipped and is not in the source tree{guess}"));
            let help = "delete `build/` and `*.egg-info`, and build again";
            report.add(problem.help(help).doubtful_if(recipe.generates_code));
        }
    }
    if !recipe.generates_code {
        for gap in comparison.extra(|path| !is_ignored(path)) {
            let help = "build in a clean checkout, unless the file is generated for the release";
            report.add(
                describe(&gap, "is shipped although `.gitignore` ignores it").help(help).doubtful(),
            );
        }
    }
}

/// The installed paths of the artifact's package files.
fn shipped<'a>(dist: &'a Distribution, project: &'a SourceProject) -> BTreeSet<&'a str> {
    let library = dist.layout.library.iter().map(|file| file.path.as_str());
    // An sdist ships a file by holding it, whatever its build would then install.
    let is_held =
        |member: &str| dist.kind() == Kind::Sdist && dist.artifact.members.find(member).is_some();
    let held = project.recipe.files().filter(|(member, _)| is_held(member));
    let files = held.chain(&dist.artifact.recipe.overlooked).map(|(_, path)| path.as_str());
    library.chain(files).collect()
}

fn describe(gap: &Gap<'_>, predicate: &str) -> Problem {
    Problem::new(gap.subject, format!("`{}` {predicate}", clip(gap.subject))).member(gap.path)
}
