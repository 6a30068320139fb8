//! Holds the wheel that an sdist builds against the wheel that is shipped.

use std::collections::{BTreeMap, BTreeSet};

use crate::dotted;
use crate::findings::Problem;
use crate::member::{Member, file_name, parent};
use crate::model::{Distribution, Form, module_file};
use crate::packaging::{Requirement, clip};
use crate::rules::file_roles::{Role, is_version_file, role};
use crate::words::listed;

const HELP: &str =
    "delete `build/` and `dist/`, and build the wheel from the sdist, as `python -m build` does";

/// An installer that asks for one release refuses a build that gives another.
pub fn other_release(sdist: &Distribution, built: &Distribution) -> Option<Problem> {
    let release = |dist: &Distribution| (dist.name().to_owned(), dist.version().parsed().cloned());
    let message = format!("the sdist builds another release, `{}`", built.artifact.file_name());
    let help = "make the build find its name and version without the repository";
    (release(sdist) != release(built)).then(|| Problem::new(sdist.name(), message).help(help))
}

pub fn differences(
    sdist: &Distribution,
    shipped: &Distribution,
    built: &Distribution,
) -> Vec<Problem> {
    // Wheels for platforms are made on other machines, and repaired afterwards.
    let is_pure =
        |wheel: &Distribution| wheel.artifact.spec.tags.iter().all(|it| it.platform == "any");
    let comparable = is_pure(shipped) && is_pure(built);
    let fallback = fallback(sdist, shipped, built);
    let has_fallen_back = fallback.is_some();
    let mut problems = Vec::from_iter(fallback);
    let mut differ = |names: Vec<&str>, how: &str, is_certain: bool| {
        if let Some(first) = names.first() {
            let message = format!(
                "the wheel that the sdist builds {how} {}",
                listed(names.iter().map(|it| clip(it)))
            );
            problems.push(Problem::new(*first, message).help(HELP).doubtful_if(!is_certain));
        }
    };

    let (ours, theirs) = (files(shipped), files(built));
    for (has, lacks, how, is_loss) in [
        (&ours, (&theirs, built), "lacks the shipped wheel's", true),
        (&theirs, (&ours, shipped), "has, unlike the shipped wheel,", false),
    ] {
        let only = has
            .keys()
            .copied()
            .filter(|path| !lacks.0.contains_key(path) && !has_module(lacks.1, path))
            .filter(|path| !(has_fallen_back && is_extension(path)));
        let breaks =
            |path: &&str| role(path) == Role::Module || (is_loss && role(path) == Role::Data);
        let (certain, doubtful) = only.partition(|path| comparable && breaks(path));
        differ(certain, how, true);
        differ(doubtful, how, false);
    }

    let in_sdist: BTreeSet<_> = sdist.artifact.members.iter().filter_map(|it| it.sha256).collect();
    let changed = ours.iter().filter(|(path, member)| {
        role(path) == Role::Module
            && theirs.get(*path).is_some_and(|other| {
                shipped.artifact.text_digest(&member.path)
                    != built.artifact.text_digest(&other.path)
            })
    });
    // What a build generates may hold a date, a path or the generator's version.
    let (copied, generated) = changed.map(|(path, _)| *path).partition(|path| {
        comparable && theirs[path].sha256.is_some_and(|digest| in_sdist.contains(&digest))
    });
    differ(copied, "has other code than the shipped wheel in", true);
    differ(generated, "has, perhaps because a build rewrites it, other code in", false);

    let is_data = |path: &&&str| role(path) == Role::Data;
    let data = ours.keys().filter(is_data).filter(|path| {
        theirs.get(**path).is_some_and(|other| comparable && other.sha256 != ours[**path].sha256)
    });
    differ(
        data.copied().collect(),
        "has, perhaps because a build rewrites it, other data in",
        false,
    );

    let (ours, theirs) = (outside_library(shipped), outside_library(built));
    differ(ours.difference(&theirs).copied().collect(), "lacks the shipped wheel's", comparable);

    let (ours, theirs) = (declarations(shipped), declarations(built));
    for (has, lacks, how) in
        [(&ours, &theirs, "does not declare"), (&theirs, &ours, "alone declares")]
    {
        let only = has.iter().filter(|(meaning, _)| !lacks.contains_key(*meaning));
        differ(only.map(|(_, written)| written.as_str()).collect(), how, comparable);
    }
    problems
}

/// A build may leave out its extensions by design, but not for want of their sources.
fn fallback(sdist: &Distribution, shipped: &Distribution, built: &Distribution) -> Option<Problem> {
    const SOURCES: [&str; 11] =
        ["c", "cc", "cpp", "cxx", "h", "hh", "hpp", "hxx", "pxd", "pxi", "pyx"];
    let compiled = |wheel| files(wheel).into_keys().find(|path| is_extension(path));
    let lost = compiled(shipped).filter(|_| compiled(built).is_none())?;
    let absent = sdist.artifact.recipe.missing.iter().map(|problem| problem.subject.as_str());
    let absent = Vec::from_iter(absent.filter(|path| SOURCES.contains(&dotted::last(path))));
    let message = format!(
        "the sdist's build falls back to pure Python, without `{}`: the sdist lacks {}",
        clip(lost),
        listed(absent.iter().map(|it| clip(it)))
    );
    let help =
        "add the extension's sources to the sdist, in `MANIFEST.in` or the backend's includes";
    (!absent.is_empty()).then(|| Problem::new(lost, message).help(help))
}

fn is_extension(path: &str) -> bool {
    module_file(file_name(path)).is_some_and(|it| it.1 == Form::Extension)
}

/// The installed files whose loss someone could notice.
fn files(wheel: &Distribution) -> BTreeMap<&str, &Member> {
    let is_importable = |path| wheel.modules.find(&parent(path).replace('/', ".")).is_some();
    let library = wheel.layout.library.iter().filter(|file| {
        let path = file.path.as_str();
        (role(path) != Role::Incidental || (is_extension(path) && is_importable(path)))
            && !is_version_file(path, false)
    });
    library.map(|file| (file.path.as_str(), &wheel.artifact.members[file.member])).collect()
}

/// Its scripts, data and headers.
fn outside_library(wheel: &Distribution) -> BTreeSet<&str> {
    wheel.layout.elsewhere.iter().map(|file| file.path.as_str()).collect()
}

/// An extension's file is named after the Python that built it, and may stand for its source.
fn has_module(wheel: &Distribution, path: &str) -> bool {
    let Some((stem, _)) = module_file(file_name(path)) else { return false };
    let start = format!("{}{stem}.", &path[..path.len() - file_name(path).len()]);
    wheel
        .layout
        .starting_with(&start)
        .iter()
        .any(|file| module_file(file_name(&file.path)).is_some())
}

/// Each requirement and entry point as it is written, by a form that all its spellings share.
fn declarations(wheel: &Distribution) -> BTreeMap<String, String> {
    let requires = wheel.requires.iter().map(|it| (Requirement::canonical(it), it.text.clone()));
    let entries = wheel.entry_points.iter().map(|entry| {
        let written = format!("{} = {}", entry.name, entry.value);
        (format!("{} {} {:?}", entry.group, entry.name, entry.target), written)
    });
    requires.chain(entries).collect()
}
