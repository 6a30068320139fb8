//! What extension modules take from Python itself, against the interpreters that the tags include.

use rustc_hash::FxHashSet;

use super::{Binary, REBUILD};
use crate::findings::Problem;
use crate::known::platforms::stable_since;
use crate::model::Distribution;
use crate::native::Slice;
use crate::rules::contents::about_file;
use crate::rules::native::demands::{Demands, Implementation};
use crate::rules::native::linkage::{is_of_the_system, system_of};
use crate::targets::{Python, Targets};
use crate::words::listed;

pub fn check(dist: &Distribution, demands: &Demands<'_>, binaries: &[Binary<'_>]) -> Vec<Problem> {
    let stable_tags = dist.artifact.spec.tags.iter().filter(|tag| tag.abi.starts_with("abi3"));
    let tagged: Targets = stable_tags.map(|tag| tag.targets()).collect();
    let oldest = tagged.pythons().next().zip((tagged & dist.targets).pythons().next());
    let shipped: FxHashSet<String> =
        binaries.iter().map(|binary| binary.name().to_ascii_lowercase()).collect();

    let (mut judged, mut problems) = (FxHashSet::default(), Vec::new());
    for &(machine, platform) in &demands.machines {
        let slices = binaries.iter().filter_map(|binary| Some((binary, binary.slice_on(machine)?)));
        let defined: FxHashSet<&String> =
            slices.clone().flat_map(|(_, slice)| &slice.python_exports).collect();
        for (binary, slice) in slices {
            // A file with one Python's suffix is judged by that, and no other Python loads it.
            let is_shared = binary.importable_as().is_none_or(|(_, suffix)| !suffix.is_specific());
            let is_module = slice.module_hooks().next().is_some()
                && binary.module_on(dist, demands, machine).is_some();
            let mut found = Vec::from_iter(
                other_python(demands, binary, slice).filter(|_| is_module && is_shared),
            );
            if let Some((tagged, supported)) = oldest.filter(|_| found.is_empty() && is_shared) {
                // A name that starts with `Py` may come from a library that is not here to ask.
                let is_known = |name: &str| {
                    shipped.contains(&crate::member::file_name(name).to_ascii_lowercase())
                        || system_of(platform)
                            .is_some_and(|system| is_of_the_system(system, name, slice))
                };
                let imports: Vec<&String> =
                    slice.python_imports.iter().filter(|name| !defined.contains(name)).collect();
                let is_unsure = !platform.starts_with("win") && !slice.required().all(is_known);
                found.extend(
                    unstable(binary, &imports).map(|problem| problem.doubtful_if(is_unsure)),
                );
                found.extend(too_new(binary, &imports, tagged, supported));
            }
            if !found.is_empty() && judged.insert(binary.path()) {
                problems.extend(found.into_iter().map(|problem| problem.doubtful_if(!is_module)));
            }
        }
    }
    problems
}

fn unstable(binary: &Binary<'_>, imports: &[&String]) -> Option<Problem> {
    let outside: Vec<_> = imports.iter().filter(|name| stable_since(name).is_none()).collect();
    let complaint = format!(
        "uses {} from outside the stable ABI, but the wheel is tagged `abi3`",
        listed(&outside)
    );
    let help = "compile it with `Py_LIMITED_API` defined, or build a wheel for each Python";
    (!outside.is_empty())
        .then(|| about_file(binary.path(), &complaint).cause("unstable symbols").help(help))
}

/// `tagged` is the oldest Python of the tags, and `supported` the oldest that `Requires-Python` leaves.
fn too_new(
    binary: &Binary<'_>,
    imports: &[&String],
    tagged: Python,
    supported: Python,
) -> Option<Problem> {
    let newest = imports.iter().filter_map(|name| stable_since(name)).max()?;
    // The stable ABI began with 3.2.
    if newest <= tagged.max(Python::three(2)) {
        return None;
    }
    let names = listed(imports.iter().filter(|name| stable_since(name) == Some(newest)));
    let complaint = format!(
        "uses {names}, in the stable ABI since Python {newest}, but the wheel is tagged for {tagged}"
    );
    let help = format!(
        "tag the wheel `cp3{}-abi3`, or compile it with `Py_LIMITED_API` set for {tagged}",
        newest.pair().1
    );
    let problem = about_file(binary.path(), &complaint).cause(format!("symbols of {newest}"));
    Some(problem.help(help).doubtful_if(newest <= supported))
}

/// A module for Windows names the DLL of its Python, or `python3.dll` if any will do.
fn other_python(demands: &Demands<'_>, binary: &Binary<'_>, slice: &Slice) -> Option<Problem> {
    let (library, minor) = slice.required().find_map(|library| {
        let name = library.to_ascii_lowercase();
        let minor = name
            .strip_prefix("python3")?
            .strip_suffix(".dll")?
            .trim_end_matches('t')
            .parse()
            .ok()?;
        Some((library, minor))
    })?;
    let mut cpythons =
        demands.interpreters.iter().filter(|each| each.implementation == Implementation::CPython);
    let left_out = cpythons.find(|each| each.python.pair() != (3, minor))?;
    let complaint =
        format!("is linked against `{library}`, but the wheel's tags include {left_out}");
    // A package may choose among builds for each Python, in folders that are named for them.
    let is_labelled = binary.installed.replace(['_', '.'], "").contains(&format!("3{minor}"));
    (!is_labelled).then(|| about_file(binary.path(), &complaint).help(REBUILD))
}
