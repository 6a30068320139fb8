//! Calls: the script's own functions, and the library functions that matter to a build.

use ruff_python_ast::{Expr, ExprCall, Parameters};
use ruff_text_size::Ranged;

use super::Script;
use super::expressions::{attribute_of, join_paths};
use super::imports::is_standard;
use super::objects::{Item, Object};
use crate::build_config::layout;
use crate::build_config::paths::{clean, is_glob};
use crate::dotted;
use crate::python::paths::{PathOperation, is_for_reading};

/// Functions that may create files which a later line reads.
const SIDE_EFFECTS: [&str; 12] = [
    "os.link",
    "os.makedirs",
    "os.mkdir",
    "os.popen",
    "os.rename",
    "os.replace",
    "os.symlink",
    "os.system",
    "shutil.copy",
    "shutil.move",
    "subprocess.",
    "urllib.",
];

/// Builtins that leave the collections that they are given as they are.
const READ_ONLY: [&str; 12] = [
    "all",
    "any",
    "bool",
    "enumerate",
    "filter",
    "isinstance",
    "len",
    "map",
    "print",
    "repr",
    "sum",
    "zip",
];

struct Arguments<'a> {
    /// `None` after a `*` of something unknown.
    positional: Option<Vec<Item<'a>>>,
    /// A dictionary on the heap.
    keywords: usize,
    offset: usize,
}

impl<'a> Arguments<'a> {
    fn texts(&self) -> Option<Vec<&str>> {
        self.positional.as_ref()?.iter().map(|item| item.object.text()).collect()
    }
}

impl<'a> Script<'a> {
    pub(super) fn call(&mut self, call: &'a ExprCall) -> Object<'a> {
        let (callee, method) = match &*call.func {
            Expr::Attribute(attribute) => match self.evaluate(&attribute.value).object {
                module @ Object::Named(_) => (attribute_of(&module, &attribute.attr), None),
                owner => (owner, Some(attribute.attr.as_str())),
            },
            function => (self.evaluate(function).object, None),
        };
        let positional = self.sequence(&call.arguments.args);
        let keywords = self.allocate();
        for keyword in &call.arguments.keywords {
            let item = self.evaluate(&keyword.value);
            match &keyword.arg {
                Some(name) => self.insert(keywords, name, item),
                None => self.extend(keywords, &item.object),
            }
        }
        let positional = self.items(&positional);
        let arguments = Arguments { positional, keywords, offset: call.start().into() };

        if let Some(answer) = self.call_in_build(&callee, method, &arguments) {
            return answer;
        }
        let result = match (callee, method) {
            (owner, Some(method)) => self.call_method(&owner, method, &arguments),
            (Object::Named(name), _) => self.call_library(&name, &arguments),
            (Object::Function(function, outer), _) => {
                let result = self.within(outer, |script| {
                    script.pass(&function.parameters, &arguments);
                    script.run_block(&function.body);
                });
                Some(result.unwrap_or_default().object)
            }
            (Object::Lambda(lambda, outer), _) => {
                let result = self.within(outer, |script| {
                    lambda.parameters.iter().for_each(|names| script.pass(names, &arguments));
                    script.scopes[script.scope].result = Some(script.evaluate(&lambda.body));
                });
                Some(result.unwrap_or_default().object)
            }
            _ => None,
        };
        result.unwrap_or_else(|| {
            let named = std::mem::take(&mut self.heap[keywords].entries);
            for item in arguments.positional.iter().flatten().chain(named.iter().map(|(_, i)| i)) {
                self.lose_track(&item.object);
            }
            Object::Unknown
        })
    }

    /// A call that ends the build, adds to its environment, or asks about its world.
    fn call_in_build(
        &mut self,
        callee: &Object<'a>,
        method: Option<&str>,
        arguments: &Arguments<'a>,
    ) -> Option<Object<'a>> {
        let given = arguments.positional.as_deref()?;
        let has_keywords = !self.heap[arguments.keywords].entries.is_empty();
        match (callee, method) {
            (_, Some("fetch_build_eggs")) => {
                let fetched = self.freeze(given.first()?, 1);
                self.environment.add(&fetched);
                Some(Object::Unknown)
            }
            (Object::Named(name), _) if matches!(&**name, "sys.exit" | "exit" | "quit") => {
                self.has_stopped |= self.doubt == 0;
                Some(Object::Unknown)
            }
            (Object::Named(name), _) if !has_keywords || &**name == "glob.glob" => {
                self.world_call(name, given)
            }
            (owner, Some(method)) => self.world_method(owner, method, given),
            _ => None,
        }
    }

