//! A wheel that says it is typed, and does not tell type checkers so.

use crate::findings::Problem;
use crate::member::{file_name, folders};
use crate::model::Distribution;
use crate::packaging::clip;

pub fn problem(wheel: &Distribution) -> Option<Problem> {
    let metadata = wheel.metadata()?;
    let claim = metadata.all("Classifier").find(|field| field.value.trim() == "Typing :: Typed")?;
    let is_marked = wheel.layout.library.iter().any(|file| {
        file_name(&file.path) == "py.typed"
            || folders(&file.path).next().is_some_and(|top| top.ends_with("-stubs"))
    });
    // A module that is in no package has nowhere to put the marker.
    let mut packages = wheel.modules.ids().filter(|&id| wheel.modules[id].has_initializer());
    let package = packages.find(|&id| wheel.is_runtime(id)).filter(|_| !is_marked)?;
    let marker = format!("{}/py.typed", wheel.modules[package].name.replace('.', "/"));
    let message = format!(
        "the classifiers say `Typing :: Typed`, but with no `{}` type checkers ignore the package",
        clip(&marker)
    );
    let problem = Problem::new(marker, message).help("add that file, empty, as package data");
    Some(claim.locate(&metadata.member, problem.doubtful()).into())
}
