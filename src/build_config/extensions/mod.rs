//! Follows the extension modules of a setuptools build to the files that they are compiled from.

mod cython;
mod headers;
pub mod outline;

use rustc_hash::{FxHashMap, FxHashSet};

use super::build::{Absence, Build};
use super::environment::{Environment, Supply, lists};
use super::node::{Node, Place};
use super::paths::{self, clean, join};
use crate::findings::Problem;
use crate::member::{file_name, parent};

/// Libraries that have no header but the system's own.
const SYSTEM_LIBRARIES: &str =
    "advapi32 c c++ dl gomp kernel32 m pthread rt stdc++ user32 util ws2_32";

/// Files of one name that are looked through.
const MOST_NAMESAKES: usize = 64;

/// What a build does around its compiler.
pub struct Toolchain<'t> {
    pub environment: &'t Environment,
    /// The text of `setup.py`.
    pub script: &'t str,
    /// The build's own code or configuration may add folders of headers.
    pub adds_folders: bool,
    /// Its own code may make files, change the sources, or go on after a failure.
    pub intervenes: bool,
    /// It has code that is not followed, which may write any file that the script names.
    pub has_unseen_code: bool,
}

/// An `Extension(...)`, or the path of a Cython file.
pub struct Extension {
    pub settings: Node,
    /// A default build compiles it.
    pub is_certain: bool,
    /// Such as `on Windows, `, if only that build has it.
    pub condition: &'static str,
}

/// One extension's settings, as far as they bear on finding files.
struct Unit {
    absence: Absence,
    condition: &'static str,
    include_dirs: Vec<String>,
    /// Headers may be found outside the sdist.
    searches_elsewhere: bool,
    /// It links to a library of the system's, whose headers it must include.
    links_elsewhere: bool,
    /// The file names in `depends`.
    depends: FxHashSet<String>,
}

struct Walk<'w, 'a> {
    build: &'w mut Build<'a>,
    toolchain: &'w Toolchain<'w>,
    by_name: FxHashMap<&'a str, Vec<&'a str>>,
    /// The words of `setup.py` that could be names of files that it makes.
    mentioned: FxHashSet<&'w str>,
    seen: FxHashSet<&'a str>,
    pending: Vec<&'a str>,
}

/// Give the certain ones first: a file is followed for the first extension that reaches it.
pub fn need_sources(build: &mut Build<'_>, extensions: &[Extension], toolchain: &Toolchain<'_>) {
    if extensions.is_empty() {
        return;
    }
    let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for member in build.members.iter() {
        by_name.entry(file_name(&member.path)).or_default().push(member.path.as_str());
    }
    let is_separator = |c: char| !c.is_alphanumeric() && !"._-".contains(c);
    let mentioned =
        toolchain.script.split(is_separator).filter(|_| toolchain.has_unseen_code).collect();
    let (seen, pending) = Default::default();
    let mut walk = Walk { build, toolchain, by_name, mentioned, seen, pending };
    let (optional, needed): (Vec<_>, Vec<_>) = extensions.iter().partition(|it| is_optional(it));
    needed.into_iter().chain(optional).for_each(|extension| walk.compile(extension));
}

/// setuptools goes on without it if it does not compile.
fn is_optional(extension: &Extension) -> bool {
    extension.settings.get("optional").flag() == Some(true)
}

impl Unit {
    fn new(extension: &Extension, toolchain: &Toolchain<'_>) -> Self {
        let get = |name: &str| {
            extension.settings.get(name).or(extension.settings.get(&name.replace('_', "-")))
        };
        let passes = |name, flags: [&str; 2]| {
            let arguments = get(name);
            let is_one = |argument: &str| {
                let mut values = flags.iter().filter_map(|flag| argument.strip_prefix(flag));
                values.any(|value| !lists(SYSTEM_LIBRARIES, value))
            };
            !arguments.is_known() || arguments.strings().any(is_one)
        };
        let (folders, libraries) = (get("include_dirs"), get("libraries"));
        let is_sure = extension.is_certain && !toolchain.intervenes && get("optional").is_known();
        Self {
            absence: match is_sure {
                _ if is_optional(extension) => Absence::Tolerated,
                true => Absence::Fails,
                false => Absence::MayFail,
            },
            condition: extension.condition,
            include_dirs: folders.strings().filter_map(clean).take(MOST_NAMESAKES).collect(),
            searches_elsewhere: toolchain.adds_folders
                || !toolchain.environment.is_closed()
                || !folders.is_known()
                || folders.strings().any(|folder| clean(folder).is_none())
                || passes("extra_compile_args", ["-I", "/I"]),
            links_elsewhere: !libraries.is_known()
                || libraries.strings().any(|name| !lists(SYSTEM_LIBRARIES, &name.to_lowercase()))
                || !get("extra_objects").items().is_empty()
                || passes("extra_link_args", ["-l", "-framework"]),
            depends: get("depends").strings().map(|path| file_name(path).to_owned()).collect(),
        }
    }
}

