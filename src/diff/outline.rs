//! A comparison as titled lists, which text and Markdown both show.

use super::declarations::Change;
use super::effects::Effect;
use super::files::File;
use super::losses::LossKind;
use super::{Comparison, Diff, Side};
use crate::api::{Break, BreakKind};
use crate::archive::limits::show_size;
use crate::inspect::imports::Import;
use crate::words::counted;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Removed,
    Added,
    Changed,
    Unlisted,
}

impl Sign {
    pub fn word(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Unlisted => "unlisted",
        }
    }
}

/// Nothing in it is escaped.
#[derive(PartialEq)]
pub struct Line {
    pub sign: Sign,
    pub text: String,
    /// What `text` became.
    pub now: Option<String>,
    pub note: String,
}

#[derive(PartialEq)]
pub struct Section {
    pub title: &'static str,
    /// Those with one sign stand together.
    pub lines: Vec<Line>,
}

impl Section {
    pub fn groups(&self) -> impl Iterator<Item = &[Line]> {
        self.lines.chunk_by(|a, b| a.sign == b.sign)
    }

    /// `2 removed, 1 added`.
    pub fn tally(&self) -> String {
        let counts = self.groups().map(|lines| format!("{} {}", lines.len(), lines[0].sign.word()));
        counts.collect::<Vec<_>>().join(", ")
    }
}

/// The sections that have something in them.
pub fn sections(comparison: &Comparison) -> Vec<Section> {
    let Comparison { import_path, api, files, .. } = comparison;
    let unlisted = |name: &String| line(Sign::Unlisted, name, "may still be there");
    let imports = (import_path.removed.iter().map(|gone| line(Sign::Removed, gone.subject(), "")))
        .chain(import_path.added.iter().map(new_import));
    let names = (api.removed.iter().map(|name| line(Sign::Removed, name, "")))
        .chain(api.breaks.iter().filter(|it| it.kind != BreakKind::Removed).map(api_break))
        .chain(api.unlisted.iter().map(unlisted))
        .chain(api.added.iter().map(|name| line(Sign::Added, name, "")));
    let files = files.removed.iter().chain(&files.added).chain(&files.changed);
    let all = [
        ("Licence, authors and URLs", declared(&comparison.origin)),
        ("Requires-Python", declared(&comparison.requires_python)),
        ("Tags", declared(&comparison.tags)),
        ("Requirements", declared(&comparison.requirements)),
        ("Third-party modules that run on import", imports.collect()),
        ("Start-up", declared(&comparison.startup)),
        ("Side effects of importing", comparison.side_effects.iter().map(effect).collect()),
        ("Native code", declared(&comparison.native)),
        ("Entry points", declared(&comparison.entry_points)),
        ("Extras", declared(&comparison.extras)),
        ("Requirements of extras", declared(&comparison.extra_requirements)),
        ("Public API", names.collect()),
        ("Files", files.map(file).collect()),
    ];
    let filled = all.into_iter().filter(|(_, lines)| !lines.is_empty());
    filled.map(|(title, lines)| Section { title, lines }).collect()
}

/// The artifacts that only one side has, if there are any.
pub fn unpaired(diff: &Diff) -> Option<Section> {
    let artifact = |sign| move |side: &Side| line(sign, &side.path, show_size(side.file_size));
    let removed = diff.removed.iter().map(artifact(Sign::Removed));
    let lines: Vec<Line> = removed.chain(diff.added.iter().map(artifact(Sign::Added))).collect();
    (!lines.is_empty()).then_some(Section { title: "Artifacts with no counterpart", lines })
}

/// The losses that no comparison of two artifacts shows as such, if there are any.
pub fn losses(diff: &Diff) -> Option<Section> {
    let shown =
        diff.losses.iter().filter(|it| matches!(it.kind, LossKind::NativeCode | LossKind::Wheel));
    let mut lines: Vec<Line> =
        shown.map(|it| line(Sign::Removed, it.project, &it.description)).collect();
    lines.dedup();
    (!lines.is_empty()).then_some(Section { title: "Native code and wheels", lines })
}

fn api_break(found: &Break) -> Line {
    let also = match found.also.len() {
        0 => String::new(),
        count => format!(" (and under {})", counted(count, "more name")),
    };
    line(Sign::Changed, &found.name, format!("{}{also}", found.description))
}

fn effect(effect: &Effect) -> Line {
    let note = format!("{}:{}, {}", effect.member, effect.line, effect.description());
    line(Sign::Added, &effect.call, note)
}

fn line(sign: Sign, text: &str, note: impl Into<String>) -> Line {
    Line { sign, text: text.to_owned(), now: None, note: note.into() }
}

fn declared(changes: &[Change]) -> Vec<Line> {
    let lines = changes.iter().map(|change| match (&change.old, &change.new) {
        (Some(old), Some(new)) => Line { now: Some(new.clone()), ..line(Sign::Changed, old, "") },
        (Some(old), None) => line(Sign::Removed, old, ""),
        (None, new) => line(Sign::Added, new.as_deref().unwrap_or_default(), ""),
    });
    let mut lines: Vec<Line> = lines.collect();
    lines.sort_by_key(|line| line.sign as u8);
    lines
}

fn new_import(import: &Import) -> Line {
    let source = match import.requirements[..] {
        [] => "no requirement provides it".to_owned(),
        ref projects => format!("from {}", projects.join(" or ")),
    };
    line(Sign::Added, import.subject(), format!("{}, {source}", import.place()))
}

fn file(file: &File) -> Line {
    match (file.old_size, file.new_size) {
        (Some(old), Some(new)) => line(Sign::Changed, &file.path, resized(old, new)),
        (Some(old), None) => line(Sign::Removed, &file.path, show_size(old)),
        (None, new) => line(Sign::Added, &file.path, show_size(new.unwrap_or_default())),
    }
}

/// `12 KiB (+2 KiB)`.
pub fn resized(old: u64, new: u64) -> String {
    let sign = if new > old { '+' } else { '-' };
    match old.abs_diff(new) {
        0 => format!("{} (same size)", show_size(new)),
        change => format!("{} ({sign}{})", show_size(new), show_size(change)),
    }
}
