//! `import`, `from ... import` and `import *`.

use super::Executor;
use super::attributes::Access;
use super::exceptions::Thrown;
use super::modules::Progress;
use super::values::{Binding, Origin, Symbol, Value};
use crate::dotted;
use crate::imports::failure::{Absence, Cause, Exceptions};
use crate::imports::flow::{Envs, Flow};
use crate::imports::log::{Doubt, OutsideUse, Statement};
use crate::imports::{Resolution, Target, absolute_name, may_be_built};
use crate::model::ModuleId;
use crate::python::{Import, Name, stdlib};
use crate::targets::Targets;

impl<'d> Executor<'d> {
    fn statement(&self) -> Option<(&'d Import, &'d Resolution)> {
        let (module, index) = (self.frame.module, self.frame.import);
        let import = self.dist.modules[module].source.as_ref()?.imports.get(index)?;
        Some((import, self.resolutions.of(module).get(index)?))
    }

    pub(super) fn import(&mut self, index: usize) -> Value {
        self.frame.import = index;
        let Some((import, resolution)) = self.statement() else { return Value::Unknown };
        let on = self.frame.logged().certain.always();
        if !on.is_empty() && !self.catchable().contains(Exceptions::MODULE_NOT_FOUND) {
            let (unit, module) = (self.unit.id as u32, self.frame.module as u32);
            self.log.statements.push(Statement { unit, module, import: index as u32, on });
        }
        if let Some(own) = resolution.own {
            self.load_with_parents(own);
            if resolution.is_exact {
                return Value::Module(own as u32);
            }
        }
        let mut value = Value::Unknown;
        let name = absolute_name(&self.dist.modules[self.frame.module], import).unwrap_or_default();
        let name = self.heap.symbol(name);
        for target in &resolution.others {
            match *target {
                Target::Missing { ref name, parent } => self.lack_module(name, parent, false),
                Target::External(need) => {
                    self.import_third_party(need);
                    value = Value::Outside(name);
                }
                Target::Stdlib(need) => {
                    self.import_stdlib(&import.module, need);
                    value = Value::Stdlib(name);
                }
                Target::Own(_) => {}
            }
        }
        if let Value::Outside(name) = value {
            self.use_outside(name, self.heap.text(name).len());
        }
        value
    }

    /// `importlib.import_module` of a name that was computed.
    pub(super) fn import_by_name(&mut self, name: &str) -> Value {
        let modules = &self.dist.modules;
        match modules.deepest(name) {
            Some((found, id)) if found.len() == name.len() => {
                self.load_with_parents(id);
                return Value::Module(id as u32);
            }
            Some((found, parent))
                if !self.resolutions.is_shared(parent) && !modules[parent].makes_submodules() =>
            {
                self.load_with_parents(parent);
                let child = dotted::prefixes(name).find(|prefix| prefix.len() > found.len());
                self.lack_module(child.unwrap_or(name), Some(parent), false);
            }
            _ => self.may_raise(Exceptions::MODULE_NOT_FOUND),
        }
        Value::Unknown
    }

    pub(super) fn top_level(&self, imported: Value) -> Value {
        let Some((import, resolution)) = self.statement() else { return Value::Unknown };
        let name = dotted::top_level(&import.module);
        let own = resolution.own.and_then(|_| self.dist.modules.find(name));
        match (own, imported, self.heap.find_symbol(name)) {
            (Some(id), ..) => Value::Module(id as u32),
            (_, Value::Stdlib(_), Some(name)) => Value::Stdlib(name),
            (_, Value::Outside(_), Some(name)) => Value::Outside(name),
            _ => Value::Unknown,
        }
    }

    fn lack_module(&mut self, name: &str, parent: Option<ModuleId>, is_taken: bool) {
        if let Some(parent) = parent {
            let child = self.heap.symbol(dotted::last(name).to_owned());
            let blamed = &mut self.modules[parent].missing_children;
            if blamed.len() < 64 && !blamed.contains(&child) {
                blamed.push(child);
            }
        }
        let target = Target::Missing { name: name.into(), parent };
        let doubt = self.provider_doubt(name, parent).or_else(|| self.hook_doubt(&target));
        let class = if is_taken { Exceptions::IMPORT } else { Exceptions::MODULE_NOT_FOUND };
        let cause = Cause::OwnModule { name: name.into(), parent, is_taken };
        self.throw(Thrown::new(class, cause).doubted(doubt), Envs::ALL);
    }

