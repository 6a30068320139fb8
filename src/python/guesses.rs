//! Every guess that is made from the name of something in Python code.

/// The words of `snake_case` and `CamelCase`.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let starts_word = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    name.split(['_', '.']).flat_map(move |part| {
        let breaks = part.as_bytes().windows(2).enumerate();
        let ends = breaks.filter(move |(_, pair)| starts_word(pair)).map(|(at, _)| at + 1);
        let mut start = 0;
        ends.chain([part.len()]).map(move |end| &part[std::mem::replace(&mut start, end)..end])
    })
}

fn has_word(name: &str, wanted: &[&str]) -> bool {
    words(name).any(|word| wanted.iter().any(|it| word.eq_ignore_ascii_case(it)))
}

/// `HAS_YAML`, `is_torch_available`.
pub fn asks_for_presence(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    name == "find_spec"
        || ["HAS_", "HAVE_"].iter().any(|start| name.starts_with(start))
        || ["_available", "_AVAILABLE", "_installed", "_INSTALLED"]
            .iter()
            .any(|end| name.ends_with(end))
}

pub fn is_type_checking_flag(name: &str) -> bool {
    name.ends_with("TYPE_CHECKING") || name == "MYPY"
}

/// A helper such as `import_string` or `lazy_import`, which may take any module's name.
pub fn imports_by_name(function: &str) -> bool {
    function.starts_with("import_") || function.ends_with("_import") || function == "LazyLoader"
}

/// A context manager such as `optional_import`, or an error such as `OptionalImportError`.
pub fn is_about_imports(name: &str) -> bool {
    has_word(name, &["import", "imports"]) && !is_lock(name)
}

/// A context manager that lets every error through.
pub fn is_lock(name: &str) -> bool {
    words(name).last().is_some_and(|last| has_word(last, &["lock", "rlock", "mutex"]))
}

/// A name such as `ERRORS` in an `except` is no class, and may hold any.
pub fn is_variable(name: &str) -> bool {
    name == name.to_uppercase() || name == name.to_lowercase()
}

/// A function that takes `__name__` as a label, and not to fill or replace the module.
pub fn takes_a_label(function: &str) -> bool {
    const WORDS: [&str; 14] = [
        "log",
        "logger",
        "logging",
        "version",
        "tracer",
        "meter",
        "distribution",
        "flask",
        "blueprint",
        "celery",
        "typer",
        "warn",
        "filename",
        "string",
    ];
    has_word(function, &WORDS)
}

/// A name through which a function may bind a module's globals, or change which it exports.
pub fn reaches_globals(name: &str) -> bool {
    matches!(
        name,
        "globals"
            | "exec"
            | "__all__"
            | "getmodule"
            | "f_globals"
            | "__globals__"
            | "builtins"
            | "__builtins__"
    )
}

/// A function or method of another project that reads the file given as its first argument.
pub fn reads_first_argument(function: &str) -> bool {
    function.starts_with("read_") && function != "read_env"
        || matches!(function, "loadtxt" | "genfromtxt" | "imread" | "truetype" | "loadmat")
}

/// `schema.json`, and not a sentence or a dotted module.
pub fn looks_like_a_file(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(stem, ending)| {
        (1..=7).contains(&ending.len())
            && ending.starts_with(|c: char| c.is_ascii_lowercase())
            && ending.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
            && !stem.is_empty()
            && !stem.contains([' ', ':', '.', '(', '<'])
    })
}

/// These projects teach Python to import source in another language.
pub fn installs_a_finder(top_level: &str) -> bool {
    matches!(
        top_level,
        "coconut" | "cppimport" | "hy" | "maturin_import_hook" | "pyximport" | "rustimport"
    )
}

/// The base classes of these projects give a class body names that it never binds.
pub fn prepares_class_names(top_level: &str) -> bool {
    matches!(top_level, "sly" | "aenum")
}

/// A module for an interpreter other than CPython 3.
pub fn is_for_another_interpreter(module: &str) -> bool {
    const NAMES: [&str; 12] = [
        "pypy",
        "jython",
        "ironpython",
        "graalpy",
        "micropython",
        "emscripten",
        "pyodide",
        "py2",
        "py27",
        "python2",
        "android",
        "ios",
    ];
    has_word(module, &NAMES)
}

/// A package whose modules each join the project to another.
pub fn holds_integrations(package: &str) -> bool {
    const NAMES: [&str; 15] = [
        "contrib",
        "integration",
        "integrations",
        "backend",
        "backends",
        "plugins",
        "ext",
        "extras",
        "extensions",
        "adapters",
        "drivers",
        "providers",
        "instrumentation",
        "interop",
        "connectors",
    ];
    has_word(package, &NAMES)
}

/// A package of alternatives, of which a user picks one. Weaker than [`holds_integrations`].
pub fn holds_alternatives(package: &str) -> bool {
    has_word(package, &["dialects", "implementations", "inputhooks", "transport", "transports"])
}

/// Whether a module such as `acme.dask` or `backend_wx` is named for the one that it imports.
pub fn is_named_after(module: &str, imported: &str) -> bool {
    let imported = imported.trim_matches('_').to_ascii_lowercase();
    let short = imported.strip_prefix("py").filter(|rest| rest.len() > 1).unwrap_or(&imported);
    let is_it = |word: &str| {
        let word = word.to_ascii_lowercase();
        let is_within = |inner: &str, outer: &str| inner.len() > 3 && outer.contains(inner);
        word == imported
            || word == short
            || is_within(short, &word)
            || short.strip_suffix("tools").is_some_and(|stem| stem == word)
    };
    module.split('.').skip(1).any(|part| is_it(part) || words(part).any(is_it))
}

