//! The values that the executor works with, and where they are kept.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::imports::flow::{Envs, Flow};
use crate::model::ModuleId;
use crate::python::program;

/// Makes a type for places in one of the heap's tables.
macro_rules! ids {
    ($($id:ident => $table:ident: $item:ty,)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $id(u32);

        impl<'d> std::ops::Index<$id> for Heap<'d> {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }

        impl<'d> std::ops::IndexMut<$id> for Heap<'d> {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.0 as usize]
            }
        }

        impl<'d> Store<$item> for Heap<'d> {
            type Id = $id;
            fn add(&mut self, item: $item) -> $id {
                self.$table.push(item);
                $id(self.$table.len() as u32 - 1)
            }
        }
    )*};
}

pub trait Store<T> {
    type Id;
    fn add(&mut self, item: T) -> Self::Id;
}

ids! {
    ScopeId => scopes: Scope,
    FunctionId => functions: Function<'d>,
    ClassId => classes: Class,
    CollectionId => collections: Collection,
    PairId => pairs: (Value, Value),
    EitherId => eithers: Either,
    FlowId => flows: Flow,
    Symbol => symbols: Cow<'d, str>,
}

impl FlowId {
    pub const ALWAYS: Self = Self(0);
    pub const MAYBE: Self = Self(1);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Value {
    #[default]
    Unknown,
    None,
    Bool(bool),
    Int(u32),
    Text(Symbol),
    /// A string whose text is unknown.
    SomeText,
    /// Another literal.
    Constant,
    /// A string or `Path` that starts in `site-packages`, as `./acme/data`.
    Path(Symbol),
    /// A boolean that differs between environments, or is unknown.
    Test(FlowId),
    Either(EitherId),
    Collection(CollectionId),

    Module(u32),
    /// A module's `__spec__`.
    Spec(u32),
    /// `globals()`, `vars(x)` or `x.__dict__`.
    Names(ScopeId),
    /// The module of some caller, and its names.
    CallerModule,
    CallerNames,

    Function(FunctionId),
    Descriptor(Descriptor, FunctionId),
    /// A function and its first argument.
    Bound(PairId),
    /// A string, path or collection, and the name of one of its methods.
    Method(PairId),
    Class(ClassId),
    Instance(ScopeId),
    /// A class and the first argument of its method.
    Super(PairId),
    /// Whatever an unknown decorator made of a definition.
    DecoratedFunction(FunctionId),
    DecoratedClass(ClassId),

    /// By dotted name, from the standard library or from another project.
    Stdlib(Symbol),
    Outside(Symbol),
    /// An unknown object that, as a context manager, lets every exception through.
    Transparent,
    /// `contextlib.suppress` of these classes.
    Suppress(CollectionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptor {
    Static,
    Class,
    Property,
}

/// One value in some environments, and another in the rest.
#[derive(Clone, Copy)]
pub struct Either {
    pub on: Envs,
    pub then: Value,
    pub otherwise: Value,
    pub depth: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    Module(u32),
    Class,
    Function,
    Comprehension,
    Instance(ClassId),
}

pub struct Scope {
    pub kind: ScopeKind,
    pub names: FxHashMap<Symbol, Binding>,
    /// The function scope around it.
    pub parent: Option<ScopeId>,
    /// Since when it may have names that are not in `names`.
    pub opened_at: Option<u32>,
    /// Something refers to it that may outlive its call.
    pub is_captured: bool,
    pub born: Birth,
}

/// The unit and the top-level statement that made an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Birth {
    pub unit: u32,
    pub statement: u32,
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub value: Value,
    pub bound: FlowId,
    /// When its module first bound it; zero if something else did.
    pub clock: u32,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Assigned,
    Decorated,
    /// As an attribute of an instance, by its `__init__`.
    Initialized,
    /// An annotation promises it, and something that cannot be seen may bind it.
    Declared,
    /// By `import`.
    Imported,
    /// By `from`, with the module if it is the distribution's own.
    Taken(Option<u32>),
    Starred(u32),
    /// By a star import from a module that, in another order, would still be running.
    StarredInCycle(u32),
    /// Perhaps by a star import, though `__all__` is not seen to list it.
    Unlisted,
    /// By Python, when the submodule was first imported.
    Submodule,
}

pub struct Function<'d> {
    pub definition: &'d program::Function,
    pub module: ModuleId,
    pub closure: Option<ScopeId>,
    pub class: Option<ClassId>,
    pub defaults: Box<[Value]>,
    /// The function whose name and signature it bears.
    pub wraps: Option<FunctionId>,
    /// Its name, defaults or code have been replaced.
    pub is_altered: bool,
    /// It is not just its name.
    pub has_other_parameters: bool,
    pub is_abstract: bool,
    pub is_context_manager: bool,
    pub has_escaped: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Own(ClassId),
    Stdlib(Symbol),
    /// With its dotted name, if it is known.
    Foreign(Option<Symbol>),
}

pub struct Class {
    pub name: Symbol,
    pub module: ModuleId,
    pub scope: ScopeId,
    /// Itself, then its bases in the order in which Python searches them.
    pub order: Rc<[Base]>,
    pub metaclass: Option<ClassId>,
    /// A metaclass may have changed what it holds and how it is called.
    pub is_remade: bool,
    /// As by `dataclass`.
    pub has_generated_methods: bool,
    pub is_abstract_base: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CollectionKind {
    /// Or a set.
    List,
    Tuple,
    Dict,
}

#[derive(Clone, Copy)]
pub struct Item {
    /// Unknown but in a dictionary, where the later of two equal keys stands.
    pub key: Value,
    pub value: Value,
    pub on: FlowId,
}

pub struct Collection {
    pub kind: CollectionKind,
    pub items: Vec<Item>,
    /// It may hold more than `items`.
    pub is_open: bool,
    /// A module or an object holds it, so code that is not followed may reach it.
    pub is_shared: bool,
    pub is_changed: bool,
    /// Its items may be in another order.
    pub is_unordered: bool,
    pub has_escaped: bool,
    pub born: Birth,
}

impl Collection {
    /// Whether what it lacks is certainly not in it. A registry starts empty or grows.
    pub fn is_complete(&self) -> bool {
        let is_registry = self.kind != CollectionKind::Tuple
            && self.is_shared
            && (self.is_changed || self.items.is_empty());
        !self.is_open && !is_registry
    }

