//! The one use of the `tar` crate. It runs in raw mode, where it applies no extension header,
//! buffers nothing and expands no sparse file.

use std::io::{BufRead, BufReader, Read};

use tar::{Archive, EntryType, Header};

use super::batches::Batches;
use super::extensions::Extensions;
use super::gzip::{self, Gunzip};
use super::{Kind, Member};
use crate::archive::fatal::{Corruption, Fatal, Limit, Truncation};
use crate::archive::faults::{Detail, Fault, Report};
use crate::archive::limits::{self, Tally};
use crate::archive::source::Source;
use crate::archive::{Entry, Format, Visitor, Want, paths};

const BLOCK_SIZE: u64 = 512;
const CHUNK_SIZE: u64 = 128 << 10;
/// Real archives put at most a pax header, a long path and a long link target before a member.
const HEADERS_PER_MEMBER: usize = 16;

pub fn read<V: Visitor>(
    source: &Source,
    batches: Batches<'_, '_, V>,
    tally: &mut Tally,
    report: &mut Report,
) -> Result<Vec<Member>, Fatal> {
    let chunk_size = CHUNK_SIZE.min(source.size()) as usize;
    let mut input = BufReader::with_capacity(chunk_size, source.stream(0..source.size()));
    if !input.fill_buf()?.starts_with(gzip::MAGIC) {
        return Err(Fatal::wrong_format(Format::TarGz, &source.head()?));
    }
    let mut gunzip = Gunzip::new(input);
    let walk = Walk { batches, report, tally, members: Vec::new() };
    let members = walk.run(BufReader::with_capacity(CHUNK_SIZE as usize, &mut gunzip));
    // Damaged gzip data is the cause of whatever then went wrong in the tar.
    gunzip.finish(report)?;
    members
}

struct Walk<'a, 'b, 'scope, V: Visitor> {
    batches: Batches<'b, 'scope, V>,
    report: &'a mut Report,
    tally: &'a mut Tally,
    members: Vec<Member>,
}

