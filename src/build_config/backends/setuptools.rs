//! setuptools takes each option from `pyproject.toml`, else `setup()`, else `setup.cfg`.

use std::collections::{BTreeMap, BTreeSet};

use super::{MOST_GLOBS, build_requirements, read_scm};
use crate::build_config::build::{Absence, Build, Fate};
use crate::build_config::node::{Node, Value};
use crate::build_config::paths::{self, Patterns, clean, folders, join, within};
use crate::build_config::{declared, layout, manifest, script, setup_cfg};
use crate::dotted;
use crate::member::{file_name, parent};
use crate::packaging::clip;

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

struct Options {
    tool: Node,
    call: Node,
    cfg: Node,
}

impl Options {
    fn get(&self, name: &str) -> Node {
        let (call, cfg) = (self.call.get(name), self.cfg.get(name));
        // A call that cannot be followed seldom repeats what `setup.cfg` says.
        let call = if matches!(call.value, Value::Unknown) { cfg.clone().or(call) } else { call };
        self.tool.get(&name.replace('_', "-")).or(call).or(cfg)
    }
}

/// Where packages' sources are: the `package_dir` option.
struct Folders(BTreeMap<String, String>);

impl Folders {
    fn of(&self, dotted: &str) -> String {
        let stem = dotted.replace('.', "/");
        let prefixes = [""].into_iter().chain(folders(&stem)).chain([stem.as_str()]);
        let mapped = prefixes.filter_map(|prefix| Some((self.0.get(prefix)?, prefix))).last();
        let Some((folder, prefix)) = mapped else { return stem };
        join(folder, within(&stem, prefix).unwrap_or_default())
    }
}

