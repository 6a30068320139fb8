//! Tells an import that is optional by design from one whose requirement was forgotten.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::undeclared::brought_by;
use crate::dotted;
use crate::imports::{Link, Need, Target};
use crate::known::Role;
use crate::model::conventions::is_host;
use crate::model::{Distribution, Form, ModuleId};
use crate::python::program::{Op, Program};
use crate::python::{Timing, guesses};

/// Whether a module is optional by design: it is named for the project that it imports, lies among
/// integrations, or is a plugin of that project.
pub fn is_integration(dist: &Distribution, module: ModuleId, need: &Need) -> bool {
    is_made_for(dist, module, need) || lies_among_integrations(dist, module)
}

fn is_made_for(dist: &Distribution, module: ModuleId, need: &Need) -> bool {
    let name = &dist.modules[module].name;
    let mut plugins = dist.entry_points.iter().filter(|entry| !entry.is_script());
    guesses::distinctive_parts(&need.subject).any(|part| guesses::is_named_after(name, part))
        || plugins.any(|entry| is_host(&entry.group, &need.name))
}

fn lies_among_integrations(dist: &Distribution, module: ModuleId) -> bool {
    dist.modules[module].name.split_once('.').is_some_and(|(_, it)| guesses::holds_integrations(it))
}

/// Judges the imports of one distribution, and reads each file at most once.
pub struct OptionalImports<'d> {
    dist: &'d Distribution,
    /// Modules that users are offered, or that other code imports or names.
    in_use: Vec<bool>,
    /// By module, the places of its imports that the file itself shows to be optional.
    by_file: FxHashMap<ModuleId, FxHashSet<usize>>,
}

impl<'d> OptionalImports<'d> {
    pub fn of(dist: &'d Distribution) -> Self {
        let named: FxHashSet<&str> = dist
            .runtime_sources()
            .flat_map(|source| &source.possible_imports)
            .map(|name| dotted::last(name))
            .collect();
        let is_lazy = |id: ModuleId| {
            dist.modules[id].source.as_ref().is_some_and(|it| it.program.mentions("__getattr__"))
        };
        let in_use = dist.modules.iter().map(|module| {
            let name = dotted::last(&module.name);
            name == "__main__"
                || named.contains(name)
                || module.parent.is_none_or(|parent| name.starts_with('_') && is_lazy(parent))
        });
        let mut in_use: Vec<bool> = in_use.collect();
        dist.imports.trace.starts.iter().for_each(|start| in_use[start.module] = true);
        Self { dist, in_use, by_file: FxHashMap::default() }
    }

    /// Whether the maintainer evidently means users to do without `need`, or to bring it themselves.
    pub fn contains(&mut self, link: &Link, need: &Need) -> bool {
        let (dist, importer) = (self.dist, link.importer);
        if self.is_for_developers(link, need) || is_made_for(dist, importer, need) {
            return true;
        }
        if guesses::is_groundwork(&need.subject) || brought_by(dist, need, &[]).is_some() {
            return false;
        }
        lies_among_integrations(dist, importer)
            || dist.modules[importer]
                .package()
                .and_then(|it| it.split_once('.'))
                .is_some_and(|(_, it)| guesses::holds_alternatives(it))
            || self
                .by_file
                .entry(importer)
                .or_insert_with(|| optional_in_file(dist, importer))
                .contains(&link.import)
    }

    /// Code that no user runs, or a helper for tests that imports their runner.
    fn is_for_developers(&self, link: &Link, need: &Need) -> bool {
        let (dist, module) = (self.dist, &self.dist.modules[link.importer]);
        let timing = link.import(dist).when.timing;
        let is_program = module.form == Form::Script || dotted::last(&module.name) == "__main__";
        !self.in_use[link.importer]
            || dist.role(link.importer) == Role::Template
            || (timing == Timing::Main && module.parent.is_some() && !is_program)
            || (guesses::is_test_runner(&need.subject)
                && (timing == Timing::Deferred || guesses::helps_tests(&module.name)))
    }
}

/// The places of a module's imports that are optional by what else the file says.
fn optional_in_file(dist: &Distribution, module: ModuleId) -> FxHashSet<usize> {
    let Some(source) = &dist.modules[module].source else { return FxHashSet::default() };
    let (program, links) = (&source.program, dist.imports.links.from(module));
    let outside = |link: &Link| match link.target {
        Target::External(need) => Some(&dist.imports.supply.needs[need]),
        _ => None,
    };
    let lacking = || {
        let needs = links.iter().filter_map(|link| Some((link, outside(link)?)));
        needs.filter(|(_, need)| !need.lacking.is_empty())
    };
    // An integration may use what else belongs to that project's world.
    if lacking().any(|(_, need)| is_made_for(dist, module, need)) {
        return links.iter().map(|link| link.import).collect();
    }

    let mut announced = announced_words(program);
    announced.extend(source.recommended.iter().map(|name| guesses::squeezed(name)));
    let is_announced = |need: &Need| {
        let name = guesses::squeezed(dotted::top_level(&need.subject));
        announced.contains(&name) && !guesses::is_everyday_word(&name)
    };
    let mut optional: FxHashSet<usize> = lacking()
        .filter(|(link, need)| link.import(dist).when.certain().is_empty() && is_announced(need))
        .map(|(link, _)| link.import)
        .collect();
    for function in &program.functions {
        let imports =
            || imports_in(program, function.code.start as usize..function.code.end as usize);
        if imports().any(|import| optional.contains(&import)) {
            optional.extend(imports());
        }
    }

    let is_declared = |link: &&Link| match link.target {
        Target::Stdlib(backport) => backport.is_none(),
        _ => outside(link).is_some_and(|need| need.lacking_with_extras.is_empty()),
    };
    let declared: FxHashSet<usize> = links.iter().filter(is_declared).map(|it| it.import).collect();
    optional.extend(fallbacks(program, &declared));
    optional
}

/// What a file calls its functions and classes after, and the names that it has in strings.
fn announced_words(program: &Program) -> FxHashSet<String> {
    let classes = program.code.iter().filter_map(|op| match *op {
        Op::Named(name) => Some(name),
        _ => None,
    });
    let defined = program.functions.iter().map(|it| it.name).chain(classes);
    let strings = program.literals().map(|(text, _)| text).filter(|text| dotted::is_valid(text));
    defined.map(|name| program.string(name)).chain(strings).flat_map(guesses::phrases).collect()
}

/// The imports in the handlers of a `try` that imports nothing but what is `declared`.
fn fallbacks(program: &Program, declared: &FxHashSet<usize>) -> Vec<usize> {
    let mut found = Vec::new();
    for (place, op) in program.code.iter().enumerate() {
        let Op::Try(handlers) = *op else { continue };
        let mut at = place + 1;
        let mut tried = imports_in(program, program.block(&mut at)).peekable();
        if tried.peek().is_some() && tried.all(|import| declared.contains(&import)) {
            let blocks = (0..2 * handlers.get()).map(|_| program.block(&mut at));
            found.extend(blocks.flat_map(|block| imports_in(program, block)));
        }
    }
    found
}

fn imports_in(program: &Program, code: Range<usize>) -> impl Iterator<Item = usize> {
    program.code[code].iter().filter_map(|op| match *op {
        Op::Import(import) => Some(import.get()),
        _ => None,
    })
}
