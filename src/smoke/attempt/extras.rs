//! Whether each of a wheel's extras can be installed.

use super::Attempt;
use crate::smoke::environment::Environment;
use crate::smoke::installer::Wanted;
use crate::smoke::process::Finished;
use crate::smoke::trial::fault_of;
use crate::words::counted;

/// How uv and pip say that no set of releases fits.
const UNSATISFIABLE: [&str; 3] =
    ["No solution found", "No matching distribution", "ResolutionImpossible"];

impl Attempt<'_> {
    /// All but those that need a sibling which is not in the run.
    fn declared_extras(&self) -> Vec<String> {
        let declared = self.wheel.metadata().into_iter().flat_map(|metadata| &metadata.extras);
        let is_available = |extra: &&String| {
            self.setup.unavailable(self.wheel, std::slice::from_ref(extra)).is_none()
        };
        declared.filter(is_available).cloned().collect()
    }

    /// Finds releases that fit, and installs none.
    pub(super) fn resolve(
        &self,
        environment: &Environment,
        extras: &[String],
    ) -> anyhow::Result<Finished> {
        self.setup.announce("resolving the extras of", self.wheel);
        self.setup
            .installer
            .install(environment, &Wanted { is_dry_run: true, ..self.wanted(extras) })
    }

    /// Extras may exclude each other, so a failure counts only for one on its own.
    pub(super) fn resolve_each_extra(&mut self) -> anyhow::Result<()> {
        let extras = self.declared_extras();
        if extras.is_empty() {
            return Ok(());
        }
        let environment = self.setup.installer.environment()?;
        if self.resolve(&environment, &extras)?.fault.is_some() {
            for extra in extras.chunks(1) {
                let finished = self.resolve(&environment, extra)?;
                let subject = self.subject(extra);
                let doing = format!("resolving `{subject}` with {}", self.setup.installer.name());
                let Some(problem) = fault_of(&finished, &subject, &doing) else { continue };
                self.trial.fail(
                    match UNSATISFIABLE.iter().any(|it| finished.output.contains(it)) {
                        _ if self.setup.options.offline => problem.doubtful().help(
                            "this run is offline, so --find-links may only lack its requirements",
                        ),
                        true => problem,
                        false => problem
                            .doubtful()
                            .help("this machine may lack what a requirement's build needs"),
                    },
                );
            }
        }
        self.trial.steps.push(format!("resolved {}", counted(extras.len(), "extra")));
        Ok(())
    }
}
