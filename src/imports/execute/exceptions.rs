//! Raising and catching.

use std::ops::Range;

use super::Executor;
use super::arguments::Arguments;
use super::step::Role;
use super::values::{Base, Value};
use crate::dotted;
use crate::imports::failure::{Cause, Exceptions};
use crate::imports::flow::{Envs, Flow};
use crate::imports::log::{Doubt, Failure, Stack};
use crate::python::guesses;
use crate::python::program::Op;
use crate::targets::Targets;

#[derive(Clone)]
pub struct Thrown {
    pub class: Exceptions,
    pub cause: Cause,
    /// The class as the author wrote it.
    written: Value,
    /// Where it was first raised, if not here.
    stack: Stack,
    pub doubt: Option<Doubt>,
    /// It is on purpose, so nothing after it runs. After any other the executor goes on as if all
    /// were well, to find the next.
    pub ends: bool,
    is_reworded: bool,
    /// It is in the log already, as a failure of the module that is being imported.
    is_logged: bool,
}

impl Thrown {
    pub fn new(class: Exceptions, cause: Cause) -> Self {
        let (written, stack, doubt) = (Value::None, None, None);
        Self {
            class,
            cause,
            written,
            stack,
            doubt,
            ends: false,
            is_reworded: false,
            is_logged: false,
        }
    }

    pub fn doubted(self, doubt: Option<Doubt>) -> Self {
        Self { doubt, ..self }
    }

    pub fn ending(self) -> Self {
        Self { ends: true, ..self }
    }
}

/// What importing a module certainly raises, in some environments.
#[derive(Clone)]
pub struct Raised {
    pub thrown: Thrown,
    pub on: Envs,
}

/// The exceptions that a running handler was entered for.
pub type Handled = Vec<Raised>;

/// A `try` or `with` whose body is running.
pub struct Attempt {
    /// Its frame's place in `callers`, were that frame to call something.
    frame: usize,
    clauses: Vec<Clause>,
    /// Where its body may have been left for a handler.
    cut: Envs,
}

#[derive(Default)]
struct Clause {
    catches: Exceptions,
    may_catch: Exceptions,
    /// The classes as the author wrote them.
    written: Vec<Value>,
    /// What it catches is raised again, as the failure of an attribute or of a `from`.
    passes_on: bool,
    entered: Flow,
    handled: Handled,
}