impl<'a> Walk<'_, 'a> {
    fn compile(&mut self, extension: &Extension) {
        let mut unit = Unit::new(extension, self.toolchain);
        let settings = &extension.settings;
        for source in settings.get("sources").or(settings.clone()).items() {
            // A condition that cannot be told picks one of several, so any will do.
            let choices = source.get("either").or(source.clone());
            let paths: Vec<String> = choices.strings().filter_map(clean).collect();
            if paths.len() == 1 && !paths::is_glob(&paths[0]) {
                self.need_source(&paths[0], &source.place, &unit);
            } else if paths.len() > 1 && !paths.iter().any(|path| self.may_exist(path)) {
                self.lacks(&paths[0], &source.place, "an extension is compiled from", &unit);
            } else {
                paths.iter().for_each(|path| self.follow(path));
            }
        }
        let mut included = FxHashSet::default();
        while let Some(path) = self.pending.pop() {
            let text = self.build.documents.get(path).map_or(&[][..], Vec::as_slice);
            let mut offset = 0;
            for line in str::from_utf8(text).unwrap_or_default().split('\n') {
                let place = || Place { member: path.into(), offset };
                included.extend(outline::quoted(line).map(file_name));
                match line {
                    _ if line.is_empty() || line.starts_with(' ') => {}
                    _ if outline::is_cython(path) => self.read_cython(line, &place(), &mut unit),
                    _ => self.need_header(line, &place(), &unit),
                }
                offset += line.len() + 1;
            }
        }
        for (path, place) in settings.get("depends").texts() {
            let Some(path) = clean(path).filter(|path| !paths::is_glob(path)) else { continue };
            let name = file_name(&path);
            if !self.by_name.contains_key(name) && !self.may_exist(&path) {
                // setuptools only compares their dates, so it takes a use to fail the build.
                let absence = if included.contains(name) { unit.absence } else { Absence::MayFail };
                let is_reported = |it: &Problem| file_name(&it.subject) == name;
                if !self.build.recipe.missing.iter().any(is_reported) {
                    self.build.lacks(&path, place, "an extension depends on", absence);
                }
            }
        }
    }

    fn need_source(&mut self, path: &str, place: &Place, unit: &Unit) {
        let (stem, ending) = path.rsplit_once('.').unwrap_or((path, ""));
        let stem = stem.trim_end_matches("_wrap");
        let twin = |endings: &[&str]| {
            let mut twins = endings.iter().map(|ending| format!("{stem}.{ending}"));
            twins.find(|twin| self.build.has_file(twin))
        };
        let cython = self.toolchain.environment.supply("Cython");
        // A script that imports Cython in vain has its own finding.
        let has_no_cython = cython == Supply::Absent
            && !self.build.recipe.missing.iter().any(|problem| problem.subject == "Cython");
        let compiled = twin(&["c", "cpp"]);
        let source = match ending {
            // Without Cython, setuptools looks for the C that it gave.
            "pyx" if has_no_cython => compiled.unwrap_or_else(|| format!("{stem}.c")),
            "pyx" if cython != Supply::Required && !self.may_exist(path) => {
                compiled.unwrap_or_else(|| path.to_owned())
            }
            _ if self.may_exist(path) => path.to_owned(),
            _ if twin(&["py", "i"]).is_some() && ending != "pyx" => return,
            _ => twin(&["pyx"]).filter(|_| !has_no_cython).unwrap_or_else(|| path.to_owned()),
        };
        if self.may_exist(&source) {
            return self.follow(&source);
        }
        let reader = match twin(&["pyx"]) {
            Some(_) => "Cython is no build requirement, so an extension is compiled from",
            None => "an extension is compiled from",
        };
        self.lacks(&source, place, reader, unit);
    }

    fn lacks(&mut self, path: &str, place: &Place, reader: &str, unit: &Unit) {
        self.build.lacks(path, place, &format!("{}{reader}", unit.condition), unit.absence);
    }

    /// Whether a file is shipped, or is written or made from a template by the build.
    fn may_exist(&self, path: &str) -> bool {
        self.build.has_file(path)
            || self.build.written.contains(path)
            || self.has_template(file_name(path))
    }

    fn has_template(&self, name: &str) -> bool {
        const ENDINGS: [&str; 8] =
            ["in", "tp", "src", "tmpl", "template", "j2", "cmake", "cmakein"];
        ENDINGS.iter().any(|ending| self.by_name.contains_key(format!("{name}.{ending}").as_str()))
    }

    fn follow(&mut self, path: &str) {
        let members = self.build.members;
        let path = members.find(path).map(|member| member.path.as_str());
        self.pending.extend(path.filter(|path| self.seen.insert(path)));
        if let Some(stem) = path.and_then(|path| path.strip_suffix(".pyx")) {
            self.follow(&format!("{stem}.pxd"));
        }
    }

    /// Follows the file that a name stands for, and says whether the sdist has any that it may.
    fn find(&mut self, name: &str, from: &str, unit: &Unit) -> bool {
        let folders =
            [parent(from)].into_iter().chain(unit.include_dirs.iter().map(String::as_str));
        let mut paths = folders.chain([""]).filter_map(|folder| clean(&join(folder, name)));
        if let Some(path) = paths.find(|path| self.build.has_file(path)) {
            self.follow(&path);
            return true;
        }
        // The build may have search folders that cannot be told.
        let tail = clean(name).unwrap_or_default();
        let tail = format!("/{}", tail.trim_start_matches("../"));
        let namesakes = self.by_name.get(file_name(name)).map_or(&[][..], Vec::as_slice);
        let is_crowded = namesakes.len() > MOST_NAMESAKES;
        let found: Vec<&str> = (namesakes.iter().take(MOST_NAMESAKES).copied())
            .filter(|path| format!("/{path}").ends_with(&tail))
            .collect();
        if let [only] = found[..] {
            self.follow(only);
        }
        is_crowded || !found.is_empty()
    }

    /// Whether the build may make a file of this name.
    fn may_generate(&self, name: &str, unit: &Unit) -> bool {
        let name = file_name(name);
        self.has_template(name)
            || self.build.written.iter().take(1000).any(|path| file_name(path) == name)
            || (self.mentioned.contains(name) && !unit.depends.contains(name))
    }
}
