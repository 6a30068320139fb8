//! Rules about which files land where.

mod file_collision;
mod implicit_subpackage;
pub(super) mod leaked_content;
pub(super) mod missing_content;
pub(super) mod missing_initializer;
mod namespace_initializer;
mod shadowed_module;
mod subtree_ownership;

use super::Rule;

pub const RULES: &[&Rule] = &[
    &subtree_ownership::RULE,
    &namespace_initializer::RULE,
    &missing_initializer::RULE,
    &implicit_subpackage::RULE,
    &file_collision::RULE,
    &leaked_content::RULE,
    &missing_content::RULE,
    &shadowed_module::RULE,
];
