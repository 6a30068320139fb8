use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::load::versions::Origin;
use crate::model::{Distribution, Run};
use crate::packaging::{Bound, Requirement, Version, clip};
use crate::policy::Level;
use crate::ranges::{Defect, Excluder, Lack, Mismatch, Missing};
use crate::rules::imports::{missing_module, missing_name};
use crate::rules::{Check, Report, Rule};
use crate::targets::Targets;
use crate::words::listed;

pub const RULE: Rule = Rule {
    name: "requirement-range",
    default: Level::Error,
    summary: "A requirement allows a version that lacks what the code uses, or allows none",
    explanation: "\
`packaging>=20` with `from packaging.metadata import Metadata` works for you, and fails for every user \
who already has an older `packaging`. This rule reads the lowest and the highest version that each \
requirement allows, and looks in them for the modules, the `from` names and the attributes that the \
code uses on import. Where one is missing, it searches between the two for the bound to state. Nothing \
is installed or run.

With `--online` the versions are the index's. Without it they are those in the run, in `--find-links` \
and in `--env`, and a requirement that none of these holds is not checked.

It is an error if the newest version fails, or one that a stated lower bound allows. With `--online` it \
is an error too if no version matches a requirement, if a plain install finds none for a supported Python, or if none \
has the extra that is asked of it. A project that is in the run need not be on the index.

It is a warning if the import is in a function, if the requirement has no lower bound and a version of \
the last five years fails, or if another requirement or an extra rules the failing version out.

Guarded imports pass, and so do names in native modules and whatever else cannot be decided. Calls \
are not held against signatures, so the true bound may be higher: `smoke --lowest` tries it. A version \
that cannot be read within the limits is listed as skipped.",
    needs: ReadPlan::SOURCE.union(ReadPlan::REQUIREMENTS),
    check: Check::Whole(check),
};

fn check(run: &Run, report: &mut Report) {
    // With fewer versions in view, an allow entry that matches nothing may still be needed.
    if !run.survey.is_complete {
        report.inapplicable();
    }
    for mismatch in &run.survey.mismatches {
        let dist = &run.distributions[mismatch.dist];
        let wording = Wording {
            dist,
            mismatch,
            line: &dist.requires[mismatch.lines[0]],
            is_complete: run.survey.is_complete,
        };
        let report = report.about(mismatch.dist);
        match &mismatch.defect {
            Defect::Unsatisfied { servers, newest, is_yanked } => {
                report.extend(wording.unsatisfied(servers, newest.as_ref(), *is_yanked))
            }
            Defect::NoneForPython(targets) => report.add(wording.none_for_python(*targets)),
            Defect::UnknownExtra { extra, newest, is_in_older } => {
                report.add(wording.unknown_extra(extra, newest, *is_in_older))
            }
            Defect::TooOld { lack, first_with, stranded } => {
                report.add(wording.too_old(lack, first_with, *stranded))
            }
            Defect::Removed { lack, last_with } => report.add(wording.removed(lack, last_with)),
            Defect::NeverFound(lack) => report.add(wording.never_found(lack)),
            Defect::Unchecked(reason) => report.skip(reason),
        }
    }
}

struct Wording<'a> {
    dist: &'a Distribution,
    mismatch: &'a Mismatch,
    line: &'a Requirement,
    is_complete: bool,
}

