use crate::dotted;
use crate::findings::Problem;
use crate::known::{self, Role};
use crate::load::ReadPlan;
use crate::member::{Kind, file_name};
use crate::model::{Distribution, Form, ModuleId, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "typing-mismatch",
    default: Level::Off,
    summary: "An extension module with no stub in a typed package, or a stub with no module",
    explanation: "\
A package that ships `py.typed` promises types for all of it. Type checkers cannot read an \
extension module, so without a `.pyi` stub all that comes from one is untyped. The opposite is a \
stub whose module is not in the wheel: code that imports it passes the type checker and fails when \
it runs.

Only wheels are judged. Tests, vendored code, stub-only packages, private stubs (which often hold \
only types), stubs for an extension's submodules, and extensions compiled from shipped source pass.

Ship the missing stub, or remove the stale one. The rule is off unless it is selected.",
    needs: ReadPlan::LISTING,
    check: Check::Each(check),
};

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    if dist.kind() != Kind::Wheel {
        return report.inapplicable();
    }
    let missing = dist.modules.ids().filter_map(|module| missing_stub(dist, module));
    let orphans = dist.layout.library.iter().filter_map(|file| {
        Some(orphan_stub(dist, &file.path)?.member(dist.member_path(file.member)))
    });
    let is_own_api = |module: &str| known::role_of_module(module) == Role::Runtime;
    report.extend(missing.chain(orphans).filter(|problem| is_own_api(&problem.subject)));
}

fn missing_stub(dist: &Distribution, module: ModuleId) -> Option<Problem> {
    let name = &dist.modules[module].name;
    if dist.modules[module].form != Form::Extension || is_library(dist.file_of(module)?) {
        return None;
    }
    let ships = |module: &str, ending: &str| {
        dist.layout.find(&(module.replace('.', "/") + ending)).is_some()
    };
    let package = dotted::prefixes(name).find(|package| ships(package, "/py.typed"))?;
    (!ships(name, ".pyi") && !ships(name, "/__init__.pyi")).then(|| {
        let message =
            format!("`{package}` is typed, but its extension module `{name}` has no stub");
        let help = "ship a `.pyi` file beside it; mypy's `stubgen` writes a first draft";
        dist.in_module(Problem::new(name.as_str(), message).help(help), module)
    })
}

/// Named like an extension module, yet never imported by users: a plain shared library, or the
/// runtime that mypyc adds.
fn is_library(path: &str) -> bool {
    let name = file_name(path);
    name.contains("__mypyc.") || (name.starts_with("lib") && name.matches('.').count() == 1)
}

fn orphan_stub(dist: &Distribution, path: &str) -> Option<Problem> {
    let name = path.strip_suffix(".pyi").filter(|stem| !stem.contains('.'))?.replace('/', ".");
    // The hyphen of a `-stubs` folder makes the name invalid, and `__init__` counts as private.
    if !dotted::is_valid(&name) || dotted::is_private(&name) || dist.modules.find(&name).is_some() {
        return None;
    }
    let mut parents = dotted::prefixes(&name).filter_map(|parent| dist.modules.find(parent));
    (!parents.any(|parent| dist.modules[parent].form == Form::Extension)).then(|| {
        Problem::new(&name, format!("there is a stub for `{name}`, but no such module"))
            .help("ship the module, or remove the stub")
    })
}
