//! Runs the programs of a distribution as Python would import them, on every target at once.
//!
//! No real code runs. Whatever cannot be told is [`Value::Unknown`]; an unknown condition takes both
//! ways, and only what happens for certain is a failure. Each module runs once, whoever imports it:
//! what depends on the importer is written to the [`Log`], and decided from there.

mod absence;
mod arguments;
mod attributes;
mod builtins;
mod calls;
mod class_info;
mod classes;
mod collections;
mod control;
mod exceptions;
mod files;
mod inspector;
mod instances;
mod library;
mod members;
mod merge;
mod modules;
mod names;
mod operators;
mod side_effects;
mod starts;
mod statements;
mod step;
mod strings;
mod subscripts;
mod values;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use self::absence::Mentions;
pub use self::class_info::{ClassInfo, ClassMember};
use self::exceptions::{Attempt, Handled, Raised};
pub use self::inspector::{
    Definition, Entry, Inspector, ModuleNames, Parameter, Presence, Provenance, Signature,
};
use self::modules::ModuleState;
pub use self::side_effects::{EffectKind, SideEffect};
use self::step::Operand;
pub use self::values::ClassId;
use self::values::{Birth, CollectionId, FunctionId, Heap, ScopeId, ScopeKind, Symbol, Value};
use super::failure::Exceptions;
use super::flow::{Envs, Flow};
use super::log::{Log, Moment, Stack, Unit};
use super::{Dependencies, Resolutions};
use crate::model::{Distribution, ModuleId};
use crate::python::program::{Index, Program};

/// The steps that any distribution may take, and the steps for each operation of its programs.
const BASE_FUEL: usize = 4_000_000;
const FUEL_PER_OPERATION: usize = 8;
const STEPS_PER_STATEMENT: usize = 40_000;

static NO_PROGRAM: LazyLock<Program> = LazyLock::new(Program::default);

pub struct Executor<'d> {
    dist: &'d Distribution,
    resolutions: &'d Resolutions,
    dependencies: &'d Dependencies,
    /// Every environment that the distribution supports.
    all: Envs,
    heap: Heap<'d>,
    modules: Vec<ModuleState>,
    stack: Vec<Operand>,
    frame: Frame<'d>,
    callers: Vec<Frame<'d>>,
    unit: UnitState,
    pub log: Log,

    /// Orders bindings and imports.
    clock: u32,
    steps: usize,
    fuel: usize,
    /// Counts changes that outlive a call. A function that makes none is soon not followed.
    effects: usize,
    /// The steps that each definition has taken, less what its effects have earned it.
    spent: FxHashMap<(ModuleId, u32), usize>,
    /// Each hook that has run, as its module and its place there.
    hooks: Vec<(ModuleId, usize)>,
    /// Some module may have been imported that the executor cannot name.
    has_unseen_imports: bool,
    /// Names that were put into `builtins`, or `None` among them if they cannot be told.
    added_builtins: FxHashSet<Option<Symbol>>,
    builtins: FxHashMap<Symbol, Option<Value>>,
    dotted: FxHashMap<(Symbol, Symbol), Symbol>,
    /// Paths that the code tests for, or may write.
    uncertain_paths: FxHashSet<Symbol>,
    mentions: Option<Mentions<'d>>,
    /// Modules that ran with no source to run, since it had not been read.
    pub unread: Vec<ModuleId>,
    /// Kept only where they are asked for.
    side_effects: Option<BTreeSet<SideEffect>>,
}

