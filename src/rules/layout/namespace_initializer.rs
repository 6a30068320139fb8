use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::model::namespaces::family_folders;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::python::Body;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "namespace-initializer",
    default: Level::Error,
    summary: "An `__init__.py` in a shared namespace",
    explanation: "\
An `__init__.py` turns a namespace into a regular package. Python then stops looking for the other \
portions, so siblings installed in any other folder cannot be imported; and uninstalling one \
distribution removes the file from under the rest.

A folder is a shared namespace when the policy's `namespaces`, `Import-Namespace` or the built-in \
table says so, when another distribution of the run installs into it, or when `a-b` ships only \
`a/b/` and requires another `a-*`. With that shape and no such requirement, an empty \
`a/__init__.py` is a warning. So is one that calls `pkgutil.extend_path`, unless the policy \
lists the namespace.

Delete the file. With setuptools, also find packages with `find_namespace`.",
    needs: ReadPlan::INITIALIZERS,
    check: Check::Each(check),
};

/// The fix for an `__init__.py` that only declares a namespace, whichever rule reports it.
pub fn removal_help(path: &str) -> String {
    format!(
        "delete `{path}` here and in each project that shares the folder: a namespace needs no declaration"
    )
}

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    for &id in &dist.namespaces {
        let (name, is_declaration) =
            (&dist.modules[id].name, dist.modules[id].declares_namespace());
        let Some(path) = dist.file_of(id) else { continue };
        // An sdist may keep such a file for old tools, while its build leaves it out.
        if is_declaration
            && dist
                .installed_path(path)
                .is_some_and(|installed| dist.layout.left_out.contains(installed))
        {
            continue;
        }
        let message = match is_declaration {
            true => format!(
                "`{path}` declares the shared namespace `{name}` in the old way, which every project that shares it must then repeat"
            ),
            false => format!("`{path}` makes the shared namespace `{name}` a regular package"),
        };
        let problem = Problem::new(name.as_str(), message)
            .member(path)
            .cause("shared")
            .help(if is_declaration { removal_help(path) } else { format!("delete `{path}`") });
        report.add(problem.doubtful_if(is_declaration && !run.policy.lists_namespace(name)));
    }

    for id in family_folders(dist)
        .filter_map(|folder| dist.modules.find(folder))
        .filter(|&id| !dist.is_namespace(id))
    {
        let module = &dist.modules[id];
        if let Some(path) = dist
            .file_of(id)
            .filter(|_| module.source.as_ref().is_some_and(|source| source.body == Body::Empty))
        {
            let message = format!(
                "`{}` looks like a namespace, and the empty `{path}` would hide what other projects install there",
                module.name
            );
            let help =
                format!("if other distributions are to share `{}`, delete `{path}`", module.name);
            report.add(
                Problem::new(module.name.as_str(), message)
                    .member(path)
                    .cause("likely")
                    .help(help)
                    .doubtful(),
            );
        }
    }
}
