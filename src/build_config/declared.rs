//! Entry points and requirements, in the forms that the configuration files share.

use super::build::Build;
use super::node::{Node, Place, Value};
use super::setup_cfg;
use crate::packaging::{EntryPoint, Requirement};

/// Reads `[project]`, whose static fields every backend must honour.
pub fn read_project(build: &mut Build<'_>, project: &Node) {
    entry_point_group(build, "console_scripts", &project.get("scripts"));
    entry_point_group(build, "gui_scripts", &project.get("gui-scripts"));
    entry_points(build, &project.get("entry-points"));
    let dynamic = project.get("dynamic");
    if project.is_set() && !dynamic.strings().any(|field| field.ends_with("dependencies")) {
        let (required, extras) =
            (project.get("dependencies"), project.get("optional-dependencies"));
        build.recipe.requires = requirements(build, &required, &extras);
    }
}

/// A table of groups, or the text of an `entry_points.txt`.
pub fn entry_points(build: &mut Build<'_>, groups: &Node) {
    let parsed = groups.text().map(|text| setup_cfg::parse_entry_points(text, &groups.place));
    for (group, entries) in parsed.as_ref().unwrap_or(groups).entries() {
        entry_point_group(build, group, entries);
    }
}

/// A table of names, or lines of `name = target`.
pub fn entry_point_group(build: &mut Build<'_>, group: &str, entries: &Node) {
    let tabled = entries.entries().filter_map(|(name, to)| Some((name, to.text()?, &to.place)));
    let listed = lines(entries).filter_map(|(line, place)| {
        line.split_once('=').map(|(name, target)| (name.trim(), target.trim(), place))
    });
    for (name, target, place) in tabled.chain(listed) {
        let (line, _) = build.locate(place);
        build.recipe.entry_points.push(EntryPoint::new(group, name, target, &place.member, line));
    }
}

/// `None` unless every requirement is stated and can be read.
pub fn requirements(
    build: &mut Build<'_>,
    required: &Node,
    extras: &Node,
) -> Option<Vec<Requirement>> {
    let mut all = extras.is_known().then(Vec::new)?;
    for (key, list) in [("", required)].into_iter().chain(extras.entries()) {
        if !list.items().iter().all(|i| matches!(i.value, Value::Text(_))) {
            return None;
        }
        // setuptools lets the key of an extra carry a marker.
        let (extra, condition) = key.split_once(':').unwrap_or((key, ""));
        let extra = if extra.is_empty() { String::new() } else { format!("extra == \"{extra}\"") };
        for (text, place) in lines(list) {
            let (name, marker) = text.split_once(';').unwrap_or((text, ""));
            let markers = [marker, condition, &extra].into_iter().filter(|part| !part.is_empty());
            let markers: Vec<String> = markers.map(|part| format!("({})", part.trim())).collect();
            let whole = format!("{name} ; {}", markers.join(" and "));
            let mut requirement =
                Requirement::parse(if key.is_empty() { text } else { &whole }).ok()?;
            requirement.line = build.locate(place).0;
            all.push(requirement);
        }
    }
    Some(all)
}

/// The lines of some texts, without blank ones and comments.
fn lines(texts: &Node) -> impl Iterator<Item = (&str, &Place)> {
    let lines = texts.texts().flat_map(|(text, at)| text.lines().map(move |line| (line, at)));
    lines
        .map(|(line, at)| (line.split_once(" #").map_or(line, |(code, _)| code).trim(), at))
        .filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
}
