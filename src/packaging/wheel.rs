//! A wheel's layout: its `.dist-info` and `.data` folders, and what they must hold.

use std::collections::BTreeSet;

use super::entry_points::EntryPointsFile;
use super::file_name::{FileName, spells};
use super::name::escape;
use super::spec::Source;
use super::{Metadata, Record, Spec, Tag, clip, metadata, wheel_file};
use crate::findings::Problem;
use crate::member::Members;

const DIST_INFO: &str = ".dist-info";
const DATA: &str = ".data";
const SCHEMES: [&str; 5] = ["purelib", "platlib", "headers", "scripts", "data"];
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
        let problem = Problem::new(DIST_INFO, "the wheel has no `.dist-info` folder");
        spec.problems.push(problem.help("build it with a build backend, not by zipping a folder"));
        return;
    };
    read_dist_info(spec, source, dist_info);
    spec.dist_info = Some(dist_info.into());
    let misnamed = spec.misnamed(dist_info, DIST_INFO, file);
    let names_agree = misnamed.is_none() && file.is_valid() && spec.is_spelled_by(file.stem);
    spec.problems.extend(misnamed);
    spec.refusals.extend(names_agree.then(|| name_refusal(file, dist_info)).flatten());
    if let Some(data) = own_folder(spec, source, DATA) {
        if data.strip_suffix(DATA) != dist_info.strip_suffix(DIST_INFO) {
            spec.problems.extend(spec.misnamed(data, DATA, file));
        }
        spec.problems.extend(
            below(source.members, data)
                .filter_map(|(path, rest)| Some(data_fault(rest)?.member(path))),
        );
        spec.data_dir = Some(data.into());
    }
}

/// The top-level folder with this suffix. Deeper ones belong to vendored projects.
fn own_folder<'a>(spec: &mut Spec, source: &Source<'a>, suffix: &str) -> Option<&'a str> {
    let tops = source.members.iter().filter_map(|member| Some(member.path.split_once('/')?.0));
    let folders: BTreeSet<&str> = tops.filter(|top| top.ends_with(suffix)).collect();
    let is_own = |folder: &&&str| {
        spells(&folder[..folder.len() - suffix.len()], source.file.name, source.file.version)
    };
    let own = *folders.iter().find(is_own).or(folders.first())?;
    spec.problems.extend(folders.iter().filter(|&&other| other != own).map(|other| {
        let message = format!("the wheel has a second `{suffix}` folder, `{}`", clip(other));
        Problem::new(clip(other), message).help("build from a clean tree")
    }));
    Some(own)
}

/// The paths below a folder, each whole and from that folder.
fn below<'a>(members: &'a Members, folder: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let skip = folder.len() + 1;
    members.below(folder).iter().map(move |member| (member.path.as_str(), &member.path[skip..]))
}

fn read_dist_info(spec: &mut Spec, source: &Source, dist_info: &str) {
    let document = |name: &str| source.documents.get_key_value(&format!("{dist_info}/{name}"));
    // A missing RECORD is left to the rule that verifies it.
    for name in ["METADATA", "WHEEL"] {
        if source.members.find(&format!("{dist_info}/{name}")).is_none() {
            let problem = Problem::new(name, format!("the `.dist-info` folder has no `{name}`"));
            spec.problems.push(problem.help("rebuild the wheel; no installer takes it as it is"));
        }
    }
    if let Some((member, bytes)) = document("METADATA") {
        let (metadata, problems) = Metadata::parse(member, bytes);
        spec.problems.extend(problems);
        spec.problems.extend(too_old(&metadata));
        let licenses = format!("{dist_info}/licenses/");
        spec.problems.extend(metadata::license_file_faults(&metadata, &licenses, source));
        spec.adopt(metadata, &source.file);
    }
    if let Some((member, bytes)) = document("WHEEL") {
        spec.problems.extend(wheel_file::check(member, bytes, &source.file));
    }
    if let Some((member, bytes)) = document("entry_points.txt") {
        let file = EntryPointsFile::parse(member, bytes);
        spec.entry_points = file.entries;
        spec.problems.extend(file.problems);
        spec.refusals.extend(file.refusals);
    }
    spec.record = document("RECORD").map(|(member, bytes)| Record::parse(member, bytes));
    let reserves_folders = spec.metadata.as_ref().is_some_and(|it| it.spec_version() >= (2, 4));
    spec.problems.extend(below(source.members, dist_info).filter_map(|(path, rest)| {
        Some(dist_info_fault(rest, reserves_folders)?.member(path).doubtful())
    }));
}

fn too_old(metadata: &Metadata) -> Option<Problem> {
    let field = metadata.field("Metadata-Version").filter(|field| field.value.trim() == "1.0")?;
    let problem =
        Problem::new("Metadata-Version", "a wheel's metadata must be version 1.1 or later");
    Some(field.locate(&metadata.member, problem.help("upgrade the build backend").doubtful()))
}

