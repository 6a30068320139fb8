//! Facts from a member's bytes: what native code it is, and whether it holds a credential.

mod elf;
mod excerpts;
mod macho;
mod native;
mod pe;
mod probe;
mod secret;
#[cfg(test)]
mod tests;

pub use native::{Architecture, BinaryFormat, Libc, Native, Role};
pub use probe::NativeProbe;
pub use secret::{Secret, SecretKind, find_secret, may_hold_secret};
