use super::Project;
use crate::api::{Break, BreakKind};
use crate::diff::losses::{Loss, LossKind};
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::model::Distribution;
use crate::packaging::{Bump, Version, clip};
use crate::policy::{Level, Versioning};
use crate::rules::{Check, Report, Rule, files};
use crate::words::listed;

pub const RULE: Rule = Rule {
    name: "release-regression",
    default: Level::Error,
    summary: "Something that the previous release had, and that this one has lost or broken",
    explanation: "\
`wheelgate release` compares each distribution with its previous release: the highest final version \
below this one on the index, or the files of `--previous`. `check` never runs this rule.

Lost native code is an error at any version, since it usually means that an extension failed to \
build and the build went on without it. A version that is already published with other files is an \
error too.

Lost wheels, scripts, plugins, extras and package data, and breaking changes of the public API, are \
errors in a patch release and warnings in a minor one. In a major one the checklist only lists them. \
Below 1.0, the minor number counts as the major. With `versioning = \"semver\"` under `[release]`, \
those of a minor release are errors too. Wheels for a Python that `Requires-Python` has dropped are \
not lost.

A breaking change is a public name or member that is gone or of another kind; a parameter that was \
removed, renamed, moved, or made required, keyword-only or positional-only; or a base class that is \
gone. One that may break nobody is a warning at most. `wheelgate diff` shows them all.

Restore what is lost, or raise the version. If it was never meant to be public, add an allow entry \
with the finding's `subject`.",
    needs: ReadPlan::SOURCE,
    check: Check::Elsewhere,
};

/// What the step from one version to the next promises.
pub struct Promise {
    pub bump: Bump,
    previous: String,
    is_binding: bool,
}

impl Promise {
    pub fn new(old: &Version, new: &Version, versioning: Option<Versioning>) -> Self {
        let bump = new.bump_from(old);
        let is_binding = bump == Bump::Patch || versioning == Some(Versioning::Semver);
        Self { bump, previous: old.to_string(), is_binding }
    }

    /// `None` where the version says that things may break.
    fn broken(&self, subject: &str, what: &str, remedy: &str) -> Option<Problem> {
        let message = format!("{what}, in a {} release after {}", self.bump.name(), self.previous);
        let help =
            format!("{remedy}; if the change is meant, raise the version or add an allow entry");
        let problem = Problem::new(subject, message).help(help).doubtful_if(!self.is_binding);
        (self.bump != Bump::Major).then_some(problem)
    }

    pub fn loss(&self, loss: &Loss<'_>) -> Option<Problem> {
        let Loss { subject, description, .. } = loss;
        let remedy = match loss.kind {
            LossKind::NativeCode => {
                let message = format!("{description}, though {} had it", self.previous);
                let help = "look in the build's log for a compiler that failed; if it was removed on purpose, add an allow entry";
                return Some(Problem::new(subject, message).help(help));
            }
            LossKind::Wheel => "build it, and give all the release's wheels to one run",
            LossKind::Script | LossKind::Plugin => "declare it again, beside any new name",
            LossKind::Extra => "declare it again, even if it is empty",
            LossKind::Data => "declare it as package data in the build configuration",
        };
        let problem = self.broken(subject, description, remedy)?.doubtful_if(!loss.certain);
        Some(problem.follows_from((loss.kind == LossKind::Data).then_some(&files::RULE)))
    }

    /// The breaks are those of one name, of which there is at least one.
    pub fn api_break(&self, dist: &Distribution, breaks: &[Break]) -> Option<Problem> {
        let first = &breaks[0];
        let also = match &first.also[..] {
            [] => String::new(),
            names => format!(" (also {})", listed(names.iter().map(|it| clip(it)))),
        };
        let name = clip(&first.name);
        let (what, remedy) = match first.kind {
            BreakKind::Removed => {
                (format!("`{name}`{also} was removed"), "keep the old name, if only as an alias")
            }
            _ => {
                let all: Vec<&str> = breaks.iter().map(|it| it.description.as_str()).collect();
                (format!("`{name}`{also} changed: {}", all.join("; ")), "keep the old use working")
            }
        };
        let problem = self.broken(&first.name, &what, remedy)?;
        let problem = problem.doubtful_if(breaks.iter().all(|it| !it.certain));
        Some(match first.place {
            Some((module, Some(line))) => dist.at_line(problem, module, line),
            Some((module, None)) => dist.in_module(problem, module),
            None => problem,
        })
    }
}

/// How a file being released stands to the index's files of its version.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Published {
    Same,
    Differs,
    Absent,
}

/// `standings` are in the order of the project's files.
pub fn republished(project: &Project<'_>, standings: &[Published], report: &mut Report) {
    let position = |wanted| standings.iter().position(|it| *it == wanted);
    let Some(at) = position(Published::Differs).or(position(Published::Absent)) else { return };
    let (index, dist) = project.files[at];
    let (name, version) = (clip(project.name), clip(dist.version()));
    let adds_files = standings[at] == Published::Absent && standings.contains(&Published::Same);
    let how = if adds_files { "without this file" } else { "with other files" };
    let problem =
        Problem::new(project.name, format!("`{name}` {version} is already published, {how}"));
    let help = "raise the version and build again: an index never replaces a file";
    report.about(index).add(problem.help(help).doubtful_if(adds_files));
}
