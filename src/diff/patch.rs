//! The changed lines of each file, for `--patch`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::Serialize;
use similar::TextDiff;

use super::files::{File, Files};
use crate::archive::limits::{MIB, show_size};
use crate::member::Member;
use crate::model::Distribution;

const LARGEST_FILE: u64 = MIB;
const LARGEST_TOTAL: u64 = 64 * MIB;
/// After this, the rest of a file's patch is still right, but longer than it need be.
const SEARCH_TIME: Duration = Duration::from_millis(200);

#[derive(PartialEq, Serialize)]
pub struct Patch {
    pub path: String,
    /// The hunks of a unified diff.
    pub lines: Vec<String>,
    /// Why there are none.
    pub omitted: Option<String>,
}

pub fn of(files: &Files<'_>, old: &Distribution, new: &Distribution) -> Vec<Patch> {
    let all = files.removed.iter().chain(&files.added).chain(&files.changed);
    let mut all: Vec<&File> = all.filter(|file| file.path != "*.dist-info/RECORD").collect();
    all.sort_by_key(|file| &file.path);
    let mut total = 0;
    let mut objection = |file: &File| {
        let size = file.old_size.max(file.new_size).unwrap_or_default();
        // Masking works line by line, and a key has many.
        if holds_secret(old, file.members[0]) || holds_secret(new, file.members[1]) {
            return Some("it holds a credential".to_owned());
        } else if size > LARGEST_FILE {
            return Some(format!("it is larger than {}", show_size(LARGEST_FILE)));
        }
        total += size;
        (total > LARGEST_TOTAL).then(|| format!("the patch is past {}", show_size(LARGEST_TOTAL)))
    };
    let all: Vec<_> = all.into_iter().map(|file| (file, objection(file))).collect();
    let read = |dist: &Distribution, side: usize| {
        let shown = all.iter().filter(|(_, objection)| objection.is_none());
        let paths = shown.filter_map(|(file, _)| Some(file.members[side]?.path.as_str()));
        dist.artifact.read_texts(&paths.collect::<BTreeSet<_>>())
    };
    let (before, after) = (read(old, 0), read(new, 1));
    let patch = |(file, objection): (&File, Option<String>)| {
        let texts = text(&before, file.members[0]).zip(text(&after, file.members[1]));
        let omitted = objection.or(texts.is_none().then(|| "it is not text".to_owned()));
        Patch { path: file.path.to_string(), lines: texts.map(hunks).unwrap_or_default(), omitted }
    };
    all.into_iter().map(patch).collect()
}

fn holds_secret(dist: &Distribution, member: Option<&Member>) -> bool {
    let place = member.and_then(|member| dist.artifact.members.position(&member.path));
    place.is_some_and(|place| dist.artifact.contents[place].secret.is_some())
}

/// A file that is not there is empty.
fn text<'t>(texts: &'t BTreeMap<String, String>, member: Option<&Member>) -> Option<&'t str> {
    member.map_or(Some(""), |member| texts.get(&member.path).map(String::as_str))
}

fn hunks((old, new): (&str, &str)) -> Vec<String> {
    let diff = TextDiff::configure().timeout(SEARCH_TIME).diff_lines(old, new);
    let text = diff.unified_diff().to_string();
    text.split(['\n', '\r']).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}
