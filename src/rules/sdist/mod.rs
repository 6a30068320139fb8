//! Rules that hold an artifact against what it was built from.

mod comparison;
pub mod file_roles;
pub(super) mod sdist_incomplete;
pub(super) mod sdist_mismatch;
pub(super) mod source_mismatch;
mod static_metadata;
