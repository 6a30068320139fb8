//! Reads a zip or a gzipped tar in place, and hands each wanted member's bytes to a visitor.
//!
//! Members are listed as Python's `zipfile` and `tarfile` list them, since installers use those.
//! Whatever another reader would see differently is a defect.

mod defect;
pub mod fatal;
mod faults;
mod in_flight;
pub mod limits;
mod paths;
mod source;
mod tar;
#[cfg(test)]
mod tests;
mod zip;

use std::io::{BufRead, Read};
use std::path::Path;
use std::sync::Arc;

use positioned_io::ReadAt;

pub use defect::{Defect, DefectKind};
use fatal::Fatal;
pub use faults::{Detail, Fault};
use source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Zip,
    TarGz,
}

/// A file in an archive.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// With an sdist's top folder, and without empty or `.` components.
    pub path: String,
    pub size: u64,
    pub compressed_size: Option<u64>,
    /// A tar stores none, so there it is computed: the listing has it, and the visitor does not.
    pub crc32: Option<u32>,
    /// Of a zip's member: an installer makes the file executable.
    pub is_executable: bool,
}

/// How a visitor wants a member's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    Skip,
    /// In one piece. The visitor has checked the size against a limit of its own.
    Whole,
    /// In one piece when small, else as a stream.
    Any,
}

impl Want {
    fn is_whole(self, size: u64) -> bool {
        /// Every thread holds a buffer of this size, so it bounds memory on large machines.
        const SMALL: u64 = 2 * limits::MIB;
        self == Self::Whole || (self == Self::Any && size <= SMALL)
    }
}

pub enum Contents<'a> {
    Whole(&'a [u8]),
    /// A zip's member can be opened again, and a tar's cannot.
    Stream(&'a mut dyn BufRead, Option<&'a dyn Reopen>),
}

pub trait Reopen {
    /// The member's bytes from their start.
    fn reopen(&self) -> Box<dyn Read + '_>;
}

/// Turns members into facts.
pub trait Visitor: Sync {
    type Facts: Send + Clone;

    fn want(&self, entry: &Entry) -> Want;

    /// Whether to look for faults beyond those that keep the wanted members from being read.
    fn audits(&self) -> bool {
        true
    }

    /// Called on rayon's pool. It may stop reading a stream early, and need not report a stream's
    /// errors: the rest is verified afterwards, and the facts of a damaged member are dropped.
    fn visit(&self, entry: &Entry, contents: Contents<'_>) -> Self::Facts;
}

#[derive(Debug)]
pub struct Listing<F> {
    pub file_size: u64,
    /// In archive order. A tar's link to a file is a file with its target's size and facts.
    /// The facts are absent for a member that was skipped, or that a defect calls unreadable.
    pub files: Vec<(Entry, Option<F>)>,
    /// What is corrupt, ambiguous or unsafe.
    pub defects: Vec<Defect>,
    /// What is legal, but refused by the public index.
    pub refusals: Vec<Defect>,
}

/// Lists an archive and visits its members. Fails if it cannot be read at all, or is past a limit.
pub fn read<V: Visitor>(
    path: &Path,
    format: Format,
    visitor: &V,
) -> Result<Listing<V::Facts>, Fatal> {
    read_source(&Source::open(path)?, format, visitor)
}

/// The same for a zip of `size` bytes that is not on disk.
pub fn read_remote<V: Visitor>(
    bytes: Arc<dyn ReadAt + Send + Sync>,
    size: u64,
    visitor: &V,
) -> Result<Listing<V::Facts>, Fatal> {
    read_source(&Source::remote(bytes, size), Format::Zip, visitor)
}

fn read_source<V: Visitor>(
    source: &Source,
    format: Format,
    visitor: &V,
) -> Result<Listing<V::Facts>, Fatal> {
    let mut report = faults::Report::default();
    let files = match format {
        Format::Zip => zip::read(source, visitor, &mut report),
        Format::TarGz => tar::read(source, visitor, &mut report),
    };
    // A file that is still being written looks corrupt in arbitrary ways, so this comes first.
    source.check_unchanged()?;
    let files = files?;
    let (defects, refusals) = report.finish(source.size());
    Ok(Listing { file_size: source.size(), files, defects, refusals })
}

type Files<F> = Vec<(Entry, Option<F>)>;
