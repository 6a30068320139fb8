//! What a folder or module is for, going by its name. This is the only list of such names.

use crate::member::{components, parent};
use crate::packaging::normalize;
use crate::split;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The project's own product.
    Runtime,
    /// Another project's code, copied in.
    Vendored,
    /// Text that the product copies or fills in.
    Template,
    Test,
    /// Examples, documentation and benchmarks.
    Example,
    /// Build scripts, environments and private services.
    Tooling,
}

impl Role {
    /// Whether it serves the project's developers, so that users would not miss it.
    pub fn is_for_development(self) -> bool {
        matches!(self, Self::Test | Self::Example | Self::Tooling)
    }

    /// The role of something in a folder that has this role. All that is in a test is a test.
    pub fn then(self, inner: Self) -> Self {
        match self {
            Self::Runtime => inner,
            Self::Template if inner != Self::Runtime => inner,
            Self::Vendored if inner.is_for_development() => inner,
            outer => outer,
        }
    }
}

bitflags::bitflags! {
    /// Where a name stands. `scripts` is a leak at the top of a wheel, and a product below it.
    #[derive(Clone, Copy)]
    pub struct Position: u8 {
        /// A module or package inside a package.
        const IN_PACKAGE = 1;
        /// A folder above a file of any kind.
        const ABOVE_FILE = 1 << 1;
        /// A folder at the top of `site-packages`.
        const TOP_FOLDER = 1 << 2;
        /// A module at the top of `site-packages`.
        const TOP_MODULE = 1 << 3;
        /// A folder or module among which a project's packages are looked for.
        const IN_PROJECT = 1 << 4;
        /// A folder of an sdist whose code need not be read.
        const UNREAD_IN_SDIST = 1 << 5;
        /// A folder that not even an sdist should have at its top.
        const UNWANTED_IN_SDIST = 1 << 6;
        /// A folder whose files are made up, as input to tests.
        const FIXTURES = 1 << 7;
    }
}

/// What a lower-case name says, and where it says so.
#[rustfmt::skip]
fn meaning(name: &str) -> Option<(Role, Position)> {
    use Position as At;
    let top = At::TOP_FOLDER | At::IN_PROJECT;
    let any_folder = top | At::IN_PACKAGE | At::ABOVE_FILE | At::UNREAD_IN_SDIST;
    Some(match name {
        "test" | "tests" => (Role::Test, any_folder | At::TOP_MODULE),
        "unittests" | "unit_tests" | "integration_tests" | "testsuite" => (Role::Test, any_folder),
        "testing" => (Role::Test, top | At::ABOVE_FILE | At::FIXTURES),
        "fixtures" | "testdata" | "test-data" => (Role::Test, At::ABOVE_FILE | At::FIXTURES),
        "test_data" => (Role::Test, At::IN_PACKAGE | At::IN_PROJECT | At::ABOVE_FILE | At::FIXTURES),
        "conftest" => (Role::Test, At::IN_PACKAGE | At::TOP_MODULE | At::IN_PROJECT),
        "e2e" => (Role::Test, At::TOP_FOLDER),
        "runtests" => (Role::Test, At::IN_PROJECT),

        "doc" | "docs" | "example" | "examples" | "sample" | "samples" | "demo" | "demos"
        | "benchmark" | "benchmarks" => (Role::Example, any_folder),
        "documentation" | "bench" => (Role::Example, top),
        "benches" | "notebooks" => (Role::Example, At::TOP_FOLDER),

        "vendor" | "vendored" | "third_party" | "thirdparty" | "extern" | "external"
        | "externals" => (Role::Vendored, At::IN_PACKAGE | At::ABOVE_FILE),

        "setup" => (Role::Tooling, At::IN_PACKAGE | At::TOP_MODULE | At::IN_PROJECT),
        "noxfile" => (Role::Tooling, At::TOP_MODULE | At::IN_PROJECT),
        "__pyinstaller" | "_pyinstaller" => (Role::Tooling, At::IN_PACKAGE),
        "server" | "conformance" => (Role::Tooling, At::TOP_FOLDER | At::UNWANTED_IN_SDIST),
        "scripts" | "build" | "dist" | "ci" | "venv" => (Role::Tooling, top),
        "src" | ".venv" | ".tox" | ".nox" | ".eggs" | "site-packages" | "node_modules"
        | "htmlcov" => (Role::Tooling, At::TOP_FOLDER),
        "bin" | "script" | "tools" | "tasks" | "manage" | "dodo" | "fabfile" | "pavement" | "toxfile"
        | "distribute_setup" | "ez_setup" | "hatch_build" | "pdm_build"
        | "versioneer" => (Role::Tooling, At::IN_PROJECT),

        _ if name.starts_with("test_") => (Role::Test, At::IN_PACKAGE | At::IN_PROJECT),
        _ if name.ends_with("_test") || name.ends_with("_tests") => (Role::Test, At::IN_PACKAGE),
        _ if name.ends_with("_benchmark") => (Role::Example, At::IN_PACKAGE),
        _ => return None,
    })
}

