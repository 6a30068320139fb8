//! The metadata that an sdist promises of its wheels.

use std::collections::{BTreeMap, BTreeSet};

use super::sdist_mismatch::REBUILD;
use crate::findings::Problem;
use crate::packaging::{Field, Metadata, Requirement, clip, normalize};
use crate::rules::release::wheel_mismatch;

/// Name and version pair the two files, and the other two describe a file and not the project.
const UNCOMPARED: [&str; 4] = ["metadata-version", "dynamic", "name", "version"];

/// The fields that change what is installed.
const BINDING: [&str; 5] =
    ["requires-dist", "requires-python", "provides-extra", "import-name", "import-namespace"];

/// The fields of several values, which from 2.6 a build may only add to when they are dynamic.
const APPENDABLE: [&str; 9] = [
    "requires-dist",
    "provides-extra",
    "classifier",
    "project-url",
    "license-file",
    "import-name",
    "import-namespace",
    "provides-dist",
    "obsoletes-dist",
];

/// By lower-case name, each value in a form that is the same for all its spellings.
type Values<'m> = BTreeMap<String, BTreeMap<String, &'m Field>>;

pub fn differences(sdist: &Metadata, wheel: &Metadata) -> Vec<Problem> {
    if sdist.spec_version() < (2, 2) {
        return Vec::new();
    }
    let dynamic: BTreeSet<String> =
        sdist.all("Dynamic").map(|field| field.value.trim().to_ascii_lowercase()).collect();
    let (stated, built, none) = (values(sdist), values(wheel), BTreeMap::new());
    let names: BTreeSet<&String> = stated.keys().chain(built.keys()).collect();
    let mut problems = Vec::new();
    for name in names {
        let is_dynamic = dynamic.contains(name);
        if is_dynamic && !(sdist.spec_version() >= (2, 6) && APPENDABLE.contains(&name.as_str())) {
            continue;
        }
        let (stated, built) = (stated.get(name).unwrap_or(&none), built.get(name).unwrap_or(&none));
        let dropped = stated.iter().find(|(value, _)| !built.contains_key(*value));
        let added = built.iter().find(|(value, _)| !is_dynamic && !stated.contains_key(*value));
        let Some(problem) = difference(dropped.map(|(_, f)| *f), added.map(|(_, f)| *f), wheel)
        else {
            continue;
        };
        // Two versions of one backend describe a project in different fields.
        let may_be_dialect =
            stated.is_empty() || built.is_empty() || sdist.spec_version() != wheel.spec_version();
        // A wheel that differs from the other wheels too has one finding.
        let is_shared = matches!(&**name, "requires-dist" | "requires-python" | "provides-extra");
        let problem = problem.follows_from(is_shared.then_some(&wheel_mismatch::RULE));
        problems.push(problem.doubtful_if(may_be_dialect && !BINDING.contains(&name.as_str())));
    }
    problems
}

fn difference(dropped: Option<&Field>, added: Option<&Field>, wheel: &Metadata) -> Option<Problem> {
    let name = clip(&dropped.or(added)?.name);
    let value = |field: &Field| clip(field.value.trim());
    let message = match (dropped.map(value), added.map(value)) {
        (Some(old), Some(new)) => {
            format!("`{name}` has `{new}` in the wheel and `{old}` in the sdist")
        }
        (Some(old), None) => format!("`{name}: {old}` is in the sdist and not in the wheel"),
        (None, new) => format!("`{name}: {}` is in the wheel and not in the sdist", new?),
    };
    let help = format!("{REBUILD}; if the build computes the field, declare it dynamic");
    let problem = Problem::new(name, message).help(help);
    Some(match added {
        Some(field) => field.locate(&wheel.member, problem).into(),
        None => problem.member(&wheel.member),
    })
}

fn values(metadata: &Metadata) -> Values<'_> {
    let mut values = Values::new();
    for field in metadata.fields() {
        let (name, value) = (field.name.to_ascii_lowercase(), field.value.trim());
        if !UNCOMPARED.contains(&name.as_str()) && !matches!(value, "" | "UNKNOWN") {
            let canonical = canonical(&name, value);
            values.entry(name).or_default().insert(canonical, field);
        }
    }
    values
}

pub fn canonical(name: &str, value: &str) -> String {
    let unordered = |parts: BTreeSet<String>| Vec::from_iter(parts).join(",");
    match name {
        "requires-dist" => Requirement::parse(value).map_or(value.to_owned(), |r| r.canonical()),
        "provides-extra" => normalize(value),
        "requires-python" => {
            unordered(value.split(',').map(|part| part.replace(' ', "")).collect())
        }
        "keywords" => unordered(
            value.split([',', ' ']).filter(|w| !w.is_empty()).map(str::to_owned).collect(),
        ),
        _ => value.split_whitespace().collect::<Vec<_>>().join(" "),
    }
}