    pub(super) fn provider_doubt(&self, name: &str, parent: Option<ModuleId>) -> Option<Doubt> {
        may_be_built(self.dist, name, parent).then_some(Doubt::Provider)
    }

    fn import_third_party(&mut self, index: usize) {
        let need = &self.dependencies.needs[index];
        self.heap.symbol(dotted::top_level(&need.name));
        if self.is_in_own_try() && need.name.len() > need.subject.len() {
            // The handler is there for versions that lack this part.
            self.may_raise(Exceptions::MODULE_NOT_FOUND);
        } else if need.lacking != self.dist.targets {
            // An author who guards the import of a requirement knows that it can fail.
            self.may_enter_handlers(Exceptions::MODULE_NOT_FOUND, false);
        }
        if need.lacking.is_empty() {
            return;
        }
        if stdlib::is_host_module(dotted::top_level(&need.name)) {
            // The rest is for that host alone.
            self.may_raise(Exceptions::MODULE_NOT_FOUND);
            if self.unit.attempts.is_empty() {
                self.frame.sure = Envs::NONE;
            }
            return;
        }
        let doubt = self.hook_doubt(&Target::External(index));
        let doubt = doubt.or(need.may_be_provided.then_some(Doubt::Provider));
        let thrown = Thrown::new(Exceptions::MODULE_NOT_FOUND, Cause::ThirdParty(index));
        self.throw(thrown.doubted(doubt), Envs::plain(need.lacking));
    }

    fn import_stdlib(&mut self, name: &'d str, need: Option<usize>) {
        let top_level = dotted::top_level(name);
        self.heap.symbol(top_level);
        if let Some(need) = need {
            let supported = stdlib::module(top_level).unwrap_or(Targets::ALL);
            let backport = &self.dependencies.needs[need];
            let plain = backport.lacking - supported;
            let full = if backport.providers.is_empty() { plain } else { Targets::NONE };
            let cause = Cause::Stdlib { name: top_level.into(), supported, need: Some(need) };
            let thrown = Thrown::new(Exceptions::MODULE_NOT_FOUND, cause);
            let doubt = self.hook_doubt(&Target::Stdlib(Some(need)));
            self.throw(thrown.doubted(doubt), Envs { plain, full });
        }
        self.lack_in_stdlib(name, Exceptions::MODULE_NOT_FOUND);
        let elsewhere = !stdlib::platforms(top_level);
        if elsewhere.intersects(self.dist.targets) && self.dist.modules.find(top_level).is_none() {
            let thrown =
                Thrown::new(Exceptions::MODULE_NOT_FOUND, Cause::Platform(top_level.into()));
            self.throw(thrown.ending(), Envs::both(elsewhere));
        }
        if stdlib::is_optional(top_level) {
            self.may_lack_module();
        }
        // A private module may be for one platform, and a guarded submodule for one Python.
        let is_private = top_level.starts_with('_') && top_level != "__future__";
        if is_private || (self.is_in_own_try() && name != top_level) {
            self.may_raise(Exceptions::MODULE_NOT_FOUND);
        }
    }

    /// Throws where the standard library lacks a dotted name, and says whether the table has it.
    fn lack_in_stdlib(&mut self, name: &str, class: Exceptions) -> bool {
        let Some((name, supported)) = stdlib::restricted_name(name) else { return false };
        if !self.is_patched(name) {
            let present = stdlib::module(dotted::top_level(name)).unwrap_or(Targets::ALL);
            let cause = Cause::Stdlib { name: name.into(), supported, need: None };
            self.throw(Thrown::new(class, cause), Envs::both(present - supported));
        }
        true
    }

    pub(super) fn use_outside(&mut self, name: Symbol, imported: usize) {
        let on = self.frame.logged().certain.full;
        let class = if imported == 0 { Exceptions::ATTRIBUTE } else { Exceptions::IMPORT };
        if !on.is_empty()
            && !self.catchable().contains(class)
            && self.unit.seen_outside.insert(name)
        {
            let (at, name) = (self.moment(), self.heap.text(name).into());
            self.log.outside.push(OutsideUse { at, on, name, imported });
        }
    }

