//! Functions of the standard library and of other projects that matter to an import.

use super::Executor;
use super::arguments::Arguments;
use super::exceptions::Thrown;
use super::merge::Holder;
use super::values::{Descriptor, Symbol, Value};
use crate::imports::failure::{Cause, Exceptions};
use crate::imports::flow::Envs;
use crate::packaging::normalize;
use crate::python::{Name, guesses, stdlib};
use crate::targets::Targets;
use crate::{dotted, known};

/// Projects that stand in for a module of the standard library.
const BACKPORTS: [(&str, &str); 3] = [
    ("typing_extensions", "typing"),
    ("importlib_metadata", "importlib.metadata"),
    ("importlib_resources", "importlib.resources"),
];

impl Executor<'_> {
    pub(super) fn call_outside(&mut self, name: Symbol, arguments: Arguments) -> Value {
        let text = Name::from(self.heap.text(name));
        let original = BACKPORTS.iter().find_map(|(backport, original)| {
            Some(dotted::join(original, text.strip_prefix(backport)?.strip_prefix('.')?))
        });
        if let Some(original) = original {
            let name = self.heap.symbol(original);
            return self.call_stdlib(name, arguments);
        }
        if text == "pkg_resources.get_distribution" {
            return self.ask_about_project(arguments.at(0));
        }
        self.call_file_function(&text, &arguments).unwrap_or_else(|| {
            if guesses::reads_first_argument(dotted::last(&text)) {
                self.read_path(arguments.at(0));
                return self
                    .call_unknown(&Arguments::positional(arguments.values().skip(1)), Some(name));
            }
            self.call_unknown(&arguments, Some(name))
        })
    }

    pub(super) fn call_stdlib(&mut self, name: Symbol, arguments: Arguments) -> Value {
        let text = Name::from(self.heap.text(name));
        let builtin = text.strip_prefix("builtins.");
        let known = builtin.and_then(|builtin| self.call_builtin(builtin, &arguments));
        let known = known.or_else(|| self.call_decorator(&text, name, &arguments));
        let known = known.or_else(|| self.call_import_function(&text, &arguments));
        known.or_else(|| self.call_file_function(&text, &arguments)).unwrap_or_else(|| {
            let last = dotted::last(&text);
            // An exception stands for its class.
            if ["Error", "Exception", "Warning", "Exit", "Interrupt", "Iteration"]
                .iter()
                .any(|end| last.ends_with(end))
            {
                return Value::Stdlib(name);
            }
            self.may_raise_anything();
            // These bind names in the module that they are given, or in their caller's.
            let binds = text.starts_with("enum.global_")
                || last.starts_with("_convert")
                || text == "runpy.run_path";
            if binds {
                self.caller_scopes().into_iter().for_each(|scope| self.open(scope));
            }
            let passes_on =
                matches!(last, "partial" | "partialmethod" | "map" | "update_wrapper" | "update");
            let holder = if passes_on { Holder::Foreign } else { Holder::Harmless };
            arguments.values().for_each(|value| self.escape(value, holder));
            if matches!(
                &*text,
                "builtins.__dict__.update" | "builtins.update" | "builtins.__dict__.setdefault"
            ) {
                self.added_builtins.insert(None);
            }
            let may_swallow =
                text.starts_with("unittest.") || last.ends_with("ExitStack") || builtin.is_some();
            if may_swallow { Value::Unknown } else { Value::Transparent }
        })
    }

    /// Decorators that leave a definition as it is, or nearly so.
    fn call_decorator(
        &mut self,
        name: &str,
        symbol: Symbol,
        arguments: &Arguments,
    ) -> Option<Value> {
        let target = arguments.at(0);
        let is_definition =
            matches!(target, Value::Function(_) | Value::Class(_) | Value::Descriptor(..));
        Some(match (name, target) {
            ("typing.cast", _) => arguments.at(1),
            ("functools.wraps", _) => self.method(target.or_definition(), symbol),
            ("functools.update_wrapper", Value::Function(_)) => self.wrap(target, arguments.at(1)),
            ("functools.cached_property", Value::Function(id)) => {
                Value::Descriptor(Descriptor::Property, id)
            }
            ("contextlib.contextmanager", Value::Function(id)) => {
                self.heap[id].is_context_manager = true;
                target
            }
            ("abc.abstractmethod", Value::Function(id)) => {
                self.heap[id].is_abstract = true;
                target
            }
            ("dataclasses.dataclass" | "functools.total_ordering", Value::Class(id)) => {
                self.heap[id].has_generated_methods = true;
                target
            }
            (
                "typing.final"
                | "typing.override"
                | "typing.runtime_checkable"
                | "typing.no_type_check"
                | "enum.unique"
                | "functools.cache"
                | "functools.lru_cache",
                _,
            ) if is_definition => target,
            // With options, each gives the decorator itself.
            ("dataclasses.dataclass" | "functools.lru_cache", _)
                if arguments.positional.is_empty()
                    || matches!(target, Value::None | Value::Int(_)) =>
            {
                Value::Stdlib(symbol)
            }
            _ => return None,
        })
    }

    pub(super) fn wrap(&mut self, wrapper: Value, wrapped: Value) -> Value {
        match (wrapper, wrapped) {
            (Value::Function(id), Value::Function(inner) | Value::DecoratedFunction(inner))
                if id != inner =>
            {
                self.heap[id].wraps = Some(inner);
            }
            (Value::Function(id), _) => {
                (self.heap[id].is_altered, self.heap[id].has_other_parameters) = (true, true);
            }
            _ => self.escape(wrapper, Holder::Foreign),
        }
        wrapper
    }

    fn call_import_function(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        Some(match name {
            "sys.exit" | "os._exit" | "builtins.exit" | "builtins.quit" => {
                let class = Value::Stdlib(self.heap.symbol("builtins.SystemExit"));
                self.raise(Some(class));
                Value::Unknown
            }
            "contextlib.suppress" => match self.tuple_of(arguments.values()) {
                Value::Collection(id) if arguments.count().is_some() => Value::Suppress(id),
                _ => Value::Unknown,
            },
            "sys.modules.get" => match self.module_named(first) {
                Value::Module(id) if self.encloses_unit(id as usize) => Value::Module(id),
                Value::Module(_) => Value::CallerModule,
                other => other,
            },
            "inspect.getmodule" => Value::CallerModule,
            "importlib.import_module" | "builtins.__import__" | "importlib.__import__" => {
                let package =
                    self.argument(arguments, 1, "package").filter(|_| name.ends_with("module"));
                let module = self
                    .module_name(first, package)
                    .filter(|_| name.ends_with("module") || arguments.positional.len() < 5);
                let Some(module) =
                    module.filter(|_| name.ends_with("module") || arguments.keywords.is_empty())
                else {
                    self.has_unseen_imports = true;
                    self.may_raise(Exceptions::MODULE_NOT_FOUND | Exceptions::OTHER);
                    return Some(Value::Unknown);
                };
                let imported = self.import_by_name(&module);
                self.has_unseen_imports |= !name.ends_with("module");
                if name.ends_with("module") { imported } else { Value::Unknown }
            }
            "importlib.util.find_spec" => self.find_spec(first),
            "importlib.metadata.version"
            | "importlib.metadata.metadata"
            | "importlib.metadata.distribution" => self.ask_about_project(first),
            _ => return None,
        })
    }

    /// The absolute name that `import_module` is asked for.
    fn module_name(&self, name: Value, package: Option<Value>) -> Option<String> {
        let Value::Text(name) = name else { return None };
        let written = self.heap.text(name);
        let relative = written.trim_start_matches('.');
        let whole = match (written.len() - relative.len(), package) {
            (0, _) => written.to_owned(),
            (dots, Some(Value::Text(package))) => dotted::join(
                dotted::prefixes(self.heap.text(package)).nth_back(dots - 1)?,
                relative,
            ),
            _ => return None,
        };
        dotted::is_valid(&whole).then_some(whole)
    }

    /// Where a plain install lacks a module that the distribution imports, it is not found.
    fn find_spec(&mut self, name: Value) -> Value {
        self.may_raise(Exceptions::MODULE_NOT_FOUND);
        let Value::Text(name) = name else { return Value::Unknown };
        let name = self.heap.text(name);
        let need = self
            .dependencies
            .find(name)
            .filter(|need| !need.may_be_provided && stdlib::module(name).is_none());
        match need {
            Some(need) => self.either(Envs::plain(need.lacking), Value::None, Value::Constant),
            None => Value::Unknown,
        }
    }

    /// `importlib.metadata` knows a project only if it is installed.
    fn ask_about_project(&mut self, project: Value) -> Value {
        let Value::Text(project) = project else {
            self.may_raise(Exceptions::PACKAGE_NOT_FOUND);
            return Value::Unknown;
        };
        let (written, dist) = (Name::from(self.heap.text(project)), self.dist);
        let name = normalize(&written);
        let requirements =
            || dist.requires.iter().filter(|requirement| requirement.name == name.as_str());
        if name != dist.name() && dist.requires_known {
            let covered: Targets =
                requirements().map(|requirement| requirement.active(&[]).possible).collect();
            let is_installable = requirements().next().is_some()
                || (known::modules_of(&name).is_some() && dist.modules.find(&written).is_none());
            let full = if is_installable { Targets::NONE } else { Targets::ALL };
            let thrown = Thrown::new(Exceptions::PACKAGE_NOT_FOUND, Cause::Project(written));
            self.throw(thrown, Envs { plain: !covered, full });
        }
        // The code may run from a checkout.
        self.may_enter_handlers(Exceptions::PACKAGE_NOT_FOUND, false);
        Value::Unknown
    }
}

impl Value {
    /// Keeps only what a wrapper can take its name from.
    fn or_definition(self) -> Self {
        match self {
            Self::Function(_) | Self::DecoratedFunction(_) => self,
            _ => Self::Unknown,
        }
    }
}
