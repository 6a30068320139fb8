//! Reads names out of a string table in one forward pass, and keeps only those of use.

use std::collections::BTreeMap;

use super::binary::{MODULE_HOOKS, Slice};
use super::window::Window;

const MOST_NAMES: usize = 1 << 22;
/// A longer name is cut here.
pub const LONGEST_SYMBOL: u64 = 256;
const LONGEST_PATH: u64 = 64 << 10;
const MOST_KEPT_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Import,
    Export,
    /// A library, a search path or a version.
    Other,
}

/// Offsets into a string table.
#[derive(Default)]
pub struct WantedNames(Vec<(u32, Purpose)>);

impl WantedNames {
    /// `None` past the limit.
    pub fn add(&mut self, offset: u32, purpose: Purpose) -> Option<()> {
        (self.0.len() < MOST_NAMES).then(|| self.0.push((offset, purpose)))
    }

    /// Gives `slice` its symbols, which all start with `prefix`, and returns the other names.
    pub fn read(
        mut self,
        file: &mut Window<'_>,
        table: u64,
        prefix: &[u8],
        slice: &mut Slice,
    ) -> Option<Names> {
        self.0.sort_unstable();
        self.0.dedup();
        // Names may overlap, so that a small file could otherwise fill the memory.
        let mut spare_bytes = MOST_KEPT_BYTES.min(file.size().saturating_mul(2));
        let mut others = BTreeMap::new();
        for (offset, purpose) in self.0 {
            let longest = if purpose == Purpose::Other { LONGEST_PATH } else { LONGEST_SYMBOL };
            let bytes = file.up_to(table.checked_add(offset.into())?, longest)?;
            let kept = match purpose {
                Purpose::Other => Some(bytes),
                _ => bytes.strip_prefix(prefix).filter(|name| concerns_python(name)),
            };
            let Some(bytes) = kept else { continue };
            let name = until_nul(bytes);
            spare_bytes = spare_bytes.checked_sub(name.len() as u64)?;
            match purpose {
                Purpose::Import => slice.python_imports.push(name),
                Purpose::Export => slice.python_exports.push(name),
                Purpose::Other => drop(others.insert(offset, name)),
            }
        }
        Some(Names { by_offset: others, spare_bytes })
    }
}

pub struct Names {
    by_offset: BTreeMap<u32, String>,
    spare_bytes: u64,
}

impl Names {
    /// `None` past the limit, since any number of entries may point to one long name.
    pub fn copy(&mut self, offset: u32) -> Option<String> {
        let name = self.by_offset.get(&offset)?;
        self.spare_bytes = self.spare_bytes.checked_sub(name.len() as u64)?;
        Some(name.clone())
    }
}

pub fn concerns_python(name: &[u8]) -> bool {
    ["Py", "_Py"].iter().chain(&MODULE_HOOKS).any(|start| name.starts_with(start.as_bytes()))
}

pub fn until_nul(bytes: &[u8]) -> String {
    let end = memchr::memchr(0, bytes).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).into_owned()
}
