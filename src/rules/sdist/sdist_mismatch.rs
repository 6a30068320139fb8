use super::comparison::{Comparison, Gap};
use super::file_roles::Role;
use super::{built_release, static_metadata};
use crate::build_config::{BuildConfig, folders};
use crate::findings::Problem;
use crate::load::{Artifact, ReadPlan};
use crate::member::{Kind, Member, file_name, is_python_file};
use crate::model::{Distribution, Installed, Run};
use crate::packaging::clip;
use crate::policy::Level;
use crate::rules::{Check, Report, Rule, files};

pub const RULE: Rule = Rule {
    name: "sdist-mismatch",
    default: Level::Error,
    summary: "Modules or static metadata that differ between a release's sdist and wheel",
    explanation: "\
What users get then depends on which file their installer picks. The rule finds modules that only \
one of the two has, modules whose text differs, and metadata that differs although the sdist \
(metadata 2.2 or later) does not mark it `Dynamic`. From metadata 2.6, a wheel may add to a \
dynamic field and may not drop from it.

An sdist is refused, even alone, when its configuration would build another name or version than \
its `PKG-INFO` states, as `[tool.poetry]` with no `[build-system]` does: installers discard it.

Line endings, tests that no runtime code imports, files that the build excludes, and version \
files pass. A module that a build \
hook or a custom command may have made or left out is a warning, and so is package data that the \
wheel lost, unless `missing-file` finds that it is needed. Modules that Cargo, CMake or Meson add pass.

The usual causes are a list of packages that misses a subpackage, and a stale `build/` folder. \
Build both files in one clean checkout with `python -m build` or `uv build`, which make the wheel \
from the sdist.",
    needs: ReadPlan::DIGESTS.union(ReadPlan::SOURCE),
    check: Check::Each(check),
};

pub const REBUILD: &str =
    "delete `build/` and `dist/`, and build both files with `python -m build`";

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    match dist.kind() {
        Kind::Wheel => compare(run, dist, report),
        Kind::Sdist => match built_release::difference(dist) {
            Some(problem) => report.add(problem),
            None => report.inapplicable(),
        },
    }
}

/// Each finding is put to the wheel, so that a release's many wheels are named.
fn compare(run: &Run, wheel: &Distribution, report: &mut Report) {
    let Some((sdist, comparison)) = Comparison::with_sdist(run, wheel) else {
        return report.inapplicable();
    };
    if let (Some(stated), Some(built)) = (sdist.metadata(), wheel.metadata()) {
        report.extend(static_metadata::differences(stated, built));
    }
    // An empty wheel is `missing-content`'s.
    if wheel.layout.library.is_empty() {
        return;
    }
    let recipe = &sdist.artifact.recipe;
    // setuptools leaves out the initializers of `namespace_packages`, and ships a `.pth` file.
    let declares_namespace = |gap: &Gap<'_>| {
        let package = gap
            .path
            .strip_suffix("/__init__.py")
            .and_then(|folder| sdist.modules.find(&folder.replace('/', ".")));
        package.is_some_and(|id| sdist.modules[id].declares_namespace())
    };
    let gaps = comparison.lost().into_iter().filter(|gap| !declares_namespace(gap));
    let defer = files::lost::deferring(wheel, &comparison);
    report.extend(gaps.filter_map(|gap| Some(defer(gap.path, lost(&gap, recipe, &comparison)?))));
    if !recipe.external_build {
        let extra = comparison.extra(|path| !is_python_file(path));
        report.extend(extra.iter().map(|gap| added(gap, recipe)));
    }
    report.extend(changed(wheel, &sdist.artifact, &comparison));
}

fn lost(gap: &Gap<'_>, recipe: &BuildConfig, comparison: &Comparison<'_>) -> Option<Problem> {
    let part = if gap.role == Role::Data && gap.subject != gap.path { "data under " } else { "" };
    let message = format!("{part}`{}` is in the sdist and not in the wheel", clip(gap.subject));
    let problem = Problem::new(gap.subject, message).member(gap.path);
    match gap.role {
        // Meson lists what it installs, and a package's folder holds its code generators too.
        _ if recipe.external_build && recipe.selects_at_run_time => None,
        Role::Module => Some(
            problem
                .help("make the build's list of packages include it, or exclude it there by name")
                .doubtful_if(recipe.selects_at_run_time || !comparison.is_importable(gap.path)),
        ),
        Role::Data => {
            Some(problem.help("declare it as package data if it is read at run time").doubtful())
        }
        Role::Unclear | Role::Incidental => None,
    }
}

fn added(gap: &Gap<'_>, recipe: &BuildConfig) -> Problem {
    let guess = if recipe.generates_code { ", unless its build generates it" } else { "" };
    let message = format!("`{}` is in the wheel and not in the sdist{guess}", clip(gap.subject));
    let help = format!("add it to the sdist; if it is left from an earlier build, {REBUILD}");
    Problem::new(gap.subject, message)
        .member(gap.path)
        .help(help)
        .doubtful_if(recipe.generates_code)
}

fn changed(wheel: &Distribution, sdist: &Artifact, comparison: &Comparison<'_>) -> Vec<Problem> {
    let members = &wheel.artifact.members;
    // delvewheel adds the loading of its libraries to initializers.
    let is_repaired = members.iter().any(|member| member.path.ends_with(".dist-info/DELVEWHEEL"));
    let is_changed = |file: &&Installed| {
        let is_rewritten = comparison.is_written_by_build(&file.path)
            || (is_repaired && file_name(&file.path) == "__init__.py");
        let built = wheel.artifact.text_digest(wheel.member_path(file.member));
        // A member that cannot be read has no digest, and is `invalid-archive`'s.
        let differs = |origin: &&Member| {
            sdist.text_digest(&origin.path).zip(built).is_some_and(|(a, b)| a != b)
        };
        let origins = comparison.origins(&file.path);
        !is_rewritten && !origins.is_empty() && origins.iter().all(differs)
    };
    let modules = wheel.layout.library.iter().filter(|file| is_python_file(&file.path));
    let differing: Vec<&Installed> = modules.filter(is_changed).collect();
    let guess =
        if sdist.recipe.generates_code { ", perhaps because the build rewrites it" } else { "" };
    let problem = |Installed { path, member }: &Installed| {
        let subject = folders(path).next().filter(|_| differing.len() > 1).unwrap_or(path);
        let message = format!("`{}` differs between the wheel and the sdist{guess}", clip(subject));
        Problem::new(subject, message)
            .member(wheel.member_path(*member))
            .help(REBUILD)
            .doubtful_if(!guess.is_empty())
    };
    differing.iter().copied().map(problem).collect()
}
