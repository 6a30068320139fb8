//! Holds what the observer recorded against the policy's boundaries.

use std::collections::BTreeSet;

use super::installed::{Installed, Shipped, module_at};
use super::observer::{Frame, Import, Plan, Record};
use crate::dotted;
use crate::findings::Selection;
use crate::findings::{Problem, Step};
use crate::model::Absent;
use crate::packaging::clip;
use crate::policy::{Forbid, Level, Policy, WORKS_WITHOUT};
use crate::python::Timing;
use crate::rules::release::SMOKE_FAILURE;
use crate::rules::{FORBIDDEN_IMPORT, Rule, SYS_MODULES_WRITE, is_allowed_import, matched};
use crate::words::listed;

/// Asks the observer for no more than the rules that are on can use.
pub fn plan(policy: &Policy, selection: &Selection, installed: &Installed<'_>) -> Plan {
    let is_on = |rule: &Rule| selection.level(rule) != Level::Off;
    let forbidden = policy.forbid.iter().filter(|_| is_on(&FORBIDDEN_IMPORT)).flat_map(|it| &it.to);
    let protected = policy.sys_modules.iter().filter(|_| is_on(&SYS_MODULES_WRITE));
    Plan {
        own: installed.top_level(),
        watched: forbidden.map(|to| dotted::top_level(to.fixed_part()).to_owned()).collect(),
        protected: protected.flat_map(|it| &it.protect).map(|name| name.to_string()).collect(),
        ..Plan::default()
    }
}

pub fn judge(
    policy: &Policy,
    installed: &Installed<'_>,
    records: &[Record],
) -> Vec<(&'static Rule, usize, Problem)> {
    let mut problems = Vec::new();
    let (mut planted, mut replaced) = (BTreeSet::new(), BTreeSet::new());
    let mut crossings = Vec::new();
    for record in records {
        match record {
            Record::Started => {}
            Record::Planted { name } => drop(planted.insert(name.as_str())),
            Record::Replaced { name } => drop(replaced.insert(name)),
            Record::Import(import) => {
                let stack: Vec<Caller<'_>> =
                    import.stack.iter().map(|frame| Caller::of(frame, installed)).collect();
                let boundaries = policy.forbid.iter().map(|forbid| Boundary { policy, forbid });
                crossings.extend(boundaries.flat_map(|it| it.crossings(import, &stack, installed)));
            }
        }
    }
    // Processes end in any order, and the shortest chain tells most.
    crossings
        .sort_by_key(|it| (it.is_inferred, it.problem.chain.len(), it.problem.message.clone()));
    let mut places = BTreeSet::new();
    for Crossing { artifact, problem, is_inferred } in crossings {
        if places.insert((artifact, problem.member.clone(), problem.line)) || !is_inferred {
            problems.push((&FORBIDDEN_IMPORT, artifact, problem));
        }
    }

    let is_outermost = |name: &&&str| dotted::parent(name).is_none_or(|it| !planted.contains(it));
    for name in planted.iter().filter(is_outermost) {
        let message = format!("`{}` was planted in `sys.modules` and left there", clip(name));
        let help = "import the real module, or remove the entry when its user is done";
        problems.push((
            &SYS_MODULES_WRITE,
            installed.artifact(),
            Problem::new(*name, message).help(help),
        ));
    }
    for name in replaced {
        let message = format!("`{name}` was replaced, so the observer may have missed imports");
        let problem = Problem::new(name, message).help("restore it before the process ends");
        problems.push((&SMOKE_FAILURE, installed.artifact(), problem));
    }
    problems
}

