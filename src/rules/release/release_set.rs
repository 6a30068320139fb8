use super::Project;
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::member::Kind;
use crate::model::Run;
use crate::packaging::clip;
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "release-set",
    default: Level::Error,
    summary: "A release with files that do not belong to it, or without some that do",
    explanation: "\
`check` and `release` refuse a distribution that `distributions` under `[release]` does not list, \
such as a development-only project that was built by mistake. An upload of `dist/*` would publish \
it, and an index never gives a file name back.

`release` also requires every listed distribution, an sdist and a wheel of each distribution, and \
no file of another version. Empty the folder and build again. A project that ships only wheels can \
say so with an `[[allow]]` whose `subject` is its name.",
    needs: ReadPlan::LISTING,
    check: Check::Whole(check),
};

fn check(run: &Run, report: &mut Report) {
    unlisted(run, report);
    // An exception may be for what only `release` looks at.
    report.inapplicable();
}

fn is_listed(run: &Run, name: &str) -> bool {
    let listed = run.policy.release.distributions.as_ref();
    listed.is_none_or(|listed| listed.iter().any(|project| **project == *name))
}

fn unlisted(run: &Run, report: &mut Report) {
    for (index, dist) in run.readable().filter(|(_, dist)| !is_listed(run, dist.name())) {
        let name = clip(dist.name());
        let message = format!("`{name}` is not among the distributions that the policy releases");
        let help = "delete its files, or add it to `distributions` under [release]";
        report.about(index).add(Problem::new(name, message).help(help));
    }
}

/// Each group of `lockstep` may be released without the others.
pub fn left_out<'r>(run: &'r Run, projects: &[Project<'_>]) -> Vec<&'r str> {
    let groups = run.policy.release.lockstep_groups().iter();
    let absent = groups.filter(|group| !group.iter().any(|name| Project::is_among(name, projects)));
    absent.flatten().map(|name| &**name).collect()
}

/// All of the rule, for `release`.
pub fn whole(run: &Run, projects: &[Project<'_>], report: &mut Report) {
    unlisted(run, report);
    let listed = run.policy.release.distributions.iter().flatten().map(|project| &**project);
    let left_out = left_out(run, projects);
    for name in listed.filter(|name| !Project::is_among(name, projects) && !left_out.contains(name))
    {
        let message = format!("the policy releases `{name}`, and there is no file of it");
        let help = "build it, or take it out of `distributions` under [release]";
        report.about(None).add(Problem::new(name, message).help(help));
    }
    for project in projects.iter().filter(|project| is_listed(run, project.name)) {
        let name = clip(project.name);
        let released = clip(&project.files[0].1.artifact.spec.version);
        for kind in [Kind::Sdist, Kind::Wheel] {
            if project.files.iter().all(|(_, dist)| dist.kind() != kind) {
                let message = format!("`{name}` {released} has no {}", kind.name());
                let help = "build both kinds, with `uv build` or `python -m build`";
                report.about(project.place()).add(Problem::new(&name, message).help(help));
            }
        }
        for (index, dist) in &project.leftovers {
            let version = clip(&dist.artifact.spec.version);
            let message = format!("`{name}` {version} is a leftover: the release is {released}");
            let problem = Problem::new(format!("{name} {version}"), message);
            report.about(*index).add(problem.help("empty the folder before you build"));
        }
    }
}
