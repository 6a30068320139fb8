//! A `setup.py` that imports its own package, which imports what is only required at run time.

use rustc_hash::FxHashSet;

use crate::build_config::Supply;
use crate::dotted;
use crate::findings::Problem;
use crate::imports::Target;
use crate::model::Distribution;
use crate::packaging::clip;

const HELP: &str = "read what `setup.py` needs from a file, without importing the package";

pub fn problems(sdist: &Distribution) -> Vec<Problem> {
    let (recipe, imports) = (&sdist.artifact.recipe, &sdist.imports);
    let (mut problems, mut seen) = (Vec::new(), FxHashSet::default());
    let mut reported: FxHashSet<&str> = recipe.missing.iter().map(|it| &*it.subject).collect();
    for own in &recipe.own_imports {
        let mut pending = Vec::from_iter(sdist.modules.find(&own.value));
        while let Some(module) = pending.pop() {
            if !seen.insert(module) {
                continue;
            }
            pending.extend(sdist.modules[module].parent);
            let links = imports.links.from(module).iter();
            for link in links
                .filter(|link| link.import(sdist).when.certain() & sdist.targets == sdist.targets)
            {
                let top = match link.target {
                    Target::External(need) => dotted::top_level(&imports.supply.needs[need].name),
                    Target::Own(imported) => {
                        pending.push(imported);
                        continue;
                    }
                    _ => continue,
                };
                let supply = recipe.environment.supply(top);
                if matches!(supply, Supply::Unrequired | Supply::Absent) && reported.insert(top) {
                    let message = format!(
                        "`setup.py` imports `{}`, which needs `{}`, and no build requirement \
                         provides that, so installing from the sdist {}",
                        clip(&own.value),
                        clip(top),
                        if supply == Supply::Absent { "fails" } else { "may fail" }
                    );
                    let problem = Problem::new(top, message).member(&own.member).help(HELP);
                    let problem = problem.line(own.line, &own.excerpt);
                    problems.push(problem.doubtful_if(supply != Supply::Absent));
                }
            }
        }
    }
    problems
}