impl Position {
    /// The role that a name has here, whichever project it is in.
    pub fn role(self, name: &str) -> Role {
        let name = name.to_ascii_lowercase();
        // `_tests` and `_vendor` are private spellings, but `_setup` and `_test_hook` are code.
        let private = || {
            let unmarked = meaning(name.trim_matches('_'))?;
            let is_nested = self.intersects(Self::IN_PACKAGE | Self::ABOVE_FILE | Self::FIXTURES);
            (is_nested && unmarked.1.contains(Self::ABOVE_FILE)).then_some(unmarked)
        };
        let mut meanings = meaning(&name).into_iter().chain(private());
        meanings.find(|(_, at)| at.intersects(self)).map_or(Role::Runtime, |(role, _)| role)
    }

    pub fn is_for_development(self, name: &str) -> bool {
        self.role(name).is_for_development()
    }
}

/// As `templates`, `app_template` and `{{cookiecutter.name}}` are, and `templatetags` is not.
pub fn is_template_folder(name: &str) -> bool {
    const STARTS: [&str; 5] = ["scaffold", "skeleton", "starter", "boilerplate", "cookiecutter"];
    let is_hint = |word: &str| {
        word.trim_end_matches('s').ends_with("template")
            || STARTS.iter().any(|start| word.starts_with(start))
    };
    name.contains("{{") || words(&name.to_ascii_lowercase()).any(is_hint)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
}

/// Whether a name is a word, or a run of words, of a project's normalized name.
pub fn is_named_for(project: &str, name: &str) -> bool {
    !name.starts_with('_') && format!("-{project}-").contains(&format!("-{}-", normalize(name)))
}

/// The role of a dotted name that is not among a distribution's modules. Its top level has none.
pub fn role_of_module(name: &str) -> Role {
    let parts = split::parts(name, b'.').skip(1);
    parts.map(|part| Position::IN_PACKAGE.role(part)).fold(Role::Runtime, Role::then)
}

/// The role of an installed file, as if it were a module.
pub fn role_of_installed(path: &str) -> Role {
    role_of_module(&path.rsplit_once('.').map_or(path, |(stem, _)| stem).replace('/', "."))
}

/// The role that its folders give a file of a project.
pub fn role_of_member(project: &str, path: &str) -> Role {
    let role = |name| match Position::ABOVE_FILE.role(name) {
        Role::Runtime if is_template_folder(name) => Role::Template,
        role => role,
    };
    foreign_folders(project, path).map(role).fold(Role::Runtime, Role::then)
}

/// Whether a file of a project is input to its tests.
pub fn is_fixture(project: &str, path: &str) -> bool {
    foreign_folders(project, path).any(|name| Position::FIXTURES.is_for_development(name))
}

/// What a project is named for is its product, even if it is called `test` or `demo`.
fn foreign_folders<'p>(project: &str, path: &'p str) -> impl Iterator<Item = &'p str> {
    components(parent(path)).filter(|name| !is_named_for(project, name.trim_matches('_')))
}

/// As `dummyserver/ca.key`, `selftest/ca.key` or `.env.test` is.
pub fn is_named_as_made_up(project: &str, path: &str) -> bool {
    const STARTS: [&str; 8] =
        ["test", "dummy", "fake", "mock", "example", "sample", "snakeoil", "localhost"];
    words(&path.to_ascii_lowercase()).any(|word| {
        let ends_as_test = word != "latest" && word.trim_end_matches('s').ends_with("test");
        (ends_as_test || STARTS.iter().any(|start| word.starts_with(start)))
            && !is_named_for(project, word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_means_something_only_where_it_stands() {
        assert_eq!(Position::TOP_FOLDER.role("Scripts"), Role::Tooling);
        assert_eq!(Position::IN_PACKAGE.role("scripts"), Role::Runtime);
        assert_eq!(Position::TOP_MODULE.role("build"), Role::Runtime);
        assert_eq!(Position::TOP_FOLDER.role("_tests"), Role::Runtime);
    }

    #[test]
    fn a_module_has_the_role_of_the_package_that_says_most() {
        for (module, role) in [
            ("tests", Role::Runtime),
            ("acme.testing", Role::Runtime),
            ("acme._setup", Role::Runtime),
            ("acme._tests.vendor.six", Role::Test),
            ("acme._vendor.six", Role::Vendored),
            ("acme._vendor.six.test_moves", Role::Test),
            ("acme.Examples.io", Role::Example),
            ("acme.__pyinstaller.hook", Role::Tooling),
        ] {
            assert_eq!(role_of_module(module), role, "{module}");
        }
    }

    #[test]
    fn a_folder_that_the_project_is_named_for_is_its_product() {
        for (project, path, role) in [
            ("acme", "acme/demo/a.txt", Role::Example),
            ("acme-demo", "acme/demo/a.txt", Role::Runtime),
            ("acme-demo", "acme/demo/__fixtures__/a.txt", Role::Test),
            ("acme", "acme/{{name}}/a.txt", Role::Template),
            ("acme", "acme/app_template/a.txt", Role::Template),
            ("acme", "acme/templatetags/a.txt", Role::Runtime),
        ] {
            assert_eq!(role_of_member(project, path), role, "{project} {path}");
        }
    }
}
