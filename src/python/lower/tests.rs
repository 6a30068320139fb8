use super::lower;
use crate::python::{Detail, HookKind, Source};
use crate::targets::{Python, Targets};

fn lowered(code: &str) -> Source {
    let source = lower(code.as_bytes(), Detail::default());
    assert_eq!(source.unparsed, None, "{code}");
    source
}

fn modern() -> Targets {
    Targets::since(Python::three(8)) & Targets::through(Python::three(13)) & Targets::DESKTOP
}

/// When the import of `x` runs, and where it is certain to.
fn when(code: &str) -> String {
    let source = lowered(&format!("import os, sys, platform\n{code}"));
    let when = source.imports.iter().find(|import| import.module == "x").expect(code).when;
    match when.certain() & modern() {
        Targets::NONE => crate::inspect::Stage::of(when).words().replace(' ', "-"),
        certain if certain == modern() => "always".to_owned(),
        certain => certain.describe_within(modern()),
    }
}

#[test]
fn knows_when_an_import_runs() {
    for (code, expected) in [
        ("class A:\n import x", "always"),
        ("try:\n import x\nfinally:\n pass", "always"),
        ("try:\n import x\nexcept ValueError:\n pass", "always"),
        ("if unknown():\n raise OSError\nimport x", "always"),
        ("def f():\n import x", "deferred"),
        ("f = lambda: __import__('x')", "deferred"),
        ("lazy import x", "deferred"),
        ("try:\n import x\nexcept (OSError, ImportError):\n pass", "guarded"),
        ("try:\n import y\nexcept:\n pass\nelse:\n import x", "guarded"),
        (
            "from contextlib import suppress\nwith suppress(ModuleNotFoundError):\n import x",
            "guarded",
        ),
        ("if importlib.util.find_spec('x'):\n import x", "guarded"),
        ("try:\n import y\nexcept ImportError:\n import x", "conditional"),
        ("if os.environ.get('A'):\n import x", "conditional"),
        ("for _ in y:\n import x", "conditional"),
        ("from typing import TYPE_CHECKING as T\nif T:\n import x", "typing"),
        ("if not t.TYPE_CHECKING:\n pass\nelse:\n import x", "typing"),
        ("if t.TYPE_CHECKING:\n pass\nelse:\n import x", "always"),
        ("if '__main__' == __name__:\n import x", "main"),
        ("if sys.version_info >= (3, 11):\n pass\nelse:\n import x", "Python 3.8 to 3.10"),
        ("if sys.version_info > (3, 11):\n import x", "Python 3.11 to 3.13"),
        ("if sys.version_info[:2] > (3, 11):\n import x", "Python 3.12 to 3.13"),
        ("if sys.version_info >= (3, 11, 2):\n import x", "Python 3.12 to 3.13"),
        ("if (3, 9) <= sys.version_info < (3, 10):\n import x", "Python 3.9"),
        ("from sys import version_info as v\nOLD = v.minor < 9\nif OLD:\n import x", "Python 3.8"),
        ("if sys.version_info[0] == 2:\n import x", "conditional"),
        ("if sys.platform.startswith(('win', 'cygwin')):\n import x", "Windows"),
        ("if 'win' in sys.platform:\n import x", "macOS and Windows"),
        (
            "if os.name == 'nt':\n pass\nelif platform.system().lower() in ('darwin',):\n import x",
            "macOS",
        ),
        ("if sys.platform != 'win32':\n raise ImportError\nimport x", "Windows"),
        ("assert sys.platform == 'linux'\nimport x", "Linux"),
    ] {
        assert_eq!(when(code), expected, "{code}");
    }
}