impl<V: Visitor> Walk<'_, '_, '_, V> {
    fn run(mut self, mut stream: impl BufRead) -> Result<Vec<Member>, Fatal> {
        let mut extensions = Extensions::default();
        let mut archive = Archive::new(&mut stream);
        for (position, entry) in archive.entries()?.raw(true).enumerate() {
            let mut entry = entry.map_err(|_| match position {
                0 => Fatal::Corrupt(Corruption::NoTarInGzip),
                _ => Fatal::Corrupt(Corruption::Tar(self.last_path())),
            })?;
            self.tally.add_contents(BLOCK_SIZE, Want::Skip)?;
            match entry.header().entry_type().as_byte() {
                b'L' => extensions.add_long_path(&self.read_extension(&mut entry)?),
                b'K' => extensions.add_long_link_target(&self.read_extension(&mut entry)?),
                b'x' | b'X' => extensions.add_pax(&self.read_extension(&mut entry)?)?,
                b'g' => {
                    let mut global = Extensions::default();
                    global.add_pax(&self.read_extension(&mut entry)?)?;
                    if global.changes_member() {
                        self.report.archive(Fault::GlobalOverride, Detail::None);
                    }
                    extensions.header_count += 1;
                }
                _ => self.add_member(&mut entry, std::mem::take(&mut extensions))?,
            }
            if extensions.header_count > HEADERS_PER_MEMBER {
                return Err(Fatal::PastLimit(Limit::TarHeaders, HEADERS_PER_MEMBER as u64));
            }
        }
        if extensions.changes_member() {
            return Err(Fatal::Truncated(Truncation::AfterTarHeader));
        }
        self.check_rest(stream)?;
        self.batches.finish();
        Ok(self.members)
    }

    fn last_path(&self) -> Option<String> {
        self.members.last().map(|last| last.entry.path.clone())
    }

    fn read_extension(&mut self, entry: &mut tar::Entry<'_, impl Read>) -> Result<Vec<u8>, Fatal> {
        limits::check(entry.size(), limits::TAR_HEADER_SIZE, Limit::TarHeader)?;
        self.tally.add_contents(entry.size(), Want::Whole)?;
        let mut body = vec![0; entry.size() as usize];
        match entry.read_exact(&mut body) {
            Ok(()) => Ok(body),
            Err(_) => Err(Fatal::Truncated(Truncation::InTarHeader(self.last_path()))),
        }
    }

    fn add_member(
        &mut self,
        stored: &mut tar::Entry<'_, impl Read>,
        mut extensions: Extensions,
    ) -> Result<(), Fatal> {
        let (header, size) = (stored.header(), stored.size());
        let name = extensions.take_path().unwrap_or_else(|| header.path_bytes().into_owned());
        let text = String::from_utf8_lossy(&name).into_owned();
        self.tally.add_member(&text)?;
        let path = paths::normalize(text);
        check_pax_size(&extensions, size, &path)?;
        if str::from_utf8(&name).is_err() {
            self.report.member(Fault::TarNotUtf8, &path);
        }
        if extensions.has_conflict {
            self.report.member(Fault::Conflict, &path);
        }
        let is_sparse = extensions.is_sparse || header.entry_type().is_gnu_sparse();
        if is_sparse {
            self.report.member(Fault::Sparse, &path);
        }
        let kind = kind_of(header, name.ends_with(b"/"), extensions.link_target);
        match &kind {
            None => self.report.member(Fault::SpecialFile, &path),
            Some(Kind::File) => {}
            Some(_) if size > 0 => self.report.member(Fault::FolderWithData, &path),
            Some(_) => {}
        }
        if let Some(Kind::SymbolicLink(target) | Kind::HardLink(target)) = &kind {
            self.tally.add_path(target)?;
        }
        let kind = kind.filter(|kind| paths::check_safe(&path, *kind == Kind::Folder, self.report));

        let mut entry = Entry { path, size, ..Entry::default() };
        let is_readable = kind == Some(Kind::File) && !is_sparse;
        let want = if is_readable { self.batches.visitor.want(&entry) } else { Want::Skip };
        self.tally.add_contents(size, want)?;
        let cut_short = |_| Fatal::Truncated(Truncation::InTarMember(entry.path.clone()));
        let crc32 =
            self.batches.add(self.members.len(), &entry, want, stored).map_err(cut_short)?;
        entry.crc32 = Some(crc32);
        self.members.extend(kind.map(|kind| Member { entry, kind }));
        Ok(())
    }

    /// `tar` stops at the first block of zeros. Reading on also reaches the gzip checksum.
    fn check_rest(&mut self, mut stream: impl BufRead) -> Result<(), Fatal> {
        let (mut is_empty, mut is_zero) = (true, true);
        while let chunk @ [_, ..] = stream.fill_buf()? {
            let size = chunk.len();
            (is_empty, is_zero) = (false, is_zero && gzip::is_zero(chunk));
            self.tally.add_contents(size as u64, Want::Skip)?;
            stream.consume(size);
        }
        if is_empty && self.members.is_empty() {
            return Err(Fatal::Corrupt(Corruption::EmptyGzip));
        } else if is_empty {
            self.report.archive(Fault::NoEndMarker, Detail::None);
        } else if !is_zero {
            self.report.archive(Fault::DataAfterEnd, Detail::None);
        }
        Ok(())
    }
}

/// Readers that apply a pax size and readers that do not would find different members from here on.
fn check_pax_size(extensions: &Extensions, header_size: u64, path: &str) -> Result<(), Fatal> {
    let Some(text) = &extensions.size else { return Ok(()) };
    match String::from_utf8_lossy(text).parse::<u64>() {
        Ok(size) if size == header_size => Ok(()),
        size => {
            limits::check(size.unwrap_or(0), limits::TAR_MEMBER_SIZE - 1, Limit::TarMember)?;
            Err(Fatal::Corrupt(Corruption::PaxSize(path.to_owned())))
        }
    }
}

/// `None` for a device, a pipe or an unknown type.
fn kind_of(header: &Header, ends_in_slash: bool, long_target: Option<Vec<u8>>) -> Option<Kind> {
    let target = || {
        let target = long_target.as_deref().map(Into::into).or_else(|| header.link_name_bytes());
        String::from_utf8_lossy(&target.unwrap_or_default()).into_owned()
    };
    match header.entry_type() {
        EntryType::Directory => Some(Kind::Folder),
        // Before ustar, the final slash was all that marked a folder.
        EntryType::Regular if ends_in_slash => Some(Kind::Folder),
        EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => Some(Kind::File),
        EntryType::Symlink => Some(Kind::SymbolicLink(target())),
        EntryType::Link => Some(Kind::HardLink(target())),
        _ => None,
    }
}