pub fn read(build: &mut Build<'_>, pyproject: &Node) -> bool {
    let cfg = build.documents.get("setup.cfg").map(|bytes| setup_cfg::parse(bytes));
    let mut required = build_requirements(&pyproject.get("build-system"));
    read_scm(build, pyproject);
    let setup = script::read(build, &required);
    let tool = pyproject.get("tool.setuptools");
    let options = Options { tool, call: setup.arguments, cfg: cfg.unwrap_or_default() };
    build.name(&options.get("name"));

    let early = options.get("setup_requires");
    required.extend(build_requirements(&early.place.table([("requires".into(), early.clone())])));
    let has_plugins =
        !early.is_known() || required.iter().any(|name| !INERT_REQUIREMENTS.contains(&&**name));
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
    if !pyproject.get("project").is_set() && !required.iter().any(|name| name == "pbr") {
        let (install, extras) = (options.get("install_requires"), options.get("extras_require"));
        build.recipe.requires = declared::requirements(build, &install, &extras);
    }

    let package_dir = options.get("package_dir");
    let mapped = package_dir
        .entries()
        .filter_map(|(package, folder)| Some((package.replace('.', "/"), clean(folder.text()?)?)));
    let mut folders = Folders(mapped.collect());
    let (packages, excluded) = list_packages(build, &options.get("packages"), &mut folders);
    let modules = options.get("py_modules");
    let unsure = has_commands || setup.has_side_effects || !setup.is_certain;
    let absence = if unsure { Absence::MayFail } else { Absence::Fails };
    need_inputs(build, &options, absence);
    let directives = directives(&options, &pyproject.get("project.dynamic"));
    need_directives(build, &directives, &folders, has_plugins);
    if let Some(manifest) = build.documents.get("MANIFEST.in") {
        build.withholds(&manifest::exclusions(manifest));
    }
    build.recipe.selects_at_run_time |= !packages.is_known()
        || !package_dir.is_known()
        || options.get("cmdclass.build_py").is_set();
    if !package_dir.is_known() {
        return false;
    }
    need_code(build, &packages, &modules, &folders, absence);

    if !packages.is_set() && !modules.is_set() {
        // Automatic discovery takes all that `package_dir` names.
        for (package, folder) in folders.0.iter().filter(|(_, folder)| !folder.is_empty()) {
            build.place(folder, package, |_| Fate::Installed);
        }
        return folders.0.values().any(|folder| !folder.is_empty() && build.has_folder(folder));
    }
    if !packages.is_known() || !modules.is_known() {
        return false;
    }
    for module in modules.strings() {
        let (package, name) = module.rsplit_once('.').unwrap_or(("", module));
        let source = join(&folders.of(package), &format!("{name}.py"));
        build.place(&source, &format!("{}.py", module.replace('.', "/")), |_| Fate::Installed);
    }
    let excluded = excluded.iter().chain(&setup.excluded_packages).map(|name| folders.of(name));
    let data = options.get("include_package_data");
    let all_data = data.flag().unwrap_or(data.is_set() || pyproject.get("project").is_set());
    place_packages(build, &options, &packages, &folders, &excluded.collect(), all_data);
    true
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

/// Resolves a `find` directive into the packages and those that it excludes.
fn list_packages(build: &Build<'_>, option: &Node, folders: &mut Folders) -> (Node, Vec<String>) {
    let find = option.get("find");
    if !matches!(find.value, Value::Table { .. }) {
        return (option.clone(), Vec::new());
    }
    let (include, exclude) = (find.get("include"), find.get("exclude"));
    let (include, exclude): (Vec<_>, Vec<_>) =
        (include.strings().collect(), exclude.strings().collect());
    let namespaces = find.get("namespaces").flag().unwrap_or(true);
    let (mut packages, mut excluded) = (Vec::new(), Vec::new());
    let bases = find.get("where").or(find.place.text("."));
    for base in bases.strings().take(MOST_GLOBS).filter_map(clean) {
        let found = layout::find_packages(build.members, &base, &include, &exclude, namespaces);
        for package in found.packages.iter().chain(&found.excluded).filter(|_| !base.is_empty()) {
            let top = dotted::top_level(package);
            folders.0.entry(top.to_owned()).or_insert_with(|| join(&base, top));
        }
        packages.extend(found.packages.iter().map(|name| find.place.text(name)));
        excluded.extend(found.excluded);
    }
    (find.place.list(packages), excluded)
}

fn place_packages(
    build: &mut Build<'_>,
    options: &Options,
    packages: &Node,
    sources: &Folders,
    excluded: &BTreeSet<String>,
    all_data: bool,
) {
    let by_folder: BTreeMap<String, String> =
        packages.strings().map(|name| (sources.of(name), name.replace('.', "/"))).collect();
    let data_patterns = |option: &Node| {
        Patterns::gitignore(option.entries().flat_map(|(package, globs)| {
            let folder =
                if matches!(package, "" | "*") { "**".into() } else { sources.of(package) };
            globs
                .strings()
                .filter_map(move |glob| Some(format!("/{}", clean(&join(&folder, glob))?)))
        }))
    };
    let package_data = options.get("package_data");
    let all_data = all_data || !package_data.entries().all(|(_, globs)| globs.is_known());
    let all_data = all_data || !package_data.is_known();
    let wanted = data_patterns(&package_data);
    let unwanted = data_patterns(&options.get("exclude_package_data"));

    for member in build.members.iter() {
        let path = member.path.as_str();
        // Of a package in the top folder, only the modules are sure to be its own.
        let top =
            (parent(path).is_empty() && path.ends_with(".py") && path != "setup.py").then_some("");
        let owners = top.into_iter().chain(folders(path));
        let Some((folder, package)) = owners.filter_map(|f| by_folder.get_key_value(f)).last()
        else {
            continue;
        };
        let is_typing = path.ends_with(".pyi") || file_name(path) == "py.typed";
        let is_excluded = folders(path).any(|f| f.len() > folder.len() && excluded.contains(f));
        let fate = match parent(path) == folder {
            true if path.ends_with(".py") => Fate::Installed,
            _ if is_excluded || unwanted.matches(path) => Fate::Excluded,
            true if is_typing => Fate::Installed,
            _ if all_data || wanted.matches(path) => Fate::Installed,
            _ => Fate::Overlooked,
        };
        build.place_file(path, join(package, within(path, folder).unwrap_or_default()), fate);
    }
}

fn need_code(
    build: &mut Build<'_>,
    packages: &Node,
    modules: &Node,
    folders: &Folders,
    absence: Absence,
) {
    let mut absent: BTreeSet<String> = BTreeSet::new();
    for (package, place) in packages.texts() {
        let folder = folders.of(package);
        if !paths::folders(&folder).any(|above| absent.contains(above))
            && !build.need(&folder, place, "`packages` names", absence)
        {
            absent.insert(folder);
        }
    }
    for (module, place) in modules.texts() {
        let (package, name) = module.rsplit_once('.').unwrap_or(("", module));
        let stem = join(&folders.of(package), name);
        // Many projects list their package here as well, to no effect.
        if !build.has_folder(&stem) && !build.has_file(&stem) {
            build.need(&format!("{stem}.py"), place, "`py_modules` names", Absence::Tolerated);
        }
    }
}

fn need_inputs(build: &mut Build<'_>, options: &Options, absence: Absence) {
    let scripts = options.tool.get("script-files").or(options.get("scripts"));
    build.need_each(&scripts, "`scripts` names", absence);
    // `setup()` takes pairs of a folder and its files, and only its names are never globs.
    for pair in options.call.get("data_files").items() {
        if let Some(files) = pair.items().last().filter(|files| files.text().is_none()) {
            build.need_each(files, "`data_files` names", absence);
        }
    }
    for extension in options.get("ext_modules").items() {
        if extension.get("optional").is_set() && extension.get("optional").flag() != Some(false) {
            continue;
        }
        for (source, place) in extension.get("sources").texts() {
            // Cython and SWIG make C from these, and setuptools falls back from them to the C.
            let stem = source.rsplit_once('.').map_or(source, |(stem, _)| stem);
            let stem = clean(stem.trim_end_matches("_wrap")).unwrap_or_default();
            let twins: &[&str] = match source.ends_with(".pyx") {
                true => &["c", "cpp", "pyx.in", "pyx.tp"],
                false => &["pyx", "py", "i"],
            };
            if !paths::is_glob(source)
                && !twins.iter().any(|e| build.has_file(&format!("{stem}.{e}")))
            {
                build.need(source, place, "an extension is compiled from", absence);
            }
        }
    }
}

/// The fields that may hold a `file` or `attr` directive, and that no static value overrides.
fn directives(options: &Options, dynamic_fields: &Node) -> Vec<(String, Node)> {
    let in_cfg = [
        "version",
        "description",
        "long_description",
        "classifiers",
        "install_requires",
        "entry_points",
    ];
    let in_tool =
        ["version", "description", "readme", "classifiers", "dependencies", "entry-points"];
    let in_tool =
        in_tool.into_iter().filter(|name| dynamic_fields.strings().any(|field| field == *name));
    let in_tool = in_tool.map(|name| (name, options.tool.get("dynamic").get(name)));
    let in_cfg = in_cfg.into_iter().filter(|name| !options.call.get(name).is_set());
    let in_cfg = in_cfg.map(|name| (name, options.cfg.get(name)));
    let extras =
        [options.tool.get("dynamic.optional-dependencies"), options.cfg.get("extras_require")];
    let extras = extras.iter().flat_map(Node::entries).map(|(name, node)| (name, node.clone()));
    in_tool.chain(in_cfg).chain(extras).map(|(name, node)| (name.to_owned(), node)).collect()
}

fn need_directives(
    build: &mut Build<'_>,
    directives: &[(String, Node)],
    folders: &Folders,
    has_plugins: bool,
) {
    for (field, directive) in directives {
        let reader = format!("`{}` is read from", clip(field));
        // An absent file is read as empty, with a warning; but a version cannot be empty.
        let absence = if field == "version" { Absence::Fails } else { Absence::Tolerated };
        build.need_each(&directive.get("file"), &reader, absence);
        for (attribute, place) in directive.get("attr").texts() {
            let module = attribute.rsplit_once('.').map_or("__init__", |(module, _)| module);
            let stem = folders.of(module);
            let plain = module.replace('.', "/");
            if [&stem, &plain, &join("src", &plain)].iter().any(|stem| build.has_module(stem)) {
                continue;
            }
            // A module of a build requirement would serve too.
            let is_own = build.has_folder(&folders.of(dotted::top_level(module)));
            if is_own || !has_plugins {
                build.lacks(&format!("{stem}.py"), place, &reader, Absence::Fails);
            }
        }
    }
}
