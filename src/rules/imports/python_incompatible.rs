use rustc_hash::FxHashSet;

use super::blame::Blame;
use super::integrations::is_integration;
use super::{invalid_escapes, requires_python};
use crate::dotted;
use crate::findings::Problem;
use crate::imports::failure::Cause;
use crate::imports::{Chains, Origin, StartKind, Target};
use crate::known::{self, Role};
use crate::load::ReadPlan;
use crate::model::{Distribution, ModuleId, Run};
use crate::policy::Level;
use crate::python::{Guard, Site, Timing, Unparsed, UseKind, VersionSpecificUse, stdlib};
use crate::rules::{Check, Report, Rule};
use crate::targets::{Python, Targets};

pub const RULE: Rule = Rule {
    name: "python-incompatible",
    default: Level::Error,
    summary: "Code that some supported Python cannot run",
    explanation: "\
`Requires-Python` and the wheel's tags tell installers to use this release on a Python that lacks \
something it needs: syntax (`:=`, `match`), an annotation or expression that is evaluated \
(`list[int]`, `X | Y`), or a module or name of the standard library that was added (`tomllib`, \
`typing.Self`) or removed (`cgi`, `distutils`). Source that no Python parses is reported here too, \
as is a module such as `fcntl` in a wheel that is tagged for a system without it. \
An open range is held to the policy's `max-python`, or else to the newest known Python.

It is an error when importing a public module or starting a script runs it; for a module that a \
backport could supply, only from a top-level package or a script. It is a warning elsewhere, and \
when `Requires-Python` has no lower bound. Version tests, handlers, `from __future__ import \
annotations` and required backports all count. These are warnings too: an absent \
`Requires-Python`, one at odds with the tags or classifiers, and invalid escape sequences, which \
Python 3.12 and later report to every user.

Syntax is known in full from Python 3.7 on; before that, only annotations, `async def` and \
f-strings.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

/// Something that some Python lacks.
struct Feature {
    subject: String,
    what: String,
    supported: Targets,
    fix: Option<String>,
}

/// Where a feature is used, and fails.
enum Use<'d> {
    Certain(Blame<'d>),
    Possible(ModuleId, Site, Targets),
}

impl Use<'_> {
    fn failing(&self) -> Targets {
        match self {
            Self::Certain(blame) => blame.reached.targets,
            Self::Possible(.., failing) => *failing,
        }
    }
}

impl Feature {
    fn of_stdlib(name: &str, supported: Targets) -> Self {
        let fix = stdlib::backport(name)
            .map(|it| format!("require and use `{it}` on the Pythons that lack it"));
        Self { subject: name.to_owned(), what: format!("`{name}`"), supported, fix }
    }

    fn of(module: &str, used: &VersionSpecificUse) -> Self {
        let (written, supported) = (&used.what, used.supported);
        let (what, fix) = match used.kind {
            UseKind::Name | UseKind::Keyword => return Self::of_stdlib(written, supported),
            UseKind::Syntax => (written.to_string(), None),
            UseKind::Annotation => (
                format!("`{written}` in an annotation"),
                Some("add `from __future__ import annotations`"),
            ),
            UseKind::Expression => (format!("`{written}` as a type"), None),
        };
        Self { subject: module.to_owned(), what, supported, fix: fix.map(str::to_owned) }
    }

