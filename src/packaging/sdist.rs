//! An sdist's layout: its top folder and its PKG-INFO.

use super::defect::{LayoutFault, Located, Refusal};
use super::name::escape;
use super::spec::Source;
use super::{Metadata, Spec, egg_info, metadata};

const PKG_INFO: &str = "PKG-INFO";

pub(super) fn is_document(path: &str) -> bool {
    path == PKG_INFO
        || egg_info::is_document(path)
        || (!path.contains('/') && metadata::is_license_text(path))
}

pub(super) fn read(spec: &mut Spec, source: &Source, top_folder: Option<&str>) {
    spec.is_legacy = source.members.find("pyproject.toml").is_none();
    if let Some(bytes) = source.documents.get(PKG_INFO) {
        let (metadata, violations) = Metadata::parse(PKG_INFO, bytes);
        spec.violations.extend(violations);
        spec.violations.extend(metadata::license_file_faults(&metadata, "", source));
        spec.adopt(metadata, &source.file);
    }
    spec.note(match top_folder {
        None => Some(LayoutFault::NoTopFolder),
        Some(_) if source.members.find(PKG_INFO).is_none() => Some(LayoutFault::NoPkgInfo),
        Some(top) => spec.misnamed(top, "", &source.file),
    });
    if source.file.is_valid() && spec.is_spelled_by(source.file.stem) {
        spec.refusals.extend(name_refusal(spec, source.file.whole).map(Located::anywhere));
    }
    if let Some(metadata) = &mut spec.metadata {
        let is_silent =
            metadata.spec_version() < (2, 2) && metadata.field("Requires-Dist").is_none();
        metadata.requires_known &= !is_silent && !metadata.is_dynamic("Requires-Dist");
    }
    egg_info::supplement(spec, source);
}

fn name_refusal(spec: &Spec, file_name: &str) -> Option<Refusal> {
    let version = spec.version.parsed()?;
    let stem = format!("{}-{version}", escape(&spec.name));
    (file_name.strip_suffix(".tar.gz") != Some(&stem)).then_some(Refusal::SdistName(stem))
}
