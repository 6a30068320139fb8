//! The changes that `--fail-on` refuses.

use std::collections::BTreeSet;

use serde::Serialize;

use super::losses::LossKind;
use super::{Comparison, Diff};
use crate::api::BreakKind;
use crate::inspect::imports::Import;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Gate {
    /// A public module, name, member or parameter is gone
    RemovedApi,
    /// A public name is of another kind
    ChangedKind,
    /// A parameter was removed, renamed, moved, or made required, keyword-only or positional-only
    ChangedSignature,
    /// A public class has lost a base
    RemovedBase,
    /// Any of the four above
    BreakingApi,
    /// An extension module or a library is gone
    LostNativeCode,
    /// A supported Python or a platform has lost its wheel
    LostWheel,
    /// A script or a plugin is gone
    LostEntryPoint,
    /// An extra is gone
    LostExtra,
    /// Package data is gone
    LostData,
    /// A third-party module is new on the import path
    NewImport,
    /// A plain install brings a project that it did not
    NewRequirement,
    /// There is new start-up code, or an import newly starts a process, connects, executes or writes
    NewSideEffect,
    /// The licence, an author or a URL has changed
    ChangedOrigin,
}

impl Gate {
    fn refuses_break(self, kind: BreakKind) -> bool {
        use BreakKind::{BaseRemoved, KindChanged, ParameterRemoved, Removed};
        match self {
            Self::RemovedApi => matches!(kind, Removed | ParameterRemoved),
            Self::ChangedKind => kind == KindChanged,
            Self::ChangedSignature => !matches!(kind, Removed | KindChanged | BaseRemoved),
            Self::RemovedBase => kind == BaseRemoved,
            other => other == Self::BreakingApi,
        }
    }

    fn of_loss(kind: LossKind) -> Self {
        match kind {
            LossKind::NativeCode => Self::LostNativeCode,
            LossKind::Wheel => Self::LostWheel,
            LossKind::Script | LossKind::Plugin => Self::LostEntryPoint,
            LossKind::Extra => Self::LostExtra,
            LossKind::Data => Self::LostData,
        }
    }

    fn reads_code(self) -> bool {
        self <= Self::BreakingApi || matches!(self, Self::NewImport | Self::NewSideEffect)
    }

    fn offenders(self, comparison: &Comparison<'_>) -> Vec<String> {
        match self {
            Self::NewImport => {
                comparison.import_path.added.iter().map(Import::subject).map(Into::into).collect()
            }
            Self::NewRequirement => comparison.new_projects.iter().map(|&it| it.into()).collect(),
            Self::NewSideEffect => {
                let startup = comparison.new_startup_code.iter().map(|&it| it.into());
                startup
                    .chain(comparison.side_effects.iter().map(|it| it.call.to_string()))
                    .collect()
            }
            Self::ChangedOrigin => comparison.origin.iter().map(|it| it.name.clone()).collect(),
            _ => {
                let refused = comparison.api.breaks.iter().filter(|it| self.refuses_break(it.kind));
                let named = refused.map(|it| match &it.parameter {
                    Some(parameter) => format!("{}({parameter})", it.name),
                    None => it.name.clone(),
                });
                named.collect()
            }
        }
    }
}

impl Diff<'_> {
    /// The files that keep a gate from being checked.
    pub(super) fn unparsed(&self, gate: Gate) -> BTreeSet<&str> {
        let comparisons = self.comparisons.iter().filter(|_| gate.reads_code());
        comparisons.flat_map(|comparison| comparison.unparsed.iter().copied()).collect()
    }

    /// The names that a gate refuses.
    pub(super) fn offenders(&self, gate: Gate) -> BTreeSet<String> {
        let changed = self.comparisons.iter().flat_map(|it| gate.offenders(it));
        let lost = self.losses.iter().filter(|it| Gate::of_loss(it.kind) == gate);
        let projects =
            self.removed_projects.iter().filter(|_| gate.refuses_break(BreakKind::Removed));
        changed
            .chain(lost.map(|it| it.subject.clone()))
            .chain(projects.map(|&it| it.into()))
            .collect()
    }
}
