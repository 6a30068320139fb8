//! setuptools takes each option from `pyproject.toml`, else `setup()`, else `setup.cfg`.

mod discovery;
mod inputs;
mod packages;

pub use self::packages::ExcludedData;
use self::packages::Folders;
use super::read_scm;
use crate::build_config::build::{Absence, Build, Fate};
use crate::build_config::environment::{Environment, lists};
use crate::build_config::node::{Node, Value};
use crate::build_config::paths::join;
use crate::build_config::script::{self, Setup};
use crate::build_config::{declared, manifest, setup_cfg};
use crate::dotted;

/// Build requirements that add no modules of their own making to a wheel.
const INERT_REQUIREMENTS: [&str; 8] = [
    "packaging",
    "pip",
    "pytest-runner",
    "setuptools",
    "setuptools-git-versioning",
    "setuptools-scm",
    "toml",
    "wheel",
];

/// The commands that run when a wheel is built.
const WHEEL_COMMANDS: &str = "bdist_wheel build build_clib build_ext build_py build_scripts \
    egg_info install install_data install_lib install_scripts";

pub struct Options {
    tool: Node,
    call: Node,
    cfg: Node,
    /// The table of setuptools-rust.
    rust: Node,
}

impl Options {
    fn get(&self, name: &str) -> Node {
        let (call, cfg) = (self.call.get(name), self.cfg.get(name));
        // A call that cannot be followed seldom repeats what `setup.cfg` says.
        let call = if matches!(call.value, Value::Unknown) { cfg.clone().or(call) } else { call };
        self.tool.get(&name.replace('_', "-")).or(call).or(cfg)
    }
}

pub fn read(build: &mut Build<'_>, pyproject: &Node) -> bool {
    let cfg = build.documents.get("setup.cfg").map(|bytes| setup_cfg::parse(bytes));
    let mut environment = Environment::new(&pyproject.get("build-system"));
    read_scm(build, pyproject);
    let mut setup = script::read(build, &environment);
    let tool = pyproject.get("tool.setuptools");
    let (call, rust) = (setup.arguments.clone(), pyproject.get("tool.setuptools-rust"));
    let options = Options { tool, call, cfg: cfg.unwrap_or_default(), rust };
    build.name(&options.get("name"));

    environment.add(&options.get("setup_requires"));
    let has_plugins = !environment.has_only(|name| INERT_REQUIREMENTS.contains(&name));
    let has_commands = options.get("distclass").is_set()
        || WHEEL_COMMANDS.split(' ').any(|name| options.get("cmdclass").get(name).is_set());
    build.recipe.generates_code |= has_plugins
        || has_commands
        || setup.has_side_effects
        || ["ext_modules", "cffi_modules", "use_2to3"].iter().any(|n| options.get(n).is_set());
    name_extensions(build, &options);
    for key in ["use_scm_version.write_to", "use_scm_version.version_file"] {
        build.writes(&options.call.get(key));
    }
    build.writes(&options.cfg.get("versioneer.versionfile_source"));
    build.writes(&pyproject.get("tool.versioneer.versionfile_source"));

    declared::entry_points(build, &options.get("entry_points"));
    if !pyproject.get("project").is_set() && !environment.requires("pbr") {
        let (install, extras) = (options.get("install_requires"), options.get("extras_require"));
        build.recipe.requires = declared::requirements(build, &install, &extras);
    }

    let package_dir = options.get("package_dir");
    let mut folders = Folders::new(&package_dir);
    let (packages, mut excluded) = packages::list(build, &options, &mut folders);
    let modules = options.get("py_modules");
    let unsure = has_commands || setup.has_side_effects || !setup.is_certain;
    let absence = if unsure { Absence::MayFail } else { Absence::Fails };
    inputs::need_files(build, &options, absence);
    inputs::need_compiled(build, &options, &mut setup, &environment, has_commands);
    let directives = inputs::directives(&options, &pyproject.get("project.dynamic"));
    inputs::need_directives(build, &directives, &folders, has_plugins);
    read_version(build, pyproject, &options, &setup, &environment);
    if let Some(manifest) = build.documents.get("MANIFEST.in") {
        build.withholds(&manifest::exclusions(manifest));
    }
    build.excluded_data = ExcludedData::new(&options.get("exclude_package_data"));
    build.recipe.selects_at_run_time |= !packages.is_known()
        || !package_dir.is_known()
        || options.get("cmdclass.build_py").is_set();
    if !package_dir.is_known() {
        return false;
    }
    inputs::need_code(build, &packages, &modules, &folders, absence);

    if !packages.is_set() && !modules.is_set() {
        // Extensions turn discovery off, except under `[project]`.
        let discovers = pyproject.get("project").is_set() || !options.get("ext_modules").is_set();
        if discovers && folders.0.is_empty() && !options.get("pbr").is_set() {
            let is_sure = setup.is_certain && environment.is_closed();
            discovery::refuse_several(build, is_sure && !build.wrapped);
        }
        // Automatic discovery takes all that `package_dir` names.
        for (package, folder) in folders.0.iter().filter(|(_, folder)| !folder.is_empty()) {
            build.place(folder, package, |_| Fate::Installed);
        }
        return folders.0.values().any(|folder| !folder.is_empty() && build.has_folder(folder));
    }
    if !packages.is_known() || !modules.is_known() {
        return false;
    }
    build.selects_no_package = !options.get("packages.find").is_set()
        && !setup.finds_packages
        && packages.items().is_empty()
        && modules.items().is_empty();
    for module in modules.strings() {
        let (package, name) = module.rsplit_once('.').unwrap_or(("", module));
        let source = join(&folders.of(package), &format!("{name}.py"));
        build.place(&source, &format!("{}.py", module.replace('.', "/")), |_| Fate::Installed);
    }
    excluded.extend(setup.excluded_packages.iter().map(|name| folders.of(name)));
    let data = options.get("include_package_data");
    let all_data = data.flag().unwrap_or(data.is_set() || pyproject.get("project").is_set());
    packages::place(build, &options, &packages, &folders, &excluded, all_data);
    true
}

