//! Each extension module needs a file for every machine and interpreter that the tags admit.

use super::{Binary, REBUILD, TAG_FOR_PLATFORM, built_for};
use crate::findings::Problem;
use crate::known::{self, Role};
use crate::member::parent;
use crate::model::Distribution;
use crate::rules::contents::about_file;
use crate::rules::native::demands::{Demands, Machine};
use crate::rules::native::suffix::Suffix;

struct Extension<'a> {
    binary: Binary<'a>,
    stem: &'a str,
    suffix: Suffix<'a>,
}

impl Extension<'_> {
    fn module(&self) -> (&str, &str) {
        (parent(self.binary.installed), self.stem)
    }

    fn works_on(&self, machine: Machine) -> bool {
        self.suffix.is_found_on(machine)
            && self.binary.native.is_none_or(|native| machine.loads(native))
    }

    fn complaint_on(&self, machine: Machine, platform: &str) -> String {
        match self.binary.native.filter(|native| !machine.loads(native)) {
            Some(native) => built_for(native, machine, platform),
            None => format!("has a suffix that Python does not look for on `{platform}`"),
        }
    }

    /// Whether the package is likely to work where this file does not.
    fn seems_optional(&self, dist: &Distribution) -> bool {
        let source = format!("{}.py", self.binary.installed.trim_end_matches(self.suffix.text));
        dist.layout.find(&source).is_some() || known::role_of_installed(&source) == Role::Vendored
    }
}

pub fn check(dist: &Distribution, demands: &Demands<'_>, binaries: &[Binary<'_>]) -> Vec<Problem> {
    let modules = binaries.iter().filter_map(|&binary| Some((binary, binary.as_module()?)));
    let mut files: Vec<_> =
        modules.map(|(binary, (stem, suffix))| Extension { binary, stem, suffix }).collect();
    files.sort_by(|a, b| a.module().cmp(&b.module()));
    let fits = |file: &Extension<'_>| unmet(demands, std::slice::from_ref(file)).is_none();
    let has_fitting_file = !demands.machines.is_empty() && files.iter().any(fits);
    let mut problems = Vec::new();
    for variants in files.chunk_by(|a, b| a.module() == b.module()) {
        let first = &variants[0];
        // Files for several systems, in folders of their own or side by side, are no accident.
        let is_one_of_a_set =
            first.binary.names_platform() && parent(first.binary.installed).contains('/');
        if demands.machines.is_empty() {
            let problem = about_file(
                first.binary.path(),
                "is an extension module, but the wheel is tagged for any platform",
            );
            let doubtful = first.seems_optional(dist) || variants.len() > 1 || is_one_of_a_set;
            problems.push(problem.help(TAG_FOR_PLATFORM).doubtful_if(doubtful));
        } else if let Some(complaint) = unmet(demands, variants) {
            let doubtful = first.seems_optional(dist) || (is_one_of_a_set && has_fitting_file);
            problems.push(
                about_file(first.binary.path(), &complaint).help(REBUILD).doubtful_if(doubtful),
            );
        } else {
            problems.extend(variants.iter().filter(|file| is_spare(demands, file)).map(|file| {
                let problem = about_file(
                    file.binary.path(),
                    "is for a platform or Python that the wheel's tags do not include",
                );
                problem
                    .help("delete what earlier builds left in `build/` and in the package")
                    .doubtful()
            }));
        }
    }
    problems
}

/// What is wrong with the first of a module's files, if some demand is met by none of them.
fn unmet(demands: &Demands<'_>, variants: &[Extension<'_>]) -> Option<String> {
    let mut machines = demands.machines.iter();
    if let Some((machine, platform)) =
        machines.find(|(machine, _)| !variants.iter().any(|file| file.works_on(*machine)))
    {
        return Some(variants[0].complaint_on(*machine, platform));
    }
    let mut interpreters = demands.interpreters.iter();
    let left_out = interpreters
        .find(|interpreter| !variants.iter().any(|file| file.suffix.is_found_by(**interpreter)))?;
    Some(format!("has a suffix that {left_out} does not look for, but the wheel's tags include it"))
}

fn is_spare(demands: &Demands<'_>, file: &Extension<'_>) -> bool {
    !demands.has_interpreter_for(file.suffix)
        || !demands.machines.iter().any(|(machine, _)| file.works_on(*machine))
}
