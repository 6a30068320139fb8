//! Modules of the standard library that a wheel's own platform lacks, for `python-incompatible`.

use super::OnPath;
use crate::dotted;
use crate::findings::Problem;
use crate::imports::{Chains, Origin, Target};
use crate::model::Distribution;
use crate::python::stdlib;
use crate::rules::Report;

/// A wheel for any platform is left alone: few say which systems they are meant for.
pub fn check(dist: &Distribution, chains: &mut Chains, report: &mut Report) {
    let tagged = dist.artifact.spec.tag_targets();
    let has_own_name = |name| dist.modules.find(name).is_some();
    for link in dist.imports.links.iter().filter(|link| matches!(link.target, Target::Stdlib(_))) {
        let import = link.import(dist);
        let name = dotted::top_level(&import.module);
        if stdlib::platforms(name).intersects(tagged) || has_own_name(name) {
            continue;
        }
        let found = OnPath::find(dist, link.importer, |_| import.when.certain());
        let Some(found) = found.filter(|found| *found.origin != Origin::Child) else { continue };
        let message = format!(
            "{} needs `{name}`, which Python lacks on the wheel's platform",
            found.action(dist)
        );
        let reach = &found.path.reach;
        let chain = chains.to(dist, reach, link.importer, Some(import.site), found.targets);
        let problem = Problem::new(name, message).chain(chain).cause("platform");
        let help = "put the import under a test of `sys.platform`";
        report.add(dist.at(problem, link.importer, import.site).help(help));
    }
}
