use crate::dotted;
use crate::findings::Problem;
use crate::known;
use crate::load::ReadPlan;
use crate::member::{Kind, parent};
use crate::model::conventions::name_spells;
use crate::model::{Distribution, Run, SourceMatch};
use crate::policy::Level;
use crate::rules::{Check, Report, Rule};

pub const RULE: Rule = Rule {
    name: "missing-content",
    default: Level::Error,
    summary: "An empty wheel, or a path that the policy requires and the artifact lacks",
    explanation: "\
A wheel installs nothing and requires nothing, or is empty although its sdist, its source tree or \
its entry points say that it has modules, whatever it requires. That is what a build gives when its package list matches no folder. A \
metapackage, which only requires others, passes. An sdist whose configuration selects none of its \
code is refused too, as is an editable wheel, and one whose only package has lost its folder. One \
whose only package has a hyphen in its name is a warning.

It is also an error when a pattern in the `require` of the policy's `[wheel]` or `[sdist]` matches \
no file, or when a wheel lacks a module that its `owns` or `public` lists.",
    needs: ReadPlan::LISTING,
    check: Check::Each(check),
};

fn check(run: &Run, dist: &Distribution, report: &mut Report) {
    let kind = dist.kind().name();
    for table in run.policy.contents(dist.name(), dist.kind()) {
        for (written, pattern) in table.require.each() {
            let mut paths = dist
                .artifact
                .members
                .iter()
                .map(|member| &member.path)
                .chain(dist.layout.library.iter().map(|file| &file.path));
            if !paths.any(|path| pattern.matches(path)) {
                let problem = Problem::new(
                    written,
                    format!("the policy requires `{written}`, and the {kind} has no such file"),
                );
                report.add(problem.help(format!("include it in the {kind}")));
            }
        }
    }
    const HELP: &str = "check that the build's package list matches the folder that holds the code";
    if dist.kind() == Kind::Sdist {
        // An empty wheel in the run has the finding already.
        let is_shown =
            run.release_of(dist).any(|other| other.kind() == Kind::Wheel && is_empty(other));
        let recipe = &dist.artifact.recipe;
        if let Some(code) = recipe.own_code.as_ref().filter(|_| recipe.selects_nothing && !is_shown)
        {
            let message =
                format!("the sdist builds an empty wheel: its configuration leaves out `{code}`");
            report.add(Problem::new(dist.name(), message).member(code).help(HELP));
        }
        return;
    }
    if let Some(reason) = misplacement(dist).or_else(|| emptiness(run, dist)) {
        let problem = Problem::new(dist.name(), format!("the wheel of `{}` {reason}", dist.name()));
        return report.add(problem.help(HELP));
    }
    if is_unspellable(dist) {
        let message = "the wheel's only package has a hyphen in its name, so no `import` statement can name it";
        let problem = Problem::new(dist.name(), message).help("rename its folder").doubtful();
        report.add(problem);
    }
    let own = run.policy.of(dist.name());
    let public = own.public.iter().flatten().map(|public| ("public", &*public.module));
    for (key, module) in own.owns.iter().flatten().map(|module| ("owns", &**module)).chain(public) {
        let is_stub = || dist.layout.find(&format!("{}.pyi", module.replace('.', "/"))).is_some();
        if dist.modules.find(module).is_none() && !is_stub() {
            let problem = Problem::new(
                module,
                format!("the policy's `{key}` lists `{module}`, which the wheel does not ship"),
            );
            report.add(problem.cause("listed").help(format!("ship it, or take it out of `{key}`")));
        }
    }
}

/// How the wheel's code is there, and cannot be imported under its name.
fn misplacement(wheel: &Distribution) -> Option<&'static str> {
    let (layout, modules) = (&wheel.layout, &wheel.modules);
    let is_absolute = |folder: &String| folder.starts_with('/') || folder.get(1..3) == Some(":/");

    let has_package =
        modules.top_level().any(|id| modules[id].is_package && modules.holds_code(id));
    let stray = layout.find("__init__.py").map(|file| &wheel.artifact.members[file.member]);
    let has_stray_code = stray.is_some_and(|initializer| initializer.size > 0);
    let has_namesake = || {
        let guesses = known::guess_modules(wheel.name());
        modules.top_level().any(|id| guesses.contains(&modules[id].name.to_lowercase().into()))
    };
    if modules.is_empty() && layout.search_folders.iter().any(is_absolute) {
        Some("is an editable one: it only points at a folder of the machine that built it")
    } else if has_stray_code && !has_package && !has_namesake() {
        Some("has lost its package's folder: `__init__.py` lands at the top of `site-packages`")
    } else {
        None
    }
}

/// A host may load such a package by its name as a string, so this is no certain defect.
fn is_unspellable(wheel: &Distribution) -> bool {
    let mut top_level = wheel.modules.top_level().map(|id| &wheel.modules[id]);
    wheel.modules.top_level().next().is_some()
        && wheel.entry_points.is_empty()
        && top_level.all(|package| package.name.contains('-') && package.has_initializer())
}

fn is_empty(wheel: &Distribution) -> bool {
    // A licence or a readme at the top is no product.
    let is_paperwork = |path: &str| {
        let starts = ["LICEN", "README", "CHANGE", "COPYING", "NOTICE"];
        path.ends_with("/py.typed")
            || (!path.contains('/') && starts.iter().any(|start| path.starts_with(start)))
    };
    wheel.layout.library.iter().all(|file| is_paperwork(&file.path))
        && wheel.layout.elsewhere.is_empty()
}

/// A metapackage may keep an empty package for its backend to find.
fn has_code(sdist: &Distribution) -> bool {
    let members = &sdist.artifact.members;
    let own = sdist.artifact.recipe.own_code.as_ref().and_then(|path| members.find(path));
    let has_more =
        |path: &str| path.ends_with("/__init__.py") && members.below(parent(path)).len() > 1;
    own.is_some_and(|file| file.size > 0 || has_more(&file.path))
        || sdist.claims.iter().any(|&claim| sdist.modules.holds_code(claim))
}

fn emptiness(run: &Run, wheel: &Distribution) -> Option<&'static str> {
    if !is_empty(wheel) {
        return None;
    }
    let source = match run.source_of(wheel) {
        SourceMatch::Found(project) => Some(&project.recipe).filter(|it| it.selects_nothing),
        _ => None,
    };
    let targets = wheel.entry_points.iter().filter_map(|entry| entry.target.as_ref());
    let mut own_targets =
        targets.filter(|target| name_spells(wheel.name(), dotted::top_level(&target.module)));
    if own_targets.any(|target| wheel.imports.supply.providers_of(&target.module).is_empty()) {
        Some("holds no module, though its entry points name some")
    } else if run.release_of(wheel).any(|other| other.kind() == Kind::Sdist && has_code(other)) {
        Some("holds no module, though its sdist has some")
    } else if source.is_some_and(|recipe| recipe.own_code.is_some()) {
        Some("holds no module, though its source tree has some")
    } else {
        (wheel.requires.is_empty() && wheel.requires_known)
            .then_some("installs nothing and requires nothing")
    }
}