    /// A call to another project's code, made only for its effect, may write anything.
    pub(super) fn note_call_for_effect(&mut self, expression: &'a Expr) {
        let Expr::Call(call) = expression else { return };
        let root =
            std::iter::successors(Some(&*call.func), |e| Some(&*e.as_attribute_expr()?.value));
        let root = root.last().and_then(Expr::as_name_expr).and_then(|name| self.lookup(&name.id));
        if let Some(Item { object: Object::Named(name), .. }) = root {
            let top = dotted::top_level(&name);
            let is_inert = is_standard(top) || top.ends_with("_setup") || top == "setuptools";
            self.has_side_effects |= !is_inert && self.doubt == 0;
        }
    }

    fn pass(&mut self, parameters: &'a Parameters, arguments: &Arguments<'a>) {
        let is_complete = arguments.positional.is_some() && !self.heap[arguments.keywords].open;
        let mut positional = arguments.positional.iter().flatten().cloned();
        let by_position = parameters.posonlyargs.len() + parameters.args.len();
        for (index, parameter) in parameters.iter_non_variadic_params().enumerate() {
            let name = parameter.name().as_str();
            let given = if index < by_position { positional.next() } else { None };
            let given = given.or_else(|| self.entry(arguments.keywords, name));
            let default = parameter.default().filter(|_| is_complete);
            let item = given.or_else(|| default.map(|default| self.evaluate(default)));
            self.bind(name, item.unwrap_or_default());
        }
        if let Some(rest) = &parameters.vararg {
            let list = arguments.positional.as_ref().map(|_| self.new_list(positional));
            self.bind(&rest.name, list.unwrap_or_default().at(arguments.offset));
        }
        if let Some(rest) = &parameters.kwarg {
            self.bind(&rest.name, Object::Dict(arguments.keywords).at(arguments.offset));
        }
    }

