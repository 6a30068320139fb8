//! Binding names and looking them up.

use ruff_python_stdlib::builtins::{is_python_builtin, python_magic_globals};

use super::Executor;
use super::step::Role;
use super::values::{Binding, FlowId, Origin, ScopeId, ScopeKind, Symbol, Value};
use crate::imports::failure::Exceptions;
use crate::imports::flow::{Envs, Flow};
use crate::imports::log::Wanted;
use crate::model::{Form, ModuleId};
use crate::python::program::{Index, Op};
use crate::targets::Python;

impl Executor<'_> {
    pub(super) fn store_name(&mut self, op: Op, index: Index) {
        let (operand, name) = (self.stack.pop().unwrap_or_default(), self.symbol(index));
        let mut value = operand.value;
        if self.frame.program.volatile.binary_search(&index).is_ok() {
            self.lose(value);
            value = value.blurred();
        }
        let scope = match op {
            Op::StoreGlobal(_) => self.frame.globals,
            Op::StoreEnclosing(_) => self.frame.home,
            Op::StoreNonlocal(_) => {
                let outer = |&scope: &ScopeId| self.heap[scope].parent;
                let mut around = std::iter::successors(outer(&self.frame.home), outer);
                let owner = around.find(|&scope| self.heap[scope].names.contains_key(&name));
                owner.or(outer(&self.frame.home)).unwrap_or(self.frame.home)
            }
            _ => self.frame.scope,
        };
        let origin = if let Role::From(origin) = operand.role { origin } else { Origin::Assigned };
        self.bind(scope, name, value, origin);
    }

    /// Where a change to a scope happens, and the environments in which the scope exists.
    fn change_to(&self, scope: ScopeId) -> (Flow, Envs) {
        match self.heap[scope].kind {
            ScopeKind::Comprehension => (self.frame.flow, Envs::NONE),
            _ if scope == self.frame.home => (self.frame.flow, self.frame.entry),
            _ => (self.change_by(self.heap[scope].born.unit), self.all),
        }
    }

    /// A change to another unit's object may not happen, since this unit may not be imported.
    pub(super) fn change_by(&self, owner: u32) -> Flow {
        match owner == self.unit.id as u32 {
            true => self.frame.absolute(),
            false => Flow::at_most(self.frame.flow.possible),
        }
    }

    pub(super) fn bind(&mut self, scope: ScopeId, name: Symbol, value: Value, origin: Origin) {
        let (flow, whole) = self.change_to(scope);
        self.bind_under(scope, name, (value, origin), flow, whole);
    }

    /// Binds a name that may be there or not, to something unknown.
    pub(super) fn bind_perhaps(&mut self, scope: ScopeId, name: Symbol) {
        let flow = Flow::at_most(self.frame.flow.possible);
        let origin = self.heap[scope].names.get(&name).map_or(Origin::Assigned, |old| old.origin);
        self.bind_under(scope, name, (Value::Unknown, origin), flow, self.all);
    }

    pub(super) fn bind_under(
        &mut self,
        id: ScopeId,
        name: Symbol,
        (mut value, origin): (Value, Origin),
        flow: Flow,
        whole: Envs,
    ) {
        let scope = &self.heap[id];
        let old = scope.names.get(&name).copied().filter(|old| old.origin != Origin::Declared);
        let is_module = matches!(scope.kind, ScopeKind::Module(_));
        let is_local = matches!(scope.kind, ScopeKind::Function | ScopeKind::Comprehension);
        let clock = match old {
            Some(old) => old.clock,
            None if is_module && scope.born.unit == self.unit.id as u32 => self.tick(),
            None => 0,
        };
        self.effects += usize::from(is_module && old.is_none());
        if let (Value::Collection(collection), false) = (value, is_local) {
            self.heap[collection].is_shared = true;
        }
        let bound = match old {
            _ if flow.certain.contains(whole) => FlowId::ALWAYS,
            None => self.heap.flow(flow),
            Some(old) => {
                let held = self.heap[old.bound];
                value = self.merged(old.value, held.possible & whole, value, flow);
                match held | flow {
                    bound if bound.certain.contains(whole) => FlowId::ALWAYS,
                    bound => self.heap.flow(bound),
                }
            }
        };
        self.heap[id].names.insert(name, Binding { value, bound, clock, origin });
    }

    pub(super) fn declare(&mut self, index: Index) {
        let (name, scope) = (self.symbol(index), self.frame.scope);
        let (value, origin) = (Value::Unknown, Origin::Declared);
        let binding = Binding { value, bound: FlowId::MAYBE, clock: 0, origin };
        self.heap[scope].names.entry(name).or_insert(binding);
    }

    pub(super) fn delete_name(&mut self, index: Index) {
        let (name, scope) = (self.symbol(index), self.frame.scope);
        let Some(&binding) = self.heap[scope].names.get(&name) else {
            // `del` looks the name up first, but a function may have declared it `global`.
            if self.frame.function.is_none() {
                self.load_name(name, false, 0);
            }
            return;
        };
        let bound = self.heap[binding.bound] & !self.frame.flow;
        let bound = self.heap.flow(bound.only(self.frame.entry));
        self.heap[scope].names.insert(name, Binding { bound, ..binding });
    }

    /// `at` is where the running program has got to.
    pub(super) fn load_name(&mut self, name: Symbol, is_global: bool, at: usize) -> Value {
        let (here, globals) = (self.frame.flow.possible, self.frame.globals);
        let mut next = Some(if is_global { globals } else { self.frame.scope });
        let (mut found, mut bound, mut is_open) = (None, Flow::NEVER, false);
        while let Some(id) = next {
            let scope = &self.heap[id];
            next = scope.parent.or((id != globals).then_some(globals));
            is_open |= scope.opened_at.is_some();
            let Some(&binding) = scope.names.get(&name) else { continue };
            if binding.origin == Origin::Declared
                || !self.heap[binding.bound].possible.intersects(here)
            {
                continue;
            }
            if let Origin::StarredInCycle(from) = binding.origin {
                self.use_starred(from as usize, name, binding.clock);
            }
            let value = if found.is_none() { binding.value } else { Value::Unknown };
            bound = bound | self.heap[binding.bound];
            if bound.certain.contains(here) {
                return value;
            }
            found = Some(value);
            if self.heap[id].kind == ScopeKind::Function {
                // A local never falls back on a global, and how it is bound is a linter's job.
                return value;
            }
        }
        match self.implicit_name(name) {
            Some(value) if found.is_none() => return value,
            Some(_) => return Value::Unknown,
            None => {}
        }
        let lacking = here - bound.possible;
        if lacking.is_empty() || is_open {
            self.may_raise(Exceptions::NAME);
        } else {
            self.lack_global(name, lacking, at);
        }
        found.unwrap_or_default()
    }

    /// A name that every module or class has, or a builtin.
    pub(super) fn implicit_name(&mut self, name: Symbol) -> Option<Value> {
        if self.heap.text(name).starts_with("__")
            && let Some(value) = self.implicit_attribute(self.frame.module, name)
        {
            return Some(value);
        }
        self.builtins.get(&name).copied().unwrap_or_else(|| {
            let value = self.builtin(name);
            self.builtins.insert(name, value);
            value
        })
    }

    fn builtin(&mut self, name: Symbol) -> Option<Value> {
        let (builtins, minor) = (self.heap.symbol("builtins"), Python::NEWEST_KNOWN.pair().1 as u8);
        match self.heap.text(name) {
            "__builtins__" => Some(Value::Stdlib(builtins)),
            "__module__" | "__qualname__" | "__firstlineno__" => Some(Value::Unknown),
            text if is_python_builtin(text, minor, false) || text == "WindowsError" => {
                Some(Value::Stdlib(self.dotted(builtins, name)))
            }
            text => python_magic_globals(minor).any(|it| it == text).then_some(Value::Unknown),
        }
    }

    /// What Python itself gives a module.
    pub(super) fn implicit_attribute(&mut self, id: ModuleId, name: Symbol) -> Option<Value> {
        let module = &self.dist.modules[id];
        let is_script = module.form == Form::Script;
        Some(match self.heap.text(name) {
            "__name__" if is_script => Value::Text(self.heap.symbol("__main__")),
            "__name__" => Value::Text(self.heap.symbol(module.name.as_str())),
            "__package__" if !is_script => {
                Value::Text(self.heap.symbol(module.package().unwrap_or_default()))
            }
            "__spec__" if !is_script => Value::Spec(id as u32),
            "__file__" => self.file_of(id),
            "__path__" if module.is_package => {
                let folder = self.folder_of(id);
                self.list_of([folder])
            }
            "__dict__" => self.modules[id].scope.map_or(Value::Unknown, Value::Names),
            "__doc__" | "__spec__" | "__loader__" | "__package__" | "__cached__" | "__class__"
            | "__annotations__" | "__dir__" => Value::Unknown,
            _ => return None,
        })
    }

    /// A name that came by a star import is there only if its module had got that far.
    pub(super) fn use_starred(&mut self, from: ModuleId, name: Symbol, clock: u32) {
        if self.frame.module == self.unit.id {
            let bound_at = self.bound_at(from, name);
            if let Some(used) =
                self.use_in_order(from, name, Wanted::Name(bound_at), Exceptions::NAME)
            {
                self.log.ordered[used].at.clock = clock;
            }
        }
    }

    pub(super) fn dotted(&mut self, owner: Symbol, name: Symbol) -> Symbol {
        if let Some(&known) = self.dotted.get(&(owner, name)) {
            return known;
        }
        let whole = crate::dotted::join(self.heap.text(owner), self.heap.text(name));
        let whole = self.heap.symbol(whole);
        self.dotted.insert((owner, name), whole);
        whole
    }
}
