//! Which absent files the code names, going by its string literals.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::member::{components, file_name, folders, is_python_file, parent};
use crate::rules::file_roles::{Role, role};
use crate::{dotted, known};

/// Strings that are looked through for one name.
const MOST_MENTIONS: usize = 64;

/// A string literal of a module.
#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub text: &'a str,
    pub module: usize,
    pub line: u32,
}

/// Absent files with one cause, and the string that shows that they are needed.
pub struct Named<'p, 'm> {
    /// The file, or the folder that went with all its files.
    pub subject: &'p str,
    pub files: Vec<&'p str>,
    pub mention: Mention<'m>,
}

/// `locates_files` says whether a module builds paths into its package. Without that, a word such
/// as `data` is no more than a word.
pub fn named<'p, 'm>(
    absent: &[&'p str],
    shipped: &[&str],
    mentions: impl Iterator<Item = Mention<'m>>,
    locates_files: impl Fn(usize) -> bool,
) -> Vec<Named<'p, 'm>> {
    let shipped = Shipped::new(shipped);
    let mut groups: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for &path in absent.iter().filter(|it| !is_python_file(it) || it.ends_with("/__init__.py")) {
        let gone = folders(path).find(|folder| !shipped.folders.contains(folder));
        let gone = gone.or_else(|| Some(parent(path)).filter(|it| shipped.is_emptied(it)));
        groups.entry(gone.unwrap_or(path)).or_default().push(path);
    }
    // Where a package went with its data, the modules are the finding.
    groups.retain(|_, files| !files.iter().any(|path| path.ends_with("/__init__.py")));
    let wanted: FxHashSet<&str> = groups.values().flatten().flat_map(|it| components(it)).collect();
    let mut code = Code { by_word: FxHashMap::default(), shipped, locates_files };
    for mention in mentions.take_while(|_| !wanted.is_empty()).filter(|it| !it.text.contains("://"))
    {
        for word in parts(mention.text).into_iter().chain(dotted_parts(mention.text)) {
            if wanted.contains(word) {
                code.by_word.entry(word).or_default().push(mention);
            }
        }
    }
    let named = groups.into_iter().filter_map(|(subject, files)| {
        let by_name = files.iter().find_map(|path| code.naming_file(path));
        let mut tried = FxHashSet::default();
        let mut kinds = files.iter().filter(|path| tried.insert((parent(path), ending(path))));
        let mention =
            by_name.or_else(|| kinds.find_map(|path| code.naming_folder(path, subject)))?;
        Some(Named { subject: if files.len() == 1 { files[0] } else { subject }, files, mention })
    });
    named.collect()
}

#[derive(Default)]
struct Shipped<'s> {
    /// Each data file's path, and each of its tails that starts at a component.
    tails: FxHashSet<&'s str>,
    folders: FxHashSet<&'s str>,
    /// Each folder with the endings of the data below it.
    endings: FxHashSet<(&'s str, &'s str)>,
    /// The folders with more than `__init__.py` files.
    filled: FxHashSet<&'s str>,
    /// The bare names of the folders with data.
    data_folders: FxHashSet<&'s str>,
}

impl<'s> Shipped<'s> {
    fn new(paths: &[&'s str]) -> Self {
        let mut shipped = Self::default();
        for &path in paths {
            shipped.folders.extend(folders(path));
            if file_name(path) != "__init__.py" {
                shipped.filled.extend(folders(path));
            }
            if !is_python_file(path) {
                shipped.tails.extend(folders(path).map(|it| &path[it.len() + 1..]).chain([path]));
                shipped.endings.extend(folders(path).map(|folder| (folder, ending(path))));
                shipped.data_folders.extend(folders(path).skip(1).map(file_name));
            }
        }
        shipped
    }

    /// An `__init__.py` alone makes a folder of data importable, and is not what it is there for.
    fn is_emptied(&self, folder: &str) -> bool {
        folder.contains('/') && !self.filled.contains(folder)
    }
}

struct Code<'s, 'm, F> {
    by_word: FxHashMap<&'m str, Vec<Mention<'m>>>,
    shipped: Shipped<'s>,
    locates_files: F,
}

impl<'m, F: Fn(usize) -> bool> Code<'_, 'm, F> {
    fn with(&self, word: &str) -> impl Iterator<Item = Mention<'m>> {
        self.by_word.get(word).into_iter().flatten().copied().take(MOST_MENTIONS)
    }

    /// A string that is the end of the file's path, and of no shipped file's.
    fn naming_file(&self, path: &str) -> Option<Mention<'m>> {
        matches!(role(path), Role::Data | Role::Unclear).then_some(())?;
        self.with(file_name(path)).find(|mention| {
            let parts = parts(mention.text);
            let fixed = parts.rsplit(|part| is_pattern(part)).next().unwrap_or_default();
            let is_a_path = fixed.len() > 1 || file_name(path).contains('.');
            ends_with(path, fixed)
                && !self.shipped.tails.contains(fixed.join("/").as_str())
                && (is_a_path || (self.locates_files)(mention.module))
        })
    }

    /// A string that names a folder above the file. `gone` is the outermost one that is lost.
    fn naming_folder(&self, path: &str, gone: &str) -> Option<Mention<'m>> {
        let needs_proof = match role(path) {
            Role::Data | Role::Unclear => false,
            Role::Incidental if is_for_other_builds(path) => true,
            _ => return None,
        };
        folders(path).skip(1).find_map(|folder| {
            // In a folder that is still there, only files like those that are shipped are missed.
            let is_lost = folder.len() >= gone.len();
            let is_alike =
                role(path) == Role::Data && self.shipped.endings.contains(&(folder, ending(path)));
            let name = file_name(folder);
            self.with(name).filter(|_| is_lost || is_alike).find(|mention| {
                let depth = [parts(mention.text), dotted_parts(mention.text)]
                    .iter()
                    .find_map(|parts| depth_in(parts, folder));
                let is_joined = || {
                    let mut outer = self.with(file_name(parent(folder)));
                    outer.any(|it| (it.module, it.line) == (mention.module, mention.line))
                };
                match depth {
                    None => false,
                    Some(1) if !is_joined() => {
                        (!needs_proof || name == "include")
                            && !(is_lost && self.shipped.data_folders.contains(name))
                            && (self.locates_files)(mention.module)
                    }
                    Some(_) => mention.text.contains('/') || (self.locates_files)(mention.module),
                }
            })
        })
    }
}

