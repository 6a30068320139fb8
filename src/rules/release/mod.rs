//! Rules about the release as a whole.

use super::Rule;

pub const RULES: &[&Rule] = &[];