    /// Its values, if they are the same in every environment and there are no others.
    pub fn exact(&self) -> Option<impl ExactSizeIterator<Item = Value> + '_> {
        let is_exact = self.kind != CollectionKind::Dict
            && !self.is_unordered
            && self.is_complete()
            && self.items.iter().all(|item| item.on == FlowId::ALWAYS);
        is_exact.then(|| self.items.iter().map(|item| item.value))
    }
}

pub struct Heap<'d> {
    scopes: Vec<Scope>,
    functions: Vec<Function<'d>>,
    classes: Vec<Class>,
    collections: Vec<Collection>,
    pairs: Vec<(Value, Value)>,
    eithers: Vec<Either>,
    flows: Vec<Flow>,
    symbols: Vec<Cow<'d, str>>,
    by_text: FxHashMap<Cow<'d, str>, Symbol>,
    /// The scopes of calls that have ended.
    free: Vec<ScopeId>,
}

impl<'d> Heap<'d> {
    pub fn new() -> Self {
        Self {
            scopes: Vec::new(),
            functions: Vec::new(),
            classes: Vec::new(),
            collections: Vec::new(),
            pairs: Vec::new(),
            eithers: Vec::new(),
            flows: vec![Flow::ALWAYS, Flow::MAYBE],
            symbols: Vec::new(),
            by_text: FxHashMap::default(),
            free: Vec::new(),
        }
    }

    pub fn symbol(&mut self, text: impl Into<Cow<'d, str>>) -> Symbol {
        let text = text.into();
        self.find_symbol(&text).unwrap_or_else(|| {
            let symbol = self.add(text.clone());
            self.by_text.insert(text, symbol);
            symbol
        })
    }

    pub fn find_symbol(&self, text: &str) -> Option<Symbol> {
        self.by_text.get(text).copied()
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self[symbol]
    }

    pub fn flow(&mut self, flow: Flow) -> FlowId {
        match self.flows.last() == Some(&flow) {
            true => FlowId(self.flows.len() as u32 - 1),
            false => self.add(flow),
        }
    }

    pub fn scope(&mut self, kind: ScopeKind, parent: Option<ScopeId>, born: Birth) -> ScopeId {
        let names = FxHashMap::default();
        let mut scope = Scope { kind, names, parent, opened_at: None, is_captured: false, born };
        match self.free.pop_if(|_| kind == ScopeKind::Function) {
            Some(id) => {
                scope.names = std::mem::take(&mut self[id].names);
                self[id] = scope;
                id
            }
            None => self.add(scope),
        }
    }

    pub fn release(&mut self, id: ScopeId) {
        if !self[id].is_captured {
            self[id].names.clear();
            self.free.push(id);
        }
    }

    pub fn binding(&self, scope: ScopeId, name: &str) -> Option<&Binding> {
        self[scope].names.get(&self.find_symbol(name)?)
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    pub fn class_ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.classes.len() as u32).map(ClassId)
    }

    pub fn next_class(&self) -> ClassId {
        ClassId(self.classes.len() as u32)
    }
}