/// Files that are mostly the project's own build inputs, and that some ship for their users' builds.
fn is_for_other_builds(path: &str) -> bool {
    !known::role_of_installed(path).is_for_development()
        && matches!(ending(path), "cmake" | "cu" | "cuh" | "h" | "hpp" | "in" | "proto")
}

/// How many of a string's parts spell the end of a folder's path, if only patterns follow them.
fn depth_in(parts: &[&str], folder: &str) -> Option<usize> {
    let end = parts.iter().rposition(|part| !is_pattern(part))? + 1;
    let fixed = parts[..end].rsplit(|part| is_pattern(part)).next()?;
    ends_with(folder, fixed).then_some(fixed.len())
}

fn ends_with(path: &str, tail: &[&str]) -> bool {
    let mut own = path.rsplit('/');
    !tail.is_empty() && tail.iter().rev().all(|part| own.next() == Some(part))
}

fn parts(text: &str) -> Vec<&str> {
    text.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect()
}

/// As `importlib.resources` takes a folder: `acme.templates`, and not `{}.json` or `.json`.
fn dotted_parts(text: &str) -> Vec<&str> {
    if text.contains('.') && dotted::is_valid(text) {
        text.split('.').collect()
    } else {
        Vec::new()
    }
}

fn is_pattern(part: &str) -> bool {
    part.contains(['*', '{', '%'])
}

fn ending(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, ending)| ending)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// All the strings are on one line of a module that locates files, or of one that does not.
    fn subjects(absent: &str, shipped: &str, strings: &str, locates_files: bool) -> String {
        let absent: Vec<&str> = absent.split(' ').collect();
        let shipped: Vec<&str> = shipped.split(' ').chain(["a/__init__.py"]).collect();
        let mentions = strings.split(' ').map(|text| Mention { text, module: 0, line: 1 });
        let named = named(&absent, &shipped, mentions, |_| locates_files);
        named.iter().map(|it| it.subject).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_file_is_named_by_the_end_of_its_path() {
        for (absent, shipped, strings, expected) in [
            ("a/x.json a/y.json", "", "x.json", "a/x.json"),
            ("a/t/a/x.html a/t/a/y.html", "", "a/x.html", "a/t"),
            ("a/p/x.md", "", "%s/../p/x.md", "a/p/x.md"),
            ("a/x.json", "", "other/x.json https://example.org/x.json", ""),
            ("a/b/x.json", "a/c/x.json", "x.json", ""),
            ("a/README.md a/x.c a/tests/x.json", "", "README.md x.c x.json", ""),
            ("a/b/__init__.py a/b/x.json", "", "x.json", ""),
        ] {
            assert_eq!(
                subjects(absent, shipped, strings, false),
                expected,
                "{absent} by {strings}"
            );
        }
    }

    #[test]
    fn a_bare_word_counts_only_in_a_module_that_locates_files() {
        for (absent, shipped, strings, expected) in [
            ("a/VERSION", "", "VERSION", "a/VERSION"),
            ("a/data/x.csv a/data/y.csv", "", "data", "a/data"),
            ("a/data/x.csv a/data/y.csv", "a/data/__init__.py", "a.data", "a/data"),
            ("a/data/x.csv", "", "data/{}.csv", "a/data/x.csv"),
            ("a/data/more/x.csv", "a/data/y.csv", "data", "a/data/more/x.csv"),
            ("a/include/x.h", "", "include", "a/include/x.h"),
        ] {
            assert_eq!(subjects(absent, shipped, strings, true), expected, "{absent}");
            assert_eq!(subjects(absent, shipped, strings, false), "", "{absent}");
        }
    }

    #[test]
    fn a_folders_name_does_not_speak_for_every_file() {
        for (absent, shipped, strings, expected) in [
            ("a/r/cmake/x.cmake a/r/cmake/y.cmake", "", "r cmake", "a/r"),
            ("a/r/cmake/x.cmake", "", "cmake", ""),
            ("a/src/x.c a/src/x.h", "", "src", ""),
            ("a/data/notes.txt", "a/data/y.csv", "data", ""),
            ("a/data/x.csv", "a/b/data/y.csv", "data", ""),
            ("a/data/x.csv", "", "data/y.csv", ""),
            ("a/x.csv", "", "a", ""),
            ("a/json/x.csv", "", "{}.json .json", ""),
        ] {
            assert_eq!(subjects(absent, shipped, strings, true), expected, "{absent} by {strings}");
        }
    }
}
