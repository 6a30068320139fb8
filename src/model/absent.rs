//! What the policy's `works-without` names.

use super::{Distribution, Run};
use crate::dotted;
use crate::packaging::normalize;

/// One entry, which may be a project's name or an import root.
pub struct Absent {
    pub written: String,
    /// Normalized.
    pub project: String,
    /// Dotted prefixes.
    pub modules: Vec<String>,
}

impl Absent {
    /// The prefix of a dotted name that this entry provides.
    pub fn provides<'n>(&self, name: &'n str) -> Option<&'n str> {
        self.modules
            .iter()
            .find(|module| dotted::is_within(name, module))
            .map(|module| &name[..module.len()])
    }
}

impl Run {
    pub fn without(&self, dist: &Distribution) -> Vec<Absent> {
        let absent = |written: &String| {
            let project = normalize(written);
            let mut modules =
                self.catalog.provider(&project).map(|provider| provider.modules).unwrap_or_else(
                    || {
                        let required = dist
                            .imports
                            .supply
                            .provisions
                            .iter()
                            .filter(|provision| provision.project == project);
                        required
                            .flat_map(|provision| provision.modules.clone())
                            .chain(["_", "."].map(|joint| written.replace('-', joint)))
                            .collect()
                    },
                );
            modules.extend(dotted::is_valid(written).then(|| written.clone()));
            modules.sort();
            modules.dedup();
            Absent { written: written.clone(), project, modules }
        };
        self.policy.of(dist.name()).works_without.iter().map(absent).collect()
    }
}