/// A module, class body or call that is running.
struct Frame<'d> {
    module: ModuleId,
    program: &'d Program,
    line: u32,
    scope: ScopeId,
    /// `scope`, but for any comprehension.
    home: ScopeId,
    globals: ScopeId,
    function: Option<FunctionId>,
    class: Option<ClassId>,
    first_argument: Value,
    /// Its latest import statement.
    import: usize,
    collector: Option<CollectionId>,

    /// Where the present operation is reached, given that the frame is.
    flow: Flow,
    /// Where the frame may be reached, and where its unit certainly reaches it.
    entry: Envs,
    sure: Envs,
    /// Where it may have been left by `return`, by `break`, by `continue`, or for a handler.
    returned: Envs,
    broke: Envs,
    continued: Envs,
    cut: Envs,
    /// A function that may have raised on purpose may have done so for want of an extra.
    may_have_raised: bool,
    result: Value,
}

/// What belongs to the running module or start, and not to those that import it.
#[derive(Default)]
struct UnitState {
    id: Unit,
    /// Its first frame's place in `callers`.
    base: usize,
    attempts: Vec<Attempt>,
    handling: Vec<Handled>,
    raised: Vec<Raised>,
    may_raise: Exceptions,
    may_lack_module: bool,
    /// Bits for places in [`Executor::hooks`]; the last stands for all that follow.
    hooks: u64,
    /// The outermost module that was still running when this imported it.
    waits_on: Option<ModuleId>,
    /// The step at which its present top-level statement began.
    statement: usize,
    /// No more calls are followed once that statement has taken so many steps.
    allowance: usize,
    seen_outside: FxHashSet<Symbol>,
    seen_failures: FxHashSet<(super::failure::Cause, crate::targets::Targets)>,
}

impl<'d> Frame<'d> {
    fn new(module: ModuleId, program: &'d Program, scope: ScopeId, entry: Envs) -> Self {
        Self {
            module,
            program,
            line: 0,
            scope,
            home: scope,
            globals: scope,
            function: None,
            class: None,
            first_argument: Value::Unknown,
            import: 0,
            collector: None,
            flow: Flow::exactly(entry),
            entry,
            sure: entry,
            returned: Envs::NONE,
            broke: Envs::NONE,
            continued: Envs::NONE,
            cut: Envs::NONE,
            may_have_raised: false,
            result: Value::Unknown,
        }
    }

    /// Where the present operation is reached, given that the unit is.
    fn absolute(&self) -> Flow {
        Flow { certain: self.flow.certain & self.sure, possible: self.flow.possible }
    }

    /// As the log has it.
    fn logged(&self) -> Flow {
        let mut flow = self.absolute();
        if self.may_have_raised {
            flow.certain = flow.certain - Envs::plain(flow.certain.plain);
        }
        flow
    }

    /// Goes on from several ways that parted at `before`.
    fn rejoin(&mut self, before: Flow, possible: Envs) {
        let left = self.returned | self.broke | self.continued | self.cut;
        self.flow = Flow { certain: (before.certain & possible) - left, possible };
    }
}

impl<'d> Executor<'d> {
    pub fn new(
        dist: &'d Distribution,
        resolutions: &'d Resolutions,
        dependencies: &'d Dependencies,
    ) -> Self {
        let sources = dist.modules.iter().filter_map(|module| module.source.as_ref());
        let size: usize = sources.map(|source| source.program.code.len()).sum();
        let (all, mut heap) = (Envs::both(dist.targets), Heap::new());
        let nowhere = heap.scope(ScopeKind::Class, None, Birth { unit: u32::MAX, statement: 0 });
        Self {
            dist,
            resolutions,
            dependencies,
            all,
            heap,
            modules: dist.modules.iter().map(|_| ModuleState::default()).collect(),
            stack: Vec::new(),
            frame: Frame::new(0, &NO_PROGRAM, nowhere, all),
            callers: Vec::new(),
            unit: UnitState { id: Unit::MAX, ..UnitState::default() },
            log: Log::default(),
            clock: 1,
            steps: 0,
            fuel: BASE_FUEL + FUEL_PER_OPERATION * size,
            effects: 0,
            spent: FxHashMap::default(),
            hooks: Vec::new(),
            has_unseen_imports: false,
            added_builtins: FxHashSet::default(),
            builtins: FxHashMap::default(),
            dotted: FxHashMap::default(),
            uncertain_paths: FxHashSet::default(),
            mentions: None,
            unread: Vec::new(),
            side_effects: None,
        }
    }

