//! `sys.modules`: running a module once, and what importing it again then means.

use super::absence::Stores;
use super::exceptions::{Raised, Thrown};
use super::values::{Binding, Birth, FlowId, Origin, ScopeId, ScopeKind, Symbol, Value};
use super::{Executor, Frame};
use crate::dotted;
use crate::imports::Target;
use crate::imports::failure::{Cause, Exceptions};
use crate::imports::flow::Envs;
use crate::imports::hooks::could_explain;
use crate::imports::log::{Doubt, Load};
use crate::model::{Form, ModuleId};
use crate::python::{Source, UseKind};
use crate::targets::{Python, Targets};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    NotStarted,
    Running,
    Done,
}

#[derive(Default)]
pub struct ModuleState {
    pub progress: Progress,
    pub scope: Option<ScopeId>,
    /// The heap's symbol for each string of its program.
    pub symbols: Vec<Option<Symbol>>,
    /// Since when importers may get another object in its place.
    pub replaced_at: Option<u32>,
    /// Where it runs to its end.
    pub completes: Envs,
    /// Modules that were still running when it took all their names, and when that was.
    pub unfinished_stars: Vec<(ModuleId, u32)>,
    /// The line and the need of each import that a handler of its own caught.
    pub failed_imports: Vec<(u32, usize)>,
    /// Submodules that are not shipped, and that an import has been blamed for.
    pub missing_children: Vec<Symbol>,
    pub stores: Option<Stores>,
    pub raised: Vec<Raised>,
    may_raise: Exceptions,
    may_lack_module: bool,
    hooks: u64,
    /// How deep in the stack it runs, and the outermost module that it met still running.
    depth: usize,
    waits_on: Option<ModuleId>,
    /// The last unit to import it for certain, under no handler.
    pub settled_in: Option<usize>,
    /// The unit that made it run.
    pub first_importer: usize,
}

impl ModuleState {
    pub fn has_hooks(&self) -> bool {
        self.hooks != 0
    }
}

impl<'d> Executor<'d> {
    /// Imports a module, and first the packages above it.
    pub(super) fn load_with_parents(&mut self, id: ModuleId) {
        let mut lineage: Vec<ModuleId> = self.dist.modules.lineage(id).collect();
        while let Some(module) = lineage.pop().filter(|_| !self.frame.flow.is_never()) {
            self.load(module);
        }
    }

    /// Whether a module is the running one or a package above it, and so has been started.
    pub(super) fn encloses_unit(&self, id: ModuleId) -> bool {
        self.unit.id < self.modules.len()
            && self.dist.modules.lineage(self.unit.id).any(|it| it == id)
    }

    pub(super) fn load(&mut self, id: ModuleId) {
        if self.modules[id].settled_in == Some(self.unit.id) || self.encloses_unit(id) {
            return;
        }
        let (at, on) = (self.moment(), self.frame.logged());
        let load = self.log.loads.len();
        self.log.loads.push(Load { at, module: id, on });
        if self.modules[id].progress == Progress::NotStarted {
            self.effects += 1;
            self.run_module(id);
        }
        if let Some(running) = self.running_in_cycle_of(id) {
            let candidates = [self.unit.waits_on, Some(running)].into_iter().flatten();
            self.unit.waits_on = candidates.min_by_key(|&module| self.modules[module].depth);
        }
        self.add_hooks(self.modules[id].hooks);
        let before = self.frame.flow.possible;
        self.raise_from(id);
        // What follows an exception that is caught here is never met by this way in.
        let caught =
            if at.catches.is_empty() { Envs::NONE } else { before - self.frame.flow.possible };
        self.log.loads[load].on.certain = on.certain - caught;
        if at.catches.is_empty() && on.certain.contains(self.all) {
            self.modules[id].settled_in = Some(self.unit.id);
        }
    }

    fn raise_from(&mut self, id: ModuleId) {
        let may_raise = self.modules[id].may_raise;
        if may_raise.contains(Exceptions::OTHER) {
            self.may_enter_handlers(Exceptions::all(), false);
        }
        for index in 0..self.modules[id].raised.len() {
            let Raised { thrown, on } = self.modules[id].raised[index].clone();
            self.throw(thrown, on);
        }
        self.may_raise(may_raise);
        if self.modules[id].may_lack_module {
            self.may_lack_module();
        }
    }

    /// The module that is still running and that `id` is in a cycle with, or is.
    pub(super) fn running_in_cycle_of(&mut self, id: ModuleId) -> Option<ModuleId> {
        let mut module = Some(id);
        while let Some(done) = module.filter(|&it| self.modules[it].progress != Progress::Running) {
            module = self.modules[done].waits_on;
        }
        // The next search goes straight there.
        let mut step = Some(id);
        while let Some(done) = step.filter(|_| step != module) {
            step = std::mem::replace(&mut self.modules[done].waits_on, module);
        }
        module
    }

    fn run_module(&mut self, id: ModuleId) {
        let module = &self.dist.modules[id];
        let born = Birth { unit: id as u32, statement: 0 };
        let scope = self.heap.scope(ScopeKind::Module(id as u32), None, born);
        let state = &mut self.modules[id];
        (state.progress, state.scope) = (Progress::Running, Some(scope));
        (state.depth, state.first_importer) = (self.callers.len(), self.unit.id);
        let frame = Frame::new(id, self.program_of(id), scope, self.all);
        let (completes, unit) = self.run_unit(id, frame, |executor| {
            match &module.source {
                Some(source) => executor.run_source(source),
                None if module.form == Form::Folder => {}
                None => {
                    if module.form == Form::Source && module.member.is_some() {
                        executor.unread.push(id);
                    }
                    executor.has_unseen_imports = true;
                    executor.open(scope);
                    executor.may_lack_module();
                }
            }
            executor.frame.flow.possible
        });
        let state = &mut self.modules[id];
        (state.progress, state.completes) = (Progress::Done, completes);
        (state.raised, state.may_raise) = (unit.raised, unit.may_raise);
        state.may_lack_module = unit.may_lack_module;
        state.waits_on = unit.waits_on.filter(|&other| other != id);
        self.bind_in_parent(id);
    }