impl Executor<'_> {
    /// What the handlers of the running unit may catch.
    pub(super) fn catchable(&self) -> Exceptions {
        let clauses = self.unit.attempts.iter().flat_map(|attempt| &attempt.clauses);
        let clauses = clauses.filter(|clause| !clause.passes_on);
        clauses.fold(Exceptions::empty(), |all, clause| all | clause.catches | clause.may_catch)
    }

    /// Whether a module's `__getattr__` is running for an import or an attribute.
    pub(super) fn is_in_module_getattr(&self) -> bool {
        self.unit
            .attempts
            .iter()
            .flat_map(|attempt| &attempt.clauses)
            .any(|clause| clause.passes_on)
    }

    pub(super) fn is_in_own_try(&self) -> bool {
        self.unit.attempts.iter().any(|attempt| attempt.frame == self.callers.len())
    }

    fn add_class(&self, clause: &mut Clause, class: Value, depth: usize) {
        match class {
            Value::Collection(id) if depth > 0 && self.heap[id].is_complete() => {
                self.heap[id]
                    .items
                    .iter()
                    .for_each(|it| self.add_class(clause, it.value, depth - 1));
            }
            Value::Stdlib(name) | Value::Outside(name) => {
                let name = self.heap.text(name);
                let last = dotted::last(name);
                let is_foreign = matches!(class, Value::Outside(_));
                match Exceptions::caught_by(name) {
                    Some(classes)
                        if !is_foreign
                            || last.ends_with("NotFoundError")
                            || last.ends_with("NotFound") =>
                    {
                        clause.catches |= classes;
                    }
                    _ if is_foreign
                        && (guesses::is_variable(last) || guesses::is_about_imports(last)) =>
                    {
                        clause.may_catch = Exceptions::all();
                    }
                    _ => {}
                }
                // Subclasses that are not told apart, such as `PermissionError`.
                if !matches!(
                    last,
                    "ImportError" | "ModuleNotFoundError" | "NameError" | "AttributeError"
                ) {
                    clause.may_catch |= Exceptions::OTHER;
                }
                clause.written.push(class);
            }
            Value::Class(_) => clause.written.push(class),
            _ => clause.may_catch = Exceptions::all(),
        }
    }

    /// `None` if it cannot be told.
    fn catches(&self, clause: &Clause, thrown: &Thrown) -> Option<bool> {
        let is_written = |base: &Base| match *base {
            Base::Own(class) => clause.written.contains(&Value::Class(class)),
            Base::Stdlib(name) => clause.written.contains(&Value::Stdlib(name)),
            Base::Foreign(_) => false,
        };
        let is_named = match thrown.written {
            Value::Class(class) => self.heap[class].order.iter().any(is_written),
            class => clause.written.contains(&class),
        };
        let is_unknown = thrown.written == Value::Unknown;
        match () {
            () if is_named || clause.catches.contains(thrown.class) => Some(true),
            () if is_unknown || (clause.catches | clause.may_catch).intersects(thrown.class) => {
                None
            }
            () => Some(false),
        }
    }

    /// The handlers may be entered from here, and the code that follows is no longer certain.
    pub(super) fn may_raise(&mut self, classes: Exceptions) {
        self.unit.may_raise |= classes;
        if !self.unit.attempts.is_empty() {
            self.may_enter_handlers(classes, true);
            self.apply_cuts();
        }
    }

    /// An import may fail for want of something that a complete install has.
    pub(super) fn may_lack_module(&mut self) {
        let known = self.unit.may_raise;
        let classes =
            Exceptions::MODULE_NOT_FOUND | Exceptions::IMPORT | Exceptions::PACKAGE_NOT_FOUND;
        self.may_enter_handlers(classes, false);
        self.only(Envs::plain(Targets::ALL), |executor| executor.may_raise(classes));
        (self.unit.may_raise, self.unit.may_lack_module) = (known, true);
    }

    /// Code that is not followed may raise anything, though its importers expect no `ImportError`.
    pub(super) fn may_raise_anything(&mut self) {
        let known = (self.unit.may_raise | Exceptions::OTHER, self.unit.may_lack_module);
        if !self.unit.attempts.is_empty() {
            self.may_raise(
                !(Exceptions::MODULE_NOT_FOUND
                    | Exceptions::IMPORT
                    | Exceptions::PACKAGE_NOT_FOUND),
            );
            self.may_lack_module();
        }
        (self.unit.may_raise, self.unit.may_lack_module) = known;
    }

    pub(super) fn may_enter_handlers(&mut self, classes: Exceptions, cuts: bool) {
        let here = self.frame.flow.possible;
        let is_own = |class: &Value| matches!(class, Value::Class(_));
        for attempt in &mut self.unit.attempts {
            for clause in &mut attempt.clauses {
                if (clause.catches | clause.may_catch).intersects(classes)
                    || (classes.contains(Exceptions::OTHER) && clause.written.iter().any(is_own))
                {
                    clause.entered.possible |= here;
                    attempt.cut |= if cuts { here } else { Envs::NONE };
                }
            }
        }
    }

    pub(super) fn apply_cuts(&mut self) {
        let frame = &mut self.frame;
        for attempt in &self.unit.attempts {
            match attempt.frame == self.callers.len() {
                true => frame.cut |= attempt.cut,
                false => frame.sure = frame.sure - attempt.cut,
            }
        }
        frame.flow.certain = frame.flow.certain - frame.cut;
    }

    /// An exception is raised wherever the running code meets `envs`.
    pub(super) fn throw(&mut self, mut thrown: Thrown, envs: Envs) {
        let on = self.frame.flow.only(envs);
        if on.is_never() {
            return;
        }
        if thrown.doubt.is_some() && self.catchable().intersects(thrown.class) {
            return self.only(envs, |executor| executor.may_raise(thrown.class));
        }
        let mut logged = self.frame.logged().only(envs);
        // A fallback for one optional module may well be another.
        if matches!(thrown.cause, Cause::ThirdParty(_)) && !thrown.is_reworded {
            logged.certain.plain &= self.frame.logged().certain.full;
        }
        let mut certain = self.frame.absolute().certain & envs;
        if !certain.is_empty() && (thrown.stack.is_none() || thrown.is_logged) {
            let here = self.traceback();
            thrown.stack = self.log.joined(here, thrown.stack);
        }
        for index in (0..self.unit.attempts.len()).rev() {
            for place in 0..self.unit.attempts[index].clauses.len() {
                match self.catches(&self.unit.attempts[index].clauses[place], &thrown) {
                    Some(false) => continue,
                    Some(true) => return self.hand_over((index, place), thrown, on),
                    None => (certain, logged.certain) = (Envs::NONE, Envs::NONE),
                }
                let attempt = &mut self.unit.attempts[index];
                attempt.clauses[place].entered.possible |= on.possible;
                attempt.cut |= on.possible;
                self.apply_cuts();
            }
        }
        if thrown.ends {
            self.frame.flow = self.frame.flow.without(envs);
            self.frame.may_have_raised |= self.frame.function.is_some() && certain != on.possible;
        }
        if certain != on.possible || thrown.doubt.is_some() {
            self.unit.may_raise |= thrown.class;
        }
        if !certain.is_empty() {
            self.leave_unit(thrown, certain, logged);
        }
    }

    fn hand_over(&mut self, (index, place): (usize, usize), thrown: Thrown, on: Flow) {
        let attempt = &self.unit.attempts[index];
        let between = self.callers[attempt.frame.min(self.callers.len())..].iter();
        let cuts = self.unit.attempts[index..].iter().fold(Envs::NONE, |all, it| all | it.cut);
        let certain = between.fold(on.certain, |all, frame| all & frame.flow.certain) - cuts;
        if let (Cause::ThirdParty(need), Some(module)) =
            (&thrown.cause, self.modules.get_mut(self.unit.id))
        {
            let first = self.callers.get(self.unit.base).unwrap_or(&self.frame);
            module.failed_imports.push((first.line, *need));
        }
        let attempt = &mut self.unit.attempts[index];
        attempt.cut |= on.possible - certain;
        let clause = &mut attempt.clauses[place];
        clause.entered = clause.entered | Flow { certain, possible: on.possible };
        if !certain.is_empty() {
            clause
                .handled
                .push(Raised { thrown: Thrown { is_logged: false, ..thrown }, on: certain });
        }
        self.frame.flow = self.frame.flow.without(on.possible);
        self.apply_cuts();
    }

    /// Nothing in the running unit catches it.
    fn leave_unit(&mut self, thrown: Thrown, certain: Envs, on: Flow) {
        if !thrown.is_logged
            && self.unit.seen_failures.insert((thrown.cause.clone(), on.certain.plain))
        {
            let Thrown { class, stack, doubt, is_reworded, .. } = thrown;
            let (cause, unit) = (thrown.cause.clone(), self.unit.id);
            self.log.failures.push(Failure { cause, class, unit, stack, on, doubt, is_reworded });
        }
        // Importers meet only the first exception, but stop at any that is on purpose.
        let earlier = self.unit.raised.iter().filter(|earlier| earlier.thrown.ends || !thrown.ends);
        let on = earlier.fold(certain, |rest, earlier| rest - earlier.on);
        if !on.is_empty() && thrown.doubt.is_none() {
            self.unit.raised.push(Raised { thrown: Thrown { is_logged: true, ..thrown }, on });
        }
    }

    /// `raise`, of the exception that is being handled or of another.
    pub(super) fn raise(&mut self, raised: Option<Value>) {
        let written = match raised {
            Some(Value::Instance(scope)) => {
                self.class_of(scope).map_or(Value::Unknown, Value::Class)
            }
            Some(class @ (Value::Class(_) | Value::Stdlib(_))) => class,
            _ => Value::Unknown,
        };
        let (class, name) = self.exception_class(written);
        let handled = self.unit.handling.last().cloned().unwrap_or_default();
        for Raised { thrown, on } in handled {
            let mut again = Thrown { is_reworded: true, ..thrown.ending() };
            // `except ImportError as error: raise error` raises what was caught.
            if written != Value::Unknown {
                (again.class, again.written) = (class, written);
            }
            self.throw(again, on);
        }
        let thrown = Thrown { written, ..Thrown::new(class, Cause::Raise(name)) };
        self.throw(thrown.ending(), Envs::ALL);
    }

    fn exception_class(&self, written: Value) -> (Exceptions, crate::python::Name) {
        let of_stdlib = |name| Exceptions::raised_by(self.heap.text(name));
        match written {
            Value::Stdlib(name) => (of_stdlib(name), dotted::last(self.heap.text(name)).into()),
            Value::Class(id) => {
                let bases = self.heap[id].order.iter();
                let mut classes = bases.filter_map(|base| match *base {
                    Base::Stdlib(name) => {
                        Some(of_stdlib(name)).filter(|it| *it != Exceptions::OTHER)
                    }
                    _ => None,
                });
                let name = self.heap.text(self.heap[id].name);
                (classes.next().unwrap_or(Exceptions::OTHER), name.into())
            }
            _ => (Exceptions::OTHER, "an exception".into()),
        }
    }

    /// Runs a body under handlers, and gives them back with where each is entered.
    fn attempt<T>(
        &mut self,
        clauses: Vec<Clause>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> (T, Vec<Clause>) {
        let outer_cut = self.frame.cut;
        self.unit.attempts.push(Attempt { frame: self.callers.len(), clauses, cut: Envs::NONE });
        let result = body(self);
        let clauses = self.unit.attempts.pop().map(|attempt| attempt.clauses).unwrap_or_default();
        self.frame.cut = outer_cut;
        self.apply_cuts();
        (result, clauses)
    }

    /// Runs code whose `AttributeError` is an answer, and gives where it has a value.
    pub(super) fn ask(
        &mut self,
        passes_on: bool,
        body: impl FnOnce(&mut Self) -> Value,
    ) -> (Value, Flow) {
        let before = self.frame.flow;
        let clause = Clause { catches: Exceptions::ATTRIBUTE, passes_on, ..Clause::default() };
        let (value, clauses) = self.attempt(vec![clause], body);
        let refused = clauses.iter().fold(Envs::NONE, |all, clause| all | clause.entered.possible);
        let answered = self.frame.flow.possible;
        self.frame.rejoin(before, answered | refused);
        (value, Flow { certain: answered - refused, possible: Envs::ALL - (refused - answered) })
    }

    /// The classes of a handler, which Python evaluates only once something is raised.
    fn clause(&mut self, code: Range<usize>) -> Clause {
        let is_plain = |op: &Op| {
            matches!(
                op,
                Op::Line(_) | Op::Load(_) | Op::LoadGlobal(_) | Op::Attribute(_) | Op::Tuple(_)
            )
        };
        let class = match self.frame.program.code[code.clone()].iter().all(is_plain) {
            true => self.perhaps(|executor| executor.run_block(code)),
            false => Value::Unknown,
        };
        let mut clause = Clause::default();
        self.add_class(&mut clause, class, 2);
        clause
    }

    pub(super) fn try_statement(&mut self, handlers: usize, at: &mut usize) {
        let (program, before) = (self.frame.program, self.frame.flow);
        let body = program.block(at);
        let handlers: Vec<_> =
            (0..handlers).map(|_| (program.block(at), program.block(at))).collect();
        let (orelse, finally) = (program.block(at), program.block(at));
        let clauses = handlers.iter().map(|(classes, _)| self.clause(classes.clone())).collect();
        let (_, clauses) = self.attempt(clauses, |executor| executor.run_block(body));
        self.run_block(orelse);
        let mut goes_on = self.frame.flow.possible;
        for (clause, (classes, code)) in clauses.into_iter().zip(handlers) {
            self.frame.flow = clause.entered;
            self.run_block(classes);
            self.unit.handling.push(clause.handled);
            self.run_block(code);
            self.unit.handling.pop();
            goes_on |= self.frame.flow.possible;
        }
        if !finally.is_empty() {
            self.frame.flow = before;
            self.run_block(finally);
            goes_on = goes_on & self.frame.flow.possible;
        }
        self.frame.rejoin(before, goes_on);
    }

    pub(super) fn with_statement(&mut self, body: Range<usize>) {
        let (manager, before) = (self.pop_operand(), self.frame.flow);
        let is_lock =
            matches!(manager.role, Role::Named(it) if guesses::is_lock(self.heap.text(it)));
        let mut clause = Clause::default();
        let mut given = Value::Unknown;
        match manager.value {
            Value::Suppress(classes) => self.add_class(&mut clause, Value::Collection(classes), 2),
            Value::Path(_) => given = manager.value,
            Value::Transparent => {}
            Value::Instance(_) => {
                given = self.call_method(manager.value, "__enter__", Arguments::default());
                let raised = Arguments::positional([Value::Unknown; 3]);
                let exit =
                    |executor: &mut Self| executor.call_method(manager.value, "__exit__", raised);
                let swallows = self.perhaps(exit);
                if self.truth(swallows).possible.intersects(before.possible) && !is_lock {
                    clause.may_catch = Exceptions::all();
                }
                self.lose(manager.value);
            }
            _ if is_lock => {}
            _ => clause.may_catch = Exceptions::all(),
        }
        let (_, clauses) = self.attempt(vec![clause], |it| it.run_block_with(Some(given), body));
        let swallowed =
            clauses.iter().fold(Envs::NONE, |all, clause| all | clause.entered.possible);
        self.frame.rejoin(before, self.frame.flow.possible | swallowed);
    }
}
