//! A name is not there: whether that is certain, and why.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Executor;
use super::exceptions::Thrown;
use super::modules::Progress;
use super::values::{Symbol, Value};
use crate::imports::failure::{Absence, Cause, Exceptions, MissingName};
use crate::imports::flow::Envs;
use crate::imports::log::{OrderedUse, Wanted};
use crate::model::{Distribution, ModuleId};
use crate::python::Name;
use crate::targets::{Python, Targets};

/// What any code of the distribution assigns, followed or not.
pub struct Mentions<'d> {
    /// With the number of places.
    attributes: FxHashMap<&'d str, usize>,
    /// With the last name of the owner.
    owned: FxHashSet<(&'d str, &'d str)>,
    installs_gettext: bool,
}

impl<'d> Mentions<'d> {
    fn of(dist: &'d Distribution) -> Self {
        let programs = || dist.runtime_sources().map(|source| &source.program);
        let (mut attributes, mut owned) = (FxHashMap::default(), FxHashSet::default());
        for (owner, name) in programs().flat_map(|program| program.assigned_attributes()) {
            *attributes.entry(name).or_default() += 1;
            owned.extend(owner.filter(|&owner| owner != "self").map(|owner| (owner, name)));
        }
        let installs_gettext =
            programs().any(|it| it.mentions("gettext") && it.mentions("install"));
        Self { attributes, owned, installs_gettext }
    }
}

/// Where a module binds each name: the first place in its program, and the line.
pub type Stores = FxHashMap<Symbol, (usize, u32)>;

