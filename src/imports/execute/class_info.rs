//! What a class offers its users, as an [`Inspector`] tells it.

use super::members::{Member, is_bare_base};
use super::values::{Base, ClassId, Value};
use super::{Definition, Inspector, Parameter, Signature};
use crate::dotted;
use crate::known::StdlibBase;
use crate::model::ModuleId;
use crate::python::Name;
use crate::python::program::{Dataclass, Op, Program};
use crate::targets::Targets;

pub struct ClassInfo {
    /// Dotted, where it is defined.
    pub name: Name,
    pub module: ModuleId,
    /// The dotted names of its bases in the distribution, nearest first.
    pub own_bases: Vec<Name>,
    /// The others that add anything; `None` for one that cannot be told.
    pub other_bases: Vec<Option<Name>>,
    /// Its own and those that it inherits within the distribution, sorted by name.
    pub members: Vec<ClassMember>,
    /// How it is called, where that can be told.
    pub constructor: Option<Signature>,
    /// It has a `__getattr__`, or its code sets attributes by computed names.
    pub makes_members: bool,
    /// Code that is not followed, such as a decorator, has had hold of it.
    pub has_escaped: bool,
}

pub struct ClassMember {
    pub name: Name,
    pub definition: Definition,
    /// The dotted name of the class that defines it.
    pub owner: Name,
    pub on: Targets,
    /// Only a method other than `__init__` sets it.
    pub is_set_later: bool,
}

impl ClassInfo {
    pub fn member(&self, name: &str) -> Option<&ClassMember> {
        let at = self.members.binary_search_by(|it| it.name.as_str().cmp(name));
        at.ok().map(|at| &self.members[at])
    }

    /// Whether a base from outside the distribution has a member, if that can be told.
    pub fn inherits(&self, member: &str) -> Option<bool> {
        self.any_other_base(|base| base.has(member))
    }

    /// Whether a base from outside the distribution passes a test, if that can be told.
    pub fn any_other_base(&self, test: impl Fn(&StdlibBase) -> bool) -> Option<bool> {
        let each = self.other_bases.iter().map(|it| StdlibBase::find(it.as_ref()?).map(&test));
        let each: Vec<Option<bool>> = each.collect();
        if each.contains(&Some(true)) {
            Some(true)
        } else {
            each.into_iter().min().unwrap_or(Some(false))
        }
    }
}

impl<'d> Inspector<'d> {
    pub fn class(&self, id: ClassId) -> ClassInfo {
        let (executor, heap) = (&self.0, &self.0.heap);
        let mut info = ClassInfo {
            name: executor.class_name(id),
            module: heap[id].module,
            own_bases: Vec::new(),
            other_bases: Vec::new(),
            members: Vec::new(),
            constructor: self.constructor(id),
            makes_members: heap[id].metaclass.is_some_and(|it| self.fills_classes(it)),
            has_escaped: heap[id].is_remade && heap[id].metaclass.is_none(),
        };
        let mut attributes = Vec::new();
        for base in heap[id].order.iter() {
            match *base {
                Base::Own(class) => {
                    info.own_bases.extend((class != id).then(|| executor.class_name(class)));
                    self.add_members(class, &mut info);
                    attributes.extend(self.instance_attributes(class));
                }
                Base::Stdlib(name) if is_bare_base(heap.text(name)) => {}
                Base::Stdlib(name) | Base::Foreign(Some(name)) => {
                    info.other_bases.push(Some(heap.text(name).into()));
                }
                Base::Foreign(None) => info.other_bases.push(None),
            }
        }
        attributes.sort_by_key(|it: &ClassMember| it.is_set_later);
        info.members.append(&mut attributes);
        info.members.sort_by(|a, b| a.name.cmp(&b.name));
        info.members.dedup_by(|later, first| later.name == first.name);
        info.makes_members |=
            ["__getattr__", "__getattribute__"].iter().any(|it| info.member(it).is_some());
        info
    }

    fn add_members(&self, class: ClassId, info: &mut ClassInfo) {
        let (heap, owner) = (&self.0.heap, self.0.class_name(class));
        let scope = &heap[heap[class].scope];
        for (&name, binding) in &scope.names {
            let (name, on) = (heap.text(name), self.bound_on(binding));
            // A base from outside that comes first may hide it.
            let is_seen = info.inherits(name) == Some(false);
            let definition =
                if is_seen { self.definition(binding.value, true) } else { Definition::Value };
            let (name, owner) = (name.into(), owner.clone());
            let member = ClassMember { name, definition, owner, on, is_set_later: false };
            info.members.extend((!on.is_empty()).then_some(member));
        }
        info.has_escaped |= scope.opened_at.is_some();
        info.makes_members |= self.methods(class).any(|it| it.sets_computed_names());
    }

