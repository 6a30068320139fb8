use crate::findings::Problem;
use crate::known::Position;
use crate::load::ReadPlan;
use crate::member::Kind;
use crate::model::{Distribution, Run};
use crate::policy::{Contents, Level};
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "leaked-content",
    default: Level::Error,
    summary: "Server, conformance, test or other development content that was packaged by mistake",
    explanation: "\
A top-level `server/` or `conformance/` is in a wheel or an sdist (at its root or in `src/`); or a \
wheel has a top-level `tests/`, `docs/`, `examples/`, `benchmarks/`, `scripts/`, `build/`, `src/`, \
`setup.py` or their like; or a path breaks the `forbid` or `only` of the policy's `[wheel]` or \
`[sdist]`. Whatever is at the top of a wheel lands at the top of `site-packages`, where it can hide \
the user's own `tests` and collide with every other wheel that made the same mistake.

Unless the policy forbids it, a distribution's own package is no leak (`build` in `build`, or \
`server/` as all that `acme-server` ships), nor is a nested one such as `mcp/server/`.

Narrow the build's package list: with setuptools, `include = [\"acme*\"]` under \
`[tool.setuptools.packages.find]`.",
    needs: ReadPlan::LISTING,
    check: Check::Each(check),
};

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    let tables = run.policy.contents(dist.name(), dist.kind());
    let kind = dist.kind().name();
    let mut last_judged = ("", false);
    for member in dist.artifact.members.iter().filter(|member| !member.path.is_empty()) {
        let path = member.path.as_str();
        let installed = if dist.kind() == Kind::Wheel && path.contains(".data/") {
            dist.installed_path(path)
        } else {
            Some(path)
        };
        let problem = |subject: &str, message: String| {
            Problem::new(subject.trim_end_matches('/'), message).member(path)
        };

        if let Some(matched) = tables.iter().find_map(|table| {
            table.forbid.matched(path).or_else(|| table.forbid.matched(installed?))
        }) {
            report.add(
                problem(matched, format!("the policy forbids `{matched}` in the {kind}"))
                    .help(format!("leave it out of the {kind}")),
            );
        } else if let Some(unlisted) = tables.iter().find_map(|table| unlisted(dist, table, path)) {
            let help = format!("leave it out of the {kind}, or add \"/{unlisted}\" to `only`");
            report.add(problem(unlisted, format!("`{unlisted}` is not among the paths that the policy's `only` lets into the {kind}")).help(help));
        } else if let Some((entry, name)) = installed.and_then(|path| top_level(dist.kind(), path))
        {
            if last_judged.0 != name {
                last_judged = (name, dist.is_leak(name));
            }
            if last_judged.1 {
                let help =
                    format!("leave `{entry}` out of the {kind}, or move it inside the package");
                report.add(
                    problem(name, format!("the {kind} ships a top-level `{entry}`"))
                        .cause("top-level")
                        .help(help),
                );
            }
        }
    }
}

/// The entry of a path that could be a leak, and its name as a module.
fn top_level(kind: Kind, path: &str) -> Option<(&str, &str)> {
    let folder = |path| str::split_once(path, '/').map(|(name, _)| (&path[..=name.len()], name));
    match kind {
        Kind::Wheel => folder(path).or_else(|| Some((path, path.strip_suffix(".py")?))),
        Kind::Sdist => folder(path.strip_prefix("src/").unwrap_or(path))
            .filter(|(_, name)| Position::UNWANTED_IN_SDIST.is_for_development(name)),
    }
}

/// The outermost folder of a file that holds nothing listed in `only`, or else the file.
fn unlisted<'p>(dist: &Distribution, table: &Contents, path: &'p str) -> Option<&'p str> {
    let only = table.only.as_ref()?;
    let is_metadata = path == "PKG-INFO"
        || path
            .split_once('/')
            .is_some_and(|(top, _)| Some(top) == dist.artifact.spec.dist_info.as_deref());
    if is_metadata || only.matches(path) {
        return None;
    }
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..=end]);
    Some(folders.find(|folder| !only.may_match_below(folder)).unwrap_or(path))
}
