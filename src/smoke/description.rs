//! Renders a reStructuredText description with the index's own renderer.

use super::process::{Limit, useful_end};
use super::trial::{Setup, Trial};
use super::variables::Child;
use crate::findings::Problem;
use crate::model::Distribution;

const RENDERER: &str = "readme_renderer";
/// How `description.py` says that the text does not render.
const REFUSED: &str = "exited with code 3";

/// Whether an index would take its description for reStructuredText, which is the default.
pub fn needs_rendering(dist: &Distribution) -> bool {
    dist.metadata().is_some_and(|metadata| {
        let kind = metadata.value("Description-Content-Type").unwrap_or("text/x-rst");
        metadata.has_description()
            && kind.to_ascii_lowercase().starts_with("text/x-rst")
            && !metadata.is_private()
    })
}

pub fn render(setup: &Setup<'_>, dist: &Distribution, trial: &mut Trial) -> anyhow::Result<()> {
    let Some(metadata) = dist.metadata() else { return Ok(()) };
    setup.announce("rendering the description of", dist);
    let (installer, runner) = (setup.installer, setup.installer.runner);
    let environment = installer.environment()?;
    let mut finished = installer.install_tool(&environment, RENDERER)?;
    let is_installed = finished.fault.is_none();
    if is_installed {
        let script = environment.write("description.py", include_str!("description.py"))?;
        let mut command = runner.command(environment.python(), Child::Import);
        command
            .args(["-I", "-X", "utf8"])
            .arg(script)
            .arg(&dist.artifact.path)
            .arg(&metadata.member);
        finished = runner.run(command, Limit::Short)?;
    }
    let problem = |message: String| Problem {
        output: useful_end(&finished.output),
        ..Problem::new("Description", message).member(&metadata.member)
    };
    match finished.fault.as_deref() {
        None => trial.steps.push(format!("{RENDERER} renders it")),
        Some(REFUSED) if is_installed => trial.fail(
            problem(
                "the description is not valid reStructuredText, so the index refuses it".into(),
            )
            .help("fix the readme, or state its content type if it is Markdown or plain text"),
        ),
        Some(_) if !is_installed && setup.options.offline => {
            trial.objection =
                Some(format!("this run is offline, and --find-links lacks {RENDERER}"));
        }
        Some(fault) => {
            let doing = if is_installed { "running" } else { "installing" };
            trial.fail(problem(format!(
                "the description was not checked: {doing} {RENDERER} {fault}"
            )));
        }
    }
    Ok(())
}
