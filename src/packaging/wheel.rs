//! A wheel's layout: its `.dist-info` and `.data` folders, and what they must hold.

use std::collections::BTreeSet;

use super::defect::{LayoutFault, Located, MetadataFault, Refusal, Violation, WheelNameFault};
use super::entry_points::EntryPointsFile;
use super::file_name::{FileName, spells};
use super::name::escape;
use super::spec::Source;
use super::{Metadata, Record, Spec, metadata, wheel_file};
use crate::member::Members;

const DIST_INFO: &str = ".dist-info";
const DATA: &str = ".data";
/// The folders of `.data`.
pub const SCHEMES: [&str; 5] = ["purelib", "platlib", "headers", "scripts", "data"];
/// The specified subfolders of `.dist-info`, and those that backends wrote before there were any.
const DIST_INFO_FOLDERS: [&str; 5] =
    ["licenses", "sboms", "license_files", "LICENSES", "extra_metadata"];

pub(super) fn is_document(path: &str) -> bool {
    path.split_once('/').is_some_and(|(top, rest)| {
        top.ends_with(DIST_INFO)
            && (matches!(rest, "METADATA" | "WHEEL" | "RECORD" | "entry_points.txt")
                || rest.strip_prefix("licenses/").is_some_and(metadata::is_license_text))
    })
}

pub(super) fn read(spec: &mut Spec, source: &Source) {
    let file = &source.file;
    check_tags(spec);
    let Some(dist_info) = own_folder(spec, source, DIST_INFO) else {
        return spec.note([LayoutFault::NoDistInfo]);
    };
    read_dist_info(spec, source, dist_info);
    spec.dist_info = Some(dist_info.into());
    let misnamed = spec.misnamed(dist_info, DIST_INFO, file);
    let names_agree = misnamed.is_none() && file.is_valid() && spec.is_spelled_by(file.stem);
    spec.note(misnamed);
    spec.refusals.extend(names_agree.then(|| name_refusal(file, dist_info)).flatten());
    if let Some(data) = own_folder(spec, source, DATA) {
        if data.strip_suffix(DATA) != dist_info.strip_suffix(DIST_INFO) {
            spec.note(spec.misnamed(data, DATA, file));
        }
        spec.violations.extend(faults_below(source.members, data, data_fault));
        spec.data_dir = Some(data.into());
    }
}

/// The top-level folder with this suffix. Deeper ones belong to vendored projects.
fn own_folder<'a>(spec: &mut Spec, source: &Source<'a>, suffix: &'static str) -> Option<&'a str> {
    let tops = source.members.iter().filter_map(|member| Some(member.path.split_once('/')?.0));
    let folders: BTreeSet<&str> = tops.filter(|top| top.ends_with(suffix)).collect();
    let is_own = |folder: &&&str| {
        spells(&folder[..folder.len() - suffix.len()], source.file.name, source.file.version)
    };
    let own = *folders.iter().find(is_own).or(folders.first())?;
    let others = folders.iter().filter(|&&other| other != own);
    spec.note(others.map(|&other| LayoutFault::SecondFolder { suffix, folder: other.into() }));
    Some(own)
}

/// `fault` is given each path from that folder.
fn faults_below(
    members: &Members,
    folder: &str,
    fault: impl Fn(&str) -> Option<LayoutFault>,
) -> impl Iterator<Item = Located<Violation>> {
    members.below(folder).iter().filter_map(move |member| {
        let fault = fault(&member.path[folder.len() + 1..])?;
        Some(Located::in_file(Violation::Layout(fault), &member.path))
    })
}

