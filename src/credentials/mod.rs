//! Credentials: finding them in an artifact, and keeping them out of what is written.

mod detect;
mod known;
mod mask;
mod shapes;
#[cfg(test)]
mod tests;

pub use detect::{Secret, SecretKind, find_secret, has_token, has_url_login, may_hold_secret};
pub use known::{is_credential_variable, remember, remember_url};
pub use mask::{mask, mask_json, prefix};
