//! Follows `setup.py` without running it, as far as constants, paths and small helpers go.
//!
//! Whatever cannot be told is [`Object::Unknown`]. Code under an unknown condition is still
//! followed, but what it assigns becomes unknown and what it reads is not reported.

mod calls;
mod expressions;
mod objects;
mod statements;

use std::collections::BTreeSet;

use super::build::{Absence, Build};
use super::layout;
use super::node::{Node, Place, Value};
use super::paths::{clean, join};
use crate::findings::Problem;
use crate::member::Members;
use crate::packaging::clip;
use crate::{dotted, known, python};
use objects::{Collection, Object, Scope};

const MEMBER: &str = "setup.py";
/// The steps that a script may take, which bounds both time and memory.
const FUEL: usize = 2_000_000;
const DEEPEST: usize = 100;

#[derive(Default)]
pub struct Setup {
    /// The keyword arguments of `setup()`.
    pub arguments: Node,
    /// The call is reached whatever the conditions are.
    pub is_certain: bool,
    /// It runs programs or writes files that cannot be named.
    pub has_side_effects: bool,
    /// What `find_packages` was told to leave out.
    pub excluded_packages: Vec<String>,
}

/// A file that is certainly opened, or a module that is certainly imported.
struct Use {
    name: String,
    offset: usize,
    after_side_effects: bool,
}

struct Script<'a> {
    members: &'a Members,
    build_requirements: Vec<String>,
    text: &'a str,
    /// The offset of each line end in `text`, and the start of each line in the stored bytes.
    lines: (Vec<usize>, Vec<usize>),
    scopes: Vec<Scope<'a>>,
    scope: usize,
    heap: Vec<Collection<'a>>,
    fuel: usize,
    depth: usize,
    /// How many unknown conditions the current code is under.
    doubt: usize,
    /// The working folder has left the project's, so relative paths mean something else.
    has_moved: bool,
    has_side_effects: bool,
    /// Paths that it writes, and paths whose existence it tests.
    written: BTreeSet<String>,
    tested: BTreeSet<String>,
    opened: Vec<Use>,
    imported: Vec<Use>,
    calls: Vec<(Node, bool)>,
    excluded_packages: Vec<String>,
}

/// `build_requirements` are normalized names.
pub fn read(build: &mut Build<'_>, build_requirements: &[String]) -> Setup {
    let unknown = Setup { arguments: Place::default().holding(Value::Unknown), ..Setup::default() };
    let (members, documents) = (build.members, build.documents);
    let Some(bytes) = documents.get(MEMBER) else {
        let absent = Setup { is_certain: true, ..Setup::default() };
        return if build.has_file(MEMBER) { unknown } else { absent };
    };
    let followed = python::with_syntax_tree(bytes, |body, text| {
        let mut script = Script::new(members, build_requirements.to_vec(), text, bytes);
        script.run_block(body);
        script.finish(build)
    });
    followed.unwrap_or_else(|unparsed| {
        let message = match unparsed.past_limit {
            true => format!("what `setup.py` reads is not checked: {}", unparsed.reason),
            false => format!("Python 3 cannot run `setup.py`: {}", clip(&unparsed.reason)),
        };
        // An old release may be meant for Python 2 alone.
        let mut problem = Problem::new(MEMBER, message).member(MEMBER).doubtful();
        if let Some((line, excerpt)) = unparsed.place {
            problem = problem.line(line, excerpt);
        }
        build.report(problem.help("correct it and build again"), &Place::default());
        unknown
    })
}

impl<'a> Script<'a> {
    fn new(
        members: &'a Members,
        build_requirements: Vec<String>,
        text: &'a str,
        bytes: &[u8],
    ) -> Self {
        let ends = |bytes| memchr::memchr_iter(b'\n', bytes);
        let starts = [0].into_iter().chain(ends(bytes).map(|end| end + 1)).collect();
        let mut script = Self {
            members,
            build_requirements,
            text,
            lines: (ends(text.as_bytes()).collect(), starts),
            scopes: vec![Scope::default()],
            scope: 0,
            heap: Vec::new(),
            fuel: FUEL,
            depth: 0,
            doubt: 0,
            has_moved: false,
            has_side_effects: false,
            written: BTreeSet::new(),
            tested: BTreeSet::new(),
            opened: Vec::new(),
            imported: Vec::new(),
            calls: Vec::new(),
            excluded_packages: Vec::new(),
        };
        script.bind("__file__", Object::Text("./setup.py".into()).at(0));
        script.bind("__name__", Object::Text("__main__".into()).at(0));
        script
    }