/// What `works-without` lists, where the distribution imported it as it loaded, in a way that `check`
/// cannot see: through a call, or by a computed name.
pub fn early_imports(
    absent: &[Absent],
    installed: &Installed<'_>,
    records: &[Record],
) -> Vec<(&'static Rule, usize, Problem)> {
    let early = |record: &Record| {
        let Record::Import(import) = record else { return None };
        let imported = absent.iter().find_map(|absent| absent.provides(&import.module))?;
        let stack: Vec<_> = import.stack.iter().map(|frame| Caller::of(frame, installed)).collect();
        let importer = stack.last()?;
        let shipped = importer.shipped.as_ref().filter(|it| it.artifact == installed.artifact())?;
        let module = installed.wheel().modules.find(&importer.module);
        let source = module.and_then(|id| installed.wheel().modules[id].source.as_ref());
        let mut written = source.into_iter().flat_map(|source| &source.imports);
        if written
            .any(|it| it.site.line == importer.frame.line && it.when.timing == Timing::ImportTime)
        {
            return None;
        }
        let message = format!(
            "`{}` imported `{imported}` at import time, and `{}` must work without it",
            importer.module,
            shipped.dist.name()
        );
        let problem = Problem::new(imported, message)
            .crossing(WORKS_WITHOUT, &importer.module)
            .member(&shipped.member)
            .line(importer.frame.line, "")
            .chain(stack.iter().map(Caller::step).collect())
            .help("call the function when its feature is used, and not as a module loads");
        Some((&FORBIDDEN_IMPORT, shipped.artifact, problem))
    };
    let mut problems: Vec<_> = records.iter().filter_map(early).collect();
    // Processes end in any order.
    problems.sort_by_key(|(.., it)| (it.member.clone(), it.line, it.chain.len()));
    problems.dedup_by_key(|(.., it)| (it.member.clone(), it.line));
    problems
}

/// A frame, with the module that its file is.
struct Caller<'a> {
    frame: &'a Frame,
    /// Empty for the command's own code.
    module: String,
    shipped: Option<Shipped<'a>>,
}

impl<'a> Caller<'a> {
    fn of(frame: &'a Frame, installed: &Installed<'a>) -> Self {
        let shipped = installed.shipped(&frame.file);
        let module = match &shipped {
            Some(shipped) => shipped.module.clone(),
            None if frame.is_installed() => module_at(&frame.file),
            None => String::new(),
        };
        Self { frame, module, shipped }
    }

    fn name(&self) -> &str {
        if self.frame.is_installed() { &self.module } else { &self.frame.file }
    }

    fn step(&self) -> Step {
        let member = self.shipped.as_ref().map_or(&self.frame.file, |shipped| &shipped.member);
        let (member, line) = (Some(member.clone()), Some(self.frame.line));
        Step { module: self.name().to_owned(), member, line, excerpt: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    From,
    Through,
    To,
    /// Application code on neither side.
    Neutral,
    /// A requirement's code, or a module that `except` exempts. It leaves a route as it was.
    Bystander,
}

struct Crossing {
    artifact: usize,
    problem: Problem,
    /// It rests on a forbidden module's body being on the stack, not on the import that ran it.
    is_inferred: bool,
}

struct Boundary<'a> {
    policy: &'a Policy,
    forbid: &'a Forbid,
}

impl Boundary<'_> {
    /// Where patterns overlap, the more specific says what a module is.
    fn side(&self, module: &str) -> Side {
        let forbid = self.forbid;
        let (from, to) = (matched(forbid.from.get_ref(), module), matched(&forbid.to, module));
        match matched(&forbid.through, module) {
            _ if module.is_empty() => Side::Neutral,
            through @ Some(_) if through >= to => Side::Through,
            _ if to.is_some() && from <= to => Side::To,
            _ if from.is_some() && matched(&forbid.except, module).is_some() => Side::Bystander,
            _ if from.is_some() => Side::From,
            _ => Side::Neutral,
        }
    }

    fn side_of(&self, caller: &Caller<'_>) -> Side {
        match self.side(&caller.module) {
            Side::Neutral if caller.shipped.is_none() && caller.frame.is_installed() => {
                Side::Bystander
            }
            side => side,
        }
    }

