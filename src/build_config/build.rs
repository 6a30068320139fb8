//! What the backends' readers share: the files, and the recipe so far.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::backends::ExcludedData;
use super::node::{Node, Place, Value};
use super::paths::{self, Patterns, first_component, join, within};
use super::{BuildConfig, Stated};
use crate::findings::Problem;
use crate::member::{Documents, Members, file_name, parent};
use crate::packaging::{clip, normalize};
use crate::{dotted, known};

/// More missing files than this tell the reader nothing new.
const MOST_PROBLEMS: usize = 100;
/// Files with one stem: a source, its stub, and an extension for each platform.
const MOST_NAMESAKES: usize = 64;
const LONGEST_EXCERPT: usize = 160;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Installed,
    Overlooked,
    Excluded,
}

impl Fate {
    pub fn unless(excluded: &Patterns, path: &str) -> Self {
        if excluded.matches(path) { Self::Excluded } else { Self::Installed }
    }
}

/// What a backend does about a file that is not there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Absence {
    Fails,
    /// It warns, or goes on in silence.
    Tolerated,
    /// The project's own build code may make the file first, or never read it.
    MayFail,
}

pub struct Build<'a> {
    /// Normalized.
    pub project: String,
    pub members: &'a Members,
    pub documents: &'a Documents,
    pub recipe: BuildConfig,
    /// Member paths that the build writes.
    pub written: BTreeSet<String>,
    /// A backend of the project's own wraps the one that is read, so nothing is certain.
    pub wrapped: bool,
    /// The configuration says in so many words that there is no package to install.
    pub selects_no_package: bool,
    /// Members that are meant for the sdist alone, unless something installs them.
    pub sdist_only: Option<Patterns>,
    pub excluded_data: ExcludedData,
    placed: BTreeMap<&'a str, (String, Fate)>,
    /// Members that are installed in a second place too.
    pub copies: Vec<(&'a str, (String, Fate))>,
    /// The files and folders that are already placed.
    sources: BTreeSet<String>,
    /// The folders that hold Python at any depth.
    python_folders: FxHashSet<&'a str>,
    line_ends: BTreeMap<String, Vec<usize>>,
}

impl<'a> Build<'a> {
    pub fn new(project: &str, members: &'a Members, documents: &'a Documents) -> Self {
        let python = members.iter().filter(|member| is_python(&member.path));
        Self {
            project: project.to_owned(),
            members,
            documents,
            recipe: BuildConfig::default(),
            written: BTreeSet::new(),
            wrapped: false,
            selects_no_package: false,
            sdist_only: None,
            excluded_data: ExcludedData::default(),
            placed: BTreeMap::new(),
            copies: Vec::new(),
            sources: BTreeSet::new(),
            python_folders: python.flat_map(|member| paths::folders(&member.path)).collect(),
            line_ends: BTreeMap::new(),
        }
    }

    pub fn name(&mut self, name: &Node) {
        if let (Some(text), None) = (name.text(), &self.recipe.name) {
            self.recipe.name = Some(text.to_owned());
            self.recipe.built_name = self.stated(name);
            if self.project.is_empty() {
                self.project = normalize(text);
            }
        }
    }

    pub fn stated(&mut self, setting: &Node) -> Option<Stated> {
        let value = setting.text()?.trim().to_owned();
        let (line, excerpt) = self.locate(&setting.place);
        Some(Stated { value, member: setting.place.member.to_string(), line, excerpt })
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.members.find(path).is_some()
    }

    pub fn has_folder(&self, path: &str) -> bool {
        !self.members.below(path).is_empty()
    }

    /// Whether a folder, a source file or an extension makes this path importable.
    pub fn has_module(&self, stem: &str) -> bool {
        let prefix = format!("{stem}.");
        let rest = &self.members[self.members.partition_point(|member| member.path < prefix)..];
        let namesakes = rest.iter().map_while(|member| member.path.strip_prefix(&prefix));
        let mut namesakes = namesakes.take(MOST_NAMESAKES);
        self.has_folder(stem)
            || self.written.contains(&format!("{stem}.py"))
            || namesakes.any(|end| ["py", "pyc", "so", "pyd"].contains(&dotted::last(end)))
    }

