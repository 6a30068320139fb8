//! Finds import-linter's configuration, and reads its INI and TOML forms into one shape.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Context;
use toml::{Table, Value};

use crate::build_config::ini_sections;

/// In the order in which import-linter tries them.
const FILES: [&str; 4] = ["setup.cfg", ".importlinter", "pyproject.toml", "importlinter.toml"];

/// The lines of each key. Reading a key takes it, so that what is left was not translated.
#[derive(Clone, Default)]
pub(super) struct Options(pub BTreeMap<String, Vec<String>>);

impl Options {
    pub fn take(&mut self, key: &str) -> Vec<String> {
        self.0.remove(key).unwrap_or_default()
    }

    pub fn text(&mut self, key: &str) -> Option<String> {
        self.0.remove(key).map(|lines| lines.join(" "))
    }

    pub fn flag(&mut self, key: &str) -> Option<bool> {
        self.text(key).map(|text| text.eq_ignore_ascii_case("true"))
    }
}

pub struct Config {
    pub file: &'static str,
    pub(super) session: Options,
    pub(super) contracts: Vec<Options>,
}

impl Config {
    pub fn find(folder: &Path) -> anyhow::Result<Option<Self>> {
        for file in FILES.into_iter().filter(|file| folder.join(file).is_file()) {
            let bytes = std::fs::read(folder.join(file)).context(file)?;
            let text = String::from_utf8_lossy(&bytes);
            let text = text.trim_start_matches('\u{feff}');
            let found = match file.ends_with(".toml") {
                _ if !file.contains("importlinter") && !text.contains("importlinter") => None,
                true => from_toml(file, text.parse().context(file)?),
                false => from_ini(file, text),
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }
}

fn from_ini(file: &'static str, text: &str) -> Option<Config> {
    let mut sections = ini_sections(text);
    let options = |keys: BTreeMap<String, Vec<String>>| {
        Options(keys.into_iter().map(|(key, lines)| (key.to_lowercase(), lines)).collect())
    };
    let session = options(sections.remove("importlinter")?);
    let contracts = sections.into_iter().filter(|(name, _)| name.starts_with("importlinter:"));
    Some(Config { file, session, contracts: contracts.map(|(_, keys)| options(keys)).collect() })
}

fn from_toml(file: &'static str, document: Table) -> Option<Config> {
    let nested = document.get("tool").and_then(|tool| tool.get("importlinter")?.as_table());
    let mut session = nested.or((file != "pyproject.toml").then_some(&document))?.clone();
    let options = |table: &Table| {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let lines = |value: &Value| match value {
            Value::Array(items) => items.iter().map(text).collect(),
            one => vec![text(one)],
        };
        Options(table.iter().map(|(key, value)| (key.clone(), lines(value))).collect())
    };
    let contracts = session.remove("contracts");
    let contracts = contracts.iter().filter_map(Value::as_array).flatten();
    let contracts = contracts.filter_map(Value::as_table).map(options).collect();
    Some(Config { file, session: options(&session), contracts })
}