/// A plugin, a command or a tag may change the name or the version.
fn read_version(
    build: &mut Build<'_>,
    pyproject: &Node,
    options: &Options,
    setup: &Setup,
    environment: &Environment,
) {
    const PLAIN: &str =
        "cffi cython numpy packaging pybind11 setuptools setuptools-rust toml tomli wheel";
    let is_tagged = |key| {
        let tag = options.cfg.get("egg_info").get(key);
        tag.strings().any(|text| !matches!(text, "0" | "false" | "False"))
    };
    let has_scm = environment.requires("setuptools-scm");
    let asks_scm = pyproject.get("tool.setuptools_scm").is_set()
        || options.call.get("use_scm_version").is_set();
    let is_plain = environment.has_only(|name| lists(PLAIN, name) || name == "setuptools-scm")
        && !["options", "distclass", "pbr", "cmdclass.egg_info"]
            .iter()
            .any(|it| options.call.get(it).is_set())
        && !["tag_build", "tag_date"].into_iter().any(is_tagged);
    if !is_plain {
        build.recipe.built_name = None;
    }
    let project = pyproject.get("project");
    let is_dynamic = project.get("dynamic").strings().any(|field| field == "version");
    let in_file = options.tool.get("dynamic.version").or(options.cfg.get("version"));
    if !is_plain || (has_scm && (asks_scm || !project.get("version").is_set())) {
        build.recipe.version = None;
    } else if !project.get("version").is_set() && (is_dynamic || !project.is_set()) {
        let stated = |argument: &Node| argument.clone().or(in_file.clone());
        let only = |version: Node| match version.items() {
            [only] => only.clone(),
            _ => version,
        };
        build.recipe.version = build.stated(&only(stated(&options.call.get("version"))));
        build.recipe.default_version = build.stated(&setup.default_version);
        if !stated(&options.call.get("version")).is_set() {
            build.recipe.lacks_version = Some(match () {
                () if pyproject.get("tool.poetry").is_set() => {
                    "add [build-system] with `requires = [\"poetry-core\"]` and \
                     `build-backend = \"poetry.core.masonry.api\"`"
                }
                () if asks_scm => "add `setuptools-scm` to `requires` under [build-system]",
                () => {
                    "state the version, or name the backend or plugin that gives it under [build-system]"
                }
            });
        }
    }
    let attributes = in_file.get("attr");
    let modules =
        attributes.strings().filter(|_| is_plain).filter_map(|it| it.strip_suffix(".__version__"));
    for stem in modules.map(|module| module.replace('.', "/")) {
        build.recipe.version_files.extend(super::module_files(&stem));
    }
}

/// An extension at the top would otherwise be taken for another project's module.
fn name_extensions(build: &mut Build<'_>, options: &Options) {
    let extensions = options.get("ext_modules");
    build.recipe.compiles_unnamed |= options.get("cffi_modules").is_set()
        || options.get("rust_extensions").is_set()
        || !extensions.is_known()
        || (extensions.is_set() && extensions.items().is_empty());
    for extension in extensions.items().iter().filter(|_| !options.get("ext_package").is_set()) {
        match extension.get("name").text() {
            Some(name) if dotted::is_identifier(name) => {
                build.recipe.generated.push(format!("{name}.so"))
            }
            Some(name) if dotted::is_valid(name) => {}
            _ => build.recipe.compiles_unnamed = true,
        }
    }
}
