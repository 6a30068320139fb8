//! Rules that hold an artifact against what it was built from.

mod comparison;
pub mod file_roles;
mod sdist_incomplete;
mod sdist_mismatch;
mod source_mismatch;
mod static_metadata;

use super::Rule;

pub const RULES: &[&Rule] =
    &[&sdist_incomplete::RULE, &sdist_mismatch::RULE, &source_mismatch::RULE];