    fn crossings(
        &self,
        import: &Import,
        stack: &[Caller<'_>],
        installed: &Installed<'_>,
    ) -> Vec<Crossing> {
        // All that a forbidden module imports as it loads follows from the import that loaded it.
        let loading = stack.iter().enumerate().filter(|(_, caller)| caller.frame.is_body);
        let mut entered = loading.filter(|(_, caller)| self.side_of(caller) == Side::To);
        if let Some(entry) =
            entered.find_map(|(at, caller)| self.crossing(&stack[..at], &caller.module))
        {
            return vec![Crossing { is_inferred: true, ..entry }];
        }
        let taken = |name: &String| {
            let full = dotted::join(&import.module, name);
            let is_named =
                self.side(&import.module) != Side::To && !installed.has_module(&import.module);
            if installed.has_module(&full) || is_named { full } else { import.module.clone() }
        };
        let mut modules: BTreeSet<String> = import.names.iter().map(taken).collect();
        modules.extend(import.names.is_empty().then(|| import.module.clone()));
        let forbidden = modules.iter().filter(|module| self.side(module) == Side::To);
        forbidden.filter_map(|module| self.crossing(stack, module)).collect()
    }

    /// What is wrong, if anything, with importing a forbidden module from this stack.
    fn crossing(&self, stack: &[Caller<'_>], imported: &str) -> Option<Crossing> {
        let forbid = self.forbid;
        let start = stack.iter().rposition(|caller| self.side_of(caller) == Side::From)?;
        let (source, between) = (&stack[start], &stack[start + 1..]);
        let is_loading = |it: &Caller<'_>| it.frame.is_body && self.side_of(it) == Side::From;
        if (forbid.import_time_only && !stack.iter().any(is_loading))
            || (forbid.direct_only && !between.is_empty())
            || self.is_excepted(&stack[start..])
        {
            return None;
        }
        let first = |side| between.iter().find(|caller| self.side_of(caller) == side);
        let help = if forbid.through.is_empty() {
            // A callback that the forbidden side or the command handed over imports for its owner.
            let is_callback = |it: &Caller<'_>| {
                !it.frame.is_body && (self.side_of(it) == Side::To || !it.frame.is_installed())
            };
            if between.iter().any(is_callback) {
                return None;
            }
            "remove the import, or have the caller hand over what is needed".to_owned()
        } else {
            let route = listed(&forbid.through);
            match (first(Side::Through), first(Side::Neutral)) {
                (Some(_), None) => return None,
                (Some(_), Some(neutral)) => {
                    format!("`{}` breaks the route through {route}", neutral.name())
                }
                (None, _) => format!("go through {route}"),
            }
        };

        let (importer, shipped) =
            stack.iter().rev().find_map(|it| Some((it, it.shipped.as_ref()?)))?;
        let blamed = first(Side::Neutral).filter(|_| !forbid.through.is_empty()).or(between.last());
        let way = blamed.map(|caller| format!(" by way of `{}`", caller.name()));
        let name = forbid.name.as_ref().map(|name| format!(": {name}"));
        let message = format!(
            "`{}` imported `{}`{} as it ran, which the policy forbids{}",
            source.module,
            clip(imported),
            way.unwrap_or_default(),
            name.unwrap_or_default()
        );
        let problem = Problem::new(imported, message)
            .member(&shipped.member)
            .line(importer.frame.line, "")
            .crossing(forbid.label(), &importer.module)
            .chain(stack[start..].iter().map(Caller::step).collect())
            .help(help);
        Some(Crossing { artifact: shipped.artifact, problem, is_inferred: false })
    }

    /// An `[[allow]]` takes one import out of the graph, wherever in a chain it lies.
    fn is_excepted(&self, chain: &[Caller<'_>]) -> bool {
        let boundary = (&FORBIDDEN_IMPORT, &*self.forbid.label());
        chain.iter().zip(&chain[1..]).any(|(importer, imported)| {
            importer.shipped.as_ref().is_some_and(|it| {
                let importer = (it.dist, &*importer.module, Some(&*it.member));
                is_allowed_import(self.policy, boundary, importer, &imported.module)
            })
        })
    }
}