    /// A TOML document: absent if it is not shipped, unknown if it cannot be read.
    pub fn toml(&mut self, member: &str) -> Node {
        let unknown = Place::default().holding(Value::Unknown);
        let Some(bytes) = self.documents.get(member) else {
            return if self.has_file(member) { unknown } else { Node::default() };
        };
        // Cargo reads past a byte order mark, and Python's `tomllib` does not.
        let parsed = match member == "pyproject.toml" && bytes.starts_with("\u{feff}".as_bytes()) {
            true => Err((
                "it starts with a byte order mark".to_owned(),
                Place { member: member.into(), offset: 0 },
            )),
            false => Node::from_toml(member, bytes),
        };
        parsed.unwrap_or_else(|(reason, place)| {
            let message = format!("`{member}` is not valid TOML: {}", clip(&reason));
            self.report(Problem::new(member, message).help("correct it and build again"), &place);
            unknown
        })
    }

    /// The number and text of a place's line.
    pub fn locate(&mut self, place: &Place) -> (u32, String) {
        let bytes = self.documents.get(&*place.member).map_or(&[][..], Vec::as_slice);
        let ends = self.line_ends.entry(place.member.to_string());
        let ends = ends.or_insert_with(|| memchr::memchr_iter(b'\n', bytes).collect());
        let index = ends.partition_point(|&end| end < place.offset);
        let start = index.checked_sub(1).map_or(0, |previous| ends[previous] + 1);
        let end = ends.get(index).map_or(bytes.len(), |&end| end).min(start + LONGEST_EXCERPT);
        (index as u32 + 1, String::from_utf8_lossy(&bytes[start..end]).trim_end().to_owned())
    }

    /// One absent file is one finding, at its gravest, however many settings name it.
    fn is_news(&self, subject: &str, doubtful: bool) -> bool {
        match self.recipe.missing.iter().find(|earlier| earlier.subject == subject) {
            Some(earlier) => earlier.doubtful && !doubtful,
            None => self.recipe.missing.len() < MOST_PROBLEMS,
        }
    }

    pub fn report(&mut self, mut problem: Problem, place: &Place) {
        if !self.is_news(&problem.subject, problem.doubtful) {
            return;
        }
        self.recipe.missing.retain(|earlier| earlier.subject != problem.subject);
        if !place.member.is_empty() {
            let (line, excerpt) = self.locate(place);
            problem = problem.member(&*place.member).line(line, excerpt);
        }
        self.recipe.missing.push(problem);
    }

    /// Reports a path that is not shipped. `reader` leads up to it: "`setup.py` opens".
    pub fn lacks(&mut self, path: &str, place: &Place, reader: &str, absence: Absence) {
        let absence = match absence {
            Absence::Fails if self.wrapped => Absence::MayFail,
            other => other,
        };
        if !self.is_news(path, absence != Absence::Fails) {
            return;
        }
        let outside = first_component(path) == "..";
        let fact = if outside { "lies outside the sdist" } else { "the sdist does not ship" };
        let outcome = match absence {
            Absence::Fails => "so installing from it fails",
            Absence::Tolerated => "so a wheel built from it goes without",
            Absence::MayFail => "so installing from it may fail",
        };
        let twin = self.members.iter().find(|member| member.path.eq_ignore_ascii_case(path));
        let help = match twin {
            Some(twin) => format!("write it as `{}`, as the file is named", clip(&twin.path)),
            None if outside => "copy it into the project's folder and name the copy".to_owned(),
            None => "add it to the sdist (in `MANIFEST.in`, or the backend's sdist includes), \
                     or stop naming it"
                .to_owned(),
        };
        let message = format!("{reader} `{}`, which {fact}, {outcome}", clip(path));
        let problem = Problem::new(path, message).help(help);
        self.report(problem.doubtful_if(absence != Absence::Fails), place);
    }

    /// Requires a file or folder, and says whether it is there.
    pub fn need(&mut self, path: &str, place: &Place, reader: &str, absence: Absence) -> bool {
        let Some(path) = paths::clean(path) else { return true };
        let found = self.has_file(&path) || self.has_folder(&path) || self.written.contains(&path);
        if !found {
            self.lacks(&path, place, reader, absence);
        }
        found
    }

    pub fn need_each(&mut self, paths: &Node, reader: &str, absence: Absence) {
        for (path, place) in paths.texts() {
            self.need(path, place, reader, absence);
        }
    }

    /// Requires that a path or a glob matches something.
    pub fn need_match(&mut self, glob: &str, place: &Place, reader: &str, absence: Absence) {
        if !paths::is_glob(glob) {
            self.need(glob, place, reader, absence);
            return;
        }
        let patterns = Patterns::anchored([glob]);
        if !self.members.iter().any(|member| patterns.matches(&member.path)) {
            self.lacks(glob, place, reader, absence);
        }
    }

