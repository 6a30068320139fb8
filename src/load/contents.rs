//! Turns each member's bytes into facts, in the one pass that inflates them.

use std::io::{self, BufRead, Read};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use sha2::Digest;

use super::ReadPlan;
use crate::archive::fatal::HeldWhole;
use crate::archive::{Contents, Entry, Reopen, Visitor, Want, limits};
use crate::credentials::{self, Secret};
use crate::known::{self, Position, Role};
use crate::member::{Kind, Sha256, file_name, is_python_file};
use crate::native::{self, Native, Window};
use crate::python::{self, Detail, Source};
use crate::{build_config, packaging};

/// A larger file among a wheel's scripts is a binary.
const SCRIPT_SIZE: u64 = 1 << 20;

/// What a member's bytes told.
#[derive(Clone, Debug, Default)]
pub struct Content {
    pub source: Option<Arc<Source>>,
    pub native: Option<Box<Native>>,
    pub secret: Option<Box<Secret>>,
    /// For a Python file with CRLF line endings, the digest that it would have with LF.
    pub lf_sha256: Option<Box<Sha256>>,
    pub is_lfs_pointer: bool,
}

#[derive(Clone, Default)]
pub struct Visited {
    pub content: Content,
    pub sha256: Option<Sha256>,
    pub document: Option<Vec<u8>>,
}

/// Source that is identical, line endings aside, is parsed once a run.
#[derive(Debug, Default)]
pub struct SourceCache(Mutex<FxHashMap<(Sha256, bool), Slot>>);

type Slot = Arc<OnceLock<Arc<Source>>>;

impl SourceCache {
    fn scan(&self, digest: Sha256, bytes: &[u8], detail: Detail) -> Arc<Source> {
        let slot = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry((digest, detail.attributes))
            .or_default()
            .clone();
        slot.get_or_init(|| Arc::new(python::lower(bytes, detail))).clone()
    }
}

pub struct Reader<'a> {
    pub kind: Kind,
    /// As the file's name has it, normalized.
    pub project: &'a str,
    pub needs: ReadPlan,
    /// `None` where there is nothing to share a parse with, which saves hashing for a key.
    pub cache: Option<&'a SourceCache>,
}

