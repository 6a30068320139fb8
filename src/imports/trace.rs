//! What ran, how surely, and what failed from which start. Every rule and view reads this.

use rustc_hash::FxHashMap;

use super::execute::Executor;
use super::failure::{Cause, Exceptions};
use super::log::{EntryFault, Failure, Load, Log, OutsideUse, Stack, Unit};
use super::reach::Reach;
use super::{
    Chains, Dependencies, Link, Origin, Packages, ResolvedImports, Start, StartKind, Taken, order,
    with_implied,
};
use crate::dotted;
use crate::findings::Step;
use crate::model::{Distribution, ModuleId};
use crate::python::{Name, guesses};
use crate::targets::Targets;

#[derive(Default)]
pub struct Trace {
    pub starts: Vec<Start>,
    /// Each with the start that meets it, if one does.
    pub failures: Vec<(Failure, Option<Reached>)>,
    /// Files that a function reads whatever its arguments are, with the function's dotted name.
    pub reads_in_functions: Vec<(Name, Failure)>,
    /// The literal `__version__` of each top-level package, with its line.
    pub versions: Vec<(ModuleId, Name, u32)>,
    /// Fuel ran out, so some calls, loops or orders of import were not followed.
    pub is_partial: bool,
    /// Tests that ran from a start, and whose source was not read.
    pub unread: Vec<ModuleId>,
    log: Log,
    /// Where each unit's imports end in the log, which is sorted by unit.
    load_ends: Vec<usize>,
    /// By module and import: where a root certainly runs it, with nothing to catch its failure.
    on_import: FxHashMap<(u32, u32), Targets>,
    routes: Vec<Reach<Stack>>,
    route_places: FxHashMap<(Tier, Install, u16), usize>,
    /// The sets of extras that roots need; the empty one is first.
    extras: Vec<Vec<String>>,
    /// For each of those, with the extras that they bring.
    implied: Vec<Vec<String>>,
}

/// How a start meets a failure.
#[derive(Clone, Copy, Debug)]
pub struct Reached {
    /// Its place in [`Trace::starts`].
    pub start: usize,
    pub targets: Targets,
    /// It is a fact about a clean install. If not, it is a warning at most.
    pub is_certain: bool,
    pub install: Install,
    route: Option<usize>,
}

/// The installs in which something happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Install {
    /// Whatever is installed, and with no earlier error of the author's own.
    Always,
    /// No install avoids a failure.
    Any,
    Plain,
    /// With every third-party module that the code imports.
    Full,
}

/// Which starts count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tier {
    TopLevel,
    /// With their place in [`Trace::extras`].
    Roots(usize),
    Public,
    Optional,
}

impl Packages for Executor<'_> {
    fn taken(&mut self, package: ModuleId, name: &str) -> Taken {
        Executor::taken(self, package, name)
    }

    fn exported(&self, package: ModuleId) -> Vec<Name> {
        Executor::exported(self, package)
    }
}

