//! The part of `python-incompatible` that holds `Requires-Python` against tags and classifiers.

use crate::findings::Problem;
use crate::member::Kind;
use crate::model::Distribution;
use crate::rules::Report;
use crate::targets::{Python, Targets};

const FIELD: &str = "Requires-Python";

pub fn check(dist: &Distribution, report: &mut Report) {
    let Some(metadata) = dist.metadata() else { return };
    let problem = |message: String, help: &str| {
        Problem::new(FIELD, message).member(&metadata.member).help(help).doubtful()
    };
    let Some(declared) = &metadata.requires_python else {
        let could_state = dist.kind() == Kind::Wheel
            || (metadata.spec_version() >= (2, 2) && !metadata.is_dynamic(FIELD));
        let has_code = dist.modules.iter().any(|module| module.source.is_some());
        if could_state
            && has_code
            && !dist.has_floor
            && !metadata.fields().iter().any(|field| field.is(FIELD))
        {
            let message = format!(
                "there is no `{FIELD}`, so installers will choose this release on any Python"
            );
            report.add(problem(
                message,
                "set `requires-python` under [project] to the oldest Python that you test",
            ));
        }
        return;
    };

    let text = declared.text.trim();
    let mut at_odds = |message: String, help: &str| {
        report.add(problem(message, help).line(declared.line, format!("{FIELD}: {text}")))
    };
    let (tagged, python_2) = (dist.artifact.spec.tag_targets(), Targets::python(Python::TWO));
    if !dist.artifact.spec.tags.is_empty() && !tagged.is_empty() && !declared.targets.is_empty() {
        if !tagged.intersects(declared.targets) {
            at_odds(
                format!("no Python satisfies both the wheel's tags and `{FIELD}: {text}`"),
                "build the wheel for a Python that the project supports",
            );
        } else if tagged.intersects(python_2) && !declared.targets.intersects(python_2) {
            at_odds(
                format!("the wheel is tagged for Python 2, which `{FIELD}: {text}` excludes"),
                "remove `universal = 1` from the `bdist_wheel` settings",
            );
        }
    }
    let classified = metadata.classifiers.iter().filter_map(|classifier| {
        classifier.strip_prefix("Programming Language :: Python :: ")?.trim().parse().ok()
    });
    let excluded = classified.map(Targets::python).collect::<Targets>() - declared.targets;
    if !excluded.is_empty() {
        let message = format!(
            "the classifiers list Python {}, which `{FIELD}: {text}` excludes",
            excluded.describe_pythons()
        );
        at_odds(message, "correct the classifiers or `requires-python`");
    }
}
