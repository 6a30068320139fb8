//! Import statements, and the calls and attributes that amount to them.

use ruff_python_ast::{Expr, ExprCall, StmtImport, StmtImportFrom};
use ruff_text_size::{Ranged, TextSize};

use super::conditions::{elements, integer, last_name, string};
use super::scope::{Meaning, Qualified, is_watched_module};
use super::{Block, Lowerer, Unlisted};
use crate::dotted;
use crate::python::program::{Index, Op};
use crate::python::{Anchor, Guard, Import, Name, Timing, guesses};
use crate::targets::{Python, Targets};

pub fn anchor(dots: u32) -> Anchor {
    match dots {
        0 => Anchor::Absolute,
        _ => Anchor::Package(dots.try_into().unwrap_or(u8::MAX)),
    }
}

/// A module name, and the names taken from it.
type Requested = (Anchor, Name, Box<[Name]>);

impl<'a> Lowerer<'a> {
    pub(super) fn import_statement(&mut self, stmt: &'a StmtImport) {
        for alias in &stmt.names {
            let module = alias.name.as_str();
            let requested = (Anchor::Absolute, module.into(), Box::default());
            self.statement_import(requested, stmt.is_lazy, alias.start());
            let top_level = dotted::top_level(module);
            let (name, meant) =
                alias.asname.as_deref().map_or((top_level, top_level), |name| (name, module));
            if meant != module {
                self.emit(Op::TopLevel);
            }
            self.bind(
                name,
                self.imported(Anchor::Absolute, meant.into(), is_watched_module(module)),
            );
        }
    }

    pub(super) fn import_from_statement(&mut self, stmt: &'a StmtImportFrom) {
        let (anchor, module) = (anchor(stmt.level), stmt.module.as_deref().unwrap_or_default());
        let names = stmt.names.iter().map(|alias| alias.name.as_str().into()).collect();
        self.statement_import((anchor, module.into(), names), stmt.is_lazy, stmt.start());
        let watched = anchor == Anchor::Absolute && is_watched_module(module);
        for alias in &stmt.names {
            if &alias.name == "*" {
                self.has_star_import = true;
                self.emit(Op::TakeAll);
                continue;
            }
            if module == "__future__" && &alias.name == "annotations" {
                self.postponed_annotations = true;
                self.note_syntax(Unlisted::PostponedAnnotations, stmt.start());
            }
            let meaning = match watched || self.detail.attributes {
                true => self.imported(anchor, dotted::join(module, &alias.name).into(), watched),
                false => Meaning::Other,
            };
            let taken = self.name(&alias.name);
            self.emit(Op::Take(taken));
            self.bind(alias.asname.as_ref().unwrap_or(&alias.name), meaning);
        }
        self.emit(Op::Pop);
    }

    fn imported(&self, anchor: Anchor, name: Name, watched: bool) -> Meaning {
        let when = self.context.when;
        let bound_on = if when.guard == Guard::None { when.holds.certain } else { Targets::NONE };
        Meaning::Imported(Qualified { anchor, name, watched, bound_on })
    }

    fn statement_import(&mut self, requested: Requested, is_lazy: bool, start: TextSize) {
        let mut context = self.timed(if is_lazy { Timing::Deferred } else { Timing::ImportTime });
        if context.block == Block::Module && self.lazy_modules.contains(&requested.1.as_str()) {
            context.when.holds.certain &= Targets::before(Python::three(15));
        }
        let import = self.within(context, |lowerer| lowerer.record(requested, start));
        self.emit(if is_lazy { Op::Unknown } else { import });
    }

    fn record(&mut self, (anchor, module, names): Requested, start: TextSize) -> Op {
        let site = self.site(start);
        self.mark_line(start);
        if anchor == Anchor::Absolute {
            self.note_finder_import(&module, start);
        }
        self.source.imports.push(Import { anchor, module, names, when: self.context.when, site });
        Op::Import(Index::new(self.source.imports.len() - 1))
    }

