//! Which packages setuptools takes, from where, and with which data.

use std::collections::{BTreeMap, BTreeSet};

use super::Options;
use crate::build_config::backends::MOST_GLOBS;
use crate::build_config::build::{Build, Fate};
use crate::build_config::layout;
use crate::build_config::node::{Node, Value};
use crate::build_config::paths::{Glob, Patterns, clean, folders, join, within};
use crate::member::{file_name, parent};

/// Packages that are made from one folder.
const MOST_COPIES: usize = 8;

/// Where packages' sources are: the `package_dir` option.
pub struct Folders(pub BTreeMap<String, String>);

impl Folders {
    pub fn new(package_dir: &Node) -> Self {
        let mapped = package_dir.entries().filter_map(|(package, folder)| {
            Some((package.replace('.', "/"), clean(folder.text()?)?))
        });
        Self(mapped.collect())
    }

    pub fn of(&self, dotted: &str) -> String {
        let stem = dotted.replace('.', "/");
        let prefixes = [""].into_iter().chain(folders(&stem)).chain([stem.as_str()]);
        let mapped = prefixes.filter_map(|prefix| Some((self.0.get(prefix)?, prefix))).last();
        let Some((folder, prefix)) = mapped else { return stem };
        join(folder, within(&stem, prefix).unwrap_or_default())
    }
}

/// The `exclude_package_data` option: each pattern, with its package's installed folder.
#[derive(Default)]
pub struct ExcludedData(Vec<(String, Glob)>);

impl ExcludedData {
    pub fn new(option: &Node) -> Self {
        let patterns = option.entries().flat_map(|(package, globs)| {
            let folder = if package == "*" { String::new() } else { package.replace('.', "/") };
            globs.strings().map(move |glob| (folder.clone(), Glob::crossing_folders(glob)))
        });
        Self(patterns.take(4 * MOST_GLOBS).collect())
    }

    pub fn matches(&self, installed: &str) -> bool {
        self.0.iter().any(|(package, glob)| {
            let mut owners = folders(installed).filter(|it| package.is_empty() || it == package);
            owners.any(|owner| glob.matches(&installed[owner.len() + 1..]))
        })
    }
}

/// Resolves a `find` directive into the packages, and the folders of those that it excludes.
pub fn list(
    build: &Build<'_>,
    options: &Options,
    sources: &mut Folders,
) -> (Node, BTreeSet<String>) {
    let option = options.get("packages");
    let find = option.get("find");
    if !matches!(find.value, Value::Table { .. }) {
        return (option, BTreeSet::new());
    }
    let (include, exclude) = (find.get("include"), find.get("exclude"));
    let (include, exclude): (Vec<_>, Vec<_>) =
        (include.strings().collect(), exclude.strings().collect());
    let namespaces = find.get("namespaces").flag().unwrap_or(true);
    let most = if &*find.place.member == "setup.cfg" { 1 } else { MOST_GLOBS };
    let bases = find.get("where").or(find.place.text("."));
    let bases: Vec<String> = bases.strings().take(most).filter_map(clean).collect();
    if let [only] = &bases[..]
        && !only.is_empty()
    {
        sources.0.entry(String::new()).or_insert_with(|| only.clone());
    }
    let (mut packages, mut excluded) = (Vec::new(), BTreeSet::new());
    for base in &bases {
        let found = layout::find_packages(build.members, base, &include, &exclude, namespaces);
        if !base.is_empty() && sources.0.get("") != Some(base) {
            let stems: BTreeSet<String> =
                found.packages.iter().map(|it| it.replace('.', "/")).collect();
            let outermost = stems.iter().filter(|stem| !folders(stem).any(|it| stems.contains(it)));
            sources.0.extend(outermost.map(|stem| (stem.clone(), join(base, stem))));
        }
        packages.extend(found.packages.iter().map(|name| find.place.text(name)));
        excluded.extend(found.excluded.iter().map(|name| join(base, &name.replace('.', "/"))));
    }
    (find.place.list(packages), excluded)
}

pub fn place(
    build: &mut Build<'_>,
    options: &Options,
    packages: &Node,
    sources: &Folders,
    excluded: &BTreeSet<String>,
    all_data: bool,
) {
    let mut by_folder: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for name in packages.strings() {
        by_folder.entry(sources.of(name)).or_default().insert(name.replace('.', "/"));
    }
    let package_data = options.get("package_data");
    let all_data = all_data || !package_data.entries().all(|(_, globs)| globs.is_known());
    let all_data = all_data || !package_data.is_known();
    let wanted = Patterns::gitignore(package_data.entries().flat_map(|(package, globs)| {
        let folder = if matches!(package, "" | "*") { "**".into() } else { sources.of(package) };
        globs.strings().filter_map(move |glob| Some(format!("/{}", clean(&join(&folder, glob))?)))
    }));

    for member in build.members.iter() {
        let path = member.path.as_str();
        // Of a package in the top folder, only the modules are sure to be its own.
        let top =
            (parent(path).is_empty() && path.ends_with(".py") && path != "setup.py").then_some("");
        let owners = top.into_iter().chain(folders(path));
        let Some((folder, names)) = owners.filter_map(|f| by_folder.get_key_value(f)).last() else {
            continue;
        };
        let is_typing = path.ends_with(".pyi") || file_name(path) == "py.typed";
        let is_excluded = folders(path).any(|f| f.len() > folder.len() && excluded.contains(f));
        for (index, package) in names.iter().take(MOST_COPIES).enumerate() {
            let installed = join(package, within(path, folder).unwrap_or_default());
            let fate = match parent(path) == folder {
                true if path.ends_with(".py") => Fate::Installed,
                _ if is_excluded || build.excluded_data.matches(&installed) => Fate::Excluded,
                true if is_typing => Fate::Installed,
                _ if all_data || wanted.matches(path) => Fate::Installed,
                _ => Fate::Overlooked,
            };
            match index {
                0 => build.place_file(path, installed, fate),
                _ => build.copies.push((path, (installed, fate))),
            }
        }
    }
}
