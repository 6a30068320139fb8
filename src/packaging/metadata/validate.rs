//! Core metadata against its specification.

use std::collections::{BTreeMap, BTreeSet};

use super::fields::{self, NEWEST, REQUIRED};
use super::hidden::Hidden;
use super::{Metadata, is_stated, license, major_minor};
use crate::findings::Problem;
use crate::member::file_name;
use crate::packaging::requirement::is_valid_name;
use crate::packaging::{ProjectName, Requirement, Version, clip, normalize};
use crate::words::listed;

pub fn problems(metadata: &Metadata, hidden: &Hidden) -> Vec<Problem> {
    let spec_version = metadata.spec_version();
    let mut problems = Vec::from_iter(absent(metadata, hidden));
    let mut seen = BTreeSet::new();
    for field in metadata.fields() {
        let Some(definition) = fields::find(&field.name) else { continue };
        let name = definition.name;
        let problem = if !seen.insert(name) && !definition.repeats {
            Some(Problem::new(name, format!("`{name}` appears more than once")).help("keep one"))
        } else {
            value_fault(name, &field.value, spec_version)
        };
        problems.extend(problem.map(|problem| field.locate(&metadata.member, problem)));
    }
    problems.extend(clashing_extras(metadata));
    if !hidden.includes("Provides-Extra") {
        problems.extend(undeclared_extras(metadata));
    }
    problems.extend(names_in_both_import_fields(metadata));
    problems.extend(license::stated_twice(metadata));
    problems.extend(provides_only_others(metadata));
    problems
}

fn absent(metadata: &Metadata, hidden: &Hidden) -> Option<Problem> {
    let is_absent = |name: &&str| metadata.field(name).is_none() && !hidden.includes(name);
    let names: Vec<&str> = REQUIRED.into_iter().filter(is_absent).collect();
    let message = format!("`{}` lacks {}", file_name(&metadata.member), listed(&names));
    let problem = Problem::new(*names.first()?, message).member(&metadata.member);
    Some(problem.help("rebuild with a current build backend"))
}

fn value_fault(name: &'static str, raw: &str, spec_version: (u32, u32)) -> Option<Problem> {
    let value = raw.trim();
    let fault = |what: &str, help: &str| {
        Some(Problem::new(name, format!("`{name}: {}` {what}", clip(raw))).help(help))
    };
    match name {
        "Metadata-Version" => match major_minor(value) {
            // 2.0 was never standard, but `wheel` wrote it for years.
            Some((1, 0..=2)) => None,
            Some(version @ (2, _)) if version <= NEWEST => None,
            Some((1 | 2, _)) => {
                fault("is not a known version", "upgrade wheelgate, or pin the build backend")
                    .map(Problem::doubtful)
            }
            _ => {
                fault("is a format that installers refuse", "rebuild with a current build backend")
            }
        },
        "Name" if !is_valid_name(raw) => fault(
            "is not a valid project name",
            "use ASCII letters and digits, with `-`, `_` or `.` between them",
        ),
        "Version" if value.parse::<Version>().is_err() => {
            fault("is not a valid version", "use a form such as `1.2.0`, `1.2rc1` or `1.2.dev3`")
        }
        "Summary" if value.contains(['\r', '\n']) => {
            fault("spans several lines", "keep the project's `description` to one line")
        }
        "Dynamic" => match fields::find(value) {
            None => fault("names no metadata field", "name a field such as `Requires-Dist`"),
            Some(field) if REQUIRED.contains(&field.name) => {
                fault("names a field that is never dynamic", "have the build backend fill it in")
            }
            Some(_) => None,
        },
        "Description-Content-Type" if is_stated(value) => {
            fault(content_type_fault(value)?, "use `text/markdown`, `text/x-rst` or `text/plain`")
        }
        "Provides-Extra" if spec_version >= (2, 3) && !is_valid_name(value) => {
            fault("is not a valid extra", "use ASCII letters and digits, with `-` between them")
        }
        "Provides-Extra" if spec_version >= (2, 3) && value != normalize(value) => {
            let help = format!("name the extra `{}`", clip(&normalize(value)));
            fault("is not normalized, as metadata 2.3 requires", &help)
                .map(|problem| problem.cause("spelling").doubtful())
        }
        "License-Expression" if spec_version >= (2, 4) && is_stated(value) => fault(
            &format!("is not valid SPDX: {}", license::canonical_expression(value).err()?),
            "use identifiers from spdx.org/licenses, or `LicenseRef-Name` for a licence of your own",
        ),
        "License-File" if spec_version >= (2, 4) => {
            fault(license::path_fault(value)?, "keep licence files inside the project's folder")
        }
        _ => None,
    }
}

