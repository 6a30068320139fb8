//! `if` and `try`: which way a script goes, and what it does whichever way that is.

use std::collections::BTreeSet;

use ruff_python_ast::{self as ast, ExceptHandler, Expr, Stmt};
use ruff_text_size::Ranged;

use super::imports::is_standard;
use super::objects::Object;
use super::statements::Jump;
use super::{Script, Use};
use crate::build_config::environment::Supply;
use crate::dotted;
use crate::python::catches_import_errors;

/// Exceptions that neither an absent file nor an absent module raises.
const UNRELATED_ERRORS: [&str; 4] =
    ["TypeError", "UnicodeDecodeError", "UnicodeError", "ValueError"];

/// No build requirement brings one of these along.
const README_CONVERTERS: [&str; 4] = ["m2r", "m2r2", "pandoc", "pypandoc"];

/// The files that all the ways so far open. `None` before the first way.
type Common = Option<Vec<Use>>;

impl<'a> Script<'a> {
    pub(super) fn run_if(&mut self, branches: &'a ast::StmtIf) -> Jump {
        let others =
            branches.elif_else_clauses.iter().map(|other| (other.test.as_ref(), &other.body));
        let (before, mut jump, mut common) = (self.doubt, Jump::None, None);
        for (test, body) in [(Some(&*branches.test), &branches.body)].into_iter().chain(others) {
            let truth = test.map_or(Some(true), |test| self.decide(test));
            self.doubt += usize::from(truth.is_none());
            if truth != Some(false) {
                let doubt = self.doubt;
                jump = jump.max(self.one_way(&mut common, |script| script.run_block(body)));
                self.doubt = doubt;
            }
            if truth == Some(true) {
                let has_several_ways = std::mem::replace(&mut self.doubt, before) > before;
                self.open_anyway(common.filter(|_| has_several_ways));
                break;
            }
        }
        self.doubt = before;
        jump
    }

    /// `one if unknown else other`.
    pub(super) fn evaluate_either(&mut self, one: &'a Expr, other: &'a Expr) -> Object<'a> {
        let mut common = None;
        let [one, other] = self.maybe(|script| {
            [one, other]
                .map(|way| script.one_way(&mut common, |script| script.evaluate(way).object))
        });
        self.open_anyway(common);
        Object::either(one, other)
    }

    pub(super) fn run_try(&mut self, attempt: &'a ast::StmtTry) -> Jump {
        let handlers = attempt.handlers.iter().map(|ExceptHandler::ExceptHandler(handler)| handler);
        let catches_only = |handler: &ast::ExceptHandlerExceptHandler, errors: &[&str]| {
            let caught = handler.type_.as_deref().and_then(Expr::as_name_expr);
            caught.is_some_and(|name| errors.contains(&name.id.as_str()))
        };
        let fallback =
            handlers.clone().find(|it| it.type_.as_deref().is_none_or(catches_import_errors));
        let supplies: Vec<Option<Supply>> = attempt.body.iter().map(|it| self.supply(it)).collect();
        let first_open = supplies.iter().position(|supply| *supply != Some(Supply::Required));
        if let (Some(at), Some(fallback)) = (first_open, fallback)
            && supplies[at] == Some(Supply::Absent)
        {
            self.run_block(&attempt.body[..at]);
            return self
                .fall_back(&attempt.body[at], &fallback.body)
                .max(self.run_block(&attempt.finalbody));
        }

        let is_plain = |statement: &Stmt| {
            statement.as_assign_stmt().is_some_and(|assign| assign.value.is_literal_expr())
        };
        let guards_imports =
            handlers.clone().all(|it| catches_only(it, &["ImportError", "ModuleNotFoundError"]));
        let succeeds = supplies.first() == Some(&Some(Supply::Required))
            && attempt.body.iter().zip(&supplies).all(|(statement, supply)| match supply {
                Some(supply) => *supply == Supply::Required,
                None => is_plain(statement) || (guards_imports && statement.is_assign_stmt()),
            });
        if succeeds {
            let blocks = [&attempt.body, &attempt.orelse, &attempt.finalbody];
            return blocks
                .map(|block| self.run_block(block))
                .into_iter()
                .fold(Jump::None, Jump::max);
        }

        // After a first statement, even an unrelated error may cut the body short.
        let lets_it_through = handlers
            .clone()
            .all(|it| attempt.body.len() == 1 && catches_only(it, &UNRELATED_ERRORS));
        let (mut jump, mut common) = (Jump::None, None);
        if lets_it_through {
            jump = self.run_block(&attempt.body);
        }
        let body = (!lets_it_through).then_some(&attempt.body);
        for way in body.into_iter().chain(handlers.map(|handler| &handler.body)) {
            let follow = |script: &mut Self| script.run_block(way);
            jump = jump.max(self.maybe(|script| script.one_way(&mut common, follow)));
        }
        self.open_anyway(common.filter(|_| !lets_it_through));
        jump.max(self.maybe_run(&attempt.orelse)).max(self.run_block(&attempt.finalbody))
    }

    /// Runs the handler of an import that fails. One that only gives up makes the import a need.
    fn fall_back(&mut self, import: &'a Stmt, handler: &'a [Stmt]) -> Jump {
        let needed =
            imported_by(import).and_then(|it| self.use_of(it.into(), import.start().into()));
        let jump = self.run_block(handler);
        self.imported.extend(needed.filter(|_| self.has_stopped));
        jump
    }

    /// `None` for a statement that is no import.
    fn supply(&self, statement: &Stmt) -> Option<Supply> {
        let top = dotted::top_level(imported_by(statement)?);
        Some(match self.environment.supply(top) {
            _ if is_standard(top) || self.input.shipped.contains(top) => Supply::Possible,
            Supply::Unrequired | Supply::Absent if README_CONVERTERS.contains(&top) => {
                Supply::Absent
            }
            // A maintainer's build need not be isolated.
            _ if self.world.is_none() => Supply::Possible,
            Supply::Absent if self.input.has_late_requirements || self.has_side_effects => {
                Supply::Possible
            }
            supply => supply,
        })
    }

    /// Follows one of several ways, and keeps in `common` only the files that it opens too.
    fn one_way<T>(&mut self, common: &mut Common, follow: impl FnOnce(&mut Self) -> T) -> T {
        let (start, doubt) = (self.opened.len(), self.doubt);
        let result = follow(self);
        self.spend(self.opened.len() - start);
        let opened = self.opened[start..].iter().filter(|file| file.doubt == doubt);
        match common {
            None => *common = Some(opened.cloned().collect()),
            Some(files) => {
                let names: BTreeSet<&String> = opened.map(|file| &file.name).collect();
                files.retain(|file| names.contains(&file.name));
            }
        }
        result
    }

    fn open_anyway(&mut self, common: Common) {
        let (doubt, is_late) = (self.doubt, self.has_side_effects);
        let files = common.into_iter().flatten();
        self.opened.extend(files.map(|file| Use { doubt, after_side_effects: is_late, ..file }));
    }
}

fn imported_by(statement: &Stmt) -> Option<&str> {
    match statement {
        Stmt::Import(import) => import.names.first().map(|alias| alias.name.as_str()),
        Stmt::ImportFrom(import) if import.level == 0 => import.module.as_deref(),
        _ => None,
    }
}
