//! Which rules run, and at which level.

use crate::load::ReadPlan;
use crate::policy::{Level, Policy};
use crate::rules::{Rule, invalid_archive};

pub struct Selection {
    levels: Vec<(&'static Rule, Level)>,
    /// If not, `invalid-archive` still reports an artifact that cannot be read.
    pub checks_archives: bool,
}

impl Selection {
    /// `select` replaces the rules that are on by default; `ignore` takes from either.
    pub fn new(policy: &Policy, select: &[&Rule], ignore: &[&Rule]) -> Self {
        let level = |rule: &Rule| {
            let is_in = |list: &[&Rule]| list.contains(&rule);
            let configured = policy.rules.get(rule.name).copied().unwrap_or(rule.default);
            match configured {
                _ if is_in(ignore) || !(select.is_empty() || is_in(select)) => Level::Off,
                Level::Off if is_in(select) => rule.default.max(Level::Warning),
                level => level,
            }
        };
        let checks_archives = level(&invalid_archive::RULE) != Level::Off;
        Self {
            levels: crate::rules::all().map(|rule| (rule, level(rule))).collect(),
            checks_archives,
        }
    }

    /// Makes a rule's findings errors, unless it is off.
    pub fn raise(&mut self, raised: &Rule) {
        let raised =
            self.levels.iter_mut().filter(|(rule, level)| *rule == raised && *level != Level::Off);
        raised.for_each(|(_, level)| *level = Level::Error);
    }

    /// Makes a rule's findings errors, whatever was selected.
    pub fn insist(&mut self, on: &Rule) {
        let levels = self.levels.iter_mut().filter(|(rule, _)| *rule == on);
        levels.for_each(|(_, level)| *level = Level::Error);
    }

    pub fn level(&self, of: &Rule) -> Level {
        self.levels.iter().find(|(rule, _)| *rule == of).map_or(Level::Off, |(_, level)| *level)
    }

    pub fn rules(&self) -> impl Iterator<Item = &'static Rule> {
        self.levels.iter().filter(|(_, level)| *level != Level::Off).map(|(rule, _)| *rule)
    }

    /// The costlier needs count only where the policy gives their rules something to do.
    pub fn needs(&self, policy: &Policy) -> ReadPlan {
        let is_idle = |rule: &&Rule| {
            (rule.needs.intersects(ReadPlan::ATTRIBUTES) && !policy.has_boundaries())
                || (rule.needs.intersects(ReadPlan::ALL_SOURCE) && policy.sys_modules.is_none())
        };
        self.rules()
            .filter(|rule| !is_idle(rule))
            .fold(ReadPlan::LISTING, |needs, rule| needs | rule.needs)
    }
}