    /// Offsets in the decoded text and in the stored bytes differ, but their lines do not.
    fn place(&self, offset: usize) -> Place {
        let (ends, starts) = &self.lines;
        let line = ends.partition_point(|&end| end < offset);
        Place { member: MEMBER.into(), offset: starts.get(line).copied().unwrap_or(0) }
    }

    fn spend(&mut self, steps: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(steps);
        self.fuel > 0
    }

    /// Follows code that may not run.
    fn maybe<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.doubt;
        self.doubt += 1;
        let result = follow(self);
        self.doubt = before;
        result
    }

    fn certain_use(&self, name: String, offset: usize) -> Option<Use> {
        let used = Use { name, offset, after_side_effects: self.has_side_effects };
        (self.doubt == 0 && !self.has_moved).then_some(used)
    }

    fn finish(mut self, build: &mut Build<'_>) -> Setup {
        let only_call = (self.calls.len() == 1 && self.fuel > 0).then(|| self.calls.remove(0));
        let (arguments, is_certain) =
            only_call.unwrap_or((Place::default().holding(Value::Unknown), false));
        build.name(&arguments.get("name"));
        build.written.append(&mut self.written);
        let absence = |used: &Use| match used.after_side_effects {
            true => Absence::MayFail,
            false => Absence::Fails,
        };
        for file in &self.opened {
            build.need(&file.name, &self.place(file.offset), "`setup.py` opens", absence(file));
        }
        let own = OwnModules::new(build, &arguments, &self.build_requirements, self.text);
        for module in &self.imported {
            if let Some(path) = own.absent(build, &module.name) {
                let place = self.place(module.offset);
                build.lacks(&path, &place, "`setup.py` imports", absence(module));
            }
        }
        let Self { has_side_effects, excluded_packages, .. } = self;
        Setup { arguments, is_certain, has_side_effects, excluded_packages }
    }
}

/// Tells the imports that only the sdist itself can satisfy.
struct OwnModules {
    names: BTreeSet<String>,
    folders: Vec<String>,
    /// It extends `sys.path`, so a module may be anywhere in the sdist.
    searches_elsewhere: bool,
}

impl OwnModules {
    fn new(build: &Build<'_>, arguments: &Node, build_requirements: &[String], text: &str) -> Self {
        let listed = layout::top_level(build).map(|(_, names)| names).unwrap_or_default();
        let mut names: BTreeSet<String> = listed.into_iter().map(str::to_owned).collect();
        names.extend([build.project.replace('-', "_"), "versioneer".to_owned()]);
        for required in build_requirements.iter().map(String::as_str).chain(["setuptools"]) {
            let listed = known::modules_of(required).unwrap_or_default().into_iter();
            for module in listed.map(str::to_owned).chain(known::guess_modules(required)) {
                names.remove(dotted::top_level(&module));
            }
        }
        // A backport's `setup.py` may import the standard module that it is named after.
        names.retain(|name| !calls::is_standard(name) && !known::is_namespace(name));
        let mapped = arguments.get("package_dir");
        let mapped = mapped.entries().filter_map(|(_, folder)| clean(folder.text()?));
        let folders = ["", "src", "lib"].map(str::to_owned).into_iter().chain(mapped.take(8));
        Self { names, folders: folders.collect(), searches_elsewhere: text.contains("sys.path") }
    }

    /// The file that an import needs and does not find.
    fn absent(&self, build: &Build<'_>, module: &str) -> Option<String> {
        let (top, stem) = (dotted::top_level(module), module.replace('.', "/"));
        if !self.names.contains(top)
            || self.folders.iter().any(|f| build.has_module(&join(f, &stem)))
        {
            return None;
        }
        match self.folders.iter().find(|folder| build.has_module(&join(folder, top))) {
            Some(folder) => Some(join(folder, &format!("{stem}.py"))),
            None if self.searches_elsewhere => None,
            None if top == "versioneer" => Some("versioneer.py".to_owned()),
            None => Some(top.to_owned()),
        }
    }
}
