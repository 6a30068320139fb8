//! Mistakes that a policy's types do not show.

use std::collections::BTreeSet;

use toml::Spanned;

use super::load::unknown;
use super::origin::Mistake;
use super::{Exception, Policy, PolicyError, Project, WORKS_WITHOUT, nearest};
use crate::dotted;
use crate::packaging::normalize;
use crate::words::listed;

/// The rules whose findings are about one import.
const IMPORT_RULES: [&str; 4] =
    ["forbidden-import", "layer-violation", "import-cycle", "private-import"];

impl Policy {
    /// Also normalizes the names of the `[distribution.NAME]` tables.
    pub(super) fn validate(&mut self, rules: &[&str]) -> Result<(), Mistake> {
        for name in self.rules.keys().chain(self.allow.iter().map(|entry| &entry.rule)) {
            if !rules.contains(&name.get_ref().as_str()) {
                return Err((name.span(), unknown("rule", name.get_ref(), rules)));
            }
        }
        self.release.validate()?;
        let boundaries = self.boundaries();
        self.allow.iter().try_for_each(|entry| validate_entry(entry, &boundaries))?;
        for forbid in &self.forbid {
            if forbid.from.get_ref().is_empty() || forbid.to.is_empty() {
                return Err((forbid.from.span(), "`from` and `to` must each name a module".into()));
            }
        }
        for layers in &self.layers {
            if layers.order.get_ref().is_empty() {
                return Err((layers.order.span(), "`order` must name a layer".into()));
            }
            if layers.exhaustive && layers.containers.is_empty() {
                return Err((layers.order.span(), "`exhaustive` needs `containers`".into()));
            }
        }
        if let Some(acyclic) = self.acyclic.iter().find(|it| it.packages.get_ref().is_empty()) {
            return Err((acyclic.packages.span(), "`packages` must name a package".into()));
        }
        for (name, own) in std::mem::take(&mut self.distribution) {
            let span = name.span();
            Project::try_from(name.to_string()).map_err(|message| (span.clone(), message))?;
            for absent in own.works_without.iter().filter(|absent| !dotted::is_valid(absent)) {
                Project::try_from(absent.clone())
                    .map_err(|message| (span.clone(), format!("in `works-without`, {message}")))?;
            }
            let normalized = Spanned::new(span.clone(), normalize(name.get_ref()));
            if self.distribution.insert(normalized, own).is_some() {
                return Err((
                    span,
                    format!("`{name}` has a table already, under another spelling"),
                ));
            }
        }
        Ok(())
    }

    /// The rule and the name of each boundary.
    fn boundaries(&self) -> BTreeSet<(&'static str, String)> {
        let [forbidden, layered, cyclic, _] = IMPORT_RULES;
        let has_absent = self.distribution.values().any(|own| !own.works_without.is_empty());
        (self.forbid.iter().map(|forbid| (forbidden, forbid.label())))
            .chain(has_absent.then(|| (forbidden, WORKS_WITHOUT.to_owned())))
            .chain(self.layers.iter().map(|layers| (layered, layers.label())))
            .chain(self.acyclic.iter().map(|acyclic| (cyclic, acyclic.label())))
            .collect()
    }

    /// Refuses a `[distribution.NAME]` that looks like a slip for a project of the run.
    pub fn refuse_misspelt_distributions(&self, projects: &[&str]) -> Result<(), PolicyError> {
        let Some(origin) = &self.origin else { return Ok(()) };
        // Siblings often differ by a letter or two; a name that `[release]` repeats is meant.
        let released = self.release.distributions.iter().flatten().map(|project| &**project);
        let meant: BTreeSet<&str> = projects.iter().copied().chain(released).collect();
        let unlisted = projects.iter().filter(|project| !self.distribution.contains_key(**project));
        let unlisted: BTreeSet<&str> = unlisted.copied().collect();
        for name in self.distribution.keys().filter(|name| !meant.contains(&**name.get_ref())) {
            let slips = if name.get_ref().len() < 10 { 1 } else { 2 };
            let is_near = |project: &&&str| strsim::osa_distance(project, name.get_ref()) <= slips;
            if let Some(meant) = unlisted.iter().find(is_near) {
                let message = format!(
                    "no distribution of this run is named `{name}`; did you mean `{meant}`?"
                );
                return Err(origin.error((name.span(), message)));
            }
        }
        Ok(())
    }
}

fn validate_entry(entry: &Exception, boundaries: &BTreeSet<(&str, String)>) -> Result<(), Mistake> {
    let rule = entry.rule.get_ref().as_str();
    if entry.reason.trim().is_empty() {
        return Err((entry.rule.span(), "this allow entry's `reason` is empty".into()));
    }
    if let Some(module) = entry.importer.as_ref().or(entry.imported.as_ref())
        && !IMPORT_RULES.contains(&rule)
    {
        let message = format!(
            "`importer` and `imported` are for {}; use `path` and `subject` here",
            listed(IMPORT_RULES)
        );
        return Err((module.span(), message));
    }
    let Some(name) = &entry.boundary else { return Ok(()) };
    if boundaries.contains(&(rule, name.to_string())) {
        return Ok(());
    }
    let of_rule = boundaries.iter().filter(|(of, _)| *of == rule);
    let names: Vec<&str> = of_rule.map(|(_, name)| name.as_str()).collect();
    let fix = match nearest(name.get_ref(), &names) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if names.is_empty() => "delete this allow entry".to_owned(),
        None => format!("give the boundary this `name`, or choose among {}", listed(names)),
    };
    Err((name.span(), format!("the policy has no `{rule}` boundary named `{name}`; {fix}")))
}
