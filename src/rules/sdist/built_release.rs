//! The name and version that an sdist's configuration builds, against those that it states.

use crate::build_config::Stated;
use crate::findings::Problem;
use crate::model::Distribution;
use crate::packaging::{Version, clip, normalize};

const HELP: &str = "make the build find its name and version without the repository or a variable";

pub fn difference(sdist: &Distribution) -> Option<Problem> {
    let (recipe, stated) = (&sdist.artifact.recipe, sdist.metadata()?);
    // One that does not build has no other finding.
    recipe.missing.iter().all(|problem| problem.doubtful).then_some(())?;
    let problem = |field: &str, built: &str, stated: &str| {
        let message = format!(
            "the sdist's configuration builds the {} `{}`, and its `PKG-INFO` says `{}`, so \
             installers discard it",
            field.to_lowercase(),
            clip(built),
            clip(stated)
        );
        Problem::new(field, message).help(HELP)
    };
    let at = |problem: Problem, setting: &Stated| {
        problem.member(&setting.member).line(setting.line, &setting.excerpt)
    };
    let is_other = |name: &&Stated| normalize(&name.value.replace(' ', "-")) != sdist.name();
    if let Some(name) = recipe.built_name.as_ref().filter(is_other) {
        return Some(at(problem("Name", &name.value, stated.name()), name));
    }
    let version: Version = stated.version().parse().ok()?;
    let differs = |built: &str| built.parse::<Version>().is_ok_and(|built| built != version);
    if let Some(help) = recipe.lacks_version.filter(|_| differs("0.0.0")) {
        return Some(
            problem("Version", "0.0.0", stated.version()).member(&stated.member).help(help),
        );
    }
    let built = recipe.version.as_ref().or(recipe.default_version.as_ref())?;
    differs(&built.value).then(|| at(problem("Version", &built.value, stated.version()), built))
}
