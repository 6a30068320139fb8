//! The part of `python-incompatible` about escape sequences such as `"\d"`.

use crate::findings::Problem;
use crate::model::Distribution;
use crate::rules::Report;
use crate::targets::{Python, Targets};
use crate::words::counted;

pub fn check(dist: &Distribution, report: &mut Report) {
    if !dist.targets.intersects(Targets::since(Python::three(12))) {
        return;
    }
    for (id, module) in dist.modules.iter().enumerate().filter(|&(id, _)| dist.is_runtime(id)) {
        let Some((letter, site, count)) = module.source.as_ref().and_then(|it| it.invalid_escapes)
        else {
            continue;
        };
        let message = format!(
            "`{}` has {}, such as `\\{letter}`, for which Python 3.12 and later warn every user",
            dist.file_of(id).unwrap_or_default(),
            counted(count, "invalid escape sequence"),
        );
        let problem = Problem::new(module.name.as_str(), message).cause("escape").doubtful();
        report.add(
            dist.at(problem, id, site)
                .help("make the string raw, as in `r\"...\"`, or double the backslash"),
        );
    }
}
