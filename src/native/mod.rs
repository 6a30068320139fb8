//! What native code a member's bytes are.

mod binary;
mod elf;
mod excerpts;
mod macho;
mod pe;
mod probe;
#[cfg(test)]
mod tests;

pub use binary::{Architecture, BinaryFormat, Libc, Native, Role};
pub use probe::NativeProbe;
