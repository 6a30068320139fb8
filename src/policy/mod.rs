//! The policy file. The doc comments on its types are the descriptions in its JSON Schema.

mod allow_index;
mod boundaries;
mod discover;
mod exception;
mod load;
mod modules;
mod origin;
mod paths;
mod release;
mod schema;
mod spelling;
mod validate;
mod values;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use self::allow_index::AllowIndex;
pub use self::boundaries::{Acyclic, Forbid, Layer, Layers, SysModules, WORKS_WITHOUT};
pub use self::discover::FILE_NAME;
pub use self::exception::{Exception, Occurrence};
pub use self::modules::{ModuleName, ModulePattern, PublicModule};
pub use self::origin::{Origin, PolicyError};
pub use self::paths::PathPatterns;
pub use self::release::{Changelog, Release, TagPattern, Versioning};
pub use self::schema::schema;
pub use self::spelling::{is_slip, nearest};
pub use self::values::{MaxPython, Project, Size};
use crate::member::Kind;

/// A wheelgate policy: `wheelgate.toml`, or `[tool.wheelgate]` in `pyproject.toml`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Policy {
    /// Shared namespaces: no `__init__.py`, and one subtree for each distribution.
    pub namespaces: Vec<ModuleName>,
    /// The newest Python that an open `Requires-Python` range is held to.
    pub max_python: Option<MaxPython>,
    /// The level of each rule, where it is not the default.
    #[schemars(with = "BTreeMap<String, Level>")]
    pub rules: BTreeMap<Spanned<String>, Level>,
    /// What every wheel may hold.
    pub wheel: Contents,
    /// What every sdist may hold.
    pub sdist: Contents,
    /// The modules that a project installs, where wheelgate cannot tell.
    pub provides: BTreeMap<Project, Vec<ModuleName>>,
    /// Settings for one distribution.
    #[schemars(with = "BTreeMap<String, DistributionPolicy>")]
    pub distribution: BTreeMap<Spanned<String>, DistributionPolicy>,
    /// What is released together.
    pub release: Release,
    /// Chains of imports that must not exist.
    pub forbid: Vec<Forbid>,
    /// Modules in an order that imports must follow.
    pub layers: Vec<Layers>,
    /// Packages whose children must not import each other in a circle.
    pub acyclic: Vec<Acyclic>,
    /// Packages in which a `_private` module may be imported only from within its parent.
    #[schemars(with = "Vec<String>")]
    pub private_modules: Vec<ModulePattern>,
    /// Names that no code may plant in `sys.modules`.
    pub sys_modules: Option<SysModules>,
    /// Findings that are accepted, each with its reason.
    pub allow: Vec<Exception>,
    #[serde(skip)]
    pub origin: Option<Origin>,
    #[serde(skip)]
    allow_index: AllowIndex,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Warning,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// Paths use gitignore syntax, from the wheel's root or the sdist's top folder.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Contents {
    /// Paths that must not be there.
    pub forbid: PathPatterns,
    /// Patterns that must each match a file.
    pub require: PathPatterns,
    /// If given, the only paths that may be there, beside the artifact's own metadata.
    pub only: Option<PathPatterns>,
    /// The most that the artifact may weigh, such as "20 MB".
    pub max_size: Option<Size>,
    /// The most that its files may weigh together, unpacked.
    pub max_unpacked_size: Option<Size>,
    /// The most that one file may weigh, unpacked.
    pub max_file_size: Option<Size>,
    /// The most files that it may hold.
    pub max_files: Option<u64>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct DistributionPolicy {
    /// The only modules and packages that it may install.
    pub owns: Option<Vec<ModuleName>>,
    /// The exact modules that other distributions may import. Each must import after a plain
    /// install; write "acme.aws[aws]" for one that needs an extra.
    pub public: Option<Vec<PublicModule>>,
    /// The only projects that it may require outside its extras.
    pub may_require: Option<Vec<Project>>,
    /// Projects or import roots that it must install and import without.
    pub works_without: Vec<String>,
    /// The modules that may import those of `works-without`, inside a function.
    pub lazy_importers: Vec<ModulePattern>,
    /// Adds to the top-level `[wheel]`; its budgets replace those.
    pub wheel: Contents,
    /// Adds to the top-level `[sdist]`; its budgets replace those.
    pub sdist: Contents,
}

impl Policy {
    /// The settings for a project, by its normalized name.
    pub fn of(&self, project: &str) -> &DistributionPolicy {
        static NONE: LazyLock<DistributionPolicy> = LazyLock::new(DistributionPolicy::default);
        self.distribution.get(project).unwrap_or(&NONE)
    }

    /// The tables that govern an artifact's contents, the more specific first.
    pub fn contents(&self, project: &str, kind: Kind) -> [&Contents; 2] {
        match kind {
            Kind::Wheel => [&self.of(project).wheel, &self.wheel],
            Kind::Sdist => [&self.of(project).sdist, &self.sdist],
        }
    }

    pub fn lists_namespace(&self, module: &str) -> bool {
        self.namespaces.iter().any(|namespace| **namespace == *module)
    }

    /// Every distribution that the policy speaks of, normalized.
    pub fn projects(&self) -> impl Iterator<Item = &str> {
        let released = self.release.distributions.iter().flatten().map(|project| &**project);
        self.distribution.keys().map(|name| name.get_ref().as_str()).chain(released)
    }

    /// Whether any import boundary is set.
    pub fn has_boundaries(&self) -> bool {
        let has_own =
            |own: &DistributionPolicy| own.public.is_some() || !own.works_without.is_empty();
        !(self.forbid.is_empty()
            && self.layers.is_empty()
            && self.acyclic.is_empty()
            && self.private_modules.is_empty())
            || self.distribution.values().any(has_own)
    }
}
