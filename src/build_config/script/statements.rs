//! Control flow: which statements certainly run.

use ruff_python_ast::{self as ast, Expr, Operator, Stmt};
use ruff_text_size::Ranged;

use super::objects::{Item, Object};
use super::{DEEPEST, Script};
use crate::dotted;

/// The furthest jump that a statement may take.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Jump {
    None,
    OutOfLoop,
    OutOfFunction,
}

impl<'a> Script<'a> {
    /// What follows a possible jump is in doubt until the loop or function ends.
    pub(super) fn run_block(&mut self, body: &'a [Stmt]) -> Jump {
        let mut furthest = Jump::None;
        self.depth += 1;
        for statement in body {
            if !self.spend(8) || self.depth > DEEPEST {
                self.fuel = 0;
                break;
            }
            let jump = self.run(statement);
            furthest = furthest.max(jump);
            if matches!(
                statement,
                Stmt::Return(_) | Stmt::Raise(_) | Stmt::Break(_) | Stmt::Continue(_)
            ) {
                break;
            }
            self.doubt += usize::from(jump != Jump::None);
        }
        self.depth -= 1;
        furthest
    }

    pub(super) fn maybe_run(&mut self, body: &'a [Stmt]) -> Jump {
        self.maybe(|script| script.run_block(body))
    }

    fn run(&mut self, statement: &'a Stmt) -> Jump {
        let offset = statement.start().into();
        match statement {
            Stmt::If(branches) => return self.run_if(branches),
            Stmt::For(each) => return self.run_for(each),
            Stmt::Try(attempt) => return self.run_try(attempt),
            Stmt::With(with) => return self.run_with(with),
            Stmt::While(repeat) => {
                self.evaluate(&repeat.test);
                return past_loop(self.maybe_run(&repeat.body)).max(self.maybe_run(&repeat.orelse));
            }
            Stmt::Match(choice) => {
                let jumps = choice.cases.iter().map(|case| self.maybe_run(&case.body));
                return jumps.max().unwrap_or(Jump::None);
            }
            Stmt::Raise(_) => self.has_stopped |= self.doubt == 0,
            Stmt::Break(_) | Stmt::Continue(_) => return Jump::OutOfLoop,
            Stmt::Return(exit) => {
                let item = exit.value.as_ref().map(|value| self.evaluate(value));
                let scope = &mut self.scopes[self.scope];
                let item = item.filter(|_| self.doubt == scope.doubt).unwrap_or_default();
                scope.result.get_or_insert(item);
                return Jump::OutOfFunction;
            }
            Stmt::Expr(expression) => {
                self.evaluate(&expression.value);
                self.note_call_for_effect(&expression.value);
            }
            Stmt::Assign(assign) => {
                let item = self.evaluate(&assign.value);
                assign.targets.iter().for_each(|target| self.assign(target, item.clone()));
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                let item = self.evaluate(value);
                self.assign(target, item);
            }
            Stmt::AugAssign(assign) => {
                let (left, right) = (self.evaluate(&assign.target), self.evaluate(&assign.value));
                if let (Object::List(list), Operator::Add) = (&left.object, assign.op) {
                    self.extend(*list, &right.object);
                } else {
                    let result = self.operate(&left.object, assign.op, &right.object);
                    self.assign(&assign.target, result.at(offset));
                }
            }
            Stmt::Delete(delete) => {
                delete.targets.iter().for_each(|target| self.assign(target, Item::default()));
            }
            Stmt::FunctionDef(function) if function.decorator_list.is_empty() => {
                self.bind(&function.name, Object::Function(function, self.scope).at(offset));
            }
            Stmt::FunctionDef(ast::StmtFunctionDef { name, .. })
            | Stmt::ClassDef(ast::StmtClassDef { name, .. }) => self.bind(name, Item::default()),
            Stmt::Global(global) => {
                self.spend(usize::from(global.range.len()));
                let unknown = global.names.iter().map(|name| (name.as_str(), Item::default()));
                self.scopes[0].names.extend(unknown);
            }
            Stmt::Import(import) => {
                for alias in &import.names {
                    let top = dotted::top_level(&alias.name);
                    match &alias.asname {
                        Some(name) => self.bind_import(name, &alias.name),
                        None => self.bind_import(top, top),
                    }
                    self.imported.extend(self.use_of(alias.name.to_string(), offset));
                }
            }
            Stmt::ImportFrom(ast::StmtImportFrom {
                module: Some(module), names, level: 0, ..
            }) => {
                for alias in names {
                    let name = alias.asname.as_ref().unwrap_or(&alias.name);
                    self.bind_import(name, &format!("{module}.{}", alias.name));
                }
                self.imported.extend(self.use_of(module.to_string(), offset));
            }
            _ => {}
        }
        Jump::None
    }

    /// Alternative imports of one name, as of `setup` from setuptools or distutils, mean the same.
    fn bind_import(&mut self, name: &'a str, dotted: &str) {
        self.spend(1 + dotted.len() / 8);
        self.scopes[self.scope].names.insert(name, Object::Named(dotted.into()).at(0));
    }

    pub(super) fn assign(&mut self, target: &'a Expr, item: Item<'a>) {
        match target {
            Expr::Name(name) => self.bind(&name.id, item),
            Expr::Starred(starred) => self.assign(&starred.value, Item::default()),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let items = self.items(&item.object).filter(|items| items.len() == elts.len());
                let mut items = items.into_iter().flatten();
                elts.iter()
                    .for_each(|target| self.assign(target, items.next().unwrap_or_default()));
            }
            Expr::Subscript(subscript) => {
                let (owner, key) =
                    (self.evaluate(&subscript.value), self.evaluate(&subscript.slice));
                match (&owner.object, key.object.text()) {
                    (Object::Dict(dict), Some(key)) => self.insert(*dict, key, item),
                    (Object::Named(_), _) => self.has_changed_world = true,
                    _ => self.lose_track(&owner.object),
                }
            }
            Expr::Attribute(attribute) => {
                let owner = self.evaluate(&attribute.value);
                self.lose_track(&owner.object);
            }
            _ => {}
        }
    }

    fn run_for(&mut self, each: &'a ast::StmtFor) -> Jump {
        let iterable = self.evaluate(&each.iter);
        let items = self.items(&iterable.object);
        let (before, mut jump) = (self.doubt, Jump::None);
        self.doubt += usize::from(items.is_none());
        for item in items.unwrap_or_else(|| vec![Item::default()]) {
            self.assign(&each.target, item);
            jump = jump.max(self.run_block(&each.body));
            self.doubt += usize::from(jump != Jump::None);
        }
        self.doubt = before;
        past_loop(jump).max(self.maybe_run(&each.orelse))
    }

    /// Any manager but a file may suppress an error or change the working folder.
    fn run_with(&mut self, with: &'a ast::StmtWith) -> Jump {
        let before = self.doubt;
        for manager in &with.items {
            let item = self.evaluate(&manager.context_expr);
            self.doubt += usize::from(!matches!(item.object, Object::File));
            if let Some(target) = &manager.optional_vars {
                self.assign(target, item);
            }
        }
        let jump = self.run_block(&with.body);
        self.doubt = before;
        jump
    }
}

fn past_loop(jump: Jump) -> Jump {
    if jump == Jump::OutOfLoop { Jump::None } else { jump }
}
