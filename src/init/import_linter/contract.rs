//! One contract, as tables of the policy.

use std::collections::BTreeSet;

use super::config::Options;
use crate::dotted;
use crate::init::{key, list};
use crate::model::Run;
use crate::policy::ModulePattern;

pub(super) struct Project<'r> {
    pub run: &'r Run,
    /// The packages that import-linter reads.
    pub roots: Vec<String>,
    pub type_checking: bool,
}

impl Project<'_> {
    /// The shipped modules that an expression names.
    fn expand(&self, expression: &str) -> BTreeSet<String> {
        let Ok(pattern) = ModulePattern::try_from(expression.to_owned()) else {
            return BTreeSet::new();
        };
        let modules = self.run.readable().flat_map(|(_, dist)| dist.modules.iter());
        modules.filter(|it| pattern.names(&it.name)).map(|it| it.name.to_string()).collect()
    }

    fn ships(&self, expression: &str) -> bool {
        !self.expand(expression).is_empty()
    }

    fn is_external(&self, expression: &str) -> bool {
        !expression.contains('*') && !self.roots.iter().any(|it| dotted::is_within(expression, it))
    }
}

#[derive(Default)]
pub(super) struct Translation {
    pub tables: String,
    pub private_modules: Vec<String>,
    pub allow: Vec<AllowEntry>,
}

pub(super) struct AllowEntry {
    pub keys: String,
    pub is_optional: bool,
}

pub(super) struct Contract<'p> {
    pub name: String,
    /// The parts of it that the translation lacks.
    pub left_out: Vec<String>,
    project: &'p Project<'p>,
    options: Options,
    translation: Translation,
}

impl<'p> Contract<'p> {
    pub fn new(project: &'p Project<'p>, mut options: Options) -> Self {
        let id = options.text("id");
        let name = options.text("name").or(id).unwrap_or_else(|| "unnamed".to_owned());
        Self { name, left_out: Vec::new(), project, options, translation: Translation::default() }
    }

    /// The error says why there is no translation.
    pub fn translate(&mut self) -> Result<Translation, String> {
        let rule = match self.options.text("type").unwrap_or_default().as_str() {
            "forbidden" => self.forbidden(),
            "protected" => self.protected(),
            "layers" => self.layers(),
            "independence" => self.independence(),
            "acyclic_siblings" => self.acyclic(),
            "private_modules" => self.private_modules(),
            other => Err(format!("wheelgate has no boundary like the type `{other}`")),
        }?;
        self.allow_imports(rule);
        self.left_out.extend(self.options.0.keys().map(|key| format!("the option `{key}`")));
        Ok(std::mem::take(&mut self.translation))
    }

    fn forbidden(&mut self) -> Result<&'static str, String> {
        let (project, sources) = (self.project, self.options.take("source_modules"));
        let sources = self.shipped(sources)?;
        let forbidden = self.options.take("forbidden_modules");
        for name in forbidden.iter().filter(|it| !project.is_external(it) && !project.ships(it)) {
            let reason = key("reason", "it is not shipped, and must not be imported");
            let keys = key("rule", "stale-exception") + &key("subject", name) + &reason;
            self.translation.allow.push(AllowEntry { keys, is_optional: true });
        }
        let scoped = self.scope();
        let is_direct = self.options.flag("allow_indirect_imports") == Some(true);
        let mut forbid = |from: Vec<String>, to: Vec<String>| {
            let direct = if is_direct { "direct-only = true\n" } else { "" };
            self.table("forbid", list("from", scoped(from)) + &list("to", scoped(to)) + direct);
        };