    /// The functions in a class's body, whatever decorators have made of them.
    fn methods(&self, class: ClassId) -> impl Iterator<Item = Method<'d>> {
        let heap = &self.0.heap;
        heap[heap[class].scope].names.values().filter_map(move |binding| {
            let (Value::Function(id) | Value::DecoratedFunction(id) | Value::Descriptor(_, id)) =
                self.usual(binding.value)
            else {
                return None;
            };
            let function = &heap[self.unwrapped(id).last()?];
            let (program, definition) = (self.0.program_of(function.module), function.definition);
            Some(Method {
                program,
                name: program.string(definition.name),
                receiver: program.string(program.parameters_of(definition).first()?.name),
                code: &program.code[definition.code.start as usize..definition.code.end as usize],
            })
        })
    }

    fn instance_attributes(&self, class: ClassId) -> impl Iterator<Item = ClassMember> {
        let (owner, on) = (self.0.class_name(class), self.0.dist.targets);
        let set = |method: Method<'d>| method.attributes().map(move |name| (method.name, name));
        self.methods(class).flat_map(set).map(move |(method, name)| ClassMember {
            name: name.into(),
            definition: Definition::Value,
            owner: owner.clone(),
            on,
            is_set_later: method != "__init__",
        })
    }

    /// Whether a metaclass may give its classes members that no code names.
    fn fills_classes(&self, metaclass: ClassId) -> bool {
        self.0.heap[metaclass].order.iter().any(|base| match *base {
            Base::Own(class) => self.methods(class).any(|method| {
                matches!(method.name, "__getattr__" | "__prepare__")
                    || method.code.contains(&Op::StoreItem)
                    || method.uses(&["setattr", "update", "setdefault"])
            }),
            Base::Stdlib(name) => {
                !matches!(dotted::last(self.0.heap.text(name)), "type" | "ABCMeta")
            }
            Base::Foreign(_) => true,
        })
    }

    fn defines(&self, class: ClassId, name: &str) -> bool {
        let name = self.0.heap.find_symbol(name);
        name.is_some_and(|name| matches!(self.0.member(class, None, name), Member::Found(_)))
    }

    /// Whether `isinstance` may take objects for its own whose class does not derive from it.
    pub fn chooses_instances(&self, id: ClassId) -> bool {
        self.defines(id, "__subclasshook__")
            || self.0.heap[id].metaclass.is_some_and(|it| self.defines(it, "__instancecheck__"))
    }

    fn constructor(&self, id: ClassId) -> Option<Signature> {
        let heap = &self.0.heap;
        if heap[id].metaclass.is_some_and(|it| self.defines(it, "__call__")) {
            return None;
        }
        for base in heap[id].order.iter() {
            match *base {
                Base::Own(own) => {
                    let (class, scope) = (&heap[own], heap[own].scope);
                    if let Some(binding) = heap.binding(scope, "__init__") {
                        return self.definition(binding.value, true).into_signature();
                    }
                    if class.has_generated_methods && self.dataclasses(own).next().is_some() {
                        return self.generated_constructor(own);
                    }
                    if class.has_generated_methods || heap[scope].opened_at.is_some() {
                        return None;
                    }
                }
                Base::Stdlib(name) if is_bare_base(heap.text(name)) => {}
                _ => return None,
            }
        }
        (!heap[id].is_remade && !self.defines(id, "__new__")).then(Signature::default)
    }

    /// The dataclasses of its file that have a class's name.
    fn dataclasses(&self, id: ClassId) -> impl Iterator<Item = &Dataclass> {
        let class = &self.0.heap[id];
        let (program, name) = (self.0.program_of(class.module), self.0.heap.text(class.name));
        program.dataclasses.iter().filter(move |it| program.string(it.name) == name)
    }

    fn generated_constructor(&self, id: ClassId) -> Option<Signature> {
        let heap = &self.0.heap;
        let mut fields: Vec<(Parameter, bool)> = Vec::new();
        for base in heap[id].order.iter().rev() {
            let class = match *base {
                Base::Own(class) => class,
                Base::Stdlib(_) => continue,
                Base::Foreign(_) => return None,
            };
            let own = match self.dataclasses(class).collect::<Vec<_>>()[..] {
                [] => continue,
                [dataclass] => dataclass.fields.as_ref()?,
                _ => return None,
            };
            for (field, is_taken) in own {
                let mut field = Parameter::of(self.0.program_of(heap[class].module), field);
                // An attribute of a base is a default too.
                field.has_default |= heap.find_symbol(&field.name).is_some_and(|name| {
                    matches!(self.0.member(class, Some(class), name), Member::Found(_))
                });
                match fields.iter_mut().find(|(it, _)| it.name == field.name) {
                    Some(earlier) => *earlier = (field, *is_taken),
                    None => fields.push((field, *is_taken)),
                }
            }
        }
        let taken = fields.into_iter().filter_map(|(field, is_taken)| is_taken.then_some(field));
        let mut parameters: Vec<Parameter> = taken.collect();
        parameters.sort_by_key(|it| it.kind);
        Some(Signature { parameters, ..Signature::default() })
    }
}

#[derive(Clone, Copy)]
struct Method<'d> {
    program: &'d Program,
    name: &'d str,
    /// `self`, as it is called here.
    receiver: &'d str,
    code: &'d [Op],
}

impl<'d> Method<'d> {
    /// What it assigns to `self`.
    fn attributes(self) -> impl Iterator<Item = &'d str> {
        self.code.windows(2).filter_map(move |pair| match *pair {
            [Op::Load(owner), Op::StoreAttribute(name)] => {
                (self.program.string(owner) == self.receiver).then(|| self.program.string(name))
            }
            _ => None,
        })
    }

    fn uses(self, names: &[&str]) -> bool {
        let is_one = |op: &Op| matches!(*op, Op::Load(it) | Op::Attribute(it) if names.contains(&self.program.string(it)));
        self.code.iter().any(is_one)
    }

    fn sets_computed_names(self) -> bool {
        matches!(self.name, "__init__" | "__new__" | "__post_init__" | "__init_subclass__")
            && self.uses(&["setattr", "__setattr__", "__dict__", "vars"])
    }
}
