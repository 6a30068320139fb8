//! Translations that `gettext` cannot read, since nothing compiled them.

use rustc_hash::FxHashSet;

use crate::findings::Problem;
use crate::known;
use crate::member::{file_name, parent};
use crate::model::Distribution;
use crate::packaging::clip;

/// A file in the layout that `gettext` searches.
struct Catalogue<'p> {
    root: &'p str,
    language: &'p str,
    domain: &'p str,
    ending: &'p str,
}

impl<'p> Catalogue<'p> {
    fn at(path: &'p str) -> Option<Self> {
        let (folder, name) = path.rsplit_once("/LC_MESSAGES/")?;
        let (domain, ending) = name.rsplit_once('.')?;
        Some(Self { root: parent(folder), language: file_name(folder), domain, ending })
    }
}

pub fn problems(wheel: &Distribution) -> Vec<Problem> {
    // With this the code can read the sources itself.
    if wheel.required().any(|requirement| requirement.name == "polib") {
        return Vec::new();
    }
    let files = wheel.layout.library.iter().chain(&wheel.layout.elsewhere);
    let catalogues: Vec<_> = files.filter_map(|it| Some((it, Catalogue::at(&it.path)?))).collect();
    let compiled = catalogues.iter().filter(|(_, it)| matches!(it.ending, "mo" | "json"));
    let compiled: FxHashSet<_> = compiled.map(|(_, it)| (it.language, it.domain)).collect();
    let uncompiled = catalogues.iter().filter(|(file, it)| {
        it.ending == "po"
            // The messages in the code are the English ones.
            && !matches!(it.language, "en" | "en_US")
            && !compiled.contains(&(it.language, it.domain))
            && known::role_of_member(wheel.name(), &file.path) == known::Role::Runtime
    });
    let problems = uncompiled.map(|(file, Catalogue { root, .. })| {
        let message =
            format!("`{}` has translations in `.po` files with no compiled `.mo`", clip(root));
        Problem::new(*root, message)
            .member(wheel.member_path(file.member))
            .help("compile them with `msgfmt` or `pybabel compile`, and ship the `.mo` files")
            .doubtful()
    });
    problems.collect()
}
