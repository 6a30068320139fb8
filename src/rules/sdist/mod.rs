//! Rules that hold an artifact against what it was built from.

mod build_imports;
mod built_release;
pub(super) mod comparison;
pub mod file_roles;
pub(super) mod sdist_incomplete;
pub(super) mod sdist_mismatch;
pub(super) mod source_mismatch;
pub(super) mod static_metadata;
