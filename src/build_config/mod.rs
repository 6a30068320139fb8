//! What a project's build would install and read, from its configuration alone. Nothing is run.

mod backends;
mod build;
mod cargo;
mod declared;
mod environment;
mod extensions;
mod layout;
mod manifest;
mod node;
mod paths;
mod script;
mod setup_cfg;
#[cfg(test)]
mod tests;

use crate::findings::Problem;
use crate::member::{Documents, Members, file_name, parent};
use crate::packaging::{EntryPoint, Requirement};

pub use environment::{Environment, Supply};
pub use extensions::outline::{has_outline, outline};
pub use paths::folders;
pub use setup_cfg::ini_sections;

/// Must the loader keep this member's bytes for [`BuildConfig::read`]?
pub fn is_document(member_path: &str) -> bool {
    let shallow = || member_path.matches('/').count() <= 3;
    match file_name(member_path) {
        "pyproject.toml" | "setup.cfg" | "setup.py" | "hatch.toml" | "MANIFEST.in"
        | ".gitignore" => !member_path.contains('/'),
        "top_level.txt" => parent(member_path).ends_with(".egg-info") && shallow(),
        "Cargo.toml" => true,
        _ => false,
    }
}

#[derive(Clone, Debug, Default)]
pub struct BuildConfig {
    /// The project's name, where the configuration states it.
    pub name: Option<String>,
    /// The name that a build gives the wheel, where that is certain.
    pub built_name: Option<Stated>,
    /// The version, where the configuration states it and nothing may change it.
    pub version: Option<Stated>,
    /// The version that a build with no variable set gives, where that depends on more.
    pub default_version: Option<Stated>,
    /// The backend finds no version, and builds 0.0.0. This is advice for that.
    pub lacks_version: Option<&'static str>,
    /// The members, of which the first that is there assigns the version to `__version__`.
    pub version_files: Vec<String>,
    /// The member path and installed path of each module and package file that it would install.
    pub installs: Vec<(String, String)>,
    /// The same for files inside those packages that the configuration neither selects nor excludes.
    pub overlooked: Vec<(String, String)>,
    /// The same for files that are excluded on purpose, or are no runtime code.
    pub excluded: Vec<(String, String)>,
    /// The packages come from the configuration or the egg-info, and are not guessed.
    pub layout_known: bool,
    /// The build picks files in a way that cannot be followed, so it may install fewer.
    pub selects_at_run_time: bool,
    /// Member paths that the configuration keeps out of an sdist. Only a source tree has any.
    pub withheld: Vec<String>,
    pub entry_points: Vec<EntryPoint>,
    /// `None` unless the configuration states them all.
    pub requires: Option<Vec<Requirement>>,
    /// Extensions, build hooks or custom commands may add modules.
    pub generates_code: bool,
    /// Cargo, CMake or Meson does the build, and adds modules as a matter of course.
    pub external_build: bool,
    /// It compiles extension modules whose names cannot be told.
    pub compiles_unnamed: bool,
    /// A member that is plainly the project's code, whether or not it is installed.
    pub own_code: Option<String>,
    /// The build certainly works, and installs no file at all.
    pub selects_nothing: bool,
    /// Installed paths that the build is known to write, such as a version file.
    pub generated: Vec<String>,
    /// The project's own modules that `setup.py` certainly imports.
    pub own_imports: Vec<Stated>,
    /// What it can import then.
    pub environment: Environment,
    /// What the build reads and does not find.
    pub missing: Vec<Problem>,
}

/// A setting's value, and where it is written.
#[derive(Clone, Debug)]
pub struct Stated {
    pub value: String,
    pub member: String,
    pub line: u32,
    pub excerpt: String,
}

impl BuildConfig {
    /// `project` is the normalized name, or empty to go by the configuration's.
    pub fn read(project: &str, members: &Members, documents: &Documents) -> BuildConfig {
        let mut build = build::Build::new(project, members, documents);
        backends::read(&mut build);
        build.finish()
    }

    /// Each file in its packages, whether it is installed or not.
    pub fn files(&self) -> impl Iterator<Item = &(String, String)> {
        self.installs.iter().chain(&self.overlooked).chain(&self.excluded)
    }
}
