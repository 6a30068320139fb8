//! Which changes of a public API are breaks, as `diff` reports them.

use std::collections::BTreeSet;

use crate::support::Workspace;
use serde_json::Value;

fn workspace(old: &str, new: &str) -> Workspace {
    let wheel = |side, code| {
        format!("=== {side}/acme-1.0-py3-none-any.whl\n--- acme/__init__.py\n{code}\n")
    };
    Workspace::new(&(wheel("old", old) + &wheel("new", new)))
}

fn comparison(old: &str, new: &str) -> Value {
    workspace(old, new).run("diff old new --format json").json()["comparisons"][0].take()
}

/// Each as `NAME KIND PARAMETER`, with a `?` if it is not certain.
fn breaks(old: &str, new: &str) -> String {
    let shown = |it: &Value| {
        let words: Vec<&str> =
            ["name", "kind", "parameter"].iter().filter_map(|key| it[key].as_str()).collect();
        words.join(" ").replace("acme.", "") + if it["certain"] == true { "" } else { "?" }
    };
    let all = comparison(old, new)["api"]["breaks"].take();
    all.as_array().unwrap().iter().map(shown).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_signature_breaks_only_where_a_call_stops_working() {
    for (old, new, expected) in [
        ("a, b=1", "a", "removed b"),
        ("*, a", "", "removed a"),
        ("a, /", "", "removed a"),
        ("a, **options", "a", "removed **options"),
        ("**options", "*, a=1", "removed **options?"),
        ("a", "b", "renamed a"),
        ("a, b", "b, a", "moved a, moved b"),
        ("a=1", "a", "required a"),
        ("a", "a, *, b", "required b"),
        ("a, b=1", "a, *, b=1", "keyword-only b"),
        ("a, b=1", "a, **options", "keyword-only b"),
        ("a", "a, /", "positional-only a"),
        ("a", "a, b=1, *c, d=2, **e", ""),
        ("a, /", "b", ""),
        ("__a", "b, /", ""),
        ("a, _cache={}", "a", ""),
        ("*, a, b", "*, b, a", ""),
        ("*, a", "a", ""),
        ("*, a=1", "**options", ""),
        ("a, b=1", "a, *args, b=1", ""),
        ("a, b", "*args, **kwargs", ""),
        ("old=1", "new=1, **deprecated", ""),
    ] {
        let found = breaks(&format!("def f({old}): ..."), &format!("def f({new}): ..."));
        assert_eq!(found.replace("f parameter-", ""), expected, "({old}) -> ({new})");
    }
}

#[test]
fn a_decorator_hides_a_signature_unless_it_passes_the_arguments_on() {
    let wrapper = |body: &str| {
        format!(
            "import functools\ndef _d(f):\n    @functools.wraps(f)\n    def w(*args, **kwargs):\n        {body}\n    return w\n"
        )
    };
    for (decorator, expected) in [
        (wrapper("return f(*args, **kwargs)"), "f parameter-renamed a"),
        ("from functools import cache as _d\n".into(), "f parameter-renamed a"),
        (wrapper("return f(1, *args, **kwargs)"), ""),
        (wrapper("kwargs['b'] = kwargs.pop('a'); return f(*args, **kwargs)"), ""),
        ("from other import _d\n".into(), ""),
    ] {
        let code = |parameter| format!("{decorator}@_d\ndef f({parameter}): ...");
        assert_eq!(breaks(&code("a"), &code("b")), expected, "{decorator}");
    }
}

#[test]
fn a_class_breaks_by_its_members_bases_and_kind() {
    const METHOD: &str = "\n    def m(self): ...";
    for (old, new, expected) in [
        (format!("class A:{METHOD}"), "class A:\n    def n(self): ...", "A.m removed"),
        (format!("class A(dict):{METHOD}"), "class A(dict): ...", "A.m removed"),
        (
            format!("class A:{METHOD}"),
            "class A:\n    @property\n    def m(self): ...",
            "A.m kind-changed",
        ),
        (
            format!("class A:{METHOD}\nclass B(A): ..."),
            "class A: ...\nclass B(A): ...",
            "A.m removed",
        ),
        ("class A:\n    def __enter__(self): ...".into(), "class A: ...", "A.__enter__ removed"),
        ("class A:\n    def __init__(self): self.x = 1".into(), "class A: ...", "A.x removed"),
        (
            "class A:\n    def __init__(self, x): ...".into(),
            "class A: ...",
            "A parameter-removed x",
        ),
        (
            "class A: ...".into(),
            "class A:\n    def __init__(self, x): ...",
            "A parameter-required x",
        ),
        (
            "import enum\nclass A(enum.Enum):\n    X = 1".into(),
            "import enum\nclass A(enum.Enum): ...",
            "A.X removed",
        ),
        ("class A(ValueError): ...".into(), "class A(Exception): ...", "A base-removed"),
        ("class A: ...\nclass B(A): ...".into(), "class A: ...\nclass B: ...", "B base-removed"),
        ("class A: ...".into(), "def A(): ...", "A kind-changed"),
        ("def a(): ...".into(), "a = 1", "a kind-changed"),
        ("def a(): ...".into(), "async def a(): ...", "a kind-changed?"),
    ] {
        assert_eq!(breaks(&old, new), expected, "{old}\n->\n{new}");
    }
}

#[test]
fn what_still_works_is_no_break() {
    const OLD: &str = "class A:\n    def get(self): ...";
    for (old, new) in [
        (OLD, "class _B:\n    def get(this): ...\nclass A(_B): ..."),
        (OLD, "class A(dict): ..."),
        (OLD, "import other\nclass A(other.Base): ..."),
        (OLD, "import other\n@other.methods\nclass A: ..."),
        (OLD, "class A:\n    def __getattr__(self, name): ..."),
        (OLD, "class A: ...\nA.get = lambda self: 1"),
        (OLD, "class A:\n    @staticmethod\n    def get(): ..."),
        (OLD, "from other import A"),
        ("class A:\n    x = 1", "class A:\n    @property\n    def x(self): ..."),
        ("class A:\n    x = 1", "class A:\n    def open(self): self.x = 1"),
        ("class A:\n    def __repr__(self): ...\n    def _p(self): ...", "class A: ..."),
        (
            "class A:\n    def __init__(self, x): self.x = x",
            "import dataclasses\n@dataclasses.dataclass\nclass A:\n    x: int",
        ),
        ("class A(Exception): ...", "class A(KeyError): ..."),
        ("import typing\nclass A(typing.Sized): ...", "class A:\n    def __len__(self): ..."),
        (
            "class B: ...\nclass A(B): ...",
            "class _M(type):\n    def __instancecheck__(cls, it): ...\nclass A: ...\nclass B(A, metaclass=_M): ...",
        ),
        ("class _B: ...\nclass A(_B): ...", "class A: ..."),
        ("class B: ...\nclass A(B): ...", "class C: ...\nB = C\nclass A(C): ..."),
        ("__all__ = ['a']\na = 1", "__all__ = []\na = 1"),
    ] {
        assert_eq!(breaks(old, new), "", "{old}\n->\n{new}");
    }
}

#[test]
fn a_dataclass_is_called_with_its_fields() {
    let class = |options, fields: &str| {
        let base = "from dataclasses import dataclass, field, KW_ONLY\nimport typing\n@dataclass\nclass _B:\n    z: int";
        format!(
            "{base}\n@dataclass({options})\nclass A(_B):\n    {}",
            fields.replace("; ", "\n    ")
        )
    };
    for (options, fields, expected) in [
        ("", "b: int; a: int = 1", "required b, moved a, moved b"),
        ("", "a: int; b: int = field()", "required b"),
        ("", "a: int; b: int = field(init=False)", "removed b"),
        ("", "a: int; _: KW_ONLY; b: int = 1", "keyword-only b"),
        ("kw_only=True", "a: int = field(kw_only=False); b: int = 1", "keyword-only b"),
        ("", "c: typing.ClassVar[int]; a: int; b: int = field(default=2); d: int = 1", ""),
    ] {
        let found = breaks(&class("", "a: int; b: int = 1"), &class(options, fields));
        let sorted = |text: &str| text.split(", ").map(str::to_owned).collect::<BTreeSet<_>>();
        assert_eq!(sorted(&found.replace("A parameter-", "")), sorted(expected), "{fields}");
    }
}

#[test]
fn a_new_name_or_a_stand_in_hides_no_signature() {
    let renamed = |parameter| format!("def f({parameter}): ...\nf.__module__ = 'acme'");
    assert_eq!(breaks(&renamed("a"), &renamed("")), "f parameter-removed a");
    let replaced = |parameter| {
        format!(
            "import os\nclass A:\n    def __init__(self, {parameter}): ...\nif os.getenv('A'): A = None"
        )
    };
    assert_eq!(breaks(&replaced("a"), &replaced("")), "A parameter-removed a?");
    assert_eq!(breaks("__version__ = '1'", ""), "__version__ removed");
}

#[test]
fn a_modules_getattr_hides_only_what_it_serves() {
    let new = "def _b(y): ...\ndef __getattr__(name):\n    if name == 'b':\n        return _b\n    raise AttributeError(name)";
    assert_eq!(breaks("def a(): ...\ndef b(x): ...", new), "a removed, b parameter-renamed x");
}

#[test]
fn each_gate_refuses_its_own_kind_of_break() {
    const GATES: [&str; 4] = ["removed-api", "changed-kind", "changed-signature", "removed-base"];
    for (old, new, failed) in [
        ("def a(): ...", "", &["removed-api"][..]),
        ("def a(x): ...", "def a(): ...", &["removed-api", "changed-signature"]),
        ("def a(x): ...", "def a(*, x): ...", &["changed-signature"]),
        ("def a(): ...", "a = 1", &["changed-kind"]),
        ("class A(dict): ...", "class A: ...", &["removed-base"]),
    ] {
        let arguments =
            format!("diff old new --format json --fail-on {},breaking-api", GATES.join(","));
        let expected = [failed, &["breaking-api"]].concat();
        assert_eq!(workspace(old, new).run(&arguments).json()["failed"], Value::from(expected));
    }
}

#[test]
fn only_what_newly_happens_on_import_is_a_side_effect() {
    let old = "import os\nos.system('a')";
    let new = "\
import os, socket, subprocess, pathlib
os.system('a')
def _start(): subprocess.run(['a'])
_start()
socket.create_connection(('a', 1))
exec('1')
open('a', 'w')
pathlib.Path('a').write_text('')
open('a').read()
def later(): os.popen('a')
if __name__ == '__main__': later()";
    let effects = comparison(old, new)["side_effects"].take();
    let shown = |it: &Value| format!("{} {}", it["line"], it["kind"].as_str().unwrap());
    let mut effects: Vec<String> = effects.as_array().unwrap().iter().map(shown).collect();
    effects.sort();
    assert_eq!(effects, ["3 process", "5 socket", "6 exec", "7 file-write", "8 file-write"]);
    assert_eq!(workspace(old, new).run("diff old new --fail-on new-side-effect").code, 1);
    assert_eq!(workspace(new, new).run("diff old new --fail-on new-side-effect").code, 0);
}