#[test]
fn sees_import_calls_under_any_alias_and_no_other() {
    for (code, expected) in [
        ("import importlib as il\nil.import_module('a.b')", true),
        ("from importlib import import_module as load\nload('.b', package='a')", true),
        ("def f():\n go('..b', 'a.c')\nimport importlib\ngo = importlib.import_module", true),
        ("import builtins\nbuiltins.__import__('a.b')", true),
        ("load = __import__\nload(name='a.b')", true),
        ("def __import__(name): pass\n__import__('a.b')", false),
        ("def f(__import__):\n __import__('a.b')", false),
        ("def import_module(name): pass\nimport_module('a.b')", false),
        ("'import a.b' # import a.b", false),
    ] {
        assert_eq!(
            lowered(code).imports.iter().any(|import| import.module == "a.b"),
            expected,
            "{code}"
        );
    }
}

#[test]
fn knows_the_prefix_of_a_sys_modules_key() {
    for (code, prefix, complete) in [
        ("m['a.b'] = 1", "a.b", true),
        ("m['a' + '.b'] = 1", "a.b", true),
        ("m[f'a.{x}.c'] = 1", "a.", false),
        ("m.setdefault('a.%s' % x, 1)", "a.", false),
        ("m.update(a=1)", "a", true),
        ("m |= {'a': 1}", "a", true),
        ("m.__setitem__(x + 'a', 1)", "", false),
    ] {
        let source = lowered(&format!("from sys import modules as m\n{code}"));
        let HookKind::Alias(key) = &source.hooks[0].kind else { panic!("{code}") };
        assert_eq!((key.prefix.as_str(), key.complete), (prefix, complete), "{code}");
    }
}

#[test]
fn decodes_as_python_does() {
    let parses = |bytes: &[u8]| lower(bytes, Detail::default()).unparsed.is_none();
    assert!(parses(b"\xef\xbb\xbfimport a\r\nimport b\rimport c"));
    assert!(parses(b"#!python\n# -*- coding: latin-1 -*-\nx = '\xe9'"));
    assert!(parses(b"# coding=cp437\nx = '\x82'"));
    assert!(parses(b"x = 1 # \xe9"));
    assert!(!parses(b"x = '\xe9'"));
    assert!(!parses(b"x = 1\n# coding: latin-1\nx = '\xe9'"));
    assert!(!parses(b"\xef\xbb\xbf# coding: latin-1\n"));
    assert!(!parses(b"# coding: klingon\n"));
    assert!(!parses(b"x\0 = 1"));
    assert_eq!(lower(b"a = 1\r\rimport b", Detail::default()).imports[0].site.line, 3);
}

#[test]
fn refuses_what_only_the_compiler_refuses() {
    for code in [
        "return 1",
        "class A:\n yield",
        "import os\nfrom __future__ import annotations",
        "break",
        "for a in b:\n def f():\n  continue",
        "def f(a, a): pass",
        "f(a=1, a=2)",
        "def f():\n await g()",
        "def f():\n from a import *",
        "nonlocal a",
    ] {
        assert!(lower(code.as_bytes(), Detail::default()).unparsed.is_some(), "{code}");
    }
}

#[test]
fn no_depth_overflows_the_stack() {
    let outcome = |code: String| {
        let source = lower(code.as_bytes(), Detail { attributes: true });
        source.unparsed.map(|unparsed| unparsed.past_limit)
    };
    for link in ["a+", "a.", "-", "not ", "a**", "lambda a,b:", "a if a else ", "a().", "a|"] {
        assert_eq!(
            outcome(format!("import a\nx = {}a", link.repeat(100_000))),
            Some(true),
            "{link}"
        );
        assert_eq!(outcome(format!("import a\nx = {}a", link.repeat(9_000))), None, "{link}");
    }
    assert_eq!(outcome(format!("x = {}a", "a or ".repeat(100_000))), None);
    assert_eq!(outcome(format!("x = [{}]", "-1,".repeat(100_000))), None);
    assert_eq!(outcome(format!("x = {}1{}", "(".repeat(201), ")".repeat(201))), Some(false));
    assert_eq!(outcome("(".repeat(1_000_000)), Some(false));
}
