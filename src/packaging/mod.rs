//! The files that the packaging specifications define.
//!
//! Readers see what Python's own readers see. They return each defect, with no words, and carry on
//! with their best reading, so that one defect does not cause a second finding downstream.

pub mod defect;
mod egg_info;
mod entry_points;
mod file_name;
mod headers;
mod metadata;
mod name;
mod record;
mod requirement;
mod sdist;
mod spec;
mod specifier;
mod tags;
#[cfg(test)]
mod tests;
mod text;
mod version;
mod wheel;
mod wheel_file;

pub use entry_points::{EntryPoint, Target};
pub use headers::{Field, Headers};
pub use metadata::{ImportName, Metadata, RequiresPython};
pub use name::{ProjectName, normalize};
pub use record::{Algorithm, Record};
pub use requirement::{Bound, Requirement};
pub use spec::{Spec, is_document};
pub use specifier::Specifiers;
pub use tags::{Impossibility, Tag};
pub(crate) use text::clip;
pub use version::{Bump, StatedVersion, Version};
pub use wheel::SCHEMES;
