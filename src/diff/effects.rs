//! What importing a release does that importing the earlier one did not.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::api::Api;
use crate::imports::{EffectKind, SideEffect};
use crate::model::Distribution;
use crate::python::Name;

#[derive(Serialize)]
pub struct Effect<'d> {
    pub kind: EffectKind,
    pub call: Name,
    pub member: &'d str,
    pub line: u32,
}

impl Effect<'_> {
    pub fn description(&self) -> &'static str {
        match self.kind {
            EffectKind::Process => "starts a process",
            EffectKind::Socket => "uses the network",
            EffectKind::Exec => "runs code from a string or a file",
            EffectKind::FileWrite => "changes a file",
        }
    }
}

/// Lines move, so calls are counted by module and function. Where there are more, all are given.
pub fn added<'d>(old: &mut Api<'d>, new: &mut Api<'d>) -> Vec<Effect<'d>> {
    let (before, after) = (grouped(old), grouped(new));
    let more =
        after.into_iter().filter(|(key, now)| before.get(key).map_or(0, Vec::len) < now.len());
    more.flat_map(|(_, effects)| effects).collect()
}

fn grouped<'d>(api: &mut Api<'d>) -> BTreeMap<(&'d str, Name), Vec<Effect<'d>>> {
    let dist: &Distribution = api.dist;
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for SideEffect { module, call, line, kind } in api.side_effects() {
        let member = dist.file_of(module).unwrap_or_default();
        let key = (dist.modules[module].name.as_str(), call.clone());
        groups.entry(key).or_default().push(Effect { kind, call, member, line });
    }
    groups
}