impl Trace {
    /// Runs every start. The links come with it, since what `from` loads depends on what has run.
    pub(super) fn of(
        dist: &Distribution,
        resolutions: &super::Resolutions,
        supply: &Dependencies,
        starts: Vec<Start>,
    ) -> (Self, ResolvedImports) {
        let mut executor = Executor::new(dist, resolutions, supply);
        starts.iter().for_each(|start| executor.start(start));
        executor.finish_ordered_uses();
        let mut versions = Vec::new();
        for (index, start) in starts.iter().enumerate().filter(|(_, start)| start.entry.is_none()) {
            executor.check_exports(index, start.module);
            if start.kind == StartKind::Root(Origin::Package) {
                versions.extend(
                    executor.version_of(start.module).map(|(it, line)| (start.module, it, line)),
                );
            }
        }
        dist.modules
            .ids()
            .filter(|&id| dist.is_runtime(id))
            .for_each(|id| executor.check_other_imports(id));
        let links = ResolvedImports::new(dist, resolutions, &mut executor);
        let reads_in_functions = executor.survey_files();
        let (is_out_of_fuel, mut log) =
            (executor.is_out_of_fuel(), std::mem::take(&mut executor.log));
        let unread = executor.unread.iter().copied().filter(|&id| !dist.is_runtime(id)).collect();
        drop(executor);

        let (out_of_order, is_complete) = order::failures(dist, &starts, &links, &mut log);
        let failures = std::mem::take(&mut log.failures);
        let mut trace = Self {
            reads_in_functions,
            versions,
            unread,
            is_partial: is_out_of_fuel || !is_complete,
            ..Self::indexed(dist, starts, log)
        };
        let is_set_up_first =
            supply.needs.iter().any(|need| guesses::imports_its_users(&need.name));
        for (start, targets, failure) in out_of_order {
            // A backend, a plugin or an app is entered where the code that picks it says, and not by any of its modules.
            let Start { module, kind, .. } = &trace.starts[start];
            let package = dotted::parent(&dist.modules[*module].name).unwrap_or_default();
            let is_entered_so = *kind != StartKind::Public
                || !(is_set_up_first || guesses::holds_integrations(package));
            // Compiled modules, as by mypyc, import each other by rules of their own.
            let is_certain = is_entered_so && !dist.has_compiled_copy(*module);
            let reached =
                Reached { start, targets, is_certain, install: Install::Any, route: None };
            let reached = trace.unless_for_some_platforms(dist, &failure, reached);
            trace.failures.push((failure, Some(reached)));
        }
        trace.add(dist, supply, failures);
        trace.fold_statements(dist);
        (trace, links)
    }

    fn indexed(dist: &Distribution, starts: Vec<Start>, mut log: Log) -> Self {
        log.loads.sort_by_key(|load| load.at.unit);
        let units = 0..dist.modules.len() + starts.len();
        let load_ends = units
            .map(|unit| log.loads.partition_point(|load| load.at.unit as usize <= unit))
            .collect();
        let roots = starts.iter().filter(|start| matches!(start.kind, StartKind::Root(_)));
        let mut extras: Vec<Vec<String>> =
            roots.map(|start| start.extras.clone()).chain([Vec::new()]).collect();
        extras.sort_unstable();
        extras.dedup();
        let implied = extras.iter().map(|extras| with_implied(dist, extras)).collect();
        Self { starts, log, load_ends, extras, implied, ..Self::default() }
    }

    fn fold_statements(&mut self, dist: &Distribution) {
        let routes: Vec<usize> = self
            .root_tiers()
            .map(|tier| self.route(dist, tier, Install::Always, Exceptions::MODULE_NOT_FOUND))
            .collect();
        for statement in std::mem::take(&mut self.log.statements) {
            let reached: Targets = routes
                .iter()
                .map(|&route| self.routes[route].targets(statement.unit as usize))
                .collect();
            if reached.intersects(statement.on) {
                *self.on_import.entry((statement.module, statement.import)).or_default() |=
                    reached & statement.on;
            }
        }
        if !self.log.outside.is_empty() {
            self.route(dist, Tier::Public, Install::Any, Exceptions::IMPORT);
        }
    }

    fn root_tiers(&self) -> impl Iterator<Item = Tier> + Clone + use<> {
        (0..self.extras.len()).map(Tier::Roots)
    }

    /// The shortest ways from some starts that an exception of a class would pass back along.
    fn route(
        &mut self,
        dist: &Distribution,
        tier: Tier,
        install: Install,
        class: Exceptions,
    ) -> usize {
        if let Some(&place) = self.route_places.get(&(tier, install, class.bits())) {
            return place;
        }
        let counts = |start: &Start| match (tier, &start.kind) {
            (Tier::TopLevel, kind) => *kind == StartKind::Root(Origin::Package),
            (Tier::Roots(extras), StartKind::Root(_)) => start.extras == self.extras[extras],
            (Tier::Roots(_), _) => false,
            (Tier::Public, kind) => *kind != StartKind::Optional,
            (Tier::Optional, kind) => *kind == StartKind::Optional,
        };
        let starts = self.starts.iter().enumerate().filter(|(_, start)| counts(start));
        let roots = starts.map(|(index, start)| (dist.modules.len() + index, start.targets));
        let passes = move |load: &Load| {
            let on = match install {
                _ if load.at.catches.intersects(class) => Targets::NONE,
                Install::Always => load.on.certain.always(),
                Install::Any => load.on.incurable(),
                Install::Plain => load.on.certain.plain,
                Install::Full => load.on.certain.full,
            };
            (load.module, load.at.stack, on)
        };
        let loads = |unit: Unit| {
            let start = unit.checked_sub(1).map_or(0, |before| self.load_ends[before]);
            self.log.loads[start..self.load_ends[unit]].iter().map(passes)
        };
        let reach = Reach::new(self.load_ends.len(), roots, loads);
        self.routes.push(reach);
        self.route_places.insert((tier, install, class.bits()), self.routes.len() - 1);
        self.routes.len() - 1
    }

