//! Which of a distribution's modules are its product.

use super::conventions::name_spells;
use super::{Distribution, Module, ModuleId};
use crate::dotted;
use crate::known::{self, Position, Role};
use crate::python::Body;

impl Distribution {
    pub fn role(&self, module: ModuleId) -> Role {
        self.roles[module]
    }

    /// Whether a module is there for the distribution's users, as vendored code and templates
    /// are, and not for its own tests, examples or tools.
    pub fn is_runtime(&self, module: ModuleId) -> bool {
        !self.role(module).is_for_development()
    }

    /// Whether a top-level name is one that development uses, and not the distribution's own.
    pub fn is_leak(&self, top_level: &str) -> bool {
        self.top_level_role(top_level).is_for_development()
    }

    /// The role of each module.
    pub(super) fn classify(&self) -> Vec<Role> {
        let mut roles: Vec<Role> = Vec::with_capacity(self.modules.len());
        for module in self.modules.iter() {
            roles.push(match module.parent {
                None => self.top_level_role(dotted::top_level(&module.name)),
                Some(_) if self.is_product(module) => Role::Runtime,
                Some(parent) => roles[parent].then(self.own_role(module)),
            });
        }
        roles
    }

    fn top_level_role(&self, name: &str) -> Role {
        let is_module = self.modules.find(name).is_some_and(|id| !self.modules[id].is_package);
        let role = if is_module { Position::TOP_MODULE } else { Position::TOP_FOLDER }.role(name);
        let is_claimed =
            || self.claims.iter().any(|&id| dotted::top_level(&self.modules[id].name) == name);
        let is_listed = || known::modules_of(self.name()).is_some_and(|all| all.contains(&name));
        let is_all = || {
            known::is_named_for(self.name(), name)
                && self.modules.top_level().map(|id| self.modules[id].name.as_str()).eq([name])
        };
        let is_own = || name_spells(self.name(), name) || is_claimed() || is_listed() || is_all();
        if role == Role::Runtime || is_own() { Role::Runtime } else { role }
    }

    /// One of the project's own packages, or a companion such as `test_v1` beside `test`.
    fn is_product(&self, module: &Module) -> bool {
        let rest = |&claim: &ModuleId| module.name.strip_prefix(self.modules[claim].name.as_str());
        self.claims.iter().filter_map(rest).any(|rest| !rest.contains('.'))
    }

    /// What the last part of a module's name says.
    fn own_role(&self, module: &Module) -> Role {
        let (above, name) = module.name.rsplit_once('.').unwrap_or_default();
        // `django.template` is code that handles templates.
        let has_code = || module.source.as_ref().is_some_and(|source| source.body == Body::Code);
        let role =
            match Position::IN_PACKAGE.role(name) {
                Role::Runtime if module.is_package && known::is_template_folder(name) => {
                    if has_code() { Role::Runtime } else { Role::Template }
                }
                role => role,
            };
        // `acme-test-utils` is named for `acme.test`, but `test-plus` not for `test_plus.test`.
        let is_namesake = || {
            known::is_named_for(self.name(), name)
                && !known::is_named_for(&crate::packaging::normalize(above), name)
        };
        if role == Role::Runtime || is_namesake() { Role::Runtime } else { role }
    }
}
