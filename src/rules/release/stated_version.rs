//! The part of `version-mismatch` that holds a package's own `__version__` against the metadata.

use crate::findings::Problem;
use crate::model::Distribution;
use crate::model::conventions::name_spells;
use crate::packaging::{Version, clip};

/// A bundled package has a version of its own, so only the project's own packages count.
pub fn problems(dist: &Distribution) -> impl Iterator<Item = Problem> {
    let versions = &dist.imports.trace.versions;
    let is_only = dist.claims.is_empty()
        && dist
            .modules
            .top_level()
            .filter(|&id| dist.is_runtime(id) && dist.modules.holds_code(id))
            .count()
            == 1;
    versions.iter().filter_map(move |(module, written, line)| {
        let name = &dist.modules[*module].name;
        let (released, stated) = (dist.version().parsed()?, written.parse::<Version>().ok()?);
        let is_own = is_only || dist.claims.contains(module) || name_spells(dist.name(), name);
        // A build may add a label of its own, and a post-release ships the same code.
        let public = |version: &Version| {
            let text = version.to_string();
            text.split('+').next()?.split(".post").next()?.parse::<Version>().ok()
        };
        (is_own && public(released) != public(&stated)).then(|| {
            let message = format!(
                "`{name}.__version__` is `{}`, and the metadata says {released}",
                clip(written)
            );
            let problem = Problem::new(format!("{name}.__version__"), message);
            dist.at_line(problem, *module, *line)
                .help("set the version in one place, and build again")
        })
    })
}
