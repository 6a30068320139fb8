use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::member::{Kind, file_name, folders, parent};
use crate::model::conventions::named_platforms;
use crate::model::{Distribution, Run, module_file};
use crate::packaging::clip;
use crate::policy::Level;
use crate::rules::file_roles::{Role, is_version_file, role};
use crate::rules::sdist::static_metadata::canonical;
use crate::rules::{Check, Report, Rule};
use crate::targets::Targets;
use crate::words::listed;

pub const RULE: Rule = Rule {
    name: "wheel-mismatch",
    default: Level::Error,
    summary: "Wheels of one release that differ in requirements, entry points or pure files",
    explanation: "\
uv, Poetry and other tools that lock for all platforms read the metadata of one wheel and take it \
for the whole release. Where the wheels state different requirements, extras, `Requires-Python` or \
entry points, some users get what was meant for others. State the same in each, with a marker such \
as `; sys_platform == \"win32\"` on what only some need, and do not choose requirements with an `if` \
in `setup.py`.

A Python module or a data file that only some of the wheels have is a warning. Compiled files, \
modules that are compiled in the other wheels, tests, and files that are named for a platform pass.",
    needs: ReadPlan::LISTING,
    check: Check::Whole(check),
};

const HELP: &str = "state the same in every wheel, with a marker on what only some platforms need";

fn check(run: &Run, report: &mut Report) {
    let mut releases: BTreeMap<_, Vec<(usize, &Distribution)>> = BTreeMap::new();
    for (index, wheel) in run.readable().filter(|(_, dist)| dist.kind() == Kind::Wheel) {
        let version = wheel.version().parsed();
        releases.entry((wheel.name(), version)).or_default().push((index, wheel));
    }
    releases.retain(|_, wheels| wheels.len() > 1);
    if releases.is_empty() {
        report.inapplicable();
    }
    for wheels in releases.values() {
        compare_statements(wheels, report);
        compare_files(wheels, report);
    }
}

/// By kind and subject, each statement: in the form that is compared, and as it is written.
type Statements = BTreeMap<(&'static str, String), BTreeMap<String, String>>;

fn statements(wheel: &Distribution) -> Statements {
    let mut all = Statements::new();
    let mut add = |kind, subject: &str, form: String, written: &str| {
        all.entry((kind, subject.to_owned())).or_default().insert(form, written.trim().to_owned());
    };
    for requirement in &wheel.requires {
        add("requirement", &requirement.name, requirement.canonical(), &requirement.text);
    }
    for entry in &wheel.entry_points {
        let written = format!("[{}] {} = {}", entry.group, entry.name, entry.value);
        add("entry point", &entry.name, written.replace(' ', ""), &written);
    }
    if let Some(metadata) = wheel.metadata() {
        metadata.extras.iter().for_each(|extra| add("extra", extra, extra.clone(), extra));
        if let Some(python) = &metadata.requires_python {
            let form = canonical("requires-python", &python.text);
            add("`Requires-Python`", "Requires-Python", form, &python.text);
        }
    }
    all
}

/// Each wheel is held against the one that most others agree with.
fn compare_statements(wheels: &[(usize, &Distribution)], report: &mut Report) {
    let described = wheels.iter().filter(|(_, wheel)| wheel.metadata().is_some());
    let stated: Vec<_> =
        described.map(|&(index, wheel)| (index, wheel, statements(wheel))).collect();
    let mut alike: BTreeMap<Vec<&String>, Vec<usize>> = BTreeMap::new();
    for (at, (_, _, statements)) in stated.iter().enumerate() {
        alike.entry(statements.values().flat_map(BTreeMap::keys).collect()).or_default().push(at);
    }
    // Of two that are as usual, the one that says less has probably lost something.
    let usual = alike.iter().max_by_key(|(forms, wheels)| (wheels.len(), forms.len()));
    let Some((_, model, expected)) = usual.map(|(_, wheels)| &stated[wheels[0]]) else { return };
    let none = BTreeMap::new();
    for (index, wheel, statements) in &stated {
        for key in statements.keys().chain(expected.keys()).collect::<BTreeSet<_>>() {
            let [own, other] = [statements, expected].map(|it| it.get(key).unwrap_or(&none));
            if own.keys().eq(other.keys()) {
                continue;
            }
            let unshared = |one: &BTreeMap<String, String>, other: &BTreeMap<String, String>| {
                let texts = one.iter().filter(|(form, _)| !other.contains_key(*form));
                listed(texts.map(|(_, written)| clip(written)))
            };
            let ((kind, subject), name) = (key, model.artifact.file_name());
            let message = match (unshared(own, other), unshared(other, own)) {
                (own, other) if own.is_empty() => {
                    format!("this wheel lacks the {kind} {other}, which `{name}` has")
                }
                (own, other) if other.is_empty() => {
                    format!("this wheel has the {kind} {own}, which `{name}` lacks")
                }
                (own, other) => {
                    format!("this wheel has the {kind} {own}, and `{name}` has {other}")
                }
            };
            let member = match *kind {
                "entry point" => wheel.entry_points.first().map(|entry| entry.member.clone()),
                _ => wheel.metadata().map(|metadata| metadata.member.clone()),
            };
            let problem = Problem::new(subject, message).cause(*kind).help(HELP);
            report.about(*index).add(Problem { member, ..problem });
        }
    }
}

fn compare_files(wheels: &[(usize, &Distribution)], report: &mut Report) {
    let mut holders: BTreeMap<&str, (usize, &Distribution)> = BTreeMap::new();
    for (_, wheel) in wheels {
        for file in &wheel.layout.library {
            holders.entry(&file.path).or_insert((0, wheel)).0 += 1;
        }
    }
    holders.retain(|path, (count, _)| *count < wheels.len() && is_for_every_platform(path));
    for (index, wheel) in wheels.iter().filter(|_| !holders.is_empty()) {
        let modules = wheel.layout.library.iter();
        let modules: FxHashSet<_> = modules.filter_map(|file| module_at(&file.path)).collect();
        for (path, (_, holder)) in holders.iter().filter(|(it, _)| wheel.layout.find(it).is_none())
        {
            if module_at(path).is_some_and(|module| modules.contains(&module)) {
                continue;
            }
            let lacks =
                |folder: &&str| wheel.layout.starting_with(&format!("{folder}/")).is_empty();
            let subject = folders(path).find(lacks).unwrap_or(path);
            let message = format!(
                "this wheel lacks `{}`, which `{}` has",
                clip(subject),
                holder.artifact.file_name()
            );
            let problem = Problem::new(subject, message).cause("file").member(*path).doubtful();
            report.about(*index).add(problem.help("build every wheel from the same clean sources"));
        }
    }
}

fn module_at(path: &str) -> Option<(&str, &str)> {
    Some((parent(path), module_file(file_name(path))?.0))
}

fn is_for_every_platform(path: &str) -> bool {
    // Tools that repair a wheel, and builds that bundle a library, put their files in these.
    let is_bundled = |name: &str| matches!(name, "lib" | "libs" | "lib64" | "dylibs" | "bin");
    matches!(role(path), Role::Module | Role::Data)
        && !is_version_file(path, true)
        && !path
            .split(['/', '.', '-'])
            .any(|it| is_bundled(it) || named_platforms(it) != Targets::ALL)
}
