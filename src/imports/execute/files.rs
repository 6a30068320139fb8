//! Paths inside the distribution, and the reading of them.

use rustc_hash::FxHashSet;

use super::Executor;
use super::arguments::Arguments;
use super::exceptions::Thrown;
use super::values::{Symbol, Value};
use crate::dotted;
use crate::imports::failure::{Cause, Exceptions};
use crate::imports::flow::Envs;
use crate::imports::log::Failure;
use crate::member::folders;
use crate::model::{Form, ModuleId};
use crate::python::paths::{self, PathOperation};

impl Executor<'_> {
    fn path(&mut self, path: Option<String>) -> Value {
        match path.map(|path| self.text(path)) {
            Some(Value::Text(path)) => Value::Path(path),
            _ => Value::Unknown,
        }
    }

    /// `__file__`.
    pub(super) fn file_of(&mut self, id: ModuleId) -> Value {
        let module = &self.dist.modules[id];
        let ending = if module.is_package { "/__init__.py" } else { ".py" };
        let is_placed = module.form == Form::Source && !module.in_search_folder;
        self.path(is_placed.then(|| format!("./{}{ending}", module.name.replace('.', "/"))))
    }

    /// The folder that holds a module's resources. Several distributions may share a namespace's.
    pub(super) fn folder_of(&mut self, id: ModuleId) -> Value {
        let module = &self.dist.modules[id];
        let is_placed = !module.in_search_folder && !self.resolutions.is_shared(id);
        let package = module.package().filter(|_| is_placed);
        self.path(package.map(|package| format!("./{}", package.replace('.', "/"))))
    }

    /// The folder of a package that is given as a module or by name.
    fn anchor(&mut self, package: Value) -> Value {
        let name = match package {
            Value::Module(id) => return self.folder_of(id as usize),
            Value::Text(name) => self.heap.text(name),
            _ => return Value::Unknown,
        };
        match self.dist.modules.deepest(name) {
            Some((found, id)) if found.len() == name.len() => self.folder_of(id),
            Some((_, id))
                if self.dist.modules[id].is_package
                    && !self.resolutions.is_shared(id)
                    && dotted::is_valid(name) =>
            {
                self.path(Some(format!("./{}", name.replace('.', "/"))))
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn join_paths(&mut self, parts: &[Value]) -> Value {
        // An absolute part drops what came before it.
        let Some(start) = parts.iter().rposition(|part| matches!(part, Value::Path(_))) else {
            return Value::Unknown;
        };
        let text = |part: &Value| match *part {
            Value::Path(text) | Value::Text(text) => Some(self.heap.text(text)),
            _ => None,
        };
        let texts: Option<Vec<&str>> = parts[start..].iter().map(text).collect();
        self.path(texts.and_then(paths::join))
    }

    pub(super) fn parent_path(&mut self, path: Symbol) -> Value {
        self.path(paths::parent(self.heap.text(path)))
    }

    /// `path.parents[levels]`.
    pub(super) fn ancestor_path(
        &mut self,
        (owner, name): (Value, Value),
        levels: u32,
    ) -> Option<Value> {
        let is_parents = matches!(name, Value::Text(name) if self.heap.text(name) == "parents");
        let up = |path, _| {
            if let Value::Path(path) = path { Some(self.parent_path(path)) } else { None }
        };
        (0..=levels).try_fold(Some(owner).filter(|_| is_parents && levels < 16)?, up)
    }

    pub(super) fn call_path_method(
        &mut self,
        owner: Value,
        method: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        self.operate(PathOperation::of_method(method)?, &arguments.clone().after(owner))
    }

    /// `None` for a function that has nothing to do with the distribution's files.
    pub(super) fn call_file_function(
        &mut self,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let first = arguments.at(0);
        if let Some(operation) = PathOperation::of_function(name) {
            let is_about_files = arguments.values().any(|value| matches!(value, Value::Path(_)));
            return match operation {
                _ if is_about_files => self.operate(operation, arguments),
                PathOperation::Open => Some(self.opened()),
                PathOperation::Join if name.starts_with("os.") => self.join_texts(arguments),
                _ => None,
            };
        }
        let (module, function) = name.rsplit_once('.')?;
        match (dotted::top_level(module), function) {
            ("importlib", "files") => Some(self.anchor(first)),
            ("importlib", "as_file") => Some(first).filter(|path| matches!(path, Value::Path(_))),
            ("importlib", "path") | ("pkg_resources", "resource_filename") => {
                Some(self.resource(arguments))
            }
            ("importlib", "read_text" | "read_binary" | "open_text" | "open_binary")
            | ("pkgutil", "get_data")
            | ("pkg_resources", "resource_string" | "resource_stream" | "resource_listdir") => {
                let path = self.resource(arguments);
                self.read_path(path);
                Some(self.opened())
            }
            ("importlib", "is_resource") | ("pkg_resources", "resource_exists") => {
                let path = self.resource(arguments);
                self.operate(PathOperation::Test, &Arguments::positional([path]))
            }
            ("jinja2", "PackageLoader") => {
                let folder = self.argument(arguments, 1, "package_path");
                let folder = folder.unwrap_or_else(|| Value::Text(self.heap.symbol("templates")));
                let package = self.argument(arguments, 0, "package_name")?;
                let path = self.resource(&Arguments::positional([package, folder]));
                self.read_path(path);
                Some(Value::Unknown)
            }
            ("ctypes", "CDLL" | "PyDLL" | "WinDLL" | "LoadLibrary")
            | ("shutil", "copy" | "copy2" | "copyfile" | "copytree") => {
                // Windows adds `.dll` to a library's name.
                let has_ending =
                    |path| crate::member::file_name(self.heap.text(path)).contains('.');
                if module == "shutil" || matches!(first, Value::Path(path) if has_ending(path)) {
                    self.read_path(first);
                }
                self.lose(arguments.at(1));
                self.may_raise_anything();
                Some(Value::Unknown)
            }
            _ => None,
        }
    }

    /// `os.path.join("data", "a.json")`, which may be joined to a path later.
    fn join_texts(&mut self, arguments: &Arguments) -> Option<Value> {
        arguments.count()?;
        let text = |part: &Value| {
            if let Value::Text(it) = *part { Some(self.heap.text(it)) } else { None }
        };
        let joined =
            paths::join(arguments.positional.iter().map(text).collect::<Option<Vec<_>>>()?)?;
        Some(self.text(joined))
    }

    fn resource(&mut self, arguments: &Arguments) -> Value {
        let folder = self.anchor(arguments.at(0));
        self.join_paths(&[folder, arguments.at(1)])
    }

    fn opened(&mut self) -> Value {
        self.may_raise_anything();
        Value::Transparent
    }

    fn operate(&mut self, operation: PathOperation, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        if operation == PathOperation::Join {
            return arguments.count().map(|_| self.join_paths(&arguments.positional));
        }
        let Value::Path(path) = first else { return None };
        Some(match operation {
            PathOperation::Same if arguments.count() != Some(1) => return None,
            PathOperation::Same | PathOperation::Absolute | PathOperation::Join => first,
            PathOperation::Parent => self.parent_path(path),
            PathOperation::Split => {
                let parent = self.parent_path(path);
                self.tuple_of([parent, Value::SomeText])
            }
            PathOperation::WithName => {
                let parent = self.parent_path(path);
                self.join_paths(&[parent, arguments.at(1)])
            }
            PathOperation::Open | PathOperation::Read | PathOperation::List => {
                let mode = self
                    .argument(arguments, 1, "mode")
                    .filter(|_| operation == PathOperation::Open);
                match mode {
                    Some(Value::Text(mode)) if paths::is_for_reading(self.heap.text(mode)) => {
                        self.read_path(first)
                    }
                    None => self.read_path(first),
                    Some(_) => self.lose(first),
                }
                self.opened()
            }
            PathOperation::Write | PathOperation::Test => {
                self.lose(first);
                self.may_raise_anything();
                Value::Unknown
            }
        })
    }

    pub(super) fn read_path(&mut self, path: Value) {
        let Value::Path(path) = path else { return };
        let Some(clean) = paths::clean(self.heap.text(path)) else { return };
        if !self.uncertain_paths.contains(&path) && self.is_absent(&clean) {
            self.throw(
                Thrown::new(Exceptions::FILE_NOT_FOUND, Cause::File(clean.into())),
                Envs::ALL,
            );
        }
    }

    fn is_shipped(&self, path: &str) -> bool {
        let layout = &self.dist.layout;
        path.is_empty()
            || layout.find(path).is_some()
            || !layout.starting_with(&format!("{path}/")).is_empty()
            || layout.generated.iter().any(|made| is_at_or_below(made, path))
    }

    /// Whether a path is the distribution's to ship, and it does not.
    fn is_absent(&self, path: &str) -> bool {
        let layout = &self.dist.layout;
        let top = crate::member::components(path).next().unwrap_or_default();
        let is_anothers = top.ends_with("-info")
            || !self.dependencies.providers_of(&path.replace('/', ".")).is_empty();
        let name = crate::member::file_name(path);
        let is_data = path.starts_with("..")
            && layout
                .elsewhere
                .iter()
                .any(|file| crate::member::components(&file.path).any(|it| it == name));
        let is_above = crate::member::components(path).all(|part| part == "..");
        layout.known
            && !layout.open
            && !(is_anothers
                || is_data
                || is_above
                || path.contains("__pycache__")
                || self.is_shipped(path))
    }

    /// A test that drops the reads of paths which some code tests for, or may write.
    pub(super) fn certain_reads(&self) -> impl Fn(&Failure) -> bool + use<> {
        let uncertain =
            self.uncertain_paths.iter().filter_map(|&path| paths::clean(self.heap.text(path)));
        let uncertain: FxHashSet<String> =
            uncertain.filter(|path| !self.is_shipped(path)).collect();
        move |failure| match &failure.cause {
            Cause::File(path) => {
                !folders(path).chain([path.as_str()]).any(|it| uncertain.contains(it))
            }
            _ => true,
        }
    }
}

fn is_at_or_below(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
