//! Writes operations, and the tables that they point into.

use ruff_text_size::TextSize;

use super::scope::Meaning;
use super::{Block, Lowerer};
use crate::python::paths::PathOperation;
use crate::python::program::{Index, Op, Traits};
use crate::python::{Timing, guesses};

impl<'a> Lowerer<'a> {
    pub(super) fn emit(&mut self, op: Op) {
        self.source.program.code.push(op);
    }

    pub(super) fn mark_line(&mut self, offset: TextSize) {
        let line = self.lines.number(offset.into());
        if std::mem::replace(&mut self.marked_line, line) != line {
            self.emit(Op::Line(Index::new(line as usize)));
        }
    }

    /// Starts a block, for [`Self::close_block`] to end.
    pub(super) fn open_block(&mut self) -> usize {
        self.marked_line = 0;
        self.emit(Op::Block(Index::new(0)));
        self.source.program.code.len()
    }

    pub(super) fn close_block(&mut self, start: usize) {
        self.marked_line = 0;
        let code = &mut self.source.program.code;
        code[start - 1] = Op::Block(Index::new(code.len() - start));
    }

    pub(super) fn block<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.open_block();
        let result = lower(self);
        self.close_block(start);
        result
    }

    fn add_string(&mut self, text: &str) -> Index {
        let program = &mut self.source.program;
        program.strings.push_str(text);
        program.string_ends.push(program.strings.len() as u32);
        Index::new(program.string_ends.len() - 1)
    }

    pub(super) fn string(&mut self, text: &'a str) -> Index {
        let (index, traits) = self.strings.get(text).copied().unwrap_or_else(|| {
            let entry = (self.add_string(text), traits_of(text));
            self.strings.insert(text, entry);
            entry
        });
        self.traits |= traits;
        index
    }

    /// An identifier, mangled as Python does in a class.
    pub(super) fn name(&mut self, name: &'a str) -> Index {
        if name.starts_with("__") && !name.ends_with("__") {
            let class = self.class_name.trim_start_matches('_');
            if !class.is_empty() {
                return self.add_string(&["_", class, name].concat());
            }
        }
        self.string(name)
    }

    pub(super) fn load(&mut self, name: &'a str) {
        let op = match self.name(name) {
            _ if !self.type_parameters.is_empty() && self.type_parameters.contains(name) => {
                Op::Unknown
            }
            index if !self.globals.is_empty() && self.globals.contains(name) => {
                Op::LoadGlobal(index)
            }
            index => Op::Load(index),
        };
        self.emit(op);
    }

    /// Stores the value on top under a name.
    pub(super) fn bind(&mut self, name: &'a str, meaning: Meaning) {
        self.scope.bind(name, meaning);
        let index = self.name(name);
        if self.context.block == Block::Module && self.context.when.timing == Timing::Typing {
            self.source.program.typing_only.push(index);
        }
        self.emit(match () {
            () if !self.globals.is_empty() && self.globals.contains(name) => Op::StoreGlobal(index),
            () if !self.nonlocals.is_empty() && self.nonlocals.contains(name) => {
                Op::StoreNonlocal(index)
            }
            () => Op::Store(index),
        });
    }
}

/// What a name or a string says of a function that has it.
fn traits_of(text: &str) -> Traits {
    use PathOperation::{List, Open, Read};
    if guesses::reaches_globals(text) {
        Traits::BINDS_GLOBALS
    } else if matches!(PathOperation::of_method(text), Some(Open | Read | List))
        || matches!(text, "__file__" | "__path__" | "listdir" | "PackageLoader")
        || guesses::looks_like_a_file(text)
    {
        Traits::NAMES_FILES
    } else {
        Traits::empty()
    }
}
