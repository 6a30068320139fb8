use std::collections::BTreeSet;

use super::changelog::{Flaw, entry_for};
use super::tag::Fault;
use super::{Changelog, Project, Tag};
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::packaging::{Requirement, Specifiers, Version, clip};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};
use crate::words::listed;

pub const RULE: Rule = Rule {
    name: "version-mismatch",
    default: Level::Error,
    summary: "A version that disagrees with the tag, a sibling, the changelog or the last release",
    explanation: "\
`wheelgate release` holds the versions of a release against each other and against what it is \
given. The version must be the one that its tag names. With `lockstep` under `[release]`, all \
distributions have one version, or all of each group do. Each requirement on a sibling, an extra's \
too, admits the sibling that is being released, and with `bounded-siblings` it has both bounds. The \
changelog has a finished entry for the version, and the version is higher than the one in \
`--previous`.

Versions are compared as installers compare them, so `1.0` is `1.0.0`. Correct the version, the \
pin or the tag, and build again.

A literal `__version__` in the project's own package must be the metadata's version too. That is \
all that `check` looks at, since its files may be of several releases, and there it is a warning.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(|_, dist, report| {
        report.extend(super::stated_version::problems(dist).map(Problem::doubtful));
        // An allow entry may be there for what only `release` looks at.
        report.inapplicable();
    }),
};

fn versioned<'p, 'r>(
    projects: &'p [Project<'r>],
) -> impl Iterator<Item = (&'p Project<'r>, &'p Version)> {
    projects.iter().filter_map(|project| Some((project, project.version.as_ref()?)))
}

/// Returns the names of the projects that have a tag.
pub fn tags<'r>(
    run: &Run,
    projects: &[Project<'r>],
    tags: &[Tag],
    report: &mut Report,
) -> Vec<&'r str> {
    let tags = Vec::from_iter(tags);
    let (mut tagged, mut used) = (Vec::new(), BTreeSet::new());
    for project in projects {
        let own = Tag::of(project.name, &tags);
        let fitting = own.iter().filter(|tag| tag.version == project.version);
        if fitting.clone().next().is_some() {
            tagged.push(project.name);
            used.extend(fitting.map(|tag| &tag.written));
            continue;
        }
        // Of several, blame one that no other distribution has.
        let is_spare = |tag: &Tag| projects.iter().all(|it| it.version != tag.version);
        let Some(tag) = own.iter().find(|tag| is_spare(tag)).or(own.first()) else { continue };
        let Some(named) = &tag.version else { continue };
        used.insert(&tag.written);
        let (name, version) = (clip(project.name), clip(&project.files[0].1.artifact.spec.version));
        let message = format!(
            "the tag `{}` is for {named}, and `{name}` is at {version}",
            clip(&tag.written)
        );
        let help = "correct the tag, or set the version and build again";
        report.about(project.place()).add(Problem::new(name, message).help(help));
    }
    for tag in tags.iter().filter(|tag| !used.contains(&tag.written)) {
        let (fault, help) = match &tag.fault {
            Some(Fault::NoVersion) => (
                "names no version".to_owned(),
                "end it with the version, as in `v1.2.3` or `acme-v1.2.3`",
            ),
            Some(Fault::Foreign(name)) => (
                format!("is for `{}`, which is no distribution of this release", clip(name)),
                "correct the tag; if yours have this form, state it as `tag` under [release]",
            ),
            Some(Fault::FitsNoPattern) => (
                format!("does not have the policy's form, {}", listed(&run.policy.release.tag.0)),
                "correct the tag, or add its form to `tag` under [release]",
            ),
            None => (
                "is for a version that no distribution of this release has".to_owned(),
                "correct the tag, or build what it is for",
            ),
        };
        let written = clip(&tag.written);
        let problem = Problem::new(&written, format!("the tag `{written}` {fault}"));
        report.about(None).add(problem.help(help));
    }
    tagged
}

