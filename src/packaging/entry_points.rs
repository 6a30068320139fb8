//! `entry_points.txt`.

use std::collections::{BTreeMap, BTreeSet};

use super::defect::{EntryPointFault, Located, Refusal, Violation};
use super::name::{has_keyword, is_dotted_words, is_word};
use super::requirement::split_extras;
use super::{clip, text};

const SCRIPT_GROUPS: [&str; 2] = ["console_scripts", "gui_scripts"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    pub group: String,
    pub name: String,
    /// The target as written.
    pub value: String,
    pub member: String,
    pub line: u32,
    /// `None` if the value is malformed.
    pub target: Option<Target>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub module: String,
    /// May be dotted.
    pub attribute: Option<String>,
    /// Normalized.
    pub extras: Vec<String>,
}

impl EntryPoint {
    pub fn new(group: &str, name: &str, value: &str, member: &str, line: u32) -> Self {
        Self {
            group: group.into(),
            name: name.into(),
            value: value.into(),
            member: member.into(),
            line,
            target: Target::parse(value, SCRIPT_GROUPS.contains(&group)),
        }
    }

    pub fn is_script(&self) -> bool {
        SCRIPT_GROUPS.contains(&self.group.as_str())
    }
}

impl Target {
    fn parse(value: &str, is_script: bool) -> Option<Self> {
        let (path, extras) = value.split_at(value.find('[').unwrap_or(value.len()));
        let (extras, rest) = split_extras(extras).ok()?;
        let (module, attribute) = match path.split_once(':') {
            Some((module, attribute)) => (module.trim(), Some(attribute.trim())),
            None => (path.trim(), None),
        };
        // A script's target is pasted into an import statement; a plugin's is looked up by name.
        let is_valid = |dotted: &str| match is_script {
            true => crate::dotted::is_valid(dotted) && !has_keyword(dotted),
            false => is_dotted_words(dotted),
        };
        (rest.trim().is_empty() && is_valid(module) && attribute.is_none_or(is_valid))
            .then(|| Self { module: module.into(), attribute: attribute.map(Into::into), extras })
    }
}

/// What the file holds, and what is wrong with it.
#[derive(Default)]
pub(super) struct EntryPointsFile {
    pub entries: Vec<EntryPoint>,
    pub violations: Vec<Located<Violation>>,
    pub refusals: Vec<Located<Refusal>>,
}

impl EntryPointsFile {
    /// Reads as `importlib.metadata` does: indentation means nothing, and only `=` separates.
    pub fn parse(member: &str, bytes: &[u8]) -> Self {
        let (text, undecodable) = text::decode(bytes);
        let (text, overlong) = text::bounded(&text, text::MOST_ITEMS);
        let mut file = Self {
            violations: text::violations(member, [undecodable, overlong]),
            ..Self::default()
        };
        let mut group = None;
        let mut groups = BTreeSet::new();
        let mut values = BTreeMap::new();
        for (line, number) in text::lines(text).map(str::trim).zip(1..) {
            if line.is_empty() || line.starts_with(['#', ';']) {
                continue;
            }
            let place =
                |fault| Located::at(Violation::EntryPoint(fault), member, number, clip(line));
            let refuse = |refusal| Located::at(refusal, member, number, clip(line));
            if let Some(name) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                // Each entry holds a copy of its group's name, so its length is bounded.
                group = Some(clip(name));
                file.violations.extend(group_fault(name).map(place));
                if !groups.insert(name) {
                    file.refusals.push(refuse(Refusal::RepeatedGroup(name.into())));
                }
                continue;
            }
            let pair = line.split_once('=').map(|(name, value)| (name.trim(), value.trim()));
            let pair = pair.filter(|(name, _)| !name.is_empty() && !name.starts_with('['));
            let (Some(group), Some((name, value))) = (&group, pair) else {
                file.violations.push(place(match pair {
                    Some(_) => EntryPointFault::BeforeAnyGroup,
                    None => EntryPointFault::MalformedLine,
                }));
                continue;
            };
            let entry = EntryPoint::new(group, name, value, member, number);
            let earlier = values.insert((group.clone(), name), value);
            if let Some(fault) = script_fault(&entry, earlier) {
                file.violations.push(place(fault));
            } else if let Some(refusal) = entry_refusal(&entry, earlier.is_some()) {
                file.refusals.push(refuse(refusal));
            }
            file.entries.push(entry);
        }
        file
    }
}

fn group_fault(group: &str) -> Option<EntryPointFault> {
    let meant = group.trim().to_lowercase().replace('-', "_");
    if meant != group && SCRIPT_GROUPS.contains(&meant.as_str()) {
        return Some(EntryPointFault::MisspeltScriptGroup { group: group.into(), meant });
    }
    (!is_dotted_words(&meant)).then(|| EntryPointFault::UndottedGroup(group.into()))
}

fn script_fault(entry: &EntryPoint, earlier_value: Option<&str>) -> Option<EntryPointFault> {
    let fault = match earlier_value {
        _ if !entry.is_script() => return None,
        _ if entry.name.contains(['/', '\\']) => EntryPointFault::ScriptWithPath,
        Some(earlier) if earlier != entry.value => EntryPointFault::TwoTargets,
        _ => return None,
    };
    Some(fault(entry.name.clone()))
}

fn entry_refusal(entry: &EntryPoint, is_repeated: bool) -> Option<Refusal> {
    if is_repeated {
        return Some(Refusal::RepeatedEntryPoint(entry.name.clone()));
    }
    let is_plain = entry.name.chars().all(|c| is_word(c) || ".-".contains(c));
    (entry.is_script() && !is_plain).then(|| Refusal::ScriptName(entry.name.clone()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(group: &str, value: &str) -> Option<Target> {
        EntryPoint::new(group, "x", value, "entry_points.txt", 1).target
    }

    #[test]
    fn spaces_around_the_separators_are_accepted() {
        let expected = Target {
            module: "a.b".into(),
            attribute: Some("C.main".into()),
            extras: vec!["cli".into(), "x-y".into()],
        };
        assert_eq!(target("console_scripts", "a.b : C.main [ X_y , cli ] "), Some(expected));
    }

    #[test]
    fn malformed_targets_have_none() {
        for value in
            ["", "a:", ":b", "a-b:c", "a:b()", "a:b:c", "a..b", "a:b [c", "a [b] c", "a/b.py"]
        {
            assert_eq!(target("plugins", value), None, "{value}");
        }
    }

    #[test]
    fn only_a_script_needs_what_an_import_statement_can_spell() {
        for value in ["a.2to3:main", "a.async:main"] {
            assert!(target("plugins", value).is_some() && target("gui_scripts", value).is_none());
        }
    }

    #[test]
    fn reads_indented_files_with_comments() {
        let text = b"\r\n  # c\r\n  [console_scripts]\r\n  a=a:main\r\n  A = a:other\r\n";
        let file = EntryPointsFile::parse("entry_points.txt", text);
        let read: Vec<_> =
            file.entries.iter().map(|entry| (entry.name.as_str(), entry.line)).collect();
        assert_eq!(read, [("a", 4), ("A", 5)]);
        assert!(file.violations.is_empty() && file.refusals.is_empty());
    }
}
