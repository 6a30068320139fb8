use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::member::parent;
use crate::model::{Distribution, Form, ModuleId, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "missing-initializer",
    default: Level::Error,
    summary: "The project's own package holds modules and has no `__init__.py`",
    explanation: "\
The package that a distribution is named for, or that its `owns` lists, holds modules and no \
`__init__.py`. Importing it then succeeds and gives an empty namespace package, so its public names \
are gone with no error at the point of failure.

A portion of a shared namespace that lacks the `pkgutil`-style `__init__.py` which its siblings in \
the run ship is a warning.

Add the file, or see why the build left it out. If the folder is meant to be a namespace, list it \
in the policy's `namespaces` or in `Import-Namespace`.",
    needs: ReadPlan::INITIALIZERS,
    check: Check::Each(check),
};

/// The member that a folder's initializer would be, if the folder directly holds modules.
pub(super) fn initializer_path(dist: &Distribution, folder: ModuleId) -> Option<String> {
    let mut modules =
        dist.modules[folder].children.iter().filter(|&&child| !dist.modules[child].is_package);
    let file = modules
        .find_map(|&child| dist.file_of(child))
        .filter(|_| dist.modules[folder].form == Form::Folder)?;
    Some(format!("{}/__init__.py", parent(file)))
}

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    for &claim in dist.claims.iter().filter(|&&claim| !dist.is_namespace(claim)) {
        let Some(path) = initializer_path(dist, claim) else { continue };
        let name = dist.modules[claim].name.as_str();
        let help = format!(
            "ship `{path}`; if `{name}` is a namespace, add `namespaces = [\"{name}\"]` to the policy"
        );
        report.add(
            Problem::new(
                name,
                format!("the package `{name}` holds modules, but `{path}` is missing"),
            )
            .member(path)
            .cause("claimed")
            .help(help),
        );
    }

    for module in dist
        .namespaces
        .iter()
        .map(|&id| &dist.modules[id])
        .filter(|module| module.form == Form::Folder)
    {
        let declares = |other: &Distribution| {
            other.name() != dist.name()
                && other
                    .modules
                    .find(&module.name)
                    .is_some_and(|id| other.modules[id].declares_namespace())
        };
        if let Some((_, sibling)) = run
            .readable()
            .find(|(_, other)| declares(other))
            .filter(|_| !run.policy.lists_namespace(&module.name))
        {
            let message = format!(
                "`{}` lacks the `pkgutil`-style `__init__.py` that `{}` ships",
                module.name,
                sibling.name()
            );
            let help = "give every project that shares the namespace the same `__init__.py`, or better, none";
            report.add(Problem::new(module.name.as_str(), message).help(help).doubtful());
        }
    }
}
