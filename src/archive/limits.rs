//! The bounds on what is read. `docs/limits.md` lists them for users.

use rustc_hash::FxHashSet;

use super::Want;
use super::fatal::{Fatal, Limit};
use crate::member::folders;

pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;

/// One Python source file.
pub const SOURCE_SIZE: u64 = 32 * MIB;
/// METADATA, PKG-INFO, `pyproject.toml` and the like.
pub const DOCUMENT_SIZE: u64 = 16 * MIB;
/// RECORD, which has a row for every member.
pub const RECORD_SIZE: u64 = 64 * MIB;

/// Files, folders and links in one archive.
pub const MEMBERS: u64 = 250_000;
/// All members of one archive, unpacked.
pub const UNPACKED_SIZE: u64 = 32 * GIB;
/// Unpacked size over file size. It applies only past one of the two allowances below.
pub const EXPANSION_RATIO: u64 = 100;
/// What any archive may unpack to, however small it is.
pub const EXPANSION_ALLOWANCE: u64 = 3 * GIB;
/// The same for sources and metadata, which cost far more to parse than to inflate.
pub const PARSED_EXPANSION_ALLOWANCE: u64 = 256 * MIB;

/// Bytes in one path or link target.
pub const PATH_LENGTH: usize = 4096;
/// Components in one path.
pub const PATH_DEPTH: usize = 256;
/// Bytes in all paths and link targets of one archive.
pub const ALL_PATHS_SIZE: u64 = 32 * MIB;
/// The different folders that the paths of one archive imply. Each may be a package.
pub const FOLDERS: u64 = 100_000;
/// Bytes in the paths of those folders.
pub const ALL_FOLDERS_SIZE: u64 = 16 * MIB;
/// One pax or GNU extension header in a tar.
pub const TAR_HEADER_SIZE: u64 = MIB;
/// One member of a tar: what the size field of a plain header holds.
pub const TAR_MEMBER_SIZE: u64 = 8 * GIB;
/// Links followed to resolve one link, as on Linux.
pub const LINK_HOPS: usize = 40;
/// Bytes of paths looked up to resolve all links of one archive.
pub const LINK_LOOKUPS_SIZE: u64 = 256 * MIB;

/// A size in the largest binary unit that leaves a whole part: `512 B`, `1.5 MiB`, `32 GiB`.
pub fn show_size(bytes: u64) -> String {
    let units = [(GIB, "GiB"), (MIB, "MiB"), (1 << 10, "KiB")];
    let (unit, name) = units.into_iter().find(|(unit, _)| bytes >= *unit).unwrap_or((1, "B"));
    let number = format!("{:.1}", bytes as f64 / unit as f64);
    format!("{} {name}", number.trim_end_matches(".0"))
}

/// The running totals of one archive. Sizes count as declared, before anything is inflated.
#[derive(Default)]
pub(super) struct Tally {
    file_size: u64,
    members: u64,
    paths: u64,
    folders: FxHashSet<Box<str>>,
    folders_size: u64,
    unpacked: u64,
    parsed: u64,
}

impl Tally {
    pub fn new(file_size: u64) -> Self {
        Self { file_size, ..Self::default() }
    }

    pub fn unpacked(&self) -> u64 {
        self.unpacked
    }

    pub fn add_member(&mut self, path: &str) -> Result<(), Fatal> {
        self.members += 1;
        check(self.members, MEMBERS, Limit::Members)?;
        self.add_path(path)?;
        for folder in folders(path).rev() {
            if self.folders.contains(folder) {
                break;
            }
            self.folders.insert(folder.into());
            self.folders_size += folder.len() as u64;
        }
        check(self.folders.len() as u64, FOLDERS, Limit::Folders)?;
        check(self.folders_size, ALL_FOLDERS_SIZE, Limit::AllFolders)
    }

    pub fn add_path(&mut self, path: &str) -> Result<(), Fatal> {
        self.paths += path.len() as u64;
        check(path.len() as u64, PATH_LENGTH as u64, Limit::PathLength)?;
        if path.len() > PATH_DEPTH {
            check(path.split_terminator('/').count() as u64, PATH_DEPTH as u64, Limit::PathDepth)?;
        }
        check(self.paths, ALL_PATHS_SIZE, Limit::AllPaths)
    }

    pub fn add_contents(&mut self, size: u64, want: Want) -> Result<(), Fatal> {
        self.unpacked = self.unpacked.saturating_add(size);
        check(self.unpacked, UNPACKED_SIZE, Limit::Unpacked)?;
        if want == Want::Whole {
            self.parsed += size;
        }
        self.check_expansion(self.unpacked, EXPANSION_ALLOWANCE, Limit::Expansion)?;
        self.check_expansion(self.parsed, PARSED_EXPANSION_ALLOWANCE, Limit::ParsedExpansion)
    }

    fn check_expansion(&self, total: u64, allowance: u64, which: Limit) -> Result<(), Fatal> {
        let is_dense = total > self.file_size.saturating_mul(EXPANSION_RATIO);
        if is_dense { check(total, allowance, which) } else { Ok(()) }
    }
}

pub(super) fn check(amount: u64, limit: u64, which: Limit) -> Result<(), Fatal> {
    if amount > limit { Err(Fatal::PastLimit(which, limit)) } else { Ok(()) }
}