fn read_dist_info(spec: &mut Spec, source: &Source, dist_info: &str) {
    let document = |name: &str| source.documents.get_key_value(&format!("{dist_info}/{name}"));
    // A missing RECORD is left to the rule that verifies it.
    for name in ["METADATA", "WHEEL"] {
        if source.members.find(&format!("{dist_info}/{name}")).is_none() {
            spec.note([LayoutFault::DistInfoLacks(name)]);
        }
    }
    if let Some((member, bytes)) = document("METADATA") {
        let (metadata, violations) = Metadata::parse(member, bytes);
        spec.violations.extend(violations);
        spec.violations.extend(too_old(&metadata));
        let licenses = format!("{dist_info}/licenses/");
        spec.violations.extend(metadata::license_file_faults(&metadata, &licenses, source));
        spec.adopt(metadata, &source.file);
    }
    if let Some((member, bytes)) = document("WHEEL") {
        spec.violations.extend(wheel_file::check(member, bytes, &source.file));
    }
    if let Some((member, bytes)) = document("entry_points.txt") {
        let file = EntryPointsFile::parse(member, bytes);
        spec.entry_points = file.entries;
        spec.violations.extend(file.violations);
        spec.refusals.extend(file.refusals);
    }
    spec.record = document("RECORD").map(|(member, bytes)| Record::parse(member, bytes));
    let reserves_folders = spec.metadata.as_ref().is_some_and(|it| it.spec_version() >= (2, 4));
    let fault = |path: &str| dist_info_fault(path, reserves_folders);
    spec.violations.extend(faults_below(source.members, dist_info, fault));
}

fn too_old(metadata: &Metadata) -> Option<Located<Violation>> {
    let field = metadata.field("Metadata-Version").filter(|field| field.value.trim() == "1.0")?;
    Some(field.locate(&metadata.member, Violation::Metadata(MetadataFault::TooOldForWheel)))
}

fn dist_info_fault(path: &str, reserves_folders: bool) -> Option<LayoutFault> {
    match (path.split_once('/'), path) {
        (Some((folder, _)), _) if reserves_folders && !DIST_INFO_FOLDERS.contains(&folder) => {
            Some(LayoutFault::ReservedFolder(folder.into()))
        }
        (_, "RECORD.jws" | "RECORD.p7s") => Some(LayoutFault::Signature(path.into())),
        (_, "INSTALLER" | "REQUESTED" | "direct_url.json") => {
            Some(LayoutFault::InstallerFile(path.into()))
        }
        _ => None,
    }
}

fn data_fault(path: &str) -> Option<LayoutFault> {
    match path.split_once('/') {
        Some(("scripts", rest)) => rest.contains('/').then_some(LayoutFault::FolderInScripts),
        Some((scheme, _)) if SCHEMES.contains(&scheme) => None,
        split => Some(LayoutFault::NoScheme(split.map_or(path, |(folder, _)| folder).into())),
    }
}

fn check_tags(spec: &mut Spec) {
    // One possible tag is enough for the wheel to install somewhere.
    let installs = spec.tags.iter().any(|tag| tag.impossibility().is_none());
    let mut platforms = BTreeSet::new();
    let mut impossible = Vec::new();
    for tag in spec.tags.iter().filter(|tag| platforms.insert(&tag.platform)) {
        if let Some(why) = tag.impossibility().filter(|_| !installs) {
            impossible.push(LayoutFault::ImpossibleTag(tag.clone(), why));
        } else if !tag.is_indexable() {
            spec.refusals.push(Located::anywhere(Refusal::Platform(tag.platform.clone())));
        }
    }
    spec.note(impossible);
}

fn name_refusal(file: &FileName, dist_info: &str) -> Option<Located<Refusal>> {
    // The index stores `{file name}.metadata` beside the wheel.
    const LONGEST: usize = 255 - ".metadata".len();
    let normal = escape(file.name);
    let fault = if file.name != normal {
        WheelNameFault::Spelling { written: file.name.into(), normal }
    } else if !file.whole.ends_with(".whl") {
        WheelNameFault::Extension
    } else if dist_info.strip_suffix(DIST_INFO) != Some(file.stem) {
        WheelNameFault::UnlikeFolder(dist_info.into())
    } else if file.whole.contains(char::is_control) {
        WheelNameFault::ControlCharacter
    } else if file.whole.len() > LONGEST {
        WheelNameFault::TooLong(LONGEST)
    } else {
        return None;
    };
    Some(Located::anywhere(Refusal::WheelName { stem: file.stem.into(), fault }))
}
