//! All that the specified files of one artifact say, and what is wrong with them.

use super::file_name::{FileName, spells};
use super::requirement::is_valid_name;
use super::{
    EntryPoint, Metadata, ProjectName, Record, StatedVersion, Tag, clip, metadata, sdist, wheel,
};
use crate::findings::Problem;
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
    /// Violations of the specifications.
    pub problems: Vec<Problem>,
    /// What is legal and yet refused by the public index.
    pub refusals: Vec<Problem>,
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
        spec.problems.extend(source.file.problem(kind));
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
            let message = format!(
                "`{field}` is `{}`, but the file name says `{}`",
                clip(stated),
                clip(named)
            );
            let problem =
                Problem::new(field, message).help("rebuild the file instead of renaming it");
            self.problems.push(metadata.locate(field, problem));
        }
        self.metadata = Some(metadata);
    }

    /// Whether `stem` is this release's `{name}-{version}`, in any spelling.
    pub(super) fn is_spelled_by(&self, stem: &str) -> bool {
        spells(stem, &self.name, &self.version)
    }

    /// Reports a folder whose name should spell the release's. One that follows the file name
    /// passes, because the file name's own mismatch is the finding.
    pub(super) fn misnamed(&self, folder: &str, suffix: &str, file: &FileName) -> Option<Problem> {
        let stem = folder.strip_suffix(suffix).unwrap_or(folder);
        let passes =
            stem == file.stem || self.is_spelled_by(stem) || spells(stem, file.name, file.version);
        (!passes).then(|| {
            let expected =
                clip(&format!("{}-{}{suffix}", super::name::escape(&self.name), self.version));
            let message = format!(
                "the folder `{}` does not match the release's name and version",
                clip(folder)
            );
            Problem::new(clip(folder), message)
                .help(format!("rebuild, so that it is named `{expected}`"))
        })
    }
}
