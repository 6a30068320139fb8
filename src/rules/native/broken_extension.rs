use rustc_hash::FxHashSet;

use super::READS;
use super::binaries::{Binary, binaries};
use super::demands::Demands;
use super::linkage::{Linkage, Start, TOO_TANGLED, is_of_the_system};
use super::python_side::{PythonSide, Reliance};
use crate::dotted;
use crate::findings::Problem;
use crate::model::{Distribution, Run};
use crate::native::loader::System;
use crate::native::{Condition, Role};
use crate::policy::Level;
use crate::rules::contents::{about_file, by_cause};
use crate::rules::{Check, Report, Rule, files};
use crate::targets::{Python, Targets};
use crate::words::listed;

pub const RULE: Rule = Rule {
    name: "broken-extension",
    default: Level::Error,
    summary: "An extension module that cannot be loaded",
    explanation: "\
The import of an extension module fails if its file is empty, cut short or no shared library, or if \
it does not export the initialisation function for its name, `PyInit_NAME`. That happens when a \
module is renamed in the build configuration and not in its source, or when the bindings were left \
out of the build. From glibc 2.41 on it also fails if the module, or a library that it needs, asks \
for an executable stack.

A library that only carries a module's suffix and that no statement imports passes, since `ctypes` \
or `cffi` loads it. It is a warning where the package only tries the import, and for a bundled \
program that the archive does not mark as executable.

Build again in a clean tree, with the same name for the module in its source and in the build \
configuration. Link with `-Wl,-z,noexecstack`.",
    needs: READS,
    check: Check::Each(check),
};

const BUILD_AGAIN: &str = "build it again in a clean tree, and check that every step succeeds";

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    let Some(all) = binaries(dist) else { return report.inapplicable() };
    let (demands, python) = (Demands::of(dist), PythonSide::of(dist));
    let Some(linkages) = Linkage::each(dist, &demands, &all, &python) else {
        return report.skip(TOO_TANGLED);
    };

    let mut problems = Vec::new();
    for linkage in &linkages {
        let shipped = all.iter().filter(|binary| !binary.is_aside);
        problems.extend(
            shipped.filter_map(|binary| unloadable(dist, &demands, linkage, binary, &python)),
        );
        for start in &linkage.starts {
            let faults = start.images().filter_map(|image| fault(linkage, start, image));
            let found = faults.chain(missing_hook(dist, linkage, start, &python));
            problems.extend(
                found.map(|problem| problem.doubtful_if(start.reliance != Reliance::Certain)),
            );
        }
        problems.extend(
            linkage.binaries.iter().filter_map(|binary| unmarked_program(linkage, binary, &python)),
        );
    }
    let mut seen = FxHashSet::default();
    problems.sort_by_key(|problem| problem.doubtful);
    problems.retain(|problem| seen.insert(problem.member.clone()));
    report.extend(by_cause(problems));
}

/// A module's file that is no shared library at all. One for another machine is `tag-mismatch`'s.
fn unloadable(
    dist: &Distribution,
    demands: &Demands<'_>,
    linkage: &Linkage<'_>,
    binary: &Binary<'_>,
    python: &PythonSide<'_>,
) -> Option<Problem> {
    let module = binary.module_on(dist, demands, linkage.machine)?;
    let slice = match binary.native {
        Some(native) => Some(linkage.machine.slice_of(native)?),
        None => None,
    };
    let complaint = match slice {
        None if binary.member.size == 0 => "is named as an extension module, but is empty",
        None => "is named as an extension module, but is no binary",
        Some(slice) if slice.role != Role::Other => return None,
        Some(slice) if slice.condition == Condition::Truncated => TRUNCATED,
        Some(_) => "is named as an extension module, but is no shared library",
    };
    // An empty or a text file stands in for a symbolic link to a library, or is a linker script.
    let is_module = python.imports(module) || binary.as_module().is_some();
    let problem = is_module.then(|| about_file(binary.path(), complaint).help(BUILD_AGAIN))?;
    let is_pointer = dist
        .layout
        .find(binary.installed)
        .is_some_and(|file| dist.artifact.contents[file.member].is_lfs_pointer);
    let problem = problem.follows_from(is_pointer.then_some(&files::RULE));
    Some(problem.doubtful_if(python.reliance_on(module) > Reliance::Likely))
}

