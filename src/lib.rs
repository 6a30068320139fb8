//! Says whether built Python distributions are fit to ship.
//!
//! Data flows one way; `docs/architecture.md` describes each stage.

pub mod archive;
pub mod audit;
pub mod checkout;
pub mod cli;
pub mod dist;
pub mod dotted;
pub mod file;
pub mod init;
pub mod known;
pub mod member;
pub mod model;
pub mod policy;
pub mod problem;
pub mod python;
pub mod recipe;
pub mod release;
pub mod report;
pub mod rules;
pub mod smoke;
pub mod split;
pub mod targets;
pub mod words;
