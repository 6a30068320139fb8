//! Compatibility tags: what they admit, and which ones no installer or index takes.

use std::fmt;

use crate::targets::{Platform, Python, Targets};

const MANYLINUX1_MACHINES: &[&str] = &["x86_64", "i686"];
const MANYLINUX2014_MACHINES: &[&str] =
    &["x86_64", "i686", "aarch64", "armv7l", "ppc64", "ppc64le", "s390x"];
const INDEX_LINUX_MACHINES: &[&str] =
    &["x86_64", "i686", "aarch64", "armv7l", "ppc64le", "s390x", "riscv64"];
const INDEX_MACOS_MACHINES: &[&str] = &[
    "ppc",
    "ppc64",
    "i386",
    "x86_64",
    "arm64",
    "intel",
    "fat",
    "fat3",
    "fat64",
    "universal",
    "universal2",
];
const INDEX_PLAIN_PLATFORMS: &[&str] =
    &["any", "win32", "win_amd64", "win_arm64", "win_ia64", "linux_armv6l", "linux_armv7l"];
const ANDROID_ABIS: &[&str] = &["armeabi_v7a", "arm64_v8a", "x86", "x86_64"];
const IOS_TARGETS: &[&str] = &["arm64_iphoneos", "arm64_iphonesimulator", "x86_64_iphonesimulator"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag {
    pub python: String,
    pub abi: String,
    pub platform: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Impossibility {
    AbiOfAnotherPython,
    AbiForAnyInterpreter,
    AbiForAnyPlatform,
    NoSuchAbi,
    OldGlibcOffX86,
    MacOsMinor,
    NoSuchMacOs,
    ArmBeforeMacOs11,
    NoSuchAndroidAbi,
    NoSuchIosTarget,
    NoPlatformVersion,
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}-{}", self.python, self.abi, self.platform)
    }
}

impl Tag {
    /// The tags of a compressed set such as `py2.py3-none-any`, in lower case.
    pub(super) fn expand(set: &str) -> Option<impl Iterator<Item = Self>> {
        const LONGEST_FILE_NAME: usize = 255;
        let is_word = |word: &str| {
            !word.is_empty()
                && word.bytes().all(|byte| byte == b'_' || byte.is_ascii_alphanumeric())
        };
        let [pythons, abis, platforms] = *set.split('-').collect::<Vec<_>>() else { return None };
        (set.len() <= LONGEST_FILE_NAME && set.split(['-', '.']).all(is_word)).then(|| {
            let pairs = pythons
                .split('.')
                .flat_map(move |python| abis.split('.').map(move |abi| (python, abi)));
            pairs.flat_map(move |(python, abi)| {
                platforms.split('.').map(move |platform| Self {
                    python: python.to_lowercase(),
                    abi: abi.to_lowercase(),
                    platform: platform.to_lowercase(),
                })
            })
        })
    }

    /// The Pythons and platforms on which an installer takes this tag.
    pub fn targets(&self) -> Targets {
        self.pythons() & self.platforms()
    }

    /// The major and minor version of glibc, musl or macOS that its platform asks for at least.
    pub fn system_version(&self) -> Option<(u32, u32)> {
        let (family, numbers, _) = split_platform(&self.platform);
        match (family, numbers.as_slice()) {
            ("manylinux1", []) => Some((2, 5)),
            ("manylinux2010", []) => Some((2, 12)),
            ("manylinux2014", []) => Some((2, 17)),
            (_, &[major, minor]) => Some((major, minor)),
            _ => None,
        }
    }

    fn pythons(&self) -> Targets {
        let digits = self.python.trim_start_matches(|c: char| !c.is_ascii_digit());
        let runs_on_later = self.python.starts_with("py") && !self.python.starts_with("pypy")
            || self.abi.starts_with("abi3");
        match digits.split_at_checked(1) {
            Some(("2", _)) => Targets::python(Python::TWO),
            Some(("3", minor)) => {
                match minor.parse().ok().and_then(|minor| Python::new(3, minor)) {
                    Some(python) if runs_on_later => Targets::since(python),
                    Some(python) => Targets::python(python),
                    None => Targets::since(Python::three(0)),
                }
            }
            _ => Targets::ALL,
        }
    }

