//! Says whether built Python distributions are fit to ship.
//!
//! Data flows one way; `docs/architecture.md` describes each stage.

pub mod archive;
pub mod dist;
pub mod known;
pub mod member;
pub mod problem;
pub mod python;
pub mod recipe;
pub mod targets;