    /// Finds the start that meets each failure.
    pub(super) fn add(
        &mut self,
        dist: &Distribution,
        supply: &Dependencies,
        failures: Vec<Failure>,
    ) {
        for failure in failures {
            let reached = self.reached(dist, supply, &failure);
            let reached =
                reached.map(|reached| self.unless_for_some_platforms(dist, &failure, reached));
            self.failures.push((failure, reached));
        }
    }

    fn meets(
        &mut self,
        dist: &Distribution,
        failure: &Failure,
        way: (Tier, Install),
        on: Targets,
    ) -> Option<Reached> {
        if on.is_empty() || failure.unit >= self.load_ends.len() {
            return None;
        }
        let route = self.route(dist, way.0, way.1, failure.class);
        let targets = self.routes[route].targets(failure.unit) & on;
        let start = self.routes[route].root(failure.unit, targets)? - dist.modules.len();
        Some(Reached { start, targets, is_certain: true, install: way.1, route: Some(route) })
    }

    fn reached(
        &mut self,
        dist: &Distribution,
        supply: &Dependencies,
        failure: &Failure,
    ) -> Option<Reached> {
        let (on, roots) = (failure.on, self.root_tiers());
        let warning = |reached| Reached { is_certain: false, ..reached };
        match failure.cause {
            // What the author raises on purpose counts only if nothing can be imported without it.
            _ if failure.is_reworded => {
                return self.meets(
                    dist,
                    failure,
                    (Tier::TopLevel, Install::Plain),
                    on.certain.plain,
                );
            }
            Cause::Raise(_) => {
                return self.meets(dist, failure, (Tier::TopLevel, Install::Any), on.incurable());
            }
            Cause::ThirdParty(need) | Cause::Stdlib { need: Some(need), .. } => {
                return roots.enumerate().find_map(|(extras, tier)| {
                    let extras = &self.implied[extras];
                    let covered = if extras.is_empty() {
                        Targets::NONE
                    } else {
                        supply.covered(dist, &supply.needs[need], extras)
                    };
                    self.meets(dist, failure, (tier, Install::Always), on.certain.plain - covered)
                });
            }
            Cause::Platform(_) => {
                return self.meets(
                    dist,
                    failure,
                    (Tier::Roots(0), Install::Always),
                    on.certain.always(),
                );
            }
            _ => {}
        }
        let tiers = roots.chain([Tier::Public]);
        let incurable = tiers.clone().find_map(|tier| {
            // A fallback for a plain install is met there.
            let plain = |trace: &mut Self| {
                trace.meets(dist, failure, (tier, Install::Plain), on.certain.always())
            };
            let reached = self
                .meets(dist, failure, (tier, Install::Any), on.incurable())
                .or_else(|| plain(self))?;
            Some(Reached { install: Install::Any, ..reached })
        });
        let with_everything = |trace: &mut Self| {
            let reached = tiers.clone().find_map(|tier| {
                trace.meets(dist, failure, (tier, Install::Full), on.certain.full)
            })?;
            let never_works = trace.log.fails[reached.start].plain.intersects(reached.targets);
            Some(Reached { is_certain: never_works, ..reached })
        };
        incurable
            .or_else(|| {
                self.meets(dist, failure, (Tier::Roots(0), Install::Plain), on.certain.plain)
            })
            .or_else(|| with_everything(self))
            .or_else(|| {
                self.meets(dist, failure, (Tier::Public, Install::Plain), on.certain.plain)
                    .map(warning)
            })
            .or_else(|| {
                self.meets(dist, failure, (Tier::Optional, Install::Any), on.incurable())
                    .map(warning)
            })
    }

