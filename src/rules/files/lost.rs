//! Files that a release's sdist, source tree or predecessor has, that it lacks, and that it needs.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::RULE;
use super::naming::{self, Mention, Named};
use crate::findings::Problem;
use crate::known;
use crate::member::{file_name, folders, is_python_file, parent};
use crate::model::{Distribution, ModuleId, Run, SourceMatch};
use crate::packaging::clip;
use crate::rules::file_roles::{Role, role};
use crate::rules::sdist::comparison::Comparison;

const HELP: &str = "declare it as package data in the build configuration";

/// A file that an artifact needs, by its installed path.
struct Lost<'a> {
    path: &'a str,
    problem: Problem,
}

/// Against the sdist and the source tree.
pub fn in_release(run: &Run, dist: &Distribution) -> Vec<Problem> {
    let mut origins = Vec::new();
    origins.extend(Comparison::with_sdist(run, dist).map(|(_, it)| (it, "the sdist")));
    if let SourceMatch::Found(project) = run.source_of(dist) {
        origins.push((Comparison::with_source(dist, project), "the source tree"));
    }
    let mut seen = FxHashSet::default();
    let lost = origins.iter().flat_map(|(it, origin)| in_comparison(dist, it, origin));
    lost.filter(|it| seen.insert(it.path)).map(|it| it.problem).collect()
}

/// Against a wheel of the previous release.
pub fn since(wheel: &Distribution, previous: &Distribution) -> Vec<Problem> {
    let shipped: BTreeSet<&str> = wheel.layout.library.iter().map(|it| it.path.as_str()).collect();
    let earlier = previous.layout.library.iter().map(|file| file.path.as_str());
    let absent: Vec<&str> = earlier.filter(|path| !shipped.contains(path)).collect();
    let lost = needed(wheel, &shipped, &absent, "the previous release");
    lost.into_iter().map(|it| it.problem).collect()
}

/// Lets this rule speak for the files that it finds, where another rule sees the same gap.
pub fn deferring<'a>(
    dist: &Distribution,
    comparison: &Comparison<'a>,
) -> impl Fn(&str, Problem) -> Problem + use<'a> {
    let lost = in_comparison(dist, comparison, "");
    let paths: FxHashSet<&str> = lost.iter().map(|it| it.path).collect();
    move |path, problem| if paths.contains(path) { problem.follows_from(&RULE) } else { problem }
}

/// Makes a read that fails one finding with the loss that causes it.
pub fn claim_reads(lost: &[Problem], reads: &mut [Problem]) {
    let subjects: BTreeSet<&str> = lost.iter().map(|problem| problem.subject.as_str()).collect();
    for read in reads {
        let (path, prefix) = (read.subject.as_str(), format!("{}/", read.subject));
        let above = folders(path).find_map(|folder| subjects.get(folder));
        let below = subjects.range(prefix.as_str()..).next().filter(|it| it.starts_with(&prefix));
        if let Some(subject) = above.or(below) {
            read.subject = subject.to_string();
        }
    }
}

fn in_comparison<'a>(
    dist: &Distribution,
    comparison: &Comparison<'a>,
    origin: &str,
) -> Vec<Lost<'a>> {
    let (recipe, shipped) = (comparison.recipe(), comparison.shipped_set());
    let mut lost = needed(dist, shipped, &comparison.absent(), origin);
    // Meson lists what it installs, and a package's folder holds its generators' inputs too.
    let is_listed_by_hand = recipe.external_build && recipe.selects_at_run_time;
    lost.iter_mut().for_each(|it| it.problem.doubtful |= is_listed_by_hand);

    let excluded = recipe.excluded.iter().map(|(_, path)| path.as_str());
    let excluded: Vec<&str> = excluded.filter(|path| !shipped.contains(path)).collect();
    lost.extend(named(dist, shipped, &excluded, origin).into_iter().map(|mut it| {
        let help = "the build configuration excludes it: narrow that pattern if the code reads it";
        it.problem = it.problem.help(help).doubtful();
        it
    }));
    lost
}

fn needed<'a>(
    dist: &Distribution,
    shipped: &BTreeSet<&str>,
    absent: &[&'a str],
    origin: &str,
) -> Vec<Lost<'a>> {
    let is_marked = |folder: &str| shipped.contains(format!("{folder}/py.typed").as_str());
    let (markers, others): (Vec<&str>, Vec<&str>) =
        absent.iter().partition(|path| file_name(path) == "py.typed");
    let markers = markers.into_iter().filter(|path| {
        known::role_of_member(dist.name(), path) == known::Role::Runtime
            && ships_folder(shipped, parent(path))
            && !folders(path).any(is_marked)
    });
    let lost = markers.map(|path| {
        let problem = describe(dist, path, origin, "so type checkers ignore the package");
        Lost { path, problem: problem.member(path) }
    });
    lost.chain(named(dist, shipped, &others, origin)).collect()
}

fn named<'a>(
    dist: &Distribution,
    shipped: &BTreeSet<&str>,
    absent: &[&'a str],
    origin: &str,
) -> Vec<Lost<'a>> {
    let is_in_package =
        |path: &&str| folders(path).next().is_some_and(|top| ships_folder(shipped, top));
    let absent: Vec<&str> = absent.iter().copied().filter(is_in_package).collect();
    if absent.iter().all(|path| is_python_file(path)) {
        return Vec::new();
    }
    let shipped: Vec<&str> = shipped.iter().copied().collect();
    let named =
        naming::named(&absent, &shipped, mentions(dist), |module| locates_files(dist, module));
    let is_for_one_platform = dist.artifact.spec.tags.iter().any(|tag| tag.platform != "any");
    let mut lost = Vec::new();
    for Named { subject, files, mention: Mention { text, module, line } } in named {
        let naming = format!("and `{}` names `{}`", clip(&dist.modules[module].name), clip(text));
        let problem = dist.at_line(describe(dist, subject, origin, &naming), module, line);
        // It may be a program or a setting that only another platform's wheel needs.
        let is_doubtful =
            is_for_one_platform && files.iter().all(|path| role(path) == Role::Unclear);
        let problem = problem.doubtful_if(is_doubtful);
        lost.extend(files.into_iter().map(|path| Lost { path, problem: problem.clone() }));
    }
    lost
}

fn describe(dist: &Distribution, subject: &str, origin: &str, effect: &str) -> Problem {
    let (name, kind) = (clip(subject), dist.kind().name());
    let is_shipped_folder = !dist.layout.starting_with(&format!("{subject}/")).is_empty();
    let part = if is_shipped_folder { "the data in " } else { "" };
    let message = format!("{part}`{name}` is in {origin} and not in the {kind}, {effect}");
    Problem::new(subject, message).cause("missing").help(HELP)
}

fn ships_folder(shipped: &BTreeSet<&str>, folder: &str) -> bool {
    let prefix = format!("{folder}/");
    shipped.range(prefix.as_str()..).next().is_some_and(|path| path.starts_with(&prefix))
}

fn mentions(dist: &Distribution) -> impl Iterator<Item = Mention<'_>> {
    dist.strings().map(|(text, module, line)| Mention { text, module, line })
}

fn locates_files(dist: &Distribution, module: ModuleId) -> bool {
    const SIGNS: &str = "__file__ __path__ PackageLoader files get_data pkg_resources resources \
        resource_filename static_folder template_folder";
    let source = dist.modules[module].source.as_ref();
    source.is_some_and(|source| SIGNS.split(' ').any(|sign| source.program.mentions(sign)))
}
