//! The tests of the binary, as one program so that it is linked once.
#![allow(clippy::unwrap_used)]

mod api_changes;
mod archive;
mod cases;
mod cli;
mod credentials;
mod diff;
mod differential;
mod docs;
mod execution;
mod fixtures;
mod formats;
mod import_linter;
mod index;
mod init;
mod inspect;
mod inspect_escaping;
mod interpreters;
mod mistakes;
mod mutations;
mod native;
mod oracle;
mod overwrites;
mod policy;
mod previous;
mod release;
mod requirement_range;
mod smoke;
mod smoke_depth;
mod smoke_observer;
mod smoke_settings;
mod source_tree;
mod support;