impl Wording<'_> {
    fn lines(&self) -> impl Iterator<Item = &Requirement> {
        self.mismatch.lines.iter().map(|&place| &self.dist.requires[place])
    }

    /// The lines without their markers.
    fn stated(&self) -> String {
        listed(self.lines().map(|line| clip(line.without_marker())))
    }

    fn has_lower_bound(&self) -> bool {
        self.lines().any(|line| line.specifiers().has_lower_bound())
    }

    /// A wheel and its sdist may spell one requirement in two ways.
    fn problem(&self, message: String, help: String) -> Problem {
        let versions = listed(self.lines().map(|line| line.specifiers().canonical()));
        let cause = message.replace(&self.stated(), &versions);
        Problem::new(&*self.line.name, message).help(help).cause(cause)
    }

    fn at_requirement(&self, message: String, help: String) -> Problem {
        self.dist.at_requirement(self.problem(message, help), self.line)
    }

    fn unsatisfied(
        &self,
        servers: &str,
        newest: Option<&Version>,
        is_yanked: bool,
    ) -> Option<Problem> {
        // `invalid-metadata` reports that.
        if self.line.specifiers().bounds_cross() {
            return None;
        }
        let (name, stated) = (&self.line.name, self.stated());
        let (message, help) = match newest {
            None => (
                format!("there is no release of `{name}` on {servers}"),
                "correct the name; if it is released with this one, check both in one command; if it is on another index, name that one".into(),
            ),
            Some(_) if is_yanked => (
                format!("every version of `{name}` that matches {stated} is yanked"),
                "allow a version that is not yanked".into(),
            ),
            Some(newest) => (
                format!("no version of `{name}` on {servers} matches {stated}"),
                format!("correct the bounds, or release that version first; the newest is {newest}"),
            ),
        };
        Some(self.at_requirement(message, help))
    }

    fn none_for_python(&self, targets: Targets) -> Problem {
        let message = format!(
            "no version that matches {} installs on Python {}",
            self.stated(),
            targets.describe_pythons()
        );
        let help = "raise `Requires-Python`, or allow an older version there with a marker".into();
        self.at_requirement(message, help)
    }

    fn unknown_extra(&self, extra: &str, newest: &Version, is_in_older: bool) -> Problem {
        let has = if is_in_older { "no longer has the" } else { "has no" };
        let message = format!(
            "`{}` {newest} {has} extra `{extra}`, so an installer adds nothing for it",
            self.line.name
        );
        let help = "correct the extra's name, or require what it was to bring".into();
        self.at_requirement(message, help).doubtful_if(is_in_older || !self.is_complete)
    }

    fn too_old(&self, lack: &Lack, first_with: &Version, stranded: Targets) -> Problem {
        let (name, bound) = (&self.line.name, first_with.public());
        let message = format!(
            "the code needs `{name}>={bound}`: {} allows {}, which lacks {}",
            self.stated(),
            self.version(lack),
            missing(lack)
        );
        let mut help = format!("require `{}`", self.line.with_bound(Bound::AtLeast, &bound));
        if !self.is_complete {
            help += ", the lowest at hand that has it; `--online` finds the lowest of all";
        }
        if !stranded.is_empty() {
            help += &format!(
                "; no such version installs on Python {}, so raise `Requires-Python` too, or do without it there",
                stranded.describe_pythons()
            );
        }
        let is_promised =
            self.has_lower_bound() || lack.origin == Origin::Run || !stranded.is_empty();
        self.at_use(lack, message, help).doubtful_if(!is_promised)
    }

    fn removed(&self, lack: &Lack, last_with: &Version) -> Problem {
        let (name, missing, stated) = (&self.line.name, missing(lack), self.stated());
        let (message, bounded) = match self.is_complete {
            true => (
                format!(
                    "`{name}` {} removed {missing}, and {stated} allows that version",
                    self.version(lack)
                ),
                self.line.with_bound(Bound::Below, &lack.version.public()),
            ),
            false => (
                format!(
                    "`{name}` {} lacks {missing}, which {last_with} has, and {stated} allows both",
                    self.version(lack)
                ),
                self.line.with_bound(Bound::AtMost, &last_with.public()),
            ),
        };
        self.at_use(
            lack,
            message,
            format!("move to what replaces it, or until then require `{bounded}`"),
        )
    }

    fn never_found(&self, lack: &Lack) -> Problem {
        let (name, version, missing, stated) =
            (&self.line.name, self.version(lack), missing(lack), self.stated());
        let (message, help) = match self.is_complete {
            true => (
                format!("`{name}` {version}, the newest that {stated} allows, lacks {missing}"),
                "correct the import, or require a version that has it",
            ),
            false => (
                format!("`{name}` {version} lacks {missing}, and {stated} allows that version"),
                "correct the import, or require a version that has it; `--online` looks for one",
            ),
        };
        let is_promised = self.is_complete || self.has_lower_bound() || lack.origin == Origin::Run;
        self.at_use(lack, message, help.into()).doubtful_if(!is_promised)
    }

    fn version(&self, lack: &Lack) -> String {
        let place = match lack.origin {
            Origin::Run => " (in this run)",
            Origin::FindLinks => " (in --find-links)",
            Origin::Environment => " (in --env)",
            Origin::Index => "",
        };
        format!("{}{place}", lack.version)
    }

    fn at_use(&self, lack: &Lack, message: String, help: String) -> Problem {
        let Missing { used, is_module, depends_on_platform, .. } = &lack.uses[0];
        let reservation = match &lack.excluded_by {
            Some(Excluder::Project(other)) => format!("; only `{other}` rules that version out"),
            Some(Excluder::Extra(extra)) => {
                format!("; only the extra `{extra}` rules that version out")
            }
            None if *depends_on_platform => " (on some platforms)".into(),
            None => String::new(),
        };
        let problem = self.problem(message + &reservation, help);
        // Those rules hold the code against the newest sibling.
        let is_too_old = matches!(self.mismatch.defect, Defect::TooOld { .. });
        let cause = if *is_module { &missing_module::RULE } else { &missing_name::RULE };
        let problem =
            problem.follows_from((lack.origin == Origin::Run && !is_too_old).then_some(cause));
        let problem = problem.chain(used.chain(self.dist)).doubtful_if(!lack.is_certain());
        self.dist.at_line(problem, used.importer, used.line)
    }
}

fn missing(lack: &Lack) -> String {
    let mut names: Vec<&str> = Vec::new();
    for Missing { name, .. } in &lack.uses {
        names.extend((!names.contains(&name.as_str())).then_some(name.as_str()));
    }
    listed(names)
}