    /// `from module import name`.
    pub(super) fn take(&mut self, module: Value, name: Symbol) -> Value {
        match module {
            Value::Module(id) => self.take_own(id as usize, name),
            Value::Stdlib(module) => {
                let whole = self.dotted(module, name);
                let text = Name::from(self.heap.text(whole));
                let owner = self.heap.text(module);
                let is_unsure = stdlib::differs_by_platform(dotted::top_level(owner));
                let is_optional = stdlib::is_optional(dotted::top_level(owner));
                let is_blamed = stdlib::restricted_name(owner).is_some_and(|(_, has)| {
                    !has.contains(self.dist.targets & self.frame.flow.possible.full)
                });
                let is_listed = is_blamed || self.lack_in_stdlib(&text, Exceptions::IMPORT);
                if !is_listed && (is_unsure || (self.is_in_own_try() && !is_optional)) {
                    self.may_raise(Exceptions::IMPORT);
                }
                self.library_value(module, name, Value::Stdlib)
            }
            Value::Outside(module) => {
                let whole = self.dotted(module, name);
                self.use_outside(whole, self.heap.text(module).len());
                if self.is_in_own_try() {
                    self.may_lack_module();
                }
                self.library_value(module, name, Value::Outside)
            }
            _ => {
                self.may_raise(Exceptions::IMPORT);
                Value::Unknown
            }
        }
    }

    fn take_own(&mut self, id: ModuleId, name: Symbol) -> Value {
        if let Some((_, resolution)) = self.statement() {
            for target in &resolution.others {
                let Target::External(need) = *target else { continue };
                let whole = &self.dependencies.needs[need].name;
                if dotted::last(whole) == self.heap.text(name) {
                    self.import_third_party(need);
                    let symbol = self.heap.symbol(whole.as_str());
                    self.use_outside(symbol, dotted::parent(whole).map_or(0, str::len));
                    return Value::Outside(symbol);
                }
            }
        }
        let found = self.find_in_module(id, name, Access::Import);
        if let Some(lacking) = self.lacking(&found, name, Exceptions::IMPORT) {
            match self.missing_import(id, name) {
                Cause::OwnModule { name, parent, .. } => {
                    self.only(lacking, |executor| executor.lack_module(&name, parent, true));
                }
                cause => self.lack(Thrown::new(Exceptions::IMPORT, cause), lacking),
            }
        }
        found.value
    }

    /// What is wrong where `from` cannot take a name. A package that could have it only as a
    /// submodule lacks that module.
    pub(super) fn missing_import(&mut self, id: ModuleId, name: Symbol) -> Cause {
        let (module, cause) = (&self.dist.modules[id], self.missing_name(id, name, None));
        let mut imports = module.source.iter().flat_map(|source| &source.imports);
        let is_plain = module.is_package && !imports.any(Import::is_star);
        // `from . import name` in the package itself is what would have bound it.
        let is_own_import =
            module.is_package && id == self.unit.id && self.frame.function.is_none();
        let is_unbound = matches!(&cause, Cause::Name(it) if it.why == Absence::NeverDefined);
        let name = dotted::join(&module.name, self.heap.text(name));
        match is_own_import
            || (is_plain && is_unbound)
            || (module.is_package && may_be_built(self.dist, &name, Some(id)))
        {
            true => Cause::OwnModule { name: name.into(), parent: Some(id), is_taken: true },
            false => cause,
        }
    }

    /// The names in a module's `__all__`, each with where it is there, and whether there may be more.
    pub(super) fn exports(&self, id: ModuleId) -> Option<(Vec<(Symbol, Flow)>, bool)> {
        let binding = self.heap.binding(self.modules[id].scope?, "__all__")?;
        if binding.origin == Origin::Declared {
            return None;
        }
        let mut waiting = vec![(binding.value, self.heap[binding.bound])];
        let mut names = Vec::new();
        let mut has_more = !self.heap[binding.bound].certain.contains(self.modules[id].completes);
        while let Some((value, on)) = waiting.pop() {
            match value {
                Value::Either(id) => {
                    let either = self.heap[id];
                    waiting.extend([
                        (either.then, on.only(either.on)),
                        (either.otherwise, on.without(either.on)),
                    ]);
                }
                Value::Collection(id) => {
                    has_more |= self.heap[id].is_open;
                    for item in &self.heap[id].items {
                        match item.value {
                            Value::Text(name) => names.push((name, on & self.heap[item.on])),
                            _ => has_more = true,
                        }
                    }
                }
                _ => has_more = true,
            }
        }
        Some((names, has_more))
    }

