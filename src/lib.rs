//! Says whether built Python distributions are fit to ship.
//!
//! Data flows one way; `docs/architecture.md` describes each stage.

pub mod api;
pub mod archive;
pub mod build_config;
pub mod checkout;
pub mod cli;
pub mod credentials;
pub mod diff;
pub mod dotted;
pub mod file;
pub mod findings;
pub mod imports;
pub mod index;
pub mod init;
pub mod inspect;
pub mod installer_settings;
pub mod known;
pub mod load;
pub mod member;
pub mod model;
pub mod native;
pub mod packaging;
pub mod policy;
pub mod python;
pub mod ranges;
pub mod release;
pub mod report;
pub mod rules;
pub mod smoke;
pub mod split;
pub mod targets;
pub mod words;