    /// Reports that the backend finds no package. A file of it that is already missed, such as
    /// the version's source, names it better than `path` can and has the same cause.
    pub fn lacks_package(&mut self, path: &str, place: &Place) {
        let is_part = |subject: &str| subject.split(['/', '.']).any(|part| part == file_name(path));
        let missed = self.recipe.missing.iter().find(|problem| is_part(&problem.subject));
        let path = missed.map_or(path, |problem| &problem.subject).to_owned();
        self.lacks(&path, place, "the backend looks for", Absence::Fails);
    }

    /// Notes files that the build writes, by their member paths.
    pub fn writes(&mut self, files: &Node) {
        self.written.extend(files.strings().filter_map(paths::clean));
    }

    pub fn withholds(&mut self, patterns: &Patterns) {
        let matched = self.members.iter().filter(|member| patterns.matches(&member.path));
        self.recipe.withheld.extend(matched.map(|member| member.path.clone()));
    }

    /// The first word on a member stands.
    pub fn place_file(&mut self, member: &'a str, installed: String, fate: Fate) {
        if !member.contains(".egg-info/") {
            self.placed.entry(member).or_insert((installed, fate));
        }
    }

    /// Installs a file, or all that is in a folder, at `target`.
    pub fn place(&mut self, source: &str, target: &str, fate: impl Fn(&str) -> Fate) {
        if !self.sources.insert(source.to_owned()) {
            return;
        }
        let members = self.members;
        for member in members.find(source).into_iter().chain(members.below(source)) {
            let installed = join(target, within(&member.path, source).unwrap_or_default());
            self.place_file(&member.path, installed, fate(&member.path));
        }
    }

    /// Installs the package or module at `base/stem` as `stem`, and says whether there is one.
    pub fn place_module(&mut self, base: &str, stem: &str, fate: impl Fn(&str) -> Fate) -> bool {
        let source = join(base, stem);
        if self.python_folders.contains(source.as_str()) {
            self.place(&source, stem, fate);
        } else if self.has_file(&format!("{source}.py")) {
            self.place(&format!("{source}.py"), &format!("{stem}.py"), fate);
        } else {
            return false;
        }
        true
    }

    pub fn finish(mut self) -> BuildConfig {
        let packages: BTreeMap<&str, String> = (self.placed.iter())
            .filter(|(_, (to, fate))| *fate == Fate::Installed && to.ends_with("/__init__.py"))
            .map(|(member, (installed, _))| (parent(member), parent(installed).to_owned()))
            .collect();
        self.sources.clear();
        let sdist_only = self.sdist_only.take().unwrap_or_else(|| Patterns::gitignore([""; 0]));
        for (source, target) in packages.iter().filter(|(source, _)| !source.is_empty()) {
            self.place(source, target, |path| match sdist_only.matches(path) {
                true => Fate::Excluded,
                false => Fate::Overlooked,
            });
        }
        for path in &self.written {
            let beside = packages.get(parent(path)).map(|package| join(package, file_name(path)));
            let installed = self.placed.get(path.as_str()).map(|(installed, _)| installed.clone());
            self.recipe.generated.extend(installed.or(beside));
        }

        self.recipe.own_code = super::layout::own_code(&self);
        let namesakes = known::guess_modules(&self.project);
        let is_runtime = |installed: &str| {
            let top = first_component(installed).trim_end_matches(".py");
            !known::Position::IN_PROJECT.is_for_development(top)
                || namesakes.iter().any(|namesake| namesake == top)
        };
        let has_runtime = (self.placed.values())
            .any(|(to, fate)| *fate == Fate::Installed && is_python(to) && is_runtime(to));
        for (member, (installed, fate)) in self.placed.into_iter().chain(self.copies) {
            let list = match fate {
                _ if has_runtime && !is_runtime(&installed) => &mut self.recipe.excluded,
                _ if !installed.ends_with(".py") && self.excluded_data.matches(&installed) => {
                    &mut self.recipe.excluded
                }
                Fate::Installed => &mut self.recipe.installs,
                Fate::Overlooked => &mut self.recipe.overlooked,
                Fate::Excluded => &mut self.recipe.excluded,
            };
            list.push((member.to_owned(), installed));
        }
        let BuildConfig { layout_known, generates_code, selects_at_run_time, .. } = self.recipe;
        let is_settled = layout_known && !generates_code && !selects_at_run_time;
        let builds = self.recipe.missing.iter().all(|problem| problem.doubtful);
        self.recipe.selects_nothing = is_settled && builds && self.recipe.installs.is_empty();
        self.recipe
    }
}

pub fn is_python(path: &str) -> bool {
    path.ends_with(".py") || path.ends_with(".pyi")
}