    /// The first Python that has it, if older ones are what fails.
    fn added_after(&self, failing: Targets) -> Option<Python> {
        self.supported.pythons().next().filter(|&first| failing.intersects(Targets::before(first)))
    }
}

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    requires_python::check(dist, report);
    invalid_escapes::check(dist, report);
    let mut chains = Chains::default();
    unparsed_files(dist, &mut chains, report);
    platform_modules(dist, &mut chains, report);

    let possible = possible_uses(dist).filter(|(feature, used)| {
        !matches!(used, Use::Possible(module, _, failing)
            if feature.added_after(*failing).is_some()
                && (integrates(dist, *module) || asks_for(dist, *module, feature)))
    });
    let found: Vec<(Feature, Use)> = certain_uses(dist).chain(possible).collect();
    let bound =
        found.iter().filter_map(|(feature, used)| feature.added_after(used.failing())).max();
    for (feature, used) in found {
        let (pythons, added) =
            (used.failing().describe_pythons(), feature.added_after(used.failing()));
        let change = match (added, feature.supported.pythons().next_back()) {
            (Some(first), _) => format!("needs Python {first}"),
            (None, Some(last)) => format!("was last in Python {last}"),
            (None, None) => "raises `TypeError`".to_owned(),
        };
        let first_fix = match bound.filter(|_| added.is_some()) {
            Some(bound) => format!("set `requires-python = \">={bound}\"`"),
            None => "stop using it".to_owned(),
        };
        let Feature { subject, what, fix, .. } = feature;
        let problem = match used {
            Use::Certain(blame) => {
                let message = format!(
                    "{} fails on Python {pythons}: {what} {change}{}",
                    blame.action(),
                    blame.hook_doubt()
                );
                let is_doubtful = (added.is_some()
                    && (!dist.has_floor || follows_another_project(&blame)))
                    || blame.failure.is_reworded;
                blame.locate(Problem::new(subject, message), &mut chains).doubtful_if(is_doubtful)
            }
            Use::Possible(module, site, _) => {
                let message = format!(
                    "`{}` can fail on Python {pythons}: {what} {change}",
                    dist.modules[module].name
                );
                dist.at(Problem::new(subject, message), module, site).doubtful()
            }
        };
        report.add(
            problem
                .cause(what)
                .help([first_fix].into_iter().chain(fix).collect::<Vec<_>>().join(", or ")),
        );
    }
}

/// A module that is there for an optional project need only run on the Pythons that that one does.
fn follows_another_project(blame: &Blame<'_>) -> bool {
    let (dist, module) = (blame.dist, blame.start().module);
    let mut links = dist.modules.lineage(module).flat_map(|id| dist.imports.links.from(id));
    !blame.is_from_root()
        && links.any(|link| match link.target {
            Target::External(need) => {
                let (need, when) = (&dist.imports.supply.needs[need], link.import(dist).when);
                !need.lacking.is_empty()
                    && when.timing == Timing::ImportTime
                    && (when.guard != Guard::Handled || is_integration(dist, module, need))
            }
            _ => false,
        })
}

/// The module, or a package above it, is an integration of a project that a plain install lacks.
fn integrates(dist: &Distribution, module: ModuleId) -> bool {
    let below_top = dist.modules.lineage(module).filter(|&id| dist.modules[id].parent.is_some());
    below_top.flat_map(|id| dist.imports.links.from(id)).any(|link| {
        let Target::External(need) = link.target else { return false };
        let need = &dist.imports.supply.needs[need];
        !need.lacking.is_empty() && is_integration(dist, link.importer, need)
    })
}

/// The file has the name in a string, as in `getattr(sys, "monitoring", None)`, so its author
/// knows that it may be absent.
fn asks_for(dist: &Distribution, module: ModuleId, feature: &Feature) -> bool {
    let (module, name) = (&dist.modules[module], dotted::last(&feature.subject));
    feature.subject.contains('.')
        && module.name != feature.subject
        && module.source.iter().any(|it| it.program.literals().any(|(text, _)| text == name))
}

fn certain_uses(dist: &Distribution) -> impl Iterator<Item = (Feature, Use<'_>)> {
    Blame::all(dist).filter_map(|blame| {
        let feature = match &blame.failure.cause {
            Cause::Stdlib { name, supported, .. } => Feature::of_stdlib(name, *supported),
            Cause::VersionSpecific(id, index) => {
                let module = &dist.modules[*id];
                Feature::of(&module.name, &module.source.as_ref()?.version_specific[*index])
            }
            _ => return None,
        };
        Some((feature, Use::Certain(blame)))
    })
}

