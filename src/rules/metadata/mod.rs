//! Rules about what an artifact says of itself.

mod import_names;
pub(super) mod index_refusal;
pub(super) mod invalid_metadata;
pub(super) mod record_mismatch;
pub(super) mod sparse_metadata;
pub(super) mod typing_mismatch;
mod wording;
