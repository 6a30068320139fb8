use std::collections::BTreeSet;

use super::{Project, Tag, changelog};
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::packaging::{Version, clip};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};
use crate::words::listed;

pub const RULE: Rule = Rule {
    name: "version-mismatch",
    default: Level::Error,
    summary: "A version that disagrees with the tag, a sibling, the changelog or the last release",
    explanation: "\
`wheelgate release` holds the versions of a release against each other and against what it is \
given. The version must be the one that `--tag` names. With `lockstep` under `[release]`, all \
distributions have one version. Each requirement on a sibling, an extra's too, admits the sibling \
that is being released. `--changelog` has a heading for the version, and the version is higher \
than the one in `--previous`.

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

pub fn tag(projects: &[Project<'_>], tag: &Tag, report: &mut Report) {
    let written = clip(&tag.written);
    let Some(tagged) = &tag.version else {
        let problem = Problem::new(&written, format!("the tag `{written}` names no version"));
        return report
            .add(problem.help("end it with the version, as in `v1.2.3` or `acme-v1.2.3`"));
    };
    let others =
        projects.iter().filter(|it| tag.covers(it.name) && it.version.as_ref() != Some(tagged));
    for project in others {
        let (name, version) = (clip(project.name), clip(&project.files[0].1.artifact.spec.version));
        let message = format!("the tag `{written}` is for {tagged}, and `{name}` is at {version}");
        let help = "correct the tag, or set the version and build again";
        report.about(project.place()).add(Problem::new(name, message).help(help));
    }
}

pub fn in_code(projects: &[Project<'_>], report: &mut Report) {
    for &(index, dist) in projects.iter().flat_map(|project| &project.files) {
        report.about(index).extend(super::stated_version::problems(dist));
    }
}

pub fn lockstep(projects: &[Project<'_>], report: &mut Report) {
    let sharing = |version| versioned(projects).filter(move |(_, other)| *other == version);
    let versions = versioned(projects).map(|(_, version)| version);
    let Some(usual) = versions.max_by_key(|&version| (sharing(version).count(), version)) else {
        return;
    };
    let others = listed(sharing(usual).map(|(project, _)| clip(project.name)));
    for (project, version) in versioned(projects).filter(|(_, version)| *version != usual) {
        let name = clip(project.name);
        let message = format!("`{name}` is at {version}, out of lockstep with {others} at {usual}");
        report
            .about(project.place())
            .add(Problem::new(name, message).help("give them one version"));
    }
}

/// Returns how many different requirements on siblings there are.
pub fn sibling_requirements(projects: &[Project<'_>], report: &mut Report) -> usize {
    let mut seen = BTreeSet::new();
    for &(index, dist) in projects.iter().flat_map(|project| &project.files) {
        for requirement in &dist.requires {
            let sibling = versioned(projects).find(|(other, _)| requirement.name == other.name);
            let applies =
                requirement.active(requirement.for_extras()).possible.intersects(dist.targets);
            let Some((_, version)) = sibling.filter(|_| applies) else { continue };
            seen.insert((dist.name(), requirement.canonical()));
            if !requirement.admits(version) {
                let message = format!(
                    "`{}` requires `{}`, which does not admit the {version} being released",
                    clip(dist.name()),
                    clip(&requirement.text)
                );
                let problem = Problem::new(&*requirement.name, message)
                    .cause(requirement.canonical())
                    .help("update the requirement and build again");
                report.about(index).add(dist.at_requirement(problem, requirement));
            }
        }
    }
    seen.len()
}

pub fn changelog(projects: &[Project<'_>], path: &str, text: &str, report: &mut Report) {
    for version in versioned(projects).map(|(_, version)| version).collect::<BTreeSet<_>>() {
        let about = |message| Problem::new(version.to_string(), message).member(path);
        match changelog::heading_for(text, version) {
            None => report.add(
                about(format!("the changelog has no heading for {version}"))
                    .help(format!("add one, such as `## {version}`")),
            ),
            Some((line, heading)) if heading.to_lowercase().contains("unreleased") => report.add(
                about(format!("the changelog still calls {version} unreleased"))
                    .line(line, heading)
                    .doubtful(),
            ),
            Some(_) => {}
        }
    }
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