impl Reader<'_> {
    /// An entry's path from the wheel's root or the sdist's top folder.
    fn path<'e>(&self, entry: &'e Entry) -> &'e str {
        match self.kind {
            Kind::Wheel => &entry.path,
            Kind::Sdist => entry.path.split_once('/').map_or(&entry.path, |(_, rest)| rest),
        }
    }

    fn is_document(&self, path: &str) -> bool {
        packaging::is_document(self.kind, path)
            || match self.kind {
                Kind::Wheel => {
                    path.ends_with(".pth")
                        && (!path.contains('/')
                            || path.contains("lib/") && path.matches('/').count() == 2)
                }
                Kind::Sdist => build_config::is_document(path),
            }
    }

    fn keeps(&self, path: &str) -> bool {
        self.is_document(path)
            && (self.needs.intersects(ReadPlan::DIGESTS) || file_name(path) != "RECORD")
    }

    fn is_script(&self, path: &str) -> bool {
        self.kind == Kind::Wheel
            && path
                .split_once('/')
                .is_some_and(|(top, rest)| top.ends_with(".data") && rest.starts_with("scripts/"))
    }

    fn parses(&self, path: &str, size: u64) -> bool {
        if !self.needs.intersects(ReadPlan::SOURCE) {
            return self.needs.intersects(ReadPlan::INITIALIZERS)
                && file_name(path) == "__init__.py"
                && self.is_runtime(path);
        }
        match is_python_file(path) {
            true if self.needs.intersects(ReadPlan::ALL_SOURCE) => true,
            true if self.is_test_case(path) => {
                self.needs.intersects(ReadPlan::TESTS | ReadPlan::ATTRIBUTES)
                    && self.is_runtime(path)
            }
            true => self.is_runtime(path),
            false => self.is_script(path) && size <= SCRIPT_SIZE,
        }
    }

    /// These are up to half of some wheels' source.
    fn is_test_case(&self, path: &str) -> bool {
        file_name(path).starts_with("test_")
            && path.contains("/tests/")
            && known::role_of_member(self.project, path) == Role::Test
    }

    /// An sdist's tests are often most of it, and no rule reads them by default.
    fn is_runtime(&self, path: &str) -> bool {
        let top_folder = path.split_once('/').map(|(top, _)| top);
        self.kind == Kind::Wheel
            || top_folder.is_none_or(|top| {
                !Position::UNREAD_IN_SDIST.is_for_development(top)
                    || known::is_named_for(self.project, top)
            })
    }

    fn hashes(&self, path: &str) -> bool {
        self.needs.intersects(ReadPlan::DIGESTS)
            && (self.kind == Kind::Wheel || is_python_file(path))
    }

    fn probes(&self) -> bool {
        self.kind == Kind::Wheel && self.needs.intersects(ReadPlan::NATIVE)
    }

    fn seeks_secret(&self, path: &str, size: u64) -> bool {
        self.needs.intersects(ReadPlan::SECRETS) && credentials::may_hold_secret(path, size)
    }

    /// A pointer has three short lines, and seldom a few more.
    fn seeks_pointer(&self, size: u64) -> bool {
        self.needs.intersects(ReadPlan::POINTERS) && (120..=512).contains(&size)
    }

    fn outlines(&self, path: &str, size: u64) -> bool {
        self.kind == Kind::Sdist
            && self.needs.intersects(ReadPlan::INCLUDES)
            && build_config::has_outline(path, size)
    }

    /// The limit that keeps a member from being read, as its size and what it applies to.
    pub fn exceeded_limit(&self, entry: &Entry) -> Option<(u64, HeldWhole)> {
        let path = self.path(entry);
        let limit = match path {
            _ if entry.size <= limits::DOCUMENT_SIZE.min(limits::SOURCE_SIZE) => return None,
            _ if is_python_file(path) => (limits::SOURCE_SIZE, HeldWhole::Source),
            _ if !self.is_document(path) => return None,
            _ if matches!(file_name(path), "RECORD" | "SOURCES.txt") => {
                (limits::RECORD_SIZE, HeldWhole::FileList)
            }
            _ => (limits::DOCUMENT_SIZE, HeldWhole::Metadata),
        };
        (entry.size > limit.0).then_some(limit)
    }

    fn whole(&self, entry: &Entry, bytes: &[u8]) -> Visited {
        let path = self.path(entry);
        let is_python = || is_python_file(path) || bytes.starts_with(b"#!python");
        let parses = self.parses(path, entry.size) && is_python();
        let sha256 = ((parses && self.cache.is_some()) || self.hashes(path))
            .then(|| sha2::Sha256::digest(bytes).into());
        let lf_sha256 = (sha256.is_some() && is_python()).then(|| digest_with_lf(bytes)).flatten();
        let detail = Detail { attributes: self.needs.intersects(ReadPlan::ATTRIBUTES) };
        let native = self.probes().then(|| native::read(Window::whole(bytes)));
        let content = Content {
            lf_sha256: lf_sha256.map(Box::new),
            is_lfs_pointer: self.seeks_pointer(entry.size) && is_lfs_pointer(bytes),
            source: parses.then(|| match self.cache.zip(lf_sha256.or(sha256)) {
                Some((cache, digest)) => cache.scan(digest, bytes, detail),
                None => Arc::new(python::lower(bytes, detail)),
            }),
            native: native.flatten().map(Box::new),
            secret: self
                .seeks_secret(path, entry.size)
                .then(|| credentials::find_secret(path, bytes))
                .flatten()
                .map(Box::new),
        };
        let outline = self.outlines(path, entry.size).then(|| build_config::outline(path, bytes));
        let document = outline.or_else(|| self.keeps(path).then(|| bytes.to_vec()));
        Visited { content, sha256, document }
    }

    fn streamed(
        &self,
        entry: &Entry,
        stream: &mut dyn BufRead,
        member: Option<&dyn Reopen>,
    ) -> Visited {
        let mut hasher = self.hashes(self.path(entry)).then(sha2::Sha256::new);
        let mut observe = |chunk: &[u8]| hasher.iter_mut().for_each(|hasher| hasher.update(chunk));
        let native = member.filter(|_| self.probes()).and_then(|member| {
            let observed = Observed(&mut *stream, &mut observe);
            native::read(Window::streamed(entry.size, observed, || member.reopen()))
        });
        // The archive reports a failed read itself, and drops these facts.
        while let Ok(chunk @ [_, ..]) = stream.fill_buf() {
            observe(chunk);
            let read = chunk.len();
            stream.consume(read);
        }
        let content = Content { native: native.map(Box::new), ..Content::default() };
        Visited { content, sha256: hasher.map(|hasher| hasher.finalize().into()), document: None }
    }
}

fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs.github.com/spec/")
        && memchr::memmem::find(bytes, b"\noid sha256:").is_some()
}

/// A stream that shows what is read of it to a function.
struct Observed<R, F>(R, F);

impl<R: Read, F: FnMut(&[u8])> Read for Observed<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&size| self.1(&buffer[..size]))
    }
}

fn digest_with_lf(bytes: &[u8]) -> Option<Sha256> {
    memchr::memchr(b'\r', bytes)?;
    let mut folded = Vec::with_capacity(bytes.len());
    let mut start = 0;
    for end in memchr::memmem::find_iter(bytes, b"\r\n").chain([bytes.len()]) {
        folded.extend_from_slice(&bytes[start..end]);
        start = end + 1;
    }
    Some(sha2::Sha256::digest(folded).into())
}

impl Visitor for Reader<'_> {
    type Facts = Visited;

    fn want(&self, entry: &Entry) -> Want {
        let path = self.path(entry);
        if self.exceeded_limit(entry).is_some() {
            Want::Skip
        } else if self.parses(path, entry.size)
            || self.keeps(path)
            || self.outlines(path, entry.size)
            || self.seeks_secret(path, entry.size)
        {
            Want::Whole
        } else if self.hashes(path)
            || self.probes()
            || self.seeks_pointer(entry.size)
            || (self.kind == Kind::Wheel && self.needs.intersects(ReadPlan::INTEGRITY))
        {
            Want::Any
        } else {
            Want::Skip
        }
    }

    fn audits(&self) -> bool {
        self.needs.intersects(ReadPlan::STRUCTURE)
    }

    fn visit(&self, entry: &Entry, contents: Contents<'_>) -> Visited {
        match contents {
            Contents::Whole(bytes) => self.whole(entry, bytes),
            Contents::Stream(stream, member) => self.streamed(entry, stream, member),
        }
    }
}