fn dist_info_fault(path: &str, reserves_folders: bool) -> Option<Problem> {
    let (subject, fault, help) = match path.split_once('/') {
        Some((folder, _)) if reserves_folders && !DIST_INFO_FOLDERS.contains(&folder) => {
            (folder, "is a reserved folder name in `.dist-info`", "move its files elsewhere")
        }
        None if matches!(path, "RECORD.jws" | "RECORD.p7s") => {
            (path, "is a signature that new wheels must not carry", "stop signing the wheel")
        }
        None if matches!(path, "INSTALLER" | "REQUESTED" | "direct_url.json") => {
            (path, "is for an installer to write", "build from source, not from an installed copy")
        }
        _ => return None,
    };
    Some(Problem::new(clip(subject), format!("`{}` {fault}", clip(subject))).help(help))
}

fn data_fault(path: &str) -> Option<Problem> {
    match path.split_once('/') {
        Some(("scripts", rest)) => rest.contains('/').then(|| {
            Problem::new("scripts", "`.data/scripts` holds a folder, where only files belong")
                .help("move the folder into a package")
                .doubtful()
        }),
        Some((scheme, _)) if SCHEMES.contains(&scheme) => None,
        split => {
            let entry = clip(split.map_or(path, |(folder, _)| folder));
            let message = format!("installers have no place for `{entry}` in the `.data` folder");
            Some(
                Problem::new(entry, message)
                    .help(format!("move it below one of {}", SCHEMES.join(", "))),
            )
        }
    }
}

fn check_tags(spec: &mut Spec) {
    // One possible tag is enough for the wheel to install somewhere.
    let installs = spec.tags.iter().any(|tag| tag.impossibility().is_none());
    let mut platforms = BTreeSet::new();
    for tag in spec.tags.iter().filter(|tag| platforms.insert(&tag.platform)) {
        if !installs {
            spec.problems.extend(impossible(tag));
        } else if !tag.is_indexable() {
            let help = match tag.platform.starts_with("linux_") {
                true => "run `auditwheel repair` to get a manylinux or musllinux tag",
                false => "build for a platform that PyPI lists, or publish the wheel elsewhere",
            };
            let message = format!("PyPI refuses the platform tag `{}`", tag.platform);
            spec.refusals.push(Problem::new(&tag.platform, message).help(help));
        }
    }
}

fn impossible(tag: &Tag) -> Option<Problem> {
    use super::Impossibility::*;
    let why = match tag.impossibility()? {
        AbiOfAnotherPython => "its interpreter and its ABI are of different Pythons",
        AbiForAnyInterpreter => "a `py` interpreter goes only with the ABI `none`",
        AbiForAnyPlatform => "the platform `any` goes only with the ABI `none`",
        NoSuchAbi => "that Python has no such ABI",
        OldGlibcOffX86 => "before `manylinux2014` there are only x86_64 and i686",
        MacOsMinor => "from macOS 11 on, the minor version in a tag is always 0",
        NoSuchMacOs => "there is no such version of macOS",
        ArmBeforeMacOs11 => "arm64 starts with `macosx_11_0`",
        NoSuchAndroidAbi => "Android has no such ABI",
        NoSuchIosTarget => "iOS has no such pair of architecture and SDK",
        NoPlatformVersion => "its platform lacks a version",
    };
    let message = format!("no system matches the tag `{tag}`: {why}");
    Some(
        Problem::new(tag.to_string(), message)
            .help("rebuild, or correct the tag with `wheel tags`"),
    )
}

fn name_refusal(file: &FileName, dist_info: &str) -> Option<Problem> {
    // The index stores `{file name}.metadata` beside the wheel.
    const LONGEST: usize = 255 - ".metadata".len();
    const UPGRADE: &str = "upgrade the build backend, and do not rename the file";
    let normal = escape(file.name);
    let (fault, help) = if file.name != normal {
        (format!("spells the project `{}` and not `{normal}`", file.name), UPGRADE)
    } else if !file.whole.ends_with(".whl") {
        ("does not end in a lower-case `.whl`".into(), "rename the file")
    } else if dist_info.strip_suffix(DIST_INFO) != Some(file.stem) {
        (format!("is not spelled as its folder `{}` is", clip(dist_info)), UPGRADE)
    } else if file.whole.contains(char::is_control) {
        ("holds a control character".into(), "rename the file")
    } else if file.whole.len() > LONGEST {
        (format!("is longer than {LONGEST} bytes"), "give the wheel fewer tags")
    } else {
        return None;
    };
    Some(
        Problem::new(clip(file.stem), format!("PyPI refuses a wheel whose file name {fault}"))
            .help(help),
    )
}
