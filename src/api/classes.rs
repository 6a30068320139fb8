//! What a class has lost: members, bases, and ways to call it.

use super::changes::{BreakKind, Comparer};
use crate::dotted;
use crate::imports::{ClassId, ClassInfo, ClassMember, Definition};
use crate::known::StdlibBase;

/// Classes are followed into so many others.
const DEEPEST: usize = 3;

/// The special methods without which a use of the object fails.
const PROTOCOLS: &str = "call enter exit aenter aexit await iter next aiter anext len getitem \
    setitem delitem fspath int float index add sub mul truediv floordiv mod matmul and or xor neg";

/// A class is one of these by its methods, whatever it derives from.
const STRUCTURAL: &str = "AbstractAsyncContextManager AbstractContextManager AsyncIterable \
    AsyncIterator Awaitable Callable Collection Container Hashable Iterable Iterator Reversible Sized";

fn is_public(member: &ClassMember) -> bool {
    match member.name.strip_prefix("__").and_then(|name| name.strip_suffix("__")) {
        Some(special) => PROTOCOLS.split(' ').any(|it| it == special),
        None => !member.name.starts_with('_') && !member.is_set_later,
    }
}

impl Comparer<'_, '_> {
    pub(super) fn class(&mut self, name: &str, old_id: ClassId, new_id: ClassId) {
        if self.enclosing.len() >= DEEPEST || self.enclosing.contains(&old_id) {
            return;
        }
        let old = self.old.lister.inspector.class(old_id);
        let new = self.new.lister.inspector.class(new_id);
        self.bases(name, &old, &new);
        if let (Some(was), Some(now)) = (&old.constructor, &new.constructor) {
            let owner = old.member("__init__").map_or(&old.name, |it| &it.owner);
            let origin = dotted::join(owner, "__init__");
            self.inherited_if(*owner != old.name, |it| it.signature(name, &origin, was, now));
        }
        self.enclosing.push(old_id);
        let targets = self.new.dist.targets;
        for member in old.members.iter().filter(|it| is_public(it) && it.on.intersects(targets)) {
            self.inherited_if(member.owner != old.name, |it| it.member(name, member, &old, &new));
        }
        self.enclosing.pop();
    }

    fn inherited_if(&mut self, is_inherited: bool, compare: impl FnOnce(&mut Self)) {
        let before = self.changes.breaks.len();
        compare(self);
        self.changes.breaks[before..].iter_mut().for_each(|it| it.is_inherited |= is_inherited);
    }

    fn member(&mut self, class: &str, was: &ClassMember, old: &ClassInfo, new: &ClassInfo) {
        let name = dotted::join(class, &was.name);
        let origin = dotted::join(&was.owner, &was.name);
        if let Some(now) = new.member(&was.name) {
            // Python passes the arguments of the other special methods, by position.
            let is_called_by_users = !was.name.starts_with('_') || was.name == "__call__";
            // A setting such as `response_class = Response` may well name another class.
            let is_setting = matches!(was.definition, Definition::Class(id) if {
                let inner = self.old.lister.inspector.class_name(id);
                dotted::last(&inner) != was.name
            });
            if is_called_by_users && !is_setting {
                self.definition(&name, &origin, &was.definition, &now.definition);
            }
            return;
        }
        let inherits = new.inherits(&was.name);
        if inherits == Some(true) {
            return;
        }
        // Unknown code that could have made the member before, and did not, hardly does now.
        let may_be_made = new.makes_members || (new.has_escaped && !old.has_escaped);
        if inherits.is_none() || may_be_made || self.new.may_assign(&was.name) {
            return self.changes.unlisted.push(name);
        }
        self.remove(&name, &origin, Some(new.module)).certain = !new.has_escaped;
    }

    fn bases(&mut self, name: &str, old: &ClassInfo, new: &ClassInfo) {
        let mut lost: Vec<&str> = Vec::new();
        let is_known = !new.other_bases.contains(&None);
        for base in old.own_bases.iter().filter(|it| is_known && !dotted::last(it).starts_with('_'))
        {
            if self.old.offers(dotted::last(base)) && !self.derives_from(new, base) {
                lost.push(base);
            }
        }
        for base in old.other_bases.iter().flatten() {
            let is_lost = match StdlibBase::find(base) {
                Some(base) if STRUCTURAL.split(' ').any(|it| it == base.name) => false,
                Some(base) => new.any_other_base(|it| it.derives_from(base)) == Some(false),
                // Only a class of the table is sure not to derive from it.
                None => new.any_other_base(|_| false).is_some(),
            };
            // A project's own copy of a class, as for older Pythons, stands in for it.
            let is_copied = new.own_bases.iter().any(|it| dotted::last(it) == dotted::last(base));
            lost.extend((is_lost && !is_copied).then_some(base.as_str()));
        }
        for base in lost {
            let what =
                format!("it no longer derives from `{}`", base.trim_start_matches("builtins."));
            let added = self.add(name, base, BreakKind::BaseRemoved, what);
            added.place = Some((new.module, None));
        }
    }

    /// Whether a class has a base of the old release, which may have been moved or renamed.
    fn derives_from(&mut self, class: &ClassInfo, base: &str) -> bool {
        let own = class.own_bases.iter().chain([&class.name]);
        let mut all = own.clone().chain(class.other_bases.iter().flatten());
        if all.any(|it| dotted::last(it) == dotted::last(base)) {
            return true;
        }
        let module = dotted::parent(base).and_then(|it| self.new.dist.modules.find(it));
        let inspector = &mut self.new.lister.inspector;
        match module.map(|id| inspector.look_up(id, dotted::last(base))) {
            Some((Definition::Class(id), _)) => {
                inspector.chooses_instances(id)
                    || own.clone().any(|it| *it == inspector.class_name(id))
            }
            Some((_, on)) => !on.is_empty(),
            None => false,
        }
    }
}