    /// Few wheels for any platform say which systems they are meant for, and no module does.
    fn unless_for_some_platforms(
        &self,
        dist: &Distribution,
        failure: &Failure,
        reached: Reached,
    ) -> Reached {
        let is_import = matches!(
            failure.cause,
            Cause::OwnModule { .. }
                | Cause::ThirdParty(_)
                | Cause::Stdlib { .. }
                | Cause::VersionSpecific(..)
                | Cause::Unparsed(_)
        );
        let is_root = matches!(self.starts[reached.start].kind, StartKind::Root(_));
        let fails = reached.targets
            | (self.log.fails[reached.start].always() & self.starts[reached.start].targets);
        let is_everywhere =
            reached.targets.pythons().any(|it| fails.contains(dist.targets & Targets::python(it)));
        Reached {
            is_certain: reached.is_certain && (is_everywhere || (is_import && is_root)),
            ..reached
        }
    }

    /// Where importing a root or starting a script certainly runs an import, unguarded.
    pub fn runs_on_import(&self, link: &Link) -> Targets {
        self.on_import.get(&(link.importer as u32, link.import as u32)).copied().unwrap_or_default()
    }

    /// Whether importing a root or starting a script certainly runs a module.
    pub fn runs_from_a_root(&self, module: ModuleId) -> bool {
        let place = |tier| {
            self.route_places.get(&(tier, Install::Always, Exceptions::MODULE_NOT_FOUND.bits()))
        };
        self.root_tiers()
            .filter_map(place)
            .any(|&route| !self.routes[route].targets(module).is_empty())
    }

    /// The extras that are installed for a start.
    pub fn extras_of(&self, start: usize) -> &[String] {
        self.extras
            .iter()
            .position(|it| *it == self.starts[start].extras)
            .map_or(&[], |at| &self.implied[at])
    }

    pub fn entry_faults(&self) -> &[(usize, EntryFault)] {
        &self.log.entry_faults
    }

    /// Each use of another project that no handler guards. One in a function that no start calls,
    /// or under a condition, is reached by no start.
    pub fn outside(&self) -> &[OutsideUse] {
        &self.log.outside
    }

    /// How a script, a plugin or a public module certainly comes to a use of another project.
    pub fn reaches(&self, dist: &Distribution, used: &OutsideUse) -> Option<Reached> {
        let route =
            *self.route_places.get(&(Tier::Public, Install::Any, Exceptions::IMPORT.bits()))?;
        let (reach, unit) = (&self.routes[route], used.at.unit as usize);
        let targets = reach.targets(unit) & used.on;
        let start = reach.root(unit, targets)? - dist.modules.len();
        Some(Reached {
            start,
            targets,
            is_certain: true,
            install: Install::Any,
            route: Some(route),
        })
    }

    /// The innermost module and line of a stack.
    pub fn place(&self, stack: Stack) -> Option<(ModuleId, u32)> {
        self.log.frames(stack).next().map(|frame| (frame.module as usize, frame.line))
    }

    /// The lines from a start to a stack in a unit, outermost first.
    pub fn chain(
        &self,
        dist: &Distribution,
        (unit, stack): (Unit, Stack),
        reached: Option<&Reached>,
        chains: &mut Chains,
    ) -> Vec<Step> {
        let route =
            reached.and_then(|reached| Some((&self.routes[reached.route?], reached.targets)));
        let importers =
            route.into_iter().flat_map(|(reach, targets)| reach.way_back(unit, targets));
        let frames = [stack]
            .into_iter()
            .chain(importers.map(|(_, stack)| stack))
            .flat_map(|it| self.log.frames(it));
        let mut steps =
            chains.take(frames.map(|frame| dist.step_at(frame.module as usize, frame.line)));
        // A package above the start may fail before the start itself runs.
        if let Some(start) = reached.map(|reached| self.starts[reached.start].module)
            && steps.first().is_none_or(|first| first.module != dist.modules[start].name)
        {
            steps.insert(0, dist.step(start, None));
        }
        steps
    }
}
