//! Finds what fails only when the imports come in a certain order.
//!
//! Each module runs once, in whichever order the starts happen to give. This replays the imports
//! that they made from each start, as if it were the first, past the uses that order can break.

use super::failure::{Absence, Cause, Exceptions, MissingName};
use super::flow::{Envs, Flow};
use super::log::{Failure, Load, Log, OrderedUse, Stack, Unit, Wanted};
use super::{ResolvedImports, Start, StartKind, Target};
use crate::model::{Distribution, ModuleId};
use crate::python::Timing;
use crate::targets::Targets;

/// The steps that any distribution may take, and the steps for each import in it.
const BASE_STEPS: usize = 10_000_000;
const STEPS_PER_IMPORT: usize = 20;
/// A longer chain is cut short in the middle.
const LONGEST_CHAIN: usize = 100;

#[derive(Clone, Copy)]
enum Event {
    Load(usize),
    Use(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    NotStarted,
    /// It waits at an import, which it made at this time.
    Running(u32),
    Done,
}

/// A unit that is being replayed.
struct Visit {
    unit: Unit,
    next: usize,
    /// Where the start certainly gets here.
    on: Targets,
    catches: Exceptions,
    /// The import that it waits at.
    stack: Stack,
}

struct Replay<'a> {
    dist: &'a Distribution,
    log: &'a mut Log,
    events: Vec<Vec<Event>>,
    states: Vec<State>,
    /// The modules that are done, in order, so that they can be undone.
    done: Vec<ModuleId>,
    /// The modules with a use that has not failed yet, and that have not been replayed.
    waiting: usize,
    uses: Vec<usize>,
    has_failed: Vec<bool>,
    may_be_imported_later: Vec<bool>,
    steps_left: usize,
    /// The module or start that is being imported has failed, and Python would have stopped.
    is_stopped: bool,
    found: Vec<(usize, Targets, Failure)>,
}

/// Each failure with its start and targets, and whether every start was replayed.
pub(super) fn failures(
    dist: &Distribution,
    starts: &[Start],
    links: &ResolvedImports,
    log: &mut Log,
) -> (Vec<(usize, Targets, Failure)>, bool) {
    let modules = dist.modules.len();
    log.ordered.retain(|used| (used.at.unit as usize) < modules + starts.len());
    if log.ordered.is_empty() {
        return (Vec::new(), true);
    }
    let mut uses = vec![0; modules + starts.len()];
    log.ordered.iter().for_each(|used| uses[used.at.unit as usize] += 1);
    let mut may_be_imported_later = vec![false; modules];
    for link in links.iter().filter(|link| link.import(dist).when.timing == Timing::Deferred) {
        if let Target::Own(module) = link.target {
            dist.modules.lineage(module).for_each(|id| may_be_imported_later[id] = true);
        }
    }
    let mut replay = Replay {
        dist,
        events: events(log, uses.len()),
        states: vec![State::NotStarted; modules],
        done: Vec::new(),
        waiting: uses.iter().filter(|&&count| count > 0).count(),
        uses,
        has_failed: vec![false; log.ordered.len()],
        may_be_imported_later,
        steps_left: BASE_STEPS + STEPS_PER_IMPORT * log.loads.len(),
        is_stopped: false,
        found: Vec::new(),
        log,
    };
    let is_complete = replay.all(starts);
    (replay.found, is_complete)
}

/// Each unit's events in order, less the imports that lead to nothing that order can break.
fn events(log: &Log, units: usize) -> Vec<Vec<Event>> {
    let loads = || log.loads.iter().enumerate().filter(|(_, load)| (load.at.unit as usize) < units);
    let mut importers = vec![Vec::new(); units];
    loads().for_each(|(_, load)| importers[load.module].push(load.at.unit as usize));
    let concerned = |used: &OrderedUse| match used.wants {
        Wanted::Name(_) => [used.at.unit as usize, used.owner],
        Wanted::Submodule(child) => [used.at.unit as usize, child],
    };
    let mut waiting: Vec<Unit> = log.ordered.iter().flat_map(concerned).collect();
    let mut matters = vec![false; units];
    while let Some(unit) = waiting.pop() {
        if !std::mem::replace(&mut matters[unit], true) {
            waiting.extend(&importers[unit]);
        }
    }
    let mut events = vec![Vec::new(); units];
    for (index, load) in loads().filter(|(_, load)| matters[load.module]) {
        events[load.at.unit as usize].push(Event::Load(index));
    }
    for (index, used) in log.ordered.iter().enumerate() {
        events[used.at.unit as usize].push(Event::Use(index));
    }
    let clock = |event: &Event| match *event {
        Event::Load(index) => log.loads[index].at.clock,
        Event::Use(index) => log.ordered[index].at.clock,
    };
    events.iter_mut().for_each(|events| events.sort_by_key(clock));
    events
}

