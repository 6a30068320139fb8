//! Rules about which files land where.

pub(super) mod file_collision;
pub(super) mod implicit_subpackage;
pub(super) mod leaked_content;
pub(super) mod missing_content;
pub(super) mod missing_initializer;
pub(super) mod namespace_initializer;
pub(super) mod shadowed_module;
pub(super) mod subtree_ownership;