const TRUNCATED: &str = "is cut short: its headers describe more than the file holds";

/// What keeps one of the binaries that a start brings in from being loaded.
fn fault(linkage: &Linkage<'_>, start: &Start<'_>, image: usize) -> Option<Problem> {
    let (path, slice) = (linkage.binaries[image].path(), linkage.loader.slice(image));
    if slice.condition == Condition::Truncated {
        return Some(about_file(path, TRUNCATED).help(BUILD_AGAIN));
    }
    // A program may have such a stack from the start.
    let is_loaded_by_python = linkage.loader.slice(start.root()).role == Role::Library;
    (slice.has_executable_stack && linkage.system == System::Glibc && is_loaded_by_python).then(|| {
        about_file(path, "asks for an executable stack, which glibc 2.41 and later refuse to a library")
            .help("link it with `-Wl,-z,noexecstack`, unless its code runs from the stack, as GCC's nested functions do")
    })
}

fn missing_hook(
    dist: &Distribution,
    linkage: &Linkage<'_>,
    start: &Start<'_>,
    python: &PythonSide<'_>,
) -> Option<Problem> {
    let (module, image) = (start.module?, start.root());
    let (binary, name) = (&linkage.binaries[image], dotted::last(&dist.modules[module].name));
    // Except on Windows, the search for a symbol goes on through the libraries that are needed.
    let searched =
        start.images().take(if linkage.system == System::Windows { 1 } else { usize::MAX });
    let may_have_it = |image| {
        let slice = linkage.loader.slice(image);
        // A name outside ASCII is encoded in the function's.
        slice.condition != Condition::Sound
            || slice.module_hooks().any(|(_, of)| of == name || !name.is_ascii())
    };
    // Python 2 has another name for the function.
    if searched.into_iter().any(may_have_it)
        || dist.targets.intersects(Targets::python(Python::TWO))
    {
        return None;
    }
    let is_foreign = |&(needer, library): &(usize, &str)| {
        !is_of_the_system(linkage.system, library, linkage.loader.slice(needer))
    };
    let may_be_elsewhere = linkage.system != System::Windows
        && dist.required().next().is_some()
        && start.load.unresolved.iter().any(is_foreign);
    // The package may load it under another name, or as a library that it binds to this one.
    let is_loaded_otherwise = if python.imports(module) {
        python.loads_file(binary.name())
    } else {
        dist.modules[module].parent.is_some()
    };

    let others: Vec<&str> =
        linkage.loader.slice(image).module_hooks().map(|(hook, _)| hook).collect();
    let (instead, help) = match others.is_empty() {
        true => (String::new(), "build it with its Python bindings, and do not hide their symbols"),
        false => (
            format!(", only {}", listed(others)),
            "give the module the same name in its source and in the build configuration",
        ),
    };
    let complaint = format!("does not export `PyInit_{name}`{instead}, so Python cannot import it");
    Some(
        about_file(binary.path(), &complaint)
            .help(help)
            .doubtful_if(may_be_elsewhere || is_loaded_otherwise),
    )
}

/// pip makes a file executable only if the archive says that it is.
fn unmarked_program(
    linkage: &Linkage<'_>,
    binary: &Binary<'_>,
    python: &PythonSide<'_>,
) -> Option<Problem> {
    let is_program = binary.in_role(Role::Executable).is_some()
        && !binary.name().contains(".so")
        && !binary.name().ends_with(".debug");
    let is_unmarked = is_program
        && linkage.system != System::Windows
        && !binary.member.is_executable
        && !binary.is_aside;
    (is_unmarked && (binary.is_script() || !python.mentions("chmod"))).then(|| {
        about_file(binary.path(), "is a program, but the wheel does not mark it as executable")
            .help(
                "run `chmod +x` on it before the build, and after any step that drops permissions",
            )
            .doubtful()
    })
}
