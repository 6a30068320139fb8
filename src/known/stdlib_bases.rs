//! The classes of the standard library that projects most often derive from.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::dotted;

pub struct StdlibBase {
    pub name: &'static str,
    ancestors: &'static str,
    members: &'static str,
}

static TABLE: LazyLock<FxHashMap<&str, StdlibBase>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let (name, rest) = line.split_once(" |")?;
        let (ancestors, members) = rest.split_once('|')?;
        Some((name, StdlibBase { name, ancestors, members }))
    };
    include_str!("stdlib_bases.txt").lines().skip(1).filter_map(row).collect()
});

impl StdlibBase {
    /// By dotted name. The aliases in `typing` stand for the classes themselves.
    pub fn find(class: &str) -> Option<&'static Self> {
        let name = match (dotted::top_level(class), dotted::last(class)) {
            ("typing", "Dict" | "TypedDict") => "dict",
            ("typing", "List") => "list",
            ("typing", "Set") => "set",
            ("typing", "Tuple" | "NamedTuple") => "tuple",
            ("builtins", "IOError" | "EnvironmentError") => "OSError",
            ("builtins" | "collections" | "contextlib" | "enum" | "io" | "typing", name) => name,
            _ => return None,
        };
        TABLE.get(name)
    }

    fn lineage(&self) -> impl Iterator<Item = &Self> {
        let ancestors = self.ancestors.split_whitespace().filter_map(|name| TABLE.get(name));
        ancestors.chain([self])
    }

    pub fn derives_from(&self, other: &Self) -> bool {
        self.lineage().any(|it| it.name == other.name)
    }

    pub fn has(&self, member: &str) -> bool {
        self.lineage().any(|it| it.members.split(' ').any(|name| name == member))
    }
}
