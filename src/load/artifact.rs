//! One wheel or sdist, read into facts.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use super::contents::{Content, Reader, SourceCache, Visited};
use super::{InstalledProject, ReadPlan};
use crate::archive::fatal::Fatal;
use crate::archive::{self, Contents, Defect, Entry, Format, Listing, Visitor, Want};
use crate::build_config::BuildConfig;
use crate::member::{Documents, Kind, Member, Members, Sha256};
use crate::packaging::defect::{Located, RecordDefect};
use crate::packaging::{Algorithm, ProjectName, Spec, StatedVersion};

/// A file that is named like an artifact.
#[derive(Clone, Debug)]
pub struct Input {
    pub path: PathBuf,
    pub kind: Kind,
    pub(super) format: Format,
}

impl Input {
    pub fn recognize(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let endings = [
            (".whl", Kind::Wheel, Format::Zip),
            (".tar.gz", Kind::Sdist, Format::TarGz),
            (".zip", Kind::Sdist, Format::Zip),
        ];
        let (_, kind, format) = endings.into_iter().find(|(ending, ..)| name.ends_with(ending))?;
        Some(Self { path: path.to_owned(), kind, format })
    }

    pub(super) fn read<V: Visitor>(&self, visitor: &V) -> Result<Listing<V::Facts>, Fatal> {
        archive::read(&self.path, self.format, visitor)
    }

    pub fn is_unversioned_zip(&self) -> bool {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let has_version =
            name.split('-').skip(1).any(|part| part.starts_with(|c: char| c.is_ascii_digit()));
        self.kind == Kind::Sdist && matches!(self.format, Format::Zip) && !has_version
    }
}

#[derive(Clone)]
pub struct Artifact {
    pub path: PathBuf,
    pub kind: Kind,
    pub file_size: u64,
    /// If not, it has no members, and `defects` says why.
    pub readable: bool,
    pub members: Members,
    /// In the order of `members`.
    pub contents: Vec<Content>,
    pub spec: Spec,
    /// Empty for a wheel.
    pub recipe: BuildConfig,
    /// Each top-level `.pth` file, with its text.
    pub path_files: Vec<(String, String)>,
    /// What is wrong with it as an archive.
    pub defects: Vec<Defect>,
    /// Why the public index would refuse it as an archive.
    pub refusals: Vec<Defect>,
    /// RECORD against the members, if digests were needed.
    pub record_defects: Vec<Located<RecordDefect>>,
    /// The members that were needed and could not be read, sorted.
    unread: Vec<String>,
}

impl Artifact {
    pub fn load(input: &Input, needs: ReadPlan, cache: Option<&SourceCache>) -> Self {
        Self::load_with(input, needs, cache, |reader| input.read(reader))
    }

