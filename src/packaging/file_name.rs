//! The names of wheel and sdist files, and of the folders that repeat them.

use super::defect::FileNameFault;
use super::requirement::is_valid_name;
use super::version::same_version;
use super::{Tag, Version, normalize};
use crate::member::Kind;

/// The best reading of a file name, valid or not.
#[derive(Debug, Default)]
pub(super) struct FileName<'a> {
    pub whole: &'a str,
    /// `{name}-{version}`.
    pub stem: &'a str,
    pub name: &'a str,
    pub version: &'a str,
    pub build: Option<&'a str>,
    pub tags: Vec<Tag>,
    /// Why it is invalid.
    pub fault: Option<FileNameFault>,
}

impl<'a> FileName<'a> {
    pub fn parse(kind: Kind, whole: &'a str) -> Self {
        let base = [".whl", ".tar.gz", ".zip"]
            .into_iter()
            .find_map(|extension| {
                let (base, tail) =
                    whole.split_at_checked(whole.len().checked_sub(extension.len())?)?;
                tail.eq_ignore_ascii_case(extension).then_some(base)
            })
            .unwrap_or(whole);
        let file = match kind {
            Kind::Wheel => Self::wheel(base),
            Kind::Sdist => Self::sdist(base),
        };
        Self { whole, ..file }
    }

    fn wheel(base: &'a str) -> Self {
        let parts: Vec<&str> = base.split('-').collect();
        let (name, version, build) = match *parts {
            [name, version, _, _, _] => (name, version, None),
            [name, version, build, _, _, _] => (name, version, Some(build)),
            _ => {
                let fault = Some(FileNameFault::Parts);
                let version = parts.get(1).copied().unwrap_or_default();
                return Self { name: parts[0], version, fault, ..Self::default() };
            }
        };
        let tag_set = parts[parts.len() - 3..].join("-");
        let tags: Vec<Tag> = Tag::expand(&tag_set).into_iter().flatten().collect();
        let fault = if !is_valid_name(name) || name.contains("__") {
            Some(FileNameFault::Name(name.into()))
        } else if version.parse::<Version>().is_err() {
            Some(FileNameFault::Version(version.into()))
        } else if let Some(build) =
            build.filter(|tag| !tag.starts_with(|c: char| c.is_ascii_digit()))
        {
            Some(FileNameFault::Build(build.into()))
        } else {
            tags.is_empty().then_some(FileNameFault::Tags(tag_set))
        };
        let stem = &base[..name.len() + 1 + version.len()];
        Self { stem, name, version, build, tags, fault, ..Self::default() }
    }

    /// Older tools left hyphens in both the name and the version.
    fn sdist(stem: &'a str) -> Self {
        let split = splits(stem).find(|(_, version)| version.parse::<Version>().is_ok());
        let (name, version) = split.or_else(|| stem.rsplit_once('-')).unwrap_or((stem, ""));
        let fault = version.is_empty().then_some(FileNameFault::NoVersion);
        Self { stem, name, version, fault, ..Self::default() }
    }

    pub fn is_valid(&self) -> bool {
        self.fault.is_none()
    }
}

/// Each way to cut `{name}-{version}` at a hyphen. Real names have only a few.
fn splits(stem: &str) -> impl Iterator<Item = (&str, &str)> {
    const MOST: usize = 32;
    stem.match_indices('-').take(MOST).map(|(at, _)| (&stem[..at], &stem[at + 1..]))
}

/// Whether `stem` is `{name}-{version}` in any spelling.
pub(super) fn spells(stem: &str, name: &str, version: &str) -> bool {
    let name = normalize(name);
    splits(stem).any(|(left, right)| normalize(left) == name && same_version(right, version))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_old_and_new_wheel_names() {
        let file = FileName::parse(Kind::Wheel, "Zope.Interface-1!2.0+cpu-3b-py3.py2-none-any.WHL");
        assert!(file.is_valid());
        assert_eq!(
            (file.name, file.version, file.build),
            ("Zope.Interface", "1!2.0+cpu", Some("3b"))
        );
        assert_eq!(file.tags.len(), 2);
    }

    #[test]
    fn says_why_a_wheel_name_is_invalid() {
        for (name, reason) in [
            ("acme.whl", FileNameFault::Parts),
            ("é.whl", FileNameFault::Parts),
            ("a__b-1-py3-none-any.whl", FileNameFault::Name("a__b".into())),
            ("acme-kernel-1.0-py3-none-any.whl", FileNameFault::Version("kernel".into())),
            ("acme-1.0-b1-py3-none-any.whl", FileNameFault::Build("b1".into())),
            ("acme-1.0-py3-none-any (1).whl", FileNameFault::Tags("py3-none-any (1)".into())),
        ] {
            assert_eq!(FileName::parse(Kind::Wheel, name).fault, Some(reason));
        }
    }

    #[test]
    fn finds_the_version_among_an_old_sdists_hyphens() {
        let file = FileName::parse(Kind::Sdist, "python-3parclient-4.2-1.zip");
        assert_eq!((file.name, file.version), ("python-3parclient", "4.2-1"));
        assert!(spells("acme-2-1.0", "Acme_2", "1.0.0") && !spells("acme-1.0", "acme", "1.1"));
    }
}
