//! Strings, numbers and displays.

use ruff_python_ast::{
    ConversionFlag, Expr, ExprDict, ExprFString, ExprStringLiteral, FStringPart,
    InterpolatedElement, InterpolatedStringElement,
};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::Lowerer;
use super::syntax::Unlisted;
use crate::python::program::{Index, Op};

/// No name or path is longer.
const LONGEST_TEXT: usize = 200;
/// A longer display of literals is data, and only takes memory.
const LONGEST_DISPLAY: usize = 5_000;

impl<'a> Lowerer<'a> {
    fn text(&mut self, text: &'a str) {
        let is_kept = text.len() <= LONGEST_TEXT && !text.contains('\n');
        let op = if is_kept { Op::Text(self.string(text)) } else { Op::LongText };
        self.emit(op);
    }

    pub(super) fn string_literal(&mut self, literal: &'a ExprStringLiteral) {
        self.note_string_escapes(literal);
        match literal.value.len() <= LONGEST_TEXT {
            true => {
                self.mark_line(literal.start());
                self.text(literal.value.to_str());
            }
            false => self.emit(Op::LongText),
        }
    }

    pub(super) fn note_string_escapes(&mut self, literal: &ExprStringLiteral) {
        for part in literal.value.iter().filter(|part| !part.flags.prefix().is_raw()) {
            self.note_escapes(part.range, "NuU");
        }
    }

    /// `also_valid` has the letters that only this kind of literal knows.
    pub(super) fn note_escapes(&mut self, range: TextRange, also_valid: &str) {
        let (written, mut at) = (&self.text[range], 0);
        while let Some(found) = memchr::memchr(b'\\', &written.as_bytes()[at..]) {
            let backslash = at + found;
            let Some(next) = written[backslash + 1..].chars().next() else { return };
            at = backslash + 1 + next.len_utf8();
            if !next.is_ascii()
                || "\n\\'\"abfnrtvx01234567".contains(next)
                || also_valid.contains(next)
            {
                continue;
            }
            match &mut self.source.invalid_escapes {
                Some((.., count)) => *count += 1,
                None => {
                    let site = self.site(range.start() + TextSize::new(backslash as u32));
                    self.source.invalid_escapes = Some((next, site, 1));
                }
            }
        }
    }

    pub(super) fn formatted_string(&mut self, formatted: &'a ExprFString) {
        self.note_syntax(Unlisted::FormattedString, formatted.start());
        let mut parts = 0;
        for part in formatted.value.iter() {
            let inner = match part {
                FStringPart::FString(inner) => inner,
                FStringPart::Literal(literal) => {
                    self.text(literal.as_str());
                    parts += 1;
                    continue;
                }
            };
            for element in &inner.elements {
                parts += 1;
                match element {
                    InterpolatedStringElement::Interpolation(field) => self.field(field),
                    InterpolatedStringElement::Literal(literal) => {
                        if !inner.flags.prefix().is_raw() {
                            self.note_escapes(literal.range, "NuU");
                        }
                        // The words of a message are no use, and there are many.
                        match literal.value.contains(' ') {
                            true => self.emit(Op::LongText),
                            false => self.text(&literal.value),
                        }
                    }
                }
            }
        }
        self.emit(Op::Concatenate(Index::new(parts)));
    }

    fn field(&mut self, field: &'a InterpolatedElement) {
        self.expression(&field.expression);
        if field.conversion != ConversionFlag::None {
            let end = field.format_spec.as_ref().map_or(field.end(), |spec| spec.start());
            if self.text[..usize::from(end).saturating_sub(1)].ends_with(' ') {
                self.note_syntax(Unlisted::SpaceAfterConversion, field.start());
            }
        }
        if field.conversion != ConversionFlag::None
            || field.format_spec.is_some()
            || field.debug_text.is_some()
        {
            self.emit(Op::Combine(Index::new(1)));
        }
    }

    pub(super) fn sequence(&mut self, elements: &'a [Expr], make: fn(Index) -> Op) {
        let start = self.source.program.code.len();
        elements.iter().for_each(|element| self.expression(element));
        self.end_display(start, elements.len(), make);
    }

    pub(super) fn dict(&mut self, dict: &'a ExprDict) {
        let (start, mut values) = (self.source.program.code.len(), 0);
        for item in dict {
            item.key.iter().for_each(|key| self.expression(key));
            self.expression(&item.value);
            if item.key.is_none() {
                self.emit(Op::DoubleStar);
            }
            values += 1 + usize::from(item.key.is_some());
        }
        self.end_display(start, values, Op::Dict);
    }

    fn end_display(&mut self, start: usize, values: usize, make: fn(Index) -> Op) {
        let is_data = |op: &Op| {
            matches!(op, Op::Int(_) | Op::Constant | Op::LongText | Op::Unknown | Op::Line(_))
        };
        let is_literal = |op: &Op| {
            is_data(op) || matches!(op, Op::Text(_) | Op::None | Op::Tuple(_) | Op::List(_))
        };
        let code = &self.source.program.code[start..];
        if (values > 16 && code.iter().all(is_data))
            || (values > LONGEST_DISPLAY && code.iter().all(is_literal))
        {
            self.source.program.code.truncate(start);
            self.marked_line = 0;
            self.emit(Op::Unknown);
        } else {
            self.emit(make(Index::new(values)));
        }
    }
}