/// Before a release is tagged. `others` are the tags of other commits, if those are known.
pub fn tag_is_free(projects: &[Project<'_>], others: Option<&[Tag]>, report: &mut Report) {
    let Some(others) = others else {
        let problem = Problem::new("tag", "the policy asks for a tag, and Git cannot tell it here");
        return report.add(problem.help("give it with --tag"));
    };
    let others = Vec::from_iter(others);
    for project in projects {
        let own = Tag::of(project.name, &others);
        if let Some(tag) = own.iter().find(|tag| tag.version == project.version) {
            let name = clip(project.name);
            let message =
                format!("another commit has `{}`, the tag for this `{name}`", clip(&tag.written));
            let help = "raise the version and build again, or check out that tag";
            report.about(project.place()).add(Problem::new(name, message).help(help));
        }
    }
}

pub fn in_code(projects: &[Project<'_>], report: &mut Report) {
    for &(index, dist) in projects.iter().flat_map(|project| &project.files) {
        report.about(index).extend(super::stated_version::problems(dist));
    }
}

pub fn lockstep(run: &Run, projects: &[Project<'_>], report: &mut Report) {
    let policy = &run.policy.release;
    if policy.is_all_in_lockstep() {
        one_version(&Vec::from_iter(versioned(projects)), report);
    }
    for group in policy.lockstep_groups() {
        let is_member = |project: &Project<'_>| group.iter().any(|name| **name == *project.name);
        let members = Vec::from_iter(versioned(projects).filter(|(it, _)| is_member(it)));
        one_version(&members, report);
        // With a list of distributions, `release-set` misses it.
        let Some((present, _)) = members.first().filter(|_| policy.distributions.is_none()) else {
            continue;
        };
        for name in group.iter().map(|it| &**it).filter(|it| !Project::is_among(it, projects)) {
            let message = format!(
                "`{name}` is in lockstep with `{}`, and there is no file of it",
                present.name
            );
            let help = "build it, or correct `lockstep` under [release]";
            report.about(None).add(Problem::new(name, message).help(help));
        }
    }
}

fn one_version(members: &[(&Project<'_>, &Version)], report: &mut Report) {
    let sharing = |version| members.iter().filter(move |(_, other)| *other == version);
    let versions = members.iter().map(|&(_, version)| version);
    let Some(usual) = versions.max_by_key(|&version| (sharing(version).count(), version)) else {
        return;
    };
    let others = listed(sharing(usual).map(|(project, _)| clip(project.name)));
    for (project, version) in members.iter().filter(|(_, version)| *version != usual) {
        let name = clip(project.name);
        let message = format!("`{name}` is at {version}, out of lockstep with {others} at {usual}");
        report
            .about(project.place())
            .add(Problem::new(name, message).help("give them one version"));
    }
}

/// Returns how many different requirements on siblings there are.
pub fn sibling_requirements(run: &Run, projects: &[Project<'_>], report: &mut Report) -> usize {
    let mut seen = BTreeSet::new();
    for &(index, dist) in projects.iter().flat_map(|project| &project.files) {
        for requirement in &dist.requires {
            let sibling = versioned(projects).find(|(other, _)| requirement.name == other.name);
            let applies =
                requirement.active(requirement.for_extras()).possible.intersects(dist.targets);
            let Some((_, version)) = sibling.filter(|_| applies) else { continue };
            seen.insert((dist.name(), requirement.canonical()));
            let (fault, help) = match lacking_bound(dist, requirement) {
                _ if !requirement.admits(version) => (
                    format!("does not admit the {version} being released"),
                    "update the requirement and build again",
                ),
                Some(bound) if run.policy.release.bounded_siblings => (
                    format!("has no {bound} bound"),
                    "bound it on both sides, as `bounded-siblings` asks, and build again",
                ),
                _ => continue,
            };
            let (name, text) = (clip(dist.name()), clip(&requirement.text));
            let message = format!("`{name}` requires `{text}`, which {fault}");
            let problem =
                Problem::new(&*requirement.name, message).cause(requirement.canonical()).help(help);
            report.about(index).add(dist.at_requirement(problem, requirement));
        }
    }
    seen.len()
}

/// An extra's requirement also has the bounds of one that every install has.
fn lacking_bound(dist: &Distribution, requirement: &Requirement) -> Option<&'static str> {
    let always = dist.requires.iter().filter(|other| {
        other.name == requirement.name && other.active(&[]).certain.contains(dist.targets)
    });
    let has = |bound: fn(&Specifiers) -> bool| {
        always.clone().chain([requirement]).any(|it| bound(it.specifiers()))
    };
    match (has(Specifiers::has_lower_bound), has(Specifiers::has_upper_bound)) {
        _ if requirement.name == dist.name() => None,
        (true, true) => None,
        (true, false) => Some("upper"),
        (false, true) => Some("lower"),
        (false, false) => Some("lower or upper"),
    }
}

/// Returns what each changelog is held to.
pub fn changelogs(projects: &[Project<'_>], all: &[Changelog], report: &mut Report) -> Vec<String> {
    let (mut seen, mut held) = (BTreeSet::new(), Vec::new());
    for changelog in all {
        let found_for = changelog.found_for.as_ref();
        for (project, version) in versioned(projects) {
            if found_for.is_none_or(|it| it == project.name)
                && seen.insert((&changelog.path, version))
            {
                held.push(format!("{} has an entry for {version}", changelog.path.display()));
                report.extend(entry_problem(changelog, version));
            }
        }
    }
    held
}

fn entry_problem(changelog: &Changelog, version: &Version) -> Option<Problem> {
    let about = |fault: String| {
        Problem::new(version.to_string(), format!("the changelog {fault}"))
            .member(changelog.path.display().to_string())
    };
    let Some(entry) = entry_for(&changelog.text, version) else {
        let problem = about(format!("has no heading for {version}"));
        let help = format!("add one, such as `## {version}`");
        // Nobody said that this file has an entry for every release.
        return Some(match changelog.found_for {
            Some(_) => problem.doubtful().help(format!(
                "{help}; to make this an error, name the file as `changelog` under [release]"
            )),
            None => problem.help(help),
        });
    };
    let problem = match entry.flaw? {
        Flaw::Unreleased => about(format!("still calls {version} unreleased")).doubtful(),
        Flaw::Undated => {
            about(format!("has a placeholder for the date of {version}")).help("write the date")
        }
        Flaw::Empty => about(format!("has an empty entry for {version}")).help("say what changed"),
    };
    Some(problem.line(entry.line, entry.heading))
}

pub fn has_gone_up(project: &Project<'_>, previous: &Project<'_>, report: &mut Report) {
    if let (Some(new), Some(old)) = (&project.version, &previous.version)
        && new <= old
    {
        let name = clip(project.name);
        let message = format!("`{name}` is at {new}, which is not above the previous {old}");
        let help = "raise the version and build again";
        report.about(project.place()).add(Problem::new(name, message).help(help));
    }
}
