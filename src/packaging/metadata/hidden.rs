//! Fields that were meant as headers and that Python reads as part of the description.

use std::collections::BTreeSet;

use super::fields;
use crate::findings::Problem;
use crate::member::file_name;
use crate::packaging::headers::{Headers, header_name};
use crate::packaging::text::{clip, is_blank, lines};

/// Fields that no description opens with, as it might with `Author:` or `Version:`.
const TELLING: [&str; 4] = ["Requires-Dist", "Requires-Python", "Provides-Extra", "Classifier"];

#[derive(Default)]
pub struct Hidden {
    fields: BTreeSet<&'static str>,
    pub problem: Option<Problem>,
}

impl Hidden {
    /// Both causes come from a line break in a value: one leaves a stray line among the headers,
    /// and one at the value's end leaves a blank line.
    pub fn find(member: &str, headers: &Headers) -> Self {
        let known = |line| Some(fields::find(header_name(line)?)?.name);
        let first = lines(headers.body).next().unwrap_or_default();
        if !headers.ended_early && known(first).is_none() {
            return Self::default();
        }
        let paragraph = lines(headers.body).take_while(|line| !is_blank(line));
        let mut fields: BTreeSet<&str> = paragraph.filter_map(known).collect();
        if headers.ended_early {
            fields.extend(
                lines(headers.body).filter_map(known).filter(|name| TELLING.contains(name)),
            );
        }
        let telling = TELLING.into_iter().find(|name| fields.contains(name));
        let cause = match headers.ended_early {
            true => "a line that is not a header",
            false if telling.is_some() => "a blank line",
            false => return Self::default(),
        };
        let effect = match telling.or(fields.first().copied()) {
            Some(name) => format!("so Python's tools never see the `{name}` after it"),
            None => "so the rest is read as the description".into(),
        };
        let name = file_name(member);
        let problem = Problem::new(name, format!("{cause} ends the headers of `{name}`, {effect}"))
            .help(
                "remove the line break from the field before it, often `description` or `license`",
            )
            .member(member)
            .line(headers.body_line, clip(first.trim_end()))
            .doubtful_if(fields.is_empty());
        Self { fields, problem: Some(problem) }
    }

    pub fn includes(&self, field: &str) -> bool {
        self.fields.contains(field)
    }
}
