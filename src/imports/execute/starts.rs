//! What a user does: imports a module, runs a script, calls a function.

use rustc_hash::FxHashSet;

use super::arguments::Arguments;
use super::attributes::Access;
use super::modules::Progress;
use super::values::{FunctionId, Symbol, Value};
use super::{Executor, Frame, NO_PROGRAM};
use crate::dotted;
use crate::imports::failure::{Absence, Cause, Exceptions, MissingName, Misuse};
use crate::imports::flow::{Envs, Flow};
use crate::imports::log::{EntryFault, Failure, Moment, OutsideUse, Unit, Wanted};
use crate::imports::{Start, Taken, Target, absolute_name};
use crate::model::ModuleId;
use crate::python::program::Traits;
use crate::python::{Guard, Import, Name, Timing};
use crate::targets::{Python, Targets};

/// A helper that reads a file is short.
const STEPS_PER_SURVEYED_FUNCTION: usize = 600;

impl Executor<'_> {
    /// Runs something as a unit that has no code of its own.
    pub(super) fn outside_any_module<T>(
        &mut self,
        unit: Unit,
        run: impl FnOnce(&mut Self) -> T,
    ) -> (T, Envs) {
        let frame = Frame::new(0, &NO_PROGRAM, self.frame.scope, self.all);
        let (result, unit) = self.run_unit(unit, frame, run);
        (result, unit.raised.iter().fold(Envs::NONE, |all, raised| all | raised.on))
    }

    pub fn start(&mut self, start: &Start) {
        let unit = self.modules.len() + self.log.fails.len();
        let ((), fails) = self.outside_any_module(unit, |executor| {
            executor.load_with_parents(start.module);
            if let Some(entry) = start.entry.filter(|_| !executor.frame.flow.is_never()) {
                let fault = executor.load_entry_point(start, entry);
                executor.log.entry_faults.extend(fault.map(|fault| (entry, fault)));
            }
        });
        self.log.fails.push(fails);
    }

    fn load_entry_point(&mut self, start: &Start, entry: usize) -> Option<EntryFault> {
        let entry = &self.dist.entry_points[entry];
        let mut value = Value::Module(start.module as u32);
        for part in entry.target.as_ref()?.attribute.as_deref()?.split('.') {
            let name = self.heap.symbol(part);
            let found = match value {
                Value::Module(id) => self.find_in_module(id as usize, name, Access::Import),
                owner => self.find(owner, name),
            };
            let lacking = self.frame.flow.possible - found.has.possible;
            if !(if start.extras.is_empty() { lacking.plain } else { lacking.always() }).is_empty()
            {
                return self.absent_target(value, part);
            }
            value = self.narrowed(found.value);
        }
        let (function, arguments) = match value {
            _ if !entry.is_script() => return None,
            Value::Module(id) if self.modules[id as usize].replaced_at.is_none() => {
                return Some(EntryFault::Module(id as usize));
            }
            Value::None
            | Value::Bool(_)
            | Value::Int(_)
            | Value::Text(_)
            | Value::SomeText
            | Value::Constant
            | Value::Collection(_) => {
                return Some(EntryFault::Constant);
            }
            Value::Function(id) => (id, Arguments::default()),
            Value::Bound(id) if let (Value::Function(function), first) = self.heap[id] => {
                (function, Arguments::positional([first]))
            }
            Value::Class(_) => {
                self.call(value, Arguments::default(), None);
                return None;
            }
            _ => return None,
        };
        if let Some(Misuse::MissingArgument(name)) =
            self.mismatch(function, &arguments).filter(|_| !self.heap[function].is_altered)
        {
            return Some(EntryFault::RequiresArgument(name));
        }
        if self.heap[function].definition.traits.contains(Traits::ASYNC) {
            return Some(EntryFault::Async);
        }
        self.call(Value::Function(function), Arguments { is_question: true, ..arguments }, None);
        None
    }

    fn absent_target(&mut self, owner: Value, name: &str) -> Option<EntryFault> {
        let symbol = self.heap.find_symbol(name)?;
        let Cause::Name(MissingName { owner: called, .. }) = self.missing_attribute(owner, symbol)
        else {
            return None;
        };
        let scope = match owner {
            Value::Module(id) => self.modules[id as usize].scope,
            Value::Class(id) => Some(self.heap[id].scope),
            _ => None,
        };
        let names = scope.into_iter().flat_map(|scope| &self.heap[scope].names).take(1000);
        let functions = names
            .filter(|(_, it)| matches!(it.value, Value::Function(_) | Value::DecoratedFunction(_)));
        let mut functions: Vec<Name> =
            functions.take(200).map(|(name, _)| self.heap.text(*name).into()).collect();
        functions.sort_unstable();
        Some(EntryFault::Absent { owner: called, name: name.into(), functions })
    }

    /// Asks something of a module that has run, and leaves nothing in the log but the modules that
    /// had to run for it.
    pub(super) fn quietly<T: Default>(&mut self, ask: impl FnOnce(&mut Self) -> T) -> T {
        self.outside_any_module(Unit::MAX, |executor| executor.maybe(ask)).0
    }

    /// Where a module that has run lacks a name, whatever is installed.
    pub(super) fn lacks(&mut self, module: ModuleId, name: Symbol) -> Targets {
        let has = self
            .quietly(|executor| Some(executor.find_in_module(module, name, Access::Question).has));
        let possible = has.map_or(Envs::ALL, |has| has.possible);
        self.dist.targets - possible.plain - possible.full - Targets::python(Python::TWO)
    }

    fn log_failure(
        &mut self,
        unit: Unit,
        place: (ModuleId, u32),
        (class, cause): (Exceptions, Cause),
        on: Targets,
    ) {
        let (stack, on) =
            (self.log.push_frame(place.0, place.1, None), Flow::exactly(Envs::both(on)));
        self.log.failures.push(Failure {
            cause,
            class,
            unit,
            stack,
            on,
            doubt: None,
            is_reworded: false,
        });
    }

    /// `from module import *` needs all that `__all__` lists.
    pub fn check_exports(&mut self, start: usize, module: ModuleId) {
        let Some((names, _)) = self.exports(module) else { return };
        for (name, listed) in names {
            let on = self.lacks(module, name) & listed.certain.always();
            if !on.is_empty() {
                let text = self.heap.text(name);
                let mut literals = self.program_of(module).literals();
                let line = literals.find(|(it, _)| *it == text).map(|(_, line)| line);
                self.steps += self.program_of(module).code.len() / 8;
                let cause = self.missing_export(module, name);
                self.log_failure(
                    self.modules.len() + start,
                    (module, line.unwrap_or(1)),
                    (Exceptions::ATTRIBUTE, cause),
                    on,
                );
                if self.is_out_of_fuel() {
                    return;
                }
            }
        }
    }

    /// Once every module has run, says when each name that was wanted early came to be.
    pub fn finish_ordered_uses(&mut self) {
        for mut used in std::mem::take(&mut self.log.ordered) {
            let name = self.heap.symbol(used.name.to_string());
            if used.wants == Wanted::Name(None) {
                used.wants = Wanted::Name(self.bound_at(used.owner, name));
                let on = used.on & self.lacks(used.owner, name);
                let was_deleted = self.modules[used.owner]
                    .scope
                    .is_some_and(|it| self.heap[it].names.contains_key(&name));
                if !on.is_empty() && !was_deleted {
                    let cause = match used.class {
                        Exceptions::IMPORT => self.missing_import(used.owner, name),
                        _ => self.missing_name(used.owner, name, None),
                    };
                    let (unit, stack, on) =
                        (used.at.unit as usize, used.at.stack, Flow::exactly(Envs::both(on)));
                    let doubt = match &cause {
                        Cause::OwnModule { name, parent, .. } => self.provider_doubt(name, *parent),
                        _ => None,
                    };
                    self.log.failures.push(Failure {
                        cause,
                        class: used.class,
                        unit,
                        stack,
                        on,
                        doubt,
                        is_reworded: false,
                    });
                }
            }
            if !matches!(used.wants, Wanted::Name(None | Some(0))) {
                self.log.ordered.push(used);
            }
        }
    }

    /// What `from module import name` would give, in code that may never have run.
    pub fn taken(&mut self, module: ModuleId, name: &str) -> Taken {
        let symbol =
            self.heap.find_symbol(name).unwrap_or_else(|| self.heap.symbol(name.to_owned()));
        let binding =
            self.modules[module].scope.and_then(|scope| self.heap[scope].names.get(&symbol));
        let is_defined = binding.is_some_and(|it| it.value.blurred() != Value::Unknown);
        match self.child(module, symbol) {
            Some(child) if !is_defined => Taken::Submodule(child),
            _ if binding.is_some() || self.modules[module].progress != Progress::Done => {
                Taken::Name
            }
            _ if self.lacks(module, symbol).is_empty() => Taken::Name,
            _ => match self.missing_import(module, symbol) {
                Cause::OwnModule { .. } => Taken::NoModule,
                _ => Taken::NoName,
            },
        }
    }

    /// The names that a star import takes from a package for certain.
    pub fn exported(&self, module: ModuleId) -> Vec<Name> {
        let names = self.exports(module).map(|(names, _)| names).unwrap_or_default();
        names.into_iter().map(|(name, _)| self.heap.text(name).into()).collect()
    }

    /// Logs the names that imports which did not run for certain would not find.
    pub fn check_other_imports(&mut self, importer: ModuleId) {
        let Some(source) = &self.dist.modules[importer].source else { return };
        for (import, resolution) in source.imports.iter().zip(self.resolutions.of(importer)) {
            let (when, own) = (import.when, resolution.own.filter(|_| resolution.is_exact));
            let may_run = when.guard == Guard::None
                && when.timing != Timing::Typing
                && when.certain().is_empty();
            if may_run
                && resolution.others.iter().any(|it| matches!(it, Target::External(_)))
                && !resolution.is_exact
            {
                self.log_outside(importer, import);
            }
            let Some(module) = own.filter(|_| may_run && !import.is_star()) else { continue };
            for name in &import.names {
                if self.taken(module, name) != Taken::NoName {
                    continue;
                }
                let name = self.heap.symbol(name.as_str());
                let on = self.lacks(module, name) & when.holds.possible;
                let cause = self.missing_name(module, name, None);
                if !on.is_empty()
                    && !matches!(&cause, Cause::Name(it) if matches!(it.why, Absence::Skipped(_)))
                {
                    self.log_failure(
                        Unit::MAX,
                        (importer, import.site.line),
                        (Exceptions::IMPORT, cause),
                        on,
                    );
                }
            }
        }
    }

    fn log_outside(&mut self, importer: ModuleId, import: &Import) {
        let Some(module) = absolute_name(&self.dist.modules[importer], import) else { return };
        let stack = self.log.push_frame(importer, import.site.line, None);
        let at = Moment { unit: u32::MAX, clock: 0, stack, catches: Exceptions::empty() };
        let (on, imported) = (import.when.holds.possible & self.dist.targets, module.len());
        let taken = import.names.iter().filter(|_| !import.is_star());
        for name in
            [module.to_string()].into_iter().chain(taken.map(|it| dotted::join(&module, it)))
        {
            self.log.outside.push(OutsideUse { at, on, name: name.into(), imported });
        }
    }

    /// Calls each function that names a file with unknown arguments, for the files that it reads
    /// whatever they are. Gives each failure with the name of the function.
    pub fn survey_files(&mut self) -> Vec<(Name, Failure)> {
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        for id in self.heap.function_ids() {
            let function = &self.heap[id];
            let traits = function.definition.traits;
            if traits.contains(Traits::NAMES_FILES)
                && function.closure.is_none()
                && self.dist.is_runtime(function.module)
                && seen.insert((function.module, function.definition.code.start))
                && !self.is_out_of_fuel()
            {
                let before = self.log.failures.len();
                self.outside_any_module(Unit::MAX - 1, |executor| executor.call_with_unknowns(id));
                let failures = self.log.failures.split_off(before);
                let (own, others): (Vec<_>, _) =
                    failures.into_iter().partition(|it| it.unit == Unit::MAX - 1);
                self.log.failures.extend::<Vec<_>>(others);
                let reads = own
                    .into_iter()
                    .filter(|it| matches!(it.cause, Cause::File(_)) && !it.is_reworded);
                found.extend(reads.map(|failure| (self.function_name(id), failure)));
            }
        }
        let is_certain = self.certain_reads();
        found.retain(|(_, failure)| is_certain(failure));
        self.log.failures.retain(is_certain);
        found
    }

    fn call_with_unknowns(&mut self, id: FunctionId) {
        self.unit.allowance = STEPS_PER_SURVEYED_FUNCTION;
        let program = self.program_of(self.heap[id].module);
        let first = program.parameters_of(self.heap[id].definition).first();
        let receiver = match (self.heap[id].class, first.map(|it| program.string(it.name))) {
            (Some(class), Some("self")) => Some(self.new_instance(class)),
            (Some(class), Some("cls")) => Some(Value::Class(class)),
            _ => None,
        };
        self.run_function(
            id,
            Arguments { positional: receiver.into_iter().collect(), ..Arguments::unknown() },
        );
    }

    /// The literal `__version__` of a module that has run, with its line.
    pub fn version_of(&mut self, module: ModuleId) -> Option<(Name, u32)> {
        let binding = *self.heap.binding(self.modules[module].scope?, "__version__")?;
        let Value::Text(version) = binding.value else { return None };
        let name = self.heap.symbol("__version__");
        let line = self.first_store(module, name).map_or(1, |(_, line)| line);
        Some((self.heap.text(version).into(), line))
    }
}
