use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::member::{file_name, parent};
use crate::model::{Distribution, Form, Run, module_file};
use crate::policy::Level;
use crate::python::stdlib;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "shadowed-module",
    default: Level::Error,
    summary: "A module that Python can never import, because another of its name comes first",
    explanation: "\
`m.py` stands beside `m/__init__.py`. Python takes the package, so the file is dead; it is nearly \
always left over in `build/` from before the module became a package, or the reverse. Delete \
`build/` and build again.

It is a warning among tests and examples, when `m.py` hides a folder of modules that has no \
`__init__.py`, and when a top-level name is one that the standard library has on every supported \
Python.",
    needs: ReadPlan::LISTING,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    for file in &dist.layout.library {
        let name = file_name(&file.path);
        let Some((stem, Form::Source | Form::Extension)) = module_file(name) else { continue };
        let folder = &file.path[..file.path.len() - name.len() + stem.len()];
        let Some(id) = dist.modules.find(&folder.replace('/', ".")) else { continue };
        let (module, member) = (&dist.modules[id], dist.member_path(file.member));
        let holds_modules = || module.children.iter().any(|&child| dist.modules.holds_code(child));
        let problem = |message: String| Problem::new(module.name.as_str(), message).member(member);
        if module.has_initializer()
            && dist
                .file_of(id)
                .is_some_and(|initializer| parent(parent(initializer)) == parent(member))
        {
            let problem = problem(format!(
                "`{}` can never be imported: the package `{folder}/` hides it",
                file.path
            ));
            report.add(
                problem
                    .help("delete the one that is stale, and any `build/` folder, then build again")
                    .doubtful_if(!dist.is_runtime(id)),
            );
        } else if !module.is_package && holds_modules() && dist.is_runtime(id) {
            let problem = problem(format!(
                "`{}` hides the modules in `{folder}/`, which has no `__init__.py`",
                file.path
            ));
            report.add(problem.help("rename one of them").doubtful());
        }
    }

    for id in
        dist.modules.top_level().filter(|&id| dist.modules.holds_code(id) && dist.is_runtime(id))
    {
        let name = dist.modules[id].name.as_str();
        if name != "__main__"
            && stdlib::module(name).is_some_and(|present| present.contains(dist.targets))
        {
            let problem = Problem::new(
                name,
                format!("the standard library's `{name}` hides this one on every supported Python"),
            );
            report.add(
                dist.in_module(problem, id)
                    .help("rename it, or move it inside the package")
                    .doubtful(),
            );
        }
    }
}