    /// A fault in a reader costs this artifact its verdict, and not the others theirs.
    pub(super) fn load_with(
        input: &Input,
        needs: ReadPlan,
        cache: Option<&SourceCache>,
        list: impl FnOnce(&Reader<'_>) -> Result<Listing<Visited>, Fatal>,
    ) -> Self {
        catch_unwind(AssertUnwindSafe(|| Self::read(input, needs, cache, list))).unwrap_or_else(
            |_| {
                let mut artifact = Self::unreadable(input);
                artifact.defects.push(Fatal::Panic { file_name: artifact.file_name() }.into());
                artifact
            },
        )
    }

    /// An installed project, as the wheel that it came from, with none of its files read.
    pub(super) fn of_installed(project: &InstalledProject) -> Self {
        let InstalledProject { metadata, paths, site_packages, .. } = project;
        let input = Input { path: site_packages.clone(), kind: Kind::Wheel, format: Format::Zip };
        let inside = paths.iter().filter(|path| !path.starts_with('/') && !path.contains(".."));
        let member = |path: &String| {
            (Member { path: path.clone(), ..Member::default() }, Content::default())
        };
        let (members, contents) = Members::with_values(inside.map(member).collect());
        let spec = Spec {
            name: ProjectName::new(metadata.name()),
            display_name: metadata.name().to_owned(),
            version: StatedVersion::new(metadata.version()),
            metadata: Some(metadata.clone()),
            ..Spec::default()
        };
        Self { readable: true, members, contents, spec, ..Self::unreadable(&input) }
    }

    /// All that the file's name tells.
    fn unreadable(input: &Input) -> Self {
        let file_name = input.path.file_name().unwrap_or_default().to_string_lossy();
        Self {
            path: input.path.clone(),
            kind: input.kind,
            file_size: 0,
            readable: false,
            members: Members::default(),
            contents: Vec::new(),
            spec: Spec::from_file_name(input.kind, &file_name),
            recipe: BuildConfig::default(),
            path_files: Vec::new(),
            defects: Vec::new(),
            refusals: Vec::new(),
            record_defects: Vec::new(),
            unread: Vec::new(),
        }
    }

    fn read(
        input: &Input,
        needs: ReadPlan,
        cache: Option<&SourceCache>,
        list: impl FnOnce(&Reader<'_>) -> Result<Listing<Visited>, Fatal>,
    ) -> Self {
        let mut artifact = Self::unreadable(input);
        let project = artifact.spec.name.clone();
        let reader = Reader { kind: input.kind, project: &project, needs, cache };
        match list(&reader).and_then(|listing| within_limits(listing, &reader)) {
            Ok(listing) => artifact.absorb(listing, &reader),
            Err(fatal) => artifact.defects.push(fatal.into()),
        }
        if artifact.readable && needs.intersects(ReadPlan::DIGESTS) {
            artifact.verify_record();
        }
        artifact
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The members with what their bytes told.
    pub fn files(&self) -> impl Iterator<Item = (&Member, &Content)> {
        self.members.iter().zip(&self.contents)
    }

    /// A Python file's digest, whichever line endings it has.
    pub fn text_digest(&self, path: &str) -> Option<Sha256> {
        let index = self.members.position(path)?;
        self.contents[index].lf_sha256.as_deref().copied().or(self.members[index].sha256)
    }

    /// Whether one of `defects` is why a member that was needed could not be read.
    pub fn lost(&self, defect: &Defect) -> bool {
        defect.member.as_ref().is_some_and(|member| self.unread.binary_search(member).is_ok())
    }

    fn absorb(&mut self, listing: Listing<Visited>, reader: &Reader<'_>) {
        (self.readable, self.file_size) = (true, listing.file_size);
        (self.defects, self.refusals) = (listing.defects, listing.refusals);
        let top_folder = (self.kind == Kind::Sdist).then(|| top_folder(&listing.files)).flatten();
        let prefix = top_folder.as_ref().map(|folder| format!("{folder}/")).unwrap_or_default();
        for defect in self.defects.iter_mut().chain(&mut self.refusals) {
            defect.member = defect.member.take().map(|path| without_prefix(path, &prefix));
        }

        let has_strays = listing.files.iter().any(|(entry, _)| !entry.path.starts_with(&prefix));
        let mut documents = Documents::new();
        let mut files: Vec<(Member, Content)> = Vec::with_capacity(listing.files.len());
        for (entry, visited) in listing.files {
            let is_unread = visited.is_none() && !matches!(reader.want(&entry), Want::Skip);
            let Entry { path, size, compressed_size, crc32, is_executable } = entry;
            let Visited { content, sha256, document } = visited.unwrap_or_default();
            let path = without_prefix(path, &prefix);
            self.unread.extend(is_unread.then(|| path.clone()));
            documents.extend(document.map(|bytes| (path.clone(), bytes)));
            files.push((
                Member { path, size, compressed_size, crc32, sha256, is_executable },
                content,
            ));
        }
        self.unread.sort();
        (self.members, self.contents) = Members::with_values(files);

        self.spec = Spec::read(
            self.kind,
            &self.file_name(),
            top_folder.as_deref().filter(|_| !has_strays),
            &self.members,
            &documents,
        );
        match self.kind {
            Kind::Sdist => {
                self.recipe = BuildConfig::read(&self.spec.name, &self.members, &documents)
            }
            Kind::Wheel => {
                let path_files = documents.into_iter().filter(|(path, _)| path.ends_with(".pth"));
                self.path_files = path_files
                    .map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned()))
                    .collect();
            }
        }
    }

    fn verify_record(&mut self) {
        let Some(record) = self.spec.record.take() else { return };
        let rehasher = Rehasher(record.other_algorithms());
        let reread =
            (!rehasher.0.is_empty()).then(|| archive::read(&self.path, Format::Zip, &rehasher));
        match reread.transpose() {
            Ok(listing) => {
                let files = listing.into_iter().flat_map(|listing| listing.files);
                let digests =
                    files.filter_map(|(entry, digest)| Some((entry.path, digest??))).collect();
                self.record_defects = record.verify(&self.members, &digests);
            }
            Err(fatal) => self.defects.push(fatal.into()),
        }
    }
}

fn without_prefix(mut path: String, prefix: &str) -> String {
    if path.starts_with(prefix) {
        path.drain(..prefix.len());
    }
    path
}

/// The folder that holds an sdist's PKG-INFO, or else the one that holds all of it.
fn top_folder(files: &[(Entry, Option<Visited>)]) -> Option<String> {
    let mut tops = files.iter().map(|(entry, _)| entry.path.split_once('/'));
    let described = tops
        .clone()
        .flatten()
        .find(|(top, rest)| *rest == "PKG-INFO" && !top.ends_with(".egg-info"));
    let (top, _) = described.or_else(|| {
        let first = tops.next()??;
        tops.all(|other| other.is_some_and(|(top, _)| top == first.0)).then_some(first)
    })?;
    Some(top.to_owned())
}

fn within_limits(
    listing: Listing<Visited>,
    reader: &Reader<'_>,
) -> Result<Listing<Visited>, Fatal> {
    for (entry, visited) in &listing.files {
        let path = || entry.path.clone();
        if let Some((limit, kind)) = reader.exceeded_limit(entry) {
            return Err(Fatal::LargeMember { path: path(), limit, kind });
        }
        let unparsed =
            visited.as_ref().and_then(|visited| visited.content.source.as_ref()?.unparsed.as_ref());
        if let Some(unparsed) = unparsed.filter(|unparsed| unparsed.past_limit) {
            return Err(Fatal::ComplexSource { path: path(), reason: unparsed.reason.clone() });
        }
    }
    Ok(listing)
}

/// Reads again the rare members that RECORD hashes with something other than SHA-256.
struct Rehasher(BTreeMap<String, Algorithm>);

impl Visitor for Rehasher {
    type Facts = Option<Vec<u8>>;

    fn want(&self, entry: &Entry) -> Want {
        if self.0.contains_key(&entry.path) { Want::Any } else { Want::Skip }
    }

    fn visit(&self, entry: &Entry, contents: Contents<'_>) -> Self::Facts {
        let algorithm = self.0.get(&entry.path)?;
        match contents {
            Contents::Whole(mut bytes) => algorithm.digest(&mut bytes).ok(),
            Contents::Stream(mut stream, _) => algorithm.digest(&mut stream).ok(),
        }
    }
}