        // A module on both sides is kept from the others, which takes a boundary of its own.
        let expanded = |names: &[String]| -> BTreeSet<String> {
            let literal = names.iter().filter(|name| !name.contains('*')).cloned();
            names.iter().flat_map(|name| project.expand(name)).chain(literal).collect()
        };
        let (from, to) = (expanded(&sources), expanded(&forbidden));
        if from.is_disjoint(&to) {
            forbid(sources, forbidden);
        } else {
            for source in from {
                let others = Vec::from_iter(to.iter().filter(|other| **other != source).cloned());
                if !others.is_empty() {
                    forbid(vec![source], others);
                }
            }
        }
        Ok("forbidden-import")
    }

    fn protected(&mut self) -> Result<&'static str, String> {
        let protected = self.options.take("protected_modules");
        let outside = self.project.roots.iter().filter(|root| !protected.contains(root));
        let from = self.shipped(outside.cloned().collect())?;
        let scoped = self.scope();
        let except = list("except", scoped(self.options.take("allowed_importers")));
        let keys = list("from", from) + &except + &list("to", scoped(protected));
        self.table("forbid", keys + "direct-only = true\n");
        Ok("forbidden-import")
    }

    fn layers(&mut self) -> Result<&'static str, String> {
        let (mut layers, containers) =
            (self.options.take("layers"), self.options.take("containers"));
        let mut keys = String::new();
        if containers.is_empty() {
            // A layer that is not shipped becomes one that may be absent.
            for layer in &mut layers {
                let members = layer.split(['|', ':']).map(str::trim);
                let members =
                    members.map(|it| match it.starts_with('(') || self.project.ships(it) {
                        true => it.to_owned(),
                        false => format!("({it})"),
                    });
                let separator = if layer.contains(':') { " : " } else { " | " };
                *layer = Vec::from_iter(members).join(separator);
            }
        } else {
            let containers = self.shipped(containers)?;
            for ignored in self.options.take("exhaustive_ignores") {
                for module in containers.iter().map(|container| dotted::join(container, &ignored)) {
                    let keys = key("importer", &module) + &key("imported", &module);
                    self.allow("layer-violation", keys, "exhaustive_ignores", false);
                }
            }
            keys += &list("containers", containers);
        }
        if self.options.flag("exhaustive") == Some(true) {
            keys += "exhaustive = true\n";
        }
        self.table("layers", list("order", layers) + &keys);
        Ok("layer-violation")
    }

    fn independence(&mut self) -> Result<&'static str, String> {
        let modules = self.options.take("modules");
        let layer = self.shipped(modules)?.join(" | ");
        self.table("layers", list("order", [layer]));
        Ok("layer-violation")
    }

    fn acyclic(&mut self) -> Result<&'static str, String> {
        let ancestors = self.options.take("ancestors");
        let mut keys = list("packages", self.shipped(ancestors)?);
        let skipped = self.options.take("skip_descendants");
        keys.extend((!skipped.is_empty()).then(|| list("except", skipped)));
        if let Some(depth) = self.options.text("depth") {
            let depth: usize = depth.parse().map_err(|_| "its `depth` is not a number")?;
            keys += &format!("depth = {depth}\n");
        }
        self.table("acyclic", keys);
        Ok("import-cycle")
    }

    fn private_modules(&mut self) -> Result<&'static str, String> {
        let listed = self.options.take("packages_with_private_modules");
        let packages = if listed.is_empty() { self.project.roots.clone() } else { listed };
        self.translation.private_modules = self.shipped(packages)?;
        if !self.project.type_checking {
            self.left_out.push("`exclude_type_checking_imports`".to_owned());
        }
        Ok("private-import")
    }

    /// import-linter reads the checkout, which may have more than the artifacts do.
    fn shipped(&mut self, names: Vec<String>) -> Result<Vec<String>, String> {
        let (shipped, absent): (Vec<_>, Vec<_>) =
            names.into_iter().partition(|name| self.project.ships(name));
        self.left_out.extend(absent.iter().map(|name| format!("`{name}`, which is not shipped")));
        if shipped.is_empty() { Err("none of its modules is shipped".into()) } else { Ok(shipped) }
    }

    /// Makes names stand for whole packages or for single modules, as the contract says.
    fn scope(&mut self) -> impl Fn(Vec<String>) -> Vec<String> + use<'p> {
        let (project, as_packages) =
            (self.project, self.options.flag("as_packages") != Some(false));
        let scoped = move |name: String| match as_packages || project.is_external(&name) {
            true => name,
            false => name + ".__init__",
        };
        move |names| names.into_iter().map(scoped).collect()
    }

    fn table(&mut self, table: &str, keys: String) {
        let typing = if self.project.type_checking { "" } else { "type-checking = false\n" };
        self.translation.tables +=
            &format!("\n[[{table}]]\n{}{keys}{typing}", key("name", &self.name));
    }

    fn allow_imports(&mut self, rule: &str) {
        let alerting = ["unmatched_ignore_imports_alerting", "unmatched_ignored_imports_alerting"];
        let may_not_match =
            alerting.map(|key| self.options.text(key)).iter().flatten().any(|it| it != "error");
        for option in ["ignore_imports", "ignored_imports", "allowed_imports"] {
            for import in self.options.take(option) {
                let Some((importer, imported)) = import.split_once("->") else {
                    self.left_out.push(format!("`{import}`, which is not `importer -> imported`"));
                    continue;
                };
                // To import-linter, all of another project is one module.
                let imported = imported.trim();
                let imported_key =
                    if self.project.is_external(imported) { "subject" } else { "imported" };
                let keys = key("importer", importer.trim()) + &key(imported_key, imported);
                self.allow(rule, keys, option, may_not_match || option == "allowed_imports");
            }
        }
    }

    fn allow(&mut self, rule: &str, keys: String, option: &str, is_optional: bool) {
        let boundary = (rule != "private-import").then(|| key("boundary", &self.name));
        let reason = key("reason", &format!("import-linter's `{option}` had it"));
        let keys = key("rule", rule) + &boundary.unwrap_or_default() + &keys + &reason;
        self.translation.allow.push(AllowEntry { keys, is_optional });
    }
}
