//! A file's code, in the order in which Python runs it.
//!
//! Expressions are in postfix order and work on a stack. A compound statement is one operation
//! followed by its [`Op::Block`]s, so the executor can take both ways of a branch.

use std::ops::Range;

use crate::targets::Truth;

/// A count, or a place in one of a program's tables. Three bytes keep an [`Op`] at four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Index([u8; 3]);

impl Index {
    pub const MAX: usize = (1 << 24) - 1;

    pub fn new(value: usize) -> Self {
        let [_, bytes @ ..] = (value.min(Self::MAX) as u32).to_be_bytes();
        Self(bytes)
    }

    pub fn get(self) -> usize {
        let [high, middle, low] = self.0;
        u32::from_be_bytes([0, high, middle, low]) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// What follows is on this line.
    Line(Index),
    /// So many operations, which the operation before them runs as it sees fit.
    Block(Index),

    Unknown,
    None,
    Bool(bool),
    Int(Index),
    Text(Index),
    /// A string that is too long to be a name or a path.
    LongText,
    /// Any other literal.
    Constant,
    /// Replaces a test of the version or the platform by where it holds.
    Test(Index),
    Pop,
    Duplicate,
    /// Makes something unknown of so many values.
    Combine(Index),

    Load(Index),
    LoadGlobal(Index),
    Store(Index),
    StoreGlobal(Index),
    StoreNonlocal(Index),
    /// `:=`, which binds outside any comprehension.
    StoreEnclosing(Index),
    /// An annotation with no value.
    Declare(Index),
    Delete(Index),
    Attribute(Index),
    /// The value, then its owner.
    StoreAttribute(Index),
    Item,
    StoreItem,
    DeleteItem,
    /// One value to so many, the first on top.
    Unpack(Index),

    Binary(Binary),
    InPlace(Binary),
    Not,
    Compare(Comparison),
    /// Joins the parts of an f-string.
    Concatenate(Index),
    List(Index),
    Tuple(Index),
    /// From so many values: a key and a value, or one under `**`.
    Dict(Index),
    /// These three mark the value on top as `*value`, `**value` or `name=value`.
    Star,
    DoubleStar,
    Keyword(Index),

    /// The callee, then so many arguments.
    Call(Index),
    /// A call that is a statement of its own.
    CallForEffect(Index),
    /// The decorator, then what it decorates.
    Decorate,
    /// Takes its defaults.
    Function(Index),
    /// The name of the class that follows.
    Named(Index),
    /// Takes so many bases and keywords, then the name. Its body follows.
    Class(Index),

    /// Runs one of [`super::Source::imports`], and gives the module that it names.
    Import(Index),
    /// From `a.b.c` to `a`.
    TopLevel,
    /// `from` the module on top, which stays, `import` this name.
    Take(Index),
    TakeAll,
    /// Reaches one of [`super::Source::version_specific`].
    VersionSpecific(Index),
    /// Reaches one of [`super::Source::hooks`].
    Hook(Index),

    /// Takes a test. Two blocks follow.
    If,
    /// As [`Op::If`], with blocks that each give a value.
    Choose,
    /// The right side follows as a block.
    And,
    Or,
    /// Takes the iterable. The body, which takes an item, and the `else` follow.
    For,
    /// The test, the body and the `else` follow.
    While,
    /// One block follows, which may or may not run.
    Maybe,
    /// One block follows, which runs only where annotations are evaluated at once.
    Annotation,
    /// The body, then the classes and the body of so many handlers, then `else` and `finally`.
    Try(Index),
    /// Takes the manager. The body, which takes what it gives, follows.
    With,
    /// Takes the first iterable, and hands it to the block that follows.
    Comprehension(Comprehension),
    /// Adds a key and a value to the comprehension.
    Collect,
    Return,
    Yield,
    Raise,
    Reraise,
    Break,
    Continue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Divide,
    Modulo,
    Union,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Is,
    In,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comprehension {
    List,
    Dict,
    /// A generator that nothing is seen to consume.
    Lazy,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Index,
    pub line: u32,
    pub code: Range<u32>,
    pub parameters: Range<u32>,
    pub traits: Traits,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Traits: u8 {
        const ASYNC = 1;
        const GENERATOR = 1 << 1;
        /// It yields under a handler or a context manager, and so may swallow an error.
        const GUARDS_YIELD = 1 << 2;
        /// It, or a function of its file that it names, may bind a module's names or add a hook.
        const BINDS_GLOBALS = 1 << 3;
        /// It names something that reads files, or what looks like a file.
        const NAMES_FILES = 1 << 4;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: Index,
    pub kind: ParameterKind,
    pub has_default: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ParameterKind {
    PositionalOnly,
    PositionalOrKeyword,
    /// `*args`.
    OtherPositional,
    KeywordOnly,
    /// `**kwargs`.
    OtherKeywords,
}

/// A class under a decorator that is called `dataclass`.
#[derive(Clone, Debug)]
pub struct Dataclass {
    pub name: Index,
    /// Each with whether `__init__` takes it. `None` where that cannot be told.
    pub fields: Option<Box<[(Parameter, bool)]>>,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The module's own code, then the bodies of its functions.
    pub code: Vec<Op>,
    pub module_end: usize,
    pub functions: Vec<Function>,
    pub parameters: Vec<Parameter>,
    pub dataclasses: Vec<Dataclass>,
    pub tests: Vec<Truth>,
    /// Names that some function declares `global` or `nonlocal`, so that any call may change them.
    /// Sorted.
    pub volatile: Vec<Index>,
    /// The names of the methods that have [`Traits::BINDS_GLOBALS`] by their own code.
    pub global_binders: Vec<Index>,
    /// Names that the module binds under `TYPE_CHECKING`.
    pub typing_only: Vec<Index>,
    /// Each distinct name and short string, end to end.
    pub(super) strings: String,
    pub(super) string_ends: Vec<u32>,
}

impl Program {
    pub fn string(&self, index: Index) -> &str {
        let start = index.get().checked_sub(1).map_or(0, |before| self.string_ends[before]);
        &self.strings[start as usize..self.string_ends[index.get()] as usize]
    }

    pub fn string_count(&self) -> usize {
        self.string_ends.len()
    }

    /// Whether it has this name, attribute or string anywhere.
    pub fn mentions(&self, text: &str) -> bool {
        !text.is_empty() && self.strings_with(text).any(|whole| whole == text)
    }

    /// Whether its code reads a name or an attribute that is called so.
    pub fn uses_name(&self, name: &str) -> bool {
        let is_it = |op: &Op| matches!(*op, Op::Load(it) | Op::Attribute(it) | Op::Take(it) if self.string(it) == name);
        self.strings.contains(name) && self.code.iter().any(is_it)
    }

    /// Its names and strings that have this in them. One may come more than once.
    pub fn strings_with(&self, part: &str) -> impl Iterator<Item = &str> {
        memchr::memmem::find_iter(self.strings.as_bytes(), part.as_bytes()).filter_map(|at| {
            let index = self.string_ends.partition_point(|&end| end as usize <= at);
            (self.string_ends[index] as usize >= at + part.len())
                .then(|| self.string(Index::new(index)))
        })
    }

    /// Its short string literals, each with its line.
    pub fn literals(&self) -> impl Iterator<Item = (&str, u32)> {
        let mut line = 0;
        let literal = move |op: &Op| match *op {
            Op::Line(number) => {
                line = number.get() as u32;
                None
            }
            Op::Text(text) => Some((self.string(text), line)),
            _ => None,
        };
        self.code.iter().filter_map(literal)
    }

    /// Its short string literals, but for the lists that make up `__all__`.
    pub fn unexported_literals(&self) -> impl Iterator<Item = &str> {
        let mut is_exported = false;
        self.code.iter().rev().filter_map(move |op| {
            match *op {
                Op::Text(text) if !is_exported => return Some(self.string(text)),
                Op::Store(name) => is_exported = self.string(name) == "__all__",
                Op::Text(_) | Op::Line(_) | Op::List(_) | Op::Tuple(_) | Op::InPlace(_) => {}
                _ => is_exported = false,
            }
            None
        })
    }

    pub fn parameters_of(&self, function: &Function) -> &[Parameter] {
        &self.parameters[function.parameters.start as usize..function.parameters.end as usize]
    }

    /// The block that starts at `at`, which moves past it.
    pub fn block(&self, at: &mut usize) -> Range<usize> {
        let length = match self.code.get(*at) {
            Some(Op::Block(length)) => length.get(),
            _ => 0,
        };
        let start = *at + 1;
        *at = start + length;
        start..*at
    }

    /// The names that some code binds in its own scope, each with its place and line.
    pub fn stores(&self, code: Range<usize>) -> impl Iterator<Item = (Index, usize, u32)> {
        let (mut at, mut line) = (code.start, 0);
        std::iter::from_fn(move || {
            while at < code.end {
                at += 1;
                match self.code[at - 1] {
                    Op::Line(number) => line = number.get() as u32,
                    Op::Store(name) | Op::StoreEnclosing(name) => {
                        return Some((name, at - 1, line));
                    }
                    Op::Class(_) | Op::Comprehension(_) => drop(self.block(&mut at)),
                    _ => {}
                }
            }
            None
        })
    }

    /// Each `owner.name = ...`, with the last name of the owner if it has one.
    pub fn assigned_attributes(&self) -> impl Iterator<Item = (Option<&str>, &str)> {
        self.code.windows(2).filter_map(|pair| match *pair {
            [
                Op::Load(owner) | Op::LoadGlobal(owner) | Op::Attribute(owner),
                Op::StoreAttribute(name),
            ] => Some((Some(self.string(owner)), self.string(name))),
            [_, Op::StoreAttribute(name)] => Some((None, self.string(name))),
            _ => None,
        })
    }
}