/// Uses that fail if they run, whether or not a start runs them for certain.
fn possible_uses(dist: &Distribution) -> impl Iterator<Item = (Feature, Use<'_>)> {
    let exposed = &dist.imports.exposed;
    let is_own = move |id: ModuleId| !exposed[id].is_empty() && dist.role(id) != Role::Vendored;
    let written = dist.modules.ids().filter(move |&id| is_own(id)).flat_map(move |id| {
        let module = &dist.modules[id];
        let uses = module.source.iter().flat_map(|source| &source.version_specific);
        let failing = uses.map(move |used| (used, used.fails_on & used.unguarded & exposed[id]));
        let failing = failing.filter(|(_, failing)| !failing.is_empty());
        failing.map(move |(used, failing)| {
            (Feature::of(&module.name, used), Use::Possible(id, used.site, failing))
        })
    });
    let links = dist.imports.links.iter().filter(move |link| is_own(link.importer));
    let imported = links.flat_map(move |link| {
        let import = link.import(dist);
        let runs = import.when.holds.certain & exposed[link.importer];
        let mut lacked: Vec<(Feature, Targets)> = Vec::new();
        if let (Target::Stdlib(need), Guard::None, false) =
            (&link.target, import.when.guard, import.when.timing == Timing::Typing)
        {
            let top_level = dotted::top_level(&import.module);
            let present = stdlib::module(top_level).unwrap_or(Targets::ALL);
            let gap =
                need.map(|need| dist.imports.supply.needs[need].lacking_with_extras - present);
            lacked.extend(gap.map(|gap| (Feature::of_stdlib(top_level, present), gap)));
            let whole =
                stdlib::restricted_name(&import.module).filter(|(_, has)| !has.contains(runs));
            lacked.extend(whole.map(|(name, has)| (Feature::of_stdlib(name, has), present - has)));
            for name in import.names.iter().filter(|_| whole.is_none()) {
                let name = dotted::join(&import.module, name);
                lacked.extend(
                    stdlib::restricted_name(&name)
                        .map(|(name, has)| (Feature::of_stdlib(name, has), present - has)),
                );
            }
        }
        let lacked = lacked.into_iter().filter(move |(_, lacking)| lacking.intersects(runs));
        lacked.map(move |(feature, lacking)| {
            (feature, Use::Possible(link.importer, import.site, lacking & runs))
        })
    });
    // Code for Python 2 alone is chosen by a flag, wherever it is left in a working package.
    written.chain(imported).filter(|(feature, _)| {
        feature.supported != Targets::python(Python::TWO)
            && !dist.imports.resolutions.patched.contains(feature.subject.as_str())
    })
}

/// A wheel for any platform is left alone: few say which systems they are meant for.
fn platform_modules(dist: &Distribution, chains: &mut Chains, report: &mut Report) {
    let tagged = dist.artifact.spec.tag_targets();
    for blame in Blame::all(dist) {
        let Cause::Platform(name) = &blame.failure.cause else { continue };
        let is_promised = blame.start().kind != StartKind::Root(Origin::Child);
        if is_promised && !stdlib::platforms(name).intersects(tagged) {
            let message = format!(
                "{} needs `{name}`, which Python lacks on the wheel's platform",
                blame.action()
            );
            let problem = Problem::new(name.as_str(), message)
                .help("put the import under a test of `sys.platform`");
            report.add(blame.locate(problem.cause("platform"), chains));
        }
    }
}

fn unparsed_files(dist: &Distribution, chains: &mut Chains, report: &mut Report) {
    let files = dist.layout.library.iter().chain(&dist.layout.elsewhere);
    let unparsed = files.filter_map(|file| {
        Some((file, dist.artifact.contents[file.member].source.as_ref()?.unparsed.as_deref()?))
    });
    let mut unparsed = unparsed.peekable();
    if unparsed.peek().is_some() && Targets::python(Python::TWO).contains(dist.targets) {
        return report.skip("it is for Python 2 alone, whose grammar is not known");
    }
    let quoting = |problem: Problem, unparsed: &Unparsed| {
        unparsed.place.iter().fold(problem, |problem, (line, text)| problem.line(*line, text))
    };
    let mut imported = FxHashSet::default();
    for blame in Blame::all(dist) {
        let Cause::Unparsed(id) = blame.failure.cause else { continue };
        let module = &dist.modules[id];
        let Some(unparsed) = module.source.as_ref().and_then(|it| it.unparsed.as_deref()) else {
            continue;
        };
        imported.extend(module.member);
        let (action, file) = (blame.action(), dist.file_of(id).unwrap_or_default());
        let problem = Problem::new(
            module.name.as_str(),
            format!("{action} fails: no Python 3 parses `{file}`: {}", unparsed.reason),
        );
        let problem = blame.locate(problem.cause("unparsed").help("correct the file"), chains);
        report.add(quoting(problem.member(file), unparsed));
    }
    let is_template = |path: &str| known::role_of_member(dist.name(), path) == Role::Template;
    for (file, unparsed) in
        unparsed.filter(|(file, _)| !imported.contains(&file.member) && !is_template(&file.path))
    {
        let problem = Problem::new(
            "syntax",
            format!("no Python 3 parses `{}`: {}", file.path, unparsed.reason),
        );
        let problem = problem
            .help("correct the file; if it is a template or test data, give it another extension");
        report.add(
            quoting(problem.cause("unparsed").member(dist.member_path(file.member)), unparsed)
                .doubtful(),
        );
    }
}
