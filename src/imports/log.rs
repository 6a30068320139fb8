//! What the executor writes down as it runs.

use super::failure::{Cause, Exceptions};
use super::flow::{Envs, Flow};
use crate::model::ModuleId;
use crate::python::Name;
use crate::targets::Targets;

/// One module's run, by the module's id, or one start, by its place after all the modules.
pub type Unit = usize;

/// A traceback within one unit, as its innermost frame's place in [`Log::frames`].
pub type Stack = Option<u32>;

#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub module: u32,
    pub line: u32,
    pub caller: Stack,
}

/// When and how surely something happens in a unit.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub unit: u32,
    pub clock: u32,
    pub stack: Stack,
    /// What the handlers around it may catch.
    pub catches: Exceptions,
}

/// A unit imports a module.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    pub at: Moment,
    pub module: ModuleId,
    pub on: Flow,
}

/// A unit uses something that is there or not by the order of imports.
#[derive(Clone, Debug)]
pub struct OrderedUse {
    pub at: Moment,
    pub on: Targets,
    pub class: Exceptions,
    pub owner: ModuleId,
    pub name: Name,
    pub wants: Wanted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// A name that the owner binds at this time, or has not bound yet.
    Name(Option<u32>),
    /// A submodule, which becomes an attribute once it has been imported.
    Submodule(ModuleId),
}

/// An exception that nothing in its unit catches.
#[derive(Clone, Debug)]
pub struct Failure {
    pub cause: Cause,
    pub class: Exceptions,
    pub unit: Unit,
    pub stack: Stack,
    pub on: Flow,
    pub doubt: Option<Doubt>,
    /// A handler turned it into an error of the author's own.
    pub is_reworded: bool,
}

/// What could make a failing import work after all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// Code that changes how imports are found has run.
    Hook,
    /// A requirement whose modules are unknown, or an sdist's build.
    Provider,
}

/// A module, name or attribute of another project that a unit uses for certain.
#[derive(Clone, Debug)]
pub struct OutsideUse {
    pub at: Moment,
    pub on: Targets,
    /// Dotted, from a top-level module.
    pub name: Name,
    /// So many of its bytes are imported as a module. The rest is taken with `from`; if this is
    /// zero, its last part is an attribute.
    pub imported: usize,
}

/// An import statement runs, with nothing in its unit to catch its failure.
#[derive(Clone, Copy, Debug)]
pub struct Statement {
    pub unit: u32,
    pub module: u32,
    pub import: u32,
    pub on: Targets,
}

/// Why an entry point cannot be loaded or called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EntryFault {
    /// With the names of the functions that the owner does have.
    Absent {
        owner: Name,
        name: Name,
        functions: Vec<Name>,
    },
    Module(ModuleId),
    Constant,
    RequiresArgument(Name),
    Async,
}

#[derive(Default)]
pub struct Log {
    pub frames: Vec<Frame>,
    pub loads: Vec<Load>,
    pub ordered: Vec<OrderedUse>,
    pub failures: Vec<Failure>,
    pub outside: Vec<OutsideUse>,
    pub statements: Vec<Statement>,
    /// By the entry point's place in the distribution.
    pub entry_faults: Vec<(usize, EntryFault)>,
    /// For each start, where it ends in an exception for certain.
    pub fails: Vec<Envs>,
}

impl Log {
    /// The frames of a stack, innermost first.
    pub fn frames(&self, stack: Stack) -> impl Iterator<Item = Frame> {
        let frame = |stack: Stack| stack.map(|index| self.frames[index as usize]);
        std::iter::successors(frame(stack), move |inner| frame(inner.caller))
    }

    pub fn push_frame(&mut self, module: ModuleId, line: u32, caller: Stack) -> Stack {
        self.frames.push(Frame { module: module as u32, line, caller });
        Some(self.frames.len() as u32 - 1)
    }

    /// `inner`, as called from `outer`.
    pub fn joined(&mut self, outer: Stack, inner: Stack) -> Stack {
        let frames: Vec<Frame> = self.frames(inner).take(64).collect();
        let push =
            |caller, frame: &Frame| self.push_frame(frame.module as usize, frame.line, caller);
        frames.iter().rev().fold(outer, push)
    }
}
