use rustc_hash::FxHashSet;

use super::comparison::{Comparison, Gap};
use super::file_roles::Role;
use super::sdist_mismatch;
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::load::source_tree::SourceProject;
use crate::member::Kind;
use crate::model::{Distribution, Run, SourceMatch};
use crate::packaging::clip;
use crate::policy::Level;
use crate::rules::layout::missing_content;
use crate::rules::{Check, Report, Rule, files};

pub const RULE: Rule = Rule {
    name: "source-mismatch",
    default: Level::Error,
    summary: "Modules or package data that differ between the source tree and an artifact",
    explanation: "\
Runs inside a project's own checkout unless `--no-source` is given, and with `--source DIR`, which \
is a project's folder or a workspace with several. It finds files of the project's packages that \
the artifact lacks, and files in the artifact's packages that the tree lacks, as a stale `build/` \
folder leaves them. Only paths are compared.

What `.gitignore` ignores is not expected, whether or not `DIR` is a checkout, and shipping it is \
a warning. Tests, documents, compilers' inputs and outputs, version files, and what the build \
configuration or `MANIFEST.in` excludes all pass. A file of a kind that may not be needed at run \
time is a warning, and so is a module that build code may have made or left out. If `DIR` does \
not hold the project, the rule is listed as skipped.

Without `--source`, only a lost module is an error here, and `missing-file` tells which lost data \
is needed. An artifact of another version than the checkout's gets one warning that it is stale, \
and is not compared.

Add the missing files to the build configuration, or delete `build/` and build again.",
    needs: ReadPlan::CHECKOUT,
    check: Check::Each(check),
};

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    let name = clip(dist.name());
    match run.source_of(dist) {
        SourceMatch::None => report.inapplicable(),
        SourceMatch::Missing => {
            report.skip(format!("no package of `{name}` was found in the source tree"))
        }
        SourceMatch::Stale(current) => {
            let built = clip(dist.version());
            let message = format!(
                "`{name}` {built} is stale: the checkout is at {current}, so the two are not compared"
            );
            let help = "delete the old files and build again, or pass `--no-source`";
            report.add(Problem::new(&name, message).help(help).doubtful());
            report.inapplicable();
        }
        SourceMatch::Found(project) => {
            let tree = TreeComparison {
                dist,
                project,
                comparison: Comparison::with_source(dist, project),
                with_sdist: Comparison::with_sdist(run, dist).map(|(_, comparison)| comparison),
                is_implied: run.source_tree.as_ref().is_some_and(|tree| tree.is_implied),
            };
            tree.report_lost(report);
            tree.report_added(report);
        }
    }
}

struct TreeComparison<'a> {
    dist: &'a Distribution,
    project: &'a SourceProject,
    comparison: Comparison<'a>,
    /// A gap that the sdist shows as well is `sdist-mismatch`'s.
    with_sdist: Option<Comparison<'a>>,
    /// Nobody has said that the tree is as it was for the build, nor that all in it should ship.
    is_implied: bool,
}

impl TreeComparison<'_> {
    fn report_lost(&self, report: &mut Report) {
        let recipe = &self.project.recipe;
        // Meson lists what it installs, and a package's folder holds its generators too.
        if self.is_implied && recipe.external_build && recipe.selects_at_run_time {
            return;
        }
        let defer = files::lost::deferring(self.dist, &self.comparison);
        let in_sdist: FxHashSet<&str> =
            self.with_sdist.iter().flat_map(Comparison::absent).collect();
        for gap in self.comparison.lost() {
            let (is_sure, help) = match gap.role {
                Role::Module => (
                    self.comparison.is_importable(gap.path),
                    "make the build's list of packages include it, or exclude it there by name",
                ),
                Role::Unclear if self.is_implied => continue,
                role => (
                    role == Role::Data && !self.is_implied,
                    "declare it as package data, or exclude it in the build configuration",
                ),
            };
            // With `--source`, lost data is graver here than it is there.
            let is_repeated =
                in_sdist.contains(gap.path) && (self.is_implied || gap.role == Role::Module);
            let cause = match self.dist.layout.library.is_empty() {
                true => Some(&missing_content::RULE),
                false => is_repeated.then_some(&sdist_mismatch::RULE),
            };
            let problem = describe(&gap, "is in the source tree and is not shipped").help(help);
            let problem =
                problem.follows_from(cause).doubtful_if(!is_sure || recipe.selects_at_run_time);
            report.add(defer(gap.path, problem));
        }
    }

    fn report_added(&self, report: &mut Report) {
        let recipe = &self.project.recipe;
        // No build code has run on an sdist, but for its egg-info and version file.
        let is_compiled =
            recipe.generates_code && recipe.external_build && self.dist.kind() == Kind::Wheel;
        let is_ignored = |path: &str| self.project.ignored.contains(path);
        for gap in self.comparison.extra(|path| is_ignored(path) || is_compiled) {
            if gap.role == Role::Module || !recipe.generates_code {
                let guess =
                    if recipe.generates_code { ", unless the build generates it" } else { "" };
                let sdist_lacks_it = gap.role == Role::Module
                    && self.with_sdist.as_ref().is_some_and(|it| it.origins(gap.path).is_empty());
                let problem =
                    describe(&gap, &format!("is shipped and is not in the source tree{guess}"))
                        .help("delete `build/` and `*.egg-info`, and build again")
                        .follows_from(sdist_lacks_it.then_some(&sdist_mismatch::RULE));
                report.add(problem.doubtful_if(recipe.generates_code || self.is_implied));
            }
        }
        // Many projects make files before they build, on purpose.
        if !recipe.generates_code && !self.is_implied {
            for gap in self.comparison.extra(|path| !is_ignored(path)) {
                let help =
                    "build in a clean checkout, unless the file is generated for the release";
                let problem = describe(&gap, "is shipped although `.gitignore` ignores it");
                report.add(problem.help(help).doubtful());
            }
        }
    }
}

fn describe(gap: &Gap<'_>, predicate: &str) -> Problem {
    Problem::new(gap.subject, format!("`{}` {predicate}", clip(gap.subject))).member(gap.path)
}
