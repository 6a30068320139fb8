//! The releases that an index has of one project.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::path::Path;
use std::sync::Arc;

use url::Url;

use super::error::{IndexError, Result};
use super::page::Link;
use crate::load::Input;
use crate::member::Kind;
use crate::packaging::{Spec, Specifiers, Tag, Version};
use crate::targets::Targets;

#[derive(Debug, Default)]
pub struct Project {
    /// Oldest first.
    pub releases: Vec<Release>,
}

#[derive(Debug)]
pub struct Release {
    pub version: Version,
    /// Sorted by name. There is none only where the release has nothing but eggs and their like.
    pub files: Vec<File>,
}

#[derive(Clone, Debug)]
pub struct File {
    pub name: String,
    pub kind: Kind,
    /// In lower-case hexadecimal, where the index states it.
    pub sha256: Option<String>,
    pub size: Option<u64>,
    pub is_yanked: bool,
    /// In seconds since 1970.
    pub uploaded: Option<i64>,
    /// What its `Requires-Python` allows.
    pub pythons: Targets,
    /// Empty for an sdist.
    pub tags: Vec<Tag>,
    page: Arc<Url>,
    address: String,
}

impl Project {
    /// Of two files with one name, that of the earlier page stands.
    pub(super) fn new(name: &str, pages: Vec<(Url, Vec<Link>)>) -> Self {
        let mut by_version: BTreeMap<Version, Vec<File>> = BTreeMap::new();
        let mut pythons: BTreeMap<String, Targets> = BTreeMap::new();
        for (page, links) in pages {
            let page = Arc::new(page);
            for link in links {
                let Some((version, kind, tags)) = identify(name, &link.filename) else { continue };
                let files = by_version.entry(version).or_default();
                let Some(kind) = kind else { continue };
                // Installers pass over a value that they cannot read.
                let allowed = |text: &String| {
                    text.parse().map_or(Targets::ALL, |it: Specifiers| it.pythons())
                };
                let stated = link.requires_python.clone().unwrap_or_default();
                let uploaded =
                    link.upload_time.as_deref().map(chrono::DateTime::parse_from_rfc3339);
                files.push(File {
                    kind,
                    sha256: link.hashes.get("sha256").map(|digest| digest.to_ascii_lowercase()),
                    size: link.size,
                    is_yanked: link.is_yanked(),
                    uploaded: uploaded.and_then(|time| Some(time.ok()?.timestamp())),
                    pythons: *pythons.entry(stated).or_insert_with_key(allowed),
                    tags,
                    page: page.clone(),
                    name: link.filename,
                    address: link.url,
                });
            }
        }
        let release = |(version, mut files): (Version, Vec<File>)| {
            files.sort_by(|a, b| a.name.cmp(&b.name));
            files.dedup_by(|a, b| a.name == b.name);
            Release { version, files }
        };
        Self { releases: by_version.into_iter().map(release).collect() }
    }

    /// What is published under exactly this version, yanked or not.
    pub fn release(&self, version: &Version) -> Option<&Release> {
        self.releases.iter().find(|release| release.version == *version)
    }

    /// The highest final release below a version that is not yanked.
    pub fn previous(&self, version: &Version) -> Option<&Release> {
        self.offered()
            .rfind(|release| release.version < *version && !release.version.is_prerelease())
    }

    /// What an installer takes: the highest final release, or else the highest pre-release.
    pub fn latest(&self) -> Option<&Release> {
        self.offered().max_by_key(|release| (!release.version.is_prerelease(), &release.version))
    }

    fn offered(&self) -> impl DoubleEndedIterator<Item = &Release> {
        self.releases.iter().filter(|release| release.files.iter().any(|file| !file.is_yanked))
    }
}

/// The version, kind and tags in the name of one of a project's files. An sdist in a format that
/// only pip still reads has a version and no kind.
pub(super) fn identify(
    project: &str,
    file_name: &str,
) -> Option<(Version, Option<Kind>, Vec<Tag>)> {
    // The name becomes part of a path in the cache.
    if !file_name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.+!".contains(&byte)) {
        return None;
    }
    let kind = Input::recognize(Path::new(file_name)).map(|input| input.kind);
    let spec = match kind {
        Some(kind) => Spec::from_file_name(kind, file_name),
        None => {
            let stem =
                [".tar.bz2", ".tar.xz", ".tgz"].iter().find_map(|it| file_name.strip_suffix(it))?;
            Spec::from_file_name(Kind::Sdist, stem)
        }
    };
    let is_valid = spec.name == project && (kind != Some(Kind::Wheel) || !spec.tags.is_empty());
    Some((spec.version.parsed().filter(|_| is_valid)?.clone(), kind, spec.tags))
}

