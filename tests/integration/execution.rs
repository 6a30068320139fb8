//! Holds the executor against Python, on packages that are made at random.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use crate::support::Workspace;

const PACKAGES: usize = 200;
const MODULES: [&str; 4] = ["", "a", "b", "c"];

struct Generator(TestRng);

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    /// A class that a module usually defines.
    fn name(&mut self, module: &str) -> String {
        format!("{}{}", if module.is_empty() { "P" } else { module }.to_uppercase(), self.below(2))
    }

    /// One statement of a module. It adds the names that it binds to `known`.
    fn statement(&mut self, package: &str, known: &mut Vec<String>) -> String {
        let other = MODULES[self.below(MODULES.len())];
        let taken = self.name(other);
        let used = known.get(self.below(known.len() + 1)).cloned().unwrap_or("object".into());
        let (statement, binds) = match self.below(16) {
            0 | 1 => (format!("from .{other} import {taken}"), true),
            2 if !other.is_empty() => (format!("from . import {other}"), false),
            3 if !other.is_empty() => {
                (format!("from . import {other}\nvalue = {other}.{taken}"), false)
            }
            4 if !other.is_empty() => {
                (format!("import {package}.{other}\nvalue = {package}.{other}.{taken}"), false)
            }
            5 if !other.is_empty() => (format!("from .{other} import *"), true),
            6 => {
                (format!("if TYPE_CHECKING:\n    from .{other} import {taken}"), self.below(4) == 0)
            }
            7 => (
                "try:\n    from .absent import Absent\nexcept ImportError:\n    Absent = None"
                    .into(),
                false,
            ),
            8 => (
                format!("try:\n    value = Undefined\nexcept NameError:\n    value = {used}"),
                false,
            ),
            9 => (
                format!(
                    "def load():\n    from .{other} import {taken}\n    return {taken}\nvalue = load()"
                ),
                false,
            ),
            10 => (format!("def later():\n    return {taken}"), false),
            11 => (
                format!(
                    "class Child({used}):\n    size = 1\n    double = size\nvalue = Child.double"
                ),
                false,
            ),
            12 => (
                format!(
                    "def keep(f):\n    return f\n@keep\ndef hinted(x: {used} = {used}): ...\nhinted()"
                ),
                false,
            ),
            13 => (
                format!(
                    "class Made:\n    def __init__(self, x):\n        self.x = {used}\nvalue = Made(1).x"
                ),
                false,
            ),
            14 => (
                format!(
                    "if sys.version_info < (3, 8):\n    value = Undefined\nelse:\n    value = {used}"
                ),
                false,
            ),
            _ => (format!("value = [{used} for _ in (1, 2)]"), false),
        };
        known.extend(binds.then_some(taken));
        statement
    }

    fn module(&mut self, package: &str, module: &str) -> String {
        let (mut lines, mut known) =
            (vec!["import sys\nfrom typing import TYPE_CHECKING".to_owned()], Vec::new());
        let mut own: Vec<String> =
            (0..2).map(|it| format!("{}{it}", &self.name(module)[..1])).collect();
        own.truncate(if self.below(20) == 0 { 1 } else { 2 });
        let mut others = self.below(4);
        while others + own.len() > 0 {
            if self.below(others + 2 * own.len()) < others {
                lines.push(self.statement(package, &mut known));
                others -= 1;
            } else if let Some(name) = own.pop() {
                lines.push(format!("class {name}: ..."));
                known.push(name);
            }
        }
        lines.join("\n") + "\n"
    }
}

#[test]
fn a_package_has_an_error_exactly_when_python_cannot_import_it() {
    let seed = std::env::var("WHEELGATE_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut generator = Generator(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
    let files = |package: String| {
        let file = |module: &str| {
            let stem = if module.is_empty() { "__init__" } else { module };
            (format!("{package}/{stem}.py"), generator.module(&package, module))
        };
        (MODULES.map(file), package)
    };
    let packages: Vec<_> = (0..PACKAGES).map(|index| format!("made{index}")).map(files).collect();
    let texts: Vec<String> = packages
        .iter()
        .map(|(files, package)| {
            let members: String =
                files.iter().map(|(path, code)| format!("--- {path}\n{code}")).collect();
            format!("=== {package}-1.0-py3-none-any.whl\n{members}")
        })
        .collect();
    let workspace = Workspace::new(&texts.concat());
    packages
        .iter()
        .flat_map(|(files, _)| files)
        .for_each(|(path, code)| workspace.write(&format!("tree/{path}"), code));

    let folders: Vec<_> = packages.iter().map(|(_, it)| workspace.path("tree").join(it)).collect();
    let verdicts: Vec<Value> = crate::oracle::ask("imports", &folders).answers;
    assert_eq!(verdicts.len(), PACKAGES);

    let report = workspace.run("check --format json").json();
    let errors: Vec<&Value> =
        report["findings"].as_array().unwrap().iter().filter(|it| it["level"] == "error").collect();
    let (mut wrong, mut broken) = (Vec::new(), 0);
    for (((_, package), text), failing) in packages.iter().zip(&texts).zip(&verdicts) {
        let failing = failing.as_object().unwrap();
        let own: Vec<_> = errors
            .iter()
            .filter(|it| it["member"].as_str().unwrap().starts_with(&format!("{package}/")))
            .collect();
        broken += usize::from(!failing.is_empty());
        if let Some(error) =
            own.iter().find(|it| !failing.contains_key(it["chain"][0].as_str().unwrap()))
        {
            wrong.push(format!("false: {}\n{text}", error["message"]));
        } else if own.is_empty() && !failing.is_empty() {
            wrong.push(format!("missed: {failing:?}\n{text}"));
        }
    }
    assert!(
        wrong.is_empty(),
        "{} of {PACKAGES}\n{}",
        wrong.len(),
        wrong[..wrong.len().min(3)].join("\n")
    );
    assert!((PACKAGES / 5..PACKAGES * 4 / 5).contains(&broken), "{broken} are broken");
}
