//! What can be imported in the isolated environment of a setuptools build.

use super::node::Node;
use crate::packaging::{Requirement, Version};
use crate::{dotted, known};

/// Build requirements that bring nothing but [`BROUGHT_ALONG`], and that leave a build's headers
/// and sources alone.
const SELF_CONTAINED: &str = "cffi cppy cython numpy oldest-supported-numpy packaging pip pkgconfig \
    pybind11 pytest-runner setuptools setuptools-rust setuptools-scm toml tomli versioneer wheel";

/// What those require, and what setuptools bundles and puts on `sys.path`.
const BROUGHT_ALONG: &str = "autocommand backports importlib_metadata jaraco more_itertools \
    packaging platformdirs pycparser semantic_version tomli typing_extensions vcs_versioning wheel \
    zipp";

/// The first setuptools with no `pkg_resources`.
const WITHOUT_PKG_RESOURCES: &str = "82";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Supply {
    Required,
    /// It depends on a marker or on a version.
    Possible,
    /// No build requirement is its project, though one may bring it.
    Unrequired,
    Absent,
}

#[derive(Clone, Debug, Default)]
pub struct Environment {
    requirements: Vec<Requirement>,
    /// Some requirements cannot be read.
    is_open: bool,
    /// As it is with the default backend, and not with `setuptools.build_meta`.
    pub has_project_on_path: bool,
}

impl Environment {
    pub fn new(build_system: &Node) -> Self {
        let named = build_system.get("build-backend");
        let mut environment = Self {
            has_project_on_path: named.text() != Some("setuptools.build_meta")
                || build_system.get("backend-path").is_set(),
            ..Self::default()
        };
        environment.add(&build_system.get("requires"));
        environment
    }

    pub fn add(&mut self, requires: &Node) {
        self.is_open |= !requires.is_known();
        for text in requires.strings().flat_map(str::lines).filter(|line| !line.trim().is_empty()) {
            match Requirement::parse(text) {
                Ok(requirement) if self.requirements.len() < 100 => {
                    self.requirements.push(requirement)
                }
                _ => self.is_open = true,
            }
        }
    }

    pub fn requires(&self, project: &str) -> bool {
        self.requirements.iter().any(|requirement| requirement.name == project)
    }

    /// Whether all that it requires is known, and passes a test of its normalized name.
    pub fn has_only(&self, test: impl Fn(&str) -> bool) -> bool {
        !self.is_open && self.requirements.iter().all(|requirement| test(&requirement.name))
    }

    /// Whether all that is installed in it is known.
    pub fn is_closed(&self) -> bool {
        self.has_only(|name| lists(SELF_CONTAINED, name))
    }

    pub fn supply(&self, top_level: &str) -> Supply {
        let providers = || self.requirements.iter().filter(|it| provides(&it.name, top_level));
        match top_level {
            "pkg_resources" if self.holds_setuptools_back() => Supply::Possible,
            "pkg_resources" if self.is_closed() => Supply::Absent,
            "pkg_resources" => Supply::Unrequired,
            "setuptools" | "distutils" | "_distutils_hack" => Supply::Possible,
            _ if providers().any(|it| !it.text.contains(';')) => Supply::Required,
            _ if providers().next().is_some() || lists(BROUGHT_ALONG, top_level) => {
                Supply::Possible
            }
            _ if self.is_closed() => Supply::Absent,
            _ => Supply::Unrequired,
        }
    }

    fn holds_setuptools_back(&self) -> bool {
        let versions = [WITHOUT_PKG_RESOURCES, "9999"].map(|it| it.parse::<Version>().ok());
        let mut setuptools = self.requirements.iter().filter(|it| it.name == "setuptools");
        setuptools.any(|it| !versions.iter().flatten().any(|version| it.admits(version)))
    }
}

fn provides(project: &str, top_level: &str) -> bool {
    let project = project.strip_prefix("oldest-supported-").unwrap_or(project);
    let listed = known::modules_of(project).unwrap_or_default().into_iter().map(str::to_owned);
    let mut modules = listed.chain(known::guess_modules(project));
    modules.any(|module| dotted::top_level(&module).eq_ignore_ascii_case(top_level))
}

/// Whether a word is in a list of words with spaces between.
pub fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}
