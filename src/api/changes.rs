//! How the public API of one release differs from that of an earlier one.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Api, Entry, Listing, parameters};
use crate::dotted;
use crate::imports::{ClassId, Definition, Signature};
use crate::model::{Form, ModuleId};

/// The fields are those of the JSON output. Each list is sorted by name.
#[derive(Default, Serialize)]
pub struct Changes {
    /// A module or class that is gone stands for all that was in it.
    pub removed: Vec<String>,
    /// No longer listed, and yet perhaps still there to use.
    pub unlisted: Vec<String>,
    pub added: Vec<String>,
    /// The removals and all other changes that break a user, each cause once.
    pub breaks: Vec<Break>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BreakKind {
    Removed,
    KindChanged,
    BaseRemoved,
    ParameterRemoved,
    ParameterRenamed,
    ParameterMoved,
    ParameterRequired,
    ParameterKeywordOnly,
    ParameterPositionalOnly,
}

#[derive(Serialize)]
pub struct Break {
    pub name: String,
    /// Other names of the same thing, and the subclasses that inherit the change.
    pub also: Vec<String>,
    pub kind: BreakKind,
    pub parameter: Option<String>,
    pub description: String,
    /// If not, it may break nobody.
    pub certain: bool,
    /// The module of the new release that it is about, and the line.
    #[serde(skip)]
    pub place: Option<(ModuleId, Option<u32>)>,
    /// What has changed, where it was defined. Breaks that share this are one.
    #[serde(skip)]
    origin: String,
    #[serde(skip)]
    pub(super) is_inherited: bool,
}

pub(super) struct Comparer<'a, 'd> {
    pub old: &'a mut Api<'d>,
    pub new: &'a mut Api<'d>,
    pub changes: Changes,
    /// The classes being compared, outermost first.
    pub enclosing: Vec<ClassId>,
}

impl Changes {
    pub fn between<'d>(old: &mut Api<'d>, new: &mut Api<'d>) -> Self {
        let added = new.names_not_in(old);
        let changes = Self { added, ..Self::default() };
        let mut comparer = Comparer { old, new, changes, enclosing: Vec::new() };
        let listed = comparer.old.listed().map(|(name, it)| (name.clone(), it.clone()));
        for (module, listing) in listed.collect::<Vec<_>>() {
            comparer.module(&module, &listing);
        }
        comparer.changes.merged()
    }

    fn merged(mut self) -> Self {
        let is_removal = |it: &&Break| it.kind == BreakKind::Removed;
        self.removed = self.breaks.iter().filter(is_removal).map(|it| it.name.clone()).collect();
        self.removed.sort_unstable();
        self.unlisted.sort_unstable();
        let mut all = std::mem::take(&mut self.breaks);
        all.sort_by_cached_key(|it| (!it.certain, it.is_inherited, it.name.matches('.').count()));
        let mut places = FxHashMap::default();
        for found in all {
            let cause = (found.origin.clone(), found.description.clone());
            match *places.entry(cause).or_insert(self.breaks.len()) {
                first if first < self.breaks.len() => self.breaks[first].also.push(found.name),
                _ => self.breaks.push(found),
            }
        }
        self.breaks.sort_by(|a, b| a.name.cmp(&b.name));
        self
    }
}

impl Comparer<'_, '_> {
    pub fn add(&mut self, name: &str, origin: &str, kind: BreakKind, what: String) -> &mut Break {
        self.changes.breaks.push_mut(Break {
            name: name.into(),
            also: Vec::new(),
            kind,
            parameter: None,
            description: what,
            certain: true,
            place: None,
            origin: origin.into(),
            is_inherited: false,
        })
    }

    pub fn remove(&mut self, name: &str, origin: &str, from: Option<ModuleId>) -> &mut Break {
        let removal = self.add(name, origin, BreakKind::Removed, "it was removed".into());
        removal.place = from.map(|module| (module, None));
        removal
    }

    fn module(&mut self, module: &str, listing: &Listing) {
        let [old, new] = [&self.old, &self.new].map(|api| api.dist.modules.find(module));
        let (Some(old), Some(new)) = (old, new) else { return self.lost_module(module) };
        for (name, entry) in self.old.names_of(module, listing).collect::<Vec<_>>() {
            self.name(&name, entry, [old, new]);
        }
        const VERSION: &str = "__version__";
        if dotted::parent(module).is_none()
            && listing.bound.iter().any(|it| it == VERSION)
            && !listing.names.contains_key(VERSION)
            && self.new.lister.inspector.look_up(new, VERSION).1.is_empty()
        {
            let name = dotted::join(module, VERSION);
            self.remove(&name, &name, Some(new));
        }
    }

