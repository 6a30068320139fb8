use crate::dotted;
use crate::findings::Problem;
use crate::load::ReadPlan;
use crate::model::{Distribution, Run};
use crate::policy::Level;
use crate::python::{HookKind, Key};
use crate::rules::{Check, Report, Rule};
use crate::words::listed;

pub const RULE: Rule = Rule {
    name: "sys-modules-write",
    default: Level::Error,
    summary: "A write to `sys.modules` under a name that `[sys-modules]` protects",
    explanation: "\
A file that `writers` does not list writes to `sys.modules`, under any alias, by subscript \
assignment, `setdefault`, `update`, `|=` or `__setitem__`, and the key is a protected name or lies \
below one. A module planted there stands in for the real one in everything that runs afterwards.

A key that is a literal, an f-string or a concatenation is decided by its known prefix. Any other \
key cannot be proved safe, and is refused. Every Python file of the artifact is read, an sdist's \
tests included. Reads, comments and strings pass.",
    needs: ReadPlan::SOURCE.union(ReadPlan::ALL_SOURCE),
    check: Check::Each(check),
};

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    let Some(policy) = &run.policy.sys_modules else { return };

    let sources = dist
        .artifact
        .files()
        .filter_map(|(member, content)| Some((member.path.as_str(), content.source.as_ref()?)));
    let mut unparsed = Vec::new();
    for (path, source) in sources.filter(|(path, source)| {
        (!source.hooks.is_empty() || source.unparsed.is_some())
            && !dist.member_matches(path, &policy.writers)
    }) {
        unparsed.extend(source.unparsed.as_ref().map(|_| path));
        for hook in &source.hooks {
            let HookKind::Alias(key) = &hook.kind else { continue };
            if let Some(problem) = policy.protect.iter().find_map(|protected| judge(key, protected))
            {
                let cause = format!("{path}:{}", hook.site.line);
                report.add(
                    problem
                        .member(path)
                        .line(hook.site.line, source.excerpt(hook.site))
                        .cause(cause),
                );
            }
        }
    }
    if !unparsed.is_empty() {
        report.skip(format!(
            "the writes of {} are unknown: the source does not parse",
            listed(unparsed)
        ));
    }
}

fn judge(key: &Key, protected: &str) -> Option<Problem> {
    let (prefix, below) = (key.prefix.as_str(), format!("{protected}."));
    if prefix.starts_with(&below) || (key.complete && dotted::is_within(prefix, protected)) {
        let subject = if key.complete { prefix } else { protected };
        let problem = Problem::new(
            subject,
            format!(
                "a write to `sys.modules` plants a module under the protected name `{protected}`"
            ),
        );
        Some(
            problem
                .help("import the real module, or add this file to `writers` under [sys-modules]"),
        )
    } else if !key.complete && below.starts_with(prefix) {
        let problem = Problem::new(
            protected,
            format!(
                "a write to `sys.modules` cannot be proved safe: its key may lie under `{protected}`"
            ),
        );
        Some(problem.help("start the key with a literal that lies outside the protected names, or add this file to `writers`"))
    } else {
        None
    }
}