    /// Lowers a call that imports a literal name as that import, and says whether it was one.
    pub(super) fn import_call(&mut self, call: &'a ExprCall, callee: Option<&str>) -> bool {
        let requested = match callee {
            Some("importlib.import_module") => import_module_target(call),
            Some("builtins.__import__" | "importlib.__import__") => dunder_import_target(call),
            _ => {
                let name = last_name(&call.func).unwrap_or_default();
                let is_helper = guesses::imports_by_name(name);
                self.computes_an_import |= is_helper;
                if is_helper || name == "find_spec" {
                    let asked = call.arguments.args.first().and_then(string);
                    self.source.probes.extend(asked.map(Name::from));
                }
                return false;
            }
        };
        let is_valid = |(anchor, module, _): &Requested| {
            dotted::is_valid(module) || (module.is_empty() && *anchor != Anchor::Absolute)
        };
        let Some(requested) = requested.filter(is_valid) else {
            self.computes_an_import = true;
            return false;
        };
        self.discard(&call.func);
        let import = self.record(requested, call.start());
        self.emit(import);
        if callee != Some("importlib.import_module") {
            let is_bare = call.arguments.len() == 1;
            self.emit(if is_bare { Op::TopLevel } else { Op::Combine(Index::new(1)) });
        }
        true
    }

    pub(super) fn note_attribute(
        &mut self,
        Qualified { anchor, name, .. }: Qualified,
        start: TextSize,
    ) {
        let when = self.context.when;
        if self.seen_attributes.insert((anchor, name.clone(), when.timing)) {
            let site = self.site(start);
            self.source.attributes.push(Import {
                anchor,
                module: name,
                names: Box::default(),
                when,
                site,
            });
        }
    }

    pub(super) fn finish_imports(&mut self) {
        if self.source.imports.iter().any(|import| import.when.timing == Timing::Deferred) {
            self.source.recommended = guesses::recommended(self.text).map(Name::from).collect();
        }
        if self.computes_an_import {
            let modules = self.source.program.literals().filter_map(|(it, _)| it.split(':').next());
            let modules = modules.map(|name| name.trim_start_matches('.'));
            let mut names: Vec<Name> =
                modules.filter(|name| dotted::is_valid(name)).map(Name::from).collect();
            names.sort_unstable();
            names.dedup();
            self.source.possible_imports = names;
        }
    }
}

fn import_module_target(call: &ExprCall) -> Option<Requested> {
    let written = string(call.arguments.find_argument_value("name", 0)?)?;
    let module = written.trim_start_matches('.');
    let dots = u8::try_from(written.len() - module.len()).ok()?;
    let (anchor, module) = match (dots, call.arguments.find_argument_value("package", 1)) {
        (0, _) => (Anchor::Absolute, module.into()),
        (_, Some(package)) => match (last_name(package), string(package)) {
            (Some("__package__"), _) => (Anchor::Package(dots), module.into()),
            (Some("parent"), _) if is_own_spec(package) => (Anchor::Package(dots), module.into()),
            (Some("__name__"), _) if package.is_name_expr() => {
                (Anchor::OwnName(dots), module.into())
            }
            (_, Some(package)) => {
                let base = dotted::prefixes(package).nth_back(usize::from(dots) - 1)?;
                (Anchor::Absolute, dotted::join(base, module).into())
            }
            _ => return None,
        },
        (_, None) => return None,
    };
    Some((anchor, module, Box::default()))
}

fn is_own_spec(attribute: &Expr) -> bool {
    attribute.as_attribute_expr().and_then(|attribute| last_name(&attribute.value))
        == Some("__spec__")
}

fn dunder_import_target(call: &ExprCall) -> Option<Requested> {
    let argument = |name, position| call.arguments.find_argument_value(name, position);
    let module = string(argument("name", 0)?)?;
    let dots = argument("level", 4).map_or(Some(0), integer)?;
    let listed = argument("fromlist", 3).and_then(elements).unwrap_or_default();
    let names = listed.iter().filter_map(string).filter(|name| dotted::is_identifier(name));
    Some((anchor(dots.try_into().ok()?), module.into(), names.map(Name::from).collect()))
}