impl Release {
    /// The one file that stands for the release on this machine.
    pub fn representative(&self) -> Option<&File> {
        let is_here = |tag: &Tag| {
            let system = match OS {
                "macos" => "macosx",
                "windows" => "win",
                _ => "manylinux",
            };
            let machines: &[&str] = match ARCH {
                "x86_64" => &["x86_64", "amd64", "universal2"],
                "aarch64" => &["aarch64", "arm64", "universal2"],
                other => &[other],
            };
            tag.platform == "any"
                || (tag.platform.starts_with(system)
                    && machines.iter().any(|it| tag.platform.ends_with(it)))
        };
        self.files.iter().max_by_key(|file| {
            (!file.is_yanked, file.kind == Kind::Wheel, file.tags.iter().any(is_here), file.rank())
        })
    }
}

impl File {
    /// Where an installer takes it.
    pub fn targets(&self) -> Targets {
        match self.kind {
            Kind::Wheel => self.pythons & self.tags.iter().map(Tag::targets).collect(),
            Kind::Sdist => self.pythons,
        }
    }

    /// Whether it is a wheel for some platforms only.
    pub fn is_native(&self) -> bool {
        self.tags.iter().any(|tag| tag.platform != "any")
    }

    /// Of files that would all do, the greatest is the most usual: a wheel for a recent CPython.
    pub fn rank(&self) -> impl Ord + use<> {
        let is_usual = |tag: &Tag| {
            let is_free_threaded = tag.abi.starts_with("cp") && tag.abi.ends_with('t');
            (tag.python.starts_with("cp") || tag.python.starts_with("py")) && !is_free_threaded
        };
        (self.tags.iter().any(is_usual), self.targets().pythons().next_back())
    }

    pub(super) fn url(&self) -> Result<Url> {
        // A server's page must not make a local file pass for a download.
        let is_allowed = |url: &Url| url.scheme() != "file" || self.page.scheme() == "file";
        self.page.join(&self.address).ok().filter(is_allowed).ok_or_else(|| {
            IndexError::Failed(format!("the index gives an invalid address for `{}`", self.name))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn project(files: &[&str]) -> Project {
        let link = |name: &&str| {
            let (name, yanked) =
                name.strip_suffix(" yanked").map_or((*name, false), |it| (it, true));
            serde_json::from_value(
                serde_json::json!({"filename": name, "url": name, "yanked": yanked}),
            )
            .unwrap()
        };
        let page = Url::parse("https://index.test/a-b/").unwrap();
        Project::new("a-b", vec![(page, files.iter().map(link).collect())])
    }

    #[test]
    fn the_previous_and_the_latest_release_are_final_and_not_yanked() {
        let project = project(&[
            "a_b-1.10.tar.gz",
            "A.B-1.9-py3-none-any.whl",
            "a_b-1.11.tar.gz yanked",
            "a_b-2.0rc1.tar.gz",
        ]);
        let shown = |release: Option<&Release>| release.map(|it| it.version.to_string());
        let below = |version: &str| shown(project.previous(&version.parse().unwrap()));
        assert_eq!(shown(project.latest()).unwrap(), "1.10");
        assert_eq!([below("2.0").unwrap(), below("1.10").unwrap()], ["1.10", "1.9"]);
        assert_eq!(below("1.9"), None);
        assert!(project.release(&"1.11.0".parse().unwrap()).unwrap().files[0].is_yanked);
    }

    #[test]
    fn passes_over_other_projects_and_names_that_are_paths() {
        let names =
            ["a_b_c-1.tar.gz", "../a_b-1.tar.gz", "a_b-1-py3-none-any/../x.whl", "a_b-1.egg"];
        assert!(project(&names).releases.is_empty());
    }

    #[test]
    fn a_pure_wheel_stands_for_its_release() {
        let project = project(&[
            "a_b-1.tar.gz",
            "a_b-1-py3-none-any.whl",
            "a_b-1-cp313-cp313-ios_13_0_x.whl",
        ]);
        assert_eq!(project.releases[0].representative().unwrap().name, "a_b-1-py3-none-any.whl");
    }
}