    fn platforms(&self) -> Targets {
        Targets::platform(match self.platform.split('_').next().unwrap_or_default() {
            "any" => return Targets::DESKTOP,
            "macosx" => Platform::MacOs,
            "win" | "win32" | "mingw" => Platform::Windows,
            family if family.contains("linux") => Platform::Linux,
            _ => Platform::Other,
        })
    }

    /// Why no installer takes this tag on any system.
    pub fn impossibility(&self) -> Option<Impossibility> {
        use Impossibility::*;
        let (family, numbers, machine) = split_platform(&self.platform);
        let is_x86 = MANYLINUX1_MACHINES.contains(&machine);
        self.abi_impossibility().or_else(|| {
            Some(match (family, numbers.as_slice()) {
                ("any", _) if self.abi != "none" => AbiForAnyPlatform,
                ("manylinux1" | "manylinux2010", _) | ("manylinux", [2, 0..=16]) if !is_x86 => {
                    OldGlibcOffX86
                }
                ("macosx", [11..=u32::MAX, 1..=u32::MAX]) => MacOsMinor,
                ("macosx", [0..=9, _] | [10, 17..=u32::MAX]) => NoSuchMacOs,
                ("macosx", [10, _]) if machine == "arm64" => ArmBeforeMacOs11,
                ("android", [_]) if !ANDROID_ABIS.contains(&machine) => NoSuchAndroidAbi,
                ("ios", [_, _]) if !IOS_TARGETS.contains(&machine) => NoSuchIosTarget,
                ("manylinux" | "musllinux" | "macosx" | "ios" | "android", []) => NoPlatformVersion,
                _ => return None,
            })
        })
    }

    fn abi_impossibility(&self) -> Option<Impossibility> {
        let version =
            |prefix| self.python.strip_prefix(prefix).filter(|it| it.parse::<u32>().is_ok());
        if self.abi == "none" {
            return None;
        } else if version("py").is_some() {
            return Some(Impossibility::AbiForAnyInterpreter);
        }
        let (major, minor) = version("cp")?.split_at(1);
        let version: (u32, u32) = (major.parse().ok()?, minor.parse().ok()?);
        if matches!(self.abi.as_str(), "abi3" | "abi3t") {
            return (version < (3, 2)).then_some(Impossibility::NoSuchAbi);
        }
        let flags = self.abi.strip_prefix(&self.python);
        let Some(flags) = flags.filter(|it| !it.starts_with(|c: char| c.is_ascii_digit())) else {
            return Some(Impossibility::AbiOfAnotherPython);
        };
        let exists = |flag| match flag {
            'd' => true,
            'm' => version < (3, 8),
            'u' => version < (3, 3),
            't' => version >= (3, 13),
            _ => false,
        };
        (!flags.chars().all(exists)).then_some(Impossibility::NoSuchAbi)
    }

    /// Whether PyPI takes a wheel for this platform.
    pub(super) fn is_indexable(&self) -> bool {
        let (family, numbers, machine) = split_platform(&self.platform);
        match (family, numbers.as_slice()) {
            ("manylinux1" | "manylinux2010", []) => MANYLINUX1_MACHINES.contains(&machine),
            ("manylinux2014", []) => MANYLINUX2014_MACHINES.contains(&machine),
            ("manylinux", [_, _]) if machine == "ppc64" => true,
            ("manylinux" | "musllinux", [_, _]) => INDEX_LINUX_MACHINES.contains(&machine),
            ("macosx", [10, _] | [11..=15 | 26.., 0]) => INDEX_MACOS_MACHINES.contains(&machine),
            ("ios", [_, _]) => IOS_TARGETS.contains(&machine) || machine == "x86_64_iphoneos",
            ("android", [_]) => ANDROID_ABIS.contains(&machine),
            ("pyemscripten", [_, _]) => machine == "wasm32",
            _ => INDEX_PLAIN_PLATFORMS.contains(&self.platform.as_str()),
        }
    }
}

