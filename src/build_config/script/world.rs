//! The answers that a script gets in one default build: `pip install` of the sdist on CPython,
//! with no variable set and no flag given.

use ruff_python_ast::{CmpOp, Expr, ExprCompare};

use super::Script;
use super::objects::{Item, Object};
use crate::build_config::environment::lists;
use crate::build_config::paths::{Glob, clean, is_glob, join};
use crate::member::parent;

#[derive(Clone, Copy)]
pub struct World {
    /// `sys.platform`, `os.name` and `platform.system()`.
    names: [&'static str; 3],
    /// What a finding of this world alone starts with.
    pub condition: &'static str,
}

pub const LINUX: World = World { names: ["linux", "posix", "Linux"], condition: "" };
pub const OTHER_WORLDS: [World; 2] = [
    World { names: ["win32", "nt", "Windows"], condition: "on Windows, " },
    World { names: ["darwin", "posix", "Darwin"], condition: "on macOS, " },
];

/// Variables that the system sets, in upper case.
const ALWAYS_SET: &str = "APPDATA HOME LANG PATH PROCESSOR_ARCHITECTURE PROGRAMFILES PWD SHELL \
    SYSTEMROOT TEMP TMP USER USERPROFILE WINDIR";

/// What a build frontend puts in `sys.argv` at one time or another.
const BUILD_ARGUMENTS: &str = "--dist-dir --egg-base --output-dir bdist_wheel dist_info egg_info";

impl<'a> Script<'a> {
    /// The truth of a condition.
    pub(super) fn decide(&mut self, condition: &'a Expr) -> Option<bool> {
        let object = self.evaluate(condition).object;
        let Some(items) = self.world.and_then(|_| self.items(&object)) else {
            return object.truth();
        };
        // An unknown item may be one that was added under a condition.
        let has_one = items.iter().any(|item| !matches!(item.object, Object::Unknown));
        (has_one || items.is_empty()).then_some(has_one)
    }

    /// What a loop over `sys.argv` sees, or else the object itself.
    pub(super) fn iterable(&mut self, object: Object<'a>) -> Object<'a> {
        match &object {
            Object::Named(name)
                if &**name == "sys.argv" && self.world.is_some() && !self.has_changed_world =>
            {
                self.new_list(["setup.py", "bdist_wheel"].map(|it| Object::Text(it.into()).at(0)))
            }
            _ => object,
        }
    }

    /// The value of a dotted name of the standard library.
    pub(super) fn world_value(&mut self, name: &str) -> Option<Object<'a>> {
        let index = match name {
            "sys.implementation.name" => return self.world.map(|_| Object::Text("cpython".into())),
            "sys.platform" => 0,
            "os.name" => 1,
            _ => return None,
        };
        self.platform_name(index)
    }

    fn platform_name(&mut self, index: usize) -> Option<Object<'a>> {
        self.asks_platform = true;
        Some(Object::Text(self.world?.names[index].into()))
    }

