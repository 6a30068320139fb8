//! Follows `setup.py` without running it, as far as constants, paths and small helpers go.
//!
//! Whatever cannot be told is [`Object::Unknown`]. Code under an unknown condition is still
//! followed, but what it assigns becomes unknown and what it reads is not reported.
//!
//! The script is followed once for what holds in any build, which is what wheels are compared
//! with, and again for each [`World`], to find what a default build from the sdist needs.

mod branches;
mod calls;
mod expressions;
mod imports;
mod objects;
mod statements;
mod world;

use std::collections::{BTreeMap, BTreeSet};

use ruff_python_ast::Stmt;
use ruff_text_size::Ranged;

use super::build::{Absence, Build};
use super::environment::Environment;
use super::extensions::Extension;
use super::node::{Node, Place, Value};
use crate::findings::Problem;
use crate::member::Members;
use crate::packaging::clip;
use crate::{dotted, python};
use imports::Importable;
use objects::{Collection, Object, Scope};
use world::World;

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
    pub finds_packages: bool,
    /// The `version` argument in a default build.
    pub default_version: Node,
    /// The certain ones come first.
    pub extensions: Vec<Extension>,
    /// The arguments of each `RustExtension`.
    pub crates: Vec<Node>,
    /// A command of its own may make files, change sources, or go on after a failure.
    pub has_active_commands: bool,
}

/// A file that is opened, or a module that is imported.
#[derive(Clone)]
struct Use {
    name: String,
    offset: usize,
    after_side_effects: bool,
    /// How many unknown conditions it is under.
    doubt: usize,
}

/// What every pass over the script starts from.
struct Input<'a> {
    members: &'a Members,
    shipped: BTreeSet<&'a str>,
    environment: &'a Environment,
    /// It has `setup_requires`, which are there for the later of its runs only.
    has_late_requirements: bool,
    body: &'a [Stmt],
    text: &'a str,
    bytes: &'a [u8],
}

struct Script<'a> {
    input: &'a Input<'a>,
    members: &'a Members,
    /// With what the script has fetched.
    environment: Environment,
    world: Option<World>,
    asks_platform: bool,
    /// It has set a variable or an argument.
    has_changed_world: bool,
    /// It has certainly raised or exited.
    has_stopped: bool,
    /// By its dictionary on the heap, each extension as it was made.
    extensions: BTreeMap<usize, Node>,
    crates: Vec<Node>,
    /// The offset of each line end in the text, and the start of each line in the stored bytes.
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

