//! All that the specified files of one artifact say, and what is wrong with them.

use super::defect::{LayoutFault, Located, Refusal, Violation};
use super::file_name::{FileName, spells};
use super::requirement::is_valid_name;
use super::{
    EntryPoint, Metadata, ProjectName, Record, StatedVersion, Tag, metadata, sdist, wheel,
};
use crate::member::{Documents, Kind, Members};
use crate::targets::Targets;

/// Whether [`Spec::read`] needs the bytes of this member.
pub fn is_document(kind: Kind, member_path: &str) -> bool {
    match kind {
        Kind::Wheel => wheel::is_document(member_path),
        Kind::Sdist => sdist::is_document(member_path),
    }
}

#[derive(Clone, Debug, Default)]
pub struct Spec {
    /// The metadata's, else the file name's, else empty.
    pub name: ProjectName,
    pub display_name: String,
    pub version: StatedVersion,
    /// A wheel's `.dist-info` folder, as it is spelled.
    pub dist_info: Option<String>,
    /// A wheel's `.data` folder, as it is spelled.
    pub data_dir: Option<String>,
    pub metadata: Option<Metadata>,
    /// From the file name, expanded.
    pub tags: Vec<Tag>,
    pub entry_points: Vec<EntryPoint>,
    pub record: Option<Record>,
    /// An sdist with no `pyproject.toml`, of which little is specified.
    pub is_legacy: bool,
    pub violations: Vec<Located<Violation>>,
    pub refusals: Vec<Located<Refusal>>,
}

/// What the readers of both kinds of artifact work from.
pub(super) struct Source<'a> {
    pub file: FileName<'a>,
    pub members: &'a Members,
    pub documents: &'a Documents,
}

impl Spec {
    pub fn read(
        kind: Kind,
        file_name: &str,
        top_folder: Option<&str>,
        members: &Members,
        documents: &Documents,
    ) -> Self {
        let source = Source { file: FileName::parse(kind, file_name), members, documents };
        let mut spec = Self::named_by(&source.file);
        let invalid = |fault| LayoutFault::FileName { kind, name: file_name.into(), fault };
        spec.note(source.file.fault.clone().map(invalid));
        match kind {
            Kind::Wheel => wheel::read(&mut spec, &source),
            Kind::Sdist => sdist::read(&mut spec, &source, top_folder),
        }
        spec.refusals.extend(spec.metadata.iter().flat_map(metadata::refusals));
        spec
    }

    /// The name, version and tags alone, for an archive that cannot be read.
    pub fn from_file_name(kind: Kind, file_name: &str) -> Self {
        Self::named_by(&FileName::parse(kind, file_name))
    }

    /// What the tags admit. An sdist, or a wheel for `any` platform, is held to the desktop ones.
    pub fn tag_targets(&self) -> Targets {
        if self.tags.is_empty() {
            Targets::DESKTOP
        } else {
            self.tags.iter().map(Tag::targets).collect()
        }
    }

    fn named_by(file: &FileName) -> Self {
        Self {
            name: ProjectName::new(file.name),
            display_name: file.name.into(),
            version: StatedVersion::new(file.version),
            tags: file.tags.clone(),
            ..Self::default()
        }
    }

    /// Records faults that are in no one file.
    pub(super) fn note(&mut self, faults: impl IntoIterator<Item = LayoutFault>) {
        self.violations.extend(faults.into_iter().map(Violation::Layout).map(Located::anywhere));
    }

    /// Takes the name and version from the metadata, where they are valid.
    pub(super) fn adopt(&mut self, metadata: Metadata, file: &FileName) {
        let has_name = is_valid_name(metadata.name());
        let version = StatedVersion::new(metadata.version());
        if has_name {
            self.name = ProjectName::new(metadata.name());
            self.display_name = metadata.name().into();
        }
        if version.parsed().is_some() {
            self.version = version;
        }
        if file.is_valid() && !self.is_spelled_by(file.stem) {
            let is_name = ProjectName::new(file.name) != self.name;
            let (field, named, stated) = match is_name {
                true => ("Name", file.name, &*self.display_name),
                false => ("Version", file.version, &*self.version),
            };
            let fault = LayoutFault::Renamed { field, stated: stated.into(), named: named.into() };
            self.violations.push(metadata.locate(field, Violation::Layout(fault)));
        }
        self.metadata = Some(metadata);
    }

    /// Whether `stem` is this release's `{name}-{version}`, in any spelling.
    pub(super) fn is_spelled_by(&self, stem: &str) -> bool {
        spells(stem, &self.name, &self.version)
    }

    /// The fault of a folder whose name should spell the release's. One that follows the file name
    /// passes, because the file name's own mismatch is the finding.
    pub(super) fn misnamed(
        &self,
        folder: &str,
        suffix: &str,
        file: &FileName,
    ) -> Option<LayoutFault> {
        let stem = folder.strip_suffix(suffix).unwrap_or(folder);
        let passes =
            stem == file.stem || self.is_spelled_by(stem) || spells(stem, file.name, file.version);
        (!passes).then(|| LayoutFault::MisnamedFolder {
            folder: folder.into(),
            expected: format!("{}-{}{suffix}", super::name::escape(&self.name), self.version),
        })
    }
}