impl<'d> Executor<'d> {
    fn mentions(&mut self) -> &Mentions<'d> {
        self.mentions.get_or_insert_with(|| Mentions::of(self.dist))
    }

    /// Whether some code sets an attribute of this name: on anything, or on what is called `owner`.
    pub(super) fn is_assigned_somewhere(&mut self, owners: Option<&[&str]>, name: Symbol) -> bool {
        let name = Name::from(self.heap.text(name));
        let mentions = self.mentions();
        match owners {
            Some(owners) => owners.iter().any(|&owner| mentions.owned.contains(&(owner, &name))),
            None => mentions.attributes.contains_key(name.as_str()),
        }
    }

    /// Whether one place alone sets an attribute of this name, so that no call can change it.
    pub(super) fn is_assigned_once(&mut self, name: Symbol) -> bool {
        let name = Name::from(self.heap.text(name));
        self.mentions().attributes.get(name.as_str()) == Some(&1)
    }

    fn may_be_a_builtin(&mut self, name: Symbol) -> bool {
        let is_translation =
            matches!(self.heap.text(name), "_" | "gettext" | "ngettext" | "pgettext");
        [None, Some(name)].iter().any(|added| self.added_builtins.contains(added))
            || self.is_assigned_somewhere(Some(&["builtins", "__builtin__", "__builtins__"]), name)
            || (is_translation && self.mentions().installs_gettext)
    }

    /// The running code uses a global that its module lacks in some environments.
    pub(super) fn lack_global(&mut self, name: Symbol, lacking: Envs, at: usize) {
        let module = self.frame.module;
        let is_only_possible = !self.frame.absolute().certain.intersects(lacking);
        if (is_only_possible && self.unit.attempts.is_empty())
            || self.may_be_a_builtin(name)
            || self.may_be_assigned_from_outside(module, name)
        {
            return self.may_raise(Exceptions::NAME);
        }
        match self.modules[module].unfinished_stars[..] {
            [] if module != self.unit.id && self.modules[module].progress == Progress::Running => {
                self.use_in_order(module, name, Wanted::Name(None), Exceptions::NAME);
                self.may_raise(Exceptions::NAME);
            }
            [] => {
                let at = Some(at).filter(|_| module == self.unit.id);
                let cause = self.missing_name(module, name, at);
                self.lack(Thrown::new(Exceptions::NAME, cause), lacking);
            }
            [(from, clock)] => {
                self.use_starred(from, name, clock);
                self.may_raise(Exceptions::NAME);
            }
            _ => self.may_raise(Exceptions::NAME),
        }
    }

    pub(super) fn may_be_assigned_from_outside(&mut self, module: ModuleId, name: Symbol) -> bool {
        let called = crate::dotted::last(&self.dist.modules[module].name);
        self.is_assigned_somewhere(Some(&[called, "module", "mod"]), name)
    }

    /// Throws for a name or an argument that is not there. Python 2's builtins are not known.
    pub(super) fn lack(&mut self, thrown: Thrown, lacking: Envs) {
        let python_2 = Envs::both(Targets::python(Python::TWO));
        if lacking.intersects(python_2 & self.frame.flow.possible) {
            self.only(python_2, |executor| executor.may_raise(thrown.class));
        }
        self.throw(thrown, lacking - python_2);
    }

    /// `None` where an import has failed is the usual stand-in for an optional module.
    pub(super) fn misuse_none(&mut self, called: Option<Symbol>, class: Exceptions) -> Value {
        let here = self.frame.flow.possible;
        match called.filter(|_| here.full.is_empty()) {
            Some(name) => {
                let module = self.frame.module;
                let why = Absence::FailedImport(self.failed_import_before(module, name));
                let (owner, name) = (self.dist.modules[module].name.clone(), self.heap.text(name));
                let missing = MissingName { owner, name: name.into(), why, is_exported: false };
                self.lack(Thrown::new(class, Cause::Name(missing)), here);
            }
            None => self.may_raise(class),
        }
        Value::Unknown
    }

    pub(super) fn first_store(&mut self, module: ModuleId, name: Symbol) -> Option<(usize, u32)> {
        if self.modules[module].stores.is_none() {
            let (program, mut stores) = (self.program_of(module), Stores::default());
            for (index, at, line) in program.stores(0..program.module_end) {
                stores.entry(self.symbol_in(module, program, index)).or_insert((at, line));
            }
            self.modules[module].stores = Some(stores);
        }
        self.modules[module].stores.as_ref()?.get(&name).copied()
    }

    /// The need whose failed import is the last before a name's definition.
    fn failed_import_before(&mut self, module: ModuleId, name: Symbol) -> Option<usize> {
        let (_, line) = self.first_store(module, name)?;
        let failed = &self.modules[module].failed_imports;
        failed.iter().rfind(|(at, _)| *at <= line).or(failed.first()).map(|(_, need)| *need)
    }

    /// `at` is how far the module's own code has got, if it is what wants the name.
    pub(super) fn missing_name(
        &mut self,
        module: ModuleId,
        name: Symbol,
        at: Option<usize>,
    ) -> Cause {
        let program = self.program_of(module);
        let text = Name::from(self.heap.text(name));
        let binding = self.modules[module].scope.and_then(|it| self.heap[it].names.get(&name));
        let bound = binding.map_or(Envs::NONE, |binding| self.heap[binding.bound].possible);
        let why = match self.first_store(module, name) {
            _ if !(bound.full - bound.plain).is_empty() => {
                Absence::FailedImport(self.failed_import_before(module, name))
            }
            _ if program.typing_only.iter().any(|&it| program.string(it) == text) => {
                Absence::TypingOnly
            }
            Some((place, line)) if at.is_some_and(|at| at <= place) => Absence::Later(line),
            Some((_, line)) => Absence::Skipped(line),
            None => Absence::NeverDefined,
        };
        let owner = self.dist.modules[module].name.clone();
        Cause::Name(MissingName { owner, name: text, why, is_exported: false })
    }

    /// When a module first had a name, by any means.
    pub(super) fn bound_at(&self, module: ModuleId, name: Symbol) -> Option<u32> {
        let id = self.modules[module].scope?;
        let (scope, fallback) = (&self.heap[id], self.heap.binding(id, "__getattr__"));
        let own =
            scope.names.get(&name).filter(|it| self.heap[it.bound].possible.intersects(self.all));
        let clocks = [own, fallback].into_iter().flatten().map(|binding| binding.clock);
        clocks.chain(scope.opened_at).chain(self.modules[module].replaced_at).min()
    }

    /// Logs a use that some order of imports may break, and gives its place in the log.
    pub(super) fn use_in_order(
        &mut self,
        owner: ModuleId,
        name: Symbol,
        wants: Wanted,
        class: Exceptions,
    ) -> Option<usize> {
        let on = self.frame.logged().incurable() - Targets::python(Python::TWO);
        let class = if self.is_in_module_getattr() { class | Exceptions::IMPORT } else { class };
        if on.is_empty() || wants == Wanted::Name(Some(0)) || self.catchable().intersects(class) {
            return None;
        }
        let (at, name) = (self.moment(), self.heap.text(name).into());
        self.log.ordered.push(OrderedUse { at, on, class, owner, name, wants });
        Some(self.log.ordered.len() - 1)
    }
}
