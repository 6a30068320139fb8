//! The least that a full check of some wheels can cost: inflate and hash each member, and parse each
//! distinct Python file, on all cores and with wheelgate's own libraries.

use std::collections::HashSet;
use std::io::{Cursor, Write};
use std::sync::Mutex;

use anyhow::{Result, anyhow};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct Member<'a> {
    packed: &'a [u8],
    size: usize,
    is_stored: bool,
    is_python: bool,
}

fn members(wheel: &[u8]) -> Result<Vec<Member<'_>>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(wheel))?;
    let count = archive.len();
    let member = |index| {
        let entry = archive.by_index_raw(index)?;
        let start = entry.data_start().ok_or(anyhow!("a member has no data"))? as usize;
        Ok(Member {
            packed: &wheel[start..start + entry.compressed_size() as usize],
            size: entry.size() as usize,
            is_stored: entry.compression() == zip::CompressionMethod::Stored,
            is_python: entry.name_raw().ends_with(b".py"),
        })
    };
    (0..count).map(member).collect()
}

fn main() -> Result<()> {
    let parsed = Mutex::new(HashSet::new());
    let mut statements = 0;
    for path in std::env::args_os().skip(1) {
        let wheel = std::fs::read(path)?;
        let mut members = members(&wheel)?;
        members.sort_by_key(|member| std::cmp::Reverse(member.size));
        let tools = || (libdeflater::Decompressor::new(), Vec::new());
        let work = members.iter().par_bridge().map_init(tools, |(inflater, buffer), member| {
            if buffer.len() < member.size {
                *buffer = vec![0; member.size];
            }
            let mut bytes = member.packed;
            if !member.is_stored {
                inflater.deflate_decompress(bytes, &mut buffer[..member.size])?;
                bytes = &buffer[..member.size];
            }
            let digest = std::hint::black_box(Sha256::digest(bytes));
            let is_new = || parsed.lock().is_ok_and(|mut parsed| parsed.insert(digest));
            let text = (member.is_python && is_new()).then(|| str::from_utf8(bytes).ok()).flatten();
            let tree = text.and_then(|text| ruff_python_parser::parse_module(text).ok());
            Ok(tree.map_or(0, |tree| tree.suite().len()))
        });
        statements += work.sum::<Result<usize>>()?;
    }
    Ok(writeln!(std::io::stdout(), "{statements} statements")?)
}
