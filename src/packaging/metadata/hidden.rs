//! Fields that were meant as headers and that Python reads as part of the description.

use std::collections::BTreeSet;

use super::fields;
use crate::packaging::defect::{Located, MetadataFault, Violation};
use crate::packaging::headers::{Headers, header_name};
use crate::packaging::text::{clip, is_blank, lines};

/// Fields that no description opens with, as it might with `Author:` or `Version:`.
const TELLING: [&str; 4] = ["Requires-Dist", "Requires-Python", "Provides-Extra", "Classifier"];

#[derive(Default)]
pub struct Hidden {
    fields: BTreeSet<&'static str>,
    pub violation: Option<Located<Violation>>,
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
        if !headers.ended_early && telling.is_none() {
            return Self::default();
        }
        let hidden = telling.or(fields.first().copied());
        let fault = MetadataFault::EndsEarly { at_stray_line: headers.ended_early, hidden };
        let (line, text) = (headers.body_line, clip(first.trim_end()));
        Self {
            fields,
            violation: Some(Located::at(Violation::Metadata(fault), member, line, text)),
        }
    }

    pub fn includes(&self, field: &str) -> bool {
        self.fields.contains(field)
    }
}
