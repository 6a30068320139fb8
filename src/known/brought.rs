//! What well-known projects require in their turn. It words findings, and excuses no import.

use super::table;

/// One project a line, in order, then what it has long required: `name`, or `name[extra]` for what
/// it uses only with that extra of its own.
pub(super) const BROUGHT: &str = include_str!("brought.txt");

/// Each requirement of a project, with the extra that asks for it.
fn requirements_of(project: &str) -> impl Iterator<Item = (&'static str, Option<&'static str>)> {
    let listed = table::line_of(BROUGHT, project).into_iter().flat_map(|it| it.split(' ').skip(1));
    listed.map(|entry| match entry.split_once('[') {
        Some((name, extra)) => (name, extra.strip_suffix(']')),
        None => (entry, None),
    })
}

/// Whether installing `project[extras]` installs `other`, at any depth.
pub fn brings(project: &str, extras: &[String], other: &str) -> bool {
    requirements_of(project)
        .filter(|(_, extra)| extra.is_none_or(|extra| extras.iter().any(|it| it == extra)))
        .any(|(name, _)| name == other || brings(name, &[], other))
}

/// Whether a project, or one that it brings, uses `other` when that is installed.
pub fn makes_use_of(project: &str, other: &str) -> bool {
    requirements_of(project)
        .any(|(name, extra)| name == other || (extra.is_none() && makes_use_of(name, other)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_sorted_and_has_no_cycle() {
        let projects: Vec<&str> = BROUGHT.lines().filter_map(|it| it.split(' ').next()).collect();
        assert!(projects.is_sorted_by(|a, b| a < b));
        assert!(projects.iter().all(|project| !makes_use_of(project, project)));
    }

    #[test]
    fn an_extra_brings_only_when_asked_for() {
        assert!(brings("boto3", &[], "urllib3"));
        assert!(brings("pyjwt", &["crypto".to_owned()], "cffi"));
        assert!(!brings("pyjwt", &[], "cryptography") && makes_use_of("pyjwt", "cryptography"));
    }
}
