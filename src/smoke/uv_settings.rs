//! A project's uv settings may override what a wheel requires, which no user's install does.

use std::path::Path;

use toml::{Table, Value};

/// The settings that change which versions are chosen.
const OVERRIDES: [&str; 4] = [
    "constraint-dependencies",
    "dependency-metadata",
    "exclude-dependencies",
    "override-dependencies",
];

/// The settings that say where an index is and how to reach it.
const INDEX_SETTINGS: [&str; 11] = [
    "allow-insecure-host",
    "cache-dir",
    "extra-index-url",
    "find-links",
    "index",
    "index-strategy",
    "index-url",
    "keyring-provider",
    "native-tls",
    "no-index",
    "system-certs",
];

/// A `uv.toml` with only the index settings, if those that uv finds from `folder` have overrides.
pub fn without_overrides(folder: &Path) -> Option<String> {
    let mut found = folder.ancestors().filter_map(|folder| Some((folder, settings_in(folder)?)));
    // A workspace's root may override, whatever its members say.
    let (folder, settings) =
        found.find(|(_, it)| OVERRIDES.iter().any(|key| it.contains_key(*key)))?;
    Some(for_indexes(&settings, folder).to_string())
}

fn settings_in(folder: &Path) -> Option<Table> {
    let read = |name| std::fs::read_to_string(folder.join(name)).ok()?.parse::<Table>().ok();
    read("uv.toml").or_else(|| read("pyproject.toml")?.get("tool")?.get("uv")?.as_table().cloned())
}

fn for_indexes(settings: &Table, folder: &Path) -> Table {
    let kept = settings.iter().filter_map(|(key, value)| match value {
        Value::Table(pip) if key == "pip" => Some((key.clone(), for_indexes(pip, folder).into())),
        _ if INDEX_SETTINGS.contains(&key.as_str()) => Some((key.clone(), anchored(value, folder))),
        _ => None,
    });
    kept.collect()
}

/// A relative path is from the folder of the file that it was written in.
fn anchored(value: &Value, folder: &Path) -> Value {
    match value {
        Value::String(text) if folder.join(text).exists() => {
            Value::String(folder.join(text).display().to_string())
        }
        Value::Array(items) => Value::Array(items.iter().map(|it| anchored(it, folder)).collect()),
        Value::Table(index) => {
            let mut index = index.clone();
            index.get_mut("url").into_iter().for_each(|url| *url = anchored(url, folder));
            index.into()
        }
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_index_settings_outlive_an_override() {
        let project = tempfile::tempdir().unwrap();
        let (file, wheels) = (project.path().join("pyproject.toml"), project.path().join("wheels"));
        std::fs::create_dir(&wheels).unwrap();
        let settings = "[tool.uv]\nfind-links = ['wheels']\nindex-strategy = 'first-index'\n";
        std::fs::write(&file, settings).unwrap();
        assert_eq!(without_overrides(&wheels), None);

        std::fs::write(&file, format!("{settings}override-dependencies = ['dep==2']\n")).unwrap();
        let kept: Table = without_overrides(&wheels).unwrap().parse().unwrap();
        assert_eq!(Vec::from_iter(kept.keys()), ["find-links", "index-strategy"]);
        assert_eq!(kept["find-links"][0].as_str(), wheels.to_str());
    }
}
