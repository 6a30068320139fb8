//! Licence expressions and licence files (PEP 639).

use super::Metadata;
use crate::member::{Kind, file_name};
use crate::packaging::clip;
use crate::packaging::defect::{Located, MetadataFault, ValueFault, Violation};
use crate::packaging::spec::Source;

/// Whether a file is named as licence texts are, so that its encoding is worth checking.
pub fn is_license_text(path: &str) -> bool {
    let name = file_name(path).to_ascii_uppercase();
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    ["LICENSE", "LICENCE", "COPYING", "NOTICE", "AUTHORS"].iter().any(|stem| name.starts_with(stem))
        && extension.is_none_or(|extension| matches!(extension, "TXT" | "MD" | "RST"))
}

/// An SPDX expression with its words in canonical case, or why it is invalid.
///
/// The `spdx` crate supplies the identifiers. Its parser is case-sensitive, which PEP 639 is not.
pub fn canonical_expression(text: &str) -> Result<String, String> {
    #[derive(Clone, Copy, PartialEq)]
    enum After {
        Operator,
        With,
        License,
        Group,
    }
    let spaced = text.replace('(', " ( ").replace(')', " ) ");
    let mut words = Vec::new();
    let mut after = After::Operator;
    let mut depth = 0usize;
    for word in spaced.split_whitespace() {
        let upper = word.to_uppercase();
        let (canonical, next) = match (after, upper.as_str()) {
            (After::Operator, "(") => {
                depth += 1;
                (upper, After::Operator)
            }
            (After::License | After::Group, ")") if depth > 0 => {
                depth -= 1;
                (upper, After::Group)
            }
            (After::License | After::Group, "AND" | "OR") => (upper, After::Operator),
            (After::License, "WITH") => (upper, After::With),
            (After::Operator, _) => (license_id(word)?, After::License),
            (After::With, _) => (exception_id(word)?.into(), After::Group),
            _ => return Err(format!("`{}` is out of place", clip(word))),
        };
        words.push(canonical);
        after = next;
    }
    if depth > 0 || matches!(after, After::Operator | After::With) {
        return Err("it is incomplete".into());
    }
    Ok(words.join(" ").replace("( ", "(").replace(" )", ")"))
}

fn license_id(word: &str) -> Result<String, String> {
    const OWN: &str = "LicenseRef-";
    let id = match word.split_at_checked(OWN.len()) {
        Some((prefix, name)) if prefix.eq_ignore_ascii_case(OWN) => {
            let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c));
            (is_plain && !name.is_empty()).then(|| format!("{OWN}{name}"))
        }
        _ => {
            let id = word.strip_suffix('+').unwrap_or(word);
            let mut names = spdx::identifiers::LICENSES.iter().map(|license| license.name);
            let name = names.find(|name| name.eq_ignore_ascii_case(id) && *name != "NOASSERTION");
            name.map(|name| format!("{name}{}", &word[id.len()..]))
        }
    };
    id.ok_or_else(|| format!("`{}` is not a licence identifier", clip(word)))
}

fn exception_id(word: &str) -> Result<&'static str, String> {
    let mut names = spdx::identifiers::EXCEPTIONS.iter().map(|exception| exception.name);
    let name = names.find(|name| name.eq_ignore_ascii_case(word));
    name.ok_or_else(|| format!("`{}` is not a licence exception", clip(word)))
}

pub fn stated_twice(metadata: &Metadata) -> Option<Located<Violation>> {
    metadata.value("License").and(metadata.value("License-Expression"))?;
    // In older metadata the newer field is the fault, and the index's refusal says so.
    let violation = Violation::Metadata(MetadataFault::TwoLicenseFields);
    (metadata.spec_version() >= (2, 4)).then(|| metadata.locate("License", violation))
}

pub fn path_fault(path: &str) -> Option<ValueFault> {
    if path.starts_with('/') || path.get(1..3) == Some(":/") {
        Some(ValueFault::AbsolutePath)
    } else if path.contains('\\') {
        Some(ValueFault::Backslash)
    } else {
        path.split('/').any(|part| part == "..").then_some(ValueFault::LeavesProject)
    }
}

/// Holds each `License-File` against the members. `folder` is empty or ends with `/`.
pub(in crate::packaging) fn license_file_faults(
    metadata: &Metadata,
    folder: &str,
    source: &Source,
) -> Vec<Located<Violation>> {
    // Before 2.4 the field was an extension, and each backend put the files where it liked.
    if metadata.spec_version() < (2, 4) {
        return Vec::new();
    }
    let mut checked = std::collections::BTreeSet::new();
    let faults = metadata.all("License-File").filter_map(|field| {
        let stated = field.value.trim();
        let path = format!("{folder}{}", stated.trim_start_matches("./"));
        if path_fault(stated).is_some() || !checked.insert(path.clone()) {
            return None;
        }
        if source.members.find(&path).is_none() {
            let kind = if folder.is_empty() { Kind::Sdist } else { Kind::Wheel };
            let fault = MetadataFault::MissingLicenseFile(kind, stated.into());
            return Some(field.locate(&metadata.member, Violation::Metadata(fault)));
        }
        str::from_utf8(source.documents.get(&path)?).err()?;
        let fault = MetadataFault::LicenseFileNotUtf8(stated.into());
        Some(Located::in_file(Violation::Metadata(fault), &path))
    });
    faults.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expressions_are_read_in_any_case() {
        for (text, canonical) in [
            ("mit or(apache-2.0 with llvm-exception)", "MIT OR (Apache-2.0 WITH LLVM-exception)"),
            ("GPL-2.0+ AND licenseref-My.Own", "GPL-2.0+ AND LicenseRef-My.Own"),
        ] {
            assert_eq!(canonical_expression(text).unwrap(), canonical);
        }
    }

    #[test]
    fn refuses_what_is_not_spdx() {
        for text in [
            "BSD",
            "MIT License",
            "MIT/Apache-2.0",
            "MIT OR",
            "(MIT",
            "MIT)",
            "()",
            "MIT WITH MIT",
            "LicenseRef-a_b",
        ] {
            assert!(canonical_expression(text).is_err(), "{text}");
        }
    }
}
