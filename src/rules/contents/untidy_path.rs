use std::collections::BTreeMap;

use ruff_python_stdlib::identifiers::is_identifier;

use super::{about_file, by_cause};
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::member::{Kind, file_name};
use crate::model::{Distribution, Installed, Run, conventions, module_file};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "untidy-path",
    default: Level::Off,
    summary: "Paths that work, and that a strict house style refuses",
    explanation: "\
In any artifact: a path with a space or a character outside ASCII, and one file type written two \
ways (`.yml` and `.yaml`, `.jpg` and `.JPG`).

In a wheel: a module whose path no `import` statement can name; a repository's own files, such as \
`.gitignore`; and, at the top of `site-packages`, a file that is not a module, an `__init__.py`, a \
folder with no modules, a name as generic as `app` or `lib`, or several public names. Names that \
the policy's `owns` lists pass the last three, as do stub packages and bundled libraries.

Healthy projects do all of these, so the rule is off by default. Rename or move the file.",
    needs: ReadPlan::LISTING,
    check: Check::Each(check),
};

/// Extensions that mean the same as another, in lower case.
const SYNONYMS: [(&str, &str); 6] = [
    ("cc", "cpp"),
    ("htm", "html"),
    ("jpeg", "jpg"),
    ("ndjson", "jsonl"),
    ("text", "txt"),
    ("yml", "yaml"),
];

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    let paths = || dist.artifact.members.iter().map(|member| member.path.as_str());
    let mut problems: Vec<_> = paths().flat_map(odd_characters).collect();
    problems.extend(mixed_extensions(paths()));
    if dist.kind() == Kind::Wheel {
        problems.extend(dist.layout.library.iter().filter_map(|file| misplaced_file(dist, file)));
        report.extend(top_level(run, dist));
    }
    report.extend(by_cause(problems));
}

fn odd_characters(path: &str) -> impl Iterator<Item = Problem> {
    let space = path.contains(' ').then_some("has a space in its path");
    let foreign = (!path.is_ascii()).then_some("has a character outside ASCII in its path");
    space.into_iter().chain(foreign).map(|complaint| about_file(path, complaint).help("rename it"))
}

fn mixed_extensions<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<Problem> {
    let mut types: BTreeMap<&str, BTreeMap<&str, Vec<&str>>> = BTreeMap::new();
    for path in paths {
        let Some((_, extension)) = file_name(path).rsplit_once('.') else { continue };
        let is_it = |spelling: &str| extension.eq_ignore_ascii_case(spelling);
        if let Some((_, usual)) =
            SYNONYMS.iter().find(|(other, usual)| is_it(other) || is_it(usual))
        {
            types.entry(usual).or_default().entry(extension).or_default().push(path);
        }
    }
    let mut problems = Vec::new();
    for mut spellings in types.into_values() {
        let Some((&commonest, _)) = spellings.iter().max_by_key(|(_, paths)| paths.len()) else {
            continue;
        };
        spellings.remove(commonest);
        let complaint = format!("is of a type that other files write as `.{commonest}`");
        let problem = |path| about_file(path, &complaint).help("use one spelling");
        problems.extend(spellings.into_values().flatten().map(problem));
    }
    problems
}

fn misplaced_file(dist: &Distribution, file: &Installed) -> Option<Problem> {
    const REPOSITORY_FILES: [&str; 7] = [
        ".gitignore",
        ".gitattributes",
        ".gitmodules",
        ".hgignore",
        ".editorconfig",
        ".gitpod.yml",
        "Jenkinsfile",
    ];
    const MOVE: &str = "move it into the package, or leave it out";
    let (name, is_at_top) = (file_name(&file.path), !file.path.contains('/'));
    let belongs_at_top = [".pth", ".start", ".pyi"].iter().any(|ending| name.ends_with(ending));
    let (complaint, help) = match module_file(name) {
        None if REPOSITORY_FILES.contains(&name) => ("belongs to the repository", "leave it out"),
        None if is_at_top && !belongs_at_top => {
            ("is not a module, yet lands at the top of `site-packages`", MOVE)
        }
        Some(("__init__", _)) if is_at_top => {
            ("lands at the top of `site-packages`, which is no package", MOVE)
        }
        Some((stem, _)) if !is_bundled(&file.path) && !is_spellable(&file.path, stem) => (
            "is a module that no `import` statement can name",
            "use identifiers that are not keywords",
        ),
        _ => return None,
    };
    Some(about_file(dist.member_path(file.member), complaint).help(help))
}

fn is_spellable(path: &str, stem: &str) -> bool {
    is_identifier(stem) && path.split('/').rev().skip(1).all(is_identifier)
}

/// Stubs and the libraries that a repair tool copied in have folders with fixed names.
fn is_bundled(path: &str) -> bool {
    let top = path.split('/').next().unwrap_or(path);
    ["-stubs", ".libs", ".dylibs"].iter().any(|ending| top.ends_with(ending))
}

fn top_level(run: &Run, dist: &Distribution) -> Vec<Problem> {
    let owned = run.policy.of(dist.name()).owns.iter().flatten();
    let owned: Vec<_> = owned.filter_map(|module| module.split('.').next()).collect();
    let mut holds_modules: BTreeMap<&str, bool> = BTreeMap::new();
    for file in dist.layout.library.iter().filter(|file| !is_bundled(&file.path)) {
        let module = module_file(file_name(&file.path)).map(|(stem, _)| stem);
        if let Some(top) = file.path.split_once('/').map(|(top, _)| top).or(module) {
            *holds_modules.entry(top).or_default() |=
                module.is_some() || file.path.ends_with(".pyi");
        }
    }
    holds_modules.retain(|top, _| !owned.contains(top));

    let problem = |top: &str, complaint: &str| {
        let help = "move it into the package, or list it under `owns` in the policy";
        Problem::new(top, format!("`{top}` {complaint}")).help(help)
    };
    let public: Vec<_> =
        holds_modules.keys().copied().filter(|top| !top.starts_with('_')).collect();
    let main =
        public.iter().find(|top| conventions::name_spells(dist.name(), top)).or(public.first());
    let judge = |(top, holds_modules): (&&str, &bool)| {
        if !holds_modules {
            Some(problem(top, "is a top-level folder with no modules"))
        } else if matches!(*top, "app" | "cli" | "data" | "lib")
            && !conventions::name_spells(dist.name(), top)
        {
            Some(problem(top, "is a top-level name that many projects would choose"))
        } else {
            let main = main.filter(|main| *main != top && !top.starts_with('_'))?;
            Some(problem(top, &format!("is a second top-level name, beside `{main}`")))
        }
    };
    holds_modules.iter().filter_map(judge).collect()
}
