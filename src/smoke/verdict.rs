//! From trials to findings and lines of the checklist.

use super::trial::{Purpose, Trial};
use crate::findings::Problem;
use crate::findings::{FindingCollector, Item, Status};
use crate::model::Run;
use crate::rules::Report;
use crate::rules::release::SMOKE_FAILURE;
use crate::rules::release::checklist::{self, Entry};
use crate::targets::{Python, Targets};
use crate::words::counted;

pub fn judge(
    run: &Run,
    trials: Vec<Trial>,
    judge: &mut FindingCollector<'_>,
    strict: bool,
) -> Vec<Item> {
    let (untried, tried): (Vec<Trial>, Vec<Trial>) = trials
        .into_iter()
        .partition(|trial| trial.objection.is_some() && trial.purpose == Purpose::Plain);
    let (tried, further): (Vec<Trial>, Vec<Trial>) =
        tried.into_iter().partition(|trial| trial.purpose == Purpose::Plain);
    let mut report = Report::default();
    for of_one in untried.chunk_by(|a, b| a.artifact == b.artifact) {
        if tried.iter().all(|trial| trial.artifact != of_one[0].artifact) {
            let mut reasons: Vec<&str> =
                of_one.iter().filter_map(|it| it.objection.as_deref()).collect();
            reasons.dedup();
            report.about(of_one[0].artifact).skip(reasons.join("; "));
        }
    }
    report.inapplicable();
    if tried.is_empty() {
        let problem = Problem::new("smoke", "no artifact of the run could be tried here");
        report.about(None).add(
            problem.help("name a Python that they are for with --python, or run on their platform"),
        );
    }
    judge.add(&SMOKE_FAILURE, None, report);

    let mut items: Vec<Item> =
        tried.into_iter().map(|trial| item(run, trial, judge, strict)).collect();
    // No exception makes a pass of a run that tried nothing.
    let nothing = items
        .is_empty()
        .then(|| checklist::item("smoke", Status::Failed, "nothing could be tried"));
    items.extend(further.into_iter().map(|trial| item(run, trial, judge, strict)));
    items.extend(untried_items(run, &untried).into_iter().chain(nothing));
    items
}

/// Says which supported Pythons some project was not tried on.
pub fn pythons_item(run: &Run, trials: &[Trial]) -> Item {
    let imported =
        trials.iter().filter(|it| it.objection.is_none() && it.purpose != Purpose::Description);
    let imported =
        Vec::from_iter(imported.map(|it| (run.distributions[it.artifact].name(), it.targets)));
    let untried = run.readable().flat_map(|(_, dist)| {
        let is_tried = |python| {
            imported.iter().any(|&(name, on)| name == dist.name() && on.intersects(python))
        };
        let supported = dist.targets.pythons().filter(|&python| python <= Python::NEWEST_KNOWN);
        Vec::from_iter(supported.map(Targets::python).filter(|&python| !is_tried(python)))
    });
    match untried.collect::<Targets>() {
        Targets::NONE => checklist::item("supported Pythons", Status::Passed, "each was tried"),
        untried => {
            let why = format!("not tried on {}; --python adds one", untried.describe_pythons());
            checklist::item("supported Pythons", Status::Skipped, why)
        }
    }
}

fn name(run: &Run, trial: &Trial) -> String {
    let (dist, python) = (&run.distributions[trial.artifact], &trial.python);
    match trial.purpose {
        Purpose::Plain => format!("smoke {} on {python}", dist.artifact.file_name()),
        Purpose::Lowest => format!("lower bounds of {} on {python}", dist.name()),
        Purpose::Together => format!("all distributions together on {python}"),
        Purpose::Description => format!("description of {}", dist.name()),
    }
}

fn item(run: &Run, trial: Trial, judge: &mut FindingCollector<'_>, strict: bool) -> Item {
    let (mut entry, name) = (Entry::default(), name(run, &trial));
    if let Some(why) = trial.objection {
        return checklist::item(name, Status::Skipped, why);
    }
    judge.add(&SMOKE_FAILURE, Some(trial.artifact), Report::default());
    for (rule, artifact, mut problem) in trial.problems {
        problem.observed = true;
        // In `release`, the static rule may have said it already.
        let said = judge.occurrences().iter().find(|found| {
            !found.problem.observed
                && (found.rule.name, found.artifact) == (rule.name, Some(artifact))
                && (&found.problem.subject, &found.problem.member)
                    == (&problem.subject, &problem.member)
        });
        if let Some(found) = said {
            problem = found.problem.clone();
        }
        let mut report = Report::default();
        report.about(artifact).add(problem);
        // What did not happen in one run says nothing of an exception to a static rule.
        report.inapplicable();
        entry.add(judge, rule, report);
    }
    entry.finish(name, trial.steps.join(", "), strict)
}

/// One line for each Python, since a release may have a hundred wheels for other platforms.
fn untried_items(run: &Run, untried: &[Trial]) -> Vec<Item> {
    let mut by_python: Vec<&Trial> = untried.iter().collect();
    by_python.sort_by_key(|trial| &trial.python);
    let item = |trials: &[&Trial]| {
        let first = trials[0];
        let why = first.objection.as_deref().unwrap_or_default();
        if trials.len() == 1 {
            return checklist::item(name(run, first), Status::Skipped, why);
        }
        let why = match trials.iter().all(|it| it.objection == first.objection) {
            true => why.replacen("it ", "each ", 1),
            false => "they are for other platforms or Pythons".to_owned(),
        };
        let name = format!("smoke {} on {}", counted(trials.len(), "artifact"), first.python);
        checklist::item(name, Status::Skipped, why)
    };
    by_python.chunk_by(|a, b| a.python == b.python).map(item).collect()
}