    /// `None` only if it is certainly not given.
    fn argument(
        &mut self,
        arguments: &Arguments<'a>,
        index: usize,
        name: &str,
    ) -> Option<Item<'a>> {
        let Some(positional) = &arguments.positional else { return Some(Item::default()) };
        let given = positional.get(index).cloned().or_else(|| self.entry(arguments.keywords, name));
        // `**options` passed on to `open` holds an encoding in practice, and never a mode.
        given.or_else(|| (self.heap[arguments.keywords].open && name != "mode").then(Item::default))
    }

    /// `None` for a function that is not known.
    fn call_library(&mut self, name: &str, arguments: &Arguments<'a>) -> Option<Object<'a>> {
        let first = self.argument(arguments, 0, "file").unwrap_or_default();
        let path = &first.object;
        if let Some(operation) = PathOperation::of_function(name) {
            return self.operate_on_path(operation, &first, arguments, 1);
        }
        Some(match name {
            "importlib.util.spec_from_file_location"
            | "importlib.machinery.SourceFileLoader"
            | "imp.load_source" => {
                let source = self.argument(arguments, 1, "location")?;
                self.open(&source.object, None, arguments.offset);
                Object::Unknown
            }
            "os.getcwd" | "pathlib.Path.cwd" => self.absolute(&Object::Text(".".into())),
            "os.chdir" => {
                self.has_moved |= path.text().and_then(clean).is_none_or(|to| !to.is_empty());
                Object::None
            }
            "dict" => {
                let dict = self.allocate();
                if arguments.positional.as_ref().is_none_or(|given| !given.is_empty()) {
                    self.extend(dict, path);
                }
                self.extend(dict, &Object::Dict(arguments.keywords));
                Object::Dict(dict)
            }
            "list" | "tuple" | "sorted" => match self.items(path) {
                Some(items) => self.new_list(items),
                None => Object::Unknown,
            },
            _ if READ_ONLY.contains(&name) => Object::Unknown,
            _ if SIDE_EFFECTS.iter().any(|prefix| name.starts_with(prefix)) => {
                // The usual conditional one is a `publish` shortcut, which a build never takes.
                self.has_side_effects |= self.doubt == 0 || !name.ends_with("system");
                Object::Unknown
            }
            _ => return self.call_setuptools(name, arguments),
        })
    }

    fn call_setuptools(&mut self, name: &str, arguments: &Arguments<'a>) -> Option<Object<'a>> {
        let (module, function) = name.rsplit_once('.').unwrap_or(("setuptools", name));
        let is_setuptools = matches!(module.split('.').next(), Some("setuptools" | "distutils"));
        match function {
            "setup" if is_setuptools => {
                let frozen = self.freeze(&Object::Dict(arguments.keywords).at(arguments.offset), 5);
                self.calls.push((frozen, self.doubt == 0 && !self.has_stopped));
                Some(Object::Unknown)
            }
            "find_packages" | "find_namespace_packages" if is_setuptools => {
                self.find_packages(arguments, function != "find_packages")
            }
            "Extension" | "Pybind11Extension" | "CppExtension" | "CUDAExtension" => {
                let sources = self.argument(arguments, 1, "sources")?;
                let name = self.argument(arguments, 0, "name")?;
                self.insert(arguments.keywords, "name", name);
                self.insert(arguments.keywords, "sources", sources);
                // The third argument is the first of a dozen more.
                self.heap[arguments.keywords].open |=
                    arguments.positional.as_ref().is_none_or(|given| given.len() > 2);
                let made = self.freeze(&Object::Dict(arguments.keywords).at(arguments.offset), 3);
                self.extensions.insert(arguments.keywords, made);
                Some(Object::Dict(arguments.keywords))
            }
            "RustExtension" | "RustBin" if self.doubt == 0 => {
                let default = Object::Text("Cargo.toml".into()).at(arguments.offset);
                let path = self.argument(arguments, 1, "path").unwrap_or(default);
                self.insert(arguments.keywords, "path", path);
                let settings =
                    self.freeze(&Object::Dict(arguments.keywords).at(arguments.offset), 1);
                self.crates.push(settings);
                Some(Object::Unknown)
            }
            "cythonize" => {
                let modules = self.argument(arguments, 0, "module_list")?;
                self.open_cython_sources(&modules, arguments.offset);
                let pattern = self.world.and(modules.object.text()).filter(|it| is_glob(it));
                let matched = pattern.and_then(|pattern| self.glob(pattern, modules.offset));
                Some(matched.unwrap_or(modules.object))
            }
            _ => None,
        }
    }

    /// Unlike setuptools, `cythonize` does not fall back to the C that a `.pyx` file gave.
    fn open_cython_sources(&mut self, modules: &Item<'a>, offset: usize) {
        let modules = self.freeze(modules, 3);
        let extensions = modules.items().iter().map(|extension| extension.get("sources"));
        for sources in extensions.chain([modules.clone()]) {
            for source in sources.strings().filter(|it| it.ends_with(".pyx") && !is_glob(it)) {
                let is_made = |end| self.members.find(&format!("{source}.{end}")).is_some();
                if !["in", "tp"].into_iter().any(is_made) {
                    self.open(&Object::Text(source.into()), None, offset);
                }
            }
        }
    }

    fn find_packages(&mut self, arguments: &Arguments<'a>, namespaces: bool) -> Option<Object<'a>> {
        let base = match self.argument(arguments, 0, "where") {
            Some(base) => clean(base.object.text()?)?,
            None => String::new(),
        };
        let mut patterns = |index, name| match self.argument(arguments, index, name) {
            Some(given) => Some(self.freeze(&given, 1)).filter(|node| node.is_known()),
            None => Some(Default::default()),
        };
        let (exclude, include) = (patterns(1, "exclude")?, patterns(2, "include")?);
        // A bare string is taken letter by letter, so it excludes nothing that was meant.
        if include.text().is_some() || self.has_moved || !self.spend(20_000 + self.members.len()) {
            return None;
        }
        let (exclude, include): (Vec<_>, Vec<_>) =
            (exclude.strings().collect(), include.strings().collect());
        let found = layout::find_packages(self.members, &base, &include, &exclude, namespaces);
        self.excluded_packages.extend(found.excluded);
        let names = found.packages.into_iter().map(|name| Object::Text(name.into()));
        Some(self.new_list(names.map(|name| name.at(arguments.offset))))
    }

    /// `None` for a method that is not known.
    fn call_method(
        &mut self,
        owner: &Object<'a>,
        method: &str,
        arguments: &Arguments<'a>,
    ) -> Option<Object<'a>> {
        let first = self.argument(arguments, 0, "mode");
        let object = first.clone().unwrap_or_default().object;
        Some(match (owner, method) {
            (Object::List(list), "append") => {
                self.insert(*list, "", first?);
                Object::None
            }
            (Object::List(list), "extend") => {
                self.extend(*list, &object);
                Object::None
            }
            (Object::Dict(dict), "update") => {
                first.iter().for_each(|other| self.extend(*dict, &other.object));
                self.extend(*dict, &Object::Dict(arguments.keywords));
                Object::None
            }
            (Object::Dict(_), "items" | "keys" | "values" | "get") => Object::Unknown,
            (Object::List(_) | Object::Dict(_), _) => {
                self.lose_track(owner);
                return None;
            }
            (_, _) if let Some(operation) = PathOperation::of_method(method) => {
                let is_open = operation == PathOperation::Open && owner.text().is_none();
                let owner = Some(owner.clone().at(arguments.offset)).filter(|_| !is_open)?;
                return self.operate_on_path(operation, &owner, arguments, 0);
            }
            (Object::Text(template), "format") if template.len() < 1024 => {
                let field = ["{}", "{0}"].into_iter().find(|field| template.contains(field))?;
                let value = object.text().filter(|value| value.len() < 1024)?;
                let is_simple = template.matches('{').count() == 1;
                Object::computed(is_simple.then(|| template.replace(field, value)))
            }
            (Object::Text(_), "join") => Object::Unknown,
            _ => return None,
        })
    }

    /// `next` is the place of the first argument after the path.
    fn operate_on_path(
        &mut self,
        operation: PathOperation,
        path: &Item<'a>,
        arguments: &Arguments<'a>,
        next: usize,
    ) -> Option<Object<'a>> {
        let (offset, item, path) = (arguments.offset, path, &path.object);
        Some(match operation {
            PathOperation::Join => {
                let owner = if next == 0 { Some(path.text()?) } else { None };
                arguments
                    .texts()
                    .map_or(Object::Unknown, |parts| join_paths(owner.into_iter().chain(parts)))
            }
            PathOperation::Same => path.clone(),
            PathOperation::Absolute => self.absolute(path),
            PathOperation::Parent => attribute_of(path, "parent"),
            PathOperation::Split => {
                self.new_list([attribute_of(path, "parent").at(item.offset), Item::default()])
            }
            PathOperation::WithName => {
                let name = self.argument(arguments, next, "name")?;
                join_paths([attribute_of(path, "parent").text()?, name.object.text()?])
            }
            PathOperation::Open => {
                let mode = self.argument(arguments, next, "mode");
                self.open(path, mode, offset)
            }
            PathOperation::Read => self.open(path, None, offset),
            PathOperation::Write => self.open(path, Some(Object::Text("w".into()).at(0)), offset),
            PathOperation::Test => self.test(path),
            PathOperation::List => Object::Unknown,
        })
    }

    fn absolute(&self, path: &Object<'a>) -> Object<'a> {
        match path.text().and_then(clean) {
            Some(path) if !self.has_moved => join_paths(["./.", &path]),
            _ => Object::Unknown,
        }
    }

    /// The script knows that this path may be absent, so what it does about it is its own affair.
    fn test(&mut self, path: &Object<'a>) -> Object<'a> {
        self.tested.extend(short_path(path));
        Object::Unknown
    }

    fn open(&mut self, path: &Object<'a>, mode: Option<Item<'a>>, offset: usize) -> Object<'a> {
        let reads = mode.is_none_or(|mode| mode.object.text().is_some_and(is_for_reading));
        match short_path(path) {
            Some(path) if !reads => drop(self.written.insert(path)),
            None if !reads => self.has_side_effects = true,
            Some(path) if !self.tested.contains(&path) => {
                self.opened.extend(self.use_of(path, offset));
            }
            _ => {}
        }
        Object::File
    }
}

fn short_path(path: &Object<'_>) -> Option<String> {
    path.text().filter(|path| path.len() <= 1024).and_then(clean)
}