pub fn read(build: &mut Build<'_>, environment: &Environment) -> Setup {
    let open = Place::default().holding(Value::Unknown);
    let unknown = Setup { arguments: open.clone(), default_version: open, ..Setup::default() };
    let (members, documents) = (build.members, build.documents);
    let Some(bytes) = documents.get(MEMBER) else {
        let absent = Setup { is_certain: true, ..Setup::default() };
        return if build.has_file(MEMBER) { unknown } else { absent };
    };
    let followed = python::with_syntax_tree(bytes, |body, text| {
        let mentions = |bytes: &[u8]| memchr::memmem::find(bytes, b"setup_requires").is_some();
        let has_late_requirements =
            mentions(bytes) || documents.get("setup.cfg").is_some_and(|cfg| mentions(cfg));
        let shipped = imports::shipped_names(members);
        let input =
            Input { members, shipped, environment, has_late_requirements, body, text, bytes };
        follow(build, &input)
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

fn follow(build: &mut Build<'_>, input: &Input<'_>) -> Setup {
    let mut script = Script::run_in(input, None);
    let (arguments, is_certain) = script.only_call();
    build.name(&arguments.get("name"));
    build.written.extend(script.written.iter().cloned());
    script.need_uses(build, &arguments);
    let mut setup = Setup {
        is_certain,
        has_side_effects: script.has_side_effects,
        has_active_commands: script.has_active_commands(build),
        finds_packages: input.text.contains("find_"),
        excluded_packages: script.excluded_packages,
        crates: script.crates,
        default_version: Place::default().holding(Value::Unknown),
        extensions: Vec::new(),
        arguments,
    };
    // Only an sdist's listing tells which files a build finds: a source tree has ignored ones too.
    let worlds = [world::LINUX].into_iter().chain(world::OTHER_WORLDS);
    for (index, world) in worlds.enumerate().filter(|_| input.members.find("PKG-INFO").is_some()) {
        let mut script = Script::run_in(input, Some(world));
        let (arguments, is_certain) = script.only_call();
        script.need_uses(build, &arguments);
        setup.extensions.extend(script.extensions(&arguments, is_certain, world));
        if index == 0 && is_certain {
            setup.default_version = arguments.get("version");
        }
        if !script.asks_platform {
            break;
        }
    }
    setup.extensions.sort_by_key(|extension| !extension.is_certain);
    setup
}

impl<'a> Script<'a> {
    fn run_in(input: &'a Input<'a>, world: Option<World>) -> Self {
        let Input { members, text, bytes, .. } = *input;
        let ends = |bytes| memchr::memchr_iter(b'\n', bytes);
        let starts = [0].into_iter().chain(ends(bytes).map(|end| end + 1)).collect();
        let mut script = Self {
            input,
            members,
            environment: input.environment.clone(),
            world,
            asks_platform: false,
            has_changed_world: false,
            has_stopped: false,
            extensions: BTreeMap::new(),
            crates: Vec::new(),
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
        script.run_block(input.body);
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

    fn use_of(&self, name: String, offset: usize) -> Option<Use> {
        let used =
            Use { name, offset, after_side_effects: self.has_side_effects, doubt: self.doubt };
        (!self.has_moved && !self.has_stopped).then_some(used)
    }

    /// The arguments of `setup()`, and whether the call is certain.
    fn only_call(&mut self) -> (Node, bool) {
        let only_call = (self.calls.len() == 1 && self.fuel > 0).then(|| self.calls.remove(0));
        only_call.unwrap_or((Place::default().holding(Value::Unknown), false))
    }

    fn need_uses(&self, build: &mut Build<'_>, arguments: &Node) {
        let absence = |used: &Use| match used.after_side_effects {
            true => Absence::MayFail,
            false => Absence::Fails,
        };
        let reader =
            |verb| format!("{}`setup.py` {verb}", self.world.map_or("", |it| it.condition));
        for file in self.opened.iter().filter(|file| file.doubt == 0) {
            build.need(&file.name, &self.place(file.offset), &reader("opens"), absence(file));
        }
        let Input { shipped, text, .. } = self.input;
        let importable = Importable::new(build, arguments, &self.environment, shipped, text);
        let mut seen = BTreeSet::new();
        for module in self.imported.iter().filter(|it| it.doubt == 0 && seen.insert(&it.name)) {
            let place = self.place(module.offset);
            importable.need(build, &module.name, &place, &reader("imports"), absence(module));
        }
    }

    /// Those that are passed to `setup()`, and those that are made and cannot be followed there.
    fn extensions(&mut self, arguments: &Node, is_certain: bool, world: World) -> Vec<Extension> {
        let listed = arguments.get("ext_modules");
        let mut all: Vec<(Node, bool)> =
            listed.items().iter().map(|it| (it.clone(), is_certain)).collect();
        if !listed.is_known() && !self.has_stopped {
            all.extend(
                std::mem::take(&mut self.extensions).into_values().map(|made| (made, false)),
            );
        }
        let condition = world.condition;
        all.into_iter()
            .map(|(settings, is_certain)| Extension { settings, is_certain, condition })
            .collect()
    }

    /// Goes by the words of its classes, since their methods are not followed.
    fn has_active_commands(&self, build: &Build<'_>) -> bool {
        const ACTIVE: &str = "copy cythonize except extract libraries open( run_command shutil sources spawn \
            subprocess system( urllib write";
        let text = self.input.text;
        let is_helper = |used: &Use| {
            let top = dotted::top_level(&used.name);
            top != "versioneer"
                && top != build.project.replace('-', "_")
                && !imports::is_standard(top)
                && self.input.shipped.contains(top)
        };
        let functions = self.input.body.iter().filter_map(Stmt::as_function_def_stmt);
        let functions: BTreeSet<&str> = functions.map(|it| it.name.as_str()).collect();
        let is_active = |class: &str| {
            ACTIVE.split(' ').any(|word| class.contains(word))
                || class
                    .split(|c: char| !c.is_alphanumeric() && c != '_')
                    .any(|it| functions.contains(it))
        };
        // A class inside a function or a condition is judged with all of that statement.
        let statements = self.input.body.iter().map(|it| &text[it.range()]);
        let mut classes =
            statements.filter(|code| code.lines().any(|it| it.trim_start().starts_with("class ")));
        self.imported.iter().any(is_helper) || classes.any(is_active)
    }
}
