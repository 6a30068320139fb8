//! The code against the versions that its requirements allow.

pub mod requirement_range;
