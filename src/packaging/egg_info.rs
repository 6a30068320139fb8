//! The `.egg-info` folder that setuptools leaves in an sdist. It holds the entry points, which
//! PKG-INFO never does, and the requirements, which PKG-INFO long did not.

use super::defect::{Located, Violation};
use super::entry_points::EntryPointsFile;
use super::spec::Source;
use super::{Metadata, Requirement, Spec, clip, normalize, text};
use crate::member::{file_name, parent};

const SUFFIX: &str = ".egg-info";

pub(super) fn is_document(path: &str) -> bool {
    matches!(file_name(path), "requires.txt" | "entry_points.txt") && parent(path).ends_with(SUFFIX)
}

pub(super) fn supplement(spec: &mut Spec, source: &Source) {
    let is_own = |folder: &&str| {
        file_name(folder).strip_suffix(SUFFIX).is_some_and(|name| spec.name == normalize(name))
    };
    let folders = source.members.iter().map(|member| parent(&member.path));
    let Some(folder) = folders.filter(is_own).min_by_key(|folder| folder.len()) else { return };

    // The build writes this file afresh, so faults in this copy's syntax harm nobody.
    if let Some((member, bytes)) =
        source.documents.get_key_value(&format!("{folder}/entry_points.txt"))
    {
        spec.entry_points = EntryPointsFile::parse(member, bytes).entries;
    }
    let Some(metadata) = &mut spec.metadata else { return };
    if metadata.requires_known || metadata.field("Requires-Dist").is_some() {
        return;
    }
    let member = format!("{folder}/requires.txt");
    let is_static = !metadata.is_dynamic("Requires-Dist");
    match source.documents.get(&member) {
        Some(bytes) => {
            let text = String::from_utf8_lossy(bytes);
            let (text, overlong) = text::bounded(&text, text::MOST_ITEMS);
            metadata.requires_known = is_static && overlong.is_none();
            spec.violations.extend(text::violations(&member, [overlong]));
            metadata.requires_member = member;
            spec.violations.extend(read_requires(metadata, text));
        }
        // setuptools writes no such file for a project that requires nothing.
        None => metadata.requires_known = is_static && source.members.find(&member).is_none(),
    }
}

/// Each section is headed `[extra]`, `[:marker]` or `[extra:marker]`.
fn read_requires(metadata: &mut Metadata, text: &str) -> Vec<Located<Violation>> {
    // A heading is repeated in each of its requirements, so its length must be bounded.
    const LONGEST_HEADING: usize = 1024;
    let mut violations = Vec::new();
    let mut condition = String::new();
    for (line, number) in text::lines(text).map(str::trim).zip(1..) {
        if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            if heading.len() > LONGEST_HEADING {
                metadata.requires_known = false;
                break;
            }
            let (extra, marker) = heading.split_once(':').unwrap_or((heading, ""));
            let extra = normalize(&extra.trim().replace(' ', "-"));
            condition = match (extra.as_str(), marker) {
                ("", marker) => marker.into(),
                (extra, "") => format!("extra == \"{extra}\""),
                (extra, marker) => format!("({marker}) and extra == \"{extra}\""),
            };
            metadata.extras.extend((!extra.is_empty()).then_some(extra));
        } else if !line.is_empty() && !line.starts_with('#') {
            let (requirement, violation) =
                Requirement::read(&conditioned(line, &condition), number);
            metadata.requires_known &= requirement.is_some();
            metadata.requires.extend(requirement);
            let place = |it| Located::at(it, &metadata.requires_member, number, clip(line));
            violations.extend(violation.map(place));
        }
    }
    metadata.extras.sort();
    metadata.extras.dedup();
    violations
}

fn conditioned(line: &str, condition: &str) -> String {
    // Without the space, the `;` would be part of a URL.
    let separator = if line.contains('@') { " ;" } else { ";" };
    match line.split_once(';') {
        _ if condition.is_empty() => line.into(),
        Some((head, own)) => format!("{head}{separator} ({own}) and ({condition})"),
        None => format!("{line}{separator} {condition}"),
    }
}
