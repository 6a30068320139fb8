//! Rules about what an artifact says of itself.

mod import_names;
mod index_refusal;
mod invalid_metadata;
mod record_mismatch;
mod sparse_metadata;
mod typing_mismatch;

use super::Rule;

pub const RULES: &[&Rule] = &[
    &invalid_metadata::RULE,
    &record_mismatch::RULE,
    &index_refusal::RULE,
    &sparse_metadata::RULE,
    &typing_mismatch::RULE,
];
