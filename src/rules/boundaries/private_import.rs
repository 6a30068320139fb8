use super::search::at_edge;
use super::{GRAPH, skip_unread};
use crate::dotted;
use crate::findings::Problem;
use crate::imports::{Head, Node};
use crate::model::Run;
use crate::policy::{Level, PublicModule};
use crate::rules::{Check, Report, Rule};
use crate::words::listed;

pub const RULE: Rule = Rule {
    name: "private-import",
    default: Level::Error,
    summary: "An import of a module that is not public to the importer",
    explanation: "\
A distribution imports a module of another whose `public` does not list that very module; \
`from package import submodule` counts as importing the submodule.

Or, in a package that the policy's `private-modules` lists, a module with a leading underscore is \
imported from outside the package that holds it.

Import the name from a public module, or make its module public.",
    needs: GRAPH,
    check: Check::Whole(check),
};

fn check(run: &Run, report: &mut Report) {
    if run.policy.private_modules.is_empty()
        && run.policy.distribution.values().all(|own| own.public.is_none())
    {
        return;
    }
    skip_unread(run, report);
    for importer in run.graph.nodes() {
        for edge in run.graph.edges(importer) {
            if let Some(problem) = unlisted(run, importer, &edge.head)
                .or_else(|| underscored(run, importer, &edge.head))
            {
                let problem = Problem { importer: Some(run.name_of(importer).into()), ..problem };
                report.about(importer.dist).add(at_edge(run, problem, importer, edge));
            }
        }
    }
}

fn unlisted(run: &Run, importer: Node, head: &Head) -> Option<Problem> {
    let (imported, project) = match head {
        Head::Inside(head) => (run.name_of(*head), run.distributions[head.dist].name()),
        // The policy says whose a module is, even where its distribution is not in the run.
        Head::Outside { name, certain } => {
            let imported = &name[..*certain];
            let owns = |project: &&str| {
                run.policy
                    .of(project)
                    .owns
                    .iter()
                    .flatten()
                    .any(|owned| dotted::is_within(imported, owned))
            };
            (imported, run.policy.projects().find(owns)?)
        }
    };
    let public: &[PublicModule] = run
        .policy
        .of(project)
        .public
        .as_ref()
        .filter(|_| project != run.distributions[importer.dist].name())?;
    let names = || public.iter().map(|public| &*public.module);
    // `from a import b` names `a` too, on the way to a public `a.b`.
    let taken = if let Head::Outside { name, .. } = head { name } else { imported };
    // Without its distribution, `from a import _b` may take a module or a name; neither is public.
    let is_underscored =
        taken != imported && dotted::last(taken).starts_with('_') && !taken.ends_with("__");
    let imported = if is_underscored { taken } else { imported };
    if names().any(|name| name == imported || name == taken) {
        return None;
    }
    let message = format!(
        "`{}` imports `{imported}`, which is not among the `public` modules of `{project}`",
        run.name_of(importer)
    );
    let help = if public.is_empty() {
        format!("`{project}` has no public module")
    } else {
        format!("import from {}", listed(names()))
    };
    Some(Problem::new(imported, message).help(help).doubtful_if(is_underscored))
}

fn underscored(run: &Run, importer: Node, head: &Head) -> Option<Problem> {
    let Head::Inside(head) = head else { return None };
    let (importer, imported) = (run.name_of(importer), run.name_of(*head));
    let is_private = |name: &&str| dotted::last(name).starts_with('_') && !name.ends_with("__");
    let owner = dotted::prefixes(imported).rfind(is_private).and_then(dotted::parent)?;
    let is_listed = run.policy.private_modules.iter().any(|package| package.matches(owner));
    (is_listed && !dotted::is_within(importer, owner)).then(|| {
        let problem = Problem::new(
            imported,
            format!("`{importer}` imports `{imported}`, which is private to `{owner}`"),
        );
        problem.help(format!("import from `{owner}`, which can re-export what is needed"))
    })
}