    /// `from module import *`.
    pub(super) fn take_all(&mut self, module: Value) {
        let target = self.frame.scope;
        let (id, scope) = match module {
            Value::Module(id) if !self.is_out_of_fuel() => {
                (id as usize, self.modules[id as usize].scope)
            }
            _ => (0, None),
        };
        let Some(scope) = scope.filter(|_| self.modules[id].replaced_at.is_none()) else {
            return self.open(target);
        };
        let exports = self.exports(id);
        let is_listed = exports.as_ref().is_some_and(|(_, has_more)| !has_more);
        let is_lazy = exports.is_some() && self.heap.binding(scope, "__getattr__").is_some();
        if !is_listed && (self.heap[scope].opened_at.is_some() || is_lazy) {
            self.open(target);
        }
        let is_in_cycle = self.running_in_cycle_of(id).is_some();
        if !is_listed {
            let mut unfinished = self.modules[id].unfinished_stars.clone();
            if self.modules[id].progress == Progress::Running && id != self.frame.module {
                unfinished.push((id, self.tick()));
            } else if !unfinished.is_empty() {
                self.open(target);
                unfinished.clear();
            }
            self.modules[self.frame.module].unfinished_stars.extend(unfinished);
        }
        // A decorator may have added to `__all__` in a way that was not followed.
        let is_taken = |name: Symbol, binding: &Binding| match &exports {
            None => !self.heap.text(name).starts_with('_'),
            Some((_, has_more)) => *has_more || binding.origin == Origin::Decorated,
        };
        let taken =
            self.heap[scope].names.iter().filter(|(name, binding)| is_taken(**name, binding));
        let mut taken: Vec<(Symbol, Binding)> =
            taken.map(|(name, binding)| (*name, *binding)).collect();
        taken.retain(|(name, _)| self.heap.text(*name) != "__all__");
        self.steps += self.heap[scope].names.len();
        let is_guess = exports.is_some();
        for (name, binding) in taken {
            let is_new = !self.heap[target].names.contains_key(&name);
            if is_guess && is_listed && !is_new {
                continue;
            }
            let is_sure = !is_guess && binding.origin != Origin::Submodule;
            let bound = self.heap[binding.bound] & if is_sure { Flow::ALWAYS } else { Flow::MAYBE };
            let origin = match () {
                () if is_guess && is_listed => Origin::Unlisted,
                () if is_in_cycle && is_new && is_sure => Origin::StarredInCycle(id as u32),
                () => Origin::Starred(id as u32),
            };
            self.bind_starred(name, (binding.value, origin), bound);
        }
        for (name, on) in exports.map(|(names, _)| names).unwrap_or_default() {
            self.steps += 2;
            let value = self.under(on, |executor| executor.take_export(id, name));
            self.bind_starred(name, (value, Origin::Starred(id as u32)), on);
        }
    }

    fn bind_starred(&mut self, name: Symbol, (value, origin): (Value, Origin), on: Flow) {
        let (scope, flow) = (self.frame.scope, self.frame.flow & on);
        if !flow.is_never() {
            self.bind_under(scope, name, (value, origin), flow, self.frame.entry);
        }
    }

    fn take_export(&mut self, id: ModuleId, name: Symbol) -> Value {
        let found = self.find_in_module(id, name, Access::Import);
        if let Some(lacking) = self.lacking(&found, name, Exceptions::ATTRIBUTE) {
            let cause = self.missing_export(id, name);
            self.lack(Thrown::new(Exceptions::ATTRIBUTE, cause), lacking);
        }
        found.value
    }

    pub(super) fn missing_export(&mut self, id: ModuleId, name: Symbol) -> Cause {
        let mut cause = self.missing_name(id, name, None);
        if let Cause::Name(missing) = &mut cause {
            missing.is_exported = true;
        }
        cause
    }
}