/// The parts of a dotted name that say which project it is: not `core` in `azure.core`.
pub fn distinctive_parts(module: &str) -> impl Iterator<Item = &str> {
    let parts = module.split('.').enumerate();
    parts.filter(|(place, part)| *place == 0 || part.len() > 4).map(|(_, part)| part)
}

/// In lower case and without separators, so that `PyLibMC` equals `pylibmc`.
pub fn squeezed(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}

/// Each run of up to three words of a name, [`squeezed`].
pub fn phrases(name: &str) -> Vec<String> {
    let words: Vec<String> = words(name).map(squeezed).filter(|word| !word.is_empty()).collect();
    (1..=3).flat_map(|length| words.windows(length).map(<[String]>::concat)).collect()
}

/// A module whose name code uses without meaning it, as in `load_yaml` or `count_requests`.
pub fn is_everyday_word(module: &str) -> bool {
    const NAMES: &str = "attr attrs click dotenv git google jwt magic markdown regex requests \
                         serial toml yaml";
    NAMES.split(' ').any(|name| name == module)
}

/// A library that code is built on, and that nobody writes an integration for.
pub fn is_groundwork(module: &str) -> bool {
    const NAMES: &str = "exceptiongroup importlib_metadata importlib_resources packaging \
                         pkg_resources six tomli typing_extensions";
    NAMES.split(' ').any(|name| name == module)
}

/// Whoever runs the tests has it.
pub fn is_test_runner(module: &str) -> bool {
    matches!(module, "pytest" | "_pytest")
}

/// A module such as `acme.testing`, which serves its users' tests.
pub fn helps_tests(module: &str) -> bool {
    has_word(module, &["test", "tests", "testing", "testutils", "fixtures"])
}

/// The names that a file's prose sends its reader to: "pip install lmdb", "the `rich` library".
pub fn recommended(text: &str) -> impl Iterator<Item = &str> {
    let is_outside = |c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '-');
    let places = |marker: &'static str| memchr::memmem::find_iter(text.as_bytes(), marker);
    const COMMAND: &str = "pip install ";
    let installed =
        places(COMMAND).filter_map(move |at| text[at + COMMAND.len()..].split(is_outside).next());
    let named = places("` library")
        .filter_map(move |at| text[..at].trim_end_matches('`').rsplit(is_outside).next());
    installed.chain(named).filter(|name| !name.is_empty())
}

/// A framework that must be set up first, and then imports its users' modules in its own order.
pub fn imports_its_users(module: &str) -> bool {
    crate::dotted::is_within(module, "django.db")
}

/// A file that is text to fill in, unless something imports it.
pub fn is_template(module: &str) -> bool {
    has_word(module, &["template", "tmpl", "tpl", "skeleton", "skel"])
}

/// A function that lists a folder, so that the code around it may pick files by their names.
pub const LISTS_FILES: [&str; 5] = ["listdir", "scandir", "iterdir", "glob", "iter_modules"];

/// A module that holds the version and little else.
pub fn holds_the_version(module: &str) -> bool {
    has_word(module, &["version", "about"])
}

#[cfg(test)]
mod tests {
    use super::*;

    type Guess = fn(&str) -> bool;

    #[test]
    fn each_guess_takes_its_own_names_and_not_their_lookalikes() {
        let guesses: [(Guess, &str, &str); 22] = [
            (imports_its_users, "django.db django.db.models", "django.utils"),
            (holds_alternatives, "acme.dialects.sqlite", "acme.transpose"),
            (is_everyday_word, "yaml requests", "trio"),
            (is_groundwork, "six typing_extensions", "numpy"),
            (is_test_runner, "pytest _pytest", "pytest_asyncio"),
            (helps_tests, "acme.testing acme.test_utils", "acme.latest"),
            (is_template, "plugin_template", "templates"),
            (prepares_class_names, "sly", "enum"),
            (asks_for_presence, "_HAS_YAML is_x_available", "HASH available_at"),
            (is_type_checking_flag, "TYPE_CHECKING _TYPE_CHECKING MYPY", "CHECKING"),
            (imports_by_name, "import_string lazy_import", "important"),
            (is_about_imports, "optional_import LazyImportError", "ImportantError import_lock"),
            (is_lock, "import_lock _LOCK RLock", "block clock lock_imports"),
            (is_variable, "ERRORS errors", "ImportantError"),
            (takes_a_label, "getLogger get_tracer Flask", "attach catalog"),
            (reaches_globals, "globals f_globals", "locals"),
            (reads_first_argument, "read_csv imread", "ready read_env"),
            (looks_like_a_file, "a.json data/b.mp3", "a.b.c 1.0 Done. .txt"),
            (installs_a_finder, "pyximport", "six"),
            (is_for_another_interpreter, "acme._pypy acme.compat_py2", "acme.bios acme.py3"),
            (holds_integrations, "acme.contrib acme.backend_tools", "acme.context"),
            (holds_the_version, "_version __about__", "conversion"),
        ];
        for (guess, taken, refused) in guesses {
            assert!(taken.split(' ').all(guess), "{taken}");
            assert!(!refused.split(' ').any(guess), "{refused}");
        }
        assert!(is_named_after("acme.backend_wx", "wx") && is_named_after("acme.spark", "pyspark"));
        assert!(!is_named_after("dask.core", "dask") && !is_named_after("acme.wxyz", "wx"));
        assert!(is_named_after("acme.coco", "pycocotools"));
        assert!(distinctive_parts("azure.core").eq(["azure"]));
        assert!(phrases("_make_call_tip").contains(&squeezed("CallTip")));
        assert!(recommended("``pip install lmdb``, or the `rich` library").eq(["lmdb", "rich"]));
    }
}
