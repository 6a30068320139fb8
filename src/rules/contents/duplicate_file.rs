use rustc_hash::FxHashMap;

use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "duplicate-file",
    default: Level::Off,
    summary: "Files in a wheel with identical contents",
    explanation: "\
Two files that a wheel installs have the same bytes. That can be a module left at its old place in \
a stale `build/` folder, or a library copied once for each of its symbolic links. It is often \
harmless, so the rule is off by default.

Files of up to 32 bytes, such as empty `__init__.py` files and lone coding lines, pass. So does the \
`.dist-info` folder, which repeats licences.

Remove the copy, or allow the finding by its first path.",
    needs: ReadPlan::DIGESTS,
    check: Check::Each(check),
};

const TRIVIAL_SIZE: u64 = 32;

fn check(_: &Run, dist: &Distribution, report: &mut Report) {
    if dist.kind() != Kind::Wheel {
        return report.inapplicable();
    }
    let installed = dist.layout.library.iter().chain(&dist.layout.elsewhere);
    let members = installed.map(|file| &dist.artifact.members[file.member]);
    let mut originals = FxHashMap::default();
    for member in members.filter(|member| member.size > TRIVIAL_SIZE) {
        let Some(digest) = &member.sha256 else { continue };
        let original = *originals.entry(digest).or_insert(&member.path);
        if *original != member.path {
            let message = format!("`{}` has the same contents as `{original}`", member.path);
            let problem = Problem::new(original, message).member(&member.path).cause("copy");
            report
                .add(problem.help(
                    "remove the copy; if it is a stale one, delete `build/` and build again",
                ));
        }
    }
}