    pub(super) fn world_call(&mut self, name: &str, given: &[Item<'a>]) -> Option<Object<'a>> {
        self.world?;
        let text = |index: usize| given.get(index)?.object.text();
        match name {
            "platform.system" => self.platform_name(2),
            "platform.python_implementation" => Some(Object::Text("CPython".into())),
            "hasattr" if text(1)?.starts_with("pypy_") => Some(Object::Bool(false)),
            "any" => {
                let items = self.items(&given.first()?.object)?;
                let truths: Option<Vec<bool>> = items.iter().map(|it| it.object.truth()).collect();
                Some(Object::Bool(truths?.contains(&true)))
            }
            "shlex.split" if text(0)?.is_empty() => Some(self.new_list([])),
            "bool" => given.first()?.object.truth().map(Object::Bool),
            "os.getenv" | "os.environ.get" if self.is_unset(text(0)?) => {
                Some(given.get(1).map_or(Object::None, |default| default.object.clone()))
            }
            "os.path.exists" | "os.path.isfile" | "os.path.isdir" => self.exists(name, text(0)?),
            // Their headers are known by name, so they add no folder that cannot be seen.
            "numpy.get_include" | "pybind11.get_include" => Some(Object::Text(".".into())),
            "glob.glob" => self.glob(text(0)?, given[0].offset),
            _ => {
                let changes = ["sys.argv.", "os.environ.", "os.putenv"];
                self.has_changed_world |= changes.iter().any(|start| name.starts_with(start))
                    && !name.ends_with(".remove")
                    && !name.ends_with(".get");
                None
            }
        }
    }

    pub(super) fn world_method(
        &mut self,
        owner: &Object<'a>,
        method: &str,
        given: &[Item<'a>],
    ) -> Option<Object<'a>> {
        let owner = self.world.and(owner.text())?;
        match (method, given) {
            ("lower", []) => Some(Object::Text(owner.to_lowercase().into())),
            ("upper", []) => Some(Object::Text(owner.to_uppercase().into())),
            ("strip", []) => Some(Object::Text(owner.trim().into())),
            ("startswith" | "endswith", [ends]) => {
                let ends = self.items(&ends.object).unwrap_or_else(|| vec![ends.clone()]);
                let ends: Vec<&str> =
                    ends.iter().map(|it| it.object.text()).collect::<Option<_>>()?;
                let has = |end: &&str| match method {
                    "startswith" => owner.starts_with(end),
                    _ => owner.ends_with(end),
                };
                Some(Object::Bool(ends.iter().any(has)))
            }
            ("replace", [old, new]) if owner.len() <= 256 => {
                let new = new.object.text().filter(|new| new.len() <= 256)?;
                Some(Object::computed(Some(owner.replace(old.object.text()?, new))))
            }
            ("format", [_, _, ..]) if owner.matches('{').count() == given.len() => {
                let values = given.iter().map(|it| it.object.text().filter(|it| it.len() <= 256));
                let pieces: Vec<&str> = owner.split("{}").collect();
                let (last, leading) = pieces.split_last().filter(|it| it.1.len() == given.len())?;
                let filled = leading
                    .iter()
                    .zip(values)
                    .map(|(piece, value)| Some([*piece, value?].concat()));
                Some(Object::computed(Some(filled.collect::<Option<String>>()? + last)))
            }
            ("exists" | "is_file" | "is_dir", []) => self.exists(method, owner),
            ("glob", [pattern]) => self.glob(&join(owner, pattern.object.text()?), pattern.offset),
            _ => None,
        }
    }

    /// `item in container`.
    pub(super) fn contains(&mut self, container: &Object<'a>, item: &str) -> Option<bool> {
        self.world?;
        let is_absent = match container {
            Object::Text(text) => return Some(text.contains(item)),
            Object::Named(name) => match &**name {
                "os.environ" => self.is_unset(item),
                "sys.argv" => !self.has_changed_world && !lists(BUILD_ARGUMENTS, item),
                "sys.builtin_module_names" => item == "__pypy__",
                _ => false,
            },
            list => {
                let items = self.items(list)?;
                let texts: Option<Vec<&str>> = items.iter().map(|it| it.object.text()).collect();
                return Some(texts?.contains(&item));
            }
        };
        is_absent.then_some(false)
    }

    /// A test of `sys.version_info` on which all current Pythons agree.
    pub(super) fn compare_version(&mut self, comparison: &'a ExprCompare) -> Option<bool> {
        const CURRENT: [[u64; 2]; 2] = [[3, 9], [3, 99]];
        let ([op], [right]) = (&*comparison.ops, &*comparison.comparators) else { return None };
        let number = |e: &Expr| e.as_number_literal_expr()?.value.as_int()?.as_u64();
        let (whole, is_major) = match self.world.and(Some(&*comparison.left))? {
            Expr::Subscript(part) if number(&part.slice) == Some(0) => (&*part.value, true),
            Expr::Subscript(part) => {
                let slice = part.slice.as_slice_expr()?;
                (slice.upper.as_deref().and_then(number)? >= 2).then_some((&*part.value, false))?
            }
            Expr::Attribute(part) if part.attr.as_str() == "major" => (&*part.value, true),
            whole => (whole, false),
        };
        let name = whole.as_attribute_expr().map(|it| it.attr.as_str());
        name.or(whole.as_name_expr().map(|it| it.id.as_str()))
            .filter(|it| *it == "version_info")?;
        let bound: Vec<u64> = match right {
            Expr::Tuple(tuple) if !is_major => {
                tuple.elts.iter().map(number).collect::<Option<_>>()?
            }
            _ => vec![number(right).filter(|_| is_major)?],
        };
        let [oldest, newest] =
            CURRENT.map(|version| version[..if is_major { 1 } else { 2 }].cmp(&bound));
        let order = Some(oldest).filter(|_| oldest == newest)?;
        match op {
            CmpOp::Lt => Some(order.is_lt()),
            CmpOp::LtE => Some(order.is_le()),
            CmpOp::Gt => Some(order.is_gt()),
            CmpOp::GtE => Some(order.is_ge()),
            CmpOp::Eq => Some(order.is_eq()),
            CmpOp::NotEq => Some(order.is_ne()),
            _ => None,
        }
    }

    fn is_unset(&self, variable: &str) -> bool {
        !self.has_changed_world && !lists(ALWAYS_SET, &variable.to_uppercase())
    }

    /// Whether the files are still those of the sdist alone.
    fn sees_only_members(&self) -> bool {
        !self.has_moved && !self.has_side_effects
    }

    /// `test` is the name of the function that asks.
    fn exists(&mut self, test: &str, path: &str) -> Option<Object<'a>> {
        let path = clean(path).filter(|path| !self.has_moved && !path.starts_with(".."))?;
        let is_file = self.members.find(&path).is_some();
        let is_folder = !self.members.below(&path).is_empty();
        let is_written = self.written.iter().take(1000).any(|file| file.starts_with(&path));
        self.tested.insert(path);
        let answer = (is_file && !test.ends_with("dir")) || (is_folder && !test.ends_with("file"));
        (answer || (self.sees_only_members() && !is_written)).then_some(Object::Bool(answer))
    }

    /// The files that a pattern matches.
    pub(super) fn glob(&mut self, pattern: &str, offset: usize) -> Option<Object<'a>> {
        let pattern = clean(pattern).filter(|_| self.sees_only_members())?;
        let fixed = std::iter::successors(Some(parent(&pattern)), |it| Some(parent(it)));
        let candidates = self.members.below(fixed.into_iter().find(|folder| !is_glob(folder))?);
        self.spend(2000 + candidates.len()).then_some(())?;
        let glob = Glob::new(&pattern);
        let found = candidates.iter().filter(|member| glob.matches(&member.path));
        let found: Vec<_> =
            found.map(|it| Object::Text(it.path.as_str().into()).at(offset)).collect();
        // It may be meant to match folders.
        (!found.is_empty()).then(|| self.new_list(found))
    }
}