fn content_type_fault(value: &str) -> Option<&'static str> {
    let mut parts = value.split(';').map(str::trim);
    let kind = parts.next().unwrap_or_default().to_lowercase();
    if !["text/plain", "text/x-rst", "text/markdown"].contains(&kind.as_str()) {
        return Some("is not a supported type");
    }
    parts.filter_map(|part| part.split_once('=')).find_map(|(key, value)| {
        let value = value.trim().trim_matches('"');
        match key.trim().to_lowercase().as_str() {
            "charset" if !value.eq_ignore_ascii_case("UTF-8") => {
                Some("has a charset other than UTF-8")
            }
            "variant" if kind == "text/markdown" && !matches!(value, "GFM" | "CommonMark") => {
                Some("has a variant other than GFM and CommonMark")
            }
            _ => None,
        }
    })
}

/// Installers merge the two, and projects keep both on purpose for old versions of pip.
fn clashing_extras(metadata: &Metadata) -> impl Iterator<Item = Problem> {
    let is_forbidden = metadata.spec_version() >= (2, 3);
    let mut spellings = BTreeMap::new();
    metadata.all("Provides-Extra").filter(move |_| is_forbidden).filter_map(move |field| {
        let extra = field.value.trim();
        let earlier =
            spellings.insert(normalize(extra), extra).filter(|&earlier| earlier != extra)?;
        let message = format!("the extras `{}` and `{}` are one name", clip(earlier), clip(extra));
        let problem = Problem::new("Provides-Extra", message).cause("clash").help("keep one");
        Some(field.locate(&metadata.member, problem.doubtful()))
    })
}

/// pip installs nothing for an extra that `Provides-Extra` does not list.
fn undeclared_extras(metadata: &Metadata) -> impl Iterator<Item = Problem> {
    let has_field = metadata.spec_version() >= (2, 1);
    metadata.requires.iter().filter(move |_| has_field).filter_map(|requirement| {
        let is_undeclared = |extra: &&String| metadata.extras.binary_search(extra).is_err();
        let extra = clip(requirement.for_extras().iter().find(is_undeclared)?);
        let message =
            format!("a requirement is for the extra `{extra}`, which no `Provides-Extra` declares");
        let problem = Problem::new(extra, message)
            .help("list the requirement under [project.optional-dependencies]")
            .member(&metadata.member)
            .line(requirement.line, format!("Requires-Dist: {}", clip(&requirement.text)));
        Some(problem.doubtful())
    })
}

fn names_in_both_import_fields(metadata: &Metadata) -> impl Iterator<Item = Problem> {
    let owned: BTreeSet<&String> =
        metadata.import_names.iter().flatten().map(|it| &it.name).collect();
    metadata.import_namespaces.iter().filter(move |it| owned.contains(&it.name)).map(|both| {
        let name = clip(&both.name);
        Problem::new(&name, format!("`{name}` is both an `Import-Name` and an `Import-Namespace`"))
            .help("keep it in `import-namespaces` if other projects install below it, else in `import-names`")
            .member(&metadata.member)
            .line(both.line, format!("Import-Namespace: {name}"))
    })
}

fn provides_only_others(metadata: &Metadata) -> Option<Problem> {
    let first = metadata.field("Provides-Dist")?;
    let name = ProjectName::new(metadata.name());
    let mut provided = metadata.all("Provides-Dist").map(|field| {
        // The field's older form is `name (1.0)`, which is no requirement.
        let head = field.value.split('(').next().unwrap_or_default();
        Requirement::parse(head).map(|provided| provided.name)
    });
    (!provided.any(|provided| provided.as_ref() == Ok(&name))).then(|| {
        let problem =
            Problem::new("Provides-Dist", "`Provides-Dist` does not list the project itself")
                .help("add the project, or drop the field, which installers ignore");
        first.locate(&metadata.member, problem.doubtful())
    })
}
