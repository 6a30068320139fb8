//! `python-incompatible` against real Pythons: the default one, `WHEELGATE_TEST_PYTHON`, and each
//! that the PATH has under its version's name.

use std::collections::BTreeMap;
use std::process::Command;

use crate::support::Workspace;

/// Each is a module, with the Python 3 minors on which importing it works.
const SNIPPETS: [(&str, std::ops::Range<u32>); 30] = [
    ("X = 'A' | None", NEVER),
    ("import typing\nX = typing.Optional['A']", ALWAYS),
    ("X = int | None", 10..END),
    ("a = [1]\na[x:=0]", 10..END),
    ("a = [1]\na[(x:=0)]", 8..END),
    ("x = 1\nf\"{x!r }\"", 12..END),
    ("x = 1\nf\"{x !r}\"", ALWAYS),
    ("async def f(a):\n return [[x async for x in b] for b in a]", 11..END),
    ("async def f(a):\n return [[x for x in b] async for b in a]", ALWAYS),
    ("break", NEVER),
    ("for x in []:\n def f():\n  break", NEVER),
    ("for x in []:\n pass\nelse:\n continue", NEVER),
    ("for x in []:\n if x:\n  break", ALWAYS),
    ("def f(a, a): pass", NEVER),
    ("f = lambda a, *a: 0", NEVER),
    ("def f(a):\n def g(a): pass", ALWAYS),
    ("match 1:\n case _: pass", 10..END),
    ("type X = int", 12..END),
    ("from typing import Self", 11..END),
    ("import datetime\ndatetime.UTC", 11..END),
    ("import ssl\nssl.wrap_socket", 0..12),
    ("from ssl import match_hostname", 0..12),
    ("import ssl\ngetattr(ssl, 'wrap_socket', None)", ALWAYS),
    ("import sys\nsys.monitoring.DEBUGGER_ID", 12..END),
    ("import sys\nif sys.version_info >= (3, 12):\n sys.monitoring", ALWAYS),
    ("import os\nos.process_cpu_count()", 13..END),
    ("import os\nif hasattr(os, 'process_cpu_count'):\n os.process_cpu_count()", ALWAYS),
    ("from os import waitstatus_to_exitcode", 9..END),
    ("from time import clock", 0..8),
    ("from sqlite3 import Blob", 11..END),
];

const MINORS: std::ops::Range<u32> = 7..END;
const END: u32 = 16;
const ALWAYS: std::ops::Range<u32> = 0..END;
const NEVER: std::ops::Range<u32> = 0..0;

const JUDGE: &str = "
import json, sys
def works(code):
    try:
        exec(code, {})
    except Exception:
        return False
    return True
print(json.dumps([sys.version_info[1], [works(code) for code in sys.argv[1:]]]))";

#[test]
fn the_table_is_what_python_does() {
    let ask = |python: &str| -> Option<(u32, Vec<bool>)> {
        let mut command = Command::new(python);
        command.args(["-I", "-c", JUDGE]).args(SNIPPETS.map(|(code, _)| code));
        serde_json::from_slice(&command.output().ok()?.stdout).ok()
    };
    let given = std::env::var("WHEELGATE_TEST_PYTHON").unwrap_or("python3".to_owned());
    let mut answers = BTreeMap::from_iter(MINORS.filter_map(|it| ask(&format!("python3.{it}"))));
    answers.extend([ask(&given).expect("this test needs `python3`, or WHEELGATE_TEST_PYTHON")]);
    for (minor, works) in answers {
        for ((code, expected), works) in SNIPPETS.iter().zip(works) {
            assert_eq!(works, expected.contains(&minor.min(END - 1)), "on 3.{minor}:\n{code}");
        }
    }
}

#[test]
fn an_error_is_found_on_exactly_the_pythons_that_fail() {
    let mut wrong = Vec::new();
    for minor in MINORS {
        let modules =
            SNIPPETS.iter().enumerate().map(|(at, (code, _))| format!("--- m{at}.py\n{code}\n"));
        let wheel = format!(
            "=== acme-1.0-py3-none-any.whl\nRequires-Python: >=3.{minor},<3.{}\n",
            minor + 1
        );
        let workspace = Workspace::new(&(wheel + &String::from_iter(modules)));
        let findings = workspace.run("check --select python-incompatible --format json").findings();
        for (at, (code, works_on)) in SNIPPETS.iter().enumerate() {
            let found = findings.iter().find(|it| it.contains(&format!(" m{at}.py")));
            let level = found.and_then(|it| it.split(' ').next());
            if level != (!works_on.contains(&minor)).then_some("error") {
                wrong.push(format!("{level:?} on 3.{minor}: {code}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
