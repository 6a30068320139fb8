//! The words for what is wrong with an artifact's layout, WHEEL and `entry_points.txt`.

use std::collections::BTreeSet;

use crate::findings::Problem;
use crate::member::Kind;
use crate::packaging::defect::{EntryPointFault, FileNameFault, LayoutFault, WheelFileFault};
use crate::packaging::{Impossibility, SCHEMES, Tag, clip};
use crate::words::listed;

pub fn layout(fault: &LayoutFault) -> Problem {
    use LayoutFault::*;
    const BUILD_SDIST: &str =
        "build it with `python -m build --sdist`, not by archiving a checkout";
    let stray = |name: &str, what: &str, help: &str| {
        Problem::new(clip(name), format!("`{}` {what}", clip(name))).help(help).doubtful()
    };
    match fault {
        FileName { kind, name, fault } => file_name(*kind, name, fault),
        Renamed { field, stated, named } => {
            let message = format!(
                "`{field}` is `{}`, but the file name says `{}`",
                clip(stated),
                clip(named)
            );
            Problem::new(*field, message).help("rebuild the file instead of renaming it")
        }
        MisnamedFolder { folder, expected } => {
            let folder = clip(folder);
            let message =
                format!("the folder `{folder}` does not match the release's name and version");
            Problem::new(folder, message)
                .help(format!("rebuild, so that it is named `{}`", clip(expected)))
        }
        ImpossibleTag(tag, why) => {
            let message = format!("no system matches the tag `{tag}`: {}", impossibility(*why));
            Problem::new(tag.to_string(), message)
                .help("rebuild, or correct the tag with `wheel tags`")
        }
        NoDistInfo => Problem::new(".dist-info", "the wheel has no `.dist-info` folder")
            .help("build it with a build backend, not by zipping a folder"),
        SecondFolder { suffix, folder } => {
            let message = format!("the wheel has a second `{suffix}` folder, `{}`", clip(folder));
            Problem::new(clip(folder), message).help("build from a clean tree")
        }
        DistInfoLacks(name) => {
            Problem::new(*name, format!("the `.dist-info` folder has no `{name}`"))
                .help("rebuild the wheel; no installer takes it as it is")
        }
        ReservedFolder(name) => {
            stray(name, "is a reserved folder name in `.dist-info`", "move its files elsewhere")
        }
        Signature(name) => {
            stray(name, "is a signature that new wheels must not carry", "stop signing the wheel")
        }
        InstallerFile(name) => stray(
            name,
            "is for an installer to write",
            "build from source, not from an installed copy",
        ),
        FolderInScripts => {
            Problem::new("scripts", "`.data/scripts` holds a folder, where only files belong")
                .help("move the folder into a package")
                .doubtful()
        }
        NoScheme(entry) => {
            let entry = clip(entry);
            let message = format!("installers have no place for `{entry}` in the `.data` folder");
            Problem::new(entry, message)
                .help(format!("move it below one of {}", SCHEMES.join(", ")))
        }
        NoTopFolder => {
            Problem::new("top folder", "the sdist's files are not all in one top folder")
                .help(BUILD_SDIST)
        }
        NoPkgInfo => Problem::new("PKG-INFO", "the sdist has no `PKG-INFO`").help(BUILD_SDIST),
    }
}

fn file_name(kind: Kind, name: &str, fault: &FileNameFault) -> Problem {
    let why = match fault {
        FileNameFault::Parts => "it needs five or six parts between hyphens".into(),
        FileNameFault::Name(name) => format!("`{name}` is not a valid project name"),
        FileNameFault::Version(version) => format!("`{}` is not a valid version", clip(version)),
        FileNameFault::NoVersion => "it has no version".into(),
        FileNameFault::Build(build) => {
            format!("the build tag `{build}` does not start with a digit")
        }
        FileNameFault::Tags(tags) => format!("`{tags}` is not a set of tags"),
    };
    let pattern = match kind {
        Kind::Wheel => "{name}-{version}(-{build})-{python}-{abi}-{platform}.whl",
        Kind::Sdist => "{name}-{version}.tar.gz",
    };
    Problem::new(clip(name), format!("the {}'s file name is invalid: {why}", kind.name()))
        .help(format!("keep the name that the build gave it: `{pattern}`"))
}

fn impossibility(why: Impossibility) -> &'static str {
    use Impossibility::*;
    match why {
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
    }
}

pub fn wheel_file(fault: &WheelFileFault) -> Problem {
    const REBUILD: &str = "rebuild the wheel with a current build backend";
    match fault {
        WheelFileFault::Lacks(fields) => {
            Problem::new("WHEEL", format!("`WHEEL` lacks {}", listed(fields))).help(REBUILD)
        }
        WheelFileFault::Version(value, major) => {
            let what = match major {
                Some(1) => "is newer than 1.0, so installers warn of it",
                Some(2..) => "is newer than 1.0, so installers refuse it",
                _ => "is not a version of the wheel format",
            };
            let message = format!("`Wheel-Version: {}` {what}", clip(value));
            Problem::new("Wheel-Version", message).help(REBUILD).doubtful_if(*major == Some(1))
        }
        WheelFileFault::Purelib(value) => {
            let message = format!("`Root-Is-Purelib` is `{}`, not `true` or `false`", clip(value));
            Problem::new("Root-Is-Purelib", message).help(REBUILD)
        }
        WheelFileFault::Tags { stated, named } => {
            let message = format!(
                "`WHEEL` states {}, but the file name states {}",
                tags(stated),
                tags(named)
            );
            // Installers go by the file name, and `pip check` is content with one tag that matches.
            Problem::new("Tag", message)
                .help("change tags with `wheel tags` and not by renaming the file")
                .cause("tags")
                .doubtful_if(!stated.is_disjoint(named))
        }
        WheelFileFault::Build { stated, named } => {
            let [inside, outside] = [stated, named]
                .map(|tag| tag.as_ref().map_or("none".into(), |tag| format!("`{}`", clip(tag))));
            let message =
                format!("the build tag is {inside} in `WHEEL` and {outside} in the file name");
            Problem::new("Build", message)
                .help("set it with `wheel tags --build` and not by renaming the file")
                .doubtful_if(stated.is_none())
        }
    }
}

fn tags(tags: &BTreeSet<Tag>) -> String {
    match tags.is_empty() {
        true => "no valid tag".into(),
        false => format!("`{}`", clip(&Vec::from_iter(tags.iter().map(Tag::to_string)).join(", "))),
    }
}

pub fn entry_point(fault: &EntryPointFault) -> Problem {
    use EntryPointFault::*;
    let line = |what: &str| {
        Problem::new("entry_points.txt", format!("`entry_points.txt` has a line {what}"))
            .help("write `name = module:object` below a `[group]`")
    };
    let about = |noun: &str, name: &str, what: &str| {
        Problem::new(clip(name), format!("the {noun} `{}` {what}", clip(name)))
    };
    match fault {
        BeforeAnyGroup => line("before any `[group]`"),
        MalformedLine => line("that is not `name = target`"),
        MisspeltScriptGroup { group, meant } => {
            about("entry point group", group, "creates no scripts")
                .help(format!("write it as `{meant}`"))
        }
        // Whoever loads the group chose its name, and `importlib.metadata` finds any name.
        UndottedGroup(group) => about("entry point group", group, "is not a dotted name")
            .help("use letters, digits, `_` and `.`")
            .doubtful(),
        ScriptWithPath(name) => {
            about("script", name, "is named with a path").help("use a plain file name")
        }
        TwoTargets(name) => about("script", name, "has two different targets").help("remove one"),
    }
}
