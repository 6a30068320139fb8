//! `inspect`: views of the model for a person. Nothing here judges or resolves anew.

mod dependencies;
pub mod drawing;
pub mod imports;
pub mod json;
pub mod native;
mod occasion;
pub mod packages;
pub mod page;
pub mod profile;
pub mod sizes;
pub mod text;
pub mod why;

use std::collections::BTreeMap;

pub use self::imports::Stage;
use crate::member::Kind;
use crate::model::{Distribution, Form, Module, Run};
use crate::words::listed;

/// One readable artifact for each release, a wheel if it has one, in the order of their names.
pub fn releases(run: &Run) -> Vec<&Distribution> {
    let mut chosen: BTreeMap<(&str, &str), &Distribution> = BTreeMap::new();
    for kind in [Kind::Wheel, Kind::Sdist] {
        for (_, dist) in run.readable().filter(|(_, dist)| dist.kind() == kind) {
            chosen.entry((dist.name(), &dist.artifact.spec.version)).or_insert(dist);
        }
    }
    chosen.into_values().collect()
}

/// Whether a package only leads to others: a shared namespace, or a bare folder of folders.
pub fn is_passage(dist: &Distribution, package: &Module) -> bool {
    let is_shared = dist.modules.find(&package.name).is_some_and(|id| dist.is_namespace(id));
    let holds_packages_alone = package.children.iter().all(|&child| dist.modules[child].is_package);
    is_shared
        || package.declares_namespace()
        || (package.form == Form::Folder && holds_packages_alone)
}

/// Why what is shown of a distribution's imports, requirements or names may be incomplete.
pub fn blind_spots(dist: &Distribution) -> Vec<String> {
    let unparsed = dist.modules.ids().filter(|&id| {
        dist.modules[id].source.as_ref().is_some_and(|source| source.unparsed.is_some())
    });
    let unparsed = listed(unparsed.filter_map(|id| dist.file_of(id)));
    let mut spots = Vec::new();
    if !unparsed.is_empty() {
        spots.push(format!("{unparsed} cannot be parsed: imports and names there are unknown"));
    }
    if !dist.layout.known {
        spots.push(match dist.modules.is_empty() {
            true => "no package was found in the sdist; give its wheel too".to_owned(),
            false => "its packages are a guess from the sdist's layout; give its wheel too".into(),
        });
    }
    if !dist.requires_known {
        spots.push("it may have more requirements than its metadata shows".to_owned());
    }
    spots
}