    fn run_source(&mut self, source: &'d Source) {
        let id = self.frame.module;
        if let Some(unparsed) = &source.unparsed {
            self.open(self.frame.scope);
            self.frame.line = unparsed.place.as_ref().map_or(0, |(line, _)| *line);
            let python_3 = Envs::both(!Targets::python(Python::TWO));
            return self.throw(Thrown::new(Exceptions::SYNTAX, Cause::Unparsed(id)), python_3);
        }
        // No condition guards syntax: the whole file is compiled first.
        for (index, used) in source.version_specific.iter().enumerate() {
            if used.kind == UseKind::Syntax {
                self.frame.line = used.site.line;
                self.reach_version_specific(index);
            }
        }
        self.run_block(0..source.program.module_end);
    }

    fn bind_in_parent(&mut self, id: ModuleId) {
        let module = &self.dist.modules[id];
        let Some(parent) = module.parent else { return };
        let Some(scope) = self.modules[parent].scope else { return };
        let name = self.heap.symbol(dotted::last(&module.name));
        let value = Value::Module(id as u32);
        let binding = match self.heap[scope].names.get(&name) {
            Some(&old) if old.value == value => old,
            // Which of the two it is depends on who imported what first.
            Some(&old) if old.origin != Origin::Declared => {
                Binding { value: old.value.blurred(), ..old }
            }
            _ => Binding { value, bound: FlowId::ALWAYS, clock: 0, origin: Origin::Submodule },
        };
        self.heap[scope].names.insert(name, binding);
    }

    pub(super) fn open_module(&mut self, id: ModuleId) {
        self.modules[id].scope.into_iter().for_each(|scope| self.open(scope));
    }

    pub(super) fn replace_module(&mut self, id: ModuleId) {
        self.effects += usize::from(self.modules[id].replaced_at.is_none());
        self.modules[id].replaced_at.get_or_insert(self.clock);
        self.has_unseen_imports = true;
    }

    pub(super) fn reach_version_specific(&mut self, index: usize) {
        let module = self.frame.module;
        let Some(source) = &self.dist.modules[module].source else { return };
        let used = &source.version_specific[index];
        if !Envs::both(used.fails_on).intersects(self.frame.flow.possible)
            || self.is_patched(&used.what)
        {
            return;
        }
        let class = match used.kind {
            UseKind::Syntax => Exceptions::SYNTAX,
            UseKind::Name if used.what.contains('.') => Exceptions::ATTRIBUTE,
            UseKind::Name => Exceptions::NAME,
            UseKind::Annotation | UseKind::Expression | UseKind::Keyword => Exceptions::TYPE,
        };
        self.throw(
            Thrown::new(class, Cause::VersionSpecific(module, index)),
            Envs::both(used.fails_on),
        );
    }

    /// Whether the distribution assigns this name of the standard library, as a polyfill does.
    pub(super) fn is_patched(&self, name: &str) -> bool {
        self.resolutions.patched.contains(name)
    }

    pub(super) fn reach_hook(&mut self, index: usize) {
        let hook = (self.frame.module, index);
        // A namespace's `__init__.py` finds other portions, which must still be required.
        if self.dist.is_namespace(hook.0) {
            return;
        }
        let known = self.hooks.iter().take(64).position(|&it| it == hook);
        let place = known.unwrap_or_else(|| {
            self.effects += usize::from(self.hooks.len() < 64);
            self.hooks.push(hook);
            self.hooks.len() - 1
        });
        self.add_hooks(1 << place.min(63));
    }

    /// A module hands its importers the hooks that it ran, and not those that it came under.
    fn add_hooks(&mut self, hooks: u64) {
        self.unit.hooks |= hooks;
        self.modules.get_mut(self.unit.id).into_iter().for_each(|module| module.hooks |= hooks);
    }

    /// Whether a hook that has run could supply what an import lacks.
    pub(super) fn hook_doubt(&self, target: &Target) -> Option<Doubt> {
        let has_run = |place: usize| self.unit.hooks & (1 << place.min(63)) != 0;
        let mut hooks =
            self.hooks.iter().take(256).enumerate().filter(|(place, _)| has_run(*place));
        let explains = |(_, &(owner, index)): (usize, &(ModuleId, usize))| {
            let source = self.dist.modules[owner].source.as_ref();
            let hook = source.map(|source| &source.hooks[index]);
            hook.is_some_and(|hook| {
                could_explain(self.dist, self.dependencies, self.resolutions, (owner, hook), target)
            })
        };
        hooks.any(explains).then_some(Doubt::Hook)
    }
}

impl Value {
    /// Unknown, but for what it was defined as.
    pub(super) fn blurred(self) -> Self {
        match self {
            Self::Function(id) | Self::DecoratedFunction(id) => Self::DecoratedFunction(id),
            Self::Class(id) | Self::DecoratedClass(id) => Self::DecoratedClass(id),
            _ => Self::Unknown,
        }
    }
}
