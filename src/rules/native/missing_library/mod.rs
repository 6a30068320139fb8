mod providers;

use rustc_hash::{FxHashMap, FxHashSet};

use self::providers::{Providers, Verdict};
use super::binaries::{binaries, skip_unread};
use super::demands::Demands;
use super::linkage::{Linkage, TOO_TANGLED, is_of_the_system};
use super::python_side::{PythonSide, Reliance};
use super::{READS, tag_mismatch};
use crate::findings::Problem;
use crate::member::file_name;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::rules::contents::by_cause;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "missing-library",
    default: Level::Error,
    summary: "A binary needs a shared library that the loader will not find",
    explanation: "\
The build machine has libraries that users do not, so a wheel that links against one without \
shipping it passes its own tests and fails on import elsewhere. So does a wheel that ships the \
library where the loader does not look.

Each need is resolved as the tag's system would, on whatever machine wheelgate runs: by `RPATH`, \
`RUNPATH` and the manylinux or musllinux policy; by `@rpath`, `@loader_path` and the system's \
folders on macOS; by the module's folder, `os.add_dll_directory` and the DLLs of Python and the \
system on Windows. Weak links, delayed imports, drivers, a library that the package loads first \
with `ctypes`, and one that a requirement is known to ship pass. A plain `linux` tag promises no \
library, so there only those that are shipped out of reach are reported.

It is an error for a script, a module that is public or always imported, and a wheel's only library \
or program. It is a warning for other binaries, and where the library may be there after all: \
loaded earlier, shipped by a requirement that wheelgate does not know, or installed apart, like \
the Visual C++ runtime or a CUDA toolkit.

Bundle the library with `auditwheel repair`, `delocate-wheel` or `delvewheel repair`, or link it \
statically. If users are meant to install it, add an allow entry for its name.",
    needs: READS,
    check: Check::Each(check),
};

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    let Some(all) = binaries(dist) else { return report.inapplicable() };
    let (demands, python) = (Demands::of(dist), PythonSide::of(dist));
    let Some(linkages) = Linkage::each(dist, &demands, &all, &python) else {
        return report.skip(TOO_TANGLED);
    };

    let (mut problems, mut seen) = (Vec::new(), FxHashSet::default());
    for linkage in &linkages {
        skip_unread(report, &linkage.binaries, linkage.machine);
        let providers = Providers::new(run, dist, linkage, &all, &python);
        let mut verdicts = FxHashMap::default();
        for start in &linkage.starts {
            for &(image, name) in &start.load.unresolved {
                let judge =
                    || match is_of_the_system(linkage.system, name, linkage.loader.slice(image)) {
                        true => None,
                        false => providers.judge(image, name),
                    };
                let path = linkage.binaries[image].path();
                if let Some(verdict) = verdicts.entry((image, name)).or_insert_with(judge)
                    // What nothing is seen to load is a plug-in, whose host is loaded by then.
                    && !(verdict.is_shipped && start.reliance == Reliance::Unknown)
                    && seen.insert((path, name))
                {
                    problems.push(problem(path, name, verdict, start.reliance));
                }
            }
        }
    }
    let (errors, warnings): (Vec<_>, Vec<_>) =
        problems.into_iter().partition(|problem| !problem.doubtful);
    let failing: FxHashSet<String> = errors.iter().map(|problem| problem.subject.clone()).collect();
    report.extend(errors);
    report.extend(by_cause(
        warnings.into_iter().filter(|problem| !failing.contains(&problem.subject)),
    ));
}

/// An error is about one library. Warnings are merged by their reason, whatever the library.
fn problem(path: &str, name: &str, verdict: &Verdict, reliance: Reliance) -> Problem {
    let Verdict { complaint, help, doubt, .. } = verdict;
    let doubt = doubt
        .or((reliance != Reliance::Certain).then_some("the package may work without this file"));
    let aside = doubt.map(|doubt| format!(" ({doubt})")).unwrap_or_default();
    Problem::new(file_name(name), format!("`{path}` needs `{name}`, which {complaint}{aside}"))
        .member(path)
        .help(help)
        .cause(doubt.unwrap_or("missing"))
        .follows_from(verdict.is_misfit.then_some(&tag_mismatch::RULE))
        .doubtful_if(doubt.is_some())
}