    fn lost_module(&mut self, module: &str) {
        let (old, new) = (self.old.dist, self.new.dist);
        let parent = dotted::parent(module).filter(|name| self.old.lists(name));
        if parent.is_some_and(|name| new.modules.find(name).is_none()) {
            return;
        }
        if self.new.may_alias(module) {
            return self.changes.unlisted.push(module.into());
        }
        // It may have moved to a distribution of its own.
        let package = dotted::parent(module).and_then(|name| new.modules.find(name));
        let may_have_moved = package.is_none_or(|id| new.is_namespace(id))
            && new.required().any(|it| old.required().all(|was| was.name != it.name));
        self.remove(module, module, None).certain = !may_have_moved;
    }

    fn name(&mut self, whole: &str, entry: Entry, [old, new]: [ModuleId; 2]) {
        let name = dotted::last(whole);
        let (was, on) = self.old.lister.inspector.look_up(old, name);
        if !on.is_empty() && !on.intersects(self.new.dist.targets) {
            return;
        }
        let origin = self.origin(&was).map_or(whole.into(), |it| format!("{it} as {name}"));
        let (now, on) = self.new.lister.inspector.look_up(new, name);
        // Other distributions can add only modules to a namespace.
        let modules = &self.new.dist.modules;
        let is_emptied = modules[new].form == Form::Folder
            && modules.find(whole).is_none()
            && !matches!(was, Definition::Module(_));
        if on.is_empty() || is_emptied {
            // Such as a logger or a type variable, which nobody thought of hiding.
            let is_incidental = was == Definition::Value
                && !entry.declared
                && self.old.dist.modules[old].parent.is_some()
                && !self.old.dist.modules[old].is_package;
            self.remove(whole, &origin, Some(new)).certain = !is_incidental;
            return;
        }
        let listing = self.new.lister.list(new, 0);
        if !listing.names.contains_key(name) && !self.new.modules.contains_key(whole) {
            match entry.declared && now == Definition::Value && listing.has_withdrawn(name) {
                true => self.remove(whole, &origin, Some(new)).certain = false,
                false => self.changes.unlisted.push(whole.into()),
            }
        }
        self.definition(whole, &origin, &was, &now);
        // A class that gives way to a stand-in under some condition is most likely still itself.
        if [&was, &now].contains(&&Definition::Value)
            && let Some(old) = self.old.class_defined_as(whole)
            && let Some(new) = self.new.class_defined_as(whole)
        {
            let before = self.changes.breaks.len();
            self.class(whole, old, new);
            self.changes.breaks[before..].iter_mut().for_each(|it| it.certain = false);
        }
    }

    /// Tells a function or a class from all others, whatever it is called.
    fn origin(&self, definition: &Definition) -> Option<String> {
        match definition {
            Definition::Class(id) => Some(format!("{id:?}")),
            Definition::Function(Some(signature)) => Some(format!("{:?}", signature.place?)),
            _ => None,
        }
    }

    pub fn definition(&mut self, name: &str, origin: &str, old: &Definition, new: &Definition) {
        if let (Some(was), Some(now)) = (kind_of(old), kind_of(new))
            && was != now
            && [was, now].iter().any(|it| ![CONSTANT, PROPERTY].contains(it))
        {
            // A class can be called as the function was, and a function may return an awaitable.
            let may_serve = matches!(
                (old, new),
                (Definition::Function(_), Definition::Function(_) | Definition::Class(_))
            );
            let what = format!("it was {was} and is now {now}");
            self.add(name, origin, BreakKind::KindChanged, what).certain = !may_serve;
        }
        match (old, new) {
            (Definition::Class(old), Definition::Class(new)) => self.class(name, *old, *new),
            (Definition::Function(Some(old)), Definition::Function(Some(new))) => {
                self.signature(name, origin, old, new)
            }
            _ => {}
        }
    }

    pub fn signature(&mut self, name: &str, origin: &str, old: &Signature, new: &Signature) {
        for found in parameters::breaks(&old.parameters, &new.parameters) {
            let added = self.add(name, origin, found.kind, found.what);
            (added.parameter, added.certain) = (Some(found.parameter), found.is_certain);
            added.place = new.place.map(|(module, line)| (module, Some(line)));
        }
    }
}

const CONSTANT: &str = "a constant";
const PROPERTY: &str = "a property";

/// `None` where it may be anything.
fn kind_of(definition: &Definition) -> Option<&'static str> {
    Some(match definition {
        Definition::Module(_) => "a module",
        Definition::Class(_) => "a class",
        Definition::Function(Some(it)) if it.is_async => "an async function",
        Definition::Function(Some(_)) => "a function",
        Definition::Property => PROPERTY,
        Definition::Constant => CONSTANT,
        Definition::Function(None) | Definition::Value | Definition::Foreign => return None,
    })
}