impl Replay<'_> {
    /// Starts that lie in one package go on from the state that importing that package leaves.
    fn all(&mut self, starts: &[Start]) -> bool {
        let modules = &self.dist.modules;
        let is_first = |&index: &usize| {
            starts[index].kind != StartKind::Optional && !starts[index].targets.is_empty()
        };
        let mut order: Vec<usize> = (0..starts.len()).filter(is_first).collect();
        order.sort_by_key(|&index| &modules[starts[index].module].name);
        let mut imported: Vec<(ModuleId, usize)> = Vec::new();
        for index in order {
            let (start, unit) = (&starts[index], modules.len() + index);
            let mut lineage: Vec<ModuleId> = modules.lineage(start.module).collect();
            lineage.reverse();
            let shared =
                imported.iter().zip(&lineage).take_while(|((kept, _), id)| kept == *id).count();
            imported
                .drain(shared..)
                .take(1)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|(_, mark)| self.undo(mark));
            let reached = |id| {
                let loads = self.events[unit].iter().filter_map(|event| match *event {
                    Event::Load(index) => Some(&self.log.loads[index]),
                    Event::Use(_) => None,
                });
                loads.into_iter().find(|load| load.module == id).map(|load| load.on.incurable())
            };
            let lineage: Vec<_> = lineage[shared..].iter().map(|&id| (id, reached(id))).collect();
            for (id, on) in lineage {
                imported.push((id, self.done.len()));
                if let Some(on) = on.filter(|_| self.states[id] == State::NotStarted) {
                    self.run(index, id, on & start.targets);
                }
            }
            let mark = self.done.len();
            self.run(index, unit, start.targets);
            self.undo(mark);
            if self.steps_left == 0 {
                return false;
            }
        }
        true
    }

    fn undo(&mut self, mark: usize) {
        for id in self.done.drain(mark..) {
            self.states[id] = State::NotStarted;
            self.waiting += usize::from(self.uses[id] > 0);
        }
    }

    fn run(&mut self, start: usize, unit: Unit, on: Targets) {
        if self.waiting == 0 {
            return;
        }
        let mut visits =
            vec![Visit { unit, next: 0, on, catches: Exceptions::empty(), stack: None }];
        self.is_stopped = false;
        self.set(unit, State::Running(0));
        while let Some(visit) = visits.last_mut() {
            self.steps_left = self.steps_left.saturating_sub(1);
            let event =
                self.events[visit.unit].get(visit.next).copied().filter(|_| self.steps_left > 0);
            visit.next += 1;
            match event {
                Some(Event::Load(index)) => {
                    let Load { at, module, on } = self.log.loads[index];
                    if self.states[module] == State::NotStarted {
                        let (on, catches) = (visit.on & on.incurable(), visit.catches | at.catches);
                        visit.stack = at.stack;
                        self.set(visit.unit, State::Running(at.clock));
                        self.set(module, State::Running(0));
                        visits.push(Visit { unit: module, next: 0, on, catches, stack: None });
                    }
                }
                Some(Event::Use(index)) => self.check(start, &visits, index),
                None => {
                    let unit = visit.unit;
                    visits.pop();
                    if unit < self.states.len() {
                        self.states[unit] = State::Done;
                        self.done.push(unit);
                        self.waiting -= usize::from(self.uses[unit] > 0);
                    }
                }
            }
        }
    }

    fn set(&mut self, unit: Unit, state: State) {
        self.states.get_mut(unit).into_iter().for_each(|it| *it = state);
    }

    fn check(&mut self, start: usize, visits: &[Visit], index: usize) {
        let (used, Some((visit, importers))) = (&self.log.ordered[index], visits.split_last())
        else {
            return;
        };
        let why = match used.wants {
            Wanted::Name(bound_at) => match self.states[used.owner] {
                State::Running(clock) if used.owner != visit.unit && Some(clock) < bound_at => {
                    Absence::Circular
                }
                _ => return,
            },
            Wanted::Submodule(child) => match self.states[child] {
                State::Running(_) => Absence::Circular,
                State::NotStarted if !self.may_be_imported_later[child] => Absence::NotImported,
                _ => return,
            },
        };
        let on = visit.on & used.on;
        if on.is_empty()
            || visit.catches.intersects(used.class)
            || std::mem::replace(&mut self.is_stopped, true)
            || std::mem::replace(&mut self.has_failed[index], true)
        {
            return;
        }
        let owner = self.dist.modules[used.owner].name.clone();
        let cause =
            Cause::Name(MissingName { owner, name: used.name.clone(), why, is_exported: false });
        let (class, own_stack) = (used.class, used.at.stack);
        let outer = importers
            .iter()
            .take(1)
            .chain(importers.iter().skip(1).rev().take(LONGEST_CHAIN).rev());
        let stack = outer
            .map(|visit| visit.stack)
            .chain([own_stack])
            .fold(None, |outer, inner| self.log.joined(outer, inner));
        let flow = Flow::exactly(Envs::both(on));
        let failure = Failure {
            cause,
            class,
            unit: visit.unit,
            stack,
            on: flow,
            doubt: None,
            is_reworded: false,
        };
        self.found.push((start, on, failure));
    }
}
