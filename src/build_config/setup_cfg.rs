//! Reads `setup.cfg` into the shape of `setup()`'s arguments.

use std::collections::BTreeMap;

use super::node::{Node, Place};

/// By section and key, the lines of each value.
type Sections = BTreeMap<String, BTreeMap<String, Vec<Node>>>;

/// Options that take one value, or a list that commas do not divide.
const UNDIVIDED: [&str; 3] = ["name", "install_requires", "include_package_data"];

/// The options of `[metadata]` and `[options]`, with a table for each `[options.*]`. As in
/// `pyproject.toml`, a `file:`, `attr:` or `find:` directive is a table with that key. Any other
/// section is a table under its own name.
pub fn parse(bytes: &[u8]) -> Node {
    let start = Place { member: "setup.cfg".into(), offset: 0 };
    let mut sections = sections(&String::from_utf8_lossy(bytes), &start);
    let search = sections.remove("options.packages.find").unwrap_or_default();
    let search = search.into_iter().map(|(key, lines)| (key, start.list(divide(&lines))));
    let search: Vec<_> = search.collect();

    let mut options = BTreeMap::new();
    for (section, values) in sections {
        if section != "metadata" && section != "options" {
            let name = section.strip_prefix("options.").unwrap_or(&section);
            let divided = !matches!(name, "entry_points" | "extras_require");
            let values = values.into_iter().map(|(key, lines)| (key, value(&lines, divided)));
            options.insert(name.to_owned(), start.table(values));
            continue;
        }
        for (key, lines) in values {
            let key = key.to_lowercase().replace('-', "_");
            let node = match (key.as_str(), lines.first().and_then(Node::text)) {
                ("packages", Some(finder @ ("find:" | "find_namespace:"))) => {
                    let namespaces = start.text(if finder == "find:" { "false" } else { "true" });
                    let search = search.iter().cloned().chain([("namespaces".into(), namespaces)]);
                    start.table([("find".to_owned(), start.table(search))])
                }
                ("package_dir", _) => start.table(divide(&lines).filter_map(|pair| {
                    let (package, folder) = pair.text()?.split_once('=')?;
                    Some((package.trim().to_owned(), pair.place.text(folder.trim())))
                })),
                _ => value(&lines, !UNDIVIDED.contains(&key.as_str())),
            };
            options.insert(key, node);
        }
    }
    start.table(options)
}

/// Groups of entry points from a string argument of `setup()`, in which indentation means nothing.
pub fn parse_entry_points(text: &str, place: &Place) -> Node {
    let mut groups: BTreeMap<String, Vec<Node>> = BTreeMap::new();
    let mut group = "";
    for line in text.lines().map(str::trim) {
        match heading(line) {
            Some(name) => group = name.trim(),
            None if group.is_empty() => {}
            None => groups.entry(group.to_owned()).or_default().push(place.text(line)),
        }
    }
    place.table(groups.into_iter().map(|(group, lines)| (group, place.list(lines))))
}

/// Any INI file: by section and key, the lines of each value.
pub fn ini_sections(text: &str) -> BTreeMap<String, BTreeMap<String, Vec<String>>> {
    let lines = |lines: Vec<Node>| lines.iter().filter_map(Node::text).map(str::to_owned).collect();
    let keys = |keys: BTreeMap<_, _>| keys.into_iter().map(|(key, it)| (key, lines(it))).collect();
    sections(text, &Place::default()).into_iter().map(|(name, it)| (name, keys(it))).collect()
}

fn heading(line: &str) -> Option<&str> {
    line.strip_prefix('[')?.split_once(']').map(|(name, _)| name)
}

fn value(lines: &[Node], divided: bool) -> Node {
    let Some(first) = lines.first() else { return Place::default().list([]) };
    let place = &first.place;
    if let Some((kind @ ("file" | "attr"), rest)) = first.text().and_then(|t| t.split_once(':')) {
        let lines: Vec<Node> = [place.text(rest)].iter().chain(&lines[1..]).cloned().collect();
        return place.table([(kind.to_owned(), place.list(divide(&lines)))]);
    }
    match lines {
        _ if divided => place.list(divide(lines)),
        [only] => only.clone(),
        _ => place.list(lines.iter().cloned()),
    }
}

fn divide(lines: &[Node]) -> impl Iterator<Item = Node> {
    lines.iter().flat_map(|line| {
        let parts = line.text().unwrap_or_default().split(',').map(str::trim);
        parts.filter(|part| !part.is_empty()).map(|part| line.place.text(part))
    })
}

/// Follows `configparser`: a line that is indented more deeply than its key continues the value.
fn sections(text: &str, start: &Place) -> Sections {
    let mut sections = Sections::new();
    let mut section = sections.entry(String::new()).or_default();
    let mut open: Option<(usize, &mut Vec<Node>)> = None;
    let mut offset = 0;
    for raw in text.split_inclusive('\n') {
        let place = Place { offset, ..start.clone() };
        offset += raw.len();
        let (line, indent) = (raw.trim(), raw.len() - raw.trim_start().len());
        if line.is_empty() || line.starts_with(['#', ';']) {
            continue;
        }
        if let Some((_, lines)) = open.as_mut().filter(|(depth, _)| indent > *depth) {
            lines.push(place.text(line));
        } else if let Some(name) = heading(line) {
            open = None;
            section = sections.entry(name.to_owned()).or_default();
        } else if let Some((key, first)) = line.split_once(['=', ':']) {
            let lines = section.entry(key.trim().to_owned()).or_default();
            lines.extend(Some(first.trim()).filter(|t| !t.is_empty()).map(|t| place.text(t)));
            open = Some((indent, lines));
        }
    }
    sections
}
