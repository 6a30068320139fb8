use super::{OnPath, skip_unread};
use crate::dotted;
use crate::findings::Problem;
use crate::imports::{Chains, Hooks, Target};
use crate::load::ReadPlan;
use crate::member::{Kind, file_name, parent};
use crate::model::conventions::named_platforms;
use crate::model::{Distribution, Form, ModuleId, Run};
use crate::policy::Level;
use crate::python::{Guard, Timing};
use crate::rules::layout::missing_initializer;
use crate::rules::{Check, Report, Rule};
use crate::targets::Targets;

pub const RULE: Rule = Rule {
    name: "missing-module",
    default: Level::Error,
    summary: "An import of the distribution's own module, which is not shipped",
    explanation: "\
The code imports a module of its own package that the artifact does not hold: a subpackage that the \
build's package list missed, an extension that was not compiled, or a generated file. It works in \
the checkout and fails once installed. `from package import name` counts when the name is neither \
a submodule nor bound in the initializer.

It is an error on the import path, and a warning off it or after code that changes how imports are \
found. Guarded and typing-only imports pass, as does, off the path, a module that is named for \
another platform than the wheel's. Any shipped folder is importable. An sdist may lack \
what its build generates.",
    needs: ReadPlan::SOURCE,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    skip_unread(dist, report);
    let mut hooks = Hooks::of(dist);
    let mut chains = Chains::default();
    for link in dist.imports.links.iter() {
        let Target::Missing { name, parent } = &link.target else { continue };
        let import = link.import(dist);
        let when = import.when;
        let certain = if when.timing == Timing::ImportTime && when.guard != Guard::Handled {
            when.holds.certain
        } else {
            Targets::NONE
        };
        let on_path = OnPath::find(dist, link.importer, |_| certain);
        let may_run = when.guard == Guard::None
            && when.timing != Timing::Typing
            && dist.imports.exposed[link.importer]
                .intersects(when.holds.possible & named_platforms(name));
        if (on_path.is_none() && (!may_run || hooks.explained_nearby(link)))
            || is_built_later(dist, name, *parent, report)
        {
            continue;
        }

        let lack = match parent {
            None if name.starts_with('.') => "which lies above the top-level package",
            Some(_) if import.names.iter().any(|taken| taken == dotted::last(name)) => {
                "which is neither a shipped module nor a name in its package"
            }
            _ => "which is not shipped",
        };
        let problem = match on_path {
            Some(found) => {
                let is_explained = !hooks.unexplained(found.path, link).intersects(found.targets);
                let doubt = if is_explained { Hooks::DOUBT } else { "" };
                let chain = chains.to(
                    dist,
                    &found.path.reach,
                    link.importer,
                    Some(import.site),
                    found.targets,
                );
                let message = format!(
                    "{} needs `{name}`{}, {lack}{doubt}",
                    found.action(dist),
                    found.wherever(dist)
                );
                Problem::new(name.as_str(), message)
                    .chain(chain)
                    .doubtful_if(is_explained || found.is_guessed(dist))
            }
            None => Problem::new(
                name.as_str(),
                format!("`{}` imports `{name}`, {lack}", dist.modules[link.importer].name),
            )
            .doubtful(),
        };
        let lacks_initializer = parent.is_some_and(|parent| {
            dist.modules[parent].form == Form::Folder && dist.claims.contains(&parent)
        });
        let problem = problem
            .follows_from(lacks_initializer.then_some(&missing_initializer::RULE))
            .cause("missing");
        report.add(dist.at(problem, link.importer, import.site).help(help(dist, name)));
    }
}

fn help(dist: &Distribution, name: &str) -> String {
    let path = name.trim_start_matches('.').replace('.', "/");
    match dist.layout.find(&format!("{path}.pyi")) {
        Some(_) => {
            format!("only the stub `{path}.pyi` is there: check that the extension was built")
        }
        None => format!("include `{path}` in the build, or correct the import"),
    }
}

/// Whether an sdist's build may make a module, as it does from `name.pyx` or `name.py.in`.
pub(super) fn is_built_later(
    dist: &Distribution,
    name: &str,
    package: Option<ModuleId>,
    report: &mut Report,
) -> bool {
    if dist.kind() == Kind::Wheel {
        return false;
    }
    let folder = package.and_then(|package| dist.file_of(package)).map(parent);
    let beside = folder.map_or(&[][..], |folder| {
        dist.artifact.members.starting_with(&format!("{folder}/{}.", dotted::last(name)))
    });
    let has_input = beside.iter().any(|member| !file_name(&member.path).ends_with(".py"));
    if !has_input && dist.layout.open {
        report.skip(
            "its build may generate the modules that it lacks; check it together with its wheel",
        );
    }
    has_input || dist.layout.open
}