/// `macosx_11_0_arm64` is the family `macosx`, the numbers 11 and 0, and the machine `arm64`.
fn split_platform(platform: &str) -> (&str, Vec<u32>, &str) {
    let (family, mut machine) = platform.split_once('_').unwrap_or((platform, ""));
    let mut numbers = Vec::new();
    while let Some((word, rest)) = machine.split_once('_')
        && let Ok(number) = word.parse()
    {
        numbers.push(number);
        machine = rest;
    }
    (family, numbers, machine)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tag(text: &str) -> Tag {
        Tag::expand(text).unwrap().next().unwrap()
    }

    #[test]
    fn expands_compressed_sets() {
        let tags: Vec<String> =
            Tag::expand("py3.PY2-none-any").unwrap().map(|tag| tag.to_string()).collect();
        assert_eq!(tags, ["py3-none-any", "py2-none-any"]);
        for malformed in ["py3-none", "py3.-none-any", "py3-none-any (1)", "a-b-c-d"] {
            assert!(Tag::expand(malformed).is_none(), "{malformed}");
        }
    }

    #[test]
    fn knows_what_a_tag_admits() {
        let since = |minor| Targets::since(Python::three(minor));
        let only = |minor| Targets::python(Python::three(minor));
        let on = Targets::platform;
        for (text, targets) in [
            ("py3-none-any", since(0) & Targets::DESKTOP),
            ("py38-none-any", since(8) & Targets::DESKTOP),
            ("cp39-abi3-win_amd64", since(9) & on(Platform::Windows)),
            ("cp315-abi3t-macosx_11_0_arm64", since(15) & on(Platform::MacOs)),
            ("cp313-cp313t-musllinux_1_2_x86_64", only(13) & on(Platform::Linux)),
            ("pp310-pypy310_pp73-manylinux1_i686", only(10) & on(Platform::Linux)),
            ("cp313-cp313-android_24_x86", only(13) & on(Platform::Other)),
        ] {
            assert_eq!(tag(text).targets(), targets, "{text}");
        }
    }

    #[test]
    fn tells_impossible_tags_from_those_that_the_index_refuses() {
        for (platform, possible, indexable) in [
            ("manylinux_2_28_riscv64", true, true),
            ("macosx_10_9_universal2", true, true),
            ("macosx_26_0_arm64", true, true),
            ("ios_13_0_arm64_iphoneos", true, true),
            ("android_24_arm64_v8a", true, true),
            ("pyemscripten_2025_0_wasm32", true, true),
            ("linux_x86_64", true, false),
            ("musllinux_1_2_ppc64", true, false),
            ("freebsd_14_0_release_amd64", true, false),
            ("manylinux1_aarch64", false, false),
            ("manylinux2014_riscv64", true, false),
            ("manylinux_2_12_aarch64", false, true),
            ("macosx_10_9_arm64", false, true),
            ("manylinux_x86_64", false, false),
            ("macosx_12_3_arm64", false, false),
            ("macosx_16_0_arm64", true, false),
            ("android_24_mips", false, false),
            ("ios_13_0_x86_64_iphoneos", false, true),
        ] {
            let tag = tag(&format!("cp313-cp313-{platform}"));
            assert_eq!(
                (tag.impossibility().is_none(), tag.is_indexable()),
                (possible, indexable),
                "{tag}"
            );
        }
        assert!(tag("cp312-cp311-win32").impossibility().is_some());
        assert!(tag("cp312-abi3-any").impossibility().is_some());
        assert!(tag("cp27-cp27mu-manylinux1_i686").impossibility().is_none());
    }
}
