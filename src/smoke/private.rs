//! Projects that `[tool.uv.sources]` takes from one index, and that no other index may provide.
//!
//! Installers apply no sources to a wheel's requirements. So each such project is first constrained
//! to a file that does not exist, which asks no index. One that turns out to be needed fails by that
//! file's name, and is then asked for with its source.

use std::collections::{BTreeMap, BTreeSet};

use toml::Table;

use super::installer::is_plain_name;
use crate::installer_settings::Pin;
use crate::model::Distribution;

const NOWHERE: &str = "/wheelgate-pinned";

#[derive(Default)]
pub struct PrivateProjects<'a> {
    held_back: Vec<&'a Pin>,
    pub needed: Vec<&'a Pin>,
}

impl<'a> PrivateProjects<'a> {
    /// A project of the run, or one that it requires by URL, comes from no index.
    pub fn new(pins: &'a [Pin], run: &[&Distribution]) -> Self {
        let is_from_index = |pin: &&Pin| {
            let mut requirements = run.iter().flat_map(|dist| &dist.requires);
            run.iter().all(|dist| dist.name() != pin.project)
                && !requirements.any(|it| it.url.is_some() && it.name == pin.project)
        };
        let pins = pins.iter().filter(|pin| is_plain_name(&pin.project)).filter(is_from_index);
        Self { held_back: pins.collect(), needed: Vec::new() }
    }

    /// Lines of a constraints file.
    pub fn constraints(&self) -> String {
        let line = |Pin { project, marker, .. }: &Pin| {
            let file = format!("{}-0-py3-none-any.whl", project.replace('-', "_"));
            let marker = marker.as_ref().map(|it| format!(" ; {it}")).unwrap_or_default();
            format!("{project} @ file://{NOWHERE}/{project}/{file}{marker}\n")
        };
        self.held_back.iter().copied().map(line).collect()
    }

    /// Whether a failed installer's output names any that were held back.
    pub fn learn_from(&mut self, output: &str) -> bool {
        let (output, before) = (output.replace('\\', "/"), self.needed.len());
        let is_named = |pin: &mut &Pin| {
            let in_conflict = format!("(constraint) {} (from", pin.project);
            output.contains(&format!("{NOWHERE}/{}/", pin.project)) || output.contains(&in_conflict)
        };
        self.needed.extend(self.held_back.extract_if(.., is_named));
        self.needed.len() > before
    }

    /// A `pyproject.toml` that requires the needed ones, each from its index.
    pub fn project(&self) -> Table {
        let mut sources: BTreeMap<&str, Vec<Table>> = BTreeMap::new();
        for pin in &self.needed {
            let keys = [("index", &pin.index.name), ("marker", &pin.marker)].into_iter();
            let source = keys.filter_map(|(key, it)| Some((key.into(), it.as_deref()?.into())));
            sources.entry(&pin.project).or_default().push(source.collect());
        }
        let (names, indexes) = (Vec::from_iter(sources.keys().copied()), self.indexes());
        toml::toml! {
            [project]
            name = "wheelgate-pinned"
            version = "0"
            dependencies = (names)
            [tool.uv]
            workspace = {}
            sources = (sources)
            index = (indexes)
        }
    }

    /// A build takes no sources. For it the needed indexes are put first, where uv stops looking.
    pub fn put_indexes_first(&self, settings: &mut Table) {
        let mut indexes = self.indexes();
        for index in &mut indexes {
            index.retain(|key, _| !matches!(key, "explicit" | "default"));
        }
        let names = Vec::from_iter(indexes.iter().map(|index| index.get("name").cloned()));
        let others = settings.remove("index").and_then(|it| it.try_into::<Vec<Table>>().ok());
        let others = others.into_iter().flatten();
        indexes.extend(others.filter(|index| !names.contains(&index.get("name").cloned())));
        settings.insert("index".into(), indexes.into());
    }

    fn indexes(&self) -> Vec<Table> {
        let mut names = BTreeSet::new();
        let distinct = self.needed.iter().filter(|pin| names.insert(&pin.index.name));
        distinct.map(|pin| pin.definition.0.clone()).collect()
    }
}