    /// Past this, calls, loops and star imports are no longer followed.
    pub fn is_out_of_fuel(&self) -> bool {
        self.steps > self.fuel
    }

    fn program_of(&self, module: ModuleId) -> &'d Program {
        self.dist.modules[module].source.as_ref().map_or(&NO_PROGRAM, |source| &source.program)
    }

    /// A string of the running program.
    fn symbol(&mut self, index: Index) -> Symbol {
        self.symbol_in(self.frame.module, self.frame.program, index)
    }

    fn symbol_in(&mut self, module: ModuleId, program: &'d Program, index: Index) -> Symbol {
        let known = &mut self.modules[module].symbols;
        if known.is_empty() {
            known.resize(program.string_count(), None);
        }
        *known[index.get()].get_or_insert_with(|| self.heap.symbol(program.string(index)))
    }

    fn birth(&self) -> Birth {
        Birth { unit: self.unit.id as u32, statement: self.unit.statement as u32 }
    }

    fn tick(&mut self) -> u32 {
        self.clock = self.clock.saturating_add(1);
        self.clock
    }

    /// The traceback of the running unit.
    fn traceback(&mut self) -> Stack {
        let frames = self.callers[self.unit.base..].iter().chain([&self.frame]);
        // A class body is shown as the line in it, and a start has no line.
        let mut shown = frames.filter(|frame| frame.line > 0).peekable();
        let mut stack = None;
        while let Some(frame) = shown.next() {
            if shown.peek().is_none_or(|inner| inner.function.is_some()) {
                stack = self.log.push_frame(frame.module, frame.line, stack);
            }
        }
        stack
    }

    fn moment(&mut self) -> Moment {
        let (unit, clock) = (self.unit.id as u32, self.tick());
        Moment { unit, clock, stack: self.traceback(), catches: self.catchable() }
    }

    /// A frame for a class body or a call that is made here.
    fn inner_frame(&self, module: ModuleId, scope: ScopeId) -> Frame<'d> {
        Frame {
            globals: self.modules[module].scope.unwrap_or(scope),
            sure: self.frame.absolute().certain,
            may_have_raised: self.frame.may_have_raised,
            ..Frame::new(module, self.program_of(module), scope, self.frame.flow.possible)
        }
    }

    /// Runs code in another frame of the same unit, and gives what it returns.
    fn run_frame(&mut self, frame: Frame<'d>, code: Range<usize>) -> Value {
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        self.run_block(code);
        if !self.frame.flow.is_never() {
            self.leave_with(Value::None);
        }
        let Some(caller) = self.callers.pop() else { return Value::Unknown };
        let inner = std::mem::replace(&mut self.frame, caller);
        self.frame.flow = self.frame.flow.only(inner.returned);
        self.frame.may_have_raised |= inner.may_have_raised && self.frame.function.is_some();
        self.apply_cuts();
        inner.result
    }

    /// Runs a module or a start, which nothing that is running can catch errors of.
    fn run_unit<T>(
        &mut self,
        id: Unit,
        frame: Frame<'d>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> (T, UnitState) {
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        let (base, hooks, statement) = (self.callers.len(), self.unit.hooks, self.steps);
        let unit = UnitState {
            id,
            base,
            hooks,
            statement,
            allowance: STEPS_PER_STATEMENT,
            ..UnitState::default()
        };
        let outer = std::mem::replace(&mut self.unit, unit);
        let result = run(self);
        if let Some(caller) = self.callers.pop() {
            self.frame = caller;
        }
        let unit = std::mem::replace(&mut self.unit, outer);
        // What a module costs is not charged to the statement that imports it.
        self.unit.statement += self.steps - statement;
        (result, unit)
    }
}
