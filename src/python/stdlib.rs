//! What the standard library holds, on which Pythons.

use std::sync::LazyLock;

use ruff_python_stdlib::sys::is_known_standard_library;
use rustc_hash::FxHashMap;

use crate::dotted;
use crate::targets::{Platform, Python, Targets};

/// Rows of a dotted name, the 3.N that added it and the one that removed it, or `-`.
/// `ci/stdlib_names.py` writes the file.
static NAMES: LazyLock<FxHashMap<&str, Targets>> = LazyLock::new(|| {
    let since = |minor: &str| minor.parse().ok().map(|minor| Targets::since(Python::three(minor)));
    let row = |line: &'static str| {
        let (name, range) = line.split_once(' ')?;
        let (added, removed) = range.split_once(' ')?;
        Some((name, since(added).unwrap_or(Targets::ALL) - since(removed).unwrap_or_default()))
    };
    include_str!("stdlib_names.txt").lines().filter_map(row).collect()
});

/// The Pythons that have a top-level module, or `None` if none ever had it.
pub fn module(top_level: &str) -> Option<Targets> {
    let since = |minor| Targets::since(Python::three(minor));
    match top_level {
        "__future__" | "__main__" | "test" => return Some(Targets::ALL),
        "contextvars" | "dataclasses" => return Some(since(7)),
        _ => {}
    }
    let has = |python: Python| {
        let known = python.clamp(Python::OLDEST_KNOWN, Python::NEWEST_KNOWN);
        is_known_standard_library(known.pair().1 as u8, top_level)
    };
    // No module left and came back, so one that both ends have is in every release.
    let ends = [Python::OLDEST_KNOWN, Python::NEWEST_KNOWN].map(has);
    if ends == [true; 2] {
        return Some(Targets::ALL);
    }
    if is_python_2_only(top_level) {
        return Some(Targets::python(Python::TWO));
    }
    // Only private modules came and went in between.
    if ends == [false; 2] && !top_level.starts_with('_') {
        return None;
    }
    let present: Targets =
        Python::all().filter(|&python| has(python)).map(Targets::python).collect();
    (!present.is_empty()).then_some(present)
}

/// The platforms on which the standard library has a top-level module, if it has it anywhere.
pub fn platforms(top_level: &str) -> Targets {
    let windows = Targets::platform(Platform::Windows);
    match top_level {
        "_winapi" | "msvcrt" | "nt" | "winreg" | "winsound" => windows,
        "fcntl" | "grp" | "posix" | "pty" | "pwd" | "resource" | "syslog" | "termios" | "tty" => {
            !windows
        }
        _ => Targets::ALL,
    }
}

/// Whether a build of Python may lack a top-level module.
pub fn is_optional(top_level: &str) -> bool {
    #[rustfmt::skip]
    const OPTIONAL: [&str; 16] = [
        "bz2", "compression", "crypt", "ctypes", "curses", "dbm", "lzma", "nis", "ossaudiodev",
        "readline", "spwd", "sqlite3", "ssl", "test", "tkinter", "zlib",
    ];
    OPTIONAL.contains(&top_level)
}

/// The methods that a subclass of a container in `collections.abc` or `typing` must define.
pub fn abstract_methods(class: &str) -> Option<&'static [&'static str]> {
    let name = ["collections.abc.", "typing."].iter().find_map(|module| class.strip_prefix(module));
    Some(match name? {
        "Mapping" => &["__getitem__", "__iter__", "__len__"],
        "MutableMapping" => &["__getitem__", "__iter__", "__len__", "__setitem__", "__delitem__"],
        "Sequence" => &["__getitem__", "__len__"],
        _ => return None,
    })
}

/// Whether the names in a top-level module depend on the platform.
pub fn differs_by_platform(top_level: &str) -> bool {
    matches!(top_level, "ctypes" | "errno" | "mmap" | "os" | "select" | "signal" | "socket")
}

/// The shortest prefix of a dotted name below a top-level module that some Python lacks, and
/// the Pythons that have the whole name.
pub fn restricted_name(name: &str) -> Option<(&str, Targets)> {
    let rows =
        dotted::prefixes(name).skip(1).filter_map(|prefix| Some((prefix, *NAMES.get(prefix)?)));
    rows.reduce(|(shorter, outer), (longer, inner)| {
        (if inner == outer { shorter } else { longer }, outer & inner)
    })
}

/// A project that brings a module or name to the Pythons that lack it.
pub fn backport(name: &str) -> Option<&'static str> {
    Some(match dotted::top_level(name) {
        "typing" | "warnings" => "typing-extensions",
        "tomllib" => "tomli",
        "zoneinfo" => "backports.zoneinfo",
        "cgi" | "cgitb" => "legacy-cgi",
        "distutils" => "setuptools",
        "audioop" => "audioop-lts",
        _ if dotted::is_within(name, "importlib.metadata") => "importlib-metadata",
        _ if dotted::is_within(name, "importlib.resources") => "importlib-resources",
        _ if name.ends_with("ExceptionGroup") => "exceptiongroup",
        _ => return None,
    })
}

/// Modules that another interpreter or a host brings, and no requirement can.
pub fn is_host_module(top_level: &str) -> bool {
    matches!(
        top_level,
        "__pypy__"
            | "__graalpython__"
            | "_typeshed"
            | "java"
            | "javax"
            | "jarray"
            | "org"
            | "System"
            | "js"
            | "pyodide"
            | "pyodide_js"
            | "micropython"
            | "uwsgi"
            | "mod_wsgi"
            | "gdb"
            | "lldb"
            | "vim"
            | "sublime"
            | "sublime_plugin"
            | "sitecustomize"
            | "usercustomize"
            | "_manylinux"
            | "__pyston__"
            | "lib_pypy"
    )
}

#[rustfmt::skip]
fn is_python_2_only(top_level: &str) -> bool {
    matches!(
        top_level,
        "BaseHTTPServer" | "CGIHTTPServer" | "ConfigParser" | "Cookie" | "DocXMLRPCServer" | "HTMLParser" | "Queue"
            | "ScrolledText" | "SimpleHTTPServer" | "SimpleXMLRPCServer" | "SocketServer" | "StringIO" | "Tkinter"
            | "Tkconstants" | "UserDict" | "UserList" | "UserString" | "__builtin__" | "_winreg" | "anydbm"
            | "cPickle" | "cStringIO" | "commands" | "compiler" | "cookielib" | "copy_reg" | "dbhash" | "dumbdbm"
            | "dummy_thread" | "exceptions" | "future_builtins" | "gdbm" | "htmlentitydefs" | "htmllib" | "httplib"
            | "markupbase" | "md5" | "mimetools" | "new" | "popen2" | "repr" | "rfc822" | "robotparser" | "sets"
            | "sgmllib" | "sha" | "thread" | "tkFileDialog" | "tkFont" | "tkMessageBox" | "tkSimpleDialog" | "ttk"
            | "urllib2" | "urlparse" | "whichdb" | "xmlrpclib"
    )
}
