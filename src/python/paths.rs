//! What Python's functions and methods do with a path, for the executor and for `setup.py`.

/// No path that matters is longer, and doubling one must not exhaust memory.
pub const LONGEST: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathOperation {
    Join,
    /// Another spelling of the same path.
    Same,
    Absolute,
    Parent,
    /// The parent and the last component.
    Split,
    /// A path beside it.
    WithName,
    /// Reads or writes, as its mode says.
    Open,
    Read,
    List,
    Write,
    Test,
}

impl PathOperation {
    /// What a function does with its first argument. Builtins have no module.
    pub fn of_function(name: &str) -> Option<Self> {
        let name = name.strip_prefix("builtins.").unwrap_or(name);
        Some(match name {
            "os.path.join" | "posixpath.join" | "pathlib.Path" | "pathlib.PurePath" => Self::Join,
            "os.path.normpath" | "os.path.relpath" | "os.fspath" | "os.fsdecode" | "str" => {
                Self::Same
            }
            "os.path.abspath" | "os.path.realpath" => Self::Absolute,
            "os.path.dirname" => Self::Parent,
            "os.path.split" => Self::Split,
            "open" | "io.open" | "codecs.open" | "tokenize.open" | "gzip.open" | "bz2.open"
            | "lzma.open" | "gzip.GzipFile" | "zipfile.ZipFile" => Self::Open,
            "runpy.run_path" | "xml.etree.ElementTree.parse" => Self::Read,
            "os.listdir" | "os.scandir" => Self::List,
            "os.path.exists" | "os.path.isfile" | "os.path.isdir" | "os.access" => Self::Test,
            _ => return None,
        })
    }

    /// What a method of `pathlib` or of `importlib.resources` does with its owner.
    pub fn of_method(name: &str) -> Option<Self> {
        Some(match name {
            "joinpath" => Self::Join,
            "as_posix" | "__str__" | "__fspath__" => Self::Same,
            "resolve" | "absolute" => Self::Absolute,
            "with_name" => Self::WithName,
            "open" => Self::Open,
            "read_text" | "read_bytes" => Self::Read,
            "iterdir" => Self::List,
            "write_text" | "write_bytes" | "touch" | "symlink_to" | "mkdir" => Self::Write,
            "exists" | "is_file" | "is_dir" => Self::Test,
            _ => return None,
        })
    }
}

/// The value of `os.sep` and its like.
pub fn constant(module: &str, name: &str) -> Option<&'static str> {
    match (module, name) {
        ("os" | "os.path", "sep") => Some("/"),
        ("os" | "os.path", "curdir") => Some("."),
        ("os" | "os.path", "pardir") => Some(".."),
        _ => None,
    }
}

pub fn is_for_reading(mode: &str) -> bool {
    !mode.contains(['w', 'a', 'x'])
}

/// A relative path as members are named: `""` for the top folder, with `..` only at its start.
/// `None` for a path that does not depend on the distribution.
pub fn clean(path: &str) -> Option<String> {
    if path.starts_with(['/', '\\', '~']) || path.contains(':') {
        return None;
    }
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// `None` if any part is absolute.
pub fn join<'p>(parts: impl IntoIterator<Item = &'p str>) -> Option<String> {
    let mut joined = String::new();
    for part in parts {
        if joined.len() + part.len() >= LONGEST || clean(part).is_none() {
            return None;
        }
        if !joined.is_empty() {
            joined.push('/');
        }
        joined.push_str(part);
    }
    Some(joined)
}

/// Only a path from `__file__`, which starts with `./`, has folders above the top one.
pub fn parent(path: &str) -> Option<String> {
    if path.contains('/') { join([path, ".."]) } else { Some(".".to_owned()) }
}
