//! The line of `pyproject.toml` that a line of generated metadata comes from.

use std::path::Path;

use rustc_hash::FxHashMap;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::packaging::{ProjectName, Requirement};

#[derive(Default)]
pub struct Declarations {
    /// A required dependency comes before an extra's.
    requirements: FxHashMap<ProjectName, u32>,
    /// The keys of `[project]`.
    keys: FxHashMap<String, u32>,
    scripts: FxHashMap<String, u32>,
}

impl Declarations {
    /// Empty for a file that is not TOML.
    pub fn read(path: &Path) -> Self {
        Self::parse(&std::fs::read_to_string(path).unwrap_or_default()).unwrap_or_default()
    }

    fn parse(text: &str) -> Option<Self> {
        let document = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
        let ends: Vec<usize> = text.match_indices('\n').map(|(end, _)| end).collect();
        let line = |offset: usize| ends.partition_point(|&end| end < offset) as u32 + 1;
        let at = |path: &'static str| {
            path.split('.').try_fold(&document, |table, key| table.get(key).map(Spanned::get_ref))
        };
        let entries = |path| at(path).and_then(DeValue::as_table).into_iter().flatten();
        let keys = |path| {
            entries(path).map(|(key, _)| (key.get_ref().to_string(), line(key.span().start)))
        };

        let extras = entries("project.optional-dependencies").map(|(_, list)| list.get_ref());
        let lists = at("project.dependencies").into_iter().chain(extras);
        let listed = lists.filter_map(DeValue::as_array).flatten().filter_map(|item| {
            Some((Requirement::parse(item.get_ref().as_str()?).ok()?.name, line(item.span().start)))
        });
        let poetry =
            keys("tool.poetry.dependencies").map(|(name, line)| (ProjectName::new(&name), line));
        let mut requirements = FxHashMap::default();
        for (name, line) in listed.chain(poetry) {
            requirements.entry(name).or_insert(line);
        }
        let scripts = ["project.scripts", "project.gui-scripts", "tool.poetry.scripts"];
        let scripts = scripts.into_iter().flat_map(keys).collect();
        Some(Self { requirements, keys: keys("project").collect(), scripts })
    }

    /// `generated` is a line of METADATA, PKG-INFO or `entry_points.txt`.
    pub fn line_of(&self, generated: Option<&str>) -> Option<u32> {
        let (name, value) = generated?.split_once([':', '='])?;
        let key = match name.to_ascii_lowercase().as_str() {
            "requires-dist" => {
                return self
                    .requirements
                    .get(&Requirement::parse(value.trim()).ok()?.name)
                    .copied();
            }
            "classifier" => "classifiers".to_owned(),
            "license-expression" => "license".to_owned(),
            "license-file" => "license-files".to_owned(),
            "summary" => "description".to_owned(),
            same => same.to_owned(),
        };
        self.scripts.get(name.trim()).or(self.keys.get(&key)).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::Declarations;

    #[test]
    fn generated_lines_lead_back_to_their_declarations() {
        let text = "\
[project]
optional-dependencies.yaml = ['PyYAML', 'rich']
requires-python = '>=3.9'
dependencies = [
  'pyyaml-include',
  'PyYAML >= 6',
]
scripts.acme = 'acme:main'
[tool.poetry.dependencies]
Typing_Extensions = '^4'
";
        let declarations = Declarations::parse(text).unwrap();
        for (generated, line) in [
            ("Requires-Dist: pyyaml>=6", Some(6)),
            ("Requires-Dist: rich; extra == 'yaml'", Some(2)),
            ("Requires-Dist: typing-extensions (>=4,<5)", Some(10)),
            ("Requires-Dist: other", None),
            ("Requires-Python: >=3.9", Some(3)),
            ("acme = acme:main", Some(8)),
        ] {
            assert_eq!(declarations.line_of(Some(generated)), line, "{generated}");
        }
    }
}
