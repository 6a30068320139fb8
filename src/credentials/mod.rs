//! Credentials: finding them in an artifact.

mod detect;
#[cfg(test)]
mod tests;

pub use detect::{Secret, SecretKind, find_secret, may_hold_secret};
