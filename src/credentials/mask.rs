//! The one place where credentials are taken out of text. `report::escape` calls it for all that
//! is written, before the escaping, so masking can never damage a format.

use std::borrow::Cow;
use std::ops::Range;

use super::{known, shapes};

const MASK: &str = "****";

/// The text with `****` for each credential. Masking it again changes nothing.
pub fn mask(text: &str) -> Cow<'_, str> {
    let places = credentials_in(text);
    if places.is_empty() {
        return text.into();
    }
    let mut masked = String::with_capacity(text.len());
    let mut done = None;
    for place in places {
        if done.is_none_or(|done| place.start > done) {
            masked.extend([&text[done.unwrap_or(0)..place.start], MASK]);
        }
        done = done.max(Some(place.end));
    }
    masked.push_str(&text[done.unwrap_or(0)..]);
    masked.into()
}

/// Masks each string of a JSON document, by its value and not by its spelling.
pub fn mask_json(document: &str) -> serde_json::Result<String> {
    let mut masked = String::with_capacity(document.len());
    let mut rest = document;
    while let Some(start) = rest.find('"') {
        let mut strings = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<String>();
        let value = strings.next().transpose()?.unwrap_or_default();
        let end = start + strings.byte_offset();
        match mask(&value) {
            Cow::Borrowed(_) => masked.push_str(&rest[..end]),
            Cow::Owned(value) => masked.extend([&rest[..start], &serde_json::to_string(&value)?]),
        }
        rest = &rest[end..];
    }
    Ok(masked + rest)
}

/// At most `length` bytes of the text. It never ends inside a credential, which [`mask`] would
/// then not recognise.
pub fn prefix(text: &str, length: usize) -> &str {
    if text.len() <= length {
        return text;
    }
    let cut = text.floor_char_boundary(length);
    let places = credentials_in(&text[..text.floor_char_boundary(cut + shapes::LONGEST)]);
    let split = places.iter().find(|place| place.start < cut && cut <= place.end);
    &text[..split.map_or(cut, |place| place.start)]
}

/// By their starts. They may overlap.
fn credentials_in(text: &str) -> Vec<Range<usize>> {
    let mut places = known::find(text);
    places.extend(shapes::find(text).into_iter().map(|(place, _)| place));
    places.sort_by_key(|place| place.start);
    places
}
